"""From the tally of a screen to its result."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.report.columns import reduced
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.screening import about
from lithoml.screening.criteria import Criteria
from lithoml.screening.figures import element_figures
from lithoml.screening.judges import flag_meanings
from lithoml.screening.novelty import REPEAT
from lithoml.screening.shortlist import NEARLY_BEST, WORKING
from lithoml.screening.space import Space
from lithoml.screening.tally import Tally
from lithoml.tool.figures import result_figures
from lithoml.tool.materials import KEY_ROWS, NO_EVIDENCE, READING_COLUMNS
from lithoml.tool.sentences import estimate_of
from lithoml.version import __version__

_KNOWN_SHOWN = 4
_LISTS_END = (
    "The lists of known compounds end around 2020. Search the literature for any that seems new."
)


def findings(tally: Tally, space: Space, inputs: Sequence[Path], own_model: str) -> Result:
    """The shortlist, with the count at each filter and the figures."""
    criteria, best = tally.criteria, tally.best().drop(columns=list(WORKING))
    tools, ranked = criteria.tools, criteria.ranked
    columns = [*READING_COLUMNS, about.MERIT, *(x for tool in tools for x in tool.columns)]
    asked = [ranked.name, *criteria.minimum, *criteria.maximum]
    main = [name for tool in tools for name in tool.brief if name in best]
    ranges = [name for name in best if name[1:] in ("_from", "_to")]
    shown = list(dict.fromkeys(["formula", *asked, *main, "record", *ranges, "flags"]))
    shown[1:1] = best.columns.intersection(["name"])
    meanings = flag_meanings(tools)
    leading = _leading(best)
    words = f"{ranked.words} times its chance" if ranked.unless_no else ranked.label
    colour = "record" if criteria.has_lists else ""
    summary = [
        f"The merit is {_merit(criteria)}. It ranks, and is not a probability.",
        f"The list has the best {len(best):,} by {words}, with flagged rows last.",
    ]
    if ranges:
        summary.append(
            "It has the best of each host or series, and the range of its variables that comes "
            f"within {NEARLY_BEST:.0%} of that; `every_row=` lists them all."
        )
    return Result(
        "Screening",
        best,
        shown=shown,
        answer=_answer(tally, best),
        key_table=best[shown].iloc[leading],
        summary=summary,
        doubts=[
            *space.faults,
            *tally.faults[:1],
            _LISTS_END if criteria.has_lists else NO_EVIDENCE,
        ],
        notes=[*space.notes, *tally.faults],
        tables={"Filters": _funnel(tally, space.size)},
        figures=result_figures(best, (), [ranked], leading, colour, meanings)
        + element_figures(tally, words),
        flags=meanings,
        methods=_methods(criteria, space, words),
        citations=cite(*(key for tool in tools for key in tool.references)),
        card={
            "size": space.size,
            "kept": tally.kept,
            "dropped": dict(tally.dropped),
            "model_sha256": {judge.name: judge.sha256 for judge in criteria.judges},
        },
        inputs=inputs,
        own_model=own_model,
        columns=[*columns, *about.RECORD_COLUMNS],
    )


def _leading(best: pd.DataFrame) -> np.ndarray:
    """The places of the rows to show first. Known compounds must leave room for new ones."""
    is_known = ~best["record"].isin(("", about.NOT_LISTED))
    is_surplus = is_known & (is_known.cumsum() > _KNOWN_SHOWN)
    return np.sort(np.argsort(is_surplus.to_numpy(), kind="stable")[:KEY_ROWS])


def _answer(tally: Tally, best: pd.DataFrame) -> list[str]:
    """How many passed, the best of them, and the best that no list has."""
    criteria, ranked = tally.criteria, tally.criteria.ranked
    distinct = tally.kept + tally.dropped.total() - tally.dropped[REPEAT]
    passed = f", {tally.kept:,} passed the filters" if tally.kept < distinct else ""
    known = f", and {tally.known:,} of those are known" if criteria.has_lists else ""
    lines = [f"{distinct:,} compositions were screened{passed}{known}."]
    scored = best.dropna(subset=ranked.name)
    new = scored[scored["record"] == about.NOT_LISTED].head(1)
    leaders = {
        "The best": scored.head(1).drop(new.index, errors="ignore"),
        "The best new candidate": new,
    }
    for words, rows in leaders.items():
        for _, row in rows.iterrows():
            value = f"{ranked.words}: {estimate_of(row, ranked.name)} {ranked.unit}".strip()
            lines.append(f"{words} is {reduced(row['formula'])} ({value}).")
    return lines


def _funnel(tally: Tally, size: int) -> pd.DataFrame:
    """How many formulas each filter removed, in the order in which they ran."""
    impossible = size - tally.kept - tally.dropped.total()
    removed = pd.Series({"Has a negative amount": impossible, **tally.dropped})
    funnel = pd.DataFrame({"removed": removed, "left": size - removed.cumsum()})
    return funnel.iloc[0 if impossible else 1 :].reset_index(names="filter")


def _merit(criteria: Criteria) -> str:
    return " times ".join(tool.score for tool in criteria.tools if tool.score) or "1"


def _methods(criteria: Criteria, space: Space, ranked_by: str) -> str:
    """Enough to repeat the screen."""
    filters = {
        f"without {', '.join(criteria.excluded)}": criteria.excluded,
        "that could be charge-balanced": criteria.charge_balanced,
        "within the domain of every model": criteria.in_domain,
        "that were new": criteria.new_only,
        **{f"with {name} of at least {bound:g}": True for name, bound in criteria.minimum.items()},
        **{f"with {name} of at most {bound:g}": True for name, bound in criteria.maximum.items()},
    }
    kept = ", ".join(words for words, is_applied in filters.items() if is_applied)
    return " ".join(
        [
            f"{space.size:,} formulas ({'; '.join(space.described)}) were screened with lithoml "
            f"{__version__}, each distinct composition once.",
            *([f"Only compositions {kept} were kept."] if kept else []),
            f"They were ranked by {ranked_by}, where the merit is {_merit(criteria)}; flagged rows "
            "came last"
            + ("." if criteria.every_row else ", and the best of each host or series was listed."),
            *(judge.tool.method(judge.model, **judge.options) for judge in criteria.judges),
        ]
    )
