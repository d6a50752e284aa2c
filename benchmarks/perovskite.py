"""Accuracy on the AMCSD structures, and speed beside pymatgen.

Run `python benchmarks/perovskite.py` with pymatgen installed and LITHOML_DATA set to a folder
that holds perovskite/amcsd_cifs.tar.gz, cod_cifs.tar.gz and amcsd_index.csv. Those archives have
no public address, and their labels are model-labelled from mineral names and article titles.
"""

import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
from amcsd import unpacked
from measure import best_cpu_seconds
from pymatgen.core import Structure
from pymatgen.symmetry.analyzer import SpacegroupAnalyzer

from lithoml import predict_perovskite, read_cif
from lithoml.chemistry.bonds import impossible_bonds
from lithoml.datasets.download import data_folder

MAP = "Zn{x}Cu{1-x}Ti{y}Zr{1-y}O3"


def accuracy(folder: Path) -> None:
    table = predict_perovskite(folder).table
    table["id"] = [Path(name).stem for name in table["file"]]
    read = table.groupby("file")["space_group"].count() > 0
    print(f"Read {read.sum():,} of {len(read):,} CIFs ({read.mean():.2%})")
    print(f"With impossible bonds: {table['flags'].str.contains('impossible_bonds').sum()}")
    index = pd.read_csv(data_folder() / "perovskite" / "amcsd_index.csv")
    table = table.merge(index[["id", "label", "family"]], on="id", suffixes=("", "_label"))
    table = table[table["family_label"] != "A-deficient"]
    for label, name in ((1, "perovskites found"), (0, "false positives")):
        called = table.loc[table["label"] == label, "is_perovskite"].fillna(False)
        print(f"Geometry, {name}: {called.sum()} of {len(called):,}")
    table = table[table["n_sites"] <= 4]
    kinds = {
        "perovskites": table["label"] == 1,
        "calcites and dolomites": table["family_label"].isin(["calcite", "dolomite"]),
        "one- and two-site compounds": table["n_sites"] <= 2,
    }
    for name, rows in kinds.items():
        crystals = [read_cif(folder / file)[0].crystal for file in table.loc[rows, "file"]]
        accepted = {
            n: predict_perovskite(crystals, network=n).table["p_network"] > 0.5 for n in "ABC"
        }
        shares = ", ".join(f"{network} {each.mean():.1%}" for network, each in accepted.items())
        print(f"Networks accept, of {len(crystals):,} {name}: {shares}")


def bond_limits(folder: Path) -> None:
    """How many real crystals the limits refuse, and how many of them at a wrong volume."""
    crystals = [x for file in folder.rglob("*.cif") if (x := read_cif(file)[0].crystal)]
    for volume in (1, 2, 0.5):
        scaled = (replace(x, lattice=x.lattice * volume ** (1 / 3)) for x in crystals)
        refused = sum(bool(impossible_bonds(crystal)) for crystal in scaled)
        print(f"At {volume:g} times their volume, {refused:,} of {len(crystals):,} are impossible")


def speed(folder: Path) -> None:
    files = sorted(folder.rglob("*.cif"))[::30]

    def with_pymatgen() -> None:
        for file in files:
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                SpacegroupAnalyzer(Structure.from_file(file)).get_space_group_symbol()

    theirs, ours = (
        best_cpu_seconds(with_pymatgen, 1),
        best_cpu_seconds(lambda: predict_perovskite(files)),
    )
    each = [f"{1000 * seconds / len(files):.1f} ms" for seconds in (ours, theirs)]
    print(f"CIF to verdict: {each[0]}; pymatgen's reading and symmetry alone: {each[1]}")

    print(f"A map of 10,201: {best_cpu_seconds(lambda: predict_perovskite(MAP)):.2f} s")


def main() -> None:
    with unpacked("amcsd", "cod") as folder:
        accuracy(folder)
        bond_limits(folder)
        speed(folder)


if __name__ == "__main__":
    main()
