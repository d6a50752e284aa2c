"""The words that describe a search: its split, and the methods paragraph."""

from collections.abc import Sequence

import numpy as np

from lithoml.automl.data.closure import Closure, closure_words
from lithoml.automl.data.grouping import Grouping
from lithoml.automl.data.samples import Samples
from lithoml.automl.models.families import candidates, title
from lithoml.automl.models.fitting import Problem
from lithoml.automl.models.reference import keeps_rows
from lithoml.automl.models.typicality import NEIGHBOURS
from lithoml.automl.models.validation import Validation
from lithoml.automl.results.answers import ROWS_INSIDE
from lithoml.automl.settings import Settings
from lithoml.report.references import cite
from lithoml.version import __version__
from lithoml.wording import counted, listing

SCORE_NAMES = {
    "macro_f1": "Macro F-score",
    "r2": "R²",
    "r2_of_logs": "R² of the logarithms",
    "rmse": "RMSE",
    "mae": "Mean absolute error",
}
KEEPS_ROWS = f"{ROWS_INSIDE} To avoid that, give `models='tree,linear,mlp,extratrees,boosting'`."
_TRANSFORMS = {
    "log": "Concentrations and other positive features were replaced by their logarithms",
    "clr": "Concentrations were replaced by centred log-ratios",
    "none": "Values were not transformed",
}
_IMPUTERS = {
    "regression": "gaps were filled by regression on the row's other values (a normal model)",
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


def citations(settings: Settings, searched: bool = True) -> list[str]:
    """Return the references of a run."""
    has_trees = searched and "extratrees" in (settings.models or ["extratrees"])
    extra = ["geurts2006"] if has_trees or settings.impute == "trees" else []
    return cite("alferez2022", "pedregosa2011", *extra)


def gaps(settings: Settings, has_gaps: bool, dealt: bool = True) -> str:
    """Say what the models could learn of the empty cells."""
    if not has_gaps:
        return ""
    if settings.learn_gaps:
        return " The models were also told which values were missing."
    how = ", and the patterns of gaps were dealt out at random with respect to the target" * dealt
    return (
        " So that no model could learn which cells were empty, training rows were completed by "
        f"random draws{how}."
    )


def preparation(settings: Settings, closures: Sequence[Closure]) -> str:
    """Say how the values were prepared."""
    closing = f"{closure_words(closures)} ".lstrip()
    return (
        f"Values below detection were set to half the limit. {closing}"
        f"{_TRANSFORMS[settings.transform]}, "
        f"{_IMPUTERS[settings.impute]}, and each feature was standardised."
    )


def kept_together(samples: Samples) -> str:
    """Say which rows stayed on one side of the split, as the end of a sentence."""
    grouping = samples.grouping
    if not grouping.kept_whole:
        return ""
    return f", keeping together {grouping.kept_whole} ({counted(grouping.count, 'group')})"


def opening(samples: Samples, sentence: str) -> str:
    """Begin a sentence of scores, with a warning first if no groups were held out."""
    if samples.grouping.is_random:
        return f"With rows split at random and no groups held out, {sentence}"
    return sentence[0].upper() + sentence[1:]


def other_score(grouping: Grouping, scores: str) -> str:
    """Give the score under a grouping that the table suggests."""
    return (
        f"With {grouping.kept_whole} held out together, {scores}. "
        f"If new samples will be new in that way, give `{grouping.option}`."
    )


def tested_on(samples: Samples) -> str:
    """Say what was held out, in the words of an answer."""
    if samples.grouping.is_random:
        return "rows held out at random"
    return f"new groups ({samples.grouping.kept_whole})"


def split_doubts(samples: Samples, other_lines: Sequence[str]) -> list[str]:
    """Warn that the score may be flattered by the way in which the rows were split."""
    advice = (
        "Rows were split at random. If several come from one sample, site or paper, the score is "
        "too high: name that column with `group=`."
    )
    return list(other_lines[:1]) or ([advice] if samples.grouping.is_random else [])


def split(samples: Samples, validation: Validation) -> str:
    """Say what the score was measured on."""
    tested, rows = len(validation.held_out.rows), len(samples.rows)
    if tested < rows:
        return f"on a test set of {tested:,} of {rows:,} rows{kept_together(samples)}"
    return f"by {validation.folds}-fold cross-validation of {rows:,} rows{kept_together(samples)}"


def methods(samples: Samples, problem: Problem, validation: Validation, headline: str) -> str:
    """Write the methods paragraph of `classify` or `regress`."""
    settings, tried = problem.settings, candidates(problem.settings)
    models = listing((title(name, problem.has_classes) for name in tried), most=len(tried))
    pooling = (
        "a weighted product of their probabilities"
        if problem.has_classes
        else "a weighted sum, with conformal 90% intervals from the held-out errors, widened for "
        "each missing feature as the errors with that feature hidden required"
    )
    others = (
        " Scores under other splits refit the final settings, without the networks and boosting."
        * bool(validation.others)
        + " The folds were fitted with a third of the final ExtraTrees and one of its two networks."
        * (problem.is_tested_lightly and not {"mlp", "extratrees"}.isdisjoint(tried))
    )
    near = (
        f"mean distance to {NEIGHBOURS} training rows"
        if keeps_rows(problem)
        else "distance to a cluster"
    )
    typical = problem.has_classes * (
        f" Typicality is the conformal p-value, in held-out groups, of the {near} of the nearest "
        "class (whitened by the scatter within groups or classes), over the root of the distance "
        "to the second nearest times the highest probability. "
        "Candidates are conformal sets that held 90% or more of the held-out true classes."
    )
    return (
        f"{samples.target.column.name} was learned with lithoml {__version__} (seed "
        f"{settings.seed}) from {counted(len(samples.names), 'feature')}: "
        f"{listing(samples.names, most=60)}. {preparation(settings, samples.closures)}"
        f"{gaps(settings, bool(np.isnan(samples.x).any()))}"
        f"{_BALANCES[settings.balance]} The models ({models}) were tuned over "
        f"{counted(sum(map(len, tried.values())), 'setting')} in all, and joined in {pooling}. "
        "Preparation, tuning and weighting were repeated within each training set, so no test row "
        f"had a part in them. {headline} Ranges are 90% bootstrap intervals.{others}{typical}"
    )
