"""`@tree_node` makes an immutable attrs class that is compared by identity, and is built when first used.

attrs takes about half a millisecond to write a class's methods. The two trees have hundreds of classes, of
which one game needs few, and every command would otherwise wait for them all.
"""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

from attrs import frozen

__all__ = ["tree_node"]

_BUILDING = threading.RLock()


class _Deferred:
    """Stands in for an attribute that attrs will write, and builds the class when it is asked for."""

    def __init__(self, kind: type, name: str) -> None:
        self.kind, self.name = kind, name

    def __get__(self, instance: object, owner: type) -> Any:
        with _BUILDING:
            if vars(self.kind)[self.name] is self:
                # Without slots, attrs completes the class in place. With them it would make a new one.
                frozen(self.kind, slots=False, init=True, eq=False, repr=False, match_args=False)
        return getattr(owner if instance is None else instance, self.name)


if TYPE_CHECKING:
    # Type checkers know what attrs makes of a class only under attrs' own names.
    from attrs import frozen as tree_node
else:

    def tree_node(kind):
        for name in ("__init__", "__attrs_attrs__"):
            setattr(kind, name, _Deferred(kind, name))
        return kind
