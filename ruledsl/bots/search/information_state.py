"""All that a search is told of a position: a state with every secret wiped, and how to make them up again.

This is the only part of a search that reads the real state. A recipe is a run of these steps, then END:

    DEAL, a deck, cards, piles, each card's kind, and for each pile its number and the cards it lacks
    FIT, a deck, cards, groups, each card's kind, and for each group the number of its pile, the cards that it
        lacks, and a bit set of the kinds that it may take: a deal with limits
    ROW, the address of a table, its rows, its width, and a slot for each column: copies a random row
    POINT, a deck, a slot, and the deck's first, piles and sizes: another card of the same pile
    ORDER, a deck, a stack's number and size, and the slots of its order and fixed count: fixes every card

A deck is three numbers: the slot of its counts, that of its bit set (or 0), and its kinds.
"""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain

from attrs import frozen

from ruledsl.bots.search.beliefs import Beliefs, Slots
from ruledsl.bots.search.tracking import Contradiction, Tracker, mask_of
from ruledsl.machine import frames, piles, views
from ruledsl.machine.instructions import BITS_PER_SLOT, NONE, PC, Decide, HiddenLocal
from ruledsl.machine.layout import Deck, Variable
from ruledsl.machine.program import Program
from ruledsl.native.runtime.engine import address_of, zeros

END, DEAL, ROW, POINT, ORDER, FIT = range(6)


@frozen
class InformationState:
    state: array[int]
    """At the seat's decision, or at the start of the secret group that it is part of."""
    recipe: array[int]
    seat: int
    log: int
    """That group's `log`, or 0."""
    earlier: array[int]
    """What the seat itself has chosen in that group so far."""
    tables: tuple[array[int], ...]
    """Those that the recipe has the addresses of."""


class Observer:
    """Makes the `InformationState` of one program's positions. Threads can share it."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.beliefs = Beliefs(program)
        everyone = {program.everyone}
        self.variables = [each for each in program.variables if set(each.viewers) - everyone]
        self.of_cards = [each for each in program.variables if each.of_cards is not None]
        """A card that the seat does not see is taken to be as it started."""
        self.decks = [
            deck
            for deck in program.decks
            if any(pile.viewers != program.everyone or pile.order is not None for pile in deck.piles)
        ]
        self.card_slots = [
            slot
            for each in program.variables
            if each.deck is not None
            for slot in range(each.slot, each.slot + each.size)
        ]

    def information_state(
        self, state: Sequence[int], seat: int, *, public: bool = False, trackers: Sequence[Tracker] = ()
    ) -> InformationState:
        """`state` is paused at a decision of the seat's. A `public` one lacks the seat's own secrets too.

        Without its tracker, a deck's unseen cards can be in any pile that has room.
        """
        program = self.program
        decision = program.code[state[PC]]
        assert isinstance(decision, Decide)
        redaction = _Redaction(self, array("i", state), seat, public)
        redaction.clear(program.memory.start, program.memory.stop)
        log, earlier = 0, array("i")
        if decision.group is not None:
            group = program.groups[decision.group]
            log, entries = group.log, range(group.log, group.log + 2 * len(group.targets), 2)
            earlier.extend(state[entry + 1] for entry in entries if state[entry] == seat + 1)
            redaction.clear(log, len(state))
            redaction.state[PC] = group.entry
        redaction.locals(frames.hidden_locals(program, state), log or len(state))
        for variable in self.variables:
            redaction.variable(variable)
        for variable in self.of_cards:
            for slot in views.unseen_slots(program, state, variable, redaction.sees):
                redaction.state[slot] = program.initial[slot]
        # Last, since by now any card that a slot names is one that the seat knows of.
        for deck in self.decks:
            redaction.deck(deck, next((each for each in trackers if each.deck is deck), None))
        recipe = array("q", [*redaction.recipe, *redaction.pointing, END])
        return InformationState(redaction.state, recipe, seat, log, earlier, tuple(redaction.tables))


class _Redaction:
    def __init__(self, observer: Observer, state: array[int], seat: int, public: bool) -> None:
        self.observer = observer
        self.program = observer.program
        self.state = state
        self.pc = state[PC]
        self.seat = seat
        self.audience = self.program.everyone if public else 1 << seat
        """What is kept is what all of these seats see."""
        self.recipe: list[int] = []
        self.tables: list[array[int]] = []
        self.pointing: list[int] = []
        """Steps that must wait until the cards are dealt."""
        self.vague: set[int] = set()
        """Slots that hold a card of which the seat knows only the pile."""

    def sees(self, viewers: int) -> bool:
        return viewers & self.audience == self.audience

    def clear(self, start: int, stop: int) -> None:
        if start < stop:
            self.state[start:stop] = zeros("i", stop - start)

    def locals(self, secret: Sequence[HiddenLocal], end: int) -> None:
        plain: dict[int, Sequence[int]] = {}
        hidden = [local for local in secret if local.slot < end]
        for local in hidden:
            if local.deck is None:
                plain.update(
                    dict.fromkeys(range(local.slot, min(end, local.slot + local.size)), local.values)
                )
        self._redraw(plain, ())
        for local in hidden:
            if local.deck is not None:
                deck = self.program.decks[local.deck]
                pile = (self.state[local.slot] - deck.first) // len(deck.cards)
                if local.slot in plain:
                    self._point(local.slot, deck)
                elif 0 <= pile < len(deck.piles) and not deck.piles[pile].viewers >> self.seat & 1:
                    self.state[local.slot] = deck.first + pile * len(deck.cards)
                    self._point(local.slot, deck)

    def variable(self, variable: Variable) -> None:
        state = self.state
        hidden: list[int] = []
        seen: list[int] = []
        for index, viewers in enumerate(variable.viewers):
            shown = 0
            if variable.shown is not None:
                shown = state[variable.shown + index] = state[variable.shown + index] & 1 << self.seat
            (seen if shown or self.sees(viewers) else hidden).append(variable.slot + index)
        values: Sequence[int] = variable.values or (NONE,)
        if variable.deck is not None:
            deck = self.program.decks[variable.deck]
            values = _likely_piles(deck, variable)
            for slot in hidden:
                self._point(slot, deck)
        self._redraw(dict.fromkeys(hidden, values), tuple(seen))

    def _redraw(self, hidden: dict[int, Sequence[int]], seen: Slots) -> None:
        if not hidden:
            return
        beliefs = self.observer.beliefs
        calls = None
        if any(slot in self.program.stack for slot in hidden):
            calls = tuple(frame.pc for frame in frames.frames(self.program, self.state))
        rows = beliefs.rows(self.pc, calls, tuple(hidden), seen, tuple(self.state[slot] for slot in seen))
        if rows is not None:
            self._copy_a_row(rows, tuple(hidden))
        for slot, values in hidden.items():
            self.state[slot] = 0
            if rows is None and values:
                self._copy_a_row(beliefs.spread(values), (slot,))

    def _copy_a_row(self, table: array[int], slots: Slots) -> None:
        self.tables.append(table)
        self.recipe += [ROW, address_of(table), len(table) // len(slots), len(slots), *slots]

    def _point(self, slot: int, deck: Deck) -> None:
        self.vague.add(slot)
        self.pointing += [POINT, *_described(deck), slot, deck.first, len(deck.piles), deck.sizes]

    def deck(self, deck: Deck, tracker: Tracker | None) -> None:
        """The cards to deal are counted from the whole deck: a scenario may have put some aside, unseen."""
        state, kinds = self.state, len(deck.cards)
        sets = deck.total // max(1, sum(deck.copies))
        loose = [copies * sets for copies in deck.copies]
        lacking: dict[int, int] = {}
        for seat in range(self.program.players):
            if seat != self.seat:
                piles.forget(deck, state, seat)
        for index, pile in enumerate(deck.piles):
            size = state[deck.sizes + index]
            if pile.order is not None and deck.fixed is not None:
                own_secret = pile.viewers >> self.seat & 1 and not self.sees(pile.viewers)
                piles.restrict_order(deck, state, index, 0 if own_secret else 1 << self.seat)
                if deck.reads_top:
                    self.pointing += [ORDER, *_described(deck), index, size, pile.order, deck.fixed + index]
            if self.sees(pile.viewers):
                held = dict(piles.kinds_in(deck, state, index))
            else:
                held = self._keep_known(deck, index)
                lacking[index] = size - sum(held.values())
            for kind, copies in held.items():
                loose[kind] -= copies
        if not lacking or (tracker is not None and self._deal_as_tracked(tracker)):
            return
        for card in self._named_cards(deck):
            index, kind = divmod(card, kinds)
            if lacking.get(index, 0) > 0 and loose[kind] > 0 and not state[deck.counts + card]:
                piles.set_count(deck, state, card, 1)
                lacking[index] -= 1
                loose[kind] -= 1
        lacking = {index: count for index, count in lacking.items() if count > 0}
        for own, gaps in _by_owner(deck, loose, lacking):
            self._deal(deck, own, gaps)

    def _deal_as_tracked(self, tracker: Tracker) -> bool:
        """False if the tracker is at odds with the cards that are known, which are now in their piles."""
        state, deck, tracker = self.state, tracker.deck, tracker.copy()
        kinds = len(deck.cards)
        try:
            for pile in tracker.sure:
                fixed = Counter(piles.order_of(deck, state, pile).values())
                for kind, copies in piles.kinds_in(deck, state, pile):
                    # Setting aside cards that any deal would bring would skew the odds of the others.
                    tracker.learn(
                        pile, kind, copies if tracker.at_least(pile, kind) < copies else fixed[kind]
                    )
        except Contradiction:
            return False
        for pile, kind in (divmod(card, kinds) for card in self._named_cards(deck)):
            if pile in tracker.sure and not tracker.at_least(pile, kind):
                with suppress(Contradiction):  # The card has gone since it was named.
                    tracker.learn(pile, kind, 1)
        for pile, sure in tracker.sure.items():
            for kind in {*dict(piles.kinds_in(deck, state, pile)), *sure}:
                piles.set_count(deck, state, pile * kinds + kind, sure[kind])
        self.recipe += chain.from_iterable(sorted(_dealing(tracker, pool) for pool in tracker.pools))
        return True

    def _keep_known(self, deck: Deck, index: int) -> dict[int, int]:
        """Leaves in a pile only the cards that the seat knows of, and gives their copies by kind."""
        state, first = self.state, index * len(deck.cards)
        known = Counter(piles.known_in(deck, state, self.seat, index))
        # A list that was full may lack a card that the seat knows by its depth.
        known |= Counter(piles.order_of(deck, state, index).values())
        for kind in {*dict(piles.kinds_in(deck, state, index)), *known}:
            piles.set_count(deck, state, first + kind, known[kind])
        return known

    def _named_cards(self, deck: Deck) -> Iterable[int]:
        """Those that the seat can point at. The rules may be about to move one, so it had better be there."""
        cards = range(deck.first, deck.first + len(deck.piles) * len(deck.cards))
        slots = (*self.observer.card_slots, *range(self.program.memory.stop, len(self.state)))
        return [self.state[s] - deck.first for s in slots if self.state[s] in cards and s not in self.vague]

    def _deal(self, deck: Deck, loose: Sequence[int], lacking: dict[int, int]) -> None:
        kinds, wanted = len(deck.cards), sum(lacking.values())
        pool = [kind for kind, copies in enumerate(loose) for _ in range(copies)]
        # Only a scenario can bring in more cards than the deck has.
        pool += [extra % kinds for extra in range(wanted - len(pool))]
        if len(lacking) == 1 and len(pool) == wanted:
            first = next(iter(lacking)) * kinds
            for card in (first + kind for kind in pool):
                piles.set_count(deck, self.state, card, self.state[deck.counts + card] + 1)
        elif lacking:
            self.recipe += [DEAL, *_described(deck), len(pool), len(lacking), *pool]
            for index, count in lacking.items():
                self.recipe += [index, count]


def _by_owner(
    deck: Deck, loose: list[int], lacking: dict[int, int]
) -> list[tuple[list[int], dict[int, int]]]:
    """Where each player's unseen cards would just fill their own piles, they are taken to be there."""
    parts, holders = [], {index: deck.piles[index].holder for index in lacking}
    for owner in dict.fromkeys(deck.brought_by):
        own = [copies * (each == owner) for copies, each in zip(loose, deck.brought_by, strict=True)]
        theirs = (index for index, it in holders.items() if (it if it in deck.brought_by else NONE) == owner)
        parts.append((own, {index: lacking[index] for index in theirs}))
    exact = all(sum(own) == sum(gaps.values()) for own, gaps in parts)
    return parts if parts and exact and sum(loose) == sum(lacking.values()) else [(loose, lacking)]


def _dealing(tracker: Tracker, pool: int) -> list[int]:
    """The step that deals a pool. The groups with the fewest kinds to take come first."""
    deck, cards, groups = (
        tracker.deck,
        sorted(tracker.pools[pool].elements()),
        Counter[tuple[int, int, int]](),
    )
    whole = mask_of(tracker.pools[pool])
    for pile, card, copies in tracker.members(pool):
        groups[(card.mask & whole).bit_count(), pile, card.mask & whole] += copies
    limited = any(mask != whole for _, _, mask in groups)
    step = [FIT if limited else DEAL, *_described(deck), len(cards), len(groups), *cards]
    for (_, pile, mask), copies in sorted(groups.items()):
        step += [pile, copies]
        if limited:
            step += (
                mask >> bit & (1 << BITS_PER_SLOT) - 1 for bit in range(0, len(deck.cards), BITS_PER_SLOT)
            )
    return step


def _described(deck: Deck) -> tuple[int, int, int]:
    return deck.counts, deck.present or 0, len(deck.cards)


def _likely_piles(deck: Deck, variable: Variable) -> tuple[int, ...]:
    """A card of each pile, for `POINT` to change for one that is really there."""
    cards = range(deck.first, deck.first + len(deck.piles) * len(deck.cards), len(deck.cards))
    return (*cards, NONE) if variable.optional else tuple(cards)
