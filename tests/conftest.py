import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from lithoml.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

DATA = Path(os.environ["LITHOML_DATA"]).resolve() if os.environ.get("LITHOML_DATA") else None


@pytest.fixture(autouse=True)
def _data_sets_only_where_marked(request, monkeypatch, tmp_path_factory):
    """Tests not marked `real_data` see a machine without data sets, wherever they run."""
    if not request.node.get_closest_marker("real_data"):
        monkeypatch.setenv("LITHOML_DATA", str(tmp_path_factory.getbasetemp() / "no-data"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and DATA is None:
        pytest.skip("needs the real data sets: set LITHOML_DATA to their folder")


@pytest.fixture(scope="session")
def data_dir():
    return DATA


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys):
    """Run the command line in this process: `run("thermo", path, "-o", out)`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code, *capsys.readouterr())

    return run
