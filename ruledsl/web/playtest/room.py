"""A table in play: it keeps each change, tells the pages that wait for one, and paces dice and bots.

All of it runs on its server's event loop, apart from a bot's search.
"""

from __future__ import annotations

import asyncio
import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from anyio import to_thread

from ruledsl.web.body import Body
from ruledsl.web.playtest.actions import act
from ruledsl.web.playtest.keeping import KeptTable
from ruledsl.web.playtest.seat_json import seat_json
from ruledsl.web.playtest.table import PlaytestTable
from ruledsl.web.table.bot_search import BotSearch

PACE = 0.6
"""The usual seconds before each move of dice or a bot."""
_RECORD_SECONDS = 2.0
"""How far a record may lag behind the store, in the middle of a game."""
_ABSENT_SECONDS = 6.0


class News(NamedTuple):
    digest: str
    """Pages are told of a change by this, since a count of changes would also count the secret ones."""
    json: bytes


class Room:
    """A `player` is None for the onlookers. `tell` takes a message for the person who hosts."""

    def __init__(
        self, table: PlaytestTable, kept: KeptTable, pace: float, tell: Callable[[str], None]
    ) -> None:
        self.table, self.kept = table, kept
        self.waiting: Counter[int | None] = Counter()
        """How many pages of each link wait for news."""
        self._pace, self._tell = pace, tell
        self._news: dict[int | None, News] = {}
        self._heard_from: dict[int | None, float] = {}
        self._moved = asyncio.Event()
        self._search: BotSearch | None = None
        self._writing: asyncio.TimerHandle | None = None
        self._bot_failure = self._trouble_told = ""
        self._closed = False
        kept.save(table)
        kept.write_record(table)

    @property
    def trouble(self) -> str:
        return self._bot_failure or self.kept.trouble

    def is_here(self, player: int | None) -> bool:
        lately = player in self._heard_from and time.monotonic() - self._heard_from[player] < _ABSENT_SECONDS
        return lately or self.waiting[player] > 0

    async def news(self, player: int | None, seen: str) -> News | None:
        """What the page should show, as soon as that differs from what it has. None if the room closes."""
        self.waiting[player] += 1
        try:
            while not self._closed:
                if (news := self._present(player)).digest != seen:
                    if player is not None:
                        self.table.shown(player)
                    return news
                await self._moved.wait()
            return None
        finally:
            self.waiting[player] -= 1
            self._heard_from[player] = time.monotonic()

    def _present(self, player: int | None) -> News:
        if player not in self._news:
            # The cause may name a file, so only the host is told it.
            document = {**seat_json(self.table, player), "trouble": bool(self.trouble)}
            data = json.dumps(document, separators=(",", ":")).encode()
            self._news[player] = News(hashlib.sha256(data).hexdigest()[:24], data)
        return self._news[player]

    def act(self, player: int | None, body: Body) -> None:
        act(self.table, player, body)
        self._changed(said=body.get("do", str) in ("note", "rate"))

    def _changed(self, *, said: bool = False) -> None:
        """The change is stored before any page hears of it."""
        self.kept.save(self.table)
        if said or self.table.match.ended:
            self._write_record()
        elif self._writing is None:
            self._writing = asyncio.get_running_loop().call_later(_RECORD_SECONDS, self._write_record)
        self._wake()

    def _write_record(self) -> None:
        if self._writing is not None:
            self._writing.cancel()
            self._writing = None
        self.kept.write_record(self.table)

    def _wake(self) -> None:
        if self.trouble and self.trouble != self._trouble_told:
            self._tell(self.trouble)
        self._trouble_told = self.trouble
        self._news.clear()
        self._moved.set()
        self._moved = asyncio.Event()

    async def drive(self) -> None:
        """Moves dice and bots until it is cancelled."""
        try:
            while True:
                while not self.table.running:
                    await self._moved.wait()
                await self._move()
        except Exception as error:
            # Otherwise the table would only seem to hang.
            self._bot_failure = f"Play has stopped, as a bot or a roll failed: {error}"
            self._wake()

    async def _move(self) -> None:
        table, moment, searched = self.table, self.table.moment, None
        due = time.monotonic() + self._pace * table.worth_watching
        if table.needs_search:
            self._search = BotSearch(table.session)
            searched = await to_thread.run_sync(self._search.run, abandon_on_cancel=True)
        await asyncio.sleep(max(0.0, due - time.monotonic()))
        if table.moment == moment and table.running and not self._closed:
            table.step(searched)
            self._changed()

    def close(self) -> None:
        """Lets go of the pages that wait, and brings the record up to date."""
        self._closed = True
        if self._search is not None:
            self._search.cancel()
        self._write_record()
        self._wake()
