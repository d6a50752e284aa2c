"""The public data sets: which are on this computer, and fetching the others."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from lithoml.datasets.download import data_folder, local_dataset
from lithoml.datasets.registry import datasets_named, registry
from lithoml.web.routes.common import page
from lithoml.web.tools import ON_PUBLIC_DATA

router = APIRouter(prefix="/data")
_GROUPS = {
    "synth": "Made compounds and recipes",
    "supercon": "Superconductors and minerals",
    "perovskite": "Perovskites",
    "thermo": "Experiments and natural crystals",
    "minerals": "Named mineral analyses",
    "geochem": "Tables of rock chemistry",
}


@router.get("")
def data_page(request: Request) -> Response:
    groups = {
        title: [each for each in registry().values() if each.file.startswith(f"{folder}/")]
        for folder, title in _GROUPS.items()
    }
    return page(
        "data.html",
        groups=groups,
        present={name for name in registry() if local_dataset(name)},
        lacks_evidence=not all(local_dataset(each.name) for each in datasets_named(())),
        fetching=request.app.state.fetching,
        folder=data_folder(),
        further=ON_PUBLIC_DATA,
    )


@router.post("/fetch")
def fetch(request: Request, name: Annotated[tuple[str, ...], Query()] = ()) -> dict[str, str]:
    for entry in datasets_named(name):
        request.app.state.fetching.start(entry.name)
    return {"location": "/data"}


@router.get("/status")
def status(request: Request) -> dict[str, Any]:
    return request.app.state.fetching.status()
