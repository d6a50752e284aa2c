"""The materials tools as a screen sees them: a fraction matrix in, columns and flags out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lithoml.chemistry.balance import is_charge_balanced
from lithoml.errors import ModelFileError
from lithoml.learning.model.file import load_model
from lithoml.perovskite import about as about_perovskite
from lithoml.perovskite import scoring as perovskite
from lithoml.screening.space import digest
from lithoml.supercon import about as about_supercon
from lithoml.supercon import estimate as supercon
from lithoml.synth import about as about_synth
from lithoml.synth import estimate as synth
from lithoml.synth import features as synth_features

Answers = Mapping[str, Any]
"""An array for each column of a tool, and a mask for each flag that it raises."""


class Tool(NamedTuple):
    """`columns` gives the decimals of each; the first is the tool's score, from 0 to 1."""

    columns: Mapping[str, int]
    answer: Callable[[np.ndarray, Any], Answers]
    supports: Callable[[np.ndarray], np.ndarray]
    load: Callable[[Path], Any]
    shipped: Path
    flags: Mapping[str, str]
    method: str
    citations: Sequence[str]

    @property
    def score(self) -> str:
        return next(iter(self.columns))


def _synth(fractions: np.ndarray, model: Any) -> Answers:
    return synth.estimate(fractions, model) | {"charge_unbalanced": ~is_charge_balanced(fractions)}


def _perovskite(fractions: np.ndarray, scorer: perovskite.Scorer) -> Answers:
    table = scorer.compositions(fractions)
    row_of, cells = pd.factorize(table["flags"])
    masks = {
        code: np.array([code in cell.split(";") for cell in cells])[row_of]
        for code in about_perovskite.FLAGS
    }
    return dict(table.items()) | masks


TOOLS = {
    "supercon": Tool(
        {"p_superconductor": 4, "Tc_K": 2, "Tc_low": 2, "Tc_high": 2},
        supercon.estimate,
        supercon.is_supported,
        load_model,
        supercon.SHIPPED_MODEL,
        about_supercon.FLAGS,
        about_supercon.METHOD_TEXTS["ensemble"],
        about_supercon.CITATIONS,
    ),
    "synth": Tool(
        {"score": 4, "e_hull_eV": 4},
        _synth,
        synth_features.is_supported,
        load_model,
        synth.SHIPPED_MODEL,
        about_synth.FLAGS,
        about_synth.METHOD,
        about_synth.CITATIONS,
    ),
    "perovskite": Tool(
        {"p_perovskite": 3, "t": 3, "tau": 3, "p_network": 3},
        _perovskite,
        lambda fractions: fractions.sum(axis=1) > 0,
        perovskite.Scorer,
        perovskite.SHIPPED,
        about_perovskite.FLAGS,
        "Compositions were written as ABX3 with charge-balanced oxidation states and Shannon "
        "radii, from which trees and small networks gave p_perovskite.",
        about_perovskite.CITATIONS,
    ),
}
CHEAPEST_FIRST = ("perovskite", "synth", "supercon")


@dataclass(frozen=True)
class Judge:
    """A tool and its model, named by content so that every worker is sure to use the same one.

    `path` is None for the shipped model, which a worker has in a place of its own.
    """

    name: str
    path: Path | None
    sha256: str

    @classmethod
    def of(cls, name: str, path: Path | None = None) -> "Judge":
        return cls(name, path and path.resolve(), digest(path or TOOLS[name].shipped))

    @property
    def tool(self) -> Tool:
        return TOOLS[self.name]

    def __call__(self, fractions: np.ndarray) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
        """The tool's columns, empty where it has no answer, and a mask for each of its flags."""
        tool, supported = self.tool, self.tool.supports(fractions)
        answers = tool.answer(fractions[supported], _loaded(self)) if supported.any() else {}

        def spread(name: str, gap: float) -> np.ndarray:
            column = np.full(len(fractions), gap)
            column[supported] = answers.get(name, gap)
            return column

        columns = {name: spread(name, np.nan).round(n) for name, n in tool.columns.items()}
        raised = {code: spread(code, False) for code in tool.flags}
        raised["unsupported_element"] = fractions.any(axis=1) & ~supported
        return pd.DataFrame(columns), raised


@lru_cache(maxsize=len(TOOLS))
def _loaded(judge: Judge) -> Any:
    path = judge.path or judge.tool.shipped
    if not path.is_file() or digest(path) != judge.sha256:
        raise ModelFileError(
            f"The model {path} is not the one that the screen began with. It must stay unchanged "
            "and, on a cluster, be at that path on every worker."
        )
    return judge.tool.load(path)
