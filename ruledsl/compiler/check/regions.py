"""Regions: the connected parts of a group of spaces or links.

A region is one number, so that it can be named, chosen and passed on like any value. That holds the index of
its first space, and the value of each name that its group depends on, such as the `player` of a loop.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from attrs import evolve, fields, frozen

from ruledsl.compiler.check import coercion, core, expressions
from ruledsl.compiler.check.context import Checker, Scope, check_value
from ruledsl.compiler.check.ways import Ways, along, on_the_board
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import paths as p
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.types import NUMBER, TRUTH, Type
from ruledsl.compiler.typed.values import Function, Group, Local, Typed
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE
from ruledsl.syntax import ast


@frozen
class _Captured:
    """A name that the group depends on, kept as a digit: its index among `values`, or one more for none."""

    local: Local
    values: range

    @property
    def base(self) -> int:
        return len(self.values) + 1

    def digit(self, at: ast.Node) -> Typed:
        value = core.variable(self.local, at)
        return core.choice(core.eq(value, NONE), len(self.values), core.index(value, self.values, at), NUMBER)

    def value(self, digit: Typed) -> Typed:
        def of(it: Typed) -> Typed:
            known = core.op("+", it, self.values.start)
            return core.choice(core.eq(it, len(self.values)), NONE, known, self.local.type)

        return core.share(digit, of)


@frozen
class _Regions:
    ways: Ways
    type: Type
    test: Function
    """Whether a space or link is in the group, given the captured names."""
    captured: Sequence[_Captured]

    def named_after(self, node: Typed) -> Typed:
        """Where the group is written, the region whose first space has this index."""
        scale = self.ways.board.count
        for each in self.captured:
            node, scale = core.op("+", node, core.op("*", each.digit(node.node), scale)), scale * each.base
        return core.retyped(node, self.type)

    def _ways_of(self, region: Typed) -> Ways:
        arguments, scale = [], self.ways.board.count
        for each in self.captured:
            arguments.append(each.value(core.op("%", core.op("//", region, scale), each.base)))
            scale *= each.base
        return self.ways.asking(lambda it: t.Use(TRUTH, region.node, self.test, (it, *arguments)))

    def members(self, region: Typed, of: Type, at: ast.Node) -> Group | None:
        board, links = self.ways.board, self.ways.links
        name = Local("", region.type, at)
        it = core.variable(name)
        ways, present = self._ways_of(it), core.ne(it, NONE)
        first = core.op("%", it, board.count)
        gone = (
            f"'{region.node.span.text}' was named after ",
            ways.space(first),
            ", which is no longer in a region",
        )
        start = core.choice(present, core.guard(ways.touches(first), first, "rule", *gone), 0, NUMBER)
        is_open = core.and_(present, ways.open)
        spaces = p.Reached(
            board.type, at, board.count, board.count, ways.graph, name, region, present, start, is_open
        )
        if links is None or of.of != links.name:
            return spaces if of.sort == "number" or (of.sort, of.of) == ("space", board.type.of) else None

        def inside(link: Typed) -> Typed:
            def of_region(named: Typed) -> Typed:
                end = ways.space(ways.end(core.op("-", link, links.first), 0))
                there = core.contains(evolve(spaces, value=named), end)
                return core.and_(core.ne(named, NONE), self._ways_of(named).has(link), there)

            return core.share(region, of_region)

        return core.where(core.everything(at, links), inside)

    def size(self, region: Typed, at: ast.Node) -> Typed:
        members = self.members(region, (self.ways.links or self.ways.board).type, at)
        assert members is not None
        return core.size(members, at)


def _regions(cx: Checker, scope: Scope, node: ast.Group) -> _Regions:
    ways, group = along(cx, scope, node)
    captured = [_Captured(local, _possible(cx, local, node)) for local in _free_names(group)]
    count = ways.board.count * prod(each.base for each in captured)
    if count > BIGGEST_NUMBER:
        hint = "Set a mark on the members first, and take the regions of those that are marked."
        raise Mistake(node, "these regions depend on too many names, or on too wide a number", hint)
    member = core.member_of(group)
    parameters = (member, *(each.local for each in captured))
    test = Function("a region", parameters, core.contains(group, core.variable(member)), 1)
    type_ = Type("region", str(len(cx.regions)), low=0, high=count - 1, members=tuple(ways.board.spaces))
    cx.regions[type_.of] = regions = _Regions(ways, type_, test, captured)
    return regions


def _free_names(group: Group) -> list[Local]:
    """The names that a group reads, but for those that it gives itself."""
    read: dict[Local, None] = {}
    given: set[Local] = set()
    for piece in t.walk(group):
        held = [getattr(piece, each.name) for each in fields(type(piece))]
        held += [local for each in held if isinstance(each, p.Graph) for local in (each.link, each.node)]
        named = [each for each in held if isinstance(each, Local)]
        if isinstance(piece, t.Variable):
            read[piece.local] = None
        else:
            given.update(named)
    return [local for local in read if local not in given]


def _possible(cx: Checker, local: Local, at: ast.Node) -> range:
    world, type_ = cx.world, local.type
    if type_.sort == "thing":
        return world.things[type_.of].values
    if type_.sort == "card":
        return world.decks[type_.of].card_values
    if type_.sort == "truth":
        return range(2)
    if type_.sort in ("number", "region"):
        return range(type_.low, type_.high + 1)
    if type_.sort == "space":
        return coercion.board_of(cx, at, type_).spaces
    if type_.sort in ("word", "direction"):
        return range(FIRST_SYMBOL, FIRST_SYMBOL + len(world.symbols))
    hint = "Set a mark on the members first, and take the regions of those that are marked."
    raise Mistake(at, f"regions cannot depend on '{local.name}', which is {type_}", hint)


def every_region(cx: Checker, scope: Scope, node: ast.NounRegions) -> Group:
    """One for each space from which no earlier space can be reached."""
    regions, index = _regions(cx, scope, node.group), Local("", NUMBER, node)
    ways, first, count = regions.ways, core.variable(index), regions.ways.board.count
    earlier = core.op("<", core.variable(ways.graph.node), first, TRUTH)
    steps = p.Steps(NUMBER, node, ways.graph, first, ways.open, core.truth(node, True), earlier)
    present = core.and_(ways.touches(first), core.eq(steps, -1))
    return t.Row(regions.type, node, count, count, index, regions.named_after(first), present)


@check_value.case(ast.RegionOf)
def _region_of(cx: Checker, scope: Scope, node: ast.RegionOf) -> Typed:
    regions = _regions(cx, scope, node.group)
    ways, board = regions.ways, regions.ways.board

    def around(start: Typed) -> Typed:
        name, always = Local("", NUMBER, node), core.truth(node, True)
        reached = p.Reached(
            board.type, node, board.count, board.count, ways.graph, name, start, always, start, ways.open
        )
        first = core.op("-", core.negative(core.fold("max", reached, core.negative, NUMBER)), board.first)
        return core.choice(ways.touches(start), regions.named_after(first), NONE, regions.type.or_none())

    found = on_the_board(cx, ways, expressions.value(cx, scope, node.space), around, NONE)
    return evolve(found, node=node)
