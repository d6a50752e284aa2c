"""Learning what counts against a compound: a band gap, magnetism, and measured relatives."""

import numpy as np

from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Members, Pipeline
from lithoml.learning.parallel import Run
from lithoml.supercon.compounds import Compounds
from lithoml.supercon.features import tree_features
from lithoml.supercon.fit_trees import fit_boosting
from lithoml.supercon.options import Settings
from lithoml.supercon.recipe import RECIPE

# The atomic fraction of each element that makes a compound a likely magnet, or a salt.
_MAGNET = {"Co": 0.2, "Fe": 0.1} | dict.fromkeys(
    ("Cr", "Mn", "Nd", "Sm", "Eu", "Gd", "Tb", "Dy", "Ho"), 0.07
)
_SALT = dict.fromkeys(("O", "F", "Cl", "Br", "I"), 0.3) | {"N": 0.35}
_CUTS = (0.5, 0.5)


def fit_evidence(
    compounds: Compounds, gaps: tuple[Compounds, Compounds] | None, run: Run[Settings]
) -> Model:
    """Fit the chances of a band gap, and of no transition in a compound that someone cooled.

    `gaps` are insulators and metals; without them, the shipped model's classifier of gaps is kept.
    """
    measured, trees = compounds[compounds.measured > 0], max(run.settings.trees // 2, 1)
    calls = [(tree_features(measured.fractions), measured.tc == 0, trees, run.seed)]
    if gaps:
        superconductors = compounds.superconductors()
        some = superconductors[:: len(superconductors) // len(gaps[1]) + 1]
        rows = gaps[0].without(superconductors) + gaps[1] + some
        gapped = np.arange(len(rows)) < len(rows) - len(gaps[1]) - len(some)
        calls.append((tree_features(rows.fractions), gapped, trees, run.seed))
    relatives, *gap = run.each("Evidence", fit_boosting, calls)
    if not gap:
        (shipped,) = RECIPE.open().parts["evidence"].steps
        gap = [shipped.members[0]]  # type: ignore[attr-defined]
    shares = np.zeros((2, len(SYMBOLS)))
    for row, rule in zip(shares, (_MAGNET, _SALT), strict=True):
        row[[INDEX[symbol] for symbol in rule]] = 1 / np.array([*rule.values()])
    evidence = Pipeline(relatives.inputs, (Members((gap[0], relatives)),))
    return RECIPE.model(
        {}, {"evidence": evidence}, {"evidence_cuts": _CUTS, "evidence_shares": shares}
    )
