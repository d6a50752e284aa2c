from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithoml.thermo.predict import EXAMPLE


@pytest.fixture
def cpx():
    return {"SiO2": 51.5, "TiO2": 0.5, "Al2O3": 3.7, "FeOt": 5.18, "MnO": 0.09} | {
        "MgO": 15.8,
        "CaO": 22.8,
        "Na2O": 0.24,
        "Cr2O3": 0.66,
    }


@pytest.fixture
def liquid():
    return {"SiO2": 51.1, "TiO2": 0.93, "Al2O3": 17.5, "FeOt": 8.91, "MnO": 0.18} | {
        "MgO": 6.09,
        "CaO": 11.5,
        "Na2O": 3.53,
        "K2O": 0.17,
        "P2O5": 0.15,
    }


@pytest.fixture
def pair(cpx, liquid):
    return {f"{k}_Cpx": v for k, v in cpx.items()} | {f"{k}_Liq": v for k, v in liquid.items()}


@pytest.fixture
def mixed():
    return pd.read_csv(EXAMPLE)


@pytest.fixture
def crystals(mixed):
    return mixed.head(45).copy()


@pytest.fixture
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def experiments():
    """Synthetic experiments: P follows Al2O3 and T follows MgO, with an offset for each study."""
    rng = np.random.default_rng(0)
    table = pd.concat([pd.read_csv(EXAMPLE).iloc[:45, 3:]] * 4, ignore_index=True)
    table = (table * rng.normal(1, 0.01, table.shape)).round(3)
    study = rng.integers(15, size=len(table))
    table["P_MPa"] = 100 * (table["Al2O3"] + rng.normal(0, 0.3, 15)[study])
    table["T (K)"] = 1100 + 20 * table["MgO"] + rng.normal(0, 5, 15)[study]
    return table.assign(Reference=[f"Synthetic ({2000 + number})" for number in study])
