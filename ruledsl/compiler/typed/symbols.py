"""The symbol table: everything that the rules declare. Nothing here has a slot yet."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import Factory, define, frozen

from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.types import CORNERS, WORD, Type
from ruledsl.machine import layout
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE
from ruledsl.machine.program import Parameter
from ruledsl.machine.tiles import Face
from ruledsl.syntax import ast

RESERVED = frozenset(
    ("a", "an", "another", "every", "no", "the", "earlier", "true", "false", "none", "not", "is", "and", "or")
)
BUILT_IN = frozenset(("player", "table", "game", "team", "space", "card", "number", "winner", "direction"))


class Constant(NamedTuple):
    value: int
    type: Type


@frozen
class Field:
    """Fixed data: one value for each entry of a list, kind of card or space."""

    type: Type
    values: tuple[int, ...]
    declared: ast.Node | None = None


@frozen
class Shapes:
    """Which places on a grid fit which cards or entries: those that have the same number here."""

    carrier: Type
    of_carriers: tuple[int, ...]
    of_lines: tuple[int, ...]


@define(eq=False)
class Things:
    """Players, teams, a kind of piece, a list, lines, links, or the players' copies of a board."""

    name: str
    role: layout.Role
    first: int
    count: int
    owners: tuple[int | None, ...]
    fields: dict[str, Field] = Factory(dict)
    spaces: Rows | None = None
    """For lines and the copies of a board, the spaces of each."""
    ends: tuple[tuple[int, int], ...] = ()
    """For links, the two spaces that each joins."""
    board: Board | None = None
    """The board that those spaces are on. For edges, that is the network of corners."""
    kinds: dict[str, tuple[int, ...]] = Factory(dict)
    """For edges, those that each name marks."""
    shapes: Shapes | None = None

    @cached_property
    def type(self) -> Type:
        return Type("thing", self.name)

    @property
    def owned(self) -> bool:
        return bool(self.owners) and self.owners[0] is not None

    @property
    def values(self) -> range:
        return range(self.first, self.first + self.count)


@define(eq=False)
class Property:
    """Something that changes in play, with one slot for each holder, or for each holder and list entry."""

    holder: str
    name: str
    type: Type
    node: ast.Node
    """Its name where it is declared, or else the line that calls for it."""
    holders: range
    values: tuple[int, ...] | range
    starting: tuple[int, ...]
    """One value for all its slots, or one for each."""
    viewers: tuple[int, ...]
    """For each holder, the bit mask of the seats that see it."""
    seen_by: str = "all"
    per: Things | None = None
    reset: str | None = None
    can_be_shown: bool = False
    timers: dict[str, Property] = Factory(dict)
    """For a mark that lasts, the turns or rounds that it has left."""
    internal: bool = False
    changed_by: str = ""
    """The one statement that may change it, if the rules can only read it."""
    cards: Deck | None = None
    """The deck whose cards have it. Its holders are then their values in the deck's first pile."""
    fleeting: bool = False
    """Whether it is reset when its card leaves a pile."""

    @property
    def noun(self) -> str:
        """What a line calls one of its holders: `card`, where they are each `card of spells`."""
        return self.holder.split()[0]

    @property
    def size(self) -> int:
        return len(self.holders) * (1 if self.per is None else self.per.count)


@frozen(eq=False)
class PileProperty:
    """One declared pile, of which each holder has one."""

    name: ast.Word
    deck: Deck
    first: int
    """The index in the deck of the first holder's pile."""
    holders: range
    seen_by: str
    ordered: bool


class Borne(NamedTuple):
    """How one kind of card has an ability."""

    order: int
    """Among the card's other abilities."""
    inputs: tuple[Constant, ...]


class Lasting(NamedTuple):
    """A card's modifier, or a keyword. It is in force while one of these kinds is in one of these piles."""

    name: str
    kinds: tuple[int, ...]
    piles: Sequence[int]


@define(eq=False)
class Deck:
    name: str
    node: ast.Node
    cards: list[str] = Factory(list)
    copies: list[int] = Factory(list)
    named: dict[str, range] = Factory(dict)
    """For the name of each line or row, its kinds of card."""
    fields: dict[str, Field] = Factory(dict)
    notes: frozenset[str] = frozenset()
    """The fields that are columns of a spreadsheet which no rule reads."""
    piles: list[layout.Pile] = Factory(list)
    stacks: list[int] = Factory(list)
    """For each pile, its number among the deck's stacks, or -1."""
    full: list[int] = Factory(list)
    first: int = 0
    """The value of the first kind of card in the first pile."""
    first_pile: int = 0
    total: int = 0
    """The most cards that a pile can hold."""
    remembered: bool = False
    """Whether a seat can come to know a card in a pile that it does not see."""
    reads_top: bool = False
    abilities: dict[ast.Cards | ast.Ability, dict[int, Borne]] = Factory(dict)
    """For a card's own line or a shared ability, the kinds of card that have what stands below it."""
    lasting: dict[ast.Node, Lasting] = Factory(dict)
    """The modifiers of its cards, once the defines that they bend have been checked."""

    goods: Things | None = None
    """If its piles are bundles, the list whose entries stand in for cards."""
    starts: dict[int, tuple[int, ...]] = Factory(dict)
    """For a pile that starts with some of the cards, the copies of each kind."""
    traded: set[int] = Factory(set)
    """For goods, the first pile of each bundle that the rules pay into or out of."""
    brought_by: tuple[int, ...] | None = None
    """If each copy is a kind by itself, the player in whose pile each starts, or none."""

    @property
    def individual(self) -> bool:
        return self.brought_by is not None

    def most_copies(self, kind: int) -> int:
        """A scenario can bring in one of a card that the game starts without."""
        return max(1, self.copies[kind] * max(1, len(self.full)))

    @cached_property
    def type(self) -> Type:
        return Type("card", self.name)

    @property
    def kinds(self) -> int:
        return len(self.cards)

    @property
    def card_values(self) -> range:
        return range(self.first, self.first + self.kinds * len(self.piles))

    @property
    def pile_values(self) -> range:
        return range(self.first_pile, self.first_pile + len(self.piles))


@frozen
class Rows:
    """Lists of spaces, padded with `NONE` to one width and laid end to end."""

    width: int
    cells: tuple[int, ...]
    padded: bool

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Rows:
        width = max([1, *map(len, rows)])
        cells = tuple(space for row in rows for space in (*row, *[NONE] * (width - len(row)))) or (NONE,)
        return cls(width, cells, NONE in cells)


@define(eq=False)
class Board:
    """A board for each player is one board, with their copies end to end and no step between them."""

    name: str
    shape: layout.Shape
    node: ast.Board
    key: str = ""
    """The `of` of its spaces' type: its name, or nothing if it is the game's only board."""
    first: int = 0
    count: int = 0
    numbers: range | None = None
    """The numbers that the rules give its spaces. Only one board's spaces can be those very numbers."""
    names: dict[str, int] = Factory(dict)
    """The spaces that have names. On a board for each player, they are player 1's."""
    copies: Things | None = None
    directions: list[str] = Factory(list)
    ways: tuple[int, ...] = ()
    """The values of its directions, which boards share by name."""
    opposites: list[int] = Factory(list)
    """For each direction, the index of the one that turning round gives, or -1."""
    steps: list[list[list[int]]] = Factory(list)
    """For each direction and space, where one step can lead."""
    neighbours: list[list[int]] = Factory(list)
    kinds: dict[str, tuple[int, ...]] = Factory(dict)
    links: list[layout.Link] = Factory(list)
    fields: dict[str, Field] = Factory(dict)
    positions: dict[int, tuple[float, float]] = Factory(dict)
    rims: dict[str, list[list[int]]] = Factory(dict)
    """Under `corner` and `edge`, if it has them: those round each space, clockwise."""
    grid: Board | None = None
    """For the network of corners, the grid whose corners they are."""

    @property
    def numbered(self) -> bool:
        return self.first < FIRST_SYMBOL

    @property
    def spaces(self) -> range:
        return range(self.first, self.first + self.count)

    @property
    def type(self) -> Type:
        return Type("space", self.key, low=self.first, high=self.first + self.count - 1)

    @property
    def size(self) -> int:
        """How many spaces one copy has."""
        return self.count // (1 if self.copies is None else self.copies.count)

    @cached_property
    def compass(self) -> tuple[range, tuple[int, ...] | None]:
        """The run of values that holds its directions, and their indices unless those are their places."""
        run = range(min(self.ways, default=0), max(self.ways, default=-1) + 1)
        if tuple(run) == self.ways:
            return run, None
        return run, tuple(self.ways.index(each) if each in self.ways else NONE for each in run)

    @cached_property
    def next_spaces(self) -> tuple[int, ...]:
        """For each direction and space, where one step leads, or none. At a fork, the first way."""
        return tuple([*ends, NONE][0] for direction in self.steps for ends in direction)

    @cached_property
    def has_forks(self) -> bool:
        return any(len(ends) > 1 for direction in self.steps for ends in direction)

    @cached_property
    def neighbour_rows(self) -> Rows:
        return Rows.of(self.neighbours)

    def exits(self, link: str) -> list[list[int]]:
        """For each space, where the links of this name lead."""
        found: list[list[int]] = [[] for _ in self.spaces]
        for each in (each for each in self.links if each.name == link):
            found[each.start - self.first].append(each.end)
            if each.both_ways:
                found[each.end - self.first].append(each.start)
        return [sorted(set(ends)) for ends in found]


@define(eq=False)
class TileMap:
    """A map that grows. `lay` keeps these properties:

    - A site's `tile`, `facing`, `column` and `row`; its tile's `first patch`; its `sites beside`, by step.
    - The table's `sites opened`.
    - A patch's `site`; its `region head`, the region's first patch; and the `next in region`, in a ring.
      A head also has the region's `open ends`.
    """

    name: str
    node: ast.Map
    deck: Deck
    pile: int
    sites: Things
    patches: Things
    ways: tuple[int, ...]
    steps: dict[str, tuple[int, int]]
    """To each neighbour of a site: across its sides, and then any corners."""
    faces: tuple[Face, ...]
    firsts: tuple[int, ...]
    """For each kind of card, the index of its first patch. Then the number of patches."""

    @property
    def sides(self) -> int:
        return len(self.ways)

    @cached_property
    def most_patches(self) -> int:
        return max(len(face.patches) for face in self.faces)

    @cached_property
    def ports(self) -> Rows:
        """For each edge, which is a side of a kind of tile, its patches."""
        return Rows.of([side for face in self.faces for side in face.sides])

    @cached_property
    def edge_codes(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """For each edge, a number for its terrains in order, and that of an edge which matches it."""
        edges = [tuple(face.terrains[patch] for patch in side) for face in self.faces for side in face.sides]
        codes = {edge: code for code, edge in enumerate(edges)}
        return tuple(codes[edge] for edge in edges), tuple(codes.get(edge[::-1], -1) for edge in edges)

    @cached_property
    def places_on_tile(self) -> tuple[int, ...]:
        """For each patch, how many of its tile's come before it."""
        sizes = zip((len(face.patches) for face in self.faces), self.deck.copies, strict=True)
        return tuple(place for size, copies in sizes for place in [*range(size)] * copies)


class DefineKey(NamedTuple):
    form: type
    """The class of its term."""
    subject: str
    name: str

    @classmethod
    def of(cls, term: ast.Term) -> DefineKey:
        return cls(type(term), "" if isinstance(term, ast.ValueTerm) else term.subject.text, term.name.text)


@define
class World:
    players: int
    most_players: int
    symbols: list[str] = Factory(list)
    declared: dict[str, ast.Word] = Factory(dict)
    """Names that stand alone, and so must all differ."""
    mentioned: dict[str, ast.Word] = Factory(dict)
    """Where each word that needs no declaration first stands, such as a face of a die."""
    constants: dict[str, Constant] = Factory(dict)
    parameters: list[Parameter] = Factory(list)
    things: dict[str, Things] = Factory(dict)
    dice: dict[str, tuple[int, ...]] = Factory(dict)
    decks: dict[str, Deck] = Factory(dict)
    boards: dict[str, Board] = Factory(dict)
    """By their `key`."""
    short_names: dict[int, str] = Factory(dict)
    """What a space or a line is called on its own board, where its full name also says which board."""
    map: TileMap | None = None
    teams: list[int] = Factory(list)
    properties: dict[tuple[str, str], Property] = Factory(dict)
    piles: dict[tuple[str, str], PileProperty] = Factory(dict)
    defines: dict[DefineKey, ast.Define] = Factory(dict)
    words: dict[str, int] = Factory(dict)
    printed: dict[str, str] = Factory(dict)
    """For a name that comes from a spreadsheet, how it is written there."""
    rows_by_title: dict[str, str] = Factory(dict)
    """The other way round, in any letter case, for cells that name a row."""
    options: dict[str, int] = Factory(dict)
    least_slots: int = 0
    """A lower bound on the size of the state."""
    _pile_owners: dict[Deck, tuple[int, ...]] = Factory(dict)

    @property
    def everyone(self) -> int:
        return (1 << self.players) - 1

    @property
    def card_decks(self) -> dict[str, Deck]:
        """Those that the designer declared."""
        return {name: deck for name, deck in self.decks.items() if deck.goods is None}

    @property
    def declared_boards(self) -> list[Board]:
        """All but the network of corners."""
        return [board for board in self.boards.values() if board.key != CORNERS]

    @property
    def numbered(self) -> Board | None:
        """The board whose spaces are numbers."""
        return next((board for board in self.boards.values() if board.numbered), None)

    def board_named(self, name: str) -> Board | None:
        return next((board for board in self.declared_boards if board.name == name), None)

    def board_with(self, kind: str) -> Board | None:
        """The board that has this kind of space."""
        return next((board for board in self.boards.values() if kind in board.kinds), None)

    def claim(self, name: ast.Word) -> str:
        word = name.text
        refuse_reserved(name)
        if word in BUILT_IN:
            raise Mistake(name, f"'{word}' already means something in every game", "Choose another name.")
        if self.declared.setdefault(word, name) is not name:
            first = (self.declared[word].span, "it is first used here")
            raise Mistake(name, f"the name '{word}' is used for two things", "Rename one of them.", first)
        return word

    def declaration(self, word: str) -> ast.Word | None:
        return self.declared.get(word) or self.mentioned.get(word)

    def add_symbols(self, names: Iterable[str]) -> int:
        first = FIRST_SYMBOL + len(self.symbols)
        self.symbols += names
        return first

    def word(self, text: str) -> Constant:
        """A word that means only itself, such as a face of a die."""
        if text not in self.words:
            self.words[text] = self.add_symbols([text])
        return Constant(self.words[text], WORD)

    def name(self, value: int) -> str:
        return self.symbols[value - FIRST_SYMBOL] if value >= FIRST_SYMBOL else str(value)

    def add_things(
        self, name: str, role: layout.Role, names: Sequence[str], owners: Sequence[int | None] = ()
    ) -> Things:
        things = Things(name, role, self.add_symbols(names), len(names), tuple(owners or [None] * len(names)))
        self.things[name] = things
        return things

    def option(self, name: str) -> int:
        if name not in self.options:
            self.options[name] = self.add_symbols([name])
        return self.options[name]

    def define(self, form: type, subject: str, name: str) -> ast.Define | None:
        return self.defines.get(DefineKey(form, subject, name))

    def pile_owners(self, deck: Deck) -> tuple[int, ...]:
        """For each pile, the player who has it or owns the piece that has it, or none."""
        if deck not in self._pile_owners:
            owners = {
                value: self.things["player"].first + seat
                for things in self.things.values()
                for value, seat in zip(things.values, things.owners, strict=True)
                if seat is not None
            }
            self._pile_owners[deck] = tuple(owners.get(pile.holder, NONE) for pile in deck.piles)
        return self._pile_owners[deck]

    def holder_label(self, holder: str, value: int) -> str:
        """What goes before a property's name."""
        name = self.name(value)
        return "" if holder == "table" else f"space {name}'s " if value < FIRST_SYMBOL else f"{name}'s "


def refuse_reserved(name: ast.Token) -> None:
    if name.text in RESERVED:
        raise Mistake(
            name, f"'{name.text}' is a word of the language, and cannot be a name", "Choose another."
        )
