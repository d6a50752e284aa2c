"""What a worker does with a chunk once repeats are known: filter it, score it and shortlist it."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.chemistry.balance import is_charge_balanced
from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.chemistry.valences import Valences
from lithoml.io.output import write_csv
from lithoml.report.flags import Remark, join_flags
from lithoml.screening import about, shortlist
from lithoml.screening.about import MERIT
from lithoml.screening.candidates import Candidates
from lithoml.screening.criteria import Criteria, screened
from lithoml.screening.judges import Judge, flag_meanings, one_flag_each
from lithoml.screening.novelty import REPEAT
from lithoml.tool.base import Answers


@dataclass(frozen=True)
class Scored:
    """A finished chunk.

    `best` holds the rows that may reach the shortlist.
    `rows` holds all that passed, if a workbook wants them, and `csv` their lines, if a CSV does.
    `keys` are those of the chunk's new compositions. `elements` is (3, elements): for the rows that
    hold each, their number, and the sum and the largest of their worth.
    """

    best: pd.DataFrame
    rows: pd.DataFrame
    csv: bytes
    keys: np.ndarray
    elements: np.ndarray
    faults: list[str]
    dropped: dict[str, int]
    kept: int
    known: int


def score_chunk(
    read: Candidates, is_new: np.ndarray, criteria: Criteria, labels: Sequence[str], output: str
) -> Scored:
    """Apply each filter as soon as it can be, so that costly tools see few rows.

    `output` is ".csv" or ".xlsx" if every row is to be written so.
    """
    new = read.keeping(is_new, REPEAT)
    left = _prefiltered(new, criteria)
    left = left.adding({MERIT.name: np.ones(len(left))})
    first, *others = criteria.in_running_order()
    left = passed = _judged(left, first, criteria)
    if criteria.spares_rows:
        left = left[_may_reach_the_top(left, others, criteria)]
    for judge in others:
        left = _judged(left, judge, criteria)
    left = _with_worth(_bounded(left, [MERIT.name], criteria.maximum, "maximum"), criteria)
    passed = passed if criteria.spares_rows else left
    variables = [] if criteria.every_row else [name for name in labels if name != "name"]
    spans = {name: [left.columns.get(name, np.full(len(left), np.nan))] * 2 for name in variables}
    ranges = shortlist.with_ranges(left.columns, spans) if spans else {}
    places = np.sort(shortlist.contenders(left.columns, criteria.most, criteria.every_row))
    extras = ranges | {name: left.columns[name] for name in shortlist.WORKING}
    if criteria.lazy:
        whole = best = _table(_completed(left[places], criteria), criteria, labels)
    else:
        whole = _table(left, criteria, labels)
        best = whole.iloc[places]
    csv = io.BytesIO()
    if output == ".csv":
        write_csv(csv, whole, header=False)
    return Scored(
        best.assign(**{name: values[places] for name, values in extras.items()}),
        whole if output == ".xlsx" else whole.head(0),
        csv.getvalue(),
        new.keys,
        _by_element(left),
        new.faults,
        left.dropped,
        len(passed),
        int((passed.columns["known_from"] != "").sum()),
    )


def _prefiltered(left: Candidates, criteria: Criteria) -> Candidates:
    """The filters that need no model."""
    if criteria.new_only and (measured := criteria.measured):
        left = left.keeping(np.isnan(left.columns[measured.name]), f"Has a {measured.words}")
    elif criteria.new_only:
        left = left.keeping(left.columns["known_from"] == "", "Already known")
    if criteria.excluded:
        share = left.fractions[:, [INDEX[symbol] for symbol in criteria.excluded]].sum(axis=1)
        left = left.keeping(share == 0, "Holds an excluded element")
    if criteria.charge_balanced:
        left = left.keeping(is_charge_balanced(left.fractions.toarray()), "Not charge-balanced")
    return left


def _judged(left: Candidates, judge: Judge, criteria: Criteria) -> Candidates:
    """Add a tool's answers, and apply the filters on them. Merit only falls from tool to tool."""
    tool = judge.tool
    answers = _asked(judge, left, criteria.wanted(tool))
    columns = answers.columns
    outside = answers.flags.get("out_of_domain", np.zeros(len(left), dtype=bool))
    score = columns.get(tool.score, 1.0)
    merit = {MERIT.name: left.columns[MERIT.name] * score, f"outside {judge.name}": outside}
    left = left.adding(columns | merit, answers.flags)
    if criteria.in_domain:
        left = left.keeping(~outside & np.isfinite(score), f"Outside the domain of {judge.name}")
    for verdict in {tool.column(x).unless_no for x in criteria.minimum if x in columns} - {""}:
        is_yes = pd.array(left.columns[verdict], "boolean").fillna(False).to_numpy(bool)
        left = left.keeping(is_yes, f"No yes from {judge.name}")
    left = _bounded(left, [MERIT.name, *columns], criteria.minimum, "minimum")
    return _bounded(left, list(columns), criteria.maximum, "maximum")


def _asked(judge: Judge, rows: Candidates, wanted: set[str]) -> Answers:
    known = {name: x for name, x in rows.columns.items() if name not in screened(judge.tool)}
    return judge(rows.fractions.toarray(), wanted, known)


def _may_reach_the_top(left: Candidates, others: list[Judge], criteria: Criteria) -> np.ndarray:
    """The places of the rows worth the other tools' time, going by a pilot of the likeliest."""
    ceiling = left.columns[MERIT.name]
    hopes = left.columns | {"worth": ceiling, "doubtful": np.zeros(len(left), dtype=bool)}
    places = shortlist.contenders(hopes, 2 * criteria.most, criteria.every_row)
    pilot, assured = left[places], np.full(len(left), np.nan)
    for judge in others:
        pilot = _judged(pilot, judge, criteria)
    found = _with_worth(pilot, criteria).columns
    assured[places] = np.where(found["doubtful"], np.nan, found["worth"])
    floor = shortlist.floors(left.columns, assured, criteria.most, criteria.every_row)
    return np.flatnonzero(~(ceiling + 1e-4 < floor))


def _bounded(
    left: Candidates, names: list[str], bounds: Mapping[str, float], end: str
) -> Candidates:
    """Apply the "minimum" or the "maximum" of these columns."""
    side, within = ("Below", np.greater_equal) if end == "minimum" else ("Above", np.less_equal)
    for name, bound in bounds.items():
        if name in names:
            passed = within(left.columns[name].round(4), bound)
            left = left.keeping(passed, f"{side} the {end} {name} of {bound:g}")
    return left


def _with_worth(left: Candidates, criteria: Criteria) -> Candidates:
    """Add the flag of rare valences, and the working columns that rank the rows."""
    rare = Valences.of(left.fractions.toarray()).rare & (left.columns["known_from"] == "")
    left = left.adding({MERIT.name: left.columns[MERIT.name].round(4)}, {"rare_valence": rare})
    meanings = flag_meanings(criteria.tools)
    doubts = [mask for code, mask in left.flags.items() if not isinstance(meanings[code], Remark)]
    return left.adding({"doubtful": np.any(doubts, axis=0), "worth": criteria.worth(left.columns)})


def _completed(rows: Candidates, criteria: Criteria) -> Candidates:
    """Add the columns that were spared."""
    for judge in criteria.judges:
        if lacking := set(screened(judge.tool)) - rows.columns.keys():
            rows = rows.adding(_asked(judge, rows, lacking).columns)
    return rows


def _table(rows: Candidates, criteria: Criteria, labels: Sequence[str]) -> pd.DataFrame:
    """The rows as a user sees them."""
    tools, values = criteria.tools, rows.columns
    # The flags' order must not depend on the order in which the tools ran.
    codes = [code for code in flag_meanings(tools) if code in rows.flags]
    outside = {tool.name: values[f"outside {tool.name}"] for tool in tools}
    records = [about.NOT_LISTED if criteria.has_lists else "", "made"]
    record = (values["known_from"] != "").astype(int)
    if measured := criteria.measured:
        records[1:] = f"made, but no {measured.words}", measured.words
        record[np.isfinite(values[measured.name])] = 2
    texts = {
        "flags": join_flags(len(rows), one_flag_each({x: rows.flags[x] for x in codes}, tools)),
        "outside_domain_of": join_flags(len(rows), outside),
        "record": np.array(records, dtype=object)[record],
    }
    blanks = {
        name: np.full(len(rows), np.nan, object if name == "name" else float) for name in labels
    }
    columns = [
        MERIT,
        *(tool.column(name) for tool in tools for name in tool.screened),
        *([measured] if measured else []),
        *about.RECORD_COLUMNS,
        *(tool.column(name) for tool in tools for name in tool.screened_last),
    ]
    found = blanks | values | texts
    names = [*labels, "formula", "composition"]
    given = {name: pd.Series(found[name], dtype=found[name].dtype) for name in names}
    return pd.DataFrame(
        given | {column.name: column.typed(found[column.name]) for column in columns}
    )


def _by_element(rows: Candidates) -> np.ndarray:
    worth = rows.columns["worth"]
    counted = np.flatnonzero(~np.isnan(worth))
    places, elements = rows.fractions[counted].nonzero()
    held, largest = worth[counted][places], np.full(len(SYMBOLS), -np.inf)
    np.maximum.at(largest, elements, held)
    sums = [np.bincount(elements, weights, len(SYMBOLS)) for weights in (None, held)]
    return np.vstack([*sums, largest])
