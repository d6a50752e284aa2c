"""The experiments to train on: the published ones as one table, and a user's own."""

import re

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import PROBE_OXIDES
from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source, Table
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.thermo.assemblage import KELVIN, MELT, MODES, PHASES
from lithoml.thermo.estimate import ThermoModel
from lithoml.thermo.inputs.reading import read_crystals
from lithoml.thermo.inputs.spots import spots_in
from lithoml.thermo.results.paragraph import data_references
from lithoml.thermo.training.compilation.runs import compilation
from lithoml.thermo.training.compilation.sources import DATASETS, study_name
from lithoml.thermo.training.experiments import Experiments, TrainingData

_KBAR_PER = {"": 1, "kbar": 1, "kb": 1, "gpa": 10, "mpa": 0.01, "bar": 1e-3}
_PRESSURE = re.compile(r"(?:exp)?p(?:ress(?:ure)?)?(?:exp)?(?:(kbar|bar)s?|(kb|gpa|mpa))?(?:exp)?")
_TEMPERATURE = re.compile(r"(?:exp)?t(?:emp(?:erature)?)?(?:exp)?(?:deg|o)?(c|k)?(?:exp)?")
_STUDY = re.compile(r"study|refs?|references?|citations?|authors?|paper|publication|source")


def published() -> TrainingData:
    """Return the merged public experiments."""
    return TrainingData(compilation().runs, compilation().jorgenson)


def thermo_experiments() -> Result:
    """Return the published experiments that `train_thermo` learns from, one run a row.

    The public files are downloaded if need be. `train_thermo(data=...)` takes the table, or any
    part of it.

    Examples
    --------
    >>> runs = thermo_experiments().table  # doctest: +SKIP
    >>> crustal = runs[runs["P_kbar"] <= 10]  # doctest: +SKIP
    """
    runs, sources, _ = compilation()
    columns = {
        "study": runs.study,
        "P_kbar": runs.measured[:, 0],
        "T_C": runs.measured[:, 1],
        "H2O_Liq": runs.assemblage.water.round(3),
    }
    for tag in dict.fromkeys((MELT, *PHASES)):
        for name, values in zip(PROBE_OXIDES, runs.assemblage[tag].round(3).T, strict=True):
            is_needed = name in PHASES[tag].needs  # of the others, zero means not measured
            columns[f"{name}_{tag.capitalize()}"] = np.where(
                (values > 0) | is_needed, values, np.nan
            )
    table = pd.DataFrame(columns).dropna(axis=1, how="all")
    table = table.assign(run=pd.Series(runs.run).fillna(""), wet_arc=runs.wet_arc, held_in=sources)
    modes = pd.DataFrame(
        {
            "mode": name,
            "runs": len(held),
            "studies": len(set(held.study)),
            "wet_arc": held.wet_arc.sum(),
        }
        for name, mode in MODES.items()
        for held in [runs.in_mode(mode)]
    )
    return Result(
        title="Published experiments",
        table=table.sort_values("study", kind="stable", ignore_index=True),
        shown=["study", "run", "P_kbar", "T_C", "H2O_Liq", "held_in"],
        summary=[
            f"{len(runs):,} runs of {len(set(runs.study))} studies. The measurements are their "
            "authors'; please cite the studies that you use, and the compilations."
        ],
        tables={"Modes": modes},
        citations=cite(*data_references(dict.fromkeys(DATASETS, ""))),
    )


def read_experiments(
    source: Source,
    options: ReadOptions = DEFAULT_READING,
    without: tuple[str, ...] = (),
    study_column: str | None = None,
) -> tuple[Experiments, Table, list[str]]:
    """Read a user's experiments; also return the table, and notes on how it was taken."""
    namer = ThermoModel()
    namer.without = without
    table = read_crystals(source, options, model=namer)
    spots, notes = spots_in(table, namer)
    assemblage, measured = spots.with_water(None, notes).assemblage, _conditions(table, notes)
    study_column = study_column or next(iter(_matching(table, _STUDY)), (None,))[0]
    names = table.labels(study_column) if study_column else [""] * len(table)
    study = pd.Series(names).map({name: study_name(name) for name in set(names)}).to_numpy(str)
    usable = np.any([assemblage.has(tag) for tag in PHASES], axis=0)
    usable &= np.isfinite(measured).all(axis=1)
    if not usable.all():
        notes.append(
            f"Left out {table.layout.name_rows(table.source_rows[~usable][:40])} "
            f"({np.sum(~usable):,} in all): no pressure, no temperature, or no whole analysis of "
            "a phase that gives an estimate."
        )
    run, wet_arc = np.array(table.ids, dtype=object), np.zeros(len(table), dtype=bool)
    experiments = Experiments(assemblage.without(without), measured, study, run, wet_arc)
    return experiments[usable], table, [*table.notes, *notes]


def _matching(table: Table, pattern: re.Pattern[str]) -> list[tuple[str, str]]:
    """Return the headers that match, each with the unit that it states, or ""."""
    letters = {c.name: re.sub("[^a-z]", "", c.name.casefold()) for c in table.columns}
    matches = ((name, pattern.fullmatch(key)) for name, key in letters.items())
    return [(name, "".join(match.groups(""))) for name, match in matches if match]


def _conditions(table: Table, notes: list[str]) -> np.ndarray:
    pressures, temperatures = _matching(table, _PRESSURE), _matching(table, _TEMPERATURE)
    if not pressures or not temperatures:
        raise InputError(
            "Experiments need a pressure column (P_kbar, P_MPa or P_GPa) and a temperature "
            "column (T_C or T_K)."
        )
    # A header that states its unit is preferred to a bare P or T.
    (p_name, p_unit), (t_name, t_unit) = (
        max(found, key=lambda pair: bool(pair[1])) for found in (pressures, temperatures)
    )
    kbar = table.numbers(p_name).values * _KBAR_PER[p_unit]
    celsius = table.numbers(t_name).values - (KELVIN if t_unit == "k" else 0)
    reading = f"{p_name!r} as {p_unit or 'kbar'} and {t_name!r} as {'K' if t_unit == 'k' else '°C'}"
    if ((kbar < 0) | (kbar > 200) | (celsius < 400) | (celsius > 2500)).any():
        raise InputError(
            f"With {reading}, the experiments span {np.nanmin(kbar):g} to {np.nanmax(kbar):g} kbar "
            f"and {np.nanmin(celsius):g} to {np.nanmax(celsius):g} °C. Check that the two columns "
            "are not swapped, and put the unit in each header, as in P_MPa and T_K."
        )
    notes.append(f"Read {reading}.")
    return np.column_stack([kbar, celsius])
