"""The forms of the materials tools."""

from lithoml.options import DATA, JOBS, SEED
from lithoml.screening.about import MERIT
from lithoml.screening.tools import DECLARATIONS
from lithoml.web.spec import FormField, FormSpec, step
from lithoml.web.tools.steps import READING_FORMULAS, training_form, validation_form

_NO_STRUCTURES = {"structures": "They are a folder of 120,000 files, too many to upload."}
_RANKS = {
    MERIT.name: "Merit: the product of the scores",
    **{
        column.name: f"{column.label}, lowest first" if column.low_is_best else column.label
        for tool in (each.tool for each in DECLARATIONS.values())
        for column in map(tool.column, tool.screened)
        if column.decimals
    },
    "own": "The property that your own model predicts",
}
_PEROVSKITES = {
    "Oxide perovskites": "{alkaline_earths}{transition_metals}O3",
    "Halide double perovskites": "{K|Rb|Cs}2{Na|K|Cu|Ag}{In|Sb|Bi}{halogens}6",
}
_SUPERCONDUCTORS = {
    "122 pnictides": "{alkaline_earths}{transition_metals}2{P|As|Sb}2",
    "A doping series": "{La|Nd}{2-x}{Ca|Sr|Ba}{x}CuO4 (x = 0-0.3)",
}
STARTING_TEMPLATES = _PEROVSKITES | _SUPERCONDUCTORS
STARTING_TOOLS = dict.fromkeys(_PEROVSKITES, "synth perovskite")
"""The questions to tick with each of those."""
STARTING_TOOLS |= dict.fromkeys(_SUPERCONDUCTORS, "supercon synth")


FORMS = {
    "materials": FormSpec(
        "Assess compounds",
        "Can it be made, will it superconduct, and is it a perovskite?",
        ("assess",),
        (
            step(
                "Compounds",
                FormField(
                    "inputs",
                    "Formulas",
                    "formulas",
                    "One a line, or with commas between: MgB2, a Materials Project id such as "
                    "mp-149, or a template such as La{2-x}Sr{x}CuO4. Two variables give a map.",
                ),
                FormField("files", "Files", "files", "CIFs, POSCARs, or a table of formulas."),
                FormField("tools", hint="Untick any that you do not need."),
            ),
            READING_FORMULAS,
        ),
        reads="formulas",
        needs_one_of=("inputs", "files"),
        example={"inputs": ["MgB2\nYBa2Cu3O7\nSrTiO3\nCsPbI3\nBa0.6K0.4BiO3\nKAlO3"]},
    ),
    "route": FormSpec(
        "Plan a synthesis",
        DECLARATIONS["route"].question,
        ("route",),
        (
            step(
                "Targets",
                FormField(
                    "inputs", "Formulas", "formulas", "One formula gives a sheet for the bench."
                ),
                "grams",
                more=(FormField("files", "A table of formulas", "files"),),
            ),
            READING_FORMULAS,
        ),
        reads="formulas",
        needs_one_of=("inputs", "files"),
        example={"inputs": ["La0.7Sr0.3MnO3"]},
    ),
    "screen": FormSpec(
        "Screen a space",
        "Search thousands or millions of compositions for a shortlist.",
        ("screen",),
        (
            step(
                "Space",
                FormField(
                    "inputs",
                    "Templates",
                    "templates",
                    "One a line. Braces hold choices, a set of elements, or an amount to sweep.",
                ),
                *("step", "exclude", FormField("with", hint="Untick any that you do not need.")),
                *(
                    FormField("rank_by", choices=_RANKS, hint="What makes a row best."),
                    "top",
                    "min",
                ),
                *("max", "charge_balanced", "in_domain", "new_only", "every_row"),
                more=(FormField("files", "A table of formulas", "files"),),
            ),
            READING_FORMULAS,
        ),
        reads="formulas",
        needs_one_of=("inputs", "files"),
        example={
            "inputs": ["{alkaline_earths}{transition_metals}O3"],
            "with": ["synth", "perovskite"],
        }
        | {"with.default": ["synth", "supercon"]},
    ),
    "minerals": FormSpec(
        "Rank the minerals",
        "Which of the IMA's minerals are likeliest to superconduct?",
        ("supercon", "--minerals"),
        (
            step(
                "Minerals",
                FormField(
                    "files",
                    "A newer export from RRUFF",
                    "files",
                    "Optional. Without one, the list of February 2022 is downloaded.",
                ),
                *("method", "prior"),
            ),
            READING_FORMULAS,
        ),
        {"minerals": "It is what the form does.", "step": "Minerals are no templates."},
        reads="formulas",
    ),
    "proposal": FormSpec(
        "Propose a crystal",
        "Judge a structure that has no CIF yet.",
        ("perovskite",),
        (
            step(
                "Crystal",
                FormField("space_group", hint="A symbol or a number: Pm-3m, 221."),
                "cell",
                FormField("site", hint="One a line: Ti 1b, MA 1a, or O 4c x=0.49 z=0.07 occ=0.9."),
                FormField(
                    "inputs", "Formula", "formulas", "Optional: it is checked against the sites."
                ),
            ),
        ),
        dict.fromkeys(("column", "step", "reading"), "It takes no table or template."),
        needs_one_of=("site",),
        example={"space_group": ["Pm-3m"], "cell": ["3.905"], "site": ["Sr 1a\nTi 1b\nO 3c"]},
    ),
}
for name, each in DECLARATIONS.items():
    title = each.tool.title.lower()
    if each.train and DATA in each.train.options:
        FORMS[f"train_{name}"] = training_form(
            name, f"Train on {title}", each.train.help, "target", without=_NO_STRUCTURES
        )
    elif each.train:
        rebuilding = (step("Settings", *(option.name for option in each.train.options)),)
        FORMS[f"rebuild_{name}"] = FormSpec(
            f"Rebuild the model: {title}", each.train.help, ("train", name), rebuilding
        )
    if each.validate:
        settings = [option.name for option in each.validate.options if option in (SEED, JOBS)]
        FORMS[f"validate_{name}"] = validation_form(name, title, settings, without=_NO_STRUCTURES)
