"""When the machine lets a command down, it says so in one line and leaves nothing behind."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from lithoml import LithomlError, predict_perovskite

PROGRAM = [sys.executable, "-m", "lithoml"]


@pytest.mark.parametrize(
    ("name", "message"), [("a" * 300 + ".csv", "shorter name"), ("no/out.csv", "does not exist")]
)
def test_an_impossible_output_is_refused(run, tmp_path, name, message):
    done = run("perovskite", "SrTiO3", "-o", tmp_path / name)
    assert (done.status, message in " ".join(done.err.split()), [*tmp_path.iterdir()]) == (
        1,
        True,
        [],
    )


def test_a_full_disk_leaves_every_old_file_as_it_was(tmp_path, monkeypatch):
    table, figures = tmp_path / "out.csv", tmp_path / "new" / "figures"
    table.write_text("old")

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(LithomlError, match="Make room"):
        predict_perovskite(["SrTiO3", "CaTiO3"]).save(table, figures=figures)
    assert ([*tmp_path.iterdir()], table.read_text()) == ([table], "old")


def test_an_old_console_gets_the_answer():
    done = subprocess.run(
        [*PROGRAM, "perovskite", "SrTiO3−δ", "--plot", "t,tau"],
        env=os.environ | {"PYTHONIOENCODING": "cp437"},
        capture_output=True,
    )
    assert (done.returncode, b"SrTiO3" in done.stdout, b"Traceback" in done.stderr) == (
        0,
        True,
        False,
    )


STOPPED_AT_A_CHUNK = """
import signal, sys
from lithoml.cli.main import main
from lithoml.screening.journal import Journal

def append(journal, chunk, store=Journal.append):
    if len(journal) == int(sys.argv[1]):
        signal.raise_signal(signal.SIGTERM)
    store(journal, chunk)

Journal.append = append
main(sys.argv[2:])
"""


@pytest.mark.parametrize(("finished", "kept"), [(0, []), (1, [".resume"])])
def test_a_stopped_screen_keeps_only_its_finished_chunks(tmp_path, finished, kept):
    space = "{metals}{metals}{metals}{nonmetals}3"
    screen = ["screen", space, "--with", "perovskite", "--jobs", "1", "-o", "hits.csv"]
    done = subprocess.run(
        [sys.executable, "-c", STOPPED_AT_A_CHUNK, str(finished), *screen],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Stopped" in done.stderr, "Traceback" in done.stderr) == (
        143,
        True,
        False,
    )
    assert [path.suffix for path in tmp_path.iterdir()] == kept
