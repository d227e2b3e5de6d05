"""Ways to walk a world: whole games with habits, roaming toward what is new, and level by level."""

from __future__ import annotations

import heapq
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import accumulate

from attrs import frozen

from ruledsl.machine.generator import Generator
from ruledsl.testing.search.search_space import Point, World

_LEANINGS = (1, 8, 8, 64, 512)
_BIASED_ANSWERS = 300
"""In one turn. After that play is fair, or a loaded die could keep an honest turn going for ever."""
_ROAM = 24
_FARTHEST = 10_000
"""A greater gap is between a number and a name or `none`, and measures nothing."""

Wanted = Callable[[Point], bool]
Keep = Callable[[list[Point]], list[Point]]


class Habits:
    """A way to play, decided by a seed: fairly, by the game's strategies, or with loaded dice and fancies.

    Fair play almost never gives a long run of one answer, and that is where the corners of the rules are.
    """

    def __init__(self, seed: int) -> None:
        self.generator = Generator.stream(seed, 0, 0)
        kind = self.generator.below(8)
        self._loads_dice, self._has_fancies = kind in (2, 3, 4, 5), kind in (4, 5, 6, 7)
        self._style = self.generator.below(64) if kind in (1, 2) else None
        self._leanings: dict[Hashable, int] = {}
        self._turn = self._answers = 0

    def pick(self, world: World, point: Point) -> int:
        self._answers = self._answers + 1 if point.turns == self._turn else 0
        self._turn = point.turns
        weights, is_chance = point.weights, point.question[0] < 0
        if self._answers > _BIASED_ANSWERS:
            pass
        elif self._loads_dice if is_chance else self._has_fancies:
            weights = [self._leaning((point.question, value)) for value in point.values]
        elif self._style is not None and not is_chance:
            liked = world.liked(point, self._style)
            weights = [int(value in liked) for value in point.values]
        totals = list(accumulate(weights))
        return bisect_right(totals, self.generator.below(totals[-1]))

    def _leaning(self, option: Hashable) -> int:
        if option not in self._leanings:
            self._leanings[option] = _LEANINGS[self.generator.below(len(_LEANINGS))]
        return self._leanings[option]


def play_on(world: World, point: Point, seed: int, steps: int) -> Point:
    """To the end, or to the first new turn once the steps are spent. So an endless turn is seen through."""
    habits, stop, turn = Habits(seed), world.steps + steps, point.turns
    while point.values and (world.steps < stop or point.turns == turn):
        turn = point.turns
        point = world.after(point, habits.pick(world, point))
    return point


def roam(world: World, seed: int, steps: int) -> Iterator[Point]:
    """Yields each end that has found something.

    Every point that reaches a new line, or gives some part of the state a new value, is kept. Play goes on
    again and again from the kept point that has been tried least. So a corner that takes twenty lucky
    steps is reached one step at a time.
    """
    generator, stop = Generator.stream(seed, 1, 0), world.steps + steps
    start = world.start()
    if start.found is not None:
        yield start
    seen: set[tuple[int, int]] = set()
    kept, serial = [(0.0, 0, start)], 0
    while start.values and world.steps < stop:
        tries, number, point = heapq.heappop(kept)
        heapq.heappush(kept, (tries + 1, number, point))
        habits = Habits(generator.next())
        for _ in range(_ROAM):
            reached, known = world.reached(), len(seen)
            point = world.after(point, habits.pick(world, point))
            if point.found is not None:
                yield point
            if not point.values:
                break
            seen.update(enumerate(world.features(point)))
            if len(seen) > known or world.reached() > reached:
                serial -= 1
                heapq.heappush(kept, (-4.0 if world.reached() > reached else 0.0, serial, point))


@frozen
class Levels:
    best: Point | None
    complete: bool
    """Whether every kept point was tried that could have found something in fewer turns."""
    turns: int
    """How many turns were tried in full."""


def by_levels(
    world: World, wanted: Wanted, steps: int, best: Point | None = None, keep: Keep | None = None
) -> Levels:
    """Tries every answer at every point, fewest turns first, for a wanted end that is shorter than `best`.

    `keep` thins out each level. Without it the search is exhaustive, as far as the steps go.
    """
    stop, start = world.steps + steps, world.start()
    if not start.values:
        return Levels(start if wanted(start) else best, True, start.turns)
    waiting: defaultdict[int, list[Point]] = defaultdict(list, {start.turns: [start]})
    seen: set[Hashable] = set()
    turn = 0
    while waiting and (best is None or min(waiting) <= best.turns):
        turn = min(waiting)
        level = []
        for point in sorted(waiting.pop(turn), key=lambda point: point.depth):
            if (key := world.key(point)) not in seen:
                seen.add(key)
                level.append(point)
        for point in level if keep is None else keep(level):
            if best is not None and (point.turns, point.depth + 1) >= best.length:
                continue
            for pick in range(len(point.values)):
                if world.steps >= stop:
                    return Levels(best, best is not None and turn >= best.turns, max(0, turn - 1))
                child = world.after(point, pick)
                if child.values:
                    waiting[child.turns].append(child)
                elif wanted(child) and (best is None or child.length < best.length):
                    best = child
    return Levels(best, True, turn)


def novel(world: World) -> Keep:
    """Keeps a point only if some part of the state has a value there that is new at that place in the rules.

    This is search of width 1 (Lipovetzky and Geffner, 2012). It grows with the number of values, not with
    their combinations, and takes a piece to any space in about the fewest turns.
    """
    seen: defaultdict[Hashable, set[tuple[int, int]]] = defaultdict(set)

    def is_new(point: Point) -> bool:
        values = seen[world.place(point)]
        known = len(values)
        values.update(enumerate(world.features(point)))
        return len(values) > known

    return lambda level: [point for point in level if is_new(point)]


def nearest(world: World, goal: Point, width: int, seed: int, *, far_first: bool) -> Keep:
    """Keeps the points that look most like the goal, and a few others by lot.

    Each part of the state counts alike, or with `far_first` by how far it has to go. That suits a race, where
    it would only hold a piece up to match the small things early.
    """
    generator = Generator.stream(seed, 2, 0)
    aim, origin = world.features(goal)[1:], world.features(world.start())[1:]
    spans = [max(1, abs(there - here)) for there, here in zip(aim, origin, strict=True)]
    weights = [span if far_first and span < _FARTHEST else 1 for span in spans]

    def distance(point: Point) -> float:
        parts = zip(world.features(point)[1:], aim, spans, weights, strict=True)
        return sum(
            weight * min(1.0, abs(value - there) / span)
            for value, there, span, weight in parts
            if value != there
        )

    def keep(level: list[Point]) -> list[Point]:
        if len(level) <= width:
            return level
        ranked = sorted(level, key=lambda point: (distance(point), generator.next()))
        near, rest = ranked[: width - width // 4], ranked[width - width // 4 :]
        return near + [rest.pop(generator.below(len(rest))) for _ in range(width // 4)]

    return keep
