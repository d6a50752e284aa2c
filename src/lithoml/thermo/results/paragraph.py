"""The methods paragraph of a run, and its references."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from lithoml.report.references import cite
from lithoml.thermo.assemblage import PHASES, Mode
from lithoml.thermo.card import Entry
from lithoml.thermo.equilibrium import TESTS
from lithoml.thermo.matching import BEST_MELTS
from lithoml.thermo.methods import METHODS
from lithoml.thermo.results.narrative import Story
from lithoml.version import __version__

CREDITS = {
    "jorgenson_input": ("Jorgenson et al. (2022)", "jorgenson2022"),
    "arcpl": ("Wieser et al. (2023)", "wieser2023b"),
    "putirka2008_plag": ("Putirka (2008)", "putirka2008"),
    "putirka2016_amphibole": ("Putirka (2016)", "putirka2016"),
    "lepr_olivine": ("Hirschmann et al. (2008)", "hirschmann2008"),
    "masotta2013_cpx": ("Masotta et al. (2013)", "masotta2013"),
    "brugman2019_cpx": ("Brugman and Till (2019)", "brugman2019"),
    "shea2022_olivine": ("Shea et al. (2022)", "shea2022"),
    "gaia_calibration": ("Chicchi et al. (2023)", "chicchi2023"),
}
"""For the compilations of experiments, their authors and the key of their reference."""
_HELD_BY_THERMOBAR = "lepr_olivine"
_EXPECTED_KD = {
    "cpx-liquid": "the prediction of Putirka (2008)",
    "opx-liquid": "the prediction of Putirka (2008)",
    "amp-liquid": "0.28 (Putirka 2016)",
    "ol-liquid": "0.30 (Putirka 2008)",
    "cpx-opx": "1.09 (Putirka 2008)",
}


def data_references(data: Mapping[str, str]) -> list[str]:
    """Return the keys of the references for the data that a model learned from."""
    keys = [key for name, (_, key) in CREDITS.items() if name in data]
    return keys + ["wieser2022"] * (_HELD_BY_THERMOBAR in data)


def methods_paragraph(story: Story) -> str:
    """Return a paragraph for a paper."""
    card, method = story.answerer.model.card, METHODS[story.answerer.method]
    sentences = [
        f"Estimates were made with lithoml {__version__} as {method.words.format(**card)}.",
        "The phase of each analysis was named by its neural-network classifier and checked "
        "against the mineral's formula"
        + (f"; estimates were limited to {', '.join(story.phases)}." if story.phases else "."),
        _on_data(story),
        *(_on_calibration(story, *used) for used in story.used),
    ]
    if card["without"]:
        sentences.append(f"The model was trained without {', '.join(card['without'])}.")
    if story.water.notna().any():
        low, high = story.water.min(), story.water.max()
        amount = f"{low:.3g}" if low == high else f"{low:.3g} to {high:.3g}"
        sentences.append(f"Melt water contents of {amount} wt% were used for temperature.")
    if story.by:
        sentences.append(f"Each phase's analyses were first averaged by {' and '.join(story.by)}.")
    if story.answerer.max_iqr:
        sentences.append(
            f"Estimates with an IQR over {story.answerer.max_iqr:g} kbar were dropped."
        )
    return " ".join([*sentences, *_on_equilibrium(story), *_on_summing_up(story)])


def _on_data(story: Story) -> str:
    card = story.answerer.model.card
    public = [authors for name, (authors, _) in CREDITS.items() if name in card["data"]]
    own = [name for name in card["data"] if "." in name or name.startswith("table")]
    sources = ([f"the compilations of {_joined(public)}"] if public else []) + own
    copies = ", several as held by Wieser et al. (2022)" * (_HELD_BY_THERMOBAR in card["data"])
    learned = METHODS[story.answerer.method].name in ("forest", "gaia") and "arcpl" in card["data"]
    groups = "studies" if card["grouped_by"] == "study" else "runs"
    return (
        f"The 90% intervals were calibrated by five-fold cross-validation, holding out whole "
        f"{groups}, on experiments from {' and '.join(sources)}{copies}."
        + " The method itself learned from those of Jorgenson et al. (2022)."
        * learned
    )


def _on_calibration(story: Story, mode: Mode, entry: Entry, rows: pd.DataFrame) -> str:
    (p_low, t_low), (p_high, t_high) = entry["range"]
    scores, is_given = entry["scores"], story.water[rows.index].notna()
    errors = [f"{scores['P']['rmse']:.1f} kbar"] if mode.gives_pressure else []
    if is_given.any() and "T_wet" in scores:
        errors.append(f"{scores['T_wet']['rmse']:.0f} °C with water given")
    if not is_given.all() or "T_wet" not in scores:
        errors.append(f"{scores['T']['rmse']:.0f} °C with water unknown")
    if mode.gives_water:
        errors.append(f"{scores['H2O']['rmse']:.1f} wt% H2O")
    groups = "studies" if story.answerer.model.card["grouped_by"] == "study" else "runs"
    return (
        f"For {mode.words} ({entry['scored']:,} experiments of {entry['groups']} {groups}; "
        f"{p_low:.3g}-{p_high:.3g} kbar, {t_low:.0f}-{t_high:.0f} °C), the held-out "
        f"root-mean-square error was {_joined(errors)}."
    )


def _tested(story: Story) -> list[Mode]:
    """The pairs that gave an estimate, or were tried for one."""
    has_partner = story.answerer.melts is not None or "delta_Kd" in story.rows
    tried = set(story.rows["phase"]) if has_partner else set()
    return [
        mode
        for mode in story.answerer.modes
        if mode.is_pair
        and (
            mode.name in set(story.points["mode"])
            or (mode.has_melt and PHASES[mode.phases[0]].name in tried)
        )
    ]


def _on_equilibrium(story: Story) -> Iterator[str]:
    if not _tested(story):
        return
    each = []
    for mode in _tested(story):
        limits = story.answerer.equilibrium(mode).limits.items()
        each.append(f"for {mode.words}, {_joined(_limit(mode, *x) for x in limits)}")
    is_set = story.answerer.model.card["limits_from_experiments"]
    basis = " The limits are quantiles of the experiments." * (
        is_set and not story.answerer.kd_limit
    )
    yield f"Equilibrium was tested with all iron ferrous, and required: {'; '.join(each)}.{basis}"
    if story.answerer.melts is not None:
        where = f" of the same {story.within}" if story.within else ""
        yield (
            f"Each crystal was matched to the melts{where} that passed. Its estimate is the "
            f"median over the {BEST_MELTS} or fewer that fit best, or from the crystal alone "
            "if none passed."
        )
    else:
        rejected = ", and not used if further off than about 99% of experiments" * is_set
        yield f"Pairs that failed were flagged{rejected}."


def _on_summing_up(story: Story) -> Iterator[str]:
    if story.points["outside"].any():
        yield "Analyses unlike the experiments were summarised apart from the rest."
    if story.side_by_side is not None:
        others = [METHODS[name] for name in story.side_by_side["method"].unique()[1:]]
        words = (each.words.format(**story.answerer.model.card) for each in others)
        yield from [f"Clinopyroxenes were also estimated as {'; as '.join(words)}."] * bool(others)
    if story.contrasts is not None:
        yield (
            "Groups were compared by the difference of their medians, whose 90% interval and "
            "probability were calibrated on pairs of groups of held-out experiments, allowing "
            "for how unlike the two compositions are."
        )
    if story.points["P_kbar"].notna().any():
        yield f"Depths assume a density of {story.crust}."


def citations(story: Story) -> list[str]:
    """Return the works that the methods paragraph rests on."""
    methods = [story.answerer.method]
    methods += [] if story.side_by_side is None else list(story.side_by_side["method"].unique())
    keys = [key for name in methods for key in METHODS[name].references]
    for mode in _tested(story):
        keys += {"cpx-liquid": ["putirka2008", "mollo2013"], "amp-liquid": ["putirka2016"]}.get(
            mode.name, ["putirka2008"]
        )
    return cite(*keys, *data_references(story.answerer.model.card["data"]))


def _joined(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def _limit(mode: Mode, test: str, limits: np.ndarray) -> str:
    low, high = limits[[1, 3]]
    if test == "partition":
        return f"a partitioning misfit under {high:.1f}"
    if test == "AnAb":
        return f"{TESTS[test].words} of {low:.2f} to {high:.2f}"
    name, expected = test, "the prediction of Mollo et al. (2013)"
    if test == "Kd":
        name, expected = "Kd(Fe-Mg)", _EXPECTED_KD[mode.name]
    return f"{name} within {low:+.2f} to {high:+.2f} of {expected}"
