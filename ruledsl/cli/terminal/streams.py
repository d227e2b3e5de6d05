"""Makes the standard streams behave alike on every system, so that no output is lost without a word."""

from __future__ import annotations

import contextlib
import functools
import io
import os
import sys
from typing import TextIO

_STANDARD_OUTPUTS = (-11, -12)
_ESCAPE_CODES = 4
"""Windows' numbers for stdout and stderr, and its ENABLE_VIRTUAL_TERMINAL_PROCESSING."""


def prepare() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            with contextlib.suppress(ValueError):
                setattr(sys, name, _prepared(stream))


def _prepared(stream: io.TextIOWrapper) -> TextIO:
    # A file or a pipe can hold every letter. A terminal that lacks one shows a question mark.
    whole = not (stream.isatty() or os.environ.get("PYTHONIOENCODING"))
    stream.reconfigure(encoding="utf-8" if whole else None, errors="replace")
    if stream is sys.__stdout__ and isinstance(stream.buffer, io.RawIOBase) and not stream.isatty():
        # Unbuffered text takes no notice when the system accepts only a part of it, as on a full disk.
        return open(stream.fileno(), "w", 1, stream.encoding, "replace", closefd=False)
    return stream


@functools.cache
def escapes_work() -> bool:
    """Whether the terminal obeys escape codes. Windows' classic console does so only once it is asked to."""
    if sys.platform == "win32":
        import ctypes
        from ctypes import wintypes

        kernel, mode = ctypes.WinDLL("kernel32"), wintypes.DWORD()
        kernel.GetStdHandle.restype = wintypes.HANDLE
        handles = (wintypes.HANDLE(kernel.GetStdHandle(each)) for each in _STANDARD_OUTPUTS)
        return all(
            kernel.SetConsoleMode(handle, mode.value | _ESCAPE_CODES)
            for handle in handles
            if kernel.GetConsoleMode(handle, ctypes.byref(mode))
        )
    return True


def is_capable(stream: TextIO) -> bool:
    """Whether it is a terminal that can show colours and be wiped."""
    return stream.isatty() and os.environ.get("TERM") != "dumb" and escapes_work()
