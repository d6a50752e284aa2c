"""The forms: for each tool, its steps, and where its options stand in them."""

from lithoml.web.tools import learning, materials, thermo

TOOLS = thermo.FORMS | learning.FORMS | materials.FORMS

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
        ("materials", "screen", "route", "minerals"),
    ),
    ("Crystal structures", "CIFs and POSCARs, or a structure in mind", ("materials", "proposal")),
    (
        "Your own measurements",
        "To train a tool on, alone or with the public data",
        tuple(name for name in TOOLS if name.startswith("train_")),
    ),
)
"""What a user may have, and the tools for it."""
ON_PUBLIC_DATA = tuple(
    name for name in TOOLS if name.startswith(("experiments", "validate", "rebuild"))
)
