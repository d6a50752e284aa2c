"""The tables that sum a result up. None pools modes, or mixes in the rows out of domain."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from lithoml.errors import InputError, ModelFileError
from lithoml.thermo.answers import ESTIMATES, P_AND_T
from lithoml.thermo.assemblage import MODES, Assemblage
from lithoml.thermo.methods import METHODS
from lithoml.thermo.phases.features import features
from lithoml.thermo.results.contrasts import differences, grouped
from lithoml.thermo.thermobarometer import Thermobarometer

NO_LABEL = "(no label)"
MOST_COMPARED = 100
CONTRASTS = {"P": ("deeper", 2), "T": ("hotter", 1)}
"""For each target that is compared, the word for more of it, and its decimals."""
CONTRAST_COLUMNS = [
    *("mode", "first", "second"),
    *("delta_P", "delta_P_low", "delta_P_high", "p_deeper"),
    *("delta_T", "delta_T_low", "delta_T_high", "p_hotter"),
    *("n_first", "n_second", "out_of_domain"),
]


def by_mode(points: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each mode's rows, the mode with most of them first."""
    for mode in points["mode"].value_counts().index:
        yield mode, points[points["mode"] == mode]


def medians(points: pd.DataFrame) -> pd.DataFrame:
    """Return the median estimate and interval for each mode, group and side of the domain."""
    numbers = [name for name in (*P_AND_T, "depth_km") if name in points]
    water = [name for name in ESTIMATES["H2O"] if name in points and points[name].notna().any()]
    ordered = pd.concat([rows.sort_values(["order", "outside"]) for _, rows in by_mode(points)])
    groups = ordered.groupby(["mode", "group", "outside"], sort=False)
    table = groups[numbers + water].median().round(1).assign(n_analyses=groups.size()).reset_index()
    table = table.rename(columns={"outside": "out_of_domain"})
    return table[["group", "n_analyses", *numbers, "mode", "out_of_domain", *water]]


def side_by_side(points: pd.DataFrame, lead: str) -> pd.DataFrame:
    """Return each method's estimates of the same clinopyroxenes, one under another."""
    shared = points[points["mode"].isin(METHODS["forest"].modes)]
    pieces = []
    for method in METHODS:
        names = {(name if method == lead else f"{method}_{name}"): name for name in P_AND_T}
        if set(names) <= set(shared):
            kept = shared[["mode", "group", "order", "outside", *names]].rename(columns=names)
            pieces.append(kept.dropna(subset="T_C").assign(method=method))
    return pd.concat(pieces)


def method_medians(stacked: pd.DataFrame) -> pd.DataFrame:
    """Return the table of `side_by_side` summed up, with the methods of one group together."""
    tables = [
        medians(rows).assign(method=method)
        for method, rows in stacked.groupby("method", sort=False)
    ]
    table = pd.concat(tables, ignore_index=True)
    together = table.groupby(["mode", "group", "out_of_domain"], sort=False).ngroup()
    table = table.iloc[np.argsort(together, kind="stable")].reset_index(drop=True)
    return table[["method", *table.columns.drop("method")]]


def contrasts(
    points: pd.DataFrame, assemblage: Assemblage, thermobarometers: dict[str, Thermobarometer]
) -> pd.DataFrame:
    """Compare each pair of the groups in the column `compared`, within each mode.

    A group stands for its rows inside the domain; or, if it has none, for those outside.
    """
    labelled = points[points["compared"] != ""]
    if (count := labelled["compared"].nunique()) > MOST_COMPARED:
        raise InputError(
            f"`compare=` names a column of {count:,} groups, and the limit is {MOST_COMPARED}. "
            "Choose one that tells cores from rims, say, or one sample from another."
        )
    tables = [pd.DataFrame(columns=CONTRAST_COLUMNS).iloc[:0]]
    order = pd.Index(labelled["compared"].unique())
    for mode, rows in by_mode(labelled):
        rows = rows[rows["outside"] == rows.groupby("compared")["outside"].transform("all")]
        rows = rows.iloc[np.argsort(order.get_indexer(rows["compared"]), kind="stable")]
        if rows["compared"].nunique() > 1:
            tables.append(_within_mode(rows, assemblage, thermobarometers[mode]))
    table = pd.concat(tables[1:] or tables, ignore_index=True)
    return table.reindex(columns=CONTRAST_COLUMNS)


def _within_mode(
    rows: pd.DataFrame, assemblage: Assemblage, thermobarometer: Thermobarometer
) -> pd.DataFrame:
    arrays, mode = thermobarometer.fitted.arrays, MODES[rows["mode"].iloc[0]]
    if "contrast" not in arrays:
        raise ModelFileError(
            "This model was trained before differences were calibrated, so `compare=` cannot "
            "use it. Train it again."
        )
    analyses = assemblage.take(rows.index.to_numpy(), mode.phases).without(thermobarometer.without)
    codes, names = pd.factorize(rows["compared"])
    value, high = (rows[[ESTIMATES[t][i] for t in "PT"]].to_numpy(float) for i in (0, 2))
    groups = grouped(codes, value, high, features(analyses, mode) / arrays["feature_sd"])
    pairs = np.array(list(combinations(range(len(names)), 2)))
    outside = rows["outside"].groupby(codes).all().to_numpy()
    table = {
        "mode": mode.name,
        **dict(zip(("first", "second"), np.asarray(names)[pairs].T, strict=True)),
        **dict(zip(("n_first", "n_second"), groups.size[pairs].T, strict=True)),
        "out_of_domain": outside[pairs].any(axis=1),
    }
    for target, (name, (word, decimals)) in enumerate(CONTRASTS.items()):
        if target in mode.targets:
            delta, half, chance = differences(groups, pairs, target, arrays)
            ends = {"": delta, "_low": delta - half, "_high": delta + half}
            table |= {f"delta_{name}{end}": x.round(decimals) + 0.0 for end, x in ends.items()}
            table[f"p_{word}"] = chance.clip(0.01, 0.99).round(2)
    return pd.DataFrame(table)
