"""Statements.

One that is generic in `V` is its own checked form: the parser gives a `Swap[Expr]`, and the checker puts
typed values in place of its operands.
"""

from __future__ import annotations

from typing import Generic, TypeVar

from ruledsl.syntax.ast.base import Expr, Line, Node, Text, Word
from ruledsl.syntax.ast.deferred import tree_node
from ruledsl.syntax.ast.expressions import Argument, Determiner, Get, Group, Guard, Key, Some
from ruledsl.syntax.ast.words import Because

V = TypeVar("V")


class Statement(Line):
    pass


# --- Steering -----------------------------------------------------------------------------------------


@tree_node
class Anchor(Node):
    """`, after toll`: where a variant puts a new part."""

    side: Word
    name: Word


@tree_node
class Phase(Statement):
    name: Word
    anchor: Anchor | None


@tree_node
class If(Statement):
    condition: Expr


@tree_node
class Otherwise(Statement):
    condition: Expr | None


@tree_node
class While(Node):
    condition: Expr


@tree_node
class Repeat(Statement):
    bound: Expr | While | None


@tree_node
class Until(Statement):
    condition: Expr


@tree_node
class Order(Node):
    """`, highest bid first, in seat order if tied`"""

    way: Word
    key: Key
    seat_order: Word | None


@tree_node
class FromSeat(Node):
    leader: Expr | None


class Reversed(FromSeat):
    """`, in reverse order`, with or without someone to start with."""


@tree_node
class For(Statement):
    other: Word | None
    group: Group
    alias: Word | None
    order: Order | FromSeat | None


@tree_node
class Do(Statement):
    name: Word
    arguments: tuple[Argument, ...] | None


@tree_node
class Cancel(Statement):
    name: Word


@tree_node
class Ties(Node):
    outcome: Word


@tree_node
class Won(Node):
    winner: Expr
    ties: Ties | None


@tree_node
class End(Statement):
    name: Word
    result: Word | Won | None
    because: Because | None = None


@tree_node
class Expect(Statement):
    condition: Expr


# --- Decisions and chance -----------------------------------------------------------------------------


@tree_node
class Subset(Node):
    group: Group


class OrNone(Node):
    pass


class IfPossible(Node):
    pass


@tree_node
class SuchThat(Node):
    condition: Expr


@tree_node
class Question(Node):
    words: Text


@tree_node
class Choose(Statement):
    chooser: Expr
    among: Some | Subset
    target: Expr
    terms: tuple[OrNone | IfPossible | SuchThat | Question | Because, ...]

    VARIADIC = True


@tree_node
class HowMany(Node):
    """Exactly so many."""

    count: Expr | None = None


class UpTo(HowMany):
    __slots__ = ()


class AnyNumber(HowMany):
    __slots__ = ()


@tree_node
class Selection(Node):
    """`up to 3 of every card in market`"""

    how_many: HowMany
    other: Word | None
    group: Group


@tree_node
class ChooseSeveral(Statement):
    chooser: Expr
    among: Selection
    target: Expr
    terms: tuple[OrNone | IfPossible | SuchThat | Question | Because, ...]

    VARIADIC = True


@tree_node
class ChooseGoods(Statement):
    chooser: Expr
    how_many: HowMany
    source: Expr
    target: Word
    question: Question | None


@tree_node
class Together(Statement):
    """`let player choose together:`, above its steps."""

    chooser: Expr
    terms: tuple[OrNone | IfPossible | SuchThat | Question | Because, ...]

    VARIADIC = True


@tree_node
class Portion(Node):
    """`up to 3 from purse`"""

    how_many: HowMany
    source: Expr


@tree_node
class MoveStep(Line):
    among: Some | Subset | Selection | Portion
    target: Word
    terms: tuple[OrNone | IfPossible | SuchThat | Question | Because, ...]

    VARIADIC = True


@tree_node
class Menu(Statement):
    """`let player choose:`, above its options."""

    chooser: Expr
    question: Question | None


@tree_node
class Option(Line):
    name: Word
    anchor: Anchor | None
    guard: Guard | None
    because: Because | None = None


@tree_node
class Secretly(Statement):
    loop: For

    def seals(self, line: Line) -> bool:
        """Whether a line is a choice that is kept in a property of the loop's member."""
        name = (self.loop.alias or self.loop.group.noun.name).text
        return (
            isinstance(line, Choose)
            and isinstance(line.target, Get)
            and line.target.holder.span.text.casefold() == name.casefold()
        )

    @property
    def is_a_procedure(self) -> bool:
        return not all(map(self.seals, self.body))


@tree_node
class SecretlyFor(Statement):
    actor: Expr


@tree_node
class Roll(Statement):
    dice: Expr
    target: Expr


@tree_node
class Draw(Statement):
    among: Some
    target: Expr


# --- Names and properties -----------------------------------------------------------------------------


@tree_node
class Note(Statement):
    value: Expr
    target: Word


@tree_node
class Set(Statement):
    target: Expr
    value: Expr


@tree_node
class Adjust(Statement):
    target: Expr
    amount: Expr
    limit: Expr | None


class Raise(Adjust):
    pass


class Lower(Adjust):
    pass


@tree_node
class Lasting(Node):
    count: Expr
    unit: Word


@tree_node
class Mark(Statement):
    holder: Expr
    negated: Word | None
    name: Word
    lasting: Lasting | None


@tree_node
class Swap(Statement, Generic[V]):
    first: V
    second: V


# --- Pieces and cards ---------------------------------------------------------------------------------


@tree_node
class NotPast(Node):
    limit: Expr


@tree_node
class Move(Statement):
    mover: Expr
    direction: Word | None
    steps: Expr
    not_past: NotPast | None


@tree_node
class Jump(Statement):
    """`move ... to`"""

    mover: Expr
    goal: Expr


@tree_node
class Along(Statement):
    mover: Expr
    link: Word


@tree_node
class Shove(Statement):
    """`put ... back by 3`"""

    mover: Expr
    direction: Word
    steps: Expr
    not_past: NotPast | None


@tree_node
class Turn(Statement):
    mover: Expr
    direction: Word


@tree_node
class Stop(Statement, Generic[V]):
    mover: V


@tree_node
class Put(Statement):
    what: Expr
    preposition: Word
    where: Expr


@tree_node
class Refill(Node):
    pile: Expr


class AsMany(Node):
    pass


@tree_node
class Fetch(Statement):
    """`put 7 copper from supply into library`"""

    count: Expr | Determiner
    noun: Word
    source: Expr
    preposition: Word
    pile: Expr
    terms: tuple[Refill | IfPossible | AsMany, ...]

    VARIADIC = True


@tree_node
class Deal(Statement):
    count: Expr
    end: Word | None
    """`top` or `bottom`."""
    source: Expr
    pile: Expr
    target: Expr | None
    terms: tuple[Refill | IfPossible | AsMany, ...]

    VARIADIC = True


@tree_node
class Arrange(Statement):
    """`let player put the top 3 of library in order`"""

    chooser: Expr
    count: Expr
    stack: Expr


@tree_node
class Play(Statement):
    card: Expr
    preposition: Word
    pile: Expr


@tree_node
class Shuffle(Statement, Generic[V]):
    pile: V
    into: V | None = None


@tree_node
class Show(Statement):
    top: Expr | None
    what: Expr
    audience: Expr


@tree_node
class ShowSome(Statement):
    what: Some
    audience: Expr


@tree_node
class Say(Statement):
    words: Text
    audience: Expr | None


# --- Goods --------------------------------------------------------------------------------------------


class Partly(Node):
    __slots__ = ()


@tree_node
class Pay(Statement):
    price: Expr
    source: Expr
    target: Expr
    partly: Partly | None


@tree_node
class DrawGoods(Statement):
    count: Expr
    source: Expr
    target: Word


@tree_node
class Offer(Statement):
    offered: Expr
    mine: Expr
    asked: Expr
    theirs: Expr


# --- Turn order ---------------------------------------------------------------------------------------


class Backwards(Node):
    """`in reverse order`"""


@tree_node
class TakeTurns(Statement):
    kind: Word | None
    leader: Expr | None
    backwards: Backwards | None
    until: Expr | None = None


class TakeOneTurn(TakeTurns):
    pass


@tree_node
class ExtraTurn(Statement, Generic[V]):
    player: V


@tree_node
class NextTurn(Statement, Generic[V]):
    player: V


@tree_node
class MissTurn(Statement, Generic[V]):
    player: V


class Reverse(Statement):
    pass


@tree_node
class Eliminate(Statement, Generic[V]):
    player: V
    period: Word


NAMING = (MoveStep, Deal, Note, Roll, Draw, DrawGoods, Choose, ChooseGoods, ChooseSeveral)
"""The statements whose `target` may be a new name, which lasts to the end of the block."""
