"""Parse and featurize SuperCon formulas with lithoml, and with pymatgen and matminer's Magpie.

    pip install pymatgen matminer
    python benchmarks/formulas.py

Both run on one thread in this process, on the same formulas, and are timed by CPU time.
"""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from matminer.featurizers.composition import ElementProperty
from measure import best_cpu_seconds
from pymatgen.core import Composition
from threadpoolctl import threadpool_limits

from lithoml.chemistry.composition import composition_features, fraction_matrix
from lithoml.chemistry.formula import parse_formula
from lithoml.datasets.download import fetch_dataset
from lithoml.supercon.estimate import SUPERCON

FORMULAS = 4000


def parsed(formulas: list[str]) -> np.ndarray:
    return fraction_matrix([parse_formula(text).amounts for text in formulas])


def with_matminer(formulas: list[str], magpie: ElementProperty) -> object:
    return [magpie.featurize(Composition(text)) for text in formulas]


def both_can_read(text: str) -> bool:
    try:
        return bool(parse_formula(text) and Composition(text, strict=True))
    except ValueError:
        return False


def rate(name: str, job: Callable[[], object]) -> float:
    """Print and return the best rate, in formulas a second."""
    per_second = FORMULAS / best_cpu_seconds(job)
    print(f"{name}: {per_second:,.0f} formulas a second")
    return per_second


def main() -> None:
    warnings.simplefilter("ignore")
    names = pd.read_csv(fetch_dataset("supercon_stanev"))["name"]
    formulas = [text for text in names if both_can_read(text)][:FORMULAS]
    magpie = ElementProperty.from_preset("magpie")
    model = SUPERCON.recipe.open()
    with threadpool_limits(1):
        ours = rate("lithoml", lambda: composition_features(parsed(formulas)))
        theirs = rate("pymatgen and matminer", lambda: with_matminer(formulas, magpie))
        print(f"lithoml is {ours / theirs:.0f} times faster")
        rate("lithoml supercon's model", lambda: SUPERCON.estimate(parsed(formulas), model))


if __name__ == "__main__":
    main()
