"""Which settings to try when each gets only a little play: all, or else those likeliest to fail."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice, product, zip_longest

from ruledsl.machine.generator import Generator
from ruledsl.syntax import ast
from ruledsl.testing.ranges import Ranges, Setting, Value

SMALL = 700
"""Rules up to this size are quick to compile and to optimise."""
_COMPILING = 125
"""Instructions that may be compiled for each example. Compile time grows with the size of the rules."""
_NODES_PER_INSTRUCTION = 4
_LEAST_SIZE = 50
_MOST_SETTINGS = 2_000
"""A limit on memory, since each compiled setting is kept."""


def more_settings(ranges: Ranges, tried: Collection[Setting], examples: int, seed: int) -> list[Setting]:
    """Settings that are not yet `tried`, as many as the compile budget for `examples` allows."""
    limit = most_settings(ranges, examples)
    if size_of(ranges) > SMALL:
        limit = max(0, limit - len(tried))
    if ranges.count <= limit + len(tried):
        every = (
            ranges.setting(players, dict(zip(ranges.free, values, strict=True)))
            for players in ranges.players
            for values in product(*map(ranges.values, ranges.free))
        )
        return sorted((each for each in every if each not in tried), key=lambda each: each.rank)
    seen = set(tried)
    chosen: list[Setting] = []
    for setting in _by_priority(ranges, Generator.stream(seed, 3, 0), limit + len(tried)):
        if len(chosen) == limit:
            break
        if setting not in seen:
            seen.add(setting)
            chosen.append(setting)
    return chosen


def most_settings(ranges: Ranges, examples: int) -> int:
    return min(_MOST_SETTINGS, examples * _COMPILING // size_of(ranges))


def size_of(ranges: Ranges) -> int:
    """A measure of the time that one setting takes to compile."""
    program = (ranges.compiled(Setting(ranges.players[-1])) or ranges.game).program
    nodes = sum(1 for part in ranges.rules.parts for _ in part.walk())
    size = max(_LEAST_SIZE, len(program.code), nodes // _NODES_PER_INSTRUCTION)
    return size + len(program.initial)


def _by_priority(ranges: Ranges, generator: Generator, most: int) -> Iterator[Setting]:
    """Each value of each parameter alone, with the parameters taking turns. Then random mixtures."""
    numbers = _mentioned(ranges)
    columns = [
        [{name: value} for value in islice(_values(ranges.values(name), numbers, generator, most), most)]
        for name in ranges.free
    ]
    # The most players come first, since a rule may speak of the last seat.
    counts = ranges.players[::-1]
    for change in filter(None, chain.from_iterable(zip_longest(*columns))):
        yield ranges.setting(counts[0], change)
    for number in range(4 * most):
        mixed = {name: _any(ranges.values(name), generator) for name in ranges.free}
        yield ranges.setting(counts[number % len(counts)], mixed)


def _mentioned(ranges: Ranges) -> list[int]:
    """The numbers in the rules, a variant's before its base's, and then those next to them."""
    files = list(ranges.rules.files)
    parts = (
        part for part in ranges.rules.parts if not isinstance(part, ast.Scenario | ast.Look | ast.ForPlayers)
    )
    nodes = [node for part in parts for node in part.find(ast.Number) if len(node.text) <= 10]
    nodes.sort(key=lambda node: -files.index(node.span.file) if node.span.file in files else 0)
    numbers = dict.fromkeys(int(node.text) for node in nodes)
    return [
        *numbers,
        *(number + step for number in numbers for step in (1, -1)),
        *(-each for each in numbers),
    ]


def _values(values: Sequence[Value], numbers: list[int], generator: Generator, most: int) -> Iterator[Value]:
    """The values that are among `numbers`, and then the others in random order."""
    if isinstance(values[0], bool):
        return iter(values)
    few = values if len(values) <= most else [_any(values, generator) for _ in range(most)]
    others = sorted(few, key=lambda _: generator.next())
    return iter(dict.fromkeys([*(number for number in numbers if number in values), *others]))


def _any(values: Sequence[Value], generator: Generator) -> Value:
    return values[generator.next() % len(values)]
