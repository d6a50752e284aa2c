"""A trained model applied to compositions and to crystals."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.chemistry.crystal import Crystal, CrystalError
from lithoml.chemistry.elements import SYMBOLS
from lithoml.chemistry.symmetry import find_symmetry
from lithoml.errors import InputError
from lithoml.learning.model.file import load_model
from lithoml.perovskite.abx3 import assign_sites
from lithoml.perovskite.features import (
    FEATURE_NAMES,
    NETWORK_INPUTS,
    Sites,
    features_of,
    sites_of_crystal,
    sites_of_ideal_cubes,
)
from lithoml.perovskite.geometry import classify
from lithoml.perovskite.ions import IONS
from lithoml.progress import Progress, silent
from lithoml.report.flags import join_flags

SHIPPED = Path(__file__).parent / "models" / "perovskite.lithoml"
DEFAULT_NETWORK = "B"
CRYSTAL_COLUMNS = {
    "space_group": object,
    "is_perovskite": "boolean",
    "family": object,
    "p_network": float,
    "A_site": object,
    "B_site": object,
    "X_site": object,
    "angle_BXB": float,
    "n_sites": "Int64",
    "flags": object,
}


class Scorer:
    """A model (the shipped one by default), with one of its three networks chosen."""

    def __init__(self, model: str | Path | None = None, network: str = DEFAULT_NETWORK) -> None:
        self.network = network.upper()
        if self.network not in NETWORK_INPUTS:
            raise InputError(f"There is no network {network!r}. Choose A, B or C.")
        self.model = load_model(model or SHIPPED, "perovskite")

    def p_network(self, sites: Sites) -> np.ndarray:
        """Return the network's output for each crystal."""
        return self.model.parts[f"network/{self.network}"](features_of(sites.ordered()))[:, 0]

    def compositions(self, fractions: np.ndarray) -> pd.DataFrame:
        """Score rows of atomic fractions. A row of zeros gets nothing, not even a flag."""
        abx3 = assign_sites(fractions)
        fits, balanced, x = abx3.fits, abx3.balanced, abx3.features
        formability = np.where(balanced, self.model.parts["formability"](x)[:, 0], 0)
        molecular = abx3.site_means(np.arange(len(IONS)) >= len(SYMBOLS))[:, 0] > 0
        columns = [  # each with the rows that it has a meaning for
            ("p_perovskite", formability, fits),
            ("t", abx3.t, balanced),
            ("tau", abx3.tau, balanced),
            ("p_network", self.p_network(sites_of_ideal_cubes(abx3)), fits & ~molecular),
            *((f"{site}_site", abx3.site_texts(i), fits) for i, site in enumerate("ABX")),
            *((f"{site}_charge", abx3.charges[:, i], balanced) for i, site in enumerate("AB")),
        ]
        table = pd.DataFrame(
            {name: pd.Series(values).where(rows) for name, values, rows in columns}
        )
        strange_anion = abx3.site_means(~np.isin(IONS, self.model.card["anions"]))[:, 2] > 0.1
        unfamiliar = strange_anion | (self.model.parts["domain"](x)[:, 0] > 1)
        raised = {
            "not_abx3": ~fits & fractions.any(axis=1),
            "not_charge_balanced": fits & ~balanced,
            "nonstoichiometric": fits & ~abx3.whole,
            "out_of_domain": balanced & (unfamiliar | molecular),
        }
        return table.round(3).assign(flags=join_flags(len(fractions), raised))

    def crystals(
        self, crystals: Sequence[Crystal | None], progress: Progress = silent
    ) -> tuple[pd.DataFrame, dict[int, str]]:
        """Judge crystals; also return, by row, why any could not be. None gets an empty row."""
        rows, faults = [], {}
        for number, crystal in enumerate(crystals):
            progress("Judging crystals", number, len(crystals))
            try:
                rows.append(self._judge(crystal) if crystal else {"flags": ""})
            except CrystalError as error:
                rows.append({"flags": error.code})
                faults[number] = str(error)
        return pd.DataFrame(rows, columns=list(CRYSTAL_COLUMNS)).astype(CRYSTAL_COLUMNS), faults

    def _judge(self, crystal: Crystal) -> dict[str, object]:
        symmetry = find_symmetry(crystal)
        verdict, sites = classify(symmetry), sites_of_crystal(symmetry)
        return {
            "space_group": symmetry.symbol,
            "is_perovskite": verdict.is_perovskite,
            "family": verdict.family,
            "p_network": round(self.p_network(sites)[0], 3) if sites else np.nan,
            "A_site": verdict.a_site,
            "B_site": verdict.b_site,
            "X_site": verdict.x_site,
            "angle_BXB": verdict.angle,
            "n_sites": symmetry.orbits.max() + 1,
            "flags": "" if sites else "over_four_sites",
        }


def site_features(crystal: Crystal) -> pd.Series:
    """Return the network's 48 features for a crystal of up to four sites, by name."""
    sites = sites_of_crystal(find_symmetry(crystal))
    if sites is None:
        raise InputError("The site features describe at most four sites; this crystal has more.")
    return pd.Series(features_of(sites.ordered())[0], index=FEATURE_NAMES)
