"""A position as plain data for a page to draw: the board, its pieces, and each holder's values and cards.

It reads only a view, so it holds nothing that the viewer may not know. Whatever can be chosen has a `key`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import lru_cache
from typing import Any

from ruledsl.drawing.layout import positions, road, spacing
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, Style
from ruledsl.machine.layout import Board, Deck, Kind, Variable
from ruledsl.machine.program import Program
from ruledsl.play.view import View

Json = dict[str, Any]

STATUS = {"elimination": "out", "turns to miss": "misses a turn", "extra turns": "has an extra turn"}
"""Of what the engine keeps for the rules, the part that players want to know."""
_CARDS_DRAWN = 60
"""Different cards shown of one pile. Its size is always given."""
_TALLEST_STACK = 12
_ENTRIES_DRAWN = 40
"""Of a longer list, only the entries that hold something or can be chosen are shown."""
_LONGEST_INITIAL = 3


def scene(program: Program, view: View) -> Json:
    drawn = _Scene(program, view)
    board = program.board
    return {"board": board and drawn.board(board), "pieces": drawn.pieces(), "panels": drawn.panels()}


def key_of(program: Program, value: int, style: Style) -> str | None:
    """The key of what a value stands for. A plain number stands for nothing, even on a numbered board."""
    is_space = style.kind == "space" and program.board is not None and value in program.board.spaces
    return str(value) if is_space or (value >= FIRST_SYMBOL and style.kind != "set") else None


def look(program: Program, *names: str) -> Json:
    """A colour and a symbol, each from the first of the names that has one."""
    looks = [program.looks.get(name, {}) for name in names]
    return {part: next((each[part] for each in looks if part in each), None) for part in ("colour", "symbol")}


def spoken(name: str) -> str:
    return name.replace("_", " ")


@lru_cache(maxsize=16)
def _initials(cards: tuple[str, ...]) -> list[str]:
    """For faces with no symbol or number: the starts of the first two words that tell the cards apart."""
    names = [spoken(card).split() or [card] for card in cards]
    shared = set(names[0]).intersection(*names)
    names = [([word for word in name if word not in shared] or name)[:2] for name in names]
    starts = Counter(
        (place, word[:size])
        for place, word in {each for name in names for each in enumerate(name)}
        for size in range(1, min(len(word), _LONGEST_INITIAL) + 1)
    )

    def start(place: int, word: str) -> str:
        sizes = (size for size in range(1, _LONGEST_INITIAL) if starts[place, word[:size]] == 1)
        return word[: next(sizes, _LONGEST_INITIAL)].capitalize()

    return ["".join(start(*each) for each in enumerate(name)) for name in names]


class _Scene:
    def __init__(self, program: Program, view: View) -> None:
        self.program, self.view = program, view
        self.seats = {
            kind.first + index: seat + 1
            for kind in program.kinds
            for index, seat in enumerate(kind.owners)
            if seat is not None
        }
        self.held: dict[tuple[bool, int], list[tuple[Variable, str]]] = defaultdict(list)
        """By whether the holder is a space, and its value."""
        self.unseen: set[str] = set()
        """The labels of what no player sees, which is mostly the rules' own bookkeeping."""
        for variable in program.variables:
            for holder, label, viewers in zip(
                variable.holders, variable.labels, variable.viewers, strict=True
            ):
                self.held[variable.kind == "space", holder].append((variable, label))
                if not viewers:
                    self.unseen.add(label)
        self.placed = {
            each.kind for each in program.variables if each.name == "place" and each.kind != "space"
        }

    # --- The board ----------------------------------------------------------------------------------

    def board(self, board: Board) -> Json:
        spots = positions(self.program)
        # Networks get room between the spaces for their links, and for names, which go underneath.
        room = 1 if board.shape != "network" else 1.3 if board.first < FIRST_SYMBOL else 1.75
        unit = spacing(spots) / room
        links = list(dict.fromkeys(link.name for link in board.links))
        kinds = {name: set(spaces) for name, spaces in board.kinds.items() if name not in links and spaces}
        # A network's links are its roads. Elsewhere a link is something about the space where it starts.
        starts = {
            (link.name, link.start) for link in board.links if board.shape != "network" and not link.both_ways
        }
        return {
            "name": spoken(board.name),
            "shape": board.shape,
            "colour": look(self.program, board.name)["colour"],
            "plain": look(self.program, "space"),
            "kinds": [
                {"name": spoken(name), "everywhere": len(spaces) == board.count, **look(self.program, name)}
                for name, spaces in kinds.items()
            ],
            "link_kinds": [{"name": spoken(name), **look(self.program, name)} for name in links],
            "spaces": [
                {
                    "key": str(space),
                    "name": spoken(self.program.name(space)),
                    "x": round(spots[space][0] / unit, 3),
                    "y": round(spots[space][1] / unit, 3),
                    "starts": [index for index, name in enumerate(links) if (name, space) in starts],
                    "kinds": [index for index, spaces in enumerate(kinds.values()) if space in spaces],
                    "facts": self._space_facts(board, space),
                    **look(self.program, self.program.name(space)),
                }
                for space in board.spaces
            ],
            "road": [
                [str(start), str(end)] for start, end in road(board) if self.placed or board.shape == "loop"
            ],
            "links": [
                {
                    "kind": links.index(link.name),
                    "from": str(link.start),
                    "to": str(link.end),
                    "both_ways": link.both_ways,
                }
                for link in board.links
            ],
        }

    def _space_facts(self, board: Board, space: int) -> list[Json]:
        """What changes in play comes first."""
        held = sorted(self.held[True, space], key=lambda each: each[1] in self.unseen)
        facts = [fact for each in held if (fact := self._fact(*each))]
        for deck in self.program.decks:
            piles = (pile for pile in deck.piles if pile.holder == space)
            facts += [self._worded(pile.name, str(self.view.piles[pile.label].size)) for pile in piles]
        fields = (self._worded(name, of[space]) for name, of in board.fields.items() if space in of)
        return [*({**fact, "changes": True} for fact in facts), *fields]

    # --- Pieces -------------------------------------------------------------------------------------

    def pieces(self) -> list[Json]:
        kinds = (kind for kind in self.program.kinds if kind.name in self.placed)
        return [self._piece(kind, index) for kind in kinds for index in range(kind.count)]

    def _piece(self, kind: Kind, index: int) -> Json:
        thing = kind.first + index
        own = {
            variable.name: (variable, self.view.raw.values[label])
            for variable, label in self.held[False, thing]
        }
        place, name = own["place"][1], self.program.name(thing)
        piece = {
            "key": str(thing),
            "name": spoken(name),
            "kind": spoken(kind.name),
            "seat": self.seats.get(thing),
            "place": None if place is None or place == NONE else str(place),
            "number": index + 1 if kind.count > 1 and not self._alike(kind) else None,
            "several": kind.owners[index] is not None and kind.owners.count(kind.owners[index]) > 1,
            **look(self.program, name, kind.name),
        }
        stack, height = own.get(self.program.looks.get(kind.name, {}).get("stack", ""), (None, None))
        if stack is not None and height is not None and height != NONE:
            most = min(_TALLEST_STACK, stack.values[-1])
            piece["stack"] = {"name": spoken(stack.name), "value": height, "most": most}
        if (heading := own.get("heading", (None, None))[1]) is not None and heading != NONE:
            piece["heading"] = self.program.name(heading)
            piece["facing"] = self._facing(place, piece["heading"]) if piece["seat"] else None
        return piece

    def _facing(self, place: int | None, heading: str) -> str | None:
        """On a track, the next space that way."""
        board = self.program.board
        if board is None or board.shape != "track" or place is None or place not in board.spaces:
            return None
        return str(place + (1 if heading == board.directions[0] else -1))

    def _alike(self, kind: Kind) -> bool:
        """Pieces with nothing but a place, several to an owner, are alike unless one must be chosen."""
        own = [each for each in self.program.variables if each.kind == kind.name and not each.internal]
        many = kind.role == "piece" and len(own) == 1 and kind.count > len(set(kind.owners))
        return many and not any(0 <= option.value - kind.first < kind.count for option in self.view.options)

    # --- Panels -------------------------------------------------------------------------------------

    def panels(self) -> list[Json]:
        """One for each player and team, then one for the table. What a player owns is in their panel."""
        kinds = self.program.kinds
        panels = [
            self._panel(kind.first + index, self._heading(kind, index), role)
            for role in ("player", "team")
            for kind in kinds
            if kind.role == role
            for index in range(kind.count)
        ]
        table = next(kind for kind in kinds if kind.role == "table")
        panels.append(self._panel(table.first, "Table", "table"))
        for kind in (kind for kind in kinds if kind.role in ("piece", "list")):
            for seat in dict.fromkeys(kind.owners):
                own = [kind.first + index for index, owner in enumerate(kind.owners) if owner == seat]
                self._add_things(panels[-1 if seat is None else seat], kind, own)
        return [
            panel for panel in panels if panel["seat"] or panel["facts"] or panel["things"] or panel["piles"]
        ]

    def _heading(self, kind: Kind, index: int) -> str:
        name = spoken(self.program.name(kind.first + index))
        if kind.role == "team":
            seats = (
                seat + 1 for seat in range(self.program.players) if self.program.teams[index] >> seat & 1
            )
            name += f" (players {', '.join(map(str, seats))})"
        return name[:1].upper() + name[1:]

    def _panel(self, holder: int, name: str, role: str) -> Json:
        return {
            "key": str(holder),
            "name": name,
            "role": role,
            "seat": self.seats.get(holder),
            "facts": self._facts(holder),
            "things": [],
            "piles": self._piles(holder),
        }

    def _add_things(self, panel: Json, kind: Kind, things: list[int]) -> None:
        if kind.name in self.placed and self._alike(kind):
            places = Counter(self.view.raw.values[self.held[False, thing][0][1]] for thing in things)
            if places[NONE]:
                panel["facts"].append(self._worded(kind.name, f"{places[NONE]} off the board"))
            return
        whole = kind.role == "list" and kind.count <= _ENTRIES_DRAWN and self._is_in_play(kind)
        # Bare names would only repeat the buttons.
        offered = {option.value for option in self.view.options} if any(kind.fields) else set()
        for thing in things:
            name, facts = self.program.name(thing), self._facts(thing)
            panel["piles"] += self._piles(thing, whose=True)
            if facts or whole or thing in offered:
                fields = kind.fields[thing - kind.first] if kind.fields else {}
                facts += [self._worded(*field) for field in fields.items()]
                looks = look(self.program, name, kind.name)
                panel["things"].append({"key": str(thing), "name": spoken(name), "facts": facts, **looks})

    def _is_in_play(self, kind: Kind) -> bool:
        """Whether a list's entries have something that changes in sight of the players."""
        own = (each for each in self.program.variables if each.kind == kind.name and not each.internal)
        return any(any(each.viewers) for each in own)

    def _facts(self, holder: int) -> list[Json]:
        return [fact for each in self.held[False, holder] if (fact := self._fact(*each))]

    def _fact(self, variable: Variable, label: str) -> Json | None:
        """None for what is not worth a word: a mark that is off, or what is none or seen by nobody."""
        name, value = label.rpartition("'s ")[2], self.view.raw.values[label]
        if variable.internal:
            return self._worded(STATUS[variable.name], "") if value and variable.name in STATUS else None
        if value is None:
            return None if label in self.unseen else {**self._worded(name, "?"), "secret": True}
        if variable.style.kind == "truth":
            return self._worded(name, "") if value else None
        if value == NONE:
            return (
                self._worded("off the board", "") if variable.name == "place" and self.program.board else None
            )
        fact = self._worded("on" if variable.name == "place" else name, self.program.name(value))
        return {**fact, "seat": self.seats.get(value)}

    def _worded(self, name: str, value: str) -> Json:
        return {
            "name": spoken(name),
            "value": spoken(value),
            "symbol": look(self.program, name)["symbol"],
            "value_look": look(self.program, value),
        }

    # --- Cards --------------------------------------------------------------------------------------

    def _piles(self, holder: int, *, whose: bool = False) -> list[Json]:
        return [
            self._pile(deck, index, pile.label if whose else pile.name)
            for deck in self.program.decks
            for index, pile in enumerate(deck.piles)
            if pile.holder == holder
        ]

    def _pile(self, deck: Deck, index: int, name: str) -> Json:
        seen = self.view.piles[deck.piles[index].label]
        placed = [(card, depth) for depth, card in enumerate(seen.order, 1) if card is not None]
        loose = Counter(seen.cards) - Counter(card for card, _ in placed)
        places = {seen.size: "bottom", 1: "top"}
        cards = [
            {**self._card(deck, index, card), "copies": 1, "depth": places.get(depth, f"#{depth}")}
            for card, depth in placed[:_CARDS_DRAWN]
        ]
        cards += [
            {**self._card(deck, index, card), "copies": copies}
            for card, copies in list(loose.items())[:_CARDS_DRAWN]
        ]
        return {
            "name": spoken(name),
            "size": seen.size,
            "cards": cards,
            "hidden": seen.size - max(len(seen.cards), len(placed)),
            "colour": look(self.program, deck.name)["colour"],
        }

    def _card(self, deck: Deck, pile: int, card: str) -> Json:
        kind = deck.cards.index(card)
        fields = {name: value for name, value in deck.fields[kind].items() if name != "name"}
        numbers = [value for value in fields.values() if value.lstrip("-").isdecimal()]
        index = numbers[0] if numbers else None
        return {
            "index": index,
            "initials": _initials(deck.cards)[kind],
            "title": " ".join(word for word in spoken(card).split() if word != index),
            "key": str(deck.first + pile * len(deck.cards) + kind),
            "name": spoken(card),
            "fields": [[spoken(name), spoken(value)] for name, value in fields.items()],
            **look(self.program, card, *card.split(), *deck.fields[kind].values(), deck.name),
        }
