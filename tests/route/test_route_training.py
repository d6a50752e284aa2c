"""Training and validation, on synthetic recipes whose temperature follows the B cation."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from lithoml import predict_route
from lithoml.chemistry.composition import chemical_systems
from lithoml.route import fit, train, validate
from lithoml.route.data import Syntheses

SAMPLES = Path(__file__).parent / "samples"
CELSIUS = {"Ti": 1200, "Zr": 1450, "Hf": 1500, "Sn": 1100, "Ce": 1350}


def synthetic():
    """Unlike real recipes, these start from hydroxides."""
    rows = product(("Ca", "Sr", "Ba"), CELSIUS, CELSIUS, (0.2, 0.4, 0.6, 0.8))
    return pd.DataFrame(
        {
            "formula": f"{a}{b}{x}{c}{1 - x:.1f}O3",
            "precursors": [f"{a}(OH)2", f"{b}O2", f"{c}O2"],
            "doi": f"10.0/{a}{b}{c}",
            "T_C": x * CELSIUS[b] + (1 - x) * CELSIUS[c],
            "gases": {"air"},
        }
        for a, b, c, x in rows
    )


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(fit, "ROUNDS", 30)
    plan = replace(fit.NETWORKS, hidden=(24,), members=1, epochs=40, batch=32, dropout=(0,))
    monkeypatch.setattr(fit, "NETWORKS", plan)
    for module in (train, validate):
        monkeypatch.setattr(module, "published_syntheses", lambda: Syntheses.of(synthetic()))


def test_a_trained_model_is_saved_and_used(run, tmp_path):
    assert run("train", "route", "--save", tmp_path / "own.lithoml").status == 0
    row = predict_route("SrZrO3", model=tmp_path / "own.lithoml").table.iloc[0]
    assert row["precursors"] == "Sr(OH)2 + ZrO2" and row["T_C"] == pytest.approx(1450, abs=80)


def test_validation_holds_out_systems_and_their_papers():
    rows = Syntheses.of(synthetic().assign(doi=lambda table: table.index // 6))
    training, held = rows.split(5, 1, 0)
    systems = chemical_systems((training + rows[held]).fractions)
    assert set(systems[: len(training)]).isdisjoint(systems[len(training) :])
    assert set(training.paper).isdisjoint(rows.paper[held])
    found = validate.validate_route().table.set_index("measure")["value"]
    assert found["first set"] > 0.9 and found["MAE (°C)"] < 80


def test_a_misread_precursor_costs_its_recipe():
    table = synthetic().head(2).assign(precursors=[["CaCO3", "TiO2"], ["LiCO3", "TiO2"]])
    assert Syntheses.of(table).precursors.tolist() == [{"CaCO3", "TiO2"}]


def test_a_saved_model_of_the_first_recipe_answers_as_it_did():
    expected = pd.read_csv(SAMPLES / "recipe_1_answers.csv")
    table = predict_route(expected["formula"], model=SAMPLES / "recipe_1.lithoml").table
    pd.testing.assert_frame_equal(table[list(expected)], expected, check_dtype=False)
