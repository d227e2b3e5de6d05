"""The one table of instructions, and of the pure expressions that they hold.

A state is a flat array of 32-bit integers. A value is a number within `BIGGEST_NUMBER` of 0, a symbol
(`FIRST_SYMBOL` and up: a player, a piece, a card, a word), or `NONE`. Truths are 0 and 1.
Expressions are worked out in 64 bits, left to right, and never change the state.
A `fault` is an index into `Program.faults`: the failure that ends play when a check does not hold.
"""

from __future__ import annotations

from enum import IntFlag
from typing import Literal

from attrs import field, frozen

from ruledsl.limits import BIGGEST_NUMBER

NONE = -(2**31)
FIRST_SYMBOL = BIGGEST_NUMBER + 1

PC = 0
"""The slot that holds the index of the instruction at which the state is paused."""
CURRENT = 1
"""The slot that holds the seat, from 0, whose turn it is."""
WINNERS = 2
"""The slot that holds the winners, one bit for each seat."""
HEADER_SLOTS = 3

Operator = Literal["+", "-", "*", "//", "%", "min", "max", "&", "|", "<<", ">>", "==", "!=", "<", "<="]


@frozen
class Const:
    value: int


@frozen
class Var:
    """A scratch value, bound by `Let`, `Fold`, `Offer` or `Preference`. It never outlives an instruction."""

    id: int


@frozen
class Load:
    """`state[slot + index]`. The compiler makes sure that `0 <= index < size`."""

    slot: int
    size: int = 1
    index: Expr = Const(0)


@frozen
class Lookup:
    """`program.tables[table][index]`. The compiler makes sure that the index is within the table."""

    table: int
    index: Expr


@frozen
class Index:
    """`value - low`, which must be at least 0 and below `count`."""

    value: Expr
    low: int
    count: int
    fault: int = field(eq=False)


@frozen
class Binary:
    """An operator with Python's meaning, so `//` and `%` round down.

    With a `fault`, the result must be within `BIGGEST_NUMBER` of 0. The compiler makes sure that a divisor
    is not 0 and that a shift is from 0 to 30.
    """

    op: Operator
    left: Expr
    right: Expr
    fault: int | None = field(default=None, eq=False)


@frozen
class Cond:
    """`then` if `test` is not 0, else `otherwise`. Only the one that is chosen is worked out."""

    test: Expr
    then: Expr
    otherwise: Expr


@frozen
class Let:
    var: int
    value: Expr
    body: Expr


@frozen
class Fold:
    """Works out `body` with `var` at 0, 1, ... `count - 1`.

    - `find`: the first `var` at which the body is not 0, where it stops; or -1.
    - `only`: the one `var` at which the body is not 0; -1 if there is none; -2, at once, on a second.
    - `sum`: the total, unchecked.
    - `max`: the greatest, or `NONE` if `count` is 0.
    """

    op: Literal["find", "only", "sum", "max"]
    var: int
    count: int
    body: Expr


@frozen
class Guard:
    """`value`, worked out after `test`, which must not be 0."""

    test: Expr
    value: Expr
    fault: int = field(eq=False)


Expr = Const | Var | Load | Lookup | Index | Binary | Cond | Let | Fold | Guard


def operands(expr: Expr) -> tuple[Expr, ...]:
    match expr:
        case Const() | Var():
            return ()
        case Load(_, _, inner) | Lookup(_, inner) | Index(inner) | Fold(_, _, _, inner):
            return (inner,)
        case Binary(_, first, second) | Let(_, first, second) | Guard(first, second):
            return (first, second)
        case Cond():
            return (expr.test, expr.then, expr.otherwise)


class Watching(IntFlag):
    """What an engine can be asked to keep besides the game itself. None of it changes how play goes."""

    NOTHING = 0
    INVARIANTS = 1
    METRICS = 2
    COUNTERS = 4
    NARRATION = 8
    EVERYTHING = 15


@frozen
class Style:
    """How a value is worded. A `set` is a bit mask over `members`, and a `space` is told with its kinds."""

    kind: Literal["plain", "truth", "space", "set"] = "plain"
    members: tuple[int, ...] = ()


@frozen
class Store:
    """Works out `value`, then the index of `target`, and stores."""

    target: Load
    value: Expr


@frozen
class Clear:
    """Sets `size` slots to 0."""

    slot: int
    size: int


@frozen
class Copy:
    """Copies `size` slots. The two stretches do not overlap."""

    target: int
    source: int
    size: int


@frozen
class Jump:
    to: int


@frozen
class Branch:
    """Goes on if `test` is not 0, and otherwise jumps."""

    test: Expr
    otherwise: int


@frozen
class Tick:
    """Adds `cost` to the work of this advance, and fails past `limits.WORK`. Every loop passes one."""

    cost: int
    fault: int


@frozen
class Require:
    test: Expr
    fault: int


@frozen
class Watch:
    """Jumps to `end` unless the engine keeps one of `purposes`.

    The code up to `end` never pauses, and leaves no change outside `Program.memory`.
    """

    purposes: Watching
    end: int


@frozen
class Count:
    """Adds 1 to counter `counter + index`, outside the state. Skipped without `Watching.COUNTERS`."""

    counter: int
    index: Expr = Const(0)


@frozen
class Say:
    """Tells `Program.messages[message]` to the seats in the bit mask `audience`, unless that is negative.

    Skipped without `Watching.NARRATION`. It cannot fail: a value that cannot be worked out is told as none.
    """

    message: int
    values: tuple[Expr, ...]
    audience: Expr


@frozen
class Offer:
    """For `var` at 0 ... `count - 1`: if `weight` is above 0, then `value` is an option.

    A `fallback` counts only when the offers before it gave nothing. The values of one pause differ from
    one another, and its weights add up to less than 2**31.
    """

    var: int
    count: int
    value: Expr
    weight: Expr
    fallback: bool = False
    candidate: Expr | None = None
    """For showing barred options: where this is not 0 and `weight` is 0, `bar` is what rules it out."""
    bar: str = ""


@frozen
class Preference:
    """One line of a strategy, with `var` bound to the value of an option.

    The first preference that `applies` to any option decides: of those options, the ones with the
    highest `score` are equally likely. If none applies, all options are.
    """

    var: int
    applies: Expr
    score: Expr


@frozen
class HiddenLocal:
    """Locals that may hold something which the deciding seat cannot see, and which a bot must redraw.

    With a `deck`, the slot holds a card or `NONE`, and is a secret only if the seat does not see the pile
    that the card is in. Otherwise each slot is to be drawn from `values`.
    """

    slot: int
    size: int
    deck: int | None
    values: tuple[int, ...] | range


@frozen
class Decide:
    """Pauses for `seat` (from 0) to choose. Resuming stores the option's value in slot `target`.

    `seat` is worked out first, then the offers in order. With no option it fails with `fault`.
    Weights only say whether an option is there: all are equally likely in random play.
    """

    name: str
    seat: Expr
    offers: tuple[Offer, ...]
    target: int
    fault: int
    style: Style = Style()
    question: Say | None = None
    group: int | None = None
    """The index in `Program.groups` of the secret group that this decision is part of."""
    strategies: tuple[tuple[Preference, ...], ...] = ()
    """In the order of `Program.strategies`."""
    hidden: tuple[HiddenLocal, ...] = ()


@frozen
class Chance:
    """Pauses for a draw by weight. Resuming stores the outcome in slot `target`.

    `name` is the die, such as `1d6`, or what is drawn from. `source`, if given, is a symbol that names it
    more exactly: the pile.
    """

    name: str
    offers: tuple[Offer, ...]
    target: int
    fault: int
    source: Expr | None = None


@frozen
class Turn:
    """Pauses between turns, just as one is to begin. In a game without turns, a round counts as one.

    A game's length is the number of these pauses that it has gone past.
    """


@frozen
class Over:
    """The game has ended, and slot `WINNERS` says how. It cannot be resumed."""


@frozen
class Entry:
    """Does nothing. A state whose `PC` is here can be advanced: instruction 0, scenarios, secret groups."""


Instruction = (
    Store | Clear | Copy | Jump | Branch | Tick | Require | Watch | Count | Say
    | Decide | Chance | Turn | Over | Entry
)  # fmt: skip
