"""A result on disk: its words in JSON, its table in SQLite, its figures and its downloads."""

import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from lithoml.progress import Progress
from lithoml.report.cells import cell_text, numeric_columns, text_rows
from lithoml.report.result import Result
from lithoml.web.store import NotFoundError, read_json, write_json

PAGE_ROWS = 100
DOWNLOADS = {
    "table.xlsx": "Excel",
    "table.csv": "CSV",
    "report.html": "Report",
    "model.lithoml": "Model",
}
_SIDE_TABLE_ROWS = 500
_MOST_COLUMNS = 1000  # SQLite takes 2,000; the downloads hold every column
_MOST_EXCEL_CELLS = 10_000_000
_COMPARISON = re.compile(r"(.+?)\s*(<=|>=|<|>|=)\s*(-?\d+(?:\.\d+)?)")


def grid(table: pd.DataFrame, rows: int = _SIDE_TABLE_ROWS) -> dict[str, Any]:
    """Return the start of a table as text, for the `grid` macro."""
    return {
        "columns": list(map(str, table.columns)),
        "numeric": numeric_columns(table),
        "rows": text_rows(table.head(rows)),
        "total": len(table),
    }


def save_result(result: Result, folder: Path, commands: list[str], progress: Progress) -> None:
    """Write everything that the app shows of a result, or offers to download."""
    folder.mkdir()
    figures, steps = [], len(result.figures) + 2
    for number, figure in enumerate(result.figures):
        progress("Drawing figures", number, steps)
        image, points = figure.drawing
        (folder / f"{number}.svg").write_bytes(image)
        (folder / f"{number}.png").write_bytes(figure.render("png"))
        width = round(figure.size[0] * 105)
        figures.append(
            {"name": figure.name, "caption": figure.caption, "points": points, "width": width}
        )
    progress("Writing downloads", steps - 2, steps)
    model = folder / "model.lithoml" if result.model else None
    result.save(folder / "table.csv", report=folder / "report.html", model=model)
    if result.table.size <= _MOST_EXCEL_CELLS and len(result.table) < 1_000_000:
        result.save(folder / "table.xlsx")
    progress("Writing downloads", steps - 1, steps)
    table = result.table.iloc[:, :_MOST_COLUMNS]
    table = table.join(result.brief.drop(columns=table.columns, errors="ignore"))
    _write_rows(table, folder / "rows.sqlite")
    description = {
        "title": result.title,
        "commands": commands,
        "columns": list(map(str, table.columns)),
        "numeric": numeric_columns(table),
        "shown": [table.columns.get_loc(name) for name in result.brief.columns[:_MOST_COLUMNS]],
        "tables": {title: grid(each) for title, each in result.tables.items()},
        "figures": figures,
        "flags": result.flag_counts(),
        "methods": result.methods,
        **{name: list(getattr(result, name)) for name in ("summary", "notes", "citations")},
    }
    write_json(folder / "result.json", description)


def _write_rows(table: pd.DataFrame, path: Path) -> None:
    """Store columns by position, so that no header of a user's ever enters a query."""
    columns = [list(map(_stored, column.tolist())) for _, column in table.items()]
    names = ", ".join(f"c{position}" for position in range(len(columns)))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE rows ({names})")
        marks = ", ".join("?" * len(columns))
        database.executemany(f"INSERT INTO rows VALUES ({marks})", zip(*columns, strict=True))


def _stored(cell: Any) -> float | str | None:
    """Keep numbers as numbers, so that they sort as such; SQLite takes NaN for an empty cell."""
    return cell if type(cell) in (int, float) else cell_text(cell) or None


def load_result(folder: Path) -> dict[str, Any]:
    """Return a stored result's description, with the downloads that it has."""
    description = read_json(folder / "result.json")
    if not description:
        raise NotFoundError(folder.name)
    downloads = {name: label for name, label in DOWNLOADS.items() if (folder / name).is_file()}
    return description | {"downloads": downloads}


@dataclass(frozen=True)
class Query:
    """Which rows to show. `search` is some text, or a comparison such as `P_kbar > 5`."""

    search: str = ""
    sort: int | None = None
    descending: bool = False
    page: int = 0
    every_column: bool = False


def find_rows(folder: Path, query: Query) -> dict[str, Any]:
    """Return one page of a stored table, for the `grid` macro."""
    result = load_result(folder)
    names, numeric = result["columns"], result["numeric"]
    shown = list(range(len(names))) if query.every_column else result["shown"]
    where, values = _condition(query.search.strip()[:200], names, numeric, shown)
    order = "rowid"
    if query.sort in range(len(names)):
        direction = "DESC" if query.descending else "ASC"
        order = f"c{query.sort} COLLATE NOCASE {direction} NULLS LAST, rowid"
    with closing(
        sqlite3.connect(f"{(folder / 'rows.sqlite').as_uri()}?mode=ro", uri=True)
    ) as database:
        (total,) = database.execute(f"SELECT count(*) FROM rows WHERE {where}", values).fetchone()
        page = max(0, min(query.page, (total - 1) // PAGE_ROWS))
        rows = database.execute(
            f"SELECT {', '.join(f'c{position}' for position in shown)} FROM rows WHERE {where} "
            f"ORDER BY {order} LIMIT {PAGE_ROWS} OFFSET {page * PAGE_ROWS}",
            values,
        ).fetchall()
    return {
        "columns": [names[position] for position in shown],
        "numeric": [numeric[position] for position in shown],
        "positions": shown,
        "rows": [[cell_text(cell) for cell in row] for row in rows],
        "total": total,
        "page": page,
        "first": page * PAGE_ROWS,
    }


def _condition(
    search: str, names: list[str], numeric: list[bool], shown: list[int]
) -> tuple[str, list[Any]]:
    if not search:
        return "1", []
    numbers = {name.casefold(): i for i, name in enumerate(names) if numeric[i]}
    if (match := _COMPARISON.fullmatch(search)) and match[1].casefold() in numbers:
        return f"c{numbers[match[1].casefold()]} {match[2]} ?", [float(match[3])]
    searched = [i for i in range(len(names)) if not numeric[i]][:200] + shown[:1]
    return " OR ".join(f"instr(lower(c{i}), lower(?1))" for i in searched), [search]
