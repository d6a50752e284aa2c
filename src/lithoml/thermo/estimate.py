"""The tool, and the opening of its models a mode at a time."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, cast

import numpy as np

from lithoml.errors import ModelFileError
from lithoml.learning.model.file import Model, damaged
from lithoml.learning.model.steps import Pipeline
from lithoml.thermo.about import COLUMNS, FLAGS
from lithoml.thermo.assemblage import NOTHING, Assemblage
from lithoml.thermo.card import ThermoCard
from lithoml.thermo.differences import CONTRAST_TERMS
from lithoml.thermo.equilibrium import Equilibrium, partitioned
from lithoml.thermo.matching import TRUST_TERMS
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.base import ModelShare
from lithoml.thermo.methods.ensemble import ENSEMBLE
from lithoml.thermo.methods.saturation import SATURATION, Saturation, fractions
from lithoml.thermo.migrations import from_recipe_1, from_recipe_2
from lithoml.thermo.modes import MODES, Mode
from lithoml.thermo.phases.naming import GROUPS, classifier_inputs
from lithoml.thermo.phases.records import MELT, PHASES
from lithoml.thermo.thermobarometer import ERROR_TERMS, Thermobarometer
from lithoml.tool.base import Tool
from lithoml.tool.recipe import DamageError, ModelSource, Recipe, need_array, need_part


def _check_card(model: Model) -> None:
    """The parts are checked as they are taken, since most runs read only a few of them."""
    for name, entry in model.card["methods"].items():
        method, _, mode = name.partition("/")
        if method not in METHODS or mode not in MODES:
            raise DamageError(f"the card's {name!r} is not a method")
        if not entry["scores"] or [len(each) for each in entry["range"]] != [2, 2]:
            raise DamageError(f"the card's {name!r} is incomplete")


def _check_classifier(model: Model) -> None:
    need_part(model, "phases/classifier", classifier_inputs(NOTHING["cpx"]).shape[1], len(GROUPS))


def _check_saturation(model: Model) -> None:
    for part, outputs in (("factors", 2), ("domain", 1)):
        need_part(model, f"{SATURATION}/{part}", fractions(NOTHING[MELT]).shape[1], outputs)
    need_array(model, f"{SATURATION}/widths", 2)


def _check_method(method: str, mode: Mode, model: Model) -> None:
    name = f"{method}/{mode.name}"
    width = mode.features(NOTHING).shape[1]
    need_part(model, f"{name}/domain", width, 1)
    if f"{name}/silicic" in model.parts:
        need_part(model, f"{name}/silicic", width, 1)
    uses_water = model.card["methods"][name]["uses_water"]
    for part, inputs in METHODS[method].widths(mode, uses_water).items():
        need_part(model, f"{name}/{part}", inputs)
        if method == ENSEMBLE.name:
            need_array(model, f"{name}/weights_{part}", model.parts[f"{name}/{part}"].outputs)
            need_array(model, f"{name}/exponent_{'H2O' if '_' in part else part}", 1)
    for target in (each.name for each in mode.targets):
        need_array(model, f"{name}/widths_{target}", 3, ERROR_TERMS)
        need_array(model, f"{name}/widening_{target}", 2)
        need_array(model, f"{name}/edges_{target}", None)
        bins = len(model.arrays[f"{name}/edges_{target}"]) - 1
        need_array(model, f"{name}/counts_{target}", bins, bins)
        if f"{name}/contrast_{target}" in model.arrays:
            need_array(model, f"{name}/contrast_{target}", CONTRAST_TERMS + 1)
            need_array(model, f"{name}/feature_sd", width)


def _check_equilibrium(mode: Mode, model: Model) -> None:
    name = f"equilibrium/{mode.name}"
    for test in mode.tests:
        if test == mode.tests[0] or f"{name}/limits_{test}" in model.arrays:
            need_array(model, f"{name}/limits_{test}", 5)
    need_array(model, f"{name}/least_wo", 1)
    need_array(model, f"{name}/ranking", 2)
    if f"{name}/trust" in model.arrays:
        need_array(model, f"{name}/trust", TRUST_TERMS)
    if f"{name}/limits_partition" in model.arrays:
        held = [partitioned(NOTHING[tag], tag).shape[1] for tag in mode.phases]
        for tag, foretold in zip(mode.phases, held[::-1], strict=True):
            inputs = PHASES[tag].features(NOTHING[tag]).shape[1]
            need_part(model, f"{name}/from_{tag}", inputs, 2 * foretold)
        need_array(model, f"{name}/whitener", sum(held), sum(held))


THERMO = Tool(
    name="thermo",
    title="Magma pressure and temperature",
    columns=COLUMNS,
    flags=FLAGS,
    recipe=Recipe(
        ("thermo",),
        ThermoCard,
        _check_card,
        (from_recipe_1, from_recipe_2),
        Path(__file__).parent / "models" / "thermo.lithoml",
    ),
)


class ThermoModel:
    """A model, of which each share is read and checked when it is first needed.

    What it did not learn of phases or of saturation, it takes from the shipped model.
    """

    def __init__(self, source: ModelSource = None) -> None:
        self._source = source
        self._shares: dict[str, ModelShare] = {}
        self.card = cast(ThermoCard, THERMO.recipe.open(source, only="phases/").card)
        self.without = tuple(self.card["without"])

    @cached_property
    def classifier(self) -> Pipeline:
        """The networks that name a phase."""
        holder = self if self.card["names_phases"] else ThermoModel()
        return holder._share("phases", _check_classifier).parts["classifier"]

    def subsolidus_chance(self, assemblage: Assemblage) -> np.ndarray:
        """Return the chance that no magma grew a row's first pyroxene or amphibole; else NaN."""
        parts = THERMO.recipe.open(only="phases/").parts
        chance = np.full(len(assemblage), np.nan)
        for tag, phase in PHASES.items():
            rows = np.isnan(chance) & assemblage.has(tag)
            if part := parts.get(f"phases/origin_{tag}"):
                chance[rows] = part(phase.features(assemblage[tag][rows]))[:, 1]
        return chance

    @cached_property
    def saturation(self) -> tuple[Saturation, dict[str, float]]:
        """The model of saturation pressure, and its scores."""
        holder = self if "saturation" in self.card else ThermoModel()
        return Saturation(holder._share(SATURATION, _check_saturation)), holder.card["saturation"]

    @property
    def methods(self) -> list[str]:
        """The methods that it can apply."""
        return [method for method in METHODS if self.modes(method)]

    def modes(self, method: str) -> list[Mode]:
        """Return a method's modes, the best first, each with the targets that it learned."""
        modes = []
        for mode in METHODS[method].modes:
            entry = self.card["methods"].get(f"{method}/{mode.name}")
            known = entry["scores"] if entry else METHODS[method].errors(mode)
            if targets := tuple(each for each in mode.targets if each.name in known):
                modes.append(replace(mode, targets=targets))
        return modes

    def require(self, method: str) -> None:
        """Stop unless the model holds this method, or learned nothing but saturation."""
        if method not in self.methods and self.card["methods"]:
            held = " or ".join(f"`method={each!r}`" for each in self.methods)
            raise ModelFileError(f"This model has no {method} method. Use {held}.", "method")

    def thermobarometer(self, method: str, mode: Mode) -> Thermobarometer:
        """Return one method in one mode."""
        name = f"{method}/{mode.name}"
        if METHODS[method].errors(mode):
            return Thermobarometer(METHODS[method], mode, ModelShare({}, {}))
        entry = self.card["methods"][name]
        fitted = self._share(name, partial(_check_method, method, mode))
        return Thermobarometer(
            METHODS[method], mode, fitted, self.without, entry["uses_water"], entry["knows_silicic"]
        )

    def equilibrium(self, mode: Mode) -> Equilibrium:
        """Return the tests of a pair of phases."""
        fitted = self._share(f"equilibrium/{mode.name}", partial(_check_equilibrium, mode))
        return Equilibrium(mode, fitted, self.without)

    def _share(self, name: str, check: Callable[[Model], None]) -> ModelShare:
        if name not in self._shares:
            prefix = f"{name}/"
            model = THERMO.recipe.open(self._source, only=prefix)
            try:
                check(model)
            except DamageError as error:
                label = self._source if isinstance(self._source, str | Path) else "The model"
                raise damaged(label, error) from None
            self._shares[name] = ModelShare(
                _under(prefix, model.parts), _under(prefix, model.arrays)
            )
        return self._shares[name]


def _under(prefix: str, named: dict[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): x for name, x in named.items() if name.startswith(prefix)}
