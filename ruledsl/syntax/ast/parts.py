"""A file, its parts, and the lines within them that are not statements."""

from __future__ import annotations

from attrs import frozen

from ruledsl.syntax.ast.base import Dice, Expr, Line, Node, Number, Text, Token, Word
from ruledsl.syntax.ast.expressions import Guard, Negative, Noun, Range
from ruledsl.syntax.ast.statements import Anchor, OrNone, Ties

Datum = Token | Negative
"""A field's value: a number, a name, or words in quotes."""


# --- The first line, and a variant's changes ----------------------------------------------------------


@frozen(eq=False, repr=False)
class Seats(Node):
    fewest: Number
    most: Number | None


@frozen(eq=False, repr=False)
class Game(Line):
    title: Text
    seats: Seats


@frozen(eq=False, repr=False)
class Variant(Line):
    title: Text
    bases: tuple[Word | Text, ...]
    seats: Seats | None


@frozen(eq=False, repr=False)
class Add(Line):
    part: Line


@frozen(eq=False, repr=False)
class Replace(Line):
    part: Line


@frozen(eq=False, repr=False)
class Remove(Line):
    kind: Word
    term: Term | None


@frozen(eq=False, repr=False)
class Default(Line):
    """`set PARAMETER to VALUE`, in a variant or a scenario."""

    name: Word
    value: Expr


class BoardHas(Line):
    __slots__ = ()


@frozen(eq=False, repr=False)
class DeckHas(Line):
    name: Word


@frozen(eq=False, repr=False)
class ListHas(Line):
    name: Word


# --- Components ---------------------------------------------------------------------------------------


@frozen(eq=False, repr=False)
class Part(Line):
    """A line that declares something by name."""

    name: Word


@frozen(eq=False, repr=False)
class Parameter(Part):
    default: Expr
    bounds: Range | None


@frozen(eq=False, repr=False)
class Die(Part):
    faces: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Field(Node):
    name: Word
    value: Datum


@frozen(eq=False, repr=False)
class Deck(Part):
    sheet: Text | None = None


@frozen(eq=False, repr=False)
class Series(Node):
    """`for each rank from 1 to 9`"""

    name: Word
    bounds: Range | None


@frozen(eq=False, repr=False)
class Cards(Part):
    copies: Expr
    series: tuple[Series, ...]
    fields: tuple[Field, ...]

    VARIADIC = True


@frozen(eq=False, repr=False)
class List(Part):
    source: Text | tuple[Word, ...] | None


@frozen(eq=False, repr=False)
class Entry(Part):
    fields: tuple[Field, ...] | None


@frozen(eq=False, repr=False)
class Piece(Part):
    count: Expr
    per: Word | None
    starts: tuple[Expr, ...] | None


@frozen(eq=False, repr=False)
class Team(Part):
    members: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Has(Line):
    holder: Word


@frozen(eq=False, repr=False)
class Starting(Node):
    value: Expr


class Full(Node):
    __slots__ = ()


@frozen(eq=False, repr=False)
class Reset(Node):
    period: Word


@frozen(eq=False, repr=False)
class Seen(Node):
    by: Word


@frozen(eq=False, repr=False)
class Property(Line):
    each: Word | None
    name: Word
    noun: Noun
    traits: tuple[OrNone | Starting | Full | Reset | Seen, ...]

    VARIADIC = True


@frozen(eq=False, repr=False)
class Look(Part):
    fields: tuple[Field, ...]


# --- Boards -------------------------------------------------------------------------------------------


@frozen(eq=False, repr=False)
class Going(Node):
    forward: Word
    back: Word | None


class Diagonals(Node):
    __slots__ = ()


@frozen(eq=False, repr=False)
class Track(Line):
    shape: Word
    name: Word
    bounds: Range
    going: Going


@frozen(eq=False, repr=False)
class Network(Line):
    name: Word
    bounds: Range | None
    going: Going | None


@frozen(eq=False, repr=False)
class Grid(Line):
    shape: Word
    name: Word
    width: Expr
    height: Expr
    diagonals: Diagonals | None


@frozen(eq=False, repr=False)
class Hexagon(Line):
    name: Word
    radius: Expr


Board = Track | Network | Grid | Hexagon


class Feature(Part):
    """A line below a board that names a kind of space, a field, a link or a line."""

    __slots__ = ()


@frozen(eq=False, repr=False)
class Stretch(Node):
    first: Expr
    last: Expr | None


@frozen(eq=False, repr=False)
class Marking(Feature):
    stretches: tuple[Stretch, ...]


@frozen(eq=False, repr=False)
class SpaceField(Feature):
    value: Datum
    stretches: tuple[Stretch, ...]


class OneWay(Node):
    __slots__ = ()


@frozen(eq=False, repr=False)
class Links(Feature):
    chains: tuple[tuple[Expr, ...], ...] | Text
    one_way: OneWay | None = None


class TwoWayLinks(Links):
    __slots__ = ()


@frozen(eq=False, repr=False)
class ListedLines(Feature):
    spaces: tuple[tuple[Expr, ...], ...]


@frozen(eq=False, repr=False)
class Lines(Feature):
    length: Expr
    ways: tuple[Word, ...]


@frozen(eq=False, repr=False)
class NamedSpaces(Line):
    names: tuple[Word, ...]


@frozen(eq=False, repr=False)
class SpacesFile(Line):
    sheet: Text


@frozen(eq=False, repr=False)
class Position(Node):
    space: Expr
    across: Expr
    down: Expr


@frozen(eq=False, repr=False)
class Positioning(Line):
    positions: tuple[Position, ...]


# --- Defines, rules and actions -----------------------------------------------------------------------


@frozen(eq=False, repr=False)
class ValueTerm(Node):
    """`fortune`"""

    name: Word


@frozen(eq=False, repr=False)
class AdjectiveTerm(Node):
    """`player is poor`"""

    subject: Word
    name: Word


@frozen(eq=False, repr=False)
class PropertyTerm(Node):
    """`player's wealth`"""

    subject: Word
    name: Word


@frozen(eq=False, repr=False)
class RelationTerm(Node):
    """`rival of player`"""

    name: Word
    subject: Word


Term = ValueTerm | AdjectiveTerm | PropertyTerm | RelationTerm


@frozen(eq=False, repr=False)
class Input(Node):
    noun: Word
    name: Word


@frozen(eq=False, repr=False)
class Meaning(Node):
    value: Expr
    ties: Ties | None


@frozen(eq=False, repr=False)
class Define(Line):
    term: Term
    inputs: tuple[Input, ...] | None
    meaning: Meaning | None


@frozen(eq=False, repr=False)
class Case(Line):
    value: Expr
    guard: Guard | None


@frozen(eq=False, repr=False)
class Modifier(Part):
    anchor: Anchor | None
    term: Term
    guard: Guard | None
    value: Expr


class Flow(Part):
    """`setup:`, `round:` or `turn:`."""

    __slots__ = ()


@frozen(eq=False, repr=False)
class Trigger(Node):
    """What a rule waits for. The subject is what starts or ends, or who acts."""

    subject: Word


class Starts(Trigger):
    __slots__ = ()


class Ends(Trigger):
    __slots__ = ()


class Instead(Trigger):
    __slots__ = ()


@frozen(eq=False, repr=False)
class Deed(Trigger):
    """Something that a player or piece does to a space or card."""

    target: Expr


class Enters(Deed):
    __slots__ = ()


class Lands(Deed):
    __slots__ = ()


class Plays(Deed):
    __slots__ = ()


@frozen(eq=False, repr=False)
class Rule(Part):
    anchor: Anchor | None
    trigger: Trigger
    guard: Guard | None


@frozen(eq=False, repr=False)
class Action(Part):
    inputs: tuple[Input, ...] | None


# --- Checks, measures and strategies ------------------------------------------------------------------


@frozen(eq=False, repr=False)
class Always(Part):
    """An invariant that holds after every change."""

    condition: Expr


@frozen(eq=False, repr=False)
class Invariant(Part):
    period: Word


@frozen(eq=False, repr=False)
class Possibility(Part):
    period: Word | None
    condition: Expr


@frozen(eq=False, repr=False)
class Metric(Part):
    period: Word
    value: Expr


Monitor = Always | Invariant | Possibility | Metric


@frozen(eq=False, repr=False)
class Standing(Line):
    holder: Word
    value: Expr


class Strategy(Part):
    __slots__ = ()


@frozen(eq=False, repr=False)
class PreferOption(Line):
    name: Word
    guard: Guard | None


@frozen(eq=False, repr=False)
class PreferValue(Line):
    value: Expr
    name: Word
    guard: Guard | None


@frozen(eq=False, repr=False)
class PreferBest(Line):
    name: Word
    way: Word
    score: Expr
    guard: Guard | None


Preference = PreferOption | PreferValue | PreferBest
"""Its `name` is the option, or the decision, that it speaks of."""


@frozen(eq=False, repr=False)
class Scenario(Part):
    seats: Seats
    start: Word | None


@frozen(eq=False, repr=False)
class Given(Line):
    condition: Expr


@frozen(eq=False, repr=False)
class Answer(Node):
    words: tuple[Token, ...]

    VARIADIC = True


@frozen(eq=False, repr=False)
class When(Line):
    who: Expr | Dice
    verb: Word
    answers: tuple[Answer, ...]


@frozen
class File:
    name: str
    header: Game | Variant | None
    """None when the first line could not be read."""
    parts: tuple[Line, ...]
    unread_words: frozenset[str] = frozenset()
    """The words of lines that had mistakes. One of them may be a name that such a line declares."""
    comments: tuple[str, ...] = ()
    """Those below the last line."""
