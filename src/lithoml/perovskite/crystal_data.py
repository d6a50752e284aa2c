"""The labelled crystals that the site networks learn from."""

import ast
import pickle
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import chemical_systems, fraction_matrix
from lithoml.chemistry.crystal import GRAMS_PER_CM3, Content
from lithoml.chemistry.elements import INDEX
from lithoml.chemistry.symmetry import wyckoff_positions
from lithoml.datasets.download import fetch_dataset
from lithoml.perovskite.abx3 import TAU_LIMIT, assign_sites
from lithoml.perovskite.features import CUTOFF, SITES, Sites, site_sums, weight, widths

CRYSTAL_DATASETS = (
    *("cod4_train", "cod4_train_features", "cod4_test", "cod4_test_features", "cod_density"),
)
_DISTORTED_GROUPS = (8, 38, 99, 160, 161, 74, 115, 123, 140, 166, 205)
"""Polar and other subgroups of the cubic perovskite, in which the authors' rule misses some."""


@dataclass(frozen=True)
class Crystals:
    """The crystals of Gomez-Peralta and Bokhimi, with their labels and our corrected ones."""

    sites: Sites
    multiplicities: np.ndarray
    authors_label: np.ndarray
    label: np.ndarray
    is_test: np.ndarray
    system: np.ndarray


def published_crystals() -> Crystals:
    """Return the 2,862 crystals of three or four sites."""
    halves = [pd.read_csv(fetch_dataset(f"cod4_{half}")) for half in ("train", "test")]
    table = pd.concat(halves, ignore_index=True)
    stored = np.vstack([np.load(fetch_dataset(f"cod4_{h}_features")) for h in ("train", "test")])
    density = table["cif"].map(_densities()).to_numpy(dtype=float)
    rows = [_read_sites(*row) for row in zip(table["WyckOcc"], table["sgnum"], strict=True)]
    contents, multiplicities, amounts = zip(*rows, strict=True)
    chi, radius, filling, mass = np.stack([site_sums(each) for each in contents], axis=1)
    counts = np.array(multiplicities)
    per_volume = counts * (density / GRAMS_PER_CM3 / (mass * counts).sum(axis=1))[:, None]
    sums = _mended_sums(stored[:, 0, -12:], chi, widths(radius, filling), per_volume)
    fractions, authors = fraction_matrix(amounts), table["target"].to_numpy(dtype=bool)
    return Crystals(
        sites=Sites(chi, radius, filling, sums, density),
        multiplicities=counts,
        authors_label=authors,
        label=_corrected(authors, fractions, table["sgnum"].to_numpy()),
        is_test=np.arange(len(table)) >= len(halves[0]),
        system=chemical_systems(fractions),
    )


def _read_sites(text: str, group: int) -> tuple[list[Content], list[int], Content]:
    contents: list[Content] = []
    multiplicities, amounts = [], Counter[str]()
    for site in ast.literal_eval(text).values():
        ((letter, ions),) = site.items()
        content = Counter[str]()
        for ion, occupancy in ions.items():
            symbol = re.sub("[^A-Za-z]", "", ion)
            content["H" if symbol == "D" else symbol] += occupancy
        multiplicities.append(wyckoff_positions()[group, letter].multiplicity)
        amounts.update({symbol: x * multiplicities[-1] for symbol, x in content.items()})
        contents.append(dict(content))
    return contents, [0] * (SITES - len(contents)) + multiplicities, amounts


def _mended_sums(
    stored: np.ndarray, chi: np.ndarray, width: np.ndarray, per_volume: np.ndarray
) -> np.ndarray:
    """Return the lattice sums of the stored local functions, replacing those that cannot be right.

    The weight in a sum is wider than the spacing of the atoms, so the sum is close to an integral
    over site j's number density. For most oblique cells the stored values are far from that, and
    break the rule m_i f_ij = -m_j f_ji; a network that learned them would misread real CIFs.
    """
    shells = np.arange(0.05, CUTOFF, 0.1)
    integral = weight(shells, width[..., None]) @ (0.4 * np.pi * shells**2)
    present = per_volume > 0
    off_diagonal = ~np.eye(SITES, dtype=bool)
    expected = integral * per_volume[:, None, :] * present[:, :, None] * off_diagonal
    local = np.zeros_like(expected)
    local[:, off_diagonal] = stored
    with np.errstate(divide="ignore", invalid="ignore"):
        sums = local / (chi[:, :, None] - chi[:, None, :])
        return np.where(np.abs(sums / expected - 1) < 0.1, sums, expected)


def _corrected(authors: np.ndarray, fractions: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Correct the authors' labels, which follow from symmetry alone.

    Carbonates, borates and nitrates are not perovskites. An ABX3 oxide or halide with tau under
    its limit is one, if its space group is a polar or otherwise distorted perovskite's.
    """
    oxygen = fractions[:, INDEX["O"]]
    centres = fractions[:, [INDEX[symbol] for symbol in "CBN"]].sum(axis=1)
    triangles = (centres > 0.15) & (np.abs(oxygen - 3 * centres) < 0.02)
    abx3 = assign_sites(fractions)
    ionic = fractions[:, [INDEX["O"], INDEX["F"]]].sum(axis=1) > 0.55
    distorted = np.isin(groups, _DISTORTED_GROUPS) & abx3.balanced & ionic & (abx3.tau < TAU_LIMIT)
    return (authors | distorted) & ~triangles


class _NumbersOnly(pickle.Unpickler):
    """Rebuilds numpy arrays and scalars, and refuses to call anything else."""

    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            ("numpy.core.multiarray", "_reconstruct"): np.empty(0).__reduce__()[0],
            ("numpy.core.multiarray", "scalar"): np.float64(0).__reduce__()[0],
            ("numpy", "ndarray"): np.ndarray,
            ("numpy", "dtype"): np.dtype,
            ("_codecs", "encode"): str.encode,
        }
        if (module, name) not in allowed:
            raise pickle.UnpicklingError(f"{module}.{name} is not allowed")
        return allowed[module, name]


def _densities() -> dict[int, float]:
    """Read the published densities: a pickled dict, whose hash `fetch_dataset` has checked."""
    with fetch_dataset("cod_density").open("rb") as file:
        np.lib.format.read_magic(file)
        np.lib.format.read_array_header_1_0(file)
        return {int(key): float(value) for key, value in _NumbersOnly(file).load().item().items()}
