"""Claims: `X is ...`, `X holds ...` and `ACTION happened`."""

from __future__ import annotations

from collections.abc import Callable

from ruledsl.compiler import defines, fitting, groups, names, nouns, values
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.emitter import at_index
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import TRUTH, Value
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import NONE, Expr, Operator
from ruledsl.syntax.tree import Node

_ORDERS: dict[str, tuple[Operator, bool]] = {
    "below": ("<", False),
    "at most": ("<=", False),
    "above": ("<", True),
    "at least": ("<=", True),
}
"""The machine's operator, and whether the sides change places."""


def claim(cx: Context, scope: Scope, node: Node) -> Expr:
    subject, predicate = node.args
    if subject.kind == "each_of":
        det, noun, key = subject.args
        word, other = groups.quantifier(det)
        found = groups.bare(cx, scope, noun, other)
        return groups.quantify(
            cx, word, found, lambda it: test(cx, scope, names.follow(cx, scope, it, key), predicate, subject)
        )
    return _over(cx, scope, subject, lambda it: test(cx, scope, it, predicate, subject))


def _over(cx: Context, scope: Scope, operand: Node, holds_for: Callable[[Value], Expr]) -> Expr:
    if operand.kind == "some":
        return groups.quantify(cx, *groups.some(cx, scope, operand), holds_for)
    return holds_for(values.value(cx, scope, operand))


def test(cx: Context, scope: Scope, subject: Value, node: Node, at: Node) -> Expr:
    """`is ...` or `holds ...`, of a subject that was written at `at`."""
    operand = node.args[-1]

    def asked(it: Value) -> Value:
        if node.kind == "holds":
            return Value(_holds_operand(cx, scope, it, operand, at), TRUTH)
        return Value(related(cx, scope, it, relation_of(node), operand, at), TRUTH)

    answer = (fitting.sharing(cx, subject, asked) if operand.kind == "some" else asked(subject)).expr
    return x.not_(answer) if node.kind == "is" and node.args[0] is not None else answer


def relation_of(node: Node) -> str:
    return " ".join(word.word for word in node.args[1].args) if node.args[1] is not None else ""


def related(cx: Context, scope: Scope, subject: Value, relation: str, operand: Node, at: Node) -> Expr:
    if relation in _ORDERS:
        operator, swapped = _ORDERS[relation]
        left = fitting.as_number(cx, subject, at).expr

        def compare(other: Value) -> Expr:
            right = fitting.as_number(cx, other, operand).expr
            return x.op(operator, right, left) if swapped else x.op(operator, left, right)

        return _over(cx, scope, operand, compare)
    if relation == "in":
        return _over(cx, scope, operand, lambda holder: holds(cx, scope, holder, subject, operand))
    if relation == "on":
        subject = names.place_of(cx, scope, subject, at)
    elif (
        operand.kind == "name" and (answer := _adjective(cx, scope, subject, operand.args[0], at)) is not None
    ):
        return answer
    if operand.kind != "some":
        other = _compared(cx, scope, subject, operand)
        if subject.type.sort == "space":
            fitting.on_board(cx, other, operand)
        return same(cx, subject, other, operand)
    deck = fitting.deck_of(cx, subject) if subject.type.sort == "card" else None
    word, found = groups.some(cx, scope, operand, deck)
    if word == "every":
        return groups.quantify(cx, word, found, lambda other: same(cx, subject, other, operand))
    within = groups.has(cx, found, subject, operand)
    return within if word == "a" else x.not_(within)


def _compared(cx: Context, scope: Scope, subject: Value, operand: Node) -> Value:
    try:
        return values.beside(cx, scope, operand, subject.type)
    except Mistake as mistake:
        if operand.kind != "name" or not mistake.diagnostic.message.startswith("nothing is called"):
            raise
        noun, word, world = subject.type.noun, operand.word, cx.world
        known = [name for term, of, name in world.defines if term == "t_adjective" and of == noun]
        known += [name for (of, name), each in world.properties.items() if of == noun and each.type == TRUTH]
        hint = mistake.diagnostic.hint
        if subject.type.sort == "thing" and not hint.startswith("Did you mean"):
            hint = f"Declare a mark called {word}, or write: define {noun} is {word}: ..."
        raise cx.mistakes.unknown(operand.args[0], mistake.diagnostic.message, known, hint) from None


def _adjective(cx: Context, scope: Scope, subject: Value, name: Node, at: Node) -> Expr | None:
    world, word = cx.world, name.word
    if word in scope.names:
        return None
    if subject.type.sort == "game" and word == "over":
        return cx.read(scope, world.properties["table", "game over"].array)
    kinds = [subject.type.noun]
    if fitting.is_numeric(cx, subject.type):
        kinds += ["number", "space"] if world.board is not None and world.board.numbered else ["number"]
    for noun in kinds:
        define, mark = world.defines.get(("t_adjective", noun, word)), world.properties.get((noun, word))
        if define is not None or (mark is not None and mark.type == TRUTH):
            holder = fitting.as_space(cx, subject, at) if noun == "space" else subject
            if define is not None:
                return defines.use(cx, scope, define, {noun: holder}, name).expr
            return names.step(cx, scope, holder, Node("step", (None, name), name.span), at).expr
    if word == "eliminated" and subject.type.noun == "player":
        return x.ne(names.built_in(cx, scope, subject, "elimination", at) or x.FALSE, 0)
    return None


def same(cx: Context, left: Value, right: Value, at: Node) -> Expr:
    if not fitting.agree(cx, left.type, right.type):
        hint = "Compare like with like. To ask where something is, write 'is on'."
        if (left.type.sort, right.type.sort) == ("card", "word"):
            hint = f"To ask what a card is, write: is a {at.span.text}"
        raise Mistake(at, f"{left.type} can never be '{at.span.text}', which is {right.type}", hint)
    if not left.type.sort == right.type.sort == "card":
        return x.eq(left.expr, right.expr)

    def alike(a: Value, b: Value) -> Value:  # Wherever they are.
        missing = x.or_(*(x.eq(card.expr, NONE) for card in (a, b) if card.type.optional))
        kinds = x.eq(fitting.card_kind(cx, a, at), fitting.card_kind(cx, b, at))
        return Value(x.cond(missing, x.eq(a.expr, b.expr), kinds), TRUTH)

    return fitting.sharing(cx, left, lambda a: fitting.sharing(cx, right, lambda b: alike(a, b))).expr


def _holds_operand(cx: Context, scope: Scope, holder: Value, operand: Node, at: Node) -> Expr:
    if holder.type.sort != "pile" or operand.kind != "some":
        return _over(cx, scope, operand, lambda it: holds(cx, scope, holder, it, at))
    word, found = groups.some(cx, scope, operand, fitting.deck_of(cx, holder))
    if word == "every":
        return groups.quantify(cx, word, found, lambda card: holds(cx, scope, holder, card, at))
    cards = nouns.cards_in(cx, scope, holder, at)
    if operand.args[1].span.text == "card":
        some_there = x.ne(groups.size(cx, cards), 0)
    else:
        some_there = groups.quantify(cx, "a", cards, lambda card: groups.has(cx, found, card, operand))
    return some_there if word == "a" else x.not_(some_there)


def holds(cx: Context, scope: Scope, holder: Value, held: Value, at: Node) -> Expr:
    things = cx.world.things.get(holder.type.noun)
    if holder.type.sort == "pile" and (held.type.sort, held.type.of) != ("card", holder.type.of):
        hint = "Ask for one of its cards, as in: holds a guard"
        raise Mistake(at, f"this pile holds cards of {holder.type.of}, never {held.type}", hint)
    if (members := nouns.members(cx, scope, holder, at)) is not None:
        return groups.has(cx, members, held, at)
    if things is not None and things.role == "team" and held.type.noun == "player":
        return x.bit(
            cx.e.lookup(cx.world.teams, fitting.index_of(cx, holder, things.values, at)),
            fitting.seat_of(cx, held, at),
        )
    if held.type.sort == "card":
        raise Mistake(
            at, f"{holder.type} cannot hold cards", "Name the pile, as in: player's hand holds a card"
        )
    if things is None:
        holder = fitting.as_space(cx, holder, at)

    def there(it: Value) -> Value:  # Nothing holds none.
        placed = x.eq(names.place_of(cx, scope, it, at).expr, holder.expr)
        return Value(x.and_(x.ne(it.expr, NONE), placed) if it.type.optional else placed, TRUTH)

    return fitting.sharing(cx, held, there).expr


def happened(cx: Context, scope: Scope, node: Node) -> Expr:
    name, never, who, label = node.args
    values.needs_period(scope, node, "happened")
    assert scope.watcher is not None
    part = cx.actions.get(name.word) or next((r for r in cx.all("rule") if r.word == name.word), None)
    if part is None:
        known = [*cx.actions, *(rule.word for rule in cx.all("rule"))]
        hint = "Only actions and rules can be said to have happened."
        raise cx.mistakes.unknown(name, f"there is no action or rule called '{name.word}'", known, hint)
    holders, index = range(1), x.wrap(0)
    if who is not None:
        inputs = {
            each.args[1].word: each.args[0]
            for each in (part.args[1].args if part.kind == "action" and part.args[1] else ())
        }
        if label.word not in inputs:
            hint = f"It takes {listed(inputs, 'and')}." if inputs else "It takes no inputs."
            raise cx.mistakes.unknown(
                label, f"'{name.word}' has no input called '{label.word}'", inputs, hint
            )
        type_ = defines.type_named(cx, inputs[label.word])
        if type_.sort != "thing":
            raise Mistake(
                label, f"'{label.word}' is {type_}", "Ask about a player, a piece or a list's entry."
            )
        holders = cx.world.things[type_.of].values
        index = fitting.index_of(cx, values.of_type(cx, scope, who, type_), holders, who)
    period, key = scope.watcher.period, (name.word, label.word if label else "")
    period.purposes |= scope.watcher.purpose
    if key not in period.happenings:
        period.happenings[key] = cx.remember(len(holders))
    flag = at_index(period.happenings[key], index)
    return flag if never is None else x.not_(flag)
