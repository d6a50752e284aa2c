"""Write the synthetic example of `lithoml thermo`: three made-up magmas and their crystals.

Minerals are mixed from end-members with random scatter, and all analyses are given
microprobe-like noise. They stand for no real volcano.
"""

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import PROBE_OXIDES, from_cations, normalised, oxide_array
from lithoml.thermo.predict import EXAMPLE

NOISE = {
    **{"SiO2": 0.2, "TiO2": 0.03, "Al2O3": 0.06, "Cr2O3": 0.01, "FeOt": 0.1},
    **{"MnO": 0.02, "MgO": 0.1, "CaO": 0.12, "Na2O": 0.02, "K2O": 0.01},
}
# Jadeite, Ca-Tschermak, CaTiAl2O6, CaCrAlSiO6, enstatite-ferrosilite, and Mg / (Mg + Fe)
AUGITES = {
    "deep": (0.045, 0.105, 0.020, 0.012, 0.17, 0.83),
    "middle": (0.028, 0.065, 0.026, 0.005, 0.14, 0.78),
    "shallow": (0.018, 0.020, 0.022, 0.001, 0.18, 0.73),
}
GLASSES = {  # in the order of NOISE
    "deep": (50.5, 1.0, 18.4, 0.02, 8.6, 0.16, 6.5, 9.8, 3.2, 0.7),
    "middle": (55.0, 1.1, 17.8, 0.01, 7.6, 0.16, 3.9, 7.8, 3.7, 1.2),
    "shallow": (62.0, 1.0, 16.2, 0.0, 5.8, 0.14, 2.1, 5.0, 4.2, 2.0),
}


def iron_and_magnesium(amount: float, magnesian: float) -> dict[str, float]:
    iron = amount * (1 - magnesian)
    return {"Fe": 0.975 * iron, "Mn": 0.025 * iron, "Mg": amount * magnesian}


def pyroxene(jd, cats, cati, cacr, enfs, magnesian):
    dihd = 1 - jd - cats - cati - cacr - enfs
    return {
        **{"Si": 2 - cats - 2 * cati - cacr, "Ti": cati, "Al": jd + 2 * cats + 2 * cati + cacr},
        **{"Cr": cacr, "Ca": dihd + cats + cati + cacr, "Na": jd},
        **iron_and_magnesium(dihd + 2 * enfs, magnesian),
    }


def orthopyroxene(aluminium, calcium, magnesian):
    others = {"Si": 2 - aluminium, "Al": 2 * aluminium - 0.012, "Ti": 0.008, "Ca": calcium}
    return others | iron_and_magnesium(2 - aluminium - calcium, magnesian)


def amphibole(aluminium, titanium, magnesian):
    others = {"Si": 8.42 - aluminium, "Al": aluminium, "Ti": titanium, "Ca": 1.8, "Na": 0.66}
    return others | {"K": 0.07} | iron_and_magnesium(4.8 - titanium, magnesian)


def plagioclase(an):
    return {"Si": 3 - an, "Al": 0.98 + an, "Fe": 0.02, "Ca": an, "Na": 0.99 - an, "K": 0.01}


def olivine(magnesian):
    return {"Si": 1, "Ca": 0.005} | iron_and_magnesium(1.995, magnesian)


def magnetite(ulvospinel):
    return {"Ti": ulvospinel, "Al": 0.13, "Mg": 0.14, "Fe": 2.73 - ulvospinel}


# A name, its formula, the formula's arguments with their relative scatter, a total, and a count
OTHERS = {
    "deep": [
        ("ol", olivine, (0.82,), (0.008,), 100, 3),
        ("plag", plagioclase, (0.80,), (0.03,), 100, 3),
    ],
    "middle": [
        ("amp", amphibole, (2.2, 0.29, 0.72), (0.04, 0.1, 0.015), 97.5, 4),
        ("plag", plagioclase, (0.70,), (0.04,), 100, 3),
    ],
    "shallow": [
        ("opx", orthopyroxene, (0.03, 0.065, 0.71), (0.15, 0.08, 0.012), 100, 3),
        ("plag", plagioclase, (0.54,), (0.05,), 100, 3),
        ("mt", magnetite, (0.3,), (0.05,), 94, 1),
    ],
}


def rows_of(population, name, spots, total, rng):
    """Yield three spots of one crystal or glass; `spots` gives a new analysis at each call."""
    for letter in "abc":
        oxides = dict(zip(PROBE_OXIDES, spots()[0] * total / 100, strict=True))
        noisy = {o: rng.normal(oxides[o], sd * min(1, 0.2 + oxides[o])) for o, sd in NOISE.items()}
        labels = {"Sample": name + letter, "Population": f"Synthetic {population}", "Crystal": name}
        yield labels | {o: round(max(0, value), 2) for o, value in noisy.items()}


def crystals(population, prefix, formula, centre, scatter, total, count, rng):
    for number in range(1, count + 1):
        recipe = np.array(centre) * rng.normal(1, scatter)

        def spot(recipe=recipe):
            return from_cations(formula(*recipe * rng.normal(1, np.array(scatter) / 3)))

        yield from rows_of(population, f"{population}-{prefix}{number}", spot, total, rng)


def main() -> None:
    rng, rows = np.random.default_rng(1), []
    scatter = (0.12, 0.15, 0.12, 0.3, 0.08, 0.012)
    for population, centre in AUGITES.items():
        rows += crystals(population, "", pyroxene, centre, scatter, 100, 5, rng)
    for population, others in OTHERS.items():
        for mineral in others:
            rows += crystals(population, *mineral, rng)
        glass = oxide_array(dict(zip(NOISE, GLASSES[population], strict=True)))

        def spot(glass=glass):
            return normalised(glass * rng.normal(1, 0.015, glass.shape))

        rows += rows_of(population, f"{population}-glass", spot, 97.5, rng)
    pd.DataFrame(rows).to_csv(EXAMPLE, index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
