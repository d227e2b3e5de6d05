"""Everything that the rules declare, as the compiler holds it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from attrs import Factory, define, frozen

from ruledsl import limits
from ruledsl.compiler.emitter import state_too_large
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import WORD, Type, Value, constant
from ruledsl.machine import layout
from ruledsl.machine.instructions import FIRST_SYMBOL, HEADER_SLOTS, NONE, Load
from ruledsl.machine.program import Parameter, Site
from ruledsl.syntax.tree import Node

RESERVED = frozenset(
    ("a", "an", "another", "every", "no", "the", "earlier", "true", "false", "none", "not", "is", "and", "or")
)
_BUILT_IN = frozenset(("player", "table", "game", "team", "space", "card", "number", "winner", "direction"))


_UNPLACED = Load(0)


@frozen
class Field:
    """Fixed data: one value for each entry of a list, kind of card or space."""

    type: Type
    values: tuple[int, ...]


@define
class Things:
    """Players, teams, a kind of piece, a list or the lines of a grid."""

    name: str
    role: layout.Role
    first: int
    count: int
    owners: tuple[int | None, ...]
    fields: dict[str, Field] = Factory(dict)
    spaces: tuple[tuple[int, ...], ...] = ()
    """For lines, the spaces of each."""

    @property
    def type(self) -> Type:
        return Type("thing", self.name)

    @property
    def values(self) -> range:
        return range(self.first, self.first + self.count)


@define(eq=False)
class Property:
    """Something that changes in play, with one slot for each holder, or for each holder and list entry."""

    holder: str
    name: str
    type: Type
    array: Load
    holders: range
    values: tuple[int, ...] | range
    starting: tuple[int, ...]
    viewers: tuple[int, ...]
    seen_by: str = "all"
    per: Things | None = None
    reset: str | None = None
    shown: Load | None = None
    timers: dict[str, Property] = Factory(dict)
    """For a mark that lasts, the turns or rounds that it has left."""
    internal: bool = False


@frozen
class PileProperty:
    deck: Deck
    first: int
    """The index in the deck of the first holder's pile."""
    holders: range
    seen_by: str
    ordered: bool


@define(eq=False)
class Deck:
    name: str
    node: Node
    cards: list[str] = Factory(list)
    copies: list[int] = Factory(list)
    fields: dict[str, Field] = Factory(dict)
    piles: list[layout.Pile] = Factory(list)
    stacks: list[int] = Factory(list)
    """For each pile, its number among the deck's stacks, or -1."""
    full: list[int] = Factory(list)
    first: int = 0
    first_pile: int = 0
    counts: Load = _UNPLACED
    sizes: Load = _UNPLACED
    present: Load | None = None
    fixed: Load | None = None
    order: Load | None = None
    seen: Load | None = None
    known: Load | None = None
    total: int = 0
    """The most cards that a pile can hold."""
    reads_top: bool = False

    @property
    def type(self) -> Type:
        return Type("card", self.name)

    @property
    def kinds(self) -> int:
        return len(self.cards)


@define
class Board:
    name: str
    shape: layout.Shape
    node: Node
    first: int = 0
    count: int = 0
    directions: list[str] = Factory(list)
    first_direction: int = 0
    opposites: list[int] = Factory(list)
    """For each direction, the index of the one that turning round gives, or -1."""
    steps: list[list[list[int]]] = Factory(list)
    """For each direction and space, where one step can lead."""
    neighbours: list[list[int]] = Factory(list)
    kinds: dict[str, tuple[int, ...]] = Factory(dict)
    links: list[layout.Link] = Factory(list)
    fields: dict[str, Field] = Factory(dict)
    positions: dict[int, tuple[float, float]] = Factory(dict)
    distances: list[int] = Factory(list)
    """For each pair of spaces, once a rule has asked."""

    @property
    def numbered(self) -> bool:
        return self.first < FIRST_SYMBOL

    @property
    def spaces(self) -> range:
        return range(self.first, self.first + self.count)

    @property
    def type(self) -> Type:
        return Type("space", low=self.first, high=self.first + self.count - 1)

    def next_spaces(self) -> list[int]:
        """For each direction and space, where one step leads, or none. Only for a board without forks."""
        return [[*ends, NONE][0] for direction in self.steps for ends in direction]

    def exits(self, link: str) -> list[list[int]]:
        """For each space, where the links of this name lead."""
        found: list[list[int]] = [[] for _ in self.spaces]
        for each in (each for each in self.links if each.name == link):
            found[each.start - self.first].append(each.end)
            if each.both_ways:
                found[each.end - self.first].append(each.start)
        return [sorted(set(ends)) for ends in found]


@define
class World:
    players: int
    most_players: int
    initial: list[int] = Factory(lambda: [0] * HEADER_SLOTS)
    symbols: list[str] = Factory(list)
    declared: dict[str, Node] = Factory(dict)
    """Names that stand alone, and so must all differ."""
    constants: dict[str, Value] = Factory(dict)
    parameters: list[Parameter] = Factory(list)
    things: dict[str, Things] = Factory(dict)
    dice: dict[str, tuple[int, ...]] = Factory(dict)
    decks: dict[str, Deck] = Factory(dict)
    board: Board | None = None
    teams: list[int] = Factory(list)
    properties: dict[tuple[str, str], Property] = Factory(dict)
    piles: dict[tuple[str, str], PileProperty] = Factory(dict)
    defines: dict[tuple[str, str, str], Node] = Factory(dict)
    """By the kind of term, its subject or "", and its name."""
    words: dict[str, int] = Factory(dict)

    @property
    def everyone(self) -> int:
        return (1 << self.players) - 1

    def claim(self, name: Node) -> str:
        word = name.word
        refuse_reserved(name)
        if word in _BUILT_IN:
            raise Mistake(name, f"'{word}' already means something in every game", "Choose another name.")
        if self.declared.setdefault(word, name) is not name:
            first = (self.declared[word].span, "it is first used here")
            raise Mistake(name, f"the name '{word}' is used for two things", "Rename one of them.", first)
        return word

    def add_symbols(self, names: Iterable[str]) -> int:
        first = FIRST_SYMBOL + len(self.symbols)
        self.symbols += names
        return first

    def word(self, text: str) -> Value:
        """A word that means only itself, such as a face of a die."""
        if text not in self.words:
            self.words[text] = self.add_symbols([text])
        return constant(self.words[text], WORD)

    def name(self, value: int) -> str:
        return self.symbols[value - FIRST_SYMBOL] if value >= FIRST_SYMBOL else str(value)

    def add_things(
        self, name: str, role: layout.Role, names: Sequence[str], owners: Sequence[int | None] = ()
    ) -> Things:
        things = Things(name, role, self.add_symbols(names), len(names), tuple(owners or [None] * len(names)))
        self.things[name] = things
        return things

    def reserve(self, size: int, site: Site) -> Load:
        """Slots of the state that start at 0."""
        if len(self.initial) + size > limits.STATE_SLOTS:
            raise state_too_large(site)
        self.initial += [0] * size
        return Load(len(self.initial) - size, size)


def refuse_reserved(name: Node) -> None:
    if name.word in RESERVED:
        raise Mistake(
            name, f"'{name.word}' is a word of the language, and cannot be a name", "Choose another."
        )
