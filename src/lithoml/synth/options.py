"""The options of the synthesizability commands, and the sizes of the models."""

from dataclasses import dataclass

from lithoml.options import (
    ADD_DATA,
    COLUMN,
    DATA,
    JOBS,
    SEED,
    STRUCTURES,
    check_fields,
    column,
    count,
)
from lithoml.tool.declaration import Declaration, Subcommand

TRAIN = (
    *(DATA, ADD_DATA, COLUMN),
    column("target", "Made is marked in", "The column that marks made compounds with 1."),
    *(STRUCTURES, SEED, JOBS),
)
SIZES = (
    count("bags", "Bags", "Bags of boosted trees.", None, 1, 200),
    count(
        "rounds", "Trees in a bag", "Trees in each bag; thrice that for structures.", None, 1, 2000
    ),
    count("members", "Networks", "Networks of each kind.", None, 1, 50),
    count("width", "Layer width", "Units in a network's first layer.", None, 4, 2048),
    count("epochs", "Epochs", "Passes over the data, each with fresh decoys.", None, 1, 10_000),
)


@dataclass(frozen=True)
class SynthSizes:
    """How large a model is, and how long it trains. The defaults made the shipped one."""

    bags: int = 3
    rounds: int = 80
    members: int = 2
    width: int = 320
    epochs: int = 24

    def __post_init__(self) -> None:
        check_fields(self, SIZES)


DEFAULT_SETTINGS = SynthSizes()
DECLARATION = Declaration(
    "lithoml.synth",
    "Can it be made?",
    train=Subcommand(
        'Train on formulas, and a column "made" with 1 for each compound that has been made.',
        TRAIN,
        SIZES,
        SynthSizes,
    ),
    validate=Subcommand(
        "Score the synthesizability model on held-out data.", (STRUCTURES, SEED, JOBS)
    ),
)
