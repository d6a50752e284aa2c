"""The labelled compositions that the formability model learns from, and the rules that label them.

A label says whether the compound forms a perovskite at ambient pressure, at any temperature.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import chemical_systems
from lithoml.chemistry.crystal import CrystalError
from lithoml.chemistry.keys import composition_keys
from lithoml.chemistry.symmetry import find_symmetry
from lithoml.datasets.known import plain_fractions, read_public
from lithoml.datasets.mp_structures import Pack
from lithoml.perovskite.abx3 import Abx3, assign_sites
from lithoml.perovskite.geometry import classify
from lithoml.perovskite.ions import IONS
from lithoml.tool.training import CompositionRows

TABLES = {
    "bartel_abx3": ("ABX3", "exp_label"),
    "bartel_double": ("A2BBX6", "icsd_label"),
    "chalcogenide_abx3": ("material", "exp_label"),
    "filip_perovskites": ("Compound", True),
    "filip_non_perovskites": ("Compound", False),
}
"""Each table's column of formulas, and its column of labels or its one label."""

# Perovskites whose many A-site vacancies are disordered, which no list here holds. Model-labelled.
_A_DEFICIENT = (
    *(f"{a}Nb3O9" for a in ("La", "Ce", "Pr", "Nd")),
    *(f"{a}Ta3O9" for a in ("La", "Ce", "Pr", "Nd", "Sm", "Gd", "Tb", "Dy", "Ho", "Er", "Y")),
    *("LiLaNb4O12", "NaLaNb4O12", "LiLaTa4O12"),
)
_DENSER = 1.03
_BLOCK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Compositions(CompositionRows):
    """Atomic fractions, and whether each forms a perovskite."""

    label: np.ndarray

    @property
    def groups(self) -> np.ndarray:
        """A number for each set of cations, whatever the anion: those are held out together."""
        return chemical_systems(assign_sites(self.fractions).amounts[:, :2].sum(axis=1))

    def usable(self) -> "Compositions":
        """Those that can be written as charge-balanced ABX3."""
        return self[assign_sites(self.fractions).balanced]


def public_compositions(pack: Pack | None) -> Compositions:
    """Settle each composition's label from the tables and from the made structures of `pack`.

    1. A perovskite with silicon on B, or with a cation as small as Mg or Sc on A, needs pressure,
       as do bismuth's oxides but BiFeO3, and lead's with V to Ni, Ru or Sn.
    2. So does one that is denser by 3% than another polymorph which is, or may be, the lowest.
    3. Otherwise it is a perovskite if one of its structures is, or it is a known A-deficient one.
    4. Otherwise the tables and the structures vote, and a tie is dropped.
    """
    tables = [_table(name) for name in TABLES]
    structures, needs_pressure = (
        _from_structures(pack) if pack else (tables[0][np.arange(0)], np.zeros(0))
    )
    structures += Compositions(plain_fractions(_A_DEFICIENT), np.ones(len(_A_DEFICIENT), bool))
    votes = sum(tables, structures).usable()
    keys, first, group = np.unique(votes.keys, return_index=True, return_inverse=True)
    share = np.bincount(group, votes.label) / np.bincount(group)
    seen = np.isin(keys, structures.keys[structures.label])
    abx3 = assign_sites(votes.fractions[first])
    pressed = _needs_pressure(abx3) | np.isin(keys, needs_pressure)
    labelled = Compositions(votes.fractions[first], (seen | (share > 0.5)) & ~pressed)
    # Lists of ordered structures cannot hold the perovskites that have a few vacancies.
    can_tell = abx3.whole | abx3.vacant.any(axis=1)
    return labelled[can_tell & (pressed | seen | (share != 0.5))]


def _needs_pressure(abx3: Abx3) -> np.ndarray:
    """Rule 1, which is model-labelled from the literature of high-pressure synthesis."""

    def on(site: str, *ions: str) -> np.ndarray:
        return abx3.site_means(np.isin(IONS, ions))[:, "ABX".index(site)]

    small = (on("A", "Li", "Mg", "Sc", "In", "Mn", "Zn") > 0.9) | (
        on("A", "Li") - on("X", "O") > 0.45
    )
    bismuth = (on("A", "Bi") > 0.9) & (on("B", "Fe") < 0.9)
    lead = (on("A", "Pb") > 0.9) & (on("B", "V", "Cr", "Mn", "Fe", "Co", "Ni", "Ru", "Sn") > 0.9)
    return small | (on("B", "Si") > 0.45) | ((bismuth | lead) & (on("X", "O") > 0.9))


def _table(name: str) -> Compositions:
    table, (formulas, labels) = read_public(name), TABLES[name]
    label = table[labels].to_numpy() > 0 if isinstance(labels, str) else np.full(len(table), labels)
    return Compositions(plain_fractions(table[formulas].str.strip()), label)


def _from_structures(pack: Pack) -> tuple[Compositions, np.ndarray]:
    """Whether any polymorph of each made composition is a perovskite; and the keys of rule 2."""
    made = pack[np.flatnonzero(pack.made)]
    fractions, entries = made.fractions(), []
    blocks = np.split(fractions, range(_BLOCK_ROWS, len(made), _BLOCK_ROWS))
    lowest = set(read_public("mp_hull")["material_id"])
    for row in np.flatnonzero(np.concatenate([assign_sites(block).balanced for block in blocks])):
        try:
            verdict = classify(find_symmetry(crystal := made.crystal(row)))
        except CrystalError:
            continue
        entries.append((row, verdict.is_perovskite, crystal.density, made.id[row] in lowest))
    table = pd.DataFrame(entries, columns=["row", "perovskite", "density", "lowest"])
    table["key"] = composition_keys(fractions[table["row"]])
    needs_pressure = []
    for key, polymorphs in table[table["key"].isin(table["key"][table["perovskite"]])].groupby(
        "key"
    ):
        rivals = polymorphs[polymorphs["lowest"]] if polymorphs["lowest"].any() else polymorphs
        lightest = polymorphs["density"][polymorphs["perovskite"]].min()
        if lightest > _DENSER * rivals["density"][~rivals["perovskite"]].min():
            needs_pressure.append(key)
    each = table.groupby("key").agg({"row": "first", "perovskite": "any"})
    labelled = Compositions(fractions[each["row"]], each["perovskite"].to_numpy())
    return labelled, np.array(needs_pressure, dtype=np.uint64)
