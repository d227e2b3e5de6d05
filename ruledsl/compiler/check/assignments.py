"""Giving names and changing properties: `note`, `set`, `raise`, `lower`, `mark` and `as ...`."""

from __future__ import annotations

from collections.abc import Callable

from ruledsl.compiler.check import arithmetic, bundles, coercion, core, expressions, names
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.symbols import refuse_reserved
from ruledsl.compiler.typed.types import CORNERS, NUMBER, TRUTH, Type
from ruledsl.compiler.typed.values import Amount, Const, Good, Held, Local, Read, Typed, Variable
from ruledsl.syntax import ast


def new_local(cx: Checker, name: str, type_: Type, node: ast.Node) -> Local:
    """A name that some line may change has no range but that of all numbers."""
    reassigned = name in cx.outline.reassigned
    mutable = (reassigned or name in cx.outline.swapped) and type_.sort not in ("pile", "selection")
    return Local(name, type_.unbounded() if reassigned else type_, node, mutable)


def give(cx: Checker, scope: Scope, name: ast.Word, type_: Type) -> Local:
    """Gives a name for the rest of the block."""
    local = scope.names[name.text] = new_local(cx, name.text, type_, name)
    scope.own.add(name.text)
    cx.references.add(name, "name", name, local.type)
    return local


def refuse_taken(cx: Checker, scope: Scope, name: ast.Word) -> None:
    word, world = name.text, cx.world
    refuse_reserved(name)
    is_noun = word in world.things or word in ("card", "space", "number")
    is_noun |= word == "corner" and CORNERS in world.boards
    if word in scope.names and word not in scope.own and not is_noun:
        hint = f"Choose another name. To change the old one, give it a new value with 'set {word} to ...'."
        raise Mistake(name, f"'{word}' is already a name in the block around this one", hint)
    key = ("table", word)
    if word in world.constants or word in world.dice or key in world.properties or key in world.piles:
        related = [(world.declared[word].span, "it is declared here")] if word in world.declared else []
        raise Mistake(name, f"'{word}' already means something else", "Choose another name.", *related)


def stored_at(cx: Checker, scope: Scope, node: ast.Expr) -> Read | None:
    """The property that a path names, if it names one."""
    if (
        isinstance(node, ast.Word)
        and node.text not in scope.names
        and ("table", node.text) in cx.world.properties
    ):
        return names.stored(cx, scope, names.table(cx, node), node, node)
    if isinstance(node, ast.Get) and node.step.earlier is None:
        holder, name = expressions.value(cx, scope, node.holder), node.step.name
        return names.stored(cx, scope, names.as_holder(cx, holder, name.text), name, node)
    return None


def target(cx: Checker, scope: Scope, node: ast.Expr) -> Read | Variable:
    """Somewhere to store: a property, or a name."""
    if isinstance(node, ast.Word) and node.text in scope.names:
        if (local := scope.names[node.text]) is None:
            raise Echo
        if local.mutable and isinstance(named := names.lookup(cx, scope, node), Variable):
            return named
    if (found := stored_at(cx, scope, node)) is not None:
        if statement := found.property.changed_by:
            raise Mistake(node, f"'{node.span.text}' cannot be changed like this", f"Use '{statement}'.")
        return found
    is_pile = expressions.value(cx, scope, node).type.sort == "pile"
    hint = (
        "Use 'put' or 'deal'." if is_pile else "Only properties, and names given with 'as', can be changed."
    )
    raise Mistake(node, f"'{node.span.text}' cannot be changed like this", hint)


def is_new_name(cx: Checker, node: ast.Expr) -> bool:
    """Whether `as NODE` gives a name, and does not store into a property."""
    return isinstance(node, ast.Word) and ("table", node.text) not in cx.world.properties


def destination(cx: Checker, scope: Scope, path: ast.Expr) -> Read | None:
    """The property that `as PATH` stores into, or None if it gives a new name, which must be free."""
    if isinstance(path, ast.Word) and is_new_name(cx, path):
        refuse_taken(cx, scope, path)
        return None
    found = target(cx, scope, path)
    assert isinstance(found, Read)
    return found


def result(cx: Checker, scope: Scope, path: ast.Expr, to: Read | None, type_: Type) -> s.Result:
    """Gives the name, or else fits what is received to the property."""
    if to is None:
        assert isinstance(path, ast.Word)
        return s.Result(path, give(cx, scope, path, type_))
    local = Local("", type_, path)
    return s.Result(path, local, to, coercion.fit(cx, core.variable(local), to.type, path))


@check_statement.case(ast.Note)
def _note(cx: Checker, scope: Scope, node: ast.Note) -> ast.Statement:
    refuse_taken(cx, scope, node.target)
    value = expressions.value(cx, scope, node.value)
    if value.type.sort == "none":
        raise Mistake(
            node.value, "a name cannot start as none", "Declare a property with ', or none' instead."
        )
    if value.type.sort == "selection":
        raise Mistake(
            node.value, "these things have a name already", f"Go on using '{node.value.span.text}'."
        )
    local = give(cx, scope, node.target, value.type)
    if isinstance(value, Const) and not local.mutable:
        local.alias = value
    return s.Bind(local, value, span=node.span)


@check_statement.case(ast.Set)
def _set(cx: Checker, scope: Scope, node: ast.Set) -> ast.Statement:
    if is_goods(now := expressions.value(cx, scope, node.target)):
        return change_goods(cx, now, lambda old: expressions.of_type(cx, scope, node.value, old.type), node)
    to = target(cx, scope, node.target)
    return s.Assign(to, expressions.of_type(cx, scope, node.value, to.type), span=node.span)


@check_statement.case(ast.Raise, ast.Lower)
def _adjust(cx: Checker, scope: Scope, node: ast.Adjust) -> ast.Statement:
    """The limit stops the change, and never pulls the value the other way."""

    def adjusted(before: Typed) -> Typed:
        up = isinstance(node, ast.Raise)
        goods = bundles.goods_of(cx, before) if before.type.sort == "bundle" else None
        old = before if goods else coercion.as_number(cx, before, node.target)
        amount = expressions.of_type(cx, scope, node.amount, before.type if goods else NUMBER)
        new = arithmetic.arithmetic("+" if up else "-", old, amount, node)
        if node.limit is not None:
            stop = core.op("max" if up else "min", expressions.amount(cx, scope, node.limit), old)
            new = core.op("min" if up else "max", new, stop)
        return bundles.ranged(goods, new) if goods else new

    if is_goods(now := expressions.value(cx, scope, node.target)):
        return change_goods(cx, now, adjusted, node)
    to = target(cx, scope, node.target)
    before = Local("", to.type, node.target)
    return s.Assign(to, adjusted(core.variable(before)), before, span=node.span)


def is_goods(value: Typed) -> bool:
    return value.type.sort == "bundle" or isinstance(value, Amount)


def change_goods(cx: Checker, now: Typed, new: Callable[[Typed], Typed], line: ast.Node) -> s.SetGoods:
    """Changes a bundle, or its amount of one good. `new` is given what that was."""
    to = now.bundle if isinstance(now, Amount) else now
    if not (isinstance(to, Held) or (isinstance(to, Variable) and to.local.mutable)):
        hint = "Only declared bundles can be changed, and a name for a whole bundle as a whole."
        raise Mistake(now.node, f"'{now.node.span.text}' cannot be changed like this", hint)
    before = Local("", to.type, to.node)
    old = core.variable(before)
    if not isinstance(now, Amount):
        return s.SetGoods(to, before, new(old), span=line.span)
    is_the_one = core.eq(Good(NUMBER, to.node), now.index)
    value = core.choice(is_the_one, new(bundles.amount(old, now.index, now.node)), old, to.type)
    return s.SetGoods(to, before, value, span=line.span)


def mark_target(cx: Checker, scope: Scope, path: ast.Expr, name: ast.Word) -> Read:
    holder = names.as_holder(cx, expressions.value(cx, scope, path), name.text)
    to = names.stored(cx, scope, holder, name, path)
    if to is None or to.type != TRUTH:
        noun = holder.type.holder
        marks = [n for (of, n), each in cx.world.properties.items() if of == noun and each.type == TRUTH]
        block = "table has:" if noun == "table" else f"each {noun} has:"
        hint = f"Declare it under '{block}' with the line: {name.text}: a mark"
        raise cx.mistakes.unknown(name, f"{holder.type} has no mark called '{name.text}'", marks, hint)
    return to


@check_statement.case(ast.Mark)
def _mark(cx: Checker, scope: Scope, node: ast.Mark) -> ast.Statement:
    to, lasting, flows = mark_target(cx, scope, node.holder, node.name), None, cx.outline.flows
    if node.lasting is not None:
        unit = node.lasting.unit.text.removesuffix("s")
        timer = to.property.timers.get(unit)
        if timer is None or node.negated is not None or unit not in flows:
            spans = " or ".join(f"{span}s" for span in ("turn", "round") if span in flows)
            message = f"only a mark that is put on can last, for so many {spans}"
            raise Mistake(
                node.lasting, message, "Such a line looks like this: mark player as tired for 2 turns"
            )
        lasting = timer, expressions.amount(cx, scope, node.lasting.count)
    return s.Assign(to, core.truth(node, node.negated is None), lasting=lasting, span=node.span)


def exchange(cx: Checker, scope: Scope, node: ast.Swap[ast.Expr]) -> ast.Statement:
    first, second = target(cx, scope, node.first), target(cx, scope, node.second)
    olds = Local("", first.type, node.first), Local("", second.type, node.second)

    def fitted(old: Local, to: Typed) -> Typed:
        return coercion.fit(cx, core.variable(old), to.type, old.node)

    return s.Exchange(
        (first, second), olds, (fitted(olds[1], first), fitted(olds[0], second)), span=node.span
    )
