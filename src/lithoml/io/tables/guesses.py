"""The record of what the reader decided, on what evidence, and how to overrule it."""

from dataclasses import dataclass
from enum import IntEnum


class Weight(IntEnum):
    ROUTINE = 0
    """Shown by `inspect` alone."""
    NOTED = 1
    """Among the notes of every tool."""
    DOUBT = 2
    """The reading is not confirmed. The first is the first caveat of every result."""


@dataclass(frozen=True)
class Guess:
    """`option` is the keyword of `ReadOptions` that overrides it, as in "decimal="."""

    what: str
    evidence: str
    option: str
    weight: Weight = Weight.NOTED

    def __str__(self) -> str:
        if self.weight is Weight.DOUBT:
            return f"The reading is not confirmed: {self.what}. Check that, or use `{self.option}`."
        mend = f" (`{self.option}` overrides this)" if self.option else ""
        return f"{self.what}: {self.evidence}{mend}."


def doubt(what: str, option: str) -> Guess:
    """Return a reason why a reading is not confirmed."""
    return Guess(what, "not confirmed", option, Weight.DOUBT)
