"""The inputs of actions and defines, and the signatures by which their uses are told apart."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

from attrs import evolve

from ruledsl.compiler.check import coercion, core, expressions
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.types import CORNERS, DIRECTION, FACE, NUMBER, TRUTH, WORD, Type
from ruledsl.compiler.typed.values import Const, Local, Typed
from ruledsl.diagnostics import article, listed
from ruledsl.syntax import ast

_PLAIN = {"number": NUMBER, "mark": TRUTH, "word": WORD, "direction": DIRECTION, "face": FACE}
_EXACT_SIGNATURES = 4
"""So many uses of a part keep the ranges of their numbers, which spares checks for overflow."""
_BOUNDING_SIGNATURES = 256
"""The same for a number whose range some `number from ... to ...` may need."""


def type_named(cx: Checker, noun: ast.Word) -> Type:
    """The type of an input or a subject. It leaves open which deck, or which of several boards."""
    world, word = cx.world, noun.text
    if word in world.things:
        cx.references.add(noun, "kind", world.declared.get(word))
        return world.things[word].type
    if word == "space":
        return Type("space") if len(world.declared_boards) > 1 else coercion.board_of(cx, noun).type
    if word == "corner" and CORNERS in world.boards:
        return world.boards[CORNERS].type
    if word in _PLAIN:
        return _PLAIN[word]
    if word == "region":
        return Type("region")
    if word == "bundle":
        return Type("bundle")
    if word in ("card", "pile"):
        if not world.card_decks:
            raise coercion.no_cards(cx, noun)
        return Type("card" if word == "card" else "pile")
    known = [*world.things, *_PLAIN, "space", "card", "pile", "bundle"]
    raise cx.mistakes.unknown(noun, f"'{word}' is not a kind of thing", known, f"Use {listed(known)}.")


def declared(part: ast.Action | ast.Define) -> dict[str, ast.Input]:
    return {each.name.text: each for each in part.inputs or ()}


def arguments(
    cx: Checker, scope: Scope, part: ast.Action | ast.Define, use: ast.Do | ast.Call
) -> dict[str, Typed]:
    """The value of each input, in the order in which they are written."""
    name, wanted = use.name.text, declared(part)
    found: dict[str, Typed] = {}
    for argument in use.arguments or ():
        node, label = argument.value, argument.label.text
        if label not in wanted or label in found:
            hint = f"It takes {listed(wanted, 'and')}, once each." if wanted else "It takes no inputs."
            message = f"'{name}' has no {'second ' * (label in found)}input called '{label}'"
            raise cx.mistakes.unknown(argument.label, message, set(wanted) - set(found), hint)
        type_ = type_named(cx, wanted[label].noun)
        cx.references.add(argument.label, "name", wanted[label].name, type_)
        value = expressions.beside(cx, scope, node, type_)
        if type_.sort in ("card", "pile", "region") and value.type.sort == type_.sort:
            type_ = value.type
        elif type_.sort == "space" and type_.of not in cx.world.boards:
            none = value.type.sort == "none"
            type_ = cx.world.declared_boards[0].type if none else coercion.as_space(cx, value, node).type
            if type_.noun != "space":
                raise coercion.wrong_type(node, type_, "a space")
        value = coercion.fit(cx, value, evolve(type_, optional=type_.sort != "truth"), node)
        if value.type.sort == "none" or (value.type.sort != type_.sort and type_.sort in ("space", "face")):
            value = core.retyped(value, evolve(type_, optional=value.type.optional))
        found[label] = value
    for label, each in wanted.items():
        if label not in found:
            given = bool(use.arguments)
            hint = f"Add {'another ' * given}input: {'' if given else 'with '}... as {label}"
            raise Mistake(use, f"'{name}' needs {article(each.noun.text)} as {label}", hint)
    return found


def widened(cx: Checker, part: Hashable, name: str, type_: Type) -> Type:
    """The type that a part is checked with. Exact ranges for every use would check it afresh each time."""
    most = _BOUNDING_SIGNATURES if name in cx.outline.bounding else _EXACT_SIGNATURES
    if cx.instances.counts[part] < most or type_.sort == "region":
        return type_
    if type_.sort == "space" and type_.of in cx.world.boards:
        return evolve(cx.world.boards[type_.of].type, optional=type_.optional)
    return type_.unbounded()


def signature(names: Mapping[str, Local | None]) -> Hashable:
    """All that checking a body can tell of the names that it is given."""
    return tuple(
        (name, None)
        if local is None
        else (
            name,
            local.type,
            local.mutable,
            local.alias.value if isinstance(local.alias, Const) else local.alias,
        )
        for name, local in names.items()
    )
