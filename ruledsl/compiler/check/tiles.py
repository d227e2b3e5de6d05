"""What the rules can ask of a map of tiles: its sites, patches and regions, and where a tile fits."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from attrs import evolve, frozen

from ruledsl.compiler.check import coercion, core, expressions
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Rows, TileMap
from ruledsl.compiler.typed.types import DIRECTION, NUMBER, TRUTH, Type, number
from ruledsl.compiler.typed.values import Const, Group, Local, Typed
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast

_OF_THE_MAP = "the map"
"""The `of` of its regions' type."""


@frozen
class Reading:
    """The map as it stands, or as it stood. A region's value is the index of its first patch."""

    cx: Checker
    map: TileMap
    past: bool
    at: ast.Node

    # --- State ---

    def _read(self, holder: Typed, name: str, entry: Typed | None = None) -> Typed:
        found = self.cx.world.properties[holder.type.of, name]
        return t.Read(found.type, self.at, found, holder, entry, self.past)

    def _patch(self, index: Typed) -> Typed:
        return core.nth(self.map.patches, index)

    def head(self, index: Typed) -> Typed:
        """The region of the patch with this index."""
        patches = self.map.patches
        type_ = Type("region", _OF_THE_MAP, low=0, high=patches.count - 1, members=tuple(patches.values))
        return core.retyped(self._read(self._patch(index), "region head"), type_)

    def now(self, region: Typed) -> Typed:
        """A region that was named before a tile joined it to another is now the whole."""
        return self.head(core.index(region, range(self.map.patches.count), region.node))

    def same(self, one: Typed, other: Typed) -> Typed:
        def whole(it: Typed) -> Typed:
            return core.choice(core.eq(it, NONE), NONE, self.now(it), it.type)

        return core.eq(core.share(one, whole), core.share(other, whole))

    def openings(self, region: Typed) -> Typed:
        return self._read(self._patch(self.now(region)), "open ends")

    def is_empty(self, site: Typed) -> Typed:
        return core.eq(self._read(site, "tile"), NONE)

    def _is_open(self, site: Typed) -> Typed:
        opened = self._read(core.declared(self.at, self.cx.world.constants["table"]), "sites opened")
        return core.op("<", core.op("-", site, self.map.sites.first), opened, TRUTH)

    def _is_laid(self, patch: Typed) -> Typed:
        return core.ne(self._read(patch, "site"), NONE)

    def turns(self, way: Typed) -> Typed:
        """The index of a direction among the sides, or -1."""
        ways = self.map.ways
        if isinstance(way, Const) and way.value not in ways:
            hint = f"Use {listed([self.cx.world.name(each) for each in ways])}."
            raise Mistake(way.node, f"these tiles have no {way.node.span.text} side", hint)
        run = range(min(ways), max(ways) + 1)
        indices = tuple(ways.index(each) if each in ways else -1 for each in run)

        def of(it: Typed) -> Typed:
            found = core.table(indices, core.op("-", it, run.start), NUMBER)
            return core.choice(core.between(it, run.start, run[-1]), found, -1, NUMBER)

        return core.share(way, of)

    def beside(self, site: Typed, side: Typed | int) -> Typed:
        return self._read(site, "sites beside", core.const(self.at, side) if isinstance(side, int) else side)

    def _edge(self, kind: Typed, turns: Typed, side: Typed) -> Typed:
        """The index, among the sides of all kinds of tile, of the one that is turned to this side."""
        return core.cell(kind, self.map.sides, core.op("%", core.op("-", side, turns), self.map.sides))

    def _across(
        self, site: Typed, side: Typed, use: Callable[[Typed, Typed], Typed], otherwise: int
    ) -> Typed:
        """If a tile lies on that side, `use` is given its site, and the edge that it turns to this one."""

        def of(other: Typed) -> Typed:
            kind = coercion.kind_of(self._read(other, "tile"), self.at)
            back = core.op("+", side, self.map.sides // 2)
            found = use(other, self._edge(kind, self.turns(self._read(other, "facing")), back))
            laid = core.and_(core.ne(other, NONE), core.not_(self.is_empty(other)))
            return core.choice(laid, found, otherwise, found.type)

        return core.share(self.beside(site, side), of)

    def fits(self, site: Typed, card: Typed, way: Typed | None) -> Typed:
        sides, (codes, mirrored) = self._range(self.map.sides), self.map.edge_codes

        def on(here: Typed, kind: Typed) -> Typed:
            def turned(turns: Typed) -> Typed:
                def matches(side: Typed) -> Typed:
                    own = core.table(codes, self._edge(kind, turns, side), NUMBER)
                    return self._across(
                        here, side, lambda _, edge: core.eq(own, core.table(mirrored, edge, NUMBER)), 1
                    )

                return core.quantify("every", sides, matches)

            if way is None:
                return core.quantify("a", sides, turned)
            return core.share(self.turns(way), lambda it: core.and_(core.ne(it, -1), turned(it)))

        def of(here: Typed) -> Typed:
            matching = core.share(coercion.kind_of(card, card.node), lambda kind: on(here, kind))
            return core.and_(core.ne(here, NONE), self._is_open(here), self.is_empty(here), matching)

        return core.share(site, of)

    # --- Groups ---

    def _range(self, count: int) -> Group:
        return core.listing(self.at, NUMBER, range(count))

    def _row(self, count: int, item: Callable[[Typed], Typed], present: Callable[[Typed], Typed]) -> t.Row:
        index = Local("", NUMBER, self.at)
        member = item(core.variable(index))
        type_ = evolve(member.type, optional=False)
        return t.Row(type_, self.at, count, count, index, member, present(core.variable(index)))

    def _of_region(
        self, region: Typed, item: Callable[[Typed], Typed], test: Callable[[Typed], Typed] | None = None
    ) -> Group:
        """An item for each patch of a region, by its index, that passes any test."""
        head = self.now(region)

        def present(index: Typed) -> Typed:
            inside = core.eq(self.head(index), head)
            return inside if test is None else core.and_(inside, test(index))

        row = self._row(self.map.patches.count, item, present)
        return (
            row
            if self.past
            else evolve(row, chain=(head, self.cx.world.properties["patch", "next in region"]))
        )

    def sites(self) -> Group:
        return core.where(core.everything(self.at, self.map.sites), self._is_open)

    def patches(self) -> Group:
        return core.where(core.everything(self.at, self.map.patches), self._is_laid)

    def regions(self) -> Group:
        def heads(index: Typed) -> Typed:
            return core.and_(self._is_laid(self._patch(index)), core.eq(self.head(index), index))

        return self._row(self.map.patches.count, self.head, heads)

    def _own(self, site: Typed, nth: Typed) -> Typed:
        """The index of a patch of the tile on a site, or -1."""
        sizes = tuple(len(face.patches) for face in self.map.faces)
        size = core.table(sizes, coercion.kind_of(self._read(site, "tile"), self.at), NUMBER)
        there = core.and_(core.not_(self.is_empty(site)), core.op("<", nth, size, TRUTH))
        return core.choice(there, core.op("+", self._read(site, "first patch"), nth), -1, NUMBER)

    def patches_of(self, site: Typed) -> Group:
        return self._row(
            self.map.most_patches,
            lambda nth: self._patch(core.op("+", self._read(site, "first patch"), nth)),
            lambda nth: core.ne(self._own(site, nth), -1),
        )

    def regions_of(self, site: Typed) -> Group:
        """Those on its tile. For an empty site, those that reach it."""
        ports, here, nth = self.map.ports, Local("", site.type, self.at), Local("", NUMBER, self.at)
        it, n, around = core.variable(here), core.variable(nth), self.map.sides * ports.width

        def reaching(other: Typed, edge: Typed) -> Typed:
            own = core.table(ports.cells, core.cell(edge, ports.width, core.op("%", n, ports.width)), NUMBER)
            first = self._read(other, "first patch")
            return core.share(
                own, lambda o: core.choice(core.eq(o, NONE), -1, core.op("+", first, o), NUMBER)
            )

        outer = self._across(it, core.op("//", n, ports.width), reaching, -1)
        outer = core.choice(core.op("<", n, around, TRUTH), outer, -1, NUMBER)
        patch = core.choice(self.is_empty(it), outer, self._own(it, n), NUMBER)
        type_ = self.head(n).type.or_none()
        body = core.share(patch, lambda p: core.choice(core.eq(p, -1), NONE, self.head(p), type_))
        function, count = t.Function("a region", (here, nth), body, 1), max(around, self.map.most_patches)

        def region(index: Typed) -> Typed:
            return t.Use(type_, self.at, function, (site, index))

        def is_new(index: Typed, found: Typed) -> Typed:
            earlier = core.where(self._range(count), lambda other: core.op("<", other, index, TRUTH))
            return core.and_(
                core.ne(found, NONE), core.quantify("no", earlier, lambda each: core.eq(region(each), found))
            )

        return self._row(count, region, lambda index: core.share(region(index), lambda r: is_new(index, r)))

    def members(self, region: Typed, of: Type, at: ast.Node) -> Group | None:
        def first_on_its_tile(index: Typed) -> Typed:
            def alike(back: Typed) -> Typed:
                return core.eq(self.head(core.op("-", core.op("-", index, back), 1)), self.head(index))

            before = core.table(self.map.places_on_tile, index, NUMBER)
            earlier = core.where(self._range(self.map.most_patches), lambda n: core.op("<", n, before, TRUTH))
            return core.quantify("no", earlier, alike)

        here = evolve(self, at=at)
        if of.of == "patch":
            return here._of_region(region, self._patch)
        if of.of != "site":
            return None
        return here._of_region(
            region, lambda index: self._read(self._patch(index), "site"), first_on_its_tile
        )

    def size(self, region: Typed, at: ast.Node) -> Typed:
        def count(it: Typed) -> Typed:
            sites = self.members(it, self.map.sites.type, at)
            assert sites is not None
            return core.retyped(core.size(sites, at), number(1, self.map.deck.total))

        return core.share(region, count)

    def neighbours(self, holder: Typed) -> Group:
        if holder.type.sort == "region":
            return core.where(self.regions(), lambda other: self._touch(holder, other))
        if holder.type.of == "patch":
            rows, row = _touching(self.map), core.index(holder, self.map.patches.values, holder.node)

            def near(nth: Typed) -> Typed:
                return core.table(rows.cells, core.cell(row, rows.width, nth), self.map.patches.type)

            return self._row(rows.width, near, lambda nth: core.ne(near(nth), NONE))

        return self._row(
            len(self.map.steps),
            lambda nth: self.beside(holder, nth),
            lambda nth: core.ne(self.beside(holder, nth), NONE),
        )

    def _touch(self, region: Typed, other: Typed) -> Typed:
        """It walks the other, so that asking of every region walks each patch just once."""

        def from_head(head: Typed) -> Typed:
            def reaches(patch: Typed) -> Typed:
                return core.quantify(
                    "a", self.neighbours(patch), lambda it: core.eq(self.region_of(it), head)
                )

            return core.and_(
                core.ne(head, other), core.quantify("a", self._of_region(other, self._patch), reaches)
            )

        return core.share(self.now(region), from_head)

    def region_of(self, patch: Typed) -> Typed:
        return self.head(core.index(patch, self.map.patches.values, patch.node))


def _touching(map_: TileMap) -> Rows:
    """For each patch, those next to it round the rim of its tile. One in the middle touches them all."""
    rows: list[list[int]] = []
    for face, copies in zip(map_.faces, map_.deck.copies, strict=True):
        rim, own = [patch for side in face.sides for patch in side], range(len(face.patches))
        pairs = {*pairwise([*rim, rim[0]]), *((a, b) for a in own if a not in rim for b in own)}
        for _ in range(copies):
            first = map_.patches.first + len(rows)
            rows += ([first + b for b in own if a != b and {(a, b), (b, a)} & pairs] for a in own)
    return Rows.of(rows)


# --- Where the checker asks ---------------------------------------------------------------------------


def reading(cx: Checker, scope: Scope, holder: Type, at: ast.Node) -> Reading | None:
    """If this is a site, a patch or a region of the map. In a part that nothing uses, any region may be."""
    map_ = cx.world.map
    own = holder.of in {"thing": ("site", "patch"), "region": ("", _OF_THE_MAP)}.get(holder.sort, ())
    return Reading(cx, map_, scope.past, at) if map_ is not None and own else None


def plain(cx: Checker, scope: Scope, name: ast.Word) -> Group | None:
    """`site` and `patch` are those that are there so far, except as what a property can hold."""
    if (map_ := cx.world.map) is None:
        return None
    if name.text == "direction":
        ways = {each.value for each in cx.world.constants.values() if each.type.sort == "direction"}
        return core.listing(name, DIRECTION, tuple(sorted(ways)))
    if name.text not in ("site", "patch") or scope.fixed is not None:
        return None
    read = Reading(cx, map_, scope.past, name)
    return read.sites() if name.text == "site" else read.patches()


def of_map(cx: Checker, scope: Scope, name: ast.Word, owner: ast.Expr) -> Group | None:
    """`region of MAP`, and the like."""
    if (map_ := cx.world.map) is None or not isinstance(owner, ast.Word) or owner.text != map_.name:
        return None
    cx.references.add(owner, "board", map_.node.name)
    if name.text == "region":
        return Reading(cx, map_, scope.past, name).regions()
    if name.text == "direction":
        return core.listing(name, DIRECTION, map_.ways)
    if name.text not in ("site", "patch"):
        raise Mistake(name, f"a map has no {name.text}", "Write site, patch, region or direction.")
    return plain(cx, scope, name)


def around(cx: Checker, scope: Scope, holder: Typed, name: ast.Word) -> Group | None:
    """`neighbour of` a site, a patch or a region, and `patch of` or `region of` a site."""
    if (read := reading(cx, scope, holder.type, name)) is None:
        return None
    if name.text == "neighbour":
        return read.neighbours(holder)
    if holder.type.sort == "region" and name.text in ("site", "patch"):
        raise Mistake(name, f"a region is made of its {name.text}", f"Write: {name.text} in ...")
    if holder.type.of != "site":
        return None
    return (
        read.patches_of(holder)
        if name.text == "patch"
        else read.regions_of(holder)
        if name.text == "region"
        else None
    )


def offered(cx: Checker, type_: Type) -> list[str]:
    """The names that `derived` knows."""
    if cx.world.map is None or (read := reading(cx, Scope(), type_, cx.world.map.node)) is None:
        return []
    if type_.sort == "region":
        return ["size", "openings", *read.map.patches.fields]
    return ["region", "tile"] if type_.of == "patch" else list(read.map.steps)


def derived(cx: Checker, scope: Scope, holder: Typed, name: ast.Word, whole: ast.Node) -> Typed | None:
    """`X's NAME`, where that follows from what is laid."""
    if (read := reading(cx, scope, holder.type, whole)) is None:
        return None
    word, map_, local = name.text, read.map, scope.names.get(name.text)
    if holder.type.of == "site" and local is not None and local.type.sort == "direction":
        side = core.index(read.turns(core.variable(local, name)), range(map_.sides), name)
        return read.beside(holder, side)
    if word not in (known := offered(cx, holder.type)):
        return None
    if holder.type.of == "site":
        return read.beside(holder, known.index(word))
    if word == "region":
        return read.region_of(holder)
    if word == "tile":
        first = map_.deck.first + map_.pile * map_.deck.kinds
        cards = tuple(first + kind for kind, (a, b) in enumerate(pairwise(map_.firsts)) for _ in range(a, b))
        return core.table(cards, core.index(holder, map_.patches.values, whole), map_.deck.type)
    if field := map_.patches.fields.get(word):
        return core.table(field.values, read.now(holder), field.type)
    return read.size(holder, whole) if word == "size" else read.openings(holder)


def adjective(cx: Checker, scope: Scope, subject: Typed, word: str, at: ast.Node) -> Typed | None:
    """`SITE is empty` and `REGION is closed`."""
    if (read := reading(cx, scope, subject.type, at)) is None:
        return None
    if (subject.type.sort, word) == ("region", "closed"):
        return core.eq(read.openings(subject), 0)
    return read.is_empty(subject) if (subject.type.of, word) == ("site", "empty") else None


def the_map(cx: Checker, at: ast.Node) -> TileMap:
    if cx.world.map is not None:
        return cx.world.map
    if cx.outline.all(ast.Map) or "map" in cx.mistakes.doubtful:
        raise Echo
    raise Mistake(at, "this game has no map of tiles", "Declare one: map land of tiles, showing terrain")


def refuse_others(map_: TileMap, site: Typed, card: Typed) -> None:
    for value, wanted in ((site, map_.sites.type), (card, map_.deck.type)):
        if (value.type.sort, value.type.of) != (wanted.sort, wanted.of):
            raise coercion.wrong_type(value.node, value.type, wanted)


def fits(cx: Checker, scope: Scope, subject: Typed, other: Typed, node: ast.Fits) -> Typed:
    """`SITE fits TILE` and `TILE fits SITE` say the same."""
    map_ = the_map(cx, node)
    site, card = (other, subject) if subject.type.sort == "card" else (subject, other)
    refuse_others(map_, site, card)
    way = None if node.facing is None else expressions.of_type(cx, scope, node.facing, DIRECTION)
    return Reading(cx, map_, scope.past, node).fits(site, card, way)
