"""Tables with one measurement a line: database extracts, and the element lists of SEM-EDS."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from lithoml.io.tables.files.grid import Grid, TextRows, column_text
from lithoml.io.tables.files.limits import check_shape
from lithoml.io.tables.guesses import Guess, doubt
from lithoml.io.tables.layout.header_row import count_analytes, numeric_columns
from lithoml.io.tables.words.cell_values import is_number, is_value
from lithoml.io.tables.words.headers import names_analyte, read_header
from lithoml.io.tables.words.identifiers import id_rank, names_codes
from lithoml.io.tables.words.quantities import names_other_quantity
from lithoml.io.tables.words.vocabulary import fold, split_unit, split_words, unit_named
from lithoml.wording import counted, listing

_VALUE_WORD = re.compile(
    r"(?:result|measured?|data|chem|assay|reported)?(?:values?|val|results?)|conc|concentration"
    r"|amount|abundance|content|measurement|mass|weight|valor|valeur|wert|gehalt"
)
_FILLER = re.compile(r"numeric|num|measured?|meas|reported|final|analytical|assay|chem|c|unn|norm")
_TITLE = re.compile(r"spectrum|sample|specimen|label|name|title|point|spot|area|project", re.I)
_MATRIX_CORRECTIONS = ("Z", "A", "F", "R")
_LINES_SEEN = 60


@dataclass(frozen=True)
class LongLayout:
    """The index of the header row, and the places of the columns that matter."""

    header: int
    analyte: int
    value: int
    unit: int | None
    sample: int | None


def find_long_layout(head: TextRows) -> LongLayout | None:
    """Find a column that names analytes beside one that is headed, or has units, as amounts are."""
    for index, names in enumerate(head[:_LINES_SEEN]):
        if count_analytes(names) > 1:
            return None
        is_header = sum(map(bool, names)) > 1 and not any(map(is_number, names))
        if is_header and (found := _layout_under(head, index)):
            return found
    return None


def _layout_under(head: TextRows, index: int) -> LongLayout | None:
    names = head[index]
    valued = [place for place, name in enumerate(names) if _names_value(name)]
    if not valued and not any(re.search("(?i)unit|uom", name) for name in names):
        return None
    rows = [row for row in head[index + 1 : index + _LINES_SEEN] if any(row) and row != names]
    columns = [[cell for cell in cells if cell] for cells in zip(*rows, strict=True)]
    named = [sum(map(names_analyte, cells)) for cells in columns]
    if max(named, default=0) < max(2, len(rows) / 2):
        return None
    analyte, numeric = named.index(max(named)), numeric_columns(rows) - {named.index(max(named))}
    units = [sum(bool(unit_named(cell)) and not is_value(cell) for cell in c) for c in columns]
    unit = units.index(max(units)) if 2 * max(units) >= max(named) else None
    ranks = {p: id_rank(name) for p, name in enumerate(names) if p not in (analyte, unit, *valued)}
    # A sample's name comes again on each of its lines, and is no property of the analyte.
    keys = [
        place
        for place, rank in ranks.items()
        if (rank is not None or names_codes(names[place]) or place < analyte)
        and columns[place]
        and (rank == 0 or len(set(columns[place])) <= 0.7 * len(rows))
        and not unit_named(columns[place][0])
        and (rank is not None or len(set(columns[analyte])) < len(columns[analyte]))
    ]
    sample = min(keys, key=lambda place: (ranks[place] is None, ranks[place] or 0), default=None)
    others = [place for place in numeric - {sample, *valued} if not _is_about_line(names[place])]
    values = [place for place in valued if place in numeric]
    if not values and unit is not None and sample is not None:
        values = [place for place in others if place > analyte]
        values = values if len(values) == 1 else []
    # Several columns of amounts, or of numbers that are no other quantity, are samples.
    is_turned = sample is None and 2 * len(others) > len(numeric) - 1
    if not values or is_turned or len({names[place] for place in values}) < len(values):
        return None
    return LongLayout(index, analyte, values[0], unit, sample)


def _is_about_line(header: str) -> bool:
    """Whether a column holds a measurement's error, counts or matrix correction."""
    return names_other_quantity(header) or header in _MATRIX_CORRECTIONS


def _names_value(header: str) -> bool:
    unit, rest = split_unit(fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)).casefold())
    keys = [key for key in split_words(rest) if not _FILLER.fullmatch(key)]
    return bool(unit or keys) and all(map(_VALUE_WORD.fullmatch, keys))


class PivotedGrid(Grid):
    """A long table with one row a sample. Each row has the position of its first line."""

    names_on_top = True

    def __init__(self, grid: Grid, layout: LongLayout, skip_rows: Collection[int]) -> None:
        names = grid.head[layout.header]
        columns = grid.columns(layout.header + 1, range(len(names)))[: len(names)]
        lines = pd.DataFrame(dict(enumerate(map(column_text, columns))), dtype=object)
        lines.index += layout.header + 1
        if layout.sample is None:
            names = [*names, "Sample"]
            lines = _with_spectra(lines, grid.head[: layout.header + 1], layout)
        key = len(names) - 1 if layout.sample is None else layout.sample
        # What stands above the first analyte or number is more of the header.
        top = lines.head(_LINES_SEEN)
        starts = top[layout.analyte].map(names_analyte) | top[layout.value].map(is_number)
        lines = lines.iloc[int(starts.to_numpy().argmax()) if len(top) else 0 :]
        is_measurement = ~lines[layout.analyte].isin(["", names[layout.analyte]])
        lines = lines[is_measurement & ~np.isin(grid.positions(lines.index), list(skip_rows))]
        if len(lines):
            grid.check_rows({layout.header}, lines.index.to_numpy())
        lines[key] = lines[key].mask(lines[key] == "").ffill().fillna("")

        rest = [p for p in lines if p not in (layout.analyte, layout.value, layout.unit, key)]
        signs = [p for p in rest if {"<"} <= set(lines[p]) <= {"<", ">", "=", ""}]
        values = lines[layout.value]
        for place in signs:
            values = values.where(values.str.match("[<>]"), lines[place].str.strip("=") + values)
        units = "" if layout.unit is None else lines[layout.unit]
        units = pd.Series(units, lines.index).replace("", split_unit(names[layout.value])[0] or "")
        headers = lines[layout.analyte] + (" (" + units + ")").where(units != "", "")

        spelled = set(lines[layout.analyte])
        lines[layout.analyte] = lines[layout.analyte].map({t: _meaning(t) for t in spelled})
        samples = _samples(lines, key, layout.analyte, rest)
        first = lines.index[~samples.duplicated()]
        shared = (p for p in rest if (lines[p].groupby(samples).nunique() == 1).all())
        kept = [
            key,
            *(p for p in shared if layout.sample is not None or not _is_about_line(names[p])),
        ]
        places = pd.factorize(headers.map({text: _meaning(text) for text in set(headers)}))[0]
        distinct = headers[~pd.Series(places).duplicated().to_numpy()].tolist()
        check_shape(len(first), len(distinct))
        wide = np.full((len(first), len(distinct)), "", dtype=object)
        wide[samples, places] = values
        rows = np.hstack([lines.loc[first, kept].to_numpy(), wide]).tolist()
        super().__init__([[*(names[place] for place in kept), *distinct], *rows], grid.sheet)
        self._positions = grid.positions([layout.header, *first])
        lost = [repr(names[p]) for p in rest if p not in (*kept, *signs) and lines[p].any()]
        pivoted = Guess(
            f"Gathered {counted(len(lines), 'line')} into {counted(len(first), 'sample')}"
            + (f", leaving out {listing(lost, most=20)}" if lost else ""),
            f"{names[layout.analyte]!r} names analytes, and {names[layout.value]!r} their amounts",
            "samples_in='rows'",
        )
        self.guesses = [*grid.guesses, pivoted]
        is_repeat = (
            lines[[key, layout.analyte]].eq(lines[[key, layout.analyte]].shift()).all(axis=1)
        )
        if (is_repeat & samples.map(samples.value_counts()).diff().ne(0)).any():
            what = "some analytes of a sample are repeated, and nothing says which go together"
            self.guesses.append(doubt(what, "samples_in='rows'"))

    def positions(self, indexes: ArrayLike) -> NDArray[np.intp]:
        return self._positions[np.asarray(indexes, dtype=np.intp)]


def _meaning(text: str) -> str:
    """What the spellings of one column share, as "ZR (PPM)" and "Zr (µg/g)" do."""
    header = read_header(text)
    if not names_analyte(text):
        return text.casefold()
    return f"{header.spelling.casefold()} {header.unit} {header.phase} {header.qualifier}"


def _samples(lines: pd.DataFrame, key: int, analyte: int, rest: list[int]) -> pd.Series:
    """Number the analyses. A sample analysed twice is two, told apart by a spot or date if any."""

    def numbered(keys: list[int]) -> tuple[pd.Series, int]:
        repeat = _repeat_numbers(lines.groupby(keys, sort=False).ngroup(), lines[analyte])
        groups = lines.groupby([*(lines[place] for place in keys), repeat], sort=False).ngroup()
        return groups, int((repeat > 0).sum())

    keys = [key]
    samples, repeats = numbered(keys)
    most = 1.25 * samples.nunique()
    for place in rest:
        if not repeats:
            break
        finer, left = numbered([*keys, place])
        if left < repeats and finer.nunique() <= most:
            keys, samples, repeats = [*keys, place], finer, left
    return samples


def _repeat_numbers(samples: pd.Series, analytes: pd.Series) -> pd.Series:
    """Say which analysis of its sample each line belongs to.

    Where the analyses differ in their analytes, the next starts when an analyte comes again.
    """
    alike = samples.groupby([samples, analytes], sort=False)
    numbers = alike.cumcount()
    is_uneven = alike.transform("size").groupby(samples).transform("nunique") > 1
    for _, lines in analytes[is_uneven].groupby(samples[is_uneven]):
        seen: list[set[str]] = [set()]
        found = []
        for name in lines:
            if name in seen[-1]:
                seen.append(set())
            seen[-1].add(name)
            found.append(len(seen) - 1)
        # An analyte that is repeated at once is measured twice, and starts no new analysis.
        if not (lines == lines.shift()).any():
            numbers[lines.index] = found
    return numbers


def _with_spectra(lines: pd.DataFrame, top: TextRows, layout: LongLayout) -> pd.DataFrame:
    """Keep the lists of elements under each header, with the name of the spectrum added."""
    analyte = layout.analyte

    def named() -> Iterator[tuple[int, str]]:
        between, name, count = top[:-1], "", 0
        for index, row in [(0, top[-1]), *zip(lines.index, lines.to_numpy().tolist(), strict=True)]:
            if row[analyte] == top[-1][analyte] and any(map(_names_value, row)):
                count += 1
                between, name = [], _title(between) or str(count)
            elif (read_header(row[analyte]).role and sum(map(bool, row)) > 1) or (
                not between and is_number(row[layout.value]) and not _TITLE.match(row[0])
            ):
                yield index, name
            else:
                between.append(row)

    names = dict(named())
    kept = lines.loc[list(names)].copy()
    kept[len(top[-1])] = list(names.values())
    return kept


def _title(rows: TextRows) -> str:
    """The value after a label such as "Spectrum", or else the last line that is one text."""
    lines = [cells for row in rows if (cells := [cell for cell in row if cell])]
    titled = [cells for cells in lines if _TITLE.match(cells[0])]
    return next((c[-1] for c in reversed(titled or [c for c in lines if len(c) == 1])), "")
