"""Warnings for lines that seem to tell apart two copies of a card, in a deck whose copies are alike."""

from __future__ import annotations

from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Deck
from ruledsl.compiler.typed.values import Checked, Function, Group, Local
from ruledsl.syntax import ast


def _has_twins(deck: Deck, kinds: range | list[int]) -> bool:
    return any(deck.most_copies(kind) > 1 for kind in kinds)


def warn_of_placing(cx: Checker, group: Group, at: ast.Node) -> None:
    """`every card that is in hand` takes in the copies that are elsewhere, too."""
    cards = t.origin(group)
    if not (isinstance(group, t.Filtered) and isinstance(cards, t.Cards) and cards.pile is None):
        return
    if _has_twins(cards.deck, cards.kinds) and (pile := _asked_pile(group.test, {group.member}, set())):
        message = f"this takes in the copies in every pile, as soon as one of them is in {pile}"
        hint = f"Name the piles in the group: 'card in {pile}', or for several 'card in {pile} or in ...'."
        cx.mistakes.warn(at, message, hint)


def _asked_pile(test: Checked, names: set[Local], entered: set[Function]) -> str | None:
    """A pile of which the test asks whether it holds the card that has these names."""

    def is_the_card(piece: Checked) -> bool:
        return isinstance(piece, t.Variable) and piece.local in names

    for piece in t.walk(test):
        if isinstance(piece, t.Let) and is_the_card(piece.value):
            names.add(piece.local)
        elif isinstance(piece, t.Member) and is_the_card(piece.value):
            if isinstance(cards := t.origin(piece.group), t.Cards) and cards.pile is not None:
                return cards.pile.node.span.text
        elif isinstance(piece, t.Use) and piece.function not in entered:
            pairs = zip(piece.function.parameters, piece.arguments, strict=True)
            if given := {local for local, argument in pairs if is_the_card(argument)}:
                entered.add(piece.function)
                if pile := _asked_pile(piece.function.body, given, entered):
                    return pile
    return None


def warn_of_others(cx: Checker, card: Local, at: ast.Node) -> None:
    """In an ability, `another card` leaves out every copy of this one."""
    deck = cx.world.decks[card.type.of]
    kinds = [kind for source, borne in deck.abilities.items() if source.name is card.node for kind in borne]
    if _has_twins(deck, kinds):
        hint = f"To tell copies apart, write 'each card of {deck.name} has:' with a line 'owner: a player'."
        cx.mistakes.warn(at, "this leaves out every copy of this card, since they are alike", hint)
