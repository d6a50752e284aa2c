"""The words of a result: its answer, its doubts, and the detail."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from lithoml.report.display import ranged
from lithoml.thermo.answers import OF_THE_MANTLE
from lithoml.thermo.card import Entry
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.saturation import SATURATION
from lithoml.thermo.phases.records import GLASS, PHASES
from lithoml.thermo.results.contrasts import clearest_first
from lithoml.thermo.results.findings import MODE_OF, ThermoFindings, medians
from lithoml.thermo.results.tables import pressure_text
from lithoml.thermo.targets import TARGETS, TEMPERATURE, WATER
from lithoml.tool.base import Answers
from lithoml.wording import counted, shortened

_NAMED_ROWS = 3
_NOTABLE_SHARE = 0.02
"""Rows without an estimate, or glasses that could be melts, are a doubt from this share."""


def answer(findings: ThermoFindings) -> list[str]:
    """Say what was found, in at most three sentences."""
    points = findings.gist
    if points.empty:
        return ["No analysis has an estimate.", findings.columns["reason"].mode()[0]]
    sentences = []
    if findings.contrasts is not None:
        sentences += _on_contrasts(findings.contrasts)
    first = points[points["method"] == points["method"].iloc[0]]
    modes = medians(first, ["mode"])
    crystals = modes[modes["mode"] != SATURATION]
    if len(crystals) < len(modes):
        sentences.append(_on_inclusions(modes[modes["mode"] == SATURATION].iloc[0]))
        crystals = crystals.dropna(subset="P_kbar")
    if len(crystals):
        sentences.append(_on_mode(crystals.iloc[0]))
        alike = points[points["mode"] == crystals.iloc[0]["mode"]]
        if findings.key and findings.contrasts is None:
            sentences += _on_span(alike, findings.key)
    return sentences[:3]


def _on_mode(median: pd.Series) -> str:
    unit = "analyses" if median["spots"] == median["n_analyses"] else "groups"
    parts = []
    if pd.notna(median["P_kbar"]):
        parts.append(
            f"{_with_unit(pressure_text(median), 'kbar')}, or {median['depth_km']:.0f} km deep,"
        )
    for target, words in ((TEMPERATURE, "°C"), (WATER, "wt% H2O")):
        if pd.notna(median[target.column]):
            parts.append(_with_unit(ranged(*median[target.columns]), words))
    kind = "estimate" if median["n_analyses"] == 1 else f"median of {median['n_analyses']:,} {unit}"
    return f"From {MODE_OF[median['mode']].words}, the {kind} is {' and '.join(parts).rstrip(',')}."


def _with_unit(text: str, unit: str) -> str:
    return text.replace(" (", f" {unit} (") if "(" in text else f"{text} {unit}"


def _on_inclusions(median: pd.Series) -> str:
    pressure = _with_unit(pressure_text(median), "kbar")
    where = f"{pressure} or more, at least {median['depth_km']:.1f} km deep"
    where = pressure if pressure.startswith("over") else where
    return f"By their H2O and CO2, the melts were typically trapped at {where}."


def _on_span(points: pd.DataFrame, key: str) -> list[str]:
    """Name the lowest and the highest of some groups' medians."""
    target = TARGETS["P" if points["P_kbar"].notna().any() else "T"]
    values = points[points[key] != ""].groupby(key)[target.column].median().dropna()
    if len(values) < 2:
        return []
    low, high = (
        f"{values[name]:.{target.decimals - 1}f} {target.unit} ({shortened(str(name), 30)})"
        for name in (values.idxmin(), values.idxmax())
    )
    return [f"The {'methods' if key == 'method' else 'groups'} range from {low} to {high}."]


def _on_contrasts(contrasts: pd.DataFrame) -> list[str]:
    """A difference is resolved if its interval excludes zero."""
    if contrasts.empty:
        return ["The groups cannot be compared: no two of them have sound estimates of one phase."]
    table = clearest_first(contrasts)
    is_resolved = table[["P", "T"]].max(axis=1) > 1
    sentences = [_on_pair(table.iloc[0], names_mode=len(set(table["mode"])) > 1)]
    if len(table) > 1:
        others = int(is_resolved.iloc[1:].sum())
        finds = f"{counted(others, 'other comparison')} {'find' if others > 1 else 'finds'}"
        sentences.append(f"{finds if others else 'No other comparison finds'} a difference.")
    return sentences


def _on_pair(pair: pd.Series, names_mode: bool) -> str:
    name = "P" if pair["P"] > 1 or (pd.notna(pair["P"]) and not pair["T"] > 1) else "T"
    target = TARGETS[name]
    delta, low, high = pair[[f"delta_{name}{end}" for end in ("", "_low", "_high")]]
    more, less = (shortened(label, 30) for label in pair[["first", "second"]])
    if delta < 0:
        more, less = less, more
        delta, low, high = -delta, -high, -low
    size = _with_unit(ranged(delta, low, high), target.unit)
    start = f"By {MODE_OF[pair['mode']].words}, " if names_mode else ""
    if pair[name] > 1:
        return f"{start}“{more}” is {target.more} than “{less}”, by {size}."
    how = "they differ" if size.startswith("0 ") else f"“{more}” reads {target.more}"
    return f"{start}“{more}” and “{less}” cannot be told apart: {how} by {size}."


def ranges(findings: ThermoFindings) -> str:
    """Say what the ranges of this result are."""
    published = [name for name in findings.methods if METHODS[name].for_mantle]
    if not published:
        return "Ranges are 90% intervals."
    if published == findings.methods:
        return "Ranges are the published errors, not 90% intervals."
    return f"Ranges are 90% intervals; for {' and '.join(published)}, the published errors."


def doubts(findings: ThermoFindings, singles: Answers) -> Iterator[str]:
    """Say what could make the answer wrong or short, worst first."""
    answerer = findings.answerer
    reasons = Counter(singles.columns["reason"])
    usable = {PHASES[mode.phases[0]].name for mode in answerer.modes if mode.takes_melt}
    glassy = np.mean(singles.columns["phase"] == GLASS)
    could_match = (
        answerer.melts is None and usable & findings.phases_found and glassy > _NOTABLE_SHARE
    )
    yield from filter(None, (METHODS[name].caution for name in findings.methods))
    if answerer.melts is not None and not answerer.own_melts:
        yield (
            "A melt can match by chance, so the melts were trusted only in part. If they are from "
            "the crystals' own magmas, say so with `own_melts=True`."
        )
    if could_match:
        yield (
            "The glasses were not used as the crystals' melts, which would give more and better "
            "estimates. Name the column of samples with `within=`."
        )
    for reason, count in reasons.most_common():
        is_told = (could_match and reason.endswith("melt together.")) or (
            reason == OF_THE_MANTLE and any(METHODS[name].for_mantle for name in findings.methods)
        )
        is_idle = is_told or not reason or reason.startswith("No method") or findings.points.empty
        if count > _NOTABLE_SHARE * reasons.total() and not is_idle:
            which = f"{count:,} of {reasons.total():,} analyses"
            if count <= _NAMED_ROWS and not findings.by:
                names = findings.rows.labels["name"][singles.columns["reason"] == reason]
                which = ", ".join(f"“{shortened(name, 24)}”" for name in names)
            yield f"No estimate for {which}. {reason}"
    flags = singles.flags
    water = findings.own[findings.own["mode"] != SATURATION]["H2O_used"]
    if (water == 0).any():
        yield "An H2O of 0 was read as a dry melt. If it was not measured, leave the cell empty."
    least_water = findings.own["H2O_low"]
    if 2 * (findings.own["H2O_used"] < least_water).sum() > least_water.count():
        yield (
            "Plagioclase shows more water than was given, so the glass may have degassed and the "
            "temperatures be too high. Give the magma's water with `h2o=`."
        )
    takes_water = (answerer.model.thermobarometer(answerer.method, m) for m in findings.modes)
    if water.isna().mean() > 0.5 and any(each.uses_water for each in takes_water):
        cause = "The melt's water is not known"
        if flags["water_not_used"].any():
            cause = "The table's H2O is not the magma's"
        yield f"{cause}, so temperatures span wet and dry magmas. Giving `h2o=` narrows them."


def details(findings: ThermoFindings) -> Iterator[str]:
    """Say all else that was found, a sentence or two at a time."""
    columns = findings.columns
    counts = columns["phase"].replace("", "empty").value_counts()
    phases = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
    unit = f"groups of {' and '.join(findings.by)}" if findings.by else "analyses"
    answered = (columns["reason"] == "").sum()
    yield (
        f"Estimates for {answered:,} of {len(columns):,} {unit} ({phases}), by the "
        f"{findings.answerer.method} method. Depths are for {findings.crust}."
    )
    for _, median in medians(findings.own, ["mode", "outside", "unlabelled"]).iterrows():
        aside = "Out of domain: " if median["outside"] else ""
        yield ("With no label: " if median["unlabelled"] else aside) + _on_mode(median)
    if modes := [m.words for m in findings.modes if "P" not in (x.name for x in m.targets)]:
        yield f"This method gives no pressure from {', or from '.join(modes)}."
    for reason, count in columns["reason"][columns["reason"] != ""].value_counts().items():
        yield f"No estimate for {counted(count, 'row')}. {reason}"
    shifts = (entry.get("shift_unmeasured") for entry in _entries(findings))
    if findings.answered.answers.flags["no_minor_oxide"].any() and (shift := next(shifts, None)):
        yield (
            "On experiments, taking Cr2O3 and MnO as zero moves this method by about "
            f"{shift[0]:.1f} kbar and {shift[1]:.0f} °C. The default method uses neither."
        )


def _entries(findings: ThermoFindings) -> Iterator[Entry]:
    entries = findings.answerer.model.card["methods"]
    return (entries[f"{findings.answerer.method}/{mode.name}"] for mode in findings.modes)
