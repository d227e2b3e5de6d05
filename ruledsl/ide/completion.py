"""A game's names, for completion."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache

from ruledsl.compiler.variants.merge import merge
from ruledsl.compiler.variants.parts import Key, named_parts
from ruledsl.machine.program import Program
from ruledsl.project.game import Game


@lru_cache(maxsize=1)
def _keys(game: Game) -> list[Key]:
    return [part.key for part in named_parts(merge(game.sources).parts)]


def names(game: Game) -> dict[str, str]:
    """Each of the game's names, and what it is."""
    found = dict.fromkeys(game.program.symbols, "value")
    for key in _keys(game):
        if key.kind not in ("look", "text", "scenario") and (words := key.name.split()):
            # `driver of cart` and `cart is loaded` are known by their own word.
            found[words[0] if "of" in words else words[-1]] = key.kind
    found |= _components(game.program)
    return {name: what for name, what in found.items() if name.isidentifier()}


def possessions(game: Game) -> dict[str, list[str]]:
    """The names that can follow `'s`, by the kind of thing that has them."""
    program = game.program
    found: dict[str, list[str]] = defaultdict(list)
    kinds = {kind.first + index: kind.name for kind in program.kinds for index in range(kind.count)}
    for kind in program.kinds:
        found[kind.name] += [name for fields in kind.fields for name in fields]
        found[kind.name] += ["number", *["owner"] * (kind.role == "piece")]
    found["player"] += ["next", "previous", *["team"] * bool(program.teams)]
    for each in program.variables:
        found[each.kind] += [] if each.internal else [each.name]
        found[each.kind] += ["steps_taken", "steps_left"] * (each.name == "place")
    for deck in program.decks:
        found["card"] += [name for fields in deck.fields for name in fields]
        for pile in deck.piles:
            found[kinds.get(pile.holder, "space")].append(pile.name)
    for board in program.boards:
        found["space"] += [*board.fields, *board.directions]
        found["player"] += [] if board.copies is None else [board.name]
    for key in _keys(game):
        holder, owns, name = key.name.partition("'s ")
        if key.kind == "define" and owns:
            found[holder].append(name)
    return {holder: list(dict.fromkeys(own)) for holder, own in found.items()}


def _components(program: Program) -> dict[str, str]:
    found: dict[str, str] = {kind.name: kind.role for kind in program.kinds}
    found |= {each.name: "property" for each in program.variables if not each.internal}
    for deck in program.decks:
        found |= {name: "field" for fields in deck.fields for name in fields}
        found |= {card.split()[0]: "card" for card in deck.cards} | {pile.name: "pile" for pile in deck.piles}
    for board in program.boards:
        found |= dict.fromkeys(board.fields, "field") | dict.fromkeys(board.kinds, "kind of space")
        found |= dict.fromkeys(board.directions, "direction") | {board.name: "board"}
    return found
