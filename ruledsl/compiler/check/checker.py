"""Checks a whole game, once its components are declared."""

from __future__ import annotations

from collections.abc import Sequence

# Each of these adds its cases to `check_value`, `check_group` or `check_statement` when it is imported.
from ruledsl.compiler.check import (  # noqa: F401
    abilities,
    arithmetic,
    cards,
    chance,
    dealing,
    decisions,
    exits,
    expressions,
    flow,
    gauges,
    goods,
    groups,
    laying,
    looks,
    monitors,
    moves,
    narration,
    routines,
    scenarios,
    secret_blocks,
    selections,
    together,
    unused,
    words,
)
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistake, Mistakes
from ruledsl.compiler.typed.game import Game, Scenario
from ruledsl.compiler.typed.types import PLAYER
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.diagnostics import Diagnostic
from ruledsl.syntax import ast

Verdicts = dict[ast.Scenario, Scenario | tuple[Diagnostic, ...]]


def check_game(cx: Checker, staged: Sequence[ast.Scenario]) -> tuple[Game, Verdicts]:
    """The game, which is whole only if no mistake was found, and what `check_scenarios` makes of those."""
    outline, rules, watching = cx.outline, cx.outline.rules, []
    for part in rules.parts:
        if isinstance(part, ast.Monitor):
            with cx.mistakes.catching():
                watching.append(monitors.monitor(cx, part))
    outermost = ("setup", "round" if "round" in outline.flows else "turn")
    flows = {name: flow.flow(cx, outline.flows[name]) for name in outermost if name in outline.flows}
    routines.check_waiting(cx)
    standing, payoff = _of_player(cx, ast.Standing), _of_player(cx, ast.Payoff)
    drawn, verdicts = looks.looks(cx), check_scenarios(cx, staged)
    routines.check_doubted(cx)
    exits.trace_escapes(cx)
    worded = words.words(cx)
    reached, turns = frozenset(cx.reached), flow.turns_in_play(cx)
    unused.check_unused(cx)
    game = Game(
        title=" + ".join((rules.title, *rules.variants)),
        header=rules.header,
        world=cx.world,
        flows=flows,
        has_turns=bool(turns),
        has_plain_turns=any(turn.kind is None for turn in turns),
        monitors=tuple(watching),
        standing=standing,
        gauges={} if cx.mistakes.errors else gauges.gauges(cx, flows.values()),
        payoff=payoff,
        strategies=tuple(strategy.name.text for strategy in outline.all(ast.Strategy)),
        looks=drawn,
        words=worded,
        scenarios=tuple(each for each in verdicts.values() if isinstance(each, Scenario)),
        references=cx.references,
        reached=reached,
    )
    return game, verdicts


def check_scenarios(cx: Checker, nodes: Sequence[ast.Scenario]) -> Verdicts:
    """Each scenario, or else its mistakes. Those are kept apart, since a variant may be what caused them."""
    verdicts: Verdicts = {}
    mistakes, known = cx.mistakes, scenarios.answers_known(cx) if nodes else {}
    for node in nodes:
        cx.mistakes = own = Mistakes(doubtful=mistakes.doubtful)
        checked = scenarios.scenario(cx, node, known)
        cx.mistakes = mistakes
        verdicts[node] = own.errors or checked
    return verdicts


def _of_player(cx: Checker, kind: type[ast.Standing | ast.Payoff]) -> tuple[Local, Typed] | None:
    """The value that such a line gives each player, if the rules have one."""
    word = ast.rule_name(kind)
    for node in cx.outline.all(kind):
        with cx.mistakes.catching():
            if node.holder.text != "player":
                raise Mistake(node.holder, f"a {word} is a player's", f"Write: {word} of player: ...")
            player = Local("player", PLAYER, node.holder)
            return player, expressions.amount(cx, Scope().binding(player), node.value)
    return None
