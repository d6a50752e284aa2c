"""The words of a thermobarometry result: flags, summary, methods paragraph and citations."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lithoml import __version__
from lithoml.learning.model.file import Model
from lithoml.thermo.features import OFTEN_UNMEASURED
from lithoml.thermo.melts import BEST_MELTS
from lithoml.thermo.putirka import DIHD_LIMIT, ENFS_LIMIT

FLAGS = {
    "olivine": "No estimate: the analysis is an olivine.",
    "feldspar": "No estimate: the analysis looks like a feldspar or a white mica.",
    "amphibole": "No estimate: the analysis looks like an amphibole.",
    "orthopyroxene": "No estimate: the analysis is an orthopyroxene (Wo under 5).",
    "not_clinopyroxene": "No estimate: the cations do not make a clinopyroxene.",
    "missing_oxide": "No estimate: a major oxide is empty or unreadable in this row.",
    "bad_total": "No estimate: the oxides total under 90 or over 107 wt%.",
    "no_solution": "No estimate: Putirka's equations have none, as when there is no AlVI or Na.",
    "out_of_domain": "Unlike the experiments, or from a silicic magma. The interval is widened, "
    "and the estimate may still be far off.",
    "pigeonite": "Wo is under 20. The estimate rests on few experiments.",
    "marginal_total": "The oxides total under 97.5 or over 102.5 wt%.",
    "marginal_cations": "The cations per 6 oxygens sum to under 3.965 or over 4.065.",
    "no_sodium": "Na2O is zero or below detection. If it was not measured, P is too low.",
    "no_Cr2O3": "Cr2O3 was not measured, and this method takes it as zero.",
    "no_MnO": "MnO was not measured, and this method takes it as zero.",
    "no_liquid": "This row has no whole melt analysis, so the crystal was used alone.",
    "no_matching_melt": "No melt is in equilibrium with this crystal, so it was used alone.",
    "kd_disequilibrium": "Crystal and melt fail the Fe-Mg exchange test.",
    "dihd_disequilibrium": "The crystal's diopside-hedenbergite is not what this melt would grow.",
    "enfs_disequilibrium": "The crystal's enstatite-ferrosilite is not what this melt would grow.",
    "bad_water": "H2O is unreadable or over 20 wt%, and was taken as unknown.",
    "pressure_at_zero": "The method gave zero or less; the pressure is reported as zero.",
    "wide_iqr": "The trees disagree: their pressure IQR is over 7 kbar, or over --max-iqr.",
    "gaia_check": "Fails one of GAIA's quality checks; the check_ columns say which.",
    "no_label": "This analysis has no label to be averaged by, so it stands alone.",
    "analyses_left_out": "Some of this group's analyses got no estimate, and are not in its mean.",
}

CITATIONS = {
    "forest": "Jorgenson, C. et al. (2022). Journal of Geophysical Research: Solid Earth. "
    "(The experimental compilation, and the random-forest thermobarometer.)",
    "gaia": "Chicchi, L. et al. (2023). Earth and Planetary Science Letters, "
    "doi:10.1016/j.epsl.2023.118352. (GAIA, and the water contents of the experiments.)",
    "putirka": "Putirka, K. D. (2008). Thermometers and barometers for volcanic systems. "
    "Reviews in Mineralogy and Geochemistry 69, 61-120.",
    "equilibrium": "Mollo, S. et al. (2013). Chemical Geology 352, 89-100. "
    "(The DiHd and EnFs tests of equilibrium.)",
}

_APPROACH = {
    "ensemble": "a weighted mean of extremely randomised trees, neural networks and a Gaussian "
    "process, which take cation proportions and do not use Cr2O3 or MnO",
    "forest": "the median vote of {trees} extremely randomised trees, after "
    "Jorgenson et al. (2022)",
    "gaia": "the mean of {gaia_members} bootstrapped neural networks on eleven pyroxene "
    "components, after Chicchi et al. (2023) but retrained over the whole range of pressure",
    "putirka": "the equations of Putirka (2008), solved in pairs: 32a with 32d for a crystal "
    "alone, 31 with 33 for a crystal and its melt",
}
_MODES = {"cpx": "the crystal alone", "cpx-liquid": "crystal and melt"}


@dataclass(frozen=True)
class Story:
    """What was done to get `columns`, ready to be put in words."""

    model: Model
    method: str
    columns: pd.DataFrame
    density: float
    by: str | None
    kd_limit: float
    matched: bool

    @property
    def answered(self) -> pd.DataFrame:
        """The rows that have an estimate."""
        return self.columns.dropna(subset="P_kbar")

    @property
    def cards(self) -> dict[str, Mapping[str, Any]]:
        """The card's entry for each mode that was used, the commonest first."""
        modes = self.answered["mode"].value_counts().index
        return {mode: self.model.card["methods"][f"{self.method}/{mode}"] for mode in modes}

    @property
    def _water(self) -> pd.Series:
        return self.answered.get("H2O_used", pd.Series(np.nan, self.answered.index))

    def summary(self) -> list[str]:
        """Return the findings, a sentence or two at a time."""
        rows, unit = self.answered, f"groups of {self.by}" if self.by else "analyses"
        counted = f"Estimates for {len(rows):,} of {len(self.columns):,} {unit}"
        if rows.empty:
            return [f"{counted}: the flags give the reasons."]
        modes = " and ".join(
            f"{_MODES[mode]} ({count:,})" for mode, count in rows["mode"].value_counts().items()
        )
        middle = rows[["P_kbar", "T_C", "depth_km"]].median()
        reach = (rows["P_high"] - rows["P_kbar"]).median(), (rows["T_high"] - rows["T_C"]).median()
        return [
            f"{counted}, by the {self.method} method, from {modes}.",
            f"Median: {middle['P_kbar']:.1f} kbar and {middle['T_C']:.0f} °C, or "
            f"{middle['depth_km']:.0f} km deep in a crust of {self.density:g} kg/m³.",
            f"A typical 90% interval is ±{reach[0]:.1f} kbar and ±{reach[1]:.0f} °C.",
            *self._on_water(),
        ]

    def _on_water(self) -> list[str]:
        if not any(card["uses_water"] for card in self.cards.values()):
            return ["This model does not use water: its interval spans wet and dry magmas."]
        lacking = int(self._water.isna().sum())
        if not lacking:
            return [
                f"The temperatures use the melt's water (median {self._water.median():.3g} wt%)."
            ]
        where = "" if lacking == len(self.answered) else f" for {lacking:,} of them"
        return [
            f"No water was used{where}, so the temperature interval spans wet and dry magmas. "
            "Giving water (--h2o, or an H2O column) narrows it."
        ]

    def notes(self, raised: Mapping[str, np.ndarray]) -> list[str]:
        """Say how much an oxide that was not measured can matter to this method."""
        lacking = [oxide for oxide in OFTEN_UNMEASURED if np.any(raised.get(f"no_{oxide}", False))]
        shift = next((card.get("shift_unmeasured") for card in self.cards.values()), None)
        if not lacking or not shift:
            return []
        return [
            f"{' and '.join(lacking)}: not measured, and taken as zero. On experiments that have "
            f"them, zeroing Cr2O3 and MnO moves this method by about {shift[0]:.1f} kbar and "
            f"{shift[1]:.0f} °C. The default method uses neither."
        ]

    def methods(self) -> str:
        """Return a paragraph for a paper."""
        card = self.model.card
        sentences = [
            f"Pressures and temperatures were estimated with lithoml {__version__} as "
            f"{_APPROACH[self.method].format(**card)}."
        ]
        sentences += [self._on_calibration(mode, entry) for mode, entry in self.cards.items()]
        if card["without"]:
            sentences.append(f"The model was trained without {', '.join(card['without'])}.")
        if self._water.notna().any():
            low, high = self._water.min(), self._water.max()
            amount = f"{low:.3g}" if low == high else f"{low:.3g} to {high:.3g}"
            sentences.append(f"Melt water contents of {amount} wt% were used.")
        if self.by:
            sentences.append(f"Analyses were averaged by {self.by} before estimation.")
        sentences += self._on_equilibrium()
        sentences.append(f"Depths assume a crustal density of {self.density:g} kg/m³.")
        return " ".join(sentences)

    def _on_calibration(self, mode: str, entry: Mapping[str, Any]) -> str:
        sources = [name for name in self.model.card["data"] if name != "gaia_calibration"]
        names = dict.fromkeys(
            "Jorgenson et al. 2022" if name.startswith("jorgenson_") and "." not in name else name
            for name in sources
        )
        (p_low, t_low), (p_high, t_high) = entry["range"]
        groups = "studies" if self.model.card["grouped_by"] == "study" else "runs"
        return (
            f"For {_MODES[mode]}, the 90% intervals were calibrated by five-fold cross-validation "
            f"on {entry['scored']:,} experiments ({'; '.join(names)}; {p_low:g}-{p_high:g} kbar, "
            f"{t_low:.0f}-{t_high:.0f} °C), holding out each of {entry['groups']} {groups} whole; "
            f"the root-mean-square errors there were {entry['rmse'][0]:.1f} kbar and "
            f"{entry['rmse'][1]:.0f} °C with water unknown."
        )

    def _on_equilibrium(self) -> list[str]:
        if "cpx-liquid" not in self.cards and not self.matched:
            return []
        tests = (
            f"Kd(Fe-Mg) within {self.kd_limit:g} of the value predicted after Putirka (2008), and "
            f"DiHd within {DIHD_LIMIT:g} and EnFs within {ENFS_LIMIT:g} of those predicted after "
            "Mollo et al. (2013), with all iron taken as ferrous"
        )
        if not self.matched:
            return [f"Pairs were flagged unless they had {tests}."]
        return [
            f"Each crystal was matched to the melts that gave {tests}. Its estimate is the median "
            f"over the best {BEST_MELTS} of them or fewer, or from the crystal alone if none "
            "matched."
        ]

    def citations(self) -> list[str]:
        """Return the works that the methods paragraph rests on."""
        keys = [self.method]
        if "jorgenson_input" in self.model.card["data"]:
            keys += ["forest", *(["gaia"] if self.method == "ensemble" else [])]
        if self._on_equilibrium():
            keys += ["putirka", "equilibrium"]
        return sorted({CITATIONS[key] for key in keys if key in CITATIONS})
