"""What a column means."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    ID = "id"
    TEXT = "text"
    NUMBER = "number"
    ANALYTE = "analyte"
    UNCERTAINTY = "uncertainty"
    DETECTION_LIMIT = "detection limit"
    COORDINATE = "coordinate"
    TOTAL = "total"


@dataclass(frozen=True)
class InputColumn:
    """One column of a table, as it was understood."""

    name: str
    """The header, made unique."""
    role: Role
    analyte: str | None = None
    """The usual name of what is measured, or of what an uncertainty or limit belongs to."""
    unit: str | None = None
    """The unit of the file's numbers: "wt%", "g/kg", "ppm", "ppb" or "ppt"."""
    phase: str | None = None
    block: int = 0
    """Counts from 0 where the same oxides stand several times under one phase, or under none."""
    unit_assumed: bool = False
    resembles: str | None = None
    """The analyte that a mistyped header such as "Na20" may stand for."""
    aliases: tuple[str, ...] = ()
    """Its names in the other rows of a header of several rows."""
    evidence: str = ""
    """Why it is not read as its header alone would have it, or why its unit was assumed."""

    @property
    def is_numeric(self) -> bool:
        return self.role not in (Role.ID, Role.TEXT)
