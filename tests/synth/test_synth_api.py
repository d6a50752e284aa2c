"""The Materials Project client, against a mock on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from lithoml import predict_perovskite, predict_supercon
from lithoml.datasets import mp_api as api
from lithoml.synth.predict import predict_synth

KEY = "k3y-that-must-stay-secret"
KNOWN = {
    "mp-149": {"material_id": "mp-aaaaaaft", "formula_pretty": "Si"},
    "mp-1": {"material_id": "mp-1", "formula_pretty": "Cs"},
    "mp-2": {"material_id": "mp-2", "formula_pretty": "Ca(HO)2"},
    "mp-3": {
        "material_id": "mp-3",
        "formula_pretty": "SrTiO3",
        "structure": {
            "lattice": {"matrix": [[3.9, 0, 0], [0, 3.9, 0], [0, 0, 3.9]]},
            "sites": [
                {"species": [{"element": element, "occu": 1}], "abc": place}
                for element, place in zip(
                    ("Sr", "Ti", "O", "O", "O"),
                    ([0, 0, 0], [0.5] * 3, [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]),
                    strict=True,
                )
            ],
        },
    },
}
DEPRECATED = {"mp-900": {"material_id": "mp-900", "formula_pretty": "KCl", "deprecated": True}}
PAGE = 2


class Handler(BaseHTTPRequestHandler):
    """Plays the server's `faults` in turn, and then answers in short pages."""

    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.requests.append((url.path, query, self.headers["x-api-key"]))
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "silence":
            self.server.finished.wait(5)
        elif isinstance(fault, int):
            self.reply(fault, {"message": f"Refused {KEY}"})
        else:
            shown = DEPRECATED if query.get("deprecated") == "true" else KNOWN
            found = [shown[name] for name in query["material_ids"].split(",") if name in shown]
            page = found[int(query["_skip"]) :][:PAGE]
            self.reply(200, fault or {"data": page, "meta": {"total_doc": len(found)}})

    def reply(self, status, content):
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.requests, mock.faults, mock.finished = [], [], threading.Event()
        threading.Thread(target=mock.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("MP_API_ENDPOINT", f"http://127.0.0.1:{mock.server_port}/")
        monkeypatch.setenv("MP_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield mock
        mock.finished.set()
        mock.shutdown()


def test_ids_of_both_forms_are_gathered_from_every_page(server):
    table = predict_synth(["mp-2", "mp-aaaaaaft", "NaCl", "mp-1", "mp-149"]).table
    assert table["formula"].tolist() == ["Ca(HO)2", "Si", "NaCl", "Cs", "Si"]
    assert table["material_id"].tolist() == ["mp-2", "mp-aaaaaaft", "", "mp-1", "mp-149"]
    assert [query["_skip"] for _, query, _ in server.requests] == ["0", "2"]
    assert {(path, key) for path, _, key in server.requests} == {("/materials/summary/", KEY)}


def test_many_ids_go_in_several_requests(server):
    assert len(dict(api.live_entries([f"mp-{n}" for n in range(4, 254)], KEY, False))) == 1
    assert ["deprecated" in query for _, query, _ in server.requests] == [False] * 3 + [True] * 3


def test_a_deprecated_id_is_told_from_an_unknown_one(server):
    table = predict_synth(["mp-900", "mp-901"]).table
    assert table[["formula", "flags"]].to_numpy().tolist() == [
        ["KCl", "deprecated_id"],
        ["", "unknown_id"],
    ]


def test_every_tool_takes_an_id_and_asks_for_a_structure_only_if_it_uses_one(server):
    assert predict_synth("mp-3").table["score_structure"][0] > 0.5
    assert predict_perovskite("mp-3").table["family"][0] == "simple"
    assert predict_supercon("mp-3").table["formula"][0] == "SrTiO3"
    assert ["structure" in query["_fields"] for _, query, _ in server.requests] == [
        True,
        True,
        False,
    ]


def test_an_empty_reply_costs_only_its_row(server):
    table = predict_synth(["mp-7", "NaCl"]).table
    assert table["flags"].tolist() == ["unknown_id", ""]
    assert table["score"].notna().tolist() == [False, True]


def test_formulas_send_nothing(server):
    predict_synth("NaCl")
    assert not server.requests


def test_a_busy_server_is_asked_again(server):
    server.faults += [429, 502]
    assert predict_synth("mp-1").table["formula"].tolist() == ["Cs"]


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([401], "refused the key"),
        ([429] * api.ATTEMPTS, "limiting your requests"),
        ([503] * api.ATTEMPTS, "busy or down"),
        ([422], "refused the request"),
        (["silence"], "timed out"),
        ([302], "HTTP 302"),
        ([{"data": [KEY]}], "cannot be read"),
    ],
)
def test_a_failure_is_explained_without_the_key(
    server, run, tmp_path, monkeypatch, caplog, faults, message
):
    monkeypatch.setattr(api, "TIMEOUT_SECONDS", 0.5)
    caplog.set_level("DEBUG", "urllib3")
    server.faults += faults
    outputs = tmp_path / "out.csv", tmp_path / "out.html"
    status, out, err = run("synth", "mp-1", "NaCl", "-o", outputs[0], "--report", outputs[1])
    assert (status, len(server.requests)) == (0, len(faults))
    assert message in err
    assert KEY not in "".join([out, err, caplog.text, *(p.read_text("utf-8") for p in outputs)])


def test_a_key_that_cannot_be_sent_is_not_quoted(server, run, monkeypatch):
    monkeypatch.setenv("MP_API_KEY", f"{KEY}\n{KEY}")
    status, _, err = run("synth", "mp-1")
    assert status != 0
    assert "MP_API_KEY" in err
    assert KEY not in err


def test_the_table_stands_in_when_the_api_fails(server, mp_table):
    server.faults.append(401)
    result = predict_synth("mp-149")
    assert result.table["formula"].tolist() == ["Si"]
    assert "refused the key" in result.notes[0]
