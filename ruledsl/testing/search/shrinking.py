"""Shrinks a counterexample: looks for a shorter play with the same outcome.

Dropping choices, as a general shrinker does, seldom works on a game: every later move depends on the one
that was dropped. So the known play mostly serves as a bound and a target for a new search from the start.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

from ruledsl.testing.search.search_space import Answer, Node, SearchSpace
from ruledsl.testing.search.walks import Wanted, beam_pruning, breadth_first, novelty_pruning

_LOOK_AHEAD = 3
LONG_STORY = 10
"""In turns. A shorter play has less room to shrink, so it gets a proportionally smaller budget."""


def shrink(
    space: SearchSpace,
    node: Node,
    wanted: Wanted,
    steps: int,
    seed: int,
    sooner: Callable[[Node], Node] | None = None,
) -> tuple[Node, bool]:
    """The shortest wanted end that was found, and whether it is proved that none has fewer turns.

    `sooner` is a further way to look for one that is shorter than the one that it is given.
    """
    share = scaled_budget(steps, node) // 10
    # The bound admits a play of equal length, so the search picks the same short play for every seed.
    bound = node._replace(depth=node.depth + 1)
    every = breadth_first(space, wanted, 2 * share, bound)
    best = node if every.best is None or every.best is bound else every.best
    if every.complete:
        return (best if best is not node else _delete_chunks(space, best, wanted, share)), True
    best = sooner(best) if sooner is not None else best
    share = scaled_budget(steps, best) // 10
    best = breadth_first(space, wanted, 2 * share, best, novelty_pruning(space)).best or best
    best = _delete_chunks(space, best, wanted, share)
    stop, width, far_first = space.steps + 4 * share, 8, True
    while space.steps < stop and best.turns > every.turns + 1 and width < 2_000:
        keep = beam_pruning(space, _just_before(space, best), width, seed + space.steps, far_first=far_first)
        found = breadth_first(space, wanted, stop - space.steps, best, keep).best or best
        if found.turns == best.turns:
            width, far_first = width * (1 if far_first else 3), not far_first
        best = found
    best = _delete_chunks(space, best, wanted, share)
    return best, best.turns <= every.turns + 1


def scaled_budget(most: int, story: Node) -> int:
    return most * min(story.turns + 1, LONG_STORY) // LONG_STORY


def _just_before(space: SearchSpace, end: Node) -> Node:
    node = space.start()
    for answer in end.answers()[:-1]:
        node = space.after(node, node.values.index(answer.value))
    return node


def _delete_chunks(space: SearchSpace, best: Node, wanted: Wanted, steps: int) -> Node:
    """Drops runs of turns, and then runs of answers, longest first, for as long as the end stays wanted."""
    stop = space.steps + steps
    for without in (_without_turns, _without_answers):
        size = max(1, best.turns // 2 if without is _without_turns else best.depth // 2)
        while size:
            at = 0
            while space.steps < stop and at + size <= (
                best.turns if without is _without_turns else best.depth
            ):
                tried = _replay(space, without(best.answers(), at, size), best)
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


def _replay(space: SearchSpace, answers: Sequence[Answer], bound: Node) -> Node:
    """Replays edited answers, turn by turn. Where none fits a question, it takes the first option."""
    turns: defaultdict[int, list[Answer]] = defaultdict(list)
    for answer in answers:
        turns[answer.turn].append(answer)
    node = space.start()
    while node.values and node.turns <= bound.turns and node.depth < bound.depth:
        left, pick = turns[node.turns], 0
        for at, answer in enumerate(left[:_LOOK_AHEAD]):
            if answer.question[1] == node.question[1] and answer.value in node.values:
                pick = node.values.index(answer.value)
                del left[: at + 1]
                break
        node = space.after(node, pick)
    return node
