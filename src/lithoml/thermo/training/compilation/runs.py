"""The one table of published runs, and the published methods' own training rows."""

from functools import cache

import numpy as np
import pandas as pd

from lithoml.thermo.assemblage import MAX_WATER, Assemblage
from lithoml.thermo.phases.naming import has_formula_of, silica
from lithoml.thermo.phases.records import MELT, PHASES, totals_within
from lithoml.thermo.training.compilation.merge import find_runs, find_studies
from lithoml.thermo.training.compilation.sources import GAIA, JORGENSON, PLUTONS, SHEETS, read_sheet
from lithoml.thermo.training.experiments import Experiments, TrainingData

MOST_KBAR = 30.0
CELSIUS = (650.0, 1700.0)
_LEAST_SILICA = 35.0


@cache
def published() -> TrainingData:
    """Return every run once, and Jorgenson's rows as they stand.

    The files are downloaded if need be. The fact `held_in` names the files that hold a run.
    """
    tables, parts = zip(*map(read_sheet, SHEETS), strict=True)
    rows = pd.concat(tables, ignore_index=True)
    given = Assemblage.joined(parts)
    # Most of GAIA's rows repeat one condition, and it names no studies: it only gives water.
    wanted = (rows["dataset"] != GAIA.dataset) | (given.water > 0)
    wanted &= ~rows["study"].isin(PLUTONS)
    wanted &= rows["P"].between(0, MOST_KBAR) & rows["T"].round(3).between(*CELSIUS)
    rows = rows[wanted].reset_index(drop=True)
    given = given.take(wanted.to_numpy())
    sound = _sound(given)
    run = find_runs(rows, sound)
    facts = (
        rows[["P", "T"]]
        .round(4)
        .assign(
            study=find_studies(rows, run)[run].to_numpy(), run=rows["run"].where(rows["run"] != "")
        )
    )
    by_run = facts.groupby(run).first()
    by_run["wet_arc"] = ((rows["dataset"] == "arcpl") & (sound.water > 0)).groupby(run).any()
    by_run["held_in"] = rows["dataset"].groupby(run).unique().map(" ".join)

    def first(values: np.ndarray) -> np.ndarray:
        return pd.DataFrame(values).groupby(run).first().to_numpy()

    phases = {tag: first(analyses) for tag, analyses in sound.phases.items()}
    runs = Experiments(Assemblage(phases, first(sound.water)[:, 0]), by_run)
    kept = (runs.study != "") & np.any([runs.assemblage.has(tag) for tag in phases], axis=0)
    as_listed = Experiments(given.take(slice(None), JORGENSON.phases), facts)
    return TrainingData(runs[kept], as_listed[(rows["dataset"] == JORGENSON.dataset).to_numpy()])


def _sound(given: Assemblage) -> Assemblage:
    """Keep the analyses that have their phase's formula and a fair total.

    The files put pigeonite among the orthopyroxenes, and the reverse, so those change places.
    """
    phases = {}
    for tag in given.phases:
        phases[tag] = np.full_like(given[tag], np.nan)
        for listed_as in (*{"cpx": ["opx"], "opx": ["cpx"]}.get(tag, []), tag):
            analyses = given[listed_as]
            good = has_formula_of(tag, analyses) & totals_within(analyses, PHASES[tag].fair_total)
            if tag == MELT:
                good &= silica(analyses) >= _LEAST_SILICA
            phases[tag][good] = analyses[good]
    return Assemblage(phases, np.where(given.water <= MAX_WATER, given.water, np.nan))
