"""Renders a scene as the JSON that the page draws. Keys become strings."""

from __future__ import annotations

from attrs import asdict

from ruledsl.drawing.layout import spacing
from ruledsl.drawing.networks import Spot
from ruledsl.drawing.scene import (
    Board,
    Card,
    Fact,
    Link,
    Look,
    Panel,
    Piece,
    Pile,
    Scene,
    Space,
    Tile,
    TileMap,
)
from ruledsl.web.errors import Json

_CARDS_SENT = 60
"""The most cards sent of one pile: so many at known depths, and so many others. Its size is always sent."""


def scene_json(scene: Scene) -> Json:
    panels = map(_panel, scene.panels)
    return {
        "goal": scene.goal,
        "scores": [{"name": it.name, "personal": it.personal, "values": it.values} for it in scene.scores],
        "boards": [_board(board) for board in scene.boards],
        **({} if scene.map is None else {"map": _map(scene.map)}),
        "pieces": [_piece(piece) for piece in scene.pieces],
        "panels": [
            each for each in panels if each["seat"] or each["facts"] or each["things"] or each["piles"]
        ],
    }


def key_json(key: int | None) -> str | None:
    return None if key is None else str(key)


def look_json(look: Look) -> Json:
    return {"colour": look.colour, "symbol": look.symbol}


def _board(board: Board) -> Json:
    spots, corners = board.layout.positions(), board.layout.corner_positions()
    # A network needs room between its spaces for the links, and more if names go underneath.
    numbered = board.spaces[0].name.lstrip("-").isdecimal()
    unit = spacing(spots) / (1 if board.shape != "network" else 1.3 if numbered else 1.75)
    return {
        "name": board.name,
        "title": board.title,
        "seat": board.seat,
        "stood_on": board.stood_on,
        "shape": board.shape,
        "colour": board.colour,
        "plain": look_json(board.plain),
        "kinds": [
            {"name": k.name, "everywhere": k.everywhere, "text": k.text, **look_json(k.look)}
            for k in board.kinds
        ],
        "link_kinds": [
            {"name": kind.name, "text": kind.text, **look_json(kind.look)} for kind in board.link_kinds
        ],
        "spaces": [_space(board, space, spots[space.key], unit) for space in board.spaces],
        "corners": [_space(board, corner, corners[corner.key], unit) for corner in board.corners],
        "road": [[str(start), str(end)] for start, end in board.road],
        "links": [{"kind": board.link_kinds.index(link.kind), **_link(board, link)} for link in board.links],
        "edges": [_link(board, edge) for edge in board.edges],
    }


def _space(board: Board, space: Space, spot: Spot, unit: float) -> Json:
    return {
        **_place(board, space),
        "x": round(spot[0] / unit, 3),
        "y": round(spot[1] / unit, 3),
        "starts": [board.link_kinds.index(kind) for kind in space.starts],
        **look_json(space.look),
        **({"text": space.text} if space.text else {}),
    }


def _link(board: Board, link: Link) -> Json:
    ends = {"from": str(link.start), "to": str(link.end), "both_ways": link.both_ways}
    return ends if link.key is None else {**ends, **_place(board, link)}


def _place(board: Board, place: Space | Link) -> Json:
    return {
        "key": str(place.key),
        "name": place.name,
        "kinds": [board.kinds.index(kind) for kind in place.kinds],
        "facts": [_fact(fact) | ({"changes": True} if fact.changes else {}) for fact in place.facts],
        "owner": place.owner,
    }


def _map(tiles: TileMap) -> Json:
    return {
        "name": tiles.name,
        "colour": tiles.colour,
        "corners": tiles.corners,
        "terrains": [{"name": each.name, **look_json(each.look)} for each in tiles.terrains],
        "sites": [
            {
                "key": str(site.key),
                "number": site.number,
                "column": site.column,
                "row": site.row,
                "tile": site.tile and _tile(site.tile),
                "facts": [_fact(fact) for fact in site.facts],
                "named": site.named,
            }
            for site in tiles.sites
        ],
        "samples": [
            {"key": str(each.key), "caption": each.caption, "tile": _tile(each.tile), "patch": each.patch}
            for each in tiles.samples
        ],
    }


def _tile(tile: Tile) -> Json:
    return {
        "name": tile.name,
        "sides": [list(side) for side in tile.sides],
        "fields": [list(field) for field in tile.fields],
        "patches": [
            {
                "key": key_json(patch.key),
                "name": patch.name,
                "terrain": patch.terrain,
                "facts": [_fact(fact) for fact in patch.facts],
                "seat": patch.seat,
            }
            for patch in tile.patches
        ],
    }


def _piece(piece: Piece) -> Json:
    return {
        "key": str(piece.key),
        "name": piece.name,
        "kind": piece.kind,
        "seat": piece.seat,
        "place": key_json(piece.place),
        "number": piece.number,
        "several": piece.has_siblings,
        **look_json(piece.look.over(piece.kind_look)),
        **({"stack": asdict(piece.stack)} if piece.stack else {}),
        **({"heading": piece.heading, "facing": key_json(piece.facing)} if piece.heading else {}),
    }


def _panel(panel: Panel) -> Json:
    name = panel.name + (f" (players {', '.join(map(str, panel.members))})" if panel.members else "")
    spare = (Fact(s.kind, f"{s.spare} off the board", s.symbol, Look()) for s in panel.supplies if s.spare)
    return {
        "key": str(panel.key),
        "name": name[:1].upper() + name[1:],
        "role": panel.role,
        "seat": panel.seat,
        "facts": [_fact(fact) for fact in (*panel.facts, *spare)],
        "things": [
            {
                "key": str(thing.key),
                "name": thing.name,
                "facts": [_fact(fact) for fact in thing.facts],
                "text": thing.text,
                **look_json(thing.look),
            }
            for thing in panel.things
        ],
        "piles": [_pile(pile) for pile in panel.piles],
    }


def _fact(fact: Fact) -> Json:
    return {
        "name": fact.name,
        "value": fact.value,
        "symbol": fact.symbol,
        "value_look": look_json(fact.value_look),
        "seat": fact.seat,
        **({"secret": True} if fact.secret else {}),
        **({"minor": True} if fact.minor else {}),
    }


def _pile(pile: Pile) -> Json:
    placed = [card for card in pile.cards if card.depth][:_CARDS_SENT]
    loose = [card for card in pile.cards if not card.depth][:_CARDS_SENT]
    return {
        "name": pile.name,
        "size": pile.size,
        "cards": [_card(card, pile.size) for card in (*placed, *loose)],
        "hidden": pile.hidden,
        "private": pile.is_hand,
        "shuffled": pile.shuffled,
        "colour": pile.colour,
    }


def face_json(card: Card) -> Json:
    return {"goods": list(map(_fact, card.goods)), "facts": list(map(_fact, card.facts)), "text": card.text}


def _needs_room(card: Card) -> bool:
    """A small face has a symbol and one number, which it does not name. That is enough for a rank."""
    named = any(fact.changes or fact.name in ("cost", "price") for fact in card.facts)
    return bool(card.text or card.goods or named or len(card.facts) > 1)


def _card(card: Card, pile_size: int) -> Json:
    places = {pile_size: "bottom", 1: "top"}
    return {
        "key": str(card.key),
        "name": card.name,
        "title": card.title,
        "index": card.index,
        "initials": card.initials,
        "fields": [list(field) for field in card.fields],
        **({"face": face_json(card)} if _needs_room(card) else {}),
        "copies": card.copies,
        **({"depth": places.get(card.depth, f"#{card.depth}")} if card.depth else {}),
        **look_json(card.look),
    }
