"""What all routes share: templates, and the things that an address names."""

import time
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse
from pydantic import TypeAdapter, ValidationError

from lithoml.chemistry.element_sets import SETS
from lithoml.report.html import templates
from lithoml.web import choices, guard, spec, typed
from lithoml.web.jobs import Jobs
from lithoml.web.store import FormValues, NotFoundError, StoredRun
from lithoml.web.tools import TOOLS
from lithoml.web.tools.materials import STARTING_TEMPLATES, STARTING_TOOLS

_templates = templates("lithoml.web")
_templates.globals.update(
    tools=TOOLS,
    spec=spec,
    choices_of=choices.choices,
    default_text=choices.default_text,
    meanings_of=typed.meanings,
    element_sets=SETS,
    starting_templates=STARTING_TEMPLATES,
    starting_tools=STARTING_TOOLS,
)
_templates.filters["when"] = lambda moment: time.strftime("%d %b %Y, %H:%M", time.localtime(moment))


def page(template: str, code: int = 200, **context: Any) -> HTMLResponse:
    """Fill in a template."""
    return HTMLResponse(_templates.get_template(template).render(context), code)


def _jobs(request: Request) -> Jobs:
    return request.app.state.jobs


def _tool(tool_name: str) -> spec.FormSpec:
    if tool_name not in TOOLS:
        raise NotFoundError(tool_name)
    return TOOLS[tool_name]


def _run(request: Request, run_id: str) -> StoredRun:
    return _jobs(request).store.run(run_id)


async def _values(request: Request) -> FormValues:
    body = b"".join([chunk async for chunk in guard.limited(request, guard.MAX_FORM_BYTES)])
    try:
        return TypeAdapter(FormValues).validate_json(body)
    except ValidationError as error:
        raise HTTPException(400, "The form could not be read. Reload the page.") from error


TheJobs = Annotated[Jobs, Depends(_jobs)]
TheTool = Annotated[spec.FormSpec, Depends(_tool)]
TheRun = Annotated[StoredRun, Depends(_run)]
TheValues = Annotated[FormValues, Depends(_values)]
