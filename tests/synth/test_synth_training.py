import numpy as np
import pandas as pd
import pytest

from lithoml.chemistry.composition import chemical_systems
from lithoml.chemistry.elements import INDEX
from lithoml.chemistry.keys import composition_keys
from lithoml.datasets.known import plain_fractions
from lithoml.errors import InputError
from lithoml.io.read_options import DEFAULT_READING
from lithoml.learning.parallel import Run
from lithoml.synth import data, fit, holdout, validate
from lithoml.synth.cleaning import are_doubtful
from lithoml.synth.compounds import Compounds
from lithoml.synth.decoys import frequencies, swapped
from lithoml.synth.estimate import estimate
from lithoml.synth.hosts import OXYGEN
from lithoml.synth.own_data import read_compounds
from lithoml.synth.predict import predict_synth
from lithoml.synth.solid_solutions import SolidSolutions
from lithoml.synth.train import train_synth

HELD_OUT_AUC = "held-out systems, against unlabeled: AUC"


def compounds(formulas, made=True):
    return Compounds.of(plain_fractions(formulas), made)


@pytest.fixture
def public(monkeypatch, synthetic):
    """Synthetic stand-ins for the public data sets."""
    frame = pd.concat([synthetic, synthetic.replace("^Ba", "Eu", regex=True)])
    table = compounds(frame["formula"], frame["made"].to_numpy() == 1).merged()
    literature = compounds(synthetic["formula"][::3].str.replace("O", "La0.02O"))
    literature += compounds(synthetic["formula"][::3].str.replace("O", "Al0.02O"))
    monkeypatch.setattr(data, "materials_project", lambda: table)
    monkeypatch.setattr(data, "literature", lambda: literature)
    return table, literature


def test_a_swap_replaces_one_element_but_oxygen_and_is_not_known():
    real = plain_fractions(["BaTiO3", "SrTiO3", "NaCl", "O2"])
    rng, known = np.random.default_rng(0), composition_keys(real)
    swaps = swapped(np.tile(real[[0, 3]], (200, 1)), frequencies(real), known, rng).fractions
    assert 100 < len(swaps) < 200
    assert (swaps[:, OXYGEN] == 0.6).all()
    assert (np.count_nonzero(swaps != real[0], axis=1) == 2).all()
    assert not np.isin(composition_keys(swaps), known).any()


def test_dopants_go_to_the_site_that_fits_them():
    made = compounds(["BaTiO3", "SrTiO3", "BaZrO3", "SrZrO3"])
    rows = SolidSolutions(made, compounds([])).sample(500, np.random.default_rng(0))
    large = rows[:, [INDEX["Ba"], INDEX["Sr"]]].sum(axis=1)
    assert rows.sum(axis=1) == pytest.approx(1)
    assert np.mean(np.count_nonzero(rows, axis=1) > 3) > 0.8
    assert np.mean(np.isclose(large, 0.2)) > 0.9


def test_what_lies_between_two_made_compounds_is_no_decoy():
    solutions = SolidSolutions(compounds(["BaTiO3", "SrTiO3", "BaZrO3", "NaCl"]), compounds([]))
    rows = plain_fractions(["Ba0.3Sr0.7TiO3", "Ba0.3Sr0.7ZrO3", "Ba0.3Sr0.7TiO5"])
    assert solutions.could_be(rows).tolist() == [True, False, False]


def test_hydrates_without_hydrogen_and_lone_mixtures_of_metals_are_not_learned():
    hull = {"CaO10": 0.9, "PbMo": np.nan, "KO2": 0, "NiAl": 0, "Ni0.9Al0.1": np.nan, "CaO": 0}
    rows = Compounds.of(plain_fractions(list(hull)), True, np.array(list(hull.values())))
    assert are_doubtful(rows).tolist() == [True, True, False, False, False, False]


def test_polymorphs_merge_into_one_made_row_with_the_lowest_energy():
    fractions = plain_fractions(["TiO2", "Ti2O4", "O2Ti", "quartz"])
    merged = Compounds.of(fractions, np.array([0, 1, 0, 1]) > 0, np.array([0.1, 0.3, np.nan, 0]))
    assert (merged.merged().made.tolist(), merged.merged().hull.tolist()) == ([True], [0.1])


def test_a_model_trained_on_a_table_is_saved_and_used(run, tmp_path, synthetic):
    synthetic.to_csv(tmp_path / "mine.csv", index=False)
    model, sizes = tmp_path / "mine.lithoml", ("--rounds", 8, "--width", 16, "--jobs", 1)
    assert run("train", "synth", "--data", tmp_path / "mine.csv", "--save", model, *sizes)[0] == 0
    result = predict_synth(["Ca4TiO6", "Ca4TiO9", "NaCl"], model=model)
    assert result.card["held-out scores"][HELD_OUT_AUC] > 0.9
    assert result.table["score"][0] > 0.5 > result.table["score"][1]
    assert result.table["e_hull_eV"].isna().all()
    assert "out_of_domain" in result.table["flags"][2]


def test_shuffled_labels_score_at_chance(synthetic, tiny):
    shuffled = synthetic.assign(made=np.random.default_rng(0).permutation(synthetic["made"]))
    scores = train_synth(shuffled, settings=tiny, jobs=1).card["held-out scores"]
    assert scores[HELD_OUT_AUC] == pytest.approx(0.5, abs=0.2)


def test_row_order_does_not_change_the_model(synthetic, tiny, tmp_path):
    for name, rows in {"a": synthetic, "b": synthetic[::-1]}.items():
        train_synth(rows, settings=tiny, jobs=1).model.save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_plain_list_is_added_to_the_public_data_as_made(public, tiny):
    added = pd.DataFrame({"formula": ["NaCl", "MgSiO4"]})
    counts = train_synth(add_data=added, settings=tiny, jobs=1).card["compositions"]
    assert counts["made"] == public[0].made.sum() + 2
    assert counts["unlabeled"] == (~public[0].made).sum() - 1


@pytest.mark.parametrize("labels", [[1, 0, None], ["Yes", "no", ""], [True, False, False]])
def test_labels_are_read_as_people_write_them(labels):
    frame = pd.DataFrame({"formula": ["NaCl", "NaCl2", "NaCl3"], "Synthesized": labels})
    rows, _ = read_compounds(frame, None, None, DEFAULT_READING)
    assert rows.made.tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.assign(made=0), "no made compounds"),
        (lambda rows: rows.assign(made=1), "no unlabeled compounds"),
        (lambda rows: rows.head(18), "only 2"),
        (lambda rows: rows.assign(made="perhaps"), "'perhaps'"),
        (lambda rows: rows.rename(columns={"made": "theoretical"}), "`target=`"),
    ],
)
def test_unusable_labels_are_refused(synthetic, change, message):
    with pytest.raises(InputError, match=message):
        train_synth(change(synthetic))


def test_f_block_compounds_get_trees_of_their_own(public, tiny, monkeypatch):
    monkeypatch.setattr(fit, "_LEAST_TO_SPLIT", 10)
    model, rows = fit.fit_model(*public, Run(tiny, jobs=1)), plain_fractions(["EuTiO3", "BaTiO3"])
    apart = estimate(rows, model)["score_pu"]
    del model.parts["bags_f_block"]
    assert (apart == estimate(rows, model)["score_pu"]).tolist() == [False, True]


def test_held_out_systems_are_absent_from_both_sources(public, tiny, monkeypatch):
    seen, fit_model = [], holdout.fit_model

    def spy(table, literature, run):
        seen.extend((table + literature).fractions)
        return fit_model(table, literature, run)

    monkeypatch.setattr(holdout, "fit_model", spy)
    asked = []
    monkeypatch.setattr(holdout, "estimate", lambda rows, model: asked.append(rows))
    holdout.hold_out_systems(*public, Run(tiny, jobs=1))
    scored = [asked[0], asked[1], asked[3]]  # the others are swaps
    trained, tested = np.split(chemical_systems(np.vstack([seen, *scored])), [len(seen)])
    assert all(map(len, scored))
    assert set(trained).isdisjoint(tested)


def test_validation_reports_every_test(public, tiny, monkeypatch):
    made, x = public[0][public[0].made], np.arange(40.0)[:, None]
    monkeypatch.setattr(data, "discoveries", lambda year: (made[np.r_[:80]], made[np.r_[80:100]]))
    monkeypatch.setattr(data, "max_phases", lambda: (x, x[:, 0] < 15))
    monkeypatch.setattr(validate, "UNLABELED_TO_TEST", 40)
    table = validate.validate_synth(settings=tiny, jobs=1).table
    auc = table[table["measure"] == "AUC"].set_index(["test", "variant"])["value"]
    assert len(auc) == 9
    assert auc["made against unlabeled", "score_pu"] > 0.9


@pytest.mark.real_data
def test_the_public_data_are_read_whole():
    table, (early, late) = data.materials_project(), data.discoveries(2000)
    assert (len(table), table.made.sum(), len(early) + len(late)) == (89_465, 40_816, 2_618)
    x, made = data.max_phases()
    assert (len(x), made.sum()) == (792, 63)
