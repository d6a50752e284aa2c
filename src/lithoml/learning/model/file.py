"""The `.lithoml` model file: a zip of `model.json` and `.npy` arrays, never a pickle."""

from __future__ import annotations

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from lithoml.errors import ModelFileError
from lithoml.io.output import staged
from lithoml.learning.model.kinds import STEP_KINDS
from lithoml.learning.model.steps import Pipeline, Step, require
from lithoml.version import __version__

FORMAT_VERSION = 2
"""Of the container. Format 1 has no `recipe`: each of its models is of recipe 1."""
MAX_UNPACKED_BYTES = 2**31
MAX_MANIFEST_BYTES = 2**26
MAX_NESTING = 64

_KIND_NAMES = {kind: name for name, kind in STEP_KINDS.items()}
_FIELD_TYPES: dict[str, type | tuple[type, ...]] = {
    "np.ndarray": np.ndarray,
    "tuple[Step, ...]": tuple,
    "int": int,
    "float": (int, float),
    "bool": bool,
    "str": str,
}
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, TokenError, SyntaxError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)


@dataclass(frozen=True, eq=False)
class Model:
    """A trained model of any tool.

    Parameters
    ----------
    tool : str
        The command that trained it.
    card : dict
        Plain JSON: inputs and units, data hashes, seed, citations, validation figures and settings.
    parts, arrays : dict
        Its named pipelines, and any further numbers.
    recipe : int
        Which of its tool's features, and which way of combining them, it expects.

    Examples
    --------
    >>> Model("synth", {"seed": 0}, {})
    <synth model, recipe 1, of 0 parts>
    """

    tool: str
    card: dict[str, Any]
    parts: dict[str, Pipeline]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    recipe: int = 1

    def __repr__(self) -> str:
        return f"<{self.tool} model, recipe {self.recipe}, of {len(self.parts)} parts>"

    def save(self, path: str | Path) -> None:
        """Write the model whole or not at all, after checking that it reads back identically."""
        entries = _entries(self)
        with staged(path) as draft:
            with zipfile.ZipFile(draft, "w") as archive:
                for name, content in entries.items():
                    # ZipInfo's fixed date makes equal models equal files.
                    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
            if _entries(load_model(draft)) != entries:
                raise ModelFileError(f"The model did not read back as written to {path}.")


def load_model(path: str | Path, *tools: str, only: str | tuple[str, ...] = "") -> Model:
    """Open a `.lithoml` file, checking every shape and index. No code in the file is run.

    Parameters
    ----------
    path : str or Path
        The file.
    *tools : str
        If given, one of these must have made it.
    only : str, optional
        Leave unread the parts and arrays whose names do not start with this.

    Examples
    --------
    >>> from importlib.resources import files
    >>> load_model(files("lithoml.perovskite") / "models" / "perovskite.lithoml").tool
    'perovskite'
    """
    try:
        with zipfile.ZipFile(path) as archive:
            model = read_archive(archive, Path(path).name, only)
    except OSError as error:
        raise ModelFileError(f"Cannot open the model {path}: {error.strerror or error}.") from error
    except _DAMAGE as error:
        raise damaged(path, error) from error
    return made_by(model, path, *tools)


def damaged(name: object, fault: object) -> ModelFileError:
    """Return the error for a model whose content is not what it should be."""
    message = f"{name} is not a lithoml model, or is damaged ({fault}). Copy or save it again."
    return ModelFileError(message, "model")


def made_by(model: Model, name: object, *tools: str) -> Model:
    """Return the model, unless `tools` are given and none of them made it."""
    if tools and model.tool not in tools:
        wanted = " or ".join(tools)
        message = f"{name} is a {model.tool} model; this command needs one from {wanted}."
        raise ModelFileError(message, "model")
    return model


def _entries(model: Model) -> dict[str, bytes]:
    """Return the archive's members by name. Equal arrays are stored once."""
    names: dict[bytes, str] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            buffer = io.BytesIO()
            np.save(buffer, np.ascontiguousarray(value), allow_pickle=False)
            return {"array": names.setdefault(buffer.getvalue(), f"{len(names)}.npy")}
        if isinstance(value, tuple):
            return [encode(item) for item in value]
        if isinstance(value, Step):
            state = {f.name: encode(getattr(value, f.name)) for f in fields(value)}  # type: ignore[arg-type]
            return {"step": _KIND_NAMES[type(value)], **state}
        return value

    manifest = {
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "tool": model.tool,
        "recipe": model.recipe,
        "card": model.card,
        "parts": {name: encode(part) for name, part in model.parts.items()},
        "arrays": {name: encode(array) for name, array in model.arrays.items()},
    }
    text = json.dumps(manifest, indent=1, default=lambda number: number.tolist())
    return {"model.json": text.encode(), **{name: content for content, name in names.items()}}


def read_archive(archive: zipfile.ZipFile, label: str, only: str | tuple[str, ...]) -> Model:
    """Do the work of `load_model`, on a file that is open."""
    unpacked = sum(entry.file_size for entry in archive.infolist())
    if unpacked > MAX_UNPACKED_BYTES or (
        archive.getinfo("model.json").file_size > MAX_MANIFEST_BYTES
    ):
        raise ModelFileError(
            f"{label} unpacks to more than a model may: {MAX_UNPACKED_BYTES >> 20} MB in all, "
            f"{MAX_MANIFEST_BYTES >> 20} MB of description."
        )
    manifest = json.loads(archive.read("model.json"))
    if manifest["format_version"] > FORMAT_VERSION:
        raise ModelFileError(
            f"{label} was saved by lithoml {manifest.get('written_by')}, in a newer format than "
            f"lithoml {__version__} reads. Upgrade lithoml."
        )
    stored = cache(lambda name: _array(archive.read(name)))
    parts, arrays = (
        {name: _decode(item, stored, 0) for name, item in items.items() if name.startswith(only)}
        for items in (manifest["parts"], manifest["arrays"])
    )
    require(all(isinstance(part, Pipeline) for part in parts.values()), "a part is no pipeline")
    require(isinstance(manifest["card"], dict), "the card is missing")
    require(all(isinstance(array, np.ndarray) for array in arrays.values()), "an array is missing")
    recipe = manifest["recipe"] if manifest["format_version"] > 1 else 1
    require(isinstance(recipe, int) and recipe >= 1, "the recipe has no number")
    return Model(str(manifest["tool"]), manifest["card"], parts, arrays, recipe)


def _array(content: bytes) -> np.ndarray:
    """Read a .npy without trusting its header, which could otherwise ask for any memory."""
    stream = io.BytesIO(content)
    require(np.lib.format.read_magic(stream) == (1, 0), "unknown array format")
    shape, by_columns, dtype = np.lib.format.read_array_header_1_0(stream)
    require(dtype.kind in "biuf" and not by_columns, "an array does not hold plain numbers")
    return np.frombuffer(content, dtype, math.prod(shape), stream.tell()).reshape(shape)


def _decode(value: Any, stored: Callable[[str], np.ndarray], depth: int) -> Any:
    require(depth < MAX_NESTING, "steps are nested too deeply")
    if isinstance(value, list):
        items = tuple(_decode(item, stored, depth + 1) for item in value)
        require(all(isinstance(item, Step) for item in items), "a list holds no steps")
        return items
    if not isinstance(value, dict):
        return value
    if "step" not in value:
        return stored(value["array"])
    kind = STEP_KINDS[value["step"]]
    state = {key: _decode(item, stored, depth + 1) for key, item in value.items() if key != "step"}
    for declared in fields(kind):  # type: ignore[arg-type]
        if declared.name in state:
            wanted = _FIELD_TYPES[str(declared.type)]
            require(isinstance(state[declared.name], wanted), f"{declared.name} has a wrong type")
    return kind(**state)
