"""The totals of a run of games. They are whole numbers, so they add up alike however the run is split."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TypeVar

from attrs import Factory, frozen

_Key = TypeVar("_Key")


@frozen
class Sums:
    """Enough of a sample to give its mean and its spread."""

    count: int = 0
    total: int = 0
    squares: int = 0

    def __add__(self, other: Sums) -> Sums:
        return Sums(self.count + other.count, self.total + other.total, self.squares + other.squares)


@frozen
class FailedGame:
    index: int
    choices: tuple[int, ...] | None = None
    """The value of every decision and draw, unless the seed is enough to find them again."""


@frozen
class Tally:
    """`earlier + later` covers both runs. Nothing after a failed game counts, nor does that game."""

    outcomes: Mapping[int, int] = Factory(dict)
    """Finished games, by the bit mask of the seats that won."""
    unfinished: int = 0
    lengths: Mapping[int, int] = Factory(dict)
    """Finished games, by their length."""
    metrics: Mapping[str, Sums] = Factory(dict)
    """Over finished games, by the names in `Program.tallied`."""
    counts: Mapping[int, int] = Factory(dict)
    """By the index in `Program.counters`, over all games, if they were asked for."""
    failed: FailedGame | None = None

    def __add__(self, later: Tally) -> Tally:
        if self.failed is not None:
            return self
        names = {**self.metrics, **later.metrics}
        return Tally(
            _added(self.outcomes, later.outcomes),
            self.unfinished + later.unfinished,
            _added(self.lengths, later.lengths),
            {name: self.metrics.get(name, Sums()) + later.metrics.get(name, Sums()) for name in names},
            _added(self.counts, later.counts),
            later.failed,
        )

    @property
    def finished(self) -> int:
        return sum(self.outcomes.values())

    @property
    def games(self) -> int:
        return self.finished + self.unfinished

    @property
    def draws(self) -> int:
        """Games that ended with no winner."""
        return self.outcomes.get(0, 0)

    def wins(self, seat: int) -> int:
        """Games with the seat, from 0, among the winners."""
        return sum(games for winners, games in self.outcomes.items() if winners >> seat & 1)

    @property
    def length(self) -> Sums:
        pairs = self.lengths.items()
        return Sums(
            self.finished, sum(n * games for n, games in pairs), sum(n * n * games for n, games in pairs)
        )


def _added(left: Mapping[_Key, int], right: Mapping[_Key, int]) -> dict[_Key, int]:
    both = Counter(left)
    both.update(right)
    return dict(both)
