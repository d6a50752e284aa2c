import openpyxl
import pytest

from lithoml.io.tables import read_table

ANALYSES = [[50.0, 7.0, 11.0], [52.0, 6.0, 10.0], [54.0, 5.3, 8.1], [55.0, 4.0, 7.0]]


def merged(workbook, rows, ranges):
    path = workbook(Data=rows)
    book = openpyxl.load_workbook(path)
    for cells in ranges:
        book.active.merge_cells(cells)
    book.save(path)
    return read_table(path)


@pytest.mark.parametrize(
    ("turned", "ranges"),
    [(False, ["A2:A4", "B2:B3", "C5:D5"]), (True, ["B1:D1", "B2:C2", "E3:E4"])],
)
def test_a_merged_cell_holds_for_its_samples_but_not_for_other_columns(workbook, turned, ranges):
    labels = [["A1", "arc"], [None, None], [None, None], ["A2", "rift"]]
    rows = [["Sample", "Setting", "SiO2", "MgO", "CaO"], *map(list.__add__, labels, ANALYSES)]
    table = merged(workbook, list(zip(*rows, strict=True)) if turned else rows, ranges)
    assert table.ids == ["A1", "A1", "A1", "A2"]
    assert table.text("Setting") == ["arc", "arc", "", "rift"]
    assert table.text("MgO") == ["7", "6", "5.3", ""]


def test_a_name_merged_over_a_row_of_errors_makes_no_sample_of_it(workbook):
    rows = [
        ["Sample", "SiO2", "MgO", "CaO"],
        ["A1", *ANALYSES[0]],
        [None, "(0.3)", "(0.1)", "(0.2)"],
    ]
    assert merged(workbook, [*rows, ["A2", *ANALYSES[1]]], ["A2:A3"]).ids == ["A1", "A2"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("A1,,A2,", "A1,A1,A2,A2"),
        ("A1,A2,,A3", "A1,A2,,A3"),
        (",A1,A2,", ",A1,A2,"),
        ("A1,,A1,", "A1,,A1,"),
    ],
)
def test_names_written_once_are_told_from_gaps(read, written, meant):
    lines = [
        ",".join(map(str, [name, *row]))
        for name, row in zip(written.split(","), ANALYSES, strict=True)
    ]
    table = read("\n".join(["Sample,SiO2,MgO,CaO", *lines, ""]))
    assert table.ids == meant.split(",")
    assert any("took the name above" in note for note in table.notes) == (written != meant)
