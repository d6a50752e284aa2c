"""Fitting the two halves of a model, Tc and the classifier, each calibrated on held-out systems.

The chemical systems are dealt into five folds. Each Deep Set leaves one fold out, and the trees
are fitted once without each fold and once on everything. So every compound has an answer from
models that never saw its system, and those answers set the intervals and the probabilities.
The blend asks one Deep Set that was taught to answer as all of them do together.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.optimize import nnls
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from lithoml.chemistry.composition import chemical_systems
from lithoml.learning.fit.domain import fit_domain
from lithoml.learning.intervals import LEVEL, conformal_quantile
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import Dense, Pipeline
from lithoml.learning.parallel import Run
from lithoml.learning.splits import group_folds, train_test_rows
from lithoml.supercon.cleaning import is_past_the_dome
from lithoml.supercon.compounds import Transitions
from lithoml.supercon.estimate import CompositionBatch, Parts, classifier_scores, root_tc
from lithoml.supercon.families import is_polyhydride
from lithoml.supercon.features import DOMAIN_COLUMNS
from lithoml.supercon.fit_deepset import distil, fit_deepset, side_by_side
from lithoml.supercon.fit_trees import fit_boosting, fit_forest
from lithoml.supercon.options import FOLDS, METHODS, SuperconSizes
from lithoml.supercon.recipe import BLEND, NO_RECORDS, RECIPE

_DENIED_BY_THE_CUT = 0.025
"""Half of the 5% of superconductors that may get a no. Closed shells have the other half."""
_LEAST_SYSTEMS = 10
_LEAST_POLYHYDRIDES = 10
_MOST_COPIES = 8
_STEADY_SHARE = 0.3
_MOST_BANDS, _LEAST_ROWS_IN_BAND = 6, 200


def has_enough_systems(compounds: Transitions) -> bool:
    """Whether whole systems can be held out and still leave each class in every training set."""
    systems, positive = chemical_systems(compounds.fractions), compounds.tc > 0
    return all(len(set(systems[positive == label])) >= _LEAST_SYSTEMS for label in set(positive))


def fit_temperature(compounds: Transitions, run: Run[SuperconSizes]) -> tuple[Model, np.ndarray]:
    """Fit the Tc half of a model. Also return each superconductor's Tc as estimated when held out.

    A composition that was measured often weighs more, since its value is that of a good sample.
    Cuprates measured past the end of their dome teach that Tc stays down there.
    """
    superconductors = compounds.superconductors()
    ended = compounds[(compounds.tc == 0) & is_past_the_dome(compounds.fractions)]
    rows, root = superconductors + ended, np.sqrt(superconductors.tc)
    copies = np.where(
        rows.tc > 0, np.rint(rows.measured**0.6).clip(1, _MOST_COPIES), _MOST_COPIES / 2
    )
    by_system = has_enough_systems(superconductors)
    fitted = _CrossFit("tc", rows.fractions, rows.tc, copies.astype(int), by_system, run)
    polyhydrides = is_polyhydride(superconductors.fractions).sum()
    arrays = fitted.arrays | BLEND | {"knows_polyhydrides": polyhydrides >= _LEAST_POLYHYDRIDES}
    centres = {}
    for method in METHODS:
        folds = ((RECIPE.model({}, parts, BLEND), batch) for parts, batch in fitted.held_out())
        answers = [root_tc(model, batch, method) for model, batch in folds]
        centres[method] = fitted.in_row_order([answer.centre for answer in answers])[: len(root)]
        predictors = fitted.in_row_order([answer.predictors for answer in answers])[: len(root)]
        weights, interval = _fit_interval(root, centres[method], predictors)
        arrays |= {f"{method}_error_weights": weights, f"{method}_interval": interval}
    return RECIPE.model({}, fitted.parts, arrays), centres["ensemble"] ** 2


def _fit_interval(
    root: np.ndarray, centre: np.ndarray, predictors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Learn the expected error from the predictors, then how many such errors each side needs.

    Those multiples are conformal quantiles within bands of the estimate, since errors lean upward
    at low Tc and downward at high Tc.
    """
    errors = root - centre
    # Near its training rows a forest agrees with itself better than measurements do. So part of
    # the expected error rests on two predictors alone, a constant and the estimate.
    weights = (1 - _STEADY_SHARE) * nnls(predictors, abs(errors))[0]
    weights[:2] += _STEADY_SHARE * nnls(predictors[:, :2], abs(errors))[0]
    weights[0] += 1e-3
    scores, side = errors / (predictors @ weights), (1 + LEVEL) / 2
    count = int(np.clip(len(root) // _LEAST_ROWS_IN_BAND, 1, _MOST_BANDS))
    bands = [
        [centre[rows].mean(), *(conformal_quantile(sign * scores[rows], side) for sign in (-1, 1))]
        for rows in np.array_split(np.argsort(centre), count)
    ]
    return weights, np.array(bands).T.clip(0)


def fit_classifier(compounds: Transitions, run: Run[SuperconSizes]) -> tuple[Model, np.ndarray]:
    """Fit the classifier half of a model. Also return each compound's probability when held out."""
    positive = compounds.tc > 0
    epochs = max(1, round(run.settings.epochs * positive.mean()))
    settings = replace(run.settings, members=run.settings.voters, epochs=epochs)
    copies, by_system = np.ones(len(compounds), dtype=int), has_enough_systems(compounds)
    fitted = _CrossFit(
        "p", compounds.fractions, positive, copies, by_system, replace(run, settings=settings)
    )
    scores = fitted.in_row_order([classifier_scores(*fold) for fold in fitted.held_out()])
    blend = LogisticRegression().fit(scores, positive)
    calibration = Pipeline(scores.shape[1], (Dense(blend.coef_.T, blend.intercept_),))
    folds = train_test_rows(fitted.fold)
    held_out = cross_val_predict(blend, scores, positive, cv=folds, method="predict_proba")
    cut = _cut(compounds.superconductors().fractions, held_out[positive, 1])
    arrays = fitted.arrays | BLEND | NO_RECORDS | {"prior": positive.mean(), "cut": cut}
    return RECIPE.model({}, fitted.parts | {"p_calibration": calibration}, arrays), held_out[:, 1]


def _cut(superconductors: np.ndarray, p: np.ndarray) -> float:
    """The probability under which a no is given, from those of held-out superconductors.

    Each chemical system counts once, or the long doping series of a few would set it too high.
    """
    systems = chemical_systems(superconductors)
    weights = 1 / np.bincount(systems)[systems]
    return float(np.quantile(p, _DENIED_BY_THE_CUT, weights=weights, method="inverted_cdf"))


class _CrossFit:
    """The trees, Deep Sets and domain of one half, whose parts have names that start `half`."""

    def __init__(
        self,
        half: str,
        fractions: np.ndarray,
        target: np.ndarray,
        copies: np.ndarray,
        by_system: bool,
        run: Run[SuperconSizes],
    ) -> None:
        self._half, self._fractions = half, fractions
        settings = run.settings
        groups = chemical_systems(self._fractions) if by_system else np.arange(len(target))
        self.fold = group_folds(groups, FOLDS, run.seed)
        batch, label = CompositionBatch(self._fractions), "Tc" if half == "tc" else "Classifier"
        # No row is in fold number FOLDS, so the last of these is all the rows.
        kept = [
            np.repeat(np.arange(len(target)), copies * (self.fold != fold))
            for fold in range(FOLDS + 1)
        ]
        trees = [(batch.features[rows], target[rows], settings.trees, run.seed) for rows in kept]
        self._forests = run.each(f"{label}: forests", fit_forest, trees)
        self._boosters = run.each(f"{label}: boosting", fit_boosting, trees)
        learned = np.sqrt(target) if half == "tc" else target
        networks = [
            (batch.sets, kept[i % FOLDS], learned, settings, (run.seed, i))
            for i in range(settings.members)
        ]
        self._deepsets = run.each(f"{label}: Deep Sets", fit_deepset, networks)
        position = batch.features[:, DOMAIN_COLUMNS]
        (domain,) = run.each(f"{label}: domain", fit_domain, [(position, groups, run.seed)])
        teacher = side_by_side(self._deepsets)
        call = (teacher, fractions.repeat(copies, axis=0), settings, run.seed)
        ((phi, rho),) = run.each(f"{label}: distilling", distil, [call])
        student = {f"{half}_blend_phi": phi, f"{half}_blend_rho": rho}
        self.parts = self._parts(FOLDS, slice(None)) | student | {f"{half}_domain": domain}
        self.arrays = {f"{half}_elements": self._fractions.sum(axis=0) > 0}

    def _parts(self, fold: int, members: slice) -> dict[str, Pipeline]:
        phi, rho = side_by_side(self._deepsets[members])
        parts = {"forest": self._forests[fold], "boosting": self._boosters[fold]}
        parts |= {"phi": phi, "rho": rho, "blend_phi": phi, "blend_rho": rho}
        return {f"{self._half}_{name}": part for name, part in parts.items()}

    def held_out(self) -> Iterator[tuple[Parts, CompositionBatch]]:
        """Each fold's compounds, with the parts that were fitted without them."""
        for fold in range(FOLDS):
            parts = self._parts(fold, slice(fold, None, FOLDS))
            yield parts, CompositionBatch(self._fractions[self.fold == fold])

    def in_row_order(self, by_fold: list[np.ndarray]) -> np.ndarray:
        """Put answers that follow `held_out` back in the order of the compounds."""
        return np.concatenate(by_fold)[np.argsort(np.argsort(self.fold, kind="stable"))]
