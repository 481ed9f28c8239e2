"""Who may reach the server. Any web page that the user has open can send it requests."""

import html
import ipaddress
import os
import re
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sgraph.errors import UsageError

UPLOAD_PATH = "/api/uploads"
MAX_JSON_BYTES = 2**20
MIN_TOKEN_LENGTH = 16
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # Removing a clip could not reach the browser's cache.
    "Cache-Control": "no-store",
}
# Its style is inline, because the style sheets are refused too.
_REFUSAL_PAGE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>sgraph</title>
<main style="margin: 20vh 20px; font: 16px/1.5 system-ui, sans-serif; text-align: center">
<h1>sgraph</h1>
<p role="alert">{}.</p>
</main>
</html>"""


@dataclass(frozen=True)
class Access:
    names: frozenset[str]
    token: str | None
    max_upload_bytes: int

    def knows(self, name: str) -> bool:
        """A foreign site can point its own name at this server, but not a bare address."""
        by_address = self.token is not None and _address(name) is not None
        return _is_loopback(name) or name in self.names or by_address


def access_for(host: str, names: Sequence[str], max_upload_bytes: int) -> Access:
    token = os.environ.get("SGRAPH_TOKEN") or None
    if token and len(token) < MIN_TOKEN_LENGTH:
        raise UsageError(
            f"SGRAPH_TOKEN is easy to guess; use {MIN_TOKEN_LENGTH} characters or more"
        )
    if _is_loopback(host) and not names:
        return Access(frozenset(), token, max_upload_bytes)
    known = frozenset(name.lower() for name in (host, socket.gethostname(), *names) if name)
    return Access(known, token or secrets.token_urlsafe(24), max_upload_bytes)


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope)
        limit = self._access.max_upload_bytes if scope["path"] == UPLOAD_PATH else MAX_JSON_BYTES
        stop = self._foreign(request) or self._unknown(request) or _too_large(request, limit)
        answer = stop or RequestBodyLimitMiddleware(self._app, limit)
        return await answer(scope, receive, send_with_headers)

    def _foreign(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        if not self._access.knows(_name_in(host)):
            return _refusal(
                request, 403, "that is not a name of this server; add it with --allow-host"
            )
        origin = request.headers.get("origin")
        # Pictures and videos are fetched with no Origin. Only a link to the page may cross sites.
        crosses = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if origin not in (None, f"http://{host}", f"https://{host}") or (
            crosses and request.scope["path"] != "/"
        ):
            return _refusal(request, 403, "other sites may not use this server; open its own page")
        return None

    def _unknown(self, request: Request) -> Response | None:
        token = self._access.token
        if token is None:
            return None

        def is_token(offered: str) -> bool:
            return secrets.compare_digest(offered.encode(), token.encode())

        # Cookies ignore ports, so two servers on one machine need two names.
        cookie = f"sgraph_{request.scope['server'][1]}"
        if request.scope["path"] == "/" and is_token(request.query_params.get("token", "")):
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, token, httponly=True, secure=request.url.scheme == "https")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if is_token(bearer) or is_token(request.cookies.get(cookie, "")):
            return None
        refusal = _refusal(
            request, 401, "this needs the token; open the link that `sgraph serve` printed"
        )
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal


def _too_large(request: Request, limit: int) -> Response | None:
    if int(request.headers.get("content-length", 0)) <= limit:
        return None
    remedy = "use `sgraph ingest`" if request.scope["path"] == UPLOAD_PATH else "send less"
    return _refusal(request, 413, f"that is over the limit of {limit / 2**20:g} MiB; {remedy}")


def _refusal(request: Request, status: int, detail: str) -> Response:
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": detail}, status)
    sentence = re.sub("`(.*?)`", r"<code>\1</code>", html.escape(detail[0].upper() + detail[1:]))
    return HTMLResponse(_REFUSAL_PAGE.format(sentence), status)


def _name_in(host: str) -> str:
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return ""
    return parts.hostname or "" if parts.netloc == host and "@" not in host else ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"
