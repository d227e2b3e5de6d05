"""Everything that is open in the sandbox: the chosen rules, their unsaved text, and the game being played."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from attrs import asdict, evolve

from ruledsl.compiler.sources import Settings, Sources
from ruledsl.diagnostics import RuledslError
from ruledsl.ide.completion import names, possessions
from ruledsl.machine.generator import Generator
from ruledsl.play.match import Choice
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.game import Game
from ruledsl.project.loading import Selection
from ruledsl.syntax.lines import keywords
from ruledsl.web.editor.drafts import Drafts, revision, tidy
from ruledsl.web.editor.folder import BUNDLED, Entry, Folder, stem, variants_of
from ruledsl.web.editor.rulebook import Rulebook, alike, base_and_variants
from ruledsl.web.editor.store import Store
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.table import table_json
from ruledsl.web.table.session import Sitting


class Desk:
    """Not for two threads at once. Each game keeps its own choices and play, so switching loses nothing.

    The table has the last rules that compiled, so a half-typed line does not stop the game.
    """

    def __init__(self, root: Path, seed: int | None = None) -> None:
        self._seeds = _secret_seed if seed is None else Generator(seed).next
        self.folder = Folder(root)
        self.store = Store(self.folder.root)
        self.drafts = Drafts(self.folder, self.store)
        # From the clock, so that a page that has outlived a server never takes new state for old.
        self.rules_version = self.table_version = time.time_ns() // 1_000_000
        self.sitting: Sitting | None = None
        self.recorded = False
        """Whether the rules are those inside a record, in place of the files."""
        self._table_files: Mapping[str, str] = {}
        self._read: dict[str, str] = {}
        """The texts of the open files, in case one is deleted."""
        self.entries = self._listing()
        games = [entry.id for entry in self.entries if entry.base is None]
        last = self.store.get("game")
        self._open(last if last in (*games, *self.drafts.files) else games[0])

    def close(self) -> None:
        self.store.close()

    # --- Choosing rules -----------------------------------------------------------------------------

    def open(self, game: str) -> None:
        self.folder.path(game)
        self.refresh(listing=True)
        if self._is_gone(game):
            raise RuledslError(f"{game} is not in the folder")
        self._open(game)

    def _is_gone(self, file: str) -> bool:
        return file not in self.drafts.files and self.drafts.is_missing(file)

    def _open(self, game: str) -> None:
        kept = self.store.get(f"rules:{game}")
        self.selection, self.sitting, self.recorded = Selection(game), None, False
        if kept is not None:
            chosen = kept["selection"]
            self.selection = Selection(
                game, tuple(chosen["variants"]), chosen["parameters"], chosen["players"]
            )
            self._restore(kept["table"], self.store.get(f"play:{game}"))
        self.store.put("game", game)
        self.reload()

    def _restore(self, table: Json | None, play: Json | None) -> None:
        if table is None or play is None:
            return
        sources = Sources(table["texts"], tuple(table["stack"]), table["links"])
        game = Rulebook.recorded(sources, Settings(table["players"], table["parameters"])).game
        if game is not None:
            self.sitting, self.recorded, self._table_files = (
                Sitting(game, self._seeds, play),
                table["recorded"],
                table["files"],
            )

    def select(
        self, variants: Sequence[str], parameters: Mapping[str, int | bool], players: int | None
    ) -> None:
        for variant in variants:
            self.folder.path(variant)
        if self.book.game is not None and not self.recorded and tuple(variants) == self.selection.variants:
            # A slider that is put back is as if never touched, so that a variant or an edit can move it.
            put_back = {
                each.name
                for each in self.book.game.program.parameters
                if parameters.get(each.name) == each.default != self.selection.parameters.get(each.name)
            }
            parameters = {name: value for name, value in parameters.items() if name not in put_back}
        self.selection = Selection(self.selection.game, tuple(dict.fromkeys(variants)), parameters, players)
        self.recorded = False
        self.reload()

    def rename(self, old: str, new: str) -> None:
        """A file has been saved under another name, which takes its place."""
        chosen = self.selection
        variants = tuple(new if each == old else each for each in chosen.variants)
        self.selection = evolve(chosen, game=new if chosen.game == old else chosen.game, variants=variants)
        self.store.put("game", self.selection.game)
        for part in ("rules", "play", "aside"):
            if (kept := self.store.get(f"{part}:{old}")) is not None:
                self.store.put(f"{part}:{new}", kept)
        self._read.pop(old, None)

    def discard(self, file: str) -> None:
        """Drops unsaved text. If that was all that was left of the game, another is opened."""
        self.drafts.discard(file)
        self._read.pop(file, None)
        self.entries = self._listing()
        if self._is_gone(self.selection.game):
            self._open(next(entry.id for entry in self.entries if entry.base is None))
        else:
            self.reload()

    def reload(self, *, listing: bool = False) -> None:
        """Compiles the rules as they now stand, and plays the game's moves again under them."""
        self.drafts.rescue(self._read)
        if listing:
            self.relist()
        if self.recorded and self.sitting is not None:
            self.book = Rulebook.recorded(self.sitting.line.game.sources, self.sitting.line.game.settings)
        else:
            there = tuple(each for each in self.selection.variants if not self._is_gone(each))
            self.selection = evolve(self.selection, variants=there)
            self.book = Rulebook.read(self.folder, self.drafts.overlay(), self.selection)
        self._read = {} if self.recorded else self.book.texts
        if self.book.game is not None:
            self._table_files = self.book.files
            self._sit(self.book.game)
        self.rules_version += 1
        self._keep_rules()
        self.played()

    def refresh(self, *, listing: bool = False) -> None:
        """Takes up changes on disk: to the open files, and with `listing`, to what files there are."""
        if self.book.outdated:
            self.reload(listing=True)
        elif listing and self.relist():
            self.reload()

    def relist(self) -> bool:
        """Finds files that have been made, removed or renamed meanwhile. True if unsaved text has moved."""
        before, entries = self.entries, self._listing()
        known = {entry.id for entry in before}
        moved = self.drafts.follow([entry.id for entry in entries if entry.id not in known])
        for old, new in moved.items():
            self.rename(old, new)
        if moved:
            self.drafts.rescue({})
        self.entries = [entry for entry in entries if entry.id not in moved]
        self.rules_version += before != self.entries
        return bool(moved)

    def _listing(self) -> list[Entry]:
        """Unsaved text stays within reach when its file has gone."""
        lost = (
            file
            for file in self.drafts.files
            if file.lower().endswith(SUFFIX) and self.drafts.is_missing(file)
        )
        kept = [self.folder.entry(self.folder.path(file), self.drafts.text(file)) for file in lost]
        return [*self.folder.rule_files(), *kept]

    def _sit(self, game: Game) -> Sitting:
        """Moves mean nothing to another number of players, so each number keeps a game of its own."""
        sitting = self.sitting or Sitting(game, self._seeds)
        old = sitting.line.game
        if old.players != game.players:
            key, left = f"aside:{self.selection.game}", sitting.saved()
            aside = {**(self.store.get(key) or {}), str(old.players): left}
            kept = aside.pop(str(game.players), None)
            self.store.put(key, aside)
            sitting = Sitting(game, self._seeds, kept)
            if kept is None:
                sitting.seat_where_possible(left["seats"])
        elif (old.sources, old.settings) != (game.sources, game.settings):
            sitting.line.change_rules(game)
        self.sitting = sitting
        return sitting

    def _keep_rules(self) -> None:
        table = None
        if self.sitting is not None:
            game = self.sitting.line.game
            table = {**asdict(game.sources), **asdict(game.settings)}
            table |= {"files": self._table_files, "recorded": self.recorded}
        self.store.put(f"rules:{self.selection.game}", {"selection": asdict(self.selection), "table": table})

    # --- Play ---------------------------------------------------------------------------------------

    def table(self, version: int | None = None) -> Sitting:
        """`version` is the one that the page acted on: a double click must not choose twice."""
        if self.sitting is None:
            raise RuledslError("there is no game on the table, as the rules have mistakes")
        if version is not None and version != self.table_version:
            raise Conflict("behind", "The game has moved on.")
        return self.sitting

    def played(self, steps: int = 0) -> bool:
        """Lets play run on, and keeps it. True if a bot must think next."""
        self.table_version += 1
        if self.sitting is None:
            return False
        thinking = self.sitting.run(steps=steps)
        self.store.put(f"play:{self.selection.game}", self.sitting.saved())
        return thinking

    def stage(
        self, game: Game, moves: Sequence[Choice], position: int, scenario: str | None = None
    ) -> Sitting:
        """Puts another game's moves on the table. If files hold its rules, edits go on applying to it."""
        self.refresh(listing=True)
        likely = list(self._namesakes(game))
        if any(not each.game.startswith(BUNDLED) for each in likely):
            # Someone who has a copy of a bundled game is working on the copy.
            likely = [
                each
                for each in likely
                if each.game == self.selection.game or not each.game.startswith(BUNDLED)
            ]
        books = ((each, Rulebook.read(self.folder, self.drafts.overlay(), each)) for each in likely)
        same = next(
            (each for each, book in books if book.found and alike(book.found.sources, game.sources)), None
        )
        chosen = same or next(iter(likely), self.selection)
        if chosen.game != self.selection.game:
            self._open(chosen.game)
        self.selection, self.recorded = chosen, same is None
        sitting = self._sit(game)
        sitting.begin(moves, position, scenario)
        sitting.forcing = False
        return sitting

    def _namesakes(self, game: Game) -> Iterator[Selection]:
        """Each choice of files that are called as the game's were, the open ones first."""
        base, variants = base_and_variants(game.sources)
        games = [self.selection.game, *(entry.id for entry in self.entries if entry.base is None)]
        for file in (each for each in dict.fromkeys(games) if stem(each) == stem(base)):
            known = {entry.stem: entry.id for entry in variants_of(file, self.entries)}
            if file == self.selection.game:
                known |= {stem(each): each for each in self.selection.variants}
            if all(stem(each) in known for each in variants):
                ticked = tuple(known[stem(each)] for each in variants)
                yield Selection(file, ticked, game.settings.parameters, game.settings.players)

    # --- What the page is told ----------------------------------------------------------------------

    def state(self, rules_known: int | None = None, table_known: int | None = None) -> Json:
        """Leaves out the parts that the page has."""
        state: Json = {"rules_version": self.rules_version, "table_version": self.table_version}
        if rules_known != self.rules_version:
            state["rules"] = self._rules()
        if table_known != self.table_version:
            state["table"] = self.sitting and table_json.table(self.sitting, self._table_files)
        return {**state, "trouble": self.store.trouble}

    def _rules(self) -> Json:
        book, chosen = self.book, self.selection
        game = self.sitting and self.sitting.line.game
        games = {entry.id: entry.title for entry in self.entries if entry.base is None}
        variants = {entry.id: entry.title for entry in variants_of(chosen.game, self.entries)}
        return {
            "folder": str(self.folder.root),
            "games": _listed(games, [chosen.game]),
            "variants": _listed(variants, chosen.variants),
            "brought": [
                file for file in variants if file in book.files.values() and file not in chosen.variants
            ],
            "selection": asdict(chosen),
            "recorded": self.recorded,
            "files": self._files(),
            "unsaved": self.drafts.files,
            "playable": book.game is not None,
            "problem": book.problem,
            "diagnostics": book.diagnostics(book.mistakes),
            "player_range": book.players,
            "players": game and game.players,
            "parameters": [
                asdict(each, filter=lambda field, _: field.name != "span")
                for each in (game.program.parameters if game else ())
            ],
            "names": names(game) if game else {},
            "possessions": possessions(game) if game else {},
            "keywords": sorted(keywords()),
        }

    def _files(self) -> list[Json]:
        texts = self.book.texts
        if self.recorded:
            return [
                {"id": file, "text": tidy(text), "revision": revision(text), "read_only": True}
                for file, text in texts.items()
            ]
        return [self.drafts.describe(file, text) for file, text in texts.items()]


def _secret_seed() -> int:
    """Never shown, and too long to guess from the dice, since it decides every hidden card."""
    return int.from_bytes(os.urandom(8))


def _listed(titles: Mapping[str, str], chosen: Sequence[str]) -> list[Json]:
    titles = {**titles, **{file: Path(file).stem for file in chosen if file not in titles}}
    return [
        {"id": file, "title": title, "bundled": file.startswith(BUNDLED)} for file, title in titles.items()
    ]
