"""The steps and the forms that several tools share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lithoml.web.spec import FormField, FormSpec, FormStep, step

TABLE = FormField(
    "file",
    "Your table",
    "file",
    "Excel, ODS, CSV or text, just as you have it.",
    needed="Add a table first.",
)
DATA = step("Data", TABLE)
READING = step(
    "Check the reading",
    *("sheet", FormField("read_as", "Columns", "meanings")),
    more=(
        *("header_row", "samples_in", "id_column", "skip_rows", "keep_rows", "missing"),
        FormField("decimal", choices={"point": "Point", "comma": "Comma"}),
        *("separator", "encoding", "keep_negatives"),
    ),
    checks="table",
)
READING_FORMULAS = replace(READING, fields=(FormField("column"), *READING.fields))


def training_form(name: str, title: str, blurb: str, *settings: str, **rest: Any) -> FormSpec:
    tables = (
        FormField("data", "Your table alone", hint="The model learns from nothing else."),
        FormField("add_data", "A table to add to the public data", hint="This takes longer."),
    )
    return FormSpec(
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
) -> FormSpec:
    blurb = "Train afresh, and score on data held out of training. It takes many minutes."
    steps: tuple[FormStep, ...] = (step("Settings", *settings),)
    return FormSpec(f"Check the accuracy: {title}", blurb, ("validate", name), steps, **rest)
