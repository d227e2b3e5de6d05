"""The served folder, and the one place where a name from the page becomes a path.

The page knows a file by its id: its path within the folder, or `bundled:` and its path among the
bundled games.
"""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from attrs import frozen

from ruledsl.diagnostics import RuledslError
from ruledsl.play.records import FORMAT
from ruledsl.project import bundled_games
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.files import read_text
from ruledsl.project.loading import SPREADSHEETS
from ruledsl.syntax import ast
from ruledsl.syntax.parser import parse

BUNDLED = "bundled:"
TEXTS = (SUFFIX, *SPREADSHEETS)
RECORDS = (".json",)
BOTS = (".bot",)

_DEPTH = 3
_ENTRIES = 5_000
"""Names looked at in a listing, so that serving a whole home folder stays quick."""
_LISTED = 300
_HEADER = re.compile(r"^[ \t]*(game|variant)\b.*", re.IGNORECASE | re.MULTILINE)


@frozen
class Entry:
    id: str
    title: str
    base: str | None
    """For a variant, the name of the first thing that it builds on."""

    @property
    def stem(self) -> str:
        return stem(self.id)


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
        return [self._listed(path) for path in paths]

    def _listed(self, path: Path) -> Entry:
        """The page asks for the listing again and again, so only a changed file is read."""
        now = stamp(path)
        if path not in self._entries or self._entries[path][0] != now:
            self._entries[path] = now, self.entry(path)
        return self._entries[path][1]

    def entry(self, path: Path, text: str | None = None) -> Entry:
        """Only the first line is parsed. A file that cannot be read is listed, and says why when opened."""
        try:
            line = _HEADER.search(read_text(path, path.name) if text is None else text)
        except RuledslError:
            line = None
        header = parse(path.name, line[0].strip())[0].header if line else None
        if header is None:
            return Entry(self.id(path), path.stem, None)
        base = stem(header.bases[0].text) if isinstance(header, ast.Variant) else None
        return Entry(self.id(path), header.title.text, base)

    def bot_files(self) -> list[str]:
        return [self.id(path) for path in _walk(self.root, BOTS[0])]

    def records(self) -> list[str]:
        return [self.id(path) for path in _walk(self.root, RECORDS[0]) if _is_record(path)]


def variants_of(game: str, entries: list[Entry]) -> list[Entry]:
    """Those that build on the game, at any remove. The folder's own hide bundled ones of the same name."""
    family: dict[str, Entry] = {}
    for _ in range(len(entries)):
        known = len(family)
        for entry in entries:
            beside = PurePosixPath(entry.id.removeprefix(BUNDLED)).parent.name == stem(game)
            through = entry.base in family and not entry.id.startswith(BUNDLED)
            if entry.base is not None and (beside or through or entry.base == stem(game)):
                hidden = entry.stem in family and not family[entry.stem].id.startswith(BUNDLED)
                family |= {} if hidden else {entry.stem: entry}
        if len(family) == known:
            break
    return sorted(family.values(), key=lambda entry: entry.stem)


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
