"""The files of a seat's page and the host's. They lie among the sandbox's, none of which is served."""

from __future__ import annotations

import posixpath
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

HOST_PAGE = "host.html"
_SEAT_PAGE = "seat.html"
_STATIC = Path(__file__).parent.with_name("static")
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_NEEDS = {
    ".html": re.compile(r'(?:href|src)="([\w/.-]+)"'),
    ".js": re.compile(r'^(?:import|\} from) [^"\n]*"(\.[\w/.-]+)";', re.MULTILINE),
}


class File(NamedTuple):
    content: bytes
    type: str


@cache
def files() -> dict[str, File]:
    """By path: the two pages, and whatever they load."""
    found: dict[str, File] = {}
    waiting = [_SEAT_PAGE, HOST_PAGE]
    while waiting:
        name = waiting.pop()
        if f"/{name}" not in found:
            path = _STATIC / name
            found[f"/{name}"] = file = File(path.read_bytes(), _TYPES[path.suffix])
            needed = _NEEDS[path.suffix].findall(file.content.decode()) if path.suffix in _NEEDS else ()
            waiting += (posixpath.normpath(posixpath.join(posixpath.dirname(name), it)) for it in needed)
    return {"/": found[f"/{_SEAT_PAGE}"], **found}
