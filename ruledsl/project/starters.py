"""The small games that a new game starts as. Each is a rule file, whose first comment describes it."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from attrs import frozen

from ruledsl.diagnostics import RuledslError, listed
from ruledsl.project.bundled_games import SUFFIX

DEFAULT = "race"
_FOLDER = Path(__file__).with_name("starter_games")
_TITLE = re.compile(r'(?<=^game ")[^"]*', re.MULTILINE)


@frozen
class Starter:
    kind: str
    title: str
    about: str
    text: str


@cache
def starters() -> dict[str, Starter]:
    """By kind, with the default first."""
    paths = sorted(_FOLDER.glob(f"*{SUFFIX}"), key=lambda path: (path.stem != DEFAULT, path.stem))
    texts = {path.stem: path.read_text("utf-8") for path in paths}
    return {
        kind: Starter(kind, _TITLE.findall(text)[0], re.findall(r"# (.*)", text)[0], text)
        for kind, text in texts.items()
    }


def starter_text(kind: str, title: str) -> str:
    if kind not in starters():
        raise RuledslError(
            f"there is no kind of game called '{kind}'. There are {listed(starters(), 'and')}."
        )
    return retitled(starters()[kind].text, title)


def retitled(game: str, title: str) -> str:
    return _TITLE.sub(lambda _: title, game, count=1)
