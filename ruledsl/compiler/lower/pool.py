"""The tables that instructions point into, and the expressions that need an entry in one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from attrs import field, frozen

from ruledsl.compiler.lower import exprs as x
from ruledsl.diagnostics import Span
from ruledsl.machine import instructions as code
from ruledsl.machine.instructions import Const, Expr, Narrowing, Style, Var
from ruledsl.machine.program import Counter, Fault, FaultKind, Message, Site

Piece = str | Expr | tuple[Expr, Style]
Wording = Sequence[Piece]
"""Words and values, in the order in which they are read."""

TOO_MUCH_WORK = "the rules do too much work between one decision or draw and the next"
_UNMETERED = 10_000
"""Steps that a fold may take at worst and still be charged so, in advance. A longer one charges each pass."""
_UNMETERED_SPARSE = 500
"""The same for a fold that skips most of its candidates, and for a function."""


@frozen
class Spreading(Narrowing):
    """Limits an index to the nodes that a flood reaches. `Pool.fold` makes a `Flood` of it."""

    graph: code.Graph = field(kw_only=True)
    origin: Expr = field(kw_only=True)
    open: Expr = field(kw_only=True)


def split_wording(wording: Wording) -> tuple[tuple[str, ...], tuple[tuple[Expr, Style], ...]]:
    parts, values = [""], []
    for piece in wording:
        if isinstance(piece, str):
            parts[-1] += piece
        else:
            values.append(piece if isinstance(piece, tuple) else (piece, Style()))
            parts.append("")
    return tuple(parts), tuple(values)


class Pool:
    def __init__(self, site: Site) -> None:
        self.site = site
        """Where what is being written comes from."""
        self.faults: list[Fault] = []
        self.messages: list[Message] = []
        self.counters: dict[Counter, int] = {}
        self.tables: dict[tuple[int, ...], int] = {}
        self.functions: list[code.Function] = []
        self._table_ids: dict[int, tuple[Sequence[int], int]] = {}
        self._known_costs: dict[int, tuple[Expr, int]] = {}
        self._vars = 0

    @contextmanager
    def at(self, span: Span, rule: str = "") -> Iterator[None]:
        outer, self.site = self.site, Site(span, rule or self.site.rule)
        try:
            yield
        finally:
            self.site = outer

    def var(self) -> Var:
        self._vars += 1
        return Var(self._vars)

    def share(self, value: Expr, use: Callable[[Expr], Expr]) -> Expr:
        """Lets `use` mention a value several times, while it is worked out once."""
        if x.is_cheap(value):
            return use(value)
        var = self.var()
        return code.Let(var.id, value, use(var))

    def fold(
        self,
        op: Literal["find", "only", "sum", "max"],
        count: int,
        body: Callable[[Expr], Expr],
        within: Narrowing | None = None,
    ) -> Expr:
        if isinstance(within, Spreading) and op == "find":  # The lowest, which need not be reached first.
            lowest = self.flood("max", within, lambda node: x.cond(body(node), x.op("-", count, node), 0))
            return self.share(lowest, lambda it: x.cond(it, x.op("-", count, it), -1))
        if isinstance(within, Spreading) and op != "find":
            return self.flood(op, within, body)
        var = self.var()
        return code.Fold(op, var.id, count, self.metered(body(var), count, within), within)

    def flood(
        self, op: Literal["steps", "only", "sum", "max"], over: Spreading, body: Callable[[Expr], Expr]
    ) -> Expr:
        metered = self.metered(body(Var(over.graph.node)), over.graph.nodes, None)
        return code.Flood(op, over.graph, over.origin, over.open, metered)

    def carry(self, so_far: Var, count: int, body: Callable[[Expr], Expr], within: Narrowing | None) -> Expr:
        var = self.var()
        return code.Fold("carry", var.id, count, self.metered(body(var), count, within), within, so_far.id)

    def exists(self, count: int, test: Callable[[Expr], Expr], within: Narrowing | None = None) -> Expr:
        if isinstance(within, Spreading):
            return x.ne(self.flood("steps", within, test), -1)
        if count == 1 and within is None:
            return x.ne(test(x.FALSE), 0)
        return x.ne(self.fold("find", count, test, within), -1)

    def metered(self, body: Expr, count: int, within: Narrowing | None) -> Expr:
        """The body of a fold or an offer, charged for each pass if the passes could add up to much."""
        cost = self.cost(body)
        if cost * count <= (_UNMETERED if within is None else _UNMETERED_SPARSE):
            return body
        return code.Charge(cost, body, self.fault("endless", TOO_MUCH_WORK))

    def function(self, parameters: Sequence[Var], body: Expr) -> int:
        if (cost := self.cost(body)) > _UNMETERED_SPARSE:
            body = code.Charge(cost, body, self.fault("endless", TOO_MUCH_WORK))
        self.functions.append(code.Function(tuple(each.id for each in parameters), body))
        return len(self.functions) - 1

    def cost(self, expr: Expr) -> int:
        return x.cost(expr, self._known_costs, self.functions)

    def lookup(self, entries: Sequence[int], index: Expr) -> Expr:
        if isinstance(index, Const):
            return Const(entries[index.value])
        return code.Lookup(self.table(entries), index)

    def table(self, entries: Sequence[int]) -> int:
        if id(entries) not in self._table_ids:  # To hash a long table at each use would be quadratic.
            self._table_ids[id(entries)] = entries, self.tables.setdefault(tuple(entries), len(self.tables))
        return self._table_ids[id(entries)][1]

    def index(self, value: Expr, among: range, *wording: Piece, at: Span | None = None) -> Expr:
        """A thing's index among its kind. If it is not one of them, play fails with these words."""
        found = x.offset(value, among.start, len(among))
        return found or code.Index(value, among.start, len(among), self.fault("rule", *wording, at=at))

    def guard(
        self, test: Expr, value: Expr, kind: FaultKind, *wording: Piece, at: Span | None = None
    ) -> Expr:
        return value if test == x.TRUE else code.Guard(test, value, self.fault(kind, *wording, at=at))

    def fault(self, kind: FaultKind, *wording: Piece, at: Span | None = None) -> int:
        rule = self.site.rule
        parts, values = split_wording([f"in {'the ' * (rule in ('turn', 'round'))}{rule}, ", *wording])
        return self.add_fault(Fault(kind, rule, self.site if at is None else Site(at, rule), parts, values))

    def add_fault(self, fault: Fault) -> int:
        self.faults.append(fault)
        return len(self.faults) - 1

    def counter(self, counter: Counter) -> int:
        return self.counters.setdefault(counter, len(self.counters))
