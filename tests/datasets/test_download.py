import csv
import hashlib
import io
import threading
import time
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from fastapi.testclient import TestClient

from lithoml.datasets.download import fetch_dataset, local_dataset
from lithoml.datasets.registry import Dataset, registry
from lithoml.errors import DatasetError
from lithoml.web.server import create_app

CONTENT = b"a,b\n1,2\n"


def sha(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serve a file on loopback and register it as the data set `demo`."""
    (tmp_path / "site").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    server = HTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("LITHOML_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def publish(served, **extra):
        if served:
            (tmp_path / "site" / "file").write_bytes(served)
        url = f"http://127.0.0.1:{server.server_port}/file"
        entry = Dataset(
            "demo", "geochem/demo.csv", "", "MIT", "Someone", url, sha(CONTENT), **extra
        )
        monkeypatch.setitem(registry(), "demo", entry)

    yield publish
    server.shutdown()
    server.server_close()


def test_fetch_downloads_once(publish, run, tmp_path):
    publish(CONTENT)
    assert local_dataset("demo") is None
    assert run("data", "fetch", "demo").out.strip() == str(tmp_path / "data/geochem/demo.csv")
    (tmp_path / "site" / "file").unlink()
    assert fetch_dataset("demo").read_bytes() == CONTENT


def test_a_member_of_a_zip(publish):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a folder/demo.csv", CONTENT)
    publish(buffer.getvalue(), member="a folder/demo.csv", archive_sha256=sha(buffer.getvalue()))
    assert fetch_dataset("demo").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("served", "cause"), [(b"other", "hash differs"), (None, r"no longer has that file \(404\)")]
)
def test_a_failed_download_keeps_nothing(publish, tmp_path, served, cause):
    publish(served)
    with pytest.raises(DatasetError, match=cause):
        fetch_dataset("demo")
    assert not (tmp_path / "data").exists()


def test_a_changed_local_file_is_neither_used_nor_overwritten(publish):
    publish(CONTENT)
    path = fetch_dataset("demo")
    path.write_bytes(b"edited")
    with pytest.raises(DatasetError, match="hash differs"):
        fetch_dataset("demo")
    assert path.read_bytes() == b"edited"


def test_an_unknown_name_gets_a_suggestion(run):
    status, _, message = run("data", "fetch", "etna_cxp")
    assert status == 1
    assert "Did you mean 'etna_cpx'?" in message


@pytest.mark.real_data
def test_the_registry_matches_the_files(data_dir, run):
    with (data_dir / "SOURCES.tsv").open(encoding="utf-8") as file:
        urls = {row["file"]: row["url"] for row in csv.DictReader(file, delimiter="\t")}
    assert all(urls[entry.file] == entry.url for entry in registry().values())
    assert "false" not in run("data", "list").out


def test_a_folder_that_cannot_be_made_is_not_blamed_on_the_connection(publish, tmp_path):
    publish(CONTENT)
    (tmp_path / "data").touch()
    with pytest.raises(DatasetError, match="cannot be written to"):
        fetch_dataset("demo")


def test_progress_is_told_in_bytes(publish):
    publish(CONTENT)
    told = []
    fetch_dataset("demo", progress=lambda *news: told.append(news))
    assert told[-1] == ("Downloading demo", len(CONTENT), len(CONTENT))


@pytest.mark.parametrize(("served", "shown"), [(CONTENT, "On this computer"), (None, "(404)")])
def test_the_app_fetches_with_a_button(publish, tmp_path, served, shown):
    publish(served)
    client = TestClient(create_app(tmp_path / "home"), "http://127.0.0.1")
    assert shown not in (page := client.get("/data").text) and "/data/fetch?name=demo" in page
    client.post("/data/fetch?name=demo")
    while client.get("/data/status").json()["state"] == "running":
        time.sleep(0.01)
    assert shown in client.get("/data").text
