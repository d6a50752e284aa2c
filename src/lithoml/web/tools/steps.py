"""The steps and the forms that several tools share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lithoml.web.spec import Field, Step, Tool, step

TABLE = Field(
    "file",
    "Your table",
    "file",
    "Excel, ODS, CSV or text, just as you have it.",
    needed="Add a table first.",
)
DATA = step("Data", TABLE)
READING = step(
    "Check the reading",
    *("sheet", Field("read_as", "Columns", "meanings")),
    more=(
        *("header_row", "samples_in", "id_column", "skip_rows", "keep_rows", "missing"),
        Field("decimal", choices={"point": "Point", "comma": "Comma"}),
        *("separator", "encoding", "keep_negatives"),
    ),
    checks="table",
)
READING_FORMULAS = replace(READING, fields=(Field("column"), *READING.fields))


def training_form(name: str, title: str, blurb: str, *settings: str, **rest: Any) -> Tool:
    tables = (
        Field("data", "Your table alone", hint="The model learns from nothing else."),
        Field("add_data", "A table to add to the public data", hint="This takes longer."),
    )
    return Tool(
        title,
        blurb,
        ("train", name),
        (
            step("Data", *tables),
            READING if name == "thermo" else READING_FORMULAS,
            step("Settings", *settings),
        ),
        reads="table" if name == "thermo" else "formulas",
        needs_one_of=("data", "add_data"),
        applied_by="thermo" if name == "thermo" else "materials",
        **rest,
    )


def validation_form(
    name: str, title: str, settings: Sequence[str] = ("seed", "jobs"), **rest: Any
) -> Tool:
    blurb = "Train afresh, and score on data held out of training. It takes many minutes."
    steps: tuple[Step, ...] = (step("Settings", *settings),)
    return Tool(f"Check the accuracy: {title}", blurb, ("validate", name), steps, **rest)
