from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lithoml import predict_thermo
from lithoml.errors import InputError

METHODS = ("ensemble", "forest", "gaia", "putirka")
RESULTS = ["P_kbar", "P_low", "P_high", "T_C", "T_low", "T_high", "depth_km"]
RHYOLITE = {"SiO2": 74, "TiO2": 0.2, "Al2O3": 13, "FeOt": 1.5, "MgO": 0.2, "CaO": 1} | {
    "Na2O": 3.8,
    "K2O": 4.5,
}


def table(rows, **options):
    return predict_thermo(pd.DataFrame(rows), **options).table


def width(found, target):
    return (found[f"{target}_high"] - found[f"{target}_low"]).to_numpy()


@pytest.mark.parametrize("method", METHODS)
def test_every_method_orders_the_example_by_depth(method, crystals):
    found = table(crystals, method=method)
    assert list(found.columns[: crystals.shape[1] + 7]) == [*crystals.columns, *RESULTS]
    deep, middle, shallow = found.groupby("Population", sort=False)["P_kbar"].median()
    assert deep > middle > shallow >= 0
    assert found.dropna(subset="P_kbar").eval("0 <= P_low <= P_kbar < P_high").all()
    assert found.dropna(subset="P_kbar").eval("600 < T_low < T_C < T_high").all()


@pytest.mark.parametrize("method", METHODS)
def test_the_liquid_is_used_where_a_row_has_one(method, pair, cpx):
    rows = [pair, pair | {"MgO_Liq": np.nan}]
    found = table(rows, method=method)
    assert found["mode"].tolist() == ["cpx-liquid", "cpx"]
    assert "no_liquid" in found["flags"][1]
    alone = table([cpx], method=method)[RESULTS].iloc[0]
    assert found[RESULTS].iloc[1].tolist() == alone.tolist()
    assert table(rows, method=method, liquid=False)[RESULTS].iloc[0].tolist() == alone.tolist()


def test_a_row_keeps_its_index_and_does_not_depend_on_the_others(crystals):
    whole, part = table(crystals), table(crystals.iloc[[7, 3]])
    pd.testing.assert_frame_equal(part[RESULTS], whole.loc[[7, 3], RESULTS])


def test_water_cools_and_narrows_the_temperature_and_leaves_pressure_alone(crystals):
    unknown, wet, dry = (predict_thermo(crystals, h2o=h2o) for h2o in (None, 5, 0))
    assert "narrows them" in unknown.doubts[-1]
    assert (wet.table["T_C"] < dry.table["T_C"] - 50).all()
    for known in (wet, dry):
        assert width(known.table, "T").mean() < 0.9 * width(unknown.table, "T").mean()
        assert known.table["P_kbar"].equals(unknown.table["P_kbar"])


@pytest.mark.parametrize("header", ["H2O", "H2O_Liq", "h2o (wt%)", "Water", "Water (wt%)"])
def test_a_water_column_is_the_same_as_the_option(header, crystals):
    assert table(crystals.assign(**{header: 4.0}))[RESULTS].equals(table(crystals, h2o=4)[RESULTS])


def test_a_water_depth_is_not_the_melts_water(crystals):
    assert table(crystals.assign(**{"Water depth (km)": 3.0}))[RESULTS].equals(
        table(crystals)[RESULTS]
    )


def test_impossible_water_costs_only_its_own_row(cpx):
    found = table([cpx | {"H2O": water} for water in (3, 3, 45)])
    assert found["flags"].tolist() == ["", "", "bad_water"]
    assert found["T_C"][2] == table([cpx])["T_C"][0]


def test_not_determined_is_not_zero_for_water_or_a_main_oxide(cpx):
    found = table(
        [cpx | {"H2O": water} for water in (3, 0, "<0.1", "n.d.", "2-4")]
        + [cpx | {"Al2O3": "n.d."}]
    )
    assert found["H2O_used"].fillna(-1).tolist() == [3, 0, 0, -1, -1, -1]
    assert found["flags"].tolist() == ["", "", "", "", "bad_water", "no_estimate;missing_oxide"]


@pytest.mark.parametrize("header", ["{} (MI)", "{}_MI", "{} glass"])
def test_other_names_for_the_melt(header, cpx, liquid, pair):
    row = cpx | {header.format(oxide): value for oxide, value in liquid.items()}
    assert table([row])[RESULTS].equals(table([pair])[RESULTS])


def test_a_second_analysis_of_unknown_phase_is_named_in_a_note(cpx, liquid):
    row = cpx | {f"{oxide} (host)": value for oxide, value in liquid.items()}
    assert "not those beside 'SiO2 (host)'" in predict_thermo(pd.DataFrame([row])).doubts[0]


def test_by_keeps_labels_as_written_and_unlabelled_rows_apart(crystals, tmp_path):
    crystals.head(5).assign(S=["1.1", "1.10", "", "1.1", ""]).to_csv(
        tmp_path / "a.csv", index=False
    )
    found = predict_thermo(tmp_path / "a.csv", by="S").table
    assert found[["S", "n_analyses", "flags"]].to_numpy().tolist() == [
        ["1.1", 2, ""],
        ["1.10", 1, ""],
        *[["", 1, "no_label"]] * 2,
    ]


def test_unmeasured_chromium_cannot_move_the_default_and_is_flagged_elsewhere(crystals):
    sparse = crystals.drop(columns=["Cr2O3", "MnO"])
    assert table(sparse)[RESULTS].equals(table(crystals)[RESULTS])
    for lacking in (sparse, crystals.assign(Cr2O3=0.0)):
        forest = predict_thermo(lacking, method="forest")
        assert forest.table["flags"].str.contains("no_minor_oxide").all()
        assert any("moves this method by about" in note for note in forest.summary)


def test_a_bad_row_has_its_reason_and_the_others_their_answers(cpx):
    olivine = cpx | {"SiO2": 39.5, "Al2O3": 0, "FeOt": 15, "MgO": 44.6, "CaO": 0.3}
    rows = [olivine, cpx, {k: v / 2 for k, v in cpx.items()}, cpx | {"CaO": "oops"}]
    found = table([{"Sample": f"s{i}", **row} for i, row in enumerate(rows)])
    assert found["flags"].tolist() == [
        "no_estimate",
        "",
        "no_estimate;bad_total",
        "no_estimate;missing_oxide",
    ]
    assert "olivine and melt together" in found["reason"][0]
    assert found["reason"][3].startswith("CaO is empty or unreadable")
    assert found[RESULTS].notna().sum(axis=1).tolist() == [0, 7, 0, 0]


@pytest.mark.parametrize("options", [{}, {"by": "SiO2"}, {"method": "gaia"}])
def test_a_table_with_no_clinopyroxene_is_answered_with_reasons(options, cpx, tmp_path):
    result = predict_thermo(pd.DataFrame([{k: v / 2 for k, v in cpx.items()}]), **options)
    assert result.table["flags"].tolist() == ["no_estimate;bad_total"]
    result.save(report=tmp_path / "report.html")


def test_silicic_magmas_are_outside_a_published_methods_domain(cpx, pair):
    ferroaugite = cpx | {"SiO2": 50, "TiO2": 0.2, "Al2O3": 0.6, "FeOt": 22, "MgO": 6.5, "CaO": 19.5}
    rhyolitic = {f"{oxide}_Cpx": value for oxide, value in ferroaugite.items()}
    rhyolitic |= {f"{oxide}_Liq": value for oxide, value in RHYOLITE.items()}
    for rows in ([cpx, ferroaugite], [pair, rhyolitic]):
        found = table(rows, method="forest")
        assert found["flags"].str.contains("out_of_domain").tolist() == [False, True]
        assert width(found, "T")[1] > 1.4 * width(found, "T")[0]


def test_by_estimates_the_mean_of_each_groups_good_analyses(crystals):
    crystals.loc[0, "SiO2"] = 10
    found = table(crystals, by="crystal")
    assert found["Crystal"].tolist() == list(crystals["Crystal"].unique())
    assert found["n_analyses"].tolist() == [2] + [3] * 14
    assert found["flags"][0] == "analyses_left_out"
    mean = table([crystals.iloc[1:3, 3:].mean()])
    assert found[RESULTS].iloc[0].tolist() == mean[RESULTS].iloc[0].tolist()


def test_depth_follows_the_density(crystals):
    found = table(crystals, density=3000)
    np.testing.assert_allclose(found["depth_km"], found["P_kbar"] * 3.398, atol=0.03)


def test_the_iqr_filter(crystals):
    found = table(crystals, method="forest", max_iqr=3)
    assert 0 < found["P_kbar"].isna().sum() < len(found)
    assert found["P_kbar"].isna().equals(found["P_iqr"] > 3)
    assert found["P_kbar"].isna().equals(found["flags"].str.contains("wide_iqr"))


def test_gaia_shows_its_working(cpx):
    found = table([cpx], method="gaia").iloc[0]
    assert found[["Si_apfu", "Al_T", "Ti_T", "Fe3_T"]].sum() == pytest.approx(2, abs=1e-3)
    assert found["CaTiAl2O6":"Fs"].size == 11
    assert found.filter(like="check_").tolist() == [True] * 9
    assert 0 < found["P_sd"] < 3


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.rename(columns={"Na2O": "Na20"}), {}, "'Na20', which looks like a slip"),
        (lambda t: t.drop(columns="CaO"), {}, "has no CaO for the clinopyroxene"),
        (lambda t: t.drop(columns="Na2O"), {}, "`without='Na2O'`"),
        (lambda t: t.assign(SiO2_Liq=50, MgO_Liq=6.5), {}, "for the melt.*`liquid=False`"),
        (lambda t: t.iloc[:, :3], {}, "no analyses of minerals"),
        (lambda t: t, {"by": "Cristal"}, "Did you mean 'Crystal'"),
        (lambda t: t, {"h2o": 40000}, "wt%"),
        (lambda t: t, {"density": 2.7}, "kg/m³"),
        (lambda t: t, {"phases": "cxp"}, "Did you mean 'cpx'"),
        (lambda t: t, {"phases": "amp", "method": "gaia"}, "leaves nothing to estimate"),
        (lambda t: t, {"within": "Population"}, "no whole analysis of a glass"),
        (lambda t: t, {"method": "forrest"}, "Did you mean 'forest'"),
    ],
)
def test_unusable_input_is_named(change, options, message, crystals):
    with pytest.raises(InputError, match=message):
        predict_thermo(change(crystals), **options)


def test_two_untagged_blocks_are_ambiguous_unless_they_are_one_analysis(cpx, liquid):
    def doubled(other):
        return pd.DataFrame([[*cpx.values(), *other.values()]] * 3, columns=[*cpx, *other])

    with pytest.raises(InputError, match="more than once"):
        predict_thermo(doubled(liquid))
    normalised = {oxide: value / 1.0047 for oxide, value in cpx.items()}
    assert table(doubled(normalised))["P_kbar"][0] == table([cpx])["P_kbar"][0]


@pytest.mark.parametrize(
    ("columns", "is_used"),
    [
        ({"H2O+": 0.4}, False),
        ({"H2O (ppm)": 200}, False),
        ({"H2O": 0, "Total": 100}, False),
        ({"H2O": 3, "Total": 100}, True),
        ({"Total": 100, "H2O": 0}, True),
        ({"H2O_Liq": 0, "Total": 100}, True),
    ],
)
def test_a_crystals_own_water_is_not_the_melts(cpx, columns, is_used):
    assert ("H2O_used" in table([cpx | columns])) == is_used


def test_a_second_crystal_beside_the_first_is_not_passed_over(cpx):
    def beside(other):
        return pd.DataFrame([[*cpx.values(), *other.values()]], columns=[*cpx, *other])

    normalised = {oxide: round(value * 0.99, 2) for oxide, value in cpx.items()}
    assert table(beside(normalised))["P_kbar"].equals(table([cpx])["P_kbar"])
    with pytest.raises(InputError, match="one set under the other"):
        table(beside(cpx | {"MgO": 15.2, "CaO": 23.1}))


def test_by_takes_a_label_that_is_written_once(crystals):
    found = table(crystals.head(5).assign(Grain=["a", "", "", "b", ""]), by="Grain")
    assert found["n_analyses"].tolist() == [3, 2]


@pytest.mark.parametrize("rows", [2, 3, 40])
def test_any_number_of_rows_without_sodium_is_flagged_and_answered(cpx, rows):
    found = table([cpx | {"Na2O": 0.0}] * rows)
    assert found["flags"].str.contains("no_sodium").all()
    assert found["P_kbar"].notna().all()


def test_a_cold_wet_crystal_is_not_confidently_too_hot(cases):
    row = predict_thermo(cases / "cold_cpx.csv", h2o=5).table.iloc[0]
    assert row["T_low"] < 850 < row["T_high"]


def test_new_columns_follow_the_released_ones(pair):
    found = list(table([pair], h2o=2).columns)
    released = [*RESULTS, "depth_low", "depth_high", "mode", "H2O_used"]
    released += ["delta_Kd", "delta_DiHd", "delta_EnFs", "flags"]
    assert found[len(pair) : found.index("phase")] == released


def test_the_shipped_model_answers_as_it_did(mixed):
    pinned = pd.read_csv(Path(__file__).parent / "samples" / "shipped_answers.csv")
    alone, matched = (
        table(mixed, h2o=h2o, within=w) for h2o, w in ((None, None), (3, "Population"))
    )
    found = pd.concat([alone, matched, table(mixed, method="all")], ignore_index=True)
    found = found.loc[pinned.pop("row"), pinned.columns]
    np.testing.assert_allclose(found.to_numpy(float), pinned, atol=0.11)


def test_no_mean_is_taken_across_a_miscibility_gap(cpx):
    pigeonite = cpx | {"SiO2": 52.6, "Al2O3": 1.2, "FeOt": 18.5, "MgO": 21.5, "CaO": 4.8}
    rows = [each | {"Sample": "lava"} for each in (cpx, pigeonite, cpx, pigeonite)]
    found = table(rows, by="Sample")
    assert found["n_analyses"].tolist() == [2, 2]
    assert found["CaO"].tolist() == [cpx["CaO"], 4.8]


def test_methods_side_by_side_keep_their_own_flags(cpx):
    rows = [cpx, cpx | {"Cr2O3": None}]
    together = table(rows, method="all")
    for method in ("forest", "gaia", "putirka"):
        assert together[f"{method}_flags"].tolist() == table(rows, method=method)["flags"].tolist()
    assert "no_minor_oxide" in together["forest_flags"][1]
