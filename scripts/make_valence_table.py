"""Count the oxidation states of made compounds, and write chemistry/data/valences.csv.

    python scripts/make_valence_table.py

A cell has four digits: the lowest and the highest state found beside that anion, and the lowest
and the highest usual one. Only neutral compounds with one anion and whole charges are counted.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from lithoml.chemistry import valences
from lithoml.chemistry.elements import INDEX, SYMBOLS, ionic_radii, oxidation_states
from lithoml.chemistry.keys import composition_keys
from lithoml.chemistry.valences import ANIONS, STEPS, Valences
from lithoml.datasets.known import MADE_LISTS, plain_fractions, read_public

LISTS = ("mp_made", "cod_formulas", "ima_minerals", "band_gaps")
USUAL_SHARE = 0.04
FOUND_SHARE = 0.004
"""A rarer state counts only if it has a Shannon radius. One report, but of a binary, is too few."""
SOFT_ANIONS = slice(list(ANIONS).index("S"), None)
"""They pair up, which looks like a high state of the cation: pyrite has no Fe4+."""
ONLY_STATE = {"H": 1, "O": 2}
# What one anion cannot reduce, a more oxidising one cannot either; and the reverse.
MORE_OXIDISING = (("I", "Br"), ("Br", "Cl"), ("Cl", "F"), ("Te", "Se"), ("Se", "S"))


def widest_ranges() -> np.ndarray:
    ranges = np.zeros((4, len(ANIONS), len(SYMBOLS)), np.int8)
    for symbol, place in INDEX.items():
        only = ONLY_STATE.get(symbol, max((0, *oxidation_states(symbol))))
        states = [q for element, *ends in STEPS if element == symbol for q in ends] or [only]
        ranges[::2, :, place], ranges[1::2, :, place] = min(states), max(states)
    return ranges


def counts() -> np.ndarray:
    """(anions, elements, charges): the compounds in which each state is found."""
    formulas = pd.concat(read_public(name)[MADE_LISTS[name][1]] for name in LISTS)
    organic = formulas.str.contains("C(?![a-z])") & formulas.str.contains("[HD](?![a-z])")
    fractions = plain_fractions(formulas[~organic])
    fractions = fractions[np.unique(composition_keys(fractions), return_index=True)[1]]
    ions = Valences.of(fractions, widest_ranges())
    plain = (abs(ions.imbalance) < 1e-5) & ((ions.charges < 0).sum(axis=1) == 1)
    plain &= (abs(ions.charges - ions.charges.round()) < 0.02).all(axis=1)
    found = np.zeros((len(ANIONS), len(SYMBOLS), 9), int)
    for charges in ions.charges[plain].round().astype(int):
        anion = list(ANIONS).index(SYMBOLS[ions.elements[charges.argmin()]])
        reports = 2 if np.count_nonzero(charges) == 2 else 1
        found[anion, ions.elements[charges > 0], charges[charges > 0]] += reports
    return found


def main() -> None:
    found, ranges = counts(), widest_ranges()
    for element in np.flatnonzero(found.sum(axis=(0, 2))):
        has_radius = np.array([bool(ionic_radii(SYMBOLS[element], q)) for q in range(9)])
        for anion, each in enumerate(found[:, element]):
            if not each.any():  # With no compound of this anion, the commonest state stands in.
                each = np.eye(9)[found[:, element].sum(axis=0).argmax()]
            shares = each / each.sum()
            is_rare = (each > 1) & (has_radius | (shares >= FOUND_SHARE))
            states = np.flatnonzero(is_rare | (shares >= USUAL_SHARE))
            usual = np.flatnonzero(shares >= USUAL_SHARE)
            ranges[:, anion, element] = states[0], states[-1], usual[0], usual[-1]
    place = list(ANIONS).index
    ranges[:, SOFT_ANIONS] = np.minimum(ranges[:, SOFT_ANIONS], ranges[3, place("O")])
    for weak, strong in MORE_OXIDISING:
        ranges[1, place(strong)] = ranges[1, [place(weak), place(strong)]].max(axis=0)
    for weak, strong in reversed(MORE_OXIDISING):
        ranges[0, place(weak)] = ranges[0, [place(weak), place(strong)]].min(axis=0)
    cells = [["".join(map(str, ends)) for ends in element] for element in ranges.T]
    table = pd.DataFrame(cells, pd.Index(SYMBOLS, name="symbol"), list(ANIONS))
    table.to_csv(Path(valences.__file__).parent / "data" / "valences.csv", lineterminator="\n")


if __name__ == "__main__":
    main()
