"""Blocks of columns: the headings that give them a phase or unit, and repeats of the oxides."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from lithoml.chemistry.oxides import element_of
from lithoml.io.tables.columns.chemistry import is_whole_analysis, row_sums
from lithoml.io.tables.columns.fields import Field, analytes_of
from lithoml.io.tables.words.column_values import typical
from lithoml.io.tables.words.meanings import Role
from lithoml.io.tables.words.quantities import NOT_BY_WEIGHT, quantity_named
from lithoml.io.tables.words.species import ELEMENTS, usual_oxide
from lithoml.io.tables.words.vocabulary import fold, phase_named, says_oxide, split_unit
from lithoml.wording import shortened

_IN_MOLES = re.compile(r"(?!.*\bwt).*\bmol(?:e|ar)?\.? ?(?:%|per|frac|prop).*", re.IGNORECASE)
_LEAST_BLOCK = 3
_NORMALISED = 0.015
"""Totals within this of 100 may be of atoms as well as of weights."""
_LONGEST_HEADING = 80

Section = tuple[str, list[Field]]


def keep_the_totalled_block(fields: list[Field]) -> bool:
    """Of several blocks of the same elements, read only the one that makes the file's total.

    Return whether there was one. Headings cannot then mislead, wherever they stand.
    """
    analytes = analytes_of(fields)
    counts = Counter(field.column.analyte for field in analytes)
    repeated = [field for field in analytes if counts[field.column.analyte] > 1]
    if not counts.keys() <= ELEMENTS or any(says_oxide(x) for f in fields for x in f.label.above):
        return False
    width = len({field.column.analyte for field in repeated})
    totalled = [
        block
        for place, total in enumerate(fields)
        if total.column.role is Role.TOTAL and abs(total.typical - 100) > _NORMALISED
        if len(block := analytes_of(fields[max(place - width, 0) : place])) >= _LEAST_BLOCK
        if 90 < total.typical < 105
        and typical(abs(row_sums(block) - total.values.numbers) + 1e-9) < 0.05
    ]
    if len(totalled) != 1:
        return False
    for field in repeated:
        if field not in totalled[0]:
            field.demote("another block of these elements makes the file's total")
    return True


def apply_headings(fields: list[Field]) -> None:
    """Pass each heading's phase and unit on to the analytes under it or after it."""
    for level in range(len(fields[0].label.above)):
        headings = ["".join(field.label.above[level : level + 1]) for field in fields]
        _apply(fields, headings, may_name_phase=True)
    # An empty column with a header is a heading too, as it is once a table has been turned.
    in_line = [f.label.text if _is_heading(fields, place) else "" for place, f in enumerate(fields)]
    is_repeated = len(_runs([f for f in analytes_of(fields) if not f.column.phase])) > 1
    _apply(fields, in_line, may_name_phase=is_repeated)


def _is_heading(fields: list[Field], place: int) -> bool:
    """An empty "1 sigma error" is a heading if the analytes start again after it."""
    field = fields[place]
    if field.filled.any() or field.header.analyte:
        return False
    if not field.header.role:
        return True
    following = {f.column.analyte for f in analytes_of(fields[place:])[:_LEAST_BLOCK]}
    is_repeated = following <= {f.column.analyte for f in analytes_of(fields[:place])}
    return is_repeated and field.header.role in (Role.UNCERTAINTY, Role.DETECTION_LIMIT)


def _apply(fields: list[Field], headings: list[str], may_name_phase: bool) -> None:
    if may_name_phase:
        for heading, members in _phase_sections(fields, headings):
            for field in members:
                if field.column.is_numeric and field.column.role is not Role.NUMBER:
                    field.update(phase=field.column.phase or phase_named(heading))
    counts = Counter(map(_element, analytes_of(fields)))
    for heading, members in _sections(fields, headings):
        _name_oxides(heading, analytes_of(members))
        own = [field for field in analytes_of(members) if not field.column.unit]
        elsewhere = counts - Counter(_element(field) for field in analytes_of(members))
        is_repeat = 2 * sum(_element(field) in elsewhere for field in own) > len(own)
        _apply_quantity(heading, own, is_repeat, stands_over=members[0] in own)


def _element(field: Field) -> str:
    return element_of(field.column.analyte or "")


def _sections(fields: list[Field], headings: list[str]) -> Iterator[Section]:
    """A heading holds up to the next. A lone one left of every analyte is the table's title."""
    starts = [place for place, heading in enumerate(headings) if heading]
    if starts == [0] and not fields[0].column.analyte:
        return
    for start, stop in zip(starts, [*starts[1:], len(fields)], strict=False):
        if len(headings[start]) <= _LONGEST_HEADING:
            yield headings[start], fields[start:stop]


def _phase_sections(fields: list[Field], headings: list[str]) -> list[Section]:
    """Headings that are centred over repeated oxides go to the blocks in turn."""
    sections = [section for section in _sections(fields, headings) if phase_named(section[0])]
    runs = _runs([field for field in analytes_of(fields) if not field.column.phase])
    is_centred = sections and runs and fields.index(sections[0][1][0]) > fields.index(runs[0][0])
    if is_centred and len(sections) == len(runs):
        return [(heading, run) for (heading, _), run in zip(sections, runs, strict=True)]
    return sections


def _name_oxides(heading: str, members: list[Field]) -> None:
    """Under "Oxide %", a probe may head each oxide with its element alone."""
    analytes = {field.column.analyte for field in members}
    if says_oxide(heading) and "Si" in analytes and analytes <= ELEMENTS:
        for field in members:
            if not field.settled and field.column.unit in (None, "wt%") and field.typical < 101:
                field.update(analyte=usual_oxide(field.column.analyte or ""))


def _apply_quantity(heading: str, members: list[Field], is_repeat: bool, stands_over: bool) -> None:
    """A heading can give a unit, or say that its columns are errors, limits, atoms or counts.

    Over the only columns of their analytes, it is more likely a caption that mentions those too.
    """
    unit, _ = split_unit(fold(heading))
    role = quantity_named(heading)
    has_oxides = any(field.column.analyte not in ELEMENTS for field in members)
    if role is Role.NUMBER and NOT_BY_WEIGHT.search(heading):
        is_meant = is_repeat or not has_oxides or bool(_IN_MOLES.fullmatch(heading))
    else:
        is_meant = (is_repeat or (stands_over and role is Role.NUMBER and not has_oxides)) and (
            len(members) > 1 and not is_whole_analysis(members)
        )
    evidence = f"the heading is {shortened(heading)!r}"
    for field in members:
        # Under one heading with oxides, "wt%" says nothing of Sr, nor "ppm" of SiO2.
        is_element = field.column.analyte in ELEMENTS
        if is_meant and role is Role.NUMBER:
            field.demote(evidence)
        elif is_meant and role in (Role.UNCERTAINTY, Role.DETECTION_LIMIT) and not field.settled:
            field.update(role=role, evidence=evidence)
        elif unit and (not has_oxides or is_element != (unit == "wt%")):
            field.update(unit=unit)


def _runs(analytes: list[Field]) -> list[list[Field]]:
    """Split analytes where an oxide comes again, if several of them do."""
    counts = Counter(map(_repeatable, analytes))
    if sum(count > 1 for key, count in counts.items() if key) < min(_LEAST_BLOCK, len(counts)):
        return [analytes] if analytes else []
    runs: list[list[Field]] = []
    seen: set[object] = set()
    for field in analytes:
        key = _repeatable(field)
        if not runs or key in seen:
            runs.append([])
            seen.clear()
        runs[-1].append(field)
        seen.update([key] if key else [])
    return runs


def _repeatable(field: Field) -> tuple[str | None, bool] | None:
    """Elements repeat when a laboratory uses two methods; that makes no new block."""
    column = field.column
    return None if column.analyte in ELEMENTS else (column.analyte, column.unit in (None, "wt%"))


def number_blocks(fields: list[Field]) -> None:
    """Number the repeated sets of oxides of each phase."""
    by_phase = defaultdict(list)
    for field in analytes_of(fields):
        by_phase[field.column.phase].append(field)
    for analytes in by_phase.values():
        counts = Counter(field.column.analyte for field in analytes)
        for block, run in enumerate(_runs(analytes)):
            for field in run:
                if field.column.analyte not in ELEMENTS or counts[field.column.analyte] > 1:
                    field.update(block=block)
