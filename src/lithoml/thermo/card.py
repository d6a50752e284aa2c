"""What a thermo model's card holds."""

from typing import Literal, NotRequired, TypedDict


class Score(TypedDict):
    """Errors on held-out studies. `slope` is that of predicted on measured."""

    n: int
    rmse: float
    r2: NotRequired[float]
    slope: NotRequired[float]


class Calibrated(TypedDict):
    """What an entry has held in every recipe."""

    uses_water: bool
    experiments: int
    scored: int
    groups: int
    range: list[list[float]]
    shift_unmeasured: NotRequired[list[float]]


class Entry(Calibrated):
    """One method in one mode. `scores` are by target, with "T_wet" for hydrous runs given water."""

    knows_silicic: bool
    scores: dict[str, Score]


class Provenance(TypedDict):
    """What a card has held in every recipe."""

    seed: int
    without: list[str]
    trees: int
    gaia_members: int
    data: dict[str, str]
    grouped_by: Literal["study", "run"]


class ThermoCard(Provenance):
    """A model's description. `names_phases` says whether it holds a phase classifier.

    `saturation` holds the scores of its saturation pressure, if it learned one.
    """

    methods: dict[str, Entry]
    names_phases: bool
    limits_from_experiments: bool
    saturation: NotRequired[dict[str, float]]
