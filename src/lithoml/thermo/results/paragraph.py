"""The methods paragraph of a run, and its references."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from lithoml.report.references import cite
from lithoml.thermo.equilibrium import OF_AUGITE, TESTS
from lithoml.thermo.matching import BEST_MELTS
from lithoml.thermo.methods import METHODS
from lithoml.thermo.modes import Mode
from lithoml.thermo.phases.records import PHASES
from lithoml.thermo.results.findings import ThermoFindings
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
    "cutler2024_plag": ("Cutler et al. (2024)", "cutler2024"),
    "mutch2016_amphibole": ("Mutch et al. (2016)", "mutch2016"),
    "gaia_calibration": ("Chicchi et al. (2023)", "chicchi2023"),
}
"""For the compilations of experiments, their authors and the key of their reference."""
_HELD_BY_THERMOBAR = "lepr_olivine"
_SCORES = {
    "P": "{:.1f} kbar",
    "T": "{:.0f} °C with water unknown",
    "T_wet": "{:.0f} °C with water given",
    "H2O": "{:.1f} wt% H2O",
}


def data_references(data: Collection[str]) -> list[str]:
    """Return the keys of the references for the data that a model learned from."""
    keys = [key for name, (_, key) in CREDITS.items() if name in data]
    return [*keys, "wieser2022"] if _HELD_BY_THERMOBAR in data else keys


def methods_paragraph(findings: ThermoFindings) -> str:
    """Return a paragraph for a paper."""
    answerer = findings.answerer
    card = answerer.model.card
    methods = "; and as ".join(METHODS[name].words.format(**card) for name in findings.methods)
    water = findings.own["H2O_used"].agg(["min", "max"]).dropna().unique()
    phases = ", ".join(findings.phases)
    sentences = {
        f"Estimates were made with lithoml {__version__} as {methods}.": True,
        "The phase of each analysis was named by its neural-network classifier and checked "
        "against the mineral's formula.": True,
        f"Estimates were limited to {phases}.": phases,
        " ".join(_on_errors(findings)): True,
        f"The model was trained without {', '.join(card['without'])}.": card["without"],
        f"Melt water contents of {' to '.join(f'{x:.3g}' for x in water)} wt% were used for "
        "temperature.": len(water),
        f"Each phase's analyses were first averaged by {' and '.join(findings.by)}.": findings.by,
        f"Estimates with an IQR over {answerer.max_iqr} kbar were dropped.": answerer.max_iqr,
        " ".join(_on_equilibrium(findings)): True,
        "Analyses unlike the experiments were summarised apart.": findings.own["outside"].any(),
        "Groups were compared on the inputs that both have, by the difference of their medians, "
        "whose 90% interval allows for the error that their analyses share.": (
            findings.contrasts is not None
        ),
        f"Depths assume a density of {findings.crust}, and a gravity of {findings.crust.gravity:g} "
        "m/s².": findings.points["P_kbar"].notna().any(),
        "Ferric iron in the formulae follows Droop (1987), and for amphibole Holland and Blundy "
        "(1994); amphiboles are named after Leake et al. (1997).": _has_formulae(findings),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies and sentence)


def _has_formulae(findings: ThermoFindings) -> bool:
    return any(PHASES[tag].name in findings.phases_found for tag in ("cpx", "opx", "amp"))


def _is_calibrated(findings: ThermoFindings) -> bool:
    return not all(METHODS[name].for_mantle for name in findings.methods)


def _on_errors(findings: ThermoFindings) -> Iterator[str]:
    card = findings.answerer.model.card
    method = METHODS[findings.answerer.method]
    groups = "studies" if card["grouped_by"] == "study" else "runs"
    if any(METHODS[name].for_mantle for name in findings.methods):
        yield "The ranges of the equations for the mantle are their published errors."
    if not _is_calibrated(findings):
        return
    public = [authors for name, (authors, _) in CREDITS.items() if name in card["data"]]
    sources = [name for name in card["data"] if "." in name or name.startswith("table")]
    if public:
        sources.insert(
            0, f"the compilations of {_joined(public)}, several as held by Wieser et al. (2022)"
        )
    yield (
        "The 90% intervals were calibrated by five-fold cross-validation, holding out whole "
        f"{groups}, on experiments from {', and from '.join(sources)}."
    )
    if public and method.follows_paper:
        yield "The method itself learned from those of Jorgenson et al. (2022)."
    for mode in findings.modes:
        entry = card["methods"][f"{method.name}/{mode.name}"]
        (p_low, t_low), (p_high, t_high) = entry["range"]
        is_given = findings.own["H2O_used"][findings.own["mode"] == mode.name].notna()
        idle = {"T": is_given.all() and "T_wet" in entry["scores"], "T_wet": not is_given.any()}
        errors = [
            _SCORES.get(name, "{:.3g}").format(score["rmse"])
            for name, score in entry["scores"].items()
            if not idle.get(name)
        ]
        yield (
            f"For {mode.words} ({entry['scored']:,} experiments of {entry['groups']} {groups}; "
            f"{p_low:.3g}-{p_high:.3g} kbar, {t_low:.0f}-{t_high:.0f} °C), the held-out "
            f"root-mean-square error was {_joined(errors)}."
        )
    if len(findings.answered.saturated):
        _, scores = findings.answerer.model.saturation
        yield (
            "Saturation pressures, which are minima, come from a model of H2O and CO2 solubility "
            f"fitted to {scores['experiments']:,.0f} experiments (Hughes and Saper; Liu et al. "
            "2005). Its median error on held-out "
            f"studies, which also calibrate its 90% intervals, was {scores['median_error']:.0f}%."
        )


def _tested(findings: ThermoFindings) -> list[Mode]:
    """The pairs that gave an estimate, or were tried for one."""
    has_partner = {"delta_Kd", "n_melts"} & set(findings.columns)
    tried = findings.phases_found if has_partner else set()
    return [
        mode
        for mode in findings.answerer.modes
        if mode.tests
        and _is_calibrated(findings)
        and (mode in findings.modes or (mode.has_melt and PHASES[mode.phases[0]].name in tried))
    ]


def _on_equilibrium(findings: ThermoFindings) -> Iterator[str]:
    answerer = findings.answerer
    limits = [
        f"for {mode.words}, "
        + _joined(_limit(mode, *each) for each in answerer.equilibrium(mode).limits.items())
        for mode in _tested(findings)
    ]
    if not limits:
        return
    yield f"Equilibrium was tested with all iron ferrous, and required: {'; '.join(limits)}."
    if answerer.model.card["limits_from_experiments"] and not answerer.kd_limit:
        yield "The limits are quantiles of the experiments."
    if answerer.melts is None:
        yield "Pairs that failed were flagged, and those far from equilibrium were not used."
    elif answerer.own_melts:
        where = f" of the same {findings.within}" if findings.within else ""
        yield (
            f"Each crystal's estimate is the median over the {BEST_MELTS} or fewer melts{where} "
            "that fit it best, or from the crystal alone if none passed."
        )
    else:
        yield (
            f"The median over the {BEST_MELTS} or fewer melts that fit a crystal best was blended "
            "with the estimate of the crystal alone, by a weight that was calibrated on held-out "
            "experiments among their own and other studies' melts."
        )


def _limit(mode: Mode, test: str, limits: np.ndarray) -> str:
    _, low, _, high, _ = limits
    if test == "partition":
        return f"a partitioning misfit under {high:.1f}"
    if test == "AnAb":
        return f"{TESTS[test].words} of {low:.2f} to {high:.2f}"
    source = "Mollo et al. (2013)" if test in OF_AUGITE else mode.kd_source[0]
    name = TESTS[test].words.partition(",")[0]
    return f"{name} within {low:+.2f} to {high:+.2f} of the value of {source}"


def citations(findings: ThermoFindings) -> list[str]:
    """Return the works that the methods paragraph rests on."""
    keys = [key for name in findings.methods for key in METHODS[name].references]
    for mode in _tested(findings):
        keys += [mode.kd_source[1], *("mollo2013" for test in mode.tests if test in OF_AUGITE)]
    if _is_calibrated(findings):
        keys += data_references(findings.answerer.model.card["data"])
    if len(findings.answered.saturated):
        keys += ["hughes_saper", "liu2005"]
    if _has_formulae(findings):
        keys += ["droop1987", "holland1994", "leake1997"]
    return cite(*keys)


def _joined(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last
