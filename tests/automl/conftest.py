import numpy as np
import pandas as pd
import pytest

from lithoml.automl.examples import ROCKS


@pytest.fixture
def rocks():
    return pd.read_csv(ROCKS)


@pytest.fixture
def quick():
    """Settings that fit one cheap model."""
    return {"models": "linear", "budget": 1, "folds": 3, "jobs": 1}


@pytest.fixture
def replicates():
    """Four near-copies each of 200 samples, whose class and age are unrelated to the analytes."""
    rng = np.random.default_rng(0)
    sample = np.repeat(np.arange(200), 4)
    values = np.exp(rng.normal(3, 1, (200, 5))[sample] + rng.normal(0, 0.01, (800, 5)))
    return pd.DataFrame(values, columns=["Rb", "Sr", "Zr", "Nb", "Ba"]).assign(
        outcrop=[f"outcrop {number}" for number in sample],
        kind=np.array(["felsic", "mafic"])[sample % 2],
        age=rng.normal(100, 10, 200)[sample],
    )
