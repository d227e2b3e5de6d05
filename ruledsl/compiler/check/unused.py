"""Checks the parts that nothing uses, with stand-ins for whatever they would be given."""

from __future__ import annotations

import contextlib
from itertools import product

from attrs import evolve

from ruledsl.compiler.check import (
    assignments,
    bundles,
    carriers,
    core,
    defines,
    events,
    expressions,
    flow,
    inputs,
    occurrences,
    routines,
)
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Echo, Mistake, Mistakes
from ruledsl.compiler.resolve.outline import names_a_group
from ruledsl.compiler.typed.statements import Situation
from ruledsl.compiler.typed.types import PLAYER, Type
from ruledsl.compiler.typed.values import Local
from ruledsl.diagnostics import article
from ruledsl.syntax import ast

_Part = ast.Action | ast.Rule | ast.Define


def check_unused(cx: Checker) -> None:
    outline, decks = cx.outline, list(cx.world.card_decks) or [""]
    spaces = [board.type for board in cx.world.declared_boards] or [Type("space")]
    parts: list[_Part] = [*outline.all(ast.Action), *outline.all(ast.Rule), *outline.all(ast.Define)]
    ambiguous = []
    for part in parts:
        if part in cx.reached:
            continue
        words = {word.text for word in part.find(ast.Word)} | (
            {"space"} if any(part.find(ast.Deed)) else set()
        )
        if (len(decks) > 1 and words & {"card", "pile"}) or (len(spaces) > 1 and "space" in words):
            ambiguous.append(part)
        else:
            _try(cx, part, decks[0], spaces[0])
    # Only a use could say which deck or board is meant. If the part suits none, that is worth a warning.
    mistakes = cx.mistakes
    for part in (part for part in ambiguous if part not in cx.reached):
        attempts = []
        for deck, space in product(decks, spaces):
            cx.mistakes, before = Mistakes(doubtful=mistakes.doubtful), len(cx.instances.routines)
            _try(cx, part, deck, space)
            attempts.append(cx.mistakes.errors)
            # A faulty routine that was kept would not be checked again, and so would pass the next attempt.
            while cx.mistakes.errors and len(cx.instances.routines) > before:
                cx.instances.routines.popitem()
        cx.mistakes = mistakes
        for mistake in min(attempts, key=len):
            mistakes.add(evolve(mistake, severity="warning"))
    for turn in [each for each in outline.all(ast.Flow) if each not in cx.reached]:
        cx.mistakes = own = Mistakes(doubtful=mistakes.doubtful)
        flow.flow(cx, turn)
        routines.check_waiting(cx)
        cx.mistakes = mistakes
        for mistake in own.errors:
            mistakes.add(mistake if mistakes.setbacks else evolve(mistake, severity="warning"))


def _try(cx: Checker, part: _Part, deck: str, space: Type) -> None:
    def stand_in(name: str, noun: ast.Word) -> Local:
        type_ = inputs.type_named(cx, noun)
        if type_.sort == "bundle":
            goods = [deck.goods for deck in cx.world.decks.values() if deck.goods is not None]
            if len(goods) != 1:
                raise Echo  # Only a use could say which goods are meant.
            type_ = bundles.type_of(goods[0])
        type_ = space if type_.noun == "space" else type_
        return assignments.new_local(
            cx, name, Type(type_.sort, deck) if type_.sort in ("card", "pile") else type_, noun
        )

    def noun(word: str) -> Local:
        return stand_in(word, ast.Word(word, span=part.span))

    def given_to(taker: ast.Action | ast.Define) -> dict[str, Local]:
        return {name: stand_in(name, each.noun) for name, each in inputs.declared(taker).items()}

    scope = Scope(situation=Situation(in_round=any(part.find(ast.TakeTurns))))
    # Where it would be used, any of these might be in reach.
    things = [kind for kind in cx.world.things if kind != "table"]
    for word in (*things, *defines.NOUNS, "corner") if isinstance(part, ast.Define) else ("player",):
        with contextlib.suppress(Mistake, Echo):
            scope.names[word] = noun(word)
    with cx.mistakes.catching():
        if isinstance(part, ast.Define):
            given = given_to(part)
            if not isinstance(part.term, ast.ValueTerm):
                given[part.term.subject.text] = stand_in(part.term.subject.text, part.term.subject)
            values = {name: core.variable(local) for name, local in given.items()}
            if names_a_group(part) or isinstance(part.term, ast.RelationTerm):
                defines.group(cx, scope, part, values, part.term.name, None)
            else:
                defines.use(cx, scope, part, values, part.term.name, part)
        elif isinstance(part, ast.Action):
            seen = routines.with_player(scope, given_to(part))
            routines.routine(
                cx, scope, "action", part, seen, lambda inner, made: events.check_body(cx, inner, made)
            )
        elif isinstance(part, ast.CardRule) and isinstance(part.trigger, ast.Played):
            for each in carriers.decks_of(cx, part) or [cx.world.decks[name] for name in [deck] if name]:
                events.try_ability(cx, scope, part, {"card": Local("card", each.type, part)}, each)
        elif isinstance(part.trigger, ast.Occurrence):
            events.listening(cx, scope, [part], occurrences.stand_ins(cx, part.trigger, deck))
        elif isinstance(part.trigger, ast.Deed):
            actor, plays = _actor(cx, scope, part.trigger), isinstance(part.trigger, ast.Plays)
            thing = noun("card" if plays else "space")
            events.listening(
                cx, scope, [part], {actor.of: Local(actor.of, actor, part), thing.name: thing}, actor.of
            )
        elif (action := cx.outline.actions.get(part.trigger.subject.text)) is not None:
            events.listening(cx, scope, [part], given_to(action))
    routines.check_waiting(cx)


def _actor(cx: Checker, scope: Scope, deed: ast.Deed) -> Type:
    things, word = cx.world.things.get(deed.subject.text), deed.subject.text
    is_card = word == "card" or any(word in deck.named for deck in cx.world.decks.values())
    if things is None and is_card and isinstance(deed, ast.Enters):
        hint = f"Write: when {article(word)} enters {deed.target.span.text}"
        raise Mistake(deed.subject, f"there can be more than one {word}", hint)
    actor = things.type if things else expressions.value(cx, scope, deed.subject).type
    if isinstance(deed, ast.Plays) and actor.of != PLAYER.of:
        raise Mistake(deed.subject, "only a player plays cards", "Write 'player'.")
    return actor
