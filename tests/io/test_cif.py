import pytest
from hypothesis import given
from hypothesis import strategies as st

from lithoml import predict_perovskite, read_cif
from lithoml.errors import InputError
from lithoml.io.cif_atoms import element_named, number
from lithoml.io.materials import read_materials

CUBIC = ["Sr1 0 0 0 1", "Ti1 0.5 0.5 0.5 1", "O1 0 0.5 0.5 1"]


def cif(atoms=CUBIC, group="P m -3 m", cell="3.9 3.9 3.9 90 90 90", formula="Sr Ti O3", extra=""):
    tags = ["length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"]
    columns = ["label", "fract_x", "fract_y", "fract_z", "occupancy"]
    lines = [
        "data_synthetic",
        f"_chemical_formula_sum '{formula}'" if formula else "",
        f"_symmetry_space_group_name_H-M '{group}'" if group else "",
        *(f"_cell_{tag} {value}" for tag, value in zip(tags, cell.split(), strict=False)),
        extra,
        "loop_",
        *(f"_atom_site_{column}" for column in columns),
        *atoms,
    ]
    return "\n".join(lines) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "a.cif").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_cif(tmp_path / "a.cif")

    return read


WHOLE_CELL = [*CUBIC, "O2 0.5 0 0.5 1", "O3 0.5 0.5 0 1"]


@pytest.mark.parametrize(
    "text",
    [
        cif(),
        cif(group="P m 3 m"),
        cif(group="", extra="_space_group_IT_number 221"),
        cif(group="", extra="_space_group_name_Hall '-P 4 2 3'"),
        cif(group="", extra="loop_\n_symmetry_equiv_pos_as_xyz\n'y, z, x'"),  # a generator alone
        cif(extra="loop_\n_symmetry_equiv_pos_as_xyz\nx,y,z"),  # the operators left out
        cif(WHOLE_CELL),  # the whole cell listed along with its symmetry
        cif(cell="3,9 3.900(2) 3.9"),
        cif(["SR 1 -1 0 .", "TI 1/2 .5 .5 ?", "O 0 .5 .5 1.000(0)"], formula=""),
        cif([*CUBIC, "Q1 0.1 0.2 0.3 1", "H1 0.1 0.2 0.3 0"]),
        cif(["Sr 0.01 0 0 0.16667", *CUBIC[1:]]),  # just off its special position
        cif(["Sr 0.08 0 0 0.16667", *CUBIC[1:]]),  # split six ways
        cif().replace("_cell_", "_cell.").replace("_atom_site_", "_atom_site."),
        cif().replace("data_synthetic", "").replace("\n", "\r"),
        cif(extra="_cell_length_a 3.9\n_publ_section_title\n;\ndata_ in a text\n;"),
        "data_global\n_journal_year 2000\n" + cif(),
        cif(extra="_publ_author_name Ångström").encode("cp1252"),
        cif().encode("utf-8-sig"),
        cif().replace("'", ""),
        cif(group="", extra="loop_\n_symmetry_equiv_pos_as_xyz\nx, y, z\ny, z, x"),
        cif(extra="_pd_instr_location D2B at ILL\n_publ_author_name 'O'Neil\n_journal_year"),
        cif().replace("data_synthetic", "data_my sample\nRefined at 300 K"),
        cif() + "loop_\n_geom_bond_atom_site_label_1\n_geom_bond_distance\nTi1 1.95\nSr1\n",
    ],
)
def test_a_cif_as_it_is_really_written_gives_the_same_crystal(read, text):
    (structure,) = read(text)
    assert (structure.fault, structure.flags) == ("", ())
    assert structure.crystal.amounts == pytest.approx({"Sr": 1, "Ti": 1, "O": 3}, abs=1e-3)
    assert len(structure.crystal) == 5
    assert structure.crystal.density == pytest.approx(5.137, abs=0.002)


@pytest.mark.parametrize(
    "atoms",
    [
        ["Mg 0.125 0.125 0.125 1", "Al 0.5 0.5 0.5 1", "O 0.263 0.263 0.263 1"],
        ["Mg 0 0 0 1", "Al 0.625 0.625 0.625 1", "O 0.388 0.388 0.388 1"],
    ],
)
@pytest.mark.parametrize("formula", ["Mg Al2 O4", ""])
def test_either_origin_is_found(read, atoms, formula):
    (structure,) = read(cif(atoms, "F d 3 m", "8.08 8.08 8.08", formula))
    assert structure.crystal.amounts == {"Mg": 8, "Al": 16, "O": 32}


def test_rounded_thirds_shared_sites_and_rhombohedral_axes(read):
    atoms = ["Zn 0.333 0.667 0 0.3", "Mg 0.3333 0.6667 0 0.72", "O 0.333 0.667 0.38 1"]
    (wurtzite,) = read(cif(atoms, "P 63 m c", "3.25 3.25 5.2 90 90 120", ""))
    assert wurtzite.crystal.formula_unit == {"Mg": 0.72, "Zn": 0.3, "O": 1}
    assert wurtzite.flags == ()
    atoms = ["Ca 0 0 0 1", "C .25 .25 .25 1", "O 0.507 -0.007 0.25 1"]
    (calcite,) = read(cif(atoms, "R -3 c", "6.37 6.37 6.37 46.1 46.1 46.1", "Ca C O3"))
    assert calcite.crystal.amounts == {"Ca": 2, "C": 2, "O": 6}


@pytest.mark.parametrize(
    ("label", "stated", "element"),
    [
        *((label, (), "O") for label in ("Wat1", "OH1", "O-H", "Ow", "OA", "Oab")),
        ("PA", {"P"}, "P"),
        ("CO1", {"Co", "O"}, "Co"),
        ("CO1", {"C", "O"}, "C"),
        ("Sb", {"S"}, "S"),
        ("NH4", (), "N"),
        ("Nh", (), "N"),
        ("MgM1", (), "Mg"),
        ("D2", (), "H"),
        ("T1", (), None),
    ],
)
def test_labels(label, stated, element):
    assert element_named(label, stated, all_capitals=False) == element


@pytest.mark.parametrize(
    ("text", "flag", "fault"),
    [
        ("", "bad_cif", "no crystal"),
        (b"\x00\xff" * 99, "bad_cif", "no crystal"),
        (cif()[:-8], "bad_cif", "line"),
        (cif().replace("-3 m'", "-3 m"), "bad_cif", "line 3"),
        (cif(cell="? 3.9 3.9"), "bad_structure", "_cell_length_a is missing"),
        (cif(cell="3.9 3.9 0"), "bad_structure", "edges"),
        (cif(cell="3.9 3.9 3.9 120 120 120"), "bad_structure", "volume"),
        (cif(cell="3.9 4.9 5.9"), "bad_structure", "does not suit"),
        (cif(group="X 99"), "bad_structure", "unknown"),
        (cif(extra="_symmetry_equiv_pos_as_xyz 'x,x,x'"), "bad_structure", "operations"),
        (cif(["M1 0 0 0 1"]), "bad_structure", "'M1' names no element"),
        (cif(["O ? ? ? 1"]), "bad_structure", "no atoms"),
        (
            cif([f"C 0.{i}1 0.{i + 7}3 0.19 1" for i in range(999)], "F m -3 m", "400 400 400"),
            "too_many_atoms",
            "10,000",
        ),
        (cif(formula="Ba Ti O3"), "formula_mismatch", ""),
        (cif(extra="_exptl_crystal_density_diffrn 2.6"), "density_mismatch", ""),
        (cif([*CUBIC, "Ba 0 0 0 1"], formula=""), "atoms_overlap", ""),
        (cif([*CUBIC, "H ? ? ? 1"]), "atoms_unplaced", ""),
        (cif(WHOLE_CELL, group=""), "symmetry_assumed", ""),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_faults_and_doubts(read, text, flag, fault):
    (structure,) = read(text)
    assert structure.flags == (flag,)
    assert fault in structure.fault
    assert (structure.crystal is None) == bool(fault)


def test_a_folder_gives_a_row_for_each_block_and_a_broken_one_costs_only_its_own(tmp_path):
    (tmp_path / "deeper").mkdir()
    (tmp_path / "a.cif").write_text(cif()[:-8] + "\n" + cif().replace("synthetic", "second"))
    (tmp_path / "deeper" / "b.CIF").write_text(cif())
    (tmp_path / "notes.txt").write_text("not a CIF")
    result = predict_perovskite(str(tmp_path))
    assert result.table[["file", "block", "formula", "flags"]].to_numpy().tolist() == [
        ["a.cif", "", "", "bad_cif"],
        ["a.cif", "second", "SrTiO3", ""],
        ["deeper/b.CIF", "synthetic", "SrTiO3", ""],
    ]
    assert result.notes[0].startswith("a.cif: ")
    with pytest.raises(InputError, match="no file or folder"):
        read_materials(tmp_path / "absent.cif")


@pytest.mark.parametrize(
    ("atoms", "formula"),
    [
        (["Pb 0.05 0.05 0 0.0833", *CUBIC[1:]], "PbTiO3"),
        (["C 0.1 0 0 0.1667", "N 0 0 0.4 0.1667", "Pb .5 .5 .5 1", "I 0 .5 .5 1"], "CNPbI3"),
    ],
)
def test_the_formula_is_written_as_chemists_do(tmp_path, atoms, formula):
    (tmp_path / "a.cif").write_text(cif(atoms, cell="6 6 6", formula=""))
    assert read_materials(tmp_path / "a.cif").texts == [formula]


@given(st.floats(-1e3, 1e3), st.sampled_from([".", ","]), st.sampled_from(["", "(12)"]))
def test_numbers_read_back(value, mark, error):
    assert number(f"{value:.4f}".replace(".", mark) + error) == float(f"{value:.4f}")


WORDS = ["?", ".", "0", "-1", "1e99", "nan", "0.001", "179.9", "'", ";", "loop_", "O", "1/0", "77"]


@given(st.lists(st.tuples(st.integers(0, 200), st.sampled_from(WORDS)), min_size=1, max_size=3))
def test_any_damage_gives_a_verdict_or_a_reason(tmp_path_factory, edits):
    words = cif().replace("\n", " \n ").split(" ")
    for place, word in edits:
        words[place % len(words)] = word
    path = tmp_path_factory.getbasetemp() / "damaged.cif"
    path.write_text(" ".join(words))
    row = predict_perovskite([path, "SrTiO3"]).table.fillna({"family": ""}).iloc[0]
    assert row["family"] or row["flags"]
