"""A real Dask scheduler and worker processes, all on loopback."""

import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from lithoml.errors import InputError
from lithoml.screening.screen import screen

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def dask(*arguments):
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cluster():
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.enter_context(dask("scheduler", "--port", str(port)))
        workers = [
            stack.enter_context(dask("worker", address, "--nthreads", "1", "--no-nanny"))
            for _ in range(2)
        ]
        client = stack.enter_context(distributed.Client(address, timeout=90, set_as_default=False))
        client.wait_for_workers(2, timeout=90)
        yield address, workers, client


def jobs_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_screen_survives_the_loss_of_a_worker(cluster, small_chunks, tmp_path):
    address, workers, client = cluster
    job = {"space": "{Ca|Ba|K}{1-x}La{x}{3d metals}{O|F}3", "step": 0.05}

    def kill_one(task, done, total):
        if 200 <= done < total / 2:
            workers[0].kill()

    screen(**job, output=tmp_path / "local.csv", jobs=1)
    screen(**job, output=tmp_path / "cluster.csv", scheduler=address, progress=kill_one)
    assert workers[0].poll() is not None
    assert jobs_done(client) > 26
    assert (tmp_path / "cluster.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        ("classify", "--models", "linear,tree", "--folds", 3),
        ("regress", "--models", "linear,knn", "--folds", 3),
        ("pu", "--bags", 8, "--folds", 3, "--repeats", 1),
    ],
    ids=lambda command: command[0],
)
def test_table_tools_give_the_local_answer(command, cluster, run, tmp_path):
    address, _, client = cluster

    def files(name, *options):
        table, card = tmp_path / f"{name}.csv", tmp_path / f"{name}.json"
        done = run(*command, "--example", "-o", table, "--json", card, *options)
        assert done.status == 0, done.err
        return table.read_bytes(), card.read_bytes()

    before = jobs_done(client)
    assert files("cluster", "--scheduler", address) == files("local", "--jobs", 1)
    assert jobs_done(client) > before


def test_a_scheduler_that_is_not_there_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr("lithoml.learning.dask_cluster.CONNECT_SECONDS", 0.3)
    with pytest.raises(InputError, match="Cannot reach a Dask scheduler"):
        screen("{Ca|Sr}O", scheduler=f"127.0.0.1:{free_port()}", output=tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())
