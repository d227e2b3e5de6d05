"""Solves `x = b + Qx` and its transpose, where `Q` is the transient part of an absorbing Markov chain."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from ruledsl.native.runtime.kernels import kernel
from ruledsl.solve.effort import Effort
from ruledsl.solve.enumeration import Array
from ruledsl.solve.graph import components

DIRECT_COMPONENT = 500
"""Factoring is dense within a strongly connected component, so larger ones are solved by iteration."""
DIRECT_ENTRIES = 500_000
"""A larger matrix is not factored: SuperLU allocates many times its size before it starts."""
LAST_RESORT_STATES = 50_000
"""Up to here a system that iteration cannot solve is factored, in an order that keeps it sparse."""

RESIDUAL = 1e-12
"""The residual that is accepted, relative to the solution's 1-norm. Rounding alone leaves about 1e-16."""
_RESTARTS = 40
_ROUGH = 0.01
"""The residual, as a share of what is given, at which an estimate of an error is good enough."""


class NotConverged(Exception):
    """The equations cannot be solved in floats by these methods."""


class System:
    def __init__(self, chances: sparse.csr_array, effort: Effort) -> None:
        self._effort = effort
        _, labels = components(chances)
        # Component by component, the matrix is triangular but for its blocks.
        self._order = np.argsort(-labels, kind="stable")
        identity = sparse.eye_array(len(labels), format="csr")
        self._matrix = identity - chances[self._order][:, self._order]
        self._factors: Any = None
        if 0 < chances.nnz <= DIRECT_ENTRIES and np.bincount(labels).max() <= DIRECT_COMPONENT:
            self._factors = _factored(self._matrix, permc_spec="NATURAL", diag_pivot_thresh=0)
        self._trivial = chances.nnz == 0

    def expected(self, gains: Array) -> Array:
        """From each state, the expected total of the gains of the states that are passed."""
        return self._solved(gains, transposed=False)

    def visits(self, starts: Array) -> Array:
        """How often each state is passed, given the chance of starting in each."""
        return self._solved(starts, transposed=True)

    def error_bound(self, found: Array, given: Array, *, transposed: bool = False) -> Array:
        """An error bound for each entry of a solution: the expected total, over play, of its residuals.

        A small residual alone shows nothing, as it counts once for every step of a game.
        """
        matrix = self._transpose if transposed else self._matrix
        ordered, given = found[self._order], given[self._order]
        sizes = np.abs(ordered)
        # The matrix is I - Q, so this is the sum of the absolute values of each equation's terms.
        terms = np.abs(given) + 2 * sizes - matrix @ sizes
        slack = np.empty_like(found)
        slack[self._order] = np.abs(given - matrix @ ordered) + 4 * np.finfo(float).eps * terms
        error_bound: Array = 2 * np.maximum(
            slack, np.abs(self._solved(slack, transposed=transposed, rough=True))
        )
        return error_bound

    @cached_property
    def _transpose(self) -> sparse.csr_array:
        return self._matrix.T.tocsr()

    def _solved(self, given: Array, *, transposed: bool, rough: bool = False) -> Array:
        if self._trivial or not given.any():
            return given.copy()
        given, found = given[self._order], None
        if self._factors is None:
            found = self._iterated(self._transpose if transposed else self._matrix, given, rough=rough)
        if found is None:
            if self._factors is None:
                if len(given) > LAST_RESORT_STATES:
                    raise NotConverged
                self._factors = _factored(self._matrix)
            found = self._factors.solve(given, "T" if transposed else "N")
        solution = np.empty_like(given)
        solution[self._order] = found
        return solution

    def _iterated(self, matrix: sparse.csr_array, given: Array, *, rough: bool) -> Array | None:
        """GMRES, preconditioned by symmetric Gauss-Seidel. None unless the true residual is small enough."""
        diagonal = matrix.diagonal()

        def swept(vector: Array) -> Array:
            self._effort.report("Solving equations")
            return _symmetric_gauss_seidel(matrix.indptr, matrix.indices, matrix.data, diagonal, vector)

        sweeps = linalg.LinearOperator(matrix.shape, swept, dtype=float)
        found = np.zeros_like(given)
        for _ in range(_RESTARTS):
            residual = given - matrix @ found
            enough = _ROUGH * np.abs(given).sum() if rough else RESIDUAL / 100 * np.abs(found).sum()
            if np.abs(residual).sum() <= enough:
                return found
            closer = _ROUGH / 10 if rough else 1e-8
            found += linalg.gmres(matrix, residual, M=sweeps, rtol=closer, restart=25, maxiter=1)[0]
        return found if np.abs(given - matrix @ found).sum() <= RESIDUAL * np.abs(found).sum() else None


def _factored(matrix: sparse.csr_array, **options: object) -> Any:
    try:
        return linalg.splu(matrix.tocsc(), **options)
    except RuntimeError as error:  # Rounding has made the matrix singular.
        raise NotConverged from error


@kernel
def _symmetric_gauss_seidel(
    firsts: Array, columns: Array, entries: Array, diagonal: Array, given: Array
) -> Array:
    size = len(given)
    found = np.zeros(size)
    for step in range(2 * size):
        row = step if step < size else 2 * size - 1 - step
        rest = given[row]
        for at in range(firsts[row], firsts[row + 1]):
            rest -= entries[at] * found[columns[at]]
        found[row] += rest / diagonal[row]
    return found
