"""Warns where a field is used as a number of any card at all, though some cards lack it.

A card that the rules have asked anything about may well be known to have the field, and is left alone.
"""

from __future__ import annotations

from collections.abc import Iterator

from ruledsl.compiler.resolve.outline import Outline
from ruledsl.compiler.typed.symbols import Deck, World
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast

_ARITHMETIC = (ast.Adjust, ast.Arith, ast.Divide, ast.Repeat, ast.Deal)
_Use = tuple[ast.Group, ast.Word]
"""A group, and what is read of its members as a number."""


def blank_fields(outline: Outline, world: World) -> Iterator[tuple[ast.Node, str, str]]:
    if not any(NONE in field.values for deck in world.decks.values() for field in deck.fields.values()):
        return
    for group, name in _uses(outline):
        deck = _deck_of(world, group)
        field = deck.fields.get(name.text) if deck else None
        if deck is None or field is None or field.type.sort != "number" or NONE not in field.values:
            continue
        lacking = [card for card, value in zip(deck.cards, field.values, strict=True) if value == NONE]
        who = listed(lacking if len(lacking) <= 3 else [*lacking[:2], f"{len(lacking) - 2} more"], "and")
        message = f"{who} {'has' if len(lacking) == 1 else 'have'} no '{name.text}', so this can fail in play"
        hint = (
            f"Add to the first line of the deck {deck.name}: ', {name.text} 0 by default'. "
            f"Or leave such cards out, with: whose {name.text} is not none"
        )
        yield name, message, hint


def _deck_of(world: World, group: ast.Group) -> Deck | None:
    """If the group is simply the cards of some pile or deck."""
    noun = group.noun
    if noun.name.text != "card" or group.filter is not None:
        return None
    places = {word.text for word in noun.find(ast.Word)}
    decks = {each.deck for each in world.piles.values() if each.name.text in places}
    decks = decks or {each for each in world.decks.values() if each.name in places}
    if type(noun) is ast.Noun:
        decks = set(world.decks.values())
    return decks.pop() if len(decks) == 1 else None


def _uses(outline: Outline) -> Iterator[_Use]:
    for total in outline.all(ast.Aggregate):
        yield total.group, total.key.steps[0].name
    for group in outline.all(ast.Group):
        yield from ((group, best.key.steps[0].name) for best in (group.ranking.keys if group.ranking else ()))
    for loop in outline.all(ast.For):
        if isinstance(loop.order, ast.Order):
            yield loop.group, loop.order.key.steps[0].name
    for part in outline.rules.parts:
        if namings := list(_namings(part)):
            added_up = list(_added_up(part))
            for name, group in namings:
                yield from ((group, field) for holder, field in added_up if holder == name)


def _namings(part: ast.Node) -> Iterator[tuple[str, ast.Group]]:
    for node in part.walk():
        if isinstance(node, ast.Choose | ast.Draw) and isinstance(node.among, ast.Some):
            yield ast.last_word(node.target), node.among.group
        elif isinstance(node, ast.For):
            yield (node.alias or node.group.noun.name).text, node.group
        elif isinstance(node, ast.Plays) and isinstance(node.target, ast.Some):
            yield "card", node.target.group


def _added_up(part: ast.Node) -> Iterator[tuple[str, ast.Word]]:
    """Each name and field that arithmetic is done on, where no condition speaks of that name."""
    asked = {word.text for claim in part.find(ast.Claim) for word in claim.find(ast.Word)}
    for node in part.walk():
        if isinstance(node, _ARITHMETIC):
            for read in node.children():
                if (
                    isinstance(read, ast.Get)
                    and isinstance(read.holder, ast.Word)
                    and read.holder.text not in asked
                ):
                    yield read.holder.text, read.step.name
