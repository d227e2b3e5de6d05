"""Statistics of options, cards, rules and spaces, over many traced games."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from attrs import frozen

from ruledsl.diagnostics import Span
from ruledsl.lab.report.probes import Key, questions
from ruledsl.lab.report.tracing import Trace, Use
from ruledsl.machine.program import Program
from ruledsl.sim import estimates
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.tally import Tally

FEWEST_GAMES = 20
"""Nothing is said of an option or a card that came up in fewer."""
HABIT = 0.1
"""An option counts as almost never taken, or passed over, below this fraction of random play's rate."""


@frozen
class Choice:
    """An option, or a card as it is drawn."""

    key: Key
    games: int
    """The number of games in which it came up."""
    taken: Estimate | None
    """How often it was taken, as a share of the times that it was offered."""
    by_luck: float
    shift: Estimate | None
    """The intervals of all of one rule set's shifts hold together."""
    span: Span | None = None
    """The question that offers it."""

    @property
    def habit(self) -> Literal["always", "never"] | None:
        if self.taken is None or self.games < FEWEST_GAMES or self.by_luck == 1:
            return None
        # The interval only has to rule out indifference: a small sample could never prove a share this low.
        if self.taken.value <= HABIT * self.by_luck and self.taken.high < self.by_luck / 2:
            return "never"
        if 1 - self.taken.value <= HABIT * (1 - self.by_luck) and 1 - self.taken.low < (1 - self.by_luck) / 2:
            return "always"
        return None

    @property
    def surely_always(self) -> bool:
        return self.taken is not None and 1 - self.taken.low <= HABIT * (1 - self.by_luck)


@frozen
class Firing:
    """A rule, an action or a phase."""

    name: str
    kind: str
    per_game: Estimate
    in_games: Estimate
    at_random: float
    """The mean number of firings in a game of random play."""
    example: Trace | None
    span: Span


@frozen
class Visits:
    verb: str
    per_game: Mapping[int, Estimate]
    """By space."""


def choices(program: Program, traces: Sequence[Trace]) -> list[Choice]:
    """Group by group, with the greatest shift first."""
    uses: dict[Key, list[Use]] = defaultdict(list)
    tried: dict[Key, dict[int, tuple[float, float]]] = defaultdict(dict)
    for game, trace in enumerate(traces):
        for key, use in trace.uses.items():
            uses[key].append(use)
        for key, shift, weight, _ in trace.probes:
            total, weights = tried[key].get(game, (0.0, 0.0))
            tried[key][game] = total + shift * weight, weights + weight
    ranked = {key: list(games.values()) for key, games in tried.items() if len(games) >= FEWEST_GAMES}
    found, asked = [], questions(program)
    for key in {**uses, **tried}:
        worth = None
        if key in ranked:
            sums = np.array(ranked[key])
            worth = estimates.ratio(sums[:, 0], sums[:, 1], len(ranked))
        if key in uses:
            offered, taken, by_luck, _ = np.array(uses[key]).T
            share, luck = estimates.share(taken, offered), float(by_luck.sum() / offered.sum())
            found.append(Choice(key, len(offered), share, luck, worth, asked[key.group]))
        else:
            found.append(Choice(key, len(tried[key]), None, 0.0, worth))
    return sorted(found, key=lambda each: (each.key[:2], -each.shift.value if each.shift else 2, each.key))


def firings(program: Program, traces: Sequence[Trace], at_random: Tally) -> list[Firing]:
    named: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, counter in enumerate(program.counters):
        if counter.kind in ("rule", "action", "phase"):
            named[counter.name, counter.kind].append(index)
    found = []
    for (name, kind), indices in named.items():
        times = [sum(trace.counts.get(index, 0) for index in indices) for trace in traces]
        in_games = estimates.rate(len(times) - times.count(0), len(times))
        random = sum(at_random.counts.get(index, 0) for index in indices) / at_random.games
        example = next((trace for trace, fired in zip(traces, times, strict=True) if fired), None)
        span = program.counters[indices[0]].site.span
        found.append(Firing(name, kind, estimates.count(times), in_games, random, example, span))
    return found


def visits(program: Program, traces: Sequence[Trace]) -> list[Visits]:
    """Each way in which this game uses its spaces. Some games move pieces, and some only choose spaces."""
    spaces = {program.name(space): space for board in program.boards for space in board.spaces}
    ways = {
        verb: {
            spaces[counter.name]: [trace.counts.get(index, 0) for trace in traces]
            for index, counter in enumerate(program.counters)
            if counter.kind == kind
        }
        for kind, verb in (("space", "landed on"), ("put", "put on"), ("step", "entered"))
    }
    ways["chosen"] = {space: [trace.chosen.get(space, 0) for trace in traces] for space in spaces.values()}
    return [
        Visits(verb, {space: estimates.count(each) for space, each in times.items()})
        for verb, times in ways.items()
        if any(map(any, times.values()))
    ]
