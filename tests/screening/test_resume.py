import shutil
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

from lithoml.errors import OutputError
from lithoml.learning.model.file import load_model
from lithoml.screening.screen import screen
from lithoml.synth.estimate import SYNTH

pytestmark = pytest.mark.usefixtures("small_chunks")

SPACE = "{Ca|Ba|K}{1-x}La{x}{Ti|Mn|Cu|Nb|Pb}{O|F}3"
JOB = {"space": SPACE, "tools": "synth", "step": 0.1, "jobs": 1, "minimum": "score=0.05"}
DIES_MIDWAY = f"""
import os, sys
from lithoml.screening import screen, space
space.CHUNK_ROWS = 50
screen.screen(**{JOB}, output=sys.argv[1], progress=lambda _, n, all: n < 150 or os._exit(9))
"""


def stopped(output, meanwhile=lambda: None, **options):
    def stop(task, done, total):
        if done >= 150:
            meanwhile()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        screen(**JOB | options, output=output, progress=stop)


def resumes(output, **options):
    said = []
    screen(**JOB | options, output=output, announce=said.append)
    return any("Resuming" in line for line in said)


def test_a_killed_run_resumes_losing_and_repeating_nothing(monkeypatch, tmp_path):
    whole, out = tmp_path / "whole.csv", tmp_path / "out.csv"
    expected = screen(**JOB, output=whole)
    assert subprocess.run([sys.executable, "-c", DIES_MIDWAY, out]).returncode == 9
    assert not out.exists()
    module, scored = sys.modules[screen.__module__], []
    score = module.score_chunk
    monkeypatch.setattr(module, "score_chunk", lambda *job: scored.append(1) or score(*job))
    result = screen(**JOB, output=out)
    assert len(scored) == 8 - 4
    assert out.read_bytes() == whole.read_bytes()
    assert result.summary == expected.summary
    pd.testing.assert_frame_equal(result.table, expected.table, check_exact=True)
    assert sorted(tmp_path.iterdir()) == [out, whole]


@pytest.mark.parametrize(
    "other", [{"step": 0.2}, {"minimum": "score=0.06"}, {"space": SPACE[:-1] + "2"}, {"top": 3}]
)
def test_another_job_neither_takes_nor_spoils_the_progress(other, tmp_path):
    stopped(tmp_path / "out.csv")
    assert not resumes(tmp_path / "out.csv", **other)
    assert resumes(tmp_path / "out.csv")


def test_a_changed_model_is_another_job(tmp_path):
    path = shutil.copy(SYNTH.recipe.shipped, tmp_path / "own.lithoml")
    stopped(tmp_path / "out.csv", models=path)
    model = load_model(path)
    replace(
        model, arrays=model.arrays | {"charge_weight": model.arrays["charge_weight"] + 0.5}
    ).save(path)
    assert not resumes(tmp_path / "out.csv", models=path)


def test_a_changed_file_is_another_job(tmp_path):
    path = tmp_path / "list.csv"
    path.write_text("formula\n" + "\n".join(f"Ca{n / 8}TiO3" for n in range(1, 200)))
    stopped(tmp_path / "out.csv", space=path)
    path.write_text(path.read_text().replace("Ca", "Sr", 1))
    assert not resumes(tmp_path / "out.csv", space=path)


def test_the_same_job_cannot_run_twice_at_once(tmp_path):
    def again():
        with pytest.raises(OutputError, match="already running"):
            screen(**JOB, output=tmp_path / "out.csv")

    stopped(tmp_path / "out.csv", again)
    assert resumes(tmp_path / "out.csv")
