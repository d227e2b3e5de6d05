"""The story of a game that gets into a position from which nothing can end it, or seems to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from attrs import evolve, frozen

from ruledsl.compiler.sources import Settings
from ruledsl.compiler.variants.merge import Rules
from ruledsl.diagnostics import Span, counted
from ruledsl.machine.generator import Generator
from ruledsl.play.match import Match
from ruledsl.play.records import Record, pass_forced
from ruledsl.play.view import Event
from ruledsl.project.game import Game
from ruledsl.syntax import ast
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
    """What the `endings` then read, and what else is not as it began."""
    events: tuple[Event, ...]
    """All that follows the lead-in, up to a few turns after that."""
    record: Record
    endings: tuple[Span, ...]
    """The lines that decide whether the game ends."""
    proved: bool
    """If not, the game was only cut off, and is still going after `turns`."""

    def as_json(self) -> dict[str, object]:
        return {
            "players": self.settings.players,
            "parameters": dict(self.settings.parameters),
            "turns": self.turns,
            "lead_in": [event.as_json() for event in self.lead_in],
            "settled": self.settled,
            "position": self.position,
            "events": [event.as_json() for event in self.events],
            "endings": [{"file": each.file, "line": each.line} for each in self.endings],
        }


def told(game: Game, rules: Rules, settings: Settings, trap: Trap) -> Deadlock:
    endings = [line for part in rules.parts for line in _deciding(part)]
    match, answers = Match(game, max_turns=max(1, trap.turns)), iter(trap.answers)
    _play(match, answers)
    turns, lead_in = match.turns, match.events()
    match.allow(max(turns, trap.settled))
    _play(match, answers)
    settled, position = match.turns, _position(match, _words(rules, endings))
    if trap.proved:
        match.allow(settled + (max(2, game.players) if game.program.unit == "turn" else 1))
        _play(match, answers)
    events = match.events(since=len(lead_in))
    spans = tuple(dict.fromkeys(line.span for line in endings))
    return Deadlock(settings, turns, lead_in, settled, position, events, Record.of(match), spans, trap.proved)


def _play(match: Match, answers: Iterator[int]) -> None:
    generator = Generator.stream(0, match.turns, 0)
    pass_forced(match)
    while values := match.pause.values:
        match.apply_value(next(answers, values[generator.below(len(values))]))
        pass_forced(match)


def _deciding(line: ast.Line) -> Iterator[ast.Line]:
    """For each `end game` within it, the line that it stands under."""
    for each in line.body:
        if isinstance(each, ast.End) and each.name.text == "game":
            yield line
        yield from _deciding(each)


def _words(rules: Rules, lines: Iterable[ast.Line]) -> set[str]:
    """Those of the lines, and of the defines that they use."""
    found = {word.text for line in lines for word in evolve(line, body=()).find(ast.Word)}
    defines = [part for part in rules.parts if isinstance(part, ast.Define)]
    while used := [each for each in defines if each.term.name.text in found]:
        defines = [each for each in defines if each not in used]
        found |= {word.text for each in used for word in each.find(ast.Word)}
    return found


def _position(match: Match, wanted: set[str]) -> str:
    program, start = match.program, Match(match.game).view("all").piles
    facts = [
        (variable.name, f"{label} is {program.name(match.state[slot], variable.style)}")
        for variable in program.variables
        if not variable.internal
        for slot, label in enumerate(variable.labels, variable.slot)
        if match.state[slot] != program.initial[slot]
        or (variable.name in wanted and len(variable.labels) <= program.players)
    ]
    for label, pile in match.view("all").piles.items():
        if (name := label.split()[-1]) in wanted or pile.size != start[label].size:
            facts.append((name, f"{label} has {counted(pile.size, 'card')}"))
    said = [text for _, text in sorted(facts, key=lambda fact: fact[0] not in wanted)]
    return "; ".join(said[:_FACTS]) + ", and more" * (len(said) > _FACTS)
