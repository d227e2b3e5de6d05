"""A scene: all that is to be shown of a position, as plain data.

`builder.py` decides what goes into a scene. The terminal, the report and the sandbox only render one: they
choose sizes, abbreviations and arrangement, and never read the program or the view.

Whatever can be chosen has a `key`, which is its value in the machine. Keys are unique across a scene, so a
piece can name its place without naming a board. Seats are numbered from 1, and names are ready to show.
"""

from __future__ import annotations

from attrs import frozen

from ruledsl.drawing.layout import Layout
from ruledsl.machine.layout import Role, Shape
from ruledsl.play.view import Score, Viewer


@frozen
class Look:
    colour: str | None = None
    symbol: str | None = None

    def over(self, fallback: Look) -> Look:
        """This look, with whatever it lacks taken from `fallback`."""
        return Look(
            fallback.colour if self.colour is None else self.colour,
            fallback.symbol if self.symbol is None else self.symbol,
        )


@frozen
class Fact:
    """A property or a field, with its value."""

    name: str
    value: str
    """Empty for a mark, whose name says it all."""
    symbol: str | None
    value_look: Look
    seat: int | None = None
    """The seat that the value is, or belongs to."""
    secret: bool = False
    """Whether another player knows the value, and the viewer does not."""
    changes: bool = True
    """False for a field, which the rules fix."""
    minor: bool = False
    """Whether it is to be left out where room is short, as on the face of a space."""


@frozen
class Card:
    key: int
    name: str
    title: str
    """The name without `index`."""
    index: str | None
    """Its first number, for the corner."""
    initials: str
    fields: tuple[tuple[str, str], ...]
    """All of them, by name."""
    look: Look
    goods: tuple[Fact, ...] = ()
    """The numbers in fields that are named after a list's entries, such as a cost in several colours."""
    facts: tuple[Fact, ...] = ()
    """Its properties, and then the other fields that the rules read and the name does not give."""
    text: str = ""
    copies: int = 1
    depth: int | None = None
    """Its place in a stack, from 1 at the top, if the viewer knows that."""


@frozen
class Pile:
    name: str
    """What it is called within its panel: `hand`."""
    label: str
    """What it is called on its own: `player 1's hand`."""
    size: int
    cards: tuple[Card, ...]
    hidden: int
    """How many of its cards the viewer does not know."""
    is_hand: bool
    """Whether exactly one player sees it."""
    colour: str | None
    is_common: bool = False
    """Whether it is no player's, as a market is."""
    shuffled: bool = False
    """Whether it is a stack, some of whose `cards` are at no known depth."""


@frozen
class SpaceKind:
    name: str
    look: Look
    everywhere: bool
    """Whether every space has this kind, so that it tells no space from another."""
    text: str = ""


@frozen
class LinkKind:
    name: str
    look: Look
    text: str = ""


@frozen
class Link:
    kind: LinkKind
    start: int
    end: int
    both_ways: bool
    one_way: bool
    key: int | None = None
    """None unless it is a thing, as every edge is. Only a thing has what follows."""
    name: str = ""
    kinds: tuple[SpaceKind, ...] = ()
    facts: tuple[Fact, ...] = ()
    owner: int | None = None


@frozen
class Space:
    key: int
    name: str
    look: Look
    kinds: tuple[SpaceKind, ...]
    starts: tuple[LinkKind, ...]
    """The kinds of link that lead away from here, other than a network's roads."""
    facts: tuple[Fact, ...] = ()
    """Those that change in play come first."""
    piles: tuple[Pile, ...] = ()
    owner: int | None = None
    """The seat whose marker is drawn on it."""
    text: str = ""


@frozen
class Board:
    name: str
    seat: int | None
    """Whose it is, if each player has one."""
    shape: Shape
    layout: Layout
    colour: str | None
    plain: Look
    """The look of a space that has no other."""
    kinds: tuple[SpaceKind, ...]
    link_kinds: tuple[LinkKind, ...]
    spaces: tuple[Space, ...]
    links: tuple[Link, ...]
    road: tuple[tuple[int, int], ...]
    """The pairs of spaces that pieces pass between on a track or a loop."""
    stood_on: bool
    """Whether any kind of piece has its place on these spaces."""
    claimable: bool
    """Whether its spaces can have an `owner`."""
    corners: tuple[Space, ...] = ()
    edges: tuple[Link, ...] = ()
    """These join corners. Their kinds and those of corners are among the board's."""

    @property
    def title(self) -> str:
        return self.name if self.seat is None else f"player {self.seat}'s {self.name}"


@frozen
class Stack:
    """A number that is drawn as the height of a piece."""

    name: str
    value: int
    most: int


@frozen
class Piece:
    key: int
    name: str
    kind: str
    seat: int | None
    place: int | None
    """The key of the space or piece that it is on. None if it is off the board, or its place is secret."""
    number: int | None
    """None if it needs no number: it is the only one of its kind, or `alike`."""
    alike: bool
    """Whether it is interchangeable with its owner's other pieces of this kind."""
    has_siblings: bool
    """Whether its owner has others of this kind."""
    look: Look
    kind_look: Look
    stack: Stack | None = None
    heading: str | None = None
    facing: int | None = None
    """On a track, the next space in the direction of its heading."""


@frozen
class Thing:
    """A piece or a list's entry, as a line in a panel."""

    key: int
    name: str
    kind: str
    look: Look
    facts: tuple[Fact, ...]
    text: str = ""


@frozen
class Supply:
    """An owner's pieces of one kind that are all alike."""

    kind: str
    sample: int
    """The key of one of them."""
    spare: int
    """How many are off the board."""
    symbol: str | None


@frozen
class Panel:
    """What a player, a team or the table holds."""

    key: int
    name: str
    role: Role
    seat: int | None
    members: tuple[int, ...]
    """For a team, its seats."""
    look: Look
    facts: tuple[Fact, ...]
    things: tuple[Thing, ...]
    supplies: tuple[Supply, ...]
    piles: tuple[Pile, ...]


@frozen
class Terrain:
    name: str
    look: Look


@frozen
class Patch:
    key: int | None
    """None on a tile that is not laid."""
    name: str
    terrain: int
    """An index into the map's terrains."""
    facts: tuple[Fact, ...]
    seat: int | None
    """The seat whose marker is drawn on it."""


@frozen
class Tile:
    name: str
    patches: tuple[Patch, ...]
    sides: tuple[tuple[int, ...], ...]
    """As it is turned: for each side, clockwise from the north or northeast, the indices of its patches."""
    fields: tuple[tuple[str, str], ...]


@frozen
class Site:
    key: int
    number: int
    column: int
    row: int
    tile: Tile | None
    facts: tuple[Fact, ...]
    offered: bool
    named: bool
    """Whether one of the table's properties names it."""


@frozen
class Sample:
    """A tile that is drawn beside the map: one in hand, a way to turn it, or one of its patches."""

    key: int
    caption: str
    tile: Tile
    patch: int | None = None


@frozen
class TileMap:
    name: str
    colour: str | None
    corners: int
    terrains: tuple[Terrain, ...]
    """The commonest first."""
    sites: tuple[Site, ...]
    samples: tuple[Sample, ...]


@frozen
class Scene:
    viewer: Viewer
    boards: tuple[Board, ...]
    pieces: tuple[Piece, ...]
    panels: tuple[Panel, ...]
    """One for each player, then each team, then the table."""
    map: TileMap | None = None
    goal: str = ""
    scores: tuple[Score, ...] = ()
