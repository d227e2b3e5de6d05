"""Adds to a line the events that it sets off: cards that are drawn, enter or leave, and values that change.

A line that no rule listens to is left as it is, so a game pays only for the events that it uses.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ruledsl.compiler.check import (
    assignments,
    bundles,
    coercion,
    core,
    events,
    inputs,
    names,
    routines,
    triggers,
)
from ruledsl.compiler.check.context import Checker, Scope, add_events
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.statements import Routine
from ruledsl.compiler.typed.symbols import Deck, PileProperty, Property
from ruledsl.compiler.typed.types import PLAYER, Type
from ruledsl.compiler.typed.values import Group, Local, Read, Typed
from ruledsl.syntax import ast

Given = dict[str, Local | Typed]


def _event(cx: Checker, scope: Scope, rules: Sequence[ast.Rule], given: Given, at: ast.Node) -> s.Invoke:
    own = {
        name: each if isinstance(each, Local) else assignments.new_local(cx, name, each.type, at)
        for name, each in given.items()
    }

    def check(inner: Scope, routine: Routine) -> None:
        routine.body = (events.fire(cx, inner, rules, inner.names, at),)

    seen = routines.with_player(scope, own)
    routine = routines.routine(cx, scope.followed(), "event", at, seen, check, tuple(rules))
    arguments = (given.get(name, local) for name, local in seen.items() if local and local.alias is None)
    return s.Invoke(routine, tuple(arguments), span=at.span)


# --- Cards --------------------------------------------------------------------------------------------


def _may_be(cx: Checker, written: ast.Expr | None, deck: Deck, pile: Typed | None) -> bool:
    """Whether a pile that a rule names may be the one that a line moves cards to or from."""
    if written is None:
        return True
    named = (each for each in cx.world.piles.values() if each.name.text == ast.last_word(written))
    return any(each is pile.piles if isinstance(pile, t.PileOf) else each.deck is deck for each in named)


def _listeners(
    cx: Checker, kind: type[ast.Occurrence], deck: Deck, here: Typed | None, there: Typed | None
) -> Iterator[ast.Rule]:
    for rule in cx.outline.listeners(kind):
        trigger = rule.trigger
        assert isinstance(trigger, ast.Crossing | ast.Draws)
        if (
            _may_be(cx, trigger.pile, deck, here) and _may_be(cx, trigger.other, deck, there)
            if isinstance(trigger, ast.Crossing)
            else events.may_be_of(cx, trigger.card, deck)
        ):
            yield rule


def hands(cx: Checker, deck: Deck) -> tuple[int, ...]:
    """The piles that cards are drawn into: the players' hands, or if they have none, any pile of theirs."""
    theirs = [
        each for (holder, _), each in cx.world.piles.items() if holder == "player" and each.deck is deck
    ]
    drawn_into = [each for each in theirs if each.name.text == "hand"] or theirs
    return tuple(
        deck.first_pile + each.first + nth for each in drawn_into for nth in range(len(each.holders))
    )


def passage(
    cx: Checker, scope: Scope, source: Typed | None, target: Typed, at: ast.Node, *, dealt: bool = False
) -> s.Passage | None:
    """What follows when one card goes to a pile. `source` is None if only play can tell where it was."""
    deck = coercion.deck_of(cx, target)
    leaves = list(_listeners(cx, ast.Leaves, deck, source, target))
    enters = list(_listeners(cx, ast.Arrives, deck, target, source))
    draws = list(_listeners(cx, ast.Draws, deck, target, source)) if dealt and hands(cx, deck) else []
    if isinstance(target, t.PileOf) and deck.first_pile + target.piles.first not in hands(cx, deck):
        draws = []
    if scope.situation.setting_up or not (leaves or enters or draws):
        return None
    someone = "player" in scope.names or cx.has_turn(scope)
    fallback = names.lookup(cx, scope, ast.Word("player", span=at.span)) if someone else None
    card, player = assignments.new_local(cx, "card", deck.type, at), PLAYER if someone else PLAYER.or_none()
    left, entered = (Local("", Type("pile", deck.name), at) for _ in range(2))
    giver, taker = (Local("player", player, at) for _ in range(2))

    def event(rules: list[ast.Rule], who: Local, here: Local, there: Local) -> s.Body:
        given: Given = {"player": who, "card": card, triggers.HERE: here, triggers.THERE: there}
        return (_event(cx, scope, rules, given, at),) if rules else ()

    body = event(leaves, giver, left, entered) + event(enters, taker, entered, left)
    if draws:
        drawn = core.contains(core.listing(at, entered.type, hands(cx, deck)), core.variable(entered))
        drawing = event(draws, taker, entered, left)
        branch = s.Branch(drawn, body=drawing, span=at.span)
        body += drawing if isinstance(target, t.PileOf) else (s.If((branch,), span=at.span),)
    return s.Passage(card, left, entered, giver, taker, fallback, source, target, body)


def announcing(cx: Checker, scope: Scope, line: ast.Statement, cards: Group, pile: Typed) -> ast.Statement:
    """A line that moves many cards moves them all, and then each sets off its events."""
    following = passage(cx, scope, core.pile_of(cards), pile, line)
    if following is None:
        return line
    each, target = core.member_of(cards), Local("", pile.type, pile.node)
    told = s.Moved(core.variable(each), core.variable(target), following, span=line.span)
    loop = s.For(cards, each, first=(line,), body=(told,), span=line.span)
    return s.Block(body=(s.Bind(target, pile, span=line.span), loop), span=line.span)


# --- Values -------------------------------------------------------------------------------------------


def is_about(cx: Checker, trigger: ast.Changes, found: Property) -> bool:
    """As far as can be told from its words."""
    if triggers.bundle_in(cx, trigger) is not None:
        return False
    name, path = ast.last_word(trigger.value), trigger.value
    entry = cx.world.constants.get(name)
    if name != found.name and not (found.per is not None and entry and entry.type == found.per.type):
        return False
    if isinstance(path, ast.Word) or found.holder == "table":
        return isinstance(path, ast.Word) and found.holder == "table"
    assert isinstance(path, ast.Get)
    holder = path.holder
    kind = holder.kind.text if isinstance(holder, ast.Numbered) else triggers.kind_named(cx, path)
    return kind in ("", found.noun)


def _watchers(cx: Checker, found: Property) -> list[ast.Rule]:
    rules = cx.outline.listeners(ast.Changes)
    return [it for it in rules if isinstance(it.trigger, ast.Changes) and is_about(cx, it.trigger, found)]


def _change(now: Read, old: Typed) -> Given:
    """The names that a rule for a change is given."""
    found, given = now.property, Given(old_value=old)
    if found.holder != "table":
        given[found.noun] = now.holder
    if found.per is not None and now.entry is not None:
        given[found.per.name] = core.nth(found.per, now.entry)
    if found.type.sort == "number" and not found.type.optional:
        given["change"] = core.op("-", now, old)
    return given


def _watched(cx: Checker, scope: Scope, line: ast.Statement, *targets: Typed | None) -> ast.Statement:
    before: list[ast.Statement] = []
    after: list[ast.Statement] = []

    def kept(value: Typed) -> Typed:
        before.append(s.Bind(local := Local("", value.type, value.node), value, span=line.span))
        return core.variable(local)

    for read in () if scope.situation.setting_up else targets:
        if isinstance(read, Read) and (rules := _watchers(cx, read.property)):
            entry = read.entry and kept(read.entry)
            now = names.read(cx, scope, read.property, kept(read.holder), read.node, entry)
            old = kept(now)
            event = _event(cx, scope, rules, _change(now, old), line)
            differs = s.Branch(core.ne(now, old), body=(event,), span=line.span)
            after.append(s.If((differs,), span=line.span))
    return s.Watched(tuple(before), tuple(after), body=(line,), span=line.span) if after else line


@add_events.case(s.Assign)
def _assign(cx: Checker, scope: Scope, line: s.Assign) -> ast.Statement:
    return _watched(cx, scope, line, line.target)


@add_events.case(s.Exchange)
def _exchange(cx: Checker, scope: Scope, line: s.Exchange) -> ast.Statement:
    return _watched(cx, scope, line, *line.targets)


@add_events.case(s.Roll, s.Draw, s.Choose, s.Deal)
def _receive(cx: Checker, scope: Scope, line: s.Roll | s.Draw | s.Choose | s.Deal) -> ast.Statement:
    return _watched(cx, scope, line, None if line.result is None else line.result.target)


def _bundles(cx: Checker, trigger: ast.Node) -> dict[PileProperty, str]:
    """Those that a rule may be waiting for, each with the kind of thing that has it."""
    written = triggers.bundle_in(cx, trigger) if isinstance(trigger, ast.Changes) else None
    return {
        each: holder.split()[0]
        for (holder, _), each in cx.world.piles.items()
        if written is not None and triggers.is_named(cx, written, holder, each)
    }


def trading(cx: Checker, scope: Scope, line: ast.Statement, *piles: Typed) -> ast.Statement:
    """A line that may change some bundles. All its goods move before any rule hears of them."""
    before: list[ast.Statement] = []
    noted: list[ast.Statement] = []
    told: list[ast.Statement] = []
    for pile in (each for each in piles if isinstance(each, t.PileOf) and not scope.situation.setting_up):
        rules = [it for it in cx.outline.listeners(ast.Changes) if pile.piles in _bundles(cx, it.trigger)]
        if not rules:
            continue
        assert pile.piles.deck.goods is not None
        type_, at, span = bundles.type_of(pile.piles.deck.goods), pile.node, line.span
        whose, old, new = (Local("", each, at) for each in (pile.holder.type, type_, type_))
        holder = core.variable(whose)
        held = t.Held(type_, at, names.pile_of(cx, pile.piles, holder, at), False)
        before += (s.Bind(whose, pile.holder, span=span), s.Bind(old, held, span=span))
        noted.append(s.Bind(new, held, span=span))
        given: Given = {triggers.BEFORE: core.variable(old), triggers.AFTER: core.variable(new)}
        given |= {} if holder.type.noun == "table" else {holder.type.noun: holder}
        told.append(_event(cx, scope, rules, given, line))
    return s.Watched(tuple(before), (*noted, *told), body=(line,), span=line.span) if told else line


@add_events.case(s.Pay)
def _pay(cx: Checker, scope: Scope, line: s.Pay) -> ast.Statement:
    return trading(cx, scope, line, line.source, line.target)


@add_events.case(s.SetGoods)
def _set_goods(cx: Checker, scope: Scope, line: s.SetGoods) -> ast.Statement:
    return trading(cx, scope, line, line.target.pile) if isinstance(line.target, t.Held) else line


@add_events.case(s.Secretly)
def _secretly(cx: Checker, scope: Scope, line: s.Secretly) -> ast.Statement:
    for each in t.walk(line):
        if isinstance(each, s.Result) and each.target is not None and _watchers(cx, each.target.property):
            hint = "Put the block in a phase, and write the rule for when that phase ends."
            raise Mistake(each.node, "a rule waits for this to change, but here it changes in secret", hint)
    return line


# --- Rules that nothing sets off ----------------------------------------------------------------------


def stand_ins(cx: Checker, trigger: ast.Occurrence, deck: str) -> dict[str, Local]:
    """What such a rule would be given, so that it can be checked all the same."""
    types: dict[str, Type] = {}
    if isinstance(trigger, ast.Changes):
        for piles, noun in _bundles(cx, trigger).items():
            assert piles.deck.goods is not None
            types |= dict.fromkeys((triggers.BEFORE, triggers.AFTER), bundles.type_of(piles.deck.goods))
            types |= (
                {} if noun == "table" else {noun: inputs.type_named(cx, ast.Word(noun, span=trigger.span))}
            )
        for found in (each for each in cx.world.properties.values() if is_about(cx, trigger, each)):
            whose = PLAYER if found.cards is None else found.cards.type
            if found.noun not in ("table", "card"):
                whose = inputs.type_named(cx, ast.Word(found.noun, span=trigger.span))
            holder, entry = (core.variable(Local("", each, trigger)) for each in (whose, Type("number")))
            now = Read(found.type, trigger, found, holder, entry, False, None)
            types |= {name: each.type for name, each in _change(now, now).items()}
        if not types and ast.last_word(trigger.value) in cx.mistakes.doubtful:
            raise Echo
    elif not cx.world.decks:
        raise Mistake(trigger, "this game has no cards", triggers.FOR_A_MOVE)
    else:
        name = ast.last_word(trigger.pile) if isinstance(trigger, ast.Crossing) else ""
        deck = next((each.deck.name for each in cx.world.piles.values() if each.name.text == name), deck)
        types = {
            "card": Type("card", deck),
            **dict.fromkeys((triggers.HERE, triggers.THERE), Type("pile", deck)),
        }
    return {name: assignments.new_local(cx, name, type_, trigger) for name, type_ in types.items()}
