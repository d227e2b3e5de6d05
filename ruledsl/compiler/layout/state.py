"""Gives a slot to everything that lasts: the declared state, the monitors' memory, and the rules' flags."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from attrs import Factory, define, frozen

from ruledsl import limits
from ruledsl.compiler.layout import inlining
from ruledsl.compiler.layout.summaries import Store, Summaries, Summary
from ruledsl.compiler.mistakes import state_too_large
from ruledsl.compiler.typed.game import Game, Monitor
from ruledsl.compiler.typed.symbols import Deck, Property, World
from ruledsl.diagnostics import Span
from ruledsl.machine.instructions import BITS_PER_SLOT, HEADER_SLOTS, NONE, Load, Watching

FEW = 16
"""With no more candidates than this, it is quicker to look at each than to keep a bit set of them."""


@frozen
class DeckSlots:
    """`machine/layout.py` says what each holds."""

    counts: Load
    sizes: Load
    present: Load | None
    fixed: Load | None
    order: Load | None
    seen: Load | None
    known: Load | None
    mingled: Load | None
    viewers: tuple[int, ...]
    """For each pile."""
    stacks: tuple[int, ...]
    owners: tuple[int, ...]
    """For each pile, the player who has it or owns the piece that has it, or none."""
    tracked: bool
    """Whether bots follow its moves. With one hidden pile there is no need, and goods come from nowhere."""


@define(eq=False)
class Memory:
    """What invariants, metrics and scenarios remember of a turn, round, game or change."""

    purposes: Watching = Watching.NOTHING
    copies: dict[Load, Load] = Factory(dict)
    happenings: dict[tuple[str, str], Load] = Factory(dict)
    """By action, and the input asked about or ""."""


class Layout:
    def __init__(self, game: Game) -> None:
        self.initial = [0] * HEADER_SLOTS
        self.arrays: dict[Property, Load] = {}
        self.shown: dict[Property, Load] = {}
        """For a secret that can be shown, the seats that were shown each present value."""
        self.viewers: dict[Property, tuple[int, ...]] = {}
        """For each slot."""
        for each in game.world.properties.values():
            self._property(each)
        self.decks = {deck: self._deck(deck, game.world) for deck in game.world.decks.values()}
        self.payoffs = self._reserve(game.world.players, game.header) if game.payoff else None

        declared = len(self.initial)
        self.summaries = Summaries(game.world)
        self.periods = {unit: Memory() for unit in ("turn", "round", "game")}
        self.memories: dict[Monitor, Memory] = {}
        self.totals: dict[Monitor, Load] = {}
        """Where each metric adds up."""
        self.readers: dict[Store, list[Monitor]] = defaultdict(list)
        """The monitors that are checked whenever something changes."""
        self.askers: dict[str, list[tuple[Memory, str]]] = defaultdict(list)
        """For a rule or action, where its happening is remembered, and for which input or ""."""
        others = [
            self._monitor(each) for each in (*game.monitors, *(one.expectations for one in game.scenarios))
        ]
        self.armed = {each: self._reserve(1, each.node.span) for each in game.scenarios}
        """Set once a scenario has had its last answer."""
        self.memory = range(declared, len(self.initial))

        others += (self.summaries.of(*scenario.givens) for scenario in game.scenarios)
        others += (self.summaries.of(each[1]) for each in (game.standing, game.payoff) if each)
        self.plan = inlining.plan(game, self.summaries, others)
        self.flags: dict[Hashable, Load] = {
            each: self._reserve(1, game.header) for each in self.plan.reentrant
        }
        self.depth = self._reserve(1, game.header) if self.plan.recursive else None
        """How many of the plan's `recursive` abilities are running."""

    def _reserve(self, size: int, at: Span) -> Load:
        """Slots that start at 0."""
        if len(self.initial) + size > limits.STATE_SLOTS:
            raise state_too_large(at)
        self.initial += [0] * size
        return Load(len(self.initial) - size, size)

    def _property(self, each: Property) -> None:
        array = self.arrays[each] = self._reserve(each.size, each.node.span)
        self.initial[array.slot :] = each.starting * (each.size // len(each.starting))
        self.viewers[each] = tuple(
            mask for mask in each.viewers for _ in range(each.size // len(each.holders))
        )
        if each.can_be_shown:
            self.shown[each] = self._reserve(each.size, each.node.span)

    def _deck(self, deck: Deck, world: World) -> DeckSlots:
        at, piles, stacks = deck.node.span, len(deck.piles), max(deck.stacks) + 1

        owners = world.pile_owners(deck)
        face_down = any(
            owner != NONE and not it.viewers for owner, it in zip(owners, deck.piles, strict=True)
        )

        def wanted(needed: object, size: int) -> Load | None:
            return self._reserve(size, at) if needed else None

        slots = DeckSlots(
            counts=self._reserve(piles * deck.kinds, at),
            sizes=self._reserve(piles, at),
            present=wanted(deck.kinds > FEW, bit_slots(piles * deck.kinds)),
            fixed=wanted(stacks, piles),
            order=wanted(stacks, stacks * deck.total),
            seen=wanted(stacks, stacks * deck.total),
            known=wanted(deck.remembered, world.players * (1 + deck.total)),
            mingled=wanted(deck.goods is None and face_down, 1),
            viewers=tuple(pile.viewers for pile in deck.piles),
            stacks=tuple(deck.stacks),
            owners=owners,
            tracked=deck.goods is None and sum(pile.viewers != world.everyone for pile in deck.piles) > 1,
        )
        for pile, start in (dict.fromkeys(deck.full, tuple(deck.copies)) | deck.starts).items():
            self.initial[slots.sizes.slot + pile] = sum(start)
            for card, copies in enumerate(start, pile * deck.kinds):
                self.initial[slots.counts.slot + card] = copies
                if slots.present is not None and copies:
                    self.initial[slots.present.slot + card // BITS_PER_SLOT] |= 1 << card % BITS_PER_SLOT
        return slots

    def _monitor(self, monitor: Monitor) -> Summary:
        summary, at = self.summaries.of(*monitor.body, *filter(None, [monitor.value])), monitor.node.span
        memory = self.memories[monitor] = self.periods.get(monitor.when) or Memory()
        if summary.recalls or summary.happenings:
            memory.purposes |= monitor.purpose
        for array in (array for store in summary.recalls for array in self._arrays_of(store)):
            if array not in memory.copies:
                memory.copies[array] = self._reserve(array.size, at)
        for key, size in summary.happenings.items():
            if key not in memory.happenings:
                memory.happenings[key] = self._reserve(size, at)
                self.askers[key[0]].append((memory, key[1]))
        if monitor.purpose == Watching.METRICS:
            self.totals[monitor] = self._reserve(1, at)
        for store in summary.reads if monitor.when in ("always", "change") else ():
            self.readers[store].append(monitor)
        return summary

    def _arrays_of(self, store: Store) -> Sequence[Load]:
        if isinstance(store, Deck):
            slots = self.decks[store]
            return [array for array in (slots.counts, slots.sizes, slots.present) if array is not None]
        return [Load(store) if isinstance(store, int) else self.arrays[store]]


def bit_slots(bits: int) -> int:
    return -(-bits // BITS_PER_SLOT)
