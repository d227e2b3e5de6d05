"""Statements.

One that is generic in `V` is its own checked form: the parser gives a `Deal[Expr]`, and the checker puts
typed values in place of its operands.
"""

from __future__ import annotations

from typing import Generic, TypeVar

from attrs import frozen

from ruledsl.syntax.ast.base import Expr, Line, Node, Text, Word
from ruledsl.syntax.ast.expressions import Argument, Group, Guard, Key, Some

V = TypeVar("V")


class Statement(Line):
    __slots__ = ()


# --- Steering -----------------------------------------------------------------------------------------


@frozen(eq=False, repr=False)
class Anchor(Node):
    """`, after toll`: where a variant puts a new part."""

    side: Word
    name: Word


@frozen(eq=False, repr=False)
class Phase(Statement):
    name: Word
    anchor: Anchor | None


@frozen(eq=False, repr=False)
class If(Statement):
    condition: Expr


@frozen(eq=False, repr=False)
class Otherwise(Statement):
    condition: Expr | None


@frozen(eq=False, repr=False)
class While(Node):
    condition: Expr


@frozen(eq=False, repr=False)
class Repeat(Statement):
    bound: Expr | While | None


@frozen(eq=False, repr=False)
class Until(Statement):
    condition: Expr


@frozen(eq=False, repr=False)
class Order(Node):
    """`, highest bid first, in seat order if tied`"""

    way: Word
    key: Key
    seat_order: Word | None


@frozen(eq=False, repr=False)
class FromSeat(Node):
    leader: Expr


@frozen(eq=False, repr=False)
class For(Statement):
    other: Word | None
    group: Group
    alias: Word | None
    order: Order | FromSeat | None


@frozen(eq=False, repr=False)
class Do(Statement):
    name: Word
    arguments: tuple[Argument, ...] | None


@frozen(eq=False, repr=False)
class Cancel(Statement):
    name: Word


@frozen(eq=False, repr=False)
class Ties(Node):
    outcome: Word


@frozen(eq=False, repr=False)
class Won(Node):
    winner: Expr
    ties: Ties | None


@frozen(eq=False, repr=False)
class End(Statement):
    name: Word
    result: Word | Won | None


@frozen(eq=False, repr=False)
class Expect(Statement):
    condition: Expr


# --- Decisions and chance -----------------------------------------------------------------------------


@frozen(eq=False, repr=False)
class Subset(Node):
    group: Group


class OrNone(Node):
    __slots__ = ()


class IfPossible(Node):
    __slots__ = ()


@frozen(eq=False, repr=False)
class SuchThat(Node):
    condition: Expr


@frozen(eq=False, repr=False)
class Question(Node):
    words: Text


@frozen(eq=False, repr=False)
class Choose(Statement):
    chooser: Expr
    among: Some | Subset
    target: Expr
    terms: tuple[OrNone | IfPossible | SuchThat | Question, ...]

    VARIADIC = True


@frozen(eq=False, repr=False)
class Menu(Statement):
    """`let player choose:`, above its options."""

    chooser: Expr
    question: Question | None


@frozen(eq=False, repr=False)
class Option(Line):
    name: Word
    anchor: Anchor | None
    guard: Guard | None


@frozen(eq=False, repr=False)
class Secretly(Statement):
    loop: For


@frozen(eq=False, repr=False)
class Roll(Statement):
    dice: Expr
    target: Expr


@frozen(eq=False, repr=False)
class Draw(Statement):
    among: Some
    target: Expr


# --- Names and properties -----------------------------------------------------------------------------


@frozen(eq=False, repr=False)
class Note(Statement):
    value: Expr
    target: Word


@frozen(eq=False, repr=False)
class Set(Statement):
    target: Expr
    value: Expr


@frozen(eq=False, repr=False)
class Adjust(Statement):
    target: Expr
    amount: Expr
    limit: Expr | None


class Raise(Adjust):
    __slots__ = ()


class Lower(Adjust):
    __slots__ = ()


@frozen(eq=False, repr=False)
class Lasting(Node):
    count: Expr
    unit: Word


@frozen(eq=False, repr=False)
class Mark(Statement):
    holder: Expr
    negated: Word | None
    name: Word
    lasting: Lasting | None


@frozen(eq=False, repr=False)
class Swap(Statement, Generic[V]):
    first: V
    second: V


# --- Pieces and cards ---------------------------------------------------------------------------------


@frozen(eq=False, repr=False)
class NotPast(Node):
    limit: Expr


@frozen(eq=False, repr=False)
class Move(Statement):
    mover: Expr
    direction: Word | None
    steps: Expr
    not_past: NotPast | None


@frozen(eq=False, repr=False)
class Jump(Statement):
    """`move ... to`"""

    mover: Expr
    goal: Expr


@frozen(eq=False, repr=False)
class Along(Statement):
    mover: Expr
    link: Word


@frozen(eq=False, repr=False)
class Shove(Statement):
    """`put ... back by 3`"""

    mover: Expr
    direction: Word
    steps: Expr
    not_past: NotPast | None


@frozen(eq=False, repr=False)
class Turn(Statement):
    mover: Expr
    direction: Word


@frozen(eq=False, repr=False)
class Stop(Statement, Generic[V]):
    mover: V


@frozen(eq=False, repr=False)
class Put(Statement):
    what: Expr
    preposition: Word
    where: Expr


@frozen(eq=False, repr=False)
class Deal(Statement, Generic[V]):
    count: V
    source: V
    target: V


@frozen(eq=False, repr=False)
class Play(Statement):
    card: Expr
    preposition: Word
    pile: Expr


@frozen(eq=False, repr=False)
class Shuffle(Statement, Generic[V]):
    pile: V


@frozen(eq=False, repr=False)
class Show(Statement):
    top: Expr | None
    what: Expr
    audience: Expr


@frozen(eq=False, repr=False)
class Say(Statement):
    words: Text
    audience: Expr | None


# --- Turn order ---------------------------------------------------------------------------------------


@frozen(eq=False, repr=False)
class TakeTurns(Statement):
    leader: Expr | None
    until: Expr | None = None


class TakeOneTurn(TakeTurns):
    __slots__ = ()


@frozen(eq=False, repr=False)
class ExtraTurn(Statement, Generic[V]):
    player: V


@frozen(eq=False, repr=False)
class NextTurn(Statement, Generic[V]):
    player: V


@frozen(eq=False, repr=False)
class MissTurn(Statement, Generic[V]):
    player: V


class Reverse(Statement):
    __slots__ = ()


@frozen(eq=False, repr=False)
class Eliminate(Statement, Generic[V]):
    player: V
    period: Word


NAMING = (Note, Roll, Draw, Choose)
"""The statements whose `target` may be a new name, which lasts to the end of the block."""
