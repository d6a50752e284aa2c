"""The tool, and the opening of its models a mode at a time."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from lithoml.chemistry.minerals import PROBE_OXIDES
from lithoml.errors import ModelFileError
from lithoml.learning.model.file import Model, damaged
from lithoml.learning.model.steps import Pipeline, require_shape
from lithoml.thermo.about import COLUMNS, FLAGS
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.card import ThermoCard
from lithoml.thermo.differences import CONTRAST_TERMS
from lithoml.thermo.equilibrium import Equilibrium
from lithoml.thermo.matching import Melts, match_melts
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.base import ModelShare
from lithoml.thermo.methods.saturation import SATURATION, Saturation
from lithoml.thermo.migrations import from_recipe_1, from_recipe_2
from lithoml.thermo.modes import MODES, Mode
from lithoml.thermo.phases.naming import name_phases
from lithoml.thermo.phases.records import MELT, PHASES
from lithoml.thermo.thermobarometer import Thermobarometer
from lithoml.tool.base import Tool
from lithoml.tool.recipe import DamageError, ModelSource, Recipe

T = TypeVar("T")
_TRIAL = Assemblage(dict.fromkeys(PHASES, np.ones((2, len(PROBE_OXIDES)))), np.array([np.nan, 3]))
"""Two rows, with and without water, on which a share of a model is tried."""


def _check_card(model: Model) -> None:
    """The parts are tried as they are taken, since most runs read only a few of them."""
    for name, entry in model.card["methods"].items():
        method, _, mode = name.partition("/")
        if method not in METHODS or mode not in MODES:
            raise DamageError(f"the card's {name!r} is not a method")
        if not entry["scores"] or [len(each) for each in entry["range"]] != [2, 2]:
            raise DamageError(f"the card's {name!r} is incomplete")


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
        self._built: dict[str, object] = {}
        self.card = cast(ThermoCard, THERMO.recipe.open(source, only="phases/").card)
        self.without = tuple(self.card["without"])

    @cached_property
    def classifier(self) -> Pipeline:
        """The networks that name a phase."""
        holder = self if self.card["names_phases"] else ThermoModel()
        return holder._share("phases", _classifier, lambda each: name_phases(_TRIAL[MELT], each))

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
        model = holder._share(
            SATURATION, Saturation, lambda x: x.estimate(_TRIAL[MELT], np.ones((2, 2)))
        )
        return model, holder.card["saturation"]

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
        traits = self.without, entry["uses_water"], entry["knows_silicic"]
        return self._share(name, lambda x: Thermobarometer(METHODS[method], mode, x, *traits), _try)

    def equilibrium(self, mode: Mode) -> Equilibrium:
        """Return the tests of a pair of phases."""
        return self._share(
            f"equilibrium/{mode.name}", lambda x: Equilibrium(mode, x, self.without), _try_tests
        )

    def _share(
        self, name: str, build: Callable[[ModelShare], T], trial: Callable[[T], object]
    ) -> T:
        """Return what is built of the parts and arrays under a name.

        A user's model is damaged if that fails a trial. The shipped one is tried by the tests.
        """
        if name not in self._built:
            prefix = f"{name}/"
            model = THERMO.recipe.open(self._source, only=prefix)
            try:
                built = build(ModelShare(_under(prefix, model.parts), _under(prefix, model.arrays)))
                if self._source is not None:
                    trial(built)
            except (LookupError, ValueError) as error:
                label = self._source if isinstance(self._source, str | Path) else "The model"
                raise damaged(label, f"{name}: {error!r}") from error
            self._built[name] = built
        return cast(T, self._built[name])


def _classifier(share: ModelShare) -> Pipeline:
    return share.parts["classifier"]


def _try(thermobarometer: Thermobarometer) -> None:
    thermobarometer.estimate(_TRIAL)
    arrays = thermobarometer.fitted.arrays
    for name in (target.name for target in thermobarometer.mode.targets):
        bins = len(arrays[f"edges_{name}"]) - 1
        require_shape("counts", arrays[f"counts_{name}"], bins, bins)
        if f"contrast_{name}" in arrays:
            require_shape("contrast", arrays[f"contrast_{name}"], CONTRAST_TERMS + 1)
            require_shape(
                "feature_sd", arrays["feature_sd"], thermobarometer.fitted.parts["domain"].inputs
            )


def _try_tests(equilibrium: Equilibrium) -> None:
    blanks = np.array(["", ""])
    found = match_melts(_TRIAL, blanks, np.ones((2, 2)), Melts(_TRIAL, blanks, blanks), equilibrium)
    found.trust_terms @ equilibrium.fitted.arrays.get("trust", found.trust_terms[0])


def _under(prefix: str, named: dict[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): x for name, x in named.items() if name.startswith(prefix)}
