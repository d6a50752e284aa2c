"""`lithoml assess`: several tools' answers for the same compounds, side by side."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from lithoml.io.materials import Inputs
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.options import PLOT, Listed, Plots, takes
from lithoml.progress import Progress, silent
from lithoml.report.flags import join_flags, split_flags
from lithoml.report.result import Result
from lithoml.screening import options
from lithoml.screening.judges import flag_meanings, one_flag_each, questions
from lithoml.screening.tools import ASSESSED
from lithoml.tool.recipe import ModelSource

EXAMPLE = ("MgB2", "YBa2Cu3O7", "SrTiO3", "CsPbI3", "BaZrS3", "KAlO3", "Ba0.6K0.4BiO3")


@takes(*options.ASSESS, PLOT)
def assess(
    inputs: Inputs,
    tools: Listed = ASSESSED,
    *,
    step: float = 0.01,
    column: str | None = None,
    models: ModelSource | Iterable[ModelSource] = (),
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
    **given: Any,
) -> Result:
    """Ask several materials tools about the same compounds, and join their answers.

    Unlike `screen`, it keeps every input row, in order, with all the columns of each tool.

    Parameters
    ----------
    inputs : str, path, DataFrame, object or a list of them
        Formulas, templates, tables, structure files, Materials Project ids, dicts of amounts, or
        objects of pymatgen and ASE.
    reading : ReadOptions, optional
        Corrections to the reading of a table.
    progress : callable, optional
        Called with the task, the steps done and the steps in all.
    **given
        The options of the chosen tools, such as `prior`.

    Examples
    --------
    >>> row = assess("SrTiO3", "synth,perovskite").table.iloc[0]
    >>> bool(row["makeable"]), row["B_site"]
    (True, 'Ti')
    """
    asked = sorted(questions(tools, models, given), key=lambda each: not each.tool.is_general)  # type: ignore[arg-type]
    chosen = [each.tool for each in asked]
    reader = max(chosen, key=lambda tool: tool.uses_structures)
    materials = reader.read(inputs, column, step, reading, progress)
    results = {x.tool.name: x.tool.run(materials, x.source, progress, **x.options) for x in asked}

    def gathered(field: str) -> list[Any]:
        return [each for result in results.values() for each in getattr(result, field)]

    # Each tool's own columns start after `composition`; the input's may bear the same names.
    answers = [x.table.iloc[:, list(x.table).index("composition") + 1 :] for x in results.values()]
    answers = [each.reset_index(drop=True) for each in answers]
    flags = split_flags(map(";".join, zip(*(each["flags"] for each in answers), strict=True)))
    joined = pd.DataFrame(index=answers[0].index)
    for tool, columns in zip(results, answers, strict=True):
        for name, values in columns.drop(columns="flags").items():
            is_taken = name in joined and not joined[name].equals(values)
            joined[f"{tool}_{name}" if is_taken else name] = values
    table = materials.beside(
        joined.assign(flags=join_flags(len(joined), one_flag_each(flags, chosen)))
    )
    brief = [name for tool in chosen for name in tool.brief if name in table]
    return Result(
        "Compounds assessed",
        table,
        shown=[*materials.naming_columns(table), *brief, "flags"],
        answer=[line for result in results.values() for line in result.answer[:1]][:3],
        summary=gathered("summary"),
        doubts=list(dict.fromkeys(gathered("doubts"))),
        notes=gathered("notes"),
        tables={title: x for result in results.values() for title, x in result.tables.items()},
        figures=[
            replace(figure, name=f"{name}_{figure.name}")
            for name, result in results.items()
            for figure in result.figures
        ],
        flags=flag_meanings(chosen),
        methods=" ".join(x.methods for x in results.values()),
        citations=sorted(gathered("citations")),
        card={name: x.card for name, x in results.items()},
        inputs=list(dict.fromkeys(gathered("inputs"))),
        own_model=" and ".join(filter(None, (x.own_model for x in results.values()))),
        columns=gathered("columns"),
    ).with_plots(plot)
