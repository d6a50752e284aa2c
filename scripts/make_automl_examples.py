"""Write the synthetic tables that `classify`, `regress`, `cluster` and `pu` take as --example.

    python scripts/make_automl_examples.py

Every number is invented. The rocks have what real tables have: sites whose samples resemble each
other, gaps, and values below detection.
"""

from itertools import product

import numpy as np
import pandas as pd

from lithoml.automl.examples import COMPOUNDS, ROCKS
from lithoml.chemistry.elements import INDEX, element_property

SITES_A_SETTING, SAMPLES_A_SITE = 10, 6
SETTINGS = {"Synthetic ridge": (-20, 10), "Synthetic arc": (-14, 16), "Synthetic island": (-24, 18)}
# Each analyte's typical value in the three settings, and how it follows evolution and depth.
ANALYTES = {
    "SiO2": ((50, 52, 48), 0.02, -0.015),
    "TiO2": ((1.4, 1.0, 2.3), 0.15, 0.10),
    "Al2O3": ((15.5, 17, 14.5), -0.02, -0.03),
    "FeOt": ((10, 9, 11), 0.04, 0.05),
    "MgO": ((7.6, 6, 7.5), -0.20, 0.05),
    "CaO": ((11.4, 10, 10.5), -0.07, 0),
    "Na2O": ((2.6, 2.7, 2.8), 0.10, 0),
    "K2O": ((0.25, 0.6, 0.7), 0.35, 0.10),
    "Sr": ((170, 330, 420), 0.05, 0.20),
    "Y": ((30, 22, 27), 0.20, -0.20),
    "Zr": ((100, 80, 170), 0.30, 0.05),
    "Nb": ((4.5, 3, 15), 0.35, 0.15),
    "La": ((5, 7.5, 15), 0.30, 0.20),
    "Yb": ((2.9, 2.2, 2.2), 0.20, -0.25),
    "Th": ((0.4, 1.0, 1.4), 0.40, 0.10),
}


def rocks(rng: np.random.Generator) -> pd.DataFrame:
    typical, evolves, deepens = (np.array(part) for part in zip(*ANALYTES.values(), strict=True))
    scatter = 0.02 + np.log(typical).std(axis=1).clip(0, 0.4)
    rows = []
    for site, (setting, _) in enumerate(product(range(3), range(SITES_A_SETTING)), start=1):
        name, centre = list(SETTINGS.items())[setting]
        own, site_depth = rng.normal(0, 1.3 * scatter), rng.normal(0, 0.7)
        longitude, latitude = rng.normal(centre, 2)
        for number in range(1, SAMPLES_A_SITE + 1):
            depth = site_depth + rng.normal(0, 0.7)
            shift = (
                own + evolves * rng.normal() + 1.5 * deepens * depth + rng.normal(0, 0.2 * scatter)
            )
            rows.append(
                {
                    "Sample": f"SYN-{site:02}-{number}",
                    "Setting": name,
                    "Site": f"Site {site}",
                    "Latitude": round(latitude + rng.normal(0, 0.1), 2),
                    "Longitude": round(longitude + rng.normal(0, 0.1), 2),
                    "Depth_km": round(60 + 12 * depth + rng.normal(0, 2), 1),
                    **dict(
                        zip(ANALYTES, (typical[:, setting] * np.exp(shift)).round(2), strict=True)
                    ),
                }
            )
    table = pd.DataFrame(rows)
    table["Th"] = table["Th"].astype(object).mask(table["Th"] < 0.2, "<0.2")
    table.loc[rng.random(len(table)) < 0.04, ["La", "Yb"]] = np.nan
    return table


def compounds(rng: np.random.Generator) -> pd.DataFrame:
    """ABX3 formulas. Those with a large A and a stable look are the hidden positives."""
    radius = element_property("covalent_radius")
    a_sites = ["Li", "Na", "K", "Rb", "Mg", "Ca", "Sr", "Ba", "La", "Zn"]
    b_sites = ["Ti", "V", "Cr", "Mn", "Fe", "Co", "Ni", "Zr", "Nb", "Sn"]
    sites = list(product(a_sites, b_sites, ["O", "F", "S"]))
    ratio = np.array([radius[INDEX[a]] / radius[INDEX[b]] for a, b, _ in sites])
    energy = rng.gamma(2, 0.06, len(sites)).round(3)
    makeable = (ratio > np.median(ratio)) & (energy + rng.normal(0, 0.02, len(sites)) < 0.12)
    return pd.DataFrame(
        {
            "formula": [f"{a}{b}{x}3" for a, b, x in sites],
            "synthetic_energy": energy,
            "made": (makeable & (rng.random(len(sites)) < 0.55)).astype(int),
        }
    )


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    rocks(generator).to_csv(ROCKS, index=False, lineterminator="\n")
    compounds(generator).to_csv(COMPOUNDS, index=False, lineterminator="\n")
