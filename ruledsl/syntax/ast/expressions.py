"""Values, conditions and groups."""

from __future__ import annotations

from ruledsl.syntax.ast.base import Expr, Node, Number, Word
from ruledsl.syntax.ast.deferred import tree_node

# --- Values -------------------------------------------------------------------------------------------


@tree_node
class Negative(Expr):
    sign: Word
    number: Number


@tree_node
class Quantity(Expr):
    """`2 wood`, `7 copper`"""

    count: Number
    name: Word


@tree_node
class Constant(Expr):
    """`true`, `false` or `none`."""

    word: Word


@tree_node
class Earlier(Expr):
    keyword: Word
    name: Word


@tree_node
class Numbered(Expr):
    """`player 2`"""

    kind: Word
    number: Number


@tree_node
class Step(Node):
    """What follows one `'s`."""

    earlier: Word | None
    name: Word


@tree_node
class Key(Node):
    """`bid's rank`, to be asked of each member of a group."""

    steps: tuple[Step, ...]

    VARIADIC = True


@tree_node
class Get(Expr):
    """`player's score`"""

    holder: Expr
    step: Step


@tree_node
class Brackets(Expr):
    inner: Expr


@tree_node
class Argument(Node):
    value: Expr
    label: Word


@tree_node
class Call(Expr):
    """`(share with 7 as sum)`"""

    name: Word
    arguments: tuple[Argument, ...]


@tree_node
class Arith(Expr):
    left: Expr
    operator: Word
    right: Expr


@tree_node
class Divide(Expr):
    left: Expr
    right: Expr
    rounding: Word


@tree_node
class Extreme(Expr):
    """`the lower of X and Y`"""

    which: Word
    left: Expr
    right: Expr


@tree_node
class The(Expr):
    group: Group


@tree_node
class TheFirst(Expr):
    group: Group


@tree_node
class TheOne(Expr):
    """`the winner's coins`"""

    noun: Word
    key: Key


@tree_node
class Count(Expr):
    other: Word | None
    group: Group


@tree_node
class Aggregate(Expr):
    """`the total coins of every player`"""

    how: Word
    key: Key
    other: Word | None
    group: Group


# --- Conditions ---------------------------------------------------------------------------------------


@tree_node
class Both(Expr):
    parts: tuple[Expr, ...]

    VARIADIC = True


@tree_node
class Either(Expr):
    parts: tuple[Expr, ...]

    VARIADIC = True


@tree_node
class Relation(Node):
    """`at least`, `on` and the like."""

    words: tuple[Word, ...]

    VARIADIC = True


@tree_node
class Is(Node):
    negated: Word | None
    relation: Relation | None
    operand: Expr


@tree_node
class Holds(Node):
    operand: Expr


class Covers(Holds):
    __slots__ = ()


class Bound(Relation):
    """`at least`, `fewer than` and the like."""


@tree_node
class Tally(Expr):
    """`at least 3 cards`, after `holds`."""

    bound: Bound
    count: Expr
    group: Group


@tree_node
class Ways(Node):
    """`along every road, not through a fort`"""

    group: Group
    barrier: Expr | None = None


@tree_node
class Connected(Node):
    """`is connected to harbour along every road`"""

    negated: Word | None
    operand: Expr
    ways: Ways


@tree_node
class Claim(Expr):
    subject: Expr
    test: Is | Holds | Connected


@tree_node
class Happened(Expr):
    name: Word
    never: Word | None
    who: Expr | None
    label: Word | None


@tree_node
class Guard(Node):
    """`, if ...` or `, unless ...`."""

    keyword: Word
    condition: Expr


# --- Groups -------------------------------------------------------------------------------------------


@tree_node
class Determiner(Node):
    """`a`, `another`, `every other`, `no` and the like."""

    words: tuple[Word, ...]

    VARIADIC = True


@tree_node
class Some(Expr):
    """`a card in stock`, `every player`"""

    determiner: Determiner
    group: Group


@tree_node
class EachOf(Expr):
    """`every player's coins`"""

    determiner: Determiner
    noun: Word
    key: Key


@tree_node
class Range(Node):
    low: Expr
    high: Expr


@tree_node
class Noun(Node):
    name: Word


@tree_node
class NounIn(Noun):
    place: Expr


@tree_node
class NounInAny(Noun):
    """`card in market or in reserve`"""

    places: tuple[Expr, ...]

    VARIADIC = True


@tree_node
class NounOf(Noun):
    owner: Expr


@tree_node
class NounRange(Noun):
    bounds: Range


@tree_node
class NounBeyond(Noun):
    start: Expr
    direction: Expr


@tree_node
class That(Node):
    test: Is | Holds | Connected


@tree_node
class Whose(Node):
    key: Key
    test: Is | Holds | Connected


@tree_node
class Filters(Node):
    clauses: tuple[That | Whose, ...]

    VARIADIC = True


@tree_node
class Best(Node):
    way: Word
    key: Key


@tree_node
class Ranked(Node):
    keys: tuple[Best, ...]

    VARIADIC = True


@tree_node
class Group(Node):
    noun: Noun
    filter: That | Whose | Filters | None = None
    ranking: Ranked | None = None
