"""The score of a structure, on synthetic textbook crystals and on measured ones."""

import tarfile
from dataclasses import replace

import numpy as np
import pytest

from lithoml import Proposal, predict_synth, read_cif
from lithoml.chemistry.crystal import Crystal
from lithoml.datasets.mp_structures import open_structures
from lithoml.learning.parallel import Run
from lithoml.progress import silent
from lithoml.synth.fit_structures import fit_structures
from lithoml.synth.structure_data import describe_pack
from lithoml.synth.structure_score import described_scores

REAL = {
    "tausonite": ("Pm-3m", "3.905", ["Sr a", "Ti b", "O c"]),
    "spinel": ("Fd-3m", "8.08", ["Mg a", "Al d", "O 0.263 0.263 0.263"]),
    "rutile": ("P42/mnm", "4.594 2.959", ["Ti a", "O 0.305 0.305 0"]),
    "halite": ("Fm-3m", "5.64", ["Na a", "Cl b"]),
    "doped": ("Pm-3m", "3.88", ["La0.7Sr0.3 a", "Mn b", "O0.98 c"]),
}


def crystal(*parts):
    return Proposal(*parts).build()[0]


def scores(*crystals):
    return predict_synth(crystals).table["score_structure"].to_numpy()


@pytest.mark.parametrize("name", REAL)
def test_a_real_structure_scores_high_in_any_cell_and_low_when_crushed_or_swollen(name):
    real, rng = crystal(*REAL[name]), np.random.default_rng(0)
    axes, order = np.array([[2, 0, 0], [1, 1, 0], [0, 1, 1]]), rng.permutation(2 * len(real))
    places = np.vstack([real.positions, real.positions + np.array([1, 0, 0])]) + rng.random(3)
    contents = [real.contents[i % len(real)] for i in order]
    other = Crystal(axes @ real.lattice, (places @ np.linalg.inv(axes) % 1)[order], contents)
    resized = (replace(real, lattice=real.lattice * factor) for factor in (0.72, 1.4))
    first, second, *wrong = scores(real, other, *resized)
    assert first == pytest.approx(second, abs=1e-3)
    assert first > 0.5
    assert max(wrong) < 0.2


def test_atoms_on_each_others_sites_score_low():
    exchanged = [
        crystal("Pm-3m", "3.905", ["Ti a", "Sr b", "O c"]),
        crystal("Fd-3m", "8.08", ["O a", "Al d", "Mg 0.263 0.263 0.263"]),
    ]
    assert scores(*exchanged).max() < 0.3


def test_polymorphs_are_told_apart():
    rock_salt = crystal("Fm-3m", "4.21", ["Mg a", "O b"])
    as_zinc_blende = crystal("F-43m", "4.58", ["Mg a", "O c"])
    high, low = scores(rock_salt, as_zinc_blende)
    assert high > low + 0.2


def test_a_folder_of_cifs_is_packed_and_trained_on(mp_table, tiny, tmp_path):
    cell = "data_a\n_cell_length_a 4.6\n_cell_length_b 4.6\n_cell_length_c {}\nloop_\n"
    cell += "".join(f"_atom_site_{x}\n" for x in ("label", "fract_x", "fract_y", "fract_z"))
    for name, length in (("mp-2657", 3), ("mp-9173", 4), ("mp-77", 5)):
        (tmp_path / f"{name}.cif").write_text(
            cell.format(length) + "Ti 0 0 0\nO .3 .3 0\nO .7 .7 0"
        )
    pack = open_structures(tmp_path)
    assert (pack.id.tolist(), pack.made.tolist()) == (["mp-2657", "mp-9173"], [True, False])
    assert pack.crystal(1).cell == pytest.approx((4.6, 4.6, 4, 90, 90, 90))
    two = describe_pack(pack, 1, silent)
    many = two.at(np.tile(np.flatnonzero(~two.decoy), 60))
    made, unlabeled = described_scores(many.described, fit_structures(many, Run(tiny, jobs=1)))[:2]
    assert made > unlabeled


@pytest.mark.real_data
def test_measured_minerals_score_above_their_shuffled_copies(data_dir, tmp_path):
    with tarfile.open(data_dir / "perovskite" / "amcsd_cifs.tar.gz") as archive:
        members = sorted((x for x in archive if x.isfile()), key=lambda x: x.name)[5::50]
        for number, member in enumerate(members):
            (tmp_path / f"{number}.cif").write_bytes(archive.extractfile(member).read())
    found = (read_cif(path)[0].crystal for path in sorted(tmp_path.glob("*.cif")))
    real, rng = [x for x in found if x and len(set(x.main_elements)) > 1], np.random.default_rng(0)
    shuffled = [replace(x, contents=[x.contents[i] for i in rng.permutation(len(x))]) for x in real]
    assert np.mean(scores(*real) > 0.5) > 0.8
    assert np.mean(scores(*real) > scores(*shuffled)) > 0.9


@pytest.mark.real_data
def test_an_id_whose_structure_is_on_the_machine_is_scored_by_it():
    assert predict_synth("mp-149").table["score_structure"][0] > 0.5
