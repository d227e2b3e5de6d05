"""The programs that were compiled last. Going back to a variant, a table size or an earlier text is instant.

Native code, searchers and the like are kept by program, so they are found again too.
"""

from __future__ import annotations

import threading

from ruledsl.compiler.sources import Settings, Sources
from ruledsl.machine.program import Program

ROOM = 20_000
"""For so many instructions in all, which is a few hobby games and some 30 MB."""
_OVERHEAD = 500
"""What a program takes up however short it is, with its machine code, counted in instructions."""

_lock = threading.Lock()
_recent: dict[object, Program] = {}
"""The least recently used comes first."""


def program_of(sources: Sources, settings: Settings) -> Program:
    """As `compile_game`. Mistakes are not remembered."""
    from ruledsl.compiler.build import compile_game

    # By `repr`, since 1 equals True, and only one of them suits a parameter.
    key = tuple(sources.texts.items()), repr((sources.stack, sources.links, settings))
    with _lock:
        if key in _recent:
            _recent[key] = _recent.pop(key)
            return _recent[key]
    program = compile_game(sources, settings)
    with _lock:
        _recent[key] = program
        taken = sum(map(_size, _recent.values()))
        while taken > ROOM:
            taken -= _size(_recent.pop(next(iter(_recent))))
    return program


def _size(program: Program) -> int:
    return _OVERHEAD + len(program.code) + len(program.initial) // 8
