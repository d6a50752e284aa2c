"""Judging crystals: the geometry's verdict, and the site network's output."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lithoml.chemistry.bonds import impossible_bonds
from lithoml.chemistry.crystal import Crystal, CrystalError, is_molecule
from lithoml.chemistry.symmetry import find_symmetry
from lithoml.errors import InputError
from lithoml.io.materials import Materials
from lithoml.learning.model.file import Model
from lithoml.perovskite.features import FEATURE_NAMES, features_of, network_output, sites_of_crystal
from lithoml.perovskite.geometry import classify
from lithoml.progress import Progress
from lithoml.tool.base import Answers

CRYSTAL_COLUMNS = (
    *("space_group", "is_perovskite", "family", "p_network", "A_site", "B_site", "X_site"),
    *("angle_BXB", "n_sites", "tilt_deg", "density_g_cm3", "reason"),
)
CRYSTAL_FLAGS = ("over_four_sites", "impossible_bonds", "no_symmetry")


def with_crystals(
    answers: Answers, materials: Materials, model: Model, network: str, progress: Progress
) -> Answers:
    """Fill in the rows that are crystals."""
    empty = Answers(
        {name: np.full(len(materials), np.nan, object) for name in CRYSTAL_COLUMNS},
        {code: np.zeros(len(materials), bool) for code in CRYSTAL_FLAGS},
    )
    answers = empty | answers
    for done, (row, each) in enumerate(materials.structures.items()):
        progress("Judging crystals", done, len(materials.structures))
        try:
            found = _judged(each.crystal, model, network, each.lacking) if each.crystal else {}
        except CrystalError as error:
            found = {"no_symmetry": True, "reason": f"There is no verdict, since {error}."}
        for name, value in found.items():
            (answers.flags if name in CRYSTAL_FLAGS else answers.columns)[name][row] = value
    return answers


def _judged(
    crystal: Crystal, model: Model, network: str, lacking: Sequence[str]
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
    if not lacking and (fault := impossible_bonds(symmetry.primitive)):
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
