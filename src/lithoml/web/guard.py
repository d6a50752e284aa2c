"""Keeping other sites from driving or reading the app, and requests from being too large."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable

from fastapi import HTTPException, Request, Response
from fastapi.responses import PlainTextResponse

MAX_UPLOAD_BYTES = 500 * 2**20
MAX_FORM_BYTES = 8 * 2**20

_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


async def guard(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
    """Answer only requests that name this computer, and come from the app's own pages."""
    host = request.headers.get("host", "")
    own_origin = request.headers.get("origin", f"http://{host}") == f"http://{host}"
    own_site = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    link_to_home = request.method == "GET" and request.scope["path"] == "/"
    if not (_LOOPBACK.fullmatch(host) and own_origin and (own_site or link_to_home)):
        return PlainTextResponse("lithoml answers only its own pages, on this computer.", 403)
    response = await respond(request)
    response.headers.update(_HEADERS)
    return response


async def limited(request: Request, limit: int) -> AsyncIterator[bytes]:
    """Yield a request's body, and refuse it as soon as it is known to exceed `limit` bytes."""
    refusal = HTTPException(
        413, f"That is over the app's limit of {limit >> 20} MB. Split it into smaller parts."
    )
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    async for chunk in request.stream():
        limit -= len(chunk)
        if limit < 0:
            raise refusal
        yield chunk
