import pickle
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from lithoml import InputError, Result
from lithoml.report.columns import Column
from lithoml.report.plot import plot


@pytest.fixture
def result():
    pressure = np.linspace(1, 9, 30)
    table = pd.DataFrame(
        {
            "Sample": [f"s{n}" for n in range(30)],
            "Unit, field": ["top", "base", "middle"] * 10,
            "SiO2": np.linspace(48, 52, 30),
            "P_kbar": pressure,
            "P_low": pressure - 1,
            "P_high": pressure + 1,
            "flags": ["", "", "odd"] * 10,
        }
    )
    return Result("Test", table, columns=[Column("P_kbar", "Pressure", "kbar", 1, downward=True)])


def legend_of(canvas):
    legends = [*canvas.legends, *filter(None, (axes.get_legend() for axes in canvas.axes))]
    return " ".join(text.get_text() for legend in legends for text in legend.get_texts())


def test_axes_have_words_and_units_and_depth_points_down(result):
    canvas = result.plot("sio2", "P_kbar", colour="Unit, field").to_matplotlib()
    axes = canvas.axes[0]
    assert (axes.get_ylabel(), axes.yaxis_inverted()) == ("Pressure (kbar)", True)
    assert axes.get_xlabel().startswith("SiO") and "wt%" in axes.get_xlabel()
    assert all(word in legend_of(canvas).lower() for word in ("top", "base", "flagged"))


def test_a_text_column_gives_distributions_in_the_files_order_with_their_n(result):
    (figure,) = result.with_plots(["Unit, field,P_kbar"]).figures
    labels = [label.get_text() for label in figure.to_matplotlib().axes[0].get_xticklabels()]
    assert [label.split()[0] for label in labels] == ["top", "base", "middle"]
    assert all("10" in label for label in labels)


def test_each_point_knows_its_row(result):
    _, points = result.plot("SiO2", "P_kbar").drawing
    assert sorted((row, name) for _, _, name, row in points) == [(n, f"s{n}") for n in range(30)]


@pytest.mark.parametrize(
    ("asked", "message"), [("SiO2", "two or three"), ("SiO2,P_kbr", "Did you mean 'P_kbar'")]
)
def test_a_mistyped_plot_is_explained(result, asked, message):
    with pytest.raises(InputError, match=message) as caught:
        result.with_plots([asked])
    assert caught.value.option == "plot"


def test_a_users_labels_stay_text(result):
    result.table["Unit, field"] = ["$x_$", "<b>\x07", "_hidden"] * 10
    figure = result.plot("SiO2", "P_kbar", "Unit, field")
    assert ElementTree.fromstring(figure.render("svg")).tag.endswith("svg")
    assert "hidden" in legend_of(figure.to_matplotlib())


def test_a_result_pickles_and_shows_itself_briefly(result):
    long = Result("Test", pd.concat([result.table] * 100)).with_plots(["SiO2,P_kbar"])
    again = pickle.loads(pickle.dumps(long))
    assert again.table.equals(long.table) and again.figures[0].render() == long.figures[0].render()
    assert len(repr(long).splitlines()) <= 25
    assert 9 <= long._repr_html_().count("<tr") < 20


def test_every_command_with_a_result_takes_plots(run, tmp_path):
    done = run("perovskite", "{Ca|Sr|Ba}TiO3", "--plot", "t,tau,A_site", "--figures", tmp_path)
    assert done.status == 0
    made = {path.name for path in tmp_path.glob("tau_against_t_by_A_site.*")}
    assert made == {f"tau_against_t_by_A_site.{kind}" for kind in ("svg", "pdf", "png")}


def test_a_few_whole_numbers_with_a_gap_colour_as_labels_and_keep_their_colours():
    table = pd.DataFrame({"x": [1.5, 2.5, 3.5], "y": [0.1, 0.2, 0.4], "cluster": [1, 2, np.nan]})
    result = Result("Clusters", table)

    def colours(kept):
        legend = plot(result, "x", "y", "cluster", kept).to_matplotlib().legends[0]
        return {entry.get_label(): entry.get_color() for entry in legend.legend_handles}

    every = colours(None)
    assert list(every) == ["1 (1)", "2 (1)", "(no label) (1)"]
    assert colours(np.array([False, True, False])) == {"2 (1)": every["2 (1)"]}
