"""Prints a game's narration and result, for every command that plays one."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from ruledsl.bots.registry import suspicion
from ruledsl.cli.terminal import output
from ruledsl.diagnostics import RuledslError, counted, listed
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.play.story import Line, story
from ruledsl.play.view import Event, Viewer
from ruledsl.project.files import read_text
from ruledsl.project.game import Game

_ENDS_OF_A_TURN = 250


def heading(game: Game, bots: Sequence[str] = (), seed: int | None = None) -> None:
    details = [counted(game.players, "player") + (f" ({', '.join(bots)})" if bots else "")]
    details += [f"{name}={str(value).lower()}" for name, value in game.settings.parameters.items()]
    details += [] if seed is None else [f"seed {seed}"]
    output.say(f"{game.title}: {', '.join(details)}", bold=True)


def note_edits(record: Record) -> None:
    """Warns that a rule file has changed, because the record goes on using its own copy."""
    for name, text in record.sources.texts.items():
        with contextlib.suppress(RuledslError):
            if read_text(Path(name), name) != text:
                output.note(
                    f"{name} has changed since this was saved. The record keeps the rules that it had."
                )


def tell_story(events: Iterable[Event]) -> None:
    """Narrates a whole game. The middle of a very long turn is left out."""
    for _, grouped in groupby(events, lambda event: event.turn):
        turn = list(grouped)
        if len(turn) > 4 * _ENDS_OF_A_TURN:
            tell(turn[:_ENDS_OF_A_TURN])
            output.say(f"  ({len(turn) - 2 * _ENDS_OF_A_TURN:,} more lines)")
            turn = turn[-_ENDS_OF_A_TURN:]
        tell(turn)


def retell(match: Match, events: Sequence[Event], *, detail: bool) -> None:
    """Whole turns, each in a few lines unless `detail` asks for every step."""
    outcome = match.view("onlooker").outcome if match.status == "over" else None
    tell(events if detail else story(match.program, events, outcome))


def tell(events: Iterable[Event | Line]) -> None:
    for event in events:
        if event.kind == "turn":
            output.say()
            output.say(event.text, bold=True)
        else:
            output.say(f"  {event.text}", **({"fg": "green"} if event.kind == "end" else {}))


def ending(match: Match) -> str:
    """How the match stands, in a sentence."""
    unit = match.program.unit
    length = counted(match.turns, unit)
    when = f"in {unit} {match.turns:,}" if match.turns else "during setup"
    if match.failure is not None:
        name = match.failure.name
        return f"The rules failed {when}{'' if name in ('setup', 'round', 'turn') else f': {name}'}."
    if match.status == "unfinished":
        return f"Unfinished: cut off after {length}."
    if match.status != "over":
        return f"The game stops {when}, before its end."
    if not match.winners:
        return f"Game over after {length}, with no winner."
    players = f"player{'s' * (len(match.winners) > 1)} {listed(map(str, match.winners), 'and')}"
    return f"Game over after {length}, won by {players}."


def conclude(match: Match, *, as_json: bool = False, bots: Sequence[str] = ()) -> int:
    """Tells how the match ended, and gives the exit code for that. `bots` may be to blame for a failure."""
    if not as_json:
        output.say()
        output.say(ending(match), bold=True)
    if match.failure is None:
        return 0
    output.note(str(match.failure))
    if bots and (doubt := suspicion(match, bots)):
        output.note(doubt)
    return output.RULES_FAILED


def match_json(match: Match, seed: int | None, viewer: Viewer = "all") -> dict[str, object]:
    return {
        "seed": seed,
        "status": match.status if match.ended else "open",
        "winners": list(match.winners),
        "turns": match.turns,
        "failure": None if match.failure is None else output.failure_json(match.failure),
        "events": [event.as_json() for event in match.events(viewer)],
    }
