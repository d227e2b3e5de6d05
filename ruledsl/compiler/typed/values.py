"""Typed values and groups: the small core to which the checker reduces all the ways of saying things."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

from attrs import define, field, fields

from ruledsl.compiler.typed.symbols import Deck, PileProperty, Property
from ruledsl.compiler.typed.types import Type
from ruledsl.machine.instructions import Operator
from ruledsl.machine.program import FaultKind
from ruledsl.syntax import ast
from ruledsl.syntax.ast.deferred import tree_node

ASIDE = {"aside": True}
"""Marks a field that `children` passes over: data, or a second view of what another field holds."""


@define(eq=False, repr=False)
class Local:
    """A name that a line gave, an input, or the member of a group."""

    name: str
    type: Type
    node: ast.Node
    mutable: bool = False
    """Whether some line may change it, so that it needs a slot of its own."""
    alias: Typed | None = None
    """What it stands for, if it is only another name for that: a constant, a mover, the mover's space."""
    used: bool = False


@tree_node
class Checked:
    """A piece of the checked tree that is not a statement."""


@tree_node
class Typed(Checked):
    type: Type
    node: ast.Node = field(metadata=ASIDE)
    """Where it was written."""


# --- Values -------------------------------------------------------------------------------------------


@tree_node
class Const(Typed):
    value: int


@tree_node
class Variable(Typed):
    local: Local


@tree_node
class Header(Typed):
    """A slot of the state's header: the seat whose turn it is, or the winners."""

    slot: int
    past: bool


@tree_node
class Moving(Typed):
    """Something of the move that is under way. Outside a move, nothing is moving and there are no steps."""

    part: Literal["mover", "taken", "left"]


@tree_node
class Read(Typed):
    property: Property
    holder: Typed
    entry: Typed | None = None
    """For a property that each entry of a list has, the entry's index."""
    past: bool = False
    owner: Typed | None = field(default=None, metadata=ASIDE)
    """For a secret, a player or team that sees it."""


@tree_node
class PileOf(Typed):
    piles: PileProperty
    holder: Typed
    owner: Typed | None = field(metadata=ASIDE)


@tree_node
class KindOf(Typed):
    """A card's index in its deck."""

    card: Typed


@tree_node
class Whereabouts(Typed):
    """The pile that a card is in."""

    card: Typed


@tree_node
class Top(Typed):
    stack: Typed
    bottom: bool = False
    """Whether it is the card at the other end."""


@tree_node
class Good(Typed):
    """Within a bundle, the index of the good whose amount is being worked out."""


@tree_node
class Amount(Typed):
    """How many of one good a bundle has."""

    bundle: Typed
    index: Typed


@tree_node
class Held(Typed):
    """A declared bundle, which is kept as a pile."""

    pile: Typed
    past: bool


@tree_node
class Happened(Typed):
    part: str
    label: str
    """The input that is asked about, or ""."""
    size: int
    index: Typed


@tree_node
class Operation(Typed):
    operator: Operator
    left: Typed
    right: Typed
    may_overflow: bool = False
    lazy: bool = False
    """Whether a name for it can stand for the working out, without a copy, if its operands never change."""


@tree_node
class Choice(Typed):
    test: Typed
    then: Typed
    otherwise: Typed


@tree_node
class Not(Typed):
    test: Typed


@tree_node
class Logic(Typed):
    """`and` or `or`, which stops as soon as the answer is known."""

    every: bool
    tests: tuple[Typed, ...]


@tree_node
class Let(Typed):
    local: Local
    value: Typed
    body: Typed


@tree_node
class Guard(Typed):
    """`value`, if the test holds. If not, play fails with these words."""

    test: Typed
    value: Typed
    kind: FaultKind
    wording: tuple[str | Typed, ...]


@tree_node
class Index(Typed):
    """Where a value stands in a range. Play fails if it is outside."""

    value: Typed
    among: range


@tree_node
class Table(Typed):
    entries: tuple[int, ...] = field(metadata=ASIDE)
    index: Typed
    lazy: bool = False
    """As for `Operation`."""


@define(eq=False, repr=False)
class Function:
    """A define with its modifiers, checked for one set of types."""

    title: str
    parameters: tuple[Local, ...]
    """Its subject and inputs, then those of its user's names that it reads."""
    body: Typed | Group
    depth: int
    """How deeply it nests, with the defines that it uses."""


@tree_node
class Use(Typed):
    function: Function
    arguments: tuple[Typed, ...]


@tree_node
class Within(Typed):
    """A value whose failures are told as those of a named part, such as a modifier."""

    part: str
    value: Typed


# --- Groups -------------------------------------------------------------------------------------------


@tree_node
class Group(Checked):
    """A fixed row of `count` candidates, each of which is in the group some number of times."""

    type: Type
    node: ast.Node = field(metadata=ASIDE)
    count: int
    most: int
    """The most members that it can have, with all their copies."""


@tree_node
class Listing(Group):
    """A group that never changes."""

    members: tuple[int, ...] | range = field(metadata=ASIDE)


@tree_node
class Row(Group):
    """Candidate number `index` is `item`, and is a member if `present`."""

    index: Local
    item: Typed
    present: Typed
    like: Group | None = field(default=None, metadata=ASIDE)
    """A group with the same members, where that is quicker at telling whether it holds one."""
    members: tuple[int, ...] | None = field(default=None, metadata=ASIDE)
    """The candidates, if they are known before play."""
    chain: tuple[Typed, Property] | None = field(default=None, metadata=ASIDE)
    """Where a walk need not try them all: the first to try, and the property that gives each one's next."""


@tree_node
class Cards(Group):
    """The cards of some kinds, in one pile or else in every pile."""

    deck: Deck
    kinds: range
    pile: Typed | None
    past: bool
    whole: bool
    """Whether it is simply every card, so that a pile's size tells how many."""


@tree_node
class Chosen(Group):
    """The things of a selection, in the order in which they were picked."""

    selection: Typed


@tree_node
class Joined(Group):
    """Several groups, one after another. No member is in two of them."""

    parts: tuple[Group, ...]


@tree_node
class Narrowed(Group):
    base: Group
    member: Local
    bar: str = field(default="", kw_only=True)
    """If the designer wrote it, its words, to show beside the options that it rules out."""


@tree_node
class Filtered(Narrowed):
    test: Typed


@tree_node
class Best(Narrowed):
    """The members with the highest merit. Later merits break ties."""

    merits: tuple[Typed, ...]


@tree_node
class Defined(Group):
    function: Function
    arguments: tuple[Typed, ...]


@tree_node
class Member(Typed):
    group: Group
    value: Typed


@tree_node
class Size(Typed):
    group: Group


@tree_node
class Fold(Typed):
    """Goes through a group. `sum` counts each copy, and `max` is none for an empty group."""

    how: Literal["any", "sum", "max"]
    group: Group
    member: Local
    body: Typed


@tree_node
class Carry(Typed):
    """Carries a value through a group: for each copy of each member, `body` takes the place of `so_far`."""

    start: Typed
    so_far: Local
    group: Group
    member: Local
    body: Typed


@tree_node
class Pick(Typed):
    """One member, or none if there is none. Where there are several, `only` fails and `alone` is none."""

    how: Literal["first", "only", "alone"]
    group: Group


# --- Walking ------------------------------------------------------------------------------------------


_OPERANDS: dict[type, tuple[str, ...]] = {}
_PLAIN = ("type", "span", "text", "comments")
_PIECES = (Checked, ast.Line)


def children(piece: Checked | ast.Line) -> list[Checked | ast.Line]:
    """What is directly within a piece of the checked tree. Functions and routines are not."""
    if (kind := type(piece)) not in _OPERANDS:
        _OPERANDS[kind] = tuple(
            f.name for f in fields(kind) if f.name not in _PLAIN and "aside" not in f.metadata
        )
    found: list[Checked | ast.Line] = []
    for name in _OPERANDS[kind]:
        if isinstance(operand := getattr(piece, name), _PIECES):
            found.append(operand)
        elif isinstance(operand, tuple):
            _gather(operand, found)
    return found


def _gather(operands: Iterable[object], found: list[Checked | ast.Line]) -> None:
    for operand in operands:
        if isinstance(operand, _PIECES):
            found.append(operand)
        elif isinstance(operand, tuple):
            _gather(operand, found)


def walk(*pieces: Checked | ast.Line) -> Iterator[Checked | ast.Line]:
    waiting = list(pieces)
    while waiting:
        yield (piece := waiting.pop())
        waiting += children(piece)


def origin(group: Group) -> Group:
    """What a group was before any filter or define."""
    while isinstance(group, Narrowed | Defined):
        inner = group.base if isinstance(group, Narrowed) else group.function.body
        assert isinstance(inner, Group)
        group = inner
    return group
