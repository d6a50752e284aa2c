"""The shipped synthesizability model on measured structures, and its speed beside matminer.

    pip install pymatgen matminer
    python benchmarks/synth.py

Every tenth AMCSD file was looked at while the structure's score was designed, and is left out.
"""

import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from amcsd import unpacked
from matminer.featurizers.structure import SiteStatsFingerprint
from measure import best_cpu_seconds
from pymatgen.core import Structure
from threadpoolctl import threadpool_limits

from lithoml import predict_synth, read_cif
from lithoml.chemistry.crystal import Crystal
from lithoml.chemistry.templates import Template
from lithoml.datasets.known import plain_fractions
from lithoml.synth.estimate import estimate

TEMPLATE = "{La|Ba|Na}{1-x}Sr{x}Mn{1-y}Ti{y}O3"
TIMED = 20


def scores(crystals: list[Crystal]) -> np.ndarray:
    return predict_synth(crystals).table["score_structure"].to_numpy()


def accuracy(files: list[Path]) -> None:
    crystals = [crystal for file in files if (crystal := read_cif(file)[0].crystal)]
    measured, rng = scores(crystals), np.random.default_rng(0)
    print(f"Of {len(crystals):,} measured structures, {np.mean(measured > 0.5):.1%} score over 0.5")
    copies = [
        Crystal(x.lattice, x.positions, [x.contents[i] for i in rng.permutation(len(x))])
        for x in crystals
    ]
    changed = [
        (copy.main_elements != x.main_elements).any()
        for copy, x in zip(copies, crystals, strict=True)
    ]
    above = (measured > scores(copies))[changed]
    print(f"Of {len(above):,} that shuffling changes, {above.mean():.1%} score above their copy")


def speed(files: list[Path]) -> None:
    structures: list[Structure] = []
    for file in files[:: len(files) // (5 * TIMED)]:
        with suppress(Exception):  # matminer takes ordered structures only.
            structures += [x for x in [Structure.from_file(file)] if x.is_ordered and len(x) < 80]
    structures = structures[:TIMED]
    sites = SiteStatsFingerprint.from_preset("CrystalNNFingerprint_ops")
    theirs = best_cpu_seconds(lambda: [sites.featurize(x) for x in structures], 1)
    ours = best_cpu_seconds(lambda: predict_synth(structures))
    each = [1000 * seconds / len(structures) for seconds in (ours, theirs)]
    print(f"A structure: {each[0]:.1f} ms; matminer's site fingerprints: {each[1]:.0f} ms")
    fractions = plain_fractions(Template(TEMPLATE, 0.01).points().formulas)
    rate = len(fractions) / best_cpu_seconds(lambda: estimate(fractions))
    print(f"Compositions, with every column of the model: {rate:,.0f} a second")


def main() -> None:
    warnings.simplefilter("ignore")
    with unpacked("amcsd") as folder, threadpool_limits(1):
        files = [file for n, file in enumerate(sorted(folder.rglob("*.cif"))) if n % 10]
        accuracy(files)
        speed(files)


if __name__ == "__main__":
    main()
