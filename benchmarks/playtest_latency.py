"""How long a move takes to reach the other seats, with 20 tables of four in one sandbox on loopback.

All the tables share one process, which is harder than a `ruledsl host` for each. The peer is a small
file that is fetched from the same servers all the while: no answer of theirs can be quicker.
"""

from __future__ import annotations

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from random import Random
from typing import Any
from urllib.parse import urlsplit

import psutil

from ruledsl.web.playtest.app import KEY_HEADER
from ruledsl.web.server.guard import TOKEN_HEADER

TARGET_MS = 100
TABLES = 20
SECONDS = 30
GAMES = ("high_tide", "sealed_note", "fiefs", "islanders")
THINKING = (1.0, 4.0)
"""Seconds between the moves at a table."""


class Connection:
    """Just enough HTTP, since a whole client would take more of the same cores than the server does."""

    def __init__(self, link: str, header: str = KEY_HEADER) -> None:
        parts = urlsplit(link)
        self._port, self._key = parts.port, f"{header}: {parts.fragment.partition('=')[2]}"
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def request(self, path: str, body: object = None) -> bytes:
        if self._streams is None or self._streams[0].at_eof():
            self._streams = await asyncio.open_connection("127.0.0.1", self._port)
        (reader, writer), data = self._streams, b"" if body is None else json.dumps(body).encode()
        start = f"{'POST' if data else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self._port}"
        writer.write(f"{start}\r\n{self._key}\r\nContent-Length: {len(data)}\r\n\r\n".encode() + data)
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(head.partition(b"content-length:")[2].partition(b"\r")[0] or 0))
        assert head.split()[1] in (b"200", b"204"), answer
        return answer


class Table:
    def __init__(self, links: list[str], seed: int) -> None:
        self.links, self.random = links, Random(seed)
        self.pages: list[Any] = [None] * len(links)
        self.moves, self.latencies, self.floors = 0, list[float](), list[float]()
        self._sent: dict[int, float] = {}
        """For each seat that has not heard of the last move, when it was sent."""

    async def follow(self, seat: int) -> None:
        connection, seen = Connection(self.links[seat]), ""
        while True:
            if answer := await connection.request(f"/api/news?seen={seen}"):
                if seat in self._sent:
                    self.latencies.append(time.perf_counter() - self._sent.pop(seat))
                news = json.loads(answer)
                seen, self.pages[seat] = news["digest"], news["table"]

    async def play(self, until: float) -> None:
        while time.monotonic() < until:
            await asyncio.sleep(self.random.uniform(*THINKING) / 2)
            started = time.perf_counter()
            await Connection(self.links[0]).request("/icon.svg")
            self.floors.append(time.perf_counter() - started)
            await asyncio.sleep(self.random.uniform(*THINKING) / 2)
            asked = [
                at for at, page in enumerate(self.pages) if page["prompt"]["kind"] in ("decision", "roll")
            ]
            if asked:
                await self._move(self.random.choice(asked))

    async def _move(self, seat: int) -> None:
        page = self.pages[seat]
        move = {"do": "roll", "ticket": page["own"]["ticket"]}
        if page["prompt"]["kind"] == "decision":
            move |= {"do": "choose", "option": self.random.choice(page["prompt"]["options"])["name"]}
        # A step that the others cannot see sends them nothing, and so is not timed.
        self._sent = {other: time.perf_counter() for other in range(len(self.links)) if other != seat}
        await Connection(self.links[seat]).request("/api/act", move)
        self.moves += 1
        while self.pages[seat] is page:
            await asyncio.sleep(0.05)


async def measure(link: str, server: psutil.Process, game: str) -> float:
    sandbox, tables = Connection(link, TOKEN_HEADER), []
    for number in range(TABLES):
        started = await sandbox.request("/api/playtest/start", {"seats": ["human"] * 4, "network": False})
        invitations = json.loads(started)["playtests"][-1]["invitations"]
        tables.append(Table([each["link"] for each in invitations[:4]], number))
    followers = [asyncio.create_task(table.follow(seat)) for table in tables for seat in range(4)]
    while not all(page for table in tables for page in table.pages):
        await asyncio.sleep(0.1)
    used = sum(server.cpu_times()[:2])
    await asyncio.gather(*(table.play(time.monotonic() + SECONDS) for table in tables))
    await asyncio.sleep(1)
    used, moves = sum(server.cpu_times()[:2]) - used, sum(table.moves for table in tables)
    for follower in followers:
        assert follower.cancel(), follower.exception()
    latencies = [1000 * each for table in tables for each in table.latencies]
    median, floor = (
        statistics.median(latencies),
        1000 * statistics.median(it for table in tables for it in table.floors),
    )
    print(
        f"{game}: median {median:.0f} ms, 95% within {statistics.quantiles(latencies, n=20)[-1]:.0f} ms, "
        f"{median / floor:.1f} times a small file's {floor:.1f} ms. {len(latencies)} arrivals of "
        f"{moves} moves, {1000 * used / moves:.0f} ms of the server's CPU for each move, "
        f"load {os.getloadavg()[0]:.1f}",
        flush=True,
    )
    return median


def run(game: str) -> float:
    command = [sys.executable, "-m", "ruledsl", "serve", game, "--players=4", "--port=0"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server,
    ):
        try:
            assert server.stdout is not None
            return asyncio.run(
                measure(server.stdout.readline().split()[-1], psutil.Process(server.pid), game)
            )
        finally:
            server.terminate()


if __name__ == "__main__":
    sys.exit(int(max([run(game) for game in sys.argv[1:] or GAMES]) >= TARGET_MS))
