"""Finds and reads the files of a game: the game itself, its variants, their bases and their spreadsheets."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from attrs import Factory, frozen

from ruledsl import limits
from ruledsl.compiler.sources import Reference, Settings, Sources, references, with_tab
from ruledsl.diagnostics import Diagnostic, RuledslError, RulesError, Span, listed, suggest
from ruledsl.project import bundled_games
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.files import Unreadable, read_bytes, read_text, way_to
from ruledsl.project.workbooks import WORKBOOKS, sheet_text
from ruledsl.syntax import ast
from ruledsl.syntax.parser import parse

PathLike = str | os.PathLike[str]

SPREADSHEETS = (".csv", ".tsv", ".txt")
_SHELF_NAME = "games"
_SHEET_FILES = (*SPREADSHEETS, *WORKBOOKS)
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".numbers")
_PACKAGES = ("node_modules", "site-packages")
_MOST_FOLDERS = 20_000


@frozen
class Selection:
    """A game and its variants, by whatever names the caller has for their files, and how to set them up."""

    game: str
    variants: tuple[str, ...] = ()
    parameters: Mapping[str, int | bool] = Factory(dict)
    players: int | None = None

    @property
    def settings(self) -> Settings:
        return Settings(self.players, self.parameters)


@frozen
class Found:
    sources: Sources
    paths: Mapping[str, Path]
    """Where each text came from."""
    diagnostics: tuple[Diagnostic, ...]
    """References that lead to nothing that can be read."""
    tried: frozenset[Path]
    """Every path that was looked at. Only a change to one of these can change the result."""


def find(
    game: PathLike,
    variants: Sequence[PathLike] = (),
    *,
    root: PathLike | None = None,
    overlay: Mapping[str, str] | None = None,
    copies: Mapping[Path, Path] | None = None,
) -> Found:
    """Reads a game and its variants, each a path or a name, and all that they refer to.

    With a `root`, paths and names are relative to it, and nothing outside it is read but bundled games.
    Those can then be asked for by their names in `Sources` too, such as `games/race.rules`.
    `overlay` holds texts that stand in for files, by their names in `Sources`. The files need not exist.
    `copies` holds, for the real paths of some variants, the files that others build on in their place.
    """
    finder = _Finder(root, overlay or {}, copies or {})
    stack = [finder.first(os.fspath(game))]
    for variant in variants:
        stack.append(finder.variant(os.fspath(variant), stack[0]))
    sources = Sources(finder.texts, tuple(dict.fromkeys(finder.names[p] for p in stack)), finder.links)
    paths = {name: path for path, name in finder.names.items()} | finder.workbooks
    return Found(sources, paths, tuple(finder.diagnostics), frozenset(finder.tried))


def rule_files_below(folder: Path) -> list[Path]:
    """At any depth, but not in hidden folders or those of installed packages."""
    found: list[Path] = []
    for seen, (place, folders, names) in enumerate(os.walk(folder)):
        if seen > _MOST_FOLDERS:
            raise RuledslError(f"{folder} holds more than {_MOST_FOLDERS:,} folders, too many to search")
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _PACKAGES)
        found += [Path(place, name) for name in sorted(names) if name.lower().endswith(SUFFIX)]
    return found


class _Finder:
    """Files are known by their real paths, so the same file by two routes is one file."""

    def __init__(
        self, root: PathLike | None, overlay: Mapping[str, str], copies: Mapping[Path, Path]
    ) -> None:
        self.confined = root is not None
        try:
            self.home = _real(Path(root or "."))
        except OSError:
            raise RuledslError("the current folder no longer exists") from None
        self.overlay, self.copies = overlay, copies
        self.following: list[Path] = []
        """The files whose references are being followed."""
        self.unsaved = {_real(self.home / name): text for name, text in overlay.items()}
        self.names: dict[Path, str] = {}
        self.texts: dict[str, str] = {}
        self.workbooks: dict[str, Path] = {}
        """For the name of each text that is a sheet of a workbook, its file."""
        self.links: dict[str, dict[str, str]] = {}
        self.diagnostics: list[Diagnostic] = []
        self.tried: set[Path] = set()
        self.game: Path | None = None
        """The first file that turned out to be a game, not a variant."""

    # --- What was asked for -------------------------------------------------------------------------

    def first(self, text: str) -> Path:
        # Someone who types a file's name in the wrong folder must not quietly get a bundled game instead.
        bundled = [] if text.lower().endswith(SUFFIX) else [bundled_games.folder()]
        path = self._typed(text) or self._named(text, [self.home, *bundled])
        if path is None and bundled:
            path = self._variant_of_any(text, bundled_games.folder())
        if path is None:
            hint = "'ruledsl games' lists the bundled games, which are named without .rules."
            raise self._not_found("game", text, [self.home, *bundled], hint)
        return self._load_asked(path, text)

    def variant(self, text: str, first: Path) -> Path:
        folders = self._game_folders(first.parent)
        places = [*folders, self.home, *([] if _bundled(first) else [first.parent])]
        path = self._typed(text) or self._named(text, places, but=self.game)
        path = path or ("/" in text and self._named(text, [bundled_games.folder()])) or None
        if path is None:
            known = sorted({name for folder in folders for name in self._listing(folder)})
            game = self.game.stem if self.game else "this game"
            hint = f"The variants of {game} are {listed(known, 'and')}." if known else ""
            raise self._not_found("variant", text, places, hint or f"Put it in a folder named {game}.")
        return self._load_asked(path, text if path == self._typed(text) else self._route(first, path))

    def _load_asked(self, path: Path, route: str) -> Path:
        """No line refers to this file, so its errors are reported at its own first line."""
        try:
            return self._load(path, route)
        except Unreadable as error:
            raise RulesError(
                [Diagnostic(Span(self._name(path, route), 1), error.message, error.hint)]
            ) from None

    def _typed(self, text: str) -> Path | None:
        """A file that is named in full. Where the user can read any file, it may have any suffix."""
        if not Path(text).suffix and not os.path.isabs(text):
            return None
        path = self._file(self.home / text)
        if path is None and self.confined and text.startswith(f"{_SHELF_NAME}/"):
            path = self._file(bundled_games.folder() / text.removeprefix(f"{_SHELF_NAME}/"))
        return path if path and (not self.confined or path.suffix.lower() == SUFFIX) else None

    # --- What files refer to ------------------------------------------------------------------------

    def _load(self, path: Path, route: str, *, spreadsheet: bool = False) -> Path:
        if path in self.names:
            return path
        self._refuse_more()
        name = self._name(path, route)
        text = self._text(path, name)
        self.names[path], self.texts[name] = name, text
        if spreadsheet:
            return path
        if self.game is None and _is_game(name, text):
            self.game = path
        self.following.append(path)
        for reference in references(name, text):
            if len(self.diagnostics) < limits.DIAGNOSTICS:
                self._follow(path, reference)
        self.following.pop()
        return path

    def _follow(self, origin: Path, reference: Reference) -> None:
        text = reference.text.strip().replace("\\", "/")
        try:
            path = self._spreadsheet(origin, text) if reference.spreadsheet else self._base(origin, text)
            route = self._route(origin, path)
            if path.suffix.lower() in WORKBOOKS:
                name = self._load_sheet(path, route, reference.tab)
            elif reference.tab is not None:
                raise Unreadable(f"'{text}' is not a workbook, so it has no sheets", "Remove ', sheet ...'.")
            else:
                name = self.names[self._load(path, route, spreadsheet=reference.spreadsheet)]
        except Unreadable as missing:
            self.diagnostics.append(Diagnostic(reference.span, missing.message, missing.hint))
        else:
            self.links.setdefault(self.names[origin], {})[with_tab(reference.text, reference.tab)] = name

    def _load_sheet(self, path: Path, route: str, tab: str | None) -> str:
        file = self._name(path, route)
        name = with_tab(file, tab)
        if name not in self.texts:
            self._refuse_more()
            self.texts[name] = sheet_text(read_bytes(path, file, limits.WORKBOOK_BYTES), file, tab)
            self.workbooks[name] = path
        return name

    def _refuse_more(self) -> None:
        if len(self.texts) >= limits.SOURCE_FILES:
            raise Unreadable(f"a game can be made of at most {limits.SOURCE_FILES} files")

    def _base(self, origin: Path, text: str) -> Path:
        if Path(text).suffix.lower() in (*_SHEET_FILES, *_OTHER_WORKBOOKS):
            raise Unreadable(f"a variant builds on a {SUFFIX} file, and '{text}' is not one")
        near = [origin.parent, origin.parent.parent, *self._game_folders(origin.parent)]
        path = (
            self._named(text, near, but=origin)
            or self._variant_of_any(text, origin.parent, but=origin)
            or self._named(text, [bundled_games.folder()], but=origin)
            or self._variant_of_any(text, bundled_games.folder(), but=origin)
        )
        # When a variant of `dash` is applied to the user's own dash.rules, `dash` means that file.
        namesake = self.game is not None and _fold(self.game.stem) == _fold(text)
        if self.game and namesake and (path is None or _is_game(path.name, self._text(path, path.name))):
            return self.game
        if path is not None:
            # A copy may itself build on its original.
            copy = self.copies.get(path)
            return path if copy is None or copy in self.following else self._file(copy) or path
        if self._named(text, [origin.parent]) == origin:
            raise Unreadable("a variant cannot build on itself", "After 'of', name the game that it changes.")
        hint = 'A file elsewhere is named by its path, in quotes: of "../games/race.rules"'
        raise self._not_found("game or variant", text, [*near, bundled_games.folder()], hint, but=origin.stem)

    def _spreadsheet(self, origin: Path, text: str) -> Path:
        suffix = Path(text).suffix.lower()
        if suffix in _OTHER_WORKBOOKS:
            hint = "Save it as .xlsx, .ods or CSV, and name that file."
            raise Unreadable(f"a {suffix} workbook cannot be read", hint)
        if suffix not in _SHEET_FILES:
            raise Unreadable(f"a spreadsheet's name must end in {listed(_SHEET_FILES)}")
        wanted = origin.parent / text
        path = self._file(wanted)
        real = path or _real(wanted)
        if not real.is_relative_to(origin.parent) or real.suffix.lower() not in _SHEET_FILES:
            hint = "Move it beside the rule file, or into a folder there."
            raise Unreadable(f"'{text}' is outside the folder of this rule file", hint)
        if path is None:
            there = (name for name in _entries(real.parent) if name.lower().endswith(_SHEET_FILES))
            hint = suggest(real.name, there) or "Save it beside the rule file."
            raise Unreadable(f"there is no file '{text}' beside {self.names[origin]}", hint)
        return path

    # --- Looking in folders -------------------------------------------------------------------------

    def _game_folders(self, near: Path) -> list[Path]:
        if self.game is None:
            return []
        return [
            place / self.game.stem for place in (self.game.parent, near, self.home, bundled_games.folder())
        ]

    def _named(self, text: str, places: Iterable[Path], but: Path | None = None) -> Path | None:
        name = text if text.lower().endswith(SUFFIX) else text + SUFFIX
        for place in places:
            path = self._file(place / name)
            if path is not None and path != but and path.suffix.lower() == SUFFIX:
                return path
        return None

    def _variant_of_any(self, text: str, place: Path, but: Path | None = None) -> Path | None:
        """A variant in the folder of any of the games in a place, if only one has it."""
        if "/" in text:
            return None
        found = {game: self._named(text, [place / game], but) for game in self._listing(place)}
        paths = {game: path for game, path in found.items() if path is not None}
        if len(paths) > 1:
            hint = f"Say which: {listed(f'{chr(34)}{game}/{text}{chr(34)}' for game in paths)}."
            raise Unreadable(f"several games have a variant called '{text}'", hint)
        return next(iter(paths.values()), None)

    def _file(self, wanted: Path) -> Path | None:
        """The real path, if it is there and may be read. Letter case is ignored, as on Windows and macOS."""
        self.tried.add(wanted)
        path = _real(wanted)
        if path not in self.unsaved and not os.path.exists(path) and self._may_read(path.parent):
            alike = [name for name in _entries(path.parent) if _fold(name) == _fold(path.name)]
            path = _real(path.parent / alike[0]) if len(alike) == 1 else path
        return path if self._may_read(path) and (path in self.unsaved or os.path.exists(path)) else None

    def _may_read(self, path: Path) -> bool:
        return not self.confined or path.is_relative_to(self.home) or _bundled(path)

    def _listing(self, place: Path) -> list[str]:
        return bundled_games.rule_files(place) if self._may_read(_real(place)) else []

    def _not_found(
        self, what: str, text: str, places: Sequence[Path], otherwise: str, but: str = ""
    ) -> Unreadable:
        wanted = self.home / text
        if self._may_read(_real(wanted)) and text and os.path.isdir(wanted) and what != "game or variant":
            return Unreadable(f"{text} is a folder, not a rule file", f"Name a {SUFFIX} file.")
        if self._file(wanted.with_name(wanted.stem + SUFFIX + ".txt") if wanted.name else wanted) and text:
            hint = f"There is a {wanted.stem}{SUFFIX}.txt: take .txt off the end of its name."
            return Unreadable(f"there is no {what} called '{text}'", hint)
        places = list(dict.fromkeys(places))
        known = {name for place in places for name in self._listing((place / text).parent)}
        near = suggest(Path(text).name.removesuffix(SUFFIX), known - {but})
        if os.path.isabs(text):
            return Unreadable(f"there is no {what} called '{text}'", near)
        there = (place for place in places if self._may_read(place) and os.path.isdir(place))
        looked = listed(dict.fromkeys(map(self._place_name, there)), "or")
        return Unreadable(f"there is no {what} called '{text}' in {looked}", near or otherwise)

    def _place_name(self, place: Path) -> str:
        if _bundled(place):
            return "the bundled games"
        return "this folder" if place == self.home else f"{way_to(place, self.home)}/"

    # --- Names and texts ----------------------------------------------------------------------------

    def _route(self, origin: Path, path: Path) -> str:
        return str(Path(self.names[origin]).parent / way_to(path, origin.parent))

    def _name(self, path: Path, route: str) -> str:
        """What messages call a file: where it can, a path that leads there from where the user is."""
        name = os.path.normpath(route)
        if _bundled(path) and not _bundled(self.home):
            name = str(_SHELF_NAME / path.relative_to(bundled_games.folder()))
        elif self.confined or _real(self.home / name) != path:
            name = way_to(path, self.home)
        name = Path(name).as_posix()
        while name in self.texts and self.workbooks.get(name) != path:
            name = f"bundled/{name}" if _bundled(path) else f"./{name}"
        return name

    def _text(self, path: Path, name: str) -> str:
        unsaved = self.unsaved.get(path, self.overlay.get(name))
        return read_text(path, name) if unsaved is None else unsaved


def _is_game(name: str, text: str) -> bool:
    header = parse(name, text)[0].header
    return isinstance(header, ast.Game)


def _bundled(path: Path) -> bool:
    return path.is_relative_to(bundled_games.folder())


def _real(path: Path) -> Path:
    try:
        return Path(os.path.realpath(path))
    except ValueError:
        raise Unreadable(f"{path.name!r} cannot be the name of a file") from None


def _entries(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
