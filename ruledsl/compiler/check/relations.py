"""How typed values stand to one another: being the same, being a member, and holding."""

from __future__ import annotations

from ruledsl.compiler.check import bundles, coercion, contents, core, names, tiles
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.types import NUMBER, TRUTH, Type
from ruledsl.compiler.typed.values import Group, Typed
from ruledsl.diagnostics import article
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast


def same(cx: Checker, left: Typed, right: Typed, at: ast.Node) -> Typed:
    if left.type.sort == "bundle":
        return bundles.for_every_good(cx, left, bundles.as_bundle(cx, right, at, left.type.of), core.eq)
    if not coercion.agree(cx, left.type, right.type):
        hint = "Compare like with like. To ask where something is, write 'is on'."
        if (left.type.sort, right.type.sort) == ("card", "word"):
            named = article(at.span.text)
            hint = f"Put '{named.split()[0]}' before a card's name: {named}"
        if left.type.sort == right.type.sort == "region":
            hint = "Write the regions once, in a define. Or ask: X is connected to Y along ..."
            raise Mistake(
                at, "these regions are worked out in different places, and cannot be compared", hint
            )
        raise Mistake(at, f"{left.type} can never be '{at.span.text}', which is {right.type}", hint)
    if left.type.sort == right.type.sort == "region" and (read := tiles.reading(cx, Scope(), left.type, at)):
        return read.same(left, right)
    if not left.type.sort == right.type.sort == "card":
        return core.eq(left, right)

    def alike(a: Typed, b: Typed) -> Typed:  # Wherever they are.
        missing = core.logic(at, [core.eq(card, NONE) for card in (a, b) if card.type.optional], every=False)
        kinds = core.eq(coercion.kind_of(a, at), coercion.kind_of(b, at))
        return core.choice(missing, core.eq(a, b), kinds, TRUTH)

    return core.share(left, lambda a: core.share(right, lambda b: alike(a, b)))


def has(cx: Checker, group: Group, value: Typed, at: ast.Node) -> Typed:
    if not coercion.agree(cx, value.type, group.type):
        message = f"{value.type} can never be '{at.span.text}'"
        raise Mistake(at, message, f"That is {group.type}. To ask where something is, write 'is on'.")
    return core.contains(group, value)


def among(cx: Checker, scope: Scope, found: Group, sort: Group, at: ast.Node) -> Group:
    """The members of one group that are of another. For a pile, only the kinds that could be are tried."""
    source = t.origin(sort)
    if not (isinstance(found, t.Cards) and isinstance(source, t.Cards) and source.deck is found.deck):
        return core.where(found, lambda it: has(cx, sort, it, at))
    possible = contents.cards(scope, found.deck, found.pile, at, source.kinds)
    if sort is source and source.pile is None:
        return possible
    return core.where(possible, lambda it: core.contains(sort, it))


def in_region(cx: Checker, scope: Scope, region: Typed, of: Type, at: ast.Node) -> Group:
    if not region.type.of:  # In a part that nothing uses, it could be a region of anything.
        return core.listing(at, of, ())
    regions = tiles.reading(cx, scope, region.type, at) or cx.regions[region.type.of]
    if (found := regions.members(region, of, at)) is None:
        hint = f"Ask for what the region is made of, as in: {'site' if cx.world.map else 'space'} in region"
        raise Mistake(at, f"this region never holds {of}", hint)
    return found


def seats(cx: Checker, team: Typed, at: ast.Node) -> Typed:
    """The bit mask of a team's seats."""
    return core.table(tuple(cx.world.teams), core.index(team, cx.world.things["team"].values, at), NUMBER)


def holds(cx: Checker, scope: Scope, holder: Typed, held: Typed, at: ast.Node) -> Typed:
    if holder.type.sort == "region":
        return core.contains(in_region(cx, scope, holder, held.type, at), held)
    if holder.type.of == "site" and held.type.sort == "card" and cx.world.map is not None:
        raise Mistake(at, "a site is no pile", "Ask for its tile, as in: site's tile is a ...")
    things = cx.world.things.get(holder.type.noun)
    if holder.type.sort == "pile" and (held.type.sort, held.type.of) != ("card", holder.type.of):
        hint = "Ask for one of its cards, as in: holds a guard"
        raise Mistake(at, f"this pile holds cards of {holder.type.of}, never {held.type}", hint)
    if holder.type.sort == held.type.sort == "bundle":
        raise Mistake(
            at, "a bundle holds goods, and never another bundle", "Write 'covers' in place of 'holds'."
        )
    if (group := contents.members(cx, scope, holder, at)) is not None:
        return has(cx, group, held, at)
    if things is not None and things.role == "team" and held.type.noun == "player":
        return core.bit(seats(cx, holder, at), coercion.seat_of(cx, held, at))
    if held.type.sort == "card":
        hint = "Name the pile, as in: player's hand holds a card"
        raise Mistake(at, f"{holder.type} cannot hold cards", hint)
    place = coercion.as_space(cx, holder, at) if things is None else holder

    def there(it: Typed) -> Typed:  # Nothing holds none.
        where = names.place_of(cx, scope, it, at)
        if place.type.sort == "space" and place.type.of != where.type.of:
            raise names.never_there(it.type, place.type, at)
        placed = core.eq(where, place)
        return core.and_(core.ne(it, NONE), placed) if it.type.optional else placed

    return core.share(held, there)
