"""What the page is told about the rules: files, mistakes, parameters and the words to highlight."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import asdict

from ruledsl.diagnostics import RuledslError
from ruledsl.ide.study import declared_names
from ruledsl.project.game import Game
from ruledsl.syntax.lines import keywords
from ruledsl.web.editor.drafts import normalize_newlines, revision
from ruledsl.web.editor.editor import Editor
from ruledsl.web.editor.folder import BUNDLED
from ruledsl.web.editor.rulebook import SHEET
from ruledsl.web.errors import Json


def rules_json(editor: Editor, game: Game | None) -> Json:
    """`game` is the last version of the rules that compiled."""
    book, chosen = editor.book, editor.selection
    games = {entry.id: entry.title for entry in editor.catalog.games}
    strays = {entry.id: entry.title for entry in editor.catalog.strays}
    variants = {entry.id: entry.title for entry in editor.catalog.variants(chosen.game)}
    return {
        "folder": str(editor.folder.root),
        "parcel_key": editor.parcels.key,
        "games": _menu(games, [chosen.game] * (chosen.game not in strays)),
        "strays": _menu(strays, []),
        "variants": _menu(variants, chosen.variants),
        "brought": [file for file in variants if file in book.files.values() and file not in chosen.variants],
        "bot_files": editor.catalog.bot_files,
        "selection": asdict(chosen),
        "recorded": editor.recorded,
        "files": _files(editor),
        "unsaved": editor.drafts.files,
        "aside": _aside(editor),
        "moves": list(editor.whereabouts.moves),
        "overrides": _overrides(editor),
        "playable": book.game is not None,
        "problem": book.problem,
        "diagnostics": book.diagnostics(book.mistakes),
        "player_range": book.players,
        "players": game and game.players,
        "parameters": [
            asdict(each, filter=lambda field, _: field.name != "span")
            for each in (game.program.parameters if game else ())
        ],
        "keywords_as_names": sorted(keywords() & {*declared_names(game.sources), *game.program.symbols})
        if game
        else [],
        "keywords": sorted(keywords()),
    }


def _files(editor: Editor) -> list[Json]:
    return [
        {"id": file, "text": normalize_newlines(text), "revision": revision(text), "read_only": True}
        if editor.recorded or file.startswith(SHEET)
        else editor.drafts.describe(file, text)
        for file, text in editor.book.texts.items()
    ]


def file_json(editor: Editor, file: str) -> Json | None:
    """Any file, whether or not the rules use it. None if nothing is left of it."""
    if editor.catalog.is_gone(file):
        return None
    try:
        described = editor.drafts.describe(file, editor.drafts.text(file))
    except RuledslError:
        return None
    return {**described, "version": editor.version, "has_home": editor.home(file) is not None}


def _aside(editor: Editor) -> list[Json]:
    """The files that the rules do not use, but that must stay in sight: unsaved ones, and spare copies."""
    spares = [
        each for each in editor.whereabouts.spares(editor.selection.game) if not editor.catalog.is_gone(each)
    ]
    used = set(editor.book.files.values())
    files = [each for each in dict.fromkeys([*editor.drafts.files, *spares]) if each not in used]
    return [{"id": file, "game": (home := editor.home(file)) and home.game} for file in files]


def _overrides(editor: Editor) -> list[Json]:
    """Each line that gives a parameter a value which Set-up has replaced."""
    game = None if editor.recorded else editor.book.game
    moved = [each for each in game.program.parameters if each.value != each.default] if game else []
    return [
        {"file": file, "line": number, "name": each.name, "value": each.value}
        for each in moved
        for gives in [re.compile(rf"(?i:((add|replace)\s+)?parameter|set)\s+{re.escape(each.name)}\b")]
        for file, text in editor.book.texts.items()
        for number, line in enumerate(normalize_newlines(text).split("\n"), 1)
        if gives.match(line)
    ]


def _menu(titles: Mapping[str, str], chosen: Sequence[str]) -> list[Json]:
    titles = {**titles, **{file: Path(file).stem for file in chosen if file not in titles}}
    return [
        {"id": file, "title": title, "bundled": file.startswith(BUNDLED)} for file, title in titles.items()
    ]
