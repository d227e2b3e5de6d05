"""Lays out a network so that distances on the page follow distances along its links.

This is stress majorization (Gansner, Koren and North, 2004), one space at a time. Nothing in it is random.
"""

from __future__ import annotations

import cmath
import math
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

Spot = tuple[float, float]

_LINK = 1.5
"""The length of a link, in spaces: enough to see its arrow."""
_WORK = 150_000
"""The budget, in pairs of spaces visited. A large network gets fewer rounds, to keep edits quick."""
_ROUNDS = 80
_LONGEST = 12
"""A thin network that is more spaces long than this is bent round, to fit a page."""


def arrange(spaces: range, links: Iterable[tuple[int, int]], given: Mapping[int, Spot]) -> dict[int, Spot]:
    """Spaces with a `given` position stay there. No other is within one space of any."""
    first = spaces.start
    joined = tuple((start - first, end - first) for start, end in links)
    fixed = tuple((space - first, complex(*spot)) for space, spot in given.items())
    points = _arranged(len(spaces), joined, fixed)
    return {s: (round(p.real, 3), round(p.imag, 3)) for s, p in zip(spaces, points, strict=True)}


@lru_cache(maxsize=16)
def _arranged(
    count: int, links: tuple[tuple[int, int], ...], given: tuple[tuple[int, complex], ...]
) -> tuple[complex, ...]:
    neighbours: list[list[int]] = [[] for _ in range(count)]
    for start, end in links:
        neighbours[start].append(end)
        neighbours[end].append(start)
    fixed = dict(given)
    points = _in_layers(neighbours)
    for index, point in given:
        points[index] = point
    if rounds := min(_ROUNDS, _WORK // count**2):
        distances = [_distances(neighbours, start) for start in range(count)]
        for _ in range(rounds):
            _relax(points, distances, fixed)
    if not fixed:
        points = _bent(_levelled(points))
    return tuple(_apart(points, fixed))


def _hops(neighbours: Sequence[Sequence[int]], start: int) -> dict[int, int]:
    hops, waiting = {start: 0}, deque([start])
    while waiting:
        here = waiting.popleft()
        for there in neighbours[here]:
            if there not in hops:
                hops[there] = hops[here] + 1
                waiting.append(there)
    return hops


def _distances(neighbours: Sequence[Sequence[int]], start: int) -> list[float]:
    hops, unreachable = _hops(neighbours, start), 1 + math.sqrt(len(neighbours)) / 2
    return [_LINK * hops.get(end, unreachable) for end in range(len(neighbours))]


def _in_layers(neighbours: Sequence[Sequence[int]]) -> list[complex]:
    """The first guess: across by links from the first space, and down in the order found."""
    layers: dict[int, int] = {}
    for start in range(len(neighbours)):
        if start not in layers:
            layers |= _hops(neighbours, start)
    sizes, used = Counter(layers.values()), Counter[int]()
    points = [0j] * len(neighbours)
    for index, layer in layers.items():
        # A small offset breaks symmetry: relaxation cannot move collinear spaces off their line.
        down = used[layer] - (sizes[layer] - 1) / 2 + 0.05 * math.sin(index * 2.4)
        points[index] = complex(layer, down) * _LINK
        used[layer] += 1
    return points


def _relax(points: list[complex], distances: Sequence[Sequence[float]], fixed: Mapping[int, complex]) -> None:
    for index, wanted in enumerate(distances):
        here, total, weights = points[index], 0j, 0.0
        for there, distance in zip(points, wanted, strict=True):
            if distance:
                weight, away = distance**-2, here - there
                total += weight * (there + distance * away / (abs(away) or 1))
                weights += weight
        if weights and index not in fixed:
            points[index] = total / weights


def _levelled(points: list[complex]) -> list[complex]:
    """Turned to lie along the page, with the first space on the left."""
    centre = sum(points) / len(points)
    turn = cmath.rect(1, -cmath.phase(sum((point - centre) ** 2 for point in points)) / 2)
    turned = [(point - centre) * turn for point in points]
    return [-point for point in turned] if turned[0].real > 0 else turned


def _bent(points: list[complex]) -> list[complex]:
    length = max(p.real for p in points) - min(p.real for p in points)
    half = max(abs(p.imag) for p in points)
    if length <= _LONGEST or length < 7 * half:
        return points
    # An arch, measured along its inside so that no link gets shorter.
    radius = length / (1.2 * math.pi)
    return [cmath.rect(radius + half - p.imag, p.real / radius - math.pi / 2) for p in points]


def _apart(points: Sequence[complex], fixed: Mapping[int, complex]) -> list[complex]:
    """Moves each space that would overlap another to the first free place on a spiral."""
    placed = dict(fixed)
    cells: dict[tuple[int, int], list[complex]] = {}

    def crowded(point: complex) -> bool:
        x, y = math.floor(point.real), math.floor(point.imag)
        near = (cells.get((x + dx, y + dy), ()) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
        return any(abs(point - other) < 1 for cell in near for other in cell)

    for index in [*fixed, *(index for index in range(len(points)) if index not in fixed)]:
        point, step = fixed.get(index, points[index]), 0
        while index not in fixed and crowded(point):
            step += 1
            point = points[index] + cmath.rect(0.3 * math.sqrt(step), step * 2.4)
        placed[index] = point
        cells.setdefault((math.floor(point.real), math.floor(point.imag)), []).append(point)
    return [placed[index] for index in range(len(points))]
