"""What must be copied along when a file is saved under another id, so that the rules go on using it."""

from __future__ import annotations

import itertools
import os
import posixpath
from collections.abc import Mapping

from ruledsl.compiler.sources import references
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.files import read_bytes
from ruledsl.project.loading import Found
from ruledsl.project.workbooks import WORKBOOKS
from ruledsl.web.editor.drafts import normalize_newlines, own_name, write_new
from ruledsl.web.editor.editor import Editor
from ruledsl.web.editor.folder import BUNDLED, TEXTS, stem


def written_base(file: str) -> str:
    """As it is written after `of`."""
    return stem(file) if stem(file).isidentifier() else f'"{stem(file)}"'


def is_rules(file: str) -> bool:
    return file.lower().endswith(SUFFIX)


def copy_along(editor: Editor, file: str, target: str) -> dict[str, str]:
    """`file` has just been saved as `target`. Gives the copies that take another file's place.

    Nothing is overwritten, and no original is changed.
    """
    found = editor.book.found
    if found is None or file not in editor.book.files.values():
        return {}
    copier = _Copier(editor, found)
    if is_rules(file):
        copier.sheets(file, target)
        if stem(file) != stem(target):
            copier.dependants(file, target)
    elif target == own_name(file):
        copier.readers(file)
    return copier.copies


class _Copier:
    def __init__(self, editor: Editor, found: Found) -> None:
        self.editor, self.found, self.files = editor, found, editor.book.files
        self.names = {file: name for name, file in self.files.items()}
        self.copies: dict[str, str] = {}

    def _uses(self, file: str) -> list[str]:
        return [self.files[name] for name in self.found.sources.links.get(self.names[file], {}).values()]

    def _is_free(self, file: str) -> bool:
        path = self.editor.folder.writable(file, (*TEXTS, *WORKBOOKS))
        return not os.path.lexists(path) and file not in self.editor.drafts.files

    def sheets(self, file: str, copy: str) -> None:
        """A spreadsheet is found from the folder of the file that names it."""
        folder = self.editor.folder
        for sheet in (each for each in self._uses(file) if not is_rules(each)):
            path = self.found.paths[self.names[sheet]]
            beside = path.relative_to(self.found.paths[self.names[file]].parent).as_posix()
            new = posixpath.join(posixpath.dirname(copy), beside)
            if not self._is_free(new):
                continue
            if path.suffix.lower() in WORKBOOKS:
                write_new(folder.writable(new, WORKBOOKS), read_bytes(path, beside, path.stat().st_size))
            else:
                self.editor.drafts.save(sheet, new, None)
                self.copies[sheet] = new

    def readers(self, sheet: str) -> None:
        """A bundled file reads the bundled spreadsheet, so only its copy can read the spreadsheet's."""
        for reader in (each for each in self.names if each.startswith(BUNDLED) and sheet in self._uses(each)):
            if self._is_free(own_name(reader)):
                self.editor.drafts.save(reader, own_name(reader), None)
                self.copies[reader] = own_name(reader)
                self.sheets(reader, own_name(reader))

    def dependants(self, file: str, target: str) -> None:
        """The variants in use that build on the file name it, so the new file gets copies that name it."""
        is_game = file == self.editor.selection.game
        home = posixpath.join(posixpath.dirname(target), stem(target) if is_game else "")
        moved = {file: target}
        while waiting := [
            each for each in self.names if each not in moved and moved.keys() & set(self._uses(each))
        ]:
            for variant in waiting:
                numbers = itertools.count(1 if is_game else 2)
                names = (posixpath.join(home, stem(variant) + f"_{n}" * (n > 1) + SUFFIX) for n in numbers)
                moved[variant] = next(filter(self._is_free, names))
        for variant, copy in list(moved.items())[1:]:
            write_new(self.editor.folder.writable(copy), self._rebased(variant, moved))
            self.copies[variant] = copy
            self.sheets(variant, copy)

    def _rebased(self, variant: str, moved: Mapping[str, str]) -> str:
        name = self.names[variant]
        text, links = normalize_newlines(self.found.sources.texts[name]), self.found.sources.links[name]
        lines = text.split("\n")
        for base in reversed([each for each in references(name, text) if not each.spreadsheet]):
            if new := moved.get(self.files.get(links.get(base.text, ""), "")):
                span, line = base.span, lines[base.span.line - 1]
                lines[span.line - 1] = line[: span.column - 1] + written_base(new) + line[span.end - 1 :]
        return "\n".join(lines)
