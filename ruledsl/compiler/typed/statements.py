"""Checked statements, and the routines that hold them.

A statement that is generic in the syntax tree, such as `ast.Shuffle`, is its own checked form.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from attrs import Factory, define, field, frozen

from ruledsl.compiler.typed.symbols import Deck, PileProperty, Property, Things
from ruledsl.compiler.typed.types import Type
from ruledsl.compiler.typed.values import ASIDE, Checked, Group, Held, Local, Read, Typed, Variable
from ruledsl.syntax import ast
from ruledsl.syntax.ast import Statement
from ruledsl.syntax.ast.deferred import tree_node

Body = tuple[Statement, ...]
Wording = tuple[str | Typed, ...]

# --- Routines -----------------------------------------------------------------------------------------


@frozen(cache_hash=True)
class Situation:
    """Where in the course of the game a line runs."""

    setting_up: bool = False
    in_round: bool = False
    in_turn: bool = False
    chain: Routine | None = None
    """The move that is under way."""
    last: bool = False
    """Whether nothing follows in that move's rule, so that another move may."""

    @property
    def epoch(self) -> tuple[bool, bool]:
        """A turn and a move each start afresh: a rule that is running outside one may fire within it."""
        return self.in_turn, self.chain is not None


@define(eq=False, repr=False)
class Routine:
    """A rule, an action, a flow or an event, checked for one situation and one set of types."""

    kind: Literal["rule", "ability", "action", "flow", "do", "event", "move"]
    part: ast.Node
    """The part that it was checked from. For an event that has none, the first line that sets it off."""
    name: str
    situation: Situation
    parameters: tuple[Local, ...]
    condition: Typed | None = None
    """For a rule, whether it fires. None if it is about another kind of actor."""
    card: str | None = None
    """For a rule that waits for cards of one name to be played, that name. The condition leaves it out."""
    places: Mapping[int, tuple[int, int]] = Factory(dict)
    """For an ability, the kinds of card that have it, and where it stands among the abilities of each."""
    zone: PileProperty | None = None
    """For an ability, the piles in which its card listens. With none, it is about the event's own card."""
    body: Body = ()
    callees: list[tuple[Routine, frozenset[str]]] = Factory(list)
    """Each with the exits that this routine has open where it calls."""
    leaves: list[tuple[str, ast.End | ast.Cancel, frozenset[str]]] = Factory(list)
    """Its own lines that take an exit of some caller's: the exit, the line, and those known to be open."""
    escapes: set[str] = Factory(set)
    """Every exit of a caller's that it may take, through its callees too."""

    @property
    def exclusive(self) -> bool:
        """Whether it is a rule that does not fire while it is running."""
        nesting = self.part.nesting if isinstance(self.part, ast.Rule) else None
        return self.kind == "rule" and (nesting is None or nesting.word.text == "never")


@tree_node
class Invoke(Statement):
    routine: Routine
    arguments: tuple[Local | Typed, ...]
    """A local is shared with the routine, which may change it. A value is copied."""


@tree_node
class Fire(Statement):
    """Judges rules together, and runs in order those that hold."""

    rules: tuple[Routine, ...] = field(metadata=ASIDE)
    arguments: tuple[Local, ...]
    card: Typed | None = None
    """The card that is played, if that is the event."""


@tree_node
class Instead(Statement):
    """Runs the first of the rules that holds, or else the body."""

    rules: tuple[Routine, ...] = field(metadata=ASIDE)
    arguments: tuple[Local, ...]


@tree_node
class Fail(Statement):
    """Fails in play, for a mistake that lies where the rules may never go."""

    message: str


# --- Steering -----------------------------------------------------------------------------------------


@tree_node
class Block(Statement):
    pass


@tree_node
class Cancellable(Statement):
    """Runs `first`, and then its block, unless `first` takes the exit."""

    exit: str
    first: Body


@tree_node
class Leave(Statement):
    """`end turn`, `cancel play` and the like."""

    exit: str


@tree_node
class Branch(Statement):
    test: Typed


@tree_node
class If(Statement):
    branches: tuple[Branch, ...]


@tree_node
class Repeat(Statement):
    times: Typed | None
    going: Typed | None
    until: Typed | None
    outlasts: bool
    """Whether the names that its block gives last beyond it."""


@tree_node
class Order(Checked):
    member: Local
    merit: Typed
    ties_by_seat: bool


@tree_node
class For(Statement):
    group: Group
    member: Local
    order: Order | None = None
    leader: Typed | None = None
    """The seat to go round the table from."""
    backwards: bool = False
    first: Body = ()
    """What is done once the list of members is fixed."""


@tree_node
class Phase(Statement):
    name: str
    starts: Body
    ends: Body
    needs: str
    """A name in reach here, which keeps a scenario from starting here, or ""."""


@tree_node
class Period(Statement):
    """One turn or round."""

    unit: str
    starts: Body
    ends: Body
    kind: str = ""
    """Its name, if it is one of several kinds of turn."""


@tree_node
class TakeTurns(Statement):
    turn: Routine
    leader: Typed | None = None
    until: Typed | None = None
    once: bool = False
    needs: str = ""
    """As for `Phase`."""
    backwards: bool = False


@tree_node
class EndGame(Statement):
    winners: Typed | None
    """A bit mask of seats."""
    lost: bool = False
    reason: Wording | None = field(default=None, metadata=ASIDE)


@tree_node
class Expect(Statement):
    test: Typed
    involved: tuple[tuple[str, Typed], ...] = field(metadata=ASIDE)
    """The values that it compares, by name, to show if it fails."""


# --- Names, properties, decisions and chance ----------------------------------------------------------


@tree_node
class Bind(Statement):
    local: Local
    value: Typed


@tree_node
class Assign(Statement):
    target: Read | Variable
    value: Typed
    old: Local | None = None
    """What the value calls the target's own, as it was."""
    lasting: tuple[Property, Typed] | None = None
    """For a mark, the timer to set and its length."""


@tree_node
class Exchange(Statement):
    """Swaps two values. Each of `fitted` is the other's old value, as the type that it is stored in."""

    targets: tuple[Read | Variable, Read | Variable]
    olds: tuple[Local, Local]
    fitted: tuple[Typed, Typed]


@tree_node
class Watched(Statement):
    """Its one line may change a value that rules wait for: `before` notes it, and `after` sets them off."""

    before: Body
    after: Body


@tree_node
class Result(Checked):
    """What `as ...` receives: a new name, or else a property that is to hold `stored`."""

    node: ast.Expr = field(metadata=ASIDE)
    local: Local
    target: Read | None = None
    stored: Typed | None = None


@tree_node
class Preference(Checked):
    line: ast.Preference
    strategy: str
    player: Local
    option: Local
    applies: Typed
    score: Typed


@tree_node
class Decision(Checked):
    """All but the options."""

    name: str
    type: Type
    chooser: Typed
    question: Wording | None
    strategies: tuple[tuple[Preference, ...], ...]


@tree_node
class Option(Statement):
    name: str
    value: int
    test: Typed
    guard: ast.Guard | None
    reason: Wording | None = field(default=None, metadata=ASIDE)


@tree_node
class Menu(Statement):
    decision: Decision
    options: tuple[Option, ...]


@tree_node
class Choose(Statement):
    decision: Decision
    group: Group
    written: ast.Node
    several: Type | None
    """If each option is a set of the group's members, its type."""
    option: Local
    test: Typed | None
    bar: str
    none: Literal["never", "always", "fallback"]
    result: Result
    none_test: Typed | None = None
    """What `none` needs, to be an option."""
    reason: Wording | None = field(default=None, metadata=ASIDE)
    """Why `option` is barred."""


@tree_node
class ChooseSeveral(Statement):
    decision: Decision
    group: Group
    written: ast.Selection
    count: Typed | None
    enough: Typed | None
    """Whether the group has that many, if the chooser may not stop sooner."""
    optional: bool
    """Whether none are chosen if it has too few."""
    local: Local


@tree_node
class InSecret(Statement):
    """A block that only one player or team follows."""

    actor: Typed
    seats: Typed
    at_once: bool
    """Whether others do the same, as if at the same time."""


@tree_node
class Secretly(Statement):
    things: Things
    loop: For
    """Its block holds only `Choose`, each into a property of the member."""


@tree_node
class Throw(Checked):
    die: ast.Token = field(metadata=ASIDE)
    odds: Mapping[int, int]
    local: Local


@tree_node
class Roll(Statement):
    throws: tuple[Throw, ...]
    total: Typed | None
    """None where the result is the one throw itself."""
    result: Result


@tree_node
class Draw(Statement):
    group: Group
    written: ast.Some
    name: str
    result: Result


@tree_node
class Say(Statement):
    wording: Wording
    audience: Typed | None
    subjects: frozenset[str]
    """What it tells everyone of, so that earlier lines of its block need not."""


# --- Pieces and cards ---------------------------------------------------------------------------------


@tree_node
class Fork(Checked):
    """Where a step can lead from each row, and who says which way if there are several."""

    exits: list[list[int]]
    decision: Decision | None
    """None if it is left to chance."""


@tree_node
class Move(Statement):
    place: Read
    """The mover's. Its holder is a local, which stays as it is."""
    heading: Read | None = None
    chain: Invoke | None = None
    """The steps and the landing. Within a move's rule there is none: the move is a link of that chain."""
    way: Typed | None = None
    steps: Typed | None = None
    limit: Typed | None = None
    goal: Typed | None = None
    link: tuple[str, Fork] | None = None


@tree_node
class Walk(Statement):
    """The steps and the landing of one kind of thing."""

    kind: str
    place: Read
    heading: Read | None
    fork: Fork | None
    enters: Invoke
    lands: Invoke


@tree_node
class Steer(Statement):
    place: Read
    heading: Read
    way: Typed | None
    """None to turn round."""


@tree_node
class Relocate(Statement):
    place: Read
    where: Typed


@tree_node
class Shove(Statement):
    place: Read
    turned: Typed
    """The index of the direction."""
    steps: Typed
    limit: Typed | None


@tree_node
class Passage(Checked):
    """The events of one card that goes from pile to pile, and the names that they are given."""

    card: Local
    left: Local
    entered: Local
    giver: Local
    taker: Local
    """The owner of the pile that is entered, or else of the other, or else `fallback`."""
    fallback: Typed | None
    source: Typed | None = field(metadata=ASIDE)
    target: Typed = field(metadata=ASIDE)
    events: Body


@tree_node
class Moved(Statement):
    """Sets off the events of a card that has gone to a pile. `card` is as it was."""

    card: Typed
    pile: Typed
    passage: Passage


@tree_node
class PutCard(Statement):
    card: Typed
    pile: Typed
    where: Literal["into", "onto", "under"]
    holder: Read | Variable | None
    """The name or property that holds the card, and follows it."""
    passage: Passage | None


@tree_node
class PutCards(Statement):
    cards: Group
    pile: Typed
    where: Literal["into", "onto", "under"]
    written: ast.Some


@tree_node
class Deal(Statement):
    count: Typed
    source: Typed
    pile: Typed
    from_bottom: bool
    refill: Statement | None
    """What is done when a card is wanted and the source has none."""
    may_run_out: bool
    result: Result | None
    passage: Passage | None


@tree_node
class Arrange(Statement):
    show: Show
    """Of the top cards, to the chooser."""
    decision: Decision


@tree_node
class Play(Statement):
    put: PutCard
    fallback: Typed | None
    """Who plays it, if nobody owns the pile that it comes from."""
    player: Local
    card: Local
    event: Invoke


@tree_node
class Show(Statement):
    what: Typed
    top: Typed | None
    audience: Typed
    """A bit mask of seats."""
    whom: str | Typed
    everyone: bool


@tree_node
class Stock(Statement):
    """In a scenario: a pile holds a card of some sort, or none of that sort."""

    deck: Deck
    pile: Typed
    cards: Group
    holds: bool
    written: ast.Some


# --- Goods --------------------------------------------------------------------------------------------


@tree_node
class Pay(Statement):
    price: Typed
    source: Typed
    target: Typed


@tree_node
class SetGoods(Statement):
    target: Held | Variable
    old: Local
    value: Typed


@tree_node
class PickGoods(Statement):
    source: Typed
    count: Typed | None
    may_stop: bool
    decision: Decision | None
    """None if chance picks."""
    picked: Local


MoveStep = Choose | ChooseSeveral | PickGoods


@tree_node
class Together(Statement):
    steps: tuple[MoveStep, ...]
    possible: Typed = field(metadata=ASIDE)
    """Whether there is a way to make them all."""
    afterwards: tuple[Local, ...] | None
    """If the whole move can be passed: the names of its single things, which may then be none."""
    opens_option: bool = False
    """Whether it is the first line of an option, which is then its first step."""


@tree_node
class Disclose(Statement):
    """Everyone has just been told these, so any that is a name is a secret no longer."""

    values: tuple[Typed, ...]
