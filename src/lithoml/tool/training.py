"""A user's own training data, which means the same in every tool."""

from dataclasses import dataclass
from pathlib import Path

from lithoml.io.tables import Source


@dataclass(frozen=True, eq=False)
class OwnData:
    """`data` stands in place of the public data; `add_data` is added to whichever is used."""

    data: Source | None = None
    add_data: Source | None = None

    @property
    def uses_public(self) -> bool:
        """Whether the public data are trained on."""
        return self.data is None

    @property
    def sources(self) -> list[Source]:
        """The user's tables."""
        return [source for source in (self.data, self.add_data) if source is not None]

    @property
    def paths(self) -> list[Path]:
        """Those that are files, for `Result.inputs`."""
        return [Path(source) for source in self.sources if isinstance(source, str | Path)]
