from math import nan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lithoml.io.tables import check_table, clean_table, read_table, unreadable_cells
from lithoml.io.tables.words.cell_values import Kind, read_cell


def approx(expected):
    return pytest.approx(expected, rel=1e-3, nan_ok=True)


@pytest.mark.parametrize(
    ("text", "kind", "number"),
    [
        ("48.4", Kind.NUMBER, 48.4),
        ("−1.5e-2", Kind.NUMBER, -0.015),
        ("４８．４", Kind.NUMBER, 48.4),
        ("1 234,5", Kind.NUMBER, 1234.5),
        *[
            (t, Kind.ANNOTATED, 48.4)
            for t in ("48.4(1)", "48.4 ± 0.1", "48,4+/-2", "48.4*", "48.4%")
        ],
        *[(t, Kind.BELOW, 0.01) for t in ("<0.01", "< 0,01", "≤.01", "<LOD: 0.01")],
        *[(t, Kind.BELOW, nan) for t in ("b.d.l.", "BDL", "n.d.", "<LOD", "< d.l.", "tr")],
        *[(t, Kind.BELOW, nan) for t in ("≤ DL", "<LQ", "bql", "bdl*", "<NWG")],
        (">10000", Kind.ABOVE, 10000),
        *[(t, Kind.MISSING, nan) for t in ("-", "–", "n.a.", "N/A", "NaN", "Not analyzed")],
        *[
            (t, Kind.WORDS, nan)
            for t in ("0..30", "inf", "1e999", "12a", "2002-03", "1_0", "#REF!")
        ],
    ],
)
def test_cells(text, kind, number):
    assert read_cell(text)[:2] == (kind, approx(number))


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_printed_number_is_read_back(number):
    assert read_cell(repr(number))[:2] == (Kind.NUMBER, number)


@given(st.text("0123456789.,<>-+e ()±%'", max_size=12))
def test_no_cell_is_infinite_or_a_number_without_digits(text):
    reading = read_cell(text)
    assert not np.isinf(reading.number)
    assert np.isnan(reading.number) or any(map(str.isdigit, text))


def test_below_detection_stays_distinct_from_not_measured(read):
    table = read("Sample,Ni\nA,<5\nB,bdl\nC,-\nD,-9999\nE,-2\nF,>1000\nG,what\nH,0\n")
    nickel = table.analyte("Ni")
    assert nickel.values == approx([5, nan, nan, nan, 2, 1000, nan, 0])
    assert np.flatnonzero(nickel.below).tolist() == [0, 1, 4]
    assert np.flatnonzero(nickel.above).tolist() == [5]
    assert [(c.row, c.column, c.text) for c in unreadable_cells(table)] == [(8, "Ni", "what")]
    assert table.frame["Ni"].tolist() == ["<5", "bdl", "-", -9999, -2, ">1000", "what", 0]
    cleaned = clean_table(table)["Ni"].fillna("").tolist()
    assert cleaned == ["<5", "<DL", "", "", "<2", ">1000", "", 0]


def test_some_negatives_are_real(read):
    text = "Sample,Lat,LOI,d18O,MnO\nA,-33.5,-0.2,-4.1,-0.01\n"
    row = clean_table(read(text)).iloc[0]
    assert row[["Lat", "LOI", "d18O", "MnO"]].tolist() == [-33.5, -0.2, -4.1, "<0.01"]
    assert read(text, keep_negatives=True).analyte("MnO").values.tolist() == [-0.01]


def test_the_user_can_name_what_is_missing(read):
    nickel = read("Sample,Ni\nA,N.D.\nB,0.0\nC,4\n", missing=["n.d.", "0"]).analyte("Ni")
    assert nickel.reported.tolist() == [False, False, True]


def test_handheld_xrf_gives_units_by_row_and_zeros_for_non_detects(read):
    table = read(
        "Reading #,Units,Fe,Fe Error,Co,Co Error\n1,ppm,53722,150,0,128\n2,%,5.1,0.1,0,0\n"
    )
    assert table.analyte("Fe").values == approx([53722, 51000])
    assert table.analyte("Co").below.tolist() == [True, False]


def test_units_and_forms_are_converted(read):
    table = read(
        "Sample,Ti_ppm,K (%),Cr2O3,Au ppb,Cu,Cu %\nA,5993,1,0.1,20,>10000,1.5\nB,,,,,2%,\n"
    )
    first = {name: table.analyte(name).values[0] for name in ("TiO2", "K2O", "Cr", "Au", "Cu")}
    assert first == approx({"TiO2": 1.0, "K2O": 1.2046, "Cr": 684.2, "Au": 0.02, "Cu": 15000})
    assert table.analyte("Cu").values[1] == 20000
    assert table.analyte("SiO2") is None


@pytest.mark.parametrize(
    ("text", "name", "unit"),
    [
        ("SiO2,Cl,Sr\n50,0.12,300", "Cl", "wt%"),
        ("SiO2,Cl,Sr\n50,1200,300", "Cl", "ppm"),
        ("MnO,Mn,Sr\n0.13,0.1,300", "Mn", "wt%"),
        ("SiO2,P2O5\n50,2500", "P2O5", "ppm"),
        ("Fe,Cu,S\n30.5,34.4,35", "Cu", "wt%"),
        ("Al,Fe,Ca,Ti,Sr\n8.1,5.2,3.3,0.4,30", "Ti", "wt%"),
        ("Al,Fe,Ca,Ti,Sr\n8.1,5.2,3.3,0.4,30", "Sr", "ppm"),
        ("Al,Fe,Ca\n81000,52000,90", "Ca", "ppm"),
    ],
)
def test_a_missing_unit_is_taken_from_the_numbers(read, text, name, unit):
    column = read(text + "\n").column(name)
    assert (column.unit, column.unit_assumed) == (unit, True)


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        ("FeO", "9"),
        ("FeO*", "9"),
        ("Fe2O3", "10.002"),
        ("Fe2O3T", "10.002"),
        ("Fe_pct", "6.996"),
        ("FeO,Fe2O3", "7.2,2.0"),
        ("FeO,Fe2O3", "9,<0.1"),
        ("FeO,Fe2O3", "9,10.00"),
        ("FeO,Fe2O3,FeOt", "7.2,2.0,9"),
        ("FeO,Fe2O3,FeOt", "7.2,2.0,"),
        ("FeO,Fe2O3,FeOt", "7.2,2.0,0"),
        ("FeO,Fe2O3T", "7.2,10.002"),
        ("FeOt,Fe2O3T,Fe ppm", "9,10.002,69960"),
        ("Fe2O3,FeO,Total", "10.002,7.2,60.0"),
    ],
)
def test_iron_is_counted_once(read, names, cells):
    assert read(f"SiO2,{names}\n50,{cells}\n").analyte("FeOt").values == approx([9])


def test_an_unreadable_part_of_the_iron_spoils_the_total(read):
    iron = read("SiO2,FeO,Fe2O3\n50,7..2,2\n50,7.2,2\n").analyte("FeOt")
    assert (iron.values, iron.unreadable.tolist()) == (approx([nan, 9]), [True, False])


def test_the_clean_table_reads_back_as_itself(read):
    first = clean_table(
        read("T,SiO2_Cpx,Fe2O3_Cpx,Sample,SiO2_Liq,Ni_Liq,Rock\n1100,51,7,007,49,<5,basalt\n")
    )
    assert list(first) == ["sample", "Rock", "SiO2_cpx", "FeOt_cpx", "SiO2_liq", "Ni_liq", "T"]
    assert clean_table(read(first.to_csv(index=False))).equals(first)


BASALTS = """Sample,SiO2,TiO2,Al2O3,FeOt,MnO,MgO,CaO,Na2O,Sr
A,50.1,1.5,15.2,10.1,0.18,8.2,11.3,2.6,300
B,49.6,1.7,15.6,10.4,0.19,7.9,11.0,2.8,310
C,50.8,1.4,14.9,9.8,0.17,8.4,11.6,2.5,290
D,50.3,1.6,15.1,10.2,0.20,8.0,11.1,2.7,305
"""


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ("D,50.3", "D,40.3", "total 89.2 wt%, outside 95-103, in 1 sample (row 5)"),
        ("D,", "C,", "Duplicate sample names: 1 name on several rows ('C')"),
        ("305\n", "305\nE,50.3,1.6,15.1,10.2,0.20,8.0,11.1,2.7,305\n", "Duplicate analyses"),
        ("0.20,8.0,11.1", "11.1,8.0,0.20", "MnO and CaO look swapped in row 5"),
        ("MnO,MgO", "MgO,MnO", "MnO is typically 8.1 wt%: it may be swapped with MgO"),
        ("SiO2,TiO2", "TiO2,SiO2", "SiO2 and TiO2 look swapped"),
        ("Sr", "Sr wt%", "Sr wt% looks to be in another unit in 4 samples"),
    ],
)
def test_checks(read, old, new, finding):
    assert check_table(read(BASALTS)) == []
    assert finding in " ".join(check_table(read(BASALTS.replace(old, new))))


def test_an_element_beside_its_oxide_is_in_percent_even_if_the_two_disagree():
    table = read_table(pd.DataFrame({"MnO": [0.05, 0.06, 0.07], "Mn": [0.08, 0.08, 0.10]}))
    assert table.column("Mn").unit == "wt%"
