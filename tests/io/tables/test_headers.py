import pytest
from hypothesis import given
from hypothesis import strategies as st

from lithoml.chemistry.oxides import MAJOR_OXIDES, OXIDES
from lithoml.errors import InputError
from lithoml.io.tables.words.headers import read_header


@pytest.mark.parametrize(
    ("text", "analyte", "unit", "phase"),
    [
        ("SIO2(WT%)", "SiO2", "wt%", None),
        ("SiO₂", "SiO2", None, None),
        ("Al 2 O 3", "Al2O3", None, None),
        ("SiO2_Cpx", "SiO2", None, "cpx"),
        ("SiO2.liq", "SiO2", None, "liq"),
        ("cpx_SiO2", "SiO2", None, "cpx"),
        ("SiO2 (melt) wt.%", "SiO2", "wt%", "liq"),
        ("MgO(Mass%)", "MgO", "wt%", None),
        ("Sr ppm", "Sr", "ppm", None),
        ("Srppm", "Sr", "ppm", None),
        ("Sr (µg/g)", "Sr", "ppm", None),
        ("Zn [mg kg-1]", "Zn", "ppm", None),
        ("Au g/t", "Au", "ppm", None),
        ("Au_ppb", "Au", "ppb", None),
        ("88Sr", "Sr", None, None),
        ("Sr88_ppm_mean", "Sr", "ppm", None),
        ("W_pct", "W", "wt%", None),
        ("MgO w%", "MgO", "wt%", None),
        ("Fe_pct", "Fe", "wt%", None),
        ("Si Concentration", "Si", None, None),
        ("TOT/S", "S", None, None),
        ("L.O.I.", "LOI", None, None),
        ("H2O+ (%)", "H2O+", "wt%", None),
        ("H2O-", "H2O-", None, None),
        ("H2O-liq", "H2O", None, "liq"),
        *[
            (text, "Al2O3", None, None)
            for text in ("Al_2O_3", "Al$_2$O$_3$", "Al_{2}O_{3}", "al_2o_3")
        ],
        *[(text, "SiO2", None, None) for text in ("SiO_2", "SiO<sub>2</sub>", "SiO~2~", "SiO2_2")],
        *[(text, "Si", None, None) for text in ("Si K", "SiK", "Si Kα", "Si Ka1", "Si K series")],
        ("Fe_2O_3t_cpx", "Fe2O3t", None, "cpx"),
        ("H_2O", "H2O", None, None),
        ("MnO_2", "MnO", None, None),
        ("Co_2", "Co", None, None),
        ("K K (wt%)", "K", "wt%", None),
        ("MnOa", "MnO", None, None),
        *[(text, "FeOt", None, None) for text in ("FeO*", "FEOT", "FeO tot", "FeO(T)", "TFeO")],
        *[(text, "FeOt", None, None) for text in ("Total Fe as FeO", "FeOᵀ", "Fe Ot", "FeO_total")],
        *[(text, "Fe2O3t", None, None) for text in ("Fe2O3T", "Fe2O3*", "Fe2O3(T)", "FeTO3")],
    ],
)
def test_analyte_headers(text, analyte, unit, phase):
    header = read_header(text)
    assert (header.role, header.analyte, header.unit, header.phase) == (
        "analyte",
        analyte,
        unit,
        phase,
    )


@pytest.mark.parametrize(
    ("text", "role"),
    [
        *[
            (t, "uncertainty")
            for t in ("SiO2_sd", "Sr 2σ", "Fe +/-", "Mg Error 1s", "± MgO", "2SE")
        ],
        *[(t, "detection limit") for t in ("Si(D.L.)", "Sr_ppm_LOD", "LOD Sr")],
        *[(t, "total") for t in ("Total", "tot", "Sum (wt%)", "Total_Cpx")],
        *[(t, "coordinate") for t in ("LATITUDE MIN", "Long", "Easting")],
        *[(t, None) for t in ("Mg#", "87Sr/86Sr", "ND143_ND144", "Na2O+K2O", "La_N")],
        *[(t, None) for t in ("P (kbar)", "P_GPa", "T (K)", "Tc", "No.", "d18O", "EPSILON_ND")],
        *[(t, None) for t in ("SiO2 (mol%)", "Si at%", "Si apfu", "Sr88_cps", "log fO2", "Al IV")],
    ],
)
def test_other_headers(text, role):
    assert read_header(text).role == role


@pytest.mark.parametrize(
    "form", ["{} Liq", "{} XRF", "{} mean", "{}_2", "{}.1", "{} (2)", "Melt {}"]
)
def test_every_oxide_is_read_beside_another_word(form):
    oxides = [oxide for oxide in OXIDES if oxide != "CO"]
    assert [read_header(form.format(oxide)).analyte for oxide in oxides] == oxides


@given(
    st.sampled_from(MAJOR_OXIDES),
    st.sampled_from([str, str.upper, str.lower]),
    st.sampled_from(["{}", " {} ", "{} (wt%)", "{}_pct", "{}[%]", "wt% {}", "{}.cpx", "liq-{}"]),
)
def test_case_and_decoration_change_no_oxide(oxide, case, form):
    assert read_header(case(form.format(oxide))).analyte == oxide


@given(st.text(max_size=30))
def test_any_text_is_a_header(text):
    header = read_header(text)
    assert header.role != "analyte" or header.analyte


@pytest.mark.parametrize(
    ("names", "name", "meaning"),
    [
        ("SiO2,Ni,Co", "Co", "Co"),
        ("SIO2,NI,CO", "CO", "Co"),
        ("H2O,CO2,CO", "CO", "CO"),
        ("SiO2,MgO,P", "P", "number"),
        ("SiO2,Sr,T,P", "P", "number"),
        ("Sr,Ti,P", "P", "P"),
        ("SiO2,Sr,Y,Zr", "Y", "Y"),
        ("X,Y,Sr,Zr", "Y", "coordinate"),
        ("X,Y,Sr,Y,Zr", "Y (2)", "Y"),
        ("SiO2,MgO,n", "n", "number"),
        ("SiO2,Sr,SE", "SE", "uncertainty"),
        ("SiO2,SiO2 norm", "SiO2 norm", "number"),
        ("MgO,SiO2 norm", "SiO2 norm", "SiO2"),
    ],
)
def test_neighbours_tell_look_alikes_apart(read, names, name, meaning):
    row = ",".join("2" for _ in names.split(","))
    column = read(f"{names}\n{row}\n").column(name)
    assert (column.analyte or column.role) == meaning


def test_cations_are_told_from_elements_by_weight(read):
    names = "SiO2,MgO,Si,Mg,Ni\n"
    assert read(names + "51,16,1.9,0.9,0.001\n").analytes() == ("SiO2", "MgO")
    assert "Ni" in read(names + "51,16,23.8,9.6,12\n").analytes()


@pytest.mark.parametrize(
    ("typo", "meant"),
    [("Na20", "Na2O"), ("Si02", "SiO2"), ("AI2O3", "Al2O3"), ("Ti02_Cpx", "TiO2"), ("NaO", "Na2O")],
)
def test_a_near_miss_is_named_and_can_be_put_right(read, typo, meant):
    text = f"Sample,MgO,{typo}\nA,7,2.5\n"
    table = read(text)
    assert table.near_misses == {typo: meant}
    assert table.frame[typo].tolist() == [2.5]
    assert f"`read_as='{typo}={meant}'`" in table.doubts[0]
    mended = read(text, read_as={typo: meant})
    assert mended.near_misses == {}
    assert mended.analyte(meant, mended.column(typo).phase).values.tolist() == [2.5]


def test_the_user_can_say_what_a_column_is(read):
    text = "Sample,SiO2,Au,P,Site\nA,50,20,300,7\n"
    table = read(text, read_as={"au": "ppb", "P": "P ppm", "SiO2": "cpx"}, id_column="site")
    assert table.analyte("Au").values == pytest.approx([0.02])
    assert table.analyte("P").values.tolist() == [300]
    assert (table.ids, table.analytes("cpx")) == (["7"], ("SiO2",))
    with pytest.raises(InputError, match="cannot be read as 'gold dust'"):
        read(text, read_as={"Au": "gold dust"})


@pytest.mark.parametrize(
    ("text", "analyte", "value"),
    [
        ("Result type,Oxide %\nSample,Si,Mg,Ca\nA,52,16,22", "MgO", 16),
        ("Sample,Ox%(Si),Ox%(Fe)\nA,52,6", "FeOt", 6),
        ("Sample,XRF_Sr,XRF_Zr,XRF_Nb\nA,300,90,8", "Zr", 90),
        ("Sample,C_Al,C_Fe,C_Zn\n,wt. %,wt. %,mg/kg\nA,4,2,60\nB,5,3,70\nC,6,4,80", "Fe", 20000),
        ("Sample,Ni,Zr_Y,Zr_Nb,Zr_Hf\nA,50,3,9,40", "Nb", None),
        ("Sample,Os (ppb),Ir,Pt,Cu\nA,1,2,5,60", "Pt", 0.005),
        ("Sample,Os (ppb),Ir,Pt,Cu\nA,1,2,5,60", "Cu", 60),
        ("Sample,Ni,Co²,Rb/ppm\nA,90,40,7", "Co", 40),
        ("Sample,Ni,Co²,Rb/ppm\nA,90,40,7", "Rb", 7),
        ("Sample,SiO²,MgO¹,CO²\nA,50,7,2", "MgO", 7),
        ("Sample,SiO²,MgO¹,CO²\nA,50,7,2", "CO2", 2),
        ("Sample,w(SiO2)/%,w(Au)/10-9\nA,50,4", "Au", 0.004),
        ("Sample,63 Cu [ He ] Conc. [ ppb ],Ni\nA,500,3", "Cu", 0.5),
        ("Sample,SiO2_rim,Al2O3_rim,FeO_rim,MgO_rim,CaO_rim\nA,50,4,7,15,22", "MgO", 15),
        ("Sample,MgO,CaO,Ca,Mg,Fe\nA,15,22,45,44,11", "FeOt", None),
        ("Sample,SiO2,Sr,Or,Ab,An,Ne,C\nA,50,300,5,22,27,1,0.5", "C", None),
        ("Sample,SiO2,Fe2O3*,FeO\nA,50,2,5", "FeOt", 6.8),
        ("Sample,SiO2,Fe2O3*,FeO*\nA,50,2,5", "FeOt", 6.8),
        ("Sample,SiO2,Fe2O3*,FeO\nA,50,10,5", "FeOt", 9),
        ("Sample,SiO2,Al2O3,Fe2O3,FeO,CaO\nA,55,20,10,7,15", "FeOt", 9),
        ("Sample,SiO2,Al2O3,Fe2O3,FeO,CaO\nA,55,13,10,7,15", "FeOt", 16),
        ("Sample,Al %,Fe %,FeO %\nA,7,7.773,2", "FeOt", 10),
    ],
)
def test_what_a_row_of_headers_gives(read, text, analyte, value):
    found = read(text + "\n").analyte(analyte)
    assert (found and found.values[0]) == (value and pytest.approx(value, rel=1e-3))
