"""What the tools that judge compositions have in common."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lithoml.chemistry.elements import INDEX
from lithoml.chemistry.formula import REMARKS
from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.derived import Arrays
from lithoml.datasets.known import FETCH_EVIDENCE, listed_by, lists_present
from lithoml.datasets.materials_project import look_up_ids
from lithoml.io import materials as reader
from lithoml.io.materials import Inputs, Materials, read_materials
from lithoml.io.read_options import ReadOptions
from lithoml.learning.model.file import Model
from lithoml.learning.model.steps import BLOCK_ROWS
from lithoml.progress import Progress
from lithoml.report.columns import Column
from lithoml.report.flags import Remark
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.tool.base import Answers, Tool
from lithoml.tool.figures import result_figures
from lithoml.tool.recipe import ModelSource, model_files, model_name
from lithoml.tool.sentences import who

UNSUPPORTED = "unsupported_element"
READING_COLUMNS = (
    Column("material_id", "Materials Project id"),
    Column("formula", "Formula"),
    Column("composition", "Read as"),
)
READING_FLAGS = {code: Remark(x) if code in REMARKS else x for code, x in reader.FLAGS.items()}
KNOWN_FROM = Column("known_from", "Listed as made by")
RIVALS = Column("rivals", "Rival phases")
NO_EVIDENCE = f"Known compounds are not marked, since their lists are missing; {FETCH_EVIDENCE}."
MOST_COMPARED = 50_000
"""Longer inputs are not searched for the nearest compounds on record."""
KEY_ROWS = 10

Wanted = Collection[str] | None
"""The columns and flags that the caller needs, so that a tool may spare the rest; None for all."""


@dataclass(frozen=True, eq=False, kw_only=True)
class MaterialsTool(Tool):
    """A tool that answers for a matrix of atomic fractions.

    Its command, `assess`, `screen` and the forms read these fields, and know no tool by name.

    Parameters
    ----------
    estimate : callable
        `estimate(fractions, model, wanted, known, **options)` gives an array for each column and
        a mask for each flag. `known` holds each row's `keys`, `known_from` and `records`.
    method : callable
        `method(model, **options)` describes it for a paper.
    references : sequence of str
        The keys of what that description cites.
    shown, brief : sequence of str
        The columns that people read first: in its own result, and beside other tools.
    score : str
        Its objective: the column, from 0 to 1, that ranks candidates and enters a screen's merit.
        A column with `unless_no` holds only if the verdict is yes, and ranks times this score.
    verdict, says : str, and three of them
        The column of yes or no, and what follows a name for a yes, a no and neither.
    screened, screened_last, screened_flags : sequence of str
        The columns that a screen gives before and after the records, and its flags.
    plotted : sequence of str
        The columns that its figures draw.
    cost : float
        About how many microseconds a row takes. A screen runs the cheapest first.
    is_general : bool
        Whether the other tools presume its yes. It then leads `assess`, and seldom thins a screen.
    last_element : str
        The heaviest element that it knows.
    records : callable
        `records(keys, model, fractions)` gives columns and flags from the data sets on this
        machine. The search for neighbours is made only if `fractions` is not None.
    measured : str
        The column of those that holds a measurement of what it estimates.
    results : callable, optional
        `results(tool, materials, model, progress, **options)` stands in for `answer_all`, where
        crystals or the formulas as written have more to tell.
    describe : callable
        `describe(table, materials, model, **options)` gives fields of the `Result`. A function
        among them is given the usual value, and returns the one to use.
    uses_structures : bool
        Whether a crystal tells it more than the crystal's composition does.
    same_flags : mapping
        For a flag of its own, another tool's code for the same condition.
    """

    estimate: Callable[..., Arrays]
    method: Callable[..., str]
    references: Sequence[str] = ()
    shown: Sequence[str]
    brief: Sequence[str]
    score: str = ""
    verdict: str = ""
    says: Sequence[str] = ()
    screened: Sequence[str]
    screened_last: Sequence[str] = ()
    screened_flags: Sequence[str] = ()
    plotted: Sequence[str]
    cost: float = 50
    is_general: bool = False
    last_element: str = "Og"
    records: Callable[..., Arrays] = lambda keys, model, fractions: {}
    measured: str = ""
    results: Callable[..., pd.DataFrame] | None = None
    describe: Callable[..., dict[str, Any]] = lambda table, materials, model, **options: {}
    uses_structures: bool = False
    same_flags: Mapping[str, str] = field(default_factory=dict)

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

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

    def answer(
        self, fractions: np.ndarray, model: Model, wanted: Wanted, known: Arrays, **options: Any
    ) -> Answers:
        """Estimate for the rows that are supported, and leave the others empty."""
        beyond = fractions[:, INDEX[self.last_element] + 1 :].sum(axis=1) > 0
        rows = (fractions.sum(axis=1) > 0) & ~beyond
        if not rows.all():
            fractions, known = fractions[rows], {name: x[rows] for name, x in known.items()}
        found = known | self.estimate(fractions, model, wanted, known, **options)
        columns = {x.name: found[x.name] for x in self.columns if x.name in found}
        answers = Answers(columns, {code: found[code] for code in self.flags if code in found})
        unsupported = {UNSUPPORTED: beyond} if UNSUPPORTED in self.flags else {}
        return answers.spread(rows) | Answers({}, unsupported)

    def answer_all(
        self, materials: Materials, model: Model, progress: Progress, **options: Any
    ) -> Answers:
        """Answer for every row, a block at a time. A guessed reading matches no record."""
        is_sure = np.array([not reading.is_guess for reading in materials.readings])
        blocks: list[Answers] = []
        for fractions in materials.fraction_blocks(size := 4 * BLOCK_ROWS):
            progress("Predicting", start := size * len(blocks), len(materials))
            keys = composition_keys(fractions) * is_sure[start : start + size]
            known = self.records(
                keys, model, fractions if len(materials) <= MOST_COMPARED else None
            )
            known |= {"keys": keys} | ({"known_from": listed_by(keys)} if self.is_general else {})
            blocks.append(self.answer(fractions, model, None, known, **options))
        return Answers.stacked(blocks)

    def worth(self, columns: Any, name: str) -> np.ndarray:
        """Return a column as a number of which more is better."""
        column, values = self.column(name), np.asarray(columns[name], dtype=float)
        if column.unless_no:
            return values * np.asarray(columns[self.score])
        return -values if column.low_is_best else values

    def run(
        self, materials: Materials, source: ModelSource, progress: Progress, **options: Any
    ) -> Result:
        """Answer for materials that have been read."""
        model, own = self.recipe.open(source), model_files(source)
        if self.results:
            results = self.results(self, materials, model, progress, **options)
        else:
            results = self.tabulate(self.answer_all(materials, model, progress, **options))
        table = materials.beside(results)
        shown = materials.naming_columns(table)
        shown += [name for name in (*self.shown, "flags") if name in table]
        plotted = [self.column(name) for name in self.plotted if name in table]
        order = np.arange(len(table))
        if plotted and self.score:
            order = np.argsort(-self.worth(table, plotted[0].name), kind="stable")
        key_rows = table if len(table) <= KEY_ROWS else table.iloc[order]
        flags = READING_FLAGS | dict(self.flags)
        lacks_evidence = [NO_EVIDENCE] if self.verdict and not lists_present() else []
        content: dict[str, Any] = {
            "shown": shown,
            "answer": [who(key_rows, key_rows[self.verdict], self.says)] if self.verdict else [],
            "key_table": None if key_rows is table else key_rows[shown].head(KEY_ROWS),
            "doubts": [*materials.doubts, *materials.faults[:1], *lacks_evidence],
            "methods": self.method(model, **options),
            "citations": cite(*self.references),
            "figures": result_figures(table, materials.sweeps, plotted, order, self.verdict, flags),
        }
        for name, value in self.describe(table, materials, model, **options).items():
            content[name] = value(content[name]) if callable(value) else value
        return Result(
            self.title,
            table,
            notes=materials.all_notes(),
            flags=flags,
            card=model.card,
            inputs=[*materials.paths, *own],
            own_model=model_name(source),
            columns=[*READING_COLUMNS, *self.columns],
            **content,
        )


def blocks_of(fractions: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the rows a block at a time, which keeps memory flat; at least one block."""
    return (fractions[at : at + BLOCK_ROWS] for at in range(0, len(fractions) or 1, BLOCK_ROWS))


def wants(wanted: Wanted, *names: str) -> bool:
    """Whether the caller needs any of these columns or flags."""
    return wanted is None or any(name in wanted for name in names)
