"""The files that are open in the editor, and the rules that they compile to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from attrs import evolve

from ruledsl.project.game import Game
from ruledsl.project.loading import Selection
from ruledsl.web.editor.catalog import Catalog
from ruledsl.web.editor.drafts import Drafts, revision
from ruledsl.web.editor.folder import Folder
from ruledsl.web.editor.parcels import Parcels
from ruledsl.web.editor.rulebook import SHEET, Rulebook
from ruledsl.web.editor.whereabouts import Whereabouts
from ruledsl.web.store import Store


class Editor:
    """Changes to the selection or the drafts reach `book` at the next `compile`."""

    def __init__(self, folder: Folder, store: Store, version: int) -> None:
        self.folder = folder
        self.drafts = Drafts(folder, store)
        self.catalog = Catalog(folder, self.drafts)
        self.whereabouts = Whereabouts(store)
        self.parcels = Parcels(store)
        self.selection = Selection(self.catalog.games[0].id)
        self.book = Rulebook(None, {})
        self.recorded = False
        """Whether the rules are those inside a record, in place of the files."""
        self.version = version
        """Rises whenever the rules or the list of files may have changed."""
        self._open_texts: dict[str, str] = {}
        """The text of each open file, kept in case the file is deleted."""
        self._copies: dict[str, str] = {}
        self._defaults: tuple[Selection, dict[str, int | bool]] | None = None
        """What the rules last said of each parameter, and the selection under which they said it."""

    @property
    def has_new_copies(self) -> bool:
        """Whether the folder's own copies of bundled variants have come or gone since the last `compile`."""
        return not self.recorded and self._copies != self.folder.copies(self.selection.game)

    def home(self, file: str) -> Selection | None:
        """A game and variants that use a file."""
        last = self.whereabouts.home(file)
        return last if last and not self.catalog.is_gone(last.game) else self.catalog.home(file)

    def edit(self, file: str, text: str, over: str, parcel: str | None) -> str:
        """As `Drafts.edit`. Text that has come before, as this `parcel`, is not taken twice."""
        brought = self.parcels.receipt(parcel) if parcel else None
        if brought == revision(text):
            return revision(text)
        now = self.drafts.edit(file, text, brought or over)
        if parcel:
            self.parcels.sign_for(parcel, now)
        return now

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
        self.whereabouts.note_move(old, new, self.version)

    def discard(self, file: str) -> None:
        self.drafts.discard(file)
        self._open_texts.pop(file, None)

    def rescue_deleted(self) -> None:
        """Turns the text of each open file that has been deleted into a draft."""
        self.drafts.rescue(self._open_texts)

    def compile(self, on_table: Game | None) -> set[str]:
        """`on_table` supplies the rules if they came from a record.

        Gives the parameters that are no longer set, because the rules have been given another value for them.
        """
        released: set[str] = set()
        if self.recorded and on_table is not None:
            self.book = Rulebook.recorded(on_table.sources, on_table.settings)
        else:
            self._copies = self.folder.copies(self.selection.game)
            ticked = dict.fromkeys(self._copies.get(each, each) for each in self.selection.variants)
            present = tuple(each for each in ticked if not self.catalog.is_gone(each))
            self.selection = evolve(self.selection, variants=present)
            released = self._read()
            self.whereabouts.note_use(self.book.files.values(), self.selection)
        texts = {} if self.recorded else self.book.texts
        self._open_texts = {file: text for file, text in texts.items() if not file.startswith(SHEET)}
        self.version += 1
        return released

    def _read(self) -> set[str]:
        chosen, before = self.selection, self._defaults
        self.book = Rulebook.read(self.folder, self.drafts.overlay(), chosen)
        if self.book.game is None:
            return set()
        now = {each.name: each.default for each in self.book.game.program.parameters}
        self._defaults = chosen, now
        if before is None or before[0] != chosen:
            return set()
        edited = {
            name for name in chosen.parameters if name in now and before[1].get(name, now[name]) != now[name]
        }
        if edited:
            kept = {name: value for name, value in chosen.parameters.items() if name not in edited}
            self.selection = evolve(chosen, parameters=kept)
            self._read()
        return edited
