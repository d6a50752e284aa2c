from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lithoml.errors import InputError
from lithoml.io.material_ids import material_id
from lithoml.io.materials import ProjectEntry, read_materials

FORMULAS = ["NaCl", "(Mg,Fe)2SiO4", "NaN", "CaSO4·2H2O"]
COMPOSITIONS = ["Na1 Cl1", "Mg2 Si1 O4", "Na1 N1", "Ca1 S1 O6 H4"]


def compositions(*arguments, **options):
    return [str(reading) for reading in read_materials(*arguments, **options).readings]


def write(tmp_path, lines, name="list.csv"):
    (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return tmp_path / name


@pytest.mark.parametrize(
    "lines",
    [
        FORMULAS,
        ["formula", *FORMULAS],
        ["My candidates", "", "FORMULA", *FORMULAS],
        ["Sample;Compound;T", *(f"S{i};{text};4,2" for i, text in enumerate(FORMULAS))],
        ["id,what", *(f'B{i},"{text}"' for i, text in enumerate(FORMULAS))],
        [f"{text}\t1.5" for text in FORMULAS],
        ["Chemistry Elements\tIMA Chemistry (plain)", *(f"Na O\t{text}" for text in FORMULAS)],
    ],
)
def test_the_formula_column_is_found(tmp_path, lines):
    assert compositions(str(write(tmp_path, lines))) == COMPOSITIONS


def test_two_likely_columns_need_a_choice():
    frame = pd.DataFrame({"film": ["MgB2", "NbN"], "substrate": ["Al2O3", "MgO"]})
    with pytest.raises(InputError, match=r"'film'.*'substrate'.*`column=`"):
        read_materials(frame)
    assert compositions(frame, column="Substrate") == ["Al2 O3", "Mg1 O1"]


def test_sample_names_are_not_taken_for_formulas():
    with pytest.raises(InputError, match="No column"):
        read_materials(pd.DataFrame({"sample": ["S1", "S2"], "SiO2": [50.0, 51.0]}))


def test_a_bad_or_missing_formula_costs_its_own_row(tmp_path):
    materials = read_materials(write(tmp_path, ["n,formula", "1,MgB2", "2,Mg(B2", "3,", "4,NbN"]))
    table = materials.beside(pd.DataFrame({"score": range(4), "flags": ["", "", "", "odd"]}))
    assert list(table) == ["n", "formula_input", "formula", "composition", "score", "flags"]
    assert table["flags"].tolist() == ["", "bad_formula", "no_formula", "odd"]
    assert materials.all_notes()[-1].startswith("Row 3: Cannot read 'Mg(B2'")


def test_inputs_of_every_kind_follow_one_another():
    frame = pd.DataFrame({"formula": ["PbS"], "note": ["galena"]})
    materials = read_materials(["MgB2", "Nb{x}Ti{1-x}", frame], step=1)
    assert materials.texts == ["MgB2", "Nb0Ti1", "Nb1Ti0", "PbS"]
    assert materials.columns["x"].tolist()[1:3] == [0, 1]
    assert materials.columns["note"].tolist()[3] == "galena"
    assert materials.sweeps[0].rows == range(1, 3)


def test_a_mineral_name_settles_the_rare_earth():
    frame = pd.DataFrame({"Mineral Name": ["Aite-(Nd)", "Bite-(Mg)"], "formula": ["REEPO4"] * 2})
    assert compositions(frame) == ["Nd1 P1 O4", "Ce1 P1 O4"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("quartz", "character 1"),
        ([], "no formula"),
        ("absent.csv", "absent.csv"),
        ("a" * 5000, "500"),
    ],
)
def test_input_with_nothing_usable_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        read_materials(given)


@pytest.mark.real_data
def test_nearly_every_mineral_is_read(data_dir):
    materials = read_materials(data_dir / "supercon" / "ima_minerals.csv")
    assert len(materials) == 5763
    assert len(materials.faults) <= 4


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "rows", "first"),
    [
        ("supercon_stanev.csv", 16414, "Ba0.4K0.6Fe2As2"),
        ("supercon_mdr.tsv", 26321, "Ba0.2La1.8Cu1O4-Y"),
        ("hosono.csv", 213, "SmFeAsO0.8H0.2"),
    ],
)
def test_public_tables_need_no_options(data_dir, name, rows, first):
    materials = read_materials(data_dir / "supercon" / name)
    assert (len(materials), materials.texts[0]) == (rows, first)


def look_up(ids):
    return {name: ProjectEntry("Si") for name in ids if name == "mp-149"}, []


@given(st.integers(0, 10**10))
def test_both_forms_of_an_id_are_one(number):
    letters = "".join(chr(97 + int(digit, 26)) for digit in np.base_repr(number, 26).zfill(8))
    assert material_id(f"mp-{number}") == material_id(f"MP-{letters}") is not None


@pytest.mark.parametrize(
    "lines",
    [
        ["mp-149", "mp-7", "mp-aaaaaaft"],
        ["material_id", "mp-149", "mp-7", "mp-aaaaaaft"],
        ["Sample,MP id,mass", "S1,mp-149,1.5", "S2,mp-7,2", "S3,mp-aaaaaaft,3"],
        ["formula", "Si", "mp-7", "mp-149"],
        ["mp-149", "mp-7", "Si"],
        ["material_id,formula", "mp-7,Si", "mp-149,", "mp-7,Si"],
    ],
)
def test_ids_are_found_in_tables(tmp_path, lines):
    assert compositions(write(tmp_path, lines), look_up=look_up) == ["Si1", "", "Si1"]


@pytest.mark.parametrize(
    "text",
    [
        "La0,7Sr0,3MnO3\nLa0,5Sr0,5MnO3\n",
        "Formula\nLa1-xSrxMnO3, x=0.3\nLa1-xSrxMnO3, x=0.5\n",
        "1. La0.7Sr0.3MnO3\n2. La0.5Sr0.5MnO3\n",
        "La0.7Sr0.3MnO3,370\nLa0.5Sr0.5MnO3,310\n",
        "Compound,x,y\nLa1-xSrxMnO3,0.3,7\nLa0.5Sr0.5MnO3,0.1,8\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_series_as_people_list_it(tmp_path, text, encoding):
    (tmp_path / "list.txt").write_text(text, encoding)
    readings = read_materials(tmp_path / "list.txt").readings
    assert list(map(str, readings)) == ["La0.7 Sr0.3 Mn1 O3", "La0.5 Sr0.5 Mn1 O3"]


@pytest.mark.parametrize(
    ("header", "read"),
    [("X,Y", "La1.85 Sr0.15 Cu1 O3.9"), ("x,Y", "La1.85 Sr0.15 Cu1 O4")],
)
def test_a_variable_may_head_its_column_as_a_capital(tmp_path, header, read):
    (path := tmp_path / "series.csv").write_text(f"FORMULA,{header}\nLa2-xSrxCuO4-y,0.15,0.1\n")
    assert str(read_materials(path).readings[0]) == read


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("YBa2Cu307", "YBa2Cu3O7"),
        ("CsPbC13", "CsPbCl3"),
        ("CsPbCI3", "CsPbCl3"),
        ("Ba0.6KO.4BiO3", "Ba0.6K0.4BiO3"),
        ("LaFeAsO0.9FO.1", "LaFeAsO0.9F0.1"),
    ],
)
def test_a_misprint_is_named_and_has_no_composition_to_score(typed, meant):
    materials = read_materials([typed, meant])
    assert [reading.flags for reading in materials.readings] == [("likely_misprint",), ()]
    assert next(materials.fraction_blocks(2)).any(axis=1).tolist() == [False, True]
    assert any(meant in note for note in materials.all_notes())


@pytest.mark.parametrize(
    ("name", "formula", "flags"),
    [
        ("full_symbol_identity_only.cif", "KTaO3", ""),
        ("full_cubic_symbol.cif", "KTaO3", ""),
        ("short_monoclinic_symbol.cif", "SrO", ""),
        ("wrapped_species.vasp", "SrTiO3", ""),
        ("vasp4_labels_only.vasp", "SrTiO3", ""),
        ("blank_mode_velocities.vasp", "SrTiO3", ""),
        ("count_commas.vasp", "SrTiO3", ""),
        ("count_float.vasp", "", "bad_structure"),
        ("overlap.vasp", "", "atoms_overlap"),
        ("repeated_atom.vasp", "", "atoms_overlap"),
    ],
)
def test_a_structure_file_is_read_rightly_or_not_at_all(name, formula, flags):
    materials = read_materials([Path(__file__).parent / "samples" / "as_saved" / name, "NaCl"])
    assert (materials.texts[0], ";".join(materials.readings[0].flags)) == (formula, flags)
