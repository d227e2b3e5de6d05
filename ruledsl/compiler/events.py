"""Rules and actions: which rules answer an event, in what order, and how they bend an action."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from attrs import evolve

from ruledsl.compiler import assign, blocks, claims, defines, names, values, watchers
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Exit, Name, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import Secret, Value, number
from ruledsl.machine.instructions import Expr, Load
from ruledsl.syntax.tree import Node

_BITS = 30


class _Judged(NamedTuple):
    rule: Node
    scope: Scope
    test: Expr
    secrets: list[Secret]


def rules_for(cx: Context, event: str, subject: str | None = None) -> list[Node]:
    return [
        rule for rule in cx.all("rule") if rule.args[2].kind == event and subject in (None, rule.args[2].word)
    ]


def announce(cx: Context, scope: Scope, event: str, subject: str, given: Mapping[str, Name]) -> None:
    """Fires the rules for when something starts or ends."""
    fire(cx, evolve(scope, last=False), rules_for(cx, event, subject), given, lambda inner, trigger: x.TRUE)


def about(cx: Context, actor: Value, thing: Value) -> Callable[[Scope, Node], Expr | None]:
    """Whether a trigger such as `cart enters a ford` fits, or None if it is about another kind of actor."""

    def fits(scope: Scope, trigger: Node) -> Expr | None:
        who, what = trigger.args
        test: Expr = x.TRUE
        if who.word in cx.world.things:
            if who.word != actor.type.of:
                return None
        else:
            one = names.lookup(cx, scope, who)
            if one.type.sort != "thing":
                raise Mistake(
                    who, f"'{who.word}' is {one.type}", "Name 'player', a kind of piece, or one of them."
                )
            if one.type.of != actor.type.of:
                return None
            test = x.eq(one.expr, actor.expr)
        return x.and_(test, claims.related(cx, scope, thing, "", what, trigger))

    return fits


def fire(
    cx: Context,
    scope: Scope,
    rules: Sequence[Node],
    given: Mapping[str, Name],
    fits: Callable[[Scope, Node], Expr | None],
    still: Expr = x.TRUE,
) -> None:
    """All are judged together, and those that match run in order for as long as `still` holds.

    A rule that is running does not fire again, which is what keeps every game free of recursion.
    """
    e = cx.e
    judged: list[_Judged] = []
    subject = [secret for word in ("card", "space") if word in given for secret in given[word].secrets]
    for rule in (rule for rule in rules if rule not in scope.running):
        inner = enter(scope, rule, given)
        test: Expr | None = x.TRUE
        with cx.reading_secrets() as secrets, cx.mistakes.catching(), cx.visiting(rule, rule.word):
            test = fits(inner, rule.args[2])
            secrets += subject if test != x.TRUE else []
            test = test and x.and_(test, values.guard(cx, inner, rule.args[3]))
        if test is not None:
            judged.append(_Judged(rule, inner, test, secrets))
    if len(judged) == 1:
        with cx.visiting(judged[0].rule, judged[0].rule.word), e.when(x.and_(still, judged[0].test)):
            run(cx, judged[0].scope, judged[0].rule)
        return
    with e.scope():
        batches = [(batch, _verdicts(cx, batch)) for batch in _batches(judged)]
        for batch, mask in batches:
            with e.when(mask):
                for n, each in enumerate(batch):
                    with cx.visiting(each.rule, each.rule.word), e.when(x.and_(x.bit(mask, n), still)):
                        run(cx, each.scope, each.rule)


def _batches(judged: list[_Judged]) -> Iterator[list[_Judged]]:
    """Runs of rules whose verdicts share a number. Those that depend on a secret are kept apart."""
    for _, alike in groupby(judged, lambda each: bool(each.secrets)):
        rules = list(alike)
        yield from (rules[start : start + _BITS] for start in range(0, len(rules), _BITS))


def _verdicts(cx: Context, batch: list[_Judged]) -> Load:
    mask = cx.e.keep(x.total(x.cond(each.test, 1 << n, 0) for n, each in enumerate(batch)))
    secrets = [secret for each in batch for secret in each.secrets]
    assign.mark_hidden(cx, mask, number(0, 2 ** len(batch) - 1), secrets)
    return mask


def enter(scope: Scope, part: Node, given: Mapping[str, Name]) -> Scope:
    exits = {name: exit_ for name, exit_ in scope.exits.items() if name != "repeat"}
    return evolve(scope.entering(part, dict(given)), exits=exits, part=part.word)


def run(cx: Context, scope: Scope, part: Node) -> None:
    """The body of a rule or an action."""
    cx.lowered.add(part)
    cx.e.count("rule" if part.kind == "rule" else "action", part.word)
    watchers.happening(cx, scope, part)
    done = cx.e.label()
    blocks.block(cx, evolve(scope, exits={**scope.exits, part.word: Exit(done)}), part.body)
    cx.e.place(done)


def do(cx: Context, scope: Scope, node: Node) -> None:
    """First the `starts` rules; then the first `instead` rule that fits, or else the body; then `ends`."""
    e, name = cx.e, node.word
    action = cx.actions.get(name)
    if action is None and name == "nothing" and node.args[1] is None:
        return
    if action is None:
        is_rule = any(rule.word == name for rule in cx.all("rule"))
        hint = "That is a rule, which fires by itself." if is_rule else f"Declare it, as in: action {name}:"
        raise cx.mistakes.unknown(node.args[0], f"there is no action called '{name}'", cx.actions, hint)
    if action in scope.running:
        hint = "An action cannot do itself, even through others. Use 'repeat'."
        raise Mistake(
            node, f"'{name}' is done from within itself", hint, (action.span, "it is declared here")
        )
    given = {}
    for label, (value, written, secrets) in defines.arguments(cx, scope, action, node).items():
        given[label] = assign.name_for(cx, scope, label, value, secrets, written)
    cancelled, replaced = e.label(), e.label()
    announce(
        cx, evolve(scope, exits={**scope.exits, f"cancel {name}": Exit(cancelled)}), "starts", name, given
    )
    acting = evolve(scope, last=scope.last and not rules_for(cx, "ends", name))
    for rule in (rule for rule in rules_for(cx, "instead", name) if rule not in scope.running):
        with cx.mistakes.catching(), cx.visiting(rule, rule.word):
            inner = enter(acting, rule, given)
            with e.when(values.guard(cx, inner, rule.args[3]), replaced):
                run(cx, inner, rule)
    with cx.visiting(action, name):
        run(cx, enter(acting, action, given), action)
    e.place(replaced)
    announce(cx, scope, "ends", name, given)
    e.place(cancelled)


def cancel(cx: Context, scope: Scope, node: Node) -> None:
    exit_ = scope.exits.get(f"cancel {node.word}")
    if exit_ is None:
        known = [name.removeprefix("cancel ") for name in scope.exits if name.startswith("cancel ")]
        hint = "'cancel ACTION' goes in a rule 'when ACTION starts', and 'cancel play' in 'when ... plays'."
        raise cx.mistakes.unknown(node.args[0], f"there is no '{node.word}' to cancel here", known, hint)
    cx.e.goto(exit_.label)
