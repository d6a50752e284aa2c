"""Writing compositions as ABX3: who sits where, with what charge, and the tolerance factors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lithoml.chemistry.elements import INDEX, element_property
from lithoml.chemistry.valences import ANIONS, oxidised, states_beside, valence_ranges
from lithoml.perovskite.ions import IONS, MOLECULES, ON_X, cation_radii, electronegativities, radius

TAU_LIMIT = 4.18
"""Bartel et al. expect a perovskite below this value of tau."""
T_RANGE = (0.825, 1.059)
FAMILIES = {
    "oxides": ("O",),
    "fluorides": ("F",),
    "other halides": ("Cl", "Br", "I"),
    "chalcogenides": ("S", "Se", "Te"),
}
_SMALL_CATION, _TINY_CATION = (0.65, 0.95), (0.4, 0.55)  # Å: wholly so, and not at all
_LARGE_CATION = 0.92  # Å, sixfold: from Gd3+ up
_NEARLY_FULL = np.array([0.62, 2.58])  # A and X: La2/3TiO3 and SrFeO2.6 have more than this
_NEUTRAL = 0.15
# Doped compounds are often named by their nominal formula, as BaZr0.8Y0.2O3 is, and make up the
# charge with vacancies. A double perovskite that does not balance is out by 0.5 or more.
_CHARGE_TOLERANCE = 0.45
_ANION_COLUMNS = [INDEX[symbol] for symbol in ON_X]
_CNH = [INDEX[symbol] for symbol in "CNH"]


@dataclass(frozen=True)
class Abx3:
    """Compositions laid out on three sites.

    `amounts` is (rows, 3, ions): how much of each of `ions` (places in IONS) sits on A, B and X
    for each B site. `charges` and `radii` are (rows, 3) site means. `fits` marks the rows that
    can be written so, `balanced` those whose charges also cancel, and `whole` those with every
    site full. `sizes` and `states` hold the (rows, ions) sixfold radius and charge of each
    cation, and `excess` the charge per atom that is left over.
    """

    ions: np.ndarray
    amounts: np.ndarray
    charges: np.ndarray
    radii: np.ndarray
    fits: np.ndarray
    balanced: np.ndarray
    whole: np.ndarray
    sizes: np.ndarray
    states: np.ndarray
    excess: np.ndarray

    def site_means(self, values: np.ndarray) -> np.ndarray:
        """Average a value that is given for each of IONS over each site."""
        return self.amounts @ values[self.ions] / np.maximum(self.amounts.sum(axis=2), 1e-12)

    @cached_property
    def t(self) -> np.ndarray:
        """Goldschmidt's tolerance factor: (rA + rX) / (√2 (rB + rX))."""
        a, b, x = self.radii.T
        return (a + x) / np.maximum(np.sqrt(2) * (b + x), 1e-12)

    @cached_property
    def tau(self) -> np.ndarray:
        """Bartel's factor: rX/rB - nA (nA - (rA/rB) / ln(rA/rB)), huge where rA is not over rB."""
        a, b, x = np.maximum(self.radii.T, 0.01)
        size, charge = np.maximum(a / b, 1.001), self.charges[:, 0]
        return x / b - charge * (charge - size / np.log(size))

    @cached_property
    def features(self) -> np.ndarray:
        """What the formability model sees. Saved models depend on this definition."""
        a, b, x = np.maximum(self.radii.T, 0.01)
        chi = self.site_means(electronegativities())
        ratios = [self.t, np.log(np.clip(self.tau, 1, 12)), b / x, a / x, np.log(a / b)]
        character = [
            self.site_means(np.nan_to_num(np.append(element_property(name), [0] * len(MOLECULES))))
            for name in ("pettifor_number", "d_electrons", "p_electrons")
        ]
        sites = [self.radii, self.charges, chi, chi[:, 2:] - chi[:, :2]]
        means = [*ratios, *sites, *(means[:, :2] for means in character)]
        return np.column_stack([*means, self._mixing(), self.families])

    def _mixing(self) -> np.ndarray:
        """What the means hide: unlike cations on one site, and sites that are far from full."""
        filled = self.amounts.sum(axis=2)
        shares = self.amounts[:, :2] / np.maximum(filled[:, :2, None], 1e-12)
        means = (shares * self.sizes[:, None]).sum(axis=2)
        spreads = np.sqrt((shares * (self.sizes[:, None] - means[:, :, None]) ** 2).sum(axis=2))
        tiny = shares[:, 1] * np.interp(self.sizes, _TINY_CATION, (1, 0))
        square_planar = self.site_means(np.isin(IONS, ("Cu", "Mn", "Pd")))[:, 0]
        lone_pair = self.site_means(np.isin(IONS, ("Ge", "Sn", "Pb", "Bi", "Sb", "Tl")))[:, :2]
        columns = [means[:, 0], spreads, self.small_on_a, tiny.sum(axis=1), square_planar]
        return np.column_stack([*columns, lone_pair, self.vacant]).round(6)

    @property
    def vacant(self) -> np.ndarray:
        """How far the A and the X site fall short of what disordered vacancies account for."""
        return (_NEARLY_FULL - self.amounts.sum(axis=2)[:, ::2]).clip(0)

    @property
    def small_on_a(self) -> np.ndarray:
        """The share of the A site that cations too small for it must fill, as in a garnet."""
        # Lithium is small, but finds room in a cavity's window.
        smallness = np.interp(self.sizes, _SMALL_CATION, (1, 0)) * (self.ions != INDEX["Li"])
        small = (self.amounts[:, 0] * smallness).sum(axis=1)
        return small / np.maximum(self.amounts[:, 0].sum(axis=1), 1e-12)

    @property
    def families(self) -> np.ndarray:
        """The share of the anions that belongs to each of `FAMILIES`."""
        shares = [self.site_means(np.isin(IONS, anions))[:, 2] for anions in FAMILIES.values()]
        return np.column_stack(shares).round(6)

    def site_texts(self, site: int) -> list[str]:
        """Write each row's site: "La0.7 Sr0.3", "O3"."""
        names = [IONS[ion].replace("NH4", "(NH4)") for ion in self.ions]
        distinct, row_of = np.unique(self.amounts[:, site].round(3), axis=0, return_inverse=True)
        texts = [
            " ".join(
                f"{names[i]}{'' if row[i] == 1 else f'{row[i]:g}'}"
                for i in np.argsort(-row, kind="stable")[: np.count_nonzero(row)]
            )
            for row in distinct
        ]
        return [texts[i] for i in row_of.ravel()]


def assign_sites(fractions: np.ndarray, ranges: np.ndarray | None = None) -> Abx3:
    """Lay out rows of atomic fractions as ABX3, with the larger cations on A.

    `ranges` are the valences that a model was trained with; by default, today's.

    >>> from lithoml.chemistry.composition import fraction_matrix
    >>> found = assign_sites(fraction_matrix([{"Ti": 1, "O": 3, "Sr": 1}]))
    >>> found.site_texts(0), found.charges.tolist(), found.t.round(3).tolist()
    (['Sr'], [[2.0, 4.0, -2.0]], [1.002])
    """
    every = _with_molecules(fractions)
    ions = np.flatnonzero(every.any(axis=0) | (np.arange(len(IONS)) == INDEX["O"]))
    anions = _anions(every)
    ranges = valence_ranges() if ranges is None else ranges
    ranges = np.pad(ranges[:2], ((0, 0), (0, 0), (0, len(MOLECULES))), constant_values=1)
    allowed = states_beside(anions[:, [INDEX[symbol] for symbol in ANIONS]] > 0, ions, ranges)
    anions = anions[:, ions]
    per_three = 3 / np.maximum(anions.sum(axis=1, keepdims=True), 1e-9)
    cations, anions = (every[:, ions] - anions) * per_three, anions * per_three
    names = [IONS[ion] for ion in ions]
    anion_charge = anions @ [ANIONS.get(name, 0) for name in names]
    anion_radius = anions @ [radius(n, ANIONS[n], 6) if n in ON_X else 0 for n in names] / 3
    charges = oxidised(cations, ions, -anion_charge, allowed)
    states = np.dstack([charges, *(cation_radii(ions, charges, sites) for sites in (6, 12))])
    sized = ~((cations > 0) & np.isnan(states[:, :, 1])).any(axis=1)
    states = np.nan_to_num(states)
    excess = (cations * states[:, :, 0]).sum(axis=1) + anion_charge
    balanced = np.abs(excess) <= _CHARGE_TOLERANCE
    needs_vacancies = balanced & (np.abs(excess) > _NEUTRAL)
    # Where no states balance, the ladder has run to its end, and its sizes mean nothing.
    sizes = np.where(
        balanced[:, None], states[:, :, 1], np.nan_to_num(cation_radii(ions, allowed[0], 6))
    )
    on_a, fits = _split(cations, sizes)
    on_b = cations - on_a
    fits &= sized & anions.any(axis=1) & (np.count_nonzero(cations, axis=1) > 1)

    def mean(site: np.ndarray, column: int) -> np.ndarray:
        return (site * states[:, :, column]).sum(axis=1) / np.maximum(site.sum(axis=1), 1e-12)

    amounts = np.stack([on_a, on_b, anions], axis=1)
    amounts /= np.maximum(on_b.sum(axis=1), 1e-12)[:, None, None]
    return Abx3(
        ions=ions,
        amounts=amounts.round(7),
        charges=np.column_stack([mean(on_a, 0), mean(on_b, 0), anion_charge / 3]).round(6),
        radii=np.column_stack([mean(on_a, 2), mean(on_b, 1), anion_radius]).round(6),
        fits=fits,
        balanced=fits & balanced,
        whole=(np.abs(amounts.sum(axis=2) - [1, 1, 3]).max(axis=1) < 0.02) & ~needs_vacancies,
        sizes=sizes,
        states=charges,
        excess=excess / (3 + cations.sum(axis=1)),
    )


def _with_molecules(fractions: np.ndarray) -> np.ndarray:
    """Move C, N and H into columns for molecular cations, where they add up to those exactly."""
    molecules = (fractions[:, _CNH] @ np.linalg.inv(list(MOLECULES.values()))).round(7)
    found = (molecules >= 0).all(axis=1) & (fractions[:, INDEX["H"]] > 0)
    every = np.hstack([fractions, molecules * found[:, None]])
    every[np.ix_(found, _CNH)] = 0
    return every


def _anions(every: np.ndarray) -> np.ndarray:
    """Take elements as anions, in order of their claim, until they are nearest to 3 ions in 5."""
    offered = every[:, _ANION_COLUMNS]
    shares = offered.cumsum(axis=1) / np.maximum(every.sum(axis=1, keepdims=True), 1e-12)
    last = np.abs(shares - 0.6).round(7).argmin(axis=1)
    anions = np.zeros_like(every)
    anions[:, _ANION_COLUMNS] = offered * (np.arange(len(ON_X)) <= last[:, None])
    return anions


def _split(cations: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the part of `cations` (for three anions) that goes on A, and which rows fit at all."""
    total = cations.sum(axis=1, keepdims=True)
    on_a, fits = _fill_a(cations, sizes, total)
    # In Nd2NaIrO6, Nd fills A by itself although Na is a little larger.
    torn = (on_a > 1e-6) & (cations - on_a > 1e-6) & (np.abs(cations - total / 2) < 1e-6)
    if torn.any():
        on_a, fits = _fill_a(cations, sizes * np.where(torn, 1.2, 1), total)
    return on_a, fits & ~_is_layered(cations, sizes)


def _is_layered(cations: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Which rows are AX + n ABX3, for n up to 3: La1.5Sr0.5NiO4 is no La(Ni,Sr)O2.67."""
    large = (cations * (sizes > _LARGE_CATION)).sum(axis=1)
    small = cations.sum(axis=1) - large
    in_range = (large > 1.3 * small) & (large < 2.05 * small)
    return in_range & (np.abs(large + 2 * small - 3) < 0.15 * small)


def _fill_a(
    cations: np.ndarray, sizes: np.ndarray, total: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(-sizes.round(7), axis=1, kind="stable")
    ordered = np.take_along_axis(cations, order, axis=1)
    a = ordered.cumsum(axis=1)
    # With vacancies, the sites must part between two elements, and only one kind may be wanting.
    b = np.maximum(total - a, 1e-9)
    filled, anions = (a / b).round(6), (3 / b).round(6)
    possible = (filled >= 0.3) & (filled <= 1.1) & (anions >= 2.5) & (anions <= 3.2)
    possible &= (filled >= 0.9) | (anions >= 2.85)
    best = np.where(possible, np.abs(anions - 3), np.inf).argmin(axis=1)[:, None]
    full = np.abs(total - 2) < 0.01
    parted = possible.any(axis=1, keepdims=True) & ~full
    room = np.where(parted, np.take_along_axis(a, best, axis=1), total / 2)
    on_a = np.empty_like(cations)
    np.put_along_axis(on_a, order, np.clip(room - (a - ordered), 0, ordered), axis=1)
    return on_a, (parted | (np.abs(total - 2) < 0.07))[:, 0]
