"""Giving names and changing properties: `note`, `set`, `raise`, `lower` and `mark`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from attrs import frozen

from ruledsl import limits
from ruledsl.compiler import exprs as x
from ruledsl.compiler import fitting, names, narration, values, watchers
from ruledsl.compiler.context import Context, Name, Scope
from ruledsl.compiler.emitter import Wording, at_index
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.types import TRUTH, Secret, Type, Value
from ruledsl.compiler.world import Property, refuse_reserved
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, Const, Expr, HiddenLocal, Load
from ruledsl.syntax.tree import Node


@frozen
class Target:
    """Somewhere to store: a property's slot, or else a name's."""

    slot: Load
    type: Type
    node: Node
    of: Property | None = None
    holder: Value | None = None
    name: Name | None = None

    def label(self) -> Wording:
        if self.of is None or self.holder is None:
            return [self.node.span.text]
        words = self.of.name.replace("_", " ")
        name: str | Expr = words
        if self.of.per is not None:
            name = x.member(self.of.per.first, x.op("%", self.slot.index, self.of.per.count))
        if self.of.holder == "table":
            return ["The ", name]
        numbered = self.of.holder == "space" and self.of.holders.start < FIRST_SYMBOL
        return ["Space " * numbered, self.holder.expr, "'s ", name]


def target(cx: Context, scope: Scope, node: Node) -> Target:
    """Its holder is settled now, so that changing it cannot change which one is meant."""
    world = cx.world
    if node.kind == "name" and node.word in scope.names:
        name = scope.names[node.word]
        if name.value is None:
            raise Echo
        if name.slot is not None:
            return Target(name.slot, name.value.type, node, name=name)
    elif node.kind == "name" and ("table", node.word) in world.properties:
        if (found := property_of(cx, scope, world.constants["table"], node.args[0], node)) is not None:
            return found
    elif node.kind == "get" and node.args[1].args[0] is None:
        holder, step = values.value(cx, scope, node.args[0]), node.args[1].args[1]
        if (found := property_of(cx, scope, names.as_holder(cx, holder, step.word), step, node)) is not None:
            return found
    is_pile = values.value(cx, scope, node).type.sort == "pile"
    hint = (
        "Use 'put' or 'deal'." if is_pile else "Only properties, and names given with 'as', can be changed."
    )
    raise Mistake(node, f"'{node.span.text}' cannot be changed like this", hint)


def property_of(cx: Context, scope: Scope, holder: Value, name: Node, whole: Node) -> Target | None:
    if names.locate(cx, scope, holder, name, whole) is None:
        return None
    holder = fitting.pinned(cx, holder)
    located = names.locate(cx, scope, holder, name, whole)
    assert located is not None
    return Target(at_index(located[0].array, located[1]), located[0].type, whole, located[0], holder)


def viewers(cx: Context, to: Target) -> Expr:
    if to.of is None or to.of.seen_by == "all":
        return x.wrap(cx.world.everyone)
    return cx.e.lookup(to.of.viewers, to.slot.index)


def write(cx: Context, scope: Scope, to: Target, value: Expr, *, narrate: bool = False) -> None:
    """Invariants come before the range, so that the designer's name for a fault is the one reported."""
    e, found = cx.e, to.of
    if found is None:
        e.store(to.slot, value)
        return
    if narrate and not narration.spoken_for(scope, to.node.span.text):
        _narrate(cx, to, found, value)
    e.store(to.slot, value)
    for companion in (found.shown, *(timer.array for timer in found.timers.values())):
        if companion is not None:
            e.store(at_index(companion, to.slot.index), 0)
    watchers.changed(cx, scope, found.array)
    if not (isinstance(value, Const) and value.value in found.values):
        _check_range(cx, to, found)


def _narrate(cx: Context, to: Target, found: Property, value: Expr) -> None:
    hearers = x.cond(x.ne(to.slot, value), viewers(cx, to), narration.NOBODY)
    if found.type != TRUTH or to.holder is None or found.per is not None:
        style = found.type.style
        narration.tell(
            cx,
            "change",
            *to.label(),
            " goes from ",
            (to.slot, style),
            " to ",
            (value, style),
            ".",
            to=hearers,
        )
        return
    for words, test in ((" is now ", value), (" is no longer ", x.not_(value))):
        if test != x.FALSE:
            told = x.cond(test, hearers, narration.NOBODY)
            narration.tell(cx, "change", to.holder.expr, words + found.name.replace("_", " ") + ".", to=told)


def _check_range(cx: Context, to: Target, found: Property) -> None:
    allowed, name = found.values, cx.world.name
    if found.type.sort in ("truth", "card"):
        return

    def within(it: Expr) -> Expr:
        if isinstance(allowed, range):
            test = x.between(it, allowed.start, allowed.stop - 1)
        else:
            test = x.or_(*(x.eq(it, each) for each in allowed))
        if found.name == "place" and found.type.optional:  # It may be on another piece.
            test = x.or_(test, x.op("<=", FIRST_SYMBOL, it))
        return x.or_(test, x.eq(it, NONE)) if found.type.optional else test

    label = lower_case(to.label())
    extent = f" ({name(allowed[0])} to {name(allowed[-1])})" if isinstance(allowed, range) and allowed else ""
    cx.e.require(
        cx.e.share(to.slot, within),
        "range",
        *label,
        " becomes ",
        to.slot,
        f", which is outside its range{extent}",
    )


def is_new_name(cx: Context, scope: Scope, node: Node) -> bool:
    """Whether `as NODE` gives a name, and does not store into a property."""
    return node.kind == "name" and ("table", node.word) not in cx.world.properties


def check_name(cx: Context, scope: Scope, name: Node) -> None:
    word, world = name.word, cx.world
    refuse_reserved(name)
    if (
        word in scope.names
        and word not in scope.own
        and word not in (*world.things, "card", "space", "number")
    ):
        hint = f"Choose another name. To change the old one, give it a new value with 'set {word} to ...'."
        raise Mistake(name, f"'{word}' is already a name in the block around this one", hint)
    if word in world.constants or word in world.dice or ("table", word) in (*world.properties, *world.piles):
        related = [(world.declared[word].span, "it is declared here")] if word in world.declared else []
        raise Mistake(name, f"'{word}' already means something else", "Choose another name.", *related)


def bind(
    cx: Context, scope: Scope, word: str, slot: Load, type_: Type, secrets: Sequence[Secret] = ()
) -> Name:
    """Gives a name to a local."""
    changes = word in cx.reassigned
    name = Name(
        Value(slot, type_.unbounded() if changes else type_, stable=not changes), slot, tuple(secrets)
    )
    scope.names[word] = name
    scope.own.add(word)
    mark_hidden(cx, slot, type_, secrets, lasting=not changes)
    return name


def mark_hidden(
    cx: Context, slot: Load, type_: Type, secrets: Sequence[Secret], *, lasting: bool = False
) -> None:
    """Notes a local that a bot must not read. `lasting` says that it names the same thing throughout."""
    world = cx.world
    if type_.sort == "card":
        if any(pile.viewers != world.everyone for pile in world.decks[type_.of].piles):
            # Which card it is, is known to whoever chose it or is shown it, wherever it then lies.
            chooser = next((secret.owner for secret in secrets if secret.holder == slot), None)
            secret = Secret("a card", slot, chooser) if lasting else Secret("a card", x.NOTHING, None)
            cx.e.hidden.append((HiddenLocal(slot.slot, 1, list(world.decks).index(type_.of), ()), (secret,)))
    elif secrets:
        possible: tuple[int, ...] | range = range(2 if type_ == TRUTH else 1)
        if type_.sort == "thing":
            possible = world.things[type_.of].values
        elif type_.sort == "word":
            possible = tuple(world.words.values())
        elif type_.sort != "truth" and type_.high - type_.low < limits.OPTIONS:
            possible = range(type_.low, type_.high + 1)
        cx.e.hidden.append((HiddenLocal(slot.slot, slot.size, None, possible), tuple(secrets)))


def name_for(
    cx: Context, scope: Scope, word: str, value: Value, secrets: Sequence[Secret], node: Node
) -> Name:
    """Gives a name to a value as it is now. One that cannot change needs no copy."""
    source = scope.names.get(node.word) if node.kind == "name" else None
    if (value.stable and word not in cx.reassigned) or value.type.sort == "pile":
        slot = source.slot if source is not None and value.type.sort == "card" else None
        return Name(fitting.pinned(cx, value), slot, tuple(secrets))
    return bind(cx, Scope(), word, cx.e.keep(value.expr), value.type, secrets)


def note(cx: Context, scope: Scope, node: Node) -> None:
    written, name = node.args
    check_name(cx, scope, name)
    with cx.reading_secrets() as secrets:
        value = values.value(cx, scope, written)
    if value.type.sort == "none":
        raise Mistake(written, "a name cannot start as none", "Declare a property with ', or none' instead.")
    scope.names[name.word] = name_for(cx, scope, name.word, value, secrets, written)
    scope.own.add(name.word)


def set_(cx: Context, scope: Scope, node: Node) -> None:
    to = target(cx, scope, node.args[0])
    with cx.reading_secrets() as secrets:
        value = values.of_type(cx, scope, node.args[1], to.type)
    _change(cx, scope, to, value.expr, secrets)


def adjust(cx: Context, scope: Scope, node: Node) -> None:
    """`raise` and `lower`. The limit stops the change, and never pulls the value the other way."""
    path, by, limit = node.args
    to, up = target(cx, scope, path), node.kind == "raise"
    with cx.reading_secrets() as secrets:
        old = fitting.as_number(cx, Value(to.slot, to.type), path)
        new = values.arithmetic(cx, "+" if up else "-", old, values.amount(cx, scope, by)).expr
        if limit is not None:
            stop = x.op("max" if up else "min", values.amount(cx, scope, limit).expr, old.expr)
            new = x.op("min" if up else "max", new, stop)
    _change(cx, scope, to, new, secrets)


def _change(cx: Context, scope: Scope, to: Target, value: Expr, secrets: list[Secret]) -> None:
    if to.name is not None:
        cx.names_changed.append((to.name, to.slot, to.type))
        _taint(cx, to.name, to.slot, to.type, secrets)
    write(cx, scope, to, value if to.of is None or x.is_cheap(value) else cx.e.keep(value), narrate=True)


def _taint(cx: Context, name: Name, slot: Load, type_: Type, secrets: Sequence[Secret]) -> None:
    if secrets:
        name.secrets += tuple(secrets)
        mark_hidden(cx, slot, type_, secrets)


@contextmanager
def steered(cx: Context) -> Iterator[list[Secret]]:
    """Around an `if` or a loop. An older name that it changes gives away the secrets put in the list."""
    depth, changes, exits = cx.e.top, len(cx.names_changed), len(cx.secret_exits)
    secrets: list[Secret] = []
    yield secrets
    for name, slot, type_ in cx.names_changed[changes:]:
        if slot.slot < depth:
            _taint(cx, name, slot, type_, [*secrets, *cx.secret_exits[exits:]])


def mark_target(cx: Context, scope: Scope, path: Node, name: Node) -> Target:
    holder = names.as_holder(cx, values.value(cx, scope, path), name.word)
    to = property_of(cx, scope, holder, name, path)
    if to is None or to.type != TRUTH:
        noun = holder.type.noun
        marks = [n for (of, n), each in cx.world.properties.items() if of == noun and each.type == TRUTH]
        block = "table has:" if noun == "table" else f"each {noun} has:"
        hint = f"Declare it under '{block}' with the line: {name.word}: a mark"
        raise cx.mistakes.unknown(name, f"{holder.type} has no mark called '{name.word}'", marks, hint)
    return to


def mark(cx: Context, scope: Scope, node: Node) -> None:
    path, negated, name, lasting = node.args
    to = mark_target(cx, scope, path, name)
    assert to.of is not None
    timer, length = None, x.wrap(0)
    if lasting is not None:
        count, unit = lasting.args
        timer = to.of.timers.get(unit.word.removesuffix("s"))
        if timer is None or negated is not None or unit.word.removesuffix("s") not in cx.flows:
            spans = " or ".join(f"{span}s" for span in ("turn", "round") if span in cx.flows)
            raise Mistake(
                lasting, f"only a mark that is put on can last, for so many {spans}", "Reword it so."
            )
        length = cx.e.pin(values.amount(cx, scope, count).expr)
        cx.e.require(x.op("<", 0, length), "rule", "a mark must last at least 1, not ", length)
    write(cx, scope, to, x.wrap(int(negated is None)), narrate=True)
    if timer is not None:
        cx.e.store(at_index(timer.array, to.slot.index), length)


def swap_values(cx: Context, scope: Scope, node: Node) -> None:
    first, second = (target(cx, scope, path) for path in node.args)
    olds = [
        fitting.fit(cx, Value(cx.e.keep(a.slot), a.type), b.type, a.node)
        for a, b in ((second, first), (first, second))
    ]
    cx.e.store(second.slot, olds[1].expr)  # Both at once, so that no invariant sees a half-done swap.
    write(cx, scope, first, olds[0].expr)
    write(cx, scope, second, olds[1].expr)
    narration.tell(cx, "change", *first.label(), " is swapped with ", *lower_case(second.label()), ".")


def lower_case(label: Wording) -> Wording:
    """A label for the middle of a sentence."""
    return [
        piece.lower() if isinstance(piece, str) and piece in ("The ", "Space ") else piece for piece in label
    ]
