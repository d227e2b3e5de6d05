"""What both engines must do alike with a `Graph`, so that they charge the same work."""

from __future__ import annotations

from collections.abc import Sequence

from ruledsl import limits


def exits(nodes: int, ends: Sequence[int]) -> list[list[tuple[int, int]]]:
    """For each node, its links in order, each with the node at its other end."""
    found: list[list[tuple[int, int]]] = [[] for _ in range(nodes)]
    for end in range(len(ends) // 2 * 2):
        found[ends[end]].append((end // 2, ends[end ^ 1]))
    return found


def longest_trail(
    ends: Sequence[int], lengths: list[int], passable: Sequence[bool], work: int
) -> tuple[int, int]:
    """The longest trail, or -1 if the meter of work passes its limit first, and the meter afterwards.

    The search is depth first. A trail that cannot be made longer starts at a node that has an odd number of
    links or cannot be passed, so those are tried first. A part of the graph that has no such node is one
    round trip, from any node. The search stops as soon as a trail takes in the whole length.
    """
    # Each node has a linked list of the ends that meet there, latest first. A link in use counts as closed.
    heads, following, odd, total = [-1] * len(passable), [-1] * len(ends), [False] * len(passable), 0
    for link, length in enumerate(lengths):
        if length >= 0:
            total += length
            for end in (2 * link, 2 * link + 1):
                node = ends[end]
                following[end], heads[node], odd[node] = heads[node], end, not odd[node]
    longest, met = 0, [False] * len(passable)
    for leftovers in (False, True):
        for start, end in enumerate(heads):
            if not (not met[start] if leftovers else odd[start] or not passable[start]):
                continue
            met[start], taken, so_far = True, list[int](), 0
            while end >= 0 or taken:
                if end < 0:
                    end = taken.pop()
                    lengths[end // 2] = ~lengths[end // 2]
                    so_far, end = so_far - lengths[end // 2], following[end]
                    continue
                work += limits.TRAIL_WORK
                if work > limits.WORK:
                    return -1, work
                if (length := lengths[end // 2]) < 0:
                    end = following[end]
                    continue
                so_far += length
                if so_far == total:
                    return total, work
                longest, lengths[end // 2], node = max(longest, so_far), ~length, ends[end ^ 1]
                taken.append(end)
                met[node], end = True, heads[node] if passable[node] else -1
    return longest, work
