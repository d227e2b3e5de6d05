"""The end of the game, and the end of a scenario."""

from __future__ import annotations

from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import monitors, narration, values
from ruledsl.compiler.lower.context import Env, Lowering, Scope, Value, lower_statement
from ruledsl.compiler.typed import statements as s
from ruledsl.machine.instructions import WINNERS, Load, Over, Watching
from ruledsl.machine.program import DRAWN, LOST

_WINNERS = Load(WINNERS)


@lower_statement.case(s.EndGame)
def _end_game(cx: Lowering, scope: Scope, node: s.EndGame) -> None:
    e = cx.e
    if node.reason is not None:
        narration.tell(cx, "reason", *values.wording(cx, scope.env, node.reason))
    if node.winners is None:
        narration.tell(cx, "end", LOST if node.lost else DRAWN)
    else:
        e.store(_WINNERS, cx.expr(scope.env, node.winners))
        with (
            e.watching(Watching.NARRATION),
            e.counting(cx.world.players) as seat,
            e.when(x.bit(_WINNERS, seat)),
        ):
            narration.tell(cx, "end", values.player_at(cx, seat), " wins.")
        narration.tell(cx, "end", DRAWN, to=x.cond(_WINNERS, narration.NOBODY, cx.world.everyone))
    finish(cx, scope)


def finish(cx: Lowering, scope: Scope) -> None:
    """Jumps to the checks of whatever spans the end of the game cuts short."""
    endings, now = cx.course.endings, scope.situation
    key = (now.in_turn and not now.setting_up, now.in_round)
    if key not in endings:
        endings[key] = cx.e.label(cx.e.first_local)
    cx.e.goto(endings[key])


def lower_all(cx: Lowering) -> None:
    for (in_turn, in_round), label in cx.course.endings.items():
        cx.e.place(label)
        cx.e.wipe(cx.layout.memory.stop, cx.stack.stop)  # No call is left waiting, and no rule running.
        if (over := cx.kept("table", "game over")) is not None:
            cx.e.store(over, 1)
        _pay(cx)
        for unit, within in (("turn", in_turn), ("round", in_round), ("game", True)):
            if within:
                monitors.end(cx, unit)
        scenario_exits(cx)
        cx.e.emit(Over())


def _pay(cx: Lowering) -> None:
    if cx.game.payoff is None or cx.layout.payoffs is None:
        return
    player, value = cx.game.payoff
    with cx.e.at(value.node.span, "payoff"), cx.e.counting(cx.world.players) as seat:
        who = Value(x.member(cx.world.things["player"].first, seat), player.type, stable=True)
        cx.e.store(x.at_index(cx.layout.payoffs, seat), cx.expr(Env({}).binding(player, who), value))


def scenario_exits(cx: Lowering, phase: str | None = None) -> None:
    """A scenario that has had its last answer goes no further than this.

    One that starts from a phase plays it out. No other stops at the end of a phase.
    """
    for scenario, expectations in cx.course.expectations.items():
        start = scenario.node.start and scenario.node.start.text
        if start == phase if phase else start not in cx.course.phases:
            cx.e.goto_if(cx.layout.armed[scenario], expectations)
