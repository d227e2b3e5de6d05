"""What the page is told about the rules: files, mistakes, parameters and the words to highlight."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import asdict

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
    variants = {entry.id: entry.title for entry in editor.catalog.variants(chosen.game)}
    return {
        "folder": str(editor.folder.root),
        "games": _menu(games, [chosen.game]),
        "variants": _menu(variants, chosen.variants),
        "brought": [file for file in variants if file in book.files.values() and file not in chosen.variants],
        "bot_files": editor.catalog.bot_files,
        "selection": asdict(chosen),
        "recorded": editor.recorded,
        "files": _files(editor),
        "unsaved": editor.drafts.files,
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


def _menu(titles: Mapping[str, str], chosen: Sequence[str]) -> list[Json]:
    titles = {**titles, **{file: Path(file).stem for file in chosen if file not in titles}}
    return [
        {"id": file, "title": title, "bundled": file.startswith(BUNDLED)} for file, title in titles.items()
    ]
