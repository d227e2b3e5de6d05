"""What lowering carries along: the whole compilation, and what is in reach at one line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from attrs import Factory, define, evolve, field, frozen

from ruledsl import limits
from ruledsl.compiler.emitter import Emitter, Label, at_index
from ruledsl.compiler.merge import Rules
from ruledsl.compiler.mistakes import Mistakes, TooLarge
from ruledsl.compiler.sources import Sources
from ruledsl.compiler.types import Secret, Type, Value
from ruledsl.compiler.world import Property, World
from ruledsl.machine.instructions import Expr, Load, Style, Watching
from ruledsl.machine.layout import SecretGroup
from ruledsl.machine.program import Site
from ruledsl.syntax.tree import Node


@define
class Name:
    """A name that a line gave. `value` is None if that line had a mistake."""

    value: Value | None
    slot: Load | None = None
    """Where it is kept, if it can be changed."""
    secrets: tuple[Secret, ...] = ()


@frozen
class Exit:
    """Where `end` or `cancel` goes. If the turn must be wound up on the way, `flag` is set first."""

    label: Label
    flag: Load | None = None


@define
class Move:
    """The locals of a move, which every link of its chain uses again."""

    done: Label
    mover: Load
    way: Load
    goal: Load
    limit: Load
    left: Load
    taken: Load
    halt: Load
    links: Load
    entries: dict[str, Label] = field(factory=dict, init=False)
    """For each kind of thing that the chain moves, where its steps begin."""
    secrets: list[Secret] = field(factory=list, init=False)
    """What the later links of the chain are worked out from."""

    @property
    def course(self) -> Load:
        """The locals that say where the move is going, from `way` to `taken`."""
        return Load(self.way.slot, self.taken.slot + 1 - self.way.slot)


@define
class Period:
    """What invariants, metrics and scenarios remember of a turn, round, game or change."""

    purposes: Watching = Watching.NOTHING
    copies: dict[Load, Load] = Factory(dict)
    happenings: dict[tuple[str, str], Load] = Factory(dict)
    """By action, and the input asked about or ""."""


@define
class Watcher:
    """An invariant, possibility or metric."""

    node: Node
    when: str
    period: Period
    purpose: Watching
    reads: frozenset[int] = frozenset()
    test: Expr | None = None
    involved: tuple[tuple[str, Expr, Style], ...] = ()
    total: Load | None = None


@frozen
class Opening:
    label: Label
    passes: tuple[tuple[Load, Expr], ...]
    names: tuple[str, ...]
    """The names in reach there, and the actions and rules around it, which a scenario cannot supply."""


@frozen
class Sealed:
    """An open secret group, within which a seat's choices wait in `log`."""

    number: int
    log: Load
    targets: tuple[Property, ...]
    chooser: Expr | None = None


@frozen
class Scope:
    names: dict[str, Name] = Factory(dict)
    own: set[str] = Factory(set)
    """The names that this very block gave."""
    exits: Mapping[str, Exit] = Factory(dict)
    running: tuple[Node, ...] = ()
    """The actions, rules and defines that are being written out, outermost first."""
    part: str = ""
    """The name of the nearest named part, which a decision between options takes."""
    setting_up: bool = False
    in_round: bool = False
    in_turn: bool = False
    move: Move | None = None
    last: bool = False
    """Whether nothing follows in the move's rule, so that another move may."""
    watcher: Watcher | None = None
    cause: Site | None = None
    past: bool = False
    sealed: Sealed | None = None
    following: tuple[Node, ...] = ()
    """The rest of the block, where a `say` may speak for this line."""
    shown: list[tuple[Expr, Expr | None]] = Factory(list)
    """Secrets shown in this block, and to whom: None for everyone."""
    so_far: Mapping[Node, Value] = Factory(dict)
    """In a modifier, the value that its define has until then."""
    rolls: dict[Node, Value] = Factory(dict)
    used_at: Node | None = None
    """Within defines, where the outermost one is used."""

    def inner(self) -> Scope:
        return evolve(self, names=dict(self.names), own=set(), shown=list(self.shown))

    def binding(self, name: str, value: Value) -> Scope:
        return evolve(self, names={**self.names, name: Name(value)})

    def entering(self, part: Node, names: dict[str, Name], carried: Iterable[str] = ("player",)) -> Scope:
        """Within an action, rule or define, which sees only the `carried` ones of its caller's names."""
        kept = {word: self.names[word] for word in carried if word in self.names}
        return evolve(self.inner(), names=kept | names, running=(*self.running, part), following=())


def nodes_by_kind(rules: Rules) -> dict[str, list[Node]]:
    """Every node of the rules, for asking what the game needs before it is lowered."""
    nodes: dict[str, list[Node]] = {}
    for node in (node for part in rules.parts for node in part.walk()):
        nodes.setdefault(node.kind, []).append(node)
    return nodes


class Context:
    def __init__(
        self,
        sources: Sources,
        rules: Rules,
        nodes: Mapping[str, list[Node]],
        players: int,
        mistakes: Mistakes,
    ) -> None:
        self.sources = sources
        self.rules = rules
        self.mistakes = mistakes
        self.world = World(players, rules.most)
        self.e = Emitter(Site(rules.header, "the game"))
        self.nodes = nodes
        self.flows = {node.word: node for node in self.all("flow")}
        self.actions = {node.word: node for node in self.all("action")}
        targets = (node.args[0] for kind in ("set", "raise", "lower") for node in self.all(kind))
        self.reassigned = {target.word for target in targets if target.kind == "name"}
        self.lowered: set[Node] = set()
        self.watchers: list[Watcher] = []
        self.periods = {name: Period() for name in ("turn", "round", "game")}
        self.memory_closed = False
        self.groups: list[SecretGroup] = []
        self.endings: dict[tuple[bool, bool], Label] = {}
        self.openings: dict[str, Opening] = {}
        """Where scenarios can start: at `turn`, and at each phase."""
        self.passes: list[tuple[Load, Expr]] = []
        """The counter of each open `repeat N times`, and what it holds in the first pass."""
        self.phases: list[str] = []
        """Those that are being lowered."""
        self.scenarios: list[tuple[Watcher, Load, Label]] = []
        """Each with the slot that arms it, and where its `expect` lines are."""
        self.option_symbols: dict[str, int] = {}
        self.secrets_read: list[Secret] = []
        self.names_changed: list[tuple[Name, Load, Type]] = []
        self.secret_exits: list[Secret] = []
        """The secrets that decide whether an `end repeat` is reached."""
        self.slots_read: set[int] = set()
        self.space_counters = (0, 0)
        self._steps = self._depth = 0

    def all(self, kind: str) -> list[Node]:
        return self.nodes.get(kind, [])

    def open_here(self, name: str, scope: Scope) -> None:
        """Lets scenarios start here, unless the part has been lowered before."""
        if self.scenarios and name not in self.openings:
            needs = (*scope.names, *(part.word for part in scope.running))
            self.openings[name] = Opening(label := self.e.label(), tuple(self.passes), needs)
            self.e.place(label)

    def has_turn(self, scope: Scope) -> bool:
        """Whether it is somebody's turn: not in setup, nor in a round between its turns."""
        return "turn" in self.flows and not scope.setting_up and (scope.in_turn or not scope.in_round)

    def site(self, node: Node, rule: str | None = None) -> Site:
        return Site(node.span, rule or self.e.site.rule)

    @contextmanager
    def visiting(self, node: Node, rule: str | None = None) -> Iterator[None]:
        """Lowering a node: what is written comes from there, and the limits on lowering are kept."""
        self._steps += 1
        if self._steps > limits.LOWERING_STEPS or self._depth >= limits.LOWERING_DEPTH:
            how = "too deeply nested" if self._depth >= limits.LOWERING_DEPTH else "too large"
            hint = "Each use of an action or define counts in full, so use fewer of them within one another."
            raise TooLarge(node.span, f"written out in full, the rules are {how} here", hint)
        outer, self.e.site = self.e.site, self.site(node, rule)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
            self.e.site = outer

    @contextmanager
    def reading_secrets(self) -> Iterator[list[Secret]]:
        """Gives the secrets that the block reads."""
        outer, self.secrets_read = self.secrets_read, []
        try:
            yield self.secrets_read
        finally:
            self.secrets_read = outer

    def read(self, scope: Scope, array: Load, index: Expr | int = 0, *, past: bool = False) -> Load:
        """Reads declared state: as it is, or under `earlier` from a copy."""
        self.slots_read.add(array.slot)
        if (past or scope.past) and scope.watcher is not None:
            period = scope.watcher.period
            period.purposes |= scope.watcher.purpose
            if array not in period.copies:
                period.copies[array] = self.remember(array.size)
            array = period.copies[array]
        return at_index(array, index)

    def remember(self, size: int) -> Load:
        """Slots in the memory, which lies before the locals: so its size is settled by a trial lowering."""
        if self.memory_closed:
            assert self.mistakes.errors or self.mistakes.doubtful, "the trial lowering missed something"
            return Load(0, size)
        return self.world.reserve(size, self.e.site)
