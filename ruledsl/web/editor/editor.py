"""The files that are open in the editor, and the rules that they compile to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from attrs import evolve

from ruledsl.project.game import Game
from ruledsl.project.loading import Selection
from ruledsl.web.editor.catalog import Catalog
from ruledsl.web.editor.drafts import Drafts
from ruledsl.web.editor.folder import Folder
from ruledsl.web.editor.rulebook import SHEET, Rulebook
from ruledsl.web.store import Store


class Editor:
    """Changes to the selection or the drafts reach `book` at the next `compile`."""

    def __init__(self, folder: Folder, store: Store, version: int) -> None:
        self.folder = folder
        self.drafts = Drafts(folder, store)
        self.catalog = Catalog(folder, self.drafts)
        self.selection = Selection(self.catalog.games[0].id)
        self.book = Rulebook(None, {})
        self.recorded = False
        """Whether the rules are those inside a record, in place of the files."""
        self.version = version
        """Rises whenever the rules or the list of files may have changed."""
        self._open_texts: dict[str, str] = {}
        """The text of each open file, kept in case the file is deleted."""

    def select(
        self, variants: Sequence[str], parameters: Mapping[str, int | bool], players: int | None
    ) -> None:
        for variant in variants:
            self.folder.path(variant)
        if self.book.game is not None and not self.recorded and tuple(variants) == self.selection.variants:
            # A slider moved back to its default counts as unset, so that a variant or an edit can move it.
            reset = {
                each.name
                for each in self.book.game.program.parameters
                if parameters.get(each.name) == each.default != self.selection.parameters.get(each.name)
            }
            parameters = {name: value for name, value in parameters.items() if name not in reset}
        self.selection = Selection(self.selection.game, tuple(dict.fromkeys(variants)), parameters, players)
        self.recorded = False

    def rename(self, old: str, new: str) -> None:
        chosen = self.selection
        variants = tuple(new if each == old else each for each in chosen.variants)
        self.selection = evolve(chosen, game=new if chosen.game == old else chosen.game, variants=variants)
        self._open_texts.pop(old, None)

    def discard(self, file: str) -> None:
        self.drafts.discard(file)
        self._open_texts.pop(file, None)

    def rescue_deleted(self) -> None:
        """Turns the text of each open file that has been deleted into a draft."""
        self.drafts.rescue(self._open_texts)

    def compile(self, on_table: Game | None) -> None:
        """`on_table` supplies the rules if they came from a record."""
        if self.recorded and on_table is not None:
            self.book = Rulebook.recorded(on_table.sources, on_table.settings)
        else:
            present = tuple(each for each in self.selection.variants if not self.catalog.is_gone(each))
            self.selection = evolve(self.selection, variants=present)
            self.book = Rulebook.read(self.folder, self.drafts.overlay(), self.selection)
        texts = {} if self.recorded else self.book.texts
        self._open_texts = {file: text for file, text in texts.items() if not file.startswith(SHEET)}
        self.version += 1
