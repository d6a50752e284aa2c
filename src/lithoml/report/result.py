"""What every tool returns, and what the command line, the report and the web app present."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from lithoml.errors import OutputError
from lithoml.io.output import (
    TABLE_SUFFIXES,
    Drafts,
    check_folder,
    check_target,
    write_csv,
    write_xlsx,
)
from lithoml.report.figure import KINDS, Figure
from lithoml.report.findings import Findings, with_names

if TYPE_CHECKING:
    pass

__all__ = ["Figure", "Result", "check_outputs"]


class Result(Findings):
    """A tool's answer.

    Every front end shows the `answer`, the `key_table`, the first figure and the `caveats`, in
    that order. All else is one step away.

    Parameters
    ----------
    title : str
        What the result is about.
    table : DataFrame
        The answer row by row. For a DataFrame as input it has the same index.
    shown : sequence of str
        The columns that matter most, which make `brief`: the row's name, then its answer.
    summary, notes : sequence of str
        All that was found, starting with the `answer`; and what was read and assumed.
    tables : mapping
        Further tables, by title.
    figures : sequence of Figure
        Each is drawn when it is asked for.
    flags : mapping
        The meaning of each code in the column `flags`.
    methods : str
        A paragraph for a paper.
    citations : sequence of str
        Its references.
    card : mapping
        The description of the model that answered.
    model : Model, optional
        The model itself, if the run trained one.
    inputs : sequence of Path
        The files that were read, which are never written over.
    columns : sequence of Column
        The words and units of the table's columns, for plots and pages.
    answer : sequence of str
        What was found, in one to three plain sentences.
    key_table : DataFrame, optional
        The small table that carries the answer, ready to be read. By default, `brief`.
    doubts : sequence of str
        What could make the answer wrong, worst first, each with its mend. `summary` and
        `notes` hold them too.
    own_model : str
        The name of the model that answered, if it is the user's own.
    named : bool
        Whether the first of the `shown` columns names the rows.
    row_numbers : sequence of int
        Where the table's rows stand in the user's file, if they are its rows.
    headers : mapping
        The headers that some columns have in a written file, where they must say more.
    ranges : str
        Says what a range such as 3.6 (0-8.5) is.

    Examples
    --------
    >>> import lithoml
    >>> result = lithoml.predict_perovskite(["SrTiO3", "CaTiO3", "MgTiO3"])
    >>> result.table["t"].round(2).tolist()
    [1.0, 0.97, 0.81]
    >>> result.plot("t", "p_perovskite")
    <Figure 'p_perovskite_against_t'>
    """

    def __repr__(self) -> str:
        from lithoml.report.text import at_a_glance

        return "\n".join(at_a_glance(self))

    def _repr_html_(self) -> str:
        from lithoml.report.html import render_card

        return render_card(self)

    def plot(self, x: str, y: str, colour: str | None = None) -> Figure:
        """Draw any two columns of the table, with their intervals if they have any.

        Parameters
        ----------
        x, y : str
            Columns of `table`. If one holds text, the other's distribution is drawn for each value.
        colour : str, optional
            A column, of text or numbers, that colours the points.
        """
        from lithoml.report.plot import plot

        return plot(self, x, y, colour)

    def with_plots(self, plots: Iterable[str | Sequence[str]]) -> Result:
        """Return the result with these plots, each "X,Y" or "X,Y,COLOUR", after its figures."""
        if not plots:
            return self
        from lithoml.report.plot import columns_asked

        added = {each.name: each for each in (self.plot(*columns_asked(self, x)) for x in plots)}
        return replace(self, figures=[*self.figures, *added.values()])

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
        writers: list[tuple[str | Path | None, Callable[[Path], object]]] = [
            (table, self._write_table),
            (report, self._write_report),
            (model, self._write_model),
            (card, self._write_card),
        ]
        with Drafts() as drafts:
            for path, write in writers:
                if path:
                    with drafts.of(path) as draft:
                        write(draft)
            if figures:
                folder = drafts.folder(figures)
                for figure, kind in product(self.figures, KINDS):
                    with drafts.of(folder / f"{figure.name}.{kind}") as draft:
                        draft.write_bytes(figure.render(kind))

    def _write_report(self, path: Path) -> None:
        from lithoml.report.html import render_report

        path.write_text(render_report(self), encoding="utf-8", errors="replace")

    def _write_model(self, path: Path) -> None:
        if self.model is None:
            raise OutputError("This result holds no trained model to save.")
        self.model.save(path)

    def _write_card(self, path: Path) -> None:
        text = json.dumps(dict(self.card), indent=1, default=lambda array: array.tolist())
        path.write_text(text, encoding="utf-8")

    def _write_table(self, path: Path) -> None:
        table = with_names(self.table).rename(columns=self.headers)
        if path.suffix.lower() == ".csv":
            write_csv(path, table)
            return
        about = [
            *(("Summary", line) for line in self.summary),
            *(("Note", line) for line in self.notes),
            *((f"Flag {code}", meaning) for code, _, meaning in self.flag_counts()),
            *([("Methods", self.methods)] if self.methods else []),
            *(("Citation", line) for line in self.citations),
        ]
        described = pd.DataFrame(about, columns=["Topic", self.title])
        write_xlsx(path, {"Results": table, **self.tables, "About": described})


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
    if figures:
        check_folder(figures)
