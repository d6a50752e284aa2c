"""The sizes of the models. Light enough to import for `--help`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """How large a model is, and how long it trains. The defaults made the shipped one."""

    bags: int = 3
    rounds: int = 80
    """Boosted trees in each bag."""
    members: int = 2
    """Networks, whose answers are averaged."""
    width: int = 256
    """Units in a network's first hidden layer. The second has half as many."""
    epochs: int = 20
    """Passes over the data, each with fresh decoys."""


DEFAULT_SETTINGS = Settings()
