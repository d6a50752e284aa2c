"""Opening a tool's model: one way for the shipped one, a path and a Model in memory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import ZipFile

import numpy as np

from lithoml.errors import InputError, ModelFileError
from lithoml.learning.model.file import Model, damaged, load_model, made_by, read_archive
from lithoml.tool.card import card_fault
from lithoml.version import __version__

ModelSource: TypeAlias = Model | str | Path | None
"""A model, the path of one, or None for the one that comes with lithoml."""


class DamageError(Exception):
    """Raised by a migration or a check that finds a model incomplete."""


@dataclass(frozen=True, eq=False)
class Recipe:
    """What a tool expects of its models.

    Parameters
    ----------
    tools : sequence of str
        The commands that make such models.
    card : type
        The TypedDict that the card must fit, once migrated.
    check : callable
        Calls `need_part` and `need_array` for all that prediction reads.
    migrations : sequence of callables
        The first turns a model of recipe 1 into one of recipe 2, and so on. A migrated model gives
        the numbers that it gave before.
    shipped : Path, optional
        The model that comes with lithoml.
    """

    tools: Sequence[str]
    card: type
    check: Callable[[Model], object]
    migrations: Sequence[Callable[[Model], Model]] = ()
    shipped: Path | None = None

    @property
    def version(self) -> int:
        """The recipe that training writes."""
        return len(self.migrations) + 1

    def model(
        self, card: Mapping[str, Any], parts: Mapping[str, Any], arrays: Mapping[str, Any]
    ) -> Model:
        """Return a new model of the current recipe."""
        numbers = {name: np.atleast_1d(values) for name, values in arrays.items()}
        return Model(self.tools[0], dict(card), dict(parts), numbers, self.version)

    def open(self, source: ModelSource = None, only: str | tuple[str, ...] = "") -> Model:
        """Return the model, migrated and checked. `only` is as for `load_model`."""
        if source is None:
            return _shipped(self, only)
        if isinstance(source, Model):
            return self._current(made_by(source, "The model", *self.tools), "The model")
        if not isinstance(source, str | Path):
            kind = type(source).__name__
            raise InputError(f"`model=` takes a Model or the path of one; not a {kind}.")
        return self._current(load_model(Path(source).expanduser(), *self.tools, only=only), source)

    def _current(self, model: Model, name: object) -> Model:
        if model.recipe > self.version:
            raise ModelFileError(
                f"{name} was trained by a newer lithoml than {__version__}. Upgrade lithoml.",
                "model",
            )
        try:
            for migrate in self.migrations[model.recipe - 1 :]:
                model = replace(migrate(model), recipe=model.recipe + 1)
            need_card(model, self.card)
            self.check(model)
        except DamageError as error:
            raise damaged(name, error) from None
        return model


@cache
def _shipped(recipe: Recipe, only: str | tuple[str, ...]) -> Model:
    if recipe.shipped is None:
        raise InputError("Give the model that you trained, as `model=`.")
    return recipe.open(read_archive(_kept_open(recipe.shipped), recipe.shipped.name, only))


_kept_open = cache(ZipFile)
"""Listing a shipped model's members takes longer than reading a share of them."""


def model_files(source: ModelSource) -> list[Path]:
    """Return the file that a model came from, if any, for `Result.inputs`."""
    return [Path(source).expanduser()] if isinstance(source, str | Path) else []


def model_name(source: ModelSource) -> str:
    """Return what to call a user's own model; "" for the shipped one."""
    return "given in memory" if isinstance(source, Model) else Path(source or "").name


def need_card(model: Model, kind: type) -> None:
    """Insist that the card fits a TypedDict."""
    if fault := card_fault(model.card, kind):
        raise DamageError(fault)


def need_part(model: Model, name: str, inputs: int | None, outputs: int | None = None) -> None:
    """Insist on a part with these widths, where None stands for any."""
    part = model.parts.get(name)
    if part is None:
        raise DamageError(f"it lacks the part {name!r}")
    if inputs not in (None, part.inputs) or (outputs is not None and outputs != part.outputs):
        raise DamageError(f"the part {name!r} has the wrong width")


def need_array(model: Model, name: str, *shape: int | None) -> None:
    """Insist on an array of this shape, where None stands for any size above zero."""
    array = model.arrays.get(name)
    if array is None:
        raise DamageError(f"it lacks the numbers {name!r}")
    sizes = zip(array.shape, shape, strict=False)
    if array.ndim != len(shape) or not all(n and wanted in (None, n) for n, wanted in sizes):
        raise DamageError(f"the numbers {name!r} have the wrong shape")
