import csv
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lithoml.errors import InputError
from lithoml.io.tables import ReadOptions, check_table, clean_table, read_table
from lithoml.io.tables.files import limits

CLEAN = "Sample,Place,SiO2,MgO,Sr\n007,Volcán,50.25,7.5,1310\n1E5,Ætna,48.5,<0.01,295.5\n"
HEADER = ["Sample", "SiO2", "MgO", "CaO"]
ROWS = [["A1", 50.1, 7.5, 11.0], ["A2", 49.2, 8.1, 10.4], ["A3", 51.3, 6.2, 9.9]]
reuses_tmp_path = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def has_magnesia(table):
    return "MgO" in table.analytes()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1310", "1.310"),
        CLEAN.replace("1310", '"1,310"'),
        CLEAN.replace("1310", "1\u202f310"),
        CLEAN.replace("á", "a\u0301"),
        CLEAN.replace("\n", ",\n") + ",,,,,\n \n",
        "sep=;\n" + CLEAN.replace(",", ";"),
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    expected = clean_table(read(CLEAN))
    assert expected["sample"].tolist() == ["007", "1E5"]
    assert expected["Sr"].tolist() == [1310, 295.5]
    pd.testing.assert_frame_equal(clean_table(read(content)), expected)


def test_another_encoding_can_be_named(read):
    table = read("Sample,SiO2\nПроба,50\n".encode("cp1251"), encoding="cp1251")
    assert table.ids == ["Проба"]


def test_a_comma_that_could_be_either_stops_until_the_mark_is_given(read):
    text = "Sample;Sr;Ba\nA;1,234;310\nB;2,500;280\n"
    with pytest.raises(InputError, match=r"'Sr', '1,234'.*`decimal="):
        read(text)
    assert read(text, decimal=",").analyte("Sr").values.tolist() == [1.234, 2.5]
    assert read(text, decimal=".").analyte("Sr").values.tolist() == [1234, 2500]


def test_points_that_may_all_be_thousands_stop_too(read):
    text = "Sample;Fe\nA;912\nB;5.967\nC;57\nD;28.813\nE;144\nF;4.817\n"
    with pytest.raises(InputError, match=r"'5.967'.*`decimal="):
        read(text)
    assert read(text, decimal=",").analyte("Fe").values[1] == 5967


def test_one_stray_comma_does_not_make_thousands(read):
    table = read("Sample;SiO2;MnO\nA;48.123;0.15\nB;48,5;0.2\nC;49.250;0.1\n")
    assert table.analyte("SiO2").values.tolist() == [48.123, 48.5, 49.25]


def test_r_leaves_out_the_name_of_the_first_column(read):
    table = read("SiO2\tMgO\nA1\t50\t7\nA2\t51\t6\n")
    assert (table.ids, table.analyte("MgO").values.tolist()) == (["A1", "A2"], [7, 6])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"Sample,SiO2,MgO\n", "no rows of data"),
        (bytes(range(256)) * 8, "not a text table"),
        (b"%PDF-1.4\nstream", "not a text table"),
        (b"PK\x03\x04" + b"\0" * 50, "damaged"),
        (b"\xd0\xcf\x11\xe0" + b"\0" * 50, "damaged"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"Sample,SiO2,MgO,CaO\nA,50,7,11\nB,51,6,10\nC,4", "cut short"),
        (b'Sample,SiO2,MgO\nA,50,7\n"B,51,6\n', "quotation"),
        (b"Sample,SiO2,MgO\nA,50,7\nB,51,5,6\n", "Row 3 has 4 cells"),
        (b"Sample,SiO2,MgO\n" + b"A,50,7\n" * 300 + b"B,51,5,6,2\n", "Row 302 has 5 cells"),
    ],
)
def test_a_file_that_cannot_be_used_gets_its_cause(read, content, cause):
    with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
        read(content)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(tmp_path)


def test_limits_are_refused(read, workbook, monkeypatch):
    far_apart = with_distant_cells(workbook(Data=[HEADER, *ROWS]))
    with pytest.raises(InputError, match="cells between"):
        read_table(far_apart)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="bytes when unpacked"):
        read_table(workbook(Data=[HEADER, *ROWS]))
    with pytest.raises(InputError, match="rows, and the limit is 5,000,000"):
        read(b"a\n" * (limits.MAX_ROWS + 1))


def with_distant_cells(path):
    book = openpyxl.load_workbook(path)
    for row in range(999_000, 1_000_000):
        book.active[f"XFD{row}"] = 1
    book.save(path)
    return path


def test_a_long_file_keeps_what_stands_far_down(read):
    lines = [f"{n:05d},{50 + n % 7},7.5" for n in range(1000)]
    table = read("\n".join(["Sample,SiO2,MgO", *lines, "last,n.a.,<0.1", "* a footnote\n"]))
    assert (len(table), table.ids[999], table.source_rows[-1]) == (1001, "00999", 1002)
    assert table.analyte("MgO").below.nonzero()[0].tolist() == [1000]


def test_an_ods_file(tmp_path):
    def cell(value):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        return f'<table:table-cell office:value-type="{kind}"><text:p>{value}</text:p></table:table-cell>'  # noqa: E501

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in [HEADER, *ROWS]
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    assert read_table(tmp_path / "a.ods").analyte("CaO").values.tolist() == [11.0, 10.4, 9.9]


def test_spreadsheet_errors_are_unreadable_and_numeric_ids_are_text(workbook):
    table = read_table(workbook(Data=[HEADER, [12, 50, "#DIV/0!", 9], [13.0, "51.5", 7, 8]]))
    assert table.ids == ["12", "13"]
    assert table.analyte("SiO2").values.tolist() == [50, 51.5]
    assert "'#DIV/0!' (row 2, MgO)" in table.notes[-1]


def test_the_sheet_with_analyses_is_chosen_over_notes_and_excerpts(workbook):
    path = workbook(Notes=[["Read me"], ["Some words"]], Few=[HEADER, ROWS[1]], All=[HEADER, *ROWS])
    assert read_table(path).sheet == read_table(path, fits=has_magnesia).sheet == "All"
    assert read_table(path, ReadOptions(sheet="few")).ids == ["A2"]
    assert read_table(path, ReadOptions(sheet="2")).sheet == "Few"
    with pytest.raises(InputError, match="Did you mean 'All'"):
        read_table(path, ReadOptions(sheet="Al"))


def test_an_excerpt_may_have_its_columns_in_another_order(workbook):
    rows = [["SiO2_Cpx", "MgO_Cpx", "SiO2_Liq", "MgO_Liq"], [51, 16, 49, 7], [52, 15, 50, 6]]
    path = workbook(Few=[row[::-1] for row in rows[:2]], All=rows)
    assert read_table(path, fits=lambda table: "cpx" in table.phases).sheet == "All"


def test_sheets_that_fit_and_differ_are_listed(workbook):
    path = workbook(North=[HEADER, *ROWS[:2]], South=[HEADER, ROWS[2]])
    with pytest.raises(InputError, match=r"'North' \(2 rows\), 'South' \(1 row\).*`sheet=`"):
        read_table(path, fits=has_magnesia)
    assert "`sheet=`: 'South'" in " ".join(read_table(path).notes)


def test_when_no_sheet_fits_the_most_table_like_is_returned(workbook):
    path = workbook(Notes=[["Read me"], ["Some words"]], Data=[HEADER, *ROWS])
    assert read_table(path, fits=lambda table: False).sheet == "Data"


def test_a_dataframe_is_read_like_a_file_and_left_unchanged():
    frame = pd.DataFrame(
        {"SIO2(WT%)": [50.0, None], "Ni_ppm": ["<5", -9999], "n": pd.array([1, None], "Int64")},
        index=pd.Index(["007", "NA"], name="Sample"),
    )
    before = frame.copy()
    table = read_table(frame)
    assert (table.ids, table.source_rows.tolist(), table.path) == (["007", "NA"], [1, 2], None)
    assert table.analyte("Ni").below.tolist() == [True, False]
    pd.testing.assert_frame_equal(frame, before)


def test_a_dataframe_read_with_its_title_as_header():
    frame = pd.read_csv(io.StringIO("Table 1,,\nSample,SiO2,MgO\nA,50,7\n"))
    assert read_table(frame).analyte("MgO").values.tolist() == [7]


@reuses_tmp_path
@given(
    st.lists(st.tuples(st.floats(0, 100), st.floats(0, 100)), min_size=1, max_size=6),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from([".", ","]),
)
def test_numbers_survive_any_dialect(read, rows, separator, decimal):
    stream = io.StringIO()
    lines = [[f"S{i}", *(f"{x:.2f}".replace(".", decimal) for x in r)] for i, r in enumerate(rows)]
    csv.writer(stream, delimiter=separator).writerows([HEADER[:3], *lines])
    table = read(stream.getvalue().encode())
    assert table.analyte("MgO").values == pytest.approx([row[1] for row in rows], abs=0.0051)


PIECES = ["", "", "Sample", "SiO2", "MgO", "FeO", "Fe2O3", "Y", "P", "ppm", "cpx", "Mean", "SD"]
PIECES += ["1", "50.5", "-1", "<2", "n.d.", "1,234", "A-1", "MgB2", "Total", "Units", '"', "inf"]


@settings(reuses_tmp_path, max_examples=200)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6), max_size=8))
def test_any_grid_gives_a_table_or_a_message(read, rows):
    try:
        table = read("".join(";".join(row) + "\n" for row in rows).encode())
    except InputError as error:
        assert str(error).startswith("table.csv: ")
        return
    check_table(table)
    assert len(clean_table(table)) == len(table.frame) == len(table.ids) > 0
