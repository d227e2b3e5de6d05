"""How the names in a game are shown."""

from __future__ import annotations

from functools import lru_cache

from attrs import evolve

from ruledsl.drawing.scene import Fact, Look
from ruledsl.machine.program import Program

_KEPT = 4096
"""A playtest draws the table for every seat after each move, and most of that asks the same things again."""


@lru_cache(maxsize=_KEPT)
def look(program: Program, *names: str) -> Look:
    """A colour and a symbol, each from the first of the names that has one."""
    looks = [program.looks.get(name, {}) for name in names]
    return Look(
        *(next((each[part] for each in looks if part in each), None) for part in ("colour", "symbol"))
    )


def spoken(name: str) -> str:
    return name.replace("_", " ")


def printed(program: Program, name: str) -> str:
    """A name as players read it: as it is in its spreadsheet, if it comes from one."""
    return spoken(program.as_printed(name))


@lru_cache(maxsize=_KEPT)
def worded_fact(program: Program, name: str, value: str) -> Fact:
    return Fact(
        printed(program, name), printed(program, value), look(program, name).symbol, look(program, value)
    )


@lru_cache(maxsize=_KEPT)
def field_fact(program: Program, name: str, value: str) -> Fact:
    return evolve(worded_fact(program, name, value), changes=False, minor=value == "none")
