"""The Tc on record for a composition and its neighbours, to tell a prediction from a memory."""

import numpy as np
import pandas as pd

from lithoml.datasets.derived import Arrays
from lithoml.datasets.known import Listing, indexed, listing
from lithoml.learning.model.file import Model
from lithoml.report.columns import reduced
from lithoml.supercon.data import SUPERCON_SETS, supercon_measurements

_NUMBERS = ("Tc_known_K", "Tc_known_min", "Tc_known_max", "n_measured")


def tc_records(keys: np.ndarray, model: Model, fractions: np.ndarray | None) -> Arrays:
    """Return what SuperCon says, if it is on this machine. A user's own measurement wins."""
    found = dict.fromkeys(_NUMBERS, np.full(len(keys), np.nan))
    found["closest_known"] = np.full(len(keys), "")
    pressed = np.isin(keys, model.arrays["pressed_keys"])
    if public := listing(_superconductors, *SUPERCON_SETS):
        found |= {name: public.values(name, keys) for name in _NUMBERS}
        pressed |= public.values("under_pressure", keys, False)
        if fractions is not None:
            found["closest_known"] = public.closest(fractions)
    own = Listing({"keys": model.arrays["own_keys"], "Tc": model.arrays["own_tc"]})
    tc = own.values("Tc", keys)
    is_own = np.isfinite(tc)
    found |= {name: np.where(is_own, np.nan, found[name]) for name in _NUMBERS}
    return found | {
        "Tc_known_K": np.where(is_own, tc, found["Tc_known_K"]),
        "under_pressure": pressed & ~is_own & (keys != 0),
        "is_own": is_own,
    }


def _superconductors(*_names: str) -> Arrays:
    ambient, pressed = supercon_measurements()
    every = ambient + pressed
    merged, values = every.merged(), pd.Series(every.tc).groupby(every.keys)
    under_pressure = np.isin(merged.keys, pressed.keys)
    return indexed(
        merged.fractions,
        ~under_pressure,
        labels=map("{} ({:.3g} K)".format, map(reduced, merged.formulas), merged.tc),
        Tc_known_K=merged.tc,
        Tc_known_min=values.min(),
        Tc_known_max=values.max(),
        n_measured=values.size(),
        under_pressure=under_pressure,
    )
