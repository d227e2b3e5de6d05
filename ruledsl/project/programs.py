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

_Key = tuple[tuple[tuple[str, str], ...], str]

_lock = threading.Lock()
_recent: dict[_Key, Program] = {}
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
        # Short programs are soon compiled again, so a run of many must not push out the long ones.
        _trim([each for each, kept in _recent.items() if _size(kept) < 2 * _OVERHEAD], ROOM // 4)
        _trim(list(_recent), ROOM)
    return program


def _trim(keys: list[_Key], room: int) -> None:
    taken = sum(_size(_recent[key]) for key in keys)
    for key in keys:
        if taken <= room:
            return
        taken -= _size(_recent.pop(key))


def _size(program: Program) -> int:
    return _OVERHEAD + len(program.code) + len(program.initial) // 8
