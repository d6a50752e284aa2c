"""What a user can be told. Each message names the cause and the mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class LithomlError(Exception):
    """A fault that the user can mend; shown as one message, without a traceback.

    `option` is the keyword of the option at fault, if there is one.
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class InputError(LithomlError, ValueError):
    """A file, formula or option that cannot be used."""


class OutputError(LithomlError):
    """A result that cannot be written where it was asked for."""


class ModelFileError(LithomlError):
    """A model file that is damaged, too new, or made for another tool."""


class DatasetError(LithomlError):
    """A public data set that is unknown, out of reach or not what the registry expects."""


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """Return " Did you mean 'X'?" for the choice closest to `typed`, or "" when none is close.

    >>> suggestion("sampel", ["Sample", "SiO2"])
    " Did you mean 'Sample'?"
    """
    by_key = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(typed.casefold(), by_key, n=1)
    return f" Did you mean {by_key[close[0]]!r}?" if close else ""
