from itertools import product

import pandas as pd
import pytest

from lithoml.synth import entries
from lithoml.synth.settings import Settings

TINY = Settings(bags=2, rounds=8, members=1, width=16, epochs=12)


@pytest.fixture(autouse=True)
def _no_api(monkeypatch):
    monkeypatch.delenv("MP_API_KEY", raising=False)
    monkeypatch.delenv("MP_API_ENDPOINT", raising=False)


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


@pytest.fixture
def mp_table(monkeypatch):
    """A small stand-in for the Materials Project's table."""
    rows = [
        ("mp-149", "Si1", True),
        ("mp-2657", "Ti1O2", True),
        ("mp-9173", "O2Ti1", False),
        ("mvc-12", "Ca1Ti2O11", False),
    ]
    table = pd.DataFrame(rows, columns=["id", "composition", "made"])
    monkeypatch.setattr(entries, "has_table", lambda: True)
    monkeypatch.setattr(entries, "read_entries", lambda: table)
    for cached in ("_entries", "_made_keys"):
        monkeypatch.setattr(entries, cached, getattr(entries, cached).__wrapped__)
