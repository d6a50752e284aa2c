"""The closest published recipes, from the data set on this machine. They enter no estimate."""

import numpy as np

from lithoml.chemistry.balance import is_charge_balanced
from lithoml.chemistry.formula import REMARKS
from lithoml.datasets.derived import Arrays
from lithoml.datasets.known import indexed, listed_by, listing, plain_fractions, read_public
from lithoml.learning.model.file import Model
from lithoml.route.reactions import FUGITIVE

_SYMBOL = "[A-Z][a-z]?"


def recipe_records(keys: np.ndarray, _model: Model, fractions: np.ndarray | None) -> Arrays:
    """Return who lists each composition as made, and its closest recipes with their DOIs."""
    recipes = listing(_published_recipes, "recipes_solid_state")
    closest = np.full(len(keys), "", dtype=object)
    if recipes and fractions is not None:
        closest = recipes.closest(fractions)
    return {"known_from": listed_by(keys), "closest_recipes": closest}


def _published_recipes(name: str) -> Arrays:
    """Of a composition's recipes, the one with the most typical temperature is shown.

    Those with a foreign element among their precursors are of a whole series, or misread.
    """
    table = read_public(name).reset_index(drop=True)
    brought = table["precursors"].str.join(" ").str.findall(_SYMBOL).map(set)
    table = table[brought - table["formula"].str.findall(_SYMBOL).map(FUGITIVE.union) == set()]
    typical = table.groupby("formula")["T_C"].transform("median")
    table = table.loc[(table["T_C"] - typical).abs().sort_values(kind="stable").index]
    firings = table["T_C"].map(", {:.0f} °C".format, na_action="ignore").fillna("")
    precursors = table["precursors"].str.join(" + ")
    labels = table["formula"] + " (" + precursors + firings + ", doi:" + table["doi"] + ")"
    fractions = plain_fractions(table["formula"], REMARKS)
    return indexed(fractions, is_charge_balanced(fractions), labels=labels)
