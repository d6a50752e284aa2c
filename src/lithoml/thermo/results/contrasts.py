"""Comparing groups like with like: on the inputs that both have, and on sound rows only."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from lithoml.errors import InputError, ModelFileError
from lithoml.thermo.answers import Answered, Answerer
from lithoml.thermo.assemblage import Assemblage
from lithoml.thermo.differences import contrast_terms, differences
from lithoml.thermo.inputs.spots import Spots
from lithoml.thermo.methods import METHODS
from lithoml.thermo.methods.saturation import INCLUSIONS, SATURATION
from lithoml.thermo.phases.records import MELT
from lithoml.thermo.targets import P_AND_T

MOST_COMPARED = 100
COLUMNS = [
    *("mode", "first", "second"),
    *("delta_P", "delta_P_low", "delta_P_high", "p_deeper"),
    *("delta_T", "delta_T_low", "delta_T_high", "p_hotter"),
    *("n_first", "n_second", "water_used"),
]
_UNSOUND = (
    *("no_estimate", "out_of_domain", "no_sodium", "marginal_total", "marginal_cations"),
    *("disequilibrium", "uncertain_phase"),
)
_PUBLISHED_CONTRAST = np.array([1.645, 0, 0, 0, 0, 2.8])
"""For a method with published errors: those of the two groups, as independent and normal."""


def contrasts(
    answerer: Answerer, spots: Spots, labels: pd.DataFrame, answered: Answered, groups: list[str]
) -> pd.DataFrame:
    """Compare each pair of the groups, once for each phase that both have.

    A pair is compared in the best mode in which most sound rows of both groups are answered, and
    with water only if most rows of both have it. Otherwise, water and partners are withheld.
    """
    if len(groups) > MOST_COMPARED:
        raise InputError(
            f"`compare=` names a column of {len(groups):,} groups, and the limit is "
            f"{MOST_COMPARED}. Pick some, as in Sample=A,B, or choose another column."
        )
    codes = pd.Index(groups).get_indexer(labels["compared"])
    tables = []
    for each, found in _with_fewer_inputs(answerer, spots, labels["sample"].to_numpy(), answered):
        rows = _sound_rows(found, codes)
        assemblage = Assemblage.of(**{**spots.assemblage.phases, MELT: found.melts})
        kinds = rows.groupby(["mode", "water_used", "code"])["code"].transform("size")
        usual = rows[2 * kinds >= rows.groupby(["phase", "code"])["code"].transform("size")]
        for _, alike in usual.groupby(["mode", "water_used"], sort=False):
            if alike["code"].nunique() > 1:
                tables.append(_compared(alike, assemblage, each, np.array(groups, dtype=object)))
        if (rows.groupby("phase")[["mode", "water_used"]].nunique() <= 1).all(axis=None):
            break
    if not tables:
        return pd.DataFrame(columns=COLUMNS)
    table = pd.concat(tables).drop_duplicates(["phase", "first", "second"], ignore_index=True)
    return table.reindex(columns=COLUMNS)


def _with_fewer_inputs(
    answerer: Answerer, spots: Spots, sample: np.ndarray, answered: Answered
) -> Iterator[tuple[Answerer, Answered]]:
    yield answerer, answered
    alone = replace(answerer, modes=[m for m in answerer.modes if len(m.phases) == 1], melts=None)
    for each in (replace(answerer, uses_water=False), alone, replace(alone, uses_water=False)):
        yield each, each.answer(spots, sample)


def _sound_rows(found: Answered, codes: np.ndarray) -> pd.DataFrame:
    """Return the estimates to compare, by the place of their rows, those with a pressure first."""
    columns = found.answers.columns
    flags = found.answers.flags
    rows = pd.DataFrame({name: columns[name] for name in (*P_AND_T, "mode", "phase")})
    rows = rows.assign(code=codes, water_used=np.isfinite(columns.get("H2O_used", np.nan)))
    if not flags["no_label"].all():
        rows.loc[flags["no_label"], "code"] = -1
    inclusions = found.saturated.assign(mode=SATURATION, phase=SATURATION, water_used=True)
    is_sound = ~np.any([flags[code] for code in _UNSOUND], axis=0) & (rows["mode"] != "")
    inclusions = inclusions[~flags["deeper_than"][inclusions.index.to_numpy(int)]]
    rows = pd.concat([rows[is_sound], inclusions.join(rows["code"])])
    rows = rows[rows["code"] >= 0]
    counts = rows["mode"].map(rows["mode"].value_counts()).to_numpy()
    return rows.iloc[np.lexsort((-counts, rows["P_kbar"].isna()))].reset_index(names="row")


def _compared(
    rows: pd.DataFrame, assemblage: Assemblage, answerer: Answerer, groups: np.ndarray
) -> pd.DataFrame:
    """Compare the groups of rows that are all of one mode."""
    name = rows["mode"].iloc[0]
    if name == SATURATION:
        mode = INCLUSIONS
        arrays = answerer.model.saturation[0].fitted.arrays
    else:
        mode = next(each for each in answerer.modes if each.name == name)
        arrays = answerer.arrays(mode)
    if "feature_sd" not in arrays and not METHODS[answerer.method].errors(mode):
        raise ModelFileError(
            "This model was trained before differences were calibrated, so `compare=` cannot "
            "use it. Train it again."
        )
    analyses = assemblage.take(rows["row"].to_numpy(), mode.phases).without(answerer.model.without)
    z = mode.features(analyses) / arrays.get("feature_sd", 1)
    present, codes, sizes = np.unique(rows["code"], return_inverse=True, return_counts=True)
    pairs = np.array(list(combinations(range(len(present)), 2)))
    table = pd.DataFrame(groups[present][pairs], columns=["first", "second"])
    table[["n_first", "n_second"]] = sizes[pairs]
    for target in (each for each in mode.targets if each.more):
        contrast = arrays.get(f"contrast_{target.name}", _PUBLISHED_CONTRAST)
        delta, half, chance = differences(*contrast_terms(rows, z, codes, pairs, target), contrast)
        for end, x in {"": delta, "_low": delta - half, "_high": delta + half}.items():
            table[f"delta_{target.name}{end}"] = x.round(target.decimals) + 0.0
        table[f"p_{target.more}"] = chance.clip(0.01, 0.99).round(2)
    return table.assign(**rows.iloc[0][["mode", "phase", "water_used"]])


def clearest_first(table: pd.DataFrame) -> pd.DataFrame:
    """Order contrasts to be read, and add each one's size in half-widths, as `P` and `T`.

    Cores against rims come first, since that is what a column that holds them is compared for.
    """
    sizes = {
        name: table[f"delta_{name}"].abs() / (table[f"delta_{name}_high"] - table[f"delta_{name}"])
        for name in "PT"
    }
    table = table.assign(**sizes)
    zones = table[["first", "second"]].map(lambda label: label.casefold().removesuffix("s"))
    is_zoning = zones.isin(["core", "rim"]).all(axis=1)
    order = (-table[["P", "T"]].max(axis=1), pd.factorize(table["mode"])[0], ~is_zoning)
    return table.iloc[np.lexsort(order)]
