"""A run's result: its page, its rows, its plots and its downloads."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse, RedirectResponse, StreamingResponse

from lithoml.errors import InputError
from lithoml.io.output import write_csv, write_xlsx
from lithoml.report.figure import KINDS
from lithoml.report.html import figure_content
from lithoml.web.plots import plot_of, stored_points
from lithoml.web.results import DOWNLOADS, MOST_EXCEL_CELLS, load_result
from lithoml.web.routes.common import TheJobs, TheRun, page
from lithoml.web.rows import StoredRows, View
from lithoml.web.store import NotFoundError

router = APIRouter(prefix="/runs/{run_id}")
TheView = Annotated[View, Query()]
_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}


class _Pointer(View, frozen=True):
    """Where the pointer is on one of the result's figures, or else on the view's plot."""

    figure: int | None = None
    across: float
    down: float
    width: float
    height: float


@router.get("")
def run_page(run: TheRun, jobs: TheJobs, part: int = 0) -> Response:
    status = jobs.status(run)
    if status.get("error") and not run.is_answered:
        return RedirectResponse(f"/tools/{run.tool}?like={run.id}", 303)
    if not run.is_answered:
        return page("progress.html", run=run, status=status)
    parts = sorted(path.parent for path in run.folder.glob("[0-9]/result.json"))
    table = StoredRows(run.folder / str(part))
    return page(
        "result.html",
        run=run,
        status=status,
        part=part,
        here=f"/runs/{run.id}/{part}",
        table=table,
        result=table.result,
        titles=[load_result(folder)["title"] for folder in parts],
        downloads=DOWNLOADS,
        kinds=KINDS,
        has=lambda name: status["state"] == "running" or (table.folder / name).is_file(),
    )


@router.get("/{part}/rows")
def rows(run: TheRun, part: int, view: TheView) -> Response:
    table = StoredRows(run.folder / str(part))
    try:
        return page("rows.html", table=table, found=table.page(view), view=view)
    except InputError as error:
        return page("rows.html", error=str(error), view=view)


@router.get("/{part}/values")
def values_of_a_column(run: TheRun, part: int, column: str) -> list[str]:
    table = StoredRows(run.folder / str(part))
    return table.distinct(table.named(column))


@router.get("/{part}/rows.{kind}")
def filtered_rows(run: TheRun, part: int, kind: Literal["csv", "xlsx"], view: TheView) -> Response:
    table = StoredRows(run.folder / str(part))
    frame = table.frame(table.ordered(view)).rename(columns=table.result["headers"])
    content = io.BytesIO()
    if kind == "csv":
        content.write(codecs.BOM_UTF8)
        write_csv(content, frame)
    elif frame.size > MOST_EXCEL_CELLS:
        raise InputError("These rows are too many for Excel. Download them as CSV.")
    else:
        with TemporaryDirectory() as folder:
            write_xlsx(path := Path(folder, "rows.xlsx"), {"Results": frame})
            content.write(path.read_bytes())
    return Response(content.getvalue(), headers=_saved_as(f"{run.stem}-selection.{kind}"))


@router.get("/{part}/plot")
def plot_caption(run: TheRun, part: int, view: TheView) -> dict[str, Any]:
    try:
        figure, _ = plot_of(run.folder / str(part), view)
    except InputError as error:
        return {"error": str(error)}
    return figure_content(figure)


@router.get("/{part}/plot.{kind}")
def plot(run: TheRun, part: int, kind: Literal["svg", "pdf", "png"], view: TheView) -> Response:
    figure, _ = plot_of(run.folder / str(part), view)
    headers = _saved_as(f"{run.stem}-{figure.name}.{kind}")
    return Response(figure.render(kind), media_type=_TYPES[kind], headers=headers)


@router.get("/{part}/point")
def point(run: TheRun, part: int, at: Annotated[_Pointer, Query()], jobs: TheJobs) -> Any:
    folder = run.folder / str(part)
    if at.figure is not None:
        jobs.wait(run, (folder / f"{at.figure}.svg").is_file)
    points = plot_of(folder, at)[1] if at.figure is None else stored_points(folder, at.figure)
    return points.at(StoredRows(folder), at.across, at.down, (at.width, at.height))


@router.get("/{part}/{file}")
def download(run: TheRun, part: int, file: str, jobs: TheJobs) -> Response:
    folder = run.folder / str(part)
    result, path = load_result(folder), folder / file
    names = {name: f"{run.stem}{Path(name).suffix}" for name in result["downloads"]} | {
        f"{number}.{kind}": f"{run.stem}-{figure['name']}.{kind}"
        for number, figure in enumerate(result["figures"])
        for kind in KINDS
    }
    if file in names:
        jobs.wait(run, path.is_file)
    if file not in names or not path.is_file():
        raise NotFoundError(file)
    if path.suffix == ".csv":
        return StreamingResponse(_for_excel(path), 200, _saved_as(names[file]), "text/csv")
    return FileResponse(path, filename=names[file])


def _for_excel(path: Path) -> Iterator[bytes]:
    """Without the mark, Excel takes UTF-8 for the computer's own code page."""
    yield codecs.BOM_UTF8
    with path.open("rb") as file:
        yield from iter(lambda: file.read(2**20), b"")


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name, safe='')}"}
