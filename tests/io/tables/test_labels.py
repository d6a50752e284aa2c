from hypothesis import given
from hypothesis import strategies as st

from lithoml.io.tables.labels import as_labels


@given(st.lists(st.text("aAbB 1.0-", max_size=4)))
def test_case_and_spacing_make_no_new_label(texts):
    labels = as_labels([*texts, *(f" {text.swapcase()} " for text in texts)])
    assert labels[: len(texts)] == labels[len(texts) :]
    assert as_labels(labels) == labels


def test_what_says_none_is_no_label():
    assert as_labels(["n.d.", "N/A", "-", "?", "NA", "1.10", "1.1"])[3:] == [
        "",
        "NA",
        "1.10",
        "1.1",
    ]
    assert as_labels(["+", "-"]) == ["+", "-"]


def test_a_blank_is_filled_only_where_each_name_is_written_once(read):
    table = read("Site,Zone,Sr\nA,core,1\n,,2\nB,rim,3\n,,4\nC,core,5\n,,6\n")
    assert table.labels("Site") == list("AABBCC")
    assert table.labels("Zone") == ["core", "", "rim", "", "core", ""]
    assert len(table.label_notes(["Site"])) == 1 and not table.label_notes(["Zone"])
