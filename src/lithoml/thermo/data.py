"""The experiments to train on: the published ones as one table, and a user's own."""

import re

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import PROBE_OXIDES
from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source, Table
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.thermo.estimate import ThermoModel
from lithoml.thermo.inputs.reading import read_sheets
from lithoml.thermo.inputs.spots import SpotReader
from lithoml.thermo.methods.ensemble import ENSEMBLE
from lithoml.thermo.phases.records import MELT, PHASES
from lithoml.thermo.results.paragraph import data_references
from lithoml.thermo.targets import KELVIN, TARGETS
from lithoml.thermo.training.compilation.runs import published
from lithoml.thermo.training.compilation.sources import DATASETS, study_name
from lithoml.thermo.training.experiments import Experiments

_KBAR_PER = {"": 1, "kbar": 1, "kb": 1, "gpa": 10, "mpa": 0.01, "bar": 1e-3}
_PRESSURE = re.compile(r"(?:exp)?p(?:ress(?:ure)?)?(?:exp)?(?:(kbar|bar)s?|(kb|gpa|mpa))?(?:exp)?")
_TEMPERATURE = re.compile(r"(?:exp)?t(?:emp(?:erature)?)?(?:exp)?(?:deg|o)?(c|k)?(?:exp)?")
_STUDY = re.compile(r"study|refs?|references?|citations?|authors?|paper|publication|source")


def thermo_experiments() -> Result:
    """Return the published experiments that `train_thermo` learns from, one run a row.

    The public files are downloaded if need be. `train_thermo(data=...)` takes the table, or any
    part of it.

    Examples
    --------
    >>> runs = thermo_experiments().table  # doctest: +SKIP
    >>> crustal = runs[runs["P_kbar"] <= 10]  # doctest: +SKIP
    """
    runs = published().runs
    columns = {
        "study": runs.study,
        "P_kbar": runs.measured[:, 0],
        "T_C": runs.measured[:, 1],
        "H2O_Liq": runs.assemblage.water.round(3),
    }
    for tag in dict.fromkeys((MELT, *runs.assemblage.phases)):
        for name, values in zip(PROBE_OXIDES, runs.assemblage[tag].round(3).T, strict=True):
            is_needed = name in PHASES[tag].needs  # of the others, zero means not measured
            columns[f"{name}_{tag.capitalize()}"] = np.where(
                (values > 0) | is_needed, values, np.nan
            )
    table = pd.DataFrame(columns).dropna(axis=1, how="all")
    table = table.join(runs.facts[["run", "wet_arc", "held_in"]].fillna(""))
    modes = pd.DataFrame(
        {
            "mode": mode.name,
            "runs": len(held),
            "studies": len(set(held.study)),
            "wet_arc": held.facts["wet_arc"].sum(),
        }
        for mode in ENSEMBLE.modes
        if len(held := runs.in_mode(mode))
    )
    return Result(
        title="Published experiments",
        table=table.sort_values("study", kind="stable", ignore_index=True),
        shown=["study", "run", "P_kbar", "T_C", "H2O_Liq", "held_in"],
        answer=[
            f"{len(runs):,} runs of {len(set(runs.study))} studies. The measurements are their "
            "authors'; please cite the studies that you use, and the compilations."
        ],
        tables={"Modes": modes},
        citations=cite(*data_references(DATASETS)),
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
    table, *_ = read_sheets(source, options, namer)
    notes: list[str] = []
    spots = SpotReader(namer).read(table, notes)
    facts = _conditions(table, notes).assign(run=table.ids, CO2=spots.facts["CO2"])
    study_column = study_column or next(iter(_matching(table, _STUDY)), (None,))[0]
    names = table.labels(study_column) if study_column else [""] * len(table)
    facts["study"] = pd.Series(names).map({name: study_name(name) for name in set(names)})
    usable = np.any([spots.assemblage.has(tag) for tag in PHASES], axis=0)
    usable &= facts[["P", "T"]].notna().all(axis=1).to_numpy()
    if not usable.all():
        notes.append(
            f"Left out {table.layout.name_rows(table.source_rows[~usable][:40])} "
            f"({np.sum(~usable):,} in all): no pressure, no temperature, or no whole analysis of "
            "a phase that gives an estimate."
        )
    # A run's glass was quenched under pressure, so even a little water is what its melt held.
    assemblage = spots.assemblage.with_water(np.fmax(spots.assemblage.water, spots.facts["H2O"]))
    experiments = Experiments(assemblage.without(without), facts)
    return experiments[usable], table, [*table.notes, *notes]


def _matching(table: Table, pattern: re.Pattern[str]) -> list[tuple[str, str]]:
    """Return the headers that match, each with the unit that it states, or ""."""
    letters = {c.name: re.sub("[^a-z]", "", c.name.casefold()) for c in table.columns}
    matches = ((name, pattern.fullmatch(key)) for name, key in letters.items())
    return [(name, "".join(match.groups(""))) for name, match in matches if match]


def _conditions(table: Table, notes: list[str]) -> pd.DataFrame:
    pressures = _matching(table, _PRESSURE)
    temperatures = _matching(table, _TEMPERATURE)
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
    headers = {column.name for column in table.columns}
    further = {
        x.name: table.numbers(x.column).values for x in TARGETS.values() if x.column in headers
    }
    return pd.DataFrame(further | {"P": kbar, "T": celsius})
