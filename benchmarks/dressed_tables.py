"""How often the reader is right, and sure, on synthetic tables in the tests' dresses.

python benchmarks/dressed_tables.py [FIRST_SEED]
"""

import runpy
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

TABLES = 1000
tests = runpy.run_path(str(Path(__file__).parents[1] / "tests/io/tables/test_confirmation.py"))

if __name__ == "__main__":
    first = int(sys.argv[1]) if sys.argv[1:] else 10_000
    wardrobe = tests["dresses"]["LATER_DRESSES"] + tests["dresses"]["DRESSES"]
    with TemporaryDirectory() as folder:
        outcomes = list(tests["outcomes"](wardrobe, range(first, first + TABLES), Path(folder)))
    found = pd.DataFrame(outcomes, columns=["seed", "worn", "right", "confirmed"])
    print(pd.crosstab(found["right"], found["confirmed"]))
    print(found.query("confirmed and not right").to_string())
