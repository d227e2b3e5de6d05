"""Numbers that keep the uses of one key apart. Each is far from any value that a slot can hold.

Saved bots depend on them, so a new one goes last.
"""

AMOUNT, SEAT, TURN, GATE, OPTION, CHANGE, FOCUS, NEXT, LOCAL, BIT, EARLIER, RIVALS, REPLIES = (
    n << 40 for n in range(1, 14)
)
