import pandas as pd
import pytest

from lithoml import ReadOptions, predict_thermo
from lithoml.datasets.download import fetch_dataset
from lithoml.errors import InputError

RESULTS = ["P_kbar", "P_low", "P_high", "T_C", "T_low", "T_high"]


def table(rows, **options):
    return predict_thermo(pd.DataFrame(rows), **options).table


def test_only_a_crystals_own_melt_is_used(cases):
    found = predict_thermo(cases / "wrong_melt.csv").table
    assert found["mode"].tolist() == ["cpx-liquid", "cpx", "cpx", "cpx"]
    assert [flags.split(";")[-1] for flags in found["flags"]] == [
        *("", "pair_rejected", "pair_rejected", "no_liquid")
    ]
    alone = predict_thermo(cases / "wrong_melt.csv", liquid=False).table
    assert found[RESULTS][1:].equals(alone[RESULTS][1:])


def test_a_marginal_pair_is_flagged_and_used(pair):
    rows = [pair, pair | {"MgO_Liq": 4.6}]
    assert table(rows)["flags"].tolist() == ["", ""]
    strict = table(rows, kd_limit=0.04)
    assert strict["flags"].tolist() == ["", "disequilibrium"]
    assert strict["failed_test"].tolist() == ["", "Kd"]
    assert strict["mode"].tolist() == ["cpx-liquid"] * 2
    assert strict["delta_Kd"][1] < -0.04


def test_an_olivine_with_a_foreign_melt_gets_no_estimate(liquid):
    melt = {f"{oxide}_Liq": value for oxide, value in liquid.items()}
    own, foreign = (39.2, 18.5, 42.0), (35.8, 36.5, 27.4)
    rows = [
        melt | dict(zip(("SiO2_Ol", "FeO_Ol", "MgO_Ol"), x, strict=True)) for x in (own, foreign)
    ]
    found = table(rows)
    assert found["flags"].tolist() == ["", "no_estimate;pair_rejected"]
    assert found["T_C"].notna().tolist() == [True, False]


def test_melts_are_matched_by_equilibrium(cpx, liquid, pair):
    evolved = liquid | {"MgO": 1.5, "CaO": 5.0, "SiO2": 61}
    melts = pd.DataFrame([{"Sample": "evolved", **evolved}, {"Sample": "parent", **liquid}])
    stranger = cpx | {"SiO2": 49.0, "Al2O3": 1.0, "FeOt": 24.0, "MgO": 4.5, "CaO": 20.0}
    result = predict_thermo(pd.DataFrame([cpx, stranger]), melts=melts, h2o=3.8)
    found = result.table
    assert found["n_melts"].tolist() == [1, 0]
    assert found["best_melt"].tolist() == ["parent", ""]
    alone, paired = (table([row], h2o=3.8) for row in (cpx, pair))
    assert (found["T_C"][0] - alone["T_C"][0]) * (paired["T_C"][0] - found["T_C"][0]) > 0
    vouched = table([cpx | {"Lava": "a"}], melts=melts.assign(Lava="a"), within="Lava", h2o=3.8)
    assert vouched[RESULTS].equals(paired[RESULTS])
    assert "no_matching_melt" in found["flags"][1]
    assert found.loc[1, ["mode", "nearest_melt", "failed_test"]].tolist() == [
        "cpx",
        "evolved",
        "Kd",
    ]
    assert found["failed_by"][1] > 0.1
    assert (
        result.tables["Matched pairs"]["delta_Kd"].tolist()
        == table([pair], h2o=3.8)["delta_Kd"].tolist()
    )


def test_in_the_crystals_own_file_only_the_glass_is_a_melt(cases):
    file = cases / "mixed_phases.csv"
    result = predict_thermo(file, melts=file)
    assert set(result.tables["Matched pairs"]["melt"]) <= {"glass_1"}
    assert set(result.table["best_melt"]) | set(result.table["nearest_melt"]) == {"", "glass_1"}
    assert result.table["mode"].iloc[-1] == "liquid"


def test_within_keeps_each_crystal_to_the_melts_of_its_sample(mixed):
    result = predict_thermo(mixed, within="Population")
    pairs = result.tables["Matched pairs"]
    assert set(pairs["mode"]) == {f"{tag}-liquid" for tag in ("cpx", "opx", "amp", "plag", "ol")}
    assert pairs["crystal"].str.split("-").str[0].equals(pairs["melt"].str.split("-").str[0])
    assert result.table.equals(predict_thermo(mixed, melts=mixed, within="Population").table)
    lonely = table(mixed[mixed["Crystal"] != "deep-glass"], within="Population").head(15)
    assert set(lonely["mode"] + " " + lonely["flags"] + lonely["nearest_melt"]) == {"cpx no_liquid"}


def test_too_many_pairs_are_refused_with_the_mend(mixed, monkeypatch):
    monkeypatch.setattr("lithoml.thermo.matching.MAX_PAIRS", 200)
    with pytest.raises(InputError, match="`within=`"):
        predict_thermo(mixed, melts=mixed)


def test_samples_without_a_melt_are_named(mixed):
    is_glass = mixed["Crystal"].str.contains("glass")
    slipped = mixed.assign(Population=mixed["Population"].mask(is_glass, "Synthetic deep"))
    assert "'Synthetic middle'" in predict_thermo(slipped, within="Population").notes[-1]
    with pytest.raises(InputError, match="No melt has a value in Site"):
        predict_thermo(mixed.assign(Site=""), within="Site")


@pytest.mark.real_data
def test_of_many_melts_the_best_fits_every_test_well():
    path, crystals = fetch_dataset("galapagos_cpx_and_melts"), ReadOptions(sheet="Cpxs")
    result = predict_thermo(path, reading=crystals, melts_sheet="Melts", h2o=0.5, any_rock=True)
    best = result.tables["Matched pairs"].groupby("crystal").first()
    assert len(best) == 78
    assert best["delta_Kd"].abs().max() < 0.08


def test_melts_of_one_name_are_told_apart_by_their_rows(cpx, liquid, tmp_path):
    evolved = liquid | {"MgO": 1.5, "CaO": 5.0, "SiO2": 61}
    path = tmp_path / "melts.csv"
    pd.DataFrame([evolved, liquid]).assign(Sample="lava").to_csv(path, index=False)
    assert table([cpx], melts=path)["best_melt"].tolist() == ["lava (row 3)"]


PICRITE = {"SiO2": 43.9, "TiO2": 2.3, "Al2O3": 11.6, "FeOt": 11.9, "MnO": 0.18, "MgO": 13.2} | {
    "CaO": 11.0,
    "Na2O": 2.5,
    "K2O": 0.9,
    "P2O5": 0.5,
}


def test_a_loss_on_ignition_tells_a_rock_from_an_amphibole():
    assert table([PICRITE])["phase"].tolist() == ["amphibole"]
    assert table([PICRITE | {"LOI": 1.6}])["phase"].tolist() == ["glass"]


def test_a_list_of_melts_keeps_a_rock_that_resembles_an_amphibole(cpx, liquid):
    melts = pd.DataFrame([liquid | {"Site": "A"}, PICRITE | {"Site": "B"}])
    result = predict_thermo(pd.DataFrame([cpx | {"Site": "B"}]), melts=melts, within="Site")
    assert [note for note in result.notes if "usable" in note or "left out" in note] == []
    assert result.table.loc[0, ["best_melt", "nearest_melt"]].fillna("").sum() != ""


def test_the_bound_water_of_a_rock_is_not_the_magmas(cpx, liquid):
    altered = pd.DataFrame([liquid | {"H2O+": 2.5}])
    for result in (predict_thermo(altered), predict_thermo(pd.DataFrame([cpx]), melts=altered)):
        assert "H2O_used" not in result.table
        assert any("'H2O+' is no measurement" in note for note in result.notes)
    assert table([liquid | {"H2O": 2.5}])["H2O_used"].tolist() == [2.5]


def test_melts_of_the_same_magmas_are_trusted_but_their_interval_allows_for_the_choice(
    cpx, liquid, pair
):
    paired, matched = table([pair]), table([cpx], melts=pd.DataFrame([liquid]), own_melts=True)
    assert matched["T_C"].equals(paired["T_C"])
    assert matched["T_high"][0] > paired["T_high"][0] + 5
