"""What commands print, and their exit codes. Everything passes through here, so users' text stays text."""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TextIO

import click

from ruledsl.cli.terminal import streams
from ruledsl.diagnostics import Diagnostic, RuledslError, RulesError, printable

if TYPE_CHECKING:
    from rich.console import Console

    from ruledsl.machine.interpreter import Failure

RULES_FAILED = 1
CANNOT_START = 2
OWN_FAULT = 70
INTERRUPTED = 130
BROKEN_PIPE = 141

_WINDOWS = sys.platform == "win32"
_PLACED = re.compile(r".*?:\d+:\d+: ")


def say(text: str = "", **style: Any) -> None:
    """A line of the result, on stdout. `style` is for `click.style`, and counts only in a terminal."""
    _write(sys.stdout, text, style)


def note(text: str = "", **style: Any) -> None:
    """A message about the work, on stderr."""
    sys.stdout.flush()
    _write(sys.stderr, text, style)


def table(rows: Sequence[Sequence[str]], *, left: int = 1, headings: Collection[int] = (0,)) -> None:
    """Prints aligned columns. The first `left` are aligned left, and the rows in `headings` are bold.

    It does without `rich.table`, whose import was measured at 0.04 s: a tenth of a short `simulate`.
    """
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        cells = (
            cell.ljust(width) if column < left else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        say("   ".join(cells).rstrip(), bold=number in headings)


def emit_json(document: object) -> None:
    """ASCII only, so that it reads the same whatever the terminal's encoding."""
    sys.stdout.write(json.dumps(document, indent=2, allow_nan=False) + "\n")


def quoted(argument: str) -> str:
    """For a suggested command. Windows' shells take double quotes, which no file's name there can hold."""
    if not _WINDOWS:
        return shlex.quote(argument)
    return argument if re.fullmatch(r"[\w.:/\\+-]+", argument) else f'"{argument}"'


def stop(code: int) -> NoReturn:
    raise click.exceptions.Exit(code)


def console(*, stderr: bool = False) -> Console:
    """A rich console that takes no markup from text. Pass users' text through `printable` first."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def coloured(stream: TextIO) -> bool:
    return not os.environ.get("NO_COLOR") and streams.is_capable(stream)


def report(error: RuledslError, *, as_json: bool = False) -> None:
    """Tells why a command could not start. With --json, stdout still gets its one document."""
    diagnostics = error.diagnostics if isinstance(error, RulesError) else ()
    for diagnostic in diagnostics:
        show_diagnostic(diagnostic, sys.stderr)
    if not diagnostics:
        note(str(error) if _PLACED.match(str(error)) else f"error: {error}")
    if as_json:
        emit_json({"ok": False, "error": str(error), "diagnostics": list(map(diagnostic_json, diagnostics))})


def show_diagnostic(diagnostic: Diagnostic, stream: TextIO) -> None:
    colour = "red" if diagnostic.severity == "error" else "yellow"
    first, *rest = str(diagnostic).split("\n")
    _write(stream, first, {"fg": colour, "bold": True})
    for line in rest:
        _write(stream, line, {"fg": colour} if re.fullmatch(r" +\| +\^+", line) else {})
    _write(stream, "", {})


def diagnostic_json(diagnostic: Diagnostic) -> dict[str, object]:
    span = diagnostic.span
    return {
        "file": span.file,
        "line": span.line,
        "column": span.column,
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "hint": diagnostic.hint,
    }


def failure_json(failure: Failure) -> dict[str, object]:
    span = failure.site.span
    return {
        "kind": failure.kind,
        "name": failure.name,
        "message": failure.message,
        "file": span.file,
        "line": span.line,
        "column": span.column,
        "values": dict(failure.values),
    }


def _write(stream: TextIO, text: str, style: Mapping[str, Any]) -> None:
    text = printable(text)
    if style and text and coloured(stream):
        click.echo(click.style(text, **style), stream, color=True)
    else:
        stream.write(text + "\n")
