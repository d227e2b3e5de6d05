"""Finds a line again, after its file has been edited."""

from __future__ import annotations

from difflib import SequenceMatcher


def followed(line: int, before: str, after: str) -> tuple[int, bool]:
    """The line's number now, and whether it is still there, even if reworded. If not, it is where it was."""
    old, new = ([each.strip() for each in text.split("\n")] for text in (before, after))
    at = min(line, len(old)) - 1
    change, start, _, low, high = next(
        it for it in SequenceMatcher(None, old, new).get_opcodes() if at < it[2]
    )
    if change == "equal":
        return low + at - start + 1, True
    if old.count(old[at]) == new.count(old[at]) == 1:
        return new.index(old[at]) + 1, True
    likeness = {number: SequenceMatcher(None, old[at], new[number]).ratio() for number in range(low, high)}
    best = max(likeness, key=likeness.__getitem__, default=low)
    return (best + 1, True) if likeness.get(best, 0) >= 0.5 else (min(low + 1, len(new)), False)
