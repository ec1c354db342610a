"""Keep other web sites, and other machines without the token, from the photos."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from exempla.web.limits import MOST_LARGE_BODIES, busy

_PAGES = {"/", "/docs"}  # What a link on another site may open.
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; "
    "style-src 'self' 'unsafe-inline'; script-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token, self._large_bodies = app, token, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        request = Request(scope)
        is_large = "transfer-encoding" in request.headers or (
            len(request.headers.get("content-length", "")) > 6
        )
        try:
            answer = self._admit(request)
            if is_large and self._large_bodies >= MOST_LARGE_BODIES:
                raise busy()
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        self._large_bodies += is_large
        try:
            return await (answer or self._app)(scope, receive, send_guarded)
        finally:
            self._large_bodies -= is_large

    def _admit(self, request: Request) -> Response | None:
        """Raise a refusal, or return an answer in the application's place."""
        headers, path = request.headers, request.scope["path"]
        try:
            host, origin = (
                urlsplit("//" + headers.get("host", "")),
                urlsplit(headers.get("origin", "")),
            )
            name, cookie = host.hostname or "", f"exempla-{host.port}"
        except ValueError:
            raise HTTPException(403, "The Host or the Origin is no address.") from None
        # A site whose name was made to resolve to this machine sends its own name, and no token.
        if not self._token and not is_loopback(name):
            raise HTTPException(403, "Without a token, the Host must be a loopback address.")
        is_link = request.method == "GET" and path in _PAGES
        if ("origin" in headers and origin.netloc != host.netloc) or (
            headers.get("sec-fetch-site") in {"cross-site", "same-site"} and not is_link
        ):
            raise HTTPException(403, "Requests from other sites are refused.")
        if not self._token:
            return None
        if is_link and self._is_token(request.query_params.get("token", "")):
            welcome = RedirectResponse(path, 303)
            welcome.set_cookie(cookie, self._token, httponly=True, samesite="lax")
            return welcome
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        if not (self._is_token(bearer) or self._is_token(request.cookies.get(cookie, ""))):
            message = "Send the token as a bearer, or open /?token=TOKEN."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), (self._token or "").encode())
