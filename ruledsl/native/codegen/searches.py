"""The folds `find` and `only` without a loop, from a body that has been written aside for each index."""

from __future__ import annotations

from collections.abc import Sequence

from ruledsl.native.codegen.writer import Aside, Function, Value, constant


def first(f: Function, bodies: Sequence[tuple[Aside, Value]]) -> Value:
    after = f.name()
    arrivals: list[tuple[Value, str]] = []
    result, found = constant(-1), "false"
    for index, (aside, value) in enumerate(bodies):
        if found == "true":
            break
        if aside.straight:
            f.lines += aside.lines
        else:
            # This body may fail, so it must not run once the search is over.
            arrivals.append((result, f.block))
            f.branch(found, after, aside.start)
            f.place(aside)
            result, found = constant(-1), "false"
        holds = f.truth(value)
        result = f.select(found, result, f.select(holds, constant(index), constant(-1)))
        found = f.either(found, holds)
    if not arrivals:
        return result if result.fixed else result._replace(found=found)
    arrivals.append((result, f.block))
    f.enter(after)
    return f.phi(arrivals)


def only(f: Function, bodies: Sequence[tuple[Aside, Value]]) -> Value:
    after = f.name()
    arrivals: list[tuple[Value, str]] = []
    result, once, twice = constant(-1), "false", "false"
    for index, (aside, value) in enumerate(bodies):
        if aside.straight:
            f.lines += aside.lines
        else:
            arrivals.append((constant(-2), f.block))
            f.branch(twice, after, aside.start)
            f.place(aside)
            twice = "false"
        holds = f.truth(value)
        twice = f.either(twice, f.both(once, holds))
        once = f.either(once, holds)
        result = f.select(holds, constant(index), result)
    result = f.select(twice, constant(-2), result)
    if not arrivals:
        return result
    arrivals.append((result, f.block))
    f.enter(after)
    return f.phi(arrivals)
