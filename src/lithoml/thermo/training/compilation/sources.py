"""Each public file of experiments described as data, and the one loader that reads them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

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
class Sheet:
    """One table of experiments: which of its columns hold what.

    Zero means not measured, except for the water of a file where `zero_is_dry`.
    `uncited` is the study of runs that no other file
    names, where this one has no citations; if it is empty too, such runs are left out.
    """

    dataset: str
    phases: Mapping[str, Headers]
    pressure: str | None
    temperature: str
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


def _tagged(*tags: str) -> dict[str, Headers]:
    return {tag.lower(): f"{{}}_{tag}" for tag in tags}


def _cations(pattern: str, elements: str, **odd: str) -> dict[str, str]:
    return {pattern.format(e): e for e in elements.split()} | {v: k for k, v in odd.items()}


def _jorgenson(dataset: str) -> Sheet:
    phases = {"cpx": "{}.cpx", "liq": "{}.liq"}
    return Sheet(dataset, phases, "P", "T", citation="Ref", run="Run", iron="FeO")


def _arcpl(sheet: str, suffix: str = "") -> Sheet:
    return Sheet(
        "arcpl",
        _tagged(sheet.partition("-")[0]),
        f"P_kbar{suffix}",
        f"T_K{suffix}",
        sheet,
        kelvin=True,
        citation=f"Citation{suffix}",
        run=f"Experiment{suffix}",
        run_suffix="-[cr]$",  # a run stands again for the cores and the rims of its plagioclase
        water="H2O_Liq" if sheet == "Liq" else None,
    )


def _thermobar_copy(dataset: str, study: str) -> Sheet:
    phases = _tagged("Cpx", "Liq")
    return Sheet(dataset, phases, "P_kbar", "T_K", kelvin=True, uncited=study, water="H2O_Liq")


JORGENSON = _jorgenson("jorgenson_input")
GAIA = Sheet(  # its pressure and temperature stand under each other's headers
    "gaia_calibration", _tagged("Cpx", "Liq"), "T_°C", "P_kbar", water="H2O_Liq"
)
MUTCH = Sheet(
    "mutch2016_amphibole", _tagged("Amp"), "P_kbar", "T_C", citation="Reference", run="Sample"
)
PLUTONS = ("ague 1997", "hammarstrom 1986")
"""The studies in that file whose amphiboles are natural. They are scored, and never learned."""
SHEETS = (
    JORGENSON,
    *(_arcpl(sheet) for sheet in ("Liq", "Cpx", "Opx", "Amp", "Ol")),
    _arcpl("Plag-Liq", "_x"),
    _jorgenson("jorgenson_cpx_dat"),
    _thermobar_copy("masotta2013_cpx", "masotta 2013"),
    _thermobar_copy("brugman2019_cpx", "brugman 2019"),
    Sheet(
        "shea2022_olivine",
        _tagged("Ol", "Liq"),
        None,  # all at one atmosphere
        "T(C)",
        citation="Reference",
        run="Expename",
    ),
    Sheet(
        "putirka2008_plag",
        {
            "liq": _cations("cf {} liq", "Si Ti Al Fe Mn Mg K P", Ca="cfr Mg liq", Na="cf Na lliq"),
            "plag": _cations("cf {} pl", "Si Ti Al Fe Mn Mg Na K", Ca="cfr Mg pl"),
        },
        "P(kbar)",
        "T (C)",
        citation="Author (year)",
        run="Experiment",
        lepr_index="Index",
        water="Wt: H2O",
        respelled={r"rutherford \d+": "rutherford 1985"},  # the year was dragged down the column
    ),
    Sheet(
        "putirka2008_opx",
        {
            "liq": _cations("{}O liq cf", "Fe Mn Mg Ca Ni", Al="AlO3/2 liq cf", Cr="CrO3/2 liq cf")
            | _cations("{}O2 liq cf", "Si Ti")
            | _cations("{}O1/2 liq cf", "Na K"),
            "opx": _cations("{} opx 6 ox", "Si Ti Fe Mn Mg Ca Na K Ni Cr", Al="Al(IV) opx 6 ox")
            | {"Al(VI) opx 6 ox": "Al"},
        },
        "P(Gpa)",
        "T (C )",
        kbar_per_unit=10,
        citation="Authors",
        run="Expt.",
        lepr_index="LEPR indeix",
        water="H2O (wt. %)",
    ),
    Sheet(
        "lepr_olivine",
        {"ol": "{}_Ol", "liq": "Liquid_{}"},
        "P(GPa)",
        "T(C)",
        kbar_per_unit=10,
        uncited="lepr",
        lepr_index="Index",
        water="Liquid_H2O",
        iron="FeOtot",
    ),
    GAIA,
    Sheet(
        "putirka2016_amphibole",
        {"amp": "{}_Amp", "liq": "{}"},
        "P (kbar)",
        "T (C)",
        citation="Data Source",
        water="H2O",
    ),
    Sheet(
        "cutler2024_plag",
        {"plag": "{}_plag", "liq": "{}_liq"},
        "P",
        "T",
        "Input for T, H2O & An",
        kbar_per_unit=0.01,
        citation="Ref",
        run="Sample",
        water="H2O",
        zero_is_dry=True,
    ),
    MUTCH,
)
"""Where two files differ about a run, the earlier is believed."""
SOLUBILITY = (
    Sheet(
        "hughes_saper_solubility",
        {"liq": "{}_wt%"},
        "P_bar",
        "T_C",
        kbar_per_unit=1e-3,
        citation="Reference",
        run="Sample",
        water="H2O_wt%",
        carbon="CO2_ppm",
        zero_is_dry=True,
        iron="FeOT",
    ),
    Sheet(
        "liu2005_rhyolite_water",
        {"liq": "{}"},
        "Press",
        "Temp",
        "Test 1",
        kbar_per_unit=1e-3,
        water="H2O",
        carbon="CO2",
        iron="FeO",
        respelled={"^$": "liu 2005"},
    ),
)
"""Melts that were saturated in a fluid of H2O and CO2."""
DATASETS = tuple(dict.fromkeys(sheet.dataset for sheet in SHEETS))

_AUTHORS = {  # as the files misspell or shorten them
    "cota": "costa",
    "di": "dicarlo",
    "erdman": "erdmann",
    "kraw": "krawczynski",
    "mèntener": "muntener",
    "müntener": "muntener",
    "nandekar": "nandedkar",
    "parmon": "parman",
    "pichavent": "pichavant",
    "radar": "rader",
}
_SAME_STUDY = {  # papers that report the same runs
    "thy 2004": "thy 1998",
    "freda 2008": "freda 1997",
    "gaetani 2003": "gaetani 1998",
    "krawczynski 2013": "krawczynski 2012",
    "martel 1998": "martel 1999",
}


def study_name(reference: str) -> str:
    """Reduce a reference to its first author and year, so that two spellings are one study.

    >>> study_name("Sisson, T.W., Grove, T.L. (1993)"), study_name("Sisson & Grove 1993a")
    ('sisson 1993', 'sisson 1993')
    """
    author = re.match(r"\W*([^\W\d_]+?)(?:etal|(?![^\W\d_]))", reference.lower())
    year = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", reference)
    if not (author and year):
        return reference.strip().lower()
    name = f"{_AUTHORS.get(author[1], author[1])} {year[0]}"
    return _SAME_STUDY.get(name, name)


def read_sheet(sheet: Sheet) -> tuple[pd.DataFrame, Assemblage]:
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
