from itertools import groupby

import numpy as np
import pandas as pd
import pytest

from lithoml import ReadOptions, predict_thermo
from lithoml.errors import InputError

NAMES = ("SiO2", "TiO2", "Al2O3", "FeOt", "MgO", "CaO", "Na2O", "K2O")
TEXTBOOK = [
    ("olivine", (39.5, 0, 0, 15.2, 44.6, 0.3, np.nan, 0)),
    ("olivine", (30.3, 0, 0, 66.5, 2.6, 0.3, 0, 0)),  # fayalite
    ("plagioclase", (51.0, 0, 30.6, 0.6, 0.1, 13.6, 3.7, 0.2)),
    ("plagioclase", (68.0, 0, 19.9, 0, 0, 0.3, 11.5, 0.1)),  # albite
    ("alkali_feldspar", (65.0, np.nan, 19.0, 0.1, np.nan, 0.3, 3.4, 12.0)),
    ("amphibole", (42.5, 2.6, 12.4, 11.8, 14.3, 11.4, 2.4, 0.5)),
    ("amphibole", (48.2, 1.3, 6.8, 13.6, 14.7, 11.3, 1.4, np.nan)),
    ("amphibole", (43.6, 2.7, 12.7, 12.1, 14.7, 11.7, 2.5, np.nan)),  # normalised to 100
    ("amphibole", (57.9, 0, 0.5, 2.1, 23.3, 13.3, 0.1, 0)),  # tremolite
    ("amphibole", (54.5, 0.2, 1.5, 16.9, 22.0, 1.5, 0.3, 0)),  # cummingtonite
    ("orthopyroxene", (53.8, 0.2, 1.4, 17.5, 25.3, 1.5, 0.02, 0)),
    ("clinopyroxene", (52.0, 0.3, 1.2, 18.0, 22.0, 5.8, 0.1, 0)),  # pigeonite
    ("clinopyroxene", (55.5, 0.2, 10.0, 4.0, 9.5, 15.0, 5.6, 0)),  # omphacite
    ("clinopyroxene", (44.0, 3.6, 9.0, 8.4, 11.2, 22.8, 0.5, 0)),  # titanaugite
    ("clinopyroxene", (48.0, 0.3, 0.5, 28.5, 1.5, 19.5, 0.5, 0)),  # hedenbergite
    ("clinopyroxene", (51.0, 0.4, 8.0, 6.0, 21.0, 12.6, 0.8, 0)),  # subcalcic, from the mantle
    ("garnet", (41.0, 0.2, 22.5, 13.0, 16.5, 6.0, 0, 0)),
    ("glass", (50.4, 1.5, 15.2, 10.1, 7.7, 11.6, 2.7, 0.1)),
    ("glass", (47.5, 1.7, 17.0, 10.4, 5.8, 10.6, 3.6, 1.9)),
    ("glass", (73.5, 0.1, 12.0, 1.0, 0.05, 0.6, 3.5, 4.7)),
    ("biotite", (36.5, 4.0, 14.5, 18.0, 12.5, 0, 0.5, 9.0)),
    ("spinel", (0.1, 11.0, 3.0, 79.0, 2.5, 0, 0, 0)),
    ("quartz", (99.6, 0, 0.1, 0, 0, 0, 0, 0)),
    ("other", (51.4, 0, 0.1, 0.2, 0.1, 48.0, 0, 0)),  # wollastonite
    ("other", (27.0, 0, 20.5, 22.0, 17.5, 0, 0, 0)),  # chlorite
    ("other", (46.0, 0, 25.5, 0, 0, 9.5, 4.8, 0)),  # a zeolite
    ("other", (48.5, 0, 33.0, 7.5, 8.8, 0, 0.2, 0)),  # cordierite
    ("other", (45.3, 0, 15.3, 7.9, 22.3, 7.0, 1.8, 0.1)),  # half olivine, half plagioclase
    ("other", (31.0, 4.9, 3.1, 36.0, 10.3, 12.6, 0.2, 0)),  # augite with magnetite
]


def table(rows, **options):
    return predict_thermo(pd.DataFrame(rows), **options).table


def side_by_side(mixed, **crystals):
    means = mixed.groupby("Crystal").mean(numeric_only=True)
    return {f"{o}_{tag}": x for tag, name in crystals.items() for o, x in means.loc[name].items()}


def test_textbook_analyses_get_their_names_and_only_known_ones_an_estimate():
    found = table([dict(zip(NAMES, oxides, strict=True)) for _, oxides in TEXTBOOK], any_rock=True)
    assert found["phase"].tolist() == [name for name, _ in TEXTBOOK]
    alone = found["phase"].isin(["clinopyroxene", "orthopyroxene", "amphibole", "glass"])
    assert found["T_C"].notna().equals(alone)
    assert found["P_kbar"].notna().equals(found["phase"].isin(["clinopyroxene", "amphibole"]))
    assert (found["flags"][~alone] != "").all()


@pytest.mark.parametrize(
    ("file", "phases"),
    [
        ("hornblende_no_K2O.csv", ["amphibole", "amphibole"]),
        ("look_alike_minerals.csv", ["amphibole", "clinopyroxene"]),
    ],
)
def test_amphibole_and_pyroxene_are_told_apart(cases, file, phases):
    assert predict_thermo(cases / file).table["phase"].tolist() == phases


def basanites():
    """A synthetic trend from an alkali basalt to a basanite with a kaersutite's composition."""
    basalt = np.array([48.0, 2.4, 15.5, 10.8, 7.0, 9.8, 3.7, 1.6])
    basanite = np.array([42.5, 3.0, 12.6, 12.1, 13.5, 11.7, 2.8, 1.1])
    return pd.DataFrame(np.linspace(basalt, basanite, 40), columns=NAMES)


def test_no_rock_of_a_trend_gets_an_amphiboles_pressure_once_it_is_called_a_glass():
    assert table(basanites().tail(1))["phase"].tolist() == ["amphibole"]
    for called in (basanites().assign(Phase="glass"), basanites().add_suffix("_Liq")):
        assert set(table(called)["mode"]) == {"liquid"}


def test_between_two_phases_there_is_no_estimate():
    found = table(basanites())
    assert [mode for mode, _ in groupby(found["mode"])][:2] == ["liquid", ""]
    assert found["reason"][found["mode"] == ""].str.contains("could be").all()


def test_normalising_changes_no_estimate_and_missing_minor_oxides_little(mixed):
    oxides, columns = mixed.iloc[:, 3:], ["phase", "P_kbar", "T_C", "T_high"]
    found, normalised = table(oxides), table(oxides.div(oxides.sum(axis=1), axis=0) * 100)
    pd.testing.assert_frame_equal(normalised[columns], found[columns], atol=0.11)
    sparse = table(oxides[found["phase"] != "glass"].drop(columns=["K2O", "MnO", "Cr2O3"]))
    assert sparse["phase"].equals(found["phase"][sparse.index])
    for name, high in (("P_kbar", "P_high"), ("T_C", "T_high")):
        assert ((sparse[name] - found[name]).abs() / (found[high] - found[name])).max() < 0.5


def test_the_usual_indices():
    rows = [(55.49, 0, 0, 0, 18.61, 25.90, 0, 0), (55.55, 0, 28.28, 0, 0, 10.37, 5.73, 0)]
    rows.append((39.19, 0, 0, 18.75, 42.06, 0, 0, 0))
    found = table([dict(zip(NAMES, row, strict=True)) for row in rows])
    indices = found[["Mg_number", "Wo_pct", "En_pct", "Fs_pct", "An_pct"]].fillna(-1)
    expected = [[100, 50, 50, 0, -1], [-1, -1, -1, -1, 50], [80, -1, -1, -1, -1]]
    np.testing.assert_allclose(indices, expected, atol=0.11)


@pytest.mark.parametrize(
    ("crystals", "mode", "has_pressure"),
    [
        ({"Cpx": "shallow-1", "Opx": "shallow-opx1", "Liq": "shallow-glass"}, "cpx-liquid", True),
        ({"Opx": "shallow-opx1", "Liq": "shallow-glass"}, "opx-liquid", True),
        ({"Amp": "middle-amp1", "Plag": "middle-plag1", "Liq": "middle-glass"}, "amp-liquid", True),
        ({"Cpx": "shallow-1", "Opx": "shallow-opx1"}, "cpx-opx", True),
        ({"Cpx": "middle-1", "Amp": "middle-amp1"}, "cpx", True),
        ({"Cpx": "middle-amp1"}, "amp", True),
        ({"Plag": "deep-plag1", "Liq": "deep-glass"}, "plag-liquid", False),
        ({"Ol": "deep-ol1", "Liq": "deep-glass"}, "ol-liquid", False),
        ({"Opx": "shallow-opx1"}, "opx", False),
        ({"Liq": "deep-glass"}, "liquid", False),
    ],
)
def test_a_row_uses_the_best_mode_that_it_can(mixed, crystals, mode, has_pressure):
    result = predict_thermo(pd.DataFrame([side_by_side(mixed, **crystals)]))
    row = result.table.iloc[0]
    assert (row["mode"], row["flags"]) == (mode, "")
    assert 850 < row["T_low"] < row["T_C"] < row["T_high"] < 1320
    assert row[["P_kbar", "P_high", "depth_km"]].notna().tolist() == [has_pressure] * 3
    assert any("gives no pressure" in line for line in result.summary) != has_pressure
    assert (row.get("H2O_low", np.nan) < row.get("H2O_high", np.nan)) == (mode == "plag-liquid")


@pytest.mark.parametrize(
    ("phases", "mode"),
    [
        ("plag", "plag-liquid"),
        ("cpx-opx", "cpx-opx"),
        ("glass", "liquid"),
        ("opx,ol", "opx-liquid"),
    ],
)
def test_phases_chooses_among_a_rows_phases(mixed, phases, mode):
    names = {"Cpx": "1", "Opx": "opx1", "Plag": "plag1", "Liq": "glass"}
    row = side_by_side(mixed, **{tag: f"shallow-{name}" for tag, name in names.items()})
    assert table([row], phases=phases)["mode"].tolist() == [mode]


def test_phases_cpx_refuses_the_other_minerals_by_name(mixed):
    found = table(mixed, phases="cpx")
    assert (found["flags"] == "no_estimate").equals(found["phase"] != "clinopyroxene")
    reasons = dict(zip(found["phase"], found["reason"], strict=True))
    assert reasons["glass"] == "The chosen method, model or phases leave out glass."
    assert reasons["spinel"] == "No method gives an estimate from spinel."
    assert found["T_C"].count() == 45


def test_a_more_calcic_plagioclase_means_a_wetter_melt(mixed):
    rows = [
        side_by_side(mixed, Plag=f"{name}-plag1", Liq="middle-glass")
        for name in ("shallow", "deep")
    ]
    sodic, calcic = table(rows)["H2O_wt"]
    assert calcic > sodic + 1


def test_an_amphiboles_own_water_is_not_its_melts(mixed):
    is_amp, is_glass = (mixed["Crystal"].str.contains(word) for word in ("amp", "glass"))
    water = np.select([is_amp, is_glass], [2 + mixed["TiO2"] / 100, 4.0], np.nan)
    used = table(mixed.assign(H2O=water))["H2O_used"]
    assert used.notna().equals(is_glass)
    assert "H2O_used" not in table(mixed.assign(H2O=water)[is_amp])


def test_a_host_under_any_tag_is_named_by_its_chemistry(cases):
    assert set(predict_thermo(cases / "host_and_inclusion.csv").table["mode"]) == {"cpx-liquid"}


def test_a_workbook_gives_its_clinopyroxenes_and_names_its_other_sheets(mixed, tmp_path):
    with pd.ExcelWriter(tmp_path / "probe.xlsx") as book:
        mixed[mixed["Crystal"].str.contains("amp")].to_excel(book, sheet_name="Hbl", index=False)
        mixed.head(45).to_excel(book, sheet_name="Px", index=False)
    result = predict_thermo(tmp_path / "probe.xlsx")
    assert set(result.table["mode"]) == {"cpx"}
    assert any("'Hbl' (amphibole)" in note for note in result.notes)
    for options in ({"phases": "amp"}, {"reading": ReadOptions(sheet="Hbl")}):
        assert set(predict_thermo(tmp_path / "probe.xlsx", **options).table["mode"]) == {"amp"}


def test_a_column_that_one_phase_lacks_costs_only_that_phase(mixed):
    is_glass = mixed["Crystal"].str.contains("glass")
    mostly_glass = pd.concat([mixed.head(2), *[mixed[is_glass]] * 3]).drop(columns="K2O")
    result = predict_thermo(mostly_glass)
    assert result.table["T_C"].count() == 2
    assert "K2O is empty" in " ".join(result.doubts)


@pytest.mark.parametrize("oxide", NAMES[:-1])
def test_a_table_of_clinopyroxenes_that_lacks_a_column_says_which(crystals, oxide):
    with pytest.raises(InputError, match=f"has no {oxide} for"):
        predict_thermo(crystals.drop(columns=oxide))
