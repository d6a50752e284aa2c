"""The time and memory of `lithoml classify` on georoc_settings.csv, and on ten times its rows.

    python benchmarks/automl_scaling.py [JOBS]

The larger table is ten copies with 5% of noise, so that no row repeats. CPU time is complete only
with one job. Memory is that of the largest process.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import run_measured

from lithoml.datasets.download import data_folder


def main(jobs: str = "2") -> None:
    original = data_folder() / "geochem" / "georoc_settings.csv"
    larger = pd.concat([pd.read_csv(original)] * 10, ignore_index=True)
    numbers = larger.select_dtypes("number")
    larger[numbers.columns] = numbers * np.random.default_rng(0).lognormal(0, 0.05, numbers.shape)
    with tempfile.TemporaryDirectory() as folder:
        copies, out = Path(folder, "copies.csv"), Path(folder, "out.csv")
        larger.to_csv(copies, index=False, float_format="%.5g")
        for path in (original, copies):
            options = ["--target", "Setting", "--jobs", jobs, "-o", out]
            run = run_measured("-m", "lithoml", "classify", path, *options)
            print(
                f"{path.name}: {run.wall:.0f} s, {run.cpu:.0f} s of CPU, {run.megabytes:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
