import numpy as np
import pandas as pd
import pytest

from lithoml import predict_perovskite, predict_supercon, predict_synth
from lithoml.errors import InputError, OutputError
from lithoml.perovskite.scoring import SHIPPED
from lithoml.screening import long_lists
from lithoml.screening.screen import screen
from lithoml.screening.tools import TOOLS, Judge

ALL = "supercon,synth,perovskite"
SPACE = "{Ca|Ba|K}{1-x}La{x}{Ti|Mn|Cu|Nb|Pb}{O|F}3"


def screened(path, space=SPACE, tools=ALL, **options):
    result = screen(space, tools, **{"step": 0.2, "jobs": 1, "output": path} | options)
    return result, pd.read_csv(path, keep_default_na=False, na_values=[""])


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    return screened(tmp_path_factory.mktemp("screen") / "all.csv")[1]


@pytest.mark.parametrize(
    ("name", "predict"),
    [("supercon", predict_supercon), ("synth", predict_synth), ("perovskite", predict_perovskite)],
)
def test_scores_and_flags_are_those_of_the_single_tools(everything, name, predict):
    alone, columns = predict(everything["formula"].tolist()).table, list(TOOLS[name].columns)
    pd.testing.assert_frame_equal(everything[columns], alone[columns])
    for ours, theirs in zip(everything["flags"].fillna(""), alone["flags"], strict=True):
        assert set(theirs.split(";")) - {""} <= set(ours.split(";"))


def test_equal_compositions_are_scored_once_across_chunks_and_inputs(small_chunks, tmp_path):
    result, table = screened(tmp_path / "out.csv", [SPACE, "Ti2O6Ca2", "MgB2"], "synth")
    assert len(table) == table["composition"].nunique() == 3 * 5 * 10 + 10 + 1
    assert table["formula"].iloc[[0, -1]].tolist() == ["Ca1La0TiO3", "MgB2"]
    assert result.tables["Filters"].iloc[0].tolist()[1:] == [21, 161]


def test_filters_keep_just_the_rows_that_pass(everything, tmp_path):
    options = {"exclude": "Pb, halogens", "charge_balanced": True, "in_domain": True}
    _, table = screened(tmp_path / "out.csv", minimum="Synth=0.3,tc_k>=2", **options)
    rest = everything.query("score >= 0.3 and Tc_K >= 2 and p_perovskite.notna()")
    rest = rest[~rest["formula"].str.contains("Pb|F")]
    rest = rest[~rest["flags"].fillna("").str.contains("charge_unbalanced|out_of_domain")]
    assert 0 < len(table) < 100
    assert table["formula"].tolist() == rest["formula"].tolist()


def test_costly_tools_see_only_what_cheap_ones_pass(everything, monkeypatch):
    seen, judge = {}, Judge.__call__

    def spy(self, fractions):
        seen[self.name] = len(fractions)
        return judge(self, fractions)

    monkeypatch.setattr(Judge, "__call__", spy)
    result = screen(SPACE, ALL, step=0.2, minimum={"merit": 0.02})
    assert seen["perovskite"] > seen["synth"] > seen["supercon"]
    assert len(result.table) == (everything["merit"] >= 0.02).sum() > 0


def test_top_front_and_elements_cover_all_chunks(small_chunks, tmp_path):
    _, every = screened(tmp_path / "all.csv", tools="supercon")
    result, top = screened(tmp_path / "top.csv", tools="supercon", top=7, rank_by="Tc_K")
    assert top["formula"].tolist() == every.nlargest(7, "Tc_K")["formula"].tolist()
    points = every[["merit", "Tc_K"]].drop_duplicates().to_numpy()
    unbeaten = [p.tolist() for p in points if (points >= p).all(axis=1).sum() == 1]
    front = result.tables["Trade-off front"][["merit", "Tc_K"]]
    assert front.to_numpy().tolist() == sorted(unbeaten, reverse=True)
    heat = result.figures[1].draw.args[0]
    assert heat["Nb"] == every.loc[every["formula"].str.contains("Nb"), "Tc_K"].max()


def test_the_output_does_not_depend_on_the_cores(small_chunks, tmp_path):
    for jobs in (1, 2):
        screened(tmp_path / f"{jobs}.csv", tools="synth", jobs=jobs)
    assert (tmp_path / "1.csv").read_bytes() == (tmp_path / "2.csv").read_bytes()


def test_a_workbook_holds_every_row(everything, small_chunks, tmp_path):
    screen(SPACE, "perovskite", step=0.2, jobs=1, output=tmp_path / "out.xlsx")
    table = pd.read_excel(tmp_path / "out.xlsx", engine="openpyxl")
    np.testing.assert_array_equal(table["p_perovskite"], everything["p_perovskite"])


def test_a_filter_that_nothing_passes_leaves_a_header(run, tmp_path):
    out, report = tmp_path / "out.csv", tmp_path / "out.html"
    done = run("screen", "{Ca|Sr}O", "--with", ALL, "--exclude", "O", "-o", out, "--report", report)
    assert "0 passed" in done.out
    assert pd.read_csv(out).empty


@pytest.mark.parametrize(
    ("header", "line"),
    [("", "{1}"), ("Formula\n", '"{1}"'), ("Runs\n\nid;formula;x\n", "{0};{1};2,5")],
)
def test_a_long_file_is_streamed_to_the_same_answer(header, line, run, monkeypatch, tmp_path):
    formulas = [f"Ca{1 + n / 8}TiO3" for n in range(40)] + ["(Mg,Fe)O", "what", "CaTiO3", "EsO"]
    path = tmp_path / "list.csv"
    path.write_text(header + "\n".join(line.format(f"={n}a", f) for n, f in enumerate(formulas)))
    _, whole = screened(tmp_path / "whole.csv", path, "synth")
    monkeypatch.setattr(long_lists, "LONG_BYTES", 1)
    monkeypatch.setattr(long_lists, "_HEAD_LINES", 30)
    monkeypatch.delattr("lithoml.screening.space.read_materials")
    done = run("screen", path, "--with", "synth", "-o", tmp_path / "streamed.csv")
    assert (tmp_path / "streamed.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert whole["flags"].tolist()[-3:] == ["shared_site", "bad_formula", "unsupported_element"]
    assert "what" in done.err


def test_an_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "list.csv").write_text("formula\nMgB2\n")
    with pytest.raises(OutputError, match="is an input"):
        screen(path, output=path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"space": "Li{a}Na{b}K{c}Rb{d}Cs{e}"}, "10,510,100,501 formulas"),
        ({"space": ["Li{a}Na{b}K{c}{metals}"] * 2}, "The space has 1.*limit is 100,000,000"),
        ({"space": []}, "Give a template"),
        ({"tools": "supercond"}, "Did you mean 'supercon'"),
        ({"minimum": "p_perovskite=0.5"}, "--min takes merit, p_superconductor"),
        ({"minimum": "score"}, "COLUMN=NUMBER"),
        ({"rank_by": "Tc"}, "Did you mean 'Tc_K'"),
        ({"top": 0}, "--top takes"),
        ({"new_only": True}, "lithoml data fetch"),
    ],
)
def test_refusals_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        screen(**{"space": SPACE} | options)


def test_a_model_must_be_for_one_of_the_tools(run):
    assert "is a perovskite model" in run("screen", SPACE, "--model", SHIPPED).err


def test_the_example_states_its_size_first_and_has_a_report(run, tmp_path):
    done = run("screen", "--example", "--top", 5, "--report", tmp_path / "report.html")
    assert done.err.startswith("The space has 2,204 formulas.")
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<img") == 3


@pytest.mark.real_data
def test_known_compounds_are_marked():
    table = screen(["Mg{B|Xe}2", "NaCl"], "synth").table.set_index("formula")
    assert table["known"].to_dict() == {"MgB2": True, "NaCl": True, "MgXe2": False}
    assert table.loc["MgB2", "Tc_known_K"] == pytest.approx(39, abs=2)
    assert screen("Mg{B|Xe}2", "synth", new_only=True).table["formula"].tolist() == ["MgXe2"]
