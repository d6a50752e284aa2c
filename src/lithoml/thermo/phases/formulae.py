"""A mineral's formula, ferric iron, end members and name, as a paper's table gives them.

References
----------
Droop (1987) for Fe3+ from charge balance, Holland and Blundy (1994) for that of an amphibole,
Morimoto (1988) for the names of pyroxenes and Leake et al. (1997) for those of amphiboles.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lithoml.chemistry.minerals import FORMULAS, Cations, cation_sum, cations, ratio, zeroed

_CHARGES = {"Si": 4, "Ti": 4, "Al": 3, "Cr": 3, "Na": 1, "K": 1, "P": 5}  # the others are divalent
NamedFormulae = tuple[np.ndarray, Cations]
"""The minerals' names, and their end members in mol% or their sites."""


def charge(c: Cations) -> np.ndarray:
    """Return the charge of some cations, with all iron divalent."""
    return np.sum([_CHARGES.get(element, 2) * amount for element, amount in c.items()], axis=0)


def ferric_limits(
    c: Cations, manganese: np.ndarray | float = 0, framework: float = 12.9
) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest and the least factor by which an amphibole on 23 O can be scaled."""
    every = cation_sum(c)
    small = every - c["Na"] - c["K"]
    most = [16 / every, 8 / c["Si"], 15 / (small + manganese), 2 / c["Ca"]]
    least: list[np.ndarray] = [
        *(8 / (c["Si"] + c["Al"]), 15 / (every - c["K"])),
        framework / (small - c["Ca"] - manganese),
        *(36 / (46 - c["Si"] - c["Al"] - c["Ti"]), 46 / (46 + c["Fe"])),
    ]
    return np.min(most, axis=0).clip(max=1), np.max(least, axis=0)


def formula_table(analyses: np.ndarray, group: str) -> pd.DataFrame:
    """Return the name, the cations per formula and the end members of one group's analyses."""
    formula = FORMULAS[group]
    c = cations(analyses, formula.oxygens)
    with np.errstate(all="ignore"):
        factor = np.ones(len(analyses))
        if formula.ideal:
            factor = formula.ideal / cation_sum(c)
        elif group == "amphibole":
            most, least = ferric_limits(cations(zeroed(analyses, ("NiO", "P2O5")), 23))
            factor = np.where(least > 1, 1, (most + least) / 2)
        c = {element: amount * factor for element, amount in c.items()}
        c["Fe3"] = np.clip(2 * formula.oxygens * (1 - factor), 0, c["Fe"])
        c["Fe2"] = c["Fe"] - c["Fe3"]
        name, members = _DESCRIBE[group](c) if group in _DESCRIBE else (group, {})
    order = ("Si", "Ti", "Al", "Cr", "Fe3", "Fe2", "Mn", "Mg", "Ni", "Ca", "Na", "K", "P")
    amounts = pd.DataFrame(c, columns=order)
    amounts["Sum"] = amounts.sum(axis=1)
    if (factor == 1).all():  # Fe3+ was not worked out
        amounts["Fe3"] = np.nan
    start = {"mineral": name, "oxygens": formula.oxygens}
    return pd.DataFrame(start | dict(amounts.round(3)) | dict(pd.DataFrame(members).round(2)))


def _percent(**amounts: np.ndarray) -> Cations:
    whole = cation_sum(amounts)
    return {name: 100 * ratio(amount, whole) for name, amount in amounts.items()}


def _largest(members: Cations, names: str) -> np.ndarray:
    return np.array(names.split())[np.argmax(list(members.values()), axis=0)]


def _first(default: str, **tests: np.ndarray) -> np.ndarray:
    """Return the first name whose test holds."""
    return np.select(list(tests.values()), [name.replace("_", "-") for name in tests], default)


def _pyroxene(c: Cations) -> NamedFormulae:
    members = _percent(Wo=c["Ca"], En=c["Mg"], Fs=c["Fe"] + c["Mn"])
    sodic = ratio(2 * c["Na"], 2 * c["Na"] + c["Ca"] + c["Mg"] + c["Fe2"])
    is_aluminous = c["Al"] + np.minimum(c["Si"], 2) - 2 > c["Fe3"]
    is_magnesian = members["En"] >= members["Fs"]
    name = _first(
        "hedenbergite",
        jadeite=(sodic > 0.8) & is_aluminous,
        aegirine=sodic > 0.8,
        omphacite=(sodic > 0.2) & is_aluminous,
        aegirine_augite=sodic > 0.2,
        enstatite=(members["Wo"] < 5) & is_magnesian,
        ferrosilite=members["Wo"] < 5,
        pigeonite=members["Wo"] < 20,
        augite=members["Wo"] < 45,
        diopside=is_magnesian,
    )
    return name, members


def _amphibole(c: Cations) -> NamedFormulae:
    """Name the calcic amphiboles; the others are given only their group."""
    on_t = np.clip(8 - c["Si"], 0, c["Al"])
    small = sum(c[element] for element in ("Si", "Ti", "Al", "Cr", "Fe", "Mn", "Mg"))
    room_on_b = np.clip(15 - small, 0, 2)
    calcium = np.minimum(c["Ca"], room_on_b)
    on_a = np.maximum(0, c["Na"] - (room_on_b - calcium)) + c["K"]
    magnesian = ratio(c["Mg"], c["Mg"] + c["Fe2"])
    is_ferroan = magnesian < 0.5

    def either(rich_in_mg: str, rich_in_fe: str) -> np.ndarray:
        return np.where(is_ferroan, rich_in_fe, rich_in_mg)

    tests, names = zip(
        ((calcium < 1.5) | (c["Si"] < 5.5), "amphibole"),
        ((on_a < 0.5) & (c["Si"] >= 7.5) & (magnesian >= 0.9), "tremolite"),
        ((on_a < 0.5) & (c["Si"] >= 7.5), either("actinolite", "ferro-actinolite")),
        ((on_a < 0.5) & (c["Si"] >= 6.5), either("magnesiohornblende", "ferrohornblende")),
        (on_a < 0.5, either("tschermakite", "ferrotschermakite")),
        (c["Si"] >= 6.5, either("edenite", "ferro-edenite")),
        (c["Ti"] >= 0.5, either("kaersutite", "ferrokaersutite")),
        (c["Al"] - on_t >= c["Fe3"], either("pargasite", "ferropargasite")),
        strict=True,
    )
    sites = {"AlIV": on_t, "AlVI": c["Al"] - on_t, "Ca_B": calcium, "NaK_A": on_a}
    name = np.select(tests, names, either("magnesiohastingsite", "hastingsite"))
    return name, sites | {"XMg": magnesian}


def _feldspar(c: Cations) -> NamedFormulae:
    """An analysis cannot tell sanidine from orthoclase or microcline."""
    members = _percent(An=c["Ca"], Ab=c["Na"], Or=c["K"])
    series = np.array(["albite", "oligoclase", "andesine", "labradorite", "bytownite", "anorthite"])
    plagioclase = series[np.digitize(members["An"], (10, 30, 50, 70, 90))]
    alkali = np.where(members["Or"] < 37, "anorthoclase", "K-feldspar")
    return np.where(members["Or"] > np.maximum(members["An"], 10), alkali, plagioclase), members


def _olivine(c: Cations) -> NamedFormulae:
    members = _percent(Fo=c["Mg"], Fa=c["Fe"])
    return _largest(members, "forsterite fayalite"), members


def _garnet(c: Cations) -> NamedFormulae:
    ferric = ratio(c["Fe3"], c["Fe3"] + c["Al"] + c["Cr"])
    andradite = np.minimum(c["Ca"], 3 * ferric)
    members = _percent(
        Prp=c["Mg"], Alm=c["Fe2"], Sps=c["Mn"], Grs=c["Ca"] - andradite, Adr=andradite
    )
    return _largest(members, "pyrope almandine spessartine grossular andradite"), members


def _spinel(c: Cations) -> NamedFormulae:
    members = _percent(Spl=c["Al"], Chr=c["Cr"], Mag=c["Fe3"], Usp=2 * c["Ti"])
    name = _largest(members, "spinel chromite magnetite ulvöspinel")
    return np.where((name == "spinel") & (c["Fe2"] > c["Mg"]), "hercynite", name), members


def _ilmenite(c: Cations) -> NamedFormulae:
    members = _percent(Ilm=c["Ti"], Hem=c["Fe3"] / 2)
    return _largest(members, "ilmenite hematite"), members


_DESCRIBE: dict[str, Callable[[Cations], NamedFormulae]] = {
    "pyroxene": _pyroxene,
    "amphibole": _amphibole,
    "feldspar": _feldspar,
    "olivine": _olivine,
    "garnet": _garnet,
    "spinel": _spinel,
    "ilmenite": _ilmenite,
}
