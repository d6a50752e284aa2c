"""Structure files other than plain CIFs, and other libraries' objects, by their attributes."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lithoml import InputError, parse_formula, predict_perovskite, predict_synth, read_cif
from lithoml.chemistry.crystal import CrystalError
from lithoml.io.materials import read_materials
from lithoml.io.poscar import poscar_crystal

SAMPLES = Path(__file__).parent / "samples"
PLACES = np.array([[0, 0, 0], [0.5, 0.5, 0.5], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]])
SYMBOLS = ["Sr", "Ti", "O", "O", "O"]


class Ion:
    def __init__(self, symbol, charge):
        self.symbol, self.charge = symbol, charge

    def __str__(self):
        return f"{self.symbol}{self.charge}"


class Composition(Mapping):
    """Like pymatgen's: a mapping whose keys have a `symbol`."""

    def __init__(self, amounts):
        self._amounts = amounts

    def __getitem__(self, key):
        return self._amounts[key]

    def __contains__(self, key):
        if isinstance(key, str) and key.islower():
            raise TypeError(f"Invalid {key=} for Composition")
        return key in self._amounts

    def __iter__(self):
        return iter(self._amounts)

    def __len__(self):
        return len(self._amounts)


COMPOSITION = Composition({Ion("Sr", "2+"): 1, Ion("Ti", "4+"): 1, Ion("O", "2-"): 3})
STRUCTURE = SimpleNamespace(
    lattice=SimpleNamespace(matrix=3.9 * np.eye(3)),
    frac_coords=PLACES - 1,
    species_and_occu=[Composition({Ion(symbol, ""): 1}) for symbol in SYMBOLS],
)
ATOMS = SimpleNamespace(
    get_chemical_symbols=lambda: SYMBOLS,
    get_scaled_positions=lambda: PLACES,
    cell=3.9 * np.eye(3),
    pbc=[True] * 3,
    info={},
    arrays={},
)


@pytest.mark.parametrize(
    "given", [COMPOSITION, {"Sr": 1, "Ti": 1, "O": 3}, parse_formula("SrTiO3"), STRUCTURE, ATOMS]
)
@pytest.mark.parametrize(
    "holder",
    [
        lambda x: x,
        lambda x: [x],
        lambda x: pd.Series([x], index=["a"]),
        lambda x: pd.DataFrame({"n": [1], "thing": [x]}),
    ],
)
def test_an_object_is_one_material(given, holder):
    materials = read_materials(holder(given))
    assert list(map(str, materials.readings)) == ["Sr1 Ti1 O3"]
    assert bool(materials.structures) == (given in (STRUCTURE, ATOMS))


def test_a_column_of_structures_goes_before_one_of_formulas():
    frame = pd.DataFrame({"formula": ["SrTiO3", "NaCl"], "structure": [STRUCTURE, None]}, [7, 3])
    table = predict_synth(frame).table
    assert table["score_structure"].notna().to_dict() == {7: True, 3: False}
    assert table["structure"][7] is STRUCTURE


@pytest.mark.parametrize("amounts", [{"Xx": 1}, {"Fe": -1}, {"Fe": "two"}])
def test_a_faulty_dict_is_refused(amounts):
    with pytest.raises(InputError, match=r"Xx|Fe"):
        read_materials(amounts)


@pytest.mark.parametrize(
    ("name", "formula", "group"),
    [
        ("POSCAR", "KTaO3", "Pm-3m"),
        ("magnetic.mcif", "KMnF3", "Pm-3m"),
        ("mixed_site.cif", "BaZr0.3Ti0.7O3", "Pm-3m"),
        ("rhombohedral_suffix.cif", "LaAlO3", "R-3c"),
    ],
)
def test_structure_files(name, formula, group):
    row = predict_perovskite(str(SAMPLES / name)).table.iloc[0]
    assert row[["formula", "space_group", "family", "flags"]].tolist() == [
        formula,
        group,
        "simple",
        "",
    ]


def test_magnetic_operations_fill_the_cell(tmp_path):
    text = (SAMPLES / "magnetic.mcif").read_text().replace("F2 F 0.5 0 0.5\nF3 F 0 0.5 0.5\n", "")
    (tmp_path / "a.mcif").write_text(text.replace("1 x,y,z,+1", "1 x,y,z,+1\n2 y,z,x,-1"))
    assert read_cif(tmp_path / "a.mcif")[0].crystal.formula_unit == {"K": 1, "Mn": 1, "F": 3}


def test_a_shared_site_without_shares_is_refused(tmp_path):
    text = (SAMPLES / "mixed_site.cif").read_text().replace("'0.7Ti + 0.3Zr'", "Ti,Zr")
    (tmp_path / "a.cif").write_text(text)
    assert "not their shares" in read_cif(tmp_path / "a.cif")[0].fault


@pytest.mark.parametrize(
    "text",
    [
        "Cs Cl\n2\n2 0 0\n0 2 0\n0 0 2\n1 1\nDirect\n0 0 0\n.5 .5 .5",
        "title\n-64\n1 0 0\n0 1 0\n0 0 1\nCs_sv Cl/a1\n1 1\nSelective\nCart\n"
        "0 0 0 T T F\n.5 .5 .5 T T T",
        "\r\n2.0 ! scale\r\n2 0 0\r\n0 2 0\r\n0 0 2\r\nCs Cl\r\n1 1\r\nK\r\n"
        "0 0 0\r\n1 1 1\r\n\r\n0 0 0",
    ],
)
def test_the_dialects_of_a_poscar(text):
    crystal = poscar_crystal(text)
    assert crystal.cell == pytest.approx((4, 4, 4, 90, 90, 90))
    assert crystal.positions.tolist() == [[0, 0, 0], [0.5, 0.5, 0.5]]
    assert crystal.amounts == {"Cs": 1, "Cl": 1}


@given(st.integers(0, 12), st.text("0123456789.-e OKDS\n", max_size=12))
def test_a_damaged_poscar_is_read_or_refused(line, junk):
    lines = (SAMPLES / "POSCAR").read_text().splitlines()
    lines[line] = junk
    with suppress(CrystalError):
        assert poscar_crystal("\n".join(lines)).density > 0


def test_exponents_and_cages():
    readings = read_materials(SAMPLES / "exponents.csv").readings
    assert list(map(str, readings)) == [
        "Sr1 Ti0.99995 Nb0.00005 O3",
        "Ti1 O1.98 F0.02",
        "Sc3 N1 C80",
    ]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("YBa2Cu307", "YBa2Cu3O7"),
        ("CsPbC13", "CsPbCl3"),
        ("Y3Al5012", "Y3Al5O12"),
        ("CsPb13", "CsPbI3"),
    ],
)
def test_a_misprint_is_flagged_with_its_meaning(typed, meant):
    materials = read_materials(typed)
    assert materials.readings[0].flags == ("likely_misprint",)
    assert meant in materials.all_notes()[0]


@pytest.mark.parametrize(
    "formula", ["LiC12", "NaZn13", "Ti1C1", "Fe80B20", "Na32Si136", "Cu105Zn7"]
)
def test_large_counts_are_no_misprints(formula):
    assert parse_formula(formula).flags == ()
