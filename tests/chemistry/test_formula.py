import csv
import json
import pickle
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lithoml.chemistry.elements import SYMBOLS
from lithoml.chemistry.formula import FLAGS, MAX_LENGTH, FormulaError, parse_formula

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)

EXACT = {
    "Mg₂SiO₄": "Mg2 Si1 O4",
    "Mg<sub>2</sub>SiO<SUB>4</SUB>": "Mg2 Si1 O4",
    "Fe<sup>3+</sup><sub>2</sub>O<sub>3</sub>": "Fe2 O3",
    "Fe^3+^_2_O_3_": "Fe2 O3",
    "Fe³⁺₂O₃": "Fe2 O3",
    "Fe(III)2O3": "Fe2 O3",
    " Fe 2 O 3 ": "Fe2 O3",
    "Mn2+Mn3+6SiO12": "Mn7 Si1 O12",
    "Na+Cl-": "Na1 Cl1",
    "NaN": "Na1 N1",
    "FOY": "F1 O1 Y1",
    "Mg¹¹B₂": "Mg1 B2",
    "K4[Fe(CN)6]": "K4 Fe1 C6 N6",
    "□Mg2{Si(OH)2}2": "Mg2 Si2 O4 H4",
    "(Pb3Sn)Σ4S4": "Pb3 Sn1 S4",
    "MgSO4•7H2O": "Mg1 S1 O11 H14",
    "MgSO4&middot;7H2O": "Mg1 S1 O11 H14",
    "MgSO4 x 7 H2O": "Mg1 S1 O11 H14",
    "MgSO₄.7H₂O": "Mg1 S1 O11 H14",
    "CaSO4*½H2O": "Ca1 S1 O4.5 H1",
    "3CaO.Al2O3": "Ca3 O6 Al2",
    "(Mg0.9,Fe0.1)2SiO4": "Mg1.8 Fe0.2 Si1 O4",
    "La1,85Sr0,15CuO4": "La1.85 Sr0.15 Cu1 O4",
    "La₂₋ₓSrₓCuO₄ (x=0,15)": "La1.85 Sr0.15 Cu1 O4",
    "La_{2-x}Sr_xCuO_4, x = 1/8": "La1.875 Sr0.125 Cu1 O4",
    "La(2-x)Sr(x)CuO4 with x = 20%": "La1.8 Sr0.2 Cu1 O4",
    "Ba(Fe1−xCox)2As2 [x ≈ 0.1]": "Ba1 Fe1.8 Co0.2 As2",
    "Li1+xMn2-xO4 (x = 0.1)": "Li1.1 Mn1.9 O4",
    "(Mg1-xFe3+x)O (x = 0.25)": "Mg0.75 Fe0.25 O1",
    "YBa2Cu3O7-δ (δ = 0.1)": "Y1 Ba2 Cu3 O6.9",
    "YBa2Cu3O7-0.1": "Y1 Ba2 Cu3 O6.9",
    "Na1/2Bi1/2TiO3": "Na0.5 Bi0.5 Ti1 O3",
    "Fe1.02(1)Se": "Fe1.02 Se1",
    "Mo.4Ru.6": "Mo0.4 Ru0.6",
    "2H-NbSe2": "Nb1 Se2",
    "β-Ga2O3": "Ga2 O3",
    "Nb100": "Nb100",
    r"${\mathrm{Ba}}_{1\ensuremath{-}x}{\mathrm{K}}_{x}\mathrm{BiO_3}$, x=0.4": (
        "Ba0.6 K0.4 Bi1 O3"
    ),
    "{MgB}_{2}": "Mg1 B2",
    r"$\beta$-Ga\textsubscript{2}O\textsubscript{3}": "Ga2 O3",
    r"\ce{Fe^{3+}2O3}": "Fe2 O3",
    "\u0421\u0430\u0421\u041e3": "Ca1 C1 O3",
    "La0·7Sr0·3MnO3": "La0.7 Sr0.3 Mn1 O3",
    "La0:7Sr0:3MnO3": "La0.7 Sr0.3 Mn1 O3",
    "Li6·4La3Zr1·4Ta0·6O12": "Li6.4 La3 Zr1.4 Ta0.6 O12",
    "YBa2Cu3O6·95": "Y1 Ba2 Cu3 O6.95",
    "CaSO4·0·5H2O": "Ca1 S1 O4.5 H1",
    "3Al2O3·2SiO2": "Al6 O13 Si2",
    "3CaO·Al2O3·10H2O": "Ca3 O16 Al2 H20",
    "0.7BiFeO3–0.3BaTiO3": "Bi0.7 Fe0.7 O3 Ba0.3 Ti0.3",
    "xBiScO3-(1-x)PbTiO3 (x=0.4)": "Bi0.4 Sc0.4 O3 Pb0.6 Ti0.6",
    "0.5Ba1-xCaxTiO3 + 0.5(Ba0.8Ca0.2)ZrO3, x=0.2": "Ba0.8 Ca0.2 Ti0.5 O3 Zr0.5",
    "75Li2S-25P2S5": "Li150 S200 P50",
    "LiNi1-x-yMnxCoyO2 (x=y=0.1)": "Li1 Ni0.8 Mn0.1 Co0.1 O2",
    "Li3xLa(2/3)-xTiO3 (x=1/6)": "Li0.5 La0.5 Ti1 O3",
    "RFeAsO1-xFx (R = Sm, x = 0.1)": "Sm1 Fe1 As1 O0.9 F0.1",
    "ABO3 (A = Ba, B = Ti)": "Ba1 Ti1 O3",
    "DMAPbI3": "C2 H8 N1 Pb1 I3",
    "(BA)2MAPb2I7": "C9 H30 N3 Pb2 I7",
    "Fe++Fe+++2O4": "Fe3 O4",
    "Cu2[OH|PO4]": "Cu2 O5 H1 P1",
    "YBa2 Cu3 O7": "Y1 Ba2 Cu3 O7",
    "Ca5(PO4)3 OH": "Ca5 P3 O13 H1",
    "KAl2 AlSi3O10 (OH)2": "K1 Al3 Si3 O12 H2",
    "Bi2(Sr0.9Ca0.1)2 CaCu2 O8": "Bi2 Sr1.8 Ca1.2 Cu2 O8",
    "CaO· Al2O3": "Ca1 O4 Al2",
    "Cu2 CO3 (OH)": "Cu2 C1 O4 H1",
    "P2-Na0.67MnO2": "Na0.67 Mn1 O2",
    "αFe2O3": "Fe2 O3",
    "1. MgB2† [12],": "Mg1 B2",
}
ASSUMED = [
    ("(MgCoNiCuZn)O", "Mg0.2 Co0.2 Ni0.2 Cu0.2 Zn0.2 O1", "equal_shares"),
    ("(HfTaWIr)0.2Re0.8", "Hf0.05 Ta0.05 W0.05 Ir0.05 Re0.8", "equal_shares"),
    ("La(CrMnFeCoNi)O3", "La1 Cr0.2 Mn0.2 Fe0.2 Co0.2 Ni0.2 O3", "equal_shares"),
    ("YBa2 Cu3O7", "Y1 Ba2 Cu3 O7", "words_joined"),
    ("Bi2(Sr0.9Ca0.1)2 CaCu2O8", "Bi2 Sr1.8 Ca1.2 Cu2 O8", "words_joined"),
    ("CH3NH3 PbI3", "C1 H6 N1 Pb1 I3", "words_joined"),
    ("Al2(OH)4 Si2O5", "Al2 O9 H4 Si2", "words_joined"),
    ("CaSO4.2H2O", "Ca1 S1 O6 H4", "dot_assumed"),
    ("CaSO4 2H2O", "Ca1 S1 O6 H4", "dot_assumed"),
    ("CaSO4.0.5H2O", "Ca1 S1 O4.5 H1", "dot_assumed"),
    ("Al2O3.2SiO2.2H2O", "Al2 O9 Si2 H4", "dot_assumed"),
    ("(Mg,Fe2+)2SiO4", "Mg2 Si1 O4", "shared_site"),
    ("MgSO4·6-7H2O", "Mg1 S1 O10.5 H13", "range_midpoint"),
    ("Fe1-xS (0 < x < 0.2)", "Fe0.9 S1", "range_midpoint"),
    ("YBa$_2$Cu$_3$O$_{7-\\delta}$", "Y1 Ba2 Cu3 O7", "variable_assumed"),
    ("La2CuO4+Y", "La2 Cu1 O4", "variable_assumed"),
    ("Al2O3-xH2O", "Al2 O3", "water_unknown"),
    ("Fe2O3·nH2O", "Fe2 O3", "water_unknown"),
    ("Bi2Sr2CaCu2Ox", "Bi2 Sr2 Ca1 Cu2 O8.25", "oxygen_estimated"),
    ("GdBa2Cu3OY", "Gd1 Ba2 Cu3 O6.875", "oxygen_estimated"),
    ("GdBa2Cu3O", "Gd1 Ba2 Cu3 O1", "oxygen_count_missing"),
    ("REEPO4", "Ce1 P1 O4", "rare_earth_assumed"),
    ("Fe+3OOH", "Fe1 O2 H1", "valence_assumed"),
    ("CuSO4-5H2O", "Cu1 S1 O9 H10", "dot_assumed"),
    ("CuSO4, 5H2O", "Cu1 S1 O9 H10", "dot_assumed"),
    ("CuSO45H2O", "Cu1 S1 O9 H10", "dot_assumed"),
    ("CsPb(Br/I)3", "Cs1 Pb1 Br3", "shared_site"),
    ("SrAl2O4:Eu2+,Dy3+", "Sr1 Al2 O4", "dopant_left_out"),
    ("Nb:SrTiO3", "Sr1 Ti1 O3", "dopant_left_out"),
    ("Al-doped ZnO", "Zn1 O1", "dopant_left_out"),
    ("TiO2 (anatase)", "Ti1 O2", "note_ignored"),
    ("FeSe (8 K)", "Fe1 Se1", "note_ignored"),
    ("BiFeO3 (BFO)", "Bi1 Fe1 O3", "note_ignored"),
    ("MgO(100)", "Mg1 O1", "note_ignored"),
    ("BaZr0.8Y0.2O3-δ", "Ba1 Zr0.8 Y0.2 O2.9", "oxygen_estimated"),
    ("La0.6Sr0.4CoO3-δ", "La0.6 Sr0.4 Co1 O3", "variable_assumed"),
    ("PdD", "Pd1 H1", "deuterium"),
    ("PbS (?)", "Pb1 S1", "doubtful_formula"),
]
FAULTS = {
    "": 1,
    "Lonsdalite": 1,
    "Tin": 1,
    "mgb2": 1,
    "YBCO": 1,
    "Bi2212": 1,
    "Al203": 1,
    "[Pb,Cu,SO4] (?)": 1,
    "Si02": 3,
    "MAPI": 1,
    "NbN\t16": 4,
    "BAO": 2,
    "Fe:Se": 3,
    "BaTiO3-0.06BiFeO3": 7,
    "CuSO4 (pentahydrate)": 8,
    "CsPbX3 (X = Cl, Br)": 15,
    "Nb-Ti": 3,
    "MgB2+SiC": 5,
    "Fe2 3O": 5,
    "Ca(OH2": 3,
    "Ca(OH]2": 6,
    "Mg<sub>2</sub>Qq": 15,
    "Fe1-2xS (x = 0.9)": 3,
    "Fe1-xS (x = 0.1, 0.2)": 16,
    "Fe1-xS (x = 0.1) Ag": 18,
    "Nb3Sn NbTi": 7,
    "MgB₂ Nb₃Sn YBa₂Cu₃O₇": 6,
    "H3S LaH10": 5,
    "3CaO Al2O3": 6,
    "Nb Pb(Zr0.5Ti0.5)O3  BaTiO3": 22,
    "Fe1/0": 3,
    "BaTiO3:" + "1 K," * 100 + "!": 7,
    "BaTiO3:" + " " * 480 + "!": 7,
    "(Fe)" + "9" * 400: 5,
    "(" * 11 + "H" + ")" * 11: 11,
    "H" * (MAX_LENGTH + 1): MAX_LENGTH + 1,
}


@pytest.mark.parametrize(("text", "composition"), EXACT.items())
def test_exact_notations_carry_no_flag(text, composition):
    formula = parse_formula(text)
    assert (str(formula), formula.flags) == (composition, ())


@pytest.mark.parametrize(("text", "composition", "flag"), ASSUMED)
def test_each_assumption_is_flagged(text, composition, flag):
    formula = parse_formula(text)
    assert (str(formula), formula.flags) == (composition, (flag,))


def test_every_flag_is_tested_and_documented():
    assert {flag for *_, flag in ASSUMED} | {"likely_misprint"} == set(FLAGS)
    page = (Path(__file__).parents[2] / "docs" / "formulas.md").read_text(encoding="utf-8")
    assert [flag for flag in FLAGS if f"`{flag}`" not in page] == []


@pytest.mark.parametrize(("text", "position"), FAULTS.items())
def test_a_fault_is_located_in_the_text_as_typed(text, position):
    with pytest.raises(FormulaError, match=f"character {position}\\)") as caught:
        parse_formula(text)
    assert pickle.loads(pickle.dumps(caught.value)).position == position


def test_the_rare_earth_can_be_named():
    assert parse_formula("LnPO4", rare_earth="Nd").amounts == {"Nd": 1, "P": 1, "O": 4}


compositions = st.dictionaries(
    st.sampled_from(SYMBOLS), st.integers(1, 400).map(lambda n: n / 4), min_size=2, max_size=6
)


@seeded
@given(compositions, st.integers(1, 9), st.sampled_from(["", " "]))
def test_brackets_and_subscripts_agree_with_plain_text(amounts, factor, gap):
    plain = gap.join(f"{symbol}{amount}" for symbol, amount in amounts.items())
    subscripts = plain.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
    assert parse_formula(plain).amounts == parse_formula(subscripts).amounts == amounts
    scaled = {symbol: amount * factor for symbol, amount in amounts.items()}
    assert parse_formula(f"[{plain}]{factor}").amounts == scaled


fragments = [
    "Fe",
    "O",
    "H2O",
    "Cu",
    "Y",
    "REE",
    "<sub>",
    " (x=",
    "1e9",
    *"0129.,+-/()[]{}·xδ ?^_Σ²٣",
]


@settings(seeded, max_examples=600)
@given(st.lists(st.sampled_from(fragments), max_size=12).map("".join) | st.text(max_size=20))
def test_any_text_is_read_or_refused(text):
    try:
        formula = parse_formula(text)
    except FormulaError as error:
        assert 1 <= error.position <= len(text) + 1
    else:
        assert min(formula.amounts.values()) > 0
        assert set(formula.flags) <= set(FLAGS)


def rows(path, delimiter=","):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter=delimiter))


def fractions(amounts):
    return {symbol: amount / sum(amounts.values()) for symbol, amount in amounts.items()}


@pytest.mark.real_data
def test_ima_compositions_are_right(data_dir):
    for row in rows(data_dir / "supercon" / "ima_compositions.csv"):
        for text in (row["plain"], row["markup"]):
            assert parse_formula(text).amounts == pytest.approx(json.loads(row["composition"]))


@pytest.mark.real_data
def test_notation_examples_read_as_stated(data_dir):
    for row in rows(data_dir / "supercon" / "notation_examples.tsv", "\t"):
        if row["composition"] == "none":
            with pytest.raises(FormulaError):
                parse_formula(row["formula"])
            continue
        formula = parse_formula(row["formula"])
        assert bool(formula.flags) != row["status"].startswith(("exact", "stated")), row
        known = parse_formula(row["composition"].removesuffix(" O unknown")).amounts
        if row["composition"].endswith("unknown"):
            known["O"] = formula.amounts["O"]
        assert fractions(formula.amounts) == pytest.approx(fractions(known)), row
