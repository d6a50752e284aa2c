from itertools import product

import pandas as pd
import pytest

from lithoml.synth.options import SynthSizes

TINY = SynthSizes(bags=2, rounds=8, members=1, width=16, epochs=12)


@pytest.fixture(scope="session")
def tiny():
    return TINY


@pytest.fixture(scope="session")
def synthetic():
    """Synthetic labels: oxides count as made exactly when their charges balance."""
    rows = product(("Mg", "Ca", "Sr", "Ba", "Zn", "Cd"), ("Si", "Ti", "Ge", "Zr", "Hf"), (1, 2, 3))
    return pd.DataFrame(
        {"formula": f"{a}{n}{b}O{n + 2 + excess}", "made": int(excess == 0)}
        for a, b, n in rows
        for excess in (0, 1, 2)
    )
