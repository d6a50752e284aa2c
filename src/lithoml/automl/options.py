"""Every choice that the table tools offer. Light enough to import for `--help`."""

from lithoml.options import JOBS, SCHEDULER, SEED, Option, column, count, file, switch

MODELS = ("knn", "tree", "svm", "linear", "mlp", "extratrees", "boosting")


def _names(name: str, label: str, text: str, widget: str = "columns") -> Option:
    """Commas part the names only once the table is known, since a header may hold one."""
    return Option(name, label, text, default=(), many=True, metavar="A,B", widget=widget)


def _one_of(name: str, label: str, text: str, **choices: str) -> Option:
    return Option(name, label, text, default=next(iter(choices)), choices=choices, advanced=True)


_FEATURES = _names("features", "Learn from", "Learn from these columns; by default, the analytes.")
_ALL_NUMBERS = switch("all_numbers", "All numbers", "Learn from other numbers beside the analytes.")
_COLUMNS = (
    _names("exclude", "Leave out", "Leave out these columns."),
    column("column", "Formulas are in", "A column of formulas to learn from."),
    _names("coordinates", "Coordinates", "The columns that place the samples.").but(
        metavar="EAST,NORTH", advanced=True
    ),
    switch(
        "close",
        "Close the majors",
        "Whether a whole major-element analysis is recast to 100% without volatiles.",
        True,
    ).but(advanced=True),
)
_PREPARATION = (
    _one_of(
        "impute",
        "Gaps",
        "How gaps are filled; drop loses their rows.",
        regression="Fill from the row's other values",
        median="Fill with medians",
        trees="Fill with ExtraTrees (slow)",
        drop="Drop their rows",
    ),
    _one_of(
        "transform",
        "Transform",
        "Logarithms, centred log-ratios or neither.",
        log="Logarithms",
        clr="Centred log-ratios",
        none="None",
    ),
)
_FOLDS = count("folds", "Folds", "Folds of the cross-validation.", 5, 3, 20).but(advanced=True)
_HOLDOUT = (
    column("group", "Rows belong together by", "Hold out whole samples, sites or papers."),
    Option(
        "blocks",
        "Map squares",
        "Hold out whole map squares this wide.",
        float,
        between=(0.001, 10_000),
        unit="km",
        metavar="KM",
    ),
    switch("learn_gaps", "Learn from gaps", "Also learn from which cells are empty.").but(
        advanced=True
    ),
)
_SEARCH = (
    _FEATURES,
    _ALL_NUMBERS,
    *_COLUMNS,
    *_PREPARATION,
    *_HOLDOUT,
    _FOLDS,
    Option(
        "test_share",
        "Test share",
        "Test on this share, in place of folds.",
        float,
        between=(0.05, 0.5),
        unit="share",
        metavar="SHARE",
    ),
    Option("models", "Models", "Only these kinds of model.", default=(), many=True, choices=MODELS),
    _names("grid", "Settings to try", "Try these values: svm.C=1,10.", "lines").but(
        metavar="MODEL.SETTING=VALUES", advanced=True
    ),
    count(
        "budget",
        "Settings for each model",
        "Settings tried for each model; by default, 1 to 4.",
        None,
        1,
        200,
    ),
)
_K = count("k", "Clusters", "The number of clusters; by default, chosen.", None, 2, 50)
_RUNNING = (SEED, JOBS, SCHEDULER)

CLASSIFY = (
    _names("classes", "Classes", "Learn only these classes.", ""),
    *_SEARCH,
    _one_of(
        "balance",
        "Small classes",
        "How small classes are helped.",
        slight="Favour them slightly",
        none="No help",
        weights="Weigh classes equally",
        upsample="Upsample them",
        downsample="Downsample large ones",
    ),
    *_RUNNING,
)
REGRESS = (
    *_SEARCH,
    _one_of(
        "target_scale",
        "Scale of the target",
        "auto takes logs of a very skewed target.",
        auto="Choose",
        log="Logarithmic",
        linear="Linear",
    ),
    *_RUNNING,
)
CLUSTER = (
    _FEATURES,
    _ALL_NUMBERS,
    *_COLUMNS,
    *_PREPARATION,
    count(
        "components",
        "Components",
        "Cluster on this many components; by default, those with 90% of the variance.",
        None,
        1,
        1000,
    ),
    _K,
    _one_of(
        "choose_k",
        "Choose k by",
        "How k is chosen among its stable values.",
        silhouette="The silhouette",
        elbow="The elbow",
    ),
    count("max_k", "Most clusters", "The most clusters to consider.", 10, 3, 50),
    _names(
        "biplot", "Components to plot", "Plot each pair of these components; by default, 1,2.", ""
    ),
    column("label", "Known label", "Tabulate the clusters against this column."),
    SEED,
    JOBS,
)
PU = (
    _names(
        "positive", "Positive labels", "The labels of positive rows; by default, 1, true, yes.", ""
    ),
    _FEATURES.but(help="Learn from these columns; by default, all numbers."),
    *_COLUMNS,
    *_HOLDOUT,
    _one_of(
        "learner",
        "Learner",
        "What each bag fits.",
        trees="A decision tree",
        boosting="Gradient boosting",
    ),
    count("bags", "Bags", "Bags; by default, 100 trees or 10 of boosting.", None, 1, 10_000),
    _FOLDS.but(default=10, between=(2, 20)),
    count(
        "repeats", "Repeats", "Repeats of the cross-validation; by default, up to 10.", None, 1, 100
    ),
    Option(
        "threshold",
        "Threshold",
        "Scores above this are called positive.",
        float,
        0.5,
        between=(0, 1),
        metavar="SCORE",
    ),
    file("parents", "Table of parents", "Score and join this table too."),
    Option(
        "parents_sheet", "Sheet of parents", "The sheet that holds the parents.", metavar="NAME"
    ),
    _names("on", "Joined on", "The columns that a row shares with its parents."),
    _K.but(help="Clusters of parent and child pairs; by default, chosen."),
    *_RUNNING,
)
PREDICT = (
    column(
        "by", "One answer for each", "Also give one answer for the rows that share this column."
    ),
    switch("allow_missing", "Allow missing columns", "Answer even without important columns."),
)
