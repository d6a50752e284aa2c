"""Forest prediction beside scikit-learn on the same trees, and memory for 100,000 analyses.

Run `python benchmarks/thermo.py`. It needs the data sets that `lithoml train thermo` uses.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import best_cpu_seconds, run_measured
from sklearn.ensemble import ExtraTreesRegressor

from lithoml.learning.fit.export import from_forest
from lithoml.learning.model.steps import Pipeline
from lithoml.thermo.analyses import OXIDES, Analyses
from lithoml.thermo.experiments import published
from lithoml.thermo.features import forest_features

ROWS = 100_000


def main() -> None:
    data, rng = published(), np.random.default_rng(0)
    data = data[data.core]
    cpx = data.analyses.cpx[rng.integers(len(data), size=ROWS)]
    cpx *= rng.normal(1, 0.01, cpx.shape)
    x, new = (forest_features(a, False) for a in (data.analyses, Analyses.of_crystals(cpx)))
    forest = ExtraTreesRegressor(201, max_features=2 / 3, random_state=0)
    forest.fit(x, data.measured[:, 0])
    arrays = Pipeline(x.shape[1], (from_forest(forest, x),))
    theirs, ours = (best_cpu_seconds(lambda f=f: f(new)) for f in (forest.predict, arrays))
    print(f"201 trees, rows a second: scikit-learn {ROWS / theirs:,.0f}, ours {ROWS / ours:,.0f}")
    print(f"Speed against scikit-learn: {theirs / ours:.2f}x (target: 0.8x or more)")

    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        pd.DataFrame(cpx, columns=OXIDES).round(3).to_csv(source, index=False)
        for method in ("ensemble", "forest", "gaia", "putirka"):
            run = run_measured("-m", "lithoml", "thermo", source, "--method", method, "-o", output)
            print(f"{ROWS:,} analyses, {method}: {run.cpu:.1f} s, {run.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
