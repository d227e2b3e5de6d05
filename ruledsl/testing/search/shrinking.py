"""Makes a story short.

Dropping choices, as a general shrinker does, seldom works on a game: every later move depends on the one
that was dropped. So the story mostly serves as a bound and a direction for a new search from the start.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

from ruledsl.testing.search.search_space import Answer, Point, World
from ruledsl.testing.search.walks import Wanted, by_levels, nearest, novel

_LOOK_AHEAD = 3
LONG_STORY = 10
"""Turns. A shorter story has less to lose, and gets that much less of the effort."""


def shorten(
    world: World,
    point: Point,
    wanted: Wanted,
    steps: int,
    seed: int,
    sooner: Callable[[Point], Point] | None = None,
) -> tuple[Point, bool]:
    """The shortest wanted end that was found, and whether it is proved that none has fewer turns.

    `sooner` is a further way to look for one that is shorter than the one that it is given.
    """
    share = effort(steps, point) // 10
    # A story of the same length beats this bound, so a short one comes out the same whatever the seed.
    bound = point._replace(depth=point.depth + 1)
    every = by_levels(world, wanted, 2 * share, bound)
    best = point if every.best is None or every.best is bound else every.best
    if every.complete:
        return (best if best is not point else _cut(world, best, wanted, share)), True
    best = sooner(best) if sooner is not None else best
    share = effort(steps, best) // 10
    best = by_levels(world, wanted, 2 * share, best, novel(world)).best or best
    best = _cut(world, best, wanted, share)
    stop, width, far_first = world.steps + 4 * share, 8, True
    while world.steps < stop and best.turns > every.turns + 1 and width < 2_000:
        keep = nearest(world, _just_before(world, best), width, seed + world.steps, far_first=far_first)
        found = by_levels(world, wanted, stop - world.steps, best, keep).best or best
        if found.turns == best.turns:
            width, far_first = width * (1 if far_first else 3), not far_first
        best = found
    best = _cut(world, best, wanted, share)
    return best, best.turns <= every.turns + 1


def effort(most: int, story: Point) -> int:
    return most * min(story.turns + 1, LONG_STORY) // LONG_STORY


def _just_before(world: World, end: Point) -> Point:
    point = world.start()
    for answer in end.answers()[:-1]:
        point = world.after(point, point.values.index(answer.value))
    return point


def _cut(world: World, best: Point, wanted: Wanted, steps: int) -> Point:
    """Drops runs of turns, and then runs of answers, longest first, for as long as the end stays wanted."""
    stop = world.steps + steps
    for without in (_without_turns, _without_answers):
        size = max(1, best.turns // 2 if without is _without_turns else best.depth // 2)
        while size:
            at = 0
            while world.steps < stop and at + size <= (
                best.turns if without is _without_turns else best.depth
            ):
                tried = _retell(world, without(best.answers(), at, size), best)
                if wanted(tried) and tried.length < best.length:
                    best = tried
                else:
                    at += max(1, size // 4)
            # Every small size, because only whole rounds can go without handing moves to the wrong player.
            size = size // 2 if size > 12 else size - 1
    return best


def _without_turns(answers: list[Answer], at: int, size: int) -> list[Answer]:
    return [
        answer if answer.turn <= at else answer._replace(turn=answer.turn - size)
        for answer in answers
        if not at < answer.turn <= at + size
    ]


def _without_answers(answers: list[Answer], at: int, size: int) -> list[Answer]:
    return answers[:at] + answers[at + size :]


def _retell(world: World, answers: Sequence[Answer], bound: Point) -> Point:
    """Gives each turn its own answers as far as they fit, and the first option where none does."""
    turns: defaultdict[int, list[Answer]] = defaultdict(list)
    for answer in answers:
        turns[answer.turn].append(answer)
    point = world.start()
    while point.values and point.turns <= bound.turns and point.depth < bound.depth:
        left, pick = turns[point.turns], 0
        for at, answer in enumerate(left[:_LOOK_AHEAD]):
            if answer.question[1] == point.question[1] and answer.value in point.values:
                pick = point.values.index(answer.value)
                del left[: at + 1]
                break
        point = world.after(point, pick)
    return point
