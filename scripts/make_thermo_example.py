"""Write the synthetic example of `lithoml thermo`: three made-up populations of augite.

Crystals are mixed from end-members with random scatter and given microprobe-like noise. They
stand for no real volcano.
"""

import numpy as np
import pandas as pd

from lithoml.chemistry.oxides import molar_mass, stoichiometry
from lithoml.thermo.predict import EXAMPLE

# Jadeite, Ca-Tschermak, CaTiAl2O6, CaCrAlSiO6, enstatite-ferrosilite, and Mg / (Mg + Fe)
POPULATIONS = {
    "Synthetic deep": (0.045, 0.105, 0.020, 0.012, 0.17, 0.83),
    "Synthetic middle": (0.028, 0.065, 0.026, 0.005, 0.14, 0.78),
    "Synthetic shallow": (0.018, 0.020, 0.022, 0.001, 0.18, 0.73),
}
NOISE = {
    "SiO2": 0.2,
    "TiO2": 0.03,
    "Al2O3": 0.06,
    "Cr2O3": 0.01,
    "FeOt": 0.1,
    "MnO": 0.02,
    "MgO": 0.1,
    "CaO": 0.12,
    "Na2O": 0.02,
}


def analysis(recipe: np.ndarray, rng: np.random.Generator) -> dict[str, float]:
    jd, cats, cati, cacr, enfs, magnesian = recipe
    dihd = 1 - jd - cats - cati - cacr - enfs
    divalent = dihd + 2 * enfs
    cations = {
        "Si": 2 - cats - 2 * cati - cacr,
        "Ti": cati,
        "Al": jd + 2 * cats + 2 * cati + cacr,
        "Cr": cacr,
        "Fe": divalent * (1 - magnesian) * 0.975,
        "Mn": divalent * (1 - magnesian) * 0.025,
        "Mg": divalent * magnesian,
        "Ca": dihd + cats + cati + cacr,
        "Na": jd,
    }
    grams = {o: cations[stoichiometry(o)[0]] / stoichiometry(o)[1] * molar_mass(o) for o in NOISE}
    scale = 100 / sum(grams.values())
    return {o: round(max(0, rng.normal(g * scale, NOISE[o])), 2) for o, g in grams.items()}


def main() -> None:
    rng, rows = np.random.default_rng(1), []
    scatter = np.array([0.12, 0.15, 0.12, 0.3, 0.08, 0.012])
    for sample, centre in POPULATIONS.items():
        for crystal in range(1, 6):
            recipe = np.array(centre) * rng.normal(1, scatter)
            for spot in "abc":
                name = f"{sample.split()[1]}-{crystal}"
                oxides = analysis(recipe * rng.normal(1, scatter / 3), rng)
                rows.append(
                    {"Sample": name + spot, "Population": sample, "Crystal": name, **oxides}
                )
    pd.DataFrame(rows).to_csv(EXAMPLE, index=False)


if __name__ == "__main__":
    main()
