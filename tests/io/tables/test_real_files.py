import pytest

from lithoml.io.tables import check_table, clean_table, read_table

pytestmark = pytest.mark.real_data

# File: samples, id column, and a sample's name with cells of its first row in the clean table.
READINGS = {
    "messy/als_certificates_hawaii.xlsx": (108, "SAMPLE", "15806B", {"Cr2O3": "<0.002"}),
    "messy/georoc_zimbabwe_craton.csv": (426, "SAMPLE NAME", "s_B-H 1 [20180]", {"Sr": 86.2}),
    "messy/earthchem_gorda.csv": (445, "SAMPLE ID", "KAK83NP-2-012-002", {"FeOt": 10.3}),
    "messy/epma_edi06_all.txt": (3, "Comment", "Edi06_qnt_v3_1", {"SiO2": 49.58}),
    "messy/boulliung_wood_supplement.xlsx": (14, "Composition", "CMAS1", {"FeOt": "<DL"}),
    "messy/hasterok_protolith_template.xlsx": (203, "IDENT", "AK-2", {"LOI": -0.01}),
    "messy/gswa_rockchips_negative_bdl.csv": (223, "SAMPLEID", "9926028", {"Ag": "<0.01"}),
    "messy/kelley_appendix2.xls": (7, "Host Rock", "SA93 [1]", {"FeOt": 9.43}),
    "messy/coogan2014_supplement.xlsx": (68, "Sample", "A25-D20-8", {"Al2O3": 0.067}),
    "messy/olympus_vanta_pxrf.csv": (16, "Reading #", "32", {"Fe": 53722}),
    "thermo/etna_cpx.xlsx": (1595, "Sample-Min-Transect", "15RC018_cpx1_AB", {"SiO2": 50.3}),
    "thermo/thermobar_template.xlsx": (20, "Sample_ID", "Test11", {}),
    "thermo/gaia_input_example.xlsx": (8, "sample", "cpx #1", {"FeOt": 3.89}),
    "thermo/jorgenson_InputData.csv": (29, "Index", "1486", {"FeOt_liq": 6.06}),
    "supercon/supercon_mdr.tsv": (26321, "data number", "2", {}),
}


@pytest.mark.parametrize("name", READINGS)
def test_real_file(data_dir, name):
    samples, id_column, sample, cells = READINGS[name]
    table = read_table(data_dir / name)
    assert (len(table), table.id_column.name) == (samples, id_column)
    row = clean_table(table).iloc[table.ids.index(sample)]
    assert {column: row[column] for column in cells} == cells


def test_the_swap_in_a_published_table_is_found(data_dir):
    [finding] = check_table(read_table(data_dir / "messy/kelley_appendix2.xls"))
    assert finding.startswith("MnO and CaO look swapped in column I")
