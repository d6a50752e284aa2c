import ast
import codecs
import html
import io
import re
import shlex
import shutil
import socket
from pathlib import Path

import pandas as pd
import pytest

import lithoml
from lithoml.automl.examples import ROCKS
from lithoml.cli.main import program
from lithoml.cli.options import declared_options
from lithoml.thermo.predict import EXAMPLE
from lithoml.web import commands, guard, reading
from lithoml.web.forms import Form
from lithoml.web.routes.common import page
from lithoml.web.spec import command_named
from lithoml.web.store import Store
from lithoml.web.tools import TOOLS

SAMPLES = Path(__file__).parent / "samples"
COMMAND_LINE = re.compile(r"(?<![\w-])--[a-z]|`lithoml ")
ALL_QUESTIONS = {"tools.default": ["supercon", "synth", "perovskite"]}
LONG_JOB = {"inputs": "{metals}{metals}{metals}{nonmetals}3", "jobs": "1"}


def text_of(page, pattern):
    return html.unescape(re.search(pattern, page, re.S)[1])


def commands_of(group, words=()):
    for name, command in group.commands.items():
        is_group = hasattr(command, "commands")
        yield from commands_of(command, (*words, name)) if is_group else [(*words, name)]


@pytest.mark.parametrize("words", list(commands_of(program())), ids=" ".join)
def test_every_option_has_a_field_or_a_reason(words):
    forms = [tool for tool in TOOLS.values() if tool.command[: len(words)] == words]
    if words in (("app",), ("data", "list"), ("data", "fetch")):
        assert not forms  # The app itself, and its page of data sets.
        return
    forms += [TOOLS["materials"]] * (words[0] in ("synth", "supercon", "perovskite"))
    command = command_named(words)
    for option in declared_options(command):
        names = (option.name, f"{option.name}s")  # Several tools at once take `models`.
        assert any(x.field_of(name) or x.reason_to_lack(option) for x in forms for name in names)
    others = {x.name for x in command.params if x.param_type_name == "option"}
    others -= {option.name for option in declared_options(command)}
    assert others <= {"example", "output", "report", "figures", "save", "json"}  # Buttons.


@pytest.mark.parametrize("name", TOOLS)
def test_every_form_opens_and_names_no_option_or_command(app, name):
    shown = app.http.get(f"/tools/{name}").text
    assert "http" not in shown and not COMMAND_LINE.search(shown)
    inputs = [field.widget for field in TOOLS[name].fields if field.option is None]
    assert set(inputs) <= {"file", "files", "formulas", "templates"}


def test_no_message_of_the_library_speaks_of_the_command_line():
    for path in Path(lithoml.__file__).parent.rglob("*.py"):
        if not {"cli", "web"} & {*path.parts[-3:]}:
            tree = ast.parse(path.read_text(encoding="utf-8"))
            docstrings = {x.value for x in ast.walk(tree) if isinstance(x, ast.Expr)}
            texts = {x for x in ast.walk(tree) if isinstance(x, ast.Constant)} - docstrings
            said = [x.value for x in texts if isinstance(x.value, str) and " " in x.value]
            assert not [text for text in said if COMMAND_LINE.search(text)], path


def test_the_command_shown_gives_the_same_table(app, run, tmp_path, monkeypatch):
    upload = app.upload("../../my <b>crystals.csv", EXAMPLE.read_bytes())
    job = app.finish("thermo", file=upload, h2o="2", method="ensemble", by="Crystal")
    shown = app.http.get(job).text
    line = text_of(shown, "<pre[^>]*>(.*?)</pre>")
    assert line == "lithoml thermo 'my <b>crystals.csv' --h2o 2 --by Crystal"
    assert "<b>crystals" not in shown
    assert not list(app.home.parent.rglob("my *crystals*"))
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLE, "plain.csv")
    assert run("thermo", "plain.csv", *shlex.split(line)[3:], "-o", "cli.csv").status == 0
    download = app.http.get(f"{job}/0/table.csv")
    assert download.content == codecs.BOM_UTF8 + Path("cli.csv").read_bytes()
    assert download.headers["content-disposition"].endswith("my_b_crystals-thermo.csv")

    app.http.post(f"{job}/delete")
    assert app.http.get(job).status_code == 404
    assert not list(app.home.rglob(f"{upload}*"))


@pytest.mark.parametrize(
    ("values", "field", "words"),
    [
        ({"h2o": "lots"}, "h2o", "“Water in the melt” takes a number from 0 to 20"),
        ({"compare": "Volcano"}, "compare", "Volcano"),
        ({"max_iqr": "2"}, "max_iqr", "“Method” set to Random forest"),
    ],
)
def test_a_mistake_is_shown_beside_its_field_and_leaves_no_run(app, values, field, words):
    before = app.http.get("/runs").text.count("<li>")
    answer = app.submit("thermo", file=app.upload("a.csv", EXAMPLE.read_bytes()), **values)
    if answer.status_code == 200:  # A busy machine shows the progress first.
        app.wait(answer.json()["location"])
        answer = app.http.get(answer.json()["location"], follow_redirects=True)
    assert words in text_of(
        answer.text, rf'id="{field}"(?:(?!<label).)*?class="error"[^>]*><p>(.*?)<'
    )
    assert "a.csv" in answer.text and app.http.get("/runs").text.count("<li>") == before


def test_the_sheet_that_is_shown_is_the_sheet_that_is_run(app, tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        pd.DataFrame({"Sample": range(300), "Depth": 1.5, "Sr": 2.5}).to_excel(
            book, sheet_name="Log"
        )
        pd.read_csv(EXAMPLE).head(9).to_excel(book, sheet_name="Probe", index=False)
    upload = app.upload("two.xlsx", (tmp_path / "two.xlsx").read_bytes())
    assert "Automatic: Probe" in app.http.post("/tools/thermo/form", json={"file": [upload]}).text
    assert "--sheet Probe" in app.http.get(app.finish("thermo", file=upload)).text


def test_no_sheet_is_guessed_when_several_fit(app, tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        pd.read_csv(EXAMPLE)[:9].to_excel(book, sheet_name="Monday", index=False)
        pd.read_csv(EXAMPLE)[9:20].to_excel(book, sheet_name="Friday", index=False)
    answer = app.submit("thermo", file=app.upload("two.xlsx", (tmp_path / "two.xlsx").read_bytes()))
    assert answer.status_code == 422 and "Several sheets fit" in answer.text
    assert "Automatic: " not in answer.text and "The first samples" not in answer.text


@pytest.mark.parametrize(
    ("typed", "words"),
    [("ABX3", "Cannot read"), ("La2-xSrxCuO4", "put it in braces"), ("MgO, CaO", "2 formulas")],
)
def test_the_size_of_a_space_counts_only_what_can_be_screened(app, typed, words):
    assert words in app.http.post("/tools/screen/size", json={"inputs": [typed]}).json()["text"]


def test_a_header_that_was_not_mended_is_a_caveat_of_the_result(app):
    upload = app.upload("slip.csv", ROCKS.read_bytes().replace(b"Na2O", b"Na20"))
    form = app.http.post("/tools/inspect/form", json={"file": [upload]}).text
    assert form.index("Read as Na2O") < form.index("The first samples")
    result = app.http.get(app.finish("inspect", file=upload)).text
    assert "looks like Na2O" in text_of(result, 'class="caveats"(.*?)</ul>')


def test_a_form_reads_its_file_once(tmp_path, monkeypatch):
    store, reads = Store(tmp_path), []
    (path := store.new_upload("rocks.csv")).write_bytes(ROCKS.read_bytes())
    monkeypatch.setattr(reading, "read_table", lambda *x: reads.append(x) or lithoml.read_table(*x))
    for target in ("Setting", "Site"):
        form = Form(TOOLS["classify"], {"file": [path.name], "target": [target]}, store).checked()
        assert b'value="SiO2" checked' in page("form.html", form=form).body
    assert len(reads) == 1


def test_warnings_of_the_reading_reach_the_result_and_melts_can_be_corrected(app):
    crystals = pd.read_csv(EXAMPLE).head(6)
    crystals.loc[0, "SiO2"] -= 12
    melts = "Sample,SiO2,TiO2,Al2O3,FeOt,MgO,CaO,Na20,K2O\nglass,50,1.5,16.5,9.5,7,10.5,3,0.8\n"
    values = {
        "file": [app.upload("crystals.csv", crystals.to_csv(index=False))],
        "melts": [app.upload("melts.csv", melts)],
    }
    form = app.http.post("/tools/thermo/form", json=values).text
    assert 'data-mend="melts_read_as" value="Na20=Na2O">Read as Na2O' in form
    job = app.finish("thermo", **values, mend=["melts_read_as", "Na20=Na2O"])
    assert "total" in text_of(app.http.get(job).text, 'class="caveats"(.*?)</ul>')


def test_deleting_a_run_spares_the_files_of_its_open_form(app):
    upload = app.upload("kept.csv", EXAMPLE.read_bytes())
    job = app.finish("inspect", file=upload)
    app.http.get("/tools/inspect", params={"like": job[6:]})
    app.http.post(f"{job}/delete")
    assert "The first samples" in app.http.post("/tools/inspect/form", json={"file": [upload]}).text


def test_any_column_name_and_ids_without_synthesizability(app):
    table = app.upload("list.csv", "formula,Tc_K,family,score\nMgB2,39,boride,1\n")
    job = app.finish("materials", files=table, inputs="mp-149", tools="supercon", **ALL_QUESTIONS)
    found = pd.read_csv(io.BytesIO(app.http.get(f"{job}/0/table.csv").content))
    assert (
        found["flags"][0] == "unknown_id" and found["Tc_K_input"][1] == 39 and found["Tc_K"][1] > 30
    )


@pytest.mark.parametrize(
    ("name", "content", "offered"),
    [
        ("probe.csv", EXAMPLE.read_bytes(), "thermo"),
        ("rocks.csv", ROCKS.read_bytes(), "classify"),
        ("slip.csv", ROCKS.read_bytes().replace(b"Na2O", b"Na20"), "classify"),
        ("list.txt", b"MgB2\nNb3Sn\n", "materials"),
        ("POSCAR", (SAMPLES.parents[1] / "io/samples/POSCAR").read_bytes(), "materials"),
        ("m.lithoml", (SAMPLES.parents[1] / "automl/samples/pu.lithoml").read_bytes(), "predict"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_dropped_file_is_recognised(app, name, content, offered):
    offer = app.http.post("/recognise", json={"files": [app.upload(name, content)]}).text
    link = text_of(offer, 'href="(.*?)"')
    assert link.startswith(f"/tools/{offered}?") and name in app.http.get(link).text


def test_experiments_are_recognised_in_any_units(app):
    runs = pd.read_csv(EXAMPLE).head(9).assign(**{"P (GPa)": 0.5, "Temperature (K)": 1400})
    for table, is_offered in ((runs, True), (runs.drop(columns="P (GPa)"), False)):
        upload = app.upload("runs.csv", table.to_csv(index=False))
        offer = app.http.post("/recognise", json={"files": [upload]}).text
        assert ("/tools/train_thermo" in offer) == is_offered


def test_a_tool_is_trained_and_its_model_applied(app):
    table = lithoml.predict_perovskite("{Ca|Sr|Ba|Mg|Cd|Zn}{Ti|Zr|Hf|Sn|Ge|Ru}O3").table
    own = table[["formula"]].assign(forms=table["t"] > table["t"].median()).to_csv(index=False)
    job = app.finish("train_perovskite", data=app.upload("own.csv", own), target="forms", jobs="1")
    listed = text_of(app.http.get("/runs").text, 'id="models"(.*?)</li>')
    assert "Labels are in: forms" in listed and "% of 36" in listed
    model = app.http.post(f"{job}/apply").json()["location"].partition("materials?model=")[2]
    assert '<details id="more-0" open>' in app.http.get(f"/tools/materials?model={model}").text
    applied = app.finish("materials", inputs="SrTiO3", model=model)
    assert "36 labelled compositions" in app.http.get(applied).text


@pytest.mark.parametrize("typed", ["/etc/hosts", "~/a.csv", "a/../../b", "--output=x.csv", "x.cif"])
def test_typed_text_is_never_a_path_or_an_option(app, typed):
    answer = app.submit("materials", inputs=typed)
    assert answer.status_code == 422
    assert "is no formula" in answer.text


def test_checklists_and_corrections_become_options():
    chosen = {"example": ["1"], "target": ["Setting"]}

    def line(**values):
        words = commands.command_line(TOOLS["classify"], values | chosen, {})
        return [word for word in words[2:] if word != "--target=Setting"]

    offered = {"features.default": ["a", "b"], "models.default": ["svm", "knn"]}
    assert line(**offered, features=["a", "b"], models=["svm", "knn"]) == []
    assert line(**offered, features=["a"], models=["svm"]) == ["--exclude=b", "--models=svm"]
    assert line(**{"features.default": ["a"]}, features=["a", "x"]) == [
        "--features=a",
        "--features=x",
    ]
    assert line(**{"read_as.column": ["Na20", "K"]}, read_as=["Na2O", ""]) == [
        "--read-as=Na20=Na2O"
    ]
    assert line(file=["../secret"], output=["x.csv"]) == []


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "attacker.example"},
        {"Host": "127.0.0.1.attacker.example"},
        {"Origin": "http://attacker.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_can_neither_read_nor_drive_it(app, headers):
    assert app.http.get("/runs", headers=headers).status_code == 403
    assert app.http.post("/tools/thermo/example", headers=headers).status_code == 403


def test_an_oversized_upload_is_refused_before_it_is_sent(app):
    port = int(app.url.rpartition(":")[2])
    with socket.create_connection(("127.0.0.1", port)) as connection:
        size = guard.MAX_UPLOAD_BYTES + 1
        head = f"POST /uploads HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {size}"
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert b" 413 " in connection.recv(100)
    chunks = (b" " * 2**20 for _ in range(9))
    assert app.http.post("/tools/thermo/form", content=chunks).status_code == 413


@pytest.mark.parametrize("path", ["/runs/..", "/runs/0123456789abcdef", "/tools/x", "/static/../x"])
def test_what_does_not_exist(app, path):
    assert app.http.get(path.replace("..", "%2e%2e")).status_code == 404


def test_cancelling_and_a_killed_server_harm_nothing_else(app):
    finished = app.finish("proposal", **TOOLS["proposal"].example)
    cancelled, killed = (app.submit("screen", **LONG_JOB).json()["location"] for _ in range(2))
    app.http.post(f"{cancelled}/cancel")
    assert app.wait(cancelled)["state"] == "cancelled"
    app.wait(killed, until=lambda status: status["task"] != "Starting")
    app.stop()
    app.start()
    assert app.wait(killed) == {"state": "failed", "error": ""}
    assert "This run failed" in app.http.get(killed).text
    assert "SrTiO3" in app.http.get(f"{finished}/0/rows").text
    assert app.http.get(f"{finished}/0/run.json").status_code == 404


def test_runs_stored_in_layout_1_still_open(app):
    shutil.copytree(SAMPLES / "v1", app.home / "v1", dirs_exist_ok=True)
    job = "/runs/0000000000000001"
    assert job in app.http.get("/runs").text
    assert "Perovskites, by geometry: <b>1</b> of" in app.http.get(job).text
    assert "<td>Pm-3m</td>" in app.http.get(f"{job}/0/rows").text
    assert len(pd.read_csv(io.BytesIO(app.http.get(f"{job}/0/table.csv").content))) == 1
    assert 'value="3.905"' in app.http.get("/tools/proposal", params={"like": job[6:]}).text
