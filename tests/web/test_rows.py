import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lithoml import InputError, Result
from lithoml.report.columns import Column
from lithoml.web.plots import plot_of
from lithoml.web.results import save_result
from lithoml.web.rows import StoredRows, View
from lithoml.web.typed import formulas


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    table = pd.DataFrame(
        {
            'a"; DROP': [f"s{n}" for n in range(250)],
            "P": [None, *range(249)],
            "merit": [n / 250 for n in range(250)],
            "known": pd.array([True] * 200 + [None] * 50, "boolean"),
            "x>1": ["Core", "rim"] * 125,
            "SiO2": [45 + n / 25 for n in range(250)],
            "Ag": ["<0.5", "<2", 0.7, 3.0, None] * 50,
            "Site": ["Étang", "none_of_these", "x", "y, z", "x"] * 50,
            "flags": ["odd;very_odd", "very_odd"] + [""] * 248,
        }
    )
    flags = {"odd": "it is odd", "very_odd": "it is very odd"}
    columns = [Column("known", "On record"), Column("P", "Pressure of H₂O", "kbar")]
    columns += [Column("merit", "merit", decimals=3), Column("Ag", "Ag", "ppm")]
    result = Result("T", table, flags=flags, columns=columns, row_numbers=range(3, 253))
    save_result(result, folder := tmp_path_factory.mktemp("run") / "0", [], lambda *_: None)
    return StoredRows(folder)


@pytest.mark.parametrize(
    ("view", "total", "names"),
    [
        ({"page": 2}, 250, ["s200", "s201"]),
        ({"sort": 1}, 250, ["s1", "s2"]),
        ({"sort": 1, "descending": True}, 250, ["s249", "s248"]),
        ({"search": "p >= 240", "page": 9}, 9, ["s241", "s242"]),
        ({"search": "S24"}, 11, ["s24", "s240"]),
        ({"search": "'); DROP rows --"}, 0, []),
        ({"search": "merit > .8"}, 49, ["s201", "s202"]),
        ({"filter": ["merit ≥ 80%", "P<=200,5"]}, 2, ["s200", "s201"]),
        ({"filter": ["known = false"]}, 0, []),
        ({"filter": ["on record != yes"]}, 50, ["s200", "s201"]),
        ({"filter": ["known ="]}, 50, ["s200", "s201"]),
        ({"filter": ["x>1 = core"]}, 125, ["s0", "s2"]),
        ({"filter": ["flags has odd"]}, 1, ["s0"]),
        ({"search": "pressure of H2O > 239 kbar and merit < 0.98"}, 4, ["s241", "s242"]),
        ({"search": "it is very"}, 2, ["s0", "s1"]),
        ({"filter": ["SiO2 ≥ 50%"]}, 125, ["s125", "s126"]),
        ({"filter": ["Ag < 1"]}, 100, ["s0", "s2"]),
        ({"filter": ["Ag > 1000 ppb"]}, 50, ["s3", "s8"]),
        ({"search": "étang"}, 50, ["s0", "s5"]),
        ({"filter": ["Site = none of these"]}, 50, ["s1", "s6"]),
        ({"filter": ["Site = y, z"]}, 50, ["s3", "s8"]),
        ({"filter": ["Site = etang or x"]}, 150, ["s0", "s2"]),
        ({"filter": ["x>1 = core", "x>1 = rim"]}, 250, ["s0", "s1"]),
        ({"filter": ["P > 245"], "row": 0}, 3, ["s247", "s248"]),
        ({"row": 149, "sort": 2}, 250, ["s100", "s101"]),
    ],
)
def test_rows_are_sorted_filtered_and_paged(rows, view, total, names):
    found = rows.page(View(**view))
    assert (found["total"], [row[0] for row in found["rows"][:2]]) == (total, names)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        *(("merrit > 1", "Did you mean 'merit'"), ("merit > high", "holds numbers")),
        *(("x>1 = cor", "Did you mean 'Core'"), ("known > 1", "holds text"), ("P", "no filter")),
    ],
)
def test_a_mistyped_filter_is_never_an_empty_table(rows, typed, message):
    with pytest.raises(InputError, match=message):
        rows.page(View(filter=[typed]))


@given(st.lists(st.sampled_from([*"P<>=!'\";-.1e%", "merit", "flags", " has ", "odd"]), max_size=6))
def test_any_filter_gives_rows_or_a_message(rows, pieces):
    try:
        assert 0 <= rows.page(View(filter=["".join(pieces)]))["total"] <= 250
    except InputError as error:
        assert str(error)[-1] in ".?"


def test_cells_are_in_words(rows):
    first = rows.page(View())["rows"][0]
    assert first[2:] == ["0.00", "yes", "Core", "45.00", "<0.5", "Étang", "odd, very odd"]


def test_a_point_of_a_filtered_plot_knows_its_row(rows):
    _, points = plot_of(rows.folder, View(filter=["P > 245"], x="P", y="merit"))
    found = points.at(rows, *points.places[0], (600, 400))
    assert (found["name"], found["number"], found["values"][1]) == ("s247", 250, ("merit", "0.99"))
    assert points.at(rows, -1, -1, (600, 400)) is None


@given(
    st.lists(
        st.sampled_from(["MgB2", "La0,7Sr0,3MnO3", "(Mg,Fe)O", "{Cs,K}I", "Nb3Sm?x", "mp-149"])
    ),
    st.sampled_from([", ", ";", " , "]),
    st.sampled_from(["", "• ", "- ", "1. ", "2) "]),
)
def test_a_typed_list_gives_back_its_items(items, between, bullet):
    assert formulas([bullet + between.join(items)]) == items


def test_a_list_may_be_copied_from_a_sentence():
    typed = ['MgB2, "NbN", and Nb3Sn or FeSe.', "BaTiO3\tSrTiO3", "Cs{Sn,Ge I3", "{Ca or Sr}O"]
    assert formulas(typed) == ["MgB2", "NbN", "Nb3Sn", "FeSe", "BaTiO3", "SrTiO3", *typed[2:]]


def test_a_column_is_found_without_its_unit(tmp_path):
    table = pd.DataFrame({"Tc_low": [1.0, 3.0], "Tc_K": [9.0, 4.0]})
    save_result(Result("T", table), tmp_path / "0", [], lambda *_: None)
    assert StoredRows(tmp_path / "0").page(View(search="Tc > 5"))["numbers"] == [1]
