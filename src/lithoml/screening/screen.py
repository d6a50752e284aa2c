"""`lithoml screen`: which compounds in this space are worth trying?

Workers read each chunk, this process removes repeats and marks known compounds, workers filter and
score what is left, and this process journals and tallies it. Only a few chunks exist at a time.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import pandas as pd

from lithoml.chemistry.templates import DEFAULT_STEP
from lithoml.errors import InputError, OutputError
from lithoml.io.materials import Input
from lithoml.io.output import EXCEL_ROWS, TABLE_SUFFIXES, check_target, staged, write_csv
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.learning.parallel import Workers, on_cluster, workers
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.screening.criteria import (
    MERIT,
    Criteria,
    Listed,
    choose_column,
    choose_judges,
    read_excluded,
    read_minimum,
)
from lithoml.screening.findings import findings
from lithoml.screening.journal import Journal, journal_path, open_journal
from lithoml.screening.novelty import FETCH_RECORDS, Records, Seen
from lithoml.screening.space import CHUNK_ROWS, Space
from lithoml.screening.stages import Scored, read_chunk, score_chunk
from lithoml.screening.tally import Tally

EXAMPLE = "{alkaline_earths|lanthanides except Pm}{transition_metals}2{Si|Ge|P|As}2"
BEST_ROWS, MAX_TOP = 10_000, 1_000_000


def screen(
    space: Input | Iterable[Input],
    tools: Listed = ("supercon", "synth"),
    *,
    step: float = DEFAULT_STEP,
    exclude: Listed = (),
    charge_balanced: bool = False,
    in_domain: bool = False,
    new_only: bool = False,
    minimum: Mapping[str, float] | Listed = (),
    top: int | None = None,
    rank_by: str = MERIT,
    output: str | Path | None = None,
    models: Iterable[str | Path] = (),
    column: str | None = None,
    reading: ReadOptions = DEFAULT_READING,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    announce: Callable[[str], object] = lambda text: None,
) -> Result:
    """Score each distinct composition of templates and files of formulas, and rank them.

    The result's table holds the `top` best rows, 10,000 by default. The file `output` gets the
    `top` best or else every row that passes, and lets a stopped run resume. `announce` is told the
    size of the space before the work starts. docs/screening.md has the rest.

    >>> screen("{Sr|Li}TiO3", "perovskite", charge_balanced=True).table["formula"].tolist()
    ['SrTiO3']
    """
    if top is not None and not 1 <= top <= MAX_TOP:
        raise InputError(f"--top takes a number from 1 to {MAX_TOP:,}; not {top}.")
    own_models = [Path(path) for path in ([models] if isinstance(models, str | Path) else models)]
    judges = choose_judges(tools, own_models)
    criteria = Criteria(
        judges,
        read_excluded(exclude),
        charge_balanced,
        in_domain,
        new_only,
        read_minimum(judges, minimum),
        choose_column(judges, rank_by, "--rank-by"),
    )
    formulas = Space(space, step, column, reading)
    inputs = [*formulas.paths, *own_models]
    target = _checked_output(output, inputs, top or formulas.size) if output else None
    announce(f"The space has {formulas.size:,} formulas.")
    records = Records()
    if new_only and not any(records.present):
        raise InputError(f"--new-only needs the lists of known compounds. Run {FETCH_RECORDS}.")
    as_csv = target is not None and target.suffix.lower() == ".csv" and not top
    job = _Job(formulas, criteria, records, as_csv)
    keeping = open_journal(journal_path(target, job.identity)) if target else nullcontext()
    with on_cluster(scheduler), keeping as journal:
        if journal:
            announce(f"Resuming a run that had finished {len(journal):,} chunks.")
        tally = job.run(Tally(criteria, top or BEST_ROWS), journal, jobs, progress)
        result = findings(tally, formulas, criteria, records, inputs)
        if target:
            _write(target, result, None if top else journal, as_csv)
    return result


@dataclass(frozen=True)
class _Job:
    space: Space
    criteria: Criteria
    records: Records
    as_csv: bool

    @property
    def identity(self) -> object:
        """All that decides what a chunk holds."""
        return self.space.identity, self.criteria, self.records.present, self.as_csv

    def run(
        self, tally: Tally, journal: Journal | None, jobs: int | None, progress: Progress
    ) -> Tally:
        """Add the whole space to the tally."""
        size = self.space.size
        task = f"Screening {size:,} formulas"
        progress(task, 0, size)
        with closing(Seen()) as seen, workers(jobs, math.ceil(size / CHUNK_ROWS)) as pool:
            for chunk in self._chunks(journal, seen, pool):
                tally.add(chunk)
                progress(task, tally.kept + tally.dropped.total(), size)
        progress(task, size, size)
        return tally

    def _chunks(self, journal: Journal | None, seen: Seen, pool: Workers) -> Iterator[Scored]:
        """Every chunk in order: those in the journal, then the rest, which are added to it."""
        for chunk in journal.chunks() if journal else ():
            seen.add(chunk.keys)
            yield chunk
        rest = islice(self.space.chunks(), len(journal or ()), None)
        read = pool.stream(read_chunk, ((chunk, self.space.labels) for chunk in rest))
        new = map(self.records.marked, map(seen.without_repeats, read))
        for chunk in pool.stream(score_chunk, ((n, self.criteria, self.as_csv) for n in new)):
            if journal is not None:
                journal.append(chunk)
            yield chunk


def _checked_output(output: str | Path, inputs: Iterable[Path], rows: int) -> Path:
    target = check_target(output, TABLE_SUFFIXES, inputs)
    if target.suffix.lower() == ".xlsx" and rows >= EXCEL_ROWS:
        raise OutputError(
            f"{rows:,} rows may not fit a worksheet. Write a .csv file, or use --top."
        )
    return target


def _write(target: Path, result: Result, all_rows: Journal | None, as_csv: bool) -> None:
    """Write all the journal's rows, or else the result's."""
    if all_rows is None:
        result.save(target)
    elif as_csv:
        with staged(target) as draft:
            write_csv(draft, result.table.head(0))
            with draft.open("ab") as file:
                file.writelines(all_rows.csv())
    else:
        replace(result, table=pd.concat(chunk.table for chunk in all_rows.chunks())).save(target)
