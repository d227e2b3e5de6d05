"""Lowers a whole game, and gathers the result into a `Program`."""

from __future__ import annotations

from functools import lru_cache

from attrs import evolve

from ruledsl.compiler.layout.state import Layout

# Each of these adds its cases to `lower_value` or `lower_statement` when it is imported.
from ruledsl.compiler.lower import (  # noqa: F401
    cards,
    chance,
    components,
    dealing,
    decisions,
    endings,
    events,
    flow,
    goods,
    lasting,
    moves,
    paths,
    scenarios,
    secret_blocks,
    selections,
    showing,
    tiles,
    together,
    words,
)
from ruledsl.compiler.lower.context import Env, Lowering, Value
from ruledsl.compiler.mistakes import Mistakes, TooLarge
from ruledsl.compiler.typed.game import Game
from ruledsl.compiler.typed.symbols import Board
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.machine.instructions import Const, Entry, Expr, Watching
from ruledsl.machine.program import VISITS, Counter, Payoff, Program, Site
from ruledsl.syntax import ast

_LIKELY_FRAME = 24
_GAUGES = 32


def lower(game: Game, layout: Layout, mistakes: Mistakes, *, to_run: bool = True) -> Program:
    """The locals lie beyond the stack, whose size depends on theirs. So that is guessed, and if the guess
    proves too small and the program is `to_run`, the game is lowered again.

    An edit seldom changes that size, so the last one is tried first. The program is the same either way.
    """
    start = len(layout.initial)
    guess = 0 if layout.plan.small else _LIKELY_FRAME * (layout.plan.depth + 1)
    last = _last_stack(game.title, game.world.players)
    tried = max([guess, *last]) if to_run else guess
    cx = Lowering(game, layout, range(start, start + tried), mistakes)
    try:
        program = _lower(cx)
    except TooLarge:
        if tried == guess:
            raise
        last.clear()  # It may be only the old stack that does not fit.
        return lower(game, layout, mistakes)
    if to_run:
        last[:] = [size := max(guess, cx.subroutines.slots_needed())]
        if size != tried:
            program = _lower(Lowering(game, layout, range(start, start + size), mistakes))
    return evolve(program, words=words.lower(game, layout)) if to_run else program


@lru_cache(maxsize=64)
def _last_stack(title: str, players: int) -> list[int]:
    """Where the size of a game's stack is kept."""
    return []


def _lower(cx: Lowering) -> Program:
    e, game, world, layout = cx.e, cx.game, cx.world, cx.layout
    stood_on = {each.type.of for each in world.properties.values() if each.name == "place"}
    for board in world.boards.values():
        if board.key in stood_on or len(world.boards) == 1:
            _count_spaces(cx, board)
    cx.course.expectations = {scenario: e.label() for scenario in game.scenarios}
    e.emit(Entry())
    lasting.begin(cx)
    flow.game(cx)
    cx.subroutines.write_waiting()
    endings.lower_all(cx)
    staged = tuple(scenarios.lower(cx, scenario) for scenario in game.scenarios)
    cx.subroutines.write_waiting()
    standing, gauged = _standing(cx), _gauges(cx)
    return Program(
        title=game.title,
        players=world.players,
        parameters=tuple(world.parameters),
        unit="turn" if game.has_turns else "round",
        code=e.finished_code(),
        sites=tuple(e.sites),
        initial=(*layout.initial, *[0] * (e.size - len(layout.initial))),
        memory=layout.memory,
        tables=tuple(e.tables),
        symbols=tuple(world.symbols),
        printed=world.printed,
        messages=tuple(e.messages),
        faults=tuple(e.faults),
        counters=tuple(e.counters),
        kinds=tuple(components.kind(world, things) for things in world.things.values()),
        variables=tuple(components.variable(world, layout, each) for each in world.properties.values()),
        decks=tuple(components.deck(world, layout, deck) for deck in world.decks.values()),
        boards=tuple(components.board(world, board) for board in world.boards.values()),
        groups=tuple(cx.course.groups),
        teams=tuple(world.teams),
        invariants={
            m.name: Site(m.node.span, m.name) for m in game.monitors if m.purpose == Watching.INVARIANTS
        },
        metrics={monitor.name: total.slot for monitor, total in layout.totals.items()},
        strategies=game.strategies,
        standing=standing,
        gauges=gauged,
        looks=game.looks,
        scenarios=staged,
        functions=tuple(e.functions),
        stack=cx.stack,
        payoff=_payoff(cx),
        short_names=world.short_names,
        map=None if world.map is None else components.tile_map(world, world.map),
    )


def _count_spaces(cx: Lowering, board: Board) -> None:
    """Gives each space its counters, at the line that marks it if one does."""
    lines = {feature.name.text: feature for feature in board.node.lines(ast.Feature)}
    marked = {space: lines.get(kind, board.node) for kind, spaces in board.kinds.items() for space in spaces}
    cx.course.space_counters[board] = len(cx.e.counters)
    for kind in VISITS:
        for space in board.spaces:
            cx.e.counter(
                Counter(kind, cx.world.name(space), Site(marked.get(space, board.node).span, board.name))
            )


def _payoff(cx: Lowering) -> Payoff | None:
    if cx.game.payoff is None or cx.layout.payoffs is None:
        return None
    type_ = cx.game.payoff[1].type
    return Payoff(cx.layout.payoffs.slot, type_.low, type_.high)


def _standing(cx: Lowering) -> tuple[Expr, ...]:
    return () if cx.game.standing is None else _for_each_seat(cx, "standing", *cx.game.standing)


def _gauges(cx: Lowering) -> dict[str, tuple[Expr, ...]]:
    """Those that depend on the position, and on nothing else."""
    found: dict[str, tuple[Expr, ...]] = {}
    for name, (player, value) in cx.game.gauges.items():
        reads = cx.layout.summaries.of(value)
        if (
            reads.reads
            and not (reads.recalls or reads.happenings or reads.reads_move)
            and len(found) < _GAUGES
        ):
            found[name] = _for_each_seat(cx, name, player, value)
    return found


def _for_each_seat(cx: Lowering, name: str, player: Local | None, value: Typed) -> tuple[Expr, ...]:
    """Or just once, if it is about no player."""
    with cx.e.at(value.node.span, name):
        if player is None:
            return (cx.expr(Env({}), value),)
        seated = (Value(Const(each), player.type, stable=True) for each in cx.world.things["player"].values)
        return tuple(cx.expr(Env({}).binding(player, each), value) for each in seated)
