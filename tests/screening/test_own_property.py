"""A user's own model in a screen, on synthetic gaps that follow the halogen."""

from itertools import product

import pandas as pd
import pytest

from lithoml import assess, classify, predict, regress, screen
from lithoml.errors import InputError

GAPS = {"F": 5.0, "Cl": 3.0, "Br": 2.2, "I": 1.4}
ROWS = pd.DataFrame(
    {
        "formula": f"{a}{b}{x}3",
        "gap": gap + 0.05 * len(a),
        "kind": "wide" if gap > 2.5 else "narrow",
    }
    for a, b, (x, gap) in product(("Li", "Na", "K", "Rb"), ("Ge", "Sn", "Pb", "Ca"), GAPS.items())
)
SPACE = "{Rb|Cs}{Ge|Sn}{halogens}3"


@pytest.fixture(scope="module")
def gap_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "gap.lithoml"
    regress(ROWS[["formula", "gap"]], target="gap", jobs=1).model.save(path)
    return path


@pytest.mark.parametrize("jobs", [1, 2])
def test_its_column_filters_and_ranks(gap_model, jobs, monkeypatch):
    monkeypatch.setattr("lithoml.screening.space.CHUNK_ROWS", 8)
    bounds = {"minimum": "gap=1", "maximum": "gap=2.7", "rank_by": "gap"}
    table = screen(SPACE, "synth", models=gap_model, jobs=jobs, **bounds).table
    assert len(table) == 8 and table["formula"].str.contains("Br|I").all()
    assert table["gap"].between(table["gap_low"], table["gap_high"]).all()
    assert table.query("flags == ''")["gap"].is_monotonic_decreasing


def test_assess_gives_what_predict_does_and_flags_far_chemistry(gap_model):
    formulas = pd.DataFrame({"formula": ["KSnBr3", "W2C"]})
    table = assess(formulas, "synth", models=gap_model).table
    expected = predict(gap_model, formulas).table["prediction"]
    assert table["gap"].tolist() == pytest.approx(expected.tolist(), abs=1e-3)
    assert table["flags"].str.contains("out_of_domain").tolist() == [False, True]


def test_a_classifier_gives_its_class_and_chances():
    model = classify(ROWS[["formula", "kind"]], target="kind", jobs=1).model
    table = screen(SPACE, "synth", models=model, minimum="p_narrow=0.5", jobs=1).table
    assert len(table) == 8 and set(table["kind"]) == {"narrow"}


def test_a_model_that_needs_more_than_formulas_is_refused():
    rows = ROWS[["formula", "gap"]].assign(heat=range(len(ROWS)))
    with pytest.raises(InputError, match="heat"):
        assess(
            "KSnBr3",
            "synth",
            models=regress(rows, target="gap", column="formula", features="heat", jobs=1).model,
        )
