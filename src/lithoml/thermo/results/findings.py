"""All that a run found, in the form from which its words, tables and figures are made."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lithoml.report.flags import doubted
from lithoml.thermo.about import FLAGS, prefix_of
from lithoml.thermo.answers import Answered, Answerer
from lithoml.thermo.depth import Crust
from lithoml.thermo.estimate import THERMO
from lithoml.thermo.methods.saturation import INCLUSIONS, SATURATION
from lithoml.thermo.modes import MODES, Mode
from lithoml.thermo.results.rows import RowLabels
from lithoml.thermo.targets import P_AND_T, PRESSURE, TARGETS
from lithoml.tool.base import Answers

DEPTHS = ["depth_km", "depth_low", "depth_high"]
NUMBERS = [*P_AND_T, *DEPTHS, *(x for each in list(TARGETS.values())[2:] for x in each.columns)]
MODE_OF = MODES | {SATURATION: INCLUSIONS}
_LEADING_SHARE = 0.1
"""A mode with a pressure comes first if it has this share of the estimates."""
_STRAY_SHARE = 0.02
_STRAY_SPOTS = 5
"""A mode with fewer analyses, and under that share of the commonest's, is left out of the gist."""


@dataclass
class ThermoFindings:
    """The answers of one method, and those of others `beside` it.

    `by` are the columns that were averaged by, and `is_grouped` says that the user asked for the
    groups of `rows`.
    """

    answerer: Answerer
    answered: Answered
    beside: Mapping[str, Answers]
    rows: RowLabels
    crust: Crust
    by: Sequence[str]
    is_grouped: bool
    within: str | None
    phases: Iterable[str]
    contrasts: pd.DataFrame | None = None

    @cached_property
    def _written(self) -> dict[str, pd.DataFrame]:
        """The columns of each method that suits any row, with depths, and rounded."""
        written: dict[str, pd.DataFrame] = {}
        for method, each in {self.answerer.method: self.answered.answers, **self.beside}.items():
            columns = each.columns
            names = zip([*DEPTHS, "depth_sat_km"], [*PRESSURE.columns, "P_sat_kbar"], strict=True)
            columns.update({km: self.crust.km(columns[x]) for km, x in names if x in columns})
            if not written or not each.flags["no_estimate"].all():
                written[method] = THERMO.tabulate(each)
        return written

    @cached_property
    def columns(self) -> pd.DataFrame:
        """The result's own columns."""
        (_, table), *others = self._written.items()
        theirs = [each[[*P_AND_T, "flags"]].add_prefix(prefix_of(name)) for name, each in others]
        joined = pd.concat([table, *theirs], axis=1)
        return joined[[column.name for column in THERMO.columns if column.name in joined]]

    @cached_property
    def points(self) -> pd.DataFrame:
        """Every estimate, by the place of its row: each method's, and the saturation pressures.

        These last have the mode "saturation". `spots` counts the analyses behind an estimate. The
        first method comes first, and of its modes the commonest that gives a pressure.
        """
        stack = []
        for method, table in self._written.items():
            flags = self.beside.get(method, self.answered.answers).flags
            kept = table.reindex(columns=[*NUMBERS, "mode", "H2O_used"]).assign(
                method=method,
                spots=self.rows.before["n_analyses"] if self.by else 1,
                outside=flags["out_of_domain"],
                unlabelled=flags["no_label"],
                flagged=doubted(table["flags"], FLAGS),
            )
            stack.append(kept[kept[["P_kbar", "T_C"]].notna().any(axis=1)])
            if method not in self.beside and len(saturated := self.answered.saturated):
                pressures = saturated[PRESSURE.columns]
                inclusions = kept.loc[saturated.index].assign(mode=SATURATION, outside=False)
                inclusions[PRESSURE.columns] = pressures
                inclusions[DEPTHS] = self.crust.km(pressures.to_numpy())
                stack.insert(0, inclusions)
        points = pd.concat(stack).join(self.rows.labels[["name", "group"]])
        counts = points.groupby(["method", "mode"])["spots"].transform("sum").to_numpy()
        is_pressure = points["P_kbar"].notna().to_numpy() & (
            counts >= _LEADING_SHARE * counts.max(initial=0)
        )
        order = (
            pd.factorize(points["mode"])[0],
            -counts,
            ~is_pressure,
            pd.factorize(points["method"])[0],
        )
        return points.iloc[np.lexsort(order)]

    @cached_property
    def own(self) -> pd.DataFrame:
        """The points of the first method."""
        return _where(self.points, self.points["method"] == self.answerer.method)

    @cached_property
    def gist(self) -> pd.DataFrame:
        """The points that sum the run up: no stray mode, and where it can be helped, no row that
        is out of domain or lacks the label to be averaged by."""
        points = self.points
        if self.by:  # Of a sample's augites and its pigeonites, say, the commoner; and no strays.
            most = points.groupby(["method", "mode", "name", "group"])["spots"].transform("max")
            fewest = min(_STRAY_SPOTS, _STRAY_SHARE * most.max())
            points = _where(points, (points["spots"] == most) & (most >= fewest))
        for aside in ("unlabelled", "outside"):
            is_all = points.groupby(["method", "mode"])[aside].transform("all")
            points = _where(points, points[aside] == is_all)
        counts = points.groupby(["method", "mode"])["spots"].transform("sum")
        return _where(points, counts >= min(_STRAY_SPOTS, _STRAY_SHARE * counts.max()))

    @cached_property
    def phases_found(self) -> set[str]:
        """The names of the rows' phases."""
        return set(self.answered.answers.columns["phase"])

    @cached_property
    def methods(self) -> list[str]:
        """The methods that answered, or else the one that was asked for."""
        return list(self.points["method"].unique()) or [self.answerer.method]

    @property
    def key(self) -> str:
        """The column of `points` whose values the user asked to see side by side, or ""."""
        asked = {"method": len(self.methods) > 1, "name": self.by, "group": self.is_grouped}
        return next(filter(asked.get, asked), "")

    @cached_property
    def modes(self) -> list[Mode]:
        """The modes in which the first method answered, as it was trained in them."""
        trained = {mode.name: mode for mode in self.answerer.modes}
        return [trained[name] for name in self.own["mode"].unique() if name in trained]


def _where(points: pd.DataFrame, kept: pd.Series | np.ndarray) -> pd.DataFrame:
    """Return some points, without a copy if they are all."""
    return points if kept.all() else points[np.asarray(kept)]


def medians(points: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return the median estimate and interval of each group of points. No median pools modes."""
    groups = points.groupby(keys, sort=False)
    table = (
        groups[NUMBERS]
        .median()
        .assign(n_analyses=groups.size(), spots=groups["spots"].sum())
        .reset_index()
    )
    table.loc[table["mode"] == SATURATION, [x for x in NUMBERS if x[0] not in "Pd"]] = np.nan
    return table
