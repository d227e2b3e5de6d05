"""Lowers connection, trails and regions to the machine's `Flood` and `Trail`."""

from __future__ import annotations

from collections.abc import Callable

from attrs import evolve

from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Env, Lowering, Value, lower_value
from ruledsl.compiler.lower.groups import Candidates, lower_group
from ruledsl.compiler.lower.pool import Spreading
from ruledsl.compiler.typed import paths as p
from ruledsl.compiler.typed.types import NUMBER
from ruledsl.compiler.typed.values import Typed
from ruledsl.machine import instructions as code
from ruledsl.machine.instructions import Expr

_TOO_MANY_TRAILS = (
    "there are too many trails to find the longest. Use fewer links, or links that form fewer loops"
)


def _graph(cx: Lowering, env: Env, graph: p.Graph, onward: Typed | None) -> tuple[code.Graph, Env]:
    """The machine's graph, and the names within it."""
    e, link, node = cx.e, cx.e.var(), cx.e.var()
    inner = env.binding(graph.link, Value(link, NUMBER)).binding(graph.node, Value(node, NUMBER))
    passable = x.TRUE if onward is None else e.metered(cx.expr(inner, onward), len(graph.spaces), None)
    return code.Graph(len(graph.spaces), e.table(graph.ends), link.id, node.id, passable), inner


def _spreading(
    cx: Lowering, env: Env, node: p.Steps | p.Reached, onward: Typed | None
) -> tuple[Spreading, Env]:
    graph, inner = _graph(cx, env, node.graph, onward)
    is_open = cx.e.metered(cx.expr(inner, node.open), len(node.graph.ends), None)
    return Spreading(graph=graph, origin=cx.expr(env, node.start), open=is_open), inner


@lower_value.case(p.Steps)
def _steps(cx: Lowering, env: Env, node: p.Steps) -> Value:
    over, inner = _spreading(cx, env, node, node.onward)
    return Value(cx.e.flood("steps", over, lambda _: cx.expr(inner, node.goal)), node.type)


@lower_value.case(p.Trail)
def _trail(cx: Lowering, env: Env, node: p.Trail) -> Value:
    graph, inner = _graph(cx, env, node.graph, node.onward)
    length = cx.e.metered(cx.expr(inner, node.length), len(node.graph.ends) // 2, None)
    return Value(
        code.Trail(graph, length, cx.e.fault("endless", _TOO_MANY_TRAILS, at=node.node.span)), node.type
    )


@lower_group.case(p.Reached)
def _reached(cx: Lowering, env: Env, node: p.Reached) -> Candidates:
    e, first, rule = cx.e, node.graph.spaces.start, cx.e.site.rule

    def flooding(use: Callable[[Expr, Spreading], Expr]) -> Expr:
        def named(value: Expr) -> Expr:
            inner = env.binding(node.name, Value(value, node.name.type))
            with e.at(node.node.span, rule):
                present, over = cx.expr(inner, node.present), _spreading(cx, inner, node, None)[0]
            return use(present, over)

        return e.share(cx.expr(env, node.value), named)

    def copies(index: Expr) -> Expr:
        def reaches(goal: Expr, present: Expr, over: Spreading) -> Expr:
            return x.and_(present, e.exists(node.count, lambda here: x.eq(here, goal), over))

        return e.share(index, lambda goal: flooding(lambda present, over: reaches(goal, present, over)))

    def quickly(use: Callable[[Candidates], Expr]) -> Expr:
        return flooding(lambda present, over: use(evolve(found, copies=lambda _: present, within=over)))

    found = Candidates(
        node.type,
        node.count,
        lambda index: Value(x.member(first, index), node.type),
        copies,
        lambda space: copies(x.op("-", space.expr, first)),
    )
    return evolve(found, quickly=quickly)
