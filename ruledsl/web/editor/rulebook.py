"""The rules as they stand in the editor: compiled if they can be, with their mistakes."""

from __future__ import annotations

import contextlib
import os
import traceback
from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import Factory, define

from ruledsl.compiler.sources import Settings, Sources
from ruledsl.compiler.variants.merge import merge
from ruledsl.diagnostics import Diagnostic, RuledslError, RulesError
from ruledsl.project.game import Game, build, diagnose
from ruledsl.project.loading import Found, Selection, find
from ruledsl.project.workbooks import WORKBOOKS
from ruledsl.web.editor.drafts import normalize_newlines
from ruledsl.web.editor.folder import Folder, stamp
from ruledsl.web.errors import Json
from ruledsl.web.spans import span_json

RECORDED = "record:"
"""Starts the id of a text that came in a record, and is no file."""
SHEET = "sheet:"
"""Starts the id of a sheet of a workbook, which is shown as text, and never written."""


@define
class Rulebook:
    found: Found | None
    """None if the files cannot even be read."""
    files: Mapping[str, str]
    """The page's id for each name in the sources."""
    game: Game | None = None
    mistakes: tuple[Diagnostic, ...] = ()
    problem: str = ""
    """An error that belongs to no line of the rules."""
    players: tuple[int, int] | None = None
    _stamps: Mapping[Path, object] = Factory(dict)

    @classmethod
    def read(cls, folder: Folder, unsaved: Mapping[str, str], selection: Selection) -> Rulebook:
        """`unsaved` holds texts that stand in for files, by their paths."""
        try:
            variants = [folder.path(variant) for variant in selection.variants]
            copies = {
                folder.path(old): folder.path(new) for old, new in folder.copies(selection.game).items()
            }
            game = folder.path(selection.game)
            found = find(game, variants, root=folder.root, overlay=unsaved, copies=copies)
        except RuledslError as error:
            watched = []
            with contextlib.suppress(RuledslError):
                watched += [folder.path(file) for file in (selection.game, *selection.variants)]
            return cls(
                None, {}, problem=str(error).replace(f"{folder.root}{os.sep}", ""), stamps=_stamps(watched)
            )
        files = {
            name: SHEET + name if path.suffix.lower() in WORKBOOKS else folder.id(path)
            for name, path in found.paths.items()
        }
        book = cls(found, files, stamps=_stamps([*found.tried, *found.paths.values()]))
        book._compile(found, selection.settings)
        return book

    @classmethod
    def recorded(cls, sources: Sources, settings: Settings) -> Rulebook:
        found = Found(sources, {}, (), frozenset())
        book = cls(found, {name: RECORDED + name for name in sources.texts})
        book._compile(found, settings)
        return book

    def _compile(self, found: Found, settings: Settings) -> None:
        try:
            rules = merge(found.sources)
            self.players = (rules.fewest, rules.most)
            players = settings.players and min(max(settings.players, rules.fewest), rules.most)
            self.game = build_with_what_fits(found, Settings(players, settings.parameters))
        except RulesError as error:
            self.mistakes = error.diagnostics
        except RuledslError as error:
            self.problem = str(error)
        except Exception:
            # Drafts outlast a restart, so a compiler crash here would otherwise make the editor unusable.
            traceback.print_exc()
            self.problem = "this text meets a fault in ruledsl itself. Please report what the terminal shows."

    @property
    def texts(self) -> dict[str, str]:
        """By the page's ids."""
        return (
            {self.files[name]: text for name, text in self.found.sources.texts.items()} if self.found else {}
        )

    @property
    def outdated(self) -> bool:
        """Whether something on disk has changed since it was read."""
        return _stamps(self._stamps) != self._stamps

    def check(self) -> list[Json]:
        """Slower than compiling: it also tries other numbers of players and the scenarios, and warns."""
        if self.found is None or self.game is None:
            return self.diagnostics(self.mistakes)
        return self.diagnostics(diagnose(self.found, Settings(None, self.game.settings.parameters)))

    def diagnostics(self, mistakes: Iterable[Diagnostic]) -> list[Json]:
        return [
            {
                **span_json(mistake.span, self.files),
                "severity": mistake.severity,
                "message": mistake.message,
                "hint": mistake.hint,
                "related": [{**span_json(span, self.files), "note": note} for span, note in mistake.related],
            }
            for mistake in mistakes
        ]


def build_with_what_fits(found: Found, settings: Settings) -> Game:
    """Builds the game, leaving out parameter settings that an edit has since made invalid."""
    try:
        return build(found, settings)
    except RuledslError as error:
        if isinstance(error, RulesError) or not settings.parameters:
            raise
    game = build(found, Settings(settings.players))
    for name, value in settings.parameters.items():
        with contextlib.suppress(RuledslError):
            game = game.changed(parameters={name: value})
    return game


def base_and_variants(sources: Sources) -> tuple[str, list[str]]:
    """The name of the game's own file, and of those that were asked for on top of it."""
    base = merge(sources).game or sources.stack[0]
    return base, [name for name in sources.stack if name != base]


def same_rules(one: Sources, other: Sources) -> bool:
    """Whether they give the same rules, whatever the files were called where each was read."""

    def texts(sources: Sources) -> tuple[list[str], list[str]]:
        variants = base_and_variants(sources)[1]
        return [normalize_newlines(sources.texts[name]) for name in variants], sorted(
            map(normalize_newlines, sources.texts.values())
        )

    return texts(one) == texts(other)


def _stamps(paths: Iterable[Path]) -> dict[Path, object]:
    return {path: stamp(path) for path in paths}
