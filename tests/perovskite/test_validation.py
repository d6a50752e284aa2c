"""`validate perovskite`, on synthetic labels that follow the tolerance factor."""

import numpy as np

from lithoml import predict_perovskite
from lithoml.chemistry.composition import chemical_systems
from lithoml.datasets.known import plain_fractions
from lithoml.perovskite import validate
from lithoml.perovskite.abx3 import assign_sites
from lithoml.perovskite.crystal_data import Crystals
from lithoml.perovskite.data import Compositions
from lithoml.perovskite.features import sites_of_ideal_cubes

SPACES = (
    "{Ca|Sr|Ba|Mg|Cd|Zn}{Ti|Zr|Hf|Sn|Ge|Ce}O3",
    "{Li|Na|K|Cs}{Mg|Ca|Sr|Zn|Cd}F3",
    "{Ca|Sr|Ba|Mg}{Ti|Zr|Hf|Sn}S3",
)


def test_it_scores_every_family_and_network_on_what_was_held_out(monkeypatch):
    table = predict_perovskite(SPACES).table
    fractions, label = plain_fractions(table["formula"]), table["t"].to_numpy() > 0.88
    crystals = Crystals(
        sites_of_ideal_cubes(assign_sites(fractions)),
        np.ones((len(label), 4)),
        label,
        label,
        np.arange(len(label)) % 4 == 0,
        chemical_systems(fractions),
    )
    monkeypatch.setattr(validate, "public_compositions", lambda _: Compositions(fractions, label))
    monkeypatch.setattr(validate, "published_crystals", lambda: crystals)
    result = validate.validate_perovskite(repeats=1, jobs=1)
    whole, *families = result.table.to_dict("records")
    assert whole["n"] == sum(family["n"] for family in families) == len(label)
    assert whole["AUC"] > 0.9
    (networks,) = result.tables.values()
    accuracy = networks.groupby("model")["accuracy"].mean()
    assert len(networks) == 8 and accuracy["network A"] > accuracy["multiplicities alone"]
