"""The words that describe a search: its split, and the methods paragraph."""

from lithoml import __version__
from lithoml.automl.data.samples import Samples
from lithoml.automl.models.families import candidates, title
from lithoml.automl.models.fitting import Problem
from lithoml.automl.models.validation import Study
from lithoml.automl.results.answers import ROWS_INSIDE
from lithoml.automl.settings import PreparationSettings
from lithoml.io.tables import counted, listing

SCORE_NAMES = {"macro_f1": "Macro F-score", "r2": "R²", "r2_of_logs": "R² of the logarithms"}
KEEPS_ROWS = f"{ROWS_INSIDE} To avoid that, give --models tree,linear,mlp,extratrees,boosting."
CITATIONS = (
    "Alferez et al. 2022, Automated machine learning pipeline for geochemical analysis",
    "Pedregosa et al. 2011, Scikit-learn: machine learning in Python, JMLR 12, 2825",
)
_TRANSFORMS = {
    "log": "Concentrations and other positive features were replaced by their logarithms",
    "clr": "Concentrations were replaced by centred log-ratios",
    "none": "Values were not transformed",
}
_IMPUTERS = {
    "median": "gaps were filled with medians",
    "trees": "gaps were filled by iterated ExtraTrees regression",
    "drop": "rows with gaps were dropped",
}
_BALANCES = {
    "none": "",
    "slight": " Probabilities were divided by the class shares to the power 0.3.",
    "weights": " Classes were weighted equally.",
    "upsample": " Small classes were upsampled.",
    "downsample": " Large classes were downsampled.",
}


def preparation(settings: PreparationSettings) -> str:
    """Say how the values were prepared."""
    return (
        f"Values below detection were set to half the limit. {_TRANSFORMS[settings.transform]}, "
        f"{_IMPUTERS[settings.impute]}, and each feature was standardised."
    )


def kept_together(samples: Samples) -> str:
    """Say which rows stayed on one side of the split, as the end of a sentence."""
    grouping = samples.grouping
    if not grouping.kept_whole:
        return ""
    return f", keeping together {grouping.kept_whole} ({counted(grouping.count, 'group')})"


def split(samples: Samples, study: Study) -> str:
    """Say what the score was measured on."""
    tested, rows = len(study.held_out.rows), len(samples.rows)
    if tested < rows:
        return f"on a test set of {tested:,} of {rows:,} rows{kept_together(samples)}"
    return f"by {study.folds}-fold cross-validation of {rows:,} rows{kept_together(samples)}"


def methods(samples: Samples, problem: Problem, study: Study, headline: str) -> str:
    """Write the methods paragraph of `classify` or `regress`."""
    settings, tried = problem.settings, candidates(problem.settings)
    models = listing((title(name, problem.has_classes) for name in tried), most=len(tried))
    pooling = (
        "a weighted product of their probabilities"
        if problem.has_classes
        else "a weighted sum, with conformal 90% intervals from the held-out errors"
    )
    return (
        f"{samples.target.column.name} was learned with lithoml {__version__} (seed "
        f"{settings.seed}) from {counted(len(samples.names), 'feature')}: "
        f"{listing(samples.names, most=60)}. {preparation(settings)}"
        f"{'' if settings.ignore_gaps else ' The models were also told which values were missing.'}"
        f"{_BALANCES[problem.balance]} The models ({models}) were tuned over "
        f"{counted(sum(map(len, tried.values())), 'setting')} in all, and joined in {pooling}. "
        "Preparation, tuning and weighting were repeated within each training set, so no test row "
        f"had a part in them. {headline} Ranges are 90% bootstrap intervals."
    )
