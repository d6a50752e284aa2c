"""A confirmed reading is never wrong, and most right readings are confirmed."""

import runpy
from pathlib import Path

import pandas as pd
import pytest

from lithoml import InputError, inspect_table, read_table, regress

HERE = Path(__file__).parent
CASES = HERE / "cases"
dresses = runpy.run_path(str(HERE / "dresses.py"))


def outcomes(wardrobe, seeds, folder):
    for seed in seeds:
        sheet, worn = dresses["dressed"](seed, wardrobe)
        try:
            table = read_table(sheet.save(folder))
        except InputError:
            yield seed, worn, False, False
        else:
            yield seed, worn, dresses["is_right"](table, sheet), table.confirmed


def test_dressed_tables(tmp_path):
    wardrobe = dresses["LATER_DRESSES"] + dresses["DRESSES"]
    found = pd.DataFrame(
        outcomes(wardrobe, range(300), tmp_path), columns=["seed", "worn", "right", "confirmed"]
    )
    assert found.query("confirmed and not right")["worn"].tolist() == []
    assert found["right"].mean() > 0.8 and found.query("right")["confirmed"].mean() > 0.8


@pytest.mark.parametrize(
    ("name", "samples", "cells"),
    [
        ("methods_sheet_first.xlsx", 6, {(0, "La"): 4.1}),
        ("two_manganese_oxides.csv", 4, {(3, "Mn2O3"): 14, (3, "MnO"): None, (0, "Mn2O3"): None}),
        ("iron_by_valence.csv", 3, {(0, "FeOt"): 10.70, (1, "FeOt"): 10.30, (2, "FeOt"): 11.40}),
        ("long_repeat_gap.csv", 4, {(0, "TiO2"): None, (1, "TiO2"): 0.46}),
        ("packed_headings.txt", 4, {(0, "Si"): 187100, (0, "Y"): -18230}),
        ("side_calculation.csv", 3, {(2, "SiO2"): 66.1}),
        ("normalised_suffix.csv", 3, {(0, "SiO2"): 50.2, (0, "FeOt"): 9.3}),
        ("value_comma_error.csv", 5, {(0, "La"): 4.12, (0, "Sr"): 151}),
        ("unnamed_id.csv", 4, {(0, "sample"): "POT-11"}),
    ],
)
def test_what_the_chemistry_vouches_for_is_read(name, samples, cells):
    clean = inspect_table(CASES / name).table
    assert len(clean) == samples
    for place, cell in cells.items():
        assert (
            pd.isna(clean.loc[place])
            if cell is None
            else clean.loc[place] == pytest.approx(cell, abs=0.01)
        )


@pytest.mark.parametrize("name", ["cations_with_phase.csv", "line_areas.csv", "zscored.csv"])
def test_what_only_looks_like_chemistry_stays_a_number_and_a_correction_is_offered(name):
    table = read_table(CASES / name)
    assert not table.phases and not table.confirmed and "`read_as='" in table.doubts[0]


def test_an_oxide_under_an_unknown_name_leaves_the_reading_unconfirmed():
    names = ["SiO2", "TiO2", "Al2O3", "FeO", "MgO", "CaO", "Натрий", "K2O"]
    rocks = pd.DataFrame([[55.2, 1.1, 16.4, 7.9, 5.5, 7.5, 3.6 + x, 1.6] for x in (0, 0.1, 0.2)])
    assert "'Натрий' would complete" in read_table(rocks.set_axis(names, axis=1)).doubts[0]


def test_an_unconfirmed_reading_is_the_first_caveat_and_scores_are_no_limits():
    result = regress(CASES / "zscored.csv", "Depth_km", group="Site", models="linear", jobs=1)
    assert result.caveats[0].startswith("The reading is not confirmed") and result.card["r2"] > 0.4


def test_a_repeated_header_is_named():
    assert "Sr (2): not used" in " ".join(read_table(CASES / "repeated_header.csv").notes)


def test_a_written_file_gives_the_unit_of_what_was_converted(tmp_path):
    result = inspect_table(pd.DataFrame({"Si ppm": [230000], "S (%)": [0.04], "Sr ppm": [300]}))
    result.save(tmp_path / "clean.csv")
    assert list(result.table) == ["sample", "SiO2", "Si", "S", "Sr"]
    assert list(pd.read_csv(tmp_path / "clean.csv")) == [
        "sample",
        "SiO2 (wt%)",
        "Si",
        "S (ppm)",
        "Sr",
    ]


def test_one_form_of_an_element_is_not_filled_from_another(read):
    table = read("Sample,TiO2,Ti ppm\nA,1.0,6000\nB,,9000\n")
    assert table.analyte("TiO2").reported.tolist() == [True, False]
