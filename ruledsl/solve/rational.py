"""Best play on one loop of the graph, by strategy iteration in exact fractions.

Floats will not do. On a loop that is left once in 1e20 turns, a choice that decides the game changes the
next turn's chances by less than they can hold.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable
from fractions import Fraction

from ruledsl.solve.enumeration import Array
from ruledsl.solve.value_iteration import NOBODY, SweepOrder

_EDGE_STEPS = 200
_SUM_STEPS = 800
"""The cost in Python of visiting an edge, and of adding a product of short fractions, in native steps."""
_GAIN = -1
"""In an equation, the key of the constant term."""


class StrategyIteration:
    """Solves a set of nodes that has no secret group. Play that stays in it for ever is worth 0."""

    def __init__(
        self, plan: SweepOrder, nodes: Array, side: int, bounds: Array, spend: Callable[[int], None]
    ) -> None:
        """`bounds` says what each way out is worth. `spend` is told of all work, and may raise to end it."""
        self._spend = spend
        self._targets: dict[int, list[int]] = {}
        self._odds: dict[int, list[Fraction]] = {}
        self._own: list[int] = []
        self._rivals: list[int] = []
        self._edges = int((plan.firsts[nodes + 1] - plan.firsts[nodes]).sum())
        spend(self._edges * _SUM_STEPS)
        for node in nodes.tolist():
            edges = slice(*plan.firsts[node : node + 2])
            self._targets[node] = plan.targets[edges].tolist()
            if plan.roles[node] == NOBODY:
                weights = plan.weights[edges].tolist()
                total = sum(weights)
                self._odds[node] = [Fraction(weight, total) for weight in weights]
            else:
                (self._own if plan.roles[node] == side else self._rivals).append(node)
        reached = {target for targets in self._targets.values() for target in targets}
        self._exits = {node: Fraction(float(bounds[node])) for node in reached - self._targets.keys()}

    def solve(self, first_choices: Array) -> tuple[dict[int, Fraction], dict[int, int]]:
        """Each node's value, and choices of the side's that secure them all.

        A choice changes only for one that is strictly better, so it never closes a loop of equal nodes.
        """
        choices = {node: int(first_choices[node]) for node in self._own} | dict.fromkeys(self._rivals, 0)
        while True:
            positive = self._positive_nodes(choices)
            values = self._evaluated(choices, positive)
            while self._switch(choices, values, self._rivals, -1):
                values = self._evaluated(choices, positive)
            if not self._switch(choices, values, self._own, 1):
                return {node: values[node] for node in self._targets}, {n: choices[n] for n in self._own}

    def _switch(
        self, choices: dict[int, int], values: dict[int, Fraction], nodes: list[int], sign: int
    ) -> bool:
        changed = False
        for node in nodes:
            worth = [sign * values[target] for target in self._targets[node]]
            self._spend(len(worth) * _steps(worth[0]))
            if (best := max(worth)) > worth[choices[node]]:
                choices[node], changed = worth.index(best), True
        return changed

    def _positive_nodes(self, choices: dict[int, int]) -> set[int]:
        """The nodes whose value is above 0 with the side's present choices, whatever the rival does.

        Whatever they do, play leaves those nodes in the end, so the equations have just one solution.
        """
        self._spend(self._edges * _EDGE_STEPS)
        own, sources = set(self._own), dict[int, list[int]]()
        for node, targets in self._targets.items():
            for target in [targets[choices[node]]] if node in own else targets:
                sources.setdefault(target, []).append(node)
        ways = dict.fromkeys(self._targets, 1) | {node: len(self._targets[node]) for node in self._rivals}
        waiting = [node for node, worth in self._exits.items() if worth]
        while waiting:
            for node in sources.get(waiting.pop(), ()):
                ways[node] -= 1
                if not ways[node]:
                    waiting.append(node)
        return {node for node, left in ways.items() if left <= 0}

    def _evaluated(self, choices: dict[int, int], positive: set[int]) -> dict[int, Fraction]:
        self._spend(self._edges * _SUM_STEPS)
        values = dict.fromkeys(self._targets, Fraction(0)) | self._exits
        rows: dict[int, dict[int, Fraction]] = {}
        for node in sorted(positive):
            targets = [self._targets[node][choices[node]]] if node in choices else self._targets[node]
            row = rows[node] = {}
            for target, chance in zip(targets, self._odds.get(node, [Fraction(1)]), strict=True):
                key, term = (target, chance) if target in positive else (_GAIN, chance * values[target])
                row[key] = row.get(key, 0) + term
        for node, row in reversed(self._eliminated(rows)):
            for key, factor in row.items():
                values[node] += factor if key == _GAIN else factor * values[key]
                self._spend(_steps(values[node]))
        return values

    def _eliminated(self, rows: dict[int, dict[int, Fraction]]) -> list[tuple[int, dict[int, Fraction]]]:
        """The equations, each in terms of later ones only. The node with the least fill-in goes first."""
        users: dict[int, set[int]] = {key: set() for key in (*rows, _GAIN)}
        for node, row in rows.items():
            for key in row:
                users[key].add(node)
        waiting, done = [(0, node) for node in rows], []
        while waiting:
            expected, node = heapq.heappop(waiting)
            if (added := len(rows[node]) * len(users[node])) > expected:
                self._spend(_EDGE_STEPS)
                heapq.heappush(waiting, (added, node))
                continue
            row = rows.pop(node)
            if staying := row.pop(node, 0):
                row = {key: factor / (1 - staying) for key, factor in row.items()}
            for user in sorted(users[node] & rows.keys()):
                share = rows[user].pop(node)
                for key, factor in row.items():
                    total = rows[user][key] = rows[user].get(key, 0) + share * factor
                    users[key].add(user)
                    self._spend(_steps(total))
            for key in row:
                users[key].discard(node)
            done.append((node, row))
        return done


def _steps(fraction: Fraction) -> int:
    bits = fraction.denominator.bit_length()
    return _SUM_STEPS + 2 * bits + bits**2 // 2_000
