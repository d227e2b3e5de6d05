"""Changing properties and names: each change is narrated, shown to the invariants, and held to its range."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from attrs import define, frozen

from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import monitors, names, narration, piles, values
from ruledsl.compiler.lower.context import Lowering, Scope, Value, lower_statement
from ruledsl.compiler.lower.exprs import at_index
from ruledsl.compiler.lower.pool import Wording
from ruledsl.compiler.lower.secrecy import Secret, Term, fresh
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.symbols import Property
from ruledsl.compiler.typed.types import TRUTH
from ruledsl.compiler.typed.values import Read, Variable
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, Const, Expr, Load


@frozen
class Target:
    """Somewhere to store: a property's slot, or else a name's."""

    slot: Load
    text: str
    of: Property | None = None
    holder: Expr = x.NOTHING

    def label(self) -> Wording:
        if self.of is None:
            return [self.text]
        name: str | Expr = self.of.name.replace("_", " ")
        if self.of.per is not None:
            name = x.member(self.of.per.first, x.op("%", self.slot.index, self.of.per.count))
        if self.of.holder == "table":
            return ["The ", name]
        numbered = self.of.holders.start < FIRST_SYMBOL
        return ["Space " * numbered, self.holder, "'s ", name]


def target(cx: Lowering, scope: Scope, node: Read | Variable) -> Target:
    """Its holder is settled now, so that changing it cannot change which one is meant."""
    if isinstance(node, Variable):
        slot = scope.env.names[node.local].slot
        assert slot is not None
        return Target(slot, node.node.span.text)
    holder = values.pinned(cx, cx.value(scope.env, node.holder))
    slot = at_index(cx.layout.arrays[node.property], values.slot_index(cx, scope.env, node, holder))
    return Target(slot, node.node.span.text, node.property, holder.expr)


def viewers(cx: Lowering, to: Target) -> Expr:
    if to.of is not None and to.of.cards is not None:
        return piles.viewers_of_card(cx, Value(to.holder, to.of.cards.type), to.of.node)
    if to.of is None or to.of.seen_by == "all":
        return x.wrap(cx.world.everyone)
    return cx.e.lookup(cx.layout.viewers[to.of], to.slot.index)


def companions(cx: Lowering, found: Property) -> list[Load]:
    """The arrays that are wiped when a property changes: who was shown it, and how long a mark has left."""
    arrays = [cx.layout.shown.get(found), *(cx.layout.arrays[timer] for timer in found.timers.values())]
    return [array for array in arrays if array is not None]


def write(cx: Lowering, scope: Scope, to: Target, value: Expr, *, narrate: bool = False) -> None:
    """Invariants come before the range, so that the designer's name for a fault is the one reported."""
    e, found = cx.e, to.of
    if found is None:
        e.store(to.slot, value)
        return
    if narrate and not narration.spoken_for(scope, to.text):
        _narrate(cx, to, found, value)
    e.store(to.slot, value)
    for companion in companions(cx, found):
        e.store(at_index(companion, to.slot.index), 0)
    monitors.changed(cx, scope, found)
    if found.type.sort not in ("truth", "card") and not (
        isinstance(value, Const) and value.value in found.values
    ):
        _check_range(cx, to, found)


def _narrate(cx: Lowering, to: Target, found: Property, value: Expr) -> None:
    hearers, style = x.cond(x.ne(to.slot, value), viewers(cx, to), narration.NOBODY), found.type.style
    if found.type != TRUTH or found.per is not None:
        change: Wording = (" goes from ", (to.slot, style), " to ", (value, style), ".")
        narration.tell(cx, "change", *to.label(), *change, to=hearers, of=("change", found.name))
        return
    for words, test in ((" is now ", value), (" is no longer ", x.not_(value))):
        if test != x.FALSE:
            told = x.cond(test, hearers, narration.NOBODY)
            narration.tell(
                cx,
                "change",
                to.holder,
                words + found.name.replace("_", " ") + ".",
                to=told,
                of=("mark", found.name),
            )


def _check_range(cx: Lowering, to: Target, found: Property) -> None:
    allowed, name = found.values, cx.world.name

    def within(it: Expr) -> Expr:
        if isinstance(allowed, range):
            test = x.between(it, allowed.start, allowed.stop - 1)
        else:
            test = x.or_(*(x.eq(it, each) for each in allowed))
        if found.name == "place" and found.type.optional:  # It may be on another piece.
            test = x.or_(test, x.op("<=", FIRST_SYMBOL, it))
        return x.or_(test, x.eq(it, NONE)) if found.type.optional else test

    extent = f" ({name(allowed[0])} to {name(allowed[-1])})" if isinstance(allowed, range) and allowed else ""
    outside: Wording = (" becomes ", to.slot, f", which is outside its range{extent}")
    cx.e.require(cx.e.share(to.slot, within), "range", *_lower_case(to.label()), *outside)


def _lower_case(label: Wording) -> Wording:
    """A label for the middle of a sentence."""
    return [
        piece.lower() if isinstance(piece, str) and piece in ("The ", "Space ") else piece for piece in label
    ]


@lower_statement.case(s.Assign)
def _assign(cx: Lowering, scope: Scope, node: s.Assign) -> None:
    e, env, to = cx.e, scope.env, target(cx, scope, node.target)
    value = cx.expr(
        env if node.old is None else env.binding(node.old, Value(to.slot, node.old.type)), node.value
    )
    if isinstance(node.target, Variable):
        cx.taints.changed.append(binding := env.names[node.target.local])
        names.taint(cx, binding, cx.secrecy.secrets(env.names, node.value))
    elif not x.is_cheap(value):
        value = e.keep(value)
    if node.lasting is None:
        write(cx, scope, to, value, narrate=True)
        return
    timer, length = node.lasting[0], e.pin(cx.expr(env, node.lasting[1]))
    e.require(x.op("<", 0, length), "rule", "a mark must last at least 1, not ", length)
    write(cx, scope, to, value, narrate=True)
    e.store(at_index(cx.layout.arrays[timer], to.slot.index), length)


@lower_statement.case(s.Exchange)
def _exchange(cx: Lowering, scope: Scope, node: s.Exchange) -> None:
    (first, second), env = (target(cx, scope, each) for each in node.targets), scope.env
    for old, to in zip(node.olds, (first, second), strict=True):
        env = env.binding(old, Value(cx.e.keep(to.slot), old.type))
    secrets = cx.secrecy.secrets(env.names, *node.targets)
    for binding in (env.names[each.local] for each in node.targets if isinstance(each, Variable)):
        cx.taints.changed.append(binding)
        names.taint(
            cx, binding, [Secret(each.text, each.holder, each.owner, doubtful=True) for each in secrets]
        )
    fitted = [cx.expr(env, each) for each in node.fitted]
    cx.e.store(second.slot, fitted[1])  # Both at once, so that no invariant sees a half-done swap.
    write(cx, scope, first, fitted[0])
    write(cx, scope, second, fitted[1])
    narration.tell(cx, "change", *first.label(), " is swapped with ", *_lower_case(second.label()), ".")


@define
class Receiver:
    """Where a roll, a draw or a decision puts its result. Whoever fills `slot` says what secrets it holds."""

    slot: Load
    viewers: Expr
    term: Term
    secrets: Sequence[Secret] = ()


@contextmanager
def receiving(cx: Lowering, scope: Scope, result: s.Result) -> Iterator[Receiver]:
    """After the block, the result has its name, or is stored in its property."""
    e, local = cx.e, result.local
    if result.target is None or result.stored is None:
        receiver = Receiver(e.local(), x.wrap(cx.world.everyone), fresh())
        with e.scope():
            yield receiver
        scope.env.names[local] = names.kept_in(cx, local, receiver.slot, receiver.secrets, receiver.term)
        return
    with e.scope():
        to = target(cx, scope, result.target)
        yield (receiver := Receiver(e.local(), viewers(cx, to), fresh()))
        write(
            cx, scope, to, cx.expr(scope.env.binding(local, Value(receiver.slot, local.type)), result.stored)
        )
