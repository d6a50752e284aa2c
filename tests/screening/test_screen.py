import sys

import numpy as np
import pandas as pd
import pytest

from lithoml import predict_perovskite, predict_supercon, predict_synth
from lithoml.errors import InputError, OutputError
from lithoml.screening.judges import Judge
from lithoml.screening.screen import screen
from lithoml.screening.tools import DECLARATIONS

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
    alone, columns = (
        predict(everything["formula"].tolist()).table,
        list(DECLARATIONS[name].tool.screened),
    )
    pd.testing.assert_frame_equal(everything[columns], alone[columns])
    for ours, theirs in zip(everything["flags"].fillna(""), alone["flags"], strict=True):
        assert set(theirs.split(";")) - {
            "",
            "undecided",
            "needs_doping",
            "not_charge_balanced",
        } <= set(ours.split(";"))
        assert not {"charge_unbalanced", "not_charge_balanced"} <= set(ours.split(";"))


def test_equal_compositions_are_scored_once_across_chunks_and_inputs(small_chunks, tmp_path):
    result, table = screened(tmp_path / "out.csv", [SPACE, "Ti2O6Ca2", "MgB2"], "synth")
    assert len(table) == table["composition"].nunique() == 3 * 5 * 10 + 10 + 1
    assert table["formula"].iloc[[0, -1]].tolist() == ["Ca1La0TiO3", "MgB2"]
    assert result.tables["Filters"].iloc[0].tolist()[1:] == [21, 161]


def test_filters_keep_just_the_rows_that_pass(everything, tmp_path):
    options = {"exclude": "Pb, halogens", "charge_balanced": True, "in_domain": True}
    _, table = screened(tmp_path / "out.csv", minimum="Synth=0.3,tau>=2", **options)
    rest = everything.query("score >= 0.3 and tau >= 2 and p_perovskite.notna()")
    rest = rest[~rest["formula"].str.contains("Pb|F")]
    rest = rest[~rest["flags"].fillna("").str.contains("charge_unbalanced|out_of_domain")]
    assert 0 < len(table) < 100
    assert table["formula"].tolist() == rest["formula"].tolist()


def test_a_minimum_tc_keeps_only_likely_superconductors():
    space = ["{alkaline_earths}{3d_metals}O3", "MgB2", "Nb3Sn"]
    assert set(screen(space, "supercon", minimum="Tc_K=10 K").table["formula"]) == {"MgB2", "Nb3Sn"}


def test_costly_tools_see_only_what_cheap_ones_pass(everything, monkeypatch):
    seen, judge = {}, Judge.__call__

    def spy(self, fractions, *others):
        seen[self.name] = len(fractions)
        return judge(self, fractions, *others)

    monkeypatch.setattr(Judge, "__call__", spy)
    result = screen(SPACE, ALL, step=0.2, minimum={"merit": 0.1}, every_row=True)
    assert seen["perovskite"] > seen["synth"] >= seen["supercon"]
    assert len(result.table) == (everything["merit"] >= 0.1).sum() > 0


def test_top_and_elements_cover_all_chunks(small_chunks, tmp_path):
    options = {"tools": "supercon", "rank_by": "Tc_K", "every_row": True}
    result, every = screened(tmp_path / "all.csv", **options)
    every["worth"] = every["Tc_K"] * every["p_superconductor"]
    sound = every[~every["flags"].fillna("").str.contains("out_of_domain|tc_extrapolated|rare_val")]
    _, top = screened(tmp_path / "top.csv", top=7, **options)
    assert top["formula"].tolist() == sound.nlargest(7, "worth")["formula"].tolist()
    heat = result.figures[1].draw.args[0]
    assert heat["Nb"] == pytest.approx(
        every.loc[every["formula"].str.contains("Nb"), "worth"].max()
    )


@pytest.mark.parametrize("every_row", [False, True])
def test_top_spares_work_and_gives_the_same_rows(every_row, small_chunks):
    whole, top = (
        screen(SPACE, ALL, step=0.1, top=n, every_row=every_row, jobs=1) for n in (None, 6)
    )
    pd.testing.assert_frame_equal(top.table, whole.table.head(6))


@pytest.mark.parametrize("chunk", [8192, 7])
def test_a_series_is_one_row_with_its_best_x_and_range(chunk, monkeypatch):
    monkeypatch.setattr("lithoml.screening.space.CHUNK_ROWS", chunk)
    series = "La{2-x}Sr{x}CuO4 (x = 0-0.4)"
    (row,) = screen(series, "supercon", rank_by="Tc_K", jobs=1).table.itertuples()
    assert 0.1 < row.x_from < row.x < row.x_to < 0.22
    assert len(screen(series, "supercon", every_row=True, jobs=1).table) == 41


def test_a_host_is_one_row_whatever_its_dopant():
    table = screen("{Sr|Ba}{1-x}{Na|K|Rb}{x}Fe2As2 (x = 0.1-0.4)", "supercon", step=0.1).table
    assert sorted(table["formula"].str[:2]) == ["Ba", "Sr"]


def test_doubtful_rows_are_flagged_and_rank_last():
    spaces = ["{Nd|Sr}O", "{Bi|Sr}Pd2{Bi|Ge}2", "Ba{Mn-Ru except Co-Mo}O3", "Sr{Tc|Ti}O3"]
    table = screen(spaces, "supercon").table.set_index("formula")
    flags = table["flags"]
    assert ["rare_valence" in flags[x] for x in ("NdO", "SrO")] == [True, False]
    assert ["repeated_element" in flags[x] for x in ("BiPd2Bi2", "BiPd2Ge2")] == [True, False]
    assert ["radioactive" in flags[x] for x in ("BaTcO3", "SrTcO3")] == [True, False]
    assert flags.str.contains("rare|repeated|radioactive|out_of_domain").is_monotonic_increasing


def test_low_is_best_for_tau_and_a_maximum_filters():
    table = screen(
        "{Ca|Sr|Ba|Mg}{Ti|Zr|Sn}O3", "perovskite", rank_by="tau", maximum="tau=4.18"
    ).table
    assert table["tau"].is_monotonic_increasing
    assert 3 < len(table) < 12 and table["tau"].max() <= 4.18


def test_a_prior_reaches_supercon():
    expected = predict_supercon("ZrRuSb", prior=0.03).table["p_superconductor"][0]
    assert screen("ZrRuSb", "supercon", prior="3%").table["merit"][0] == expected


def test_records_name_their_source_and_new_only_keeps_the_unmeasured(mp_table, supercon_table):
    space = ["MgB2", "TiO2", "LaRh2Si2", "MgB3"]
    table = screen(space).table.set_index("formula").loc[space]
    made = "made, but no Tc on record"
    assert table["record"].tolist() == ["Tc on record", made, made, "not on these lists"]
    assert table["known_from"].tolist() == ["SuperCon", "Materials Project", "SuperCon", ""]
    assert set(screen(space, new_only=True).table["formula"]) == set(space[1:])
    assert screen(space, "synth", new_only=True).table["formula"].tolist() == ["MgB3"]


def test_known_compounds_leave_room_for_new_ones(monkeypatch):
    module = sys.modules[screen.__module__]
    monkeypatch.setattr(module, "lists_present", lambda: ["mp_made"])
    monkeypatch.setattr(
        module, "listed_by", lambda keys, _: np.where(keys // 7 % 9, "COD", "").astype("O")
    )
    result = screen("{alkaline_earths}{transition_metals}O3", "perovskite", jobs=1)
    assert result.key_table["record"].value_counts()["made"] == 4
    assert result.key_table["merit"][:4].is_monotonic_decreasing


def test_choices_and_names_as_chemists_type_them():
    table = screen("{Cs,Rb,K}{tin|lead}{halides}3", "perovskite", exclude="lead, F").table
    assert len(table) == 9 and table["formula"].str.contains("Sn").all()
    assert "write {A|B}" in " ".join(screen("(Cs,Rb)PbI3", "perovskite").notes)


def test_a_plain_template_reads_as_its_formulas_do():
    template = "{Ca|O|NH4}{1-x}La{x}{Ti|Ca}2O{3-x}"
    direct = screen(template, "perovskite", step=0.125, every_row=True).table
    parsed = screen(direct["formula"].tolist(), "perovskite").table.set_index("formula")
    names = ["composition", "merit", "tau"]
    pd.testing.assert_frame_equal(
        direct.set_index("formula")[names], parsed.loc[direct["formula"], names]
    )


def test_the_methods_are_enough_to_repeat_it():
    methods = screen(SPACE, "synth", step=0.5, exclude="Pb", minimum="score=0.2").methods
    assert all(x in methods for x in (SPACE, "steps of 0.5", "without Pb", "score of at least 0.2"))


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


@pytest.mark.parametrize("padding", [0, 600])
def test_a_file_reads_alike_at_any_size(padding, tmp_path):
    rows = (f"s{n};La1-xSrxMnO3;0,{n:04};{'z' * padding}" for n in range(1, 1001))
    (path := tmp_path / "list.csv").write_text("Runs\n\nid;formula;x;note\n" + "\n".join(rows))
    _, table = screened(tmp_path / "out.csv", path, "perovskite")
    assert table["composition"].nunique() == 1000
    assert table.iloc[-1][["name", "composition"]].tolist() == ["s1000", "La0.9 Sr0.1 Mn1 O3"]


def test_a_row_that_cannot_be_scored_is_kept_and_comes_last():
    result = screen(["what", "EsO", "CaTiO3"], "synth")
    assert result.table["flags"].tolist() == ["", "bad_formula", "unsupported_element"]
    assert any("what" in note for note in result.notes)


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
        ({"minimum": "p_perovskite=0.5"}, "`minimum=` takes merit, p_superconductor"),
        ({"minimum": "score"}, "COLUMN=NUMBER"),
        ({"rank_by": "Tc_J"}, "Did you mean 'Tc_K'"),
        ({"top": 0}, "`top=` takes"),
        ({"new_only": True}, "fetch_dataset"),
        ({"space": "Cs(x=0){halogens}3"}, "must come last"),
        ({"exclude": "leed"}, "Did you mean 'lead'"),
    ],
)
def test_refusals_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        screen(**{"space": SPACE} | options)


def test_a_model_must_be_for_one_of_the_tools(run):
    assert (
        "is a perovskite model"
        in run("screen", SPACE, "--model", DECLARATIONS["perovskite"].tool.recipe.shipped).err
    )


def test_the_example_states_its_size_first_and_has_a_report(run, tmp_path):
    done = run("screen", "--example", "--top", 5, "--report", tmp_path / "report.html")
    assert done.err.startswith("The space has 2,204 formulas.")
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<img") == 2


@pytest.mark.real_data
def test_known_compounds_are_marked():
    table = screen(["Mg{B|Xe}2", "NaCl"], "synth").table.set_index("formula")
    assert table["known_from"].ne("").to_dict() == {"MgB2": True, "NaCl": True, "MgXe2": False}
    assert screen("MgB2").table["Tc_known_K"][0] == pytest.approx(39, abs=2)
    assert screen("Mg{B|Xe}2", "synth", new_only=True).table["formula"].tolist() == ["MgXe2"]


@pytest.mark.parametrize("bound", [{"minimum": "t < 0.9"}, {"maximum": "tau >= 4"}])
def test_a_bound_that_points_the_other_way_is_refused(bound):
    with pytest.raises(InputError, match="bounds of the form"):
        screen("{Ca|Sr}TiO3", "perovskite", **bound)


@pytest.mark.parametrize("every_row", [False, True])
@pytest.mark.parametrize(
    "space",
    [
        "{alkaline_earths}{1-x}{Na|K|La}{x}{Fe|Ni|Pd|Mn}2{P|As}2",
        "{alkaline_earths}{1-x}{Na|K|La}{x}{Fe|Ni|Pd|Mn}2{P|As}2 (x = 0-0.4)",
        "{alkaline_earths|lanthanides}{4d_metals}2{Si|As}2",
    ],
)
def test_the_bound_on_the_merit_changes_no_row_of_the_top(space, every_row, monkeypatch):
    monkeypatch.setattr("lithoml.screening.space.CHUNK_ROWS", 300)
    whole, top = (screen(space, step=0.2, top=n, every_row=every_row, jobs=1) for n in (None, 5))
    pd.testing.assert_frame_equal(top.table, whole.table.head(5))
    assert top.card["kept"] == whole.card["kept"]
