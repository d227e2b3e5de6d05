"""The order of text that mixes directions: the implicit part of the Unicode Bidirectional Algorithm.

Explicit embeddings never get here, as `printable` replaces them. A pair of brackets takes one direction.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

_LETTERS = {
    "L": "L", "R": "R", "AL": "A", "EN": "e", "AN": "a", "ES": "+", "ET": "%", "CS": ",", "NSM": "m",
}  # fmt: skip
"""One letter for each class, so that the rules can be patterns. All others are neutral, `n`."""
_CLOSING = {")": "(", "]": "[", "}": "{"}


def _classes(text: str) -> str:
    return "".join(_LETTERS.get(unicodedata.bidirectional(each), "n") for each in text)


def is_right_to_left(text: str) -> bool:
    """By most of its letters, since an English sentence may well begin with a name."""
    classes = "" if text.isascii() else _classes(text)
    return classes.count("R") + classes.count("A") > classes.count("L")


def levels(text: str, right_to_left: bool) -> list[int]:
    """For each character, how deeply it is embedded. An odd level runs from right to left."""
    base = "R" if right_to_left else "L"
    kinds = re.sub(r"([^m])m+", lambda run: run[1] * len(run[0]), base + _classes(text))
    kinds = re.sub(r"A[^LR]*", lambda run: run[0].replace("e", "a").replace("A", "R"), kinds)
    kinds = re.sub(r"(?<=a),(?=a)", "a", re.sub(r"(?<=e)[+,](?=e)", "e", kinds))
    kinds = re.sub(r"%+(?=e)|(?<=e)%+", lambda run: "e" * len(run[0]), kinds)
    kinds = re.sub(r"L[^R]*", lambda run: run[0].replace("e", "L"), re.sub(r"[+%,]", "n", kinds))
    kinds = _bracketed(f" {text}", kinds, base) + base

    def neutral(run: re.Match[str]) -> str:
        before, after = kinds[run.start() - 1] == "L", kinds[run.end()] == "L"
        return ("RL"[before] if before == after else base) * len(run[0])

    depth = {"L": 2 * right_to_left, "R": 1, "e": 2, "a": 2}
    return [depth[kind] for kind in re.sub("n+", neutral, kinds)[1:-1]]


def _bracketed(text: str, kinds: str, base: str) -> str:
    opened, pairs = list[int](), []
    for index, character in enumerate(text):
        if character in _CLOSING.values():
            opened.append(index)
        elif opened and _CLOSING.get(character) == text[opened[-1]]:
            pairs.append((opened.pop(), index))
    for start, end in sorted(pairs):
        strong = re.sub("[ea]", "R", kinds)
        if within := set(strong[start:end]) - {"n"}:
            way = base if base in within else strong[:start].rstrip("n")[-1]
            kinds = kinds[:start] + way + kinds[start + 1 : end] + way + kinds[end + 1 :]
    return kinds


def visual_order(depths: Sequence[int]) -> list[int]:
    """The indices of runs at these levels, from left to right."""
    order = list(range(len(depths)))
    for level in range(max(depths, default=0), 0, -1):
        deep = "".join("x" if depths[each] >= level else " " for each in order)
        for run in re.finditer("x+", deep):
            order[run.start() : run.end()] = order[run.start() : run.end()][::-1]
    return order
