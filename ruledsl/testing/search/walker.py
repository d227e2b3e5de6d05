"""Steered play in native code: whole games by many policies, and play on from positions that were new.

A position is kept when it reaches a new line, or gives a slot a value for the first time or in fewer turns
than before. So a position that came too late to lead anywhere gives way to an earlier one. Slots are drawn
by lot to have their positions played on from, and each may report finds only as fast as it is drawn, so a
clock or a score, which is new all the time, cannot crowd out the rest.
"""

from __future__ import annotations

import heapq
import random
from array import array
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ruledsl.machine.program import VISITS
from ruledsl.native import abi
from ruledsl.native.loops import walking
from ruledsl.native.loops.frame import FAILED, OVER, START, Buffer, compiled
from ruledsl.native.runtime.engine import address_of, zeros
from ruledsl.testing.search import work as costs
from ruledsl.testing.search.search_space import GameSpace, Node

_FIRST_CREDIT = 16
_CREDIT = 2
"""Finds that a slot may report for each time that it is played on from."""
_LOTS, _PATIENCE, _FLOODING = 16, 8, 16
_LINES = -1
"""Stands for a slot, for the positions that reached a new line."""
_SHARE_OF_LINES = 0.25
_STRETCHES = (1, 2, 4, 8, 24, 100)
"""How many turns are played on from a kept position."""
_LONGEST_GAME = 1_000
"""In turns. A bias can stall a game, and a longer one is reached by playing on from kept positions."""
_STEP = 40
"""The loop's own work for each step."""
_REPLAYS = 3
"""For each way to fail. Playing a failure again in Python costs as much as hundreds of games."""


class _Trail(NamedTuple):
    before: _Trail | None
    values: Sequence[int]


class _Position(NamedTuple):
    state: array[int]
    status: int
    turns: int
    pauses: int
    trail: _Trail | None


class _Shelf:
    """The kept positions of one slot. The least tried comes first, and of those the latest."""

    def __init__(self) -> None:
        self.positions: dict[int, tuple[int, _Position]] = {}
        self._queue: list[tuple[int, int, int]] = []

    @property
    def tries(self) -> int:
        return self._queue[0][0]

    def keep(self, value: int, position: _Position, serial: int) -> None:
        self.positions[value] = serial, position
        heapq.heappush(self._queue, (0, -serial, value))

    def take(self) -> _Position:
        while True:
            tries, serial, value = heapq.heappop(self._queue)
            if self.positions[value][0] == -serial:
                heapq.heappush(self._queue, (tries + 1, serial, value))
                return self.positions[value][1]


class Walker:
    """What it reaches is added to the space's counts. Each method yields the failures that it comes to."""

    def __init__(self, space: GameSpace, seed: int) -> None:
        self.space, program = space, space.program
        self.games = self.spent = 0
        self.skilled = False
        """Whether the game's strategies play too, which takes more compiling."""
        self._random = random.Random(seed)
        self._run = compiled(walking.write, walking.Order)
        self._engine = space.runner.go_native()
        self._start = _Position(array("i", program.initial), START, 0, 0, None)
        self._shelves: dict[int, _Shelf] = {}
        self._slots: list[int] = []
        self._serial = 0
        self._replays: dict[int, int] = {}
        self._scan = costs.of_scan(program)

        size = len(program.initial)
        self._state, self._before, self._novel = (zeros("i", size) for _ in range(3))
        self._credit = array("i", (_FIRST_CREDIT * (slot not in program.memory) for slot in range(size)))
        self._counts, self._out = zeros("q", len(program.counters)), zeros("i", abi.OUT_SLOTS)
        self._told = self._counts[:]
        self._strategies, self._sought = zeros("i", program.players), zeros("i", 0)
        self._trail, self._soonest = Buffer(walking.TRAIL), Buffer(walking.SOONEST)
        self._order = walking.Order(
            advance=self._engine.address("advance"),
            options=self._engine.address("options"),
            counters=address_of(self._counts),
            cost=_STEP,
            meter=self._engine.meter("advance"),
            thinking=self._engine.meter("advance"),
            trail=self._trail.address,
            soonest=self._soonest.address,
            seed=self._random.getrandbits(62),
            **{
                name: address_of(getattr(self, f"_{name}"))
                for name in ("state", "out", "strategies", "before", "credit", "novel")
            },
        )

    def follow(self, answers: Sequence[int], seed: int, work: int) -> Iterator[Node]:
        """One game that begins with these answers, and goes on by a policy that the seed picks."""
        self._choose_policy(chooser := random.Random(seed))
        self._order.seed = chooser.getrandbits(62)
        self.games += 1
        self._seek()
        yield from self._walk(self._start, work, self.space.max_turns, answers[: walking.TRAIL // 2])
        self._report()

    def play(self, work: int) -> Iterator[Node]:
        """Whole games."""
        stop = self.spent + work
        self._seek()
        while self.spent < stop:
            self._choose_policy(self._random)
            self.games += 1
            # Most games are played for their number alone, and looking for what is new would slow them.
            yield from self._walk(self._start, work, _LONGEST_GAME, noting=self.games % 8 == 1)
        self._report()

    def play_fair(self, work: int) -> Iterator[Node]:
        """Whole games at random."""
        stop = self.spent + work
        self._order.dice = self._order.leanings = 0
        self._strategies[:] = array("i", [-1]) * len(self._strategies)
        while self.spent < stop:
            self.games += 1
            yield from self._walk(self._start, work, _LONGEST_GAME, noting=False)
        self._report()

    def roam(self, work: int) -> Iterator[Node]:
        """Plays on from kept positions, so that what takes twenty lucky steps is reached one at a time."""
        stop, chooser = self.spent + work, self._random
        self._seek()
        while self.spent < stop:
            self._choose_policy(chooser)
            position = self._start
            if self._slots and chooser.random() > 0.05:
                to_lines = _LINES in self._shelves and chooser.random() < _SHARE_OF_LINES
                slot = _LINES if to_lines else self._promising_slot()
                position = self._shelves[slot].take()
                if slot != _LINES:
                    self._credit[slot] = min(_FIRST_CREDIT, self._credit[slot] + _CREDIT)
            yield from self._walk(position, work, chooser.choice(_STRETCHES))
        self._report()

    def trails(self, work: int, failures: list[Node]) -> Iterator[tuple[list[int], int]]:
        """The answers of one game after another, and how many of them lead to a line that was once new.

        Every other game goes by such a line while there are any, and on for a round of the table.
        """
        shelf = self._shelves.get(_LINES, _Shelf())
        leads = [position for _, position in shelf.positions.values()]
        for number in count():
            position = leads.pop() if leads and number % 2 else self._start
            turns = _LONGEST_GAME if position is self._start else len(self._strategies)
            self._choose_policy(self._random)
            failures += self._walk(position, work, turns, noting=False)
            lead = _answers(position.trail)
            yield lead + self._trail.items[: self._order.length].tolist(), len(lead)

    def _promising_slot(self) -> int:
        """By lot. One that uses up all its credit is new too easily, and one that is well tried is spent."""
        for _ in range(_LOTS):
            slot = self._random.choice(self._slots)
            flooding = slot != _LINES and self._credit[slot] < _CREDIT
            odds = _PATIENCE / (_PATIENCE + self._shelves[slot].tries) / (_FLOODING if flooding else 1)
            if self._random.random() < odds:
                break
        return slot

    def _choose_policy(self, chooser: random.Random) -> None:
        """Fair play almost never gives a long run of one answer, or builds anything up (swarm testing)."""
        order, strategies = self._order, len(self.space.program.strategies)
        bits = chooser.getrandbits(62) | 1 << 60
        kind, manner = bits >> 1 & 7, bits >> 4 & 7
        skilled = self.skilled and strategies > 0 and bits >> 7 & 1
        order.dice = bits if kind in ((0, 1) if skilled else (2, 3, 4, 5)) else 0
        order.leanings = bits if kind in ((1, 2) if skilled else (4, 5, 6, 7)) else 0
        order.slips = (0, 0, 0, 0, 0, 4, 16, 64)[manner]
        if skilled and not order.preferred:
            order.preferred, order.thinking = (
                self._engine.address("preferred"),
                self._engine.meter("preferred"),
            )
        mixed = bits >> 8 & 3 == 0
        for seat in range(len(self._strategies)):
            own = chooser.randrange(-1, strategies) if skilled and mixed else (bits >> 10) % (strategies or 1)
            self._strategies[seat] = own if skilled else -1

    def _walk(
        self, position: _Position, work: int, turns: int, script: Sequence[int] = (), *, noting: bool = True
    ) -> Iterator[Node]:
        self.space.runner.hooks.token.check()
        order, trail, kept = self._order, position.trail, 0
        self._state[:] = position.state
        order.status, order.turns, order.pauses = position.status, position.turns, position.pauses
        order.work, order.length, order.scripted = work, 0, len(script)
        order.max_turns = min(self.space.max_turns, position.turns + turns, 2**30)
        order.slots, order.cost = noting * len(self._state), _STEP + noting * self._scan
        if script:
            self._trail.items[: len(script)] = array("i", script)
        while (why := self._run(order)) >= walking.NEW_VALUE:
            trail, kept = _Trail(trail, self._trail.items[kept : order.length].tolist()), order.length
            self._keep(_Position(self._state[:], order.status, order.turns, order.pauses, trail), why)
        self.spent += costs.CALL + work - order.work
        self.space.ended |= order.status == OVER
        if order.status == FAILED:
            fault = self._out[abi.FAULT]
            self._replays[fault] = self._replays.get(fault, 0) + 1
            if self._replays[fault] <= _REPLAYS:
                self._report()
                yield self.space.along(
                    _answers(_Trail(trail, self._trail.items[kept : order.length].tolist()))
                )

    def _keep(self, position: _Position, why: int) -> None:
        self._serial += 1
        finds = [(slot, position.state[slot]) for slot in self._novel[: self._order.found]]
        if why == walking.NEW_LINE:
            finds.append((_LINES, self._serial))
            self._report()
            self._seek()
        self.spent += costs.CALL + self._scan
        for slot, value in finds:
            if slot not in self._shelves:
                self._shelves[slot] = _Shelf()
                self._slots.append(slot)
            self._shelves[slot].keep(value, position, self._serial)

    def _seek(self) -> None:
        """Lines that only other kinds of play have reached are sought too, for the positions that follow."""
        counters = self.space.program.counters
        missing = (at for at, times in enumerate(self._counts[: len(counters)]) if not times)
        self._sought = array("i", (at for at in missing if counters[at].kind not in VISITS))
        self._order.sought, self._order.seeking = address_of(self._sought), len(self._sought)

    def _report(self) -> None:
        counts = self.space.counts
        for at, (times, told) in enumerate(zip(self._counts, self._told, strict=True)):
            if times != told:
                counts[at] = counts.get(at, 0) + times - told
        self._told = self._counts[:]


def _answers(trail: _Trail | None) -> list[int]:
    stretches = []
    while trail is not None:
        stretches.append(trail.values)
        trail = trail.before
    return [value for stretch in reversed(stretches) for value in stretch]
