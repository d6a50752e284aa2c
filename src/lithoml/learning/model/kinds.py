"""The name under which each kind of step is saved. These names are part of the file format."""

from lithoml.learning.model import steps
from lithoml.learning.model.gaussian import GaussianFill
from lithoml.learning.model.steps import Pipeline, Step
from lithoml.learning.model.trees import Trees

STEP_KINDS: dict[str, type[Step]] = {
    "select": steps.Select,
    "impute": steps.Impute,
    "gaussian_fill": GaussianFill,
    "mend": steps.Mend,
    "gaps": steps.Gaps,
    "log": steps.Log,
    "scale": steps.Scale,
    "dense": steps.Dense,
    "kernel": steps.Kernel,
    "duels": steps.OneVsOne,
    "neighbours": steps.Neighbours,
    "distance": steps.Distance,
    "trees": Trees,
    "pipeline": Pipeline,
    "members": steps.Members,
}
