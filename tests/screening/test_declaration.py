"""A toy tool, declared once, is asked by `assess` and by `screen`."""

import sys
from types import SimpleNamespace

import pytest

from lithoml import assess, screen
from lithoml.chemistry.valences import share
from lithoml.options import Option
from lithoml.perovskite.recipe import RECIPE
from lithoml.report.columns import Column
from lithoml.screening import tools
from lithoml.tool.base import FLAGS_COLUMN
from lithoml.tool.declaration import Declaration
from lithoml.tool.materials import MaterialsTool


def estimate(fractions, model, wanted, known, anion):
    return {"richness": share(fractions, anion), "poor": share(fractions, anion) < 0.55}


TOY = MaterialsTool(
    name="toy",
    title="Toy",
    columns=(Column("richness", "Share of the anion", decimals=2), FLAGS_COLUMN),
    flags={"poor": "It has little of the anion."},
    recipe=RECIPE,
    estimate=estimate,
    method=lambda model, anion: f"Atoms of {anion} were counted.",
    shown=("richness",),
    brief=("richness",),
    score="richness",
    screened=("richness",),
    screened_flags=("poor",),
    plotted=("richness",),
    cost=1,
)


@pytest.fixture(autouse=True)
def toy():
    sys.modules["toy.estimate"] = SimpleNamespace(TOY=TOY)
    anion = Option("anion", "Anion", "The element to count.", str, "O")
    tools.register(Declaration("toy", "How rich is it in an anion?", (anion,)))
    yield
    del sys.modules["toy.estimate"], tools.DECLARATIONS["toy"], tools.QUESTIONS["toy"]


def test_assess_gives_its_columns_flags_and_method():
    result = assess(["SrTiO3", "MgO"], "synth,toy")
    assert result.table[["richness", "flags"]].to_numpy().tolist() == [[0.6, ""], [0.5, "poor"]]
    assert "Atoms of O were counted." in result.methods


def test_a_screen_takes_its_option_and_ranks_and_filters_by_its_column():
    table = screen("{Na|Mg|Al}F{x} (x = 1-3)", "toy", step=1, anion="F", jobs=1, every_row=True)
    assert table.table["merit"].tolist() == table.table["richness"].tolist()
    kept = screen(["NaF", "MgF2", "AlF3"], "toy", anion="F", minimum="richness=0.6", jobs=1)
    assert kept.table["formula"].tolist() == ["AlF3", "MgF2"]
