"""The options of the perovskite commands."""

from lithoml.options import (
    ADD_DATA,
    COLUMN,
    DATA,
    JOBS,
    REPEATS,
    SEED,
    STRUCTURES,
    Option,
    column,
)
from lithoml.tool.declaration import Declaration, Subcommand

NETWORK = Option(
    "network",
    "Site network",
    "Which of the published sets of inputs the site network takes.",
    default="B",
    choices={"A": "A: no local functions", "B": "B: the usual", "C": "C: no site means"},
    advanced=True,
)
PROPOSAL = (
    Option("space_group", "Space group", "Of a proposed crystal: Pm-3m, or 221.", metavar="NAME"),
    Option(
        "cell",
        "Cell",
        "Its cell, in angstroms and degrees: a; a c; a b c; a b c beta; or all six.",
        metavar="NUMBERS",
    ),
    Option(
        "site",
        "Sites",
        "Each of its sites: Ti 1b, O 0.5 0.5 0, MA 1a, or O 4c x=0.49 z=0.07 occ=0.9.",
        default=(),
        many=True,
        widget="lines",
    ),
)
TARGET = column("target", "Labels are in", "The column that says which are perovskites.")
TRAIN = (DATA, ADD_DATA, COLUMN, TARGET.but(default="is_perovskite"), STRUCTURES, SEED, JOBS)
VALIDATE = (REPEATS, STRUCTURES, SEED, JOBS)
DECLARATION = Declaration(
    "lithoml.perovskite",
    "Is it a perovskite?",
    (NETWORK,),
    PROPOSAL,
    [option.name for option in PROPOSAL],
    Subcommand("Train on formulas, and a column that says which are perovskites.", TRAIN),
    Subcommand("Score the perovskite models on held-out data.", VALIDATE),
)
