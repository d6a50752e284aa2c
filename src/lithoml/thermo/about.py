"""The columns and flags of a thermobarometry result."""

from lithoml.report.columns import Column, oxide_text
from lithoml.tool.base import FLAGS_COLUMN


def _with_interval(
    name: str, words: str, unit: str, decimals: int, downward: bool = False
) -> list[Column]:
    stem = name.rpartition("_")[0]
    named = {name: words, f"{stem}_low": f"{words}, low", f"{stem}_high": f"{words}, high"}
    return [Column(*each, unit, decimals, downward=downward) for each in named.items()]


_SITES = "Si_apfu Cr_apfu Mn_apfu Mg_apfu Ca_apfu Na_apfu K_apfu Ni_apfu Fe2_apfu"
_SHARED_SITES = "Al_T Al_M Ti_T Ti_M Fe3_T Fe3_M"
_COMPONENTS = "CaTiAl2O6 CaTs Es CaCrTs NaCrSi2O6 Jd Ae Di Hd En Fs"
_CHECKS = "Wo Fs Na total components Si T_site M_site charge"

COLUMNS = (
    *_with_interval("P_kbar", "Pressure", "kbar", 2, downward=True),
    *_with_interval("T_C", "Temperature", "°C", 1),
    *_with_interval("depth_km", "Depth", "km", 2, downward=True),
    Column("P_iqr", "IQR of the pressure votes", "kbar", 2),
    Column("T_iqr", "IQR of the temperature votes", "°C", 1),
    Column("P_sd", "SD of the pressure votes", "kbar", 2),
    Column("T_sd", "SD of the temperature votes", "°C", 1),
    Column("mode", "Mode"),
    Column("H2O_used", "H₂O given", "wt%", 3),
    Column("delta_Kd", "Kd(Fe-Mg), observed less expected", "", 3),
    Column("delta_DiHd", "DiHd, observed less predicted", "", 3),
    Column("delta_EnFs", "EnFs, observed less predicted", "", 3),
    Column("n_melts", "Matching melts", dtype="Int64"),
    Column("best_melt", "Best melt"),
    *(Column(name, name.removesuffix("_apfu"), "apfu", 4) for name in _SITES.split()),
    *(Column(name, name.replace("_", " on site "), "apfu", 4) for name in _SHARED_SITES.split()),
    *(Column(name, oxide_text(name), "mole fraction", 4) for name in _COMPONENTS.split()),
    *(Column(f"check_{name}", f"GAIA's {name} check", dtype="boolean") for name in _CHECKS.split()),
    FLAGS_COLUMN,
    Column("phase", "Phase"),
    Column("p_phase", "Probability of the phase", "", 3),
    *_with_interval("H2O_wt", "H₂O of the melt", "wt%", 2),
    Column("Mg_number", "Mg#", "", 1),
    *(Column(f"{name}_pct", name, "mol%", 1) for name in ("Wo", "En", "Fs", "An")),
    Column("Kd_AnAb", "Kd(An-Ab)", "", 3),
    Column("partition_misfit", "Partitioning misfit", "", 2),
    Column("nearest_melt", "Nearest melt"),
    Column("failed_test", "Failed test"),
    Column("failed_by", "Beyond the test's limit", "", 3),
    *(
        column
        for method in ("forest", "gaia", "putirka")
        for column in (
            *_with_interval(f"{method}_P_kbar", f"Pressure by {method}", "kbar", 2, downward=True),
            *_with_interval(f"{method}_T_C", f"Temperature by {method}", "°C", 1),
            Column(f"{method}_flags", f"Flags of {method}"),
        )
    ),
)
AVERAGE_COLUMNS = (
    Column("n_analyses", "Analyses averaged", dtype="Int64"),
    Column("P_scatter", "SD of the single pressures", "kbar", 2),
    Column("T_scatter", "SD of the single temperatures", "°C", 2),
)

FLAGS = {
    "olivine": "No estimate: an olivine gives one only with its melt.",
    "feldspar": "No estimate: of the feldspars only plagioclase gives one, and only with its melt.",
    "amphibole": "No estimate: an amphibole, which this method, model or choice of phases omits.",
    "orthopyroxene": "No estimate: an orthopyroxene, which this method, model or choice of phases "
    "omits.",
    "not_clinopyroxene": "No estimate: another mineral, a mixed spot, or a glass that was not "
    "asked for. The column phase says which.",
    "not_chosen": "No estimate: this phase is not among `phases=`, or lacks the partner they need.",
    "missing_oxide": "No estimate: a major oxide is empty or unreadable in this row.",
    "bad_total": "No estimate: the oxides total under 90 or over 107 wt% (75 and 110 for a glass).",
    "no_solution": "No estimate: Putirka's equations have none, as when there is no AlVI or Na.",
    "out_of_domain": "Unlike the experiments. The interval is widened, and the estimate may still "
    "be far off.",
    "pigeonite": "Wo is under 20. The estimate rests on few experiments.",
    "marginal_total": "The oxides total under 97.5 or over 102.5 wt%; an amphibole's, under 94 or "
    "over 100.5.",
    "marginal_cations": "A pyroxene's cations per 6 oxygens sum to under 3.965 or over 4.065.",
    "no_sodium": "Na2O is zero or below detection. If it was not measured, the estimate is biased; "
    "a clinopyroxene's pressure is too low.",
    "no_Cr2O3": "Cr2O3 was not measured, and this method takes it as zero.",
    "no_MnO": "MnO was not measured, and this method takes it as zero.",
    "no_liquid": "This row has no whole melt analysis, so the crystal was used alone.",
    "not_a_melt": "What stands in this row's melt columns is a mineral, so it was not used.",
    "no_matching_melt": "No melt is in equilibrium with this crystal, so none was used. The "
    "columns nearest_melt, failed_test and failed_by say what came nearest.",
    "kd_disequilibrium": "The pair fails the Fe-Mg exchange test.",
    "dihd_disequilibrium": "The crystal's diopside-hedenbergite is not what this melt would grow.",
    "enfs_disequilibrium": "The crystal's enstatite-ferrosilite is not what this melt would grow.",
    "anab_disequilibrium": "The pair fails the anorthite-albite exchange test.",
    "partition_disequilibrium": "The crystal and the melt share out their elements unlike the "
    "pairs of the experiments.",
    "pair_rejected": "The pair is further from equilibrium than about 99% of experiments, so it "
    "was not used. Any estimate is from the mode that the row names.",
    "uncertain_phase": "The phase's probability is under 0.8. If it is another, the estimate "
    "means nothing; a header such as SiO2_Cpx or SiO2_Liq says which is meant.",
    "bad_water": "H2O is unreadable or over 20 wt%, and was taken as unknown.",
    "pressure_at_zero": "The method gave zero or less; the pressure is reported as zero.",
    "wide_iqr": "The trees disagree: their pressure IQR is over 7 kbar, or over `max_iqr=`.",
    "gaia_check": "Fails one of GAIA's quality checks; the check_ columns say which.",
    "no_label": "This analysis has no label to be averaged by, so it stands alone.",
    "analyses_left_out": "Some of this group's analyses got no estimate, and are not in its mean.",
}
