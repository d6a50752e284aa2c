"""What a dropped file is, and the tools that fit it."""

import re
from pathlib import Path
from typing import NamedTuple

from lithoml.automl.card import RECIPE
from lithoml.automl.data.features import COMPOSITION
from lithoml.errors import LithomlError
from lithoml.io.tables import Table
from lithoml.learning.model.file import load_model
from lithoml.thermo.estimate import ThermoModel
from lithoml.thermo.inputs.reading import phases_in
from lithoml.thermo.phases.records import MELT, PHASES
from lithoml.web.reading import read
from lithoml.web.tools import TOOLS
from lithoml.wording import counted


class Recognised(NamedTuple):
    """A sentence on the files, and for each tool that fits, the best first, the field for them."""

    words: str
    fields: dict[str, str]


def recognise(paths: list[Path]) -> Recognised:
    """Look at some uploads. Only structures and tables of formulas can be used several at once."""
    structures = [path for path in paths if path.suffix in (".cif", ".vasp")]
    if structures:
        others = len(paths) - len(structures)
        beside = f", and {counted(others, 'other file')}" if others else ""
        words = f"{counted(len(structures), 'structure file')}{beside}."
        return Recognised(words, {"materials": "files"})
    if paths[0].suffix != ".lithoml":
        return _table(paths[0])
    try:
        return _model(paths[0])
    except LithomlError as error:
        return Recognised(str(error), {})


def _model(path: Path) -> Recognised:
    trained = load_model(path, only=()).tool
    maker = TOOLS.get(f"train_{trained}") or TOOLS.get(trained) or TOOLS["classify"]
    users = [maker.applied_by]
    features = RECIPE.open(path).card["features"] if users == ["predict"] else ()
    if users == ["materials"] or {each["kind"] for each in features} == {COMPOSITION}:
        users += ["materials", "screen"]
    return Recognised(f"A model, made with “{maker.title}”.", dict.fromkeys(users, "model"))


def _phases(table: Table) -> set[str]:
    """The phases of a table. Basalts may pass for amphibole, so among melts it must prevail."""
    model = ThermoModel()
    found = phases_in(table, model, 0.12)
    return found if found != {"amp", MELT} else {MELT} | phases_in(table, model, 0.5)


def _table(path: Path) -> Recognised:
    reading, crystals = read(path, "table"), read(path, "crystals")
    if reading.table is None:
        return Recognised(str(reading.fault), {"inspect": "file"})
    found = set() if crystals.table is None else _phases(crystals.table)
    holds = [PHASES[tag].name for tag in PHASES if tag in found]
    holds, fields = ["rocks or glasses"] if found == {MELT} else holds, {}
    if found - {MELT}:
        fields["thermo"] = "file"
    words = {word for name in reading.names for word in re.split(r"[\W_]+", name.casefold())}
    if found and words & {"p", "pressure"} and words & {"t", "temp", "temperature"}:
        fields["train_thermo"] = "data"
    if read(path, "formulas").fault is None:
        holds.append("formulas")
        fields |= {"materials": "files", "screen": "files"}
        if len(reading.names) > 1:
            fields |= {f"train_{name}": "data" for name in ("supercon", "synth", "perovskite")}
    for tool in ("classify", "regress", "pu", "cluster"):
        uses = reading.uses(tool, "", "")
        if uses is not None and uses["feature"].any():
            fields |= {tool: "file"} if tool == "cluster" or uses["could_be_target"].any() else {}
    fields |= dict.fromkeys(["thermo"] * bool(found) + ["predict", "inspect"], "file")
    size = f"{counted(len(reading.table), 'row')} and {counted(len(reading.names), 'column')}"
    return Recognised(f"A table of {size}{', with ' * bool(holds)}{', '.join(holds)}.", fields)
