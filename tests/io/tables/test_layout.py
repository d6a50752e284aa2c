import pytest

from lithoml.errors import InputError

HEADER = "Sample,SiO2,MgO,CaO\n"
ROWS = "A1,50.0,7.0,11.0\nA2,52.0,6.0,10.0\nA3,54.0,5.3,8.1\n"
IDS = ["A1", "A2", "A3"]


def values(table, name, phase=None, block=0):
    return table.analyte(name, phase, block).values.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "Table 1. Lavas\n\n" + HEADER + ROWS,
        "Analysed for,SiO2,MgO\nDate,2024-01-31\nRows,3\n" + HEADER + ROWS,
        ",XRF,XRF,XRF\n" + HEADER + ",wt%,wt%,wt%\n" + ROWS,
        HEADER + ",-,-,-\n" + ROWS,
        HEADER + "Standard,Diopside,Olivine,Calcite\nCount time (s),20,20,20\n" + ROWS,
        HEADER + "D.L. (ppm),200,150,180\nMol. wt,60.08,40.3,56.08\n" + ROWS,
        ",Analyses (wt%) and cations per 6 oxygens\n" + HEADER + ROWS,
        ",Mean and SD\n" + HEADER + ROWS,
        "Sample,Si O2,Mg O,Ca O\n" + ROWS,
        "Sample,Si,Mg,Ca\n,SiO2,MgO,CaO\n" + ROWS,
        ",,,,\n" + "".join(f",{line}\n" for line in (HEADER + ROWS).splitlines()),
        "Analyte Symbol,SiO2,MgO,CaO\nUnit Symbol,%,%,%\nDetection Limit,0.01,0.01,0.01\n"
        "Analysis Method,FUS-ICP,FUS-ICP,FUS-ICP\n" + ROWS,
        HEADER + "Lavas\n" + ROWS.replace("A3", "\nUnit 2\nA3"),
        HEADER + ROWS.replace("A3", HEADER + "A3"),
        HEADER + ROWS + "Mean,52.0,6.1,9.7\nSD,2.0,0.9,1.5\nn,3,3,3\n",
        HEADER + ROWS + "Min,50.0,5.3,8.1\nMax,54.0,7.0,11.0\n",
        HEADER + ROWS + "Average basalt,52.0,6.1,9.7\n",
        HEADER + ROWS + "Total,156,18.3,29.1\n",
        HEADER + ROWS + "Mean (n=12),51.2,6.6,9.9\n1σ,0.4,0.2,0.3\n",
        HEADER + ROWS + "Range,50-54,5-7,8-11\n",
        HEADER + ROWS + "±Int2SE,0.4,0.2,0.3\n",
        HEADER + "Iceland,,,\n" + ROWS,
        HEADER + ROWS + "* by XRF\nFeO: total iron, as FeO\n",
        HEADER + ROWS + "\nReferences\nSmith et al.,2004\n[2] Jones\n",
    ],
)
def test_only_the_samples_are_read(read, text):
    table = read(text)
    assert table.ids == IDS
    assert values(table, "MgO") == [7.0, 6.0, 5.3]


@pytest.mark.parametrize(
    "row",
    [
        "Max,49.0,8.0,11.5",
        "SD-1,49.0,8.0,11.5",
        "SD,49.0,8.0,11.5",
        "N,49.0,8.0,11.5",
        "Average basalt,49.0,8.0,11.5",
        "STD,49.0,8.0,11.5",
        "Note 4,49.0,8.0,11.5",
        "A4,,,",
        "XK-22b",
        "A4,n.a.,n.a.,n.a.",
        "A4,lost,lost,lost",
        ",49.0,8.0,11.5",
    ],
)
@pytest.mark.parametrize("place", ["first", "last"])
def test_odd_samples_are_kept(read, row, place):
    table = read(HEADER + (f"{row}\n{ROWS}" if place == "first" else f"{ROWS}{row}\n"))
    assert sorted(table.ids) == sorted([*IDS, row.split(",")[0]])


def test_means_are_the_samples_where_there_is_nothing_else(read):
    table = read("""
        Sample,Statistic,SiO2,MgO,CaO
        A1,mean,50.0,7.0,11.0
        A1,sd,0.4,0.1,0.2
        A2,mean,52.0,6.0,10.0
        ,sd,0.3,0.1,0.1
    """)
    assert (table.ids, values(table, "SiO2")) == (["A1", "A2"], [50, 52])


def test_skipped_rows_are_located_and_can_be_overridden(read):
    text = "Title\n" + HEADER + ROWS + "Mean,52.0,6.1,9.7\n"
    table = read(text)
    assert table.source_rows.tolist() == [3, 4, 5]
    assert "Skipped row 1 (above the header); row 6 (statistics)." in table.notes
    assert read(text, keep_rows=[6], skip_rows=[3]).ids == ["A2", "A3", "Mean"]
    assert read(text, header_row=3).frame.columns[0] == "A1"
    with pytest.raises(InputError, match="past the end"):
        read(text, header_row=40)


def test_stacked_certificates_are_matched_by_analyte_and_unit(read):
    table = read("""
        Certificate 1
        SAMPLE,SiO2,Cu,Zn
        DESCRIPTION,%,ppm,ppm
        A1,50,120,80
        A2,51,130,90

        Certificate 2
        CLIENT : Survey
        SAMPLE,Zn,SiO2,Cu,Au
        DESCRIPTION,ppm,%,%,ppb
        B1,70,60,1.5,20
    """)
    assert table.ids == ["A1", "A2", "B1"]
    assert values(table, "Cu") == [120, 130, 15000]
    assert values(table, "Zn") == [80, 90, 70]
    assert values(table, "Au")[2] == pytest.approx(0.02)


def test_samples_in_columns(read):
    table = read("""
        Table 2. Lavas and their trace elements
        Sample,,A1,A2,Mean
        Rock,Unit,basalt,andesite,
        Major elements
        SiO2,wt%,50,58,54
        MgO,wt%,8,3,5.5
        Trace elements
        Sr,ppm,300,<5,
        Au,ppb,2,4,3
        Data from the survey of 1998 and later work
    """)
    assert (table.ids, table.source_rows.tolist()) == (["A1", "A2"], [3, 4])
    assert list(table.frame.columns) == ["Sample", "Rock", "SiO2", "MgO", "Sr", "Au"]
    assert values(table, "Au") == pytest.approx([0.002, 0.004])


def test_samples_in_columns_continued_below(read):
    table = read("""
        Sample,A1,A2
        SiO2,50,58
        MgO,8,3
        CaO,11,7

        Sample,B1,B2
        SiO2,60,70
        MgO,2,1
        CaO,5,2
    """)
    assert (table.ids, values(table, "MgO")) == (["A1", "A2", "B1", "B2"], [8, 3, 2, 1])


def test_samples_in_columns_with_errors_beside_them_and_a_blank_corner(read):
    table = read(
        ",A1,,A2,\n,mean,1σ,mean,1σ\nSiO2,50,0.4,58,0.3\nMgO,8,0.1,3,0.1\nCaO,11,0.2,7,0.1\n"
    )
    assert (table.ids, values(table, "MgO")) == (["A1", "A2"], [8, 3])
    assert read(",101,102\nSiO2,50,58\nMgO,8,3\nCaO,11,7\n").ids == ["101", "102"]


def test_units_may_stand_after_the_values(read):
    table = read("Name,A1,A2,Unit\nSr,300,310,ppm\nAu,2,4,ng/g\nK,1,2,%\n")
    assert (table.source_rows.tolist(), values(table, "K")) == ([2, 3], [10000, 20000])


def test_elements_as_cells_make_no_header(read):
    assert len(read("site A,site B,site X,t\nAg,Br,O,1.1\nCa,Ti,O,0.9\n")) == 2


def test_orientation_can_be_overridden(read):
    assert read("Sample,A1,A2\nSr,300,310\n", samples_in="columns").ids == ["A1", "A2"]


@pytest.mark.parametrize(
    "headings", [",Clinopyroxene,,,Glass (wt%),,", ",cpx,cpx,cpx,melt,melt,melt", ",,Cpx,,,Liquid,"]
)
def test_headings_give_blocks_their_phase(read, headings):
    table = read(f"{headings}\nSample,SiO2,MgO,CaO,SiO2,MgO,CaO\nA1,51,16,21,49,7,11\n")
    assert table.phases == ("cpx", "liq")
    assert (values(table, "MgO", "cpx"), values(table, "MgO", "liq")) == ([16], [7])


def test_a_title_gives_no_phase(read):
    assert read("Olivine basalts\n" + HEADER + ROWS).phases == (None,)


def test_repeated_untagged_blocks_are_kept_apart(read):
    table = read("Sample,SiO2,MgO,CaO,,SiO2,MgO,CaO,K2O\nA1,51,16,21,,49,7,11,1\n")
    assert table.blocks() == 2
    assert (values(table, "MgO"), values(table, "MgO", block=1)) == ([16], [7])
    assert table.analyte("K2O") is None
    assert list(table.frame.columns)[3:5] == ["CaO", "SiO2 (2)"]


def test_probe_blocks_of_atoms_and_limits_are_no_analytes(read):
    table = read("""
        ,Weight%,,,Atomic%,,,Det.Lim ppm,,
        Point,Fe,Ni,S,Fe,Ni,S,Fe,Ni,S
        1,60,2,38,47,1.5,51.5,300,350,200
    """)
    assert [column.role for column in table.columns[1::3]] == [
        "analyte",
        "number",
        "detection limit",
    ]
    assert values(table, "Ni") == [20000]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("SiO2,MgO,Rock,Sample No.\n50,7,basalt,1\n51,6,basalt,2\n", "Sample No."),
        ("Point,Comment,SiO2,MgO\n1,cpx_a,50,7\n2,cpx_b,51,6\n", "Comment"),
        ("Sample type,Station,SiO2,MgO\nchip,K1,50,7\nchip,K2,51,6\n", "Station"),
        ("Label,SiO2,MgO\n0,50,7\n0,51,6\n1,52,5\n", None),
    ],
)
def test_the_id_column_is_found_wherever_it_stands(read, text, name):
    column = read(text).id_column
    assert (column and column.name) == name


@pytest.mark.parametrize("header", ["", "formula\n", "matter\n", "My list\n\nCompound\n"])
@pytest.mark.parametrize("first", ["NaN", "NA", "MgB2", "(Ba,La)2CuO4", "Nd", "Ba2 Cu3 O7 Y1"])
def test_a_list_of_formulas(read, header, first):
    formulas = [first, "SiO2", "Nb", "Se", "N", "Ca(SO4)·2H2O"]
    table = read(header + "\n".join(formulas))
    assert table.frame.iloc[:, 0].tolist() == formulas
    assert table.frame.shape[1] == 1


@pytest.mark.parametrize(
    "header", ["", "formula,Tc\n", "Element,Tc\n", "Rows,4\nname,Tc\n", "name,Tc\n,K\n"]
)
def test_formulas_beside_numbers_stay_in_rows(read, header):
    table = read(header + "Nb,9.2\nPb,7.2\nMgO,\nAl,1.2\nHg,unknown\nSn,3.7\n")
    assert table.ids == ["Nb", "Pb", "MgO", "Al", "Hg", "Sn"]


def test_a_job_can_turn_back_a_list_of_oxides(read):
    text = "oxide,gap,density\nMgO,7.8,3.6\nTiO2,3.2,4.2\nAl2O3,8.8,4.0\n"
    table = read(text, fits=lambda table: "gap" in table.frame)
    assert table.ids == ["MgO", "TiO2", "Al2O3"]


def test_a_table_of_features(read):
    table = read("B,C,F,V50,grade\n1,-2,3,4,average\n2,-3,4,5,max\n3,-1,2,6,NA\n")
    assert (len(table), table.phases) == (3, ())
    assert table.numbers("c").values.tolist() == [-2, -3, -1]
    assert table.text("grade") == ["average", "max", "NA"]


def test_numbers_as_column_names(read):
    assert list(read("sample,400,410\nA,0.1,0.2\nB,0.3,0.4\n").frame) == ["sample", "400", "410"]


def test_a_second_row_of_names_gives_aliases(read):
    table = read("1,2,3\nnumber,chemical formula,Tc of sample\nnum,element,tc\n1,MgB2,39\n2,Nb,9\n")
    assert table.text("element") == table.text("Chemical Formula") == ["MgB2", "Nb"]
    with pytest.raises(InputError, match="Did you mean 'number'"):
        table.column("numbre")


@pytest.mark.parametrize("top", ["Analysis,{}", ",{}", "Mineral,cpx,cpx\nSpot,{}", "wt%,{}"])
def test_a_turned_table_is_continued_under_any_label(read, top):
    first = top.format("a1,a2") + "\nSiO2,50,51\nMgO,15,16\nCaO,21,22\n"
    second = top.format("a3,a4") + "\nSiO2,52,53\nMgO,17,18\nCaO,19,20\n"
    table = read(f"Table 1\n{first}\nTable 1 (continued)\n{second}")
    assert table.ids == ["a1", "a2", "a3", "a4"]
    assert values(table, "MgO") == [15, 16, 17, 18]


def test_blocks_of_errors_and_limits_do_not_fill_in_concentrations(read):
    blocks = {
        "Concentrations": "<0.5",
        "1 sigma error.": "0.2",
        "Minimum detection limits (99% confidence).": "0.5",
        "Trace element concentrations normalised to chondrite.": "0.1",
    }
    table = read(
        "".join(
            f"{title}\nElement,a1,a2\nSr88,{cell},9\nLa139,3,4\nZr90,5,6\n\n"
            for title, cell in blocks.items()
        )
    )
    assert table.analyte("Sr").below.tolist() == [True, False]


@pytest.mark.parametrize("separator", ["\t", "   "])
def test_a_probe_summary_with_a_page_of_cations(read, separator):
    text = """
        Mass percent
        No.|SiO2|MgO|CaO|Total|Comment
        1|52.1|17.2|22.0|91.3|grain 1 core
        2|51.0|16.1|23.0|90.1|grain 1 rim
        No. of data 2

        Cation Total O = 6.0
        No.|Si|Mg|Ca|Total|Comment
        1|1.95|0.96|0.88|3.79|grain 1 core
        2|1.94|0.91|0.94|3.79|grain 1 rim
    """
    table = read(text.replace("|", separator), separator=separator[0])
    assert table.ids == ["grain 1 core", "grain 1 rim"]
    assert values(table, "MgO") == [17.2, 16.1]


@pytest.mark.parametrize("titles", ["", "Mass percent  Group : lavas  Sample : 3\nPage 1\n"])
def test_spaces_are_found_to_separate_cells_under_titles_and_beside_comments(read, titles):
    rows = "1  52.1  17.2  22.0  a core\n2  51.0  16.1  23.0  a outer rim\n3  50.2  15.3  22.4  b\n"
    table = read(titles + "No.  SiO2  MgO  CaO  Comment\n" + rows)
    assert table.ids == ["a core", "a outer rim", "b"]
    assert values(table, "MgO") == [17.2, 16.1, 15.3]


def test_a_footnote_on_cations_hides_no_further_samples(read):
    table = read(HEADER + ROWS + "Cations were not calculated\n" + HEADER + "B1,49,8,12\n")
    assert table.ids == [*IDS, "B1"]


@pytest.mark.parametrize("errors", ["0.4,0.2,0.1,0.1,0.2", "-0.4,-0.2,-0.1,-0.1,-0.2"])
def test_nameless_rows_of_errors_are_no_samples(read, errors):
    rows = "".join(f"{name},50,16,10,8,12\n,{errors}\n" for name in IDS)
    assert read("Sample,SiO2,Al2O3,FeO,MgO,CaO\n" + rows).ids == IDS


@pytest.mark.parametrize("corner", ["Analyte Symbol", "SITEID"])
def test_sample_numbers_in_the_first_column_are_names(read, corner):
    assert read(f"{corner},SiO2,MgO\n1001,50,7\n1004,52,6\n").ids == ["1001", "1004"]


def test_a_heading_of_location_is_not_one_of_cations(read):
    table = read(",Location,,\nSample,Site,SiO2,MgO\nA1,Quarry,50,7\n")
    assert values(table, "MgO") == [7]


def test_oxides_under_a_heading_of_moles_are_no_analytes(read):
    assert read(",Composition (mol%)\n" + HEADER + ROWS).analytes() == ()


def test_a_phase_may_stand_under_the_names(read):
    table = read("Sample,SiO2,MgO,SiO2,MgO\n,Cpx,Cpx,Melt,Melt\nA1,52,16,50,7\n")
    assert (values(table, "MgO", "cpx"), values(table, "MgO", "liq")) == ([16], [7])


def test_errors_are_no_sample_though_one_outweighs_the_values(read):
    table = read(
        "Item,Crust,unc_2sigma\nSiO2,66,2\nMgO,2.5,0.7\nCaO,3.6,0.4\nCl,370,760\nZr,190,56\n"
    )
    assert table.ids == ["Crust"]
