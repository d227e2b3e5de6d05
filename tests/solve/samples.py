"""Games that are small enough to solve by hand."""

from ruledsl.project.game import Game
from tests.language.kit import sources


def game(text):
    return Game(sources(text))


def secret(body, options=2, parts=""):
    """Two players pick a number in secret each round. The body knows them as `first` and `second`."""
    lines = "".join(f"    {line}\n" for line in body.strip().splitlines())
    return f"""game "Picks" for 2 players
each player has:
    pick: a number from 1 to {options}, or none, reset each round
{parts}
round:
    secretly for each player:
        let player choose a number from 1 to {options} as player's pick
    note player 1's pick as first
    note player 2's pick as second
{lines}"""


ROCK_PAPER_SCISSORS = secret(
    """
if (first - second) modulo 3 is 1:
    end game, won by player 1
if (first - second) modulo 3 is 2:
    end game, won by player 2
""",
    3,
)

# Player 1 wins by the table [[1, 0], [0, 1/2]]: both should pick 1 a third of the time.
LOPSIDED_PENNIES = secret("""
roll 1d2 as coin
if first is second and (first is 1 or coin is 1):
    end game, won by player 1
end game, won by player 2
""")

# Player 1 hides (1) or runs (2), and player 2 waits (1) or throws his one snowball (2). The runner's
# value is 1, but no strategy gets it: after n sweeps he is sure of n / (n + 1).
HIDE_OR_RUN = secret("""
if first is 2 and second is 2:
    end game, won by player 2
if first is 2 or second is 2:
    end game, won by player 1
""")

# Waiting is as good as betting, for as long as one does bet in the end.
WAIT_OR_BET = """
game "Wait or bet" for 1 player
turn:
    let player choose:
        option linger:
            say "Nothing happens."
        option bet:
            roll 1d4 as face
            if face is 1:
                end game, lost
            end game, won by player
"""

DITHERING = """
game "Dithering" for 2 players
turn:
    roll 1d6 as face
    if face is 6:
        repeat:
            let player choose a number from 0 to 1 as ready
        until ready is 1
    end game, won by player
"""

# The game is won for sure in the end, but each try takes forty sixes in a row.
LONG_SHOT = """
game "Long shot" for 1 player
table has:
    run: a number from 0 to 40, starting at 0
turn:
    let player choose:
        option cash:
            roll 1d2 as coin
            if coin is 1:
                end game, won by player
            end game, lost
        option press:
            roll 1d6 as face
            if face is 6:
                raise run by 1
            otherwise:
                set run to 0
            if run is 40:
                end game, won by player
"""

RARE = """
game "Rare" for 2 players
parameter need is 12, from 1 to 500
table has:
    run: a number from 0 to need, starting at 0
turn:
    roll 1d6 as face
    if face is 6:
        raise run by 1
    otherwise:
        set run to 0
    if run is need:
        end game, won by player
"""

GUESSING = """
game "Guessing" for 1 player
deck pack:
    plain: 1 copy for each rank from 1 to 3
table has:
    stock: a stack of pack, starting full, seen by none
    aside: a pile of pack, seen by all
    shown: a pile of pack, seen by all
    omen: a number from 0 to 2, starting at 0, seen by none
turn:
    deal 1 from stock to aside
    let player choose a number from 1 to 3 as guess
    deal 1 from stock to shown
    if shown holds a card whose rank is guess:
        end game, won by player
    end game, lost
"""
