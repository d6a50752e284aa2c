"""Experiments of known pressure and temperature: the published ones, and a user's own."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lithoml.datasets.download import fetch_dataset
from lithoml.errors import InputError
from lithoml.io.tables import DEFAULT_READING, ReadOptions, Source, Table, read_table
from lithoml.thermo.analyses import OXIDES, Analyses, anhydrous, positions
from lithoml.thermo.putirka import KELVIN
from lithoml.thermo.reading import MAX_WATER, analyses_in, read_crystals
from lithoml.thermo.screening import is_usable

DATASETS = ("jorgenson_input", "jorgenson_cpx_dat", "gaia_calibration")
_SHARED_ANALYSES = {  # papers that report the same runs are one study
    "thy 2004": "thy 1998",
    "freda 2008": "freda 1997",
    "gaetani 2003": "gaetani 1998",
}
_KBAR_PER = {
    "": 1,
    "kbar": 1,
    "kbars": 1,
    "kb": 1,
    "gpa": 10,
    "mpa": 0.01,
    "bar": 1e-3,
    "bars": 1e-3,
}
_PRESSURE = re.compile(r"(?:exp)?p(?:ress(?:ure)?)?(?:exp)?(kbars?|kb|gpa|mpa|bars?|)(?:exp)?")
_TEMPERATURE = re.compile(r"(?:exp)?t(?:emp(?:erature)?)?(?:exp)?(?:deg|o)?(c|k|)(?:exp)?")
_STUDY = re.compile(r"study|refs?|references?|citations?|authors?|paper|publication|source")


@dataclass(frozen=True)
class Experiments:
    """Analyses with `measured` kbar and °C as two columns, and the `study` of each.

    `core` marks the rows that every method trains on and is scored on; the others failed
    Jorgenson's Fe-Mg filter, and only the ensemble learns from them.
    """

    analyses: Analyses
    measured: np.ndarray
    study: np.ndarray
    core: np.ndarray

    def __len__(self) -> int:
        return len(self.study)

    def __getitem__(self, rows: np.ndarray) -> Experiments:
        return Experiments(
            self.analyses[rows], self.measured[rows], self.study[rows], self.core[rows]
        )

    def __add__(self, other: Experiments) -> Experiments:
        def arrays(e: Experiments) -> tuple[np.ndarray, ...]:
            a = e.analyses
            return a.cpx, a.liquid, a.water, e.measured, e.study, e.core

        joined = [np.concatenate(pair) for pair in zip(arrays(self), arrays(other), strict=True)]
        return Experiments(Analyses(*joined[:3]), *joined[3:])

    @cached_property
    def weights(self) -> np.ndarray:
        """Row weights with mean 1, by which repeats of a run and large studies count for less."""
        runs = pd.DataFrame(self.measured).groupby([self.study, 0, 1])[0]
        weights = runs.transform("size") ** -0.5
        weights /= weights.groupby(self.study).transform("sum").clip(lower=8) ** 0.5
        return (weights / weights.mean()).to_numpy()

    @property
    def deep_and_hot(self) -> np.ndarray:
        """Runs above 10 kbar and at 1300 °C or more, which are nominally dry."""
        return (self.measured[:, 0] > 10) & (self.measured[:, 1] >= 1300)

    @property
    def with_known_water(self) -> Analyses:
        """The analyses, with runs at one atmosphere and deep, hot runs taken to be dry."""
        dry = np.isnan(self.analyses.water) & ((self.measured[:, 0] < 0.01) | self.deep_and_hot)
        return self.analyses.with_water(np.where(dry, 0, self.analyses.water))


def published() -> Experiments:
    """Return Jorgenson's experiments, with water from GAIA's compilation where it has them."""
    filtered, everything = (read_table(fetch_dataset(name)) for name in DATASETS[:2])
    index = next(column.name for column in filtered.columns if column.name.endswith("Index"))
    core, rest = _jorgenson(filtered, core=True), _jorgenson(everything, core=False)
    rest = rest[
        ~np.isin(everything.text("Index"), filtered.text(index))
        & (rest.measured[:, 0] <= 30)
        & (anhydrous(rest.analyses.liquid)[:, OXIDES.index("SiO2")] >= 35)
        & (rest.analyses.oxide("K2O") <= 1.5)
    ]
    both, compilation = core + rest, gaia_calibration().analyses
    water = _water_of_twins(both.analyses.cpx, compilation[compilation.water > 0])
    return Experiments(both.analyses.with_water(water), both.measured, both.study, both.core)


def _jorgenson(table: Table, core: bool) -> Experiments:
    measured = np.column_stack([table.numbers(name).values for name in ("P", "T")])
    study = np.array([study_name(reference) for reference in table.text("Ref")])
    return Experiments(_zero_filled(table), measured, study, np.full(len(table), core))


def gaia_calibration() -> Experiments:
    """Return GAIA's compilation, which names no studies and has P and T under swapped headers."""
    table = read_table(fetch_dataset("gaia_calibration"))
    measured = np.column_stack([table.numbers(name).values for name in ("T_°C", "P_kbar")])
    rows = np.arange(len(table))
    return Experiments(_zero_filled(table), measured, rows.astype(str), rows >= 0)


def _zero_filled(table: Table) -> Analyses:
    analyses, _ = analyses_in(table)
    return Analyses(np.nan_to_num(analyses.cpx), np.nan_to_num(analyses.liquid), analyses.water)


def _water_of_twins(cpx: np.ndarray, hydrous: Analyses) -> np.ndarray:
    """Find each crystal among `hydrous` by five oxides, each within 0.06 wt%."""
    key = positions(("SiO2", "TiO2", "Al2O3", "MgO", "CaO"))
    apart = np.abs(cpx[:, None, key] - hydrous.cpx[None, :, key]).max(axis=2)
    return np.where(apart.min(axis=1) <= 0.06 + 1e-9, hydrous.water[apart.argmin(axis=1)], np.nan)


def study_name(reference: str) -> str:
    """Reduce a reference to its first author and year, so that two spellings are one study.

    >>> study_name("Sisson, T.W., Grove, T.L. (1993)"), study_name("Sisson & Grove 1993a")
    ('sisson 1993', 'sisson 1993')
    """
    author = re.match(r"\W*([^\W\d_]+)", reference)
    year = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", reference)
    name = f"{author[1].lower()} {year[0]}" if author and year else reference.strip().lower()
    return _SHARED_ANALYSES.get(name, name)


def read_experiments(
    source: Source,
    options: ReadOptions = DEFAULT_READING,
    without: tuple[str, ...] = (),
    study_column: str | None = None,
) -> tuple[Experiments, Table, list[str]]:
    """Read a user's experiments; also return the table, and notes on how it was taken."""
    table = read_crystals(source, options)
    analyses, notes = analyses_in(table, without)
    analyses = analyses.with_water(np.where(analyses.water > MAX_WATER, np.nan, analyses.water))
    measured = _conditions(table, notes)
    study_column = study_column or next(iter(_matching(table, _STUDY)), (None,))[0]
    names = table.text(study_column) if study_column else [""] * len(table)
    study = np.array([study_name(name) for name in names])
    usable = is_usable(analyses.cpx, without) & np.isfinite(measured).all(axis=1)
    if not usable.all():
        notes.append(
            f"Left out {table.layout.name_rows(table.source_rows[~usable][:40])} "
            f"({np.sum(~usable):,} in all): no pressure, no temperature, or not a whole "
            "clinopyroxene analysis."
        )
    experiments = Experiments(analyses.without(without), measured, study, usable)[usable]
    return experiments, table, [*table.notes, *notes]


def _matching(table: Table, pattern: re.Pattern[str]) -> list[tuple[str, re.Match[str]]]:
    letters = {c.name: re.sub("[^a-z]", "", c.name.casefold()) for c in table.columns}
    return [(name, match) for name, key in letters.items() if (match := pattern.fullmatch(key))]


def _conditions(table: Table, notes: list[str]) -> np.ndarray:
    pressures, temperatures = _matching(table, _PRESSURE), _matching(table, _TEMPERATURE)
    if not pressures or not temperatures:
        raise InputError(
            "Experiments need a pressure column (P_kbar, P_MPa or P_GPa) and a temperature "
            "column (T_C or T_K)."
        )
    # A header that states its unit is preferred to a bare P or T.
    (p_name, p_unit), (t_name, t_unit) = (
        max(((name, match[1]) for name, match in found), key=lambda pair: bool(pair[1]))
        for found in (pressures, temperatures)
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
