"""Lists every state that play can reach, where there are few enough. That proves what a search only samples.

A state here includes all that invariants and metrics remember. So one that looks back is checked on every
history, which the solver's graph, with one history for each position, does not do.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.machine.generator import Generator
from ruledsl.native import abi
from ruledsl.native.loops import listing
from ruledsl.native.loops.frame import OVER, START, TURN, Buffer, compiled
from ruledsl.native.runtime.engine import address_of, zeros
from ruledsl.testing.search import work as costs
from ruledsl.testing.search.search_space import GameSpace, Node

_MOST_SLOTS = 25_000_000
_MOST_STATES = 5_000_000
_MOST_EDGES = 20_000_000
_LOOK_UP = 500
"""The work of finding a state in the table, besides the five passes that copy, hash and compare it."""
_SLICE = 100_000_000
"""Work between checks for Ctrl-C."""
_TURNS_TO_SETTLE = 200


class Trap(NamedTuple):
    """Play after which nothing can end the game."""

    answers: Sequence[int]
    turns: int
    """After this many, the game cannot end."""
    settled: int
    """After this many, play has come to the positions that it then goes round."""
    proved: bool = True
    """If not, the game was only cut off, and is still going after `turns`."""


@frozen
class Listing:
    work: int
    states: int | None = None
    """How many there are, if all were listed and none leads to a failure."""
    failures: tuple[Node, ...] = ()
    trap: Trap | None = None


def list_states(space: GameSpace, work: int) -> Listing:
    """What it reaches is added to the space's counts."""
    lister = _Lister(space, work)
    found = lister.result()
    # A metric's total would make each history a state of its own, so it is left out unless it might overflow.
    # It grows at most once in a turn, and once more at the end.
    if found.states and lister.order.gain * (space.max_turns + 2) > limits.BIGGEST_NUMBER:
        exact = _Lister(space, work - found.work, totals=True).result()
        return evolve(exact, work=exact.work + found.work)
    return found


def first_trap(space: GameSpace, answers: Sequence[int], turns: int, work: int) -> Trap | None:
    """The first turn of a game after which it is proved that no play ends it, if that holds of its last."""
    answers, between = _played_on(space, answers, turns)

    def is_trapped(position: array[int]) -> bool:
        return _trapped_among(space, position, work) is not None

    if not between or not is_trapped(between[-1]):
        return None
    first = bisect_left(between, True, key=is_trapped)
    return Trap(answers, first, first + _settling(space, between[first:], work)) if first else None


def _played_on(space: GameSpace, given: Sequence[int], turns: int) -> tuple[list[int], list[array[int]]]:
    """All the answers, which are random after those given, and the state before each turn."""
    state, value, ahead, generator = list(space.program.initial), 0, iter(given), Generator(0)
    answers, between = list[int](), list["array[int]"]()
    while len(between) <= turns:
        pause = space.runner.advance(state, value, 0)
        if pause.status == TURN:
            between.append(array("i", state))
        elif not pause.values:
            break
        elif len(pause.values) == 1:
            value = pause.values[0]
        else:
            value = next(ahead, pause.values[generator.below(len(pause.values))])
            answers.append(value)
    return answers, between


def _trapped_among(space: GameSpace, position: array[int], work: int) -> int | None:
    """How many states can follow, if all were listed and none ends the game."""
    lister = _Lister(space, work, position)
    return lister.order.count if lister.run() and not lister.faults() and not lister.has_ending() else None


def _settling(space: GameSpace, between: Sequence[array[int]], work: int) -> int:
    """The first of a trapped game's positions from which no more can follow than from its last."""
    fewest = _trapped_among(space, between[-1], work)
    first = bisect_left(between, True, key=lambda each: _trapped_among(space, each, work) == fewest)
    # All that follows it is in the loop, but it may itself lie just outside.
    return first + (between[first] not in between[first + 1 :])


class _Lister:
    def __init__(
        self, space: GameSpace, work: int, root: array[int] | None = None, *, totals: bool = False
    ) -> None:
        self.space, self.work, program = space, work, space.program
        slots, cost = len(program.initial), _LOOK_UP + 5 * costs.of_scan(program)
        edges = max(2, min(_MOST_EDGES, work // cost + limits.OPTIONS))
        room = max(2, min(edges, _MOST_STATES, _MOST_SLOTS // slots))
        cells = 2 << room.bit_length()
        sizes = {
            **dict.fromkeys(("kinds", "parents", "answers", "pauses", "latest", "marks", "queue"), room),
            **dict.fromkeys(("sources", "earlier"), edges),
            **dict.fromkeys(("failed", "failing"), len(program.faults) + 1),
            "states": (room + 1) * slots,
            "table": cells,
            "out": abi.OUT_SLOTS,
            "values": limits.OPTIONS + 1,
        }
        self._buffers = {name: Buffer(size) for name, size in sizes.items()}
        self._totals = array("i", () if totals else program.metrics.values())
        self._counts, engine = zeros("q", len(program.counters)), space.runner.go_native()
        self.order = listing.Order(
            advance=engine.address("advance"),
            options=engine.address("options"),
            meter=engine.meter("advance"),
            counters=address_of(self._counts),
            slots=slots,
            count=1,
            room=room,
            mask=cells - 1,
            edge_room=edges,
            totals=address_of(self._totals),
            metrics=len(self._totals),
            cost=cost,
            **{name: buffer.address for name, buffer in self._buffers.items()},
        )
        self["states"][:slots] = array("i", program.initial if root is None else root)
        self["kinds"][0] = START if root is None else TURN
        self.spent = 0

    def __getitem__(self, name: str) -> memoryview:
        return self._buffers[name].items

    def run(self) -> bool:
        """Whether every state was listed."""
        why = listing.SPENT
        while why == listing.SPENT and self.spent < self.work and not self.faults():
            self.space.runner.hooks.token.check()
            self.order.work = given = min(_SLICE, self.work - self.spent)
            why = compiled(listing.write, listing.Order)(self.order)
            self.spent += given - self.order.work
        return why == listing.DONE

    def faults(self) -> list[int]:
        return list(compress(range(len(self["failed"])), self["failed"]))

    def has_ending(self) -> bool:
        return OVER in self["kinds"][: self.order.count]

    def result(self) -> Listing:
        complete, space = self.run(), self.space
        for at, count in compress(enumerate(self._counts), self._counts):
            space.counts[at] = space.counts.get(at, 0) + count
        if faults := self.faults():
            named = [None, *((each.kind, each.name) for each in space.program.faults)]
            faults.sort(key=lambda fault: -self["failed"][fault])
            ways = (
                self._way_to(self["failed"][fault] - 1, self["failing"][fault])
                for fault in {named[fault]: fault for fault in faults}.values()
            )
            return Listing(self.spent, failures=tuple(space.along(answers) for answers, _ in ways))
        if not complete:
            return Listing(self.spent)
        if (endless := self._first_without(1 << OVER | 1 << TURN)) >= 0:
            node = space.along(self._way_to(endless)[0])
            while node.values:
                node = space.after(node, 0)
            return Listing(self.spent, failures=(node,))
        stuck = self._first_without(1 << OVER)
        space.ended |= stuck != 0
        return Listing(self.spent, self.order.count, trap=self._trap(stuck) if stuck > 0 else None)

    def _trap(self, node: int) -> Trap:
        way, turns = self._way_to(node)
        answers, between = _played_on(self.space, way, turns + _TURNS_TO_SETTLE)
        return Trap(answers, turns, turns + _settling(self.space, between[turns:], self.spent))

    def _first_without(self, goal: int) -> int:
        self.order.goal = goal
        return compiled(listing.write_marking, listing.Order)(self.order)

    def _way_to(self, node: int, *onward: int) -> tuple[list[int], int]:
        """The answers that lead there, and the turns that they take."""
        values = list(onward)
        while node:
            values.append(self["answers"][node])
            node = self["parents"][node]
        state, answers, turns, pause = list(self.space.program.initial), [], 0, None
        for value in reversed(values):
            answers += [value] * (pause is not None and len(pause.values) > 1)
            turns += pause is not None and not pause.values
            pause = self.space.runner.advance(state, value, 0)
        return answers, turns
