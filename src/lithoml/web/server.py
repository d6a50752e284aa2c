"""The app, put together from its routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from lithoml.errors import LithomlError
from lithoml.web import guard
from lithoml.web.fetching import Fetching
from lithoml.web.jobs import Jobs
from lithoml.web.routes import data, forms, results, runs
from lithoml.web.routes.common import page
from lithoml.web.store import NotFoundError, Store


def create_app(home: Path | None = None) -> FastAPI:
    """Return the app, keeping its runs under `home` (by default, the user's data folder)."""
    jobs, fetching = Jobs(Store(home)), Fetching()
    jobs.store.tidy()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        jobs.warm_up()
        yield
        jobs.stop_all()
        fetching.stop()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.jobs, app.state.fetching = jobs, fetching
    app.middleware("http")(guard.guard)
    app.exception_handler(NotFoundError)(lambda *_: page("missing.html", code=404))
    app.exception_handler(LithomlError)(lambda _, error: JSONResponse({"detail": str(error)}, 400))
    for routes in (forms, runs, results, data):
        app.include_router(routes.router)
    app.mount("/static/report", StaticFiles(packages=[("lithoml.report", "templates")]))
    app.mount("/static", StaticFiles(packages=[("lithoml.web", "static")]))
    return app
