"""Which cards bear an ability, and the names that its lines can use: `this card`, and its inputs."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce

from ruledsl.compiler.check import coercion, core, expressions, inputs
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Deck, PileProperty
from ruledsl.compiler.typed.types import PLAYER, TRUTH, Type
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast

Part = ast.CardRule | ast.CardModifier


def decks_of(cx: Checker, part: Part) -> list[Deck]:
    return [deck for deck in cx.world.decks.values() if deck.abilities.get(part.source)]


def this_card(deck: Deck, part: Part) -> Local:
    return Local(ast.THIS_CARD, deck.type, part.name)


def places(deck: Deck, part: Part) -> Mapping[int, tuple[int, int]]:
    """For each kind of card that bears it, where it stands among that card's abilities."""
    return {kind: (each.order, part.span.line) for kind, each in deck.abilities.get(part.source, {}).items()}


def with_inputs(cx: Checker, scope: Scope, part: Part, card: Local) -> Scope:
    """An input is looked up by the card, as a field is. So one routine serves all the cards that list it."""
    if not isinstance(part.source, ast.Ability):
        return scope
    deck = cx.world.decks[card.type.of]
    borne = deck.abilities.get(part.source, {})
    for number, each in enumerate(part.source.inputs or ()):
        type_, values = (
            inputs.type_named(cx, each.noun),
            {kind: it.inputs[number] for kind, it in borne.items()},
        )
        if type_.sort == "number" and values:
            types = dict.fromkeys(value.type for value in values.values())
            type_ = reduce(lambda a, b: coercion.join(cx, a, b, each), types)
        entries = tuple(values[kind].value if kind in values else 0 for kind in range(deck.kinds))
        value = core.table(entries, coercion.kind_of(core.variable(card), each), type_)
        scope = scope.binding(Local(each.name.text, type_, each.name, alias=value))
    return scope


def zone(cx: Checker, scope: Scope, written: ast.Expr, card: Local) -> tuple[PileProperty, Typed]:
    """The piles in which to look for a card `while in` one of them, and whether it is in the right one."""
    pile = expressions.pile(cx, scope, written)
    if not isinstance(pile, t.PileOf):
        hint = "Write, for example: while in its owner's field:"
        raise Mistake(written, "name the pile here as it is declared", hint)
    if pile.type.of != card.type.of:
        message = f"this pile is of {pile.type.of}, and a card of {card.type.of} has this ability"
        raise Mistake(written, message, "Name a pile of the card's own deck.")
    return pile.piles, core.eq(pile_of(core.variable(card), written), pile)


def pile_of(card: Typed, at: ast.Node) -> Typed:
    return t.Whereabouts(Type("pile", card.type.of), at, card)


def holder(cx: Checker, card: Typed, at: ast.Node) -> Typed:
    """The player who has the pile that a card is in, or owns the piece that has it."""
    deck = coercion.deck_of(cx, card)
    holders = cx.world.pile_owners(deck)
    index = core.op("-", pile_of(card, at), deck.first_pile)
    return core.table(holders, index, PLAYER.or_none() if NONE in holders else PLAYER)


def owner(cx: Checker, card: Typed, at: ast.Node) -> Typed:
    """The player who brought a card. If nobody did, or its copies are alike, that is its holder."""
    deck = coercion.deck_of(cx, card)
    if deck.brought_by is None or set(deck.brought_by) == {NONE}:
        return holder(cx, card, at)

    def of(it: Typed) -> Typed:
        assert deck.brought_by is not None
        brought = core.table(deck.brought_by, coercion.kind_of(it, at), PLAYER)
        if NONE not in deck.brought_by:
            return brought
        held = holder(cx, it, at)
        return core.choice(core.eq(brought, NONE), held, brought, held.type)

    return core.share(card, of)


def bears(cx: Checker, card: Typed, test: ast.Bears, at: ast.Node) -> Typed:
    """`has guard`, or `has no guard`."""
    name, shared = test.operand, {each.name.text: each for each in cx.outline.all(ast.Ability)}
    assert isinstance(name, ast.Word)
    if card.type.sort != "card":
        hint = f"Only a card has abilities. For a pile write 'holds', and for a mark 'is {name.text}'."
        raise Mistake(test, f"'{at.span.text}' is {card.type}, which has no abilities", hint)
    if name.text not in shared:
        hint = f"Declare it, as in: ability {name.text}"
        raise cx.mistakes.unknown(name, f"there is no ability called '{name.text}'", shared, hint)
    if card.type.of not in cx.world.decks:
        raise Echo
    cx.references.add(name, "ability", shared[name.text].name)
    deck = coercion.deck_of(cx, card)
    kinds = deck.abilities.get(shared[name.text], {})
    entries = tuple(int((kind in kinds) != isinstance(test, ast.Lacks)) for kind in range(deck.kinds))
    return core.table(entries, coercion.kind_of(card, at), TRUTH)
