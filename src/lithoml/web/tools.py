"""The forms: for each tool, its steps and the command-line options that each step offers."""

from lithoml.automl.examples import COMPOUNDS, ROCKS
from lithoml.report.inspection import EXAMPLE as MESSY_TABLE
from lithoml.thermo.predict import EXAMPLE as CRYSTALS
from lithoml.web.spec import Field, Step, Tool

_TABLE = Field("file", "Your table", "file", "Excel, ODS, CSV or text, just as you have it.")
_DATA = Step("Data", (_TABLE,))
_READING = Step(
    "Check the reading",
    (Field("sheet", "Sheet", "sheet"), Field("read_as", "Columns", "meanings")),
    (
        Field("header_row", "Header row"),
        Field("samples_in", "Samples are in"),
        Field("id_column", "Sample names", "column"),
        Field("skip_rows", "Leave out rows"),
        Field("keep_rows", "Keep rows"),
        Field("missing", "Means not measured", "lines"),
        Field("decimal", "Decimal mark", hint="point or comma"),
        Field("separator", "Separator"),
        Field("encoding", "Encoding"),
        Field("keep_negatives", "Keep negative numbers"),
    ),
)
_READING_FORMULAS = Step(
    _READING.title, (Field("column", "Formulas are in", "column"), *_READING.fields), _READING.more
)
_FEATURES = Step("Features", (Field("features", "Learn from", "features"),))
_GAPS = Step("Gaps and scale", (Field("impute", "Gaps"), Field("transform", "Scale")))
_SEED = Field("seed", "Random seed")
_GROUP = Field(
    "group",
    "Keep together",
    "group",
    "If several rows come from one sample, site or paper, choose that column. Otherwise the score "
    "can be far better than on new samples.",
)
_VALIDATION = Step(
    "Validation",
    (_GROUP, Field("blocks", "Or map squares (km)"), Field("test_share", "Test share")),
    (Field("folds", "Folds"), _SEED),
)
_MODELS = Step(
    "Models",
    (Field("models", "Models to try", "models"),),
    (Field("budget", "Search budget"), Field("grid", "Your own grids", "lines")),
)

TOOLS = {
    "thermo": Tool(
        "Magma pressure and temperature",
        "From clinopyroxene, with or without its melt.",
        ("thermo",),
        (
            _DATA,
            _READING,
            Step(
                "Settings",
                (
                    Field(
                        "method",
                        "Method",
                        hint="The published methods are there for comparison.",
                    ),
                    Field(
                        "h2o",
                        "Water in the melt (wt%)",
                        hint="Narrows the temperature interval. Leave it empty to use the table's"
                        " H2O, if it has any.",
                    ),
                    Field("by", "Average by", "column"),
                    Field("group", "Colour by", "column"),
                    Field(
                        "melts", "Melts to match", "file", "Optional: a separate table of melts."
                    ),
                    Field(
                        "melts_sheet",
                        "Sheet of melts",
                        "sheet",
                        "In that table, or else in the crystals' workbook.",
                    ),
                ),
                (
                    Field("no_liquid", "Use the crystals alone"),
                    Field("density", "Crustal density (kg/m³)"),
                    Field("kd_limit", "Kd tolerance"),
                    Field("max_iqr", "Largest IQR (kbar)"),
                    Field("model", "Your own model", "file"),
                ),
            ),
        ),
        CRYSTALS,
        {"group": ["Population"]},
    ),
    "classify": Tool(
        "Classify samples",
        "Learn a setting, a volcano or a rock type from the chemistry.",
        ("classify",),
        (
            _DATA,
            _READING,
            Step(
                "Target and classes",
                (
                    Field("target", "What to learn", "target"),
                    Field("classes", "Classes", "classes", "Untick any that should be left out."),
                    Field("balance", "Balancing"),
                ),
            ),
            *(_FEATURES, _GAPS, _VALIDATION, _MODELS),
        ),
        ROCKS,
        {"target": ["Setting"], "group": ["Site"]},
    ),
    "regress": Tool(
        "Predict a number",
        "Learn a depth, an age or a grade, with 90% intervals.",
        ("regress",),
        (
            _DATA,
            _READING,
            Step(
                "Target",
                (Field("target", "What to learn", "target"), Field("target_scale", "Its scale")),
            ),
            *(_FEATURES, _GAPS, _VALIDATION, _MODELS),
        ),
        ROCKS,
        {"target": ["Depth_km"], "group": ["Site"]},
    ),
    "cluster": Tool(
        "Find groups",
        "Principal components, clusters, biplots and a map.",
        ("cluster",),
        (
            *(_DATA, _READING, _FEATURES, _GAPS),
            Step(
                "Clusters",
                (
                    Field("components", "Components"),
                    Field("k", "Clusters"),
                    Field("choose_k", "Choose their number by"),
                    Field(
                        "biplot", "Biplots", "lines", "One pair of components a line, such as 1,3."
                    ),
                ),
                (Field("max_k", "Most clusters"), _SEED),
            ),
        ),
        ROCKS,
    ),
    "pu": Tool(
        "Rank candidates",
        "Find the rows most like your known positives, with no negatives needed.",
        ("pu",),
        (
            _DATA,
            _READING,
            Step(
                "Target",
                (
                    Field("target", "Known positives", "target"),
                    Field("positive", "Their labels", "lines"),
                ),
            ),
            _FEATURES,
            Step(
                "Validation",
                (_GROUP, Field("learner", "Learner")),
                (
                    *(Field("bags", "Bags"), Field("folds", "Folds"), Field("repeats", "Repeats")),
                    *(Field("threshold", "Threshold"), _SEED),
                    *(Field("parents", "Parent table", "file"), Field("on", "Joined on", "lines")),
                ),
            ),
        ),
        COMPOUNDS,
        {"target": ["made"]},
    ),
    "predict": Tool(
        "Apply a saved model",
        "Classify or predict new samples with a model that you trained.",
        ("predict",),
        (
            Step("Data", (Field("model", "The model", "file", "A .lithoml file."), _TABLE)),
            _READING,
            Step("Settings", (Field("allow_missing", "Allow missing columns"),)),
        ),
        ROCKS,
    ),
    "inspect": Tool(
        "Clean a table",
        "Standard names and units, with checks on totals and duplicates.",
        ("inspect",),
        (_DATA, _READING),
        MESSY_TABLE,
    ),
    "materials": Tool(
        "Assess compounds",
        "Can it be made, will it superconduct, and is it a perovskite?",
        ("synth", "supercon", "perovskite"),
        (
            Step(
                "Compounds",
                (
                    Field(
                        "inputs",
                        "Formulas",
                        "formulas",
                        "One a line: MgB2, a Materials Project id such as mp-149, or a template "
                        "such as La{2-x}Sr{x}CuO4. Two variables give a map.",
                    ),
                    Field(
                        "files", "Or files", "files", "CIFs, or a table with a column of formulas."
                    ),
                    Field("tools", "Questions", "tools"),
                ),
                (
                    Field("step", "Step of a template", hint="How far x moves each time: 0.01."),
                    Field("network", "Perovskite network"),
                    Field("prior", "Share of superconductors"),
                ),
            ),
            _READING_FORMULAS,
        ),
        example={
            "inputs": ["MgB2\nYBa2Cu3O7\nSrTiO3\nCsPbI3\nBaTiO3\nNaCl3\nBa{1-x}K{x}BiO3"],
            "step": ["0.1"],
        },
    ),
    "screen": Tool(
        "Screen a space",
        "Search thousands or millions of compositions for the best.",
        ("screen",),
        (
            Step(
                "Space",
                (
                    Field(
                        "inputs",
                        "Templates",
                        "formulas",
                        "One a line, such as {Ca|Sr|Ba}{transition_metals}O3 or La{2-x}Sr{x}CuO4.",
                    ),
                    Field("step", "Step"),
                    Field("with", "Questions", "tools"),
                    Field("exclude", "Leave out"),
                    Field("top", "Keep the best"),
                    Field("min", "Least scores", "lines"),
                    Field("charge_balanced", "Charge-balanced only"),
                    Field("in_domain", "Familiar chemistry only"),
                    Field("new_only", "New compounds only"),
                ),
                (Field("rank_by", "Rank by"), Field("files", "A table of formulas", "files")),
            ),
            _READING_FORMULAS,
        ),
        example={
            "inputs": ["{alkaline_earths}{transition_metals}O3"],
            "with": ["synth", "supercon", "perovskite"],
            "with.default": ["synth", "supercon"],
        },
    ),
    "proposal": Tool(
        "Propose a crystal",
        "Judge a structure that has no CIF yet.",
        ("perovskite",),
        (
            Step(
                "Crystal",
                (
                    Field("space_group", "Space group", hint="A symbol or a number: Pm-3m, 221."),
                    Field(
                        "cell",
                        "Cell",
                        hint="In Å and degrees: a; a c; a b c; a b c beta; or all six.",
                    ),
                    Field(
                        "site",
                        "Sites",
                        "lines",
                        "One a line: who is there, then a Wyckoff letter or coordinates, as in Ti"
                        " 1b or La0.7Sr0.3 0 0 0.",
                    ),
                    Field(
                        "inputs",
                        "Formula",
                        "formulas",
                        "Optional: it is checked against the sites.",
                    ),
                    Field("network", "Network"),
                ),
            ),
        ),
        example={"space_group": ["Pm-3m"], "cell": ["3.905"], "site": ["Sr 1a\nTi 1b\nO 3c"]},
    ),
}

HOME = (
    ("Crystal analyses", "Microprobe oxides of clinopyroxene", ("thermo",)),
    (
        "A table of rock chemistry",
        "Whole rocks, glasses, or any table of numbers",
        ("classify", "regress", "cluster", "pu", "predict", "inspect"),
    ),
    ("Formulas", "Typed, pasted, in a table, or as a template", ("materials", "screen")),
    ("Crystal structures", "CIF files, or a structure in mind", ("materials", "proposal")),
)
"""What a user may have, and the tools for it."""
QUESTIONS = {
    "synth": "Can it be made?",
    "supercon": "Does it superconduct?",
    "perovskite": "Is it a perovskite?",
}
