"""Values, conditions and groups."""

from __future__ import annotations

from attrs import frozen

from ruledsl.syntax.ast.base import Expr, Node, Number, Word

# --- Values -------------------------------------------------------------------------------------------


@frozen(eq=False, repr=False)
class Negative(Expr):
    sign: Word
    number: Number


@frozen(eq=False, repr=False)
class Constant(Expr):
    """`true`, `false` or `none`."""

    word: Word


@frozen(eq=False, repr=False)
class Earlier(Expr):
    keyword: Word
    name: Word


@frozen(eq=False, repr=False)
class Numbered(Expr):
    """`player 2`"""

    kind: Word
    number: Number


@frozen(eq=False, repr=False)
class Step(Node):
    """What follows one `'s`."""

    earlier: Word | None
    name: Word


@frozen(eq=False, repr=False)
class Key(Node):
    """`bid's rank`, to be asked of each member of a group."""

    steps: tuple[Step, ...]

    VARIADIC = True


@frozen(eq=False, repr=False)
class Get(Expr):
    """`player's score`"""

    holder: Expr
    step: Step


@frozen(eq=False, repr=False)
class Brackets(Expr):
    inner: Expr


@frozen(eq=False, repr=False)
class Argument(Node):
    value: Expr
    label: Word


@frozen(eq=False, repr=False)
class Call(Expr):
    """`(share with 7 as sum)`"""

    name: Word
    arguments: tuple[Argument, ...]


@frozen(eq=False, repr=False)
class Arith(Expr):
    left: Expr
    operator: Word
    right: Expr


@frozen(eq=False, repr=False)
class Divide(Expr):
    left: Expr
    right: Expr
    rounding: Word


@frozen(eq=False, repr=False)
class Extreme(Expr):
    """`the lower of X and Y`"""

    which: Word
    left: Expr
    right: Expr


@frozen(eq=False, repr=False)
class The(Expr):
    group: Group


@frozen(eq=False, repr=False)
class TheFirst(Expr):
    group: Group


@frozen(eq=False, repr=False)
class TheOne(Expr):
    """`the winner's coins`"""

    noun: Word
    key: Key


@frozen(eq=False, repr=False)
class Count(Expr):
    other: Word | None
    group: Group


@frozen(eq=False, repr=False)
class Aggregate(Expr):
    """`the total coins of every player`"""

    how: Word
    key: Key
    other: Word | None
    group: Group


# --- Conditions ---------------------------------------------------------------------------------------


@frozen(eq=False, repr=False)
class Both(Expr):
    parts: tuple[Expr, ...]

    VARIADIC = True


@frozen(eq=False, repr=False)
class Either(Expr):
    parts: tuple[Expr, ...]

    VARIADIC = True


@frozen(eq=False, repr=False)
class Relation(Node):
    """`at least`, `on` and the like."""

    words: tuple[Word, ...]

    VARIADIC = True


@frozen(eq=False, repr=False)
class Is(Node):
    negated: Word | None
    relation: Relation | None
    operand: Expr


@frozen(eq=False, repr=False)
class Holds(Node):
    operand: Expr


@frozen(eq=False, repr=False)
class Claim(Expr):
    subject: Expr
    test: Is | Holds


@frozen(eq=False, repr=False)
class Happened(Expr):
    name: Word
    never: Word | None
    who: Expr | None
    label: Word | None


@frozen(eq=False, repr=False)
class Guard(Node):
    """`, if ...` or `, unless ...`."""

    keyword: Word
    condition: Expr


# --- Groups -------------------------------------------------------------------------------------------


@frozen(eq=False, repr=False)
class Determiner(Node):
    """`a`, `another`, `every other`, `no` and the like."""

    words: tuple[Word, ...]

    VARIADIC = True


@frozen(eq=False, repr=False)
class Some(Expr):
    """`a card in stock`, `every player`"""

    determiner: Determiner
    group: Group


@frozen(eq=False, repr=False)
class EachOf(Expr):
    """`every player's coins`"""

    determiner: Determiner
    noun: Word
    key: Key


@frozen(eq=False, repr=False)
class Range(Node):
    low: Expr
    high: Expr


@frozen(eq=False, repr=False)
class Noun(Node):
    name: Word


@frozen(eq=False, repr=False)
class NounIn(Noun):
    place: Expr


@frozen(eq=False, repr=False)
class NounOf(Noun):
    owner: Expr


@frozen(eq=False, repr=False)
class NounRange(Noun):
    bounds: Range


@frozen(eq=False, repr=False)
class NounBeyond(Noun):
    start: Expr
    direction: Expr


@frozen(eq=False, repr=False)
class That(Node):
    test: Is | Holds


@frozen(eq=False, repr=False)
class Whose(Node):
    key: Key
    test: Is | Holds


@frozen(eq=False, repr=False)
class Filters(Node):
    clauses: tuple[That | Whose, ...]

    VARIADIC = True


@frozen(eq=False, repr=False)
class Best(Node):
    way: Word
    key: Key


@frozen(eq=False, repr=False)
class Ranked(Node):
    keys: tuple[Best, ...]

    VARIADIC = True


@frozen(eq=False, repr=False)
class Group(Node):
    noun: Noun
    filter: That | Whose | Filters | None = None
    ranking: Ranked | None = None
