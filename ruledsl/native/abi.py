"""How to call a compiled game: by address from numba or LLVM, or through ctypes from Python.

`engine.Engine(program, watching).address(name)` compiles a function on first use, and `.function(name)`
wraps it for ctypes, which releases the GIL. An address is good for as long as its `Engine` is alive.
The functions keep nothing between calls, so threads can share them.

They use the C convention. Every argument and every result is 64 bits wide, an integer or a pointer, so a
caller may pass pointers as integers. The buffers of one call must not overlap.

    state      int32[len(program.initial)]     as in the reference interpreter
    out        int32[OUT_SLOTS]                see COUNT and the names after it; the same for every game
    counters   int64[len(program.counters)]    added to; may be null without `Watching.COUNTERS`
    generator  uint64[1]                       `Generator.state`, which is moved on

A status is a value of `interpreter.Status`.

`advance(state, choice, out, counters) -> status`
    `Interpreter.advance`: runs from a `Decide`, `Chance`, `Turn` or `Entry` to the next pause. `choice` is
    an option's value. At DECIDE and CHANCE it fills COUNT, SEAT, TOTAL, VALUES and WEIGHTS. At FAILED it
    fills FAULT, and the state is of no further use. At TURN and OVER it leaves `out` alone.
    It always keeps `Watching.KNOWLEDGE`.

`options(state, out) -> status`
    `Interpreter.pause`: the same for the pause that the state is at, which it does not change.

`preferred(state, strategy, out) -> count`
    `Interpreter.preferred`: at a decision, with its options in `out`, keeps in COUNT and VALUES only those
    that the strategy likes best, in order.

`standing(state, scores) -> count`
    Fills `scores`, an int64[players], with `Program.standing`, or NONE for one that cannot be worked out.
    Returns how many it filled: 0 if the rules do not say.

`gauges(state, seat, values) -> count`
    The same for one seat's `Program.gauges`, into an int64[len(program.gauges)].

`playout(state, generator, max_turns, out) -> status`
    Plays on at random from any pause or `Entry`, with the present decision or draw first. Every pick comes
    from the one generator, by `below` for a decision and `weighted` for a draw. It returns OVER; or TURN,
    on reaching a `Turn` pause after going past `max_turns` of them, where the state can be resumed or given
    to `standing`; or FAILED, for an endless turn too, without saying why. It fills TURNS, and keeps neither
    counters nor `Watching.KNOWLEDGE`.

`below(generator, count) -> index`
    `Generator.below`, for a count from 1 to 2**31.

Whatever a state holds, no function reads or writes outside these buffers. Where a state or a program
breaks a promise of the compiler's, the result is FAILED with the fault INTERNAL.
"""

from ruledsl import limits

COUNT = 0
"""The number of options."""
SEAT = 1
"""The seat, from 0, that decides; -1 for a draw."""
TOTAL = 2
"""The sum of the weights."""
FAULT = 3
"""An index into `Program.faults`, or INTERNAL."""
TURNS = 4
"""The `Turn` pauses that a playout went past."""
VALUES = 8
"""The first of COUNT values."""
WEIGHTS = VALUES + limits.OPTIONS + 1
"""The first of COUNT weights. Each list has a spare slot, so that it can be filled without branching."""
OUT_SLOTS = WEIGHTS + limits.OPTIONS + 1

INTERNAL = -1

ARGUMENTS = {"advance": 4, "options": 2, "preferred": 3, "standing": 2, "gauges": 3, "playout": 4, "below": 2}
"""How many each function takes."""
