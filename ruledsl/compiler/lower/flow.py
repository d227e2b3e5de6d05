"""The course of a game: setup, rounds, turns, phases, and whose turn comes next."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import evolve

from ruledsl.compiler.lower import blocks, endings, loops, monitors, narration, routines, stores, values
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Exit, Lowering, Opening, Scope, lower_statement
from ruledsl.compiler.lower.exprs import at_index
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.statements import Routine
from ruledsl.compiler.typed.values import Typed
from ruledsl.machine.instructions import CURRENT, NONE, Clear, Expr, Load, Turn
from ruledsl.syntax import ast

_SEAT = Load(CURRENT)
_OUT_OF = {"round": 1, "game": 2}


def game(cx: Lowering) -> None:
    e, flows = cx.e, cx.game.flows
    open_here(cx, "setup")
    monitors.begin(cx, cx.layout.periods["game"])
    if "setup" in flows:
        _flow(cx, flows["setup"], {})
    main = flows.get("round") or flows["turn"]
    with e.at(flows.get("setup", main).part.span, "setup"):
        monitors.start_play(cx)
        endings.scenario_exits(cx)
    with e.at(main.part.span, main.name):
        if main.name == "round":
            with e.loop("rounds follow one another for ever, with no turn in them"):
                if (out := cx.kept("player", "elimination")) is not None:
                    for slot in (at_index(out, seat) for seat in range(cx.world.players)):
                        e.store(slot, x.cond(x.eq(slot, _OUT_OF["round"]), 0, slot))
                _flow(cx, main, {})
        else:
            with e.scope():
                _turns(cx, Scope(), s.TakeTurns(main, span=main.part.span))
            narration.tell(cx, "end", "No player is left.")
            endings.finish(cx, Scope())


def _flow(cx: Lowering, flow: Routine, exits: Mapping[str, Exit]) -> None:
    with cx.e.at(flow.part.span, flow.name):
        blocks.block(cx, routines.entering(Scope(exits=exits), flow, ()), flow.body)


def open_here(cx: Lowering, name: str, needs: str = "") -> None:
    """Lets scenarios start here, unless the part has been lowered before."""
    course = cx.course
    if course.expectations and name not in course.openings:
        course.openings[name] = Opening(label := cx.e.label(), tuple(course.passes), needs)
        cx.e.place(label)


@lower_statement.case(s.Period)
def _period(cx: Lowering, scope: Scope, node: s.Period) -> None:
    e, unit = cx.e, node.unit
    in_play = not scope.situation.setting_up
    counted = in_play and (unit == "turn" or not cx.game.has_turns)
    _reset(cx, scope, unit)
    if node.kind:
        open_here(cx, node.kind)
    if counted:
        if not (node.kind and cx.game.has_plain_turns):
            open_here(cx, "turn")
        e.emit(Turn())
    monitors.begin(cx, cx.layout.periods[unit])
    if unit == "turn":
        name = f"{node.kind.replace('_', ' ')} turn".lstrip()
        narration.tell(cx, "turn", values.player_at(cx, _SEAT), f"'s {name}.")
    else:
        narration.tell(cx, "turn" if counted else "change", "A new round begins.", of=("round", ""))
    ending, ended = e.label(), e.label()
    blocks.block(cx, _ending_at(scope, unit, Exit(ending)), node.starts)
    blocks.block(cx, _ending_at(scope, unit, Exit(ending)), node.body)
    e.place(ending)
    narration.still(cx, "turn over" if unit == "turn" else "round over")
    blocks.block(cx, _ending_at(scope, unit, Exit(ended)), node.ends)
    e.place(ended)
    if in_play:
        monitors.end(cx, unit)
    _count_down(cx, scope, unit)
    endings.scenario_exits(cx)


def _ending_at(scope: Scope, unit: str, exit_: Exit) -> Scope:
    """`end round` within a turn winds up the turn first."""
    scope = scope.exiting(unit, exit_)
    if unit == "turn" and "round" in scope.exits:
        scope = scope.exiting("round", evolve(scope.exits["round"], label=exit_.label))
    return scope


def _reset(cx: Lowering, scope: Scope, unit: str) -> None:
    e = cx.e
    reset = [each for each in cx.world.properties.values() if each.reset == unit]
    for each in reset:
        array, start = cx.layout.arrays[each], each.starting[0]
        if not start:
            e.emit(Clear(array.slot, array.size))
        elif array.size <= cx.world.players:
            for index in range(array.size):
                e.store(at_index(array, index), start)
        else:
            with e.counting(array.size) as at:
                e.store(at_index(array, at), start)
        for companion in stores.companions(cx, each):
            e.emit(Clear(companion.slot, companion.size))
    monitors.changed(cx, scope, *reset)


def _count_down(cx: Lowering, scope: Scope, unit: str) -> None:
    e, arrays = cx.e, cx.layout.arrays
    for mark in cx.world.properties.values():
        if (timer := mark.timers.get(unit)) is not None:
            with e.counting(mark.size) as index, e.when(left := at_index(arrays[timer], index)):
                e.increase(left, -1)
                with e.when(x.not_(left)):
                    to = stores.Target(
                        at_index(arrays[mark], index), "", mark, x.add(index, mark.holders.start)
                    )
                    stores.write(cx, scope, to, x.FALSE, narrate=True)


@lower_statement.case(s.Phase)
def _phase(cx: Lowering, scope: Scope, node: s.Phase) -> None:
    e, name = cx.e, node.name
    with e.at(node.span, name):
        open_here(cx, name, node.needs or scope.within)
        e.count("phase", name)
        cx.course.phases.append(name)
        blocks.block(cx, scope, node.starts)
        done = e.label()
        blocks.block(cx, scope.exiting(name, Exit(done)), node.body)
        e.place(done)
        blocks.block(cx, scope, node.ends)
        cx.course.phases.pop()
        endings.scenario_exits(cx, name)


@lower_statement.case(s.TakeTurns)
def _take_turns(cx: Lowering, scope: Scope, node: s.TakeTurns) -> None:
    if node.leader is not None:
        cx.e.store(_SEAT, cx.expr(scope.env, node.leader))
    # A scenario starts at a turn, so it skips whatever gave the round its names.
    entered = cx.e.keep(1) if cx.game.scenarios and node.needs else None
    _turns(cx, scope, node)
    if entered is not None:
        wording = (
            f"the scenario began at a turn, and cannot go on without '{node.needs}'. Start it from a phase"
        )
        cx.e.require(entered, "given", wording)


def _turns(cx: Lowering, scope: Scope, node: s.TakeTurns) -> None:
    """Turns, until the line that asked for them is done or no player is left.

    Going backwards, the step that led past the last player is undone at the end, so that play goes on from
    whoever had the last turn. That makes a snake of turns one way and then the other.
    """
    e, players = cx.e, cx.world.players
    out, missed, extra = (
        array and at_index(array, _SEAT)
        for array in (cx.kept("player", name) for name in ("elimination", "turns to miss", "extra turns"))
    )
    passed = e.local() if node.once else None
    closing = e.local() if "round" in node.turn.escapes else None
    overshot = e.keep(int(node.leader is None)) if node.backwards else None
    if node.backwards and node.leader is None:
        e.store(_SEAT, _beside(cx, backwards=True))

    def step_back() -> None:
        if overshot is not None:
            e.store(_SEAT, x.cond(overshot, _beside(cx, backwards=False), _SEAT))

    with e.loop("turns are skipped for ever") as done:
        if passed is not None:
            e.goto_if(x.eq(passed, players), done)
        elif node.until is not None:
            e.goto_if(cx.expr(scope.env, node.until), done)
        onward, settled = e.label(), e.label()
        if out is not None:
            e.goto_if(x.not_(e.exists(players, lambda seat: x.not_(evolve(out, index=seat)))), done)
            e.goto_if(out, onward)
        if missed is not None:
            with e.when(missed, onward):
                e.increase(missed, -1)
                narration.tell(cx, "change", values.player_at(cx, _SEAT), " misses a turn.")
        _flow(cx, node.turn, {} if closing is None else {"round": Exit(e.label(), ((closing, 1),))})
        if extra is not None:
            with e.when(extra, settled):
                e.increase(extra, -1)
                if overshot is not None:
                    e.store(overshot, 0)
        e.place(onward)
        following, named = _beside(cx, backwards=node.backwards), cx.kept("table", "next turn")
        unnamed = x.TRUE if named is None else x.eq(named, NONE)
        first = cx.world.things["player"].first
        e.store(_SEAT, following if named is None else x.cond(unnamed, following, x.op("-", named, first)))
        if overshot is not None:
            e.store(overshot, unnamed)
        if named is not None:
            e.store(named, NONE)
        if passed is not None:
            e.increase(passed, 1)
        e.place(settled)
        if closing is not None:
            with e.when(closing):
                step_back()
                blocks.leave(cx, scope, "round")
    step_back()


def _beside(cx: Lowering, *, backwards: bool) -> Expr:
    """The seat after the present one in the order of play, or before it."""
    players, step = cx.world.players, loops.turn_step(cx)
    if step == x.TRUE and not backwards:
        return x.cond(x.eq(_SEAT, players - 1), 0, x.add(_SEAT, 1))
    return x.op("%", x.op("-" if backwards else "+", _SEAT, step), players)


def _seat(cx: Lowering, scope: Scope, player: Typed) -> Expr:
    return values.seat_of(cx, values.pinned(cx, cx.value(scope.env, player)), player.node)


def _announce(cx: Lowering, scope: Scope, player: Typed, seat: Expr, words: str) -> None:
    if not narration.spoken_for(scope, player.node):
        narration.tell(cx, "change", values.player_at(cx, seat), words)


def _array(cx: Lowering, holder: str, name: str) -> Load:
    return cx.layout.arrays[cx.world.properties[holder, name]]


@lower_statement.case(ast.NextTurn)
def _next_turn(cx: Lowering, scope: Scope, node: ast.NextTurn[Typed]) -> None:
    seat = _seat(cx, scope, node.player)
    if scope.situation.in_turn:
        cx.e.store(_array(cx, "table", "next turn"), values.player_at(cx, seat))
    else:
        cx.e.store(_SEAT, seat)
    _announce(cx, scope, node.player, seat, " will have the next turn.")


@lower_statement.case(ast.ExtraTurn, ast.MissTurn)
def _owe_a_turn(cx: Lowering, scope: Scope, node: ast.ExtraTurn[Typed] | ast.MissTurn[Typed]) -> None:
    seat, extra = _seat(cx, scope, node.player), isinstance(node, ast.ExtraTurn)
    owed = at_index(_array(cx, "player", "extra turns" if extra else "turns to miss"), seat)
    cx.e.store(owed, x.op("+", owed, 1, cx.e.fault("arithmetic", "the count of turns overflows")))
    _announce(cx, scope, node.player, seat, " gets an extra turn." if extra else " must miss a turn.")


@lower_statement.case(ast.Reverse)
def _reverse(cx: Lowering, scope: Scope, node: ast.Reverse) -> None:
    order = _array(cx, "table", "reversed order")
    cx.e.store(order, x.not_(order))
    narration.tell(cx, "change", "The order of play is reversed.")


@lower_statement.case(ast.Eliminate)
def _eliminate(cx: Lowering, scope: Scope, node: ast.Eliminate[Typed]) -> None:
    seat, period = _seat(cx, scope, node.player), node.period.text
    slot = at_index(_array(cx, "player", "elimination"), seat)
    cx.e.store(slot, x.op("max", slot, _OUT_OF[period]))
    _announce(cx, scope, node.player, seat, f" is out of the {period}.")
    monitors.changed(cx, scope, cx.world.properties["player", "elimination"])
