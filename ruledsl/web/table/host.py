"""Holds the open game's table, and keeps it in the store."""

from __future__ import annotations

import os
from collections.abc import Mapping

from ruledsl.diagnostics import RuledslError
from ruledsl.machine.generator import Generator
from ruledsl.project.game import Game
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.store import Store
from ruledsl.web.table.table import Table
from ruledsl.web.table.table_json import table_json


class TableHost:
    """The table keeps the last rules that compiled, so a half-typed line does not stop the game.

    Each `file` argument is the id of the open game's own file, under which its play is stored.
    """

    def __init__(self, store: Store, seed: int | None, version: int) -> None:
        self._store = store
        self._seeds = _secret_seed if seed is None else Generator(seed).next
        self.table: Table | None = None
        """None until the open game's rules have compiled."""
        self.files: Mapping[str, str] = {}
        """The page's id for each name in the sources of the table's rules."""
        self.version = version
        """Rises whenever the table may have changed."""

    def restore(self, file: str, game: Game | None) -> None:
        """Takes up the stored play of a game, under the rules that it was last played by."""
        saved = self._store.get(f"play:{file}")
        self.table = None if game is None or saved is None else Table(game, self._seeds, saved)

    def set_rules(self, file: str, game: Game) -> Table:
        """Moves cannot be replayed with another number of players, so each number has a table of its own."""
        table = self.table or Table(game, self._seeds)
        old = table.game
        if old.players != game.players:
            key, left = f"aside:{file}", table.saved()
            aside = {**(self._store.get(key) or {}), str(old.players): left}
            saved = aside.pop(str(game.players), None)
            self._store.put(key, aside)
            table = Table(game, self._seeds, saved)
            if saved is None:
                table.seat_where_possible(left["seats"])
        elif (old.sources, old.settings) != (game.sources, game.settings):
            table.change_rules(game)
        self.table = table
        return table

    def require(self, version: int | None = None) -> Table:
        """`version` is the one that the page acted on, so that a double click cannot choose twice."""
        if self.table is None:
            raise RuledslError("there is no game on the table, as the rules have mistakes")
        if version is not None and version != self.version:
            raise Conflict("behind", "The game has moved on.")
        return self.table

    def advance(self, file: str, steps: int = 0) -> bool:
        """Lets play run on after a change, and stores it. True if a bot must search next."""
        self.version += 1
        if self.table is None:
            return False
        searching = self.table.run(steps=steps)
        self._store.put(f"play:{file}", self.table.saved())
        return searching

    def as_json(self) -> Json | None:
        return None if self.table is None else table_json(self.table, self.files)


def _secret_seed() -> int:
    """It decides every hidden card, so it is never shown, and is too long to guess from the dice."""
    return int.from_bytes(os.urandom(8))
