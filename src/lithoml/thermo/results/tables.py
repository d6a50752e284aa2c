"""The tables of a result."""

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import FORMULAS, PROBE_OXIDES
from lithoml.report.display import ranged
from lithoml.thermo.about import SATURATION_COLUMNS
from lithoml.thermo.answers import Answered
from lithoml.thermo.equilibrium import TESTS
from lithoml.thermo.estimate import THERMO
from lithoml.thermo.methods.saturation import MOST_KBAR, SATURATION
from lithoml.thermo.phases.formulae import formula_table
from lithoml.thermo.phases.naming import GROUP_OF
from lithoml.thermo.phases.records import GLASS
from lithoml.thermo.results.contrasts import clearest_first
from lithoml.thermo.results.findings import MODE_OF, Findings, medians
from lithoml.thermo.results.rows import RowLabels
from lithoml.thermo.targets import P_AND_T, PRESSURE, TEMPERATURE, WATER

FEW_ROWS = 6
"""A table of so many analyses is shown row by row, and not as medians."""
_TYPICAL_SPOTS = 2
_MOST_REPRESENTED = 30
"""Of the pairs of a phase and a group, the largest so many are represented."""


def shown(findings: Findings, output: pd.DataFrame) -> list[str]:
    """Return the columns that matter most: a row's name, and then its answer."""
    columns = findings.columns
    names = [output.columns[place] for place in findings.rows.shown]
    kinds = [name for name in ("phase", "mode") if len(set(columns[name]) - {""}) > 1]
    numbers = [*SATURATION_COLUMNS, "depth_sat_km", *P_AND_T, "depth_km", "H2O_wt"]
    return [*names, *(x for x in numbers if x in columns), *kinds, "reason", "flags"]


def pressure_text(row: pd.Series) -> str:
    """Write a pressure with its interval. One that is too deep to be known is only a bound."""
    if row["mode"] == SATURATION and row["P_kbar"] >= MOST_KBAR:
        return f"over {row['P_low']:.1f}"
    return ranged(*row[PRESSURE.columns])


def key_table(findings: Findings) -> pd.DataFrame | None:
    """Return the contrasts, or the medians by method, sample or group; None for a few rows."""
    if findings.contrasts is not None and len(findings.contrasts):
        table = clearest_first(findings.contrasts)
        kept = table.filter(regex="^(first|second|delta_)")
        kept.insert(2, "From", [MODE_OF[name].words for name in table["mode"]])
        return kept
    points = findings.gist
    is_beside = len(findings.methods) > 1
    if points.empty or (len(findings.columns) <= FEW_ROWS and not is_beside):
        return None
    labels = {}
    if is_beside:
        labels = {"method": "Method"}
    elif findings.by:
        labels = {"name": " ".join(findings.by)}
    elif findings.is_grouped:
        labels = {"group": findings.rows.title}
    table = medians(points, ["mode", *labels])
    if "name" in labels:
        table["n_analyses"] = points.groupby(["mode", "name"], sort=False)["spots"].sum().to_numpy()
    key = table[list(labels)].replace("", "(no label)").rename(columns=labels)
    key["From"] = [MODE_OF[name].words for name in table["mode"]]
    key["n_analyses"] = table["n_analyses"]
    key["P_kbar"] = [pressure_text(row) for _, row in table.iterrows()]
    is_bound = key["P_kbar"].str.startswith("over")
    key["depth_km"] = table["depth_km"].mask(is_bound).round(0 if table["P_kbar"].max() > 1 else 1)
    return key.join(table[[*TEMPERATURE.columns, *WATER.columns]])


def further(findings: Findings) -> dict[str, pd.DataFrame]:
    """Return the medians of each group and method, the contrasts and the matched pairs."""
    tables = {}
    by_group = _by_group(findings.own, ["mode", "group", "outside"])
    if len(by_group) > 1 and (len(by_group) < len(findings.own) or not findings.by):
        tables["By group"] = by_group
    if len(findings.methods) > 1:
        tables["Methods"] = _by_group(findings.points, ["mode", "group", "outside", "method"])
    if findings.contrasts is not None:
        tables["Contrasts"] = findings.contrasts
    if findings.answerer.melts is not None and len(pairs := findings.answered.pairs):
        tests = [name for name in ("H2O_wt", *(t.column for t in TESTS.values())) if name in pairs]
        order = np.argsort(pairs["crystal"].to_numpy(), kind="stable")
        columns = {
            "crystal": findings.rows.labels["name"].to_numpy()[pairs["crystal"]],
            "melt": findings.answerer.melts.names[pairs["melt_row"]],
        }
        declared = {column.name: column for column in THERMO.columns}
        table = pd.DataFrame({name: names[order] for name, names in columns.items()}, dtype=object)
        for name in (*P_AND_T, "mode", *tests):
            table[name] = (
                declared[name].typed(pairs[name].to_numpy()[order]) if name in pairs else np.nan
            )
        tables["Matched pairs"] = table
    return tables


def _by_group(points: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    table = medians(points, keys).round(2).rename(columns={"outside": "out_of_domain"})
    together = table.groupby(["mode", "group", "out_of_domain"], sort=False).ngroup()
    water = WATER.columns if table["H2O_wt"].notna().any() else []
    order = [
        *keys[3:],
        "group",
        "n_analyses",
        *P_AND_T,
        "depth_km",
        "mode",
        "out_of_domain",
        *water,
    ]
    return table.iloc[np.argsort(together, kind="stable")][order].reset_index(drop=True)


def of_minerals(singles: Answered, rows: RowLabels) -> dict[str, pd.DataFrame]:
    """Return each analysis's formula, and typical analyses as a journal prints them."""
    flags = singles.answers.flags
    spots = rows.labels[["name", "group"]].assign(phase=singles.answers.columns["phase"])
    spots = spots[~flags["missing_oxide"] & ~flags["bad_total"]]
    groups = spots["phase"].map(GROUP_OF).fillna(spots["phase"])
    spots = spots[groups.isin(FORMULAS)]
    if spots.empty:
        return {}
    pieces = [
        formula_table(singles.analyses[each.index], str(group)).set_axis(each.index)
        for group, each in spots.groupby(groups)
        if group != GLASS
    ]
    formulae = pd.concat(pieces).sort_index() if pieces else pd.DataFrame()
    formulae = formulae.rename(columns={"name": "mineral"}).dropna(axis=1, how="all")
    is_doubtful = np.any([flags[x] for x in ("marginal_total", "marginal_cations")], axis=0)
    typical = _typical(spots, singles.analyses, is_doubtful)
    oxides = pd.DataFrame(singles.analyses[typical], typical, PROBE_OXIDES)
    oxides = oxides.assign(Total=oxides.sum(axis=1)).round(2)
    printed = spots.loc[typical, ["phase", "group"]].replace("", np.nan).join([oxides, formulae])
    printed = printed.dropna(axis=1, how="all").astype(object).T
    names = spots.loc[typical, "name"]
    printed.columns = names.where(
        ~names.duplicated(), names + " (" + (typical + 1).astype(str) + ")"
    )
    tables = {
        "Representative analyses": printed.reset_index(names="Analysis").rename_axis(columns=None)
    }
    if pieces:
        named = spots.loc[formulae.index, ["name", "phase"]].rename(columns={"name": "analysis"})
        tables["Formulae"] = named.join(formulae).reset_index(drop=True)
    return tables


def _typical(spots: pd.DataFrame, analyses: np.ndarray, is_doubtful: np.ndarray) -> np.ndarray:
    """Return the rows nearest to the median of their phase and group, sound ones first."""
    sets = sorted(spots.groupby(["phase", "group"]).groups.values(), key=len, reverse=True)
    chosen = []
    for rows in map(np.array, sets[:_MOST_REPRESENTED]):
        roots = np.sqrt(np.nan_to_num(analyses[rows]))
        distance = np.abs(roots - np.median(roots, axis=0)).sum(axis=1)
        chosen += list(rows[np.lexsort((distance, is_doubtful[rows]))[:_TYPICAL_SPOTS]])
    return spots.loc[sorted(chosen)].sort_values("phase", kind="stable").index.to_numpy()
