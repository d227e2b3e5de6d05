"""Ways to search a space: biased playouts, novelty-guided exploration, and breadth-first search."""

from __future__ import annotations

import heapq
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import accumulate

from attrs import frozen

from ruledsl.machine.generator import Generator
from ruledsl.native.loops.walking import BIASED_ANSWERS, BIASES
from ruledsl.testing.search.search_space import Node, SearchSpace

_EXPLORED_DEPTH = 24
_FARTHEST = 10_000
"""A greater gap is between a number and a name or `none`, and measures nothing."""

Wanted = Callable[[Node], bool]
Pruning = Callable[[list[Node]], list[Node]]


class SwarmPolicy:
    """A policy drawn from a seed: fair, one of the game's strategies, or with biased dice or decisions.

    Fair play almost never gives a long run of one answer, which edge cases often need (swarm testing).
    """

    def __init__(self, seed: int) -> None:
        self.generator = Generator.stream(seed, 0, 0)
        kind = self.generator.below(8)
        self._biases_dice, self._biases_decisions = kind in (2, 3, 4, 5), kind in (4, 5, 6, 7)
        self._style = self.generator.below(64) if kind in (1, 2) else None
        self._biases: dict[Hashable, int] = {}
        self._turn = self._answers = 0

    def pick(self, space: SearchSpace, node: Node) -> int:
        self._answers = self._answers + 1 if node.turns == self._turn else 0
        self._turn = node.turns
        weights, is_chance = node.weights, node.question[0] < 0
        if self._answers > BIASED_ANSWERS:
            pass
        elif self._biases_dice if is_chance else self._biases_decisions:
            weights = [self._bias((node.question, value)) for value in node.values]
        elif self._style is not None and not is_chance:
            preferred = space.preferred(node, self._style)
            weights = [int(value in preferred) for value in node.values]
        totals = list(accumulate(weights))
        return bisect_right(totals, self.generator.below(totals[-1]))

    def _bias(self, option: Hashable) -> int:
        if option not in self._biases:
            self._biases[option] = BIASES[self.generator.below(len(BIASES))]
        return self._biases[option]


def playout(space: SearchSpace, node: Node, seed: int, steps: int) -> Node:
    """Plays to the end, or until the steps are spent. It finishes a turn, so an endless one is detected."""
    policy, stop, turn = SwarmPolicy(seed), space.steps + steps, node.turns
    while node.values and (space.steps < stop or node.turns == turn):
        turn = node.turns
        node = space.after(node, policy.pick(space, node))
    return node


def explore(space: SearchSpace, seed: int, steps: int) -> Iterator[Node]:
    """Novelty-guided exploration. Yields each terminal node that has `found` set.

    Every node that reaches a new line, or gives some part of the state a new value, is kept. Play goes on
    again and again from the kept node that has been tried least. So a state that takes twenty lucky
    steps is reached one step at a time.
    """
    generator, stop = Generator.stream(seed, 1, 0), space.steps + steps
    start = space.start()
    if start.found is not None:
        yield start
    seen: set[tuple[int, int]] = set()
    kept, serial = [(0.0, 0, start)], 0
    while start.values and space.steps < stop:
        tries, number, node = heapq.heappop(kept)
        heapq.heappush(kept, (tries + 1, number, node))
        policy = SwarmPolicy(generator.next())
        for _ in range(_EXPLORED_DEPTH):
            reached, known = space.reached(), len(seen)
            node = space.after(node, policy.pick(space, node))
            if node.found is not None:
                yield node
            if not node.values:
                break
            seen.update(enumerate(space.features(node)))
            if len(seen) > known or space.reached() > reached:
                serial -= 1
                heapq.heappush(kept, (-4.0 if space.reached() > reached else 0.0, serial, node))


@frozen
class BreadthFirst:
    best: Node | None
    complete: bool
    """Whether every kept node was tried that could have found something in fewer turns."""
    turns: int
    """How many turns were tried in full."""


def breadth_first(
    space: SearchSpace, wanted: Wanted, steps: int, best: Node | None = None, keep: Pruning | None = None
) -> BreadthFirst:
    """Tries every answer at every node, fewest turns first, for a wanted end that is shorter than `best`.

    `keep` prunes each level. Without it the search is exhaustive until the steps run out.
    """
    stop, start = space.steps + steps, space.start()
    if not start.values:
        return BreadthFirst(start if wanted(start) else best, True, start.turns)
    waiting: defaultdict[int, list[Node]] = defaultdict(list, {start.turns: [start]})
    seen: set[Hashable] = set()
    turn = 0
    while waiting and (best is None or min(waiting) <= best.turns):
        turn = min(waiting)
        level = []
        for node in sorted(waiting.pop(turn), key=lambda node: node.depth):
            if (key := space.key(node)) not in seen:
                seen.add(key)
                level.append(node)
        for node in level if keep is None else keep(level):
            if best is not None and (node.turns, node.depth + 1) >= best.length:
                continue
            for pick in range(len(node.values)):
                if space.steps >= stop:
                    return BreadthFirst(best, best is not None and turn >= best.turns, max(0, turn - 1))
                child = space.after(node, pick)
                if child.values:
                    waiting[child.turns].append(child)
                elif wanted(child) and (best is None or child.length < best.length):
                    best = child
    return BreadthFirst(best, True, turn)


def novelty_pruning(space: SearchSpace) -> Pruning:
    """Keeps a node only if some part of the state has a value there that is new at that place in the rules.

    This is search of width 1 (Lipovetzky and Geffner, 2012). It grows with the number of values, not with
    their combinations, and takes a piece to any space in about the fewest turns.
    """
    seen: defaultdict[Hashable, set[tuple[int, int]]] = defaultdict(set)

    def is_new(node: Node) -> bool:
        values = seen[space.place(node)]
        known = len(values)
        values.update(enumerate(space.features(node)))
        return len(values) > known

    return lambda level: [node for node in level if is_new(node)]


def beam_pruning(space: SearchSpace, goal: Node, width: int, seed: int, *, far_first: bool) -> Pruning:
    """Beam search: keeps the nodes that are nearest to the goal, and a few others at random.

    All features weigh the same, unless `far_first`, which weighs each by its distance from start to goal.
    That suits a race, where matching the minor features early would only delay a piece.
    """
    generator = Generator.stream(seed, 2, 0)
    aim, origin = space.features(goal)[1:], space.features(space.start())[1:]
    spans = [max(1, abs(there - here)) for there, here in zip(aim, origin, strict=True)]
    weights = [span if far_first and span < _FARTHEST else 1 for span in spans]

    def distance(node: Node) -> float:
        parts = zip(space.features(node)[1:], aim, spans, weights, strict=True)
        return sum(
            weight * min(1.0, abs(value - there) / span)
            for value, there, span, weight in parts
            if value != there
        )

    def keep(level: list[Node]) -> list[Node]:
        if len(level) <= width:
            return level
        ranked = sorted(level, key=lambda node: (distance(node), generator.next()))
        near, rest = ranked[: width - width // 4], ranked[width - width // 4 :]
        return near + [rest.pop(generator.below(len(rest))) for _ in range(width // 4)]

    return keep
