import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from lithoml.cli.main import main
from lithoml.datasets.registry import registry

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

DATA = Path(os.environ["LITHOML_DATA"]).resolve() if os.environ.get("LITHOML_DATA") else None


@pytest.fixture(autouse=True)
def _data_sets_only_where_marked(request, monkeypatch, tmp_path_factory):
    """Tests not marked `real_data` see a machine without data sets, wherever they run."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.delenv("MP_API_KEY", raising=False)
    monkeypatch.delenv("MP_API_ENDPOINT", raising=False)
    if not request.node.get_closest_marker("real_data"):
        monkeypatch.setenv("LITHOML_DATA", str(tmp_path_factory.getbasetemp() / "no-data"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and DATA is None:
        pytest.skip("needs the real data sets: set LITHOML_DATA to their folder")


@pytest.fixture(scope="session")
def data_dir():
    return DATA


@pytest.fixture
def stand_in(monkeypatch, tmp_path_factory):
    """Put a small synthetic file in a public data set's place: `stand_in("mp_made", text)`."""
    folder = tmp_path_factory.mktemp("data")

    def put(name, text):
        monkeypatch.setenv("LITHOML_DATA", str(folder))
        entry = replace(registry()[name], sha256=hashlib.sha256(text.encode()).hexdigest())
        monkeypatch.setitem(registry(), name, entry)
        (folder / entry.file).parent.mkdir(exist_ok=True)
        (folder / entry.file).write_bytes(text.encode())

    return put


@pytest.fixture
def mp_table(stand_in):
    """A synthetic stand-in for the Materials Project's tables."""
    stand_in("mp_made", "id,composition\nmp-149,Si1\nmp-2657,Ti1O2\nmp-30,Na1Cl7\n")
    stand_in("mp_unlabeled", "id,composition\nmp-9173,O2Ti1\nmvc-12,Ca1Ti2O11\n")
    stand_in("mp_hull", "material_id,composition,ehull_target\nmvc-12,CaTi2O11,0.75\n")


@pytest.fixture
def supercon_table(stand_in):
    """A synthetic stand-in for SuperCon: (formula, structure, Tc)."""
    rows = [
        *(("Nb3Ge", "A15", tc) for tc in (6, 20, 21, 21, 22)),
        *(("Nb3Ge", "AMOR", 3), ("MgB2", "AlB2", 39), ("NbN", "NaCl", 16)),
        *(("Sr2RuO4", "T", 1.5), ("SrFe2As2", "ThCr2Si2", 30)),
    ]
    lines = [f"1\t\t{formula}\t{kind}\tK\t{tc}\tJ. (2001)" for formula, kind, tc in rows]
    header = "num\tname\telement\tstr3\tutc\ttc\tjournal"
    stand_in("supercon_mdr", "\n".join(["1", "titles", header, *lines, ""]))
    stand_in("supercon_stanev", "name,Tc\nMgB2,30\nLaRu2As2,7.8\nLaRh2Si2,0\n")


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(glance):
    """Run the command line in this process, with --verbose: `run("thermo", path, "-o", out)`."""
    return lambda *arguments: glance(*arguments, "--verbose")


@pytest.fixture
def glance(capsys):
    """As `run`, without --verbose."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code, *capsys.readouterr())

    return run
