"""GTH state elimination: solves a Markov chain without subtracting, so a loop seldom left loses no digits.

States are removed from the chain, and the paths through them are added to their neighbours'. The chance of
leaving a state is the sum of its ways out, never 1 less the chance of staying (Grassmann, Taksar and Heyman).
scipy's factorisations subtract, which is why this is written out.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from ruledsl.solve.effort import Effort
from ruledsl.solve.enumeration import Array

MOST_ENTRIES = 5_000_000
"""The most nonzero entries that the matrix may have at any one time."""
MOST_WORK = 100_000_000
"""Entries, added up over all rounds. That takes some seconds."""
DENSE_STATES = 1_200
"""With at most this many states left, and a twentieth of the entries nonzero, a dense matrix is used."""

_ROUND_WORK = 20_000


class TooCostly(Exception):
    """Eliminating states causes too much fill-in."""


class _Round(NamedTuple):
    """An independent set of states, which can be eliminated together."""

    gone: Array
    leaving: Array
    into: sparse.csr_array
    onward: sparse.csr_array


class Elimination:
    """Has the methods of `linear.System`. The vectors that they are given must not be negative."""

    def __init__(self, chances: sparse.csr_array, leaks: Array, effort: Effort) -> None:
        """`leaks` has each state's chance of leaving the chain in one step."""
        self._rounds: list[_Round] = []
        # Each entry is off by a few roundings, and no answer by more than that for each state.
        self._share = 4 * (len(leaks) + 4) * float(np.finfo(float).eps)
        work, size, ties = 0, len(leaks), np.random.default_rng(0)
        while len(leaks) > DENSE_STATES or 20 * chances.nnz < len(leaks) ** 2:
            effort.report("Solving equations with care", size - len(leaks), size)
            work += chances.nnz + len(leaks) + _ROUND_WORK
            if work > MOST_WORK:
                raise TooCostly
            chances = sparse.csr_array(sparse.triu(chances, 1) + sparse.tril(chances, -1))
            gone = _least_fill_in(chances, ties)
            out, staying = chances[gone][:, ~gone], chances[~gone]
            leaving = out.sum(axis=1) + leaks[gone]
            into, onward = staying[:, gone], sparse.diags_array(1 / leaving) @ out
            self._rounds.append(_Round(gone, leaving, into, onward))
            chances = staying[:, ~gone] + into @ onward
            leaks = leaks[~gone] + into @ (leaks[gone] / leaving)
        self._factors = _factored(chances.toarray(), leaks.copy(), effort)

    def expected(self, gains: Array) -> Array:
        return self._solved(gains, transposed=False)

    def visits(self, starts: Array) -> Array:
        return self._solved(starts, transposed=True)

    def error_bound(self, found: Array, given: Array, *, transposed: bool = False) -> Array:
        return self._share * found

    def _solved(self, given: Array, *, transposed: bool) -> Array:
        own = []
        for gone, leaving, into, onward in self._rounds:
            own.append(given[gone] / leaving)
            given = given[~gone] + (onward.T @ given[gone] if transposed else into @ own[-1])
        # Off the diagonal the factors are negative, so substitution only ever adds.
        found: Array = given
        if len(given):
            factors = self._factors, np.arange(len(given))
            found = linalg.lu_solve(factors, given, trans=int(transposed), check_finite=False)
        for gone, leaving, into, onward in reversed(self._rounds):
            rest, found = found, np.empty(len(gone))
            found[~gone] = rest
            found[gone] = own.pop() + (into.T @ rest / leaving if transposed else onward @ rest)
        return found


def _least_fill_in(chances: sparse.csr_array, ties: np.random.Generator) -> Array:
    """The states whose elimination causes less fill-in than any neighbour's (Markowitz's rule)."""
    size, outs = chances.shape[0], np.diff(chances.indptr)
    added = outs * np.bincount(chances.indices, minlength=size)
    ranks = np.argsort(np.lexsort((ties.random(size), added)))
    sources, targets = np.repeat(np.arange(size), outs), chances.indices
    gone = np.ones(size, bool)
    gone[np.where(ranks[sources] > ranks[targets], sources, targets)] = False
    if chances.nnz + added[gone].sum() > MOST_ENTRIES:
        raise TooCostly
    return gone


def _factored(chances: Array, leaks: Array, effort: Effort) -> Array:
    """The LU factors of `I - chances`, in LAPACK's layout. Both arguments are overwritten."""
    for state in range(len(leaks)):
        effort.report("Solving equations with care", state, len(leaks))
        later = slice(state + 1, None)
        leaving = chances[state, later].sum() + leaks[state]
        chances[later, state] /= leaving
        chances[later, later] += np.outer(chances[later, state], chances[state, later])
        leaks[later] += chances[later, state] * leaks[state]
        chances[state, state] = -leaving
    return np.asfortranarray(-chances)
