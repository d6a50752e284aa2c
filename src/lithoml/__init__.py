"""Machine learning for rocks, minerals and materials.

Each command has a function here that takes a path or a DataFrame and returns a `Result`. They are
imported on first use, so that importing lithoml itself is instant.
"""

import importlib
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "automl.classify": ("classify",),
    "automl.cluster": ("cluster",),
    "automl.columns": ("describe_columns",),
    "automl.predict": ("predict",),
    "automl.pu": ("pu_learn",),
    "automl.regress": ("regress",),
    "chemistry.formula": ("parse_formula",),
    "datasets.download": ("fetch_dataset", "list_datasets"),
    "errors": ("InputError", "LithomlError"),
    "io.cif": ("read_cif",),
    "io.read_options": ("ReadOptions",),
    "io.tables": ("read_table",),
    "learning.model.file": ("load_model",),
    "learning.fit.pu_classifier": ("PUBaggingClassifier",),
    "learning.splits": ("group_folds",),
    "perovskite.predict": ("predict_perovskite",),
    "perovskite.proposal": ("Proposal",),
    "perovskite.scoring": ("site_features",),
    "perovskite.train": ("train_perovskite",),
    "perovskite.validate": ("validate_perovskite",),
    "report.inspection": ("inspect_table",),
    "report.result": ("Result",),
    "screening.screen": ("screen",),
    "supercon.predict": ("predict_supercon",),
    "supercon.train": ("train_supercon",),
    "supercon.validate": ("validate_supercon",),
    "synth.predict": ("predict_synth",),
    "synth.train": ("train_synth",),
    "synth.validate": ("validate_synth",),
    "thermo.predict": ("predict_thermo",),
    "thermo.train": ("train_thermo",),
    "thermo.validate": ("validate_thermo",),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'lithoml' has no attribute {name!r}")
    return getattr(importlib.import_module(f"lithoml.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
