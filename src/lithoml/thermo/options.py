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
from lithoml.thermo.depth import EARTH_GRAVITY, Crust

TRAINED_METHODS = {
    "ensemble": "Ensemble (every phase)",
    "forest": "Random forest (Jorgenson et al. 2022)",
    "gaia": "GAIA's networks (Chicchi et al. 2023)",
    "putirka": "Clinopyroxene and amphibole: Putirka (2008, 2016)",
    "neave-putirka": "Clinopyroxene and melt: Neave and Putirka (2017)",
    "ridolfi": "Amphibole: Ridolfi (2021)",
    "mutch": "Hornblende of granites: Mutch et al. (2016)",
}
"""The methods that are learned, or whose intervals are."""
_FOR_THE_MANTLE = {
    "nimis-taylor": "Mantle clinopyroxene: Nimis and Taylor (2000)",
    "brey-kohler": "Mantle pyroxenes and garnet: Brey and Köhler (1990)",
}
ALL = "all"
LAYERED_CRUST = "2700:35,3300"
OPTIONAL_OXIDES = ("TiO2", "Cr2O3", "MnO", "Na2O", "K2O")
"""The oxides that a model can be trained without."""


def _phases(given: Sequence[str]) -> tuple[str, ...]:
    """The records need numpy, which `--help` does without."""
    from lithoml.thermo.modes import MODES
    from lithoml.thermo.phases.records import PHASES, tag_of

    return tuple(tag_of(each) or one_of([*PHASES, *MODES], each) for each in given)


def _oxides(given: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted({one_of(OPTIONAL_OXIDES, word) for each in given for word in each.split()}))


MELTS_READING = tuple(
    option.but(name=f"melts_{option.name}", help=f"For the melts. {option.help}", advanced=True)
    for option in READING
    if option.name in ("header_row", "samples_in", "read_as", "skip_rows", "decimal")
)


def of_the_melts(message: str) -> str:
    """Make a message about the reading of a table name the options that correct the melts'."""
    for option in ("melts_sheet", *(each.name for each in MELTS_READING)):
        message = message.replace(f"`{option.removeprefix('melts_')}=", f"`{option}=")
    return message


PREDICT = (
    Option(
        "method",
        "Method",
        "A published method in place of the ensemble, or all that suit the rows.",
        default="ensemble",
        choices=TRAINED_METHODS | _FOR_THE_MANTLE | {ALL: "All that suit, side by side"},
        metavar="NAME",
    ),
    Option(
        "phases",
        "Phases to use",
        "Estimate only from these of cpx, opx, amp, plag, ol and glass. A mode such as cpx-opx "
        "can be named too.",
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
    column("co2", "CO2 is in", "The column of the inclusions' CO2, if there are several."),
    column("h2o_column", "Water is in", "The column of the melt's H2O, if there are several."),
    switch("liquid", "Use the melt columns", "Whether to use the melt columns.", True).but(
        advanced=True
    ),
    file("melts", "Melts", "Match each crystal to these melts. It may be the crystals' own file."),
    Option(
        "melts_sheet",
        "Sheet of the melts",
        "The sheet that holds the melts.",
        metavar="NAME",
        widget="sheet",
        advanced=True,
    ),
    switch(
        "own_melts",
        "The melts are their own",
        "Trust the melts as those of the crystals' own magmas.",
    ),
    column(
        "within",
        "Match melts within",
        "Match crystals to the melts of their own sample, named in this column. Without other "
        "melts, these are the table's own glasses.",
    ),
    Option(
        "by",
        "Average by",
        "One estimate for each crystal or sample that these columns name.",
        default=(),
        many=True,
        metavar="COLUMN[,COLUMN]",
        widget="columns",
    ),
    column("group", "Colour by", "Tell groups apart in figures, without averaging."),
    column(
        "compare",
        "Compare",
        "Say which of this column's groups are really deeper or hotter. Zone=core,rim picks "
        "groups.",
    ),
    Option(
        "compare_only",
        "Compare only",
        "Compare only these groups of that column.",
        default=(),
        many=True,
        commas=True,
        metavar="core,rim",
        advanced=True,
    ),
    Option(
        "density",
        "Density of the crust",
        "In kg/m³: one number, or layers, each down to its depth in km.",
        default=LAYERED_CRUST,
        parse=Crust.parse,
        metavar="LAYERS",
        advanced=True,
    ),
    Option(
        "gravity",
        "Gravity",
        "In m/s², for depths: 1.62 on the Moon, and 3.72 on Mars.",
        float,
        EARTH_GRAVITY,
        between=(0.1, 30),
        unit="m/s²",
        metavar="G",
        advanced=True,
    ),
    switch(
        "any_rock",
        "Answer for any rock",
        "Answer even for crystals that look foreign to the method, such as those of experiments "
        "on peridotite.",
    ).but(advanced=True),
    Option(
        "kd_limit",
        "Tolerance of Kd(Fe-Mg)",
        "How far Kd(Fe-Mg) may lie from its expected value. By default, as in the experiments.",
        float,
        between=(0.001, 1),
        metavar="X",
        advanced=True,
    ),
    Option(
        "max_iqr",
        "Largest IQR",
        "With the forest, give no estimate where the votes' IQR is larger.",
        float,
        between=(0.001, 1000),
        unit="kbar",
        metavar="KBAR",
        advanced=True,
    ),
    MODEL,
    *MELTS_READING,
)
METHODS = Option(
    "methods",
    "Methods",
    "Only these methods.",
    default=(*TRAINED_METHODS, "saturation"),
    choices=TRAINED_METHODS | {"saturation": "Saturation pressure of melt inclusions"},
    metavar="NAME",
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
