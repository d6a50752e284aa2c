"""Speed and memory of `lithoml thermo`, and the forest beside scikit-learn on the same trees.

Run `python benchmarks/thermo.py`. It needs the data sets that `lithoml train thermo` uses, and
etna_cpx.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import best_cpu_seconds, run_measured
from sklearn.ensemble import ExtraTreesRegressor

from lithoml import fetch_dataset
from lithoml.chemistry.minerals import PROBE_OXIDES
from lithoml.learning.fit.export import from_forest
from lithoml.learning.model.steps import Pipeline
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.methods import METHODS
from lithoml.thermo.modes import MODES
from lithoml.thermo.training.compilation.runs import published

ROWS = 100_000
SAMPLE_ROWS = 100


def forest_beside_scikit_learn(rng: np.random.Generator) -> None:
    runs = published().for_published
    cpx = runs.assemblage["cpx"][rng.integers(len(runs), size=ROWS)]
    varied = Assemblage.of(cpx=cpx * rng.normal(1, 0.01, cpx.shape))
    x, new = (METHODS["forest"].inputs(each, MODES["cpx"]) for each in (runs.assemblage, varied))
    forest = ExtraTreesRegressor(201, max_features=2 / 3, random_state=0).fit(
        x, runs.measured[:, 0]
    )
    arrays = Pipeline(x.shape[1], (from_forest(forest, x),))
    theirs, ours = (best_cpu_seconds(lambda f=f: f(new)) for f in (forest.predict, arrays))
    print(f"201 trees, rows a second: scikit-learn {ROWS / theirs:,.0f}, ours {ROWS / ours:,.0f}")


def mixed_analyses(rng: np.random.Generator) -> pd.DataFrame:
    """Phases of the experiments with noise, in samples that each come from one study."""
    runs = published().runs
    held = {tag: runs.assemblage.has(tag) for tag in runs.assemblage.phases}
    analyses = np.vstack([runs.assemblage[tag][rows] for tag, rows in held.items()])
    study = np.concatenate([runs.study[rows] for rows in held.values()])
    drawn = np.concatenate(
        [
            rng.choice(np.flatnonzero(study == each), SAMPLE_ROWS)
            for each in rng.choice(study, ROWS // SAMPLE_ROWS)
        ]
    )
    table = pd.DataFrame(analyses[drawn] * rng.normal(1, 0.005, (ROWS, 12)), columns=PROBE_OXIDES)
    return table.round(3).assign(Rock=[f"R{row // SAMPLE_ROWS}" for row in range(ROWS)])


def main() -> None:
    rng = np.random.default_rng(0)
    forest_beside_scikit_learn(rng)
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        etna = ("-m", "lithoml", "thermo", fetch_dataset("etna_cpx"), "--sheet", "Python")
        seconds = min(run_measured(*etna, "-o", output).cpu for _ in range(5))
        print(f"The Etna workbook: {seconds:.2f} s")
        mixed_analyses(rng).to_csv(source, index=False)
        for options in ([], ["--method", "all"], ["--within", "Rock"], ["--by", "Rock"]):
            run = run_measured("-m", "lithoml", "thermo", source, *options, "-o", output)
            cost = f"{run.cpu:.1f} s, {run.megabytes:.0f} MB"
            print(f"{ROWS:,} mixed analyses {' '.join(options)}: {cost}")


if __name__ == "__main__":
    main()
