"""The texts that the client has open, and places in them as the client knows them."""

from __future__ import annotations

from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ruledsl.diagnostics import RuledslError, Span
from ruledsl.ide.project import Project, real
from ruledsl.ide.study import Study
from ruledsl.ide.text import Edit
from ruledsl.lsp.positions import Positions
from ruledsl.project.files import read_text


class Documents:
    """As they stand at one moment, so that work on another thread sees no later change."""

    def __init__(self, server: LanguageServer) -> None:
        workspace = server.workspace
        encoding = workspace.position_encoding or "utf-16"
        self._encoding = str(getattr(encoding, "value", encoding))
        opened = {path_of(each.uri): each for each in workspace.text_documents.values()}
        self.uris = {path: each.uri for path, each in opened.items()}
        self.versions = {path: each.version for path, each in opened.items()}
        roots = [each.uri for each in workspace.folders.values()] or [workspace.root_uri]
        self.project = Project(
            {path: each.source for path, each in opened.items()},
            [real(folder) for uri in roots if uri and (folder := to_fs_path(uri))],
        )
        self._positions: dict[Path, Positions] = {}

    def uri(self, path: Path) -> str:
        """An open file keeps the client's own spelling, which may lead through a link."""
        return self.uris.get(path) or path.as_uri()

    def text(self, path: Path) -> str:
        unsaved = self.project.unsaved.get(path)
        return read_text(path, path.name) if unsaved is None else unsaved

    def positions(self, path: Path) -> Positions:
        if path not in self._positions:
            self._positions[path] = Positions(self.text(path), self._encoding)
        return self._positions[path]

    def at(self, uri: str, position: types.Position) -> tuple[Study, str, int]:
        path = path_of(uri)
        return *self.project.study(path), self.positions(path).offset(position)

    def location(self, study: Study, span: Span) -> types.Location:
        """A workbook is no text, so a place in one is just the file."""
        path = study.found.paths[span.file]
        try:
            found = self.positions(path).range(*study.text(span.file).range(span))
        except RuledslError:
            found = types.Range(types.Position(0, 0), types.Position(0, 0))
        return types.Location(self.uri(path), found)

    def edits(self, path: Path, edits: list[Edit]) -> list[types.TextEdit]:
        return [types.TextEdit(self.positions(path).range(each.start, each.end), each.text) for each in edits]


def path_of(uri: str) -> Path:
    """A text that has never been saved is taken to be in the current folder."""
    on_disk = to_fs_path(uri) if uri.startswith("file:") else None
    return real(on_disk or "".join(each if each.isalnum() else "-" for each in uri) + ".rules")
