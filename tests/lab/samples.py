"""Small games whose figures can be worked out by hand."""

from ruledsl.play.game import build
from ruledsl.play.loading import find
from ruledsl.compiler.sources import Settings

# A game lasts exactly `rounds` rounds, and seat 1 then wins with a chance of `edge` in 10.
TOSS = """game "Toss" for 2 to 3 players

parameter rounds is 3, from 1 to 50
parameter edge is 5, from 0 to 10
parameter fragile is false

table has:
    played: a number from 0 to rounds, starting at 0

round:
    raise played by 1
    if played is rounds:
        roll 1d10 as face
        if face is at most edge:
            end game, won by player 1
        end game, won by player 2

invariant sturdy: fragile is false or played is below 2
"""

RENAMED = """variant "Renamed" of "toss.rules"
"""

SAMPLES = {"toss": TOSS, "renamed": RENAMED}


def sample(name, players=None, **parameters):
    overlay = {f"{each}.rules": text for each, text in SAMPLES.items()}
    return build(find(f"{name}.rules", root=".", overlay=overlay), Settings(players, parameters))
