import itertools

import numpy as np
import pandas as pd
import pytest

from lithoml import Proposal, predict_perovskite, read_cif, site_features
from lithoml.chemistry.crystal import Crystal
from lithoml.errors import InputError
from lithoml.perovskite.features import NETWORK_INPUTS

FAMILIES = {
    **dict.fromkeys(["cubic", "tilted", "polar", "mixed", "oxynitride", "hydride"], "simple"),
    **dict.fromkeys(["anti", "salt anti"], "antiperovskite"),
    **dict.fromkeys(["empty", "bronze"], "empty-A"),
    **{name: name for name in ("double", "hybrid", "layered", "hexagonal")},
    "niobate": "LiNbO3 type",
    **dict.fromkeys(["calcite", "corundum", "spinel", "rock salt", "ordered rock salt"], "none"),
    **dict.fromkeys(["cyanide", "metal"], "none"),
}


@pytest.mark.parametrize(("name", "family"), FAMILIES.items())
def test_family_does_not_depend_on_origin_axes_order_or_supercell(name, family, proposal):
    crystal, rng = proposal(name).build()[0], np.random.default_rng(0)
    axes = np.array([[0, 2, 0], [1, 1, 0], [-1, 0, -1]])  # a skewed cell of twice the volume
    shifts = np.array(list(itertools.product(range(-3, 4), repeat=3)))
    moved = (crystal.positions + rng.random(3))[:, None] + shifts
    moved = moved @ np.linalg.inv(axes)
    atom, copy = np.nonzero(((moved >= 0) & (moved < 1)).all(axis=2))
    order = rng.permutation(len(atom))
    contents = [crystal.contents[i] for i in atom[order]]
    other = Crystal(axes @ crystal.lattice, moved[atom, copy][order], contents)
    assert len(other) == 2 * len(crystal)
    first, second = (row for _, row in predict_perovskite([crystal, other]).table.iterrows())
    assert first["family"] == family
    assert first["is_perovskite"] == (family in ("simple", "double", "hybrid", "antiperovskite"))
    pd.testing.assert_series_equal(first, second, check_names=False)
    assert other.formula_unit == crystal.formula_unit


def test_the_evidence(proposal):
    cubic, double, mixed = (
        predict_perovskite(proposal=proposal(name)).table.iloc[0]
        for name in ("cubic", "double", "mixed")
    )
    assert cubic[["formula", "space_group", "angle_BXB"]].tolist() == ["SrTiO3", "Pm-3m", 180]
    assert double[["A_site", "B_site", "X_site"]].tolist() == ["Cs", "Ag0.5 Bi0.5", "Br3"]
    assert mixed["A_site"] == "La0.7 Sr0.3"
    assert 160 < mixed["angle_BXB"] < 172


@pytest.mark.parametrize("network", "ABC")
def test_networks_accept_perovskites_and_reject_calcite_and_binaries(network, proposal):
    names = ["cubic", "tilted", "polar", "mixed", "calcite", "corundum", "rock salt", "metal"]
    judged = predict_perovskite([proposal(x).build()[0] for x in names], network=network).table
    assert (judged["p_network"] > 0.5).tolist() == [True] * 4 + [False] * 4


def test_the_features_are_named_and_follow_their_definitions(proposal):
    features = site_features(proposal("cubic").build()[0])
    assert len(features) == 48
    assert [len(columns) for columns in NETWORK_INPUTS.values()] == [36, 42, 34]
    assert features[["chi1", "chi2", "chi3", "chi4"]].tolist() == [0, 0.95, 1.54, 3.44]
    assert features["p23_34"] == (features.r2 + features.r3) / (features.r3 + features.r4)
    assert features["f34"] == pytest.approx(-3 * features["f43"])  # three O for each Ti
    assert features["rho"] == pytest.approx(183.49 / 3.9**3 / 0.60221, rel=1e-3)
    with pytest.raises(InputError, match="at most four"):
        site_features(proposal("hybrid").build()[0])


def test_a_compositions_ideal_cube_is_the_same_as_that_crystal():
    cube = Proposal("221", str(1.94 * (0.605 + 1.4)), ["Sr0.5Ca0.5 a", "Ti b", "O c"])
    for network in "ABC":
        built = predict_perovskite(proposal=cube, network=network).table["p_network"]
        assert built.equals(predict_perovskite("CaSrTi2O6", network=network).table["p_network"])


def test_wyckoff_letters_alone_leave_the_verdict_to_the_network(run):
    sites = [f"--site={site}" for site in ("Ca 4c", "Ti:b", "O 4c", "O 8d")]
    assert run("perovskite", "CaTiO3", "--space-group=62", "--cell=5.4,7.6,5.4", *sites).status == 0
    row = predict_perovskite(
        proposal=Proposal("62", "5.4 7.6 5.4", ["Ca c", "Ti b", "O c", "O d"])
    ).table
    assert row["flags"][0] == "coordinates_assumed"
    assert row["is_perovskite"].isna().all()
    assert "cannot decide without x and z of Ca" in row["reason"][0]
    assert row["p_network"][0] > 0.5


@pytest.mark.parametrize(
    ("formula", "parts", "message"),
    [
        ("BaTiO3", ("221", "3.9", ["Sr a", "Ti b", "O c"]), "add up to SrTiO3"),
        ((), ("Xyz", "3.9", ["Sr a"]), "no space group"),
        ((), ("221", "3.9 5", ["Sr a"]), "does not suit"),
        ((), ("221", "3.9", ["Sr z"]), "no Wyckoff position 'z'"),
        ((), ("221", "3.9", ["Sr a", "Ti a"]), "more than one atom"),
        ((), ("Pbnm", "5 6 7", ["Sr a"]), "need the setting P n m a"),
        ((), ("221", "", ["Sr a"]), "needs `space_group=`, `cell=`"),
    ],
)
def test_a_faulty_proposal_is_named(formula, parts, message):
    with pytest.raises(InputError, match=message):
        predict_perovskite(formula, proposal=Proposal(*parts))


@pytest.mark.real_data
def test_the_published_check_case(data_dir):
    features = site_features(read_cif(data_dir / "perovskite" / "cod_1000097.cif")[0].crystal)
    stored = np.load(data_dir / "perovskite" / "cod4_train_features.npy")[0, 0]
    np.testing.assert_allclose(features["q12":"f43"], stored, atol=2e-3)


def test_a_proposal_as_a_paper_prints_it():
    sites = ["Pb (0, 0, 0)", "Ti1 1b ½ ½ 0.539", "O(1) 0.5 0.5 0.114(2)", "O2 2c 1/2 0 −0.383"]
    crystal, _ = Proposal("P4mm", "a = 3.904 Å, c = 4.152 Å", sites).build()
    assert crystal.amounts == {"Pb": 1, "Ti": 1, "O": 3}
    assert Proposal("Pm3\u0304m", "3.9", ["Ti 1b"]).build()[0].amounts == {"Ti": 1}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cubic", "TiO6 octahedra share all their corners"),
        ("calcite", "carbonate groups"),
        ("cyanide", "no net of octahedra"),
        ("rock salt", "share edges"),
        ("hexagonal", "share faces"),
        ("layered", "within sheets"),
        ("metal", "no net of octahedra"),
    ],
)
def test_every_verdict_has_a_reason(name, words, proposal):
    assert words in predict_perovskite(proposal=proposal(name)).table["reason"][0]


def test_density_and_tilt_tell_polymorphs_apart(proposal):
    cubic, tilted, polar = (
        predict_perovskite(proposal=proposal(name)).table.iloc[0]
        for name in ("cubic", "tilted", "polar")
    )
    assert cubic["density_g_cm3"] == pytest.approx(5.137, abs=0.002)
    assert (cubic["tilt_deg"], polar["tilt_deg"]) == (0, 0)
    # Oxygen at (1/4 + u, 3/4 + u) turns the octahedra of I4/mcm by atan(4u).
    turned = Proposal("I4/mcm", "5.5 7.8", ["Sr b", "Ti c", "O a", "O h x=0.28"])
    assert predict_perovskite(proposal=turned).table["tilt_deg"][0] == round(
        np.degrees(np.arctan(0.12)), 1
    )
    assert 12 < tilted["tilt_deg"] < 17


@pytest.mark.parametrize("cation", ["MA", "CH3NH3", "FA0.9Cs0.1"])
def test_a_proposal_takes_a_molecular_cation(cation):
    sites = [f"{cation} 1a", "Pb 1b", "I 3c"]
    row = predict_perovskite(
        f"{cation}PbI3", space_group="Pm-3m", cell="6.33", site=sites
    ).table.iloc[0]
    assert row[["family", "is_perovskite", "flags"]].tolist() == ["hybrid", True, ""]


@pytest.mark.parametrize(
    "sites",
    [
        ["Pb 1a z=0 occ=0.9", "Ti 1b z=0.54", "O 1b z = 0.11", "O 2c, z=0.61"],
        ["Pb 1a 0 0.9", "Ti 1b 0.54", "O 1b 0.11", "O 2c 0.61"],
        ["Pb 0 0 0 0.9", "Ti .5 .5 .54 1", "O 1b .5 .5 .11", "O .5 0 .61"],
    ],
)
def test_a_proposal_takes_free_coordinates_and_occupancies(sites):
    row = predict_perovskite(proposal=Proposal("P4mm", "3.9 4.15", sites)).table.iloc[0]
    assert row[["formula", "family", "flags"]].tolist() == ["Pb0.9TiO3", "simple", ""]


@pytest.mark.parametrize(
    ("edge", "possible"), [(2.8, False), (3.3, False), (3.97, True), (5.6, False), (8, False)]
)
def test_impossible_bonds_get_no_verdict(edge, possible):
    row = predict_perovskite(proposal=Proposal("221", str(edge), ["Ca a", "Sn b", "O c"])).table
    assert row["flags"][0] == ("" if possible else "impossible_bonds")
    assert row[["is_perovskite", "p_network"]].notna().all(axis=None) == possible


@pytest.mark.parametrize(
    ("cell", "sites", "flagged"),
    [
        ("3.87", ["N 1a", "Cl 1b"], False),
        ("3.84", ["Tl 1a", "Cl 1b"], False),
        *((edge, ["Sr 1a", "Ti 1b", "O 3c"], True) for edge in ("6.4", "7.8", "12")),
    ],
)
def test_a_swollen_cell_is_flagged_but_not_a_salt_of_large_ions(cell, sites, flagged):
    table = predict_perovskite(proposal=Proposal("Pm-3m", cell, sites)).table
    assert ("impossible_bonds" in table["flags"][0]) == flagged


@pytest.mark.parametrize(
    ("group", "cell", "sites"),
    [
        ("Pm-3m", "4.92", ["Sr a", "Ti b", "O c"]),
        ("Pnma", "6.87 9.64 6.8", ["Ca 0.03 0.25 0.99", "Ti b", "O .48 .25 .07", "O .29 .04 .71"]),
        ("Pm-3m", "2.6", ["Mg a", "C b", "Ni c"]),
        ("Pm-3m", "12.66", ["MA a", "Pb b", "I c"]),
    ],
)
def test_every_chemistry_can_be_impossible(group, cell, sites):
    table = predict_perovskite(proposal=Proposal(group, cell, sites)).table
    assert "impossible_bonds" in table["flags"][0] and table["is_perovskite"].isna().all()


@pytest.mark.parametrize("group", ["Pm-3m (No. 221)", "P 4/m -3 2/m"])
def test_a_space_group_may_be_written_as_papers_do(group):
    table = predict_perovskite(proposal=Proposal(group, "3.9", ["Sr a", "Ti b", "O c"])).table
    assert table["formula"][0] == "SrTiO3"


@pytest.mark.parametrize(
    ("cell", "sites", "message"),
    [
        ("-3.9", ["Sr a", "Ti b", "O c"], "cell"),
        ("3.9", ["Sr 0 0 0 0.008", "Ti .5 .5 .5 0.005", "O .5 .5 0 0.009"], "displacement"),
    ],
)
def test_a_mistyped_proposal_gets_a_message(cell, sites, message):
    with pytest.raises(InputError, match=message):
        predict_perovskite(proposal=Proposal("Pm-3m", cell, sites))
