"""A result on disk: its words in JSON, its table in SQLite, its figures and its downloads.

`result.json` is written as soon as the first page can be shown, and the rest after it.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from lithoml.io.output import staged
from lithoml.progress import Progress
from lithoml.report.cells import cell_text, is_numeric
from lithoml.report.display import display
from lithoml.report.figure import KINDS
from lithoml.report.flags import Remark
from lithoml.report.html import page_content, text_grid
from lithoml.report.result import Result
from lithoml.web.store import NotFoundError, read_json, write_json
from lithoml.wording import counted

DOWNLOADS = {
    "table.xlsx": "Excel",
    "table.csv": "CSV",
    "report.html": "Report",
    "model.lithoml": "Model",
}
MOST_EXCEL_CELLS = 10_000_000
_SIDE_TABLE_ROWS = 500
_MOST_COLUMNS = 1000  # SQLite takes 2,000; the downloads hold every column


def grid(table: pd.DataFrame, rows: int = _SIDE_TABLE_ROWS) -> dict[str, Any]:
    """Return the start of a table as text, for the `grid` macro."""
    return text_grid(display(table.head(rows)), len(table))


def save_result(result: Result, folder: Path, commands: list[str], progress: Progress) -> None:
    """Write everything that the app shows of a result, or offers to download."""
    folder.mkdir()
    if result.model:
        result.save(model=folder / "model.lithoml")
    fits_excel = result.table.size <= MOST_EXCEL_CELLS and len(result.table) < 1_000_000
    lacking = {"table.xlsx": not fits_excel, "model.lithoml": not result.model}
    table = result.table.iloc[:, :_MOST_COLUMNS].reset_index(drop=True)
    brief = result.brief.reset_index(drop=True)
    table = table.join(brief.drop(columns=table.columns, errors="ignore"))
    _write_rows(table, result.row_numbers or range(1, len(table) + 1), folder / "rows.sqlite")
    description = page_content(result, _SIDE_TABLE_ROWS) | {
        "commands": commands,
        "columns": list(map(str, table.columns)),
        "declared": [asdict(column) | {"gap": ""} for column in result.columns],
        "numeric": [is_numeric(column) for _, column in table.items()],
        "shown": [table.columns.get_loc(name) for name in brief.columns[:_MOST_COLUMNS]],
        "named": result.named,
        "headers": result.headers,
        "remarks": [code for code, meaning in result.flags.items() if isinstance(meaning, Remark)],
        "numbered_by": f"c{table.shape[1]}",
        "downloads": [name for name in DOWNLOADS if not lacking.get(name)],
    }
    write_json(folder / "result.json", description)
    _write_figures(result, folder, KINDS[:1], progress)
    progress("Writing downloads", 0, 0)
    result.save(folder / "table.csv")
    result.save(folder / "table.xlsx" if fits_excel else None, report=folder / "report.html")
    _write_figures(result, folder, KINDS[1:], progress)


def _write_figures(
    result: Result, folder: Path, kinds: tuple[str, ...], progress: Progress
) -> None:
    for number, figure in enumerate(result.figures):
        progress("Drawing figures", number, len(result.figures))
        if "svg" in kinds:
            write_json(folder / f"{number}.json", {"points": figure.drawing[1]})
        for kind in kinds:
            with staged(folder / f"{number}.{kind}") as draft:
                draft.write_bytes(figure.render(kind))


def _write_rows(table: pd.DataFrame, numbers: Sequence[int], path: Path) -> None:
    """Store columns by position, so that no header of a user's ever enters a query."""
    columns = [list(map(_stored, column.tolist())) for _, column in table.items()]
    columns.append(list(map(int, numbers)))
    names = ", ".join(f"c{position}" for position in range(len(columns)))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE rows ({names})")
        marks = ", ".join("?" * len(columns))
        database.executemany(f"INSERT INTO rows VALUES ({marks})", zip(*columns, strict=True))


def _stored(cell: Any) -> float | str | None:
    """Keep numbers as numbers, so that they sort as such; SQLite takes NaN for an empty cell."""
    is_number = type(cell) is float or (type(cell) is int and abs(cell) < 2**63)
    return cell if is_number else cell_text(cell) or None


def load_result(folder: Path) -> dict[str, Any]:
    """Return a stored result's description, with the keys that earlier releases did not write."""
    description = read_json(folder / "result.json")
    if not description:
        raise NotFoundError(folder.name)
    if "answer" in description:
        return description
    answer, *details = description["summary"] or [""]
    checks = [line for line in (*details, *description["notes"]) if line.startswith("Check")]
    flagged = [f"{counted(rows, 'row')}: {meaning}" for _, rows, meaning in description["flags"]]
    return {
        "answer": answer,
        "details": details,
        "caveats": [*checks, *flagged][:3],
        "declared": [],
        "named": True,
        "headers": {},
        "remarks": [],
        "numbered_by": "rowid",
        "downloads": list(DOWNLOADS),
        **description,
        "figures": [{"aspect": 1.4} | figure for figure in description["figures"]],
    }
