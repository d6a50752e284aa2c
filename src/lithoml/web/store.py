"""Where uploads and runs are kept. Later releases must go on reading this layout.

v1/uploads/ID.EXT, ID.EXT.json    a file, and the name that it had
v1/runs/ID/run.json               the tool, the form's values and the commands
v1/runs/ID/progress.json          rewritten every second while the job lives
v1/runs/ID/outcome.json           written last: done, cancelled, or failed, perhaps with an error
v1/runs/ID/N/                     one result; see `results`
"""

import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from lithoml.io.output import staged
from lithoml.io.structure import is_poscar, is_structure_file

FormValues = dict[str, list[str]]
"""A form's state: the values of each field."""

_RUN_ID = re.compile(r"[0-9a-f]{16}")
_UPLOAD_ID = re.compile(r"[0-9a-f]{16}\.(?:cif|vasp|lithoml|txt)")
_UNUSED_UPLOAD_SECONDS = 24 * 3600


class NotFoundError(LookupError):
    """There is no such run, result or file."""


def write_json(path: Path, content: Any) -> None:
    """Write a JSON file whole or not at all."""
    with staged(path) as draft:
        draft.write_text(json.dumps(content), encoding="utf-8")


def read_json(path: Path) -> dict[str, Any]:
    """Return a JSON file's object; an empty one if the file is missing or damaged."""
    with suppress(OSError, ValueError):
        if isinstance(content := json.loads(path.read_text(encoding="utf-8")), dict):
            return content
    return {}


@dataclass(frozen=True)
class StoredRun:
    """One submitted form.

    `names` gives the original name of each upload that it uses, and `warnings` are the form's.
    """

    folder: Path
    tool: str
    label: str
    created: float
    values: FormValues
    commands: list[list[str]]
    names: dict[str, str]
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def at(cls, folder: Path) -> "StoredRun":
        """Read the run in a folder."""
        try:
            return cls(folder, **read_json(folder / "run.json"))
        except TypeError as error:
            raise NotFoundError(folder.name) from error

    @property
    def id(self) -> str:
        """The name of its folder."""
        return self.folder.name

    @property
    def outcome(self) -> dict[str, Any]:
        """Its `state` and any `error`, once it has ended; empty until then."""
        return read_json(self.folder / "outcome.json")

    def end(self, state: str, error: str = "", option: str | None = None) -> None:
        """Record how it ended, and which option an error is about."""
        about = {"option": option} if option else {}
        write_json(self.folder / "outcome.json", {"state": state, "error": error} | about)

    @property
    def is_answered(self) -> bool:
        """Whether it has a result to show. Figures and downloads may still be on their way."""
        return (self.folder / "0" / "result.json").is_file()

    def named(self, text: str) -> str:
        """Put the uploads' original names into a text that speaks of the stored files."""
        return _UPLOAD_ID.sub(lambda match: self.names.get(match[0], match[0]), text)

    @property
    def stem(self) -> str:
        """What its downloads are called: after the input and the tool."""
        inputs = [Path(name).stem for each, name in self.names.items() if ".lithoml" not in each]
        words = re.sub(r"[^\w.]+", "_", inputs[0] if inputs else self.label.split(": ")[0])
        return f"{words[:60].strip('_.') or 'results'}-{self.tool}"

    @property
    def model(self) -> Path | None:
        """The model that it trained, if any."""
        path = self.folder / "0" / "model.lithoml"
        return path if path.is_file() and self.is_answered else None


class Store:
    """The app's folder: under LITHOML_HOME if that is set, else in the user's data folder."""

    def __init__(self, home: Path | None = None) -> None:
        home = home or Path(os.environ.get("LITHOML_HOME") or user_data_path("lithoml"))
        self.root = home.expanduser().resolve() / "v1"
        self.uploads = self.root / "uploads"
        for folder in (self.root, self.uploads, self.root / "runs"):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def new_upload(self, name: str) -> Path:
        """Return a fresh path for a file. Its name is only remembered, never used in the path."""
        name = "".join(filter(str.isprintable, re.split(r"[/\\]", name)[-1]))[-120:] or "file"
        # Tables are told apart by their content, so one suffix serves them all.
        kind = "lithoml" if name.lower().endswith(".lithoml") else "txt"
        kind = "vasp" if is_poscar(name) else "cif" if is_structure_file(name) else kind
        path = self.uploads / f"{secrets.token_hex(8)}.{kind}"
        write_json(self.uploads / f"{path.name}.json", {"name": name})
        return path

    def use(self, ids: Iterable[str]) -> dict[str, str]:
        """Return the original name of each of these uploads that exists; note that it is in use."""
        names = {}
        for each in ids:
            if _UPLOAD_ID.fullmatch(each) and (self.uploads / each).is_file():
                (note := self.uploads / f"{each}.json").touch()
                names[each] = str(read_json(note).get("name", each))
        return names

    def named(self, text: str, names: dict[str, str]) -> str:
        """Put these uploads' original names in place of their paths and ids in a text."""
        for stored, name in names.items():
            text = text.replace(str(self.uploads / stored), name).replace(stored, name)
        return text

    def new_run(self, **description: Any) -> StoredRun:
        """Make a run's folder."""
        folder = self.root / "runs" / secrets.token_hex(8)
        folder.mkdir()
        write_json(folder / "run.json", {"created": time.time(), **description})
        return StoredRun.at(folder)

    def run(self, run_id: str) -> StoredRun:
        """Find a run."""
        if not _RUN_ID.fullmatch(run_id):
            raise NotFoundError(run_id)
        return StoredRun.at(self.root / "runs" / run_id)

    def runs(self) -> list[StoredRun]:
        """Return every run that can be read, newest first."""
        found = []
        for folder in (self.root / "runs").iterdir():
            with suppress(NotFoundError):
                found.append(self.run(folder.name))
        return sorted(found, key=lambda run: -run.created)

    def delete(self, run: StoredRun, with_uploads: bool = True) -> None:
        """Delete a run, and the uploads that no other run uses, nor a form opened since."""
        (run.folder / "run.json").unlink(missing_ok=True)
        shutil.rmtree(run.folder, ignore_errors=True)
        if with_uploads:
            self._delete_unused(run.names, max(run.created, time.time() - _UNUSED_UPLOAD_SECONDS))

    def tidy(self) -> None:
        """Delete the uploads that no run uses, once no form has for a day."""
        ids = [note.stem for note in self.uploads.glob("*.json")]
        self._delete_unused(ids, time.time() - _UNUSED_UPLOAD_SECONDS)

    def _delete_unused(self, ids: Iterable[str], since: float) -> None:
        used = {each for run in self.runs() for each in run.names}
        for each in filter(_UPLOAD_ID.fullmatch, set(ids) - used):
            note = self.uploads / f"{each}.json"
            if note.is_file() and note.stat().st_mtime <= since:
                (self.uploads / each).unlink(missing_ok=True)
                note.unlink(missing_ok=True)
