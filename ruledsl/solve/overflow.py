"""Whether some play makes a metric's total overflow. The graph keeps only what each edge adds to it."""

from __future__ import annotations

import numpy as np

from ruledsl import limits
from ruledsl.solve.effort import Effort
from ruledsl.solve.enumeration import Array
from ruledsl.solve.graph import Graph

_MOST_VISITS = 20_000_000
"""To edges, for one metric. Around a loop a total can grow for ever."""
_ROUND = 300
"""What a round costs besides its edges, in visits."""


def check_totals(graph: Graph, effort: Effort) -> None:
    """Raises `RulesFailed`. Only metrics that could overflow within the usual limit on turns are followed."""
    for metric in range(len(graph.metrics)):
        edges, _, amounts = graph.gains[graph.gains[:, 1] == metric].astype(np.int64).T
        for signed in (amounts, -amounts):
            if signed.max(initial=0) * limits.DEFAULT_MAX_TURNS > limits.BIGGEST_NUMBER:
                gains = np.zeros(len(graph.targets), np.int64)
                gains[edges] = signed
                graph.match(_overflowing_play(graph, gains, effort))


def _overflowing_play(graph: Graph, gains: Array, effort: Effort) -> list[int]:
    """Longest paths by Bellman and Ford, in rounds, from the nodes that the last round improved."""
    best = np.full(graph.size, np.iinfo(np.int64).min)
    nodes, totals, visits = np.zeros(1, np.int64), np.zeros(1, np.int64), 0
    rounds: list[tuple[Array, Array]] = []
    while len(nodes) and visits < _MOST_VISITS:
        effort.token.check()
        counts = graph.firsts[nodes + 1] - graph.firsts[nodes]
        origins = np.repeat(np.arange(len(nodes)), counts)
        edges = (graph.firsts[nodes] - (np.cumsum(counts) - counts))[origins] + np.arange(len(origins))
        reached, sums = graph.targets[edges], totals[origins] + gains[edges]
        order = np.argsort(-sums, kind="stable")
        kept = order[np.unique(reached[order], return_index=True)[1]]
        kept = kept[sums[kept] > best[reached[kept]]]
        nodes, totals, visits = reached[kept], sums[kept], visits + len(edges) + _ROUND
        best[nodes] = totals
        rounds.append((edges[kept], origins[kept]))
        if totals.max(initial=0) > limits.BIGGEST_NUMBER:
            at, play = int(totals.argmax()), []
            for taken, before in reversed(rounds):
                play.append(int(taken[at]))
                at = int(before[at])
            return play[::-1]
    return []
