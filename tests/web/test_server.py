import html
import io
import re
import shlex
import shutil
import socket
from pathlib import Path

import pandas as pd
import pytest

from lithoml.report.result import Result
from lithoml.thermo.predict import EXAMPLE
from lithoml.web import commands, guard
from lithoml.web.results import Query, find_rows, save_result
from lithoml.web.tools import TOOLS

SAMPLES = Path(__file__).parent / "samples"
LONG_JOB = {"inputs": "Ba{x}Sr{1-x}Ti{y}Zr{1-y}O3", "step": "0.002"}


def text_of(page, pattern):
    return html.unescape(re.search(pattern, page, re.S)[1])


@pytest.mark.parametrize("name", TOOLS)
def test_every_form_opens_and_offers_only_real_options(app, name):
    page = app.http.get(f"/tools/{name}").text
    assert "http" not in page.replace("http-equiv", "")
    options = {
        option for command in TOOLS[name].commands for option in commands.options_of(command)
    }
    strangers = [field for field in TOOLS[name].fields if field.name not in options]
    assert {field.widget for field in strangers} <= {"file", "files", "formulas", "tools"}


def test_the_command_shown_gives_the_same_table(app, run, tmp_path, monkeypatch):
    upload = app.upload("../../my <b>crystals.csv", EXAMPLE.read_bytes())
    job = app.finish("thermo", file=upload, h2o="2", method="ensemble", by="Crystal")
    page = app.http.get(job).text
    line = text_of(page, "<pre[^>]*>(.*?)</pre>")
    assert line == "lithoml thermo 'my <b>crystals.csv' --h2o 2 --by Crystal"
    assert "<b>crystals" not in page
    assert not list(app.home.parent.rglob("my *crystals*"))
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLE, "plain.csv")
    assert run("thermo", "plain.csv", *shlex.split(line)[3:], "-o", "cli.csv").status == 0
    assert app.http.get(f"{job}/0/table.csv").content == Path("cli.csv").read_bytes()

    app.http.post(f"{job}/delete")
    assert app.http.get(job).status_code == 404
    assert not list(app.home.rglob(f"{upload}*"))


@pytest.mark.parametrize("water", ["lots", "40"])
def test_a_fault_is_shown_beside_its_field_in_the_words_of_the_cli(app, run, water):
    answer = app.submit("thermo", file=app.upload("a.csv", EXAMPLE.read_bytes()), h2o=water)
    if answer.status_code == 200:
        app.wait(answer.json()["location"])
        answer = app.http.get(answer.json()["location"], follow_redirects=True)
    beside = text_of(
        answer.text, rf'name="h2o" value="{water}"[^>]*>\s*<p class="error"[^>]*>(.*?)<'
    )
    assert f"Error: {beside}\n" in run("thermo", EXAMPLE, "--h2o", water).err
    assert "a.csv" in answer.text


@pytest.mark.parametrize("typed", ["/etc/hosts", "~/a.csv", "a/../../b", "--output=x.csv", "x.cif"])
def test_typed_text_is_never_a_path_or_an_option(app, typed):
    answer = app.submit("materials", inputs=typed)
    assert answer.status_code == 422
    assert "is no formula" in answer.text


def test_checklists_and_corrections_become_options():
    def line(**values):
        return commands.command_lines(TOOLS["classify"], values, {})[0][1:]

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
    cancelled, killed = (app.submit("materials", **LONG_JOB).json()["location"] for _ in range(2))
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
    assert "Perovskites, by geometry: 1 of 1" in app.http.get(job).text
    assert "<td>Pm-3m</td>" in app.http.get(f"{job}/0/rows").text
    assert len(pd.read_csv(io.BytesIO(app.http.get(f"{job}/0/table.csv").content))) == 1
    assert 'value="3.905"' in app.http.get("/tools/proposal", params={"like": job[6:]}).text


def test_rows_are_sorted_filtered_and_paged(tmp_path):
    table = pd.DataFrame({'a"; DROP': [f"s{n}" for n in range(250)], "P": [None, *range(249)]})
    save_result(Result("T", table), tmp_path / "0", [], lambda *_: None)

    def first_cells(**query):
        found = find_rows(tmp_path / "0", Query(**query))
        return found["total"], [row[0] for row in found["rows"][:2]]

    assert first_cells(page=2) == (250, ["s200", "s201"])
    assert first_cells(sort=1) == (250, ["s1", "s2"])
    assert first_cells(sort=1, descending=True) == (250, ["s249", "s248"])
    assert first_cells(search="p >= 240", page=9) == (9, ["s241", "s242"])
    assert first_cells(search="S24") == (11, ["s24", "s240"])
    assert first_cells(search="' OR 1=1 --") == (0, [])
