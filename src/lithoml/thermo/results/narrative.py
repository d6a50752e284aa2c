"""The words of a thermobarometry result: its summary and notes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lithoml.io.tables import counted, shortened
from lithoml.thermo.answers import Answerer
from lithoml.thermo.assemblage import MELT, MODES, PHASES, Mode
from lithoml.thermo.card import Entry
from lithoml.thermo.depth import Crust
from lithoml.thermo.methods import METHODS
from lithoml.thermo.phases.features import OFTEN_UNMEASURED
from lithoml.thermo.results.summaries import CONTRASTS, by_mode

_UNITS = {"P": ("kbar", 1), "T": ("°C", 0)}
_MOST_CONTRASTS_TOLD = 5
_LIKELY = 0.8


@dataclass(frozen=True)
class Story:
    """What was done to get the `points` among the `rows`, ready to be put in words."""

    answerer: Answerer
    points: pd.DataFrame
    rows: pd.DataFrame
    crust: Crust
    by: Sequence[str] = ()
    within: str | None = None
    has_melt_columns: bool = False
    phases: Sequence[str] = ()
    contrasts: pd.DataFrame | None = None
    side_by_side: pd.DataFrame | None = None

    @cached_property
    def used(self) -> list[tuple[Mode, Entry, pd.DataFrame]]:
        """Each mode that gave estimates, with its entry on the card and its rows."""
        cards, method = self.answerer.model.card["methods"], self.answerer.method
        modes = {mode.name: mode for mode in self.answerer.modes}
        return [(modes[m], cards[f"{method}/{m}"], rows) for m, rows in by_mode(self.points)]

    @property
    def water(self) -> pd.Series:
        """The water that each temperature rests on."""
        return self.points.get("H2O_used", pd.Series(np.nan, self.points.index))

    def summary(self) -> list[str]:
        """Return the findings, a sentence or two at a time."""
        unit = f"groups of {' and '.join(self.by)}" if self.by else "analyses"
        counts = self.rows["phase"].replace("", "empty").value_counts()
        phases = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
        start = f"Estimates for {len(self.points):,} of {len(self.rows):,} {unit} ({phases})"
        if self.points.empty:
            return [f"{start}: the flags give the reasons."]
        return [
            f"{start}, by the {self.answerer.method} method.",
            *self._medians(),
            *self._on_missing_pressures(),
            *self._on_methods(),
            *self._on_contrasts(),
            self._on_water(),
        ]

    def _medians(self) -> Iterator[str]:
        for mode, _, every in self.used:
            rows = every[~every["unlabelled"]] if not every["unlabelled"].all() else every
            inside, outside = rows[~rows["outside"]], rows[rows["outside"]]
            sentences = []
            if len(inside):
                sentences.append(f"From {mode.words} ({len(inside):,}): {_median(inside, mode)}.")
            if len(outside):
                which = "Apart from these," if len(inside) else f"From {mode.words},"
                sentences.append(
                    f"{which} {len(outside):,} out of domain: {_median(outside, mode)}."
                )
            if len(rows) < len(every):
                sentences.append(f"Left out here: {len(every) - len(rows):,} with no label.")
            yield " ".join(sentences)
        depths = f" Depths are for {self.crust}." * bool(self.points["P_kbar"].notna().any())
        yield f"Each is a median, ± the typical 90% interval of one estimate.{depths}"

    def _on_missing_pressures(self) -> Iterator[str]:
        if modes := [mode.words for mode, _, _ in self.used if not mode.gives_pressure]:
            yield (
                f"There is no pressure from {', or '.join(modes)}: on held-out experiments, these "
                "cannot tell one depth in the crust from another."
            )

    def _on_methods(self) -> Iterator[str]:
        if self.side_by_side is None or self.side_by_side.empty:
            return
        for mode, rows in by_mode(self.side_by_side):
            rows = rows if rows["outside"].all() else rows[~rows["outside"]]
            middle = rows.groupby("method", sort=False)[["P_kbar", "T_C"]].median()
            each = (f"{m} {p:.1f} kbar, {t:.0f} °C" for m, (p, t) in middle.iterrows())
            spans = middle.max() - middle.min()
            yield (
                f"From {MODES[mode].words}, the methods' medians span {spans['P_kbar']:.1f} kbar "
                f"and {spans['T_C']:.0f} °C: {'; '.join(each)}."
            )

    def _on_contrasts(self) -> Iterator[str]:
        if self.contrasts is None:
            return
        if self.contrasts.empty:
            yield "Nothing could be compared: no mode has estimates for two of the groups."
        for mode, rows in self.contrasts.groupby("mode", sort=False):
            for target in (t for t in CONTRASTS if rows[f"delta_{t}"].notna().any()):
                quantity = "Pressure" if target == "P" else "Temperature"
                yield f"{quantity} from {MODES[str(mode)].words}: {_verdicts(rows, target)}"

    def _on_water(self) -> str:
        if not any(entry["uses_water"] for _, entry, _ in self.used):
            return "This model does not use water: its interval spans wet and dry magmas."
        lacking = int(self.water.isna().sum())
        if not lacking:
            return f"The temperatures use the melt's water (median {self.water.median():.3g} wt%)."
        where = "" if lacking == len(self.points) else f" for {lacking:,} of them"
        return (
            f"No water was used{where}, so the temperature interval spans wet and dry magmas. "
            "Giving water (`h2o=`, or an H2O column) narrows it."
        )

    def notes(self, flags: Mapping[str, np.ndarray]) -> Iterator[str]:
        """Say what would give more answers, and how much an unmeasured oxide can matter."""
        lacking = [name for name in OFTEN_UNMEASURED if np.any(flags.get(f"no_{name}", False))]
        shift = next((entry.get("shift_unmeasured") for _, entry, _ in self.used), None)
        if lacking and shift:
            yield (
                f"{' and '.join(lacking)}: not measured, and taken as zero. On experiments that "
                f"have them, zeroing Cr2O3 and MnO moves this method by about {shift[0]:.1f} kbar "
                f"and {shift[1]:.0f} °C. For clinopyroxene, the default method uses neither."
            )
        found, method = set(self.rows["phase"]), METHODS[self.answerer.method]
        usable = {PHASES[mode.phases[0]].name for mode in self.answerer.modes if mode.is_pair}
        has_glasses = (self.rows["phase"] == PHASES[MELT].name).mean() > 0.01
        if (
            has_glasses
            and found & usable
            and not self.has_melt_columns
            and self.answerer.melts is None
        ):
            yield (
                "The glasses were not used as the crystals' melts. To match them, give the column "
                "that names the samples as `within=`, or this same file as `melts=`."
            )
        if method.is_published and found & {PHASES[tag].name for tag in PHASES if tag != "cpx"}:
            yield f"The {method.name} method answers for clinopyroxene only; the default, for all."


def _median(rows: pd.DataFrame, mode: Mode) -> str:
    def one(name: str, unit: str, decimals: int) -> str:
        reach = (rows[f"{name.rpartition('_')[0]}_high"] - rows[name]).median()
        return f"{rows[name].median():.{decimals}f} ± {reach:.{decimals}f} {unit}"

    parts = [one("T_C", "°C", 0)]
    if mode.gives_pressure:
        parts.insert(0, f"{one('P_kbar', 'kbar', 1)} ({rows['depth_km'].median():.0f} km)")
    if mode.gives_water:
        parts.append(one("H2O_wt", "wt% H2O", 1))
    return " and ".join(parts)


def _verdicts(rows: pd.DataFrame, target: str) -> str:
    """Say which differences are resolved, their interval excluding zero, and which are not."""
    (word, _), (unit, decimals) = CONTRASTS[target], _UNITS[target]
    delta, chance = rows[f"delta_{target}"], rows[f"p_{word}"]
    half, sureness = rows[f"delta_{target}_high"] - delta, np.maximum(chance, 1 - chance)
    is_resolved, surest = (
        delta.abs() > half,
        (delta.abs() / half).sort_values(ascending=False).index,
    )

    def told(i: int) -> str:
        more, less = (
            shortened(str(x))
            for x in rows.loc[i, ["first", "second"]].iloc[:: 1 if delta[i] >= 0 else -1]
        )
        how = "is" if is_resolved[i] else "is probably" if sureness[i] >= _LIKELY else "reads"
        size = f"{abs(delta[i]):.{decimals}f} ± {half[i]:.{decimals}f} {unit}"
        return f"{more} {how} {word} than {less} ({size}; probability {sureness[i]:.2f})"

    resolved = [told(i) for i in surest[is_resolved[surest]][:_MOST_CONTRASTS_TOLD]]
    rest = surest[~is_resolved[surest]]
    sentences = []
    if resolved:
        more = int(is_resolved.sum()) - len(resolved)
        sentences.append(f"resolved: {'; '.join(resolved)}{f'; and {more} more' * bool(more)}.")
    if len(rest) and len(rows) == 1:
        sentences.append(f"not resolved. {told(rest[0])}.")
    elif len(rest):
        start = f"Not resolved: {counted(len(rest), 'pair')}" if resolved else "no pair is resolved"
        sentences.append(f"{start}. Nearest to it, {told(rest[0])}.")
    return " ".join(sentences)
