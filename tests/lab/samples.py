"""Small games whose figures can be worked out by hand."""

from itertools import accumulate, pairwise, product
from math import comb

import numpy as np

from ruledsl.compiler.sources import Settings
from ruledsl.project.game import build
from ruledsl.project.loading import find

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

# A coin gives a point to one player or the other. The first and the last toss can be made to count more.
TUG = """game "Tug" for 2 players

parameter opener is 1, from 1 to 30
parameter finale is 1, from 1 to 30

track rope from 0 to 9, going up

piece marker: 1, starting on 0

each player has:
    points: a number from 0 to 99, starting at 0

define worth:
    opener, if marker is on 1
    finale, if marker is on 9
    1

round:
    move marker by 1
    roll 1d2 as coin
    if coin is 1:
        do heads
    otherwise:
        raise player 2's points by worth

action heads:
    raise player 1's points by worth

rule finish when round ends, if marker is on 9:
    end game, won by the player with the highest points

rule whitewash when round ends, if player 1's points is 90:
    say "Unheard of."

standing of player: player's points
"""

# Only player 1 acts. With the ace he wins. Otherwise `wise` wins 8 times in 10, and `rash` 2 times.
GAMBLE = """game "Gamble" for 2 players

deck pack:
    ace: 1 copy, rank 2
    plain: 3 copies, rank 1

table has:
    stock: a pile of pack, starting full, seen by none

each player has:
    hand: a pile of pack, seen by all

turn:
    deal 1 from stock to player's hand
    if (the card in player's hand)'s rank is 2:
        end game, won by player
    let player choose:
        option wise:
            roll 1d10 as face
            if face is at most 8:
                end game, won by player
        option rash:
            roll 1d10 as luck
            if luck is at most 2:
                end game, won by player
    end game, won by player's next
"""

# Whoever blinks loses, so good players never do. Neither can make the other wait.
CHICKEN = """game "Chicken" for 2 players

turn:
    let player choose:
        option stare:
            say "{player} stares."
        option blink:
            end game, won by player's next
"""

# Now player 1 can take away the other's choice.
BULLY = """variant "Bully" of "chicken.rules"

replace turn:
    let player choose:
        option stare:
            say "{player} stares."
        option blink, if player is player 1:
            end game, won by player's next
"""

# So many games in 10 never end. Player 1 wins `edge` in 10 of the others.
JAM = """game "Jam" for 2 to 3 players

parameter trap is 0, from 0 to 10
parameter edge is 5, from 0 to 10

table has:
    jammed: a mark

turn:
    roll 1d10 as face
    if face is at most trap:
        mark table as jammed
    if table is not jammed:
        roll 1d10 as luck
        if luck is at most edge:
            end game, won by player 1
        end game, won by player 2
"""

FLOOD = """game "Flood" for 1 to 2 players

parameter dam is 3, from 0 to 6

turn:
    roll 1d6 as rain
    if rain is at most dam:
        end game, won by every player
    end game, lost
"""

# Each player picks one card, and adds its points to a d20. The purse decides what they can afford.
MARKET = """game "Market" for 2 to 3 players

parameter head_start is 0, from 0 to 9

deck wares:
    mud: 4 copies, cost 1, points 0
    tin: 4 copies, cost 1, points 4
    lead: 4 copies, cost 2, points 4
    zinc: 4 copies, cost 2, points 4
    relic: 4 copies, cost 2, points 14
    gold: 4 copies, cost 4, points 5

table has:
    stall: a pile of wares, starting full, seen by all

each player has:
    bag: a pile of wares, seen by all
    score: a number from 0 to 99

round:
    take one turn each
    raise player 1's score by head_start
    end game, won by the player with the highest score, shared if tied

turn:
    roll 1d4 as purse
    let player choose a card in stall whose cost is at most purse as bought
    put bought into player's bag
    roll 1d20 as luck
    raise player's score by luck + bought's points

strategy greedy:
    prefer the bought with the highest bought's points

strategy thrifty:
    prefer tin as bought
"""

# Each player is dealt a role and a card, which they add to a d20. Only the giant and the crown add anything.
LOTTERY = """game "Lottery" for 2 players

list role: giant, cook, scribe, smith, tailor, weaver

deck lots:
    crown: 1 copy, points 10
    cup: 1 copy, points 0
    fork: 1 copy, points 0
    knife: 1 copy, points 0
    plate: 1 copy, points 0
    spoon: 1 copy, points 0

each player has:
    job: a role, or none
    urn: a pile of lots, starting full, seen by none
    hand: a pile of lots, seen by all
    score: a number from 0 to 99

setup:
    for each player:
        draw a role as player's job

round:
    take one turn each
    end game, won by the player with the highest score, shared if tied

turn:
    deal 1 from player's urn to player's hand
    roll 1d20 as luck
    raise player's score by luck + (the total points of every card in player's hand)
    if player's job is giant:
        raise player's score by 10
"""

SAMPLES = {
    "market": MARKET,
    "lottery": LOTTERY,
    "toss": TOSS,
    "renamed": RENAMED,
    "tug": TUG,
    "gamble": GAMBLE,
    "chicken": CHICKEN,
    "bully": BULLY,
    "jam": JAM,
    "flood": FLOOD,
}


def sample(name, players=None, **parameters):
    overlay = {f"{each}.rules": text for each, text in SAMPLES.items()}
    return build(find(f"{name}.rules", root=".", overlay=overlay), Settings(players, parameters))


def tug_exactly():
    """The figures of Tug, from all 512 ways in which its coins can fall."""

    def chance(lead, left):
        return sum(comb(left, heads) for heads in range(left + 1) if lead + 2 * heads > left) / 2**left

    changes, comebacks, settled, squares = [], [], [], np.zeros(9)
    for coins in product((1, -1), repeat=9):
        leads = [0, *accumulate(coins)]
        # As each round begins, and at the end. A tie leaves the lead where it was.
        leaders = list(accumulate(np.sign(leads), lambda before, now: now or before))
        changes.append(sum(a != b for a, b in pairwise(leaders[1:])))
        comebacks.append(leaders[4] != leaders[9])
        settled.append((1 + max(n for n in range(9) if leaders[n] != leaders[9])) / 9)
        squares += np.diff([chance(lead, 9 - n) for n, lead in enumerate(leads)]) ** 2
    return {
        "lead_changes": np.mean(changes),
        "comebacks": np.mean(comebacks),
        "settled": np.mean(settled),
        "early_swings": (squares[:4].sum() + squares[4] / 2) / squares.sum(),
        "late_swings": (0.8 * squares[7] + squares[8]) / squares.sum(),
    }
