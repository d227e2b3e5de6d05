"""The modifiers of cards, which bend a define once for each copy that is in the right pile."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ruledsl.compiler.check import carriers, coercion, core, expressions
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Lasting, PileProperty
from ruledsl.compiler.typed.types import NUMBER, Type
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.syntax import ast


def bent(cx: Checker, scope: Scope, value: Typed, modifiers: Sequence[ast.CardModifier], name: str) -> Typed:
    """`name` is the one under which a modifier finds the value so far."""
    if scope.fixed is not None:
        hint = "Use a plain number or a parameter there."
        raise Mistake(
            scope.used_at or value.node, "this must be known before play, but cards change it", hint
        )
    so_far = Local(name, value.type.unbounded(), modifiers[0])
    cards: dict[str, Local] = {}
    zones: dict[PileProperty, dict[ast.CardModifier, Typed]] = defaultdict(dict)
    type_ = value.type
    for modifier in modifiers:
        for deck in carriers.decks_of(cx, modifier):
            with cx.mistakes.catching():
                card = cards.setdefault(deck.name, carriers.this_card(deck, modifier))
                inner = carriers.with_inputs(cx, scope.binding(so_far).binding(card), modifier, card)
                piles, there = carriers.zone(cx, inner, modifier.zone, card)
                within = range(piles.first, piles.first + len(piles.holders))
                deck.lasting[modifier] = Lasting(
                    modifier.name.text, (*carriers.places(deck, modifier),), within
                )
                test = core.and_(there, expressions.guard(cx, inner, modifier.guard, modifier))
                after = expressions.of_type(cx, inner, modifier.value, so_far.type)
                type_ = coercion.join(cx, type_, after.type, modifier.value)
                result = core.choice(test, after, core.variable(so_far), so_far.type)
                zones[piles][modifier] = t.Within(result.type, modifier, modifier.name.text, result)
    for piles in (each for each in cx.world.piles.values() if each in zones):
        at, card = so_far.node, cards[piles.deck.name]
        holders = core.listing(at, NUMBER, piles.holders)
        holder = core.member_of(holders)
        pile = t.PileOf(Type("pile", piles.deck.name), at, piles, core.variable(holder), None)
        deck, step = piles.deck, _step(so_far, card, piles, zones[piles])
        found = t.Cards(
            deck.type, at, deck.kinds, deck.total, deck, range(deck.kinds), pile, scope.past, True
        )
        one_pile = t.Carry(type_, at, core.variable(so_far), so_far, found, card, step)
        value = t.Carry(type_, at, value, so_far, holders, holder, one_pile)
    return value


def _step(
    so_far: Local, card: Local, piles: PileProperty, results: Mapping[ast.CardModifier, Typed]
) -> Typed:
    """What one card makes of the value: its first modifier, then its second, and so on."""
    deck, at, cases = piles.deck, so_far.node, list(results.values())
    placed: dict[int, list[tuple[tuple[int, int], int]]] = defaultdict(list)
    for number, modifier in enumerate(results):
        for kind, place in carriers.places(deck, modifier).items():
            placed[kind].append((place, number))
    rows = [[number for _, number in sorted(placed[kind])] for kind in range(deck.kinds)]
    step: Typed | None = None
    for nth in reversed(range(max(map(len, rows)))):
        entries = tuple(row[nth] if nth < len(row) else -1 for row in rows)
        options = [
            (each, cases[each] if each >= 0 else core.variable(so_far)) for each in sorted(set(entries))
        ]
        which = Local("", NUMBER, at)
        looked_up = core.table(entries, coercion.kind_of(core.variable(card), at), NUMBER)
        result = t.Let(so_far.type, at, which, looked_up, _bisected(core.variable(which), options))
        step = result if step is None else t.Let(so_far.type, at, so_far, result, step)
    assert step is not None
    return step


def _bisected(which: Typed, options: Sequence[tuple[int, Typed]]) -> Typed:
    if len(options) == 1:
        return options[0][1]
    half = len(options) // 2
    low, high = _bisected(which, options[:half]), _bisected(which, options[half:])
    return core.choice(core.at_most(which, options[half - 1][0]), low, high, high.type)
