"""A move of several steps. Nothing is changed or told until the last, so a person can go back."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.lower import decisions, goods, selections
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Lowering, Scope, lower_statement
from ruledsl.compiler.typed import statements as s
from ruledsl.machine.instructions import NONE, Expr, Load


@lower_statement.case(s.Together)
def _together(cx: Lowering, scope: Scope, node: s.Together) -> None:
    e, names, first = cx.e, scope.env.names, node.steps[0]
    begun: Expr = x.TRUE if node.opens_option else x.FALSE
    passed = None
    for step in node.steps:
        with e.at(step.span):
            begun = x.or_(begun, _pick(cx, scope, step, begun))
        if step is first and isinstance(step, s.Choose) and node.afterwards is not None:
            e.goto_if(x.eq(names[step.result.local].value.expr, NONE), passed := e.label())
    for step in node.steps:
        with e.at(step.span):
            _narrate(cx, scope, step)
    if passed is None or node.afterwards is None:
        return
    assert isinstance(first, s.Choose)
    e.goto(done := e.label())
    e.place(passed)
    asking = decisions.Asking(cx, scope, first.decision)
    asking.narrate_none()
    given = (names[each.result.local] for each in node.steps if isinstance(each, s.Choose))
    for local, binding in zip(node.afterwards, given, strict=True):
        assert isinstance(binding.value.expr, Load)
        e.store(binding.value.expr, NONE)
        names[local] = evolve(binding, value=binding.value._replace(type=local.type))
    e.place(done)


def _pick(cx: Lowering, scope: Scope, step: s.MoveStep, follows: Expr) -> Expr:
    """Gives whether any decision was made."""
    if isinstance(step, s.ChooseSeveral):
        return selections.pick(cx, scope, step, follows)
    if isinstance(step, s.PickGoods):
        return goods.pick(cx, scope, step, follows)
    decisions.pick(cx, scope, step, follows)
    return x.TRUE


def _narrate(cx: Lowering, scope: Scope, step: s.MoveStep) -> None:
    if isinstance(step, s.ChooseSeveral):
        selections.narrate(cx, scope, step)
    elif isinstance(step, s.PickGoods):
        goods.narrate(cx, scope, step)
    else:
        decisions.narrate(cx, scope, step)
