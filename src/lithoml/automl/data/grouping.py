"""Which rows must stay on one side of a split."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lithoml.automl.data.features import FeatureValues
from lithoml.automl.data.replicates import find_replicates
from lithoml.automl.data.targets import TargetColumn, label_codes, labels_of
from lithoml.automl.settings import Settings, split_names
from lithoml.errors import InputError
from lithoml.io.tables import InputColumn, Role, Table
from lithoml.learning.strata import content_codes
from lithoml.wording import counted

FEWEST_GROUPS = 3
_KM_PER_DEGREE = 111.2
_EAST, _NORTH = re.compile(r"lon|east|utm.?[ex]", re.I), re.compile(r"lat|north|utm.?[ny]", re.I)
_SOURCES = [
    re.compile(words, re.IGNORECASE)
    for words in (
        r"cita|refer|paper|study|author|doi|publica|(?<![a-z])ref(?![a-z])|data.?source",
        r"(?<![a-z])(?:dates?|day|fecha|runs?|lab)(?![a-z])|session|batch|laborator",
        r"site|locali|location|outcrop|hole|borehole|station|section|secci|erupti|volc|pluton"
        r"|(?<![a-z])(?:well|core|deposit|mine|source)(?![a-z])",
        r"sample|specimen|muestra|hand.?piece|thin.?section|crystal|grain",
    )
]
"""Headers that name the paper, the session, the site and the sample that a row came from."""
_NO_SOURCE = re.compile(r"type|tipo|kind|size|weight|mass|depth|method|comment|prec", re.IGNORECASE)
_SQUARE_WIDTHS = [step * 10.0**power for power in range(3, -3, -1) for step in (5, 2, 1)]
_ENOUGH_SQUARES, _MOST_ALTERNATIVES = 15, 3
_IDENTICAL = "identical rows"


@dataclass(frozen=True)
class Grouping:
    """A group's number for each row. `kept_whole` says in words what the groups are.

    `samples` names the sample of each row, where the table says.
    """

    codes: np.ndarray
    kept_whole: str
    samples: Sequence[str] = ()
    option: str = ""
    """How a user asks for these groups."""

    @property
    def is_random(self) -> bool:
        """Whether rows are split with no regard for where they came from."""
        return self.kept_whole == _IDENTICAL or not self.matters

    @property
    def count(self) -> int:
        return len(np.unique(self.codes))

    @property
    def matters(self) -> bool:
        """Whether enough rows share a group for a random split to differ from a grouped one."""
        return self.count < 0.98 * len(self.codes)


@dataclass(frozen=True)
class Coordinates:
    """Where the samples are: `east` and `north` in degrees, or else in metres."""

    east: np.ndarray
    north: np.ndarray
    names: tuple[str, str]

    @property
    def in_degrees(self) -> bool:
        return bool(np.nanmedian(np.abs(self.north)) <= 90 and np.nanmedian(abs(self.east)) <= 360)

    def squares(self, km: float) -> np.ndarray:
        """Number each row's map square; -1 where the row has no place."""
        if self.in_degrees:
            row = np.floor(self.north * _KM_PER_DEGREE / km)
            narrowing = np.cos(np.radians((row + 0.5) * km / _KM_PER_DEGREE))
            column = np.floor(((self.east + 180) % 360 - 180) * _KM_PER_DEGREE * narrowing / km)
        else:
            row, column = np.floor(self.north / 1000 / km), np.floor(self.east / 1000 / km)
        return np.where(np.isnan(row + column), -1, content_codes(row, column))


def find_places(table: Table, typed: Sequence[str] = ()) -> Coordinates | None:
    """Return the coordinates in the columns `typed`, or in those whose headers say so."""
    names = [table.column(name).name for name in split_names(typed)]
    if names and len(names) != 2:
        raise InputError(
            "`coordinates=` takes two columns, east and then north: Longitude,Latitude."
        )
    if not names:
        found = [column.name for column in table.columns if column.role is Role.COORDINATE]
        names = [name for side in (_EAST, _NORTH) for name in [*filter(side.search, found)][:1]]
    if len(names) != 2:
        return None
    east, north = (table.numbers(name).values for name in names)
    return None if np.isnan(east + north).all() else Coordinates(east, north, (names[0], names[1]))


def find_groups(
    table: Table, rows: np.ndarray, values: FeatureValues, target: TargetColumn, settings: Settings
) -> Grouping:
    """Group the table's `rows` as asked, or else by chemical system or by sample name.

    Copies of a row share its group, unless that would chain most of the table together.
    """
    x = values.x[rows]
    links = {words: codes[rows] for words, codes in _asked_links(table, settings).items()}
    names, kept_whole = _sample_names(table, rows, x, target, settings)
    for systems in values.systems:
        if not links and len(np.unique(systems[rows])) >= settings.folds:
            links["formulas of one chemical system"] = systems[rows]
    if kept_whole and not links:
        links[kept_whole] = label_codes(names)
    if _has_copies(x):
        joined = links | {_IDENTICAL: content_codes(x)}
        if not links or np.bincount(_connected(len(x), joined.values())).max() <= len(x) / 2:
            links = joined
    grouping = Grouping(_connected(len(x), links.values()), " and ".join(links), names.tolist())
    if grouping.count < FEWEST_GROUPS:
        raise InputError(
            f"Keeping together {grouping.kept_whole} leaves {counted(grouping.count, 'group')}, "
            f"and validation needs {FEWEST_GROUPS}. Choose another `group=`, or smaller `blocks=`."
        )
    return grouping


def _sample_names(
    table: Table, rows: np.ndarray, x: np.ndarray, target: TargetColumn, settings: Settings
) -> tuple[pd.Series, str]:
    """Name the sample of each row; if several rows share one, also say in words which do."""
    named = table.id_column if table.id_column != target.column else None
    names = pd.Series(table.labels(named.name) if named else [""] * len(table), dtype=object)
    names = names.iloc[rows].reset_index(drop=True)
    if named:
        classes = target.values[rows] if target.classes else np.zeros(len(rows))
        if (stems := find_replicates(names, x, classes)) is not None:
            return stems, f"rows that share their {named.name!r} but for its ending"
        if _names_samples(label_codes(names), target.values[rows]):
            return names, f"rows that share their {named.name!r}"
    if settings.group and (not named or _SOURCES[-1].search(settings.group)):
        names = pd.Series(table.labels(settings.group), dtype=object).iloc[rows]
    return names, ""


def could_group(table: Table, column: InputColumn) -> bool:
    """Whether a column's values are labels that several rows share."""
    if column.role not in (Role.ID, Role.TEXT, Role.NUMBER):
        return False
    codes = _codes(table, column)
    filled, distinct = (codes >= 0).sum(), codes.max() + 1
    most = filled / 2 if column.is_numeric else filled - 1
    return bool(filled >= len(table) / 2 and FEWEST_GROUPS <= distinct <= most)


def other_groupings(
    table: Table, rows: np.ndarray, target: TargetColumn, used: Grouping, settings: Settings
) -> list[Grouping]:
    """Return the groupings that the table suggests, if the user has asked for none."""
    if settings.group or settings.blocks:
        return []
    found: list[Grouping] = []

    def offer(codes: np.ndarray, words: str, option: str) -> bool:
        joined = _connected(len(rows), [used.codes, codes[rows]])
        if np.bincount(joined).max() > 0.6 * len(rows):  # chained together by shared samples
            joined = _connected(len(rows), [codes[rows]])
        grouping = Grouping(joined, words, option=option)
        is_new = all(not np.array_equal(joined, other.codes) for other in found)
        is_coarser = FEWEST_GROUPS <= grouping.count < 0.9 * used.count
        if is_useful := is_new and is_coarser and _can_be_tested(joined, target, rows):
            found.append(grouping)
        return is_useful

    if places := find_places(table, settings.coordinates):
        km = _square_width(places, rows)
        offer(places.squares(km), f"rows in one {km:g} km square", f"blocks={km:g}")
    for pattern in _SOURCES:
        named = [c for c in table.columns if pattern.search(c.name) and c != target.column]
        for column in (c for c in named if not _NO_SOURCE.search(c.name) and could_group(table, c)):
            words = f"rows that share their {column.name!r}"
            if offer(_codes(table, column), words, f"group={column.name!r}"):
                break
    return found[:_MOST_ALTERNATIVES]


def _square_width(places: Coordinates, rows: np.ndarray) -> float:
    """The widest round squares of which the samples fill enough."""
    counts = [len(np.unique(places.squares(km)[rows])) for km in _SQUARE_WIDTHS]
    enough = min(_ENOUGH_SQUARES, max(counts))
    return next(km for km, count in zip(_SQUARE_WIDTHS, counts, strict=True) if count >= enough)


def _can_be_tested(groups: np.ndarray, target: TargetColumn, rows: np.ndarray) -> bool:
    """A class that lies in one group is never learned when it is tested; most must not."""
    if not target.classes:
        return True
    spread = pd.Series(groups).groupby(target.values[rows]).transform("nunique") > 1
    return bool(spread.mean() >= 0.5 and len(np.unique(target.values[rows][spread])) > 1)


def _asked_links(table: Table, settings: Settings) -> dict[str, np.ndarray]:
    links = {}
    if settings.group:
        column = table.column(settings.group)
        links[f"rows that share their {column.name!r}"] = _codes(table, column)
    if settings.blocks:
        places = find_places(table, settings.coordinates)
        if not places:
            raise InputError(
                "`blocks=` needs a latitude and a longitude, or an easting and a northing in "
                "metres. Name the columns with `coordinates=`."
            )
        links[f"rows in one {settings.blocks:g} km square"] = places.squares(settings.blocks)
    for words, codes in links.items():
        if (codes < 0).all():
            raise InputError(f"There are no {words}: that column is empty.")
    return links


def _codes(table: Table, column: InputColumn) -> np.ndarray:
    return label_codes(labels_of(table, column, as_groups=True))


def _names_samples(samples: np.ndarray, answers: np.ndarray) -> bool:
    """Whether names repeat, and are not just the classes over again."""
    given = samples[samples >= 0]
    distinct = len(np.unique(given))
    is_class = distinct <= len(np.unique(answers)) <= len(answers) / 5
    return FEWEST_GROUPS <= distinct < len(given) and not is_class


def _has_copies(x: np.ndarray) -> bool:
    """Whether rows repeat far more often than features this coarse would make them by chance."""
    shuffled = np.random.default_rng(0).permuted(x, axis=0)
    repeats, by_chance = (len(x) - content_codes(rows).max() - 1 for rows in (x, shuffled))
    return bool(repeats > 2 * by_chance)


def _connected(count: int, links: Iterable[np.ndarray]) -> np.ndarray:
    """Number the groups of rows that share a code in any of `links`; -1 joins nothing."""
    rows = np.arange(count)
    partners = [rows]
    for codes in links:
        _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
        partners.append(np.where(codes < 0, rows, first[inverse]))
    ends = np.tile(rows, len(partners)), np.concatenate(partners)
    graph = coo_array((np.ones(len(ends[0])), ends), shape=(count, count))
    return connected_components(graph, directed=False)[1]
