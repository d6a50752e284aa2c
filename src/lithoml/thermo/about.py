"""The columns and flags of a thermobarometry result."""

from lithoml.report.columns import Column, oxide_text
from lithoml.report.flags import Remark
from lithoml.thermo.equilibrium import TESTS
from lithoml.thermo.methods import METHODS
from lithoml.thermo.targets import PRESSURE, TARGETS, TEMPERATURE, WATER, Quantity
from lithoml.tool.base import FLAGS_COLUMN

SATURATION_COLUMNS = ["P_sat_kbar", "P_sat_low", "P_sat_high"]


def prefix_of(method: str) -> str:
    """Return what a method's columns start with when they stand beside another's."""
    return f"{method.replace('-', '_')}_"


def _with_interval(names: list[str], words: str, unit: str, decimals: int) -> list[Column]:
    return [
        Column(name, words + end, unit, decimals, downward=unit in ("kbar", "km"))
        for name, end in zip(names, ("", ", low", ", high"), strict=True)
    ]


def _of_target(target: Quantity, prefix: str = "", ending: str = "") -> list[Column]:
    names = [prefix + name for name in target.columns]
    return _with_interval(names, target.words + ending, target.unit, target.decimals)


def _of_test(test: str, decimals: int = 3) -> Column:
    return Column(TESTS[test].column, TESTS[test].words, "", decimals)


def _beside(*methods: str) -> list[Column]:
    return [
        column
        for name in methods
        for column in (
            *_of_target(PRESSURE, prefix_of(name), f" by {name}"),
            *_of_target(TEMPERATURE, prefix_of(name), f" by {name}"),
            Column(f"{prefix_of(name)}flags", f"Flags of {name}"),
        )
    ]


_SITES = "Si_apfu Cr_apfu Mn_apfu Mg_apfu Ca_apfu Na_apfu K_apfu Ni_apfu Fe2_apfu"
_SHARED_SITES = "Al_T Al_M Ti_T Ti_M Fe3_T Fe3_M"
_COMPONENTS = "CaTiAl2O6 CaTs Es CaCrTs NaCrSi2O6 Jd Ae Di Hd En Fs"
_CHECKS = "Wo Fs Na total components Si T_site M_site charge"

COLUMNS = (
    *_of_target(PRESSURE),
    *_of_target(TEMPERATURE),
    *_with_interval(["depth_km", "depth_low", "depth_high"], "Depth", "km", 2),
    Column("P_iqr", "IQR of the pressure votes", "kbar", 2),
    Column("T_iqr", "IQR of the temperature votes", "°C", 1),
    Column("P_sd", "SD of the pressure votes", "kbar", 2),
    Column("T_sd", "SD of the temperature votes", "°C", 1),
    Column("mode", "Mode"),
    Column("H2O_used", "H₂O given", "wt%", 3),
    *map(_of_test, ("Kd", "DiHd", "EnFs")),
    Column("n_melts", "Matching melts", dtype="Int64"),
    Column("best_melt", "Best melt"),
    *(Column(name, name.removesuffix("_apfu"), "apfu", 4) for name in _SITES.split()),
    *(Column(name, name.replace("_", " on site "), "apfu", 4) for name in _SHARED_SITES.split()),
    *(Column(name, oxide_text(name), "mole fraction", 4) for name in _COMPONENTS.split()),
    *(Column(f"check_{name}", f"GAIA's {name} check", dtype="boolean") for name in _CHECKS.split()),
    FLAGS_COLUMN,
    Column("phase", "Phase"),
    Column("p_phase", "Probability of the phase", "", 3),
    *_of_target(WATER),
    Column("Mg_number", "Mg#", "", 1),
    *(Column(f"{name}_pct", name, "mol%", 1) for name in ("Wo", "En", "Fs", "An")),
    _of_test("AnAb"),
    _of_test("partition", 2),
    Column("nearest_melt", "Nearest melt"),
    Column("failed_test", "Failed test"),
    Column("failed_by", "Beyond the test's limit", "", 3),
    *_beside(*list(METHODS)[1:4]),
    Column("reason", "Why there is no estimate"),
    *_with_interval(SATURATION_COLUMNS, "Saturation pressure", "kbar", 3),
    Column("depth_sat_km", "Saturation depth", "km", 2, downward=True),
    *_beside(*list(METHODS)[4:]),
    *(column for target in list(TARGETS.values())[3:] for column in _of_target(target)),
)
TABLE_COLUMNS = (
    Column("n_analyses", "Analyses", dtype="Int64"),
    Column("P_scatter", "SD of the single pressures", "kbar", 2),
    Column("T_scatter", "SD of the single temperatures", "°C", 2),
    *(Column(name, f"{name.capitalize()} group") for name in ("first", "second")),
    *(Column(f"n_{name}", f"Rows of the {name}", dtype="Int64") for name in ("first", "second")),
    Column("delta_P", "First deeper by", "kbar", 2),
    Column("delta_T", "First hotter by", "°C", 1),
    Column("p_deeper", "Chance that the first is deeper", "", 2),
    Column("p_hotter", "Chance that the first is hotter", "", 2),
    *(Column(name, name) for name in ("Wo", "En", "Fs", "An", "Ab", "Or", "Fo", "Fa")),
)
"""The columns of averages, of contrasts and of formulae."""

FLAGS = {
    "no_estimate": Remark("The row has no estimate, and the column reason says why."),
    "missing_oxide": Remark("An oxide that the phase needs is empty or unreadable."),
    "bad_total": Remark("The total is outside 90-107 wt%, or 75-110 for a glass."),
    "no_solution": Remark("The published equations have no solution, or their filters refuse it."),
    "out_of_domain": "Unlike the experiments. The interval is widened, but the estimate may still "
    "be far off. Check the analysis.",
    "beyond_range": "The answer is beyond the range for which the equations were calibrated. "
    "Compare another method.",
    "pigeonite": Remark("A pigeonite (Wo under 20), of which there are few experiments."),
    "marginal_total": "The total is outside 97.5-102.5 wt% (94-100.5 for an amphibole). Check the "
    "analysis.",
    "marginal_cations": "The pyroxene's cations do not sum to 4, so the spot may be mixed. Check "
    "the analysis.",
    "no_sodium": "Na2O is zero or below detection, so a clinopyroxene reads too shallow. Measure "
    "it, or train a model without it.",
    "no_minor_oxide": Remark("Cr2O3 or MnO is zero or not measured. This method takes it as zero."),
    "no_liquid": "The row or its sample has no usable melt, so none was used. Check the melt's "
    "analysis and label.",
    "no_matching_melt": "No melt on offer is in equilibrium with the crystal, so none was used. "
    "The saved table names the nearest.",
    "disequilibrium": "The pair is further from equilibrium than 92% of experiments, in the test "
    "that failed_test names. Compare `liquid=False`.",
    "pair_rejected": "The pair is further from equilibrium than 99% of experiments, so it was not "
    "used. Check that the two belong together.",
    "uncertain_phase": "The phase is uncertain, and the spot may be mixed. If you know the phase, "
    "give it in a column named Phase.",
    "bad_water": "H2O is unreadable or over 20 wt%, and was taken as unknown. Correct the cell.",
    "water_not_used": Remark(
        "The H2O is the crystal's own, a degassed glass's or not measured, so it is not the "
        "magma's."
    ),
    "pressure_at_zero": Remark("The method gave zero or less, which is reported as zero."),
    "wide_iqr": "The trees disagree: their pressure IQR is over 7 kbar, or over `max_iqr=`.",
    "gaia_check": "It fails one of GAIA's quality checks. The check_ columns say which.",
    "deeper_than": "Saturated above about 7 kbar, where the model has no skill. Quote only "
    "P_sat_low, as “deeper than”.",
    "unlike_solubility_runs": "The glass is unlike those of the solubility experiments, so its "
    "saturation pressure has a wider interval.",
    "no_label": Remark("The analysis has no label to be averaged by, so it stands alone."),
    "analyses_left_out": Remark(
        "Some of the group's analyses got no estimate, and are not in its mean."
    ),
}
