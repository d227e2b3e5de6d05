"""A table's routes, and who may use them. They serve its own pages, and are no public interface."""

from __future__ import annotations

import asyncio
import hmac
import json
import time
from collections.abc import Sequence
from urllib.parse import urlsplit

import anyio
from attrs import define, field
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ruledsl.diagnostics import RuledslError
from ruledsl.play.records import Result
from ruledsl.web.body import Body
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.listening import SAFE_HEADERS
from ruledsl.web.playtest import limits, pages
from ruledsl.web.playtest.invitations import Invitation
from ruledsl.web.playtest.reach import Reach
from ruledsl.web.playtest.room import Room

KEY_HEADER = "x-ruledsl-key"


class _Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@define
class _Link:
    key: str
    player: int | None
    pages: int
    rate: float
    hosts: bool = False
    _busy_until: float = field(default=0.0, init=False)

    def count_request(self) -> None:
        now = time.monotonic()
        if self._busy_until - now > limits.BURST_SECONDS:
            raise _Refusal(429, "This link is sending too many requests.")
        self._busy_until = max(self._busy_until, now) + 1 / self.rate


class Application:
    def __init__(self, room: Room, reach: Reach, invitations: Sequence[Invitation]) -> None:
        self._room, self._reach, self._invitations = room, reach, invitations
        kept, rate = room.kept, limits.REQUESTS_A_SECOND
        self._links = [
            *(
                _Link(key, at, limits.PAGES_OF_A_SEAT, rate)
                for at, key in enumerate(kept.seat_keys, 1)
                if key
            ),
            _Link(kept.onlookers_key, None, limits.PAGES_OF_ONLOOKERS, 10 * rate),
            _Link(kept.host_key, None, 0, rate, hosts=True),
        ]
        self._codes: list[Json] = []

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._respond(Request(scope, receive))
        except _Refusal as refusal:
            response = _json({"error": str(refusal)}, refusal.status)
        except Conflict as conflict:
            response = _json({"error": str(conflict)}, 409)
        except RuledslError as error:
            response = _json({"error": str(error)}, 400)
        except ClientDisconnect:
            response = Response(status_code=400)
        response.headers.update({**SAFE_HEADERS, "Cache-Control": "no-store"})
        await response(scope, receive, send)

    async def _respond(self, request: Request) -> Response:
        self._check_site(request)
        path: str = request.scope["path"]
        if request.method in ("GET", "HEAD") and (file := pages.files().get(path)) is not None:
            return Response(file.content, media_type=file.type)
        if f"{request.method} {path}" not in ("GET /api/news", "POST /api/act", "GET /api/host"):
            raise _Refusal(404, "There is nothing at this address.")
        link = self._link(request)
        if link.hosts != (path == "/api/host"):
            raise _Refusal(403, "This link is for another page.")
        if link.hosts:
            return _json({"table": self._overview()})
        if request.method == "GET":
            return await self._news(request, link)
        self._room.act(link.player, Body(await _body(request)))
        return _json({})

    def _check_site(self, request: Request) -> None:
        """The key is what guards a seat. This also keeps other sites from finding a table on this machine."""
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        name = host.rpartition(":")[0] if host.rfind(":") > host.rfind("]") else host
        if self._reach.local and name.strip("[]") not in ("localhost", self._reach.listen):
            raise _Refusal(403, "This table answers only at its own address. Behind a proxy, give --url.")
        named = urlsplit(self._reach.url or "").netloc.lower()
        ours = {host, named, named.removesuffix(":443").removesuffix(":80")} - {""}
        if origin is not None and origin.lower().partition("://")[2] not in ours:
            raise _Refusal(403, "This table answers only its own pages.")

    def _link(self, request: Request) -> _Link:
        given = request.headers.get(KEY_HEADER, "").encode()
        for link in self._links:
            if hmac.compare_digest(given, link.key.encode()):
                link.count_request()
                return link
        raise _Refusal(401, "This link is not for the table that is here now. Ask the host for yours.")

    async def _news(self, request: Request, link: _Link) -> Response:
        if self._room.waiting[link.player] >= link.pages:
            raise _Refusal(429, f"This link is open in {link.pages} other pages. Close one of them.")
        query, news = request.query_params, None
        # In this very task, so that one seat's answer goes out before the next one's is made.
        with anyio.move_on_after(0 if "now" in query else limits.HOLD_SECONDS) as holding:
            leaving = asyncio.create_task(_left(request))
            leaving.add_done_callback(lambda _: holding.cancel())
            try:
                news = await self._room.news(link.player, query.get("seen", ""))
            finally:
                leaving.cancel()
        if news is None:
            return Response(status_code=204)
        return Response(
            b'{"digest":"%b","table":%b}' % (news.digest.encode(), news.json), media_type="application/json"
        )

    def _overview(self) -> Json:
        """For the host, who may also be playing: so it has no secret of the game, and no note."""
        room, table = self._room, self._room.table
        self._codes = self._codes or [each.as_json() for each in self._invitations]
        rated = [rating.player for rating in table.minutes.ratings]
        return {
            "title": table.match.program.title,
            "unit": table.match.program.unit,
            "turn": table.match.turns,
            "game": table.number,
            "status": Result.of(table.match).status,
            "local": self._reach.local,
            "record": str(room.kept.record_path(table.number)),
            "trouble": room.trouble,
            "bots": [[seat, bot.name] for seat, bot in enumerate(table.session.bots, 1) if bot is not None],
            "invitations": self._codes,
            "people": [
                {
                    "name": table.names[each.player - 1] if each.player else "",
                    "here": room.is_here(each.player),
                    "awaited": each.player in table.awaited("onlooker"),
                    "rated": each.player in rated,
                }
                for each in self._invitations
            ],
        }


async def _left(request: Request) -> None:
    """Returns once the page has gone."""
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def _body(request: Request) -> bytes:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > limits.REQUEST_BYTES:
            raise _Refusal(413, f"This is too large: the limit is {limits.REQUEST_BYTES:,} bytes.")
    return bytes(data)


def _json(document: Json, status: int = 200) -> Response:
    return Response(json.dumps(document, separators=(",", ":")), status, media_type="application/json")
