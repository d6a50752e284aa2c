"""Every result, and every command's help, is read at a glance in a terminal."""

import click
import pandas as pd
import pytest

from lithoml import Result
from lithoml.cli.main import program
from lithoml.report.columns import Column
from lithoml.report.flags import Remark

QUICK = {"classify": "--models=linear", "regress": "--models=linear", "pu": "--repeats=1"}


def commands(group, words=()):
    for name, command in group.commands.items():
        is_group = isinstance(command, click.Group)
        yield from (
            commands(command, (*words, name)) if is_group else [(" ".join((*words, name)), command)]
        )


COMMANDS = dict(commands(program()))


@pytest.mark.parametrize("name", COMMANDS)
def test_help_fits_one_screen_and_help_all_has_the_rest(glance, name):
    assert len(glance(*name.split(), "--help").out.splitlines()) <= 40
    everything = glance(*name.split(), "--help-all").out
    assert all(
        x.opts[-1] in everything for x in COMMANDS[name].params if isinstance(x, click.Option)
    )


@pytest.mark.parametrize(
    "name", [n for n, x in COMMANDS.items() if "example" in [p.name for p in x.params]]
)
def test_each_example_fits_one_screen(glance, name):
    status, out, err = glance(*name.split(), "--example", *QUICK.get(name, "").split())
    lines = (out + err).splitlines()
    assert status == 0 and len(lines) <= 25 and max(map(len, lines)) <= 100
    assert len((out + err).split()) <= 250 and "±" not in out


def test_a_result_shows_its_answer_and_hides_only_from_people():
    table = pd.DataFrame(
        {
            "name": ["a", "b"],
            "is_good": [True, False],
            "Tc_K": [39.123, 8.0],
            "Tc_low": [31.0, 2.0],
            "Tc_high": [44.4, 18.0],
            "empty": ["", ""],
            "flags": ["gap", "gap;far"],
        }
    )
    result = Result(
        "Test",
        table.copy(),
        answer=["One is good."],
        summary=["A detail."],
        doubts=["Check this."],
        own_model="mine.lithoml",
        flags={"gap": Remark("A gap was filled."), "far": "It is far."},
        columns=[Column("is_good", "Good"), Column("Tc_K", "Tc", "K", 3, unless_no="is_good")],
    )
    lines = [line.split() for line in repr(result).splitlines()]
    assert result.headline == "One is good. The model is your own, mine.lithoml."
    assert ["a", "yes", "39", "(31-44)"] in lines and ["b", "no", "far"] in lines
    assert "empty" not in repr(result) and "detail" not in repr(result)
    assert result.caveats == ["Check this.", "b: It is far."]
    assert (result.summary, result.notes) == (
        ["One is good.", "A detail.", "Check this."],
        ["Check this."],
    )
    pd.testing.assert_frame_equal(result.table, table)
