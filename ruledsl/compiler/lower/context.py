"""What lowering carries along: the whole program, and what is in reach at one line."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import ClassVar, NamedTuple

from attrs import Factory, define, evolve, frozen

from ruledsl import limits
from ruledsl.compiler.dispatch import Dispatch
from ruledsl.compiler.layout.state import Layout, Memory
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.emitter import Emitter, Label
from ruledsl.compiler.lower.secrecy import Facts, Secrecy, Secret, Term
from ruledsl.compiler.lower.subroutines import Subroutines
from ruledsl.compiler.mistakes import Mistakes, TooLarge
from ruledsl.compiler.typed.game import Game, Monitor, Scenario
from ruledsl.compiler.typed.statements import Expect, Situation
from ruledsl.compiler.typed.symbols import Board, Deck, Property
from ruledsl.compiler.typed.types import Type
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.machine.instructions import Expr, Load, Style
from ruledsl.machine.layout import SecretGroup
from ruledsl.machine.program import Site


class Value(NamedTuple):
    expr: Expr
    type: Type
    stable: bool = False
    """Whether it stays the same to the end of the block, so that it needs no copy."""
    kind: Expr | None = None
    """For a card: its index in the deck, where that needs no working out."""
    each: Callable[[Expr], Expr] | None = None
    """For a bundle, in place of `expr`: the amount of the good at an index."""


lower_value: Dispatch[Value] = Dispatch()
lower_statement: Dispatch[None] = Dispatch()


@define(kw_only=True)
class Binding(Facts):
    """A name that a line gave. Routines that are inlined share it, and so see one another's changes."""

    value: Value
    slot: Load | None = None
    """Where it is kept, if it can be changed."""


@define
class Chain:
    """The locals of a move, which every link of its chain uses again."""

    mover: Load
    way: Load
    goal: Load
    limit: Load
    left: Load
    taken: Load
    halt: Load
    links: Load
    secrets: list[Secret] = Factory(list)
    """What the later links of the chain are worked out from."""

    SLOTS: ClassVar[int] = 8
    GOING: ClassVar[int] = 0
    STOPPED: ClassVar[int] = 1
    """What `halt` holds for a move that goes no further, but still lands."""
    ENDED: ClassVar[int] = 2

    @classmethod
    def at(cls, first: int) -> Chain:
        return cls(*(Load(first + offset) for offset in range(cls.SLOTS)))  # type: ignore[arg-type]

    @property
    def slots(self) -> tuple[Load, ...]:
        return self.mover, self.way, self.goal, self.limit, self.left, self.taken, self.halt, self.links

    @property
    def going(self) -> Expr:
        return x.eq(self.halt, self.GOING)

    @property
    def landing(self) -> Expr:
        return x.ne(self.halt, self.ENDED)

    @property
    def course(self) -> Load:
        """The locals that say where the move is going, from `way` to `taken`."""
        return Load(self.way.slot, self.taken.slot + 1 - self.way.slot)


@frozen
class Sealed:
    """An open secret group, within which a seat's choices wait in `log`."""

    number: int
    log: Load
    targets: tuple[Property, ...]
    chooser: Expr


class Env(NamedTuple):
    """All that a value can depend on."""

    names: dict[Local, Binding]
    bound: Mapping[Local, Value] = {}
    """The locals of the expression itself: members of groups, and the parameters of functions."""
    chain: Chain | None = None
    memory: Memory | None = None
    sealed: Sealed | None = None
    good: Expr = x.FALSE
    """Within a bundle, the index of the good whose amount is wanted."""

    def binding(self, local: Local, value: Value) -> Env:
        return self._replace(bound={**self.bound, local: value})


@frozen
class Exit:
    """Where `end` or `cancel` goes, and the flags that it sets or clears on the way."""

    label: Label
    flags: tuple[tuple[Load, int], ...] = ()


@frozen
class Scope:
    env: Env = Factory(lambda: Env({}))
    situation: Situation = Factory(Situation)
    exits: Mapping[str, Exit] = Factory(dict)
    running: tuple[Hashable, ...] = ()
    """The activities of the routines that are being inlined, outermost first."""
    within: str = ""
    """The name of the outermost of those, or of the one that is being written to be called."""
    monitor: Monitor | None = None
    cause: Site | None = None
    """For an invariant, the line whose change it is checked after."""
    said: frozenset[str] = frozenset()
    """What later lines of the block tell everyone of, so that this one need not."""
    shown: list[tuple[Term | None, Term | None]] = Factory(list)
    """Secrets shown in this block, and to whom: None for everyone."""

    def exiting(self, name: str, exit_: Exit) -> Scope:
        return evolve(self, exits={**self.exits, name: exit_})


@frozen
class Opening:
    label: Label
    passes: tuple[tuple[Load, Expr], ...]
    needs: str
    """A name in reach there, or an action or rule around it, which a scenario cannot supply."""


@define
class Course:
    """The places in the course of the game that are jumped to from afar."""

    endings: dict[tuple[bool, bool], Label] = Factory(dict)
    """Where the game ends, by whether that is within a turn and within a round."""
    openings: dict[str, Opening] = Factory(dict)
    """Where scenarios can start: at `turn`, and at each phase."""
    expectations: dict[Scenario, Label] = Factory(dict)
    passes: list[tuple[Load, Expr]] = Factory(list)
    """The counter of each open `repeat N times`, and what it holds in the first pass."""
    phases: list[str] = Factory(list)
    """Those that are being lowered."""
    groups: list[SecretGroup] = Factory(list)
    lasting_counters: dict[Deck, list[tuple[int, tuple[int, ...]]]] = Factory(dict)
    """A first counter, and by pile and kind of card: 0, or which from there on, from 1, is then in force."""
    space_counters: dict[Board, int] = Factory(dict)


@define
class Taints:
    """What a branch or loop needs, to tell which older names its secrets reach."""

    changed: list[Binding] = Factory(list)
    exits: list[Secret] = Factory(list)
    """The secrets that decide whether an `end repeat` is reached."""


class Lowering:
    def __init__(self, game: Game, layout: Layout, stack: range, mistakes: Mistakes) -> None:
        self.game = game
        self.world = game.world
        self.layout = layout
        self.stack = stack
        self.mistakes = mistakes
        self.e = Emitter(Site(game.header, "the game"), stack.stop)
        self.subroutines = Subroutines(self.e, stack, len(layout.flags))
        self.secrecy = Secrecy(game.world)
        self.taints = Taints()
        self.course = Course()
        self.written: dict[Hashable, object] = {}
        """Functions and tables that are made once, and used in many places."""
        self.expectations: dict[Expect, tuple[Expr, tuple[tuple[str, Expr, Style], ...]]] = {}
        """The same for invariants: each one's test, and the values that it involves."""
        self._steps = 0

    def kept(self, holder: str, name: str) -> Load | None:
        """The slots of a property that the engine keeps, if this game needs it."""
        found = self.world.properties.get((holder, name))
        return None if found is None else self.layout.arrays[found]

    def value(self, env: Env, typed: Typed) -> Value:
        self._steps += 1
        if self._steps > limits.COMPILER_STEPS:
            message = f"the rules are too large: the limit is {limits.COMPILER_STEPS:,} words and operators"
            raise TooLarge(typed.node.span, message, "Use fewer groups within groups.")
        return lower_value.cases[type(typed)](self, env, typed)

    def expr(self, env: Env, typed: Typed) -> Expr:
        return self.value(env, typed).expr

    def operand(self, env: Env, typed: Typed) -> Value:
        """A value that is to be given a name. A bundle is left to be worked out for each good."""
        if typed.type.sort != "bundle":
            return self.value(env, typed)
        return Value(x.NOTHING, typed.type, each=lambda good: self.expr(env._replace(good=good), typed))
