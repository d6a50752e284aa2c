"""The options of the superconductor commands, and the sizes of the models."""

from dataclasses import dataclass, replace

from lithoml.options import (
    ADD_DATA,
    COLUMN,
    DATA,
    JOBS,
    SEED,
    Option,
    check_fields,
    column,
    count,
    switch,
)
from lithoml.tool.declaration import Declaration, Subcommand

FOLDS = 5
METHODS = {"ensemble": "Trees and Deep Sets blended", "deepset": "Deep Sets (Pereti et al.)"}

PRIOR = Option(
    "prior",
    "Share of superconductors",
    "The share of superconductors that you expect, such as 0.03.",
    float,
    between=(1e-9, 1 - 1e-9),
    unit="share",
    metavar="SHARE",
)
METHOD = Option(
    "method",
    "Superconductor method",
    "Trees and Deep Sets blended, or the Deep Sets alone.",
    default="ensemble",
    choices=METHODS,
)
MINERALS = switch("minerals", "Rank as minerals", "Rank the IMA list, or your export of it.")
TRAIN = (
    *(DATA, ADD_DATA, COLUMN),
    column("target", "Tc is in", "The column of Tc, in K."),
    *(SEED, JOBS),
)
SIZES = (
    count("members", "Regressors", "Deep Sets that estimate Tc.", None, FOLDS, 200),
    count("voters", "Classifiers", "Deep Sets that classify.", None, FOLDS, 200),
    count("width", "Layer width", "Units in each layer.", None, 4, 1024),
    count("epochs", "Epochs", "Passes over the superconductors.", None, 1, 10_000),
    count("trees", "Trees", "Trees in the forest; boosting grows with it.", None, 2, 2000),
)
PUBLISHED = switch("published", "The paper's sizes", "Use the paper's network sizes: many hours.")


@dataclass(frozen=True)
class SuperconSizes:
    """How large a model is, and how long it trains. The defaults made the shipped one."""

    members: int = 10
    voters: int = 10
    width: int = 96
    depth: int = 2
    """Hidden layers in each of a Deep Set's two networks."""
    epochs: int = 80
    """The classifiers, with more rows, take as many steps in all."""
    batch: int = 128
    rate: float = 0.004
    trees: int = 80

    def __post_init__(self) -> None:
        check_fields(self, SIZES)


DEFAULT_SETTINGS = SuperconSizes()
PUBLISHED_SETTINGS = SuperconSizes(members=50, voters=60, width=300, depth=3, batch=32, rate=0.001)


def _settings(published: bool = False, **sizes: int) -> SuperconSizes:
    return replace(PUBLISHED_SETTINGS if published else DEFAULT_SETTINGS, **sizes)


DECLARATION = Declaration(
    "lithoml.supercon",
    "Does it superconduct?",
    (METHOD, PRIOR),
    (MINERALS,),
    ("minerals",),
    Subcommand(
        "Train on formulas and their Tc in K, with 0 for one that does not superconduct.",
        TRAIN,
        (PUBLISHED, *SIZES),
        _settings,
    ),
    Subcommand("Score the superconductor models on held-out data.", (SEED, JOBS)),
)
