"""Writes instructions: locals, labels, branches and loops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.pool import TOO_MUCH_WORK, Piece, Pool
from ruledsl.compiler.lower.secrecy import Secret
from ruledsl.compiler.mistakes import TooLarge, state_too_large
from ruledsl.machine import instructions as code
from ruledsl.machine.instructions import Const, Expr, Load, Narrowing, Watching
from ruledsl.machine.program import Counter, FaultKind, Site

_PASS = limits.LOOP_WORK // 10
"""The least that once round a loop of the compiler's own is charged."""
_MOST_CHARGED = limits.WORK // 1000
"""A block is charged its worst case, of which play may see little. This lets even a huge one go round."""


@frozen
class Label:
    id: int
    depth: int
    """The first slot that is free there. A jump to it zeroes the locals from here on."""


class Emitter(Pool):
    def __init__(self, site: Site, first_local: int) -> None:
        super().__init__(site)
        self.code: list[code.Instruction] = []
        self.sites: list[Site] = []
        self.first_local = first_local
        self.top = first_local
        """The first slot that no local uses."""
        self.size = first_local
        self.hidden: list[tuple[code.HiddenLocal, tuple[Secret, ...]]] = []
        """The locals in use that may hold a secret, and what they were worked out from."""
        self.free = False
        """Whether this is the upkeep of knowledge, which some engines skip and so none may charge for."""
        self._places: list[int] = []
        self._spent = 0

    def emit(self, instruction: code.Instruction) -> int:
        if len(self.code) >= limits.INSTRUCTIONS:
            message = f"the rules are too large: they come to over {limits.INSTRUCTIONS:,} instructions"
            raise TooLarge(self.site.span, message, "Use fewer rules, or move what they share into actions.")
        if not self.free:  # A pause starts the work afresh.
            pauses = isinstance(instruction, code.Decide | code.Chance)
            self._spent += 1 if pauses else 1 + sum(map(self.cost, code.expressions(instruction)))
        self.code.append(instruction)
        self.sites.append(self.site)
        return len(self.code) - 1

    def store(self, target: Load, value: Expr | int) -> None:
        self.emit(code.Store(target, x.wrap(value)))

    def increase(self, target: Load, amount: Expr | int) -> None:
        self.store(target, x.add(target, amount))

    def require(self, test: Expr, kind: FaultKind, *wording: Piece) -> None:
        if test != x.TRUE:
            self.emit(code.Require(test, self.fault(kind, *wording)))

    def count(
        self, kind: Literal["rule", "action", "phase", "branch", "option", "possibility"], name: str
    ) -> None:
        self.emit(code.Count(self.counter(Counter(kind, name, self.site))))

    def silence(self, start: int) -> None:
        """Takes the narration and the counting out of the instructions from `start` on."""
        self.code[start:] = [
            code.Entry() if isinstance(i, code.Say | code.Count) else i for i in self.code[start:]
        ]

    def hide_since(self, start: int, local: code.HiddenLocal) -> None:
        """For a secret that reaches decisions and calls which are already written, by a jump back."""
        for at, each in enumerate(self.code[start:], start):
            if isinstance(each, code.Decide | code.Call) and local not in each.hidden:
                self.code[at] = evolve(each, hidden=(*each.hidden, local))

    # --- Locals: 0 when they are handed out, and zeroed again when their block ends ---

    def local(self, size: int = 1) -> Load:
        self.top += size
        self.size = max(self.size, self.top)
        if self.top > limits.STATE_SLOTS:
            raise state_too_large(self.site.span)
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
        yield
        self.release(depth)

    def release(self, depth: int) -> None:
        if depth < self.top:
            self.wipe(depth, self.top)
            self.top = depth
            self.hidden = [entry for entry in self.hidden if entry[0].slot < depth]

    def wipe(self, start: int, stop: int) -> None:
        """Zeroes spent locals. Left alone, they could carry a secret into a decision."""
        if stop > start:
            self.emit(code.Clear(start, stop - start))

    # --- Control ---

    def label(self, depth: int | None = None) -> Label:
        self._places.append(0)
        return Label(len(self._places) - 1, self.top if depth is None else depth)

    def place(self, label: Label) -> None:
        self._places[label.id] = len(self.code)

    def goto(self, label: Label) -> None:
        self.wipe(label.depth, self.top)
        self.emit(code.Jump(label.id))

    def goto_if(self, test: Expr, label: Label) -> None:
        if test != x.FALSE:
            with self.when(test):
                self.goto(label)

    def switch(self, value: Expr, targets: Sequence[Label], otherwise: Label) -> None:
        """The labels must all be of the present depth."""
        self.emit(code.Switch(value, tuple(each.id for each in targets), otherwise.id))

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
        past, free = self.label(), self.free
        self.emit(code.Watch(purposes, past.id))
        self.free = free or purposes in (Watching.KNOWLEDGE, Watching.MOVES)
        with self.scope():
            yield
        self.free = free
        self.place(past)

    @contextmanager
    def charged(self, least: int = _PASS, wording: str = TOO_MUCH_WORK) -> Iterator[None]:
        """A block that can run again without a pause, and so is charged for its work each time."""
        if self.free:
            yield
            return
        spent, tick = self._spent, self.emit(code.Tick(least, fault := self.fault("endless", wording)))
        yield
        self.code[tick] = code.Tick(min(max(least, self._spent - spent), _MOST_CHARGED), fault)

    @contextmanager
    def loop(self, wording: str = TOO_MUCH_WORK) -> Iterator[Label]:
        """Goes round until a jump to the label that it gives."""
        again, done = self.label(), self.label()
        self.place(again)
        with self.charged(wording=wording), self.scope():
            yield done
        self.goto(again)
        self.place(done)

    @contextmanager
    def while_(self, test: Expr) -> Iterator[None]:
        again = self.label()
        self.place(again)
        with self.when(test, again), self.charged():
            yield

    @contextmanager
    def counting(self, count: Expr | int, within: Narrowing | None = None) -> Iterator[Expr]:
        """Goes round with an index from 0 to `count - 1`, or over those `within` a bit set.

        `count` and the bit set are read afresh each time.
        """
        with self.scope():
            if count == 1:
                yield x.FALSE
                return
            index = self.local()
            with self.loop() as done:
                if within is None or not isinstance(count, int):
                    self.goto_if(x.op("<=", count, index), done)
                else:
                    self.store(
                        index, code.Fold("find", self.var().id, count, x.TRUE, evolve(within, start=index))
                    )
                    self.goto_if(x.op("<", index, 0), done)
                with self.scope():
                    yield index
                self.increase(index, 1)

    def finished_code(self) -> tuple[code.Instruction, ...]:
        return tuple(map(self._resolved, self.code))

    def _resolved(self, instruction: code.Instruction) -> code.Instruction:
        places = self._places
        match instruction:
            case code.Jump(label):
                return code.Jump(places[label])
            case code.Branch(test, label):
                return code.Branch(test, places[label])
            case code.Watch(purposes, label):
                return code.Watch(purposes, places[label])
            case code.Switch(value, labels, label):
                return code.Switch(value, tuple(places[each] for each in labels), places[label])
            case code.Call(label):
                return evolve(instruction, to=places[label])
            case code.Return(label):
                return evolve(instruction, entry=places[label])
        return instruction
