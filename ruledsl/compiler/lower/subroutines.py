"""Code that is written once, after the rest, and called. It also works out how much stack the calls need."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence

from ruledsl import limits
from ruledsl.compiler.layout.graphs import components, is_circle
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.emitter import Emitter, Label
from ruledsl.machine.instructions import Call, Expr, Load, Return

Writer = Callable[[tuple[Load, ...]], Sequence[Expr]]
"""Writes a subroutine, given the slots of its arguments. It returns what the subroutine does."""

_TOO_DEEP = "rules set one another off too deeply"
_NEW_STRETCH = Label(-1, 0)


class Subroutines:
    def __init__(self, e: Emitter, stack: range, reentrant: int) -> None:
        """`reentrant` is the number of rules by which a call can come round to itself."""
        self._e, self._stack, self._reentrant = e, stack, reentrant
        self.in_a_leaf = False
        self._entries: dict[Hashable, Label] = {}
        self._waiting: deque[Callable[[], None]] = deque()
        self._writing: Label | None = None
        self._counted: set[Label | None] = set()
        self._frames: dict[Label | None, dict[Label | None, int]] = defaultdict(dict)
        """For each caller and callee, the most slots that such a call pushes."""

    def call(
        self,
        key: Hashable,
        arguments: Sequence[Expr],
        results: Sequence[Load],
        write: Writer,
        *,
        leaf: bool = False,
        counted: bool = False,
    ) -> None:
        """Calls the subroutine that `key` stands for. The first call's `write` is used to write it.

        A `leaf` makes no calls of its own. No more than `ABILITY_DEPTH` that are `counted` may run at once.
        """
        e = self._e
        if key not in self._entries:
            entry, site, free = e.label(e.first_local), e.site, e.free
            self._entries[key] = entry

            def write_later() -> None:
                e.site, e.free, self.in_a_leaf = site, free, leaf
                self._write(entry, len(arguments), write)
                e.free = self.in_a_leaf = False

            self._waiting.append(write_later)
        callee, size = self._entries[key], e.top - e.first_local
        self._counted.update([callee] if counted else ())
        frames = self._frames[self._writing]
        frames[callee] = max(frames.get(callee, 0), size + 1)
        hidden = tuple(dict.fromkeys(local for local, _ in e.hidden))
        slots = tuple(result.slot for result in results)
        e.emit(Call(callee.id, size, tuple(arguments), slots, e.fault("endless", _TOO_DEEP), hidden))

    def write_waiting(self) -> None:
        """Call this where play cannot run on into what is written next."""
        while self._waiting:
            self._waiting.popleft()()
        self._writing = None

    def _write(self, entry: Label, arguments: int, write: Writer) -> None:
        e, self._writing = self._e, entry
        e.place(entry)
        e.top, e.hidden = e.first_local, []
        with e.charged():
            if self._reentrant and not self.in_a_leaf:
                # The stack has room beyond this, so that no engine fails in a call that another would skip.
                e.require(x.op("<=", Load(self._stack.start), limits.STACK_SLOTS), "endless", _TOO_DEEP)
            results = write(tuple(e.local() for _ in range(arguments)))
        e.emit(Return(entry.id, e.top - e.first_local, tuple(results)))
        e.top, e.hidden = e.first_local, []

    def slots_needed(self) -> int:
        """The size of a stack that no play can overflow, with the slot that counts what is in use."""
        if not self._frames:
            return 0
        # A counted call starts a new stretch of the stack, and there can be only so many of those.
        graph: dict[Label | None, dict[Label | None, int]] = {caller: {} for caller in self._frames}
        for caller, frames in self._frames.items():
            for callee, size in frames.items():
                key = _NEW_STRETCH if callee in self._counted else callee
                graph[caller][key] = max(graph[caller].get(key, 0), size)
        onward: set[Label | None] = {_NEW_STRETCH}
        for component in components(graph):
            if any(callee in onward for each in component for callee in graph.get(each, {})):
                onward.update(component)
        # Every stretch but the last ends in a counted call, and so takes none of the ways that lead to none.
        ways = {caller: {to: size for to, size in graph[caller].items() if to in onward} for caller in graph}
        needs, between = self._needs(graph), self._needs(ways)
        need = needs[None]
        if self._counted:
            need += (limits.ABILITY_DEPTH - 1) * max(between.get(each, 0) for each in self._counted)
            need += max(needs.get(each, 0) for each in self._counted)
        largest = max(size for frames in graph.values() for size in frames.values())
        return 1 + (min(need, limits.STACK_SLOTS + largest) if self._reentrant else need)

    def _needs(self, graph: Mapping[Label | None, Mapping[Label | None, int]]) -> dict[Label | None, int]:
        """For each subroutine, the most slots that the calls below it push."""
        needs: dict[Label | None, int] = {}
        for component in components(graph):
            calls = [
                (size, needs.get(callee, 0))
                for each in component
                for callee, size in graph.get(each, {}).items()
            ]
            need = max((size + below for size, below in calls), default=0)
            if is_circle(graph, component):  # Each time round it, one more rule is running.
                need += (self._reentrant + 1) * sum(max(graph[each].values()) for each in component)
            needs.update(dict.fromkeys(component, need))
        return needs
