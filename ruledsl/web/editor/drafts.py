"""Text that has been typed and not yet saved, and saving it without losing anyone's work."""

from __future__ import annotations

import codecs
import contextlib
import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ruledsl import limits
from ruledsl.diagnostics import RuledslError
from ruledsl.project.files import read_text, reason, write_atomically
from ruledsl.web.editor.folder import BUNDLED, Folder
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.store import Store


def normalize_newlines(text: str) -> str:
    """Converts line ends to LF, which the editor uses."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def revision(text: str | None) -> str:
    """A hash of a text, by which the page and the server detect conflicting edits. Empty for no file."""
    return (
        ""
        if text is None
        else hashlib.sha256(normalize_newlines(text).encode("utf-8", "replace")).hexdigest()[:20]
    )


class Drafts:
    """Each draft remembers the revision on disk that it was typed over, as its `base`.

    The text of a file that vanishes while it is open becomes a draft, marked `rescued` until it is edited.
    """

    def __init__(self, folder: Folder, store: Store) -> None:
        self.folder, self.store = folder, store
        self._drafts: dict[str, dict[str, str]] = store.get("drafts") or {}

    @property
    def files(self) -> list[str]:
        return list(self._drafts)

    def overlay(self) -> dict[str, str]:
        """For the loader. A draft whose file has become a link to elsewhere is kept, but not used."""
        texts = {}
        for file, draft in self._drafts.items():
            try:
                texts[str(self.folder.path(file))] = draft["text"]
            except RuledslError:
                continue
        return texts

    def on_disk(self, file: str) -> str | None:
        path = self.folder.path(file)
        return read_text(path, file) if os.path.exists(path) else None

    def text(self, file: str) -> str:
        return (
            self._drafts[file]["text"]
            if file in self._drafts
            else normalize_newlines(self.on_disk(file) or "")
        )

    def is_missing(self, file: str) -> bool:
        try:
            return not os.path.exists(self.folder.path(file))
        except RuledslError:
            return False

    def rescue(self, texts: Mapping[str, str]) -> None:
        """Makes a draft of each text whose file is gone, and drops that draft if the file comes back."""
        gone = [file for file in texts if file not in self._drafts and self.is_missing(file)]
        back = [
            file for file, draft in self._drafts.items() if "rescued" in draft and not self.is_missing(file)
        ]
        for file in gone:
            self._drafts[file] = {
                "text": normalize_newlines(texts[file]),
                "base": revision(texts[file]),
                "rescued": "",
            }
        for file in back:
            del self._drafts[file]
        if gone or back:
            self.store.put("drafts", self._drafts)

    def follow_renames(self, arrivals: Sequence[str]) -> dict[str, str]:
        """A new file with the text that a missing one had is that file, renamed. Gives the new names."""
        lost = {draft["base"]: file for file, draft in self._drafts.items() if self.is_missing(file)}
        moved = {}
        for new in (each for each in arrivals if lost and each not in self._drafts):
            with contextlib.suppress(RuledslError):
                if old := lost.pop(revision(self.on_disk(new)), None):
                    moved[old], self._drafts[new] = new, self._drafts[old]
                    self.discard(old)
        return moved

    def describe(self, file: str, text: str) -> Json:
        draft = self._drafts.get(file)
        try:
            stale = draft is not None and draft["base"] != revision(self.on_disk(file))
        except RuledslError:
            stale = True
        return {
            "id": file,
            "text": normalize_newlines(text),
            "revision": revision(text),
            "unsaved": draft is not None,
            "base": draft["base"] if draft else revision(text),
            "changed_on_disk": stale,
            "missing": draft is not None and self.is_missing(file),
        }

    def edit(self, file: str, text: str, over: str) -> str:
        """`over` is the revision that the editor held before this text. Returns the new one."""
        if len(text.encode("utf-8", "replace")) > limits.FILE_BYTES:
            raise RuledslError(f"{file} is too large: the limit is {limits.FILE_BYTES:,} bytes")
        self.folder.path(file)
        draft, text = self._drafts.get(file), normalize_newlines(text)
        if draft is not None and revision(draft["text"]) not in (over, revision(text)):
            message = f"{file} has also been edited in another window."
            raise Conflict("window", message, revision=revision(draft["text"]), text=draft["text"])
        self._drafts[file] = {"text": text, "base": over if draft is None else draft["base"]}
        try:
            # With every change undone, there is nothing to keep against what is on disk now.
            there = self.on_disk(file)
            undone = draft is not None and there is not None and revision(text) == draft["base"]
            unchanged = undone or revision(text) == revision(there)
        except RuledslError:
            unchanged = False
        if unchanged:
            del self._drafts[file]
        self.store.put("drafts", self._drafts)
        return revision(text)

    def discard(self, file: str) -> None:
        self._drafts.pop(file, None)
        self.store.put("drafts", self._drafts)

    def save(self, file: str, target: str, over: str | None) -> None:
        """Writes `file` as `target`. To replace a text that has changed, give its revision as `over`."""
        path, text = self.folder.writable(target), self.text(file)
        there = self.on_disk(target)
        if target != file and target in self._drafts:
            raise Conflict("taken", f"{target} has unsaved changes of its own.")
        if there is not None and revision(there) not in (over, revision(text)):
            if target != file:
                raise Conflict("taken", f"There is already a file called {target}.")
            if revision(there) != self._drafts[file]["base"]:
                message = f"{file} has changed on disk since you began to edit it."
                raise Conflict("disk", message, revision=revision(there), text=normalize_newlines(there))
        if there is None or revision(there) != revision(text):
            text = text.replace("\n", "\r\n") if there and "\r\n" in there else text
            write_new(path, "\ufeff" * _has_mark(path) + text, replace=there is not None)
        self.discard(file)


def _has_mark(path: Path) -> bool:
    """Spreadsheet programs need the byte order mark to read a file as Unicode."""
    try:
        with path.open("rb") as file:
            return file.read(3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    except OSError:
        return False


def own_name(file: str) -> str:
    """Where a bundled file's copy goes."""
    return file.removeprefix(BUNDLED)


def write_new(path: Path, text: str | bytes, *, replace: bool = False) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RuledslError(f"the folder {path.parent.name} cannot be made: {reason(error)}") from None
    write_atomically(path, text, overwrite=replace)
