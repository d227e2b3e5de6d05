"""The course of a game: setup, rounds, and whose turn comes next."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler import assign, blocks, endings, events, fitting, names, narration, values, watchers
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Exit, Scope
from ruledsl.compiler.emitter import at_index
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import Value
from ruledsl.machine.instructions import CURRENT, NONE, Clear, Expr, Load, Turn
from ruledsl.syntax.tree import Node

_SEAT = Load(CURRENT)
_OUT_OF = {"round": 1, "game": 2}


def game(cx: Context) -> None:
    e = cx.e
    watchers.begin(cx, cx.periods["game"])
    if (setup := cx.flows.get("setup")) is not None:
        with cx.visiting(setup, "setup"):
            blocks.block(cx, Scope(setting_up=True, part="setup"), setup.body)
    with cx.visiting(setup or cx.flows.get("turn") or cx.flows["round"], "setup"):
        watchers.start_play(cx)
        endings.scenario_exits(cx)
    if "round" in cx.flows:
        with (
            cx.visiting(cx.flows["round"], "round"),
            e.loop(10, "rounds follow one another for ever, with no turn in them"),
        ):
            _round(cx, cx.flows["round"])
    else:
        with cx.visiting(cx.flows["turn"], "turn"):
            _turns(cx, Scope(), None)
            narration.tell(cx, "end", "No player is left.")
            endings.finish(cx, Scope())
    endings.lower_all(cx)


def _round(cx: Context, node: Node) -> None:
    scope = Scope(in_round=True, part="round")
    if (out := cx.world.properties.get(("player", "elimination"))) is not None:
        for seat in range(cx.world.players):
            slot = at_index(out.array, seat)
            cx.e.store(slot, x.cond(x.eq(slot, _OUT_OF["round"]), 0, slot))
    _span(cx, scope, node, counted="turn" not in cx.flows)


def _span(cx: Context, scope: Scope, node: Node, *, counted: bool) -> None:
    """One turn or round."""
    e, unit = cx.e, node.word
    _reset(cx, scope, unit)
    if counted:
        cx.open_here("turn", scope)
        e.emit(Turn())
    watchers.begin(cx, cx.periods[unit])
    if unit == "turn":
        narration.tell(cx, "turn", names.current_player(cx, scope).expr, "'s turn.")
    else:
        narration.tell(cx, "turn" if counted else "change", "A new round begins.")
    ending, ended = e.label(), e.label()
    during = _exits(scope, unit, Exit(ending))
    events.announce(cx, during, "starts", unit, {})
    blocks.block(cx, during, node.body)
    e.place(ending)
    events.announce(cx, _exits(scope, unit, Exit(ended)), "ends", unit, {})
    e.place(ended)
    watchers.end(cx, unit)
    _count_down(cx, scope, unit)
    endings.scenario_exits(cx)


def _exits(scope: Scope, unit: str, exit_: Exit) -> Scope:
    """`end round` within a turn winds up the turn first."""
    exits = {**scope.exits, unit: exit_}
    if unit == "turn" and "round" in exits:
        exits["round"] = evolve(exits["round"], label=exit_.label)
    return evolve(scope, exits=exits)


def _reset(cx: Context, scope: Scope, unit: str) -> None:
    e = cx.e
    reset = [each for each in cx.world.properties.values() if each.reset == unit]
    for each in reset:
        if not each.starting[0]:
            e.emit(Clear(each.array.slot, each.array.size))
        elif each.array.size <= cx.world.players:
            for index in range(each.array.size):
                e.store(at_index(each.array, index), each.starting[0])
        else:
            with e.counting(each.array.size) as at:
                e.store(at_index(each.array, at), each.starting[0])
        for companion in (each.shown, *(timer.array for timer in each.timers.values())):
            if companion is not None:
                e.emit(Clear(companion.slot, companion.size))
    watchers.changed(cx, scope, *(each.array for each in reset))


def _count_down(cx: Context, scope: Scope, unit: str) -> None:
    e, at = cx.e, cx.flows[unit]
    for mark in cx.world.properties.values():
        if (timer := mark.timers.get(unit)) is not None:
            with e.counting(mark.array.size) as index, e.when(left := at_index(timer.array, index)):
                e.increase(left, -1)
                with e.when(x.not_(left)):
                    holder = Value(x.add(index, mark.holders.start), mark.type)
                    to = assign.Target(at_index(mark.array, index), mark.type, at, mark, holder)
                    assign.write(cx, scope, to, x.FALSE, narrate=True)


def take_turns(cx: Context, scope: Scope, node: Node) -> None:
    if "turn" not in cx.flows:
        raise cx.mistakes.unknown(
            Node("word", ("turn",), node.span), "this game has no 'turn:'", (), "Add one."
        )
    if not scope.in_round or scope.in_turn or scope.move is not None:
        raise Mistake(
            node, "turns can be taken only in a round, outside any turn or move", "Move this line there."
        )
    if (leader := node.args[0]) is not None:
        cx.e.store(_SEAT, fitting.seat_of(cx, values.player(cx, scope, leader.args[0]), leader.args[0]))
    # A scenario starts at a turn, so it skips whatever gave the round its names.
    entered = cx.e.keep(1) if cx.scenarios and scope.names else None
    _turns(cx, scope, node)
    if entered is not None:
        name = next(iter(scope.names))
        wording = f"the scenario began at a turn, and cannot go on without '{name}'. Start it from a phase"
        cx.e.require(entered, "given", wording)


def _turns(cx: Context, outer: Scope, node: Node | None) -> None:
    """Turns, until the line that asked for them is done or no player is left."""
    e, players = cx.e, cx.world.players

    def own(name: str) -> Load | None:
        found = cx.world.properties.get(("player", name))
        return None if found is None else at_index(found.array, _SEAT)

    out, missed, extra = own("elimination"), own("turns to miss"), own("extra turns")
    scope = Scope(in_round=outer.in_round, in_turn=True, part="turn")
    player = names.current_player(cx, scope).expr
    passed = e.local() if node is not None and node.kind == "take_one_turn" else None
    closing = e.local() if outer.in_round and any(end.word == "round" for end in cx.all("end")) else None
    if closing is not None:
        scope = evolve(scope, exits={"round": Exit(e.label(), closing)})
    with e.loop(10, "turns are skipped for ever") as done:
        if passed is not None:
            e.goto_if(x.eq(passed, players), done)
        elif node is not None and node.args[1] is not None:
            with cx.mistakes.catching():
                e.goto_if(values.truth(cx, outer, node.args[1]), done)
        onward, settled = e.label(), e.label()
        if out is not None:
            e.goto_if(x.not_(e.exists(players, lambda seat: x.not_(evolve(out, index=seat)))), done)
            e.goto_if(out, onward)
        if missed is not None:
            with e.when(missed, onward):
                e.increase(missed, -1)
                narration.tell(cx, "change", player, " misses a turn.")
        with cx.visiting(cx.flows["turn"], "turn"):
            _span(cx, scope, cx.flows["turn"], counted=True)
        if extra is not None:
            with e.when(extra, settled):
                e.increase(extra, -1)
        e.place(onward)
        e.store(_SEAT, _following(cx, scope))
        if (named := cx.world.properties.get(("table", "next turn"))) is not None:
            e.store(named.array, NONE)
        if passed is not None:
            e.increase(passed, 1)
        e.place(settled)
        if closing is not None:
            e.goto_if(closing, outer.exits["round"].label)


def _following(cx: Context, scope: Scope) -> Expr:
    players, step = cx.world.players, names.turn_step(cx, scope)
    following = x.op("%", x.add(_SEAT, step), players)
    if step == x.TRUE:
        following = x.cond(x.eq(_SEAT, players - 1), 0, x.add(_SEAT, 1))
    if (named := cx.world.properties.get(("table", "next turn"))) is None:
        return following
    return x.cond(x.eq(named.array, NONE), following, x.op("-", named.array, cx.world.things["player"].first))


def _needs_turns(cx: Context, node: Node) -> None:
    if "turn" not in cx.flows and "turn" not in cx.mistakes.doubtful:
        raise Mistake(
            node, "this game has no turns", "Add a 'turn:', or use a mark to say who acts in a round."
        )


def change_turns(cx: Context, scope: Scope, node: Node) -> None:
    _needs_turns(cx, node)
    player = fitting.pinned(cx, values.player(cx, scope, node.args[0]))
    seat, properties = fitting.seat_of(cx, player, node.args[0]), cx.world.properties
    if node.kind == "next_turn":
        chosen = _SEAT if scope.setting_up or not scope.in_turn else properties["table", "next turn"].array
        cx.e.store(chosen, seat if chosen is _SEAT else x.member(cx.world.things["player"].first, seat))
        words = " will have the next turn."
    else:
        name, words = (
            ("extra turns", " gets an extra turn.")
            if node.kind == "extra_turn"
            else ("turns to miss", " must miss a turn.")
        )
        owed = at_index(properties["player", name].array, seat)
        cx.e.store(owed, x.op("+", owed, 1, cx.e.fault("arithmetic", "the count of turns overflows")))
    if not narration.spoken_for(scope, node.args[0].span.text):
        narration.tell(cx, "change", player.expr, words)


def reverse(cx: Context, scope: Scope, node: Node) -> None:
    _needs_turns(cx, node)
    order = cx.world.properties["table", "reversed order"].array
    cx.e.store(order, x.not_(order))
    narration.tell(cx, "change", "The order of play is reversed.")


def eliminate(cx: Context, scope: Scope, node: Node) -> None:
    path, span = node.args
    if span.word not in _OUT_OF or (span.word == "round" and "round" not in cx.flows):
        hint = "Write 'from game', or 'from round' in a game that has rounds."
        raise Mistake(span, f"a player cannot be eliminated from '{span.word}'", hint)
    player = fitting.pinned(cx, values.player(cx, scope, path))
    array = cx.world.properties["player", "elimination"].array
    slot = at_index(array, fitting.seat_of(cx, player, path))
    cx.e.store(slot, x.op("max", slot, _OUT_OF[span.word]))
    if not narration.spoken_for(scope, path.span.text):
        narration.tell(cx, "change", player.expr, f" is out of the {span.word}.")
    watchers.changed(cx, scope, array)
