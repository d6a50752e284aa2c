"""From the tally of a screen to its result."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from lithoml.io import materials
from lithoml.report.columns import Column, reduced
from lithoml.report.references import cite
from lithoml.report.result import Result
from lithoml.screening import about
from lithoml.screening.criteria import EXPECTED_TC, MERIT, Criteria, number_columns
from lithoml.screening.figures import screen_figures
from lithoml.screening.novelty import FETCH_RECORDS, MAIN_LISTS, REPEAT, Records
from lithoml.screening.shortlist import NEARLY_BEST, WORKING
from lithoml.screening.space import Space
from lithoml.screening.tally import Tally
from lithoml.tool.materials import READING_COLUMNS
from lithoml.version import __version__


def findings(tally: Tally, space: Space, records: Records, inputs: Sequence[Path]) -> Result:
    """The shortlist, with the front, the count at each filter and the figures."""
    criteria, ranked, front = tally.criteria, tally.best(), tally.front()
    best, tools = ranked.drop(columns=list(WORKING)), [judge.tool for judge in criteria.judges]
    scores = [tool.score for tool in tools]
    wanted = {
        "name",
        "formula",
        MERIT.name,
        *scores,
        criteria.rank_by,
        *tally.trade_off[:2],
        "Tc_K",
    }
    shown = [
        name for name in best if name in wanted - {EXPECTED_TC.name} or name[1:] in ("_from", "_to")
    ]
    shown += [*(["record"] if records.present else []), "flags"]
    notes = [*space.notes, *tally.faults]
    if not set(MAIN_LISTS) <= set(records.present):
        notes.append(f"Not all the lists of known compounds are on this machine; {FETCH_RECORDS}.")
    tables = {
        "Trade-off front": front[
            [x for x in front if x in {*shown, *tally.trade_off[:2]}]
        ].reset_index(drop=True),
        "Filters": _funnel(tally, space.size),
    }
    result = Result(
        "Screening",
        best,
        shown=shown,
        summary=[
            *_summary(tally, ranked, space.size, bool(records.present)),
            f"The merit is {_merit(criteria)}. It ranks, and is not a probability.",
        ],
        notes=notes,
        tables={title: table for title, table in tables.items() if len(table)},
        flags=materials.FLAGS
        | {k: v for tool in tools for k, v in tool.flags.items()}
        | about.FLAGS,
        methods=_methods(criteria, space),
        citations=cite(*(key for tool in tools for key in tool.references)),
        card={
            "size": space.size,
            "kept": tally.kept,
            "dropped": dict(tally.dropped),
            "model_sha256": {judge.name: judge.sha256 for judge in criteria.judges},
        },
        inputs=inputs,
        columns=[*READING_COLUMNS, *number_columns(criteria.judges), *about.RECORD_COLUMNS],
    )
    return replace(result, figures=screen_figures(tally, ranked, front, result.column))


def _funnel(tally: Tally, size: int) -> pd.DataFrame:
    """How many formulas each filter removed, in the order in which they ran."""
    impossible = size - tally.kept - tally.dropped.total()
    removed = pd.Series({"Has a negative amount": impossible, **tally.dropped})
    funnel = pd.DataFrame({"removed": removed, "left": size - removed.cumsum()})
    return funnel.iloc[0 if impossible else 1 :].reset_index(names="filter")


def _ranking(criteria: Criteria) -> str:
    """What the rows are ordered by, in words."""
    if criteria.ranks_by_tc:
        return "Tc times the probability of superconducting"
    return f"{'lowest ' * criteria.ranked.low_is_best}{_in_a_sentence(criteria.ranked)}"


def _in_a_sentence(column: Column) -> str:
    """Its label, which keeps a capital only where that is a name's."""
    label = column.label
    return label if label.startswith(("Tc", "Bartel", "Gold")) else label[0].lower() + label[1:]


def _merit(criteria: Criteria) -> str:
    declared = {column.name: column for column in number_columns(criteria.judges)}
    scores = (declared[judge.tool.score] for judge in criteria.judges)
    return " times ".join(f"the {_in_a_sentence(column)}" for column in scores)


def _summary(tally: Tally, ranked: pd.DataFrame, size: int, marks_known: bool) -> list[str]:
    criteria, distinct = tally.criteria, tally.kept + tally.dropped.total() - tally.dropped[REPEAT]
    known = f", of which {tally.known:,} are known" if marks_known else ""
    lines = [f"{size:,} formulas make {distinct:,} compositions; {tally.kept:,} passed{known}."]
    for formula, value in ranked[["formula", criteria.rank_by]].head(1).dropna().to_numpy():
        lines.append(
            f"The best is {reduced(formula)}; {_in_a_sentence(criteria.ranked)}: {value:g}."
        )
    if any(name[1:] == "_from" for name in ranked):
        lines.append(
            "The list has the best of each host or series, and the range of its variables "
            f"that comes within {NEARLY_BEST:.0%} of that; `every_row=` lists them all."
        )
    if len(ranked) == criteria.most < tally.kept:
        lines.append(
            f"The ranking and its flags cover the best {len(ranked):,} by {_ranking(criteria)}."
        )
    if doubtful := int(ranked["doubtful"].sum()):
        lines.append(
            f"{doubtful:,} of its rows are flagged as doubtful, and rank after the others."
        )
    return lines


def _methods(criteria: Criteria, space: Space) -> str:
    """Enough to repeat the screen."""
    filters = [
        *([f"without {', '.join(criteria.excluded)}"] if criteria.excluded else []),
        *["that could be charge-balanced"] * criteria.charge_balanced,
        *["within the domain of every model"] * criteria.in_domain,
        *["with no Tc on record" if criteria.has_supercon else "not on record as made"]
        * criteria.new_only,
        *(f"with {name} of at least {bound:g}" for name, bound in criteria.minimum.items()),
        *(f"with {name} of at most {bound:g}" for name, bound in criteria.maximum.items()),
    ]
    merit = _merit(criteria)
    return " ".join(
        [
            f"{space.size:,} formulas ({'; '.join(space.described)}) were screened with lithoml "
            f"{__version__}, each distinct composition once.",
            *([f"Only compositions {', '.join(filters)} were kept."] if filters else []),
            f"They were ranked by {_ranking(criteria)}, where the merit is {merit}; guesses and "
            "chemically doubtful rows came last"
            + ("." if criteria.every_row else ", and the best of each host or series was listed."),
            *(judge.tool.method(judge.model, **judge.options) for judge in criteria.judges),
        ]
    )
