"""What a worker does with a chunk once repeats are known: filter it, score it and shortlist it."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lithoml.chemistry.balance import charge_imbalance, is_charge_balanced
from lithoml.chemistry.elements import INDEX, SYMBOLS
from lithoml.chemistry.valences import Valences
from lithoml.io.output import write_csv
from lithoml.report.flags import join_flags
from lithoml.screening import about, shortlist
from lithoml.screening.candidates import Candidates
from lithoml.screening.criteria import EXPECTED_TC, MERIT, Criteria, number_columns
from lithoml.screening.judges import CHEAPEST_FIRST, Judge, one_flag_each
from lithoml.screening.novelty import REPEAT
from lithoml.screening.trade_off import trade_off_of


@dataclass(frozen=True)
class Scored:
    """A finished chunk.

    `best` holds the rows that may reach the shortlist and `front` those that may reach the front.
    `rows` holds all that passed, if a workbook wants them, and `csv` their lines, if a CSV does.
    `keys` are those of the chunk's new compositions. `elements` is (3, elements): for the rows that
    hold each, their number, and the sum and the largest of their worth.
    """

    best: pd.DataFrame
    front: pd.DataFrame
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
    sound = ~(left[places] if criteria.lazy else left).columns["doubtful"]
    csv = io.BytesIO()
    if output == ".csv":
        write_csv(csv, whole, header=False)
    return Scored(
        best.assign(**{name: values[places] for name, values in extras.items()}),
        trade_off_of(criteria).front(whole[sound]),
        whole if output == ".xlsx" else whole.head(0),
        csv.getvalue(),
        new.keys,
        _by_element(left),
        new.faults,
        left.dropped,
        len(passed),
        int(np.nansum(passed.columns["known"])),
    )


def _prefiltered(left: Candidates, criteria: Criteria) -> Candidates:
    """The filters that need no model."""
    if criteria.new_only and criteria.has_supercon:
        left = left.keeping(np.isnan(left.columns["Tc_known_K"]), "Has a Tc on record")
    elif criteria.new_only:
        left = left.keeping(left.columns["known"] != 1, "Already known")
    if criteria.excluded:
        share = left.fractions[:, [INDEX[symbol] for symbol in criteria.excluded]].sum(axis=1)
        left = left.keeping(share == 0, "Holds an excluded element")
    if criteria.charge_balanced:
        left = left.keeping(is_charge_balanced(left.fractions.toarray()), "Not charge-balanced")
    return left


def _judged(left: Candidates, judge: Judge, criteria: Criteria) -> Candidates:
    """Add a tool's answers, and apply the filters on them. Merit only falls from tool to tool."""
    answers = judge(left.fractions.toarray(), criteria.wanted(judge))
    score, outside = answers.columns[judge.tool.score], answers.flags["out_of_domain"]
    columns = _with_expected_tc(answers.columns)
    merit = {MERIT.name: left.columns[MERIT.name] * score, f"outside {judge.name}": outside}
    left = left.adding(columns | merit, answers.flags)
    if criteria.in_domain:
        left = left.keeping(~outside & np.isfinite(score), f"Outside the domain of {judge.name}")
    left = _bounded(left, [MERIT.name, *columns], criteria.minimum, "minimum")
    return _bounded(left, list(columns), criteria.maximum, "maximum")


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


def _with_expected_tc(columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    if "Tc_K" not in columns:
        return columns
    return columns | {EXPECTED_TC.name: (columns["Tc_K"] * columns["p_superconductor"]).round(3)}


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
    fractions, rare = left.fractions.toarray(), np.zeros(len(left), dtype=bool)
    unknown_salts = np.isfinite(charge_imbalance(fractions)) & (left.columns["known"] != 1)
    rare[unknown_salts] = Valences.of(fractions[unknown_salts]).are_rare()
    left = left.adding({MERIT.name: left.columns[MERIT.name].round(4)}, {"rare_valence": rare})
    doubts = [*about.DOUBTS, *["tc_extrapolated"] * criteria.rank_by.startswith("Tc")]
    doubtful = np.any([left.flags[code] for code in doubts if code in left.flags], axis=0)
    return left.adding({"doubtful": doubtful, "worth": criteria.worth(left.columns)})


def _completed(rows: Candidates, criteria: Criteria) -> Candidates:
    """Add the columns that were spared."""
    for judge in criteria.judges:
        if lacking := set(judge.tool.screened) - rows.columns.keys():
            found = judge(rows.fractions.toarray(), lacking).columns
            rows = rows.adding(_with_expected_tc(found | rows.columns))
    return rows


def _table(rows: Candidates, criteria: Criteria, labels: Sequence[str]) -> pd.DataFrame:
    """The rows as a user sees them."""
    tools, values = [judge.tool for judge in criteria.judges], rows.columns
    # The flags' order must not depend on the order in which the tools ran.
    cheapest = sorted(tools, key=lambda tool: CHEAPEST_FIRST.index(tool.name))
    late = [*(code for tool in cheapest for code in tool.screened_flags), "rare_valence"]
    codes = [x for x in rows.flags if x not in late] + [x for x in late if x in rows.flags]
    flags = one_flag_each({code: rows.flags[code] for code in codes}, tools)
    if not criteria.has_supercon:
        flags.pop("under_pressure", None)
    outside = {tool.name: values[f"outside {tool.name}"] for tool in tools}
    made = "made, but no Tc on record" if criteria.has_supercon else "made"
    record = np.select(
        [
            np.isfinite(values["Tc_known_K"]) & criteria.has_supercon,
            values["known"] == 1,
            values["known"] == 0,
        ],
        [3, 2, 1],
    )
    texts = {
        "flags": join_flags(len(rows), flags),
        "outside_domain_of": join_flags(len(rows), outside),
        "record": np.array(["", "never made", made, "Tc on record"], dtype=object)[record],
    }
    numbers = [column.name for column in number_columns(criteria.judges)]
    blanks = {
        name: np.full(len(rows), np.nan, object if name == "name" else float) for name in labels
    }
    later = [name for name in numbers if name == EXPECTED_TC.name]
    names = [*labels, "formula", "composition", *(x for x in numbers if x not in later)]
    names += [*(column.name for column in about.RECORD_COLUMNS), *later]
    found = blanks | values | texts
    table = pd.DataFrame({name: pd.Series(found[name], dtype=found[name].dtype) for name in names})
    return table.astype({"known": "boolean", "recorded_as_made": "boolean"})


def _by_element(rows: Candidates) -> np.ndarray:
    worth = rows.columns["worth"]
    counted = np.flatnonzero(~np.isnan(worth))
    places, elements = rows.fractions[counted].nonzero()
    held, largest = worth[counted][places], np.full(len(SYMBOLS), -np.inf)
    np.maximum.at(largest, elements, held)
    sums = [np.bincount(elements, weights, len(SYMBOLS)) for weights in (None, held)]
    return np.vstack([*sums, largest])
