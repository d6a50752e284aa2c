"""`lithoml thermo`: a table of minerals and glasses in; pressures, temperatures and water out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source
from lithoml.options import PLOT, Listed, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.thermo import options
from lithoml.thermo.about import TABLE_COLUMNS
from lithoml.thermo.answers import Answerer
from lithoml.thermo.averages import average
from lithoml.thermo.depth import EARTH_GRAVITY, Crust
from lithoml.thermo.estimate import THERMO, ThermoModel
from lithoml.thermo.inputs.melts import melts_in, offered
from lithoml.thermo.inputs.reading import as_one, read_sheets, with_text_columns
from lithoml.thermo.inputs.spots import SpotReader, Spots
from lithoml.thermo.methods import METHODS
from lithoml.thermo.modes import Mode, chosen_modes
from lithoml.thermo.phases.records import MELT, PHASES
from lithoml.thermo.results import diagrams, figures, minerals, narrative, tables
from lithoml.thermo.results.contrasts import contrasts
from lithoml.thermo.results.findings import ThermoFindings
from lithoml.thermo.results.paragraph import citations, methods_paragraph
from lithoml.thermo.results.rows import (
    RowLabels,
    column_names,
    comparison,
    labels_of,
    picked_groups,
)
from lithoml.tool.recipe import ModelSource, model_files
from lithoml.wording import listing

EXAMPLE = Path(__file__).with_name("synthetic_example.csv")


@takes(*options.PREDICT, PLOT)
def predict_thermo(
    source: Source,
    *,
    method: str = "ensemble",
    phases: Listed = (),
    liquid: bool = True,
    melts: Source | None = None,
    melts_sheet: str | None = None,
    within: str | None = None,
    h2o: float | None = None,
    by: Listed = (),
    group: str | None = None,
    compare: str | None = None,
    compare_only: Listed = (),
    density: float | str | Crust = options.LAYERED_CRUST,
    kd_limit: float | None = None,
    max_iqr: float | None = None,
    gravity: float = EARTH_GRAVITY,
    co2: str | None = None,
    h2o_column: str | None = None,
    own_melts: bool = False,
    any_rock: bool = False,
    model: ModelSource = None,
    melts_header_row: int | None = None,
    melts_samples_in: str | None = None,
    melts_read_as: Mapping[str, str] | Listed | None = None,
    melts_skip_rows: Iterable[int] | str | None = None,
    melts_decimal: str | None = None,
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Name the phase of each analysis, and estimate its pressure, temperature and depth.

    Each row is answered in the best mode that it can use: a mineral alone, with its melt or with
    a second pyroxene, or a glass alone. A glass with measured H2O and CO2 also gets its saturation
    pressure. Every estimate has a 90% interval that was calibrated on studies held out of training.

    Parameters
    ----------
    source : path or DataFrame
        Oxides in wt%: one analysis a row, or coexisting phases side by side under headers such
        as SiO2_Cpx and SiO2_Liq.
    reading : ReadOptions, optional
        How to read the table, where that cannot be worked out. `ReadOptions(sheet="all")` reads
        every sheet of a workbook.
    progress : callable, optional
        Called with a task's name, the steps done and the steps in all.

    Examples
    --------
    >>> import pandas as pd
    >>> augite = dict(SiO2=50.1, TiO2=0.8, Al2O3=4.8, FeOt=7.2, MgO=15.1, CaO=21.2, Na2O=0.4)
    >>> hornblende = dict(SiO2=44.1, TiO2=2.2, Al2O3=11, FeOt=12, MgO=14.4, CaO=11.3, Na2O=2.1)
    >>> table = predict_thermo(pd.DataFrame([augite, hornblende]), h2o=4).table
    >>> table["phase"].tolist(), table["mode"].tolist()
    (['clinopyroxene', 'amphibole'], ['cpx', 'amp'])
    """
    is_matching = melts is not None or bool(melts_sheet or within)
    _check_together(method, liquid, is_matching, max_iqr)
    trained = ThermoModel(model)
    lead, *others = _methods(trained, method)
    any_rock = any_rock or METHODS[lead].by_name_only  # for which the user vouches for the rock
    modes = _modes(trained, lead, tuple(phases), is_matching)
    wanted = [tag for tag in PHASES if any(tag in mode.subjects for mode in modes)]
    sheets = read_sheets(source, reading, trained, wanted or [MELT])
    table = as_one(sheets)
    keys = column_names(table, by)
    compare, picked = comparison(table, compare)
    group = group or compare
    table = with_text_columns(table, (*keys, group, compare, within), source, reading)
    doubts = [doubt for sheet in sheets for doubt in sheet.doubts]
    doubts += table.label_notes((*keys, group, compare, within))
    notes = [note for sheet in sheets for note in sheet.notes]
    if isinstance(source, Path) and source == EXAMPLE:
        notes.append("The example is synthetic: its analyses stand for no real volcano.")

    corrections: dict[str, Any] = {
        "header_row": melts_header_row,
        "samples_in": melts_samples_in,
        "read_as": melts_read_as,
        "skip_rows": melts_skip_rows,
        "decimal": melts_decimal,
    }
    corrections = {name: value for name, value in corrections.items() if value or value == 0}
    is_own = _is_same(source, melts) and melts_sheet in (None, table.sheet) and not corrections
    h2o_column, co2 = (name and table.column(name).name for name in (h2o_column, co2))
    reader = SpotReader(trained, h2o, h2o_column, co2, liquid and (is_own or not is_matching))
    spots = Spots.joined([reader.read(sheet, doubts) for sheet in sheets])
    on_offer = None
    if is_matching and is_own and (spots.assemblage.has(MELT).any() or not table.sheet):
        on_offer = offered(table, spots, within)
    elif is_matching:
        its_reading = ReadOptions(sheet=melts_sheet, encoding=reading.encoding, **corrections)
        on_offer = melts_in(source if melts is None else melts, its_reading, reader, within, notes)

    rows = RowLabels.of_table(table, group, compare, within)
    if on_offer and (lacking := sorted(set(rows.labels["sample"]) - {"", *on_offer.sample})):
        notes.append(f"No usable melt has these values of {within}: {listing(map(repr, lacking))}.")
    answerer = Answerer(
        trained,
        lead,
        modes,
        kd_limit,
        max_iqr,
        on_offer,
        own_melts or bool(within),
        any_rock,
        progress,
    )
    sample = rows.labels["sample"].to_numpy()
    answered = answerer.answer(spots, sample)
    singles = answered.answers
    analyses = minerals.every_analysis(spots.assemblage, answered, rows.labels)
    if phases:
        analyses = analyses[analyses["phase"].isin([PHASES[tag].name for tag in wanted])]
    of_minerals = minerals.tables_of(analyses)
    of_phases = list(diagrams.of_phases(analyses, answered, answerer, rows, bool(keys)))
    if keys:
        averages = average(labels_of(table, keys, (compare, within), notes), spots, answered)
        spots = averages.spots
        rows = rows.of_averages(averages, table, is_guessed=not group)
        sample = rows.labels["sample"].to_numpy()
        answered = answerer.answer(spots, sample)
    beside = {other: answerer.beside(other, tuple(phases), spots, sample) for other in others}
    crust = replace(Crust.parse(density), gravity=gravity)
    findings = ThermoFindings(
        answerer, answered, beside, rows, crust, keys, bool(group), within, phases
    )
    if compare:
        groups = picked_groups(rows.labels["compared"], [*picked, *compare_only])
        findings.contrasts = contrasts(answerer, spots, rows.labels, answered, groups)
    del spots, analyses  # which would otherwise set the peak of memory
    output = rows.around(findings.columns)
    return Result(
        title=THERMO.title,
        table=output,
        shown=tables.shown(findings, output),
        answer=narrative.answer(findings),
        key_table=tables.key_table(findings),
        doubts=[*doubts, *narrative.doubts(findings, singles)],
        summary=list(narrative.details(findings)),
        notes=notes,
        tables=tables.further(findings) | of_minerals,
        figures=[*figures.of_estimates(findings), *of_phases, *figures.of_validation(findings)],
        flags=THERMO.flags,
        methods=methods_paragraph(findings),
        citations=citations(findings),
        card=trained.card,
        inputs=[Path(x) for x in (source, melts) if isinstance(x, str | Path)] + model_files(model),
        columns=(*THERMO.columns, *TABLE_COLUMNS),
        own_model=next((path.name for path in model_files(model)), "in memory" if model else ""),
        row_numbers=() if keys or len(sheets) > 1 else table.row_numbers,
        ranges=narrative.ranges(findings),
    ).with_plots(plot)


def _check_together(method: str, liquid: bool, is_matching: bool, max_iqr: float | None) -> None:
    if max_iqr is not None and method not in ("forest", options.ALL):
        raise InputError("`max_iqr=` needs `method='forest'`.")
    if is_matching and not liquid:
        raise InputError("`melts=` and `liquid=False` contradict each other. Give one of them.")


def _methods(model: ThermoModel, method: str) -> list[str]:
    if method == options.ALL:
        return [name for name in model.methods if not METHODS[name].by_name_only]
    model.require(method)
    return [method]


def _modes(model: ThermoModel, method: str, phases: Sequence[str], is_matching: bool) -> list[Mode]:
    modes = chosen_modes(model.modes(method), phases)
    if phases and not modes:
        held = ", ".join(mode.name for mode in model.modes(method))
        raise InputError(f"`phases=` leaves nothing to estimate: the {method} method has {held}.")
    if is_matching and not any(mode.takes_melt for mode in modes):
        raise InputError(f"`melts=` cannot be used: the {method} method has no such mode here.")
    return modes


def _is_same(source: Source, melts: Source | None) -> bool:
    if isinstance(source, pd.DataFrame) or not isinstance(melts, Path):
        return melts is None or melts is source
    return Path(source).expanduser().resolve() == melts.resolve()
