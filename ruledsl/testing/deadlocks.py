"""The story of a game that gets into a position from which nothing can end it."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import frozen

from ruledsl.compiler.sources import Settings
from ruledsl.machine.generator import Generator
from ruledsl.play.match import Match
from ruledsl.play.records import Record, pass_forced
from ruledsl.play.view import Event
from ruledsl.project.game import Game
from ruledsl.testing.search.proof import Trap

_FACTS = 16


@frozen
class Deadlock:
    settings: Settings
    turns: int
    """After this many, the game can no longer end."""
    lead_in: tuple[Event, ...]
    settled: int
    """After this many turns, play has come to the positions that it then goes round."""
    position: str
    """What is then not as it began."""
    events: tuple[Event, ...]
    """All that follows the lead-in, up to a few turns after that."""
    record: Record

    def as_json(self) -> dict[str, object]:
        return {
            "players": self.settings.players,
            "parameters": dict(self.settings.parameters),
            "turns": self.turns,
            "lead_in": [event.as_json() for event in self.lead_in],
            "settled": self.settled,
            "position": self.position,
            "events": [event.as_json() for event in self.events],
        }


def told(game: Game, settings: Settings, trap: Trap) -> Deadlock:
    match, answers = Match(game, max_turns=max(1, trap.turns)), iter(trap.answers)
    _play(match, answers)
    turns, lead_in = match.turns, match.events()
    match.allow(max(turns, trap.settled))
    _play(match, answers)
    settled, position = match.turns, _position(match)
    match.allow(settled + (max(2, game.players) if game.program.unit == "turn" else 1))
    _play(match, answers)
    events = match.events(since=len(lead_in))
    return Deadlock(settings, turns, lead_in, settled, position, events, Record.of(match))


def _play(match: Match, answers: Iterator[int]) -> None:
    generator = Generator.stream(0, match.turns, 0)
    pass_forced(match)
    while values := match.pause.values:
        match.apply_value(next(answers, values[generator.below(len(values))]))
        pass_forced(match)


def _position(match: Match) -> str:
    program = match.program
    facts = [
        f"{label} is {program.name(match.state[slot], variable.style)}"
        for variable in program.variables
        if not variable.internal
        for slot, label in enumerate(variable.labels, variable.slot)
        if match.state[slot] != program.initial[slot]
    ]
    return "; ".join(facts[:_FACTS]) + ", and more" * (len(facts) > _FACTS)
