"""Plays rules that are given as text, one named option at a time."""

from ruledsl.compiler.sources import Settings
from ruledsl.machine.generator import Generator
from ruledsl.native.runtime.engine import Engine
from ruledsl.native.runtime.machine import Stepper
from ruledsl.play.match import Match
from ruledsl.project.game import Game
from tests.language.kit import mistakes, sources


def game_of(text, *stack, **others):
    return Game(sources(text, *stack, **others), Settings(None))


def played(text, *options):
    match = Match(game_of(text))
    for option in options:
        match.apply(option)
    assert match.failure is None, str(match.failure)
    return match


def offered(match):
    return [option.name for option in match.options]


def heard(match, viewer="all", kind=None):
    return [event.text for event in match.events(viewer) if kind in (None, event.kind)]


def refusal(text):
    (found,) = [each for each in mistakes(text) if each.severity == "error"]
    return f"{found.message}. {found.hint}"


def engines_agree(text, games=20):
    game = game_of(text)
    interpreter, stepper, generator = game.interpreter(), Stepper(Engine(game.program)), Generator(1)
    position = slice(game.program.memory.start)
    for _ in range(games):
        slow, fast, choice = interpreter.start(), stepper.start(), 0
        while True:
            pause, native = interpreter.advance(slow, choice), stepper.advance(fast, choice)
            assert pause.failure is None, str(pause.failure)
            assert (pause.status, list(pause.values)) == (native.status, list(native.values))
            assert slow[position] == list(fast[position])
            if pause.status.name == "OVER":
                break
            choice = pause.values[generator.weighted(pause.weights)] if pause.values else 0
