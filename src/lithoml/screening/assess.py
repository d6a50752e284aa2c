"""`lithoml assess`: several tools' answers for the same compounds, side by side."""

from collections.abc import Callable, Iterable
from functools import partial

import pandas as pd

from lithoml.io.materials import Inputs
from lithoml.io.read_options import DEFAULT_READING, ReadOptions
from lithoml.options import PLOT, Listed, Plots, takes
from lithoml.perovskite import predict as perovskite
from lithoml.progress import Progress, silent
from lithoml.report.flags import join_flags, split_flags
from lithoml.report.result import Figure, Result
from lithoml.screening import options
from lithoml.screening.judges import chosen_tools, one_flag_each, own_models
from lithoml.supercon import predict as supercon
from lithoml.synth import predict as synth
from lithoml.tool.materials import READING_COLUMNS
from lithoml.tool.recipe import ModelSource

EXAMPLE = ("MgB2", "YBa2Cu3O7", "SrTiO3", "CsPbI3", "BaZrS3", "KAlO3", "Ba0.6K0.4BiO3")
_SHOWN = (
    *("formula", "composition", "makeable", "score", "score_structure", "known_from"),
    *("superconductor", "p_superconductor", "Tc_K", "Tc_low", "Tc_high", "basis", "Tc_known_K"),
    *("is_perovskite", "family", "p_perovskite", "reason", "flags"),
)


@takes(*options.ASSESS, PLOT)
def assess(
    inputs: Inputs,
    tools: Listed = ("supercon", "synth", "perovskite"),
    *,
    step: float = 0.01,
    method: str = "ensemble",
    prior: float | None = None,
    network: str = "B",
    column: str | None = None,
    models: ModelSource | Iterable[ModelSource] = (),
    plot: Plots = (),
    reading: ReadOptions = DEFAULT_READING,
    progress: Progress = silent,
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

    Examples
    --------
    >>> row = assess("SrTiO3", "synth,perovskite").table.iloc[0]
    >>> bool(row["makeable"]), row["B_site"]
    (True, 'Ti')
    """
    chosen = chosen_tools(tools)
    own = own_models(chosen, models)  # type: ignore[arg-type]
    opened = {tool.name: tool.recipe.open(own.get(tool.name)) for tool in chosen}
    reader = max(chosen, key=lambda tool: tool.uses_structures)
    materials = reader.read(inputs, column, step, reading, progress)
    askers: dict[str, Callable[..., Result]] = {
        "synth": synth.assess,
        "supercon": partial(supercon.assess, method=method, prior=prior),
        "perovskite": partial(perovskite.assess, network=network),
    }
    results = {
        x: ask(materials, opened[x], own.get(x), progress)
        for x, ask in askers.items()
        if x in opened
    }
    # Each tool's own columns start after `composition`; the input's may bear the same names.
    answers = [x.table.iloc[:, list(x.table).index("composition") + 1 :] for x in results.values()]
    answers = [each.reset_index(drop=True) for each in answers]
    flags = split_flags(map(";".join, zip(*(each["flags"] for each in answers), strict=True)))
    joined = pd.concat([each.drop(columns="flags") for each in answers], axis=1)
    table = materials.beside(
        joined.assign(flags=join_flags(len(joined), one_flag_each(flags, chosen)))
    )
    shown = [
        x
        for x in _SHOWN
        if x in table and (x in ("formula", "flags") or table[x].replace("", None).count())
    ]
    return Result(
        "Compounds assessed",
        table,
        shown=[*materials.naming_columns(table), *shown],
        summary=[f"{x.title}: {' '.join(x.summary)}" for x in results.values()],
        notes=list(dict.fromkeys(note for x in results.values() for note in x.notes)),
        figures=[
            Figure(f"{name}_{figure.name}", figure.caption, figure.draw, figure.size)
            for name, result in results.items()
            for figure in result.figures
        ],
        flags={code: words for x in results.values() for code, words in x.flags.items()}
        | {"out_of_domain": "far from the training data of a tool, whose answer is then a guess"},
        methods=" ".join(x.methods for x in results.values()),
        citations=sorted(text for x in results.values() for text in x.citations),
        card={name: x.card for name, x in results.items()},
        inputs=list(dict.fromkeys(path for x in results.values() for path in x.inputs)),
        columns=[*READING_COLUMNS, *(column for tool in chosen for column in tool.columns)],
    ).with_plots(plot)
