"""Rules and actions: which rules answer an event, and how they bend an action."""

from __future__ import annotations

from collections.abc import Sequence

from ruledsl.compiler.check import (
    assignments,
    blocks,
    carriers,
    core,
    expressions,
    inputs,
    names,
    predicates,
    routines,
    triggers,
)
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.check.routines import Names
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.statements import Body, Routine
from ruledsl.compiler.typed.symbols import Deck
from ruledsl.compiler.typed.values import Typed
from ruledsl.syntax import ast


def listening(
    cx: Checker, scope: Scope, rules: Sequence[ast.Rule], given: Names, actor: str = ""
) -> tuple[Routine, ...]:
    """`actor` is the kind of thing that does the deed, for rules that wait for one."""

    def check(inner: Scope, routine: Routine) -> None:
        _check_rule(cx, inner, routine, actor)

    seen = routines.with_player(scope, given)
    found = []
    for rule in rules:
        if not isinstance(rule, ast.CardRule):
            found.append(routines.routine(cx, scope, "rule", rule, seen, check, (rule, actor)))
            continue
        for deck in carriers.decks_of(cx, rule):
            if rule.zone is not None or ((card := given.get("card")) and card.type.of == deck.name):
                own = {**seen, ast.THIS_CARD: carriers.this_card(deck, rule)}
                found.append(
                    routines.routine(cx, scope.followed(), "ability", rule, own, check, (rule, actor))
                )
    return tuple(found)


def fire(
    cx: Checker, scope: Scope, rules: Sequence[ast.Rule], given: Names, at: ast.Node, actor: str = ""
) -> s.Fire:
    arguments = routines.shared(routines.with_player(scope, given))
    return s.Fire(listening(cx, scope, rules, given, actor), arguments, span=at.span)


def announce(cx: Checker, scope: Scope, event: type[ast.Trigger], subject: ast.Word, given: Names) -> Body:
    """Fires the rules for when something starts or ends."""
    rules = cx.outline.listeners(event, subject.text)
    return (fire(cx, scope.followed(), rules, given, subject),) if rules else ()


def try_ability(cx: Checker, scope: Scope, rule: ast.CardRule, given: Names, deck: Deck) -> None:
    """Checks one that nothing sets off."""
    own = {**routines.with_player(scope, given), ast.THIS_CARD: carriers.this_card(deck, rule)}
    routines.routine(
        cx, scope, "ability", rule, own, lambda inner, made: _check_rule(cx, inner, made, "player")
    )


def _check_rule(cx: Checker, scope: Scope, routine: Routine, actor: str) -> None:
    rule = routine.part
    assert isinstance(rule, ast.Rule)
    there: Typed = core.truth(rule, True)
    routine.condition = there
    if isinstance(rule, ast.CardRule):
        scope, there = _bear(cx, scope, routine, rule)
    with cx.mistakes.catching():
        tests = _fits(cx, scope, routine, rule.trigger, actor) if isinstance(rule.trigger, ast.Deed) else []
        if isinstance(rule.trigger, ast.Occurrence):
            tests = triggers.fits(cx, scope, rule.trigger)
        if tests is None:
            routine.condition = None
            return
        routine.condition = core.and_(there, *tests, expressions.guard(cx, scope, rule.guard, rule))
    check_body(cx, scope, routine)


def _bear(cx: Checker, scope: Scope, routine: Routine, rule: ast.CardRule) -> tuple[Scope, Typed]:
    """The scope of an ability, and whether its card is in the right pile."""
    card, there = routine.parameters[-1], core.truth(rule, True)
    routine.places = carriers.places(cx.world.decks[card.type.of], rule)
    with cx.mistakes.catching():
        scope = carriers.with_inputs(cx, scope, rule, card)
        if rule.zone is not None:
            routine.zone, listening = carriers.zone(cx, scope, rule.zone, card)
            return scope, listening
    return scope, there


def _fits(cx: Checker, scope: Scope, routine: Routine, deed: ast.Deed, actor: str) -> list[Typed] | None:
    """What must hold for `cart enters a ford` to fit, or None if it is about another kind of actor."""
    who, tests = deed.subject, []
    if who.text in cx.world.things:
        cx.references.add(who, "kind", cx.world.declared.get(who.text))
        if who.text != actor:
            return None
    else:
        one = names.lookup(cx, scope, who)
        if one.type.sort != "thing":
            raise Mistake(
                who, f"'{who.text}' is {one.type}", "Name 'player', a kind of piece, or one of them."
            )
        if one.type.of != actor:
            return None
        tests.append(core.eq(one, names.lookup(cx, scope, ast.Word(actor, span=who.span))))
    thing = names.lookup(
        cx, scope, ast.Word("card" if isinstance(deed, ast.Plays) else "space", span=deed.span)
    )
    test = predicates.related(cx, scope, thing, "", deed.target, deed)
    if (
        routine.kind == "rule"
        and isinstance(deed.target, ast.Some)
        and isinstance(test, t.Member)
        and isinstance(cards := test.group, t.Cards)
    ):
        name = deed.target.group.noun.name.text
        if cards.pile is None and not cards.whole and cards.deck.named.get(name) == cards.kinds:
            routine.card = name
            return tests
    return [*tests, test]


def may_be_of(cx: Checker, card: ast.Expr, deck: Deck) -> bool:
    """Whether a rule that waits for such a card can be about this deck, where a game has several."""
    words = {word.text for word in card.find(ast.Word)}

    def named(each: Deck) -> set[str]:
        return {word for word in words if word == each.name or word in each.fields or word in each.named}

    return all(named(other) <= named(deck) for other in cx.world.decks.values())


def check_body(cx: Checker, scope: Scope, routine: Routine) -> None:
    """The lines of a rule or an action."""
    part = routine.part
    assert isinstance(part, ast.Rule | ast.Action)
    cx.reached.add(part)
    routine.body = blocks.block(cx, scope.opening(routine.name), part.body)


@check_statement.case(ast.Do)
def _do(cx: Checker, scope: Scope, node: ast.Do) -> ast.Statement:
    name, outline = node.name.text, cx.outline
    action = outline.actions.get(name)
    if action is None and name == "nothing" and node.arguments is None:
        return s.Block(span=node.span)
    if action is None:
        is_rule = name in outline.named_rules
        hint = "That is a rule, which fires by itself." if is_rule else f"Declare it, as in: action {name}:"
        raise cx.mistakes.unknown(node.name, f"there is no action called '{name}'", outline.actions, hint)
    cx.references.add(node.name, "action", action.name)
    values, given = inputs.arguments(cx, scope, action, node), {}
    for label, declared in inputs.declared(action).items():
        type_ = inputs.widened(cx, ("do", action), label, values[label].type)
        given[label] = assignments.new_local(cx, label, type_, declared.name)
        cx.references.add(declared.name, "name", declared.name, type_)
    seen = routines.with_player(scope, given)
    routine = routines.routine(cx, scope, "do", action, seen, lambda inner, made: _check_do(cx, inner, made))
    arguments = tuple(values.get(local.name, local) for local in routines.shared(seen))
    return s.Invoke(routine, arguments, span=node.span)


def _check_do(cx: Checker, scope: Scope, routine: Routine) -> None:
    """First the `starts` rules; then the first `instead` rule that fits, or else the body; then `ends`."""
    action, name, given = routine.part, routine.name, scope.names
    assert isinstance(action, ast.Action)
    cancel, arguments = f"cancel {name}", routines.shared(given)
    starts = announce(cx, scope.opening(cancel), ast.Starts, action.name, given)
    acting = scope.followed(cx.outline.listeners(ast.Ends, name))
    instead = listening(cx, acting, cx.outline.listeners(ast.Instead, name), given)
    own = routines.routine(
        cx, acting, "action", action, given, lambda inner, made: check_body(cx, inner, made)
    )
    done = s.Instead(instead, arguments, body=(s.Invoke(own, arguments, span=action.span),), span=action.span)
    ends = announce(cx, scope, ast.Ends, action.name, given)
    routine.body = (s.Cancellable(cancel, starts, body=(done, *ends), span=action.span),)
