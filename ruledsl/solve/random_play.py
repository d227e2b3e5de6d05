"""Exact figures when every decision is random or follows a strategy, which makes the game a Markov chain."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from attrs import asdict, evolve, field, frozen
from scipy import sparse

from ruledsl import limits
from ruledsl.diagnostics import RuledslError, counted, listed, suggest
from ruledsl.project.game import Game
from ruledsl.solve import loops
from ruledsl.solve.effort import Effort
from ruledsl.solve.elimination import Elimination, TooCostly
from ruledsl.solve.enumeration import OVER, TURN, Array
from ruledsl.solve.errors import Unsolvable
from ruledsl.solve.graph import Graph, adjacency, components, merged_graph
from ruledsl.solve.linear import NotConverged, System
from ruledsl.solve.overflow import check_totals

RANDOM = "random"

FOLDED_ENTRIES = 25_000_000
"""The most entries in the chain from turn to turn, at 12 bytes each. Past this, pauses stay in the chain."""
FOLDED_DEPTH = 2_000
"""The same for the pauses in one turn, each of which costs a product of matrices."""

_ROW_BYTES, _ENTRY_BYTES = 250, 45
"""The memory that solving takes, from measured peaks: GMRES's vectors, and several forms of the matrix."""

TAIL = 1e-9
"""The distribution of lengths stops when the longer games are no more than this share."""
DISTRIBUTION_WORK = 3_000_000_000
"""Or after this many multiplications, which take some seconds."""


CLOSE = 1e-8
"""If any figure may be off by more, the chain is solved again by elimination."""
USELESS = 1e-3
"""A game is refused if a rate may be off by more, or the mean length by more than this share."""
_CANCELLATION_LIMIT = 1e-4
"""A variance below this share of the mean square is summed directly: E[x²] - E[x]² would lose its digits."""


@frozen
class Errors:
    """How far rounding may have moved each figure, either way."""

    rates: float
    mean: float = 0.0
    stdev: float = 0.0
    metrics: Mapping[str, float] = field(factory=dict)

    @property
    def largest(self) -> float:
        return float(np.max([self.rates, self.mean, self.stdev, *self.metrics.values()]))


@frozen
class RandomPlay:
    """Rates are shares of all games. Lengths and metrics cover finished games, and are None without any."""

    states: int
    positions: int
    win_rate: tuple[float, ...]
    draw_rate: float
    never_ends: float
    mean: float | None
    stdev: float | None
    lengths: Mapping[int, float] = field(repr=False)
    """The share of finished games that have each length."""
    longer: float
    """The share that are longer than any in `lengths`."""
    metrics: Mapping[str, float | None]
    """Means. None also for a metric that looks back, with `earlier` or `happened`."""
    deadlocks: tuple[loops.Loop, ...] = field(repr=False)
    errors: Errors = field(default=Errors(0.0), repr=False)
    merged: tuple[str, ...] = ()
    """The kinds of piece that were treated as interchangeable. Counts are of what is left."""
    policy: str = RANDOM
    """Or a strategy's name, or one of either for each seat, with commas between."""

    @property
    def stories(self) -> tuple[loops.Loop, ...]:
        return self.deadlocks

    def as_json(self) -> dict[str, object]:
        return {
            "policy": self.policy,
            "states": self.states,
            "positions": self.positions,
            "merged": list(self.merged),
            "win_rate": list(self.win_rate),
            "draw_rate": self.draw_rate,
            "never_ends": self.never_ends,
            "length": {
                "mean": self.mean,
                "stdev": self.stdev,
                "distribution": [[length, share] for length, share in self.lengths.items()],
                "longer": self.longer,
            },
            "metrics": {name: {"mean": mean} for name, mean in self.metrics.items()},
            "deadlocks": [loop.as_json() for loop in self.deadlocks],
            "errors": asdict(self.errors),
        }


def solve(game: Game, effort: Effort, policies: Sequence[str] = (RANDOM,)) -> RandomPlay:
    graph = merged_graph(game, effort, metrics=True, strategies=_strategies(game, policies))
    check_totals(graph, effort)
    chain = _Chain(graph, effort)
    solved = None
    # Overflow and lost pivots show in the errors.
    with np.errstate(all="ignore"):
        for by_elimination in (False, True):
            with contextlib.suppress(NotConverged, TooCostly):
                found = _figures(chain, by_elimination=by_elimination)
                if solved is None or found.errors.largest < solved.errors.largest:
                    solved = found
            if solved is not None and solved.errors.largest <= CLOSE:
                break
    if solved is None:
        raise Unsolvable(
            f"play in {game.title} can last so long that its figures cannot be worked out to three digits. "
            "Try rules or parameters with which it ends sooner."
        )
    deadlocks = _deadlocks(graph, chain.sinks[graph.kinds[chain.sinks] != OVER], effort)
    policy = policies[0] if len(set(policies)) == 1 else ",".join(policies)
    return evolve(solved, deadlocks=deadlocks, merged=graph.merged, policy=policy)


def _strategies(game: Game, policies: Sequence[str]) -> list[int | None]:
    """For each seat, the index of its strategy, or None for random play."""
    known = game.program.strategies
    for name in policies:
        if name != RANDOM and name not in known:
            others = f"This game has {listed(known, 'and')}." if known else "This game has none."
            hint = suggest(name, [RANDOM, "best", *known]) or others
            hint = "Best play is solved only for all seats at once." if name == "best" else hint
            raise RuledslError(f"there is no strategy called '{name}'. {hint}")
    if len(policies) not in (1, game.players):
        raise RuledslError(
            f"there are {len(policies)} strategies for {counted(game.players, 'player')}: "
            "give one for each seat, or one for all"
        )
    indices = [None if name == RANDOM else known.index(name) for name in policies]
    return indices * (game.players // len(policies))


def _figures(chain: _Chain, *, by_elimination: bool) -> RandomPlay:
    """All the figures but the deadlocks. Raises `NotConverged` if their errors would exceed `USELESS`."""
    graph, leaks = chain.graph, chain.exits.sum(axis=1)
    system = (
        Elimination(chain.chances, leaks, chain.effort)
        if by_elimination
        else System(chain.chances, chain.effort)
    )
    start = (chain.live == 0).astype(float)
    visits = system.visits(start)
    visits_error = system.error_bound(visits, start, transposed=True)
    # The chances of reaching the sinks must add up to 1, so any shortfall is error.
    missing = abs(float(visits @ leaks) - float(start.sum()))
    errors = Errors(float(visits_error @ leaks) + missing)
    if not errors.rates <= USELESS:
        raise NotConverged
    arrivals = _chance(visits @ chain.exits)
    endings = dict.fromkeys(graph.endings.values(), 0.0)
    for node, winners in graph.endings.items():
        endings[winners] += float(arrivals[np.searchsorted(chain.sinks, node)])
    finished = math.fsum(endings.values())
    stuck = graph.kinds[chain.sinks] != OVER
    mean = stdev = None
    lengths: dict[int, float] = {}
    metrics: dict[str, float | None] = dict.fromkeys(graph.program.metrics)
    if finished > 0:
        # A turn counts only in so far as the game goes on to finish.
        finishing, finishing_error = np.ones(len(start)), np.zeros(len(start))
        if stuck.any():
            finishing = system.expected(chain.ending)
            finishing_error = system.error_bound(finishing, chain.ending)
        to_come = system.expected(chain.turns * finishing)
        to_come_error = system.error_bound(to_come, chain.turns * finishing)
        if stuck.any():
            to_come_error += np.abs(system.expected(chain.turns * finishing_error))
        # Each sum only grows with its terms, so the terms at their highest show how far it may be off.
        most_visits, most_finishing = visits + visits_error, finishing + finishing_error
        share = float(visits_error @ chain.ending) / finished + missing
        mean = float(visits @ (chain.turns * finishing)) / finished
        mean_error = abs(float(most_visits @ (chain.turns * most_finishing)) / finished - mean) + share * mean
        square = float(visits @ (chain.turns * (2 * to_come - finishing))) / finished
        most = float(most_visits @ (chain.turns * (2 * (to_come + to_come_error) - finishing))) / finished
        if not (mean_error <= USELESS * mean and math.isfinite(most)):
            raise NotConverged
        if (variance := square - mean * mean) > _CANCELLATION_LIMIT * square:
            stdev = math.sqrt(variance)
            stdev_error = (abs(most - square) + share * square + 2 * mean * mean_error) / stdev
        else:
            stdev = math.sqrt(chain.variance_by_increments(visits, finishing, to_come) / finished)
            stdev_error = 2 * mean_error * math.sqrt(abs(float(visits @ finishing)) / finished)
            stdev = stdev if stdev > stdev_error else 0.0
        lengths = _lengths(chain, start, finished, by_elimination=by_elimination)
        gains = chain.metric_gains(visits, finishing if stuck.any() else None) / finished
        gain_errors = (
            chain.metric_gains(most_visits, most_finishing if stuck.any() else None) / finished - gains
        )
        gain_errors, metric_errors = np.abs(gain_errors) + share * np.abs(gains), {}
        for index, name in enumerate(graph.metrics):
            own = graph.gains[:, 1] == index
            metrics[name], metric_errors[name] = float(gains[own].sum()), float(gain_errors[own].sum())
        errors = Errors(errors.rates, mean_error, stdev_error, metric_errors)
    return RandomPlay(
        states=graph.size,
        positions=len(graph.positions),
        win_rate=tuple(
            min(1.0, math.fsum(chance for winners, chance in endings.items() if winners >> seat & 1))
            for seat in range(graph.game.players)
        ),
        draw_rate=min(1.0, endings.get(0, 0.0)),
        never_ends=min(1.0, float(arrivals[stuck].sum())),
        mean=mean,
        stdev=stdev,
        lengths=lengths,
        longer=max(0.0, 1 - math.fsum(lengths.values())) if finished else 0.0,
        metrics=metrics,
        deadlocks=(),
        errors=errors,
    )


class _Chain:
    """The chain from turn to turn. Pauses within a turn are folded away, but for one on each loop.

    Its `sinks` are the nodes at which the game is over, and those on loops that nothing leads out of.
    The rest are `live`. Both are numbers of the graph's nodes, in rising order.
    """

    def __init__(self, graph: Graph, effort: Effort) -> None:
        self.graph, self.effort = graph, effort
        self.kept = np.isin(graph.kinds, (TURN, OVER))
        self.kept[graph.turn_loops] = self.kept[0] = True
        self.steps = sparse.csr_array(
            (self._chances(), graph.targets, graph.firsts), shape=(graph.size, graph.size)
        )
        folded = self._folded()
        rows, entries = (graph.size, self.steps.nnz) if folded is None else (folded.shape[0], folded.nnz)
        effort.check_room(
            graph.game, graph.size, graph.footprint + _ROW_BYTES * rows + _ENTRY_BYTES * entries
        )
        if folded is None:
            self.kept[:] = True
            folded = self.steps.copy()
        folded.sum_duplicates()
        nodes = np.flatnonzero(self.kept)
        count, labels = components(folded)
        sources = np.repeat(labels, np.diff(folded.indptr))
        leaves = np.zeros(count, bool)
        leaves[sources[sources != labels[folded.indices]]] = True
        live = leaves[labels]
        self.live, self.sinks = nodes[live], nodes[~live]
        folded = folded[live]
        self.chances, self.exits = folded[:, live], folded[:, ~live]
        del folded, sources
        self.ending = self.exits @ (graph.kinds[self.sinks] == OVER).astype(float)
        """For each live node, the chance that the game is over at the next step."""
        self.turns = graph.kinds[self.live] == TURN

    def variance_by_increments(self, visits: Array, finishing: Array, to_come: Array) -> float:
        """The variance of the length times the chance of finishing, as a sum of martingale increments."""
        left = np.divide(to_come, finishing, out=np.zeros(len(visits)), where=finishing > 0)
        after, steps = left - self.turns, self.chances.tocoo()
        moved = (left[steps.col] - after[steps.row]) ** 2
        onward = visits[steps.row] * steps.data * finishing[steps.col]
        return max(0.0, float(onward @ moved + (visits * self.ending) @ after**2))

    def metric_gains(self, visits: Array, finishing: Array | None) -> Array:
        """What each of the graph's gains is expected to add up to, counting as 0 the games that never end."""
        graph = self.graph
        if not len(graph.gains):
            return np.zeros(0)
        passes = np.zeros(graph.size)
        passes[self.live] = visits
        for _, within in self._spread(sparse.csr_array(passes[None, :]) @ self.steps):
            passes[within.indices] += within.data
        edges, _, amounts = graph.gains.T
        gained: Array = passes[graph.sources()[edges]] * self.steps.data[edges] * amounts
        if finishing is not None:
            gained *= self._finishing_everywhere(finishing)[graph.targets[edges]]
        return gained

    def _finishing_everywhere(self, finishing: Array) -> Array:
        known: Array = (self.graph.kinds == OVER).astype(float)
        known[self.live] = finishing
        while not np.array_equal(better := np.where(self.kept, known, self.steps @ known), known):
            self.effort.report("Solving equations")
            known = better
        return known

    def _chances(self) -> Array:
        graph, options = self.graph, np.diff(self.graph.firsts)
        totals = np.add.reduceat(graph.weights, graph.firsts[:-1][options > 0], dtype=np.int32)
        chances: Array = graph.weights / np.repeat(totals, options[options > 0])
        return chances

    def _folded(self) -> sparse.csr_array | None:
        """The transition matrix between kept nodes, or None if that would be too large."""
        nodes, parts, entries = np.flatnonzero(self.kept), [], 0
        done, rows = 0, 64
        while done < len(nodes):
            self.effort.report("Folding turns", done, len(nodes))
            block, widest = self.steps[nodes[done : done + rows]], 1
            total = sparse.csr_array(block.shape)
            for depth, (arrived, within) in enumerate(self._spread(block)):
                total, widest = total + arrived, max(widest, within.nnz)
                if entries + total.nnz + within.nnz > FOLDED_ENTRIES or depth > FOLDED_DEPTH:
                    return None
            parts.append(total[:, nodes])
            entries, done = entries + total.nnz, done + rows
            # Blocks of rows grow for as long as the work on one stays small.
            rows = max(1, min(4 * rows, rows * FOLDED_ENTRIES // 20 // (widest + total.nnz)))
        return sparse.vstack(parts, format="csr")

    def _spread(self, reached: sparse.csr_array) -> Iterator[tuple[sparse.csr_array, sparse.csr_array]]:
        """Propagates chances a pause at a time. Yields those that have reached kept nodes, and the rest."""
        while reached.nnz:
            arrived = self.kept[reached.indices]
            within = _only(reached, ~arrived)
            yield _only(reached, arrived), within
            reached = within @ self.steps


def _only(matrix: sparse.csr_array, entries: Array) -> sparse.csr_array:
    before = np.zeros(len(entries) + 1, matrix.indptr.dtype)
    np.cumsum(entries, out=before[1:])
    parts = matrix.data[entries], matrix.indices[entries], before[matrix.indptr]
    return sparse.csr_array(parts, shape=matrix.shape)


def _chance(rounded: Array) -> Array:
    return np.clip(rounded, 0.0, 1.0)


def _lengths(chain: _Chain, start: Array, finished: float, *, by_elimination: bool) -> dict[int, float]:
    """The distribution of lengths, found by propagating the chances of all positions a turn at a time."""
    between, within = np.flatnonzero(chain.turns), np.flatnonzero(~chain.turns)
    from_between, from_within = chain.chances[between].T.tocsr(), chain.chances[within]
    effort, inner, onward = chain.effort, from_within[:, within], from_within[:, between].T.tocsr()
    leaks = onward.sum(axis=0) + chain.exits[within].sum(axis=1)
    loops_within = Elimination(inner, leaks, effort) if by_elimination else System(inner, effort)
    lengths: dict[int, float] = {}
    reached, ended, left = start, 0.0, 1.0
    work = chain.chances.nnz + 4 * len(start)
    for length in range(min(limits.DEFAULT_MAX_TURNS, DISTRIBUTION_WORK // work) + 1):
        effort.report("Working out lengths", length)
        passes = loops_within.visits(reached[within])
        share = (ended + float(passes @ chain.ending[within])) / finished
        if share > 0:
            lengths[length] = min(1.0, share)
            left -= share
        waiting = reached[between] + onward @ passes
        if left <= TAIL or not waiting.any():
            break
        reached, ended = from_between @ waiting, float(waiting @ chain.ending[between])
    return lengths


def _deadlocks(graph: Graph, stuck: Array, effort: Effort) -> tuple[loops.Loop, ...]:
    """`stuck` has a node of each loop that nothing leads out of."""
    if not len(stuck):
        return ()
    sources = graph.sources()
    everything = loops.Paths(graph.firsts, graph.targets, lambda edge: [edge])
    labels = components(adjacency(graph.firsts, graph.targets, np.ones(len(sources), bool)))[1]
    kept = np.isin(labels, labels[stuck])[sources]
    return loops.best_examples(loops.find_loops(graph, everything, kept, None, effort))
