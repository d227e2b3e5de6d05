"""The random numbers of every engine: SplitMix64 (Steele, Lea and Flood, 2014).

Game `i` of a run takes its streams from `(seed, i)` alone, so no result depends on the engine, the number
of workers or the version of Python.
"""

from __future__ import annotations

from collections.abc import Sequence

GAMMA = 0x9E3779B97F4A7C15
MIX_1 = 0xBF58476D1CE4E5B9
MIX_2 = 0x94D049BB133111EB
_MASK = 2**64 - 1

CHANCE_STREAM = 0
"""The bot in seat `s`, counted from 0, has stream `s + 1`."""


def mix(value: int) -> int:
    value = ((value ^ value >> 30) * MIX_1) & _MASK
    value = ((value ^ value >> 27) * MIX_2) & _MASK
    return value ^ value >> 31


class Generator:
    __slots__ = ("state",)

    def __init__(self, state: int) -> None:
        self.state = state & _MASK

    @classmethod
    def stream(cls, seed: int, game: int, stream: int) -> Generator:
        run = mix((seed + GAMMA) & _MASK)
        played = mix((run + (game + 1) * GAMMA) & _MASK)
        return cls(mix((played + (stream + 1) * GAMMA) & _MASK))

    def next(self) -> int:
        """64 random bits."""
        self.state = (self.state + GAMMA) & _MASK
        return mix(self.state)

    def below(self, count: int) -> int:
        """Uniform below `count`, by Lemire's method on the top 32 bits. A count of 1 draws nothing."""
        if count == 1:
            return 0
        while True:
            product = (self.next() >> 32) * count
            low = product & 0xFFFFFFFF
            if low >= count or low >= 2**32 % count:
                return product >> 32

    def weighted(self, weights: Sequence[int]) -> int:
        """An index, as likely as its weight. A single weight draws nothing."""
        if len(weights) == 1:
            return 0
        ticket = self.below(sum(weights))
        index = 0
        while ticket >= weights[index]:
            ticket -= weights[index]
            index += 1
        return index
