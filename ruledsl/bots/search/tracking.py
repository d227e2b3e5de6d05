"""Card tracking: where the cards that someone does not see can be, going by the moves that they noticed.

A hidden pile holds sure cards, and vague ones. A vague card belongs to a pool, whose contents are known, and
has a mask of the kinds that it may be. So two players' decks stay apart until a card passes unseen between
them, and a hand can lack a suit. Where that cannot say all that is known, it says less.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple, TypeVar

from ruledsl.machine import piles
from ruledsl.machine.layout import Deck

_Key = TypeVar("_Key")


class Contradiction(Exception):
    """What was seen does not fit what was believed."""


class Vague(NamedTuple):
    pool: int
    mask: int


class Tracker:
    """For one deck, and for what all the seats of an `audience` see."""

    def __init__(self, deck: Deck, audience: int) -> None:
        self.deck, self.audience = deck, audience
        hidden = [index for index, pile in enumerate(deck.piles) if pile.viewers & audience != audience]
        self.sure = {pile: Counter[int]() for pile in hidden}
        """For each hidden pile, its sure cards by kind."""
        self.vague = {pile: Counter[Vague]() for pile in hidden}
        self.pools: dict[int, Counter[int]] = {}
        """The kinds of each pool's vague cards."""

    @classmethod
    def at_start(cls, deck: Deck, audience: int, initial: Sequence[int]) -> Tracker:
        tracker = cls(deck, audience)
        for pile, sure in tracker.sure.items():
            sure.update(dict(piles.kinds_in(deck, initial, pile)))
        return tracker

    @classmethod
    def without_history(
        cls, deck: Deck, audience: int, initial: Sequence[int], state: Sequence[int]
    ) -> Tracker:
        """It knows only that the unseen cards are the rest of the deck."""
        tracker, unseen = cls(deck, audience), Counter[int]()
        for pile in range(len(deck.piles)):
            unseen.update(dict(piles.kinds_in(deck, initial, pile)))
            if pile not in tracker.sure:
                unseen.subtract(dict(piles.kinds_in(deck, state, pile)))
        tracker.pools[0] = +unseen
        for pile, vague in tracker.vague.items():
            if size := state[deck.sizes + pile]:
                vague[Vague(0, mask_of(+unseen))] = size
        return tracker

    def copy(self) -> Tracker:
        twin = Tracker(self.deck, self.audience)
        twin.sure = {pile: each.copy() for pile, each in self.sure.items()}
        twin.vague = {pile: each.copy() for pile, each in self.vague.items()}
        twin.pools = {pool: each.copy() for pool, each in self.pools.items()}
        return twin

    def size(self, pile: int) -> int:
        return self.sure[pile].total() + self.vague[pile].total()

    def fits(self, state: Sequence[int]) -> bool:
        """Whether it accounts for the size of every pile."""
        pooled = sum(each.total() for each in self.pools.values())
        return pooled == sum(each.total() for each in self.vague.values()) and all(
            self.size(pile) == state[self.deck.sizes + pile] for pile in self.sure
        )

    def possible(self, pile: int) -> int:
        """The mask of the kinds that a pile's vague cards may be."""
        return reduce(or_, (card.mask for card in self.vague[pile]), 0)

    def at_least(self, pile: int, kind: int) -> int:
        """The copies that must be in a pile, since they are sure or have no room elsewhere."""
        copies = self.sure[pile][kind]
        for pool in {card.pool for card in self.vague[pile]}:
            room = sum(n for at, card, n in self.members(pool) if at != pile and card.mask >> kind & 1)
            copies += max(0, self.pools[pool][kind] - room)
        return copies

    def members(self, pool: int) -> Iterator[tuple[int, Vague, int]]:
        """A pool's vague cards: their pile, what they may be, and how many are alike."""
        for pile, vague in self.vague.items():
            yield from ((pile, card, copies) for card, copies in vague.items() if card.pool == pool)

    def move_seen(self, source: int, target: int, kind: int) -> None:
        if source in self.sure:
            self.learn(source, kind, 1)
            _take(self.sure[source], kind, 1)
        if target in self.sure:
            self.sure[target][kind] += 1

    def move_unseen(self, source: int, target: int, count: int) -> None:
        if source not in self.sure or target not in self.sure or count > self.size(source):
            raise Contradiction
        sure, vague = self.sure[source], self.vague[source]
        if count == self.size(source):
            self.sure[target] += sure
            self.vague[target] += vague
            sure.clear()
            vague.clear()
            return
        # Within one pool, only as many of each mask as have moved need to lose it.
        alike = not sure and len({card.pool for card in vague}) == 1
        mixed = self._mix(source, {card: min(n, count) if alike else n for card, n in vague.items()})
        if sure:
            self.pools[mixed.pool] += sure
            total = self.size(source)
            mixed = Vague(mixed.pool, mixed.mask | mask_of(sure))
            self.vague[source] = Counter({mixed: total})
            sure.clear()
        _take(self.vague[source], mixed, count)
        self.vague[target][mixed] += count

    def swap(self, one: int, other: int) -> None:
        """A hidden pile and one in view exchange their cards by moves that are seen."""
        if one in self.sure and other in self.sure:
            self.sure[one], self.sure[other] = self.sure[other], self.sure[one]
            self.vague[one], self.vague[other] = self.vague[other], self.vague[one]

    def learn(self, pile: int, kind: int, copies: int) -> None:
        """Makes sure of at least so many copies."""
        while self.sure[pile][kind] < copies:
            cards = [
                card for card in self.vague[pile] if card.mask >> kind & 1 and self.pools[card.pool][kind]
            ]
            if not cards:
                raise Contradiction
            # If one is narrower than all the others, it may as well have been that one.
            found = min(cards, key=lambda card: card.mask)
            if any(card.pool != found.pool or found.mask & ~card.mask for card in cards):
                found = self._mix(pile, dict.fromkeys(cards, 1))
            _take(self.vague[pile], found, 1)
            _take(self.pools[found.pool], kind, 1)
            self.sure[pile][kind] += 1

    def rule_out(self, pile: int, mask: int) -> None:
        """None of a pile's vague cards is of these kinds."""
        self._change(lambda at, card: Vague(card.pool, card.mask & ~mask) if at == pile else card)

    def settle(self) -> None:
        """Draws conclusions: a card is sure if it can be only one kind, or its whole pool is in one pile."""
        while True:
            masks = {pool: mask_of(kinds) for pool, kinds in self.pools.items()}
            self._change(lambda _, card: Vague(card.pool, card.mask & masks[card.pool]))  # noqa: B023
            if not any([self._settle(pool) for pool in masks]):  # noqa: C419
                return

    def _settle(self, pool: int) -> bool:
        members, kinds = list(self.members(pool)), self.pools[pool]
        if reduce(or_, (card.mask for _, card, _ in members), 0) != mask_of(kinds):
            raise Contradiction
        if len({pile for pile, _, _ in members}) <= 1:
            for pile, card, _ in members:
                del self.vague[pile][card]
            if members:
                self.sure[members[0][0]] += kinds
            del self.pools[pool]
            return False
        decided = [member for member in members if member[1].mask.bit_count() <= 1]
        for pile, card, copies in decided:
            _take(kinds, card.mask.bit_length() - 1, copies)
            self.sure[pile][card.mask.bit_length() - 1] += self.vague[pile].pop(card)
        return bool(decided)

    def _mix(self, pile: int, cards: Mapping[Vague, int]) -> Vague:
        """Makes some of a pile's vague cards alike, which joins their pools."""
        pools = {card.pool for card in cards}
        mixed = Vague(
            min(pools, default=max(self.pools, default=0) + 1), reduce(or_, (c.mask for c in cards), 0)
        )
        for card, copies in cards.items():
            _take(self.vague[pile], card, copies)
            self.vague[pile][mixed] += copies
        self.pools[mixed.pool] = sum((self.pools.pop(pool) for pool in pools), Counter[int]())
        if len(pools) > 1:
            self._change(lambda _, card: Vague(mixed.pool, card.mask) if card.pool in pools else card)
        return mixed

    def _change(self, change: Callable[[int, Vague], Vague]) -> None:
        for pile, vague in self.vague.items():
            if vague:
                self.vague[pile] = changed = Counter[Vague]()
                for card, copies in vague.items():
                    changed[change(pile, card)] += copies


def mask_of(kinds: Iterable[int]) -> int:
    return reduce(or_, (1 << kind for kind in kinds), 0)


def kinds_of(mask: int) -> list[int]:
    return [kind for kind in range(mask.bit_length()) if mask >> kind & 1]


def _take(counter: Counter[_Key], key: _Key, copies: int) -> None:
    """Leaves no entry of 0."""
    if counter[key] < copies:
        raise Contradiction
    counter[key] -= copies
    if not counter[key]:
        del counter[key]
