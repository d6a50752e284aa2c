"""The options of `screen` and `assess`."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from lithoml.options import COLUMN, JOBS, SCHEDULER, STEP, Option, count, switch
from lithoml.perovskite.options import NETWORK
from lithoml.supercon.options import METHOD, PRIOR

MAX_TOP = 1_000_000
QUESTIONS = {
    "supercon": "Does it superconduct?",
    "synth": "Can it be made?",
    "perovskite": "Is it a perovskite?",
}


def _bounds(signs: str, given: Mapping[str, float] | Iterable[str]) -> tuple[str, ...]:
    """Write each bound as COLUMN=NUMBER. A comma parts two bounds, unless a digit follows it."""
    texts = [f"{k}={v}" for k, v in given.items()] if isinstance(given, Mapping) else given
    bounds = []
    for text in (x.strip() for each in texts for x in re.split(r",(?!\d)", each) if x.strip()):
        if set(text) & (set("<>≤≥") - set(signs)):
            raise ValueError(f"bounds of the form COLUMN {signs[0]} NUMBER; not {text!r}.")
        name, *number = re.split(r"\s*(?:[<>]?=|[<>≤≥])\s*", text)
        try:
            (typed,) = number
            value = float(typed.replace(",", ".").removesuffix("%")) / (100 if "%" in typed else 1)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise ValueError(f"COLUMN=NUMBER, such as merit=0.5; not {text!r}.")
        bounds.append(f"{name}={value!r}")
    return tuple(bounds)


def _bound(name: str, label: str, text: str, flag: str) -> Option:
    return Option(
        name,
        label,
        text,
        default=(),
        many=True,
        parse=partial(_bounds, ">≥" if name == "minimum" else "<≤"),
        flag=flag,
        metavar="COLUMN=VALUE",
        widget="lines",
    )


TOOLS = Option(
    "tools",
    "Questions",
    "Any of supercon, synth and perovskite.",
    default=("supercon", "synth"),
    choices=QUESTIONS,
    many=True,
    flag="--with",
    metavar="TOOLS",
)
MODELS = Option(
    "models",
    "Your own models",
    "Use a model that you trained, in place of its tool's own.",
    Path,
    (),
    many=True,
    flag="--model",
    metavar="MODEL",
)
SCREEN = (
    TOOLS,
    STEP,
    Option(
        "exclude",
        "Leave out",
        "Leave out these elements or sets: Pb, cadmium, radioactive.",
        default=(),
        many=True,
        commas=True,
        metavar="A,B",
    ),
    switch("charge_balanced", "Charge-balanced only", "Keep only what can be neutral, and alloys."),
    switch("in_domain", "Familiar chemistry only", "Keep only what is like the training data."),
    switch(
        "new_only",
        "New compounds only",
        "Leave out known compounds; with supercon, only those that have a Tc on record.",
    ),
    _bound(
        "minimum", "Least values", "Keep only rows with at least this: score=0.5,Tc_K=10.", "--min"
    ),
    _bound("maximum", "Largest values", "Keep only rows with at most this: tau=4.18.", "--max"),
    count("top", "Keep the best", "Keep only so many of the best.", None, 1, MAX_TOP),
    Option(
        "rank_by",
        "Rank by",
        "What makes a row best. merit is the product of the tools' scores.",
        default="merit",
        metavar="COLUMN",
    ),
    switch("every_row", "Every row", "List every row, not only the best of each host or series."),
    *(PRIOR, COLUMN, MODELS, JOBS, SCHEDULER),
)
ASSESS = (TOOLS.but(default=tuple(QUESTIONS)), STEP, METHOD, PRIOR, NETWORK, COLUMN, MODELS)
