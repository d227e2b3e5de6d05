"""The routes. They serve the sandbox's own page, and are no public interface."""

from __future__ import annotations

import json
import mimetypes
from collections.abc import Awaitable, Callable
from pathlib import Path

from anyio import to_thread
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from ruledsl import limits
from ruledsl.diagnostics import RuledslError
from ruledsl.play.records import RECORD_BYTES
from ruledsl.web.body import Body
from ruledsl.web.editor import parcels
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.server.actions import Action, Actions
from ruledsl.web.server.guard import Guard

STATIC = Path(__file__).parent.with_name("static")

_BODY_BYTES = 8 * limits.FILE_BYTES
"""Room for the largest file with every character escaped."""


def application(actions: Actions, port: int, token: str) -> ASGIApp:
    # Windows may know .js as plain text, which a browser will not run as a module.
    mimetypes.add_type("text/javascript", ".js")
    routes = [
        Route(
            f"/api/{name}",
            _endpoint(actions, action, RECORD_BYTES if name == "record/open" else _BODY_BYTES),
            methods=[method],
        )
        for method, named in (("GET", actions.reading), ("POST", actions.writing))
        for name, action in named.items()
    ]
    routes.append(Route("/api/parcels/{key}", _parcels))
    return Guard(
        Starlette(routes=[*routes, Mount("/", StaticFiles(directory=STATIC, html=True))]), port, token
    )


def _endpoint(actions: Actions, action: Action, limit: int) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        data = bytearray()
        try:
            async for chunk in request.stream():
                data += chunk
                if len(data) > limit:
                    return _json({"error": f"this is too large: the limit is {limit:,} bytes"}, 413)
        except ClientDisconnect:
            return Response(status_code=400)
        rules, table = (_version(request, part) for part in ("rules", "table"))

        def work() -> Response:
            try:
                return _json({**(action(Body(bytes(data))) or {}), **actions.state(rules, table)})
            except Conflict as conflict:
                return _json({"error": str(conflict), **conflict.details}, 409)
            except RuledslError as error:
                return _json({"error": str(error)}, 400)

        # Abandoned on shutdown, so that Ctrl-C need not wait for a bot to finish thinking.
        return await to_thread.run_sync(work, abandon_on_cancel=True)

    return endpoint


async def _parcels(request: Request) -> Response:
    """Only a request can read cookies that have another path than the page's."""
    return _json({"parcels": parcels.unpack(request.cookies)})


def _version(request: Request, part: str) -> int | None:
    text = request.query_params.get(part, "")
    return int(text) if text.isdecimal() and len(text) < 20 else None


def _json(document: Json, status: int = 200) -> Response:
    """ASCII only, since half of an emoji, which an editor can hold, is not valid UTF-8."""
    return Response(json.dumps(document, separators=(",", ":")), status, media_type="application/json")
