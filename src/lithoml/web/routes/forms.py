"""The home page, uploads and forms."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from lithoml.chemistry.formula import parse_formula
from lithoml.chemistry.templates import Template, is_template
from lithoml.errors import InputError, LithomlError
from lithoml.io.output import staged
from lithoml.options import STEP
from lithoml.screening.space import MAX_SIZE
from lithoml.web import guard, typed
from lithoml.web.forms import Form
from lithoml.web.recognise import recognise
from lithoml.web.routes.common import TheJobs, TheTool, TheValues, page
from lithoml.web.spec import UPLOADS
from lithoml.web.store import NotFoundError, StoredRun
from lithoml.web.tools import HOME
from lithoml.web.wording import worded
from lithoml.wording import counted

router = APIRouter()
_PATIENCE_SECONDS = 2
"""So long a form waits for an answer or a refusal, before it shows the run's progress."""


@router.get("/")
def home() -> Response:
    return page("home.html", home=HOME)


@router.post("/uploads")
async def upload(request: Request, jobs: TheJobs, name: str = "") -> dict[str, str]:
    path = jobs.store.new_upload(name)
    with staged(path) as draft, draft.open("wb") as file:
        async for chunk in guard.limited(request, guard.MAX_UPLOAD_BYTES):
            file.write(chunk)
    return {"id": path.name}


@router.post("/recognise")
def tools_for_files(jobs: TheJobs, values: TheValues) -> Response:
    if not (names := jobs.store.use(values.get("files", []))):
        raise NotFoundError
    words, fields = recognise([jobs.store.uploads / each for each in names])
    words = worded(None, jobs.store.named(words, names)).text
    return page("recognised.html", names=names, words=words, fields=fields)


@router.get("/tools/{tool_name}")
def form_page(
    tool_name: str,
    tool: TheTool,
    jobs: TheJobs,
    request: Request,
    like: Annotated[str, Query()] = "",
) -> Response:
    """Show a form with the uploads that the address names, or filled in `like` an earlier run."""
    names = (each.name for each in tool.fields if each.widget in UPLOADS)
    values = {name: request.query_params.getlist(name) for name in names}
    earlier = jobs.store.run(like) if like else None
    form = Form(tool, earlier.values if earlier else values, jobs.store).checked()
    if earlier and earlier.tool == tool_name:
        _take_back(earlier, form)
    return page("tool.html", form=form, name=tool_name)


def _take_back(run: StoredRun, form: Form) -> bool:
    """If a run was refused for a mistake, show that in its form, and keep no run."""
    if error := run.outcome.get("error"):
        if not form.errors:
            form.blame(error, run.outcome.get("option"))
        form.store.delete(run, with_uploads=False)
    return bool(error)


@router.post("/tools/{tool_name}/form")
def form_again(tool: TheTool, jobs: TheJobs, values: TheValues) -> Response:
    return page("form.html", form=Form(tool, values, jobs.store).checked())


@router.post("/tools/{tool_name}/size")
def size_of_the_space(tool: TheTool, values: TheValues) -> dict[str, str]:
    try:
        step = STEP.checked(typed.first(values, "step") or None)
        texts = typed.formulas(typed.lines(values, "inputs"))
        size = sum(_size(text, step) for text in texts)
    except LithomlError as error:
        return {"text": worded(tool, str(error)).text}
    return {"text": f"{counted(size, 'formula')}, before repeats are dropped." if size else ""}


def _size(text: str, step: float) -> int:
    if is_template(text):
        return Template(text, step, MAX_SIZE).size
    if "variable_assumed" in parse_formula(text).flags:
        raise InputError(
            f"{text} is one formula, with its variable at 0. To sweep an amount, put it in braces: "
            "La{2-x}Sr{x}CuO4."
        )
    return 1


@router.post("/tools/{tool_name}/runs")
def start(tool_name: str, tool: TheTool, jobs: TheJobs, values: TheValues) -> Response:
    """Start a run and say where it is, or return the form with what is wrong."""
    form = Form(tool, values, jobs.store)
    if command := form.command():
        try:
            run = jobs.start(
                tool=tool_name,
                label=form.label(),
                values=form.values,
                commands=[command],
                names=form.uploads,
                warnings=form.reading().warnings,
            )
        except LithomlError as error:
            form.blame(str(error), None)
        else:
            jobs.wait(run, lambda: run.is_answered, _PATIENCE_SECONDS)
            if not (run.outcome.get("error") and _take_back(run, form.checked())):
                return JSONResponse({"location": f"/runs/{run.id}"})
    return page("form.html", code=422, form=form.checked())


@router.post("/tools/{tool_name}/example")
def start_example(tool_name: str, tool: TheTool, jobs: TheJobs) -> Response:
    return start(tool_name, tool, jobs, {**tool.example, "example": ["1"]})
