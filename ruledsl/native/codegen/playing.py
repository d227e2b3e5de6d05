"""The functions that play on by themselves: one `playout` for search, and many `games` for statistics.

Neither says why the rules failed. That leaves LLVM free to merge checks, and the reference tells it better.

`games(order, outcomes, lengths, long_games, sums, counters, stop, scratch) -> ending` adds games to these:

    order       int64[ORDER_SLOTS]       see RUN and the names after it
    outcomes    int64[2**players]        finished games, by their mask of winners
    lengths     int64[SHORT_LENGTHS]     finished games, by their length
    long_games  int64[LONG_GAMES]        the length of each game that is too long for that
    sums        int64[4 * tallied]       for each of those its sum, then its sum of squares, each in 128 bits
    stop        int32[1]                 another thread sets this to end the call
    scratch     int32[len(program.initial)]
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import partial

from ruledsl import limits
from ruledsl.machine import instructions
from ruledsl.machine.instructions import PC, WINNERS, Watching
from ruledsl.machine.interpreter import Status
from ruledsl.machine.program import Program
from ruledsl.native import abi
from ruledsl.native.codegen import randomness
from ruledsl.native.codegen.body import Body, Pause
from ruledsl.native.codegen.offers import candidates, keep_preferred
from ruledsl.native.codegen.picks import Picks
from ruledsl.native.codegen.unchanged import Check, Unchanged
from ruledsl.native.codegen.writer import Function, Module, Value, constant

ARGUMENTS = 8

RUN = 0
"""The seed, once mixed."""
NEXT = 1
"""The index of the game to play next. On return, that of the game that failed or was not played."""
END = 2
MAX_TURNS = 3
UNFINISHED = 4
LONG = 5
"""How much of `long_games` is filled."""
ORDER_SLOTS = 6

SHORT_LENGTHS = 4096
LONG_GAMES = 1024
_SPLIT_INSTRUCTIONS = 2000
_SPLIT_SLOTS = 20_000
"""A state that is split up lies on the stack of a thread."""


class Ending(IntEnum):
    DONE = 0
    """Either every game was played or `long_games` is full."""
    FAILED = 1
    STOPPED = 2


class _Player(Body):
    """Makes its own picks, and counts turns. It ends at the label `over`, `cut_off` or `failed`."""

    def __init__(
        self,
        function: Function,
        program: Program,
        watching: Watching,
        starts: Iterable[int],
        home: str | None,
    ) -> None:
        super().__init__(function, program, watching & ~Watching.KNOWLEDGE, starts, home)
        pauses = (program.code[pc] for pc in self.reached)
        room = max(
            (candidates(p) for p in pauses if isinstance(p, instructions.Decide | instructions.Chance)),
            default=0,
        )
        self.picks = Picks(self.e, room)
        self.turns, self.pauses, self.max_turns = function.cell(0), function.cell(0), function.cell(0)
        self.chance = function.reserve(randomness.GENERATOR)

    def failure(self, fault: int) -> str:
        return "failed"

    def decide(self, decision: instructions.Decide) -> Value:
        self.seat(decision)
        return self.picks.random(decision, self.chance)

    def poll(self) -> None:
        """Called wherever play could go on for long."""

    def pause(self, pc: int, pause: Pause) -> None:
        f = self.f
        if isinstance(pause, instructions.Over):
            self.put(PC, constant(pc))
            f.jump("over")
            return
        if isinstance(pause, instructions.Turn):
            f.unless(f.compare("slt", f.get(self.turns), f.get(self.max_turns)), f"cut{pc}", rare=True)
            f.add(self.turns, 1)
            f.set(self.pauses, 0)
        else:
            self.e.check(f.compare("sle", f.add(self.pauses, 1), constant(limits.PAUSES_PER_TURN)))
            self.e.reset_meter()
            choice = (
                self.decide(pause)
                if isinstance(pause, instructions.Decide)
                else self.picks.random(pause, self.chance)
            )
            self.put(pause.target, choice)
        self.poll()
        self.e.reset_meter()
        f.jump(self.at(pc + 1))
        if isinstance(pause, instructions.Turn):
            f.label(f"cut{pc}")
            self.put(PC, constant(pc))
            f.jump("cut_off")


def _worth_splitting(module: Module, program: Program) -> bool:
    """In a large game few slots would get a register, and LLVM would take long to choose them.

    Functions need the state as one array.
    """
    small = len(program.code) <= _SPLIT_INSTRUCTIONS and len(program.initial) <= _SPLIT_SLOTS
    return small and not module.quick and not program.functions


def write_playout(module: Module, program: Program, watching: Watching) -> None:
    f = Function(
        module, "i64 @playout(ptr noalias %state, ptr noalias %generator, i64 %most, ptr noalias %out)"
    )
    starts = [pc for pc, each in enumerate(program.code) if isinstance(each, Pause | instructions.Entry)]
    home = None if _worth_splitting(module, program) else "%state"
    player = _Player(f, program, watching & ~Watching.COUNTERS, starts, home)
    randomness.set_state(f, player.chance, f.get("%generator"))
    f.set(player.max_turns, "%most")
    player.storage.exchange("%state", inward=True)
    player.begin()
    player.dispatch(f.load(player.storage.slot(PC)), {pc: player.at(pc) for pc in starts}, "failed")
    player.write()
    endings = {"over": Status.OVER, "cut_off": Status.TURN, "failed": Status.FAILED}
    for label, status in endings.items():
        f.label(label)
        if status != Status.FAILED:
            player.storage.exchange("%state", inward=False)
        f.set("%generator", f.get(player.chance))
        f.store(f.at("%out", abi.TURNS), f.get(player.turns))
        f.do(f"ret i64 {int(status)}")
    player.storage.finish()
    f.finish()


class _Simulator(_Player):
    """Gives each seat its own generator, and its strategy if it has one."""

    def __init__(
        self, module: Module, program: Program, watching: Watching, seats: Sequence[int | None]
    ) -> None:
        arrays = ("order", "outcomes", "lengths", "long_games", "sums", "counters")
        arguments = ", ".join(f"ptr noalias %{name}" for name in arrays)
        function = Function(module, f"i64 @games({arguments}, ptr %stop, ptr noalias %scratch)")
        home = None if _worth_splitting(module, program) else "%scratch"
        super().__init__(function, program, watching, [program.initial[PC]], home)
        self.seats = seats
        self.generators = function.reserve(f"[{program.players} x {randomness.GENERATOR}]")
        self.unchanged = Unchanged(self.e, self.reached, self.watching)
        self._checking: Check | None = None

    def written(self, slot: int, size: int) -> None:
        self.unchanged.written(slot, size)

    def at(self, pc: int) -> str:
        check = self._checking
        return f"held{check.start}" if check and pc == check.end else super().at(pc)

    def instruction(self, pc: int) -> bool:
        if check := self.unchanged.checks.get(pc):
            self.unchanged.enter(pc, self.at)
            self._checking = check
        running = super().instruction(pc)
        if (check := self._checking) and pc == check.last:
            if running:
                self.f.jump(self.at(check.end))
            self.f.label(self.at(check.end))
            self._checking = None
            self.unchanged.leave(check.start)
            self.f.jump(self.at(check.end))
            return False
        return running

    def poll(self) -> None:
        f = self.f
        flag = f.let("load atomic i32, ptr %stop monotonic, align 4")
        f.unless(f.let(f"icmp eq i32 {flag}, 0"), "stopped", rare=True)

    def decide(self, decision: instructions.Decide) -> Value:
        f, seat = self.f, self.seat(decision)
        generator = f.at(self.generators, seat, randomness.GENERATOR)
        lines = {
            number: decision.strategies[number]
            for number in sorted({each for each in self.seats if each is not None})
            if number < len(decision.strategies) and decision.strategies[number]
        }
        if not lines:
            return self.picks.random(decision, generator)

        def narrow(count: Value) -> Value:
            labels, after = {number: f.name() for number in lines}, f.name()
            kept = f.cell(count)
            f.switch(seat, [(s, labels[each]) for s, each in enumerate(self.seats) if each in labels], after)
            for number, label in labels.items():
                f.label(label)
                f.set(kept, keep_preferred(self.e, lines[number], self.picks.values, count))
                f.jump(after)
            f.label(after)
            return f.get(kept, 1, count.high)

        return self.picks.listed(decision, generator, narrow)

    def build(self) -> None:
        f, program = self.f, self.program
        order = partial(f.at, "%order", kind="i64")
        f.set(self.max_turns, f.get(order(MAX_TURNS)))
        f.enter("next_game")
        game = f.get(order(NEXT))
        f.unless(f.compare("slt", game, f.get(order(END))), "done")
        self.poll()
        played = randomness.derive(f, f.get(order(RUN)).text, game)
        randomness.set_state(f, self.chance, randomness.derive(f, played, 0))
        for seat in range(program.players):
            generator = f.at(self.generators, seat, randomness.GENERATOR)
            randomness.set_state(f, generator, randomness.derive(f, played, seat + 1))
        for cell in (self.turns, self.pauses):
            f.set(cell, 0)
        self.e.reset_meter()
        self.storage.fill(program.initial)
        self.unchanged.forget()
        self.begin()
        f.jump(self.at(program.initial[PC]))
        self.write()

        f.label("cut_off")
        f.add(order(UNFINISHED), 1)
        f.add(order(NEXT), 1)
        f.jump("next_game")

        f.label("over")
        winners = self.e.confine(self.e.value(instructions.Load(WINNERS), {}), 0, program.everyone)
        f.add(f.at("%outcomes", winners, "i64"), 1)
        self._add_metrics()
        f.add(order(NEXT), 1)
        length = f.get(self.turns)
        f.unless(f.between(length, 0, SHORT_LENGTHS - 1), "long_game", rare=True)
        f.add(f.at("%lengths", length, "i64"), 1)
        f.jump("next_game")
        f.label("long_game")
        f.set(f.at("%long_games", f.get(order(LONG)), "i64"), length)
        f.branch(f.compare("slt", f.add(order(LONG), 1), constant(LONG_GAMES)), "next_game", "done")

        for ending in Ending:
            f.label(ending.name.lower())
            f.do(f"ret i64 {int(ending)}")
        self.storage.finish()
        f.finish()

    def _add_metrics(self) -> None:
        f = self.f
        for index, slot in enumerate(
            self.program.tallied.values() if self.watching & Watching.METRICS else ()
        ):
            value = self.e.value(instructions.Load(slot), {})
            for offset, term in enumerate((value, self.e.apply("*", value, value))):
                total = f.at("%sums", 4 * index + 2 * offset, "i64")
                before, wide = f.let(f"load i128, ptr {total}, align 8"), f.let(f"sext i64 {term} to i128")
                f.do(f"store i128 {f.let(f'add i128 {before}, {wide}')}, ptr {total}, align 8")


def write_games(module: Module, program: Program, watching: Watching, seats: Sequence[int | None]) -> None:
    """`seats` has each seat's strategy, or None for one that plays at random."""
    _Simulator(module, program, watching, seats).build()
