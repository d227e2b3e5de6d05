"""`roll` and `draw`."""

from __future__ import annotations

from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import groups, narration, piles, stores
from ruledsl.compiler.lower.context import Lowering, Scope, Value, lower_statement
from ruledsl.compiler.lower.groups import lower_group
from ruledsl.compiler.typed import statements as s
from ruledsl.machine.instructions import Chance, Const, Offer
from ruledsl.syntax import ast


@lower_statement.case(s.Roll)
def _roll(cx: Lowering, scope: Scope, node: s.Roll) -> None:
    e, env = cx.e, scope.env
    with stores.receiving(cx, scope, node.result) as result:
        for throw in node.throws:
            die, slot = throw.die, result.slot if node.total is None else e.local()
            offers = tuple(Offer(0, 1, Const(face), Const(weight)) for face, weight in throw.odds.items())
            e.emit(Chance(die.text, offers, slot.slot, e.fault("no_option", "the die has no faces")))
            env = env.binding(throw.local, Value(slot, throw.local.type))
            if not narration.spoken_for(scope, node.result.node):
                name = die.text if isinstance(die, ast.Dice) else f"The {die.text.replace('_', ' ')} die"
                narration.confide(
                    cx,
                    "roll",
                    result.viewers,
                    [f"{name} shows ", slot, "."],
                    [f"{name} is rolled in secret."],
                    ("roll", die.text),
                )
        if node.total is not None:
            result.secrets = cx.secrecy.secrets(env.names, node.total)
            e.store(result.slot, cx.expr(env, node.total))


@lower_statement.case(s.Draw)
def _draw(cx: Lowering, scope: Scope, node: s.Draw) -> None:
    e, path = cx.e, node.result.node
    with stores.receiving(cx, scope, node.result) as result:
        found = lower_group(cx, scope.env, node.group)
        result.secrets = cx.secrecy.of_members(node.group, scope.env.names)
        fault = e.fault("no_option", f"there is nothing to draw: nothing is '{node.written.span.text}'")
        e.emit(
            Chance(
                node.name, (groups.offer(cx, found),), result.slot.slot, fault, found.pile and found.pile.expr
            )
        )
        viewers = result.viewers
        if node.result.target is None and result.secrets:
            is_card = found.type.sort == "card"
            viewers = piles.viewers_of_card(cx, Value(result.slot, found.type), path) if is_card else x.FALSE
        if not narration.spoken_for(scope, path):
            label = ast.last_word(path).replace("_", " ")
            veiled = [f"Chance picks in secret ({label})."]
            narration.confide(
                cx, "roll", viewers, ["Chance picks ", result.slot, f" ({label})."], veiled, ("draw", label)
            )
