"""Calibrating how far to trust a matched melt, by matching held-out runs as users do."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from lithoml.learning.intervals import conformal_quantile
from lithoml.learning.model.steps import logistic
from lithoml.learning.splits import group_folds
from lithoml.thermo.equilibrium import Equilibrium
from lithoml.thermo.matching import TRUST_TERMS, Melts, estimate_pairs, match_melts
from lithoml.thermo.methods.base import ModelShare
from lithoml.thermo.modes import MODES, Mode
from lithoml.thermo.thermobarometer import Thermobarometer
from lithoml.thermo.training.equilibrium import fit_equilibrium
from lithoml.thermo.training.experiments import Experiments, TrainingData
from lithoml.thermo.training.fit import FitSettings, fit_thermobarometer
from lithoml.thermo.training.holdout import FOLDS

_WEIGHTS = {"own": 1, "one other": 12, "many others": 12}
"""Whose melts are on offer in each trial, and how much its error counts. A loss among foreign
melts weighs far more than a gain among the crystal's own."""
_PENALTY = 1e-4
_TERMS = [f"term {number}" for number in range(TRUST_TERMS)]
_FEWEST_MATCHED = 15
_UNTESTED_WIDENING = 2.0


def fit_pair(data: TrainingData, method: str, mode: Mode, settings: FitSettings) -> ModelShare:
    """Fit a pair's tests of equilibrium and, if it has a melt, the arrays of `with_trust`."""
    runs = data.runs.in_mode(mode)
    fitted = fit_equilibrium(runs, mode, settings.without, settings.seed)
    if not mode.takes_melt:
        return fitted
    tests = Equilibrium(mode, fitted, settings.without)
    modes = [mode, *(each for each in MODES.values() if each.phases == mode.subjects)]
    folds = group_folds(runs.study, FOLDS, settings.seed)
    pieces = []
    for held in (runs[folds == fold] for fold in range(FOLDS)):
        rest = data.without(held.study)
        models = [fit_thermobarometer(rest.in_mode(m), method, m, settings) for m in modes]
        pieces += _trials(held, tests, *models)
    trials = pd.concat(pieces, ignore_index=True)
    arrays = {**fitted.arrays, "trust": _trust(trials)}
    is_own = trials["offer"] == "own"
    for name in (target.name for target in mode.targets):
        usual = conformal_quantile(trials[f"paired {name}"].abs().to_numpy())
        for whose, rows in {"own": is_own, "foreign": ~is_own}.items():
            errors = trials[f"matched {name}"][rows].dropna().abs().to_numpy()
            factor = _UNTESTED_WIDENING
            if len(errors) >= _FEWEST_MATCHED:
                factor = max(conformal_quantile(errors) / usual, 1)
            arrays[f"{whose}_{name}"] = np.array([factor])
    return ModelShare(fitted.parts, arrays)


def _trials(
    runs: Experiments, tests: Equilibrium, paired: Thermobarometer, *alone: Thermobarometer
) -> list[pd.DataFrame]:
    """Return the errors of one fold's crystals: paired, alone, and matched in each trial."""
    given = runs.assemblage.with_water(np.nan)
    crystals = given.take(slice(None), paired.mode.subjects)
    names = [target.name for target in paired.mode.targets]
    truth = pd.DataFrame({name: runs.truth(name) for name in names})
    start = alone[0].predict(crystals) if alone else pd.DataFrame(index=truth.index)
    conditions = start.reindex(columns=["P", "T"]).to_numpy()
    known = {"paired": paired.predict(given), "alone": start}
    study = pd.factorize(runs.study)[0]
    samples = {
        "own": (study, study),
        "one other": (study, study + 1),
        "many others": (study % 2, 1 - study % 2),
    }
    trials = []
    for offer, (of_crystals, of_melts) in samples.items():
        found = match_melts(crystals, of_crystals, conditions, Melts(given, study, of_melts), tests)
        pairs = estimate_pairs(found.pairs, crystals, given, paired.predict)
        known["matched"] = pairs.groupby("crystal")[names].median()
        errors = [
            (x.reindex(columns=names) - truth).add_prefix(f"{how} ") for how, x in known.items()
        ]
        terms = pd.DataFrame(found.trust_terms, columns=_TERMS)
        trials.append(pd.concat([*errors, terms], axis=1).assign(offer=offer))
    return trials


def _trust(trials: pd.DataFrame) -> np.ndarray:
    """Return the weights of the trust's terms that err least, against the error alone."""
    alone, matched = (trials.filter(like=how).to_numpy() for how in ("alone", "matched"))
    known = np.isfinite(alone).any(axis=0)
    alone = np.nan_to_num(alone[:, known])
    moves = np.nan_to_num(matched[:, known] - alone)
    weights = trials["offer"].map(_WEIGHTS).to_numpy()[:, None] / np.mean(alone**2, axis=0)
    terms = trials[_TERMS].to_numpy()

    def loss(trust: np.ndarray) -> float:
        errors = alone + logistic(terms @ trust)[:, None] * moves
        return float(np.sum(weights * errors**2) / len(errors) + _PENALTY * trust @ trust)

    return minimize(loss, np.zeros(TRUST_TERMS)).x
