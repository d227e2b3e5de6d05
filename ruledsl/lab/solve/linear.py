"""Solves `x = b + Qx` and its transpose, where `Q` holds the chances of a chain that always ends."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from ruledsl.lab.solve.effort import Effort
from ruledsl.lab.solve.errors import Unsolvable
from ruledsl.lab.solve.graph import components
from ruledsl.native.enumeration import Array
from ruledsl.native.kernels import kernel

DIRECT_COMPONENT = 500
"""Factoring is dense within a strongly connected component, so larger ones are solved by iteration."""
DIRECT_ENTRIES = 500_000
"""SuperLU sets aside many times the matrix before it starts."""
LAST_RESORT_STATES = 50_000
"""Up to here a system that iteration cannot solve is factored, in an order that keeps it sparse."""

RESIDUAL = 1e-12
"""Of the sum of the solution's sizes. Rounding alone leaves about 1e-16."""
_RESTARTS = 40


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
            self._factors = linalg.splu(self._matrix.tocsc(), permc_spec="NATURAL", diag_pivot_thresh=0)
        self._trivial = chances.nnz == 0

    def expected(self, gains: Array) -> Array:
        """From each state, the expected total of the gains of the states that are passed."""
        return self._solved(gains, transposed=False)

    def visits(self, starts: Array) -> Array:
        """How often each state is passed, given the chance of starting in each."""
        return self._solved(starts, transposed=True)

    @cached_property
    def _transpose(self) -> sparse.csr_array:
        return self._matrix.T.tocsr()

    def _solved(self, given: Array, *, transposed: bool) -> Array:
        if self._trivial or not given.any():
            return given.copy()
        given, found = given[self._order], None
        if self._factors is None:
            found = self._iterated(self._transpose if transposed else self._matrix, given)
        if found is None:
            if self._factors is None:
                if len(given) > LAST_RESORT_STATES:
                    raise Unsolvable(
                        "the equations of this game settle too slowly to solve, as happens when games "
                        "are extremely long. Try a smaller parameter, or 'ruledsl simulate'."
                    )
                self._factors = linalg.splu(self._matrix.tocsc())
            found = self._factors.solve(given, "T" if transposed else "N")
        solution = np.empty_like(given)
        solution[self._order] = found
        return solution

    def _iterated(self, matrix: sparse.csr_array, given: Array) -> Array | None:
        """GMRES after Gauss-Seidel sweeps. None unless the true residual is small enough."""
        diagonal = matrix.diagonal()

        def swept(vector: Array) -> Array:
            self._effort.report("Solving equations")
            return _sweep_both_ways(matrix.indptr, matrix.indices, matrix.data, diagonal, vector)

        sweeps = linalg.LinearOperator(matrix.shape, swept, dtype=float)
        found = np.zeros_like(given)
        for _ in range(_RESTARTS):
            residual = given - matrix @ found
            if np.abs(residual).sum() <= RESIDUAL / 100 * np.abs(found).sum():
                return found
            found += linalg.gmres(matrix, residual, M=sweeps, rtol=1e-8, restart=25, maxiter=1)[0]
        return found if np.abs(given - matrix @ found).sum() <= RESIDUAL * np.abs(found).sum() else None


@kernel
def _sweep_both_ways(firsts: Array, columns: Array, entries: Array, diagonal: Array, given: Array) -> Array:
    size = len(given)
    found = np.zeros(size)
    for step in range(2 * size):
        row = step if step < size else 2 * size - 1 - step
        rest = given[row]
        for at in range(firsts[row], firsts[row + 1]):
            rest -= entries[at] * found[columns[at]]
        found[row] += rest / diagonal[row]
    return found
