"""A model's card: plain JSON, whose shape each tool declares as a TypedDict."""

import hashlib
import types
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np

from lithoml.datasets.registry import dataset

_hints = cache(get_type_hints)


def card_fault(value: Any, kind: Any, place: str = "the card") -> str:
    """Say how a card, or a part of one, fails to fit its declared type; "" if it fits.

    >>> card_fault({"a": [1, "x"]}, dict[str, list[float]])
    "the card's 'a' holds a value of the wrong kind"
    """
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    inner: list[tuple[Any, Any, str]] = []
    if kind is Any:
        return ""
    if origin in (Union, types.UnionType):
        faults = [card_fault(value, each, place) for each in arguments]
        return faults[0] if all(faults) else ""
    if is_typeddict(kind) and isinstance(value, Mapping):
        if lacking := sorted(kind.__required_keys__ - value.keys()):
            return f"{place} lacks {lacking[0]!r}"
        hints = _hints(kind)
        inner = [(value[key], hints[key], f"{place}'s {key!r}") for key in hints if key in value]
    elif origin in (dict, Mapping) and isinstance(value, Mapping):
        inner = [(x, arguments[1], f"{place}'s {key!r}") for key, x in value.items()]
    elif origin in (list, Sequence) and isinstance(value, list | tuple):
        inner = [(item, arguments[0], place) for item in value]
    elif not (value in arguments if origin is Literal else _is_plain(value, kind)):
        return f"{place} holds a value of the wrong kind"
    return next(filter(None, (card_fault(*each) for each in inner)), "")


def _is_plain(value: Any, kind: Any) -> bool:
    value = value.item() if isinstance(value, np.generic) else value
    return type(value) is kind or (kind is float and type(value) is int)


def fingerprint(*trained_on: Any) -> str:
    """Return the SHA-256 of arrays, of numbers or of text: give all that a model learned from."""
    digest = hashlib.sha256()
    for each in map(np.asarray, trained_on):
        digest.update(str(each.shape).encode())
        is_text = each.dtype.kind in "OU"
        digest.update(repr(each.tolist()).encode() if is_text else np.ascontiguousarray(each).data)
    return digest.hexdigest()


def dataset_hashes(names: Iterable[str]) -> dict[str, str]:
    """Return the SHA-256 of each of these public data sets."""
    return {name: dataset(name).sha256 for name in names}
