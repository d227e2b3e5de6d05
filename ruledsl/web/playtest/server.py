"""Serves one table, on a port of its own. The sandbox's port is never the one that players reach."""

from __future__ import annotations

import asyncio
import ipaddress
import socket
from collections.abc import Callable
from typing import Any

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from ruledsl.web.listening import listen
from ruledsl.web.playtest import limits
from ruledsl.web.playtest.app import Application
from ruledsl.web.playtest.invitations import invitations, link
from ruledsl.web.playtest.keeping import KeptTable
from ruledsl.web.playtest.pages import HOST_PAGE
from ruledsl.web.playtest.reach import Reach
from ruledsl.web.playtest.room import Room
from ruledsl.web.playtest.table import PlaytestTable

USUAL_PORT = 8766


class PlaytestServer:
    """It listens, and has its links, from the moment that it is made. It answers once it is run.

    With no port, or with 0, it goes back to the table's last port if it can, so that old links work.
    """

    def __init__(self, kept: KeptTable, reach: Reach, port: int | None) -> None:
        self.kept, self.reach = kept, reach
        self._listener = listen(reach.listen, port or None, kept.port or (USUAL_PORT if port is None else 0))
        self.port: int = self._listener.getsockname()[1]
        try:
            address = reach.address(self.port)
        except BaseException:
            self._listener.close()
            raise
        self.moved_from = kept.move_to(self.port, address)
        """Where its links led before, if they no longer do."""
        self.invitations = invitations(kept, address)
        self.host_link = link(reach.own_address(self.port) + HOST_PAGE, kept.host_key)
        self._uvicorn: uvicorn.Server | None = None
        self._stopped = False

    def run(self, table: PlaytestTable, pace: float, tell: Callable[[str], None]) -> None:
        """Until it is interrupted or stopped."""
        try:
            room = Room(table, self.kept, pace, tell)
            config = uvicorn.Config(
                Application(room, self.reach, self.invitations),
                http=_Connection,
                interface="asgi3",
                log_level="error",
                lifespan="off",
                ws="none",
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=2,
            )
            self._uvicorn = _Uvicorn(config, room)
            if not self._stopped:
                self._uvicorn.run([self._listener])
        finally:
            self.close()

    def stop(self) -> None:
        """Safe from any thread."""
        self._stopped = True
        if self._uvicorn is not None:
            self._uvicorn.should_exit = True

    def close(self) -> None:
        self._listener.close()
        self.kept.close()


class _Uvicorn(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, room: Room) -> None:
        super().__init__(config)
        self._room = room

    async def main_loop(self) -> None:
        driver = asyncio.create_task(self._room.drive())
        try:
            await super().main_loop()
        finally:
            driver.cancel()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._room.close()
        await super().shutdown(sockets)


class _Connection(H11Protocol):
    """Uvicorn would keep any number of connections that never finish a request, and for ever."""

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        address = self.client[0] if self.client else None
        clients = (each.client for each in self.connections if isinstance(each, _Connection))
        alike = sum(client[0] == address for client in clients if client)
        crowded = alike > limits.CONNECTIONS_OF_AN_ADDRESS and not _is_own(address)
        if crowded or len(self.connections) > limits.CONNECTIONS:
            transport.abort()
        self._set_deadline()

    def on_response_complete(self) -> None:
        self._set_deadline()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._deadline is not None:
            self._deadline.cancel()
        super().connection_lost(exc)

    def _set_deadline(self) -> None:
        if self._deadline is not None:
            self._deadline.cancel()
        self._deadline = self.loop.call_later(limits.REQUEST_SECONDS, self.transport.abort)


def _is_own(address: str | None) -> bool:
    return address is not None and ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback
