"""Training and validation, on synthetic alloys whose Tc follows their share of niobium."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from lithoml.errors import InputError
from lithoml.io.read_options import DEFAULT_READING
from lithoml.learning.parallel import Run
from lithoml.supercon import data, validate
from lithoml.supercon.compounds import Transitions
from lithoml.supercon.estimate import CompositionBatch, temperatures
from lithoml.supercon.fit import fit_temperature
from lithoml.supercon.options import SuperconSizes
from lithoml.supercon.own_data import read_measurements
from lithoml.supercon.predict import predict_supercon
from lithoml.supercon.train import train_supercon

SMALL = SuperconSizes(members=5, voters=5, width=16, epochs=6, rate=0.01, trees=6)
METALS = "Ti V Zr Mo Ru Rh Pd Hf Ta W Re Os Ir Pt Al Ga Sn".split()  # noqa: SIM905


def alloys(seed, each=2):
    rng = np.random.default_rng(seed)
    pairs = list(combinations(METALS, 2)) * each
    shares = rng.uniform(0.1, 0.9, len(pairs)).round(3)
    formulas = [f"Nb{x}({a}{b}){(1 - x) / 2:.4f}" for x, (a, b) in zip(shares, pairs, strict=True)]
    return pd.DataFrame(
        {"formula": formulas, "Tc": (2 + 20 * shares) * rng.lognormal(0, 0.1, len(pairs))}
    )


def salts():
    return pd.DataFrame(
        {"formula": [f"{m}{x}3" for m in METALS for x in ("F", "Cl", "Br")], "Tc": 0}
    )


def as_compounds(table):
    return Transitions.parse(table["formula"], table["Tc"])


@pytest.fixture(scope="module")
def trained():
    return train_supercon(pd.concat([alloys(0), salts()]), settings=SMALL, jobs=1)


@pytest.mark.parametrize("method", ["ensemble", "deepset"])
def test_a_model_learns_and_its_intervals_cover_new_data(trained, method):
    new = alloys(1, each=4)
    table = predict_supercon(new, model=trained.model, method=method).table
    assert (table["Tc_K"] - new["Tc"]).abs().mean() < 0.5 * new["Tc"].std()
    assert 0.84 < new["Tc"].between(table["Tc_low"], table["Tc_high"]).mean() < 0.98


def test_zeros_train_a_classifier(trained):
    table = predict_supercon(["Nb2TiV", "TiBrCl2"], model=trained.model).table
    assert table["superconductor"].tolist() == [True, False]


def test_a_saved_model_answers_alike(trained, tmp_path):
    trained.save(model=tmp_path / "own.lithoml")
    saved = predict_supercon("Nb{x}Ti{1-x}", model=tmp_path / "own.lithoml").table
    assert saved.equals(predict_supercon("Nb{x}Ti{1-x}", model=trained.model).table)


def test_shuffled_labels_score_at_chance_and_still_get_honest_intervals():
    table, new = alloys(0), as_compounds(alloys(1))
    table["Tc"] = np.random.default_rng(0).permutation(table["Tc"])
    model, held_out = fit_temperature(as_compounds(table), Run(SMALL, jobs=1))
    assert np.corrcoef(held_out, table["Tc"])[0, 1] < 0.2
    answer = temperatures(model, CompositionBatch(new.fractions), "ensemble")
    assert np.mean((answer["Tc_low"] <= new.tc) & (new.tc <= answer["Tc_high"])) > 0.8


def test_one_doping_series_trains_from_the_command_line(run, tmp_path):
    rows = [f"Nb{n}Ti{40 - n};{2 + n / 4}" for n in range(1, 40)]
    (tmp_path / "in.csv").write_text("\n".join(["Material;T_c (K)", *rows, "???;3"]))
    sizes = ["--members", 5, "--width", 16, "--epochs", 6, "--trees", 6, "--jobs", 1]
    model = tmp_path / "own.lithoml"
    done = run("train", "supercon", "--data", tmp_path / "in.csv", "--save", model, *sizes)
    assert done.status == 0
    assert "held-out compositions" in done.out
    assert "shipped classifier" in done.err
    table = predict_supercon(["NbTi", "YBa2Cu3O7"], model=model).table
    assert table["Tc_K"][0] == pytest.approx(7, abs=0.7)
    assert table["flags"].tolist() == ["", "tc_extrapolated"]


def test_a_users_measurement_wins_and_a_misprint_is_left_out():
    own = pd.DataFrame({"formula": ["Mo3Sb7", "YBa2Cu307"], "Tc": [0, 92]})
    result = train_supercon(pd.concat([alloys(0), own]), settings=SMALL, jobs=1)
    row = predict_supercon("Mo3Sb7", model=result.model).table.iloc[0]
    assert row[["superconductor", "basis"]].tolist() == [False, "your own measurement"]
    assert any(note.startswith("Left out") for note in result.notes)


def test_too_few_superconductors_are_refused():
    with pytest.raises(InputError, match="at least 20"):
        train_supercon(alloys(0).head(10))


def test_tc_cells_are_read_as_physicists_write_them():
    table = pd.DataFrame(
        {
            "formula": ["Nb", "Cu", "Pb", "Sn", "Hg"],
            "year": 1990,
            "Tc (K)": [9.2, "<1.8", "", -1, 4.2],
        }
    )
    rows, notes = read_measurements(table, None, None, DEFAULT_READING)
    assert dict(zip(rows.formulas, rows.tc, strict=True)) == {"Nb": 9.2, "Cu": 0, "Hg": 4.2}
    assert notes[-1].startswith("Left out")


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"Tc (mK)": 15.0}, "kelvin"), ({"Tc onset": 5.0, "Tc zero": 4.0}, "`target=`")],
)
def test_a_doubtful_tc_column_is_refused(columns, message):
    table = pd.DataFrame({"formula": ["NbN", "TiN"], **columns})
    with pytest.raises(InputError, match=message):
        read_measurements(table, None, None, DEFAULT_READING)


def test_validation_reports_every_test(monkeypatch):
    first, later = as_compounds(alloys(0, each=1)), as_compounds(alloys(1, each=1))
    later += Transitions.parse(["Nb9ReSi"], [18])
    others = as_compounds(salts())
    monkeypatch.setattr(validate, "SPLITS", 1)
    monkeypatch.setattr(data, "stanev_benchmark", lambda: first)
    monkeypatch.setattr(data, "reported_since", lambda year: (first, later))
    monkeypatch.setattr(data, "public_compounds", lambda year=None: first + others)
    monkeypatch.setattr(data, "supercon_measurements", lambda year: data.Measurements(first, first))
    monkeypatch.setattr(data, "hosono", lambda: later + others[np.arange(5)])
    table = validate.validate_supercon(settings=SMALL, jobs=1).table
    values = table.set_index(["test", "method", "measure"])["value"].sort_index()
    assert table["test"].nunique() == 6
    assert values["Hosono's 207", "ensemble", "found"] == len(later)
    assert values["random split", "ensemble", "RMSE (K)"] < 3
