"""The `say` lines that tell of a secret. They are no leaks, but only the designer knows if they are meant."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ruledsl.diagnostics import listed
from ruledsl.project.game import Game

_NAMED = 3


class Saying(NamedTuple):
    file: str
    line: int
    secret: str


def sayings(game: Game) -> tuple[Saying, ...]:
    """One for each line. Those of the last variant come first, as they are the likeliest to be news."""
    spans = ((each.site.span, each.secret) for each in game.program.messages if each.secret)
    found = {(span.file, span.line): Saying(span.file, span.line, secret) for span, secret in spans}
    return tuple(sorted(found.values(), key=lambda each: (each.file != game.sources.stack[-1], each)))


def worded(found: Sequence[Saying]) -> str:
    names = [f"{each.secret} ({each.file}:{each.line})" for each in found[:_NAMED]]
    more = [f"{len(found) - _NAMED} more"] * (len(found) > _NAMED)
    return f"a 'say' tells of {listed([*names, *more], 'and')}"
