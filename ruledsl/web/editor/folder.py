"""The served folder, and the one place where a name from the page becomes a path.

The page knows a file by its id: its path within the folder, or `bundled:` and its path among the
bundled games.
"""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from attrs import frozen

from ruledsl.diagnostics import RuledslError
from ruledsl.play.records import FORMAT
from ruledsl.project import bundled_games
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.files import read_text
from ruledsl.project.loading import SPREADSHEETS
from ruledsl.web.editor.headers import title_and_base

BUNDLED = "bundled:"
TEXTS = (SUFFIX, *SPREADSHEETS)
RECORDS = (".json",)
BOTS = (".bot",)

_DEPTH = 3
_ENTRIES = 5_000
"""Names looked at in a listing, so that serving a whole home folder stays quick."""
_LISTED = 300


@frozen
class Entry:
    id: str
    title: str
    base: str | None
    """For a variant, the name of the first thing that it builds on, which is empty if it names none."""

    @cached_property
    def stem(self) -> str:
        return stem(self.id)

    @cached_property
    def shelf(self) -> str:
        """The name of the folder that it is in."""
        return PurePosixPath(self.id.removeprefix(BUNDLED)).parent.name


def stem(file: str) -> str:
    return PurePosixPath(file.removeprefix(BUNDLED)).stem


def stamp(path: Path) -> object:
    """A value that changes when the file does."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self._entries: dict[Path, tuple[object, Entry]] = {}
        self._listing: list[Entry] = []

    def path(self, file: str, suffixes: tuple[str, ...] = TEXTS) -> Path:
        """The real path, after links are followed. It need not exist."""
        home = bundled_games.folder() if file.startswith(BUNDLED) else self.root
        try:
            path = Path(os.path.realpath(home / file.removeprefix(BUNDLED)))
            os.fsencode(path)
        except (ValueError, OSError):
            raise RuledslError(f"{file!r} cannot be the name of a file") from None
        if not path.is_relative_to(home):
            raise RuledslError(f"{file} is outside the folder that the sandbox serves")
        if path.suffix.lower() not in suffixes:
            raise RuledslError(f"{file} is not a {suffixes[0]} file")
        return path

    def writable(self, file: str, suffixes: tuple[str, ...] = TEXTS) -> Path:
        path = self.path(file, suffixes)
        if path.is_relative_to(bundled_games.folder()):
            raise RuledslError(
                f"{file} is among the bundled games, which are never changed. Serve another folder."
            )
        if any(part.startswith(".") for part in path.relative_to(self.root).parts):
            raise RuledslError(f"{file} would be hidden. Choose a name that does not start with a dot.")
        return path

    def id(self, path: Path) -> str:
        if path.is_relative_to(bundled_games.folder()):
            return BUNDLED + path.relative_to(bundled_games.folder()).as_posix()
        if not path.is_relative_to(self.root):
            raise RuledslError(f"{path.name} is outside the folder that the sandbox serves")
        return path.relative_to(self.root).as_posix()

    def rule_files(self) -> list[Entry]:
        """The folder's own, and then the bundled ones."""
        paths = dict.fromkeys([*_walk(self.root, SUFFIX), *_walk(bundled_games.folder(), SUFFIX)])
        self._listing = [self._listed(path) for path in paths]
        return self._listing

    def copies(self, game: str) -> dict[str, str]:
        """For each bundled variant of a game, the folder's own of that name, as of the last listing."""
        if not any(each.base is not None and not each.id.startswith(BUNDLED) for each in self._listing):
            return {}
        own = {each.stem: each.id for each in variants_of(game, self._listing)}
        return {
            each.id: own[each.stem]
            for each in self._listing
            if each.id.startswith(BUNDLED)
            and each.shelf == stem(game)
            and own.get(each.stem, each.id) != each.id
        }

    def _listed(self, path: Path) -> Entry:
        """The page asks for the listing again and again, so only a changed file is read."""
        now = stamp(path)
        if path not in self._entries or self._entries[path][0] != now:
            self._entries[path] = now, self.entry(path)
        return self._entries[path][1]

    def entry(self, path: Path, text: str | None = None) -> Entry:
        """Only the first line is parsed. A file that cannot be read is listed, and says why when opened."""
        try:
            text = read_text(path, path.name) if text is None else text
        except RuledslError:
            text = ""
        games = (
            place / f"{path.parent.name}{SUFFIX}" for place in (path.parent.parent, bundled_games.folder())
        )
        among_variants = path.parent != self.root and any(map(os.path.exists, games))
        title, base = title_and_base(path.name, text, among_variants=among_variants)
        return Entry(self.id(path), path.stem if title is None else title, base and stem(base))

    def bot_files(self) -> list[str]:
        return [self.id(path) for path in _walk(self.root, BOTS[0])]

    def records(self) -> list[str]:
        return [self.id(path) for path in _walk(self.root, RECORDS[0]) if _is_record(path)]


def variants_of(game: str, entries: list[Entry]) -> list[Entry]:
    """Those that build on the game, at any remove. The folder's own hide bundled ones of the same name."""
    family: dict[str, Entry] = {}
    name, games = stem(game), {entry.stem for entry in entries if entry.base is None}
    variants = [entry for entry in entries if entry.base is not None]
    for _ in variants:
        known = len(family)
        for entry in variants:
            through = entry.base in family and not entry.id.startswith(BUNDLED) and entry.shelf not in games
            if entry.shelf == name or through or entry.base == name:
                hidden = entry.stem in family and not family[entry.stem].id.startswith(BUNDLED)
                family |= {} if hidden else {entry.stem: entry}
        if len(family) == known:
            break
    return sorted(family.values(), key=lambda entry: entry.stem)


def strays(entries: list[Entry]) -> list[Entry]:
    """The folder's variants that belong to no game, as when the name after `of` is misspelt."""
    variants = [entry for entry in entries if entry.base is not None and not entry.id.startswith(BUNDLED)]
    if not variants:
        return []
    games = (entry.id for entry in entries if entry.base is None)
    housed = {variant.stem for game in games for variant in variants_of(game, entries)}
    return [variant for variant in variants if variant.stem not in housed]


def _walk(top: Path, suffix: str) -> list[Path]:
    found = (
        Path(os.path.realpath(entry.path))
        for entry in islice(_files(top), _ENTRIES)
        if entry.name.lower().endswith(suffix)
    )
    inside = (path for path in found if path.is_relative_to(top) and path.suffix.lower() == suffix)
    return sorted(islice((path for path in inside if path.is_file() and str(path).isprintable()), _LISTED))


def _files(top: Path) -> Iterator[os.DirEntry[str]]:
    """Nearest first, and never through a link to a folder."""
    waiting = deque([(str(top), 0)])
    while waiting:
        place, depth = waiting.popleft()
        try:
            with os.scandir(place) as listing:
                entries = [entry for entry in islice(listing, _ENTRIES) if not entry.name.startswith(".")]
        except OSError:
            continue
        yield from entries
        if depth < _DEPTH:
            waiting += ((entry.path, depth + 1) for entry in entries if entry.is_dir(follow_symlinks=False))


def _is_record(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return FORMAT.encode() in file.read(200)
    except OSError:
        return False
