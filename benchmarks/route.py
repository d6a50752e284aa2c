"""Routes on the split of Kim, Jung and Schrier (2024), trained on its own part; and their speed."""

import json

import numpy as np
import pandas as pd
from measure import best_cpu_seconds, run_measured

import lithoml
from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.known import plain_fractions
from lithoml.progress import silent
from lithoml.route import fit
from lithoml.route.data import Syntheses
from lithoml.route.firing import charges_of
from lithoml.route.planning import Forecast, planned
from lithoml.route.reactions import solids

SPACE = "{Ca|Sr|Ba|Pb}{1-x}{La|Nd|Y|Bi|Na}{x}{Ti|Mn|Fe|Co|Nb}O3 (x = 0.01-1)"


def substances(names):
    """A set of precursors, however they are spelled."""
    return frozenset(composition_keys(plain_fractions(names)).tolist())


def published_split():
    """A target counts as a hit if any of its published sets is found."""
    split = json.loads(lithoml.fetch_dataset("recipes_benchmark").read_text(encoding="utf-8"))
    recipes = [(target, each) for target, sets in split["train"].items() for each in sets]
    table = pd.DataFrame(recipes, columns=["formula", "precursors"])
    # The file has no conditions, so the temperature is a placeholder and is not scored.
    table = table.assign(doi="", T_C=1000.0, gases=[set()] * len(table))
    model = fit.fit_forecasts(Syntheses.of(table), 0, silent)
    fractions = plain_fractions(split["test"])
    read = fractions.any(axis=1)
    rows, hits = fractions[read], np.zeros((len(fractions), 2))
    plans = planned(model, rows, charges_of(rows), Forecast.of(model, rows))
    published = list(split["test"].values())
    for row, (found, _) in zip(np.flatnonzero(read), plans, strict=True):
        right = [substances(solids(x)) in map(substances, published[row]) for x in found]
        hits[row] = any(right[:1]), any(right)
    first, five = hits.mean(axis=0)
    print(f"{len(hits):,} targets: first {first:.1%}, in the first five {five:.1%}")


def speed():
    """CPU time. The first run indexes the data sets, so the best of three counts."""
    seconds = min(run_measured("-m", "lithoml", "route", "BaTiO3").cpu for _ in range(3))
    print(f"One formula, as a command: {seconds:.2f} s")
    print(f"10,000 formulas: {best_cpu_seconds(lambda: lithoml.predict_route(SPACE), 1):.1f} s")


if __name__ == "__main__":
    published_split()
    speed()
