"""What a bot has learned, in memory."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruledsl.bots.learned.native import records as r
from ruledsl.bots.search import building

Floats = NDArray[np.float32]

_SHARED = ("determinization", "hashing", "primitives", "recent_choices", "records", "statuses")
"""The modules of the search that the learner's native code is made from too."""
_LOOP = building.Loop(
    "ruledsl.bots.learned.native.entry",
    3,
    (
        *sorted(Path(r.__file__).parent.glob("*.py")),
        *(it for it in building.SEARCH.sources if it.stem in _SHARED),
    ),
    "Compiling the bots that learn. Allow about 20 s, the first time only.",
)
_ALIGNMENT = 64
_NEW_ROW = 0.03
_HUGE = 1e4


def loop() -> Callable[..., int]:
    return building.loop(_LOOP)


def run(command: int, record: ctypes.Structure, bits: int = 0) -> int:
    return loop()(command, ctypes.addressof(record), bits)


def address(array: NDArray[Any]) -> int:
    return int(array.ctypes.data)


def rows_of_zeros(count: int) -> Floats:
    """On cache lines. The system gives it memory only as it is written to."""
    raw = np.zeros(count * r.WIDTH + _ALIGNMENT, np.float32)
    return raw[-address(raw) % _ALIGNMENT // raw.itemsize :][: count * r.WIDTH].reshape(count, r.WIDTH)


class Weights:
    """A row for each feature that has been met, after the fixed rows. Only training changes it."""

    def __init__(self, keys: NDArray[np.int64], rows: Floats, scales: Floats, room: int = 0) -> None:
        self.count, room = len(keys), max(room, len(keys))
        self.keys, self.rows, self.scales = (
            np.zeros(room, np.int64),
            rows_of_zeros(room),
            np.ones(room, np.float32),
        )
        self.keys[: self.count], self.rows[: self.count], self.scales[: self.count] = keys, rows, scales
        self._dictionary = np.zeros(0, np.int64)
        self._index(r.FIXED_ROWS)

    @classmethod
    def fresh(cls, generator: np.random.Generator) -> Weights:
        spreads = np.full((r.FIXED_ROWS, 1), 0.0, np.float32)
        spreads[r.HIDDEN : r.GATE], spreads[r.GATE : r.HIDDEN_BIAS], spreads[r.GATE_BIAS] = 0.1, 0.02, 0.1
        spreads[r.MARGIN_HEAD :] = 0.01
        rows = generator.standard_normal((r.FIXED_ROWS, r.WIDTH), np.float32) * spreads
        return cls(np.zeros(r.FIXED_ROWS, np.int64), rows, np.ones(r.FIXED_ROWS, np.float32))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], room: int = 0) -> Weights:
        """Raises `KeyError` or `ValueError` unless they are such as `arrays` gives."""
        keys, rows, scales = arrays["keys"], arrays["rows"], arrays["scales"]
        count = keys.size
        shapes = [(each.dtype.kind, each.shape) for each in (keys, rows, scales)]
        fits = shapes == [("i", (count,)), ("f", (count, r.WIDTH)), ("f", (count,))]
        if not (
            fits
            and r.FIXED_ROWS <= count <= r.MOST_ROWS
            and (abs(rows) < _HUGE).all()
            and (abs(scales) <= 1).all()
        ):
            raise ValueError("these are no weights")
        return cls(keys, rows, scales, room)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "keys": self.keys[: self.count],
            "rows": self.rows[: self.count],
            "scales": self.scales[: self.count],
        }

    def copy(self, room: int = 0) -> Weights:
        return Weights(**self.arrays(), room=room)

    def add(self, keys: NDArray[np.int64], generator: np.random.Generator) -> None:
        """As many new features as there is room for."""
        first = self.count
        self.count = min(len(self.keys), first + len(keys))
        self.keys[first : self.count] = keys[: self.count - first]
        self.rows[first : self.count] = _NEW_ROW * generator.standard_normal((self.count - first, r.WIDTH))
        self._index(first)

    def network(self, sharpness: float = 1, rare: float = 0) -> r.Network:
        """It is good until features are next added."""
        arrays = address(self.rows), address(self.scales), address(self._dictionary)
        return r.Network(*arrays, len(self._dictionary) - 1, sharpness, rare)

    def _index(self, first: int) -> None:
        if 3 * self.count > len(self._dictionary):
            self._dictionary, first = np.zeros(4 << self.count.bit_length(), np.int64), r.FIXED_ROWS
        run(r.INSERT, r.Census(self.network(), address(self.keys), first, self.count))
