"""The routes, the page and the guard, put together."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from sgraph import errors
from sgraph.corpus.uploads import UploadCorpus
from sgraph.store import StaleVerdictError
from sgraph.textfile import storable
from sgraph.web import footage_routes, graph_routes, model_routes, upload_routes
from sgraph.web.access import Access, Guard
from sgraph.web.jobs import UNEXPECTED
from sgraph.web.site import Site

_STATIC = Path(__file__).with_name("static")
_STATUS = {
    errors.UsageError: 400,
    errors.NotFoundError: 404,
    errors.VideoError: 409,
    StaleVerdictError: 409,
    errors.ModelError: 503,
}


class Problem(BaseModel):
    detail: str


def build_app(corpus: UploadCorpus, model: str, access: Access) -> FastAPI:
    site = Site(corpus, model, access.max_upload_bytes)
    corpus.recover_uploads()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        try:
            yield
        finally:  # A second Ctrl-C cancels this, where the first would resume it.
            site.ingests.close()
            site.copies.close()

    app = FastAPI(
        title="sgraph",
        summary="Videos as timed scene graphs. Times are seconds from a clip's first frame.",
        version=version("sgraph"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        responses={"4XX": {"model": Problem, "description": "The cause and the remedy"}},
        generate_unique_id_function=lambda route: route.name,
        telemetry={"auto_configure": False},
    )
    app.state.site = site
    for routes in (graph_routes, model_routes, upload_routes, footage_routes):
        app.include_router(routes.router, prefix="/api")

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(_STATIC / "docs.html")

    @app.exception_handler(errors.SgraphError)
    async def explain(_: Request, error: errors.SgraphError) -> Response:
        return _problem(_STATUS.get(type(error), 500), str(error))

    @app.exception_handler(RequestValidationError)
    async def explain_input(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return _problem(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")

    @app.exception_handler(ClientDisconnect)
    async def give_up(_: Request, error: ClientDisconnect) -> Response:
        return _problem(400, "the upload was cut off; send it again")

    @app.exception_handler(Exception)
    async def apologise(_: Request, error: Exception) -> Response:
        return _problem(500, UNEXPECTED)

    # Some Windows registries call scripts plain text, which browsers then refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    app.add_middleware(Guard, access=access)
    return app


def _problem(status: int, detail: str) -> Response:
    return JSONResponse({"detail": storable(detail)}, status)
