"""Advice that was written for the command line, put in terms of the page."""

from __future__ import annotations

import re

_ON_THE_PAGE = {
    r"Try --players (\d+)\.": r"Try \1 players in Set-up.",
    r"'ruledsl solve --policy random' still applies[^.]*\.": "Test and Report still apply.",
    r"Train on from it with: ruledsl train .*": "Choose the bot learned, which trains on these rules.",
    r"Make one with: ruledsl train .*": "Choose another bot.",
    r"(It is cut off after [^.]*), or sooner with a lower --max-turns": r"\1",
    r"Try a smaller parameter, or 'ruledsl simulate'": "Try a smaller parameter in Set-up",
    r"'ruledsl test'": "Test",
    r"([Mm]ore) --training": r"\1 training games",
    r"([Mm]ore) --trials": r"\1 trial games",
}
_FLAG = re.compile(r"(?<![^\s(])--[a-z]")


def for_the_page(text: str) -> str:
    """A later sentence about a flag that the page has no control for is left out."""
    for pattern, words in _ON_THE_PAGE.items():
        text = re.sub(pattern, words, text)
    first, *rest = re.split(r"(?<=[.?]) ", text)
    return " ".join([first, *(each for each in rest if not _FLAG.search(each))])
