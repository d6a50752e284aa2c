"""The options of `screen` and `assess`."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from lithoml.options import COLUMN, JOBS, SCHEDULER, STEP, Option, count, switch
from lithoml.screening.tools import ASSESSED, DECLARATIONS, QUESTIONS, SCREENED

MAX_TOP = 1_000_000


def _bounds(sign: str, given: Mapping[str, float] | Iterable[str]) -> tuple[str, ...]:
    """Write each bound as COLUMN=VALUE. A comma parts two bounds, unless a digit follows it."""
    texts = [f"{k}={v}" for k, v in given.items()] if isinstance(given, Mapping) else given
    bounds = []
    for text in (x.strip() for each in texts for x in re.split(r",(?!\d)", each) if x.strip()):
        match = re.fullmatch(rf"([^<>≤≥=]+?)\s*(?:[{sign}]=?|=)\s*([^<>≤≥=]+)", text)
        if not match:
            raise ValueError(f"bounds of the form COLUMN=NUMBER, such as merit=0.5; not {text!r}.")
        bounds.append("=".join(match.groups()))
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
    f"Any of {', '.join(QUESTIONS)}.",
    default=SCREENED,
    choices=QUESTIONS,
    many=True,
    flag="--with",
    metavar="TOOLS",
)
MODELS = Option(
    "models",
    "Your own models",
    "A model that you trained. One from regress or classify on formulas adds its own column.",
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
        "Leave out known compounds. If a tool has measurements on record, only the measured ones.",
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
    *(COLUMN, MODELS, JOBS, SCHEDULER),
)
ASSESS = (TOOLS.but(default=ASSESSED), STEP, COLUMN, MODELS)
OF_TOOLS = tuple(x.but(advanced=True) for each in DECLARATIONS.values() for x in each.options)
"""The tools' own options, which both commands pass on."""
