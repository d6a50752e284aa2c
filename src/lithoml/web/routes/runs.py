"""Runs and their models: the list, progress, cancelling and deleting."""

import shutil
from typing import Any

from fastapi import APIRouter, Response

from lithoml.web.commands import settings_in_words
from lithoml.web.results import load_result
from lithoml.web.routes.common import TheJobs, TheRun, page
from lithoml.web.store import NotFoundError, StoredRun
from lithoml.web.tools import TOOLS

router = APIRouter(prefix="/runs")


@router.get("")
def run_list(jobs: TheJobs) -> Response:
    runs: list[dict[str, Any]] = [
        {
            "run": run,
            "status": jobs.status(run),
            "settings": settings_in_words(TOOLS[run.tool], run),
        }
        for run in jobs.store.runs()
    ]
    models = [each | {"score": _score(each["run"])} for each in runs if each["run"].model]
    return page("runs.html", runs=runs, models=models, folder=jobs.store.root.parent)


def _score(run: StoredRun) -> str:
    return load_result(run.folder / "0")["answer"]


@router.get("/{run_id}/status")
def run_status(run: TheRun, jobs: TheJobs) -> dict[str, Any]:
    return jobs.status(run)


@router.post("/{run_id}/cancel")
def cancel(run: TheRun, jobs: TheJobs) -> dict[str, str]:
    jobs.cancel(run)
    return {"location": f"/runs/{run.id}"}


@router.post("/{run_id}/delete")
def delete(run: TheRun, jobs: TheJobs) -> dict[str, str]:
    jobs.cancel(run)
    jobs.store.delete(run)
    return {"location": "/runs"}


@router.post("/{run_id}/delete-model")
def delete_model(run: TheRun) -> dict[str, str]:
    if run.model:
        run.model.unlink()
    return {"location": "/runs"}


@router.post("/{run_id}/apply")
def apply_model(run: TheRun, jobs: TheJobs) -> dict[str, str]:
    """Open the form that applies this run's model to other data."""
    if not run.model:
        raise NotFoundError(run.id)
    copy = jobs.store.new_upload(f"{run.stem}.lithoml")
    shutil.copyfile(run.model, copy)
    return {"location": f"/tools/{TOOLS[run.tool].applied_by}?model={copy.name}"}
