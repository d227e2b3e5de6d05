"""What a job was run on, and whether that is still what the designer has."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence

from attrs import frozen

from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import RuledslError
from ruledsl.web.editor.drafts import normalize_newlines
from ruledsl.web.editor.editor import Editor
from ruledsl.web.editor.folder import stem
from ruledsl.web.editor.rulebook import RECORDED, SHEET, Rulebook


@frozen
class Dependence:
    """Which parts of the set-up a job's result rests on."""

    variants_and_parameters: bool = True
    players: bool = True
    borrowed: bool = False
    """Whether it takes the settings on the table even while those are a story's."""

    def of(self, editor: Editor, own: Settings) -> tuple[object, ...]:
        chosen = editor.selection.settings if self.borrowed or editor.recorded else own
        fewest, most = editor.book.players or (1, 1)
        rules = [stem(each) for each in editor.selection.variants], dict(chosen.parameters)
        players = min(max(chosen.players or fewest, fewest), most)
        return editor.recorded, self.variants_and_parameters and rules, self.players and players


@frozen
class Basis:
    words: str
    """The game, its variants and its settings, for the result's heading."""
    texts: Mapping[str, str]
    """As the editor had them, by the page's ids."""
    saved: Sequence[Rulebook]
    """Those that were read from disk."""
    dependence: Dependence
    setup: tuple[object, ...]

    def outdated(self, editor: Editor, own: Settings, renamed: Mapping[str, str]) -> str | None:
        """What has changed since: `rules` or `set-up`."""
        edited = (
            text_now(editor, renamed.get(file, file)) not in (None, normalize_newlines(text))
            for file, text in self.texts.items()
        )
        if any(edited) or any(book.outdated for book in self.saved):
            return "rules"
        return "set-up" if self.dependence.of(editor, own) != self.setup else None


def text_now(editor: Editor, file: str) -> str | None:
    """Empty for a file that is gone. None for a text that is no file, and is not open."""
    if (text := editor.book.texts.get(file)) is not None:
        return normalize_newlines(text)
    if file.startswith((RECORDED, SHEET)):
        return None
    with contextlib.suppress(RuledslError):
        return editor.drafts.text(file)
    return ""
