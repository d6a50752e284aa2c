"""`lithoml thermo`: a table of minerals and glasses in; pressures, temperatures and water out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lithoml.errors import InputError, options_named
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source, Table, listing
from lithoml.options import PLOT, Listed, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.thermo import options
from lithoml.thermo.about import AVERAGE_COLUMNS
from lithoml.thermo.answers import P_AND_T, Answered, Answerer, chosen_modes
from lithoml.thermo.assemblage import MELT, PHASES, Assemblage, Mode
from lithoml.thermo.depth import Crust
from lithoml.thermo.equilibrium import TESTS
from lithoml.thermo.estimate import THERMO, ThermoModel
from lithoml.thermo.inputs.averages import answer_averages, average
from lithoml.thermo.inputs.labels import Rows, column_names, labels_of
from lithoml.thermo.inputs.reading import (
    of_the_melts,
    phases_in,
    read_crystals,
    read_melts,
    with_text_columns,
)
from lithoml.thermo.inputs.spots import Spots, melts_in, spots_in
from lithoml.thermo.matching import Melts
from lithoml.thermo.results import figures, summaries
from lithoml.thermo.results.narrative import Story
from lithoml.thermo.results.paragraph import citations, methods_paragraph
from lithoml.tool.recipe import ModelSource, model_files

EXAMPLE = Path(__file__).with_name("synthetic_example.csv")
_MOST_NAMED = 40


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
    density: float | str | Crust = options.LAYERED_CRUST,
    kd_limit: float | None = None,
    max_iqr: float | None = None,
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
    a second pyroxene, or a glass alone. Every estimate has a 90% interval that was calibrated on
    studies held out of training.

    Parameters
    ----------
    source : path or DataFrame
        Oxides in wt%: one analysis a row, or coexisting phases side by side under headers such
        as SiO2_Cpx and SiO2_Liq.
    reading : ReadOptions, optional
        How to read the table, where that cannot be worked out.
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
    if within and melts is None and melts_sheet is None:
        melts = source
    is_matching, crust = melts is not None or melts_sheet is not None, Crust.parse(density)
    _check_together(method, liquid, is_matching, max_iqr)
    trained = ThermoModel(model)
    lead, *others = trained.methods if method == options.ALL else [method]
    trained.require(lead)
    modes = _modes(trained, lead, tuple(phases), is_matching)
    wanted = [tag for tag in PHASES if any(tag in mode.subjects for mode in modes)]
    table = read_crystals(source, reading, wanted, trained)
    keys = column_names(table, by)
    table = with_text_columns(table, (*keys, group, compare, within), source, reading)
    spots, assumed = spots_in(table, trained, liquid and not is_matching, wanted)
    spots = spots.with_water(h2o, assumed)
    notes = [*table.notes, *assumed, *_notes_on_input(source, spots, modes, phases)]
    offered = None
    if is_matching:
        its_reading = _reading_of_melts(source, melts, melts_sheet, table, reading, trained)
        corrections: dict[str, Any] = {
            "header_row": melts_header_row,
            "samples_in": melts_samples_in,
            "read_as": melts_read_as and {**its_reading.read_as, **dict(melts_read_as)},  # type: ignore[arg-type]
            "skip_rows": melts_skip_rows,
            "decimal": melts_decimal,
        }
        given = {name: value for name, value in corrections.items() if value or value == 0}
        its_source, its_reading = source if melts is None else melts, replace(its_reading, **given)
        offered = _offered(its_source, its_reading, table, within, h2o, trained, notes)
    answerer = Answerer(trained, lead, modes, kd_limit, max_iqr, offered, progress)

    rows = Rows.of_table(table, group, compare, within)
    if offered and within and (lacking := sorted(set(rows.sample) - {"", *offered.sample})):
        notes.append(f"No usable melt has these values of {within}: {listing(map(repr, lacking))}.")
    answered = answerer.answer(spots, rows.sample)
    if keys:
        averages = average(labels_of(table, keys, (compare, within), notes), spots, answered)
        spots, rows = averages.spots, rows.of_averages(averages, table)
        answered = answer_averages(averages, answered, lambda x: answerer.answer(x, rows.sample))
    for other in others:
        its_modes = chosen_modes(trained.modes(other), tuple(phases))
        theirs = replace(answerer, method=other, modes=its_modes).answer(spots, rows.sample)
        written = THERMO.tabulate(theirs.answers)
        answered.answers.columns.update(
            {f"{other}_{n}": written[n].to_numpy() for n in (*P_AND_T, "flags")}
        )

    columns = _tabulated(answered, crust)
    points = rows.points(columns, answered)
    story = Story(
        answerer, points, columns, crust, keys, within, "no_liquid" in spots.flags, tuple(phases)
    )
    if compare:
        used = {
            name: trained.thermobarometer(lead, m)
            for m in modes
            if (name := m.name) in set(points["mode"])
        }
        assemblage = _with_best_melts(spots.assemblage, answered, offered)
        story = replace(story, contrasts=summaries.contrasts(points, assemblage, used))
    if others:
        story = replace(story, side_by_side=summaries.side_by_side(points, lead))
    output = rows.around(columns)
    return Result(
        title=THERMO.title,
        table=output,
        shown=_shown(output, rows, columns),
        summary=story.summary(),
        notes=[*notes, *story.notes(answered.answers.flags)],
        tables=_tables(story, answered, rows),
        figures=figures.of_estimates(story, rows.title),
        flags=THERMO.flags,
        methods=methods_paragraph(story),
        citations=citations(story),
        card=trained.card,
        inputs=[Path(x) for x in (source, melts) if isinstance(x, str | Path)] + model_files(model),
        columns=(*THERMO.columns, *AVERAGE_COLUMNS),
    ).with_plots(plot)


def _check_together(method: str, liquid: bool, is_matching: bool, max_iqr: float | None) -> None:
    if max_iqr is not None and method not in ("forest", options.ALL):
        raise InputError("`max_iqr=` needs `method='forest'`.")
    if is_matching and not liquid:
        raise InputError("`melts=` and `liquid=False` contradict each other. Give one of them.")


def _modes(model: ThermoModel, method: str, phases: Sequence[str], is_matching: bool) -> list[Mode]:
    modes = chosen_modes(model.modes(method), phases)
    if not modes:
        held = ", ".join(mode.name for mode in model.modes(method))
        raise InputError(f"`phases=` leaves nothing to estimate: the {method} method has {held}.")
    if is_matching and not any(mode.is_pair and mode.has_melt for mode in modes):
        raise InputError(
            "`melts=` cannot be used: this model has no mode of these phases with melt."
        )
    return modes


def _notes_on_input(source: Source, spots: Spots, modes: list[Mode], phases: Listed) -> list[str]:
    notes = []
    if isinstance(source, Path) and source == EXAMPLE:
        notes.append("The example is synthetic: its analyses stand for no real volcano.")
    has_pairs = "no_liquid" in spots.flags and spots.assemblage.has(MELT).any()
    if has_pairs and not phases and not any(mode.has_melt for mode in modes):
        notes.append("The model was trained without melts, so the crystals are used alone.")
    return notes


def _reading_of_melts(
    source: Source,
    melts: Source | None,
    sheet: str | None,
    table: Table,
    reading: ReadOptions,
    model: ThermoModel,
) -> ReadOptions:
    """Melts in the crystals' own table are read as the crystals were."""
    paths = [Path(x).expanduser().resolve() for x in (source, melts) if isinstance(x, str | Path)]
    is_same = melts is source or (len(paths) == 2 and paths[0] == paths[1])
    if is_same and sheet in (None, table.sheet) and (sheet or MELT in phases_in(table, model)):
        return replace(reading, sheet=table.sheet)
    return ReadOptions(sheet=sheet, encoding=reading.encoding)


def _offered(
    source: Source,
    reading: ReadOptions,
    crystals: Table,
    within: str | None,
    h2o: float | None,
    model: ThermoModel,
    notes: list[str],
) -> Melts:
    """Read the melts to match against, and keep those that are whole analyses of a melt."""
    try:
        table = with_text_columns(read_melts(source, reading, model), [within], source, reading)
        theirs = list(table.notes)
        is_apart = not table.frame.equals(crystals.frame)
        spots, is_crystal = melts_in(table, model, is_apart, theirs)
    except InputError as error:
        message = of_the_melts(f"Melts: {error}")
        raise InputError(message, next(iter(options_named(message)), "melts")) from error
    assemblage = spots.with_water(h2o, theirs).assemblage
    whole = assemblage.has(MELT)
    if not whole.any():
        raise InputError(
            "No melt is a glass or a rock with all its major oxides and a total between 75 and "
            "110 wt%.",
            "melts",
        )
    notes += [of_the_melts(f"Melts: {note}") for note in theirs if note not in notes]
    if is_crystal.sum() > (_MOST_NAMED if is_apart else 0):
        notes.append(f"Melts: only the glasses ({whole.sum():,}), never a crystal or a mixed spot.")
    elif not whole.all():
        left_out = table.layout.name_rows(table.source_rows[~whole][:_MOST_NAMED])
        notes.append(
            f"Melts: left out {left_out}, for a missing oxide, or an analysis that no melt has."
        )
    sample = Rows.samples(table, within)
    whole &= (sample != "") | (not within)
    if not whole.any():
        raise InputError(f"No melt has a value in {within}, so `within=` has nothing to match.")
    return Melts(assemblage.take(whole, [MELT]), _distinct_names(table)[whole], sample[whole])


def _distinct_names(table: Table) -> np.ndarray:
    """Add its place in the file to a name that is empty or that several rows share."""
    names = np.array(table.ids, object)
    for row in np.flatnonzero(pd.Series(names).duplicated(keep=False) | (names == "")):
        names[row] = f"{names[row]} ({table.layout.name_rows([table.source_rows[row]])})".strip()
    return names


def _with_best_melts(assemblage: Assemblage, answered: Answered, melts: Melts | None) -> Assemblage:
    if melts is None or answered.pairs.empty:
        return assemblage
    best, liquid = answered.pairs.groupby("crystal")["melt_row"].first(), assemblage[MELT].copy()
    liquid[best.index] = melts.assemblage[MELT][best]
    return replace(assemblage, phases={**assemblage.phases, MELT: liquid})


def _tabulated(answered: Answered, crust: Crust) -> pd.DataFrame:
    """Add depths and round."""
    columns = answered.answers.columns
    for end in ("low", "high"):
        columns[f"depth_{end}"] = crust.km(columns[f"P_{end}"])
    columns["depth_km"] = crust.km(columns["P_kbar"])
    return THERMO.tabulate(answered.answers)


def _shown(output: pd.DataFrame, rows: Rows, columns: pd.DataFrame) -> list[str]:
    is_mixed = columns["phase"].nunique() > 1 or columns["mode"].nunique() > 1
    water = ["H2O_wt"] if "H2O_wt" in columns and columns["H2O_wt"].notna().any() else []
    names = [output.columns[place] for place in rows.shown]
    return [*names, *["phase", "mode"] * is_mixed, *P_AND_T, "depth_km", *water, "flags"]


def _tables(story: Story, answered: Answered, rows: Rows) -> dict[str, pd.DataFrame]:
    points, tables = story.points, {}
    parts = points[["mode", "group", "outside"]].drop_duplicates()
    if len(parts) > 1 and (len(parts) < len(points) or not story.by):
        tables["By group"] = summaries.medians(points)
    if story.side_by_side is not None and len(story.side_by_side):
        tables["Methods"] = summaries.method_medians(story.side_by_side)
    if story.contrasts is not None:
        tables["Contrasts"] = story.contrasts
    if story.answerer.melts is not None:
        tables["Matched pairs"] = _matched_pairs(answered.pairs, rows.names)
    return tables


def _matched_pairs(pairs: pd.DataFrame, names: np.ndarray) -> pd.DataFrame:
    further = [name for name in ("H2O_wt", *(t.column for t in TESTS.values())) if name in pairs]
    table = pairs.reindex(columns=["crystal", "melt", *P_AND_T, "mode", *further])
    table = table.sort_values("crystal", kind="stable", ignore_index=True)
    decimals = {each.name: each.decimals for each in THERMO.columns if each.decimals}
    return table.round(decimals).assign(crystal=names[table["crystal"].to_numpy(int)])
