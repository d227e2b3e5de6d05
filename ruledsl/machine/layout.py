"""What a program says about its state and its components, for views, drawing and bots."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from attrs import Factory, frozen

from ruledsl.machine.instructions import Style

Role = Literal["player", "team", "piece", "list", "line", "link", "board", "site", "patch", "table"]
Shape = Literal["track", "loop", "network", "grid", "hexgrid"]


@frozen
class Kind:
    """Things that are alike: the players, the teams, a kind of piece or a list. Their values run on."""

    name: str
    role: Role
    first: int
    count: int
    owners: tuple[int | None, ...]
    """The seat, from 0, that owns each."""
    fields: tuple[Mapping[str, str], ...] = ()
    """For a list or for links, the fields of each, in words. Links are in the order of their board's."""
    marked: Mapping[str, tuple[int, ...]] = Factory(dict)
    """For edges, those of each kind."""

    @property
    def values(self) -> range:
        return range(self.first, self.first + self.count)


@frozen
class Variable:
    """One declared property, with a slot for each thing that has it."""

    kind: str
    """What has it: `player`, `table`, `space`, a kind of piece and so on."""
    name: str
    slot: int
    holders: tuple[int, ...]
    """For each slot, the value of the thing whose property it is."""
    labels: tuple[str, ...]
    """For each slot, its name in the designer's terms: `player 1's height`."""
    style: Style
    values: tuple[int, ...] | range
    """What it can hold, `NONE` aside. For a card, this is empty and `deck` is set."""
    optional: bool
    viewers: tuple[int, ...]
    """For each slot, the bit mask of the seats that see it."""
    shown: int | None = None
    """The first of as many slots again, each the bit mask of the seats that were shown the present value."""
    deck: int | None = None
    internal: bool = False
    """Kept by the engine for the rules' sake, such as a countdown. Not worth drawing."""
    of_cards: int | None = None
    """The deck whose cards have it, each known by its value in the first pile. Whatever `viewers` says, only
    those who see a card's pile see its slots."""

    @property
    def size(self) -> int:
        return len(self.labels)


@frozen
class Pile:
    name: str
    """The property, such as `hand`."""
    label: str
    holder: int
    viewers: int
    order: int | None = None
    """For a stack, the first of `Deck.total` slots, top first: 1 + the kind of the card that is fixed at
    that depth, or 0 where chance has yet to say. Fixed cards are in the counts too."""
    seen: int | None = None
    """For a stack, the first of `Deck.total` slots: the seats that know the card at each depth."""


@frozen
class Deck:
    """The card of kind `k` in pile `p` has the value `first + p * len(cards) + k`.

    The number of copies of it there is in slot `counts + p * len(cards) + k`.
    """

    name: str
    first: int
    cards: tuple[str, ...]
    copies: tuple[int, ...]
    fields: tuple[Mapping[str, str], ...]
    piles: tuple[Pile, ...]
    counts: int
    sizes: int
    """The first of one slot for each pile. Sizes are public."""
    total: int
    """The most cards that a pile can hold: each pile that starts full brings its own copy of the deck."""
    present: int | None = None
    """For a deck of many kinds, a bit set: bit `p * len(cards) + k` is set where the count is not 0."""
    fixed: int | None = None
    """For a deck with stacks, the first of one slot for each pile: how many cards its `order` fixes."""
    known: int | None = None
    """The first of `1 + total` slots for each seat: a length, then a sorted list, then zeros.

    The list has an entry `p * len(cards) + k` for each copy that the seat knows to be in a pile that it does
    not see, including those that it knows by their depth in a stack.
    """
    notes: frozenset[str] = frozenset()
    """The fields that are columns of a spreadsheet which no rule reads."""
    tracked: bool = False
    """Whether its moves are told with `Watching.MOVES`."""
    mingled: int | None = None
    """Where players have piles that nobody sees, a slot that is set once a card changes hands unseen by
    some seat. Until then, all know what each player's piles hold between them."""
    reads_top: bool = False
    """Whether the rules read `the top of` one of its stacks. That fails unless the top card is fixed, so a
    search must then fix the order of the cards that its seat has not seen."""
    brought_by: tuple[int, ...] = ()
    """If each copy is a kind by itself, the player in whose pile each starts, or `NONE`."""

    def card_name(self, kind: int) -> str:
        """The same for copies that are kinds by themselves."""
        name, _, copy = self.cards[kind].rpartition(" ")
        return name if self.brought_by and copy.isdigit() and name else self.cards[kind]


@frozen
class Link:
    name: str
    start: int
    end: int
    both_ways: bool = False
    one_way: bool = False


@frozen
class Board:
    """Spaces have the values `first` to `first + count - 1`: their own numbers, or symbols if named."""

    name: str
    shape: Shape
    first: int
    count: int
    directions: tuple[str, ...]
    kinds: Mapping[str, tuple[int, ...]]
    links: tuple[Link, ...]
    positions: Mapping[int, tuple[float, float]]
    """Across and down, in spaces. Grids have one for every space, other boards those that were given."""
    fields: Mapping[str, Mapping[int, str]]
    copies: int | None = None
    """For a board that each player has, the value of player 1's. Their spaces lie end to end, by seat."""
    corners: bool = False
    """Whether this is the network of corners of the grid that has the same name."""

    @property
    def spaces(self) -> range:
        return range(self.first, self.first + self.count)


CONFIDANTS = "secret followers"
"""The name of the variable that holds the seats which follow the secret procedure under way, or else 0."""


@frozen
class SecretGroup:
    """Decisions that are asked one after another, and revealed together.

    Until then each waits in the locals. Entry `i` is slots `log + 2 * i` (1 + the seat that chose, or 0)
    and the next (the choice). Entries are filled in rising order, and end up in slot `targets[i]`.
    To rewind, set every slot from `log` to the end of the state to 0, and `PC` to `entry`.
    """

    entry: int
    log: int
    targets: tuple[int, ...]
