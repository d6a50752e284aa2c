"""Judging crystals: the geometry's verdict, and the site network's output."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lithoml.chemistry.crystal import Crystal, CrystalError, is_molecule
from lithoml.chemistry.symmetry import find_symmetry
from lithoml.errors import InputError
from lithoml.learning.model.file import Model
from lithoml.perovskite.bonds import impossible_bonds
from lithoml.perovskite.estimate import network_output
from lithoml.perovskite.features import FEATURE_NAMES, features_of, sites_of_crystal
from lithoml.perovskite.geometry import classify

CRYSTAL_COLUMNS = (
    *("space_group", "is_perovskite", "family", "p_network", "A_site", "B_site", "X_site"),
    *("angle_BXB", "n_sites", "tilt_deg", "density_g_cm3", "reason"),
)
CRYSTAL_FLAGS = ("over_four_sites", "impossible_bonds")


def judge(
    crystal: Crystal, model: Model, network: str, lacking: Sequence[str] = ()
) -> Mapping[str, Any]:
    """Return a crystal's columns and flags. `lacking` are coordinates that were made up.

    Raises CrystalError if its symmetry cannot be found.
    """
    symmetry = find_symmetry(crystal)
    verdict, sites = classify(symmetry), sites_of_crystal(symmetry)
    row = {
        "space_group": symmetry.symbol,
        "n_sites": int(symmetry.orbits.max()) + 1,
        "density_g_cm3": crystal.density,
        "over_four_sites": sites is None and not any(map(is_molecule, crystal.contents)),
    }
    if not lacking and (fault := impossible_bonds(symmetry.primitive, verdict)):
        return row | {"impossible_bonds": True, "reason": fault}
    row["p_network"] = network_output(model, network, sites)[0] if sites else np.nan
    if lacking:
        return row | {"reason": f"The geometry cannot decide without {'; '.join(lacking)}."}
    return row | {
        "is_perovskite": verdict.is_perovskite,
        "family": verdict.family,
        "A_site": verdict.a_site,
        "B_site": verdict.b_site,
        "X_site": verdict.x_site,
        "angle_BXB": verdict.angle,
        "tilt_deg": verdict.tilt,
        "reason": verdict.reason,
    }


def site_features(crystal: Crystal) -> pd.Series:
    """Return the 48 features of the site network (Gómez-Peralta and Bokhimi 2020), by name.

    Parameters
    ----------
    crystal : Crystal
        Of up to four sites, as `read_cif` or `Proposal.build` gives it.

    Examples
    --------
    >>> from lithoml import Proposal
    >>> crystal, _ = Proposal("Pm-3m", "3.905", ["Sr 1a", "Ti 1b", "O 3c"]).build()
    >>> float(site_features(crystal)["rho"].round(2))
    5.12
    """
    try:
        sites = sites_of_crystal(find_symmetry(crystal))
    except CrystalError as error:
        raise InputError(f"The crystal cannot be described: {error}.") from error
    if sites is None:
        raise InputError("The site features describe at most four sites; this crystal has more.")
    return pd.Series(features_of(sites.ordered())[0], index=FEATURE_NAMES)
