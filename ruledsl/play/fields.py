"""Checks the type of a value in JSON that came from outside: a record, or a request to the sandbox."""

from __future__ import annotations

from typing import TypeVar

from ruledsl.diagnostics import RuledslError

_T = TypeVar("_T")
_WORDS: dict[type, str] = {
    int: "a whole number",
    str: "text",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


class Malformed(RuledslError):
    """The JSON lacks something, or has it in the wrong form."""


def checked(value: object, kind: type[_T], what: str) -> _T:
    if type(value) is not kind:
        raise Malformed(f"{what} should be {_WORDS[kind]}")
    return value
