"""A whole checked game, for one number of players and one value of each parameter."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import frozen

from ruledsl.compiler.typed.references import References
from ruledsl.compiler.typed.statements import Body, Routine
from ruledsl.compiler.typed.symbols import World
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.diagnostics import Span
from ruledsl.machine.instructions import Watching
from ruledsl.machine.program import Beat
from ruledsl.machine.words import Wordbook
from ruledsl.syntax import ast


@frozen(eq=False)
class Monitor:
    """An invariant, a possibility, a metric or a scenario's expectations: it looks, and changes nothing."""

    node: ast.Part
    when: str
    """`always`, `change`, `turn`, `round`, `game` or `scenario`."""
    purpose: Watching
    body: Body = ()
    value: Typed | None = None
    """What a metric adds up, or what a possibility asks."""

    @property
    def name(self) -> str:
        return self.node.name.text


@frozen(eq=False)
class Scenario:
    node: ast.Scenario
    givens: Body
    beats: tuple[Beat, ...]
    expectations: Monitor


@frozen(eq=False)
class Words:
    book: Wordbook[Typed]
    player: Local
    subjects: tuple[Local, ...]
    """The names by which texts speak of their own card, entry or space."""


@frozen(eq=False)
class Game:
    title: str
    header: Span
    world: World
    flows: Mapping[str, Routine]
    """`setup`, if there is one, and the outermost of `round` and `turn`."""
    has_turns: bool
    has_plain_turns: bool
    """Whether a `turn:` with no name is taken in play. Scenarios then start at that kind."""
    monitors: tuple[Monitor, ...]
    standing: tuple[Local, Typed] | None
    payoff: tuple[Local, Typed] | None
    gauges: Mapping[str, tuple[Local | None, Typed]]
    strategies: tuple[str, ...]
    looks: Mapping[str, Mapping[str, str]]
    words: Words
    scenarios: tuple[Scenario, ...]
    references: References
    reached: frozenset[ast.Node]
    """The rules, actions, defines and lines of strategies that something uses."""
