"""The one table of published runs, and the published methods' own training rows."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from lithoml.thermo.assemblage import MAX_WATER, MELT, PHASES, Assemblage, has_fair_total
from lithoml.thermo.phases.naming import has_formula_of, silica
from lithoml.thermo.training.compilation.merge import find_runs, find_studies
from lithoml.thermo.training.compilation.sources import GAIA, JORGENSON, SHEETS, read_sheet
from lithoml.thermo.training.experiments import Experiments

MOST_KBAR = 30.0
CELSIUS = (650.0, 1700.0)
_LEAST_SILICA = 35.0


class Compilation(NamedTuple):
    """Every run once, with the files that hold each; and Jorgenson's rows as they stand."""

    runs: Experiments
    sources: np.ndarray
    jorgenson: Experiments


@cache
def compilation() -> Compilation:
    """Read every source, downloading it if need be, and merge them."""
    tables, parts = zip(*map(read_sheet, SHEETS), strict=True)
    rows, given = pd.concat(tables, ignore_index=True), Assemblage.joined(parts)
    # Most of GAIA's rows repeat one condition, and it names no studies: it only gives water.
    wanted = (rows["dataset"] != GAIA.dataset) | (given.water > 0)
    wanted &= rows["kbar"].between(0, MOST_KBAR) & rows["celsius"].round(3).between(*CELSIUS)
    rows, given = rows[wanted].reset_index(drop=True), given.take(wanted.to_numpy())
    sound = _sound(given)
    run = find_runs(rows, sound)
    study = find_studies(rows, run)

    def first(values: np.ndarray | pd.Series) -> np.ndarray:
        return pd.DataFrame(values).groupby(run).first().to_numpy()

    conditions = rows[["kbar", "celsius"]].to_numpy().round(4)
    runs = Experiments(
        Assemblage({tag: first(sound[tag]) for tag in PHASES}, first(sound.water)[:, 0]),
        first(conditions),
        study.to_numpy(str),
        first(rows["run"].where(rows["run"] != "")).astype(object)[:, 0],
        ((rows["dataset"] == "arcpl") & (sound.water > 0)).groupby(run).any().to_numpy(),
    )
    sources = rows["dataset"].groupby(run).unique().map(" ".join).to_numpy()
    kept = (runs.study != "") & np.any([runs.assemblage.has(tag) for tag in PHASES], axis=0)
    his = (rows["dataset"] == JORGENSON.dataset).to_numpy()
    jorgenson = Experiments(
        given.take(his, JORGENSON.phases),
        conditions[his],
        study[run[his]].to_numpy(str),
        rows["run"].to_numpy()[his],
        np.zeros(his.sum(), dtype=bool),
    )
    return Compilation(runs[kept], sources[kept], jorgenson)


def _sound(given: Assemblage) -> Assemblage:
    """Keep the analyses that have their phase's formula and a fair total.

    The files put pigeonite among the orthopyroxenes, and the reverse, so those change places.
    """
    phases = {}
    for tag in PHASES:
        phases[tag] = np.full_like(given[tag], np.nan)
        for listed_as in (*{"cpx": ["opx"], "opx": ["cpx"]}.get(tag, []), tag):
            analyses = given[listed_as]
            good = has_formula_of(tag, analyses) & has_fair_total(analyses, tag)
            if tag == MELT:
                good &= silica(analyses) >= _LEAST_SILICA
            phases[tag][good] = analyses[good]
    return Assemblage(phases, np.where(given.water <= MAX_WATER, given.water, np.nan))
