"""Looks for the one small change that makes a faulty line right, so that the message can name it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from attrs import frozen

from ruledsl.syntax.lines import keywords

Reads = Callable[[str, str], bool]
"""Whether a line can be read with a start symbol."""

_LONGEST, _WORDS_BACK, _MOST_RESPELLINGS = 600, 3, 8
_STRING = re.compile(r'"[^"]*"')
_TOKEN = re.compile(r"'s\b|\w+|\S")


@frozen
class Slip:
    start: int
    end: int
    message: str
    """Empty if the parser's own message will do."""
    hint: str


def find(code: str, start: str, stopped: int, reads: Reads) -> Slip | None:
    """`stopped` is where the parser gave up."""
    if len(code) > _LONGEST:
        return None
    bare = _STRING.sub(lambda string: "\0" * len(string[0]), code)
    if '"' in bare:
        return None
    found = _misworded_change(code, reads) if start == "change" else None
    return _unclosed(bare) or _misspelt(code, bare, start, stopped, reads) or found


def one_key_apart(one: str, other: str) -> bool:
    """Whether a letter is missing, added or wrong, or two have changed places."""
    if one == other or abs(len(one) - len(other)) > 1:
        return False
    at = next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(one))
    one, other = one[at:], other[at:]
    swapped = one[:2] == other[1::-1] and one[2:] == other[2:]
    return not one or not other or swapped or one[1:] in (other, other[1:]) or one == other[1:]


def _unclosed(bare: str) -> Slip | None:
    opened = []
    for at, sign in enumerate(bare):
        if sign == "(":
            opened.append(at)
        elif sign == ")" and not opened:
            return Slip(
                at, at + 1, "this bracket closes none", "Remove it, or add the '(' that it belongs to."
            )
        elif sign == ")":
            opened.pop()
    if not opened:
        return None
    return Slip(opened[-1], opened[-1] + 1, "this bracket is never closed", "Add the ')' that belongs to it.")


def _misspelt(code: str, bare: str, start: str, stopped: int, reads: Reads) -> Slip | None:
    """A misspelt keyword is taken for a name, so the parser may stop some words after it."""
    words = [word for word in _TOKEN.finditer(bare) if word.start() <= stopped][-_WORDS_BACK:]
    tries = (
        (word, meant)
        for word in reversed(words)
        if word[0].isalpha() and word[0] not in keywords()
        for meant in sorted(
            keywords(), key=lambda meant: (sorted(meant) != sorted(word[0]), -len(meant), meant)
        )
        if one_key_apart(word[0].lower(), meant)
    )
    for _, (word, meant) in zip(range(_MOST_RESPELLINGS), tries, strict=False):
        if reads(code[: word.start()] + meant + code[word.end() :], start):
            message = "" if word.start() == stopped else f"'{word[0]}' has no meaning here"
            return Slip(word.start(), word.end(), message, f"Did you mean '{meant}'?")
    return None


def _misworded_change(code: str, reads: Reads) -> Slip | None:
    """A variant's line that says clearly what is to change, though not in the language's words."""
    first = code.split()[0]
    for lines in _rewordings(code):
        if all(reads(line, start) for line, start in lines):
            message = "a variant does not put it this way"
            if len(lines) > 1:
                hint = f"Write '{lines[0][0]}', and indent this below it: {lines[1][0]}"
            elif lines[0][0] == f"replace {code}":
                message = "say whether this is added, or replaces what the game has"
                hint = f"Write 'replace {first}' or 'add {first}'."
            else:
                hint = f"Write: {lines[0][0]}"
            return Slip(0, len(first) if lines[0][0] == f"replace {code}" else len(code), message, hint)
    return None


_REWORDINGS = (
    (r"(?:move|change|shift) (?:the |a )?(\w+) (?:at|from|on) (?:space )?(\w+) to (?:space )?(\w+)",
     r"move \1 from \2 to \3"),
    (r"replace (\w+) (?:at|on) (\w+) (?:with|by) (?:\1 (?:at|on) )?(\w+)", r"move \1 from \2 to \3"),
    (r"(?:remove|delete) (?:the |a |an |feature )?(\w+) (?:(?:at|from|on) )?(?:spaces? )?(\w*\d.*)",
     r"remove \1 at \2"),
    (r"(?:add|put) (?:a |an |feature )?(\w+) (?:at|on|to) (?:spaces? )?(\w*\d.*)", r"add \1 at \2"),
    (r"(?:set|change|replace) (?:feature )?(\w+) at (.*)", r"replace \1 at \2"),
    (r"(add|replace) feature (.*)", r"\1 \2"),
    (r"(?:set|change|replace) (?:the )?(?:card )?(\w+)'s (\w+) (?:to|with|=) (.*)", r"set \1's \2 to \3"),
    (r"(?:set|change) (?:the )?(\w+) of (?:card )?(\w+) to (.*)", r"set \2's \1 to \3"),
    (r"(?:set|change|replace) (?:die )?(\w+)(?: to| with|:) (\w+(?:, *\w+)+)", r"replace die \1: \2"),
    (r"(?:set |change |replace )?(?:parameter )?(\w+) (?:to|is|with|=) (-?\w+)", r"set \1 to \2"),
    (r"(?:set|change) (?:card )?(\w+) (\w+) to (.*)", r"set \1's \2 to \3"),
    (r"(?:delete|drop) (.*)", r"remove \1"),
    (r"(?:change|modify|edit|set) (.*)", r"replace \1"),
    (r"(.*)", r"replace \1"),
)  # fmt: skip


def _rewordings(code: str) -> Iterator[list[tuple[str, str]]]:
    """The lines that may be meant, each with its start symbol."""
    if card := re.fullmatch(r"(?:(add)|replace|change|set)? ?(?:card )?(\w+: .*\bcop(?:y|ies)\b.*)", code):
        yield [(f"{card[1] or 'replace'} deck NAME has:", "change"), (card[2], "cards")]
    for pattern, line in _REWORDINGS:
        if match := re.fullmatch(pattern, code):
            yield [(match.expand(line), "change")]
