"""Keep other web sites, and other users without the token, from the photos."""

import ipaddress
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from exempla.web.access import Access
from exempla.web.uploads import refusal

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
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        try:
            answer = self._admit(Request(scope))
        except HTTPException as error:
            answer = refusal(error)
        return await (answer or self._app)(scope, receive, send_guarded)

    def _admit(self, request: Request) -> Response | None:
        """Raise a refusal, or return an answer in the application's place."""
        access, headers, path = self._access, request.headers, request.scope["path"]
        try:
            host, origin = (
                urlsplit("//" + headers.get("host", "")),
                urlsplit(headers.get("origin", "")),
            )
            name, cookie = host.hostname or "", f"exempla-{host.port}"
        except ValueError:
            raise HTTPException(403, "The Host or the Origin is no address.") from None
        # A site whose name was made to resolve to this machine sends its own name, and no token.
        if not access.is_users_own and not is_loopback(name):
            raise HTTPException(403, "Without EXEMPLA_TOKEN, the Host must be a loopback address.")
        is_link = request.method == "GET" and path in _PAGES
        if ("origin" in headers and origin.netloc != host.netloc) or (
            headers.get("sec-fetch-site") in {"cross-site", "same-site"} and not is_link
        ):
            raise HTTPException(403, "Requests from other sites are refused.")
        if not access.token:
            return None
        if is_link and access.admits_link(request.query_params.get("token", "")):
            welcome = RedirectResponse(path, 303)
            welcome.set_cookie(cookie, access.token, httponly=True, samesite="lax")
            return welcome
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        if not (access.is_token(bearer) or access.is_token(request.cookies.get(cookie, ""))):
            message = "Open the address that exempla serve printed, or send its token as a bearer."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        return None
