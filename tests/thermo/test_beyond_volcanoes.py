"""Inputs on which an estimate would be confidently wrong."""

import numpy as np
import pandas as pd
import pytest

from lithoml import predict_thermo
from lithoml.datasets.download import fetch_dataset
from lithoml.errors import InputError

ANSWER = ["phase", "P_kbar", "P_high", "T_C", "T_high", "mode", "flags", "reason"]


@pytest.mark.parametrize("file", ["mantle_and_eclogite", "peridotite_pyroxenes"])
def test_crystals_that_no_magma_grew_get_a_reason_and_no_estimate(cases, file):
    result = predict_thermo(cases / f"{file}.csv")
    assert result.table[["P_kbar", "T_C"]].isna().all(axis=None)
    assert set(result.table["flags"]) == {"no_estimate"}
    assert result.table["reason"].str.contains("nimis-taylor or brey-kohler").all()
    assert "no magma grew" in result.answer[1]
    assert predict_thermo(cases / f"{file}.csv", any_rock=True).table["T_C"].notna().all()


def test_a_melt_in_its_row_shows_that_a_magma_grew_a_crystal():
    names = ("SiO2", "TiO2", "Al2O3", "FeO", "MgO", "CaO", "Na2O", "K2O")
    diopside = dict(zip(names, (53.6, 0.1, 2.4, 2.4, 17.9, 22.6, 0.3, 0), strict=True))
    melt = dict(zip(names, (54.5, 0.5, 15.0, 6.2, 10.2, 10.2, 2.6, 0.6), strict=True))
    pair = diopside | {f"{oxide}_Liq": value for oxide, value in melt.items()}
    assert predict_thermo(pd.DataFrame([diopside, pair])).table["mode"].tolist() == [
        "",
        "cpx-liquid",
    ]


def test_a_granites_hornblende_is_cold(cases):
    granodiorite = predict_thermo(cases / "cold_hornblende.csv").table.iloc[0]
    assert granodiorite["T_low"] < 720 < granodiorite["T_C"] < 790


@pytest.mark.real_data
def test_plutons_that_were_never_learned_are_covered():
    plutons = pd.read_csv(fetch_dataset("mutch2016_amphibole")).iloc[:, 1:21]
    plutons = plutons[plutons["Reference"].str.contains("Ague|Zen")]
    found, truth = predict_thermo(plutons).table, plutons["T_C"]
    assert abs((found["T_C"] - truth).mean()) < 45
    assert truth.between(found["T_low"], found["T_high"]).mean() >= 0.8


def test_another_volcanos_melts_hardly_move_a_crystal(cases):
    def answer(crystal, melts=None):
        melts = melts and cases / f"{melts}.csv"
        return predict_thermo(cases / f"{crystal}.csv", melts=melts).table.iloc[0]

    foreign = answer("augite", "arc_melts")
    assert foreign["T_low"] < answer("augite", "tholeiite")["T_C"] < foreign["T_high"]
    assert abs(answer("hornblende", "tholeiite")["depth_km"] - answer("hornblende")["depth_km"]) < 3


def test_a_glass_that_is_listed_twice_counts_once(mixed):
    twice = pd.concat([mixed, *[mixed[mixed["Crystal"].str.contains("glass")].iloc[::3]] * 2])
    once, again = (predict_thermo(x, within="Population").table for x in (mixed, twice))
    assert again[ANSWER].head(len(mixed)).equals(once[ANSWER])


def test_what_may_be_amphibole_or_glass_gets_no_estimate_until_the_user_says(cases):
    reacted = predict_thermo(cases / "reacted_amphibole.csv").table
    assert reacted["T_C"].notna().tolist() == [False, True]
    glasses = pd.read_csv(cases / "magnesian_glass.csv")
    found = predict_thermo(glasses).table
    assert found["reason"][:2].str.contains("could be amphibole or glass").all()
    assert found["T_C"][:2].isna().all()
    assert (predict_thermo(glasses.assign(Phase="Glass")).table["T_C"] > 1100).all()


def test_a_row_is_answered_alike_alone_and_in_any_table(cases, mixed):
    names = ("magnesian_glass", "reacted_amphibole", "mantle_and_eclogite", "cold_hornblende")
    rows = pd.concat([pd.read_csv(cases / f"{name}.csv") for name in names])
    rows = pd.concat([rows.rename(columns={"FeO": "FeOt"}), mixed[::12]], ignore_index=True)
    rows = rows[mixed.columns[3:]].assign(H2O=np.resize([2.0, 2.1, 0.05, 4, np.nan], len(rows)))
    alone = pd.concat(predict_thermo(rows.iloc[[row]]).table for row in rows.index)
    pd.testing.assert_frame_equal(alone[ANSWER], predict_thermo(rows).table[ANSWER])


@pytest.mark.parametrize("header", ["H2O (by diff.)", "H2O"])
def test_a_degassed_shards_water_is_not_the_magmas(cases, header):
    shard = pd.read_csv(cases / "water_by_difference.csv").rename(
        columns={"H2O (by diff.)": header}
    )
    row = predict_thermo(shard).table.iloc[0]
    assert row["T_low"] < 880 < row["T_high"]
    assert row["flags"] == "water_not_used"
    assert predict_thermo(shard, h2o_column=header).table["H2O_used"][0] == 0.2


def test_water_by_difference_is_no_measurement(liquid):
    result = predict_thermo(pd.DataFrame([liquid | {"H2O (by diff.)": 3.5}]))
    assert "H2O_used" not in result.table
    assert "is no measurement" in result.doubts[0]


def test_groups_are_compared_on_the_inputs_that_both_have(cases, mixed):
    (row,) = (
        predict_thermo(cases / "compare_water.csv", compare="Zone").tables["Contrasts"].itertuples()
    )
    assert (row.delta_P, row.delta_T, row.water_used) == (0, 0, False)
    deep = mixed[mixed["Crystal"].str.fullmatch(r"deep-(\d|glass)")]
    both = pd.concat([deep, deep.head(15).assign(Population="No glass")])
    contrasts = predict_thermo(both, within="Population", compare="Population").tables["Contrasts"]
    assert contrasts[["mode", "delta_P", "delta_T"]].to_numpy().tolist() == [["cpx", 0, 0]]


def test_unsound_rows_are_not_compared(cases):
    result = predict_thermo(cases / "compare_no_sodium.csv", compare="Zone")
    assert result.tables["Contrasts"].empty
    assert "cannot be compared" in result.answer[0]


@pytest.mark.parametrize("file", ["compare_case", "compare_blanks"])
def test_spellings_and_blanks_make_no_groups(cases, file):
    contrasts = predict_thermo(cases / f"{file}.csv", compare="Zone").tables["Contrasts"]
    assert contrasts[["first", "second"]].map(str.lower).to_numpy().tolist() == [["core", "rim"]]
    assert file == "compare_case" or contrasts[["n_first", "n_second"]].sum().tolist() == [5, 5]


def test_compare_picks_its_groups(crystals):
    zoned = crystals.assign(Zone=["Core", "mantle", "Rim"] * 15)
    contrasts = predict_thermo(zoned, compare="Zone=rim,core").tables["Contrasts"]
    assert contrasts[["first", "second"]].to_numpy().tolist() == [["Rim", "Core"]]
    assert (
        predict_thermo(zoned, compare="Zone")
        .answer[0]
        .startswith(("“Core” and “Rim”", "“Rim” and"))
    )
    with pytest.raises(InputError, match="no group 'edge'; there are Core"):
        predict_thermo(zoned, compare="Zone=core,edge")


def test_of_several_blocks_of_oxides_the_one_used_is_named(liquid):
    corrected = {f"{oxide} (PEC)": 0.98 * value for oxide, value in liquid.items()}
    (doubt, *_) = predict_thermo(pd.DataFrame([liquid | corrected])).doubts
    assert "beside 'SiO2' were used, and not those beside 'SiO2 (PEC)'" in doubt
