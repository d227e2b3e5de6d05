"""A function with one case for each class of node, whose cases may live in many modules.

The grammar is recursive, so checking and lowering are too. Going through one of these lets a statement reach
the statements within it, and a value its groups, with no circle of imports.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_R = TypeVar("_R")
_F = TypeVar("_F", bound=Callable[..., Any])


class Dispatch(Generic[_R]):
    def __init__(self) -> None:
        self.cases: dict[type, Callable[..., _R]] = {}

    def case(self, *kinds: type) -> Callable[[_F], _F]:
        def register(function: _F) -> _F:
            self.cases.update(dict.fromkeys(kinds, function))
            return function

        return register

    def __call__(self, context: object, scope: object, node: object, *more: object) -> _R:
        return self.cases[type(node)](context, scope, node, *more)
