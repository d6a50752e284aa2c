import csv

import openpyxl
import pandas as pd
import pytest

from lithoml.errors import OutputError
from lithoml.io.output import beside_input, check_target, staged, write_csv, write_xlsx

TEXTS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "007", "-0.5", "-", "a\r=b", "http://a.b"]
TABLE = pd.DataFrame({"=name": TEXTS, "value": -1.5, "ok": pd.array([True, None] * 5, "boolean")})


def test_csv_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    write_csv(tmp_path / "a.csv", TABLE)
    with (tmp_path / "a.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    assert rows[:3] == [["'=name", "value", "ok"], ["'=1+1", "-1.5", "true"], ["'+A1", "-1.5", ""]]
    assert [row[0] for row in rows[3:]] == ["'-2+3", "'@SUM(A1)", "' =1", *TEXTS[5:]]


def test_csv_spells_numbers_dates_and_gaps_as_pandas_does(tmp_path):
    table = pd.DataFrame(
        {
            "double": [1e-7, None, 1e22],
            "single": pd.Series([0.1, 2.5, None], dtype="float32"),
            "whole": pd.array([1, None, 1], "Int64"),
            "date": pd.to_datetime(["2020-01-01", None, "2021-01-02"]),
            "mixed": pd.Series([1.5, pd.NA, 'a,"b"'], dtype=object),
        }
    )
    write_csv(tmp_path / "a.csv", table)
    expected = table.to_csv(index=False, lineterminator="\r\n").encode()
    assert (tmp_path / "a.csv").read_bytes() == expected


def test_xlsx_holds_no_formula(tmp_path):
    write_xlsx(tmp_path / "a.xlsx", {"a/b": TABLE})
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx")["a b"]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert [cell.value for cell in sheet[2]] == ["=1+1", -1.5, True]
    assert sheet["C3"].value is None


def test_clashing_input_columns_are_kept_under_another_name():
    inputs = pd.DataFrame([[1, 2, 3]], columns=["T_C", "T_C_input", "Flags"], index=[7])
    joined = beside_input(inputs, pd.DataFrame({"T_C": [4], "flags": [""]}))
    assert joined.to_dict("records") == [
        {"T_C_input_input": 1, "T_C_input": 2, "Flags_input": 3, "T_C": 4, "flags": ""}
    ]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), staged(tmp_path / "a.csv") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_input_is_protected_under_any_of_its_names(tmp_path):
    (tmp_path / "in.csv").write_text("data")
    (tmp_path / "link.csv").hardlink_to(tmp_path / "in.csv")
    with pytest.raises(OutputError, match="never overwritten"):
        check_target(tmp_path / "link.csv", inputs=[tmp_path / "in.csv"])
