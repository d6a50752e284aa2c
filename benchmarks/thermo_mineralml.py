"""Name the phases of a mixed file and answer it, beside mineralML, which only names them.

Run `python benchmarks/thermo_mineralml.py PYTHON`, where PYTHON has mineralML installed. Both are
timed as whole processes on one thread, from start to CSV.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import run_measured
from thermo import mixed_analyses

MINERALML = """
import sys, pandas as pd, mineralML
mineralML.predict_class_prob(mineralML.prep_df(pd.read_csv(sys.argv[1]))).to_csv(sys.argv[2])
"""


def main(peer: str) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    analyses = mixed_analyses(np.random.default_rng(0))
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        for rows in (1000, 20_000):
            analyses.head(rows).to_csv(source, index=False)
            ours, theirs = (
                min(run_measured(*command, python=python).cpu for _ in range(2))
                for python, command in (
                    (sys.executable, ("-m", "lithoml", "thermo", source, "-o", output)),
                    (peer, ("-c", MINERALML, source, output)),
                )
            )
            print(f"{rows:,} analyses: {ours:.1f} s; mineralML: {theirs:.1f} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
