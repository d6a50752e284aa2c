"""The sizes of the models. Light enough to import for `--help`."""

from dataclasses import dataclass

from lithoml.errors import InputError

METHODS = ("ensemble", "deepset")
FOLDS = 5


@dataclass(frozen=True)
class Settings:
    """How large a model is, and how long it trains. The defaults made the shipped one."""

    members: int = 10
    """Deep Sets that estimate Tc."""
    voters: int = 10
    """Deep Sets that vote on whether a compound superconducts."""
    width: int = 96
    depth: int = 2
    """Hidden layers in each of a Deep Set's two networks."""
    epochs: int = 80
    """Passes over the superconductors. The voters, with more rows, take as many steps in all."""
    batch: int = 128
    rate: float = 0.004
    trees: int = 80
    """Trees in a forest. Boosting takes several rounds for each."""

    def __post_init__(self) -> None:
        if min(self.members, self.voters) < FOLDS:
            raise InputError(f"An ensemble needs at least {FOLDS} members, one for each fold.")


DEFAULT_SETTINGS = Settings()
PUBLISHED_SETTINGS = Settings(members=50, voters=60, width=300, depth=3, batch=32, rate=0.001)
