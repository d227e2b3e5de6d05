"""The room that one thread needs to run a policy, or to play games with some."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruledsl import limits
from ruledsl.bots.learned.native import records as r
from ruledsl.bots.learned.tables import Tables
from ruledsl.bots.learned.weights import address, rows_of_zeros, run
from ruledsl.bots.search.records import RECENT
from ruledsl.cancellation import CancelToken
from ruledsl.machine.generator import GAMMA, mix
from ruledsl.machine.interpreter import Pause
from ruledsl.machine.program import Program
from ruledsl.native import abi
from ruledsl.native.runtime.engine import Engine
from ruledsl.play.match import Step

_LAYERS = 6
_LEAVES = limits.OPTIONS + r.EXTRA_LEAVES
_lock = threading.Lock()


def tables_of(program: Program) -> Tables:
    with _lock:
        return _tables(program)


@lru_cache(maxsize=16)
def _tables(program: Program) -> Tables:
    return Tables(program)


class Room:
    """Keeps arrays alive for a record that points to them."""

    def __init__(self) -> None:
        self.arrays: dict[str, NDArray[Any]] = {}

    def reserve(self, name: str, kind: Any, count: int) -> int:
        """The address of a named array, which is replaced if it has fewer than `count` elements."""
        if name not in self.arrays or len(self.arrays[name]) < count:
            self.arrays[name] = np.zeros(max(1, count), kind)
        return address(self.arrays[name])

    def forward_pass(self) -> r.Pass:
        rows = {"layers": rows_of_zeros(_LAYERS), "embeddings": rows_of_zeros(_LEAVES)}
        self.arrays |= rows
        return r.Pass(
            values=self.reserve("heads", np.float32, 1 + limits.PLAYERS),
            **{name: address(each) for name, each in rows.items()},
            **{name: self.reserve(name, np.float32, _LEAVES) for name in ("scores", "shares", "chances")},
        )


class Actor(Room):
    def __init__(self, tables: Tables, network: r.Network) -> None:
        super().__init__()
        program, reserve = tables.program, self.reserve
        self.tables, self._remembers = tables, any(tables.menus)
        self.record = r.Actor(
            tables=tables.record,
            network=network,
            keys=tables.key_tables.record(program, reserve("blind", np.int32, tables.padded)),
            sink=r.Sink(places=reserve("places", np.int32, r.MOST_ROWS)),
            forward=self.forward_pass(),
            sample=r.Sample(
                features=reserve("features", np.int64, r.STATE_FEATURES + r.OPTION_FEATURES * _LEAVES),
                ends=reserve("ends", np.int32, 1 + 2 * _LEAVES),
                gains=reserve("gains", np.float32, _LEAVES),
            ),
            after=reserve("after", np.int32, r.PROBES * tables.padded),
            probed=reserve("probed", np.int32, r.PROBES * abi.OUT_SLOTS),
            path=reserve("path", np.int32, r.PATH_WIDTH * r.STEPS),
            unplaced=reserve("unplaced", np.int32, tables.padded),
            gauges_before=reserve("before", np.int64, len(tables.gauges)),
            gauges_after=reserve("gauges", np.int64, len(tables.gauges)),
            worths=reserve("worths", np.float32, len(tables.gauges)),
            rivals_before=reserve("rivals", np.int64, len(tables.gauges)),
        )

    def recall(self, steps: Sequence[Step]) -> int:
        """Tells it the recent choices among a game's steps. Gives their address."""
        self.record.recent, menus = self.reserve("recent", np.int32, 2 * RECENT), self.tables.menus
        latest = islice((each for each in reversed(steps) if menus[each.pc]), RECENT * self._remembers)
        recent = [number for each in latest for number in (each.pause.seat, each.value)]
        self.arrays["recent"][:] = recent + [0] * (2 * RECENT - len(recent))
        return address(self.arrays["recent"])

    def assess(self, state: Sequence[int], pause: Pause, steps: Sequence[Step], bits: int = 0) -> int:
        """The index of the option that 64 random bits pick. It leaves `chances` and `heads` in `arrays`."""
        seat, values = pause.seat, pause.values
        self.recall(steps)
        self.record.state = self.reserve("state", np.int32, self.tables.padded)
        self.record.out = self.reserve("out", np.int32, abi.OUT_SLOTS)
        out = self.arrays["out"]
        self.arrays["state"][: len(state)] = state
        out[abi.COUNT], out[abi.SEAT], out[abi.VALUES : abi.VALUES + len(values)] = len(values), seat, values
        return run(r.ASSESS, self.record, bits)


class Games(Room):
    """Plays games natively. A seat is an `Actor`, the index of a strategy, or None for random play."""

    def __init__(self, engine: Engine, seats: Sequence[Actor | int | None], kept: Sequence[int] = ()) -> None:
        """`kept` are the slots whose values at the end of each game are wanted."""
        super().__init__()
        program, reserve = engine.program, self.reserve
        self._alive, actors = (engine, seats), [each for each in seats if isinstance(each, Actor)]
        bots = [
            r.RANDOM if it is None else it if isinstance(it, int) else ctypes.addressof(it.record)
            for it in seats
        ]
        self.arrays["seats"], self.arrays["initial"] = (
            np.array(bots, np.int64),
            np.array(program.initial, np.int32),
        )
        self.arrays["kept"] = np.array([len(kept), *kept], np.int32)
        self.record = r.Games(
            advance=engine.address("advance"),
            preferred=engine.address("preferred") if any(isinstance(each, int) for each in seats) else 0,
            counters=reserve("counters", np.int64, len(program.counters)),
            players=program.players,
            slots=len(program.initial),
            state=reserve("state", np.int32, len(program.initial)),
            out=reserve("out", np.int32, abi.OUT_SLOTS),
            streams=reserve("streams", np.int64, 1 + program.players),
            recent=reserve("recent", np.int32, 2 * RECENT),
            menus=actors[0].record.tables.menus if actors else reserve("menus", np.int32, len(program.code)),
            final_width=len(kept),
            **{name: address(self.arrays[name]) for name in ("seats", "initial", "kept")},
        )

    def play(
        self, seed: int, games: range, max_turns: int, token: CancelToken
    ) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """An `Ending` and a row of final values for each game that was played, good until the next call."""
        record, width = self.record, self.record.final_width
        record.run, record.next, record.end = mix((seed + GAMMA) % 2**64), games.start, games.stop
        record.max_turns, record.played, record.stop = min(max_turns, 2**62), 0, token.address
        record.endings = self.reserve("endings", np.dtype(r.Ending), len(games))
        record.finals = self.reserve("finals", np.int64, len(games) * width)
        run(r.PLAY, record)
        played = record.played
        return self.arrays["endings"][:played], self.arrays["finals"][: played * width].reshape(played, width)
