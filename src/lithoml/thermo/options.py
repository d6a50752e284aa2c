"""The options of `thermo`, `train thermo` and `validate thermo`."""

from collections.abc import Sequence

from lithoml.io.read_options import READING
from lithoml.options import (
    ADD_DATA,
    DATA,
    JOBS,
    MODEL,
    REPEATS,
    SEED,
    Option,
    column,
    count,
    file,
    one_of,
    switch,
)
from lithoml.thermo.depth import Crust

METHOD_NAMES = {
    "ensemble": "Ensemble (every phase)",
    "forest": "Random forest (Jorgenson et al. 2022)",
    "gaia": "GAIA's networks (Chicchi et al. 2023)",
    "putirka": "Equations of Putirka (2008)",
}
ALL = "all"
LAYERED_CRUST = "2700:35,3300"
OPTIONAL_OXIDES = ("TiO2", "Cr2O3", "MnO", "Na2O", "K2O")
"""The oxides that a model can be trained without."""
_MODE_NAMES = ("cpx-liquid", "opx-liquid", "amp-liquid", "cpx-opx", "plag-liquid", "ol-liquid")
_PHASE_WORDS = {
    "cpx": "clinopyroxene",
    "opx": "orthopyroxene",
    "amp": "amphibole amph hornblende",
    "plag": "plagioclase pl",
    "ol": "olivine",
    "liq": "glass liquid melt",
}
_TAG_OF = {word: tag for tag, words in _PHASE_WORDS.items() for word in (tag, *words.split())}


def _phases(given: Sequence[str]) -> tuple[str, ...]:
    known = [*_PHASE_WORDS, *_MODE_NAMES]
    return tuple(_TAG_OF.get(each.casefold()) or one_of(known, each) for each in given)


def _oxides(given: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted({one_of(OPTIONAL_OXIDES, word) for each in given for word in each.split()}))


MELTS_READING = tuple(
    option.but(name=f"melts_{option.name}", help=f"For the melts. {option.help}")
    for option in READING
    if option.name in ("header_row", "samples_in", "read_as", "skip_rows", "decimal")
)
PREDICT = (
    Option(
        "method",
        "Method",
        "The three published methods answer for clinopyroxene only; all sets them side by side.",
        default="ensemble",
        choices=METHOD_NAMES | {ALL: "All four, side by side"},
    ),
    Option(
        "phases",
        "Phases to use",
        "Estimate only from these of cpx, opx, amp, plag, ol and glass, or in a mode such as "
        "cpx-opx. By default, from all.",
        default=(),
        many=True,
        commas=True,
        parse=_phases,
        metavar="cpx,amp",
    ),
    Option(
        "h2o",
        "Water in the melt",
        "The melt's water in wt%, for every row.",
        float,
        between=(0, 20),
        unit="wt%",
        metavar="WT",
    ),
    switch("liquid", "Use the melt columns", "Whether to use the melt columns.", True),
    file("melts", "Melts", "Match each crystal to these melts; it may be the crystals' own file."),
    Option(
        "melts_sheet",
        "Sheet of the melts",
        "The sheet that holds the melts.",
        metavar="NAME",
        widget="sheet",
    ),
    column(
        "within",
        "Match melts within",
        "Match only melts with the crystal's value here; by default, the table's own glasses.",
    ),
    Option(
        "by",
        "Average by",
        "One estimate for each phase of each crystal or sample that these columns name.",
        default=(),
        many=True,
        metavar="COLUMN[,COLUMN]",
        widget="columns",
    ),
    column("group", "Colour by", "Tell groups apart in figures, without averaging."),
    column("compare", "Compare", "Say which of this column's groups are really deeper or hotter."),
    Option(
        "density",
        "Density of the crust",
        "In kg/m³: one number, or layers, each down to its depth in km.",
        default=LAYERED_CRUST,
        parse=Crust.parse,
        metavar="LAYERS",
    ),
    Option(
        "kd_limit",
        "Tolerance of Kd(Fe-Mg)",
        "How far Kd(Fe-Mg) may lie from its expected value. By default, as in the experiments.",
        float,
        between=(0.001, 1),
        metavar="X",
    ),
    Option(
        "max_iqr",
        "Largest IQR",
        "With the forest, give no estimate where the votes' IQR is larger.",
        float,
        between=(0.001, 1000),
        unit="kbar",
        metavar="KBAR",
    ),
    MODEL,
    *MELTS_READING,
)
METHODS = Option(
    "methods",
    "Methods",
    "Only these methods.",
    default=tuple(METHOD_NAMES),
    choices=METHOD_NAMES,
    many=True,
    flag="--method",
)
TRAIN = (
    DATA,
    ADD_DATA,
    column("study_column", "Studies are in", "The column that names each study."),
    Option(
        "without",
        "Do without",
        "Do without these of TiO2, Cr2O3, MnO, Na2O and K2O.",
        default=(),
        many=True,
        commas=True,
        parse=_oxides,
        metavar="OXIDES",
    ),
    METHODS,
    count("trees", "Trees", "Trees of the forest method.", 201, 5, 2000),
    count("gaia_members", "GAIA's networks", "Networks of the gaia method.", 20, 2, 200),
    switch(
        "gaia_published_size", "GAIA's published size", "The paper's networks: takes many hours."
    ),
    SEED,
    JOBS,
)
VALIDATE = (METHODS, REPEATS, SEED, JOBS)
