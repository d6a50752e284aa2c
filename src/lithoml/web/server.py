"""The app's pages and requests."""

import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, PackageLoader
from pydantic import TypeAdapter, ValidationError

from lithoml import __version__
from lithoml.io.output import staged
from lithoml.web import commands, guard, results
from lithoml.web.forms import Form
from lithoml.web.jobs import Jobs
from lithoml.web.spec import Tool
from lithoml.web.store import NotFoundError, Run, Store, Values
from lithoml.web.tools import HOME, TOOLS

router = APIRouter()
_templates = Environment(
    loader=PackageLoader("lithoml.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_templates.globals.update(version=__version__, tools=TOOLS)
_templates.filters["thousands"] = "{:,}".format
_templates.filters["when"] = lambda moment: time.strftime("%d %b %Y, %H:%M", time.localtime(moment))


def create_app(home: Path | None = None) -> FastAPI:
    """Return the app, keeping its runs under `home` (by default, the user's data folder)."""
    jobs = Jobs(Store(home))
    jobs.store.tidy()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        jobs.stop_all()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.jobs = jobs
    app.middleware("http")(guard.guard)
    app.exception_handler(NotFoundError)(lambda *_: _page("missing.html", code=404))
    app.include_router(router)
    app.mount("/static/report", StaticFiles(packages=[("lithoml.report", "templates")]))
    app.mount("/static", StaticFiles(packages=[("lithoml.web", "static")]))
    return app


def _page(template: str, code: int = 200, **context: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(context), code)


def _jobs(request: Request) -> Jobs:
    return request.app.state.jobs


def _tool(tool_name: str) -> Tool:
    if tool_name not in TOOLS:
        raise NotFoundError(tool_name)
    return TOOLS[tool_name]


def _run(request: Request, run_id: str) -> Run:
    return _jobs(request).store.run(run_id)


async def _values(request: Request) -> Values:
    body = b"".join([chunk async for chunk in guard.limited(request, guard.MAX_FORM_BYTES)])
    try:
        return TypeAdapter(Values).validate_json(body)
    except ValidationError as error:
        raise HTTPException(400, "The form could not be read. Reload the page.") from error


TheJobs = Annotated[Jobs, Depends(_jobs)]
TheTool = Annotated[Tool, Depends(_tool)]
TheRun = Annotated[Run, Depends(_run)]
TheValues = Annotated[Values, Depends(_values)]


@router.get("/")
def home() -> Response:
    return _page("home.html", home=HOME)


@router.post("/uploads")
async def upload(request: Request, jobs: TheJobs, name: str = "") -> dict[str, str]:
    path = jobs.store.new_upload(name)
    with staged(path) as draft, draft.open("wb") as file:
        async for chunk in guard.limited(request, guard.MAX_UPLOAD_BYTES):
            file.write(chunk)
    return {"id": path.name}


@router.get("/tools/{tool_name}")
def form_page(
    tool_name: str, tool: TheTool, jobs: TheJobs, like: str = "", model: str = ""
) -> Response:
    """Show an empty form, or one filled in `like` an earlier run, with that run's fault."""
    earlier = jobs.store.run(like) if like else None
    form = Form(tool, earlier.values if earlier else {"model": [model]}, jobs.store).read()
    if earlier and earlier.tool == tool_name and (error := earlier.outcome.get("error")):
        form.blame(error)
    return _page("tool.html", form=form, name=tool_name)


@router.post("/tools/{tool_name}/form")
def form_again(tool: TheTool, jobs: TheJobs, values: TheValues) -> Response:
    return _page("form.html", form=Form(tool, values, jobs.store).read())


@router.post("/tools/{tool_name}/runs")
def start(tool_name: str, tool: TheTool, jobs: TheJobs, values: TheValues) -> Response:
    """Start a run and say where it is, or return the form with what is wrong."""
    form = Form(tool, values, jobs.store)
    try:
        lines = commands.command_lines(tool, values, form.uploads)
        for line in lines:
            commands.check(line)
        label = form.label()
        run = jobs.start(
            tool=tool_name, label=label, values=values, commands=lines, names=form.uploads
        )
    except commands.FAULTS as error:
        form.read().blame(commands.explain(error))
        return _page("form.html", code=422, form=form)
    return JSONResponse({"location": f"/runs/{run.id}"})


@router.post("/tools/{tool_name}/example")
def start_example(tool_name: str, tool: TheTool, jobs: TheJobs) -> Response:
    return start(tool_name, tool, jobs, {**tool.example, "example": ["1"]})


@router.get("/runs")
def run_list(jobs: TheJobs) -> Response:
    runs = [(run, jobs.status(run)["state"]) for run in jobs.store.runs()]
    return _page("runs.html", runs=runs, folder=jobs.store.root.parent)


@router.get("/runs/{run_id}")
def run_page(run: TheRun, jobs: TheJobs, part: int = 0) -> Response:
    status = jobs.status(run)
    if status.get("error"):
        return RedirectResponse(f"/tools/{run.tool}?like={run.id}", 303)
    if status["state"] != "done":
        return _page("progress.html", run=run, status=status)
    parts = sorted(path.parent for path in run.folder.glob("[0-9]/result.json"))
    titles = [results.load_result(folder)["title"] for folder in parts]
    result = results.load_result(run.folder / str(part))
    return _page("result.html", run=run, result=result, part=part, titles=titles)


@router.get("/runs/{run_id}/status")
def run_status(run: TheRun, jobs: TheJobs) -> dict[str, Any]:
    return jobs.status(run)


@router.get("/runs/{run_id}/{part}/rows")
def rows(run: TheRun, part: int, query: Annotated[results.Query, Depends()]) -> Response:
    return _page("rows.html", table=results.find_rows(run.folder / str(part), query), query=query)


@router.get("/runs/{run_id}/{part}/{file}")
def download(run: TheRun, part: int, file: str) -> Response:
    result = results.load_result(run.folder / str(part))
    names = {name: f"{run.tool}-{name}" for name in result["downloads"]} | {
        f"{number}.{kind}": f"{figure['name']}.{kind}"
        for number, figure in enumerate(result["figures"])
        for kind in ("svg", "png")
    }
    if file not in names:
        raise NotFoundError(file)
    return FileResponse(run.folder / str(part) / file, filename=names[file])


@router.post("/runs/{run_id}/cancel")
def cancel(run: TheRun, jobs: TheJobs) -> dict[str, str]:
    jobs.cancel(run)
    return {"location": f"/runs/{run.id}"}


@router.post("/runs/{run_id}/delete")
def delete(run: TheRun, jobs: TheJobs) -> dict[str, str]:
    jobs.cancel(run)
    jobs.store.delete(run)
    return {"location": "/runs"}


@router.post("/runs/{run_id}/delete-model")
def delete_model(run: TheRun) -> dict[str, str]:
    if run.model:
        run.model.unlink()
    return {"location": "/runs"}


@router.post("/runs/{run_id}/apply")
def apply_model(run: TheRun, jobs: TheJobs) -> dict[str, str]:
    """Open the form that applies this run's model to another file."""
    if not run.model:
        raise NotFoundError(run.id)
    copy = jobs.store.new_upload(f"{run.tool}-model.lithoml")
    shutil.copyfile(run.model, copy)
    return {"location": f"/tools/predict?model={copy.name}"}
