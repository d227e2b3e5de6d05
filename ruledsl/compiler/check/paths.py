"""`is connected to`, `the distance ... along` and `the longest trail`."""

from __future__ import annotations

from collections.abc import Callable

from ruledsl.compiler.check import coercion, core, expressions, names, relations
from ruledsl.compiler.check.context import Checker, Scope, check_value
from ruledsl.compiler.check.ways import Ways, along, on_the_board
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import paths as p
from ruledsl.compiler.typed.types import NUMBER, number
from ruledsl.compiler.typed.values import Typed
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast


def connected(cx: Checker, scope: Scope, subject: Typed, node: ast.Connected, at: ast.Node) -> Typed:
    """Whatever `node` says of `not` is left to the caller."""
    ways, _ = along(cx, scope, node.ways.group)

    def reaches(start: Typed, goal: Callable[[Typed], Typed]) -> Typed:
        return core.ne(_steps(cx, scope, ways, node.ways, start, goal), -1)

    def reaches_one(start: Typed, end: Typed) -> Typed:
        return core.share(end, lambda it: reaches(start, lambda here: _is(cx, here, it, node.operand)))

    if not isinstance(node.operand, ast.Some):
        return reaches_one(subject, expressions.value(cx, scope, node.operand))
    word, ends = expressions.some(cx, scope, node.operand)
    if word == "every":
        return core.quantify(word, ends, lambda end: reaches_one(subject, end))
    any_end = reaches(subject, lambda here: relations.has(cx, ends, here, node.operand))
    return any_end if word == "a" else core.not_(any_end)


@check_value.case(ast.DistanceAlong)
def _distance(cx: Checker, scope: Scope, node: ast.DistanceAlong) -> Typed:
    ways, _ = along(cx, scope, node.ways.group)
    start, end = (expressions.value(cx, scope, each) for each in (node.ends.low, node.ends.high))
    steps = core.share(
        end,
        lambda it: _steps(cx, scope, ways, node.ways, start, lambda here: _is(cx, here, it, node.ends.high)),
    )
    type_ = number(0, ways.board.count - 1).or_none()
    return core.share(steps, lambda it: core.choice(core.eq(it, -1), NONE, it, type_))


def _is(cx: Checker, here: Typed, space: Typed, at: ast.Node) -> Typed:
    if not coercion.agree(cx, space.type, here.type):
        raise coercion.wrong_type(at, space.type, here.type)
    coercion.on_board(cx, space, at)
    return core.eq(here, space)


def _steps(
    cx: Checker, scope: Scope, ways: Ways, node: ast.Ways, start: Typed, goal: Callable[[Typed], Typed]
) -> Typed:
    """The fewest, or -1. Along spaces, the first must be in the group like the rest."""
    onward = _onward(cx, scope, ways, node)

    def from_node(first: Typed) -> Typed:
        steps = p.Steps(NUMBER, node, ways.graph, first, ways.open, onward, goal(ways.here))
        return steps if ways.links else core.choice(ways.touches(first), steps, -1, NUMBER)

    return on_the_board(cx, ways, start, from_node, -1)


def _onward(cx: Checker, scope: Scope, ways: Ways, node: ast.Ways) -> Typed:
    if (barrier := node.barrier) is None:
        return core.truth(node, True)
    if not isinstance(barrier, ast.Some):
        return core.not_(_is(cx, ways.here, expressions.value(cx, scope, barrier), barrier))
    word, barred = expressions.some(cx, scope, barrier)
    if word == "no":
        raise Mistake(barrier.determiner, "'not through no' says it twice", "Write: not through a ...")
    return core.not_(relations.has(cx, barred, ways.here, barrier))


@check_value.case(ast.LongestTrail)
def _longest_trail(cx: Checker, scope: Scope, node: ast.LongestTrail) -> Typed:
    ways, _ = along(cx, scope, node.ways.group)
    if ways.links is not None:
        is_open = ways.open
    else:
        link = core.variable(ways.graph.link)
        is_open = core.and_(*(ways.touches(ways.end(link, side)) for side in (0, 1)))
    length = core.const(node, 1) if node.measure is None else _length(cx, scope, ways, node.measure)
    most = max(0, length.type.high) * (len(ways.graph.ends) // 2)
    onward = _onward(cx, scope, ways, node.ways)
    trail = p.Trail(number(0, most), node, ways.graph, core.choice(is_open, length, -1, NUMBER), onward)
    if most <= BIGGEST_NUMBER:
        return trail
    wording = f"the length of a trail overflows: the limit is {BIGGEST_NUMBER:,}"
    return core.share(
        trail, lambda it: core.guard(core.at_most(it, BIGGEST_NUMBER), it, "arithmetic", wording)
    )


def _length(cx: Checker, scope: Scope, ways: Ways, name: ast.Word) -> Typed:
    if ways.links is None:
        hint = f"Leave out 'by {name.text}', or go along links that have one."
        raise Mistake(name, f"a step from space to space has no {name.text}", hint)
    step = ast.Step(None, name, span=name.span)
    length = coercion.as_number(cx, names.step(cx, scope, ways.link, step, name), name)
    if length.type.low >= 0:
        return length

    def checked(it: Typed) -> Typed:
        wording = ways.link, f"'s {name.text} is ", it, ", but no length can be below 0"
        return core.guard(core.at_most(core.const(name, 0), it), it, "rule", *wording)

    return core.share(length, checked)
