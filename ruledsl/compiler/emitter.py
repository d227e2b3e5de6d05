"""Writes instructions: labels, loops, locals, and the tables that instructions point into."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.compiler import exprs as x
from ruledsl.compiler.mistakes import TooLarge
from ruledsl.compiler.types import Secret
from ruledsl.machine import instructions as code
from ruledsl.machine.instructions import Const, Expr, Load, Style, Var, Watching
from ruledsl.machine.program import Counter, Fault, FaultKind, Message, Site

Wording = Sequence[str | Expr | tuple[Expr, Style]]
"""Words and values, in the order in which they are read."""


@frozen
class Label:
    id: int
    depth: int
    """The first slot that is free there. A jump to it zeroes the locals from here on."""


def split_wording(wording: Wording) -> tuple[tuple[str, ...], tuple[tuple[Expr, Style], ...]]:
    parts, values = [""], []
    for piece in wording:
        if isinstance(piece, str):
            parts[-1] += piece
        else:
            values.append(piece if isinstance(piece, tuple) else (piece, Style()))
            parts.append("")
    return tuple(parts), tuple(values)


class Emitter:
    def __init__(self, site: Site) -> None:
        self.site = site
        """Where the instructions being written come from."""
        self.code: list[code.Instruction] = []
        self.sites: list[Site] = []
        self.faults: list[Fault] = []
        self.messages: list[Message] = []
        self.tables: list[tuple[int, ...]] = []
        self.counters: dict[Counter, int] = {}
        self.top = 0
        """The first slot that no local uses."""
        self.size = 0
        self.hidden: list[tuple[code.HiddenLocal, tuple[Secret, ...]]] = []
        """The locals in use that may hold a secret, and what they were worked out from."""
        self._table_ids: dict[tuple[int, ...], int] = {}
        self._places: list[int] = []
        self._costs: list[int] = []
        self._known_costs: dict[int, tuple[Expr, int]] = {}
        self._vars = 0

    # --- Expressions ---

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
        self, op: Literal["find", "only", "sum", "max"], count: int, body: Callable[[Expr], Expr]
    ) -> Expr:
        var = self.var()
        return code.Fold(op, var.id, count, body(var))

    def exists(self, count: int, test: Callable[[Expr], Expr]) -> Expr:
        return x.ne(test(x.FALSE), 0) if count == 1 else x.ne(self.fold("find", count, test), -1)

    def lookup(self, entries: Sequence[int], index: Expr) -> Expr:
        if isinstance(index, Const):
            return Const(entries[index.value])
        table = tuple(entries)
        if table not in self._table_ids:
            self._table_ids[table] = len(self.tables)
            self.tables.append(table)
        return code.Lookup(self._table_ids[table], index)

    def index(self, value: Expr, first: int, count: int, *wording: str | Expr) -> Expr:
        """A thing's index among its kind. If it is not one of them, play fails with these words."""
        return x.offset(value, first, count) or code.Index(value, first, count, self.fault("rule", *wording))

    def guard(self, test: Expr, value: Expr, kind: FaultKind, *wording: str | Expr) -> Expr:
        return value if test == x.TRUE else code.Guard(test, value, self.fault(kind, *wording))

    def fault(self, kind: FaultKind, *wording: str | Expr | tuple[Expr, Style]) -> int:
        rule = self.site.rule
        parts, values = split_wording([f"in {'the ' * (rule in ('turn', 'round'))}{rule}, ", *wording])
        return self.add_fault(Fault(kind, self.site.rule, self.site, parts, values))

    def add_fault(self, fault: Fault) -> int:
        self.faults.append(fault)
        return len(self.faults) - 1

    def cost(self, expr: Expr) -> int:
        cost = x.cost(expr, self._known_costs)
        if cost > limits.EXPRESSION_WORK:
            message = (
                f"this line could take {cost:,} steps to work out: the limit is {limits.EXPRESSION_WORK:,}"
            )
            raise TooLarge(
                self.site.span, message, "Use fewer groups within groups, or keep a running total."
            )
        return cost

    # --- Instructions ---

    def emit(self, instruction: code.Instruction) -> int:
        if len(self.code) >= limits.INSTRUCTIONS:
            message = f"the rules are too large: written out in full, they pass {limits.INSTRUCTIONS:,} steps"
            hint = "Each use of an action counts in full, so call large actions from fewer places."
            raise TooLarge(self.site.span, message, hint)
        self._costs.append(1 + self._instruction_cost(instruction))
        self.code.append(instruction)
        self.sites.append(self.site)
        return len(self.code) - 1

    def _instruction_cost(self, instruction: code.Instruction) -> int:
        match instruction:
            case code.Store(target, value):
                return self.cost(target) + self.cost(value)
            case code.Branch(test) | code.Require(test):
                return self.cost(test)
            case code.Say(_, values):
                return sum(map(self.cost, values))
            case code.Decide(offers=offers) | code.Chance(offers=offers):
                for offer in offers:  # For the limit alone: a pause starts the work afresh.
                    self.cost(code.Fold("sum", offer.var, offer.count, offer.weight))
        return 0

    def store(self, target: Load, value: Expr | int) -> None:
        self.emit(code.Store(target, x.wrap(value)))

    def increase(self, target: Load, amount: Expr | int) -> None:
        self.store(target, x.add(target, amount))

    def require(self, test: Expr, kind: FaultKind, *wording: str | Expr | tuple[Expr, Style]) -> None:
        if test != x.TRUE:
            self.emit(code.Require(test, self.fault(kind, *wording)))

    def silence(self, start: int) -> None:
        """Takes the narration and the counting out of the instructions from `start` on."""
        self.code[start:] = [
            code.Entry() if isinstance(i, code.Say | code.Count) else i for i in self.code[start:]
        ]

    def hide_since(self, start: int, local: code.HiddenLocal) -> None:
        """For a secret that reaches decisions which are already written, by a jump back."""
        self.code[start:] = [
            evolve(i, hidden=tuple(dict.fromkeys((*i.hidden, local)))) if isinstance(i, code.Decide) else i
            for i in self.code[start:]
        ]

    def counter(self, counter: Counter) -> int:
        return self.counters.setdefault(counter, len(self.counters))

    def count(
        self, kind: Literal["rule", "action", "phase", "branch", "option", "possibility"], name: str
    ) -> None:
        self.emit(code.Count(self.counter(Counter(kind, name, self.site))))

    # --- Locals: 0 when they are handed out, and zeroed again when their block ends ---

    def local(self, size: int = 1) -> Load:
        self.top += size
        self.size = max(self.size, self.top)
        if self.top > limits.STATE_SLOTS:
            raise state_too_large(self.site)
        return Load(self.top - size, size)

    def keep(self, value: Expr | int) -> Load:
        slot = self.local()
        self.store(slot, value)
        return slot

    def pin(self, value: Expr) -> Expr:
        """The value as it is now, whatever changes later."""
        return value if isinstance(value, Const) else self.keep(value)

    @contextmanager
    def scope(self) -> Iterator[None]:
        depth = self.top
        try:
            yield
        finally:
            self.release(depth)

    def release(self, depth: int) -> None:
        self._clear_from(depth)
        self.top = depth
        self.hidden = [entry for entry in self.hidden if entry[0].slot < depth]

    def wipe(self, start: int, stop: int) -> None:
        """Zeroes spent locals. Left alone, they could carry a secret into a decision."""
        if stop > start:
            self.emit(code.Clear(start, stop - start))

    def _clear_from(self, depth: int) -> None:
        self.wipe(depth, self.top)

    # --- Control ---

    def label(self) -> Label:
        self._places.append(0)
        return Label(len(self._places) - 1, self.top)

    def place(self, label: Label) -> None:
        self._places[label.id] = len(self.code)

    def goto(self, label: Label) -> None:
        self._clear_from(label.depth)
        self.emit(code.Jump(label.id))

    def goto_if(self, test: Expr, label: Label) -> None:
        if test != x.FALSE:
            with self.when(test):
                self.goto(label)

    @contextmanager
    def when(self, test: Expr, then_skip_to: Label | None = None) -> Iterator[None]:
        """A block that runs if the test holds. For an `otherwise`, give the label that comes after it."""
        past = self.label()
        if test != x.TRUE:
            self.emit(code.Jump(past.id) if test == x.FALSE else code.Branch(test, past.id))
        with self.scope():
            yield
        if then_skip_to is not None:
            self.goto(then_skip_to)
        self.place(past)

    @contextmanager
    def watching(self, purposes: Watching) -> Iterator[None]:
        past = self.label()
        self.emit(code.Watch(purposes, past.id))
        with self.scope():
            yield
        self.place(past)

    @contextmanager
    def charged(self, least: int, *wording: str) -> Iterator[None]:
        """A block that can run again without a pause, and so is charged for its work each time."""
        wording = wording or ("the rules do too much work between one decision or draw and the next",)
        tick = self.emit(code.Tick(least, fault := self.fault("endless", *wording)))
        yield
        # The cap lets even a huge body go round a few times: its cost is only a worst case.
        self.code[tick] = code.Tick(min(max(least, sum(self._costs[tick:])), limits.WORK // 100), fault)

    @contextmanager
    def loop(self, least: int = 10, *wording: str) -> Iterator[Label]:
        """Goes round until a jump to the label that it gives."""
        again, done = self.label(), self.label()
        self.place(again)
        with self.charged(least, *wording), self.scope():
            yield done
        self.goto(again)
        self.place(done)

    @contextmanager
    def counting(self, count: Expr | int) -> Iterator[Expr]:
        """Goes round with an index from 0 to `count - 1`. `count` is worked out each time."""
        if count == 1:
            with self.scope():
                yield x.FALSE
            return
        with self.scope():
            index = self.local()
            with self.loop() as done:
                self.goto_if(x.op("<=", count, index), done)
                with self.scope():
                    yield index
                self.increase(index, 1)

    @contextmanager
    def at(self, site: Site) -> Iterator[None]:
        outer, self.site = self.site, site
        try:
            yield
        finally:
            self.site = outer

    @contextmanager
    def discarding(self) -> Iterator[None]:
        """For lines that are lowered only to be checked."""
        hidden = list(self.hidden)
        length, counters, top, size = len(self.code), dict(self.counters), self.top, self.size
        try:
            yield
        finally:
            del self.code[length:], self.sites[length:], self._costs[length:]
            self.counters, self.top, self.size, self.hidden = counters, top, size, hidden

    def finished_code(self) -> tuple[code.Instruction, ...]:
        return tuple(map(self._resolved, self.code))

    def _resolved(self, instruction: code.Instruction) -> code.Instruction:
        match instruction:
            case code.Jump(label):
                return code.Jump(self._places[label])
            case code.Branch(_, label):
                return evolve(instruction, otherwise=self._places[label])
            case code.Watch(_, label):
                return evolve(instruction, end=self._places[label])
        return instruction


def at_index(array: Load, index: Expr | int) -> Load:
    return Load(array.slot, array.size, x.wrap(index))


def state_too_large(site: Site) -> TooLarge:
    message = f"the game's state is too large: the limit is {limits.STATE_SLOTS:,} numbers"
    return TooLarge(site.span, message, "Use fewer pieces, properties, piles or kinds of card.")
