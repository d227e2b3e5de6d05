"""Claims: `X is ...`, `X holds ...` and `ACTION happened`."""

from __future__ import annotations

from collections.abc import Callable

from ruledsl.compiler.check import (
    bundles,
    carriers,
    coercion,
    contents,
    core,
    defines,
    expressions,
    inputs,
    names,
    paths,
    relations,
    shapes,
    tallies,
    tiles,
)
from ruledsl.compiler.check.context import Checker, Scope, check_value
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.types import NUMBER, TRUTH
from ruledsl.compiler.typed.values import Typed
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import Operator
from ruledsl.syntax import ast

_ORDERS: dict[str, tuple[Operator, bool]] = {
    "below": ("<", False),
    "at most": ("<=", False),
    "above": ("<", True),
    "at least": ("<=", True),
}
"""The machine's operator, and whether the sides change places."""


@check_value.case(ast.Claim)
def _claim(cx: Checker, scope: Scope, node: ast.Claim) -> Typed:
    subject = node.subject
    if not isinstance(subject, ast.EachOf):
        return _over(cx, scope, subject, lambda it: test(cx, scope, it, node.test, subject))
    word, other = expressions.quantifier(subject.determiner)
    return core.quantify(
        word,
        expressions.bare(cx, scope, subject.noun, other),
        lambda it: test(cx, scope, names.follow(cx, scope, it, subject.key), node.test, subject),
    )


def _over(cx: Checker, scope: Scope, operand: ast.Expr, holds_for: Callable[[Typed], Typed]) -> Typed:
    if isinstance(operand, ast.Some):
        return core.quantify(*expressions.some(cx, scope, operand), holds_for)
    return holds_for(expressions.value(cx, scope, operand))


def test(
    cx: Checker, scope: Scope, subject: Typed, node: ast.Is | ast.Holds | ast.Connected, at: ast.Node
) -> Typed:
    """`is ...` or `holds ...`, of a subject that was written at `at`."""

    def asked(it: Typed) -> Typed:
        if isinstance(node, ast.Connected):
            return paths.connected(cx, scope, it, node, at)
        if isinstance(node, ast.Fits):
            return _over(
                cx,
                scope,
                node.operand,
                lambda other: shapes.fits(cx, it, other, node) or tiles.fits(cx, scope, it, other, node),
            )
        if isinstance(node, ast.Bears):
            return carriers.bears(cx, it, node, at)
        if isinstance(node, ast.Covers):
            purse = bundles.as_bundle(cx, it, at)
            return _over(
                cx,
                scope,
                node.operand,
                lambda price: bundles.covers(
                    cx, purse, bundles.as_bundle(cx, price, node.operand, purse.type.of)
                ),
            )
        if isinstance(node, ast.Holds):
            return _holds(cx, scope, it, node.operand, at)
        return related(cx, scope, it, relation_of(node), node.operand, at)

    answer = core.share(subject, asked) if isinstance(node.operand, ast.Some) else asked(subject)
    return core.not_(answer) if isinstance(node, ast.Is | ast.Connected) and node.negated else answer


def relation_of(node: ast.Is) -> str:
    return " ".join(word.text for word in node.relation.words) if node.relation is not None else ""


def related(
    cx: Checker, scope: Scope, subject: Typed, relation: str, operand: ast.Expr, at: ast.Node
) -> Typed:
    answer_is = "" if relation or operand.span.text in scope.names else operand.span.text.casefold()
    if answer_is in ("yes", "no") and subject.type.sort == "truth":
        return subject if answer_is == "yes" else core.eq(subject, 0)
    if relation in _ORDERS:
        operator, swapped = _ORDERS[relation]
        left = coercion.as_number(cx, subject, at)

        def compare(other: Typed) -> Typed:
            right = coercion.as_number(cx, other, operand)
            return core.op(operator, right, left, TRUTH) if swapped else core.op(operator, left, right, TRUTH)

        return _over(cx, scope, operand, compare)
    if relation == "in":
        return _over(cx, scope, operand, lambda holder: relations.holds(cx, scope, holder, subject, operand))
    if relation == "on":
        subject = names.place_of(cx, scope, subject, at)
    elif (
        isinstance(operand, ast.Word) and (answer := _adjective(cx, scope, subject, operand, at)) is not None
    ):
        return answer
    if not isinstance(operand, ast.Some):
        other = _compared(cx, scope, subject, operand)
        if subject.type.sort == "space":
            coercion.on_board(cx, other, operand)
        return relations.same(cx, subject, other, operand)
    deck = coercion.deck_of(cx, subject) if subject.type.sort == "card" else None
    word, found = expressions.some(cx, scope, operand, deck)
    if word == "every":
        return core.quantify(word, found, lambda other: relations.same(cx, subject, other, operand))
    within = relations.has(cx, found, subject, operand)
    return within if word == "a" else core.not_(within)


def _compared(cx: Checker, scope: Scope, subject: Typed, operand: ast.Expr) -> Typed:
    """An unknown name after `is` may be a misspelt mark or define, as well as a misspelt value."""
    try:
        return expressions.beside(cx, scope, operand, subject.type)
    except Mistake as mistake:
        found = mistake.diagnostic
        if (
            not isinstance(operand, ast.Word)
            or found.span != operand.span
            or "nothing is" not in found.message
        ):
            raise
        noun, word, world = subject.type.noun, operand.text, cx.world
        known = [key.name for key in world.defines if key.form is ast.AdjectiveTerm and key.subject == noun]
        own = (each for each in world.properties.values() if each.holder == subject.type.holder)
        known += [each.name for each in own if each.type == TRUTH]
        hint = found.hint
        if subject.type.sort == "thing" and not hint.startswith("Did you mean"):
            hint = f"Declare a mark called {word}, or write: define {noun} is {word}: ..."
        raise cx.mistakes.unknown(operand, found.message, known, hint) from None


def _adjective(cx: Checker, scope: Scope, subject: Typed, name: ast.Word, at: ast.Node) -> Typed | None:
    world, word = cx.world, name.text
    if word in scope.names:
        return None
    if subject.type.sort == "game" and word == "over":
        return names.built_in(cx, scope, names.table(cx, at), "game over", at)
    kinds = [subject.type]
    if coercion.is_numeric(cx, subject.type):
        kinds += [NUMBER] if world.numbered is None else [NUMBER, world.numbered.type]
    for kind in kinds:
        noun = kind.noun
        define, mark = world.define(ast.AdjectiveTerm, noun, word), world.properties.get((kind.holder, word))
        if define is not None or (mark is not None and mark.type == TRUTH):
            holder = coercion.as_space(cx, subject, at) if noun == "space" else subject
            if define is not None:
                return core.retyped(defines.use(cx, scope, define, {noun: holder}, name, name), TRUTH)
            return names.step(cx, scope, holder, ast.Step(None, name, span=name.span), at)
    if word == "empty" and is_emptiness(cx, subject):
        return core.eq(core.size(contents.cards(scope, coercion.deck_of(cx, subject), subject, at), at), 0)
    if word == "empty" and subject.type.sort == "bundle" and word not in world.constants:
        return core.eq(bundles.size(cx, subject, at), 0)
    if word == "eliminated" and subject.type.noun == "player":
        out = names.built_in(cx, scope, subject, "elimination", at)
        return core.truth(at, False) if out is None else core.ne(out, 0)
    return tiles.adjective(cx, scope, subject, word, at)


def is_emptiness(cx: Checker, subject: Typed) -> bool:
    """Whether `is empty` asks for no cards. The designer may have a pile of that name."""
    named = ("table", "empty") in cx.world.piles or cx.world.define(ast.ValueTerm, "", "empty")
    return subject.type.sort == "pile" and not named


def _holds(cx: Checker, scope: Scope, holder: Typed, operand: ast.Expr, at: ast.Node) -> Typed:
    if isinstance(operand, ast.Tally | ast.Quantity):
        return tallies.holds(cx, scope, holder, operand, at)
    if holder.type.sort != "pile" or not isinstance(operand, ast.Some):
        return _over(cx, scope, operand, lambda it: relations.holds(cx, scope, holder, it, at))
    deck = coercion.deck_of(cx, holder)
    word, found = expressions.some(cx, scope, operand, deck)
    if word == "every":
        return core.quantify(word, found, lambda card: relations.holds(cx, scope, holder, card, at))
    cards = contents.cards(scope, deck, holder, at)
    if operand.group.span.text == "card":
        some_there = core.ne(core.size(cards, at), 0)
    else:
        fitting = relations.among(cx, scope, cards, found, operand)
        some_there = core.quantify("a", fitting, lambda card: core.truth(at, True))
    return some_there if word == "a" else core.not_(some_there)


@check_value.case(ast.Happened)
def _happened(cx: Checker, scope: Scope, node: ast.Happened) -> Typed:
    expressions.needs_period(scope, node, "happened")
    name, outline = node.name.text, cx.outline
    part = outline.actions.get(name) or outline.named_rules.get(name)
    if part is None:
        known, hint = (
            [*outline.actions, *outline.named_rules],
            "Only actions and rules can be said to have happened.",
        )
        raise cx.mistakes.unknown(node.name, f"there is no action or rule called '{name}'", known, hint)
    cx.references.add(node.name, ast.rule_name(type(part)), part.name)
    flag = t.Happened(TRUTH, node, name, "", 1, core.const(node, 0))
    if node.who is not None and node.label is not None:
        label, wanted = node.label.text, inputs.declared(part) if isinstance(part, ast.Action) else {}
        if label not in wanted:
            hint = f"It takes {listed(wanted, 'and')}." if wanted else "It takes no inputs."
            raise cx.mistakes.unknown(node.label, f"'{name}' has no input called '{label}'", wanted, hint)
        type_ = inputs.type_named(cx, wanted[label].noun)
        if type_.sort != "thing":
            raise Mistake(
                node.label, f"'{label}' is {type_}", "Ask about a player, a piece or a list's entry."
            )
        cx.references.add(node.label, "name", wanted[label].name, type_)
        holders = cx.world.things[type_.of].values
        index = core.index(expressions.of_type(cx, scope, node.who, type_), holders, node.who)
        flag = t.Happened(TRUTH, node, name, label, len(holders), index)
    return flag if node.never is None else core.not_(flag)
