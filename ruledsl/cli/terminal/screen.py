"""Terminal control for hot-seat play: hidden typing and a private screen."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator

from ruledsl.cli.terminal import streams
from ruledsl.diagnostics import printable

_LONGEST_ANSWER = 10_000
_WIPE = "\x1b[H\x1b[2J"
_ALTERNATE_SCREEN = "\x1b[?1049h"
_MAIN_SCREEN = "\x1b[?1049l"


def interactive() -> bool:
    """False when a script does the typing or the reading."""
    return sys.stdin.isatty() and sys.stdout.isatty()


def can_hide() -> bool:
    return sys.stdin.isatty() and streams.is_capable(sys.stdout)


def read_line(prompt: str, *, secret: bool = False) -> str:
    """Raises EOFError at the end of input. It avoids `input`, whose history could recall a secret."""
    typed = sys.stdin.isatty()
    if secret and typed and sys.platform == "win32":
        import getpass

        return getpass.getpass(printable(prompt))
    with echo(on=not secret):
        sys.stdout.write(printable(prompt))
        sys.stdout.flush()
        line = sys.stdin.readline(_LONGEST_ANSWER)
    if not line:
        raise EOFError
    if secret or not typed:
        sys.stdout.write("\n" if secret else printable(line.strip()) + "\n")
    return line.strip().lstrip("\ufeff")


def flush_input() -> None:
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        with contextlib.suppress(termios.error):
            termios.tcflush(sys.stdin.fileno(), termios.TCIFLUSH)


def open_private() -> None:
    """Switches to the terminal's alternate screen, which keeps no scrollback."""
    _send(_ALTERNATE_SCREEN + _WIPE)


def close_private() -> None:
    # Wiped first, for terminals that have no alternate screen.
    _send(_WIPE + _MAIN_SCREEN)


def _send(codes: str) -> None:
    sys.stdout.write(codes)
    sys.stdout.flush()


@contextlib.contextmanager
def echo(*, on: bool) -> Iterator[None]:
    """Whether the terminal shows what is typed."""
    if sys.platform == "win32" or not sys.stdin.isatty():
        yield
        return
    import termios

    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    wanted = termios.tcgetattr(terminal)
    wanted[3] = wanted[3] | termios.ECHO if on else wanted[3] & ~termios.ECHO
    termios.tcsetattr(terminal, termios.TCSANOW, wanted)
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(terminal, termios.TCSANOW, before)
