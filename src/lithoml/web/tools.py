"""The forms: for each tool, its steps, and where its options stand in them."""

from dataclasses import replace
from typing import Any

from lithoml.automl.examples import COMPOUNDS, ROCKS
from lithoml.report.inspection import EXAMPLE as MESSY_TABLE
from lithoml.thermo.predict import EXAMPLE as CRYSTALS
from lithoml.web.spec import Field, Step, Tool, step

_NO_EFFECT = dict.fromkeys(("seed", "jobs"), "No answer depends on it.")
_NO_STRUCTURES = {"structures": "They are a folder of 120,000 files, too many to upload."}
_LEARNING = {"ignore_gaps": "It only restates the default."}

_TABLE = Field(
    "file",
    "Your table",
    "file",
    "Excel, ODS, CSV or text, just as you have it.",
    needed="Add a table first.",
)
_DATA = step("Data", _TABLE)
_READING = step(
    "Check the reading",
    *("sheet", Field("read_as", "Columns", "meanings")),
    more=(
        *("header_row", "samples_in", "id_column", "skip_rows", "keep_rows", "missing"),
        Field("decimal", choices={"point": "Point", "comma": "Comma"}),
        *("separator", "encoding", "keep_negatives"),
    ),
    checks="table",
)
_READING_FORMULAS = replace(_READING, fields=(Field("column"), *_READING.fields))
_READING_MELTS = step(
    "Check the melts",
    Field("melts_read_as", "Columns of the melts", "meanings"),
    more=(
        *("melts_header_row", "melts_samples_in", "melts_skip_rows"),
        Field("melts_decimal", choices={"point": "Point", "comma": "Comma"}),
    ),
    checks="melts",
)
_TARGET = Field("target", widget="target", needed="Choose the column to be learned.")
_FEATURES = step(
    "Features",
    Field("features", widget="features", covers=("exclude", "all_numbers")),
    more=("column",),
)
_NO_CLOSING = Field(
    "no_close", "Keep the majors as they are", hint="Do not recast them to 100% without volatiles."
)
_GAPS = step("Gaps and scale", "impute", "transform", more=(_NO_CLOSING,))
_GROUP = Field(
    "group",
    "Keep together",
    "group",
    "If several rows come from one sample, site or paper, choose that column. Otherwise the score "
    "can be far better than on new samples.",
)
_COORDINATES = Field("coordinates", hint="East, then north, if their headers do not say so.")
_VALIDATION = step(
    "Validation",
    *(_GROUP, Field("blocks", "Or map squares (km)"), _COORDINATES, "test_share"),
    more=("folds", "learn_gaps", "seed"),
)
_MODEL_WORDS = {
    "knn": "Nearest neighbours",
    "tree": "Decision tree",
    "svm": "Support vectors",
    "linear": "Linear or logistic",
    "mlp": "Neural network",
    "extratrees": "Extra trees",
    "boosting": "Boosting",
}
_MODELS = step("Models", Field("models", "Models to try", choices=_MODEL_WORDS))
_PHASE_WORDS = {
    "cpx": "Clinopyroxene",
    "opx": "Orthopyroxene",
    "amp": "Amphibole",
    "plag": "Plagioclase",
    "ol": "Olivine",
    "liq": "Glass",
}
_RANKS = {
    "merit": "Merit: the product of the scores",
    "Tc_K": "Tc, times its probability",
    "p_superconductor": "Probability of superconducting",
    "score": "Synthesizability",
    "e_hull_eV": "Lowest hull energy",
    "p_perovskite": "Probability of a perovskite",
    "tau": "Lowest tolerance factor τ",
}
STARTING_TEMPLATES = {
    "Oxide perovskites": "{alkaline_earths}{transition_metals}O3",
    "Halide double perovskites": "{K|Rb|Cs}2{Na|K|Cu|Ag}{In|Sb|Bi}{halogens}6",
    "122 pnictides": "{alkaline_earths}{transition_metals}2{P|As|Sb}2",
    "A doping series": "{La|Nd}{2-x}{Ca|Sr|Ba}{x}CuO4 (x = 0-0.3)",
}


def _training(name: str, title: str, blurb: str, *settings: str, **rest: Any) -> Tool:
    tables = (
        Field("data", "Your table alone", hint="The model learns from nothing else."),
        Field("add_data", "A table to add to the public data", hint="This takes longer."),
    )
    return Tool(
        title,
        blurb,
        ("train", name),
        (
            step("Data", *tables),
            _READING if name == "thermo" else _READING_FORMULAS,
            step("Settings", *settings),
        ),
        reads="table" if name == "thermo" else "formulas",
        needs_one_of=("data", "add_data"),
        applied_by="thermo" if name == "thermo" else "materials",
        **rest,
    )


def _validation(name: str, title: str) -> Tool:
    blurb = "Train afresh, and score on data held out of training. It takes many minutes."
    steps: tuple[Step, ...] = (step("Settings", "seed", "jobs"),)
    return Tool(f"Check the accuracy: {title}", blurb, ("validate", name), steps, _NO_STRUCTURES)


TOOLS = {
    "thermo": Tool(
        "Magma pressure and temperature",
        "From pyroxenes, amphibole, plagioclase, olivine and glass, in any mixture.",
        ("thermo",),
        (
            *(_DATA, _READING),
            step(
                "Settings",
                *("h2o", "by", "group", "compare", "method"),
                *(Field("melts", "Melts to match"), "melts_sheet", "within"),
                more=(
                    Field("phases", choices=_PHASE_WORDS, hint="Estimate only from these."),
                    Field("no_liquid", "Use the crystals alone", hint="Leave the melts unused."),
                ),
            ),
            _READING_MELTS,
        ),
        _NO_EFFECT,
        reads="crystals",
        example_file=CRYSTALS,
        example={"within": ["Population"], "compare": ["Population"], "h2o": ["3"]},
    ),
    "classify": Tool(
        "Classify samples",
        "Learn a setting, a volcano or a rock type from the chemistry.",
        ("classify",),
        (
            *(_DATA, _READING),
            step(
                "Target and classes",
                _TARGET,
                Field("classes", widget="classes", hint="Untick any that should be left out."),
                "balance",
            ),
            *(_FEATURES, _GAPS, _VALIDATION, _MODELS),
        ),
        _LEARNING,
        example_file=ROCKS,
        example={"target": ["Setting"], "group": ["Site"]},
        applied_by="predict",
    ),
    "regress": Tool(
        "Predict a number",
        "Learn a depth, an age or a grade, with 90% intervals.",
        ("regress",),
        (
            *(_DATA, _READING, step("Target", _TARGET, "target_scale")),
            *(_FEATURES, _GAPS, _VALIDATION, _MODELS),
        ),
        _LEARNING,
        example_file=ROCKS,
        example={"target": ["Depth_km"], "group": ["Site"]},
        applied_by="predict",
    ),
    "cluster": Tool(
        "Find groups",
        "Principal components, clusters, biplots and a map.",
        ("cluster",),
        (
            *(_DATA, _READING, _FEATURES, _GAPS),
            step(
                "Clusters",
                *("components", "k", "choose_k", "label", _COORDINATES),
                Field("biplot", hint="1,2,3 gives a biplot of each pair of those three."),
            ),
        ),
        example_file=ROCKS,
    ),
    "pu": Tool(
        "Rank candidates",
        "Find the rows most like your known positives, with no negatives needed.",
        ("pu",),
        (
            *(_DATA, _READING),
            step("Target", replace(_TARGET, label="Known positives"), "positive"),
            _FEATURES,
            step("Validation", _GROUP, "learner", more=("blocks", _COORDINATES)),
        ),
        example_file=COMPOUNDS,
        example={"target": ["made"]},
        applied_by="predict",
    ),
    "predict": Tool(
        "Apply a saved model",
        "Classify or predict new samples with a model that you trained.",
        ("predict",),
        (
            step(
                "Data",
                Field("model", "The model", "file", "A .lithoml file.", needed="Add the model."),
                _TABLE,
            ),
            *(_READING, step("Settings", "by", "allow_missing")),
        ),
        _NO_EFFECT,
        reads="for a model",
        example_file=ROCKS,
        rows_first=True,
    ),
    "inspect": Tool(
        "Clean a table",
        "Standard names and units, with checks on totals and duplicates.",
        ("inspect",),
        (_DATA, _READING),
        _NO_EFFECT,
        example_file=MESSY_TABLE,
        rows_first=True,
    ),
    "materials": Tool(
        "Assess compounds",
        "Can it be made, will it superconduct, and is it a perovskite?",
        ("assess",),
        (
            step(
                "Compounds",
                Field(
                    "inputs",
                    "Formulas",
                    "formulas",
                    "One a line, or with commas between: MgB2, a Materials Project id such as "
                    "mp-149, or a template such as La{2-x}Sr{x}CuO4. Two variables give a map.",
                ),
                Field("files", "Files", "files", "CIFs, POSCARs, or a table of formulas."),
                Field("tools", hint="Untick any that you do not need."),
            ),
            _READING_FORMULAS,
        ),
        _NO_EFFECT,
        reads="formulas",
        needs_one_of=("inputs", "files"),
        example={"inputs": ["MgB2\nYBa2Cu3O7\nSrTiO3\nCsPbI3\nBa0.6K0.4BiO3\nKAlO3"]},
        rows_first=True,
    ),
    "screen": Tool(
        "Screen a space",
        "Search thousands or millions of compositions for a shortlist.",
        ("screen",),
        (
            step(
                "Space",
                Field(
                    "inputs",
                    "Templates",
                    "templates",
                    "One a line. Braces hold choices, a set of elements, or an amount to sweep.",
                ),
                *("step", "exclude", Field("with", hint="Untick any that you do not need.")),
                *(Field("rank_by", choices=_RANKS, hint="What makes a row best."), "top", "min"),
                *("max", "charge_balanced", "in_domain", "new_only", "every_row"),
                more=(Field("files", "A table of formulas", "files"),),
            ),
            _READING_FORMULAS,
        ),
        {"seed": _NO_EFFECT["seed"]},
        reads="formulas",
        needs_one_of=("inputs", "files"),
        example={
            "inputs": ["{alkaline_earths}{transition_metals}O3"],
            "with": ["synth", "perovskite"],
        }
        | {"with.default": ["synth", "supercon"]},
        rows_first=True,
    ),
    "minerals": Tool(
        "Rank the minerals",
        "Which of the IMA's minerals are likeliest to superconduct?",
        ("supercon", "--minerals"),
        (
            step(
                "Minerals",
                Field(
                    "files",
                    "A newer export from RRUFF",
                    "files",
                    "Optional. Without one, the list of February 2022 is downloaded.",
                ),
                *("method", "prior"),
            ),
            _READING_FORMULAS,
        ),
        _NO_EFFECT
        | {"minerals": "It is what the form does.", "step": "Minerals are no templates."},
        reads="formulas",
        rows_first=True,
    ),
    "proposal": Tool(
        "Propose a crystal",
        "Judge a structure that has no CIF yet.",
        ("perovskite",),
        (
            step(
                "Crystal",
                Field("space_group", hint="A symbol or a number: Pm-3m, 221."),
                "cell",
                Field("site", hint="One a line: Ti 1b, MA 1a, or O 4c x=0.49 z=0.07 occ=0.9."),
                Field(
                    "inputs", "Formula", "formulas", "Optional: it is checked against the sites."
                ),
            ),
        ),
        _NO_EFFECT | dict.fromkeys(("column", "step", "reading"), "It takes no table or template."),
        needs_one_of=("site",),
        example={"space_group": ["Pm-3m"], "cell": ["3.905"], "site": ["Sr 1a\nTi 1b\nO 3c"]},
        rows_first=True,
    ),
    "train_thermo": _training(
        "thermo",
        "Train thermobarometers",
        "From experiments: P_kbar, T_C, and oxides headed SiO2_Cpx, SiO2_Liq and so on.",
        *("study_column", "method", "without"),
    ),
    "train_supercon": _training(
        "supercon",
        "Train on superconductors",
        "From formulas and their Tc in K, with 0 for one that does not superconduct.",
        "target",
    ),
    "train_synth": _training(
        "synth",
        "Train on syntheses",
        "From formulas, and a column that marks those that have been made.",
        "target",
        without=_NO_STRUCTURES,
    ),
    "train_perovskite": _training(
        "perovskite",
        "Train on perovskites",
        "From formulas, and a column that says which are perovskites.",
        "target",
        without=_NO_STRUCTURES,
    ),
    "experiments": Tool(
        "The published experiments",
        "All the runs behind the thermobarometers, merged into one table.",
        ("data", "experiments"),
        (step("Settings"),),
        rows_first=True,
    ),
    "validate_thermo": _validation("thermo", "thermobarometers"),
    "validate_supercon": _validation("supercon", "superconductors"),
    "validate_synth": _validation("synth", "synthesizability"),
    "validate_perovskite": _validation("perovskite", "perovskites"),
}

HOME = (
    ("Mineral and glass analyses", "Oxides from the microprobe", ("thermo",)),
    (
        "A table of rock chemistry",
        "Whole rocks, glasses, or any table of numbers",
        ("classify", "regress", "cluster", "pu", "predict", "inspect"),
    ),
    (
        "Formulas",
        "Typed, pasted, in a table, or as a template",
        ("materials", "screen", "minerals"),
    ),
    ("Crystal structures", "CIFs and POSCARs, or a structure in mind", ("materials", "proposal")),
    (
        "Your own measurements",
        "To train a tool on, alone or with the public data",
        ("train_thermo", "train_supercon", "train_synth", "train_perovskite"),
    ),
)
"""What a user may have, and the tools for it."""
ON_PUBLIC_DATA = tuple(name for name in TOOLS if name.startswith(("experiments", "validate")))
