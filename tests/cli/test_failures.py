"""When the machine lets a command down, it says so in one line and leaves nothing behind."""

import errno
import os
import signal
import subprocess
import sys
import time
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


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
def test_a_stopped_screen_keeps_only_its_journal(tmp_path):
    space = "{metals}{metals}{metals}{nonmetals}3"
    command = [*PROGRAM, "screen", space, "--with", "perovskite", "--jobs", "1", "-o", "hits.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as screen:
        while screen.poll() is None and not any(tmp_path.glob("*.resume")):
            time.sleep(0.05)
        screen.send_signal(signal.SIGTERM)
        message = screen.communicate()[1]
    assert (screen.returncode, "Stopped" in message, "Traceback" in message) == (143, True, False)
    assert [path.suffix for path in tmp_path.iterdir()] == [".resume"]
