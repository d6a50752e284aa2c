"""SuperCon's records of a composition and of its neighbours, to tell a prediction from a memory."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.chemistry.composition import nearest_rows
from lithoml.chemistry.elements import SYMBOLS
from lithoml.datasets.derived import Arrays, remembered
from lithoml.datasets.download import local_dataset
from lithoml.report.columns import reduced
from lithoml.supercon.data import SUPERCON_SETS, supercon_measurements
from lithoml.tool.card import dataset_hashes

SHOWN = 3


@dataclass(frozen=True, eq=False)
class Records:
    """The compositions that have a Tc on record, in the order of their keys."""

    stored: Arrays

    def look_up(self, keys: np.ndarray) -> Arrays:
        """For each key: the well-made Tc, the range and count of values, and `under_pressure`."""
        places = np.searchsorted(self.stored["keys"], keys).clip(max=len(self.stored["keys"]) - 1)
        found = self.stored["keys"][places] == keys
        names = ("Tc_known_K", "Tc_known_min", "Tc_known_max", "n_measured")
        columns = {name: np.where(found, self.stored[name][places], np.nan) for name in names}
        return columns | {"under_pressure": found & self.stored["under_pressure"][places]}

    def closest(self, fractions: np.ndarray) -> np.ndarray:
        """For each row, the nearest superconductors at ambient pressure, nearest first."""
        formulas, tc = self.stored["formulas"], self.stored["Tc_known_K"]

        @cache
        def named(row: int) -> str:
            return f"{reduced(formulas[row].decode())} ({tc[row]:.3g} K)"

        nearest = nearest_rows(fractions, self._ambient_fractions, SHOWN).tolist()
        return np.array(["; ".join(named(x) for x in rows if x >= 0) for rows in nearest], object)

    @cached_property
    def _ambient_fractions(self) -> np.ndarray:
        matrix = np.zeros((len(self.stored["keys"]), len(SYMBOLS)), np.float32, order="F")
        matrix[self.stored["rows"], self.stored["elements"]] = self.stored["shares"]
        return matrix


def supercon_records() -> Records | None:
    """The records, if both SuperCon files are on this machine. Never downloads."""
    paths = tuple(map(local_dataset, SUPERCON_SETS))
    return _records(paths) if all(paths) else None


@cache
def _records(_paths: tuple[Path, ...]) -> Records:
    return Records(remembered("supercon", dataset_hashes(SUPERCON_SETS), _summarised))


def _summarised() -> Arrays:
    ambient, pressed = supercon_measurements()
    every = ambient + pressed
    merged, values = every.merged(), pd.Series(every.tc).groupby(every.keys)
    under_pressure = np.isin(merged.keys, pressed.keys)
    rows, elements = (merged.fractions * ~under_pressure[:, None]).nonzero()
    return {
        "keys": merged.keys,
        "formulas": np.char.encode(merged.formulas.astype(str)),
        "Tc_known_K": merged.tc,
        "Tc_known_min": values.min().to_numpy(),
        "Tc_known_max": values.max().to_numpy(),
        "n_measured": values.size().to_numpy(),
        "under_pressure": under_pressure,
        "rows": rows.astype(np.int32),
        "elements": elements.astype(np.uint8),
        "shares": merged.fractions[rows, elements].astype(np.float32),
    }
