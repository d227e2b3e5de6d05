"""Everything that is open in the sandbox: the chosen rules, their unsaved text, and the game being played."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from attrs import asdict, evolve

from ruledsl.compiler.sources import Settings, Sources
from ruledsl.diagnostics import RuledslError
from ruledsl.machine.generator import Generator
from ruledsl.play.game import Game
from ruledsl.play.match import Choice
from ruledsl.syntax.lines import keywords
from ruledsl.web import telling
from ruledsl.web.drafts import Drafts, revision, tidy
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.folder import BUNDLED, Folder, stem, variants_of
from ruledsl.web.rulebook import Rulebook, Selection, alike, base_and_variants, names
from ruledsl.web.sitting import Sitting
from ruledsl.web.store import Store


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
        self.entries = self.folder.rule_files()
        games = [entry.id for entry in self.entries if entry.base is None]
        last = self.store.get("game")
        self._open(last if last in (*games, *self.drafts.files) else games[0])

    def close(self) -> None:
        self.store.close()

    # --- Choosing rules -----------------------------------------------------------------------------

    def open(self, game: str) -> None:
        self.folder.path(game)
        self.entries = self.folder.rule_files()
        self._open(game)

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
        self.selection = Selection(self.selection.game, tuple(dict.fromkeys(variants)), parameters, players)
        self.recorded = False
        self.reload()

    def rename(self, old: str, new: str) -> None:
        """A file has been saved under another name, which takes its place."""
        chosen = self.selection
        variants = tuple(new if each == old else each for each in chosen.variants)
        self.selection = evolve(chosen, game=new if chosen.game == old else chosen.game, variants=variants)
        self.store.put("game", self.selection.game)

    def reload(self, *, listing: bool = False) -> None:
        """Compiles the rules as they now stand, and plays the game's moves again under them."""
        if listing:
            self.entries = self.folder.rule_files()
        if self.recorded and self.sitting is not None:
            self.book = Rulebook.recorded(self.sitting.line.game.sources, self.sitting.line.game.settings)
        else:
            self.book = Rulebook.read(self.folder, self.drafts.overlay(), self.selection)
        if self.book.game is not None:
            self._lay(self.book.game)
        self.rules_version += 1
        self._keep_rules()
        self.played()

    def refresh(self) -> None:
        if self.book.outdated:
            self.reload(listing=True)

    def relist(self) -> None:
        """Finds files that have been made or removed meanwhile."""
        entries, self.entries = self.entries, self.folder.rule_files()
        self.rules_version += entries != self.entries

    def _lay(self, game: Game) -> None:
        self._table_files = self.book.files
        if self.sitting is None:
            self.sitting = Sitting(game, self._seeds)
            return
        old = self.sitting.line.game
        if (old.sources, old.settings) != (game.sources, game.settings):
            self.sitting.line.change_rules(game)
        if old.players != game.players:
            self.sitting.begin()
            self.sitting.line.others.clear()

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
        self.relist()
        likely = list(self._namesakes(game))
        books = ((each, Rulebook.read(self.folder, self.drafts.overlay(), each)) for each in likely)
        same = next(
            (each for each, book in books if book.found and alike(book.found.sources, game.sources)), None
        )
        chosen = same or next(iter(likely), self.selection)
        if chosen.game != self.selection.game:
            self._open(chosen.game)
        self.selection, self.recorded = chosen, same is None
        self.sitting = self.sitting or Sitting(game, self._seeds)
        self.sitting.line.change_rules(game)
        self.sitting.begin(moves, position, scenario)
        self.sitting.forcing = False
        return self.sitting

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
            state["table"] = self.sitting and telling.table(self.sitting, self._table_files)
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
            "keywords": sorted(keywords()),
        }

    def _files(self) -> list[Json]:
        texts = (
            {self.book.files[name]: text for name, text in self.book.found.sources.texts.items()}
            if self.book.found
            else {}
        )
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
