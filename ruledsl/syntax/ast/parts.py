"""A file, its parts, and the lines within them that are not statements."""

from __future__ import annotations

from attrs import frozen

from ruledsl.syntax.ast.base import Dice, Expr, Line, Node, Number, Text, Token, Word
from ruledsl.syntax.ast.deferred import tree_node
from ruledsl.syntax.ast.expressions import Guard, Negative, Noun, Range
from ruledsl.syntax.ast.occurrences import Occurrence
from ruledsl.syntax.ast.sheets import Sheet
from ruledsl.syntax.ast.statements import Anchor, OrNone, Ties

Datum = Token | Negative
"""A field's value: a number, a name, or words in quotes."""


# --- The first line, and a variant's changes ----------------------------------------------------------


@tree_node
class Seats(Node):
    fewest: Number
    most: Number | None


@tree_node
class Game(Line):
    title: Text
    seats: Seats


@tree_node
class Variant(Line):
    title: Text
    bases: tuple[Word | Text, ...]
    seats: Seats | None


@tree_node
class Add(Line):
    part: Line


@tree_node
class Replace(Line):
    part: Line


@tree_node
class Remove(Line):
    kind: Word
    term: Term | None


@tree_node
class Default(Line):
    """`set PARAMETER to VALUE`, in a variant or a scenario."""

    name: Word
    value: Expr


@tree_node
class BoardHas(Line):
    name: Word | None


@tree_node
class DeckHas(Line):
    name: Word


@tree_node
class ListHas(Line):
    name: Word


# --- Components ---------------------------------------------------------------------------------------


@tree_node
class Part(Line):
    """A line that declares something by name."""

    name: Word


@tree_node
class Parameter(Part):
    default: Expr
    bounds: Range | None


@tree_node
class Die(Part):
    faces: tuple[Expr, ...]


@tree_node
class Field(Node):
    name: Word
    value: Datum


@tree_node
class Deck(Part):
    source: Sheet | tuple[Field, ...] | None

    @property
    def sheet(self) -> Sheet | None:
        return self.source if isinstance(self.source, Sheet) else None

    @property
    def defaults(self) -> tuple[Field, ...]:
        return tuple(self.source.find(Field)) if isinstance(self.source, Sheet) else self.source or ()


@tree_node
class Series(Node):
    """`for each rank from 1 to 9`"""

    name: Word
    bounds: Range | None


@tree_node
class Cards(Part):
    copies: Expr
    series: tuple[Series, ...]
    fields: tuple[Field, ...]

    VARIADIC = True


@tree_node
class List(Part):
    source: Sheet | tuple[Word, ...] | None


@tree_node
class Entry(Part):
    fields: tuple[Field, ...] | None


@tree_node
class Piece(Part):
    count: Expr
    per: Word | None
    starts: tuple[Expr, ...] | None


@tree_node
class Team(Part):
    members: tuple[Expr, ...]


@tree_node
class Has(Line):
    holder: Word
    of: Word | None = None


@tree_node
class Starting(Node):
    value: Expr
    each: Word | None


class Full(Node):
    pass


@tree_node
class Reset(Node):
    period: Word


@tree_node
class Seen(Node):
    by: Word


@tree_node
class Property(Line):
    each: Word | None
    name: Word
    noun: Noun
    traits: tuple[OrNone | Starting | Full | Reset | Seen, ...]

    VARIADIC = True


@tree_node
class Look(Part):
    fields: tuple[Field, ...]


# --- Boards -------------------------------------------------------------------------------------------


@tree_node
class Going(Node):
    forward: Word
    back: Word | None


class Diagonals(Node):
    pass


class Corners(Node):
    pass


@tree_node
class Track(Line):
    shape: Word
    name: Word
    bounds: Range
    per: Word | None
    going: Going


@tree_node
class Network(Line):
    name: Word
    bounds: Range | None
    per: Word | None
    going: Going | None


@tree_node
class Grid(Line):
    shape: Word
    name: Word
    width: Expr
    height: Expr
    per: Word | None
    diagonals: Diagonals | None
    corners: Corners | None


@tree_node
class Hexagon(Line):
    name: Word
    radius: Expr
    per: Word | None
    corners: Corners | None


Board = Track | Network | Grid | Hexagon


class Feature(Part):
    """A line below a board that names a kind of space, a field, a link or a line."""


@tree_node
class Stretch(Node):
    first: Expr
    last: Expr | None


@tree_node
class Marking(Feature):
    stretches: tuple[Stretch, ...]


@tree_node
class SpaceField(Feature):
    value: Datum
    stretches: tuple[Stretch, ...]


class OneWay(Node):
    pass


@tree_node
class Links(Feature):
    chains: tuple[tuple[Expr, ...], ...] | Sheet


@tree_node
class DirectedLinks(Links):
    one_way: OneWay | None
    fields: tuple[Field, ...] | None


@tree_node
class TwoWayLinks(Links):
    fields: tuple[Field, ...] | None


@tree_node
class ListedLines(Feature):
    spaces: tuple[tuple[Expr, ...], ...]


@tree_node
class Lines(Feature):
    length: Expr
    ways: tuple[Word, ...]


@tree_node
class Shaped(Feature):
    source: Word
    freedoms: tuple[Word, ...] | None


@tree_node
class NamedSpaces(Line):
    names: tuple[Word, ...]


@tree_node
class SpacesFile(Line):
    sheet: Sheet


@tree_node
class Position(Node):
    space: Expr
    across: Expr
    down: Expr


@tree_node
class Positioning(Line):
    positions: tuple[Position, ...]


# --- Defines, rules and actions -----------------------------------------------------------------------


@tree_node
class ValueTerm(Node):
    """`fortune`"""

    name: Word


@tree_node
class AdjectiveTerm(Node):
    """`player is poor`"""

    subject: Word
    name: Word


@tree_node
class PropertyTerm(Node):
    """`player's wealth`"""

    subject: Word
    name: Word


@tree_node
class RelationTerm(Node):
    """`rival of player`"""

    name: Word
    subject: Word


Term = ValueTerm | AdjectiveTerm | PropertyTerm | RelationTerm


@tree_node
class Input(Node):
    noun: Word
    name: Word


@tree_node
class Meaning(Node):
    value: Expr
    ties: Ties | None


@tree_node
class Define(Line):
    term: Term
    inputs: tuple[Input, ...] | None
    meaning: Meaning | None


@tree_node
class Case(Line):
    value: Expr
    guard: Guard | None


@tree_node
class Modifier(Part):
    anchor: Anchor | None
    term: Term
    guard: Guard | None
    value: Expr


@tree_node
class Flow(Part):
    """`setup:`, `round:`, `turn:`, or one of several kinds of turn: `turn drafting:`."""

    kind: Word | None = None


@tree_node
class Trigger(Node):
    """What a rule waits for. The subject is what starts or ends, or who acts."""

    subject: Word


class Starts(Trigger):
    pass


class Ends(Trigger):
    pass


class Instead(Trigger):
    pass


@tree_node
class Deed(Trigger):
    """Something that a player or piece does to a space or card."""

    target: Expr


class Enters(Deed):
    pass


class Lands(Deed):
    pass


class Plays(Deed):
    pass


@tree_node
class Nesting(Node):
    """`even within itself`, or `never`."""

    word: Word


@tree_node
class Rule(Part):
    anchor: Anchor | None
    trigger: Trigger | Occurrence
    guard: Guard | None
    nesting: Nesting | None = None


@tree_node
class Action(Part):
    inputs: tuple[Input, ...] | None


# --- Checks, measures and strategies ------------------------------------------------------------------


@tree_node
class Always(Part):
    """An invariant that holds after every change."""

    condition: Expr


@tree_node
class Invariant(Part):
    period: Word


@tree_node
class Possibility(Part):
    period: Word | None
    condition: Expr


@tree_node
class Metric(Part):
    period: Word
    value: Expr


Monitor = Always | Invariant | Possibility | Metric


@tree_node
class Standing(Line):
    holder: Word
    value: Expr


@tree_node
class Payoff(Line):
    holder: Word
    value: Expr


class Strategy(Part):
    pass


@tree_node
class PreferOption(Line):
    name: Word
    guard: Guard | None


@tree_node
class PreferValue(Line):
    value: Expr
    name: Word
    guard: Guard | None


@tree_node
class PreferBest(Line):
    name: Word
    way: Word
    score: Expr
    guard: Guard | None


Preference = PreferOption | PreferValue | PreferBest
"""Its `name` is the option, or the decision, that it speaks of."""


@tree_node
class Scenario(Part):
    seats: Seats
    start: Word | None


@tree_node
class Given(Line):
    condition: Expr


@tree_node
class Answer(Node):
    words: tuple[Token, ...]

    VARIADIC = True


@tree_node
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
