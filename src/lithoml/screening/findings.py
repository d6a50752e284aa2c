"""From the tally of a screen to its result."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from lithoml import __version__
from lithoml.io import materials
from lithoml.report.result import Result
from lithoml.screening.criteria import MERIT, Criteria
from lithoml.screening.figures import screen_figures
from lithoml.screening.novelty import FETCH_RECORDS, REPEAT, Records
from lithoml.screening.space import Space
from lithoml.screening.tally import Tally

_SHARED_FLAGS = {
    "out_of_domain": "far from the training data of the tools named in outside_domain_of",
    "unsupported_element": "synth knows no element beyond Pu, and supercon none beyond Cm",
}


def findings(
    tally: Tally, space: Space, criteria: Criteria, records: Records, inputs: Sequence[Path]
) -> Result:
    """The best rows, with the front, the count at each filter and the figures."""
    best, tools = tally.best(), [judge.tool for judge in criteria.judges]
    scores = [tool.score for tool in tools]
    wanted = {"name", "formula", MERIT, *scores, tally.rank_by, *tally.trade_off[:2], "flags"}
    shown = [name for name in best if name in wanted or (name == "known" and any(records.present))]
    tables = {
        "Trade-off front": tally.front[shown].reset_index(drop=True),
        "Filters": _funnel(tally, space.size),
    }
    flags = {code: text for tool in tools for code, text in tool.flags.items()}
    notes = [*space.notes, *tally.faults]
    if not all(records.present):
        notes.append(f"To mark all known compounds, run {FETCH_RECORDS}.")
    return Result(
        "Screening",
        best,
        shown=shown,
        summary=[
            *_summary(tally, best, space.size, any(records.present)),
            f"{MERIT} is {' times '.join(scores)}. It ranks candidates, and is not a probability.",
        ],
        notes=notes,
        tables={title: table for title, table in tables.items() if len(table)},
        figures=screen_figures(tally, best),
        flags=materials.FLAGS | flags | _SHARED_FLAGS,
        methods=" ".join(
            [
                f"{space.size:,} formulas were screened with lithoml {__version__}, each distinct "
                f"composition once, and ranked by {tally.rank_by}.",
                *(f"{judge.name}: {judge.tool.method}" for judge in criteria.judges),
            ]
        ),
        citations=list(dict.fromkeys(text for tool in tools for text in tool.citations)),
        card={
            "size": space.size,
            "kept": tally.kept,
            "dropped": dict(tally.dropped),
            "model_sha256": {judge.name: judge.sha256 for judge in criteria.judges},
        },
        inputs=inputs,
    )


def _funnel(tally: Tally, size: int) -> pd.DataFrame:
    """How many formulas each filter removed, in the order in which they ran."""
    impossible = size - tally.kept - tally.dropped.total()
    removed = pd.Series({"Has a negative amount": impossible, **tally.dropped})
    funnel = pd.DataFrame({"removed": removed, "left": size - removed.cumsum()})
    return funnel.iloc[0 if impossible else 1 :].reset_index(names="filter")


def _summary(tally: Tally, best: pd.DataFrame, size: int, marks_known: bool) -> list[str]:
    distinct = tally.kept + tally.dropped.total() - tally.dropped[REPEAT]
    known = f", of which {tally.known:,} are known" if marks_known else ""
    lines = [f"{size:,} formulas make {distinct:,} compositions; {tally.kept:,} passed{known}."]
    if len(best) < tally.kept:
        lines.append(f"The ranking and its flags cover the best {len(best):,} by {tally.rank_by}.")
    for formula, value in best[["formula", tally.rank_by]].head(1).dropna().to_numpy():
        lines.append(f"The best is {formula}, with {tally.rank_by} {value:g}.")
    return lines
