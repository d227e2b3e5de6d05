"""Strategies, which are written out at each decision that they speak of."""

from __future__ import annotations

from ruledsl.compiler import claims, decisions, values
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import Value
from ruledsl.machine.instructions import NONE, Preference
from ruledsl.syntax.tree import Node


def subject(line: Node) -> Node:
    """The option, or the decision, that a line of a strategy speaks of."""
    name: Node = line.args[1] if line.kind == "prefer_value" else line.args[0]
    return name


def advice(cx: Context, scope: Scope, asking: decisions.Asking) -> tuple[tuple[Preference, ...], ...]:
    found = []
    for strategy in cx.all("strategy"):
        preferences = []
        for line in (line for line in strategy.body if line.kind != "unread"):
            spoken_of = (
                asking.options if line.kind == "prefer_option" else [] if asking.options else [asking.name]
            )
            if subject(line).word in spoken_of:
                with cx.mistakes.catching(), cx.visiting(line, strategy.word):
                    cx.lowered.add(line)
                    preferences.append(_preference(cx, scope, line, asking))
        found.append(tuple(preferences))
    return tuple(found)


def _preference(cx: Context, scope: Scope, line: Node, asking: decisions.Asking) -> Preference:
    var = cx.e.var()
    option = Value(var, asking.type)
    inner = scope.binding("player", asking.chooser)
    score = x.wrap(0)
    with cx.reading_secrets() as secrets:
        if line.kind == "prefer_option":
            matches = x.eq(var, decisions.option_symbol(cx, line.word))
        elif line.kind == "prefer_value":
            wanted = values.beside(cx, inner, line.args[0], asking.type)
            matches = claims.same(cx, option, wanted, line.args[0])
        else:
            inner, matches = inner.binding(asking.name, option), x.ne(var, NONE)
            score = values.amount(cx, inner, line.args[2]).expr
            score = score if line.args[1].word == "highest" else x.op("-", 0, score)
        applies = x.and_(matches, values.guard(cx, inner, line.args[-1]))
    for secret in decisions.unseen(cx, scope, secrets, asking):
        hint = "A strategy may use only what its player knows."
        raise Mistake(line, f"this looks at {secret.text}, which the player cannot see", hint)
    cx.e.cost(x.add(applies, score))
    return Preference(var.id, applies, score)
