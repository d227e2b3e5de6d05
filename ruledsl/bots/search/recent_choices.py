"""The latest named options that were taken in the open. They tell what no state does, such as who bet.

They are pairs of a seat and an option's value, latest first, with zeros for those not yet made.
"""

from __future__ import annotations

from ruledsl.bots.search.determinization import Numbers
from ruledsl.bots.search.primitives import native
from ruledsl.bots.search.records import RECENT
from ruledsl.machine.instructions import PC
from ruledsl.native.abi import SEAT


@native
def note_choice(recent: Numbers, menus: Numbers, state: Numbers, out: Numbers, value: int) -> None:
    """At a decision, before it is resumed. `menus` says for each instruction whether its choice is kept."""
    if menus[state[PC]]:
        for at in range(2 * RECENT - 1, 1, -1):
            recent[at] = recent[at - 2]
        recent[0], recent[1] = out[SEAT], value
