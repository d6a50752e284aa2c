"""What a user can be told. Each message names the cause and the mend.

A message or a note writes an option as its Python keyword in backticks: "`h2o=`", or with a value,
"`method='forest'`". The command line and the app put that in their own terms with `reword`.
"""

import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches

_MENTION = re.compile(r"`([a-z][a-z0-9_]*)=([^`\n]{0,200})`")
_DOWNLOAD = re.compile(r"`fetch_dataset\(([\w\s,'\"]*)\)`")
_TOOL = re.compile(r"`([a-z]+)\(\)`")


class LithomlError(Exception):
    """A fault that the user can mend; shown as one message, without a traceback.

    Parameters
    ----------
    message : str
        The cause and the mend.
    option : str, optional
        The keyword of the option at fault. By default, the first that the message names.

    Examples
    --------
    >>> LithomlError("The water is missing. Give `h2o=`.").option
    'h2o'
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option or next(iter(options_named(message)), None)


class InputError(LithomlError, ValueError):
    """A file, formula or option that cannot be used.

    Parameters
    ----------
    message, option
        As for `LithomlError`.

    Examples
    --------
    >>> import lithoml
    >>> try:
    ...     lithoml.parse_formula("quartz")
    ... except lithoml.InputError as error:
    ...     print(str(error)[:33])
    Cannot read 'quartz' as a formula
    """


class OutputError(LithomlError):
    """A result that cannot be written where it was asked for."""


class ModelFileError(LithomlError):
    """A model file that is damaged, too new, or made for another tool."""


class DatasetError(LithomlError):
    """A public data set that is unknown, out of reach or not what the registry expects."""


def options_named(text: str) -> list[str]:
    """Return the keywords of the options that a message or a note concerns."""
    return [match[1] for match in _MENTION.finditer(text)]


def download_advice(*names: str) -> str:
    """Return "get them with ...", in a form that `reword` puts in each front end's terms."""
    them = "it" if len(names) == 1 else "them"
    return f"get {them} with `fetch_dataset({', '.join(map(repr, names))})`"


def reword(
    text: str,
    option: Callable[[str, str], str],
    download: Callable[[list[str]], str],
    tool: Callable[[str], str] = str,
) -> str:
    """Spell each option with `option(keyword, value)`, and each download with `download(names)`.

    Another tool, which a message writes as "`regress()`", is spelled with `tool(name)`.

    >>> reword("Try `method='forest'`.", lambda name, value: f"--{name} {value}", str)
    'Try --method forest.'
    """
    text = _MENTION.sub(lambda match: option(match[1], match[2].strip("'\"")), text)
    text = _DOWNLOAD.sub(lambda match: download(re.findall(r"\w+", match[1])), text)
    return _TOOL.sub(lambda match: tool(match[1]), text)


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """Return " Did you mean 'X'?" for the choice closest to `typed`, or "" when none is close.

    >>> suggestion("sampel", ["Sample", "SiO2"])
    " Did you mean 'Sample'?"
    """
    by_key = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(typed.casefold(), by_key, n=1)
    return f" Did you mean {by_key[close[0]]!r}?" if close else ""
