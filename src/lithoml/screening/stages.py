"""What a worker does with a chunk: read it and, once repeats are removed, filter and score it."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from lithoml.chemistry.balance import is_charge_balanced
from lithoml.chemistry.composition import fraction_matrix
from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.chemistry.keys import composition_keys
from lithoml.io.output import beside_input, write_csv
from lithoml.report.flags import join_flags
from lithoml.screening.criteria import MERIT, Criteria, score_columns
from lithoml.screening.space import Chunk
from lithoml.screening.tools import Judge

FAULTS_NOTED = 10
KNOWN_COLUMNS = ("known", "recorded_as_made", "Tc_known_K")


@dataclass(frozen=True)
class Candidates:
    """A chunk as read. `dropped` counts, by reason, the rows that it has lost since."""

    labels: pd.DataFrame
    table: pd.DataFrame
    fractions: csr_array
    keys: np.ndarray
    faults: list[str]
    dropped: dict[str, int]

    def keeping(self, passed: np.ndarray, reason: str) -> "Candidates":
        """Drop the other rows, for this reason."""
        dropped = self.dropped | {reason: self.dropped.get(reason, 0) + int((~passed).sum())}
        if passed.all():
            return replace(self, dropped=dropped)
        rows = (self.labels[passed], self.table[passed], self.fractions[np.flatnonzero(passed)])
        return Candidates(*rows, self.keys[passed], self.faults, dropped)


@dataclass(frozen=True)
class Scored:
    """A finished chunk.

    `table` holds the rows that passed, and `csv` their lines if those are wanted. `keys` are those
    of all the chunk's new compositions. `elements` is (3, elements): for the rows that hold each,
    their number, and the sum and the largest of the ranked column.
    """

    table: pd.DataFrame
    csv: bytes
    keys: np.ndarray
    elements: np.ndarray
    faults: list[str]
    dropped: dict[str, int]


def read_chunk(chunk: Chunk, labels: Sequence[str]) -> Candidates:
    """Read a chunk's formulas. One that cannot be read has no fractions, and a key of 0."""
    materials = chunk()
    readings = materials.readings
    fractions = fraction_matrix([reading.amounts for reading in readings])
    texts = {
        "formula": materials.texts,
        "composition": [str(reading) for reading in readings],
        "flags": [";".join(reading.flags) for reading in readings],
    }
    kinds = {name: object if name == "name" else float for name in labels}
    return Candidates(
        materials.columns.reindex(columns=labels).astype(kinds).reset_index(drop=True),
        pd.DataFrame(texts, dtype=object),
        csr_array(fractions),
        composition_keys(fractions).view(np.int64),
        materials.faults[:FAULTS_NOTED],
        {},
    )


def score_chunk(new: Candidates, criteria: Criteria, as_csv: bool) -> Scored:
    """Apply each filter as soon as it can be, so that costly tools see few rows."""
    left = _prefiltered(new, criteria)
    left = replace(left, table=left.table.assign(**{MERIT: 1.0}, outside_domain_of=""))
    for judge in criteria.in_running_order():
        left = _judged(left, judge, criteria)
    columns = ["formula", "composition", *score_columns(criteria.judges), *KNOWN_COLUMNS]
    results = left.table[[*columns, "outside_domain_of", "flags"]].round({MERIT: 4})
    table = beside_input(left.labels, results)
    csv = io.BytesIO()
    if as_csv:
        write_csv(csv, table, header=False)
    elements = _by_element(left.fractions, table[criteria.rank_by].to_numpy())
    return Scored(table, csv.getvalue(), new.keys, elements, new.faults, left.dropped)


def _prefiltered(left: Candidates, criteria: Criteria) -> Candidates:
    """The filters that need no model."""
    if criteria.new_only:
        left = left.keeping(~left.table["known"].to_numpy(bool), "Already known")
    if criteria.excluded:
        share = left.fractions[:, [INDEX[symbol] for symbol in criteria.excluded]].sum(axis=1)
        left = left.keeping(share == 0, "Holds an excluded element")
    if criteria.charge_balanced:
        left = left.keeping(is_charge_balanced(left.fractions.toarray()), "Not charge-balanced")
    return left


def _judged(left: Candidates, judge: Judge, criteria: Criteria) -> Candidates:
    """Add a tool's answers, and apply the filters on them. Merit only falls from tool to tool."""
    answers, raised = judge(left.fractions.toarray())
    table = pd.concat([left.table, answers.set_axis(left.table.index)], axis=1)
    table[MERIT] *= table[judge.tool.score]
    table["flags"] = _with_codes(table["flags"], raised)
    outside = raised["out_of_domain"]
    table["outside_domain_of"] = _with_codes(table["outside_domain_of"], {judge.name: outside})
    left = replace(left, table=table)
    if criteria.in_domain:
        inside = ~outside & table[judge.tool.score].notna().to_numpy()
        left = left.keeping(inside, f"Outside the domain of {judge.name}")
    for name, least in criteria.minimum.items():
        if name == MERIT or name in answers:
            passed = left.table[name].round(4).to_numpy() >= least
            left = left.keeping(passed, f"Below the minimum {name} of {least:g}")
    return left


def _with_codes(cells: pd.Series, raised: dict[str, np.ndarray]) -> pd.Series:
    """Add codes to cells of flags, each code once."""
    row_of, distinct = pd.factorize(cells.to_numpy(object) + ";" + join_flags(len(cells), raised))
    joined = [";".join(dict.fromkeys(filter(None, cell.split(";")))) for cell in distinct]
    return pd.Series(np.array(joined, dtype=object)[row_of], cells.index, object)


def _by_element(fractions: csr_array, values: np.ndarray) -> np.ndarray:
    answered = np.flatnonzero(~np.isnan(values))
    rows, elements = fractions[answered].nonzero()
    held, largest = values[answered][rows], np.full(len(SYMBOLS), -np.inf)
    np.maximum.at(largest, elements, held)
    sums = [np.bincount(elements, weights, len(SYMBOLS)) for weights in (None, held)]
    return np.vstack([*sums, largest])
