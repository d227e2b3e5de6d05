"""Rules whose faults lie deep. benchmarks/testing.py tries each on ten seeds."""

_LOCK = """\
game "Lock" for 2 players
table has:
    depth: a number from 0 to 30
    clock: a number from 0 to 60
turn:
    raise clock by 1
    let player choose a number from 0 to 4 as key
    if key is (depth * depth + 3 * depth + 1) modulo 5:
        raise depth by 1, not above 30
    otherwise:
        set depth to 0
    if clock is 40:
        end game, won by player
invariant shut: depth is below {depth}
"""

BIG_METRIC = """\
game "M" for 1 player
table has:
    c: a number from 0 to 99
turn:
    raise c by 1
    roll 1d2 as f
    if c is 50:
        end game, won by player
metric m after each turn: 1000000000
metric n after each turn: 0 - 1000000000 + c
"""

EXACT_COUNT = """\
variant "Exact count" of quicksand

replace rule finish when player lands on camp:
    set player's height to 5
    end game, won by player

add rule bounce when player enters camp:
    if player's steps_left is above 0:
        turn player round
"""

LONG = """\
game "Long tail" for 2 players
table has:
    clock: a number from 0 to 60
each player has:
    gold: a number from 0 to 20
    wood: a number from 0 to 20
    ore: a number from 0 to 20
turn:
    raise clock by 1
    roll 1d6 as f
    let player choose:
        option mine:
            raise player's ore by f, not above 20
        option chop:
            raise player's wood by f, not above 20
        option sell:
            raise player's gold by f, not above 20
            lower player's wood by 2, not below 0
            lower player's ore by 3, not below 0
    if clock is 40:
        end game, won by player
"""

LONG_DEEP = """\
variant "deep" of long
add define stocked: player 2's ore is 11 and player 1's wood is 7
add rule odd when turn ends, if clock is 27 and player 1's gold is 13 and stocked:
    raise player's wood by 1, not above 20
"""

_SCORES = """\
each player has:
    score: a number from 0 to 100000
rule scoring when turn starts:
    roll 1d1000 as points
    raise player's score by points
"""


def lock(depth, *, scored=False):
    """It fails after so many right keys in a row. With scores, it has too many states to list."""
    return _LOCK.format(depth=depth) + _SCORES * scored
