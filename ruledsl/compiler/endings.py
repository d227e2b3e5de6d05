"""`end`: of a phase, a turn or a round, and of the game, with its winners."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler import exprs as x
from ruledsl.compiler import groups, narration, watchers
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import WINNERS, Expr, Load, Over, Watching
from ruledsl.machine.program import DRAWN, LOST
from ruledsl.syntax.tree import Node

_WINNERS = Load(WINNERS)


def end(cx: Context, scope: Scope, node: Node) -> None:
    name, result = node.args
    if name.word == "game":
        _end_game(cx, scope, node)
        return
    if result is not None:
        raise Mistake(result, "only the game is won, lost or drawn", "Keep a score in a property instead.")
    exit_ = scope.exits.get(name.word)
    if exit_ is None:
        known = [*(each for each in scope.exits if " " not in each), "game"]
        raise cx.mistakes.unknown(
            name, f"there is no {name.word} to end here", known, f"Here you can end: {listed(known)}."
        )
    if exit_.flag is not None:
        cx.e.store(exit_.flag, 1)
    cx.e.goto(exit_.label)


def _end_game(cx: Context, scope: Scope, node: Node) -> None:
    e, result = cx.e, node.args[1]
    if result is None:
        raise Mistake(node, "say how the game ends", "Add ', won by ...', ', drawn' or ', lost'.")
    if result.kind == "won":
        e.store(_WINNERS, _winners(cx, scope, result))
        with (
            e.watching(Watching.NARRATION),
            e.counting(cx.world.players) as seat,
            e.when(x.bit(_WINNERS, seat)),
        ):
            narration.tell(cx, "end", x.member(cx.world.things["player"].first, seat), " wins.")
        narration.tell(cx, "end", DRAWN, to=x.cond(_WINNERS, narration.NOBODY, cx.world.everyone))
    else:
        narration.tell(cx, "end", LOST if result.word == "lost" else DRAWN)
    finish(cx, scope)


def _winners(cx: Context, scope: Scope, won: Node) -> Expr:
    who, ties = won.args
    if who.kind != "the":
        if ties is not None:
            hint = "It goes after a value such as: the player with the highest score"
            raise Mistake(ties, "there can be no tie here", hint)
        return narration.audience(cx, scope, who)
    found = groups.group(cx, scope, who.args[0])
    mask = narration.mask_of(cx, found, who)
    if ties is not None and ties.word == "shared":
        return mask
    alone = x.ne(groups.fold(cx, "only", found), -2)
    if ties is None:
        wording = f"'{who.span.text}' fits more than one. Add ', drawn if tied' or ', shared if tied'"
        return cx.e.guard(alone, mask, "rule", wording)
    if ties.word == "none":
        raise Mistake(
            ties, "a game that ends in a tie is drawn or shared", "Write 'drawn if tied' or 'shared if tied'."
        )
    return x.cond(alone, mask, 0)


def finish(cx: Context, scope: Scope) -> None:
    """Jumps to the checks of whatever spans the end of the game cuts short."""
    key = (scope.in_turn, scope.in_round)
    if key not in cx.endings:
        cx.endings[key] = evolve(cx.e.label(), depth=len(cx.world.initial))
    cx.e.goto(cx.endings[key])


def lower_all(cx: Context) -> None:
    for (in_turn, in_round), label in cx.endings.items():
        cx.e.place(label)
        if (over := cx.world.properties.get(("table", "game over"))) is not None:
            cx.e.store(over.array, 1)
        for unit, within in (("turn", in_turn), ("round", in_round), ("game", True)):
            if within:
                watchers.end(cx, unit)
        scenario_exits(cx)
        cx.e.emit(Over())


def scenario_exits(cx: Context, phase: str | None = None) -> None:
    """A scenario that has had its last answer goes no further than this.

    One that starts from a phase plays it out. No other stops at the end of a phase.
    """
    for watcher, armed, expectations in cx.scenarios:
        start = watcher.node.args[2].word if watcher.node.args[2] else None
        if start == phase if phase else start not in cx.phases:
            cx.e.goto_if(armed, expectations)
