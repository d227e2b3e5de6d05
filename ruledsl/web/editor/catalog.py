"""The rule files that the page can choose among."""

from __future__ import annotations

from collections.abc import Iterator

from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.game import Game
from ruledsl.project.loading import Selection
from ruledsl.web.editor.drafts import Drafts
from ruledsl.web.editor.folder import BUNDLED, Entry, Folder, stem, strays, variants_of
from ruledsl.web.editor.rulebook import Rulebook, base_and_variants, same_rules


class Catalog:
    """It also lists deleted files that have unsaved text, so that the text can still be opened."""

    def __init__(self, folder: Folder, drafts: Drafts) -> None:
        self._folder, self._drafts = folder, drafts
        self.entries = self._scan()
        self.strays = strays(self.entries)
        self.bot_files = folder.bot_files()

    @property
    def games(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.base is None]

    def variants(self, game: str) -> list[Entry]:
        return variants_of(game, self.entries)

    def home(self, file: str) -> Selection | None:
        """The least selection that uses a rule file."""
        for game in self.games:
            if file == game.id or file in (variant.id for variant in self.variants(game.id)):
                return Selection(game.id, (file,) * (file != game.id))
        return None

    def is_gone(self, file: str) -> bool:
        """Whether neither the file nor unsaved text of it exists."""
        return file not in self._drafts.files and self._drafts.is_missing(file)

    def rescan(self) -> dict[str, str]:
        """Finds files that were made, removed or renamed. Gives the new id of each renamed draft."""
        entries, known = self._scan(), {entry.id for entry in self.entries}
        renamed = self._drafts.follow_renames([entry.id for entry in entries if entry.id not in known])
        if renamed:
            self._drafts.rescue({})
        entries = [entry for entry in entries if entry.id not in renamed]
        if entries != self.entries:
            self.entries, self.strays = entries, strays(entries)
        self.bot_files = self._folder.bot_files()
        return renamed

    def locate(self, game: Game, current: Selection) -> tuple[Selection, bool]:
        """The files that best match a record's or a story's rules, and whether they hold exactly those."""
        named = list(self._with_same_names(game, current))
        if any(not each.game.startswith(BUNDLED) for each in named):
            # Someone who has a copy of a bundled game is working on the copy.
            named = [each for each in named if each.game == current.game or not each.game.startswith(BUNDLED)]
        for selection in named:
            found = Rulebook.read(self._folder, self._drafts.overlay(), selection).found
            if found and same_rules(found.sources, game.sources):
                return selection, True
        return next(iter(named), current), False

    def _with_same_names(self, game: Game, current: Selection) -> Iterator[Selection]:
        """Each selection of files that have the names of the game's files, the open ones first."""
        base, variants = base_and_variants(game.sources)
        games = dict.fromkeys([current.game, *(entry.id for entry in self.games)])
        for file in (each for each in games if stem(each) == stem(base)):
            known = {entry.stem: entry.id for entry in self.variants(file)}
            if file == current.game:
                known |= {stem(each): each for each in current.variants}
            if all(stem(each) in known for each in variants):
                ticked = tuple(known[stem(each)] for each in variants)
                yield Selection(file, ticked, game.settings.parameters, game.settings.players)

    def _scan(self) -> list[Entry]:
        folder, drafts = self._folder, self._drafts
        deleted = (file for file in drafts.files if file.lower().endswith(SUFFIX) and drafts.is_missing(file))
        return [
            *folder.rule_files(),
            *(folder.entry(folder.path(file), drafts.text(file)) for file in deleted),
        ]
