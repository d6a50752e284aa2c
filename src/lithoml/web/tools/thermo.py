"""The forms of thermobarometry."""

from lithoml.thermo.modes import MODES
from lithoml.thermo.phases.records import PHASES
from lithoml.thermo.predict import EXAMPLE as CRYSTALS
from lithoml.web.spec import FormField, FormSpec, step
from lithoml.web.tools.steps import DATA, READING, training_form, validation_form

_READING_MELTS = step(
    "Check the melts",
    FormField("melts_read_as", "Columns of the melts", "meanings"),
    more=(
        *("melts_header_row", "melts_samples_in", "melts_skip_rows"),
        FormField("melts_decimal", choices={"point": "Point", "comma": "Comma"}),
    ),
    checks="melts",
)
_PHASE_WORDS = {mode.phases[0]: PHASES[mode.phases[0]].name.capitalize() for mode in MODES.values()}

FORMS = {
    "thermo": FormSpec(
        "Magma pressure and temperature",
        "From pyroxenes, amphibole, plagioclase, olivine, glass and melt inclusions.",
        ("thermo",),
        (
            *(DATA, READING),
            step(
                "Settings",
                *("h2o", "by", "group", "compare", "method"),
                *(FormField("melts", "Melts to match"), "melts_sheet", "within", "own_melts"),
                more=(
                    *("compare_only", "co2", "h2o_column", "gravity"),
                    FormField("phases", choices=_PHASE_WORDS, hint="Estimate only from these."),
                    FormField(
                        "no_liquid", "Use the crystals alone", hint="Leave the melts unused."
                    ),
                ),
            ),
            _READING_MELTS,
        ),
        reads="crystals",
        example_file=CRYSTALS,
        example={"within": ["Population"], "compare": ["Population"], "h2o": ["3"]},
    ),
    "train_thermo": training_form(
        "thermo",
        "Train thermobarometers",
        "From experiments: P_kbar, T_C, and oxides headed SiO2_Cpx, SiO2_Liq and so on.",
        *("study_column", "method", "without"),
    ),
    "experiments": FormSpec(
        "The published experiments",
        "All the runs behind the thermobarometers, merged into one table.",
        ("data", "experiments"),
        (step("Settings"),),
    ),
    "validate_thermo": validation_form("thermo", "thermobarometers"),
}
