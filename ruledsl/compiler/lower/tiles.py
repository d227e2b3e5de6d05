"""`lay`: puts a tile on the map, opens the sites round it, and joins the regions that meet."""

from __future__ import annotations

from attrs import frozen

from ruledsl.compiler.lower import cards, monitors, names, narration, occurrences, piles, values
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Lowering, Scope, lower_statement
from ruledsl.compiler.lower.piles import Pile
from ruledsl.compiler.typed.paths import Lay
from ruledsl.compiler.typed.symbols import TileMap
from ruledsl.machine.instructions import NONE, Expr, Load, Narrowing


@frozen
class _Laying:
    """Sites and patches are given by their indices."""

    cx: Lowering
    map: TileMap

    def slot(self, holder: str, name: str, index: Expr | int) -> Load:
        array = self.cx.kept(holder, name)
        assert array is not None
        return x.at_index(array, index)

    def beside(self, site: Expr, side: Expr) -> Load:
        return self.slot("site", "sites beside", x.cell(site, len(self.map.steps), side))

    def head(self, patch: Expr) -> Load:
        return self.slot("patch", "region head", patch)

    def open_ends(self, head: Expr) -> Load:
        return self.slot("patch", "open ends", head)

    def opposite(self, side: Expr) -> Expr:
        steps = list(self.map.steps.values())
        return self.cx.e.lookup(tuple(steps.index((-across, -down)) for across, down in steps), side)

    def step(self, site: Expr, side: Expr) -> dict[str, Expr]:
        """The column and row that lie on one side of a site."""
        return {
            axis: self.cx.e.keep(x.add(self.slot("site", axis, site), self.cx.e.lookup(steps, side)))
            for axis, steps in zip(("column", "row"), zip(*self.map.steps.values(), strict=True), strict=True)
        }

    def open_site(self, site: Expr, side: Expr) -> None:
        e, sites, opened = self.cx.e, self.map.sites, self.slot("table", "sites opened", 0)
        new = e.keep(opened)
        e.increase(opened, 1)
        for axis, value in self.step(site, side).items():
            e.store(self.slot("site", axis, new), value)
        with e.counting(len(self.map.steps)) as way:
            place = self.step(new, way)

            def is_there(other: Expr) -> Expr:
                return x.and_(*(x.eq(self.slot("site", axis, other), at) for axis, at in place.items()))

            other = e.keep(e.fold("find", sites.count, is_there, Narrowing(stop=new)))
            with e.when(x.ne(other, -1)):
                e.store(self.beside(new, way), x.member(sites.first, other))
                e.store(self.beside(other, self.opposite(way)), x.member(sites.first, new))

    def edge(self, site: Expr, side: Expr) -> Expr:
        """The index, among the sides of all kinds of tile, of the one that a site's tile turns this way."""
        e, map_, sides = self.cx.e, self.map, self.map.sides
        kind = x.op("%", x.op("-", self.slot("site", "tile", site), map_.deck.first), map_.deck.kinds)
        facing = self.slot("site", "facing", site)
        turns = e.fold("find", sides, lambda each: x.eq(e.lookup(map_.ways, each), facing))
        return e.keep(x.cell(kind, sides, x.op("%", x.op("-", side, turns), sides)))

    def meet(self, site: Expr, other: Expr, side: Expr) -> None:
        """Two tiles close each other's ends. If their sides match, they also join there."""
        e, ports, (codes, mirrored) = self.cx.e, self.map.ports, self.map.edge_codes
        mine, theirs = self.edge(site, side), self.edge(other, self.opposite(side))
        lengths = tuple(len(each) for face in self.map.faces for each in face.sides)

        def region(at: Expr, edge: Expr, nth: Expr) -> Expr:
            own = e.lookup(ports.cells, x.cell(edge, ports.width, nth))
            return e.keep(self.head(x.add(self.slot("site", "first patch", at), own)))

        for at, edge in ((site, mine), (other, theirs)):
            with e.counting(e.lookup(lengths, edge)) as nth:
                e.increase(self.open_ends(region(at, edge, nth)), -1)
        matching, length = x.eq(e.lookup(codes, mine), e.lookup(mirrored, theirs)), e.lookup(lengths, mine)
        with e.when(matching), e.counting(length) as nth:
            one, two = region(site, mine, nth), region(other, theirs, x.op("-", x.add(length, -1), nth))
            with e.when(x.ne(one, two)):
                lower = e.keep(x.cond(x.op("<", one, two), one, two))
                self.join(lower, e.keep(x.op("-", x.add(one, two), lower)))

    def join(self, kept: Expr, lost: Expr) -> None:
        """A region's patches form a ring, which rises from its head. Two are merged so that it still does."""
        e = self.cx.e

        def after(patch: Expr) -> Load:
            return self.slot("patch", "next in region", patch)

        patch, before = e.keep(lost), e.keep(kept)
        with e.while_(x.eq(self.head(patch), lost)):
            with e.while_(x.and_(x.op("<", before, after(before)), x.op("<", after(before), patch))):
                e.store(before, after(before))
            following = e.keep(after(patch))
            e.store(self.head(patch), kept)
            e.store(after(patch), after(before))
            e.store(after(before), patch)
            e.store(patch, following)
        e.increase(self.open_ends(kept), self.open_ends(lost))
        e.store(self.open_ends(lost), 0)


@lower_statement.case(Lay)
def _lay(cx: Lowering, scope: Scope, node: Lay) -> None:
    e, env, map_ = cx.e, scope.env, cx.world.map
    assert map_ is not None
    laying, laid, first_site = _Laying(cx, map_), Pile.of(cx, scope, node.put.pile), map_.sites.first
    spent = e.top
    site = e.keep(values.index_of(cx, cx.value(env, node.site), map_.sites.values, node.site.node))
    named, turns = x.member(first_site, site), e.keep(cx.expr(env, node.turns))
    e.require(x.ne(turns, -1), "rule", "a tile cannot face that way")
    e.require(
        x.op("<", site, laying.slot("table", "sites opened", 0)), "rule", named, " is not on the map yet"
    )
    e.require(x.eq(laying.slot("site", "tile", site), NONE), "rule", named, " already has a tile")
    source, kind = piles.holding(cx, cx.value(env, node.put.card), node.put.card.node)
    card, facing = laid.card(kind).expr, e.lookup(map_.ways, turns)
    size = e.lookup(tuple(len(face.patches) for face in map_.faces), kind)
    first = e.keep(x.add(e.lookup(map_.firsts, kind), x.op("*", laid.count(kind), size)))
    e.require(
        x.op("<", first, e.lookup(map_.firsts, x.add(kind, 1))), "rule", "every ", card, " is already laid"
    )
    for name, value in (("tile", card), ("facing", facing), ("first patch", first)):
        e.store(laying.slot("site", name, site), value)
    with e.counting(size) as nth:
        e.store(laying.slot("patch", "site", x.add(first, nth)), named)
    with e.counting(map_.sides) as side:
        other, done = e.keep(laying.beside(site, side)), e.label()
        with e.when(x.eq(other, NONE), done):
            laying.open_site(site, side)
        e.store(other, x.op("-", other, first_site))
        with e.when(x.ne(laying.slot("site", "tile", other), NONE)):
            laying.meet(site, other, side)
        e.place(done)
    narration.tell(cx, "card", "The tile ", card, " is laid on ", named, ", facing ", facing, ".")
    # The card moves last, so that no invariant sees a tile half laid.
    cards.put_held(cx, scope, node.put, source, kind, laid, narrate=False)
    monitors.changed(cx, scope, *(each for each in cx.world.properties.values() if each.changed_by))
    if (put := node.put).passage is not None:
        follower = None if put.holder is None else names.followed(scope, put.holder)
        occurrences.announce(scope, put.passage, source, kind, laid, spent, follower)
