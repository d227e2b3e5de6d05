"""Keeps the editor and the table on the same game, and remembers each game's set-up."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from attrs import asdict

from ruledsl.compiler.sources import Settings, Sources
from ruledsl.diagnostics import RuledslError, counted, listed
from ruledsl.play.match import Choice
from ruledsl.project.game import Game
from ruledsl.project.loading import Selection
from ruledsl.web.editor.editor import Editor
from ruledsl.web.editor.folder import Folder
from ruledsl.web.editor.rulebook import Rulebook
from ruledsl.web.editor.rules_json import rules_json
from ruledsl.web.errors import Json
from ruledsl.web.store import Store
from ruledsl.web.table.host import TableHost
from ruledsl.web.table.table import Table


class Workspace:
    """Not thread-safe. Each game has its own stored set-up and play, so switching games loses nothing."""

    def __init__(self, root: Path, seed: int | None = None) -> None:
        folder = Folder(root)
        self.store = Store(folder.root)
        # Versions start from the clock, so that they still rise for a page that outlives a server.
        version = time.time_ns() // 1_000_000
        self.editor = Editor(folder, self.store, version)
        self.host = TableHost(self.store, seed, version)
        self.on_rename: Callable[[str, str], None] = lambda old, new: None
        self._own: Settings | None = None
        """The designer's players and parameters, while the table has those of a story or a record."""
        catalog, last = self.editor.catalog, self.store.get("game")
        games = [entry.id for entry in (*catalog.games, *catalog.strays)]
        self._open(last if last in (*games, *self.editor.drafts.files) else games[0])

    def close(self) -> None:
        self.store.close()

    def state(self, rules_known: int | None = None, table_known: int | None = None) -> Json:
        """Leaves out each part whose version the page already has."""
        state: Json = {"rules_version": self.editor.version, "table_version": self.host.version}
        if rules_known != self.editor.version:
            state["rules"] = rules_json(self.editor, self._on_table)
        if table_known != self.host.version:
            state["table"] = self.host.as_json()
        return {**state, "borrowed": self._borrowed(), "trouble": self.store.trouble}

    def open(self, game: str) -> None:
        self.editor.folder.path(game)
        self.refresh(rescan=True)
        if self.editor.catalog.is_gone(game):
            raise RuledslError(f"{game} is not in the folder")
        self._open(game)

    def bring(self, file: str) -> None:
        """Opens the game that a file belongs to, and ticks what it takes for the rules to use the file."""
        home = self.editor.home(file)
        if home is None:
            raise RuledslError(f"{file} is not used by any game that has been open")
        if home.game != self.editor.selection.game:
            self.open(home.game)
        if file not in self.editor.book.files.values():
            self.select(home.variants, self.editor.selection.parameters, self.editor.selection.players)

    def select(
        self, variants: Sequence[str], parameters: Mapping[str, int | bool], players: int | None
    ) -> None:
        """Of settings that are a story's, only those that this changes become the designer's own."""
        before = self.editor.selection
        self.editor.select(variants, parameters, players)
        if self._own is not None:
            old, new = before.parameters, self.editor.selection.parameters
            kept = {name: it for name, it in self._own.parameters.items() if old.get(name) == new.get(name)}
            moved = {name: it for name, it in new.items() if old.get(name) != it}
            self._own = Settings(self._own.players if players == before.players else players, kept | moved)
        self.reload()

    @property
    def own_settings(self) -> Settings:
        return self._own or self.editor.selection.settings

    def keep_settings(self) -> None:
        """Makes the settings on the table the designer's own."""
        self._own = None
        self._store_setup()

    def restore_settings(self) -> None:
        own, self._own = self.own_settings, None
        self.select(self.editor.selection.variants, own.parameters, own.players)

    def _borrowed(self) -> str | None:
        """In words, the settings on the table that are not the designer's own."""
        own, chosen, book = self._own, self.editor.selection, self.editor.book
        if own is None or book.game is None or book.players is None or self.editor.recorded:
            return None
        players = book.game.players
        told = [counted(players, "player")] * (players != (own.players or book.players[0]))
        told += [
            f"{each.name} at {str(each.value).lower()}"
            for each in book.game.program.parameters
            if chosen.parameters.get(each.name) != own.parameters.get(each.name)
        ]
        return listed(told, "and") if told else None

    def rename(self, old: str, new: str) -> None:
        """Moves a file's place in the selection, and its stored set-up and play, to a new name."""
        self.editor.rename(old, new)
        self.on_rename(old, new)
        self.store.put("game", self.editor.selection.game)
        for part in ("rules", "play", "aside"):
            if (stored := self.store.get(f"{part}:{old}")) is not None:
                self.store.put(f"{part}:{new}", stored)

    def discard(self, file: str) -> None:
        """Drops unsaved text. If that was all that was left of the game, another is opened."""
        self.editor.discard(file)
        self.rescan()
        if self.editor.catalog.is_gone(self.editor.selection.game):
            self._open(self.editor.catalog.games[0].id)
        else:
            self.reload()

    def reload(self, *, rescan: bool = False) -> None:
        """Compiles the rules as they now stand, and replays the game's moves under them."""
        editor = self.editor
        editor.rescue_deleted()
        if rescan:
            self.rescan()
        released = editor.compile(self._on_table)
        if self._own is not None:
            kept = {name: it for name, it in self._own.parameters.items() if name not in released}
            self._own = Settings(self._own.players, kept)
        if editor.book.game is not None:
            self.host.files = editor.book.files
            self.host.set_rules(editor.selection.game, editor.book.game)
        self._store_setup()
        self.advance()

    def refresh(self, *, rescan: bool = False) -> None:
        """Takes up changes on disk: to the open files, and with `rescan`, to which files exist."""
        if self.editor.book.outdated:
            self.reload(rescan=True)
        elif rescan and (self.rescan() or self.editor.has_new_copies):
            self.reload()

    def rescan(self) -> bool:
        """Updates the list of files. True if unsaved text has followed a renamed file."""
        catalog = self.editor.catalog
        before, renamed = (catalog.entries, catalog.bot_files), catalog.rescan()
        for old, new in renamed.items():
            self.rename(old, new)
        self.editor.version += before != (catalog.entries, catalog.bot_files)
        return bool(renamed)

    def advance(self, steps: int = 0) -> bool:
        """Lets play run on after a change, and stores it. True if a bot must search next."""
        return self.host.advance(self.editor.selection.game, steps)

    def load_moves(
        self,
        game: Game,
        moves: Sequence[Choice],
        position: int,
        scenario: str | None = None,
        seats: Sequence[str] | None = None,
        files: Selection | None = None,
    ) -> Table:
        """Puts a record's or a story's moves on the table. If files hold its rules, edits apply to it.

        `files` are those that `game` was read from, if that is known.
        """
        self.refresh(rescan=True)
        selection, exact = (files, True) if files else self.editor.catalog.locate(game, self.editor.selection)
        if selection.game != self.editor.selection.game:
            self._open(selection.game)
        self._own = self.own_settings
        self.editor.selection, self.editor.recorded = selection, not exact
        table = self.host.set_rules(selection.game, game)
        if seats is not None:
            table.seat_where_possible(seats)
        table.begin(moves, position, scenario)
        table.forcing = False
        return table

    @property
    def _on_table(self) -> Game | None:
        return None if self.host.table is None else self.host.table.game

    def _open(self, file: str) -> None:
        stored, selection, rules, game = self.store.get(f"rules:{file}"), Selection(file), None, None
        if stored is not None:
            chosen, rules = stored["selection"], stored["table"]
            selection = Selection(file, tuple(chosen["variants"]), chosen["parameters"], chosen["players"])
        if rules is not None:
            sources = Sources(rules["texts"], tuple(rules["stack"]), rules["links"])
            game = Rulebook.recorded(sources, Settings(rules["players"], rules["parameters"])).game
            self.host.files = rules["files"]
        self.host.restore(file, game)
        self.editor.selection = selection
        self._own = Settings(**stored["own"]) if stored and stored.get("own") else None
        self.editor.recorded = rules is not None and self.host.table is not None and rules["recorded"]
        self.store.put("game", file)
        self.reload()

    def _store_setup(self) -> None:
        """The table's rules are stored too, because the files may no longer compile at the next start."""
        game, selection, rules = self._on_table, self.editor.selection, None
        if game is not None:
            rules = {**asdict(game.sources), **asdict(game.settings)}
            rules |= {"files": self.host.files, "recorded": self.editor.recorded}
        setup = {"selection": asdict(selection), "table": rules, "own": self._own and asdict(self._own)}
        self.store.put(f"rules:{selection.game}", setup)
