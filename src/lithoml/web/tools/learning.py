"""The forms that learn from a table, or clean one."""

from dataclasses import replace

from lithoml.automl.examples import COMPOUNDS, ROCKS
from lithoml.report.inspection import EXAMPLE as MESSY_TABLE
from lithoml.web.spec import FormField, FormSpec, step
from lithoml.web.tools.steps import (
    DATA,
    READING,
    TABLE,
)

_TARGET = FormField("target", widget="target", needed="Choose the column to be learned.")
_FEATURES = step(
    "Features",
    FormField("features", widget="features", covers=("exclude", "all_numbers")),
    more=("column",),
)
_NO_CLOSING = FormField(
    "no_close", "Keep the majors as they are", hint="Do not recast them to 100% without volatiles."
)
_GAPS = step("Gaps and scale", "impute", "transform", more=(_NO_CLOSING,))
_GROUP = FormField(
    "group",
    "Keep together",
    "group",
    "If several rows come from one sample, site or paper, choose that column. Otherwise the score "
    "can be far better than on new samples.",
)
_COORDINATES = FormField("coordinates", hint="East, then north, if their headers do not say so.")
_VALIDATION = step(
    "Validation",
    *(_GROUP, FormField("blocks", "Or map squares (km)"), _COORDINATES, "test_share"),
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
_MODELS = step("Models", FormField("models", "Models to try", choices=_MODEL_WORDS))

FORMS = {
    "classify": FormSpec(
        "Classify samples",
        "Learn a setting, a volcano or a rock type from the chemistry.",
        ("classify",),
        (
            *(DATA, READING),
            step(
                "Target and classes",
                _TARGET,
                FormField("classes", widget="classes", hint="Untick any that should be left out."),
                "balance",
            ),
            *(_FEATURES, _GAPS, _VALIDATION, _MODELS),
        ),
        example_file=ROCKS,
        example={"target": ["Setting"], "group": ["Site"]},
        applied_by="predict",
    ),
    "regress": FormSpec(
        "Predict a number",
        "Learn a depth, an age or a grade, with 90% intervals.",
        ("regress",),
        (
            *(DATA, READING, step("Target", _TARGET, "target_scale")),
            *(_FEATURES, _GAPS, _VALIDATION, _MODELS),
        ),
        example_file=ROCKS,
        example={"target": ["Depth_km"], "group": ["Site"]},
        applied_by="predict",
    ),
    "cluster": FormSpec(
        "Find groups",
        "Principal components, clusters, biplots and a map.",
        ("cluster",),
        (
            *(DATA, READING, _FEATURES, _GAPS),
            step(
                "Clusters",
                *("components", "k", "choose_k", "label", _COORDINATES),
                FormField("biplot", hint="1,2,3 gives a biplot of each pair of those three."),
            ),
        ),
        example_file=ROCKS,
    ),
    "pu": FormSpec(
        "Rank candidates",
        "Find the rows most like your known positives, with no negatives needed.",
        ("pu",),
        (
            *(DATA, READING),
            step("Target", replace(_TARGET, label="Known positives"), "positive"),
            _FEATURES,
            step("Validation", _GROUP, "learner", more=("blocks", _COORDINATES)),
        ),
        example_file=COMPOUNDS,
        example={"target": ["made"]},
        applied_by="predict",
    ),
    "predict": FormSpec(
        "Apply a saved model",
        "Classify or predict new samples with a model that you trained.",
        ("predict",),
        (
            step(
                "Data",
                FormField(
                    "model", "The model", "file", "A .lithoml file.", needed="Add the model."
                ),
                TABLE,
            ),
            *(READING, step("Settings", "by", "allow_missing")),
        ),
        reads="for a model",
        example_file=ROCKS,
    ),
    "inspect": FormSpec(
        "Clean a table",
        "Standard names and units, with checks on totals and duplicates.",
        ("inspect",),
        (DATA, READING),
        example_file=MESSY_TABLE,
    ),
}
