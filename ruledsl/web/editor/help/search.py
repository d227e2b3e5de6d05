"""Finds the sections of the help that are about some words."""

from __future__ import annotations

import math
import re
from collections import Counter
from functools import cache

from attrs import frozen

from ruledsl.web.editor.help.pages import Page, Section, names, page
from ruledsl.web.errors import Json

_RESULTS = 20
_WORDS = 12
_EXCERPT = 200
_FILLERS = frozenset(
    {"a", "an", "the", "of", "to", "how", "do", "i", "can", "my", "with", "what", "is", "in"}
)
_HEADING, _PAGE_TITLE, _PROSE, _CODE = 6, 3, 1, 0.3
"""What a word counts for in each place."""


@frozen
class _Entry:
    page: Page
    section: Section
    weights: dict[str, float]


def _stems(text: str) -> list[str]:
    """Rough, but the same for a question and for the docs: `abilities` finds `ability`."""
    words = re.findall(r"[^\W_]+", text.lower())
    return [re.sub(r"(?<=\w{3})(ies|ing|ed|es|(?<!s)s|e|y)$", "", word) for word in words]


@cache
def _index() -> list[_Entry]:
    entries = []
    for each in map(page, names()):
        for section in each.sections:
            weights: dict[str, float] = {}
            places = {
                _HEADING: [section.title],
                _PAGE_TITLE: [each.title],
                _PROSE: section.prose,
                _CODE: section.code,
            }
            for weight, texts in places.items():
                for stem, count in Counter(_stems(" ".join(texts))).items():
                    weights[stem] = weights.get(stem, 0) + weight * (1 + math.log(count))
            entries.append(_Entry(each, section, weights))
    return entries


def search(question: str) -> list[Json]:
    """Those with more of the words come first, and rare words count for more. A word may be unfinished."""
    words = question.lower().split()[:_WORDS]
    stems = list(dict.fromkeys(_stems(" ".join([word for word in words if word not in _FILLERS] or words))))[
        :_WORDS
    ]
    index, hits, scores = _index(), Counter[int](), dict[int, float]()
    for stem in stems:
        found = {number: weight for number, entry in enumerate(index) if (weight := entry.weights.get(stem))}
        found = found or {
            number: weight
            for number, entry in enumerate(index)
            for word, weight in entry.weights.items()
            if word.startswith(stem)
        }
        for number, weight in found.items():
            hits[number] += 1
            scores[number] = scores.get(number, 0) + weight * math.log(1 + len(index) / len(found))
    best = sorted(hits, key=lambda number: (-hits[number], -scores[number]))[:_RESULTS]
    return [_result(index[number], stems) for number in best]


def _result(entry: _Entry, stems: list[str]) -> Json:
    section = entry.section
    lines = [*section.prose, *(line.strip() for code in section.code for line in code.splitlines())]
    line = max(lines, key=lambda each: sum(stem in each.lower() for stem in stems), default="")
    return {
        "page": entry.page.name,
        "anchor": section.anchor,
        "title": section.title,
        "within": entry.page.title,
        "excerpt": line if len(line) <= _EXCERPT else line[:_EXCERPT].rpartition(" ")[0] + " …",
    }
