"""`fits`, between a place on a grid and the card or entry that has its shape."""

from __future__ import annotations

from ruledsl.compiler.check import coercion, core
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.types import NUMBER
from ruledsl.compiler.typed.values import Typed
from ruledsl.syntax import ast


def fits(cx: Checker, subject: Typed, other: Typed, node: ast.Fits) -> Typed | None:
    """None if it is a question for a map of tiles."""
    shaped = {name: each for name, each in cx.world.things.items() if each.shapes is not None}
    place, carrier = (subject, other) if subject.type.noun in shaped else (other, subject)
    things = shaped.get(place.type.noun)
    if things is None or things.shapes is None:
        if shaped and cx.world.map is None:
            hint = f"Write, for example: a {next(iter(shaped))} that fits chosen"
            raise Mistake(node, f"{subject.type} never fits {other.type}", hint)
        return None
    shapes = things.shapes
    if (carrier.type.sort, carrier.type.of) != (shapes.carrier.sort, shapes.carrier.of):
        hint = f"It is shaped like {shapes.carrier.of}, so name one of those."
        raise Mistake(node, f"{place.type} never fits {carrier.type}", hint)
    if node.facing is not None:
        raise Mistake(node.facing, f"{place.type} lies one way already", "Leave out 'facing'.")
    if carrier.type.sort == "card":
        index = coercion.kind_of(carrier, carrier.node)
    else:
        index = core.index(carrier, cx.world.things[carrier.type.of].values, carrier.node)
    own = core.table(shapes.of_lines, core.index(place, things.values, place.node), NUMBER)
    return core.eq(own, core.table(shapes.of_carriers, index, NUMBER))
