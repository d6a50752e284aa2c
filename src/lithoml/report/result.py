"""What every tool returns, and what the command line, the report and the web app present."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from lithoml.errors import OutputError
from lithoml.io.output import TABLE_SUFFIXES, check_target, staged, write_csv, write_xlsx
from lithoml.report.flags import count_flags

if TYPE_CHECKING:
    from lithoml.learning.model.file import Model
    from lithoml.report.style import Canvas, NamedPoint


@dataclass(frozen=True)
class Figure:
    """A figure that is drawn only when asked for. `name` is its file name; `size` is in inches."""

    name: str
    caption: str
    draw: Callable[[Canvas], object]
    size: tuple[float, float] = (6.5, 4.5)

    @cached_property
    def drawing(self) -> tuple[bytes, list[NamedPoint]]:
        """The figure as SVG, with its named points; drawn once, for all who show it."""
        from lithoml.report.style import render

        return render(self.draw, self.size, "svg")

    def render(self, kind: str = "svg") -> bytes:
        """Return the figure as "svg" or "png"."""
        from lithoml.report.style import render

        return (self.drawing if kind == "svg" else render(self.draw, self.size, kind))[0]


@dataclass(frozen=True)
class Result:
    """A tool's answer.

    `table` is the answer row by row, and `shown` names its columns that matter most. `summary`
    says what was found, and `notes` what was read and assumed. `tables` are further tables by
    title, and `flags` explains each code in the `flags` column. `card` describes the model that
    answered; `model` is set when the run trained one. `inputs` are never written over.
    """

    title: str
    table: pd.DataFrame
    shown: Sequence[str] = ()
    summary: Sequence[str] = ()
    notes: Sequence[str] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    figures: Sequence[Figure] = ()
    flags: Mapping[str, str] = field(default_factory=dict)
    methods: str = ""
    citations: Sequence[str] = ()
    card: Mapping[str, Any] = field(default_factory=dict)
    model: Model | None = None
    inputs: Sequence[Path] = ()

    def __repr__(self) -> str:
        return "\n".join([self.title, repr(self.brief), *self.summary])

    @property
    def brief(self) -> pd.DataFrame:
        """The table, cut to the columns that matter most."""
        return self.table[list(self.shown)] if self.shown else self.table

    def flag_counts(self) -> list[tuple[str, int, str]]:
        """Return each code that was raised, with its number of rows and its meaning."""
        if not self.flags or "flags" not in self.table:
            return []
        counts = count_flags(self.table["flags"].fillna(""))
        return [(code, rows, self.flags.get(code, "")) for code, rows in counts.most_common()]

    def save(
        self,
        table: str | Path | None = None,
        *,
        report: str | Path | None = None,
        figures: str | Path | None = None,
        model: str | Path | None = None,
        card: str | Path | None = None,
    ) -> None:
        """Write the table (.csv or .xlsx), the report, a folder of figures, the model, its card.

        Nothing is replaced until everything asked for has been written in full.
        """
        check_outputs(table, report, figures, model, card, self.inputs)
        with ExitStack() as drafts:

            def draft(path: str | Path) -> Path:
                return drafts.enter_context(staged(path))

            if table:
                self._write_table(draft(table))
            if report:
                from lithoml.report.html import render_report

                draft(report).write_text(render_report(self), encoding="utf-8")
            if model:
                if self.model is None:
                    raise OutputError("This result holds no trained model to save.")
                self.model.save(draft(model))
            if card:
                text = json.dumps(dict(self.card), indent=1, default=lambda array: array.tolist())
                draft(card).write_text(text, encoding="utf-8")
            if figures:
                folder = _make_folder(Path(figures))
                for figure in self.figures:
                    for kind in ("svg", "png"):
                        draft(folder / f"{figure.name}.{kind}").write_bytes(figure.render(kind))

    def _write_table(self, path: Path) -> None:
        if path.suffix.lower() == ".csv":
            write_csv(path, self.table)
            return
        about = [
            *(("Summary", line) for line in self.summary),
            *(("Note", line) for line in self.notes),
            *((f"Flag {code}", meaning) for code, _, meaning in self.flag_counts()),
            *([("Methods", self.methods)] if self.methods else []),
            *(("Citation", line) for line in self.citations),
        ]
        described = pd.DataFrame(about, columns=["Topic", self.title])
        write_xlsx(path, {"Results": self.table, **self.tables, "About": described})


def check_outputs(
    table: str | Path | None,
    report: str | Path | None,
    figures: str | Path | None,
    model: str | Path | None,
    card: str | Path | None,
    inputs: Iterable[Path] = (),
) -> None:
    """Refuse places that `Result.save` could not write to; cheap enough to call before a run."""
    wanted = ((table, TABLE_SUFFIXES), (report, (".html", ".htm")), (model, ()), (card, ()))
    paths = [check_target(path, suffixes, inputs).resolve() for path, suffixes in wanted if path]
    if len(set(paths)) < len(paths):
        raise OutputError("Two outputs have the same name. Give each its own.")
    if figures and Path(figures).is_file():
        raise OutputError(f"Cannot put figures in {figures}: it is a file. Give a folder.")


def _make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    return folder
