"""A leak, told as two games that a player can tell apart."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from attrs import frozen

from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import listed
from ruledsl.machine.program import Site
from ruledsl.play.match import Match
from ruledsl.play.records import Record, pass_forced
from ruledsl.play.view import Event, View
from ruledsl.project.game import Game
from ruledsl.testing.leaks.judge import Verdict, Way
from ruledsl.testing.piles import pile_words
from ruledsl.testing.ranges import Setting

Channel = Literal["view", "narration", "options"]

_OPTIONS_LISTED = 8
_IF_MEANT = "If it is meant to be known, 'show' it or 'say' it"
_WORDS: dict[Way, tuple[Channel, str, str]] = {
    "options": (
        "options",
        "the options of {who} give a secret away",
        f"{_IF_MEANT} first. If not, offer the same options either way, and judge the choice afterwards.",
    ),
    "asked": (
        "options",
        "whether {who} is asked this gives a secret away",
        f"{_IF_MEANT} first. If not, ask either way.",
    ),
    "narration": (
        "narration",
        "{who} hears that this happens, which gives a secret away",
        f"{_IF_MEANT}. If not, put it in a 'secretly for' block that always runs.",
    ),
    "waiting": (
        "view",
        "{who} sees who must choose here, which gives a secret away",
        f"{_IF_MEANT}. If not, put it in 'secretly for each player:', below an 'if'.",
    ),
    "cards": (
        "view",
        "the view of {who} gives a hidden card away",
        "If it is meant to be known, 'show' it.",
    ),
    "stored": (
        "narration",
        "{who} hears how this comes out, though all that it changes is a secret",
        "If it is meant to be known, 'say' it. If not, store it straight in the secret property, with 'as', "
        "or put it in a 'secretly for' block.",
    ),
}


class Evidence(NamedTuple):
    setting: Setting
    game: Game
    verdict: Verdict
    in_secret: bool
    """Whether the twins part within a secret procedure that the seat does not follow."""
    turns: int
    common: Sequence[int]
    """The answers before the fork, without the forced ones."""
    answers: tuple[Sequence[int], Sequence[int]]
    """All that each twin gives from there on."""

    @property
    def is_certain(self) -> bool:
        """A secret procedure promises that others learn nothing. Any other secret may be meant to get out."""
        return self.in_secret and self.verdict.way == "options"

    @property
    def rank(self) -> tuple[int, ...]:
        length = len(self.common) + sum(map(len, self.answers))
        return not self.is_certain, *self.setting.rank, self.turns, length


@frozen
class Story:
    events: tuple[Event, ...]
    """From where the games part, with every secret in it."""
    given: str
    """What the player is given in this game and not in the other."""
    record: Record


@frozen
class Leak:
    fails: bool
    """If not, it is a warning."""
    player: int
    channel: Channel
    message: str
    advice: str
    site: Site
    settings: Settings
    turns: int
    lead_in: tuple[Event, ...]
    stories: tuple[Story, Story]

    def as_json(self) -> dict[str, object]:
        return {
            "severity": "failure" if self.fails else "warning",
            "player": self.player,
            "channel": self.channel,
            "message": self.message,
            "file": self.site.span.file,
            "line": self.site.span.line,
            "players": self.settings.players,
            "parameters": dict(self.settings.parameters),
            "turns": self.turns,
            "lead_in": [event.as_json() for event in self.lead_in],
            "stories": [
                {"events": [event.as_json() for event in each.events], "given": each.given}
                for each in self.stories
            ],
        }


def told(evidence: Evidence, settings: Settings, *, strict: bool) -> Leak:
    verdict, start = evidence.verdict, Match(evidence.game, max_turns=evidence.turns)
    pass_forced(start)
    for answer in evidence.common:
        start.apply_value(answer)
        pass_forced(start)
    lead_in, player = start.events(), verdict.seat + 1
    matches = start.copy(), start.copy()
    for match, answers in zip(matches, evidence.answers, strict=True):
        for answer in answers:
            if not match.ended:
                match.apply_value(answer)
    seen = [match.view(player) for match in matches]
    one, other = (
        Story(match.events(since=len(lead_in)), _given(verdict, side, seen), Record.of(match))
        for side, match in enumerate(matches)
    )
    channel, message, advice = _WORDS[verdict.way]
    return Leak(
        strict or evidence.is_certain, player, channel, message.format(who=f"player {player}"), advice,
        verdict.site, settings, evidence.turns, lead_in, (one, other),
    )  # fmt: skip


def _given(verdict: Verdict, side: int, seen: Sequence[View]) -> str:
    view, other, words = seen[side], seen[1 - side], verdict.given[side]
    match verdict.way:
        case "narration" | "stored":
            return f'hears "{words}"' if words else "hears nothing more"
        case "waiting":
            return f"waits for {words}"
        case "cards":
            unlike = (label for label, pile in view.piles.items() if pile != other.piles[label])
            return "sees " + "; ".join(f"{label} as {pile_words(view.piles[label])}" for label in unlike)
    if not view.options:
        return "is not asked"
    if view.decision != other.decision:
        return f"is asked for {view.decision.replace('_', ' ')}"
    mine, theirs = ([each.name for each in it.options] for it in (view, other))
    if mine == theirs:
        return f"sees {_few([name for name, _ in view.barred], 'and') or 'nothing'} ruled out"
    return f"may choose {_few(sorted(mine, key=lambda name: name in theirs), 'or')}"


def _few(names: Sequence[str], joint: str) -> str:
    more = [f"{len(names) - _OPTIONS_LISTED} more"] * (len(names) > _OPTIONS_LISTED)
    return listed([*names[:_OPTIONS_LISTED], *more], joint) if names else ""
