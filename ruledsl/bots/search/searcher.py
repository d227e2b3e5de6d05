"""Runs searches: one `Searcher` for each program, and one set of buffers for each search under way."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from ruledsl import limits
from ruledsl.bots.search import building, records
from ruledsl.bots.search.calibration import LONGEST_PLAYOUT, Calibration, PayoffScale, calibrate
from ruledsl.bots.search.information_set_keys import KeyTables
from ruledsl.bots.search.information_state import END, InformationState, Observer
from ruledsl.bots.search.recall import Recall
from ruledsl.cancellation import CancelToken
from ruledsl.machine.program import Program
from ruledsl.native import abi
from ruledsl.native.runtime.engine import Engine, address_of, zeros

_MOST_NODES = 2**19
"""A power of two."""
_MOST_EDGES = 2**21
"""With the nodes, about 115 MB. A tree that is full stops growing, and the search goes on."""
_NODES_KEPT = 2**16
"""The memory of a larger tree is given back after each search."""
_LEAST_HORIZON = 100
"""Turns that any simulation may take, unless it is truncated."""
_TRUNCATED_ROUNDS = 2
"""Rounds, or turns for each player, after which a long race is judged by the standing."""
_HALF_LIFE = 0.4
"""The part of a usual game's length after which an ending counts half."""
_PAYOFF_PATIENCE = 1_000
"""With a payoff the half-life is this many times as long, so that haste only breaks ties."""
_MARGIN = 0.4
"""The weight of the final standing. It is under a half, so that any win is worth more than any loss."""
_FAILURE_WORTH = -0.02
"""What a failure of the rules is worth: less than a loss, and less than going round in a circle."""
_NEVER_STOP = zeros("i", 1)
_EMPTY_RECIPE = array("q", [END])


class OptionStats(NamedTuple):
    """What a search makes of one option."""

    value: int
    worth: float
    """What the search seeks: 1 for a win at once, 0 for a loss at once; or see `PayoffScale`."""
    tie_break: float
    """Between options that are proved to be worth the same, the higher leaves rivals more ways to err."""
    win: float
    draw: float
    share: float
    """In a secret group, how often to play it. Otherwise 0."""
    fails: float
    """The part of its simulations in which the rules failed."""
    stalls: float
    """The part that came to no end, and that no standing judged."""
    turns: float
    """The mean number that a simulation began after the present one."""
    rank: float
    """What a bot goes by: the worth, or more for a win that is sure within this turn."""


class Guidance(NamedTuple):
    """A learned policy's part in one search."""

    guide: Callable[[records.Position, PayoffScale | None], records.Guide]
    biases: Sequence[float]
    """For each option of the root."""


class Searcher:
    """Threads can share it. Making one compiles the game, and plays some random games of it."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.loop = building.loop()
        self.calibration = calibrate(program)
        self.horizon, self.margin = _horizon_and_margin(program, self.calibration)
        self.truncated = _truncates(program, self.calibration) and not self.margin
        """Whether simulations stop short, for the standing to judge."""
        stacked = any(pile.order is not None for deck in program.decks for pile in deck.piles)
        self.transparent = not (program.payoff or program.has_secrets or stacked)
        """Whether a node stands for one position, and a win is all that counts."""
        self.key_tables = KeyTables.of(program)
        self.observer = Observer(program)
        self.recall = Recall(program)
        self.engine = Engine(program)
        self._idle = [_Buffers(self)]

    def search(
        self,
        private: InformationState,
        values: Sequence[int],
        *,
        budget: int,
        seed: int,
        turns_left: int,
        halving: bool = True,
        public: InformationState | None = None,
        guidance: Guidance | None = None,
        stop: CancelToken | None = None,
    ) -> list[OptionStats]:
        """The options still in the running after `budget` simulations. Only `halving` drops any.

        With the `public` state it is advisory: rivals do not know the seat's secrets.
        Once `stop` is cancelled, the results mean nothing.
        """
        options, other = array("i", values), public or private
        same = other.state == private.state and len(other.recipe) == len(private.recipe)
        biases = array("d", guidance.biases if guidance else [0.0] * len(values))
        with self._buffers() as buffers:
            search = buffers.search
            settings = search.settings
            self._guide(search, guidance)
            settings.halving, settings.advisory = halving, public is not None
            settings.with_public = public is not None and (bool(private.earlier) or not same)
            search.decision = records.Decision(
                seat=private.seat,
                count=len(options),
                values=address_of(options),
                log=private.log,
                earlier_count=len(private.earlier),
                earlier=address_of(private.earlier),
                biases=biases.buffer_info()[0],
            )
            buffers.load(search.private, private.state, private.recipe)
            buffers.load(search.public, other.state, other.recipe)
            buffers.make_room(budget << settings.with_public, len(options))
            self._run(search, budget, seed, turns_left, stop)
            return buffers.option_stats()

    def chances(
        self, state: Sequence[int], *, budget: int, seed: int, stop: CancelToken | None = None
    ) -> list[float]:
        """How often each seat wins from a pause, in playouts that know every secret and use no tree."""
        known = array("i", state)
        if len(known) != len(self.program.initial):
            raise ValueError("this state is not one of this program's")
        with self._buffers() as buffers:
            buffers.search.decision.count = 0
            self._guide(buffers.search, None)
            buffers.load(buffers.search.private, known, _EMPTY_RECIPE)
            self._run(buffers.search, budget, seed, LONGEST_PLAYOUT, stop)
            return [wins / budget for wins in buffers.wins]

    @contextmanager
    def _buffers(self) -> Iterator[_Buffers]:
        try:
            buffers = self._idle.pop()
        except IndexError:
            buffers = _Buffers(self)
        yield buffers
        if buffers.search.tree.node_room <= _NODES_KEPT:
            self._idle.append(buffers)

    def _guide(self, search: records.Search, guidance: Guidance | None) -> None:
        """A guided search has no use for the standing."""
        search.guide = (
            guidance.guide(search.position, self.calibration.payoff) if guidance else records.Guide()
        )
        search.prior.enabled = self.truncated and not guidance
        search.payoffs.margin = 0 if guidance else self.margin
        search.settings.provable = self.transparent and not search.payoffs.margin

    def _run(
        self, search: records.Search, budget: int, seed: int, turns_left: int, stop: CancelToken | None
    ) -> None:
        settings, horizon = search.settings, LONGEST_PLAYOUT if search.guide.run else self.horizon
        settings.seed, settings.budget, settings.horizon = seed, budget, max(0, min(horizon, turns_left))
        settings.stop = address_of(_NEVER_STOP) if stop is None else stop.address
        self.loop(ctypes.addressof(search))


def _horizon_and_margin(program: Program, calibration: Calibration) -> tuple[int, float]:
    """The turns that a simulation may begin, and how much the final standing counts beside the result."""
    length, cutoff = (
        calibration.length,
        _TRUNCATED_ROUNDS * (program.players if program.unit == "turn" else 1),
    )
    # Where points are scored only now and then, an earlier cutoff would see none.
    cutoff = min(max(cutoff, int(2 * calibration.scoring_interval)), _LEAST_HORIZON)
    # A game of set length is played out: what a player has left to spend counts, and standings omit it.
    short = length is not None and length <= (_LEAST_HORIZON if calibration.fixed_length else 3 * cutoff)
    by_standing = _truncates(program, calibration)
    if by_standing and not short:
        return cutoff, 0.0
    return min(LONGEST_PLAYOUT, max(_LEAST_HORIZON, 4 * (length or 0))), _MARGIN if by_standing else 0.0


def _truncates(program: Program, calibration: Calibration) -> bool:
    """Whether the standing is heeded. It does not tell a payoff, so there it is only a last resort."""
    return bool(program.standing) and (program.payoff is None or calibration.length is None)


class _Buffers:
    """A `Search` and the arrays that it points to. What one search leaves there never affects the next."""

    def __init__(self, searcher: Searcher) -> None:
        program, calibration, tables = searcher.program, searcher.calibration, searcher.key_tables
        players, slots = program.players, len(program.initial)
        self._arrays: dict[str, ctypes.Array[Any]] = {}
        self._most_cards = max((deck.total for deck in program.decks), default=1)
        self._rivals = array("d", (weight for row in calibration.rivals for weight in row))
        self.wins = array("d", [0.0] * players)
        functions = ("advance", "options", "playout", *["standing"] * bool(program.standing))
        reserve, int32, double = self._reserve, ctypes.c_int32, ctypes.c_double
        self.search = records.Search(
            game=records.Game(**{name: searcher.engine.address(name) for name in functions}),
            keys=tables.record(program, reserve("copy", int32, slots)),
            payoffs=records.Payoffs(
                players=players,
                neutral=calibration.fair_share,
                failure=_FAILURE_WORTH,
                draw=calibration.fair_share * calibration.has_rivals,
                half_life=_HALF_LIFE * max(10, calibration.length or _LEAST_HORIZON),
                scale=calibration.scale,
                par=calibration.par,
                rivals=self._rivals.buffer_info()[0],
                scores=reserve("scores", ctypes.c_int64, players),
            ),
            root=records.Root(order=reserve("order", int32, limits.OPTIONS)),
            prior=records.MoveHistory(
                entries=reserve("history", records.HistoryEntry, records.HISTORY_ENTRIES),
                sums=reserve("sums", double, players),
                squares=reserve("squares", double, players),
                picks=reserve("picks", int32, 2 * records.MAX_DEPTH),
            ),
            position=records.Position(
                state=reserve("state", int32, slots), out=reserve("out", int32, abi.OUT_SLOTS)
            ),
            path=records.Path(steps=reserve("steps", records.Step, records.MAX_DEPTH)),
            outcome=records.Outcome(
                worth=reserve("worth", double, players), wins=reserve("wins", double, players)
            ),
            wins=self.wins.buffer_info()[0],
        )
        if program.payoff is not None and (scale := calibration.payoff) is not None:
            payoffs = self.search.payoffs
            payoffs.slot, payoffs.floor, payoffs.unit = program.payoff.slot, scale.floor, scale.unit
            payoffs.neutral = scale.worth(scale.mean)
            payoffs.half_life *= _PAYOFF_PATIENCE

    def load(self, source: records.Determinizer, state: array[int], recipe: array[int]) -> None:
        """Points one of the search's two determinizers at arrays, which the caller must keep alive."""
        source.slots, source.known, source.recipe = len(state), address_of(state), address_of(recipe)
        pool = self._reserve("pool", ctypes.c_int32, 2 * max(self._most_cards, len(recipe)))
        self.search.private.pool = self.search.public.pool = pool

    def make_room(self, budget: int, options: int) -> None:
        """The room that a search may use depends on its budget alone, so that its result does too."""
        tree = self.search.tree
        tree.node_room = min(_MOST_NODES, 4 << budget.bit_length())
        tree.edge_room = min(_MOST_EDGES, 64 * budget + 2 * abi.OUT_SLOTS)
        tree.table = self._reserve("table", ctypes.c_int32, records.TABLE_SLACK * tree.node_room)
        size = records.NODE_BYTES * tree.node_room + records.EDGE_BYTES * tree.edge_room
        tree.memory = self._reserve("tree", ctypes.c_int64, size // 8)
        self.search.root.arms = self._reserve("arms", records.Arm, options)

    def _reserve(self, name: str, kind: Any, count: int) -> int:
        """The address of a named array, which is replaced if it has fewer than `count` elements."""
        if name not in self._arrays or len(self._arrays[name]) < count:
            self._arrays[name] = (kind * count)()
        return ctypes.addressof(self._arrays[name])

    def option_stats(self) -> list[OptionStats]:
        arms = [self._arrays["arms"][index] for index in self._arrays["order"][: self.search.root.live]]
        shares = sum(arm.shares for arm in arms) or 1.0
        return [_option_stats(arm, arm.shares / shares) for arm in arms]


def _option_stats(arm: records.Arm, share: float) -> OptionStats:
    mean = arm.mean
    return OptionStats(
        arm.value,
        mean.worth,
        arm.tie_break,
        mean.win,
        mean.draw,
        share,
        mean.fails,
        mean.stalls,
        mean.turns,
        arm.rank,
    )
