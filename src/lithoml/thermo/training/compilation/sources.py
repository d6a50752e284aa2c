"""The one loader of the public files of experiments, which `sources.toml` describes."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import PROBE_OXIDES, from_cations, oxide_array
from lithoml.chemistry.oxides import total_iron
from lithoml.datasets.download import fetch_dataset
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.targets import KELVIN

Headers = str | Mapping[str, str]
"""A pattern with {} for the oxide; or, where a file gives cations, the element of each header."""


@dataclass(frozen=True)
class ExperimentSheet:
    """One table of experiments: which of its columns hold what.

    Zero means not measured, except for the water of a file where `zero_is_dry`. `uncited` is the
    study of runs that no other file names, where this one has no citations; if it is empty too,
    such runs are left out. Without a `pressure`, the runs are at one atmosphere.
    """

    dataset: str
    phases: Mapping[str, Headers]
    temperature: str
    pressure: str | None = None
    sheet: str | int = 0
    kbar_per_unit: float = 1
    kelvin: bool = False
    citation: str | None = None
    uncited: str = ""
    run: str | None = None
    run_suffix: str = "$"
    lepr_index: str | None = None
    water: str | None = None
    carbon: str | None = None
    zero_is_dry: bool = False
    iron: str = "FeOt"
    respelled: Mapping[str, str] = field(default_factory=dict)


_DESCRIBED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
SHEETS, SOLUBILITY = (
    [ExperimentSheet(**x) for x in _DESCRIBED[kind]] for kind in ("crystals", "solubility")
)
DATASETS = {sheet.dataset: sheet for sheet in SHEETS}
JORGENSON = DATASETS["jorgenson_input"]
GAIA = DATASETS["gaia_calibration"]
PLUTONS = ("ague 1997", "hammarstrom 1986")
"""The studies in Mutch's file whose amphiboles are natural. They are never learned."""


def study_name(reference: str) -> str:
    """Reduce a reference to its first author and year, so that two spellings are one study.

    >>> study_name("Sisson, T.W., Grove, T.L. (1993)"), study_name("Sisson & Grove 1993a")
    ('sisson 1993', 'sisson 1993')
    """
    author = re.match(r"\W*([^\W\d_]+?)(?:etal|(?![^\W\d_]))", reference.lower())
    year = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", reference)
    if not (author and year):
        return reference.strip().lower()
    name = f"{_DESCRIBED['authors'].get(author[1], author[1])} {year[0]}"
    return str(_DESCRIBED["same_study"].get(name, name))


def read_sheet(sheet: ExperimentSheet) -> tuple[pd.DataFrame, Assemblage]:
    """Return each row's conditions and names, and its analyses."""
    path = fetch_dataset(sheet.dataset)
    if path.suffix == ".csv":
        raw = pd.read_csv(path, encoding_errors="replace")
    else:
        raw = pd.read_excel(path, sheet.sheet, engine="calamine")

    def numbers(header: str | None) -> np.ndarray:
        if header not in raw:
            return np.full(len(raw), np.nan)
        return np.asarray(pd.to_numeric(raw[header], errors="coerce"), dtype=float)

    def text(header: str | None) -> pd.Series:
        return raw[header].fillna("").map(str) if header else pd.Series("", raw.index)

    def analyses(headers: Headers) -> np.ndarray:
        if isinstance(headers, str):
            columns = {name: numbers(headers.format(name)) for name in PROBE_OXIDES}
            if headers.format("FeOt") not in raw:
                iron = (numbers(headers.format(name)) for name in (sheet.iron, "Fe2O3"))
                columns["FeOt"] = total_iron(*iron)
            found = np.nan_to_num(oxide_array(columns))
        else:
            amounts = pd.DataFrame({h: numbers(h) for h in headers}).T.groupby(headers).sum()
            found = from_cations(dict(amounts.iterrows()))
        return np.where(found[:, :1] > 0, np.maximum(found, 0), np.nan)

    study = text(sheet.citation).map(study_name)
    for pattern, name in sheet.respelled.items():
        study = study.str.replace(pattern, name, regex=True)
    rows = pd.DataFrame(
        {
            "dataset": sheet.dataset,
            "study": study,
            "uncited": sheet.uncited,
            "run": text(sheet.run).str.strip().str.replace(sheet.run_suffix, "", regex=True),
            "CO2": numbers(sheet.carbon),
            "lepr_index": numbers(sheet.lepr_index),
            "P": numbers(sheet.pressure) * sheet.kbar_per_unit if sheet.pressure else 0.001,
            "T": numbers(sheet.temperature) - (KELVIN if sheet.kelvin else 0),
        }
    )
    water = numbers(sheet.water)
    phases = {tag: analyses(headers) for tag, headers in sheet.phases.items()}
    return rows, Assemblage(phases, np.where((water > 0) | sheet.zero_is_dry, water, np.nan))
