"""Reading text as people save it, and writing files so that nothing is lost."""

from __future__ import annotations

import codecs
import contextlib
import os
import re
import stat
from pathlib import Path

from ruledsl import limits
from ruledsl.diagnostics import RuledslError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "an Excel, Word or OpenDocument file (or another zip archive)",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich text (RTF) document",
    b"\x1f\x8b": "a compressed file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_STRAY_BYTE = re.compile(r"[\udc80-\udcff]")
_HOW_TO_SAVE = "Save it as plain text, or a spreadsheet as CSV. A workbook's name must end in .xlsx or .ods."


class Unreadable(RuledslError):
    """A file that cannot be found or read."""

    def __init__(self, message: str, hint: str = "") -> None:
        self.message, self.hint = message, hint
        super().__init__(message, hint)

    def __str__(self) -> str:
        return f"{self.message}. {self.hint}" if self.hint else self.message


def read_text(path: Path, name: str, limit: int = limits.FILE_BYTES) -> str:
    """The text of a regular file of at most `limit` bytes. Messages call it `name`."""
    data = _start_of(path, name, limit + 1)
    _refuse_known_formats(data, name)
    return decode(_within(limit, data, name), name)


def read_start(path: Path, name: str, size: int) -> str:
    """The text of the first bytes of a file of any size."""
    return decode(_start_of(path, name, size), name)


def read_bytes(path: Path, name: str, limit: int) -> bytes:
    return _within(limit, _start_of(path, name, limit + 1), name)


def _start_of(path: Path, name: str, size: int) -> bytes:
    try:
        # Looked at before it is opened, because opening a pipe or a device can wait for ever.
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise Unreadable(f"{name} is a folder, not a file")
        if not stat.S_ISREG(mode):
            raise Unreadable(f"{name} is a pipe or a device, not a file")
        with path.open("rb") as file:
            return file.read(size)
    except (OSError, ValueError) as error:
        raise Unreadable(f"{name} cannot be read: {reason(error)}") from None


def _within(limit: int, data: bytes, name: str) -> bytes:
    if len(data) > limit:
        raise Unreadable(f"{name} is too large: the limit is {limit:,} bytes")
    return data


def decode(data: bytes, name: str) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte order mark; failing those, Windows-1252."""
    _refuse_known_formats(data, name)
    marked = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    if marked is not None:
        try:
            text = data.decode(marked)
        except UnicodeDecodeError:
            raise Unreadable(f"{name} starts as {marked.upper()} text, but is damaged or cut off") from None
    else:
        text = (_wide(data) if b"\0" in data else None) or _narrow(data)
    # A few stray control characters are left for the parser, which can point at them.
    if len(_CONTROLS.findall(text)) * 20 > len(text):
        raise Unreadable(f"{name} holds binary data, not text", _HOW_TO_SAVE)
    return text.lstrip("\ufeff")


def encode_like(data: bytes, old: str, new: str, name: str) -> bytes:
    """A new text in the encoding, and with any byte order mark, that made `data` of the old one."""
    for encoding in ("utf-8", "cp1252", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        for mark in ("", "\ufeff"):
            with contextlib.suppress(UnicodeEncodeError):
                if (mark + old).encode(encoding) == data:
                    return (mark + new).encode(encoding)
    raise Unreadable(f"{name} mixes two encodings", "Save it as UTF-8 first.")


def write_atomically(path: str | os.PathLike[str], content: str | bytes, *, overwrite: bool = True) -> None:
    """Writes the whole file or nothing. Text is written as UTF-8, with its line ends as they are."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".ruledsl-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            # Claims the name in one step, so that two writers cannot both think that it is free.
            target.open("xb").close()
        elif target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    except FileExistsError:
        raise RuledslError(f"{path} already exists, and is left as it is") from None
    except (OSError, ValueError) as error:
        raise RuledslError(f"{path} cannot be written: {reason(error)}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuses, before any long work, a place where `write_atomically` would fail."""
    try:
        target = Path(os.path.realpath(path))
        if target.is_dir():
            problem = "it is a folder"
        elif target.exists() and not target.is_file():
            problem = "it is a pipe or a device"
        elif not target.parent.is_dir():
            problem = f"there is no folder {Path(path).parent}"
        elif not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
            problem = "permission denied"
        else:
            return
    except (OSError, ValueError) as error:
        problem = reason(error)
    raise RuledslError(f"{path} cannot be written: {problem}")


def way_to(path: str | os.PathLike[str], start: str | os.PathLike[str]) -> str:
    """The path from a folder, with forward slashes. To another drive there is only the absolute one."""
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:
        return Path(os.path.abspath(path)).as_posix()


def reason(error: Exception) -> str:
    """Why the system refused, without its error number."""
    text = str(getattr(error, "strerror", None) or error)
    return text[:1].lower() + text[1:]


def _refuse_known_formats(data: bytes, name: str) -> None:
    for start, what in _NOT_TEXT.items():
        if data.startswith(start):
            raise Unreadable(f"{name} is {what}, not text", _HOW_TO_SAVE)


def _wide(data: bytes) -> str | None:
    """Without a byte order mark, the decoding that gives the most ASCII characters is taken as right."""
    best, most = None, 0
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        with contextlib.suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            plain = len(text.encode("ascii", "ignore").replace(b"\0", b""))
            if "\0" not in text and plain > most and plain * 10 > len(text):
                best, most = text, plain
    return best


def _narrow(data: bytes) -> str:
    """Byte by byte, since a line pasted from an old program leaves the rest of a file in UTF-8."""
    text = data.decode("utf-8", "surrogateescape")
    return _STRAY_BYTE.sub(lambda stray: bytes([ord(stray[0]) - 0xDC00]).decode("cp1252", "replace"), text)
