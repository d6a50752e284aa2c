import numpy as np
import pandas as pd
import pytest

from lithoml.automl.columns import describe_columns
from lithoml.automl.data.features import read_values
from lithoml.automl.data.grouping import Coordinates
from lithoml.automl.data.selection import select_features
from lithoml.automl.models.families import candidates
from lithoml.automl.settings import Settings
from lithoml.io.tables import read_table


def reasons(table, *arguments):
    return describe_columns(table, *arguments).set_index("column")["reason"].to_dict()


def test_only_analytes_and_isotopes_are_features_by_default(rocks):
    rng = np.random.default_rng(0)
    extra = {name: rng.random(180) for name in ("Total", "Sr 2SD", "87Sr/86Sr")}
    found = reasons(rocks.assign(**extra, Cs=1.0, W=[2, 3] + [None] * 178), "classify", "Setting")
    assert [name for name, reason in found.items() if not reason] == [
        *rocks.columns[6:],
        "87Sr/86Sr",
    ]
    assert found["Sample"] == "an id"
    assert found["Latitude"] == "a coordinate"
    assert found["Total"] == "a total"
    assert found["Sr 2SD"] == "an uncertainty"


def test_row_numbers_and_giveaways_are_left_out_of_a_plain_table():
    rng = np.random.default_rng(1)
    made = np.arange(100) < 30
    table = pd.DataFrame(
        {
            "Unnamed: 0": rng.choice(10_000, 100, replace=False),
            "order": rng.permutation(100),
            "status": np.where(made, rng.integers(1, 3, 100), 7),
            "year": np.where(made, rng.integers(1950, 2020, 100), np.nan),
            "record": np.where(made, rng.integers(1, 200_000, 100), 0),
            "first report": np.where(made, rng.integers(1950, 2020, 100), -1),
            "noisy copy": made + rng.normal(0, 0.01, 100),
            "energy": made + rng.normal(0, 0.3, 100),
            "made": made.astype(int),
        }
    )
    assert [name for name, reason in reasons(table, "pu", "made").items() if not reason] == [
        "energy"
    ]


def test_a_target_is_not_learned_from_itself_in_another_form(rocks):
    rocks["Ti (ppm)"] = rocks["TiO2"] * 5995 * np.random.default_rng(2).uniform(0.9, 1.1, 180)
    assert reasons(rocks, "regress", "TiO2")["Ti (ppm)"] == "gives the target away"
    table = rocks[["Sr", "Depth_km"]].assign(pressure=rocks["Depth_km"] * 0.3)
    assert reasons(table, "regress", "Depth_km")["pressure"] == "gives the target away"


def test_which_columns_could_be_the_target_or_the_group(rocks):
    described = describe_columns(rocks).set_index("column")
    assert described.index[described["could_be_target"]].tolist() == ["Setting", "Site"]
    assert described.index[described["could_be_group"]].tolist() == ["Setting", "Site"]


@pytest.mark.parametrize("features", [(), ["SiO2,FeOt,Th"]])
def test_iron_counts_once_and_limits_are_halved(features):
    columns = {"SiO2": [50, 60], "FeO": [5, 2], "Fe2O3": [1, 3], "Th": ["<0.4", "3"]}
    table = read_table(pd.DataFrame(columns))
    chosen = select_features(table, Settings(features=features)).features
    assert [feature.name for feature in chosen] == ["SiO2", "FeOt", "Th"]
    np.testing.assert_allclose(read_values(table, chosen).x[0], [50, 5.8998, 0.2], rtol=1e-4)


def test_map_squares_are_as_wide_as_asked_at_any_latitude():
    east = np.linspace(0.01, 8.9, 500)
    for latitude, squares in ((0, 10), (60, 5)):
        places = Coordinates(east, np.full(500, latitude), ("lon", "lat"))
        assert len(np.unique(places.squares(100))) == squares
    metres = Coordinates(east * 1e4, np.full(500, 5e6), ("x", "y"))
    assert len(np.unique(metres.squares(10))) == 9


def test_a_grid_is_tried_whole_and_a_budget_caps_it():
    tried = candidates(Settings(models=["svm", "knn"], grid=["svm.c=1,2,3,4,5"]))
    assert [setting["C"] for setting in tried["svm"]] == [1, 2, 3, 4, 5]
    assert {len(each) for each in candidates(Settings(budget=6)).values()} == {6}
