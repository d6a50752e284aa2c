import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lithoml.errors import ModelFileError
from lithoml.learning.model import file as model_file
from lithoml.learning.model.file import FORMAT_VERSION, STEP_KINDS, Model, load_model
from lithoml.learning.model.gaussian import GaussianFill
from lithoml.learning.model.steps import (
    Dense,
    Distance,
    Gaps,
    Impute,
    Kernel,
    Log,
    Members,
    Mend,
    Neighbours,
    OneVsOne,
    Pipeline,
    Scale,
    Select,
)
from lithoml.learning.model.trees import Trees

SAMPLES = Path(__file__).parent / "samples"
ROWS = np.array([[np.e**3, 9.0, np.nan], [np.e, 9.0, 0.0]])
# After the first five steps the rows are (2, 1) and (0, 0).
EXPECTED = [[3.5, np.exp(-2.5), 20, np.sqrt(5), 7], [0.5, 1, 10, 0, 5]]


def every_step():
    a = np.array
    stump = Trees(1, a([0, -1, -1]), a([0.5], np.float32), a([False]), a([[5.0], [7.0]]))
    members = (
        Dense(np.ones((2, 1)), a([0.5]), "relu"),
        Kernel(np.zeros((1, 2))),
        Neighbours(a([[0.0, 0.0], [2.0, 2.0]]), a([[10.0], [20.0]]), 1),
        Distance(np.zeros((1, 2)), np.eye(2)[None]),
        Pipeline(2, (stump,)),
    )
    steps = (
        Select(a([0, 2])),
        Members((Select(a([0, 1])), Impute(a([0.0, 2.0])))),
        Mend(),
        Log(a([0]), a([0.1])),
        Scale(a([1.0, 0.0]), a([1.0, 2.0])),
        Members(members),
    )
    parts = {"all": Pipeline(3, steps), "duels": Pipeline(3, (Gaps(), OneVsOne(3)))}
    parts["filled"] = Pipeline(3, (GaussianFill(np.zeros(3), np.eye(3)),))
    return Model("demo", {"seed": 1}, parts, {"extra": np.arange(3)})


def rewritten(tmp_path, change):
    with zipfile.ZipFile(SAMPLES / "format_1.lithoml") as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(entries["model.json"])
    change(manifest, entries)
    entries["model.json"] = json.dumps(manifest)
    with zipfile.ZipFile(tmp_path / "changed.lithoml", "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return tmp_path / "changed.lithoml"


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_file_of_every_released_format_opens_whole(version):
    model = load_model(SAMPLES / f"format_{version}.lithoml", "demo")
    np.testing.assert_allclose(model.parts["all"](ROWS), EXPECTED, atol=1e-12)
    assert model.card == {"seed": 1}
    assert model.arrays["extra"].tolist() == [0, 1, 2]


def test_saving_keeps_every_kind_of_step_and_is_repeatable(tmp_path):
    for name in "ab":
        every_step().save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    np.testing.assert_allclose(load_model(tmp_path / "a").parts["all"](ROWS), EXPECTED, atol=1e-12)
    manifest = zipfile.ZipFile(tmp_path / "a").read("model.json").decode()
    assert all(f'"step": "{kind}"' in manifest for kind in STEP_KINDS)


@pytest.mark.parametrize(
    "feature",
    [
        np.array([-1, 0, -1]),  # a split that is its own child
        np.array([9, -1, -1]),  # a column that does not exist
        np.array([0, 0, -1]),  # children past the end
        np.array([0.0, -1, -1]),
        np.array([{}, {}, {}]),  # a pickle
    ],
)
def test_bad_trees_are_refused(tmp_path, feature):
    def change(manifest, entries):
        stump = manifest["parts"]["all"]["steps"][-1]["members"][-1]["steps"][0]
        entries[stump["feature"]["array"]] = npy(feature)

    with pytest.raises(ModelFileError, match="damaged"):
        load_model(rewritten(tmp_path, change))


def test_an_array_cannot_claim_more_memory_than_it_holds(tmp_path):
    def change(_, entries):
        entries["0.npy"] = npy(np.zeros(1)).replace(b"(1,), }           ", b"(999999999999,), }")

    with pytest.raises(ModelFileError, match="damaged"):
        load_model(rewritten(tmp_path, change))


def test_newer_foreign_missing_and_oversized_files_are_named(tmp_path, monkeypatch):
    with pytest.raises(ModelFileError, match="Upgrade lithoml"):
        load_model(rewritten(tmp_path, lambda manifest, _: manifest.update(format_version=99)))
    with pytest.raises(ModelFileError, match="is a demo model"):
        load_model(SAMPLES / "format_1.lithoml", "thermo")
    with pytest.raises(ModelFileError, match="Cannot open"):
        load_model(tmp_path / "absent")
    monkeypatch.setattr(model_file, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(ModelFileError, match="unpacks to more"):
        load_model(SAMPLES / "format_1.lithoml")


@given(st.integers(0, 10_000), st.integers(1, 255), st.booleans())
def test_any_damage_gives_a_clear_error_or_the_same_answers(tmp_path_factory, at, flip, cut):
    content = bytearray((SAMPLES / "format_1.lithoml").read_bytes())
    at %= len(content)
    content[at] ^= flip
    path = tmp_path_factory.getbasetemp() / "damaged.lithoml"
    path.write_bytes(content[:at] if cut else content)
    try:
        model = load_model(path)
    except ModelFileError:
        return
    np.testing.assert_allclose(model.parts["all"](ROWS), EXPECTED, atol=1e-12)
