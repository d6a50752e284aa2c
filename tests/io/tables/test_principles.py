"""The reader's principles, on small synthetic files of the kinds that real ones come in."""

import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lithoml.errors import InputError
from lithoml.io.tables import ReadOptions, check_table, clean_table, read_table
from lithoml.report.inspection import describe_table, inspect_table

CASES = Path(__file__).with_name("cases")
OXIDES = "SiO2,TiO2,Al2O3,FeO,MnO,MgO,CaO,Na2O,K2O"
BASALTS = "A1,50.1,1.5,15.2,10.4,0.2,7.2,11.3,2.6,0.4\nA2,51.0,1.7,14.8,10.9,0.2,6.6,10.7,2.8,0.5\n"
TRACES = "Sample,Rb,Sr,Zr\nA1,20,300,110\nA2,25,340,130\n"


def first(table):
    return clean_table(table).iloc[0]


def assert_holds(row, cells):
    for name, cell in cells.items():
        assert row[name] == (cell if isinstance(cell, str) else pytest.approx(cell, rel=2e-3))


@pytest.mark.parametrize(
    ("name", "samples", "cells"),
    [
        ("probe_blocks.csv", 3, {"Mg": 277400, "Si": 186500, "MgO": 46.0, "Mg_input": 40.12}),
        ("probe_blocks_no_oxides.csv", 3, {"SiO2": 39.9, "MgO": 46.0}),
        ("stacked_quantities.csv", 3, {"sample": "spot1.csv", "Sr": 104.7}),
        ("stacked_turned.csv", 3, {"sample": "spot1", "Sr": 41.3}),
        ("handheld_percent.csv", 3, {"Sr": 510, "Ce": 340}),
        ("host_and_inclusion.csv", 3, {"Cr2O3_min": 0.31, "MgO_liq": 5.1, "MgO": 5.8}),
        ("isotope_columns.csv", 3, {"Pb204": 0, "Pb206": 44.2, "Pb207": 3.6, "Pb208": 9.9}),
        ("cation_k.csv", 3, {"K_input": 0.001, "K2O": 0.02}),
        ("reference_key.csv", 4, {"SiO2": 55.3}),
        ("label_in_number_column.csv", 3, {"SiO2": 40.6}),
        ("heading_with_side_note.csv", 4, {"U": 80}),
        ("recovery_rows.csv", 3, {"MgO": 49.1}),
        ("eds_spectrum.csv", 1, {"Si": 315000, "Fe": 45000, "K": 31000}),
        ("long_table.csv", 2, {"sample": "R1", "SiO2": 52.4, "Zr": 140}),
        ("underscore_headers.csv", 2, {"SiO2": 50.1, "Al2O3": 15.2, "K2O": 0.4}),
        ("labels_like_numbers.csv", 6, {"Crystal": "1.1"}),
        ("stray_cell.xlsx", 6, {"SiO2": 50.04}),
    ],
)
def test_each_kind_is_read_and_its_clean_form_reads_the_same(tmp_path, name, samples, cells):
    result = inspect_table(CASES / name)
    assert len(result.table) == samples
    assert_holds(result.table.iloc[0], cells)
    result.save(tmp_path / "clean.csv")
    before, after = read_table(CASES / name), read_table(tmp_path / "clean.csv")
    assert len(after.analyses) == len(before.analyses)
    again = clean_table(after)
    for column in cells.keys() - {"Crystal", "sample"}:
        assert again[column].tolist() == pytest.approx(result.table[column].tolist())


@pytest.mark.parametrize(
    "heading",
    ["Net (cps)", "K-Ratio", "Bg time", "Ix/Istd", "StdDev wt%", "Det.Lim ppm", "Atomic%", "Zcor"],
)
@pytest.mark.parametrize("place", ["before", "after"])
def test_only_the_block_of_concentrations_gives_analytes(read, heading, place):
    blocks = [(f"{heading},,", "0.31,0.9,1.2"), ("Weight%,,", "18.6,27.7,10.3")]
    headings, values = zip(*blocks[:: 1 if place == "before" else -1], strict=True)
    table = read(f",{','.join(headings)}\nPoint,Si,Mg,Fe,Si,Mg,Fe\np1,{','.join(values)}\n")
    assert sum(column.role == "analyte" for column in table.columns) == 3
    assert_holds(first(table), {"Si": 186000, "Fe": 103000})


def test_a_unit_under_the_names_tells_currents_from_weights(read):
    table = read("Sample,Si,Mg,Fe,Si,Mg,Fe\n,nA,nA,nA,wt%,wt%,wt%\na,20,20,20,18.6,27.7,10.3\n")
    assert_holds(first(table), {"Si": 186000, "Si_input": 20})


def test_a_long_table_may_be_sorted_by_analyte(read):
    lines = "".join(f"S{n},{name},{n + 10}\n" for name in ("Sr", "Zr") for n in range(100))
    assert read("sample,element,ppm\n" + lines).ids == [f"S{n}" for n in range(100)]


def test_a_column_of_sources_hides_no_mean(read):
    rows = "A1,ref. 1,50,7,11\nA2,literature,52,6,10\nA3,published,54,5,9\nMean,,52,6,10\n"
    assert read("Sample,Source,SiO2,MgO,CaO\n" + rows).ids == ["A1", "A2", "A3"]


def test_a_second_method_and_a_place_name_are_no_other_quantity(read):
    table = read(",XRF,,,ICP-MS (ppm),,\nSample,Rb,Sr,Zr,Rb,Sr,Zr\nA1,20,300,110,,310,105\n")
    assert_holds(first(table), {"Rb": 20, "Sr": 300, "Sr (2)_input": 310})
    names, row = "SiO2,Al2O3,FeO,MgO,CaO", "52,16,10,9,12"
    assert read(f",Glacier Peak,,,,,Adams\nSample,{names},{names}\nA,{row},{row}\n").blocks() == 2


@pytest.mark.parametrize("title", ["2SE (internal)", "LODs", "Raw counts", "% recovery", "RSD %"])
@pytest.mark.parametrize("header", ["Sample,Rb,Sr,Zr\n", ""])
def test_the_same_samples_under_another_heading_are_skipped(read, title, header):
    table = read(f"{TRACES}\n{title}\n{header}A1,1,4,2\nA2,1,5,3\n")
    assert table.analyte("Sr").values.tolist() == [300, 340]


def test_the_concentrations_need_not_come_first(read):
    table = read(
        f"Net counts\nSample,Rb,Sr,Zr\nA1,9e4,8e5,2e5\nA2,9e4,9e5,3e5\n\nResults\n{TRACES}"
    )
    assert table.analyte("Sr").values.tolist() == [300, 340]


def test_rows_of_errors_and_limits_may_be_named_in_a_column(read):
    rows = "".join(f"{n},conc,20,300,110\n{n},2SE,1,9,4\n{n},LOD,0.1,0.2,0.1\n" for n in "ABC")
    assert read("Sample,Type,Rb,Sr,Zr\n" + rows).ids == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("Sample,Fe,Ca,Zr,Sr,LE\nA,4.2,3.1,0.02,0.03,92.65", {"Zr": 200, "Fe": 42000}),
        ("Sample,Fe,Zn,Sr,Bal\nA,90,40,30,999840", {"Zn": 40, "Fe": 90}),
        ("Sample,SiO2,CaO,Fe,Sr,Bal\nA,55,8,5,0.04,31.96", {"Sr": 400}),
        ("Sample,Si,Al,Fe,Ca,Sr,Zr,Rb\nA,24,8,5,4,0.04,0.02,0.006", {"Rb": 60}),
        ("Sample,Al,Fe,Ca,Sr,Zr,Cd\nA,8,5,4,400,200,0.2", {"Cd": 0.2, "Al": 80000}),
        ("Sample,SiO2,MgO,FeO,Ni,Total\nA,40.5,49,9.6,0.35,99.45", {"Ni": 3500}),
        ("Sample,SiO2,MgO,FeO,Ni,Total\nA,40.5,49,9.6,35,99.1", {"Ni": 35}),
        ("Sample,SiO2,Al2O3,FeO,MgO,CaO,K2O\nA,620,170,80,40,60,25", {"SiO2": 62, "K2O": 2.5}),
        ("All values in ppb\nSample,Pt,Pd,Au\nA,12,9,3", {"Pt": 0.012}),
        (
            "Sample,Cu,Zn,Au\nA,120,90,3\nAll values in ppm except Au in ppb",
            {"Au": 0.003, "Cu": 120},
        ),
        ("Majors (wt%) and traces (ppm)\nSample,SiO2,Sr,U\nA,50,30,0.2", {"U": 0.2}),
        ("Sample,Cu,Zn,Co\nA,12,9,3\nPrecision is better than 5% here", {"Cu": 12}),
        ("Detection limits are in ppb\nSample,Cu,Zn,Co\nA,12,9,3", {"Cu": 12}),
    ],
)
def test_units_are_settled_for_a_block(read, text, cells):
    assert_holds(first(read(text + "\n")), cells)


def test_atomic_per_cents_are_no_weights(read):
    text = "Spectrum,O,Mg,Si,Fe\nS1,57.1,25.7,14.3,2.9\n"
    assert read(text + "All results in atomic%\n").phases == ()
    assert "atomic per cent" in read(text).notes[0]
    assert "atomic" not in " ".join(read("Spectrum,O,Mg,Si,Fe\nS1,43.5,29.7,19.1,7.7\n").notes)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (f"Sample,{OXIDES}\nA,0.5,0.015,0.15,0.1,0.002,0.07,0.11,0.03,0.004", "total 0.981 wt%"),
        (f"Sample,{OXIDES.replace('Al2O3', 'Third')}\n{BASALTS}", "typically total 84"),
        ("Sample,SiO2,Sr (wt%)\nA,50,300", "add up to 350 wt%"),
        ("Sample,SiO2 wt%,Ti ppm\nA,50,1.5", "Ti ppm should be read as ppm"),
        ("Sample,MgO,CaO,Mg (ppm)\nA,8,11,4.8", "'MgO' and 'Mg (ppm)' differ"),
    ],
)
def test_a_reading_that_fails_the_chemistry_is_shown_first(read, text, doubt):
    table = read(text + "\n")
    result = describe_table(table)
    assert doubt in table.notes[0] == result.caveats[0]
    assert not table.confirmed and "not confirmed" in result.headline


def test_the_checks_allow_for_mixed_minerals(read):
    minerals = [
        "olivine,39.5,0.02,0.05,17.0,0.25,43.0,0.25,0.01,0.01",
        "augite,50.8,0.7,3.6,7.1,0.2,15.4,21.2,0.33,0.02",
        "plagioclase,53.0,0.05,29.3,0.6,0.01,0.1,12.0,4.5,0.3",
        "biotite,36.0,4.0,14.0,18.0,0.2,11.5,0.05,0.4,9.2",
        "chlorite,26.0,0.1,21.0,22.0,0.3,17.5,0.05,0.02,0.03",
        "magnetite,0.1,10.0,3.0,77.0,0.5,2.0,0.05,0.01,0.01",
        "ilmenite,0.05,50.0,0.2,45.0,1.0,2.5,0.05,0.01,0.01",
        "calcite,0.05,0.01,0.02,0.4,0.3,0.5,54.5,0.01,0.01",
        "spessartine,36.0,0.1,20.5,12.0,29.0,0.6,1.5,0.02,0.01",
    ]
    assert check_table(read("\n".join([f"Sample,{OXIDES}", *minerals]))) == []
    for mineral in minerals:
        table = read(f"Sample,{OXIDES}\n{mineral}\n")
        assert (check_table(table), table.confirmed) == ([], True)


@pytest.mark.parametrize(
    "row",
    [
        "Recovery,99.5,102,100.8,98.7,110,99.9,100.2,97,104",
        "BHVO-2 meas/ref,99.5,102,100.8,98.7,110,99.9,100.2,97,104",
        "% difference,0.5,-2,0.8,1.3,10,0.1,0.2,3,4",
        "BHVO-2 accuracy,0.995,1.02,1.01,0.99,1.1,1,1,0.97,1.04",
        "Measured/reference,0.995,1.02,1.01,0.99,1.1,1,1,0.97,1.04",
        ",,Mean error:,0.2,0.1,0.01,0.1,0.1,0.05,0.02",
        "Upper lava unit (1998),,,,,,,,,see map",
    ],
)
def test_a_row_with_no_analysis_is_no_sample(read, row):
    assert read(f"Sample,{OXIDES}\n{BASALTS}{row}\n").ids == ["A1", "A2"]


@pytest.mark.parametrize(
    "row", ["A3,flank,,,", "Top of flow,summit,12.5,,", "Lost one,,,n.a.,n.a."]
)
def test_a_sample_that_was_not_measured_stays(read, row):
    assert len(read(f"Sample,Site,Depth,SiO2,MgO\nA1,vent,1,50,7\nA2,vent,2,51,6\n{row}\n")) == 3


@pytest.mark.parametrize(
    "key", ["R1,Ash and Birch (2004) Journal of Examples 4,,", "R1,this study,,"]
)
def test_a_key_to_references_is_no_sample(read, key):
    text = f"Ref,Sample,SiO2,MgO\nR1,K-1,50,7\nR2,K-2,51,6\n\n{key}\n"
    assert read(text).ids == ["K-1", "K-2"]


def test_isotopes_that_agree_measure_their_element_and_are_each_written(read):
    assert_holds(first(read("Sample,86Sr,88Sr,Zr90\nA,305,300,9\n")), {"Sr": 305, "88Sr": 300})


@pytest.mark.parametrize(
    ("header", "labels"),
    [("Grain", ["1.10", "1.11"]), ("Where", ["2.9", "2.10"]), ("Where", ["1E5", "2E3"])],
)
def test_labels_keep_their_text(read, header, labels):
    table = read(f"Sample,{header},Depth,SiO2\nA,{labels[0]},1.50,50\nB,{labels[1]},2.05,51\n")
    for frame in (table.frame, clean_table(table)):
        assert (frame[header].tolist(), frame["Depth"].tolist()) == (labels, [1.5, 2.05])


def test_a_long_table_keeps_what_holds_for_a_sample_and_names_the_rest(read):
    table = read("""
        Survey extract
        Site,SampleID,Spot,Method,Element,Sign,Result,Units,LOD
        North,R1,1,XRF,SiO2,,52.4,wt%,0.01
        North,R1,1,ICP,Au,<,2,ppb,2
        North,R1,2,ICP,Au,,7,ppb,2
        North,R1,2,XRF,SiO2,,53.0,wt%,0.01
        South,R2,1,XRF,SiO2,,61.0,wt%,0.01
        South,R2,1,ICP,Au,,0.5,ppm,2
    """)
    clean = clean_table(table)
    assert (table.ids, table.source_rows.tolist()) == (["R1", "R1", "R2"], [3, 5, 7])
    assert clean["Site"].tolist() == ["North", "North", "South"]
    assert clean["SiO2"].tolist() == [52.4, 53, 61]
    assert clean["Au"].tolist() == ["<0.002", 0.007, 0.5]
    assert "leaving out 'Method', 'LOD'" in " ".join(table.notes)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.permutations(range(9)), st.permutations(range(3)))
def test_a_long_table_reads_the_same_in_any_order(read, lines, columns):
    cells = [(f"S{n // 3}", ("Sr", "Zr", "Rb")[n % 3], str(10 + n)) for n in lines]
    rows = [("sample", "analyte", "value"), *cells]
    table = read("".join(",".join(row[place] for place in columns) + "\n" for row in rows))
    assert dict(zip(table.ids, table.analyte("Zr").values, strict=True)) == {
        "S0": 11,
        "S1": 14,
        "S2": 17,
    }


def test_what_only_looks_long_is_not_pivoted(read):
    assert len(read("host,dopant,Tc\nFeSe,Co,8\nFeSe,Ni,6\nMgB2,Al,30\nMgB2,C,33\n")) == 4
    assert read("Oxide,A1,A2\n,wt%,wt%\nSiO2,50,58\nMgO,8,3\nCaO,11,7\n").ids == ["A1", "A2"]
    assert len(read_table(CASES / "long_table.csv", ReadOptions(samples_in="rows"))) == 6


@pytest.mark.parametrize(
    ("header", "line"),
    [
        (
            "Element,Line Type,Apparent Concentration,k Ratio,Wt%,Wt% Sigma,Atomic %",
            "{},K series,9,0.1,{},0.2,5",
        ),
        ("Element,At. No.,Netto,Mass [%],Mass Norm. [%],Atom [%]", "{},14,9000,{},1,5"),
        ("Element,Weight%,Atomic%,Compd%,Formula", "{} K,{},5,9,MgO"),
        ("Elem,Wt %,At %,K-Ratio,Z,A,F", "{}K,{},5,0.1,1,0.8,1"),
    ],
)
def test_the_spectra_of_an_eds_export_are_its_samples(read, header, line):
    def spectrum(number, magnesium):
        amounts = {"O": 43.5, "Mg": magnesium, "Si": 19.1, "Fe": 7.7}
        lines = [line.format(*pair) for pair in amounts.items()]
        return "\n".join([f"Spectrum {number}", header, *lines, "Total,100", "", ""])

    table = read(spectrum(1, 29.7) + spectrum(2, 28.0))
    assert table.ids == ["Spectrum 1", "Spectrum 2"]
    assert table.analyte("Mg").values.tolist() == pytest.approx([297000, 280000])
    assert table.analyte("O").values[0] == pytest.approx(435000)
    assert table.analyte("F") is None


def zipped(member):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(member, TRACES)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (gzip.compress(TRACES.encode()), "a compressed archive"),
        (zipped("table.csv"), "a zip archive"),
        (zipped("word/document.xml"), "a Word document"),
        (b"#FORMAT      : EMSA/MAS Spectral Data File\n0.0, 12\n", "an X-ray spectrum"),
        (b'[{"Sample": "A"}]', "JSON"),
        (b"\x89PNG\r\n", "an image"),
        (b"x" * 4_000_001, "bytes in one line"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_not_read_is_named(read, content, name):
    with pytest.raises(InputError, match=name):
        read(content)


def test_each_guess_has_its_evidence_and_its_option(read):
    table = read("Sample;Place;SiO2\nA;Volcán;50,5\n".encode("cp1252"))
    assert "Read the text as Windows-1252" in " ".join(table.notes)
    guesses = describe_table(table).tables["Guesses"]
    assert {"encoding", "decimal", "read_as"} == set(guesses["option"])
    assert guesses["evidence"].all()


@pytest.mark.parametrize(
    "index", [[7, 3, 3, 0], pd.Index(list("abcd"), name="Spot"), [[1, 1, 2, 2], list("xyxy")]]
)
def test_a_dataframe_is_read_literally(index):
    frame = pd.DataFrame(
        {
            "Sample": pd.Categorical(["A", None, "B", "Mean"]),
            "SiO2": np.array([50, np.nan, 52, 51], dtype="float32"),
            "MgO": [7, np.nan, 5, 6],
            "n": pd.array([1, None, 2, 3], "Int64"),
            "When": pd.to_datetime(["2020-01-01", None, "2020-01-02", None]),
        },
        index=index,
    )
    table = read_table(frame)
    pd.testing.assert_frame_equal(table.frame, frame)
    pd.testing.assert_index_equal(clean_table(table).index, frame.index)
    assert table.analyte("MgO").values.tolist() == pytest.approx([7, np.nan, 5, 6], nan_ok=True)
    pd.testing.assert_frame_equal(read_table(frame, ReadOptions(skip_rows=4)).frame, frame[:3])


def test_a_dataframe_without_names_loses_no_row():
    assert read_table(pd.DataFrame(["unknown", "MgB2", "Nb"])).ids == ["unknown", "MgB2", "Nb"]


def test_options_are_understood_as_they_are_typed(read):
    table = read(
        "Sample;Sr\nA;1,500\nB;9\nC;99\nD;1\n", decimal="comma", missing="99", skip_rows="5"
    )
    assert table.analyte("Sr").values.tolist() == pytest.approx([1.5, 9, np.nan], nan_ok=True)
    assert ReadOptions(sheet=2, read_as="Au=ppb") == ReadOptions(sheet="2", read_as={"Au": "ppb"})


@pytest.mark.parametrize(
    "option",
    [
        *({"decimal": "dot"}, {"header_row": -1}, {"samples_in": "cols"}),
        *({"skip_rows": "x"}, {"keep_rows": [0]}, {"read_as": ["Na20"]}, {"separator": ";;"}),
        *({"encoding": "klingon"}, {"keep_negatives": "maybe"}),
    ],
)
def test_a_wrong_option_is_refused_by_name(option):
    with pytest.raises(InputError) as caught:
        ReadOptions(**option)
    assert [caught.value.option] == list(option)


@pytest.mark.parametrize(
    "other",
    [
        "SDEV:,.6,.1,.3,.4,0,.4,.4,.1,.1\nSERR:,.4,.1,.2,.3,0,.3,.3,.1,.1\n",
        "Sigma,.6,.1,.3,.4,0,.4,.4,.1,.1\nSigmaMean,.4,.1,.2,.3,0,.3,.3,.1,.1\n",
        "注：主量元素单位为%10\n",
    ],
)
def test_an_instruments_statistics_and_a_note_in_any_script_are_no_samples(read, other):
    assert read(f"Sample,{OXIDES}\n{BASALTS}{other}").ids == ["A1", "A2"]


def test_a_templates_row_of_instructions_is_no_sample(read):
    table = read("""
        Sample,IGSN,Material,Rb,Sr,Zr
        ,,Unit,ppm,ppm,ppm
        must match a sample on the first of 2 tabs,if there is one,e.g. glass,,,
        A1,IE001,glass,20,300,110
        A2,IE002,glass,25,340,130
    """)
    assert table.ids == ["A1", "A2"]


def test_statistics_under_a_turned_table_do_not_take_its_place(read):
    table = read("""
        Spectrum Label,Spectrum 1,Spectrum 2,
        O,44.1,44.5,
        Si,19.2,19.0,
        Mg,28.0,27.1,

        Statistics,O,Si,Mg
        Max,44.5,19.2,28.0
        Min,44.1,19.0,27.1
    """)
    assert table.ids == ["Spectrum 1", "Spectrum 2"] and len(table.columns) == 4
    assert "Skipped the rows from 6 on" in " ".join(table.notes)


def test_an_element_under_its_oxide_is_no_unit(read):
    table = read(f"Sample,{OXIDES}\n,Si,Ti,Al,Fe,Mn,Mg,Ca,Na,K\n,{'(%),' * 8}(%)\n{BASALTS}")
    assert_holds(first(table), {"MgO": 7.2, "K2O": 0.4})


def test_co_beside_carbon_dioxide_is_cobalt_among_any_trace_metals(read):
    table = read("SAMPLE,CO2(WT%),CO(PPM),SR(PPM)\nA1,0.1,41,300\nA2,0.2,44,340\n")
    assert first(table)["Co"] == 41


def test_masses_over_a_row_of_quantities(read):
    table = read("""
        Sample,,85  Rb  [ He ],,88  Sr  [ He ],,115  In ( ISTD )  [ He ]
        Rjct,Sample Name,Conc. [ ppb ],Conc. RSD,Conc. [ ppb ],Conc. RSD,CPS
        False,A1,8400,1.1,312000,0.8,812000
        False,A2,9100,1.4,298000,0.9,809000
    """)
    assert_holds(first(table), {"sample": "A1", "Rb": 8.4, "Sr": 312})
    assert table.analyte("In") is None
