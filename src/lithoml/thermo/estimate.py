"""The tool, and the opening of its models a mode at a time."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, cast

from lithoml.errors import ModelFileError
from lithoml.learning.model.file import Model, damaged
from lithoml.learning.model.steps import Pipeline
from lithoml.thermo.about import COLUMNS, FLAGS
from lithoml.thermo.assemblage import MODES, TARGETS, Mode
from lithoml.thermo.card import Card, from_recipe_1
from lithoml.thermo.equilibrium import TESTS_OF, Equilibrium, partitioned
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.base import NOTHING, Fitted
from lithoml.thermo.phases.features import features, phase_features
from lithoml.thermo.phases.naming import GROUPS, classifier_inputs
from lithoml.thermo.results.contrasts import CONTRAST_TERMS
from lithoml.thermo.thermobarometer import ERROR_TERMS, Thermobarometer
from lithoml.tool.base import Tool
from lithoml.tool.recipe import DamageError, ModelSource, Recipe, need_array, need_part

CLASSIFIER = "phases/classifier"


def _mode_of(card: Mapping[str, Any], name: str) -> Mode:
    """Return a mode as it was trained: from too few hydrous runs, it learned no hygrometer."""
    mode = MODES[name.partition("/")[2]]
    return replace(mode, gives_water=mode.gives_water and "H2O" in card["methods"][name]["scores"])


def _check_card(model: Model) -> None:
    """The parts are checked as they are taken, since most runs read only a few of them."""
    for name, entry in model.card["methods"].items():
        method, _, mode = name.partition("/")
        if method not in METHODS or mode not in METHODS[method].modes:
            raise DamageError(f"the card's {name!r} is not a method")
        is_scored = {TARGETS[t] for t in _mode_of(model.card, name).targets} <= set(entry["scores"])
        if not is_scored or [len(each) for each in entry["range"]] != [2, 2]:
            raise DamageError(f"the card's {name!r} is incomplete")


def _check_classifier(model: Model) -> None:
    need_part(model, CLASSIFIER, classifier_inputs(NOTHING["cpx"]).shape[1], len(GROUPS))


def _check_method(name: str, model: Model) -> None:
    method, mode = METHODS[name.partition("/")[0]], _mode_of(model.card, name)
    width = features(NOTHING, mode).shape[1]
    need_part(model, f"{name}/domain", width, 1)
    if f"{name}/silicic" in model.parts:
        need_part(model, f"{name}/silicic", width, 1)
    for part, inputs in method.widths(mode, model.card["methods"][name]["uses_water"]).items():
        need_part(model, f"{name}/{part}", inputs)
        if not method.is_published:
            need_array(model, f"{name}/weights_{part}", model.parts[f"{name}/{part}"].outputs)
            need_array(model, f"{name}/exponents", len(TARGETS))
    need_array(model, f"{name}/widths", len(TARGETS), 3, ERROR_TERMS)
    need_array(model, f"{name}/widening", len(TARGETS), 2)
    if f"{name}/contrast" in model.arrays:
        need_array(model, f"{name}/contrast", 2, CONTRAST_TERMS + 1)
        need_array(model, f"{name}/feature_sd", width)
    for target in (TARGETS[each] for each in mode.targets):
        need_array(model, f"{name}/edges_{target}", None)
        bins = len(model.arrays[f"{name}/edges_{target}"]) - 1
        need_array(model, f"{name}/counts_{target}", bins, bins)


def _check_equilibrium(mode: Mode, model: Model) -> None:
    name = f"equilibrium/{mode.name}"
    need_array(model, f"{name}/limits", None, 5)
    need_array(model, f"{name}/least_wo", 1)
    need_array(model, f"{name}/ranking", 2)
    if "partition" in TESTS_OF[mode.name][: len(model.arrays[f"{name}/limits"])]:
        held = [partitioned(NOTHING[tag], tag).shape[1] for tag in mode.phases]
        for tag, foretold in zip(mode.phases, held[::-1], strict=True):
            inputs = phase_features(NOTHING[tag], tag).shape[1]
            need_part(model, f"{name}/from_{tag}", inputs, 2 * foretold)
        need_array(model, f"{name}/whitener", sum(held), sum(held))


THERMO = Tool(
    name="thermo",
    title="Magma pressure and temperature",
    columns=COLUMNS,
    flags=FLAGS,
    recipe=Recipe(
        ("thermo",),
        Card,
        _check_card,
        (from_recipe_1,),
        Path(__file__).parent / "models" / "thermo.lithoml",
    ),
)


class ThermoModel:
    """A model, of which each share is read and checked when it is first needed."""

    def __init__(self, source: ModelSource = None) -> None:
        self._source, self._shares = source, dict[str, Fitted]()
        self.card = cast(Card, THERMO.recipe.open(source, only="phases/").card)
        self.without = tuple(self.card["without"])

    @cached_property
    def classifier(self) -> Pipeline:
        """The phase classifier; that of the shipped model, if this one has none."""
        if not self.card["names_phases"]:
            return ThermoModel().classifier
        return self._share("phases", _check_classifier).parts["classifier"]

    @property
    def methods(self) -> list[str]:
        """The methods that it holds."""
        return [method for method in METHODS if self.modes(method)]

    def modes(self, method: str) -> list[Mode]:
        """Return the modes in which a method was trained, the best first."""
        names = (f"{method}/{name}" for name in MODES)
        return [_mode_of(self.card, name) for name in names if name in self.card["methods"]]

    def require(self, method: str) -> None:
        """Stop unless the model holds this method."""
        if method not in self.methods:
            held = " or ".join(f"`method={each!r}`" for each in self.methods)
            raise ModelFileError(f"This model has no {method} method. Use {held}.", "method")

    def thermobarometer(self, method: str, mode: Mode) -> Thermobarometer:
        """Return one method in one mode."""
        name = f"{method}/{mode.name}"
        entry, fitted = self.card["methods"][name], self._share(name, partial(_check_method, name))
        traits = entry["uses_water"], entry["knows_silicic"]
        return Thermobarometer(
            METHODS[method], _mode_of(self.card, name), fitted, self.without, *traits
        )

    def equilibrium(self, mode: Mode) -> Equilibrium:
        """Return the tests of a pair of phases."""
        fitted = self._share(f"equilibrium/{mode.name}", partial(_check_equilibrium, mode))
        return Equilibrium(mode, fitted, self.without)

    def _share(self, name: str, check: Callable[[Model], None]) -> Fitted:
        if name not in self._shares:
            prefix = f"{name}/"
            model = THERMO.recipe.open(self._source, only=prefix)
            try:
                check(model)
            except DamageError as error:
                label = self._source if isinstance(self._source, str | Path) else "The model"
                raise damaged(label, error) from None
            self._shares[name] = Fitted(
                {k.removeprefix(prefix): v for k, v in model.parts.items() if k.startswith(prefix)},
                {
                    k.removeprefix(prefix): v
                    for k, v in model.arrays.items()
                    if k.startswith(prefix)
                },
            )
        return self._shares[name]
