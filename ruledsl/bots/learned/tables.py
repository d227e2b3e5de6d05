"""Describes one program's state to the native code: what each slot means, and which seats may read it."""

from __future__ import annotations

import ctypes
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from attrs import evolve

from ruledsl.bots.learned import connections, goals
from ruledsl.bots.learned.native import records as r
from ruledsl.bots.learned.things import Thing, key, things
from ruledsl.bots.search.information_set_keys import KeyTables
from ruledsl.machine import piles
from ruledsl.machine.instructions import BITS_PER_SLOT, FIRST_SYMBOL, Call, Chance, Decide, Expr, Fold, Style
from ruledsl.machine.layout import Deck, Variable
from ruledsl.machine.program import Program
from ruledsl.native.runtime.engine import Engine

_DEPTHS = 2
"""So many of a stack's top cards are told, if the seat knows them."""
_FEW_HOLDERS = 120
"""Where more things than this have a property, it is told only pooled."""
_FEW_KINDS = 60
_CROWDED = 8
_GAUGE_WORK, _PASSES_PER_STEP = 2, 32


class Tables:
    """Threads can share it. Making one compiles the game."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.key_tables = KeyTables.of(program)
        self.padded = -(-(len(program.initial) + 1) // r.LANES) * r.LANES
        self._arrays: list[ctypes.Array[Any]] = []
        self._things = things(program)
        self._told = [each for each in program.variables if not _is_bookkeeping(program, each)]
        self._index = {value: index for index, value in enumerate(self._things)}
        gauged = connections.with_gaps(program)
        cheap = goals.cheap_gauges(gauged)
        self.menus = goals.menus(program)
        seen = dict(sorted({**cheap, **goals.progress(program)}.items(), key=lambda each: len(each[1])))
        self.gauges = {**seen, **goals.properties(program)}
        self._engines = Engine(program), Engine(evolve(gauged, gauges=self.gauges))
        numbered = next((board for board in program.boards if board.first < FIRST_SYMBOL), None)
        secrets = [(v.slot + at, v.shown + at) for v in program.variables if v.shown for at in range(v.size)]
        carried = [v.slot + at for v in program.variables if v.of_cards is not None for at in range(v.size)]
        self.record = r.Tables(
            **self._thing_tables(),
            **self._deck_tables(),
            slots=self._keep(r.Slot, self._slots()),
            sites=self._keep(r.Site, _sites(program)),
            players=program.players,
            symbols=len(program.symbols),
            first_space=numbered.first if numbered else 0,
            space_count=numbered.count if numbered else 0,
            declared=program.memory.start,
            padded=self.padded,
            baseline=self._keep(ctypes.c_int32, self._baseline()),
            keep=self._keep(ctypes.c_int32, [m for seat in range(program.players) for m in self._mask(seat)]),
            shown=self._keep(ctypes.c_int32, [len(secrets), *(slot for pair in secrets for slot in pair)]),
            carried=self._keep(ctypes.c_int32, [len(carried), *carried]),
            advance=self._engines[0].address("advance"),
            gauges=self._engines[1].address("gauges"),
            gauge_keys=self._keep(ctypes.c_int64, [key("gauge", name) for name in seen]),
            common_gauges=sum(len(values) < program.players for values in seen.values()),
            seen_gauges=len(seen),
            gauge_count=len(self.gauges),
            gauge_work=sum(_gauge_work(values[0]) for values in seen.values()),
            contested=goals.is_contested(program, seen.values()),
            tactical=not (goals.must_mix(program) or any(isinstance(each, Chance) for each in program.code)),
            menus=self._keep(ctypes.c_int32, self.menus),
            payoffs=program.payoff.slot if program.payoff else 0,
        )

    def _keep(self, kind: Any, items: Sequence[Any]) -> int:
        """The address of an array that lives as long as this does."""
        self._arrays.append((kind * max(1, len(items)))(*items))
        return ctypes.addressof(self._arrays[-1])

    def _thing_tables(self) -> dict[str, int]:
        own: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for variable in self._told:
            for slot, holder, name in _named_slots(variable):
                own[holder].append((name, slot))
        for deck in self.program.decks:
            for value in range(deck.first + len(deck.cards), deck.first + len(deck.piles) * len(deck.cards)):
                own[value] = own[deck.first + (value - deck.first) % len(deck.cards)]
            for index, pile in enumerate(deck.piles):
                own[pile.holder].append((key(pile.name, "size"), deck.sizes + index))
                for kind, card in enumerate(deck.cards if len(deck.cards) <= _CROWDED else ()):
                    own[pile.holder].append(
                        (key(pile.name, card), deck.counts + index * len(deck.cards) + kind)
                    )
        rows: list[tuple[int, ...]] = []
        traits: list[tuple[int, float]] = []
        related: list[tuple[int, int]] = []
        for value, thing in (*self._things.items(), (0, Thing(0))):
            rows.append(
                (
                    thing.key,
                    thing.place,
                    thing.owner,
                    len(traits),
                    len(traits) + len(thing.brief),
                    len(related),
                )
            )
            traits += [*thing.brief, *thing.traits]
            related += own[value]
            related += [(key(how, name), slot) for how, it in thing.near for name, slot in own[it][:_CROWDED]]
        return {
            "things": self._keep(r.Thing, rows),
            "traits": self._keep(r.Trait, traits),
            "related": self._keep(r.Related, related),
        }

    def _deck_tables(self) -> dict[str, int]:
        decks, every_pile = [], list[tuple[int, ...]]()
        for deck in self.program.decks:
            slots = (
                deck.counts,
                deck.present or 0,
                deck.sizes,
                deck.known or 0,
                deck.fixed or 0,
                deck.mingled or 0,
            )
            sizes = len(deck.cards), deck.total, deck.first - FIRST_SYMBOL, len(every_pile), len(deck.piles)
            decks.append((*slots, *sizes))
            homes: dict[int, int] = {}
            for index, pile in enumerate(deck.piles):
                card = self._things[deck.first + index * len(deck.cards)]
                home = -1 if card.owner < 0 else homes.setdefault(card.owner, index)
                every_pile.append(
                    (card.place, card.owner, pile.viewers, pile.order or 0, pile.seen or 0, home)
                )
        return {
            "decks": self._keep(r.Deck, decks),
            "piles": self._keep(r.Pile, every_pile),
            "deck_count": len(decks),
        }

    def _slots(self) -> list[tuple[int, ...]]:
        slots: list[tuple[int, ...]] = [(0, 0, r.IGNORED, -1, -1, -1)] * self.padded
        roles = {kind.name: kind.role for kind in self.program.kinds}
        for variable in self._told:
            role = roles.get(variable.kind, "space")
            # A patch's key is its terrain's, so however many there are, few are told apart.
            few = role == "patch" or variable.size <= _FEW_HOLDERS
            apart = few and role not in ("player", "team", "table", "site")
            deck = -1 if variable.of_cards is None else variable.of_cards
            for slot, holder, name in _named_slots(variable):
                thing = self._things.get(holder, Thing(0))
                # Entries of a list are few and unlike, so each is told by itself.
                pooled = key(name, thing.key) if role == "list" else name
                index = -1 if role in ("player", "team", "table", "list") else self._index.get(holder, -1)
                slots[slot] = (
                    key(name, thing.key) if apart else pooled,
                    pooled,
                    _reading(variable),
                    thing.owner,
                    index,
                    deck,
                )
        for number, deck_ in enumerate(self.program.decks):
            self._deck_slots(number, deck_, slots)
        return slots

    def _deck_slots(self, number: int, deck: Deck, slots: list[tuple[int, ...]]) -> None:
        kinds = len(deck.cards)
        firsts = [self._things[deck.first + index * kinds] for index in range(len(deck.piles))]
        owned = Counter(card.owner for card in firsts)
        for index, (pile, card) in enumerate(zip(deck.piles, firsts, strict=True)):
            whole = (
                key(deck.name, "all")
                if card.owner >= 0 and owned[card.owner] > 1 and kinds <= _FEW_KINDS
                else 0
            )
            size = key(card.place, "size")
            slots[deck.sizes + index] = size, size, r.SIZE, card.owner, -1, -1
            for at in range(index * kinds, (index + 1) * kinds):
                slots[deck.counts + at] = (
                    card.place,
                    whole,
                    r.COPIES,
                    card.owner,
                    deck.first - FIRST_SYMBOL + at,
                    number,
                )
            for depth in range(0 if pile.order is None else min(_DEPTHS, deck.total)):
                slots[(pile.order or 0) + depth] = key(card.place, depth), 0, r.DEPTH, card.owner, -1, number

    def _baseline(self) -> list[int]:
        """Properties as they start, and no cards."""
        state = [0] * self.padded
        for variable in self.program.variables:
            stretch = slice(variable.slot, variable.slot + variable.size)
            state[stretch] = self.program.initial[stretch]
        return state

    def _mask(self, seat: int) -> list[int]:
        """What `blinding.blind` can take as it stands."""
        program = self.program
        mask = [-1] * program.memory.start + [0] * (self.padded - program.memory.start)

        def hide(slots: Iterable[int]) -> None:
            for slot in slots:
                mask[slot] = 0

        for variable in program.variables:
            for index, viewers in enumerate(variable.viewers):
                mask[variable.slot + index] = -(viewers >> seat & 1 and variable.of_cards is None)
                if variable.shown is not None:
                    mask[variable.shown + index] = 1 << seat
        for deck in program.decks:
            kinds = len(deck.cards)
            hide(slot for stretch in piles.derived_slots(deck) for slot in stretch)
            for other in range(program.players if deck.known is not None else 0):
                first = piles.known_slot(deck, other)
                hide(range(first, first + (1 + deck.total) * (other != seat)))
            for index, pile in enumerate(deck.piles):
                hide(
                    slot
                    for first in (pile.order, pile.seen)
                    if first
                    for slot in range(first, first + deck.total)
                )
                for card in range(index * kinds, (index + 1) * kinds):
                    mask[deck.counts + card] = -(pile.viewers >> seat & 1)
                    if deck.present is not None and pile.viewers >> seat & 1:
                        mask[deck.present + card // BITS_PER_SLOT] |= 1 << card % BITS_PER_SLOT
        return mask


def _gauge_work(gauge: Expr) -> int:
    return _GAUGE_WORK + (gauge.count // _PASSES_PER_STEP if isinstance(gauge, Fold) else 0)


def _is_bookkeeping(program: Program, variable: Variable) -> bool:
    """How a map of tiles is kept. Sites are numbered as they open, so their numbers mean nothing."""
    of_map = program.map is not None and variable.kind in ("site", "patch")
    return of_map and (variable.internal or variable.name in ("tile", "facing", "column", "row", "site"))


def _named_slots(variable: Variable) -> Iterable[tuple[int, int, int]]:
    """Each slot, its holder, and a key for the property that is the same for all holders."""
    each = variable.size // len(set(variable.holders))
    for index, holder in enumerate(variable.holders):
        yield variable.slot + index, holder, key(variable.kind, variable.name, index % each)


def _by_style(style: Style) -> int:
    return {"set": r.BITS, "space": r.PLACE, "plain": r.NUMBER}.get(style.kind, r.CHOICE)


def _reading(variable: Variable) -> int:
    return r.CHOICE if len(variable.values) <= 2 else _by_style(variable.style)


def _sites(program: Program) -> list[tuple[int, ...]]:
    sites: list[tuple[int, ...]] = []
    written: Counter[int] = Counter()
    for instruction, site in zip(program.code, program.sites, strict=True):
        match instruction:
            case Decide():
                name, reading, size = (
                    key("decision", site.rule, instruction.name),
                    _by_style(instruction.style),
                    0,
                )
            case Chance():
                name, reading, size = key("chance", site.rule, instruction.name), 0, 0
            case Call():
                name, reading, size = key("call", site.rule), 0, instruction.size
            case _:
                sites.append((0, 0, 0, 0))
                continue
        written[name] += 1
        sites.append((name, key(name, written[name]), reading, size))
    return sites
