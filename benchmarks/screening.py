"""Screen with supercon and synth, beside pymatgen, matminer and scikit-learn forests.

    pip install pymatgen matminer
    python benchmarks/screening.py [COMPOSITIONS]

lithoml is timed as a whole process, from start to CSV: on a tenth of the compositions, on all, and
on all with two cores, for which the machine must be idle. The other way is timed on a sample of the
same space, with its imports and training left out, and writes nothing.
"""

import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from matminer.featurizers.composition import ElementProperty
from measure import Run, best_cpu_seconds, run_measured
from pymatgen.core import Composition
from sklearn.ensemble import RandomForestRegressor
from spaces import template
from threadpoolctl import threadpool_limits

from lithoml import screen
from lithoml.chemistry.templates import Template
from lithoml.datasets.download import fetch_dataset

SAMPLE, TRAINING = 2000, 2000


def with_lithoml(compositions: int, jobs: int) -> Run:
    with TemporaryDirectory() as folder:
        output = Path(folder, "screen.csv")
        run = run_measured(
            "-m", "lithoml", "screen", template(compositions), "--jobs", jobs, "-o", output
        )
        with output.open() as lines:
            assert sum(1 for _ in lines) - 1 == compositions
    print(
        f"lithoml, {compositions:,} compositions, --jobs {jobs}: {run.wall:.1f} s, "
        f"{run.cpu:.1f} s of CPU, largest process {run.megabytes:.0f} MB",
        flush=True,
    )
    return run


def seconds_with_matminer(compositions: int) -> float:
    """CPU time for each formula: parsing, Magpie features and one forest of 100 trees."""
    magpie = ElementProperty.from_preset("magpie")

    def features(formulas: list[str]) -> np.ndarray:
        return np.array([magpie.featurize(Composition(text)) for text in formulas])

    known = pd.read_csv(fetch_dataset("supercon_stanev"))
    known = known[known["name"].str.fullmatch(r"(?:[A-Z][a-z]?[1-9][0-9.]*|[A-Z][a-z]?0\.\d+)+")]
    known = known[~known["name"].str.contains(r"[DT]\d")].sample(TRAINING, random_state=0)
    forest = RandomForestRegressor(max_features="sqrt", random_state=0)
    forest.fit(features(known["name"].tolist()), known["Tc"])
    space = Template(template(compositions))
    places = np.random.default_rng(0).choice(space.size, SAMPLE)
    formulas = [space.points(place, place + 1).formulas[0] for place in places]
    return best_cpu_seconds(lambda: forest.predict(features(formulas)), repeats=2) / SAMPLE


def share_of_the_main_process(compositions: int) -> float:
    """This process's CPU time in a screen on two workers, over a screen's on one core."""
    with TemporaryDirectory() as folder:
        seconds = []
        for jobs in (1, 1, 2):  # The first loads the models and the lists of known compounds.
            start, size = time.process_time(), compositions if seconds else 10_000
            screen(template(size), output=Path(folder, "screen.csv"), jobs=jobs)
            seconds.append(time.process_time() - start)
    return seconds[2] / seconds[1]


def main(compositions: int = 1_000_000) -> None:
    if compositions % 100_000 or not 0 < compositions <= 1_000_000:
        sys.exit("Give a multiple of 100000, up to 1000000.")
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        theirs = seconds_with_matminer(compositions)
    print(f"pymatgen, matminer and a forest: {1e6 * theirs:.0f} µs a formula", flush=True)
    tenth, one = with_lithoml(compositions // 10, 1), with_lithoml(compositions, 1)
    two = with_lithoml(compositions, 2)
    print(f"Per formula, on one core: {theirs * compositions / one.cpu:.1f} times faster")
    print(f"Memory: {one.megabytes / tenth.megabytes:.2f} times that for a tenth")
    print(f"Two cores: {one.wall / two.wall:.2f} times one core")
    print(f"The main process does {share_of_the_main_process(compositions // 2):.1%} of the work")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
