"""What the checker carries along: the whole game, and what is in reach at one line."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Hashable, Mapping
from typing import Protocol

from attrs import Factory, define, evolve, frozen

from ruledsl import limits
from ruledsl.compiler.dispatch import Dispatch
from ruledsl.compiler.mistakes import Mistakes, TooLarge
from ruledsl.compiler.resolve.outline import Outline
from ruledsl.compiler.sources import Sources
from ruledsl.compiler.typed.references import References
from ruledsl.compiler.typed.statements import Routine, Situation
from ruledsl.compiler.typed.symbols import World
from ruledsl.compiler.typed.types import Type
from ruledsl.compiler.typed.values import Function, Group, Local, Typed
from ruledsl.syntax import ast

check_value: Dispatch[Typed] = Dispatch()
check_group: Dispatch[Group] = Dispatch()
check_statement: Dispatch[ast.Statement] = Dispatch()
add_events: Dispatch[ast.Statement] = Dispatch()
"""Given a checked statement that may change a property, adds the rules that wait for that."""

Functions = dict[Hashable, Function | Mistakes]
"""Each define's function for a signature, or else the mistakes among which it was found faulty."""


@frozen
class Scope:
    names: dict[str, Local | None] = Factory(dict)
    """None for a name whose line had a mistake."""
    own: set[str] = Factory(set)
    """The names that this very block gave."""
    situation: Situation = Factory(Situation)
    routine: Routine | None = None
    exits: frozenset[str] = frozenset()
    """What `end` and `cancel` can reach within this routine."""
    part: str = ""
    """The name of the nearest named part, which a decision between options takes."""
    monitoring: bool = False
    looks_back: bool = False
    """Whether there is a span of play for `earlier` and `happened` to look back over."""
    past: bool = False
    fixed: Functions | None = None
    """Within a value that must be known before play, the defines so far, checked with their constants."""
    defines: tuple[ast.Define, ...] = ()
    """Those that are being checked, outermost first."""
    used_at: ast.Node | None = None
    """Within defines, where the outermost one is used."""
    rolls: Mapping[ast.Node, Typed] = Factory(dict)

    def inner(self) -> Scope:
        return evolve(self, names=dict(self.names), own=set())

    def binding(self, local: Local) -> Scope:
        return evolve(self, names={**self.names, local.name: local})

    def opening(self, exit_: str) -> Scope:
        return evolve(self, exits=self.exits | {exit_})

    def followed(self, by: object = True) -> Scope:
        """Where something more may follow, so that a move cannot be the last thing that its rule does."""
        return (
            evolve(self, situation=evolve(self.situation, last=False)) if by and self.situation.last else self
        )


@define
class Instances:
    """The routines and functions so far. A part is checked once for each signature that it is used with."""

    functions: Functions = Factory(dict)
    routines: dict[Hashable, Routine] = Factory(dict)
    counts: Counter[Hashable] = Factory(Counter)
    callers: dict[Routine, Routine | None] = Factory(dict)
    """By which routine each was first reached."""
    waiting: deque[tuple[Routine, Callable[[], None]]] = Factory(deque)
    """Bodies that have yet to be checked. A queue keeps long chains of calls off Python's own stack."""
    doubted: dict[Routine, Callable[[], None]] = Factory(dict)
    """Rules that have so far been reached only from within themselves, where they are skipped."""
    chains: dict[Routine, Scope] = Factory(dict)
    """For each move, the scope in which its rules fire."""


class Regions(Protocol):
    """What can be asked of the regions of one type."""

    def members(self, region: Typed, of: Type, at: ast.Node) -> Group | None:
        """Those of a type, or None if it holds nothing of the sort."""

    def size(self, region: Typed, at: ast.Node) -> Typed: ...


class Checker:
    def __init__(
        self, sources: Sources, outline: Outline, references: References, players: int, mistakes: Mistakes
    ) -> None:
        self.sources = sources
        self.outline = outline
        self.references = references
        self.mistakes = mistakes
        self.world = World(players, outline.rules.most)
        self.instances = Instances()
        self.reached: set[ast.Node] = set()
        self.regions: dict[str, Regions] = {}
        """By the `of` of their type."""
        self.depth = 0
        self.deepest = 0
        """The greatest depth since a define began to be checked."""
        self._steps = 0

    def has_turn(self, scope: Scope) -> bool:
        """Whether it is somebody's turn: not in setup or in a round, outside their turns."""
        now = scope.situation
        return "turn" in self.outline.flows and (now.in_turn or not (now.setting_up or now.in_round))

    def reach(self, further: int, node: ast.Node) -> None:
        """Notes that what stands here goes so much deeper."""
        self.deepest = max(self.deepest, self.depth + further)
        if self.deepest > limits.NESTING:
            hint = "Use fewer blocks, brackets and defines within one another."
            raise TooLarge(node.span, "the rules are too deeply nested here", hint)

    def enter(self, node: ast.Node) -> None:
        """Keeps the limits on checking. Whoever calls this lowers `depth` again afterwards."""
        self._steps += 1
        self.reach(1, node)
        if self._steps > limits.COMPILER_STEPS:
            message = f"the rules are too large: the limit is {limits.COMPILER_STEPS:,} words and operators"
            raise TooLarge(node.span, message, "Use fewer rules, or move what they share into actions.")
        self.depth += 1
