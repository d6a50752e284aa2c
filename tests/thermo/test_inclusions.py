import numpy as np
import pandas as pd
import pytest

from lithoml import ReadOptions, predict_thermo, train_thermo, validate_thermo


@pytest.fixture
def inclusions(liquid):
    def made(**volatiles):
        return pd.DataFrame(volatiles).assign(**{k: 0.97 * v for k, v in liquid.items()})

    return made


def pressures(table, **options):
    return predict_thermo(table, **options).table["P_sat_kbar"]


def test_the_pressure_rises_with_both_volatiles_and_is_zero_when_degassed(inclusions):
    found = predict_thermo(inclusions(H2O=[0, 1, 3, 3, 3], CO2_ppm=[0, 0, 0, 300, 1500])).table
    assert found["P_sat_kbar"][0] == 0
    assert (found["P_sat_kbar"].diff()[1:] > 0).all()
    assert 0.7 < found["P_sat_kbar"][2] < 1.2  # a basalt holds about 3 wt% at 1 kbar
    assert found[1:].eval("P_sat_low < P_sat_kbar < P_sat_high").all()
    assert found["depth_sat_km"].tolist() == pytest.approx(3.775 * found["P_sat_kbar"], abs=0.01)


def test_where_it_has_no_skill_it_gives_only_a_bound(inclusions):
    result = predict_thermo(inclusions(H2O=[2.0] * 8, CO2_ppm=15_000))
    assert result.table[["P_sat_kbar", "P_sat_high", "depth_sat_km"]].isna().all(axis=None)
    assert result.table["P_sat_low"].between(4, 7).all()
    assert result.table["flags"].str.contains("deeper_than").all()
    assert "trapped at over" in result.answer[0]


def test_an_empty_co2_is_unknown_and_a_negative_one_is_none(inclusions):
    found = pressures(inclusions(H2O=3, CO2_ppm=[np.nan, -4, 0, 250]))
    assert np.isnan(found[0])
    assert found[1] == found[2] < found[3]


@pytest.mark.parametrize(
    ("header", "value", "guess"),
    [("CO2", 0.03, "wt%"), ("CO2", 300, "ppm"), ("CO2 (wt%)", 0.03, ""), ("CO2_Liq_ppm", 300, "")],
)
def test_the_unit_of_co2_is_never_guessed_in_silence(inclusions, header, value, guess):
    result = predict_thermo(inclusions(H2O=[3.0], **{header: value}))
    assert result.table["P_sat_kbar"].equals(pressures(inclusions(H2O=[3.0], CO2_ppm=300)))
    assert any(f"was read as {guess}" in doubt for doubt in result.doubts) == bool(guess)


def test_several_columns_of_co2_wait_for_a_choice(inclusions):
    columns = {"CO2 glass (ppm)": 300, "CO2 total (ppm)": 1400, "CO2 density": 0.2}
    table = inclusions(H2O=[3.0], **columns)
    undecided = predict_thermo(table)
    assert "P_sat_kbar" not in undecided.table
    assert "'CO2 glass (ppm)'" in undecided.doubts[0]
    assert "density" not in undecided.doubts[0]
    glass, total = (predict_thermo(table, co2=name) for name in list(columns)[:2])
    assert total.table["P_sat_kbar"][0] > 1.5 * glass.table["P_sat_kbar"][0]
    assert ["bubble" in " ".join(each.doubts) for each in (glass, total)] == [True, False]


def test_only_measured_water_gives_a_pressure(inclusions):
    assumed = predict_thermo(inclusions(CO2_ppm=[300.0]), h2o=3)
    assert "P_sat_kbar" not in assumed.table
    assert "no glass has a measured H2O" in assumed.doubts[0]
    by_difference = inclusions(CO2_ppm=[300.0], **{"H2O (by diff.)": 3})
    assert "P_sat_kbar" not in predict_thermo(by_difference).table
    several = inclusions(CO2_ppm=[300.0], H2O_FTIR=2.0, H2O_SIMS=4.0)
    assert "from 'H2O_FTIR', or else 'H2O_SIMS'" in predict_thermo(several).doubts[0]
    corrected = inclusions(CO2_ppm=[300.0], H2O=3.0, H2O_PEC=2.7)
    assert "each row's was taken from 'H2O'." in predict_thermo(corrected).doubts[0]
    assert pressures(corrected, h2o_column="H2O_PEC")[0] < pressures(corrected)[0]
    assert pressures(several, h2o_column="H2O_SIMS")[0] > pressures(several)[0]


def test_inclusions_are_averaged_and_compared(inclusions):
    table = inclusions(H2O=3, CO2_ppm=[40, 50, 60, 2400, 2500, 2600], Unit=list("aaabbb"))
    assert pressures(table, by="Unit").tolist() == pressures(table)[[1, 4]].tolist()
    result = predict_thermo(table, compare="Unit")
    assert result.tables["Contrasts"].set_index("mode").loc["saturation", "delta_P_high"] < 0
    assert "“b” is deeper than “a”" in result.answer[0]


def test_an_inclusion_keeps_its_pressure_beside_a_host_that_it_does_not_fit(inclusions):
    table = inclusions(H2O=[3.0], CO2_ppm=300)
    hosted = predict_thermo(table.assign(SiO2_Ol=35.8, FeO_Ol=36.5, MgO_Ol=27.4)).table
    assert hosted["P_sat_kbar"].equals(pressures(table))
    assert hosted["flags"][0] == "pair_rejected"


def test_every_sheet_of_a_workbook_in_one_run(mixed, inclusions, tmp_path):
    path = tmp_path / "probe.xlsx"
    kinds = mixed["Crystal"].str.extract("-([a-z]+)")[0].fillna("cpx")
    trapped = inclusions(Sample=list("abcd"), H2O=3, CO2_ppm=[100, 300, 500, 900])
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Notes": ["Synthetic"]}).to_excel(book, sheet_name="About", index=False)
        for kind, rows in mixed.groupby(kinds, sort=False):
            rows.to_excel(book, sheet_name=kind, index=False)
        trapped.to_excel(book, sheet_name="Inclusions", index=False)
    options = {"within": "Population", "h2o": 3}
    result = predict_thermo(path, reading=ReadOptions(sheet="all"), **options)
    found = result.table.set_index("Sample")
    expected = predict_thermo(mixed, **options).table.set_index("Sample")
    assert found["T_C"][expected.index].equals(expected["T_C"])
    assert set(found.dropna(subset="P_sat_kbar")["Sheet"]) == {"Inclusions"}
    figures = {figure.name: figure for figure in result.figures}
    for name in ("tas", "feldspar_ternary", "amphibole_classification", "rhodes", "quadrilateral"):
        assert figures[name].to_matplotlib().axes[0].collections
    legend = [text.get_text() for text in result.figures[0].to_matplotlib().legends[0].texts]
    assert "Inclusions (a minimum)" in legend


def test_a_laboratorys_own_runs_teach_the_pressure(inclusions):
    rng = np.random.default_rng(0)
    runs = inclusions(H2O=rng.uniform(0.5, 5, 90), CO2_ppm=rng.uniform(0, 900, 90))
    runs["SiO2"] += rng.normal(0, 1, 90)
    truth = 1.5 * pressures(runs) * rng.lognormal(0, 0.05, 90)
    trained = train_thermo(runs.assign(P_kbar=truth, T_C=1200, Study=list("abcdef") * 15), jobs=1)
    assert trained.card["saturation"]["median_error"] < 6
    found = predict_thermo(runs, model=trained.model).table
    assert (found["P_sat_kbar"] / truth).median() == pytest.approx(1, abs=0.03)


@pytest.mark.real_data
def test_oxides_under_the_wrong_headers_get_no_answer(data_dir):
    found = predict_thermo(data_dir / "thermo" / "rhyolite_inclusions_swapped.xlsx").table
    swapped = found["CITATION"].str.startswith("Myers")
    assert found[swapped].filter(regex="^(P_|T_C)").isna().all(axis=None)
    assert found["T_C"][~swapped].notna().all()


@pytest.mark.real_data
def test_the_pressure_holds_on_unseen_studies():
    scores = validate_thermo(methods="saturation", repeats=1, jobs=1).table.iloc[0]
    assert scores["median_error"] < 17
    assert 87 <= scores["coverage"] <= 95


def test_a_rocks_carbonate_and_a_templates_zeros_give_no_pressure(inclusions, pair):
    for table in (
        inclusions(H2O=[2.0], CO2=0.4, LOI=np.nan),
        pd.DataFrame([pair | {"H2O_Liq": 3.0, "CO2_Liq": 0}]),
    ):
        assert "P_sat_kbar" not in predict_thermo(table).table


RHYOLITE = {"SiO2": 77.3, "TiO2": 0.08, "Al2O3": 12.6, "FeO": 0.7, "MgO": 0.03, "CaO": 0.45}
RHYOLITE |= {"Na2O": 3.9, "K2O": 4.8, "H2Ot": 5.5}


def rhyolite_pressures(columns, **options):
    return predict_thermo(pd.DataFrame(RHYOLITE | columns), **options).table["P_sat_kbar"]


def test_co2_below_detection_is_zero_but_not_determined_is_unknown():
    pressures = rhyolite_pressures({"CO2 ppm": ["0", "b.d.l.", "<20", "n.d."]})
    assert pressures[:3].nunique(dropna=False) == 1 and pressures.isna().tolist()[2:] == [0, 1]


def test_molecular_water_makes_no_whole_rock_and_carbon_is_converted():
    plain = rhyolite_pressures({"CO2 ppm": [366.4]})[0]
    assert rhyolite_pressures({"CO2 ppm": [366.4], "H2Om": [3.7]})[0] == plain
    assert rhyolite_pressures({"C ppm": [100]}, co2="C ppm")[0] == pytest.approx(plain, abs=0.01)


def test_pressures_that_are_withheld_are_not_compared():
    glasses = pd.DataFrame(RHYOLITE | {"Unit": [*"aabb"], "CO2 ppm": [100, 200, 30000, 40000]})
    assert "saturation" not in set(
        predict_thermo(glasses, compare="Unit").tables["Contrasts"]["mode"]
    )
