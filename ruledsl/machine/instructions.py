"""The one table of instructions, and of the pure expressions that they hold.

A state is a flat array of 32-bit integers. A value is a number within `BIGGEST_NUMBER` of 0, a symbol
(`FIRST_SYMBOL` and up: a player, a piece, a card, a word), or `NONE`. Truths are 0 and 1.
Expressions are worked out in 64 bits, left to right, and never change the state.
A `fault` is an index into `Program.faults`: the failure that ends play when a check does not hold.

`Tick`, `Charge` and `Trail` add to a meter of work, and fail when it passes `limits.WORK`. One meter runs
from a resume to the next pause. A pause's seat and offers together have another. So has each expression whose
failure is forgiven: a value of a `Say`, either half of a `Preference` for one option, a standing.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import IntFlag
from operator import attrgetter
from typing import Any, Literal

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

BITS_PER_SLOT = 30
"""Bit `n` of a bit set is bit `n % 30` of its slot `n // 30`, so that each slot holds a plain number."""

Operator = Literal["+", "-", "*", "//", "%", "min", "max", "&", "|", "<<", ">>", "==", "!=", "<", "<="]


@frozen
class Const:
    value: int


@frozen
class Var:
    """A scratch value, bound by `Let`, `Fold`, `Apply`, `Offer` or `Preference` within one instruction."""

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
class Narrowing:
    """Limits the index of a `Fold` or an `Offer`, so that the cost follows the values that are left.

    The index takes, in rising order, those of its values with `start <= var < stop` and, if there are `bits`,
    with bit `first_bit + var` set in the bit set whose first slot that is. `start`, `stop` and then
    `first_bit` (only with `bits`) are worked out once, before the first pass, and cannot use the index.
    The compiler makes sure that the bits from `start` to `stop` are within the set.

    Only a fold may have a `chain`, and then no `bits`. It is the first of a slot for each value of the index,
    which holds the next value. The index goes from `start` for as long as it rises, and stays below `stop`.
    """

    start: Expr = Const(0)
    stop: Expr | None = None
    bits: int | None = None
    first_bit: Expr = Const(0)
    chain: int | None = None


@frozen
class Fold:
    """Works out `body` with `var` at 0, 1, ... `count - 1`, or at those of them that are `within`.

    - `find`: the first `var` at which the body is not 0, where it stops; or -1.
    - `only`: the one `var` at which the body is not 0; -1 if there is none; -2, at once, on a second.
    - `sum`: the total, unchecked.
    - `max`: the greatest, or `NONE` if there is no pass.
    - `carry`: each pass gives the next its value of the `Var` that is `carried`, which must be bound already.
      The result is the last such value. Outside the fold, that `Var` stays as it was.
    """

    op: Literal["find", "only", "sum", "max", "carry"]
    var: int
    count: int
    body: Expr
    within: Narrowing | None = None
    carried: int | None = None


@frozen
class Guard:
    """`value`, worked out after `test`, which must not be 0."""

    test: Expr
    value: Expr
    fault: int = field(eq=False)


@frozen
class Charge:
    """Adds `cost` to the meter of work, and is then `value`. No engine works it out early, late or twice."""

    cost: int
    value: Expr
    fault: int = field(eq=False)


@frozen
class Apply:
    """Works out the arguments, and then the body of `Program.functions[function]` with them."""

    function: int
    arguments: tuple[Expr, ...]


@frozen
class Graph:
    """Nodes from 0 to `nodes - 1`. Link `n` joins, both ways, entries `2n` and `2n + 1` of the table `ends`.

    `link` and `node` are the `Var`s by which a `Flood` or a `Trail` asks about them. A way may start or end
    at any node, but passes only through those at which `onward`, with `node` bound, is not 0.
    """

    nodes: int
    ends: int
    link: int
    node: int
    onward: Expr


@frozen
class Flood:
    """Works out `body` at each node that can be reached from `start`, breadth first.

    At each node it works out `body`, then `onward` unless that is the start, and then `open` for each of its
    links, in order, that leads to a node not yet reached. `open` has both that link and that node bound.

    - `steps`: the fewest links to a node at which the body is not 0, where it stops; or -1.
    - `only`, `sum` and `max`: as for `Fold`.
    """

    op: Literal["steps", "only", "sum", "max"]
    graph: Graph
    start: Expr
    open: Expr
    body: Expr


@frozen
class Trail:
    """The greatest total `length` of a way that takes no link twice, unchecked. With no link it is 0.

    It works out `length` for every link, which is closed if that is negative, and then `onward` for every
    node. The search charges its own work, and `machine/graphs.py` says in what order it goes.
    """

    graph: Graph
    length: Expr
    fault: int = field(eq=False)


Expr = (
    Const | Var | Load | Lookup | Index | Binary | Cond | Let | Fold | Guard | Charge | Apply | Flood | Trail
)


@frozen
class Function:
    """An expression that is used in many places. Its only free `Var`s are the `parameters`.

    The body may read the state, fail, charge, and apply other functions, though never in a circle.
    """

    parameters: tuple[int, ...]
    body: Expr


def narrowing_operands(within: Narrowing | None) -> tuple[Expr, ...]:
    """The expressions that are worked out before the first pass."""
    if within is None:
        return ()
    ends = (within.start,) if within.stop is None else (within.start, within.stop)
    return ends if within.bits is None else (*ends, within.first_bit)


_OPERANDS: dict[type, Callable[[Any], tuple[Expr, ...]]] = {
    Const: lambda _: (),
    Var: lambda _: (),
    Load: lambda e: (e.index,),
    Lookup: lambda e: (e.index,),
    Index: lambda e: (e.value,),
    Charge: lambda e: (e.value,),
    Binary: attrgetter("left", "right"),
    Let: attrgetter("value", "body"),
    Guard: attrgetter("test", "value"),
    Cond: attrgetter("test", "then", "otherwise"),
    Fold: lambda e: (*narrowing_operands(e.within), e.body),
    Apply: attrgetter("arguments"),
    Flood: attrgetter("start", "body", "graph.onward", "open"),
    Trail: attrgetter("length", "graph.onward"),
}


def operands(expr: Expr) -> tuple[Expr, ...]:
    """The expressions directly within one. The body of a function is not within an `Apply`."""
    return _OPERANDS[type(expr)](expr)


class Watching(IntFlag):
    """What an engine can be asked to keep besides the game itself. None of it changes how play goes."""

    NOTHING = 0
    INVARIANTS = 1
    METRICS = 2
    COUNTERS = 4
    NARRATION = 8
    KNOWLEDGE = 16
    """What each seat knows of the cards. The interpreter and native `advance` keep it whatever they are
    asked, and native `games` and `playout` never do. So its upkeep must not fail, count or charge work."""
    EVERYTHING = 31
    MOVES = 32
    """With `NARRATION`, a message of the kind `ledger` for every move of a card. Only bots ask for this."""


@frozen
class Style:
    """How a value is worded. A `set` is a bit mask over `members`, and a `space` is told with its kinds.

    A `region` is told by one of its `members`: the one whose index is the value, modulo their number.
    `goods` is one term of a bundle: twice the amount of `members[0]`, plus 1 if a term has come before it. A
    bundle with no terms is told by `program.NO_GOODS`.
    """

    kind: Literal["plain", "truth", "space", "set", "region", "goods"] = "plain"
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
class Switch:
    """Jumps to `targets[value]`, or to `otherwise` if there is no such target."""

    value: Expr
    targets: tuple[int, ...]
    otherwise: int


@frozen
class Call:
    """Runs the routine at `to`, which may recurse and may pause.

    The running routine's locals are always at `Program.first_local`, so each has a fixed slot. Those of its
    callers wait in `Program.stack`, whose first slot holds how many of the others are in use.

    It works out the arguments, and fails if the stack has no room for `size + 1` more slots. It pushes the
    first `size` locals and then its own index, sets those locals to 0, and puts the arguments in the first
    locals. A routine that leaves by a `Jump` to top-level code leaves it to that code to clear the stack.
    """

    to: int
    size: int
    arguments: tuple[Expr, ...]
    results: tuple[int, ...]
    """The slots in which the `Return` stores its results, once the caller's locals are back."""
    fault: int
    hidden: tuple[HiddenLocal, ...] = ()
    """The caller's, at the slots that they have while it runs: see `frames.hidden_locals`."""


@frozen
class Return:
    """Goes back to the latest waiting `Call`, whose `to` is `entry`. Each routine has one.

    It works out the results, sets the first `size` locals to 0, pops the index of the `Call` and the caller's
    locals, stores the results, and goes on after the `Call`. What is popped is set to 0, so that equal
    positions are equal states.
    """

    entry: int
    size: int
    results: tuple[Expr, ...]


@frozen
class Tick:
    """Adds `cost` to the meter of work. Every loop passes one."""

    cost: int
    fault: int


@frozen
class Require:
    test: Expr
    fault: int


@frozen
class Watch:
    """Jumps to `end` unless the engine keeps one of `purposes`.

    The code up to `end`, with the routines that it calls, never pauses. It leaves no change outside
    `Program.memory`, except to what the seats know if its purpose is `KNOWLEDGE`.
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
    """For `var` at 0 ... `count - 1`, or those `within`: if `weight` is above 0, `value` is an option.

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
    within: Narrowing | None = None
    total: Load | None = None
    """Holds the sum of the weights, where every index `within` has one above 0. An engine may ignore it."""
    reason: Say | None = None
    """The designer's own words for `bar`. They are never told in play."""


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
    follows: Expr | None = None
    """Not 0 where this carries on the move of the decision before it, to which a person may still go back."""
    strategies: tuple[tuple[Preference, ...], ...] = ()
    """In the order of `Program.strategies`."""
    hidden: tuple[HiddenLocal, ...] = ()
    private: tuple[HiddenLocal, ...] = ()
    """The locals that the deciding seat knows, but others may not."""
    possible: tuple[range, ...] = ()
    """Holds the value of every option but `NONE`. Empty if their type does not narrow them enough."""
    menu: bool = False
    """Whether its options are named ones. Outside a secret procedure, everyone hears which is taken."""
    open: bool = False
    """Whether its options depend on no secret, so that all know when there is only one."""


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
    Store | Clear | Copy | Jump | Branch | Switch | Call | Return | Tick | Require | Watch | Count | Say
    | Decide | Chance | Turn | Over | Entry
)  # fmt: skip


def successors(
    instruction: Instruction, pc: int, watching: Watching = Watching.EVERYTHING
) -> tuple[int, ...]:
    """Where play can go from the instruction at `pc`, in engines that keep no more than `watching`.

    A `Call` leads into its routine and, for when that returns, to the next one. So a `Return` has none.
    """
    match instruction:
        case Jump(to):
            return (to,)
        case Branch(_, otherwise):
            return pc + 1, otherwise
        case Switch(_, targets, otherwise):
            return (*targets, otherwise)
        case Call(to):
            return to, pc + 1
        case Watch(purposes, end):
            return (pc + 1, end) if purposes & watching else (end,)
        case Return() | Over():
            return ()
    return (pc + 1,)


def expressions(instruction: Instruction) -> tuple[Expr, ...]:
    """What running an instruction works out. An offer is given as a sum over its weights and values.

    What only describes a pause is left out: its question, source, barred options and strategies.
    """
    match instruction:
        case Store(target, value):
            return value, target
        case Branch(value) | Switch(value) | Require(value) | Count(_, value):
            return (value,)
        case Call(arguments=values) | Return(results=values):
            return values
        case Say(_, values, audience):
            return (audience, *values)
        case Decide(offers=offers) | Chance(offers=offers):
            sums = (Fold("sum", o.var, o.count, Binary("+", o.weight, o.value), o.within) for o in offers)
            totals = (o.total for o in offers if o.total is not None)
            return (instruction.seat, *sums) if isinstance(instruction, Decide) else (*sums, *totals)
    return ()
