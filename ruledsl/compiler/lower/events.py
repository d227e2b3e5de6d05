"""Firing the rules for an event: all are judged together, and those that hold run in order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ruledsl.compiler.layout.inlining import activity
from ruledsl.compiler.lower import abilities, blocks, names, routines, values
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Binding, Chain, Lowering, Scope, lower_statement
from ruledsl.compiler.lower.emitter import Label
from ruledsl.compiler.lower.secrecy import Secret
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.statements import Routine
from ruledsl.compiler.typed.types import number
from ruledsl.compiler.typed.values import Variable
from ruledsl.machine.instructions import BITS_PER_SLOT, Expr, Load
from ruledsl.syntax import ast

_WORTH_A_SWITCH = 8
"""Rules in a row, each for a card of one name. Fewer are as quickly tried one by one."""


class _Judged(NamedTuple):
    rule: Routine
    test: Expr
    secrets: tuple[Secret, ...]
    kinds: range | None = None
    """The kinds of card that it waits for, if the test leaves that out."""


def _judge(
    cx: Lowering, scope: Scope, rules: Sequence[Routine], given: Sequence[Binding]
) -> Iterator[_Judged]:
    """A rule that is running does not fire again."""
    for rule in rules:
        running = rule.exclusive and activity(rule) in scope.running
        if rule.kind == "rule" and rule.condition is not None and not running:
            env, flag = routines.entering(scope, rule, given).env, cx.layout.flags.get(activity(rule))
            with cx.e.at(rule.part.span, rule.name):
                test = cx.expr(env, rule.condition)
            idle = x.TRUE if flag is None or test == x.FALSE else x.not_(flag)
            yield _Judged(rule, x.and_(idle, test), cx.secrecy.secrets(env.names, rule.condition))


@lower_statement.case(s.Instead)
def _instead(cx: Lowering, scope: Scope, node: s.Instead) -> None:
    e, replaced, given = cx.e, cx.e.label(), [scope.env.names[local] for local in node.arguments]
    for each in _judge(cx, scope, node.rules, given):
        with e.at(each.rule.part.span, each.rule.name), e.when(each.test, replaced):
            routines.run(cx, scope, each.rule, given)
    with e.scope():
        for waiting in abilities.gather(cx, _abilities(node.rules)):
            waiting.run(_runner(cx, scope, given, replaced))
    blocks.statements(cx, scope, node.body)
    e.place(replaced)


def _abilities(rules: Sequence[Routine]) -> list[Routine]:
    return [each for each in rules if each.kind == "ability" and each.condition is not None]


def _runner(
    cx: Lowering, scope: Scope, given: Sequence[Binding], then: Label | None = None
) -> abilities.Runner:
    """An ability is judged when its turn comes. If it runs, play goes on at `then`."""

    def run(ability: Routine, card: Binding) -> None:
        assert ability.condition is not None
        with cx.e.at(ability.part.span, ability.name):
            test = cx.expr(routines.entering(scope, ability, [*given, card]).env, ability.condition)
            with cx.e.when(x.and_(_still(ability, scope.env.chain), test), then):
                routines.run(cx, scope, ability, [*given, card])

    return run


@lower_statement.case(s.Fire)
def _fire(cx: Lowering, scope: Scope, node: s.Fire) -> None:
    """First the rules, then the abilities of the event's own card, then those of the cards that listen."""
    given, of_cards = [scope.env.names[local] for local in node.arguments], _abilities(node.rules)
    listening, run = abilities.gather(cx, of_cards), _runner(cx, scope, given)
    _fire_rules(cx, scope, node, given)
    if own := [each for each in of_cards if each.zone is None]:
        (card,) = (it for it, local in zip(given, own[0].parameters, strict=False) if local.name == "card")
        abilities.run_own(cx, own, card, run)
    for waiting in listening:
        waiting.run(run)


def _fire_rules(cx: Lowering, scope: Scope, node: s.Fire, given: Sequence[Binding]) -> None:
    e = cx.e
    judged, kind = list(_judge(cx, scope, node.rules, given)), x.wrap(0)
    if isinstance(node.card, Variable):
        kind = values.card_kind(cx, cx.value(scope.env, node.card), node.card.node)
        judged = _by_card(cx, scope, judged, node.card, kind)

    def run(each: _Judged, verdict: Expr) -> None:
        rule = each.rule
        test = x.FALSE if each.test == x.FALSE else x.and_(verdict, _still(rule, scope.env.chain))
        with e.at(rule.part.span, rule.name), e.when(test):
            routines.run(cx, scope, rule, given)

    if len(judged) == 1 and judged[0].kinds is None:
        run(judged[0], judged[0].test)
        return
    for batch, mask in [(batch, _verdicts(cx, batch, kind)) for batch in _batches(judged)]:

        def run_all(rules: Sequence[_Judged], mask: Load | None = mask) -> None:
            for place, each in enumerate(rules):
                run(each, x.TRUE if mask is None or each.test == x.TRUE else x.bit(mask, place))

        if batch[0].kinds is not None:
            _switch(cx, batch, kind, run_all)
        else:
            with e.when(mask or x.TRUE):
                run_all(batch)


def _still(rule: Routine, chain: Chain | None) -> Expr:
    """A move that is stopped enters nothing more, and one that is ended does not land either."""
    trigger = rule.part.trigger if isinstance(rule.part, ast.Rule) else None
    if chain is None or not isinstance(trigger, ast.Enters | ast.Lands):
        return x.TRUE
    return chain.going if isinstance(trigger, ast.Enters) else chain.landing


def _by_card(cx: Lowering, scope: Scope, judged: list[_Judged], card: Variable, kind: Expr) -> list[_Judged]:
    """Each rule for a card of one name is left for a switch to find, or else has that put in its test."""
    named, secrets = values.deck_of(cx, card).named, cx.secrecy.secrets(scope.env.names, card)
    found = []
    for keyed, run in groupby(judged, lambda each: each.rule.card is not None):
        rules = list(run)
        for each in rules:
            if keyed:
                kinds, each = named[each.rule.card or ""], each._replace(secrets=each.secrets + secrets)
                if len(rules) >= _WORTH_A_SWITCH and not card.local.mutable:
                    each = each._replace(kinds=kinds)
                else:
                    fits = cx.e.share(kind, lambda it: x.between(it, kinds.start, kinds[-1]))  # noqa: B023
                    each = each._replace(test=x.and_(fits, each.test) if each.test != x.FALSE else x.FALSE)
            found.append(each)
    return found


def _batches(judged: Sequence[_Judged]) -> Iterator[list[_Judged]]:
    """Runs of rules whose verdicts share a number. Those that depend on a secret are kept apart.

    In a switch only one card's rules are judged, so each card has the whole number to itself.
    """
    for _, alike in groupby(judged, lambda each: None if each.kinds else bool(each.secrets)):
        batch: list[_Judged] = []
        taken: dict[range | None, int] = {}
        for each in alike:
            if taken.get(each.kinds) == BITS_PER_SLOT:
                yield batch
                batch, taken = [], {}
            batch.append(each)
            taken[each.kinds] = taken.get(each.kinds, 0) + 1
        yield batch


def _verdicts(cx: Lowering, batch: Sequence[_Judged], kind: Expr) -> Load | None:
    """A bit for each rule that holds. None if they all must."""
    if all(each.test == x.TRUE for each in batch):
        return None
    mask = cx.e.local()

    def store(rules: Sequence[_Judged]) -> None:
        if batch[0].kinds is None or any(each.test != x.TRUE for each in rules):
            cx.e.store(mask, x.total(x.cond(each.test, 1 << place, 0) for place, each in enumerate(rules)))

    if batch[0].kinds is None:
        store(batch)
    else:
        _switch(cx, batch, kind, store)
    secrets = tuple({secret: None for each in batch for secret in each.secrets})
    names.mark_hidden(cx, mask, number(0, 2 ** min(len(batch), BITS_PER_SLOT) - 1), secrets)
    return mask


def _switch(
    cx: Lowering, batch: Sequence[_Judged], kind: Expr, case: Callable[[Sequence[_Judged]], None]
) -> None:
    e, cases = cx.e, dict[range, list[_Judged]]()
    for each in batch:
        assert each.kinds is not None
        cases.setdefault(each.kinds, []).append(each)
    after, labels = e.label(), {kinds: e.label() for kinds in cases}
    targets = {each: label for kinds, label in labels.items() for each in kinds}
    first = min(targets)
    e.switch(
        x.op("-", kind, first), [targets.get(each, after) for each in range(first, max(targets) + 1)], after
    )
    for kinds, rules in cases.items():
        e.place(labels[kinds])
        case(rules)
        e.goto(after)
    e.place(after)
