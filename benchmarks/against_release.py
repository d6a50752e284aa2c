"""CPU time of whole commands, beside an earlier commit's in the same run.

    python benchmarks/against_release.py [COMMIT]

The default is the commit of version 0.2.0. Both use this Python and the data sets on this machine.
"""

import os
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from measure import run_measured
from spaces import template

from lithoml import fetch_dataset

ROOT = Path(__file__).parents[1]


def jobs(folder: Path) -> dict[str, tuple[int, list[object]]]:
    """Each job's number of repeats, and its command."""
    rocks, out = folder / "rocks.csv", ["--jobs", 1, "-o", folder / "out.csv"]
    pd.read_csv(fetch_dataset("ueki2018")).sample(2000, random_state=0).to_csv(rocks, index=False)
    etna = fetch_dataset("etna_cpx")
    return {
        "thermo, the example": (3, ["thermo", "--example"]),
        "thermo, Etna with a report": (3, ["thermo", etna, "--report", folder / "etna.html"]),
        "inspect, 2,000 rows": (3, ["inspect", rocks]),
        "supercon, one formula": (3, ["supercon", "MgB2"]),
        "synth, one formula": (3, ["synth", "BaTiO3"]),
        "perovskite, one formula": (3, ["perovskite", "BaTiO3"]),
        "A screen of three": (3, ["screen", "{Ca|Sr|Ba}TiO3", "--jobs", 1]),
        "A screen of 100,000 to CSV": (1, ["screen", template(100_000), *out]),
        "The same with --top 100": (1, ["screen", template(100_000), "--top", 100, *out]),
        "classify, 2,000 rows": (1, ["classify", rocks, "--target", "Class", *out]),
        "regress, the example": (1, ["regress", "--example", *out]),
        "cluster, the example": (1, ["cluster", "--example", *out]),
        "pu, the example": (1, ["pu", "--example", *out]),
    }


def cpu_seconds(source: Path, command: list[object]) -> float:
    os.environ["PYTHONPATH"] = str(source)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled.
    return run_measured("-m", "lithoml", *command).cpu


def main(commit: str = "7fd894e") -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        for job, (repeats, command) in jobs(folder).items():
            then, now = (
                min(cpu_seconds(root / "src", command) for _ in range(repeats))
                for root in (folder, ROOT)
            )
            print(f"{job}: {now:.2f} s against {then:.2f} s; ratio {now / then:.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
