"""Finds out from the rules and from play what it means to be ahead, so that a loss teaches something too."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable

from ruledsl.machine import reach
from ruledsl.machine.instructions import (
    FIRST_SYMBOL,
    WINNERS,
    Apply,
    Binary,
    Branch,
    Charge,
    Cond,
    Const,
    Decide,
    Expr,
    Flood,
    Fold,
    Load,
    Store,
    Trail,
    Var,
    operands,
)
from ruledsl.machine.layout import CONFIDANTS
from ruledsl.machine.program import Program

PROGRESS = "progress to the common goal"
_LOOK_BACK = 12
_MOST_PASSES = 5_000_000


def must_mix(program: Program) -> bool:
    """Whether a player can know what a rival does not, so that good play may have to be hard to read."""
    piles = (pile.viewers for deck in program.decks for pile in deck.piles)
    viewers = {*piles, *(mask for variable in program.variables for mask in variable.viewers)}
    return bool(program.groups or viewers - {0, program.everyone})


def menus(program: Program) -> list[bool]:
    """For each instruction, whether it is a choice that all hear, and which may give a secret away."""
    telling = must_mix(program) and not any(each.name == CONFIDANTS for each in program.variables)
    return [telling and isinstance(each, Decide) and each.menu for each in program.code]


def is_contested(program: Program, gauges: Iterable[tuple[Expr, ...]]) -> bool:
    """Whether some player's gauge reads a board or the like, which a rival's move may change."""
    own = {kind.name for kind in program.kinds if kind.role in ("player", "team", "table", "list")}
    shared = {each.slot for each in program.variables if each.kind not in own and each.of_cards is None}
    read = reach.parts(program, [values[0] for values in gauges if len(values) > 1])
    return any(isinstance(each, Load) and each.slot in shared for each in read)


def cheap_gauges(program: Program) -> dict[str, tuple[Expr, ...]]:
    """Those that are quick enough to work out after every option."""

    @functools.cache
    def applying(function: int) -> float:
        return passes(program.functions[function].body)

    def passes(expr: Expr) -> float:
        """Of its innermost loop, at worst."""
        inner = max(map(passes, operands(expr)), default=1)
        match expr:
            case Apply(function):
                return max(inner, applying(function))
            case Fold(count=count, within=within):
                return inner * reach.likely_passes(count, within)
            case Flood(graph=graph):
                return inner * graph.nodes
            case Trail():
                return math.inf
        return inner

    return {name: values for name, values in program.gauges.items() if passes(values[0]) <= _MOST_PASSES}


def properties(program: Program) -> dict[str, tuple[Expr, ...]]:
    """Each player's own numbers, those of their team, and the sizes of their piles."""
    found: dict[str, tuple[Expr, ...]] = {}
    for variable in program.variables:
        if len(variable.values) <= 2 or variable.values[0] >= FIRST_SYMBOL or variable.optional:
            continue
        if variable.kind == "player" and variable.size == program.players:
            found[f"own {variable.name}"] = tuple(Load(variable.slot + seat) for seat in range(variable.size))
        elif variable.kind == "team" and variable.size == len(program.teams):
            teams = (
                index
                for seat in range(program.players)
                for index, it in enumerate(program.teams)
                if it >> seat & 1
            )
            found[f"team's {variable.name}"] = tuple(Load(variable.slot + index) for index in teams)
    players = next(tuple(kind.values) for kind in program.kinds if kind.role == "player")
    for deck in program.decks:
        for name in dict.fromkeys(pile.name for pile in deck.piles):
            held = {pile.holder: index for index, pile in enumerate(deck.piles) if pile.name == name}
            if tuple(held) == players:
                found[f"size of own {name}"] = tuple(Load(deck.sizes + index) for index in held.values())
    return found


def progress(program: Program) -> dict[str, tuple[Expr, ...]]:
    """Where all win together, how much of the condition for that holds. Random play may never get there."""
    for pc, instruction in enumerate(program.code):
        if not (isinstance(instruction, Store) and instruction.target == Load(WINNERS)):
            continue
        if not _is_everyone(program, instruction.value):
            continue
        before = reversed(program.code[max(0, pc - _LOOK_BACK) : pc])
        test = next((each.test for each in before if isinstance(each, Branch) and each.otherwise > pc), None)
        read = [each for each in reach.parts(program, [test] if test else []) if isinstance(each, Load)]
        if test is not None and read and all(each.slot < program.memory.start for each in read):
            return {PROGRESS: (_closeness(program, test, holds=True),)}
    return {}


def _is_everyone(program: Program, seats: Expr) -> bool:
    match seats:
        case Fold("sum", var, program.players, body, None):
            return body == Binary("<<", Const(1), Var(var))
    return seats == Const(program.everyone)


def _closeness(program: Program, test: Expr, *, holds: bool) -> Expr:
    """A number that rises as a test comes nearer to holding, or else to failing."""
    match test:
        case Charge(value=inner):
            return _closeness(program, inner, holds=holds)
        case Apply(function) if not program.functions[function].parameters:
            return _closeness(program, program.functions[function].body, holds=holds)
        case Cond(first, second, Const(0)) if holds:
            return Binary(
                "+", _closeness(program, first, holds=True), _closeness(program, second, holds=True)
            )
        case Binary("<" | "==", Fold("find") as search, Const(0 | -1)) if holds:
            return Fold("sum", search.var, search.count, Cond(search.body, Const(0), Const(1)), search.within)
        case Binary("<" | "<=", low, high):
            return Binary("-", high, low) if holds else Binary("-", low, high)
        case Binary("==", left, Const(goal) as right) if holds and abs(goal) < FIRST_SYMBOL:
            return Binary("min", Binary("-", left, right), Binary("-", right, left))
    return Cond(test, Const(holds), Const(not holds))
