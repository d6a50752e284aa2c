"""Which rows must stay on one side of a split."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lithoml.automl.data.replicates import find_replicates
from lithoml.automl.data.targets import Target, label_codes, labels_of
from lithoml.automl.settings import HoldoutSettings, split_names
from lithoml.errors import InputError
from lithoml.io.tables import Column, Role, Table, counted
from lithoml.learning.strata import content_codes

FEWEST_GROUPS = 3
_KM_PER_DEGREE = 111.2
_EAST, _NORTH = re.compile(r"lon|east|utm.?[ex]", re.I), re.compile(r"lat|north|utm.?[ny]", re.I)
_SOURCES = re.compile(r"cita|refer|paper|study|author|doi|source|sample|site|locali|hole", re.I)


@dataclass(frozen=True)
class Grouping:
    """A group's number for each row. `kept_whole` says in words what the groups are."""

    codes: np.ndarray
    kept_whole: str
    notes: Sequence[str] = ()

    @property
    def count(self) -> int:
        return len(np.unique(self.codes))

    @property
    def matters(self) -> bool:
        """Whether enough rows share a group for a random split to differ from a grouped one."""
        return self.count < 0.98 * len(self.codes)


@dataclass(frozen=True)
class Places:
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


def find_places(table: Table, typed: Sequence[str] = ()) -> Places | None:
    """Return the coordinates in the columns `typed`, or in those whose headers say so."""
    names = [table.column(name).name for name in split_names(typed)]
    if names and len(names) != 2:
        raise InputError(
            "--coordinates takes two columns, east and then north: Longitude,Latitude."
        )
    if not names:
        found = [column.name for column in table.columns if column.role is Role.COORDINATE]
        names = [name for side in (_EAST, _NORTH) for name in [*filter(side.search, found)][:1]]
    if len(names) != 2:
        return None
    east, north = (table.numbers(name).values for name in names)
    return None if np.isnan(east + north).all() else Places(east, north, (names[0], names[1]))


def find_groups(
    table: Table, rows: np.ndarray, x: np.ndarray, target: Target, settings: HoldoutSettings
) -> Grouping:
    """Group the table's `rows`, whose features are `x`, as asked or else by sample name.

    Copies of a row share its group, unless that would chain most of the table together.
    """
    links = {words: codes[rows] for words, codes in _asked_links(table, settings).items()}
    notes, named = [], table.id_column
    if not links and named and named != target.column:
        labels = labels_of(table, named, as_groups=True)
        samples, names = label_codes(labels)[rows], labels.iloc[rows].reset_index(drop=True)
        classes = target.values[rows] if target.classes else np.zeros(len(rows))
        if (stems := find_replicates(names, x, classes)) is not None:
            links[f"rows that share their {named.name!r} but for its ending"] = stems
        elif _names_samples(samples, target.values[rows]):
            links[f"rows that share their {named.name!r}"] = samples
        elif len(np.unique(samples[samples >= 0])) < (samples >= 0).sum():
            notes.append(f"{named.name!r} has too few different values to be used as sample names.")
    if _has_copies(x):
        joined = links | {"identical rows": content_codes(x)}
        if not links or np.bincount(_connected(len(x), joined.values())).max() <= len(x) / 2:
            links = joined
    grouping = Grouping(_connected(len(x), links.values()), " and ".join(links), notes)
    if grouping.count < FEWEST_GROUPS:
        raise InputError(
            f"Keeping together {grouping.kept_whole} leaves {counted(grouping.count, 'group')}, "
            f"and validation needs {FEWEST_GROUPS}. Choose another --group, or smaller --blocks."
        )
    return grouping


def could_group(table: Table, column: Column) -> bool:
    """Whether a column's values are labels that several rows share."""
    if column.role not in (Role.ID, Role.TEXT, Role.NUMBER):
        return False
    codes = _codes(table, column)
    filled, distinct = (codes >= 0).sum(), codes.max() + 1
    most = filled / 2 if column.is_numeric else filled - 1
    return bool(filled >= len(table) / 2 and FEWEST_GROUPS <= distinct <= most)


def likely_group(table: Table, target: Target) -> str | None:
    """Return a column that seems to name the papers or sites that the rows came from."""
    columns = (c for c in table.columns if c.role is Role.TEXT and c != target.column)
    return next(
        (c.name for c in columns if _SOURCES.search(c.name) and could_group(table, c)), None
    )


def _asked_links(table: Table, settings: HoldoutSettings) -> dict[str, np.ndarray]:
    links = {}
    if settings.group:
        column = table.column(settings.group)
        links[f"rows that share their {column.name!r}"] = _codes(table, column)
    if settings.blocks:
        places = find_places(table, settings.coordinates)
        if not places:
            raise InputError(
                "--blocks needs a latitude and a longitude, or an easting and a northing in "
                "metres. Name the columns with --coordinates EAST,NORTH."
            )
        links[f"rows in one {settings.blocks:g} km square"] = places.squares(settings.blocks)
    for words, codes in links.items():
        if (codes < 0).all():
            raise InputError(f"There are no {words}: that column is empty.")
    return links


def _codes(table: Table, column: Column) -> np.ndarray:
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
