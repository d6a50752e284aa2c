"""What the tools that judge compositions have in common."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lithoml.datasets.materials_project import look_up_ids
from lithoml.io import materials as reader
from lithoml.io.materials import Inputs, Materials, read_materials
from lithoml.io.read_options import ReadOptions
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import BLOCK_ROWS
from lithoml.progress import Progress, silent
from lithoml.report.columns import Column
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.tool.base import Answers, Tool
from lithoml.tool.recipe import ModelSource, model_files

UNSUPPORTED = "unsupported_element"
READING_COLUMNS = (
    Column("material_id", "Materials Project id"),
    Column("formula", "Formula"),
    Column("composition", "Read as"),
)
Arrays = dict[str, np.ndarray]
Wanted = Collection[str] | None
"""The columns and flags that the caller needs, so that a tool may spare the rest; None for all."""


@dataclass(frozen=True, eq=False, kw_only=True)
class MaterialsTool(Tool):
    """A tool that answers for a matrix of atomic fractions.

    Parameters
    ----------
    estimate : callable
        `estimate(fractions, model, wanted=, **options)` gives an array for each column and a mask
        for each flag.
    supports : callable
        Says which rows `estimate` can take.
    screened : sequence of str
        The columns that a screen shows. The first is the tool's score, from 0 to 1.
    screened_flags : sequence of str
        The flags that a screen shows.
    method : callable
        Describes a model's method for a paper.
    references : sequence of str
        The keys of what that description cites.
    verdicts : sequence of str
        The columns that say yes or no, and why. A likely misprint gets none.
    uses_structures : bool
        Whether a crystal tells it more than the crystal's composition does.
    same_flags : mapping
        For a flag of its own, another tool's code for the same condition.
    """

    estimate: Callable[..., Arrays]
    supports: Callable[[np.ndarray], np.ndarray]
    screened: Sequence[str]
    screened_flags: Sequence[str]
    method: Callable[[Model], str]
    references: Sequence[str]
    verdicts: Sequence[str] = ()
    uses_structures: bool = False
    same_flags: Mapping[str, str] = field(default_factory=dict)

    @property
    def score(self) -> str:
        """The column that ranks candidates."""
        return self.screened[0]

    def read(
        self,
        inputs: Inputs,
        column: str | None,
        step: float,
        reading: ReadOptions,
        progress: Progress,
    ) -> Materials:
        """Read a user's inputs, and look up any Materials Project ids."""
        look_up = partial(look_up_ids, structures=self.uses_structures)
        return read_materials(
            inputs, column=column, step=step, reading=reading, look_up=look_up, progress=progress
        )

    def answer(self, fractions: np.ndarray, estimate: Callable[[np.ndarray], Arrays]) -> Answers:
        """Ask `estimate` about the rows that are supported, and leave the others empty."""
        supported = self.supports(fractions)
        found = estimate(fractions if supported.all() else fractions[supported])
        raised = {code: found.pop(code) for code in self.flags if code in found}
        unsupported = {UNSUPPORTED: fractions.any(axis=1) & ~supported}
        return Answers(found, raised).spread(supported) | Answers(
            {}, unsupported if UNSUPPORTED in self.flags else {}
        )

    def answer_all(
        self, materials: Materials, estimate: Callable[[np.ndarray], Arrays], progress: Progress
    ) -> Answers:
        """Answer for every row, a block at a time."""
        blocks: list[Answers] = []
        for fractions in materials.fraction_blocks(4 * BLOCK_ROWS):
            progress("Predicting", 4 * BLOCK_ROWS * len(blocks), len(materials))
            blocks.append(self.answer(fractions, estimate))
        answers = Answers.stacked(blocks)
        misprinted = ["likely_misprint" in reading.flags for reading in materials.readings]
        for name in self.verdicts:
            answers.columns[name] = np.where(
                misprinted, np.nan, answers.columns[name].astype(object)
            )
        return answers

    def result(
        self,
        table: pd.DataFrame,
        materials: Materials,
        model: Model,
        source: ModelSource,
        notes: Sequence[str] = (),
        **content: Any,
    ) -> Result:
        """Complete a result with what every run of a materials tool reports."""
        content.setdefault("citations", cite(*self.references))
        return Result(
            self.title,
            table,
            notes=[*materials.all_notes(), *notes],
            flags=reader.FLAGS | dict(self.flags),
            card=model.card,
            inputs=[*materials.paths, *model_files(source)],
            columns=[*READING_COLUMNS, *self.columns],
            **content,
        )


def in_blocks(
    answer: Callable[[np.ndarray], Arrays], fractions: np.ndarray, progress: Progress = silent
) -> Arrays:
    """Join the arrays that `answer` gives for each block of rows, which keeps memory flat."""
    blocks = []
    for start in range(0, max(len(fractions), 1), 4 * BLOCK_ROWS):
        progress("Predicting", start, len(fractions))
        blocks.append(answer(fractions[start : start + 4 * BLOCK_ROWS]))
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def wants(wanted: Wanted, *names: str) -> bool:
    """Whether the caller needs any of these columns or flags."""
    return wanted is None or any(name in wanted for name in names)
