"""A compiled game: its instructions, and everything that is needed to word what they do."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final, Literal

from attrs import Factory, frozen

from ruledsl.diagnostics import Span
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, Expr, Function, Instruction, Style
from ruledsl.machine.layout import Board, Deck, Kind, SecretGroup, Variable
from ruledsl.machine.tiles import TileMap
from ruledsl.machine.words import Blank, Wordbook

PLAIN = Style()

NO_GOODS = NONE + 1
LOST, DRAWN = "The game is lost.", "The game is drawn."
"""These words also tell these two endings from all others."""

FaultKind = Literal["invariant", "range", "endless", "no_option", "arithmetic", "rule", "given", "expect"]
MessageKind = Literal[
    "say", "turn", "roll", "choice", "move", "change", "card", "end", "reason", "question", "ledger", "still"
]  # fmt: skip
"""A `still` is never told. It marks a moment that is worth seeing."""
Topic = Literal[
    "", "round", "option", "choice", "stored choice", "goods choice", "sealed", "roll", "draw", "change",
    "mark", "move", "link", "landing", "transfer", "pile", "gathering", "play", "payment", "holding", "goods",
    "laid", "turn over", "round over",
]  # fmt: skip
"""What a message is of, and so what its values are, for those who retell it."""


@frozen
class Site:
    """A place in the rules, and the name of the part that it is in."""

    span: Span
    rule: str


@frozen
class Message:
    """Words with values between them: `parts` is one longer than `styles`."""

    kind: MessageKind
    parts: tuple[str, ...]
    styles: tuple[Style, ...]
    site: Site
    veiled: bool = False
    """What the others hear in place of a secret. Whoever hears everything has no use for it."""
    topic: Topic = ""
    about: str = ""
    """The name of its decision, option, die, link or property."""
    secret: str = ""
    """For a `say` that names no hearers, a secret that its values are worked out from."""


@frozen
class Fault:
    """A way for the rules to fail in play."""

    kind: FaultKind
    name: str
    """The invariant or scenario, or else the rule."""
    site: Site
    parts: tuple[str, ...]
    values: tuple[tuple[Expr, Style], ...] = ()
    involved: tuple[tuple[str, Expr, Style], ...] = ()
    """What the failing line reads, by name, to show beside it."""
    cause: Site | None = None
    """For an invariant, the line whose change broke it."""


@frozen
class Counter:
    """Something that play may reach. A rule that is written out several times has one counter."""

    kind: Literal[
        "rule", "action", "phase", "branch", "option", "space", "step", "put", "possibility", "ability"
    ]
    name: str
    site: Site


VISITS: Final = ("space", "step", "put")
"""The kinds of counter that each space has: for a piece that lands on it, enters it, or is put on it."""


@frozen
class Parameter:
    name: str
    value: int | bool
    default: int | bool
    low: int | None
    high: int | None
    span: Span


@frozen
class Beat:
    """One answer in a scenario. `value` is an option's name, to be compared in any letter case."""

    verb: Literal["chooses", "rolls", "gives"]
    who: str
    """`player 2`, or the name of the chance event."""
    value: str
    span: Span


@frozen
class Scenario:
    """A scenario, compiled into a program.

    Start from `Program.initial` with `PC` at `entry`, and keep `Watching.INVARIANTS`. Just before resuming
    with the last beat, set slot `armed` to 1. When that turn or round is over, the program either fails
    with an `expect` fault or pauses at `Over`. Without beats, it does so before any other pause.
    """

    name: str
    site: Site
    entry: int
    armed: int
    beats: tuple[Beat, ...]
    story: bool = False
    """It only expects that nothing fails. It is never armed, and is played until it has no more answers."""


@frozen
class Payoff:
    """What players seek. At `Over`, slot `slot + seat` holds that seat's, in any engine. Before, it is 0."""

    slot: int
    low: int
    high: int
    """Bounds that follow from the declared ranges. They can be far apart, up to `BIGGEST_NUMBER` from 0."""


def payoff_name(seat: int) -> str:
    """What a seat's payoff is tallied as. No metric can have this name."""
    return f"Payoff of player {seat + 1}"


@frozen(eq=False)
class Program:
    """A game for one number of players and one value of each parameter.

    A state is the header, the declared state, `memory`, flags that say which rules are running, `stack`,
    and from `first_local` on the locals, which are 0 when not in use. `memory` serves invariants and metrics
    only: it is no part of the position, and stays as it starts in an engine that watches neither.
    """

    title: str
    players: int
    parameters: tuple[Parameter, ...]
    unit: Literal["turn", "round"]
    """What a game's length counts."""
    code: tuple[Instruction, ...]
    sites: tuple[Site, ...]
    """One for each instruction."""
    initial: tuple[int, ...]
    memory: range
    tables: tuple[tuple[int, ...], ...]
    symbols: tuple[str, ...]
    messages: tuple[Message, ...]
    faults: tuple[Fault, ...]
    counters: tuple[Counter, ...]
    """A board that pieces stand on has two runs, each in the order of its spaces: `space` counts a piece that
    lands or is put there, and `step` one that enters, if only in passing."""
    kinds: tuple[Kind, ...]
    variables: tuple[Variable, ...]
    decks: tuple[Deck, ...]
    boards: tuple[Board, ...]
    groups: tuple[SecretGroup, ...]
    teams: tuple[int, ...]
    """The bit mask of the seats in each team."""
    invariants: Mapping[str, Site]
    metrics: Mapping[str, int]
    """The slot in which each metric adds up over a game."""
    strategies: tuple[str, ...]
    standing: tuple[Expr, ...]
    """For each seat, how well it is doing: higher is better. Empty if the rules do not say."""
    looks: Mapping[str, Mapping[str, str]]
    """For a name in the game, any of `colour`, `symbol`, `stack` (a property), `columns` and `picture`."""
    scenarios: tuple[Scenario, ...]
    functions: tuple[Function, ...] = ()
    printed: Mapping[str, str] = Factory(dict)
    """For a name that comes from a spreadsheet, how it is written there."""
    stack: range = range(0)
    """Where the locals of waiting routines lie: see `Call`. Without it there are no flags either."""
    gauges: Mapping[str, tuple[Expr, ...]] = Factory(dict)
    """Numbers that the rules work out, by name: each seat's, or just one if it is the table's."""
    payoff: Payoff | None = None
    """Without one, players seek to be among the `WINNERS`."""
    short_names: Mapping[int, str] = Factory(dict)
    """What a space or a line is called on its own board, where its symbol also says which board."""
    map: TileMap | None = None
    words: Wordbook[Blank] = Factory(Wordbook)

    @property
    def tallied(self) -> dict[str, int]:
        """The slots whose values at the end of a game are averaged: the metrics, and then the payoffs."""
        if self.payoff is None:
            return dict(self.metrics)
        return {
            **self.metrics,
            **{payoff_name(seat): self.payoff.slot + seat for seat in range(self.players)},
        }

    @property
    def first_local(self) -> int:
        """Where the locals of the running routine begin."""
        return max(self.memory.stop, self.stack.stop)

    @property
    def everyone(self) -> int:
        """The bit mask of all seats."""
        return (1 << self.players) - 1

    @property
    def has_secrets(self) -> bool:
        """Whether some lasting state is kept from some seat. Secret groups alone do not count."""
        piles = (pile.viewers for deck in self.decks for pile in deck.piles)
        slots = (mask for variable in self.variables for mask in variable.viewers)
        return any(mask != self.everyone for mask in (*piles, *slots))

    def board_of(self, space: int) -> Board | None:
        return next((board for board in self.boards if space in board.spaces), None)

    def name(self, value: int, style: Style = PLAIN) -> str:
        """A value in the designer's terms."""
        if value == NONE:
            return "none"
        if style.kind == "truth":
            return "true" if value else "false"
        if style.kind == "goods":
            term = f"{' + ' * (value & 1)}{value >> 1} {self.name(style.members[0])}"
            return "nothing" if value == NO_GOODS else term if value >> 1 else ""
        if style.kind == "set":
            return " + ".join(self.name(m) for bit, m in enumerate(style.members) if value >> bit & 1)
        if style.kind == "region":
            return f"the region of {self.name(style.members[value % len(style.members)])}"
        text = self.symbols[value - FIRST_SYMBOL] if value >= FIRST_SYMBOL else str(value)
        if style.kind == "space" and (board := self.board_of(value)) is not None:
            roads = {link.name for link in board.links if board.shape == "network"}
            kinds = [kind for kind, spaces in board.kinds.items() if value in spaces and kind not in roads]
            if kinds:
                return f"{text} ({', '.join(kinds).replace('_', ' ')})"
        return text

    def as_printed(self, names: str) -> str:
        """Names, such as `name` gives, with those from a spreadsheet as they are written there."""
        return " ".join(self.printed.get(word, word) for word in names.split(" ")) if self.printed else names

    def sentence(self, message: int, values: tuple[int, ...]) -> str:
        """A line of narration."""
        told = self.messages[message]
        names = [
            self.as_printed(self.name(value, style)) for value, style in zip(values, told.styles, strict=True)
        ]
        text = "".join(part + name for part, name in zip(told.parts, [*names, ""], strict=True))
        return text if told.parts[0] else text[:1].upper() + text[1:]
