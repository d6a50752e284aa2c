"""Synthetic analyses of the minerals that the public sets hold few of, mixed from end-members."""

import numpy as np

from lithoml.chemistry.formula import parse_formula
from lithoml.chemistry.minerals import from_cations

SERIES = {
    "amphibole": (
        (97.5, "Na2Mg3Al2Si8 Na2Fe3Al2Si8 Na2Fe5Si8 Na2Mg3Fe2Si8 NaCaMg4AlSi8"),  # sodic
        (97.5, "Na3Fe5Si8 Na2CaFe5Si8 Na2CaMg5Si8 Na2CaFe4Al2Si7 KNa2Fe5Si8 KNaCaMg5Si8"),
        (97.5, "NaCa2Mg4Al3Si6 NaCa2Fe5Al2Si6 NaCa2Mg3TiAl3Si6 Ca2Fe4Al2Si7 KCa2Fe5Al2Si6"),
        (97.5, "Mg7Si8 Fe7Si8 Mg5Fe2Si8 Mg4Fe3Si8 Mg4Fe2CaAlSi8 CaMg3Fe2Al2Si7"),  # cummingtonite
    ),
    "pyroxene": (
        (98.5, "NaFeSi2 CaFeSi2 CaMgSi2 NaFeSi2"),
        (100, "NaAlSi2 CaMgSi2 CaFeSi2"),
        (100, "Fe2Si2 Fe2Si2 Mg2Si2"),
        (100, "CaMgSi2 CaMgSi2 CaMgSi2 CaFeSi2 Ca2TiAl4Si"),
        (100, "Fe2Si2 Fe2Si2 Mg2Si2 CaFeSi2 CaFeSi2 CaMgSi2"),
    ),
    "feldspar": (
        (100, "KAlSi3 KAlSi3 NaAlSi3"),
        (100, "KAlSi3 NaAlSi3 NaAlSi3 NaAlSi3"),
        (100, "KAlSi3 KAlSi3 KAlSi3 NaAlSi3 NaAlSi3 NaAlSi3 NaAlSi3 NaAlSi3 KFeSi3"),
        (100, "NaAlSi3 NaAlSi3 CaAl2Si2"),
    ),
    "olivine": ((100, "Fe2Si Fe2Si Mg2Si"),),
    "garnet": (
        (100, "Mg3Al2Si3 Fe3Al2Si3 Ca3Al2Si3 Mg3Al2Si3 Fe3Al2Si3 Mn3Al2Si3"),
        (98, "Ca3Al2Si3 Ca3Fe2Si3 Ca3Fe2Si3 Ca3TiFe2Si2"),
    ),
    "biotite": ((95.5, "KMg3AlSi3 KFe3AlSi3 KFe2Al3Si2 KMg2TiAlSi3"),),
    "muscovite": ((95, "KAl3Si3 KAl3Si3 KAl3Si3 KMgAlSi4 KFeAlSi4"),),
    "nepheline": ((100, "Na3KAl4Si4 Na4Al4Si4 Na3KAl4Si4 Na3Al3Si5"),),
    "leucite": ((100, "KAlSi2"),),
    "quartz": ((100, "Si"),),
    "epidote": ((97, "Ca2Al3Si3 Ca2Al2FeSi3"),),
    "other": (
        (87, "Mg5Al2Si3 Fe5Al2Si3"),  # chlorite
        (86, "Mg3Si2 Mg3Si2 Fe3Si2"),  # serpentine
        (95, "Mg3Si4"),  # talc
        (98.5, "Mg2Al4Si5 Fe2Al4Si5"),  # cordierite
        (98, "Fe2Al9Si4 FeAl2Si MgAl2Si"),  # staurolite and chloritoid
        (86, "NaFe3Al6Si6 NaMg3Al6Si6"),  # tourmaline
        (100, "Ca2MgSi2 Ca2Al2Si CaNaAlSi2 Ca2FeSi2"),  # melilite
        (100, "CaSi"),  # wollastonite
        (100, "Al2Si"),  # kyanite and its polymorphs
        (95, "Ca2Al2Si3"),  # prehnite
        (91, "NaAlSi2"),  # analcime
        (85, "CaAl2Si3 Na2Al2Si3 CaAl2Si4 CaAl2Si7 NaCa2Al5Si5"),  # zeolites
        (88, "Na4Al3Si3 Na3CaAl3Si3"),  # sodalite and haüyne
        (55, "Ca CaMg"),  # carbonates
    ),
}
"""For each class, solid solutions: a microprobe's total, and the cations of the end-members."""
_A_SERIES = 1200


def synthetic_analyses(group: str, rng: np.random.Generator) -> np.ndarray:
    """Return random members of a class's series, with traces of the other oxides."""
    made = [np.empty((0, from_cations({}).shape[1]))]
    for total, formulas in SERIES.get(group, ()):
        members = np.vstack(
            [from_cations(parse_formula(each).amounts) for each in formulas.split()]
        )
        mixed = rng.dirichlet(np.full(len(members), 0.7), _A_SERIES) @ members
        varied = mixed * rng.normal(1, 0.012, mixed.shape) + rng.gamma(0.4, 0.25, mixed.shape)
        totals = rng.normal(total, 0.8, (len(varied), 1))
        made.append(varied * totals / varied.sum(axis=1, keepdims=True))
    return np.vstack(made)
