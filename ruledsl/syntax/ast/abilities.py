"""Cards as individuals: their abilities, their properties and the lists that bring them."""

from __future__ import annotations

from attrs import field

from ruledsl.syntax.ast.base import Expr, Line, Node, Word
from ruledsl.syntax.ast.deferred import tree_node
from ruledsl.syntax.ast.expressions import Guard, Holds
from ruledsl.syntax.ast.occurrences import Occurrence
from ruledsl.syntax.ast.parts import Cards, Input, Modifier, Part, Rule, Term, Trigger
from ruledsl.syntax.ast.sheets import Sheet
from ruledsl.syntax.ast.statements import Statement

THIS_CARD = "this card"
"""The name of the card whose ability it is. The parser makes one word of it, and of `its` too."""


@tree_node
class Ability(Part):
    """One that many cards can list."""

    inputs: tuple[Input, ...] | None


class Played(Trigger):
    pass


@tree_node
class Reaction(Line):
    trigger: Trigger | Occurrence
    guard: Guard | None


@tree_node
class WhileIn(Line):
    pile: Expr


@tree_node
class Influence(Line):
    """`modifier on ...`, below `while in`."""

    term: Term
    guard: Guard | None
    value: Expr


@tree_node
class PlayAgain(Statement):
    card: Expr


class Bears(Holds):
    """`has guard`"""


class Lacks(Bears):
    """`has no guard`"""


@tree_node
class CardRule(Rule):
    """A `Reaction` as the compiler holds it: a rule that is named after its card or shared ability."""

    source: Cards | Ability = field(kw_only=True)
    zone: Expr | None = field(kw_only=True)


@tree_node
class CardModifier(Modifier):
    """The same for an `Influence`."""

    source: Cards | Ability = field(kw_only=True)
    zone: Expr = field(kw_only=True)


class Fleeting(Node):
    """`reset when it leaves its pile`"""


@tree_node
class Decklist(Part):
    each: Word | None
    pile: Expr
    sheet: Sheet | None = None


@tree_node
class Inclusion(Line):
    """A line of a deck list."""

    name: Word
    copies: Expr
