"""The application: its routes, its guards, and what its errors look like."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import jinja2
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from exempla import __version__
from exempla._base.errors import ExemplaError, MissingError, UsageError
from exempla.collection.selection import NoPhotosError
from exempla.report.page import environment
from exempla.report.scripts import bundled
from exempla.web import browsing, picking, pictures, scenes, searching, summarizing
from exempla.web.access import Access
from exempla.web.guard import Guard
from exempla.web.limits import MOST_BYTES
from exempla.web.models import Problem
from exempla.web.service import Service
from exempla.web.uploads import UploadLimits

_ERRORS = {
    400: "The address is too long",
    404: "No such photo",
    408: "The upload stalled",
    409: "The photos are not indexed yet, or the index or model cannot be used",
    422: "Wrong or too much input",
    429: "Too much work is waiting",
    503: "The model for words cannot be downloaded or used",
}


def application(service: Service, access: Access) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        service.start()
        yield
        service.stop()

    responses: dict[int | str, Any] = {
        status: {"model": Problem, "description": text} for status, text in _ERRORS.items()
    }
    app = FastAPIOffline(
        redoc_url=None,
        title="Exempla",
        version=__version__,
        lifespan=lifespan,
        responses=responses
        | {413: {"description": f"The body is too large: {MOST_BYTES >> 20} MiB at most"}},
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.service = service
    for routes in (summarizing, browsing, scenes, searching, pictures, picking):
        app.include_router(routes.router)
    loaders = [jinja2.PackageLoader(f"exempla.{package}") for package in ("web", "report")]
    page = (
        environment()
        .overlay(loader=jinja2.ChoiceLoader(loaders))
        .get_template("app.html")
        .render(script=bundled(Path(__file__).with_name("templates") / "app.js"))
    )
    app.add_route("/", lambda request: HTMLResponse(page), include_in_schema=False)
    for kind in (ExemplaError, RequestValidationError, ClientDisconnect, 400):
        app.add_exception_handler(kind, _explained)
    app.add_middleware(UploadLimits)
    app.add_middleware(Guard, access=access)
    return app


async def _explained(request: Request, error: Exception) -> Response:
    """FastAPI's own answer repeats the input, which may be huge, or NaN that JSON cannot hold."""
    is_bad_input = isinstance(error, UsageError | NoPhotosError)
    status = 404 if isinstance(error, MissingError) else 422 if is_bad_input else 409
    detail = str(error) if isinstance(error, ExemplaError) else ""
    if isinstance(error, RequestValidationError):
        faults = (
            f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5]
        )
        status, detail = 422, "; ".join(faults)
    elif isinstance(error, HTTPException):  # The body cannot be parsed, or has too many files.
        status, detail = 422, error.detail
    return Response(json.dumps({"detail": detail[:2000]}), status, media_type="application/json")
