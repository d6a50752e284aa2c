"""The tables of a result."""

import numpy as np
import pandas as pd

from lithoml.report.display import ranged
from lithoml.thermo.about import SATURATION_COLUMNS
from lithoml.thermo.equilibrium import TESTS
from lithoml.thermo.estimate import THERMO
from lithoml.thermo.methods.saturation import MOST_KBAR, SATURATION
from lithoml.thermo.results.contrasts import clearest_first
from lithoml.thermo.results.findings import MODE_OF, ThermoFindings, medians
from lithoml.thermo.targets import P_AND_T, PRESSURE, TEMPERATURE, WATER

FEW_ROWS = 12
"""A table of so many analyses is shown row by row, and not as medians."""


def shown(findings: ThermoFindings, output: pd.DataFrame) -> list[str]:
    """Return the columns that matter most: a row's name, and then its answer."""
    columns = findings.columns
    names = [output.columns[place] for place in findings.rows.shown]
    kinds = ["phase"] if len(findings.phases_found) > 1 else []
    if any(len(mode.phases) > 1 for mode in findings.modes):
        kinds.append("mode")
    numbers = [*SATURATION_COLUMNS, "depth_sat_km", *P_AND_T, "depth_km", "H2O_wt"]
    return [*names, *(x for x in numbers if x in columns), *kinds, "reason", "flags"]


def pressure_text(row: pd.Series) -> str:
    """Write a pressure with its interval. One that is too deep to be known is only a bound."""
    if row["mode"] == SATURATION and row["P_kbar"] >= MOST_KBAR:
        return f"over {row['P_low']:.1f}"
    return ranged(*row[PRESSURE.columns])


def key_table(findings: ThermoFindings) -> pd.DataFrame | None:
    """Return one mode's contrasts, or the medians by `ThermoFindings.key`; None for a few rows."""
    if findings.contrasts is not None and len(findings.contrasts):
        table = clearest_first(findings.contrasts)
        table = table[table["mode"] == table["mode"].iloc[0]]
        return table.filter(regex="^(first|second|delta_)")
    points = findings.gist
    if points.empty or (len(findings.columns) <= FEW_ROWS and not findings.beside):
        return None
    titles = {"method": "Method", "name": " ".join(findings.by), "group": findings.rows.title}
    keys = [findings.key] if findings.key else []
    table = medians(points, ["mode", *keys])
    key = table[keys].replace("", "(no label)").rename(columns=titles)
    key["From"] = [MODE_OF[name].words for name in table["mode"]]
    key["n_analyses"] = table["spots"]
    key["P_kbar"] = [pressure_text(row) for _, row in table.iterrows()]
    is_bound = key["P_kbar"].str.startswith("over")
    key["depth_km"] = table["depth_km"].mask(is_bound).round(0 if table["P_kbar"].max() > 1 else 1)
    return key.join(table[[*TEMPERATURE.columns, *WATER.columns]])


def further(findings: ThermoFindings) -> dict[str, pd.DataFrame]:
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
        pairs = pairs.sort_values("crystal", kind="stable", ignore_index=True)
        table = pairs.reindex(columns=[*P_AND_T, "mode", *tests])
        table = table.round({each.name: each.decimals or 0 for each in THERMO.columns})
        table.insert(0, "melt", findings.answerer.melts.names[pairs["melt_row"]])
        table.insert(0, "crystal", findings.rows.labels["name"].to_numpy()[pairs["crystal"]])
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
