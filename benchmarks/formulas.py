"""Parse and featurize SuperCon formulas with lithoml, and with pymatgen and matminer's Magpie.

    pip install pymatgen matminer
    python benchmarks/formulas.py

Both run on one thread in this process, on the same formulas, and are timed by CPU time.
"""

import time
import warnings
from collections.abc import Callable

import pandas as pd
from matminer.featurizers.composition import ElementProperty
from pymatgen.core import Composition
from threadpoolctl import threadpool_limits

from lithoml.chemistry.composition import composition_features, fraction_matrix
from lithoml.chemistry.formula import parse_formula
from lithoml.datasets.download import fetch_dataset

FORMULAS, REPEATS = 4000, 3


def with_lithoml(formulas: list[str]) -> int:
    fractions = fraction_matrix([parse_formula(text).amounts for text in formulas])
    return composition_features(fractions).shape[1]


def with_matminer(formulas: list[str], magpie: ElementProperty) -> int:
    rows = [magpie.featurize(Composition(text)) for text in formulas]
    return len(rows[0])


def both_can_read(text: str) -> bool:
    try:
        return bool(parse_formula(text) and Composition(text, strict=True))
    except ValueError:
        return False


def measure(name: str, featurize: Callable[[], int]) -> float:
    """Print and return the best rate, in formulas a second."""
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        features = featurize()
        seconds.append(time.process_time() - start)
    print(f"{name}: {features} features, {FORMULAS / min(seconds):,.0f} formulas a second")
    return FORMULAS / min(seconds)


def main() -> None:
    warnings.simplefilter("ignore")
    names = pd.read_csv(fetch_dataset("supercon_stanev"))["name"]
    formulas = [text for text in names if both_can_read(text)][:FORMULAS]
    magpie = ElementProperty.from_preset("magpie")
    with threadpool_limits(1):
        ours = measure("lithoml", lambda: with_lithoml(formulas))
        theirs = measure("pymatgen and matminer", lambda: with_matminer(formulas, magpie))
    print(f"lithoml is {ours / theirs:.0f} times faster")


if __name__ == "__main__":
    main()
