"""Decides which routines and functions are written once and called, and which are written out at each use.

A small game is inlined whole: then its state can stay in registers, and every constant is folded. In a large
one, whatever is used from several places is called, so that the code grows no faster than the rules.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping

from attrs import frozen

from ruledsl.compiler.layout.graphs import components, is_circle
from ruledsl.compiler.layout.summaries import Summaries, Summary
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.game import Game
from ruledsl.compiler.typed.statements import Routine
from ruledsl.compiler.typed.values import Function, Typed
from ruledsl.diagnostics import Span
from ruledsl.syntax import ast

SMALL_GAME = 6_000
"""Pieces of the checked tree, with everything written out at each use."""
DEEPEST = 24
"""Routines inlined within one another. Past this one is called, which bounds the compiler's own recursion."""
_TINY_ROUTINE = 12
_SMALL_FUNCTION = 60

_Graph = Mapping[Routine, list[Routine]]


@frozen
class Plan:
    small: bool = True
    called: frozenset[Routine] = frozenset()
    applied: frozenset[Function] = frozenset()
    pinned: frozenset[Routine] = frozenset()
    """Never called. A scenario must be able to jump to a turn, and a move's failures name their own line."""
    reentrant: tuple[Hashable, ...] = ()
    """The `activity` of each rule that may set itself off. In a large game a flag says that it is running."""
    secretive: frozenset[Routine] = frozenset()
    """Those that read a secret, or call one that does."""
    recursive: frozenset[Routine] = frozenset()
    """Abilities and rules that run within themselves. They are always called, and their depth counted."""
    depth: int = 0
    """About how many calls can wait on one another."""


def activity(routine: Routine) -> Hashable:
    """What it means for the same rule to be running."""
    return (routine.part, routine.situation.epoch) if routine.exclusive else routine


def plan(game: Game, summaries: Summaries, others: Iterable[Summary]) -> Plan:
    """`others` are the summaries of what is in no routine: invariants, scenarios and the standing."""
    graph = _call_graph(game.flows.values())
    own = {each: summaries.of(*each.body, *filter(None, [each.condition])) for each in graph}
    others = list(others)
    sizes = _function_sizes(summaries)
    written = {each: own[each].size + sum(sizes[used] for used in own[each].uses) for each in graph}
    room = SMALL_GAME - sum(sizes[used] for each in others for used in each.uses)
    if _fits_inlined(graph, written, game.flows.values(), room):
        return Plan()
    pinned = _with_callers(graph, (each for each in graph if own[each].takes_turns))
    pinned |= {each for each in graph if each.kind in ("flow", "move")}
    order = components(graph)
    circling = (each for part in order if is_circle(graph, part) for each in part)
    recursive = {each for each in circling if each.kind in ("rule", "ability") and not each.exclusive}
    called = _called(graph, order, written, pinned) | recursive
    return Plan(
        small=False,
        called=frozenset(called),
        applied=_applied(summaries, [*own.values(), *others, *others]),
        pinned=frozenset(pinned),
        reentrant=_reentrant(graph),
        secretive=frozenset(_with_callers(graph, (each for each in graph if own[each].reads_secrets))),
        recursive=frozenset(recursive),
        depth=_depth(graph, order, called),
    )


def skipped(game: Game) -> list[Routine]:
    """The rules that may be set off while they are running, and are then passed over."""
    graph = _call_graph(game.flows.values())
    rules = {activity(each): each for each in graph if each.exclusive}
    return [rules[each] for each in _reentrant(graph)]


def _reentrant(graph: _Graph) -> tuple[Hashable, ...]:
    activities: dict[Hashable, list[Hashable]] = defaultdict(list)
    for routine, callees in graph.items():
        activities[activity(routine)] += map(activity, callees)
    circles = (each for each in components(activities) if is_circle(activities, each))
    return tuple(each for circle in circles for each in circle if not isinstance(each, Routine))


def _call_graph(roots: Iterable[Routine]) -> _Graph:
    graph: dict[Routine, list[Routine]] = {}
    waiting = list(roots)
    while waiting:
        if (routine := waiting.pop()) not in graph:
            graph[routine] = [callee for callee, _ in routine.callees]
            waiting += graph[routine]
    return graph


def in_play(game: Game) -> set[tuple[type, Span]]:
    """The statements that are left once constants are worked out, and their reads of the state."""
    routines = _call_graph(game.flows.values())
    waiting: list[t.Checked | ast.Line] = [line for each in routines for line in each.body]
    waiting += (each.condition for each in routines if each.condition is not None)
    found: set[tuple[type, Span]] = set()
    seen: set[Function] = set()
    for piece in waiting:
        waiting += t.children(piece)
        if isinstance(piece, ast.Line):
            found.add((type(piece), piece.span))
        elif isinstance(piece, (t.Read, t.Cards, t.Top, t.Held, t.Whereabouts)):
            found.add((type(piece), piece.node.span))
        elif isinstance(piece, (t.Use, t.Defined)) and piece.function not in seen:
            seen.add(piece.function)
            waiting.append(piece.function.body)
    return found


def _function_sizes(summaries: Summaries) -> dict[Function, int]:
    sizes: dict[Function, int] = {}
    for function, summary in summaries.functions.items():
        sizes[function] = summary.size + sum(sizes[used] for used in summary.uses)
    return sizes


def _fits_inlined(graph: _Graph, sizes: Mapping[Routine, int], roots: Iterable[Routine], room: int) -> bool:
    waiting: list[tuple[Routine, tuple[Hashable, ...]]] = [(root, ()) for root in roots]
    while waiting and room >= 0:
        routine, running = waiting.pop()
        room -= 1 + sizes[routine]
        if len(running) >= DEEPEST:
            return False
        running = (*running, activity(routine))
        waiting += (
            (each, running) for each in graph[routine] if not each.exclusive or activity(each) not in running
        )
    return room >= 0


def _with_callers(graph: _Graph, routines: Iterable[Routine]) -> set[Routine]:
    callers: dict[Routine, list[Routine]] = defaultdict(list)
    for caller, callees in graph.items():
        for callee in callees:
            callers[callee].append(caller)
    found: set[Routine] = set()
    waiting = list(routines)
    while waiting:
        if (routine := waiting.pop()) not in found:
            found.add(routine)
            waiting += callers[routine]
    return found


def _called(
    graph: _Graph, order: list[list[Routine]], sizes: Mapping[Routine, int], pinned: set[Routine]
) -> set[Routine]:
    """Every circle has a routine with two callers, and so is broken by a call."""
    tiny: dict[Routine, int] = {}
    for routine, *rest in order:
        size = sizes[routine] + sum(tiny.get(callee, _TINY_ROUTINE + 1) for callee in graph[routine])
        if not rest and size <= _TINY_ROUTINE:
            tiny[routine] = size
    uses = Counter(callee for callees in graph.values() for callee in callees)
    shared: set[Routine] = set()
    waiting = [routine for routine, count in uses.items() if count > 1]
    while waiting:
        if (routine := waiting.pop()) not in shared:
            shared.add(routine)
            waiting += graph[routine] if routine in pinned else ()
    return shared - pinned - set(tiny)


def _applied(summaries: Summaries, users: list[Summary]) -> frozenset[Function]:
    """A group is no value, so it cannot be applied. What it uses then counts as used in many places."""
    uses = Counter(used for each in (*users, *summaries.functions.values()) for used in each.uses)
    for function, summary in reversed(summaries.functions.items()):
        if uses[function] > 1 and not isinstance(function.body, Typed):
            uses.update(summary.uses)
    sizes: dict[Function, int] = {}
    applied = set()
    for function, summary in summaries.functions.items():
        sizes[function] = summary.size + sum(sizes[used] for used in summary.uses)
        if sizes[function] > _SMALL_FUNCTION and uses[function] > 1 and isinstance(function.body, Typed):
            applied.add(function)
            sizes[function] = 1
    return frozenset(applied)


def _depth(graph: _Graph, order: list[list[Routine]], called: set[Routine]) -> int:
    depths: dict[Routine, int] = {}
    for component in order:
        below = max((depths.get(callee, 0) for each in component for callee in graph[each]), default=0)
        depths.update(dict.fromkeys(component, below + sum(each in called for each in component)))
    return max(depths.values())
