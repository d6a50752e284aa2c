import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithoml.automl.classify import classify
from lithoml.automl.predict import predict
from lithoml.automl.regress import regress
from lithoml.errors import InputError, ModelFileError
from lithoml.learning.model.file import load_model

SAMPLES = Path(__file__).parent / "samples"
CLASSIFIER = SAMPLES / "classify.lithoml"


@pytest.fixture
def new():
    return pd.read_csv(SAMPLES / "new_rows.csv")


@pytest.mark.parametrize(
    "tool", ["classify", "regress", "pu", "classify_2", "classify_3", "regress_3"]
)
def test_models_of_every_recipe_answer_as_they_did(tool):
    """The samples were trained on the synthetic examples. They are never to be made again."""
    expected = pd.read_csv(SAMPLES / f"{tool}_answers.csv", keep_default_na=False)
    rows = SAMPLES / ("new_rows_2.csv" if tool.endswith("2") else "new_rows.csv")
    answers = predict(SAMPLES / f"{tool}.lithoml", rows).table
    pd.testing.assert_frame_equal(answers[expected.columns], expected, check_dtype=False, atol=2e-4)


def test_columns_are_matched_by_meaning_and_unit(new):
    respelled = pd.DataFrame(
        {
            "Nb (ppb)": new["Nb"] * 1000,
            "Ti_ppm": new["TiO2"] * 5993.4,
            "FE2O3T(WT%)": new["FeOt"] / 0.89981,
            **{f"{name.upper()}(PPM)": new[name] for name in ("Yb", "La", "Sr")},
        }
    )
    first, second = (
        predict(CLASSIFIER, rows).table.filter(regex="^p_") for rows in (new, respelled)
    )
    np.testing.assert_allclose(first, second, atol=2e-3)


def test_a_unit_that_was_guessed_in_training_is_not_guessed_anew(rocks, quick):
    table = rocks[["Setting", "SiO2", "MgO"]].assign(Cl=rocks["Th"].str.lstrip("<").astype(float))
    table.loc[0, "Cl"] = 500  # with this row the reader takes Cl for ppm, and without it for wt%
    model = classify(table, "Setting", **quick).model
    whole, part = (predict(model, rows).table["probability"] for rows in (table, table[1:]))
    assert part.tolist() == whole[1:].tolist()


def test_a_row_is_answered_the_same_alone(new):
    alone = predict(CLASSIFIER, new.iloc[[0]]).table
    pd.testing.assert_frame_equal(alone, predict(CLASSIFIER, new).table.head(1), check_dtype=False)


def test_missing_columns_are_named_and_refused_if_they_matter(new):
    with pytest.raises(InputError, match=r"no values for Nb, La.*`allow_missing=True`"):
        predict(CLASSIFIER, new.drop(columns=["Nb", "La"]))
    result = predict(CLASSIFIER, new.drop(columns=["Nb", "La"]), allow_missing=True)
    assert any("no values for Nb, La" in note for note in result.notes)
    assert result.table["flags"].str.contains("gaps").all()
    with pytest.raises(InputError, match="Is it the right table"):
        predict(CLASSIFIER, pd.DataFrame({"mass": [1.0, 2.0]}), allow_missing=True)


def test_strange_and_empty_rows_are_flagged(new):
    new.loc[0, "Sr"] *= 1000
    new.loc[1, "TiO2":"Yb"] = np.nan
    table = predict(CLASSIFIER, new).table
    assert table["flags"][:3].tolist() == ["out_of_domain", "no_values", ""]
    assert table["prediction"].isna().tolist()[:3] == [False, True, False]


def test_a_model_with_training_rows_says_so(new):
    assert "contains training rows" in predict(CLASSIFIER, new).notes[-1]
    assert "contains training rows" not in predict(SAMPLES / "pu.lithoml", new).notes[-1]


def test_a_card_that_does_not_fit_its_model_is_refused(new):
    model = load_model(CLASSIFIER)
    with pytest.raises(ModelFileError, match="damaged"):
        predict(replace(model, card=model.card | {"classes": ["one"]}), new)


def test_predicting_imports_no_training_code():
    program = (
        "import sys; from lithoml.automl.predict import predict; predict(*sys.argv[1:]);"
        "sys.exit(bool({'sklearn', 'matplotlib', 'joblib'} & set(sys.modules)))"
    )
    subprocess.run(
        [sys.executable, "-c", program, CLASSIFIER, SAMPLES / "new_rows.csv"], check=True
    )


def test_a_table_that_holds_the_target_is_drawn_against_it_with_units(rocks, quick):
    result = predict(regress(rocks[::2], "Sr", **quick).model, rocks[1::2])
    spread, agreement = (figure.to_matplotlib().axes[0] for figure in result.figures)
    assert spread.get_xlabel() == agreement.get_ylabel() == "Predicted Sr (ppm)"
    assert " ppm, " in result.answer[0] and " ppm; " in result.details[0]
    confusion = predict(CLASSIFIER, rocks).figures[1]
    cells = confusion.to_matplotlib().axes[0].texts
    assert sum(int(cell.get_text()) for cell in cells) == len(rocks)
