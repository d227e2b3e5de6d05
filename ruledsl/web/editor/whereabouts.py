"""Where each file belongs and where it has gone, so that text in a window is never left without its file."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import Any

from ruledsl.project.loading import Selection
from ruledsl.web.store import Store

_MOVES = 100


class Whereabouts:
    def __init__(self, store: Store) -> None:
        self._store = store
        stored: dict[str, Any] = store.get("whereabouts") or {}
        self._homes: dict[str, list[str]] = stored.get("homes", {})
        """For each file, the game and then the variants that it was last used by."""
        self._spares: dict[str, str] = stored.get("spares", {})
        """Copies that no rules used when they were saved, and the game that each was made in."""
        self.moves: deque[tuple[int, str, str]] = deque(maxlen=_MOVES)
        """The last version of the rules that had each old id, that id, and the new one."""

    def home(self, file: str) -> Selection | None:
        files = self._homes.get(file)
        return Selection(files[0], tuple(files[1:])) if files else None

    def spares(self, game: str) -> list[str]:
        return [file for file, made_in in self._spares.items() if made_in == game]

    def note_use(self, files: Iterable[str], selection: Selection) -> None:
        for file in files:
            self._homes[file] = [selection.game, *selection.variants]
            self._spares.pop(file, None)
        self._keep()

    def note_spare(self, file: str, game: str) -> None:
        self._spares[file] = game
        self._homes.pop(file, None)
        self._keep()

    def note_move(self, old: str, new: str, version: int) -> None:
        self.moves.append((version, old, new))
        if old in self._homes:
            self._homes[new] = [new if each == old else each for each in self._homes[old]]
        self._keep()

    def follow(self, file: str, version: int) -> str:
        """The id now of a file that had this one at that version of the rules."""
        for last, old, new in self.moves:
            if last >= version and file == old:
                file = new
        return file

    def _keep(self) -> None:
        self._store.put("whereabouts", {"homes": self._homes, "spares": self._spares})
