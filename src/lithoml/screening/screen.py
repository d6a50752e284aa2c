"""`lithoml screen`: which compounds in this space are worth trying?

Workers read each chunk, this process finds repeats and looks up the records, workers filter and
score what is left, and this process journals and tallies it. Only a few chunks exist at a time.
This process handles little but a chunk's keys, so that many workers can be kept busy.
"""

import math
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from lithoml.datasets.derived import Arrays
from lithoml.datasets.known import FETCH_EVIDENCE, Listing, listed_by, lists_present, made_compounds
from lithoml.errors import InputError, OutputError
from lithoml.io.materials import Inputs
from lithoml.io.output import EXCEL_ROWS, TABLE_SUFFIXES, check_target, staged, write_csv
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.learning.model.file import Model
from lithoml.learning.parallel import WorkerLostError, Workers, on_cluster, workers
from lithoml.options import PLOT, Listed, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.screening import options
from lithoml.screening import space as spaces
from lithoml.screening.candidates import Candidates
from lithoml.screening.criteria import Criteria, choose_column, read_bounds, read_excluded
from lithoml.screening.findings import findings
from lithoml.screening.journal import Journal, Packed, journal_path, open_journal, packed
from lithoml.screening.judges import Judge, questions
from lithoml.screening.novelty import Seen
from lithoml.screening.space import Chunk, Space
from lithoml.screening.stages import Scored, score_chunk
from lithoml.screening.tally import Tally
from lithoml.screening.tools import SCREENED
from lithoml.tool.recipe import ModelSource, model_files, model_name

EXAMPLE = "{alkaline_earths|lanthanides except Pm}{transition_metals}2{Si|Ge|P|As}2"
BEST_ROWS = 10_000


@takes(*options.SCREEN, PLOT)
def screen(
    space: Inputs,
    tools: Listed = SCREENED,
    *,
    step: float = 0.01,
    exclude: Listed = (),
    charge_balanced: bool = False,
    in_domain: bool = False,
    new_only: bool = False,
    minimum: Mapping[str, float] | Listed = (),
    maximum: Mapping[str, float] | Listed = (),
    top: int | None = None,
    rank_by: str = "merit",
    every_row: bool = False,
    output: str | Path | None = None,
    models: ModelSource | Iterable[ModelSource] = (),
    column: str | None = None,
    reading: ReadOptions = DEFAULT_READING,
    jobs: int | None = None,
    scheduler: str | None = None,
    plot: Plots = (),
    progress: Progress = silent,
    announce: Callable[[str], object] = lambda text: None,
    **given: Any,
) -> Result:
    """Score each distinct composition of a space, and give a shortlist of the best.

    The result's table has one row for each host or series, up to `top` or else 10,000.

    Parameters
    ----------
    space : str, path, DataFrame or a list of them
        Templates such as "{Ca|Sr}{transition_metals}O3", formulas, and tables of formulas.
    output : str or Path, optional
        A .csv or .xlsx file for the `top` rows, or else for every row that passes. With it, a run
        that was stopped resumes.
    reading : ReadOptions, optional
        Corrections to the reading of a table.
    progress : callable, optional
        Called with the task, the steps done and the steps in all.
    announce : callable, optional
        Is told the size of the space before the work starts.
    **given
        The options of the chosen tools, such as `prior`.

    Examples
    --------
    >>> screen("{Sr|Li}TiO3", "perovskite", charge_balanced=True).table["formula"].tolist()
    ['SrTiO3']
    """
    asked = questions(tools, models, given)  # type: ignore[arg-type]
    with ExitStack() as stack:
        judges = tuple(Judge.of(each, _as_file(each.source, stack)) for each in asked)
        criteria = Criteria(
            judges,
            read_excluded(exclude),
            charge_balanced,
            in_domain,
            new_only,
            read_bounds(judges, minimum, "minimum"),
            read_bounds(judges, maximum, "maximum"),
            choose_column(judges, rank_by, "rank_by").name,
            every_row,
            most=top or BEST_ROWS,
            lazy=top is not None,
            has_lists=bool(lists_present()),
        )
        formulas = Space(space, step, column, reading)
        inputs = [*formulas.paths, *(path for each in asked for path in model_files(each.source))]
        target = _checked_output(output, inputs, top or formulas.size) if output else None
        announce(f"The space has {formulas.size:,} formulas.")
        if new_only and not criteria.has_lists:
            raise InputError(f"`new_only=` needs the lists of known compounds: {FETCH_EVIDENCE}.")
        job = _Job(formulas, criteria, target.suffix.lower() if target and not top else "")
        stack.enter_context(on_cluster(scheduler))
        journal = (
            stack.enter_context(open_journal(journal_path(target, job.identity)))
            if target
            else None
        )
        if journal:
            announce(f"Resuming a run that had finished {len(journal):,} chunks.")
        own = " and ".join(filter(None, (model_name(each.source) for each in asked)))
        result = findings(job.run(journal, jobs, progress), formulas, inputs, own).with_plots(plot)
        if target:
            _write(target, result, journal if job.output else None)
    return result


def _as_file(model: Path | Model | None, stack: ExitStack) -> Path | None:
    """Workers open a model for themselves."""
    if not isinstance(model, Model):
        return model
    model.save(path := Path(stack.enter_context(TemporaryDirectory())) / "own.lithoml")
    return path


@dataclass(frozen=True)
class _Job:
    space: Space
    criteria: Criteria
    output: str

    @property
    def identity(self) -> object:
        """All that decides what a chunk holds."""
        return self.space.identity, self.criteria, lists_present(), self.output

    def run(self, journal: Journal | None, jobs: int | None, progress: Progress) -> Tally:
        """Tally the whole space."""
        size, tally = self.space.size, Tally(self.criteria)
        task, most = f"Screening {size:,} formulas", math.ceil(size / spaces.CHUNK_ROWS)
        progress(task, 0, size)
        try:
            with workers(jobs, most) as pool:
                for chunk in self._chunks(journal, Seen(size), pool):
                    tally.add(chunk)
                    progress(task, tally.kept + tally.dropped.total(), size)
        except WorkerLostError as error:
            resumes = (
                "Run it again just as it was, and it resumes."
                if journal is not None
                else "A screen that writes to a file can resume."
            )
            raise WorkerLostError(f"{error} {resumes}") from error
        progress(task, size, size)
        return tally

    def _chunks(self, journal: Journal | None, seen: Seen, pool: Workers) -> Iterator[Scored]:
        """Every chunk in order: those in the journal, then the rest, which are added to it."""
        for chunk in journal.chunks() if journal else ():
            seen.add(chunk.keys)
            yield chunk
        rest = islice(self.space.chunks(), len(journal or ()), None)
        made = made_compounds()
        details = self.criteria, self.space.labels, self.output
        read = pool.stream(_read, ((chunk, pool.executor is not None) for chunk in rest))
        calls = (
            (candidates, self._records(sure, made), journal is not None, seen.add(keys), *details)
            for keys, sure, candidates in read
        )
        for chunk, stored in pool.stream(_scored_and_packed, calls):
            if journal is not None and stored:
                journal.append(stored)
            yield chunk

    def _records(self, keys: np.ndarray, made: Listing | None) -> Arrays:
        """What is on record. The data sets need be on this machine alone."""
        order = np.argsort(keys)  # Sorted, they are found sooner.
        found = {"known_from": listed_by(keys[order], made)}
        for judge in (each for each in self.criteria.judges if each.tool.measured):
            found |= judge.tool.records(keys[order], judge.model, None)
        back = np.empty_like(order)
        back[order] = np.arange(len(order))
        return {name: values[back] for name, values in found.items()}


def _read(chunk: Chunk, is_sent: bool) -> tuple[np.ndarray, np.ndarray, Candidates | bytes]:
    """A chunk's keys, those of its sure readings, and itself: as bytes, if it is only passed on."""
    read = chunk()
    return read.keys, read.columns["keys"], pickle.dumps(read) if is_sent else read


def _scored_and_packed(
    read: Candidates | bytes, records: Arrays, is_journaled: bool, *arguments: Any
) -> tuple[Scored, Packed | None]:
    candidates = pickle.loads(read) if isinstance(read, bytes) else read
    chunk = score_chunk(candidates.adding(records), *arguments)
    return replace(chunk, csv=b"", rows=chunk.rows.head(0)), packed(chunk) if is_journaled else None


def _checked_output(output: str | Path, inputs: Iterable[Path], rows: int) -> Path:
    target = check_target(output, TABLE_SUFFIXES, inputs)
    if target.suffix.lower() == ".xlsx" and rows >= EXCEL_ROWS:
        raise OutputError(
            f"{rows:,} rows may not fit a worksheet. Write a .csv file, or use `top=`."
        )
    return target


def _write(target: Path, result: Result, all_rows: Journal | None) -> None:
    """Write all the journal's rows, or else the result's."""
    if all_rows is None:
        result.save(target)
    elif target.suffix.lower() == ".csv":
        with staged(target) as draft:
            write_csv(draft, result.table.head(0).filter(regex="^(?!._(from|to)$)"))
            with draft.open("ab") as file:
                file.writelines(all_rows.csv())
    else:
        every = pd.concat((chunk.rows for chunk in all_rows.chunks()), ignore_index=True)
        replace(result, table=every, tables={"Shortlist": result.brief, **result.tables}).save(
            target
        )
