"""All that can be seen of a seeded game, in terms that do not depend on how it was compiled."""

from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import PC, WINNERS
from ruledsl.machine.interpreter import Interpreter, Output, Status
from ruledsl.machine.views import view


def transcript(program, seed, limit=120, each=None):
    """`each` is given the state and the pause at every stop."""
    interpreter, generator, output = Interpreter(program), Generator.stream(seed, 0, 0), Output()
    state, choice, seen = interpreter.start(), 0, []
    for _ in range(limit):
        pause = interpreter.advance(state, choice, output)
        seen += [(told.audience, program.sentence(told.message, told.values)) for told in output.told]
        output.told.clear()
        seen += _pause(interpreter, state, pause)
        if each:
            each(state, pause)
        if pause.status in (Status.OVER, Status.FAILED):
            break
        choice = pause.values[generator.weighted(pause.weights)] if pause.values else 0
    counts = ((program.counters[index], count) for index, count in output.counts.items())
    return [*seen, sorted((each.kind, each.name, each.site.span.line, count) for each, count in counts)]


def _pause(interpreter, state, pause):
    program, failure = interpreter.program, pause.failure
    if failure:
        yield failure.kind, failure.message, failure.site.span.line, failure.values
        return
    name = getattr(program.code[state[PC]], "name", "")
    yield pause.status.name, name, pause.seat, [*map(program.name, pause.values)], list(pause.weights)
    if pause.status == Status.DECIDE:
        for strategy in range(len(program.strategies)):
            yield [*map(program.name, interpreter.preferred(strategy, state, pause.values))]
        yield [(program.name(value), bar) for value, bar in interpreter.barred(state)]
        seen = view(program, state, pause.seat)
        yield {label: value and program.name(value) for label, value in seen.values.items()}, seen.piles
    elif pause.status == Status.OVER:
        yield state[WINNERS], {metric: state[slot] for metric, slot in program.metrics.items()}
