"""Fitting the two halves of a model, Tc and the classifier, each calibrated on held-out systems.

The chemical systems are dealt into five folds. Each Deep Set leaves one fold out, and the trees
are fitted once without each fold and once on everything. So every compound has an answer from
models that never saw its system, and those answers set the intervals and the probabilities.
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
from lithoml.supercon.compounds import Compounds
from lithoml.supercon.estimate import TOOL, Batch, Parts, classifier_scores, root_tc
from lithoml.supercon.families import is_polyhydride
from lithoml.supercon.features import DOMAIN_COLUMNS
from lithoml.supercon.fit_deepset import fit_deepset, side_by_side
from lithoml.supercon.fit_trees import fit_boosting, fit_forest
from lithoml.supercon.settings import FOLDS, METHODS, Settings

_LEAST_SYSTEMS = 10
_LEAST_POLYHYDRIDES = 10
_STEADY_SHARE = 0.3
_MOST_BANDS, _LEAST_ROWS_IN_BAND = 6, 200


def has_enough_systems(compounds: Compounds) -> bool:
    """Whether whole systems can be held out and still leave each class in every training set."""
    systems, positive = chemical_systems(compounds.fractions), compounds.tc > 0
    return all(len(set(systems[positive == label])) >= _LEAST_SYSTEMS for label in set(positive))


def fit_temperature(superconductors: Compounds, run: Run[Settings]) -> tuple[Model, np.ndarray]:
    """Fit the Tc half of a model. Also return each compound's Tc as estimated when held out."""
    root = np.sqrt(superconductors.tc)
    fitted = _CrossFit("tc", superconductors, superconductors.tc, run.settings, run)
    polyhydrides = is_polyhydride(superconductors.fractions).sum()
    arrays = fitted.arrays | {"knows_polyhydrides": np.array([polyhydrides >= _LEAST_POLYHYDRIDES])}
    centres = {}
    for method in METHODS:
        answers = [root_tc(parts, batch, method) for parts, batch in fitted.held_out()]
        centres[method] = fitted.in_row_order([answer.centre for answer in answers])
        doubts = fitted.in_row_order([answer.doubts for answer in answers])
        weights, interval = _fit_interval(root, centres[method], doubts)
        arrays |= {f"{method}_error_weights": weights, f"{method}_interval": interval}
    return Model(TOOL, {}, fitted.parts, arrays), centres["ensemble"] ** 2


def _fit_interval(
    root: np.ndarray, centre: np.ndarray, doubts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Learn the expected error from the doubts, then how many such errors each side needs.

    Those multiples are conformal quantiles within bands of the estimate, since errors lean upward
    at low Tc and downward at high Tc.
    """
    errors = root - centre
    # Near its training rows a forest agrees with itself better than measurements do. So part of
    # the expected error rests on the first two doubts alone, a constant and the estimate.
    weights = (1 - _STEADY_SHARE) * nnls(doubts, abs(errors))[0]
    weights[:2] += _STEADY_SHARE * nnls(doubts[:, :2], abs(errors))[0]
    weights[0] += 1e-3
    scores, side = errors / (doubts @ weights), (1 + LEVEL) / 2
    count = int(np.clip(len(root) // _LEAST_ROWS_IN_BAND, 1, _MOST_BANDS))
    bands = [
        [centre[rows].mean(), *(conformal_quantile(sign * scores[rows], side) for sign in (-1, 1))]
        for rows in np.array_split(np.argsort(centre), count)
    ]
    return weights, np.array(bands).T.clip(0)


def fit_classifier(compounds: Compounds, run: Run[Settings]) -> tuple[Model, np.ndarray]:
    """Fit the classifier half of a model. Also return each compound's probability when held out."""
    positive = compounds.tc > 0
    epochs = max(1, round(run.settings.epochs * positive.mean()))
    settings = replace(run.settings, members=run.settings.voters, epochs=epochs)
    fitted = _CrossFit("p", compounds, positive, settings, run)
    scores = fitted.in_row_order([classifier_scores(*fold) for fold in fitted.held_out()])
    blend = LogisticRegression().fit(scores, positive)
    calibration = Pipeline(scores.shape[1], (Dense(blend.coef_.T, blend.intercept_),))
    arrays = fitted.arrays | {"prior": np.array([positive.mean()])}
    folds = train_test_rows(fitted.fold)
    held_out = cross_val_predict(blend, scores, positive, cv=folds, method="predict_proba")
    return Model(TOOL, {}, fitted.parts | {"p_calibration": calibration}, arrays), held_out[:, 1]


class _CrossFit:
    """The trees, Deep Sets and domain of one half, whose parts have names that start `half`."""

    def __init__(
        self,
        half: str,
        compounds: Compounds,
        target: np.ndarray,
        settings: Settings,
        run: Run[Settings],
    ) -> None:
        self._half, self._fractions = half, compounds.fractions
        by_system = has_enough_systems(compounds)
        groups = chemical_systems(self._fractions) if by_system else np.arange(len(target))
        self.fold = group_folds(groups, FOLDS, run.seed)
        batch, label = Batch(self._fractions), "Tc" if half == "tc" else "Classifier"
        # No row is in fold number FOLDS, so the last of these is all the rows.
        kept = [np.flatnonzero(self.fold != fold) for fold in range(FOLDS + 1)]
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
        self.parts = self._parts(FOLDS, slice(None)) | {f"{half}_domain": domain}
        self.arrays = {f"{half}_elements": self._fractions.sum(axis=0) > 0}

    def _parts(self, fold: int, members: slice) -> dict[str, Pipeline]:
        phi, rho = side_by_side(self._deepsets[members])
        parts = {"forest": self._forests[fold], "boosting": self._boosters[fold]}
        return {f"{self._half}_{k}": v for k, v in (parts | {"phi": phi, "rho": rho}).items()}

    def held_out(self) -> Iterator[tuple[Parts, Batch]]:
        """Each fold's compounds, with the parts that were fitted without them."""
        for fold in range(FOLDS):
            parts = self._parts(fold, slice(fold, None, FOLDS))
            yield parts, Batch(self._fractions[self.fold == fold])

    def in_row_order(self, by_fold: list[np.ndarray]) -> np.ndarray:
        """Put answers that follow `held_out` back in the order of the compounds."""
        return np.concatenate(by_fold)[np.argsort(np.argsort(self.fold, kind="stable"))]
