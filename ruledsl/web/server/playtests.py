"""The playtests that the sandbox hosts, each on a thread and a port of its own."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ruledsl.bots import learned_bot, registry
from ruledsl.diagnostics import RuledslError, listed
from ruledsl.play.session import HUMAN, Bot
from ruledsl.project.game import Game
from ruledsl.web.body import Body
from ruledsl.web.errors import Json
from ruledsl.web.playtest import limits
from ruledsl.web.playtest.keeping import FOLDER, KeptTable, blank_record
from ruledsl.web.playtest.reach import EVERYWHERE, LOOPBACK, Reach
from ruledsl.web.playtest.room import PACE
from ruledsl.web.playtest.server import PlaytestServer
from ruledsl.web.playtest.table import PlaytestTable
from ruledsl.web.server.workspace import Workspace

if TYPE_CHECKING:
    from ruledsl.bots.learned.policy import Policy

_STORED = "playtests"
_STOP_SECONDS = 5


class _Hosted(NamedTuple):
    title: str
    server: PlaytestServer
    thread: threading.Thread


class Playtests:
    """Call it with the workspace locked. Those that were unfinished when the sandbox stopped start again."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._folder = workspace, workspace.editor.folder.root / FOLDER
        self._hosted: dict[str, _Hosted] = {}
        self._problems: dict[str, str] = {}
        self._wanted: dict[str, bool] = workspace.store.get(_STORED) or {}
        """By the name of its store, whether each table is open to the network."""
        for file in list(self._wanted):
            try:
                kept = KeptTable.reopened(self._folder, file)
                if kept.finished:
                    kept.close()
                    del self._wanted[file]
                else:
                    self._serve(kept, None, network=self._wanted[file])
            except RuledslError as error:
                self._problems[file] = str(error)

    def describe(self, body: Body) -> Json:
        tables = [
            {
                "id": file,
                "title": title,
                "record": f"{FOLDER}/{server.kept.record_path(1).name}",
                "page": server.host_link,
                "local": server.reach.local,
                "moved": server.moved_from is not None,
                "invitations": [each.as_json() for each in server.invitations],
            }
            for file, (title, server, _) in self._hosted.items()
        ]
        stopped, table = (
            [{"id": k, "why": why} for k, why in self._problems.items()],
            self._workspace.host.table,
        )
        return {"playtests": tables, "stopped": stopped, "players": table and table.game.players}

    def start(self, body: Body) -> Json:
        """With the rules that are on the table. Later edits do not reach it."""
        game, seats = self._workspace.host.require().game, body.texts("seats")
        network = body.get("network", bool)
        if len(self._hosted) >= limits.TABLES_OF_A_SANDBOX:
            raise RuledslError(f"the sandbox hosts at most {limits.TABLES_OF_A_SANDBOX} tables. Close one.")
        if len(seats) != game.players:
            raise RuledslError(f"there are {len(seats)} seats given for {game.players} players")
        _bots(game, seats)
        kept = KeptTable.new(self._folder, game.name, blank_record(game, seats, None))
        self._serve(kept, game, network=network)
        self._wanted[kept.file] = network
        self._workspace.store.put(_STORED, self._wanted)
        return self.describe(body)

    def stop(self, body: Body) -> Json:
        file = body.get("id", str)
        self._wanted.pop(file, None)
        self._problems.pop(file, None)
        self._workspace.store.put(_STORED, self._wanted)
        if file in self._hosted:
            _stop([self._hosted.pop(file)])
        return self.describe(body)

    def close(self) -> None:
        _stop(list(self._hosted.values()))

    def _serve(self, kept: KeptTable, game: Game | None, *, network: bool) -> None:
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(kept.close)
            game = game or Game(kept.blank.sources, kept.blank.settings)
            table = PlaytestTable(game, kept.blank, _bots(game, kept.blank.bots), kept.saved)
            server = PlaytestServer(kept, Reach(EVERYWHERE if network else LOOPBACK), None)
            on_failure.pop_all()
        # The table's own page shows any trouble.
        thread = threading.Thread(target=server.run, args=(table, PACE, lambda trouble: None), daemon=True)
        thread.start()
        self._hosted[kept.file] = _Hosted(game.title, server, thread)


def _stop(tables: Sequence[_Hosted]) -> None:
    for each in tables:
        each.server.stop()
    for each in tables:
        each.thread.join(_STOP_SECONDS)


def _bots(game: Game, seats: Sequence[str]) -> list[Bot | None]:
    known = [HUMAN, *registry.names(game)]
    for name in (each for each in seats if each not in known):
        raise RuledslError(f"there is no bot called '{name}' here. A seat takes {listed(known)}.")
    return [None if name == HUMAN else registry.named(game, name, _already_trained) for name in seats]


def _already_trained(game: Game) -> Policy:
    from ruledsl.bots.learned import course

    if (policy := course.already_trained(game)) is None:
        raise RuledslError(
            f"the bot '{learned_bot.NAME}' has not learned these rules yet. Give it a seat under Set-up, "
            "and let it train there first."
        )
    return policy
