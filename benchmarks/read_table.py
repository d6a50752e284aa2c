"""Time and memory of `read_table` beside `pandas.read_csv`, on clean synthetic analyses.

    python benchmarks/read_table.py [ROWS ...]

Times are CPU seconds, the least of several runs taken in turn. They include building
`Table.frame`. Memory is the peak that tracemalloc sees, in a run of its own.
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.io.tables import read_table

BASALT = {
    "SiO2": 50.0, "TiO2": 1.5, "Al2O3": 15.0, "FeOt": 10.0, "MnO": 0.2, "MgO": 8.0, "CaO": 11.0,
    "Na2O": 2.6, "K2O": 0.5, "P2O5": 0.2, "Sr": 300.0, "Zr": 110.0,
}  # fmt: skip
RUNS = 5


def write_analyses(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    analytes = {name: mean * random.lognormal(0, 0.05, rows) for name, mean in BASALT.items()}
    names = [f"KL-{number}" for number in range(rows)]
    rocks = random.choice(["basalt", "gabbro", "dolerite"], rows)
    pd.DataFrame({"Sample": names, "Rock": rocks, **analytes}).round(3).to_csv(path, index=False)


def read_frame(path: Path) -> pd.DataFrame:
    return read_table(path).frame


def seconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.process_time()
    read(path)
    return time.process_time() - start


def peak_megabytes(path: Path) -> float:
    tracemalloc.start()
    read_frame(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def main(sizes: list[int]) -> None:
    print("     rows  file MB  pandas s  lithoml s  ratio  peak MB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "analyses.csv"
        for rows in sizes:
            write_analyses(path, rows)
            runs = [(seconds(pd.read_csv, path), seconds(read_frame, path)) for _ in range(RUNS)]
            theirs, ours = np.min(runs, axis=0)
            print(
                f"{rows:9,} {path.stat().st_size / 1e6:8.1f} {theirs:9.3f} {ours:10.3f} "
                f"{ours / theirs:6.2f} {peak_megabytes(path):8.0f}"
            )


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [100_000, 300_000, 1_000_000])
