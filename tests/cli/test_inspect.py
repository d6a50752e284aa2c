import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

from lithoml.io.tables import read_table
from lithoml.report.inspection import EXAMPLE, inspect_table


def test_inspect_shows_what_it_understood(run):
    status, out, err = run("inspect", "--example")
    assert status == 0
    assert "header in row 2" in err and "The reading is " in out
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert "Fe2O3* Fe2O3t wt% 5 measured" in lines
    assert "4 headings Lavas" in lines
    assert "10 88Sr lost" in lines


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_clean_file_is_itself_an_input(run, tmp_path, suffix):
    output = tmp_path / f"clean{suffix}"
    assert run("inspect", EXAMPLE, "-o", output).status == 0
    assert read_table(output, fits=lambda table: "SiO2" in table.analytes()).ids[0] == "007"
    pd.testing.assert_frame_equal(inspect_table(output).table, inspect_table(EXAMPLE).table)


def test_every_override_reaches_the_reader(run, tmp_path):
    source, output = tmp_path / "odd.txt", tmp_path / "clean.csv"
    source.write_bytes("x\nМесто:Na20:Ni\nА:1,234:-2\nБ:9:9\nMean:2,500:0\n".encode("cp1251"))
    options = "--encoding cp1251 --separator : --decimal comma --header-row 2 --samples-in rows "
    options += "--id-column место --read-as Na20=Na2O --skip-rows 4 --keep-rows 5-6 --missing 0"
    assert run("inspect", source, *options.split(), "--keep-negatives", "-o", output).status == 0
    lines = output.read_text(encoding="utf-8-sig").splitlines()
    assert lines == ["sample,Na2O,Ni", "А,1.234,-2.0", "Mean,2.5,"]


@pytest.mark.parametrize("option", ["--skip-rows=x", "--read-as=Na20", "--decimal=dot"])
def test_a_mistyped_override_is_explained(run, option):
    status, _, err = run("inspect", EXAMPLE, option)
    assert status != 0
    assert f"{option.partition('=')[0]} takes " in err


def test_an_unusable_file_writes_nothing(run, tmp_path):
    (tmp_path / "empty.csv").touch()
    status, _, err = run("inspect", tmp_path / "empty.csv", "-o", tmp_path / "clean.csv")
    assert (status, err.count("\n")) == (1, 1)
    assert not (tmp_path / "clean.csv").exists()


def test_text_stays_text_in_every_output(run, tmp_path):
    source = tmp_path / "in.csv"
    source.write_text("Sample,Note,SiO2\n=1+1,<script>x</script>,50\n@A1,-a,51\n")
    run("inspect", source, "-o", tmp_path / "out.csv", "--report", tmp_path / "out.html")
    run("inspect", source, "-o", tmp_path / "out.xlsx")
    assert pd.read_csv(tmp_path / "out.csv")["sample"].tolist() == ["'=1+1", "'@A1"]
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert "<script>x" not in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_the_options_load_no_numerical_library():
    code = "import sys, lithoml.cli.commands.inspect; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
