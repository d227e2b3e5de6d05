"""Compiles and plays rules that are given as text."""

from pathlib import Path
from textwrap import dedent

from ruledsl.compiler import build
from ruledsl.compiler.sources import Settings, Sources, references
from ruledsl.machine.generator import Generator
from ruledsl.machine.interpreter import Interpreter, Output, Status

ROOT = Path(__file__).parents[2]


def sources(game, *stack, **others):
    """`stack` names the variants, among `others`, to put on top of the file `game`."""
    texts = {name: dedent(text) for name, text in {"game": game, **others}.items()}
    links = {
        name: {ref.text: ref.text.removesuffix(".csv") for ref in references(name, text)}
        for name, text in texts.items()
    }
    return Sources(texts, ("game", *stack), links)


def mistakes(game, *stack, **others):
    return build.check(sources(game, *stack, **others))


def program(game, *stack, players=None, **others):
    return build.compile_game(sources(game, *stack, **others), Settings(players))


def pauses(compiled, seed=0, limit=400, output=None):
    """Plays at random, giving the state and the pause at each stop."""
    interpreter, generator = Interpreter(compiled), Generator.stream(seed, 0, 0)
    state, choice = interpreter.start(), 0
    for _ in range(limit):
        pause = interpreter.advance(state, choice, output)
        yield state, pause
        if pause.status in (Status.OVER, Status.FAILED):
            return
        choice = pause.values[generator.weighted(pause.weights)] if pause.values else 0


def failure(compiled):
    *_, (_, pause) = pauses(compiled)
    return pause.failure


def said(compiled, seed=0, kinds=("say",)):
    output = Output()
    *_, (_, pause) = pauses(compiled, seed, output=output)
    assert pause.failure is None, str(pause.failure)
    told = (each for each in output.told if compiled.messages[each.message].kind in kinds)
    return [compiled.sentence(t.message, t.values) for t in told if not compiled.messages[t.message].veiled]


def one_turn(body, parts="", players=2):
    """A game of a single turn."""
    lines = "".join(f"    {line}\n" for line in dedent(body).strip().splitlines())
    return f'game "Test" for {players} players\n{dedent(parts)}\nturn:\n{lines}    end game, drawn\n'
