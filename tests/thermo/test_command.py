import pandas as pd
import pytest

from lithoml.thermo.predict import EXAMPLE


def test_the_example_writes_everything(run, tmp_path):
    out, report, figures = tmp_path / "out.xlsx", tmp_path / "report.html", tmp_path / "figures"
    outputs = ("-o", out, "--report", report, "--figures", figures)
    done = run("thermo", "--example", "--phases", "amp", *outputs)
    assert done.status == 0
    assert "synthetic" in done.err
    assert len(pd.read_excel(out, engine="openpyxl")) == 114
    page = report.read_text(encoding="utf-8")
    assert page.count("<figure") >= 5
    assert "Jorgenson" in page
    assert len(list(figures.iterdir())) == 5 * 3


def test_a_file_as_a_european_spreadsheet_saves_it_gives_the_same_answers(run, tmp_path, mixed):
    body = mixed.rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False)
    text = f"Análisis de clinopiroxeno\n\n{body}\n* Total iron as FeO\n"
    (tmp_path / "messy.csv").write_bytes(text.replace("\n", "\r\n").encode("cp1252"))
    for name, source in (("a.csv", EXAMPLE), ("b.csv", tmp_path / "messy.csv")):
        assert run("thermo", source, "-o", tmp_path / name).status == 0
    clean, messy = (pd.read_csv(tmp_path / name).loc[:, "P_kbar":] for name in ("a.csv", "b.csv"))
    pd.testing.assert_frame_equal(messy, clean)


def test_a_fault_is_one_message_and_touches_nothing(run, tmp_path, crystals):
    crystals.drop(columns="MgO").to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "out.csv").write_text("earlier")
    done = run("thermo", tmp_path / "in.csv", "-o", tmp_path / "out.csv")
    assert (done.status, done.out, done.err.count("\n")) == (1, "", 1)
    assert "no MgO" in done.err
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert "never overwritten" in run("thermo", tmp_path / "in.csv", "-o", tmp_path / "in.csv").err


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("file", "options", "rows", "answered", "mode"),
    [
        ("etna_cpx.xlsx", ["--sheet", "Python"], 1595, 1595, "cpx"),
        ("cascades_cpx.csv", [], 3138, 3000, "cpx"),
        ("gaia_input_example.xlsx", ["--method", "gaia"], 8, 6, "cpx"),
        ("jorgenson_InputData.csv", ["--method", "forest"], 29, 27, "cpx-liquid"),
        ("thermobar_template.xlsx", ["--sheet", "Sheet2"], 5, 5, "cpx-liquid"),
        ("experimental_spots.xlsx", [], 385, 380, "cpx"),
        (
            "galapagos_cpx_and_melts.xlsx",
            ["--sheet=Cpxs", "--melts-sheet=Melts"],
            78,
            72,
            "cpx-liquid",
        ),
    ],
)
def test_real_files(run, data_dir, tmp_path, file, options, rows, answered, mode):
    assert run("thermo", data_dir / "thermo" / file, *options, "-o", tmp_path / "o.csv").status == 0
    found = pd.read_csv(tmp_path / "o.csv")
    assert len(found) == rows
    assert found["P_kbar"].count() >= answered
    assert found["mode"].mode()[0] == mode
