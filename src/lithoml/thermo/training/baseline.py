"""Two simple models to hold the default method against, on the same folds."""

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from lithoml.chemistry.minerals import cations, ratio
from lithoml.learning.intervals import rmse
from lithoml.learning.splits import train_test_rows
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.modes import Mode
from lithoml.thermo.training.experiments import Experiments

_ELEMENTS = ("Si", "Ti", "Al", "Cr", "Fe", "Mn", "Mg", "Ca", "Na", "K")
_PARTITIONED = ("Ti", "Al", "Fe", "Mg", "Ca", "Na")


def baseline_errors(
    data: Experiments, mode: Mode, folds: np.ndarray, seed: int
) -> dict[str, float]:
    """Return, for P and T, the lower held-out RMSE of two models on cations and partition ratios.

    One is ExtraTrees; the other is its mean with a ridge whose residuals an SVR has learned.
    """
    x = _inputs(data.assemblage, mode)
    errors = {}
    for target in (each.name for each in mode.targets if each.more):
        y = data.truth(target)
        trees, smooth = np.empty((2, len(data)))
        for trained, held in train_test_rows(folds):
            z = StandardScaler().fit(x[trained]).transform(x)
            forest = ExtraTreesRegressor(150, max_features=0.5, random_state=seed)
            trees[held] = forest.fit(z[trained], y[trained]).predict(z[held])
            line = Ridge(10).fit(z[trained], y[trained]).predict(z)
            spread = (y - line)[trained].std()
            svr = SVR(gamma=0.5 / z.shape[1]).fit(z[trained], (y - line)[trained] / spread)
            smooth[held] = line[held] + spread * svr.predict(z[held])
        errors[target] = min(rmse(np.maximum(x, 0) - y) for x in (trees, (trees + smooth) / 2))
    return errors


def _inputs(assemblage: Assemblage, mode: Mode) -> np.ndarray:
    each = [cations(assemblage[tag]) for tag in mode.phases]
    columns = [c[element] for c in each for element in _ELEMENTS]
    columns += [ratio(c["Mg"], c["Mg"] + c["Fe"]) for c in each]
    if mode.exchange:
        columns += [np.log((each[0][e] + 0.001) / (each[1][e] + 0.001)) for e in _PARTITIONED]
    return np.column_stack(columns)
