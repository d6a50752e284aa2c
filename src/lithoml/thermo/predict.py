"""`lithoml thermo`: a table of clinopyroxenes in, pressures and temperatures out."""

from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.errors import InputError
from lithoml.io.output import beside_input
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Role, Source, Table
from lithoml.progress import Progress, silent
from lithoml.report.flags import join_flags
from lithoml.report.result import Result
from lithoml.thermo import figures, narrative
from lithoml.thermo.analyses import Analyses
from lithoml.thermo.answers import Answerer, Answers
from lithoml.thermo.averages import by_label
from lithoml.thermo.putirka import KD_LIMIT
from lithoml.thermo.reading import (
    MAX_WATER,
    analyses_in,
    melts_in,
    read_crystals,
    read_melts,
    water_in,
)
from lithoml.thermo.thermobarometer import open_model

EXAMPLE = Path(__file__).with_name("synthetic_example.csv")
DENSITY = 2700.0
GRAVITY = 9.81


def predict_thermo(
    source: Source,
    *,
    method: str = "ensemble",
    liquid: bool = True,
    melts: Source | None = None,
    melts_sheet: str | None = None,
    h2o: float | None = None,
    by: str | None = None,
    group: str | None = None,
    density: float = DENSITY,
    kd_limit: float = KD_LIMIT,
    max_iqr: float | None = None,
    model: str | Path | None = None,
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
) -> Result:
    """Estimate pressure, temperature and depth for each clinopyroxene in a file or DataFrame.

    A melt beside the crystals is used unless `liquid` is false; `melts` matches each crystal
    against a separate table instead. `h2o` is the melt's water in wt%. `by` averages the analyses
    that share a value of that column, while `group` only sets them apart in the figures.
    `density` is the crust's, in kg/m³.

    >>> predict_thermo(EXAMPLE, by="Population").table["Population"].tolist()
    ['Synthetic deep', 'Synthetic middle', 'Synthetic shallow']
    """
    matching = melts is not None or melts_sheet is not None
    _check_options(method, liquid, matching, h2o, density, kd_limit, max_iqr)
    trained = open_model(model, method)
    answerer = Answerer(trained, method, kd_limit, max_iqr)
    table = read_crystals(source, reading, labelled_by=by)
    analyses, notes = analyses_in(table, answerer.without, liquid and not matching)
    analyses, bad_water = _settle_water(analyses, h2o, notes)
    if source is EXAMPLE:
        notes.append("The example is synthetic: its crystals stand for no real volcano.")
    if True not in answerer.modes and analyses.has_liquid.any():
        notes.append("The model was trained without melts, so the crystals are used alone.")
    offered = None
    if matching:
        melt_source = source if melts is None else melts
        options = ReadOptions(sheet=melts_sheet, encoding=reading.encoding)
        offered = _offered_melts(melt_source, options, answerer, h2o, notes)

    def answer(crystals: Analyses) -> Answers:
        if offered:
            return answerer.answer_with_melts(crystals, *offered, progress)
        return answerer.answer(crystals)

    km_per_kbar = 1e5 / (density * GRAVITY)
    spots = answers = answer(analyses)
    spots.raised["bad_water"] = bad_water
    labels = _group_labels(table, group or by)
    spot_figures = figures.Spots(spots.columns, analyses.cpx, table.ids, labels, km_per_kbar)
    kept, names = table.frame, table.ids
    if by:
        kept, answers = by_label(_group_labels(table, by), analyses, spots, answer)
        names = kept.iloc[:, 0].tolist()
    columns = _finished(answers, km_per_kbar)
    output = beside_input(kept, columns)
    first = 0 if by or not table.id_column else table.columns.index(table.id_column)
    story = narrative.Story(trained, method, columns, density, by, kd_limit, bool(offered))
    tables = {"By group": spot_figures.by_group()} if labels.nunique() > 1 and not by else {}
    if offered:
        pairs = answers.pairs
        tables["Matched pairs"] = pairs.assign(crystal=np.array(names)[pairs["crystal"]]).round(2)
    return Result(
        title="Clinopyroxene pressure and temperature",
        table=output,
        shown=[*output.columns[first : first + (2 if by else 1)], *columns.columns[:7], "flags"],
        summary=story.summary(),
        notes=[*table.notes, *notes, *story.notes(answers.raised)],
        tables=tables,
        figures=figures.of_estimates(spot_figures, columns if by else None, names, story),
        flags=narrative.FLAGS,
        methods=story.methods(),
        citations=story.citations(),
        card=trained.card,
        inputs=[Path(each) for each in (source, melts, model) if isinstance(each, str | Path)],
    )


def _check_options(
    method: str,
    liquid: bool,
    matching: bool,
    h2o: float | None,
    density: float,
    kd_limit: float,
    max_iqr: float | None,
) -> None:
    if h2o is not None and not 0 <= h2o <= MAX_WATER:
        raise InputError(f"--h2o is the melt's water in wt%, from 0 to {MAX_WATER:g}, not {h2o:g}.")
    if not 1000 <= density <= 5000:
        raise InputError(f"--density is in kg/m³, such as {DENSITY:g}, not {density:g}.")
    if not 0 < kd_limit <= 1:
        raise InputError(f"--kd-limit lies between 0 and 1, such as 0.03, not {kd_limit:g}.")
    if max_iqr is not None and (method != "forest" or not max_iqr > 0):
        raise InputError("--max-iqr takes a number of kbar above 0, and needs --method forest.")
    if matching and not liquid:
        raise InputError("--melts and --no-liquid contradict each other. Give one of them.")


def _settle_water(
    analyses: Analyses, h2o: float | None, notes: list[str]
) -> tuple[Analyses, np.ndarray]:
    """Apply `--h2o`, and withhold impossible values; also return where those were."""
    known = analyses.water[np.isfinite(analyses.water)]
    if h2o is not None:
        if len(known):
            notes.append(f"--h2o {h2o:g} replaces the water in the table.")
        analyses = analyses.with_water(h2o)
    elif len(known) and not known.any():
        notes.append(
            "Every H2O value is 0, which is read as a dry melt. If water was not measured, "
            "leave those cells empty."
        )
    impossible = analyses.water > MAX_WATER
    return analyses.with_water(np.where(impossible, np.nan, analyses.water)), impossible


def _offered_melts(
    source: Source, options: ReadOptions, answerer: Answerer, h2o: float | None, notes: list[str]
) -> tuple[Analyses, np.ndarray]:
    """Read the melts to match against; return those that are whole analyses, and their names."""
    if True not in answerer.modes:
        raise InputError("This model was trained without melts, so --melts cannot be used.")
    try:
        table = read_melts(source, options)
    except InputError as error:
        raise InputError(str(error).replace("--sheet", "--melts-sheet")) from error
    liquid = melts_in(table, answerer.without)
    melts, _ = _settle_water(Analyses(liquid, liquid, water_in(table)), h2o, notes)
    whole = melts.without(answerer.without).has_liquid
    if not whole.any():
        raise InputError("No melt has all its major oxides and a total between 75 and 110 wt%.")
    notes += [f"Melts: {note}" for note in table.notes]
    if not whole.all():
        left_out = table.layout.name_rows(table.source_rows[~whole][:40])
        notes.append(f"Melts: left out {left_out}, for a missing oxide or an impossible total.")
    return melts[whole], np.array(table.ids, dtype=object)[whole]


def _group_labels(table: Table, column: str | None) -> pd.Series:
    """Label each row by `column`, or by the first text column that makes a few large groups."""
    if column:
        return pd.Series(table.labels(column), name=table.column(column).name)
    for candidate in table.columns:
        if candidate.role in (Role.ID, Role.TEXT):
            labels = pd.Series(table.text(candidate.name), name=candidate.name)
            given = labels[labels != ""]
            few = 2 <= given.nunique() <= min(figures.MOST_GROUPS, len(given) / 3)
            if few and len(given) >= 0.9 * len(labels):
                return labels
    return pd.Series(["All"] * len(table))


def _finished(answers: Answers, km_per_kbar: float) -> pd.DataFrame:
    """Add depths and flags, and round to well under the uncertainty."""
    columns = answers.columns.copy()
    for place, (depth, pressure) in enumerate(
        [("depth_km", "P_kbar"), ("depth_low", "P_low"), ("depth_high", "P_high")], start=6
    ):
        columns.insert(place, depth, (columns[pressure] * km_per_kbar).round(2))
    digits = {name: 2 if name[0] == "P" else 1 for name in columns if name[:2] in ("P_", "T_")}
    ordered = {code: answers.raised[code] for code in narrative.FLAGS if code in answers.raised}
    if columns["H2O_used"].isna().all():
        del columns["H2O_used"]
    return columns.round(digits).assign(flags=join_flags(len(columns), ordered))
