"""Keep large, many or stalled request bodies from holding up the server."""

import asyncio

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from exempla.web import limits

_TAKE_LARGE_BODIES = {
    "/api/search",
    *(f"/api/summarize/{of}" for of in ("vectors", "npy", "images")),
}


class UploadLimits:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._large_bodies = app, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        is_large = "transfer-encoding" in headers or len(headers.get("content-length", "")) > 6
        if is_large and self._large_bodies >= limits.MOST_LARGE_BODIES:
            return await refusal(limits.busy())(scope, receive, send)
        most = limits.MOST_BYTES if scope["path"] in _TAKE_LARGE_BODIES else limits.MOST_PLAIN_BYTES
        self._large_bodies += is_large
        try:
            limited = RequestBodyLimitMiddleware(self._app, max_body_size=most)
            return await limited(scope, _in_time(receive), send)
        finally:
            self._large_bodies -= is_large


def refusal(error: HTTPException) -> JSONResponse:
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)


def _in_time(receive: Receive) -> Receive:
    clock, is_complete = asyncio.get_running_loop().time, False
    deadline = clock() + limits.MOST_UPLOAD_SECONDS

    async def timed() -> Message:
        nonlocal is_complete
        if is_complete:  # It then only waits for the client to leave.
            return await receive()
        try:
            async with asyncio.timeout_at(min(deadline, clock() + limits.MOST_PAUSE_SECONDS)):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, "The upload stalled.", {"Connection": "close"}) from None
        is_complete = not message.get("more_body")
        return message

    return timed
