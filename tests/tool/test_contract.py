"""What every tool promises, whatever its science."""

import pickle
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import lithoml
from lithoml.errors import ModelFileError
from lithoml.perovskite.estimate import PEROVSKITE
from lithoml.route.estimate import ROUTE
from lithoml.supercon.estimate import SUPERCON
from lithoml.synth.estimate import SYNTH
from lithoml.thermo.estimate import THERMO
from lithoml.tool.base import Tool

TESTS = Path(__file__).parents[1]
COMPOUNDS = pd.DataFrame(
    {"formula": ["SrTiO3", "MgB2", None, "YBa2Cu3O7", "Ba0.6K0.4BiO3", "CsPbI3", "KAlO3"]}
)
CRYSTALS = pd.DataFrame(
    [
        [50.1, 0.8, 7.8, 5.2, 0.1, 15.1, 19.8, 0.65, 0.0],
        [48.2, 1.7, 5.1, 7.9, 0.2, 13.2, 22.6, 0.45, 0.0],
        [np.nan] * 9,
        [53.9, 0.3, 1.6, 15.8, 0.4, 26.1, 1.7, 0.02, 0.0],
        [43.0, 2.4, 12.2, 11.9, 0.2, 14.3, 11.4, 2.3, 0.5],
        [51.8, 0.5, 2.3, 9.4, 0.3, 15.3, 20.1, 0.3, 0.0],
        [52.4, 0.3, 3.1, 4.1, 0.1, 17.2, 21.9, 0.25, 0.0],
    ],
    columns=["SiO2", "TiO2", "Al2O3", "FeOt", "MnO", "MgO", "CaO", "Na2O", "K2O"],
)


class Case(NamedTuple):
    tool: Tool
    predict: Callable
    rows: pd.DataFrame
    answer: str
    page: str


CASES = [
    Case(THERMO, lithoml.predict_thermo, CRYSTALS, "P_kbar", "thermobarometry"),
    Case(SUPERCON, lithoml.predict_supercon, COMPOUNDS, "Tc_K", "superconductors"),
    Case(SYNTH, lithoml.predict_synth, COMPOUNDS, "score", "synthesizability"),
    Case(PEROVSKITE, lithoml.predict_perovskite, COMPOUNDS, "t", "perovskites"),
    Case(ROUTE, lithoml.predict_route, COMPOUNDS, "T_C", "routes"),
]


@pytest.fixture(params=CASES, ids=lambda case: case.tool.name)
def case(request):
    return request.param


def test_a_dataframe_comes_back_with_its_index_rows_and_types(case):
    frame = case.rows.assign(n=pd.array(range(7), "Int16")).set_axis([9, 3, 3, 7, 1, 0, 5])
    table = case.predict(frame).table
    assert table.index.equals(frame.index) and table["n"].equals(frame["n"])
    assert np.isnan(table[case.answer].iloc[2]) and table["flags"].iloc[2]


def test_an_answer_does_not_depend_on_the_order_of_the_rows(case):
    forward, backward = (case.predict(x).table[case.answer] for x in (case.rows, case.rows[::-1]))
    pd.testing.assert_series_equal(
        forward, backward.sort_index(), check_index_type=False, atol=0.011
    )


def test_a_rows_answer_is_the_same_alone_as_in_any_table(case):
    together = case.predict(case.rows).table
    names = [x.name for x in case.tool.columns if x.decimals and x.name in together]
    for row in case.rows.dropna(how="all").index:
        alone = case.predict(case.rows.loc[[row]]).table.reindex(columns=names)
        found, expected = (x.to_numpy(float, na_value=np.nan) for x in (alone, together[names]))
        np.testing.assert_allclose(found[0], expected[row], rtol=1e-3, atol=1.1e-4)


def test_a_model_may_be_a_path_or_in_memory(case):
    path = case.tool.recipe.shipped
    tables = [
        case.predict(case.rows, model=x).table for x in (None, path, lithoml.load_model(path))
    ]
    assert tables[0].equals(tables[1]) and tables[0].equals(tables[2])


def test_a_damaged_newer_or_foreign_model_is_refused_by_name(case):
    model = lithoml.load_model(case.tool.recipe.shipped)
    for wrong, message in (
        (replace(model, card={}), "damaged"),
        (replace(model, parts={}), "damaged"),
        (replace(model, recipe=99), "newer lithoml"),
        (replace(model, tool="classify"), "classify"),
    ):
        with pytest.raises(ModelFileError, match=message):
            case.predict(case.rows, model=wrong)


def test_a_bug_of_ours_is_not_blamed_on_the_model(case):
    broken = replace(case.tool.recipe, check=lambda model: model.card["no such key"])
    with pytest.raises(KeyError):
        broken.open(case.tool.recipe.shipped)


def test_a_result_explains_itself_and_pickles(case):
    result = pickle.loads(pickle.dumps(case.predict(case.rows)))
    assert all(meaning for _, _, meaning in result.flag_counts())
    assert result.summary and result.citations and lithoml.__version__ in result.methods
    assert result.figures and all(figure.to_matplotlib().axes for figure in result.figures)
    assert "--" not in " ".join([*result.summary, *result.notes, *result.flags.values()])


def test_every_flag_is_in_the_manual(case):
    page = (TESTS.parent / "docs" / f"{case.page}.md").read_text(encoding="utf-8")
    is_generated = f"<!-- flags: {case.tool.name} -->" in page
    assert is_generated or all(f"`{flag}`" in page for flag in case.tool.flags)


def test_the_shipped_model_gives_its_pinned_answers(case):
    """A retrained model changes these on purpose; nothing else may."""
    pinned = pd.read_csv(TESTS / "tool" / "samples" / f"{case.tool.name}.csv", index_col=0)
    table = case.predict(case.rows).table[pinned.columns]
    assert table["flags"].tolist() == pinned["flags"].fillna("").tolist()
    numbers = [x.drop(columns="flags").to_numpy(float, na_value=np.nan) for x in (table, pinned)]
    np.testing.assert_allclose(*numbers, rtol=2e-3, atol=1e-3)


@pytest.mark.parametrize("case", CASES[1:4], ids=lambda case: case.tool.name)
@pytest.mark.parametrize("recipe", ["recipe_2", "recipe_3"])
def test_a_saved_model_of_each_recipe_answers_as_it_did(case, recipe):
    samples = TESTS / case.tool.name / "samples"
    expected = pd.read_csv(samples / f"{recipe}_answers.csv")
    table = case.predict(expected["formula"], model=samples / f"{recipe}.lithoml").table
    pd.testing.assert_frame_equal(table[list(expected)], expected, check_dtype=False, atol=0.011)
