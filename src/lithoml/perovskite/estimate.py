"""From a fraction matrix and a model to the probability of a perovskite, with its evidence."""

import numpy as np
import pandas as pd

from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.chemistry.valences import TOLERANCE
from lithoml.datasets.derived import Arrays
from lithoml.io.materials import Materials
from lithoml.learning.model.file import Model
from lithoml.perovskite import about
from lithoml.perovskite.abx3 import T_RANGE, TAU_LIMIT, Abx3, assign_sites
from lithoml.perovskite.features import network_output, sites_of_ideal_cubes
from lithoml.perovskite.ions import IONS, MOLECULES
from lithoml.perovskite.recipe import MEAN_FEATURES, RECIPE
from lithoml.progress import Progress
from lithoml.tool.base import Answers
from lithoml.tool.materials import MaterialsTool, Wanted, wants

_OF_COMPOSITIONS = ("p_perovskite", "t", "tau", "A_charge", "B_charge")
_SMALL_B = 0.38  # rB/rX; an octahedron's hole is 0.414
_TINY_B = 0.45  # Å: silicon, and smaller
_SHED_OXYGEN = ("Fe", "Co")  # when their charge is above 3


def formability(model: Model, fractions: np.ndarray, abx3: Abx3) -> tuple[np.ndarray, np.ndarray]:
    """The probability of a perovskite, and whether it is that high only with some oxygen lost.

    Ferrites and cobaltites are named by a nominal O3, which few of them keep when fired.
    """
    written = _as_written(model, abx3)
    shedding = abx3.site_means(np.isin(IONS, _SHED_OXYGEN))[:, 1] * abx3.families[:, 0]
    rows, p = np.flatnonzero(abx3.balanced & (shedding > 0)), written.copy()
    if len(rows) and (loss := model.arrays["oxygen_loss"][0]):
        fired = fractions[rows]
        amounts = np.pad(fired, ((0, 0), (0, len(MOLECULES))))[:, abx3.ions]
        sheds = np.isin(IONS, _SHED_OXYGEN)[abx3.ions]
        excess = ((abx3.states[rows] - 3).clip(0) * amounts) @ sheds
        excess *= abs(abx3.excess[rows]) <= TOLERANCE
        rows, fired, excess = (each[excess > 0] for each in (rows, fired, excess))
        fired[:, INDEX["O"]] -= np.minimum(loss * excess / 2, fired[:, INDEX["O"]])
        reduced = assign_sites(fired / fired.sum(axis=1, keepdims=True), model.arrays["valences"])
        p[rows] = np.maximum(p[rows], _as_written(model, reduced))
    return p, (p.round(3) > 0.5) & (written.round(3) <= 0.5)


def _as_written(model: Model, abx3: Abx3) -> np.ndarray:
    """The model's probability; 0 where charges or sizes rule a perovskite out."""
    p, ratios = np.zeros(len(abx3.fits)), abx3.radii[:, :2] / np.maximum(abx3.radii[:, 2:], 1e-9)
    possible = abx3.balanced & (ratios >= model.arrays["least_radius_ratios"]).all(axis=1)
    p[possible] = model.parts["formability"](abx3.features[possible])[:, 0]
    return p


def estimate(
    fractions: np.ndarray, model: Model, wanted: Wanted, _known: Arrays, network: str = "B"
) -> Arrays:
    """Answer for each row of a fraction matrix; a column is NaN where it has no meaning."""
    abx3 = assign_sites(fractions, model.arrays["valences"])
    fits, balanced, x = abx3.fits, abx3.balanced, abx3.features
    molecular = abx3.site_means(np.arange(len(IONS)) >= len(SYMBOLS))[:, 0] > 0
    strange_anion = abx3.site_means(~np.isin(IONS, model.card["anions"]))[:, 2] > 0.1
    unfamiliar = strange_anion | (model.parts["domain"](x[:, :MEAN_FEATURES])[:, 0] > 1)
    numbers = {
        "t": abx3.t,
        "tau": abx3.tau,
        **{f"{site}_charge": abx3.charges[:, i] for i, site in enumerate("AB")},
        **{f"{site}_radius": abx3.radii[:, i] for i, site in enumerate("ABX")},
    }
    found = {name: np.where(balanced, values, np.nan) for name, values in numbers.items()} | {
        "not_abx3": ~fits,
        "not_charge_balanced": fits & ~balanced,
        "nonstoichiometric": fits & ~abx3.whole,
        "out_of_domain": balanced & (unfamiliar | molecular),
    }
    if wants(wanted, "p_perovskite", "reason"):
        p, needs_firing = formability(model, fractions, abx3)
        found["p_perovskite"] = np.where(fits, p, np.nan)
    if wants(wanted, "p_network"):
        output = network_output(model, network, sites_of_ideal_cubes(abx3))
        found["p_network"] = np.where(fits & ~molecular, output, np.nan)
    if wants(wanted, "reason"):
        for place, site in enumerate("ABX"):
            found[f"{site}_site"] = np.where(fits, np.array(abx3.site_texts(place), object), np.nan)
        found["reason"] = _reasons(abx3, p.round(3) > 0.5, needs_firing)
    return found


def _reasons(abx3: Abx3, is_likely: np.ndarray, needs_firing: np.ndarray) -> np.ndarray:
    """What speaks most plainly for or against each composition."""
    octahedral = abx3.radii[:, 1] / np.maximum(abx3.radii[:, 2], 1e-9)
    is_loose, is_mixed = octahedral < _SMALL_B, np.count_nonzero(abx3.amounts[:, 0], axis=1) > 1
    usual = (abx3.t >= T_RANGE[0]) & (abx3.t <= T_RANGE[1]) & (abx3.tau < TAU_LIMIT)
    reasons = {
        "It does not have two cations, of two or more elements, to three anions.": ~abx3.fits,
        "No known oxidation states balance its anions.": ~abx3.balanced,
        "Its sizes suit a perovskite once it has lost some oxygen, as it does when fired.": (
            needs_firing
        ),
        "Its ions are of sizes that suit a perovskite.": is_likely & usual,
        "Its sizes are unusual, but like compounds are perovskites.": is_likely,
        "Its B cation is too small for an octahedron.": is_loose & (abx3.radii[:, 1] < _TINY_B),
        "It has too few large cations to fill the A site.": is_mixed & (abx3.small_on_a > 0.15),
        "Its A cation is too small for the cavity.": (abx3.t < T_RANGE[0])
        | (abx3.small_on_a > 0.15),
        "Its A cation is too large for the cavity, which favours octahedra that share faces.": (
            abx3.t > T_RANGE[1]
        ),
        "Its B cation is small for its anions, which favours other structures.": is_loose,
        "Its cations are too alike in size.": (abx3.tau >= TAU_LIMIT) & (octahedral > 0.5),
        "So many vacancies usually order into another structure.": abx3.vacant.any(axis=1),
        "Its sizes are possible, but like compounds take other structures.": abx3.fits,
    }
    return np.array([*reasons], dtype=object)[np.argmax([*reasons.values()], axis=0)]


def _with_crystals(
    tool: MaterialsTool, materials: Materials, model: Model, progress: Progress, network: str = "B"
) -> pd.DataFrame:
    """A crystal is judged by its geometry, and its columns then come first."""
    is_formula = ~np.isin(np.arange(len(materials)), list(materials.structures))
    answers = Answers()
    if is_formula.any():
        formulas = [materials.readings[row] for row in np.flatnonzero(is_formula)]
        alone = Materials([""] * len(formulas), formulas)
        answers = tool.answer_all(alone, model, progress, network=network).spread(is_formula)
    if is_formula.all():
        return tool.tabulate(answers)
    from lithoml.perovskite.crystals import with_crystals

    results = tool.tabulate(with_crystals(answers, materials, model, network, progress))
    later = [name for name in _OF_COMPOSITIONS if name in results]
    first = [name for name in results.loc[:, :"n_sites"] if name not in later]
    return results[list(dict.fromkeys([*first, *later, *results]))]


PEROVSKITE = MaterialsTool(
    name="perovskite",
    title="Perovskites",
    columns=about.COLUMNS,
    flags=about.FLAGS,
    recipe=RECIPE,
    estimate=estimate,
    shown=("is_perovskite", "p_perovskite", "reason"),
    brief=("is_perovskite", "p_perovskite"),
    score="p_perovskite",
    plotted=("p_perovskite", "tau"),
    cost=10,
    results=_with_crystals,
    describe=about.describe,
    screened=("p_perovskite", "t", "tau", "p_network"),
    screened_flags=("not_abx3", "not_charge_balanced", "nonstoichiometric", "out_of_domain"),
    method=about.method_text,
    references=about.REFERENCES,
    uses_structures=True,
    same_flags={"not_charge_balanced": "charge_unbalanced"},
)
