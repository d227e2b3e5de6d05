"""Keeps other sites, and other people on this machine, away from the sandbox."""

from __future__ import annotations

import hmac

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ruledsl.web.listening import SAFE_HEADERS

TOKEN_HEADER = "x-ruledsl-token"


class Guard:
    """Checks Host against DNS rebinding, Origin against cross-site requests, and the token.

    Only the page itself, which holds nothing of the user's, is served without the token.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app, self.token = app, token.encode()
        names = ("127.0.0.1", "localhost")
        self.hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        private = scope["path"].startswith("/api/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"Cache-Control": "no-store" if private else "no-cache"}
                MutableHeaders(scope=message).update(SAFE_HEADERS | caching)
            await send(message)

        refusal = self._refusal(Headers(scope=scope), private)
        app = self.app if refusal is None else JSONResponse({"error": refusal[1]}, refusal[0])
        await app(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, private: bool) -> tuple[int, str] | None:
        host = headers.get("host", "").lower()
        if host not in self.hosts:
            return 403, "The sandbox answers only at the address that 'ruledsl serve' printed."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "The sandbox answers only its own page."
        if private and not hmac.compare_digest(headers.get(TOKEN_HEADER, "").encode(), self.token):
            return 401, "Open the link that 'ruledsl serve' printed: it holds the key to this sandbox."
        return None
