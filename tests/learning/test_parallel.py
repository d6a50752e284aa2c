import os
import subprocess
import sys

import pytest

from lithoml.learning.parallel import WorkerLostError, run_jobs, workers

ORPHAN = """
import time
from lithoml.learning.parallel import run_jobs, workers
def work():
    print("working", flush=True)
    time.sleep(60)
{}
"""


def test_a_killed_worker_gets_one_message_that_says_how_to_go_on():
    with pytest.raises(WorkerLostError, match="same command again"):
        run_jobs(os._exit, [(1,), (1,)], jobs=2)
    with pytest.raises(WorkerLostError, match="resumes"), workers(2, 2) as pool:
        list(pool.stream(os._exit, [(1,)]))


@pytest.mark.parametrize(
    "start",
    [
        "run_jobs(work, [(), ()], jobs=2)",
        "with workers(2, 2) as pool: list(pool.stream(work, [()]))",
    ],
)
def test_workers_end_with_their_parent(start):
    command = [sys.executable, "-c", ORPHAN.format(start)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert parent.stdout.readline().startswith(b"working")
        parent.kill()
        # The pipe closes only when the last process that holds it has ended.
        parent.communicate(timeout=30)
