import numpy as np
import pandas as pd
import pytest

from lithoml import predict_thermo
from lithoml.errors import InputError
from lithoml.thermo.differences import contrast_terms, differences
from lithoml.thermo.estimate import ThermoModel
from lithoml.thermo.modes import MODES
from lithoml.thermo.targets import PRESSURE, TEMPERATURE

ODD = {"SiO2": 44.0, "TiO2": 0.1, "Al2O3": 3.0, "FeOt": 26.0, "MgO": 1.0, "CaO": 22.5, "Na2O": 0.9}


def contrasts(frame, column, **options):
    return predict_thermo(frame, compare=column, **options).tables["Contrasts"]


def test_a_contrast_is_first_less_second_within_a_mode(mixed):
    result = predict_thermo(mixed, compare="Population", within="Population", h2o=3)
    table = result.tables["Contrasts"]
    assert list(table.columns[:7]) == [
        *("mode", "first", "second", "delta_P", "delta_P_low", "delta_P_high", "p_deeper")
    ]
    assert table["mode"].tolist() == [*["cpx-liquid"] * 3, *["plag-liquid"] * 3, *["liquid"] * 3]
    medians = result.table.query("mode == 'cpx-liquid'").groupby("Population")["P_kbar"].median()
    widest = table.iloc[1]
    assert widest["delta_P"] == pytest.approx(
        medians[widest["first"]] - medians[widest["second"]], abs=0.01
    )
    assert widest["delta_P_low"] > 0
    assert widest["p_deeper"] > 0.9
    assert table["delta_P"][3:].isna().all()
    assert "“Synthetic deep” is deeper than “Synthetic shallow”" in result.answer[0]


def test_the_order_of_the_groups_only_turns_a_contrast_round(crystals):
    forward, backward = (contrasts(x, "Population").iloc[1] for x in (crystals, crystals[::-1]))
    assert forward["delta_P_low"] == -backward["delta_P_high"]
    assert forward["p_hotter"] == pytest.approx(1 - backward["p_hotter"])


def test_more_spots_do_not_resolve_a_small_difference(crystals):
    halves = crystals.head(15).assign(Zone=["core", "rim", "rim"] * 5)
    few, many = (contrasts(pd.concat([halves] * n), "Zone").iloc[0] for n in (1, 40))
    assert many["delta_P_high"] == few["delta_P_high"]
    assert many["delta_P_low"] < -1 < 1 < many["delta_P_high"]
    assert 0.2 < many["p_deeper"] < 0.8
    assert "cannot be told apart" in predict_thermo(halves, compare="Zone").answer[0]


def test_unlike_groups_have_a_wider_interval():
    arrays = ThermoModel().thermobarometer("ensemble", MODES["cpx-liquid"]).fitted.arrays
    columns = [*PRESSURE.columns, *TEMPERATURE.columns]
    deep, shallow = (5, 2, 8, 1100, 1040, 1160), (3, 0, 6, 1050, 990, 1110)
    rows = pd.DataFrame([deep, shallow, shallow] * 3, columns=columns)
    codes, z = np.tile([0, 1, 2], 3), np.tile([0, 0.3, 1.5], 3)[:, None]
    for target in (PRESSURE, TEMPERATURE):
        terms = contrast_terms(rows, z, codes, np.array([[0, 1], [0, 2]]), target)
        found = differences(*terms, arrays[f"contrast_{target.name}"])
        assert found.half[1] > 1.15 * found.half[0]
        assert found.chance[1] < found.chance[0]


def test_too_many_groups_to_compare(mixed):
    with pytest.raises(InputError, match="limit is 100"):
        contrasts(mixed, "Sample", within="Population")


def test_rows_out_of_domain_are_summarised_apart(crystals):
    odd = pd.DataFrame([ODD | {"Population": "Synthetic deep"}] * 30)
    plain, result = (
        predict_thermo(frame, compare="Population")
        for frame in (crystals, pd.concat([crystals, odd]))
    )
    assert result.table["flags"].str.contains("out_of_domain").sum() == 30
    assert result.answer == plain.answer
    assert "30 of 75 rows: Unlike the experiments" in " ".join(result.caveats)
    assert result.tables["Contrasts"].equals(plain.tables["Contrasts"])
    by_group = result.tables["By group"]
    assert by_group.query("out_of_domain")["n_analyses"].tolist() == [30]


def test_by_never_pools_phases_and_keeps_constant_labels(mixed):
    found = predict_thermo(mixed.assign(Height=7.5), by="Population").table
    middle = found[found["Population"] == "Synthetic middle"]
    assert dict(zip(middle["phase"], middle["n_analyses"], strict=True)) == {
        **{"clinopyroxene": 15, "amphibole": 12, "glass": 3}
    }
    assert set(found["Height"]) == {7.5}
    assert "Sample" not in found
    assert predict_thermo(mixed, by="Crystal").table["Population"][0] == "Synthetic deep"


@pytest.mark.parametrize("by", ["Population,Grain", ["Population", "Grain"]])
def test_by_takes_several_columns(crystals, by):
    numbered = crystals.assign(Grain=crystals["Crystal"].str[-1].astype(int))
    found = predict_thermo(numbered, by=by).table
    assert list(found.columns[:3]) == ["Population", "Grain", "n_analyses"]
    assert found["P_kbar"].equals(predict_thermo(crystals, by="Crystal").table["P_kbar"])


def test_groups_to_compare_are_not_averaged_together(crystals):
    zoned = crystals.assign(Zone=["core", "rim", "rim"] * 15)
    result = predict_thermo(zoned, by="Crystal", compare="Zone")
    assert result.table["n_analyses"].tolist() == [1, 2] * 15
    assert result.tables["Contrasts"][["n_first", "n_second"]].to_numpy().tolist() == [[15, 15]]


def test_spots_with_no_label_do_not_outweigh_the_groups(crystals):
    labels = np.where(crystals.index.isin([1, 2, 4, 5]), crystals["Crystal"], "")
    result = predict_thermo(crystals.assign(Crystal=labels), by="Crystal")
    labelled = result.table[result.table["Crystal"] != ""]
    assert f"median of 2 groups is {labelled['P_kbar'].median():.0f}" in result.answer[0]
    assert any("With no label" in line and "41 analyses" in line for line in result.summary)


def test_all_methods_side_by_side(mixed):
    result = predict_thermo(mixed, method="all")
    assert result.table["T_C"].equals(predict_thermo(mixed).table["T_C"])
    for method in ("forest", "gaia", "putirka"):
        assert result.table[f"{method}_P_kbar"].equals(
            predict_thermo(mixed, method=method).table["P_kbar"]
        )
    assert (
        result.tables["Methods"].query("mode == 'cpx'")["method"].tolist()
        == ["ensemble", "forest", "gaia", "putirka"] * 3
    )
    assert result.answer[1].startswith("The methods range from")


def test_the_methods_paragraph_gives_the_errors_of_the_case_used(crystals, pair):
    dry, wet = (predict_thermo(crystals, h2o=h2o) for h2o in (None, 4))
    scores = wet.card["methods"]["ensemble/cpx"]["scores"]
    assert f"{scores['T_wet']['rmse']:.0f} °C with water given." in wet.methods
    assert f"{scores['T']['rmse']:.0f} °C with water unknown." in dry.methods
    paired = predict_thermo(pd.DataFrame([pair]))
    assert ["Mollo" in x.methods for x in (dry, paired)] == [False, True]
    assert all(reference.split(",")[0] in paired.methods for reference in paired.citations)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"within": "Population", "compare": "Population"}, {"water", "contrasts", "temperature"}),
        ({"method": "all", "group": "Crystal"}, {"methods", "depth", "quadrilateral"}),
        ({"method": "forest", "by": "Population"}, {"pressure_temperature_iqr"}),
        ({"phases": "glass"}, {"temperature", "validation_ensemble_liquid"}),
    ],
)
def test_every_figure_has_something_in_it(mixed, options, names):
    figures = {figure.name: figure for figure in predict_thermo(mixed, **options).figures}
    for name in names:
        assert any(axes.collections for axes in figures[name].to_matplotlib().axes)


def test_a_crystal_without_a_melt_looks_different_and_the_legend_says_so(mixed):
    result = predict_thermo(mixed[mixed["Crystal"] != "deep-glass"], within="Population")
    legend = [text.get_text() for text in result.figures[0].to_matplotlib().legends[0].texts]
    assert {"Cpx", "Cpx + melt", "flagged (15)"} <= set(legend)


def test_two_stray_spots_get_no_row_or_figure_but_a_few_inclusions_do(mixed, crystals, liquid):
    strays = mixed[mixed["Crystal"].str.contains("amp")].head(2)
    inclusions = pd.DataFrame([liquid | {"H2O": 3.0, "CO2_ppm": 400}] * 6)
    result = predict_thermo(pd.concat([*[crystals] * 10, strays, inclusions]))
    assert set(result.key_table["From"]) == {"clinopyroxene", "glass", "H2O and CO2 (a minimum)"}
    assert not any("amp" in figure.name for figure in result.figures)


def test_a_small_table_is_shown_row_by_row_and_its_unanswered_rows_are_named(mixed):
    result = predict_thermo(mixed.iloc[[0, 1, 2, 3, 4, 5, 6, 50]])
    assert result.key_table is None
    assert f"No estimate for “{mixed['Sample'][50]}”" in result.caveats[0]
