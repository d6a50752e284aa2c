"""The shipped model of routes, as a chemist would read its answers."""

from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from lithoml import assess, parse_formula, predict_route, screen
from lithoml.errors import InputError

TEXTBOOK = pd.read_csv(Path(__file__).with_name("textbook.csv"))


@pytest.fixture(scope="module")
def textbook():
    """The list is model-labelled."""
    return predict_route(TEXTBOOK).table


def atoms_in(side):
    total = Counter()
    for count, _, name in (term.rpartition(" ") for term in side.split(" + ")):
        total.update({x: float(count or 1) * n for x, n in parse_formula(name).amounts.items()})
    return total


def test_every_reaction_balances(textbook):
    reactions = textbook["reaction"][textbook["reaction"] != ""]
    assert len(reactions) > 70
    for reaction in reactions:
        left, right = map(atoms_in, reaction.split(" → "))
        assert left == pytest.approx(right, abs=2e-3), reaction


def test_the_atmosphere_and_the_temperature_are_a_textbooks(textbook):
    routed = textbook.dropna(subset="atmospheres")
    assert all(row.atmosphere in row.atmospheres.split() for row in routed.itertuples())
    assert routed["T_C"].between(routed["lowest_C"], routed["highest_C"]).mean() > 0.9
    assert ((routed["T_low"] < routed["highest_C"]) & (routed["T_high"] > routed["lowest_C"])).all()


def test_what_is_not_fired_gets_a_reason_and_nothing_else(textbook):
    refused = textbook[textbook["atmospheres"].isna()]
    assert refused["reason"].all() and refused["T_C"].isna().all()
    assert not refused[["precursors", "reaction", "atmosphere"]].any(axis=None)


def test_an_oxide_that_firing_would_reduce_and_a_salt_of_a_gas_get_no_route():
    unfired = predict_route(["OsO4", "CrO3", "Pb3O4", "PtO2", "PrNiO2", "NaPF6", "KBF4"]).table
    assert unfired["reason"].all()
    assert not predict_route(["Cr2O3", "Mn3O4", "WO3", "BaPbO3"]).table["reason"].any()


def test_a_reactive_metal_sealed_with_sulfur_is_called_explosive():
    hazards = predict_route(["Al2S3", "Bi2Te3"]).table["hazards"]
    assert hazards.str.contains("can explode").tolist() == [True, False]


def test_what_heat_destroys_is_never_fired():
    fragile = ["PbN6", "NaN3", "Ag3N", "Cu2C2", "AgCNO", "Ag2O", "BaO2", "KNO3", "KMnO4"]
    table = predict_route([*fragile, "Ta3N5", "AgAu", "CuO"]).table
    assert table["reason"].str.contains("Heat").tolist() == [True] * 9 + [False] * 3


def test_a_sealed_tube_gets_no_gas_and_a_warning(textbook):
    sealed = textbook[textbook["atmosphere"] == "sealed"]
    assert len(sealed) > 15 and sealed["hazards"].str.contains("pressure").all()
    assert not sealed["reaction"].str.partition(" → ")[2].str.contains(" + ", regex=False).any()
    assert not sealed["alternatives"].str.contains("CO3|NO3|H2O").any()


def test_a_target_without_oxygen_takes_none(textbook):
    rows = textbook[~textbook["composition"].str.contains(r"\bO\d")]
    assert not (rows["precursors"] + rows["alternatives"]).str.contains("O(?!s)").any()


@pytest.mark.parametrize(
    ("target", "hazard"),
    [
        ("PbTiO3", "Pb are very toxic"),
        ("KNbO3", "volatile K"),
        ("ThSiO4", "Th are radioactive"),
        ("Li3PS4", "air-sensitive"),
        ("LaPO4", "NH3"),
    ],
)
def test_hazards_are_named(target, hazard):
    assert hazard in predict_route(target).table["hazards"][0]


def test_one_target_gives_a_sheet_with_its_masses():
    result = predict_route("BaTiO3", grams=10)
    masses = result.tables["Weighing"].set_index("precursor")["mass_g"].to_dict()
    assert masses == pytest.approx({"BaCO3": 8.4625, "TiO2": 3.4249}, abs=2e-3)
    sheet = " ".join(repr(result).split())
    assert all(x in sheet for x in ("BaCO3 + TiO2 →", "in air", "8.46", "starting point"))


def test_a_gas_that_reacts_is_named():
    assert "in flowing nitrogen" in predict_route("TiN").headline


def test_the_masses_do_not_depend_on_the_size_of_the_formula():
    masses = predict_route(["SrTiO3", "Sr2Ti2O6"]).tables["Weighing"]["mass_g"].tolist()
    assert masses[:2] == pytest.approx(masses[2:])


def test_the_interval_widens_away_from_the_data():
    table = predict_route(["BaTiO3", "BaNpO3"]).table
    common, rare = table["T_high"] - table["T_low"]
    assert rare > common and table["flags"].tolist() == ["", "few_recipes"]


def test_a_bad_row_costs_only_itself():
    table = predict_route(["quartz", "KAlO3", "CfO2", "YBa2Cu307", "MgAl2O4"]).table
    assert table["precursors"].ne("").tolist() == [False] * 4 + [True]
    assert table["flags"][1] == "no_route"
    with pytest.raises(InputError, match="grams"):
        predict_route("BaTiO3", grams=0)


def test_assess_keeps_the_reasons_of_two_tools_apart():
    row = assess("MAPbI3", "perovskite,route").table.iloc[0]
    assert "firing" in row["route_reason"] and "firing" not in row["reason"]


@pytest.mark.parametrize("top", [None, 2])
def test_a_shortlist_gets_the_same_routes(top):
    table = screen("{Ca|Sr|Ba|K}TiO3", "synth,route", top=top, jobs=1).table
    names = ["precursors", "T_C", "atmosphere", "hazards"]
    pd.testing.assert_frame_equal(table[names], predict_route(table["formula"]).table[names])


@pytest.mark.real_data
def test_rivals_and_published_recipes_are_shown():
    table = predict_route(["Cs2AgBiI6", "Li3YCl6", "BaTiO3"]).table
    assert [set(x.split(", ")) for x in table["rivals"][:2]] == [
        {"Cs3Bi2I9", "Cs2AgI3", "AgI"},
        {"LiCl", "YCl3"},
    ]
    assert table["closest_recipes"][2].startswith("BaTiO3 (")
    assert table["closest_recipes"][2].count("doi:10.") == 3
