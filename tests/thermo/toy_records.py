"""Adds a phase, a mode and a target with one record each, and then trains and uses them."""

import numpy as np
import pandas as pd

from lithoml.thermo.modes import MODES, Mode
from lithoml.thermo.phases.records import PHASES, Phase
from lithoml.thermo.targets import TARGETS, TEMPERATURE, Quantity

if __name__ == "__main__":
    TARGETS["NNO"] = Quantity("NNO", "NNO_log", "Oxygen fugacity", "log units", 2, least_error=0.05)
    PHASES["sp"] = Phase("spinel", "spinel", "magnetite", ("TiO2", "Al2O3", "FeOt", "MgO"))
    MODES["sp"] = Mode(("sp",), "spinel", (TEMPERATURE, TARGETS["NNO"]))

    from lithoml import predict_thermo, train_thermo

    rng = np.random.default_rng(0)
    titania, magnesia = rng.uniform((4, 1), (16, 5), (90, 2)).T
    spinels = pd.DataFrame({"SiO2": 0.1, "TiO2": titania, "Al2O3": 3.0, "MgO": magnesia})
    spinels["FeOt"] = 92 - titania - magnesia
    runs = spinels.assign(P_kbar=2, T_C=800 + 50 * magnesia, NNO_log=4 - titania / 5)
    model = train_thermo(runs.assign(Study=list("abcdef") * 15), jobs=1).model
    found = predict_thermo(spinels, model=model).table
    assert set(found["mode"]) == {"sp"}
    assert (found["NNO_log"] - runs["NNO_log"]).abs().max() < 0.2
    assert (found["NNO_low"] < found["NNO_log"]).all()
    assert set(predict_thermo(spinels).table["flags"]) == {"no_estimate"}  # and is not damaged
