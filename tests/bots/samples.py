"""Small games, each with a right answer that a bot should find."""

import functools
import itertools

import ruledsl
from ruledsl.bots import registry
from ruledsl.machine.generator import Generator
from tests.native.samples import game_of as _game_of

game_of = functools.cache(_game_of)
"""A game is compiled to native code once for each `Game` object."""


@functools.cache
def bundled(name, *variants, players=None):
    return ruledsl.load(name, variants, players=players)


def after(game, *options):
    match = ruledsl.Match(game)
    for option in options:
        match.apply(option)
    return match


def choices(match, bot="medium", seeds=5):
    """The name of the bot's choice for each seed."""
    names = {option.value: option.name for option in match.options}
    made = registry.named(match.game, bot)
    return [names[made.choose(match, Generator(seed))] for seed in range(seeds)]


def rounds(game, bot, rival, **more):
    """Endless rounds of one game in each seat or team. Each is a list of whether the bot won."""
    seats, seeds = range(game.players), itertools.count(1)
    sides = game.program.teams or [1 << seat for seat in seats]

    def won(side):
        seated = [bot if side >> seat & 1 else rival for seat in seats]
        result = ruledsl.simulate(game, 1, bots=seated, seed=next(seeds), jobs=1, **more)
        return result.win_rate[side.bit_length() - 1] == 1

    while True:
        yield [won(side) for side in sides]


PENALTY = """\
game "Penalty" for 2 players

# A shot goes in unless the keeper guesses it, but two in three to the right go wide, and all that are lobbed.
# So the kicker should go left one time in four, and the keeper three times in four.

list way: left, right, lob

each player has:
    side: a way, or none

round:
    secretly for each player:
        let player choose a way as player's side
    if player 1's side is player 2's side or player 1's side is lob:
        end game, won by player 2
    roll 1d3 as aim
    if player 1's side is right and aim is above 1:
        end game, won by player 2
    end game, won by player 1
"""

TWO_HANDS = """\
game "Two hands" for 2 players

# The first player wins if their two numbers add up to 5. The other's make no difference.

each player has:
    one: a number from 1 to 4, or none
    other: a number from 1 to 4, or none

round:
    secretly for each player:
        let player choose a number from 1 to 4 as player's one
        let player choose a number from 1 to 4 as player's other
    if player 1's one + player 1's other is 5:
        end game, won by player 1
    end game, won by player 2
"""

PARTNERS = """\
game "Partners" for 4 players

team north: player 1, player 3
team south: player 2, player 4

# Whoever is handed the crown names the winners.
turn:
    let player choose another player as heir
    let heir choose a team as victor
    end game, won by victor
"""

KINGMAKER = """\
game "Three ways" for 3 players

# Player 2 would rather share with player 1 than lose, and player 3 would rather win alone.
turn:
    let player choose:
        option ask_second:
            let player 2 choose:
                option share:
                    end game, won by every player that is not player 3
                option refuse:
                    end game, won by player 3
        option ask_third:
            let player 3 choose:
                option grab:
                    end game, won by player 3
                option bow:
                    end game, won by player 1
                option kneel:
                    end game, won by player 1
"""

SAFE = """\
game "Safe" for 3 players

# All win if the three digits rise by one each. From a 4 or more they cannot.

table has:
    last: a number from 0 to 5

turn:
    let player choose a number from 1 to 5 as digit
    if player is not player 1 and digit is not last + 1:
        end game, lost
    set last to digit
    if player is player 3:
        end game, won by every player
"""

CLIMB = """\
game "Climb" for 2 players

# Random play never gets near the top.

each player has:
    height: a number from 0 to 62

turn:
    let player choose:
        option climb:
            roll 1d3 as face
            raise player's height by face
        option slip:
            lower player's height by 4, not below 0
        option fall:
            set player's height to 0
    if player's height is at least 60:
        end game, won by player

standing of player: player's height
"""

SPY = """\
game "Spy" for 2 players

deck gem:
    plain: 1 copy for each rank from 1 to 6

table has:
    stock: a stack of gem, starting full, seen by none

each player has:
    hand: a pile of gem, seen by owner
    code: a number from 1 to 6, seen by owner

setup:
    for each player:
        deal 1 from stock to player's hand
        roll 1d6 as player's code

turn:
    let player choose:
        option see_nothing:
            say "{player} looks away."
        option see_hand:
            show player 2's hand to player
        option see_top:
            show the top 1 of stock to player
        option see_code:
            show player 2's code to player
    let player choose:
        option name_hand:
            let player choose a number from 1 to 6 as guess
            do judge with guess as said, (the card in player 2's hand)'s rank as truth
        option name_top:
            let player choose a number from 1 to 6 as guess
            put every card in player 2's hand under stock
            deal 1 from stock to player 2's hand
            do judge with guess as said, (the card in player 2's hand)'s rank as truth
        option name_code:
            let player choose a number from 1 to 6 as guess
            do judge with guess as said, player 2's code as truth

action judge with a number as said, a number as truth:
    if said is truth:
        end game, won by player 1
    end game, won by player 2
"""

MASKS = """\
game "Masks" for 3 players

# Secrets of every sort, some of them held in names while another player chooses.

deck trick:
    plain: 2 copies for each rank from 1 to 3

table has:
    stock: a stack of trick, starting full, seen by none
    fuse: a number from 0 to 3, seen by none

each player has:
    hand: a pile of trick, seen by owner
    favourite: a card, or none, seen by owner
    plan: a number from 1 to 3, or none, seen by owner
    bid: a number from 1 to 3, or none
    score: a number from 0 to 99

setup:
    roll 1d3 as fuse
    for each player:
        deal 1 from stock to player's hand

round:
    secretly for each player:
        let player choose a number from 1 to 3 as player's bid
        let player choose a number from 1 to 3 as player's plan
    take one turn each

turn:
    deal 1 from stock to player's hand
    let player choose a card in player's hand as player's favourite
    let player choose a card in player's hand as spare
    note player's plan + fuse as scheme
    let player's next choose a number from 2 to 6 as guess
    if guess is scheme or guess is spare's rank:
        raise player's next's score by player's bid
    let player choose:
        option return:
            put spare onto stock
        option bury:
            put spare under stock
            show the top 1 of stock to player
        option boast:
            show player's plan to player's next
            put spare into stock
    if player's score is at least 4:
        end game, won by player
"""

DITHER = """\
game "Dither" for 2 players

# The first player must lose in the end, unless the other blunders.

turn:
    repeat:
        let player choose:
            option think:
                {thinking}
            option move:
                end repeat
    let player 2 choose a number from 1 to 9 as reply
    if reply is 9:
        end game, won by player 2
    end game, won by player 1
"""

HAZARD = """\
game "Hazard" for 2 players

table has:
    pot: a number from 0 to 9

turn:
    let player choose:
        option win:
            end game, won by player
        option risk:
{lines}
"""

SPRAWL = """\
game "Sprawl" for 2 players

# A state of many thousands of slots, and a thousand options.

track field from 1 to 1000, going forward or back:
    gate at 1

deck seed:
    plain: 2 copies for each rank from 1 to 500

table has:
    sack: a pile of seed, starting full, seen by none

each space has:
    crop: a number from 0 to 9
    weed: a number from 0 to 9
    stone: a number from 0 to 9
    buried: a number from 0 to 9, seen by none

each player has:
    hand: a pile of seed, seen by owner

turn:
    deal 1 from sack to player's hand
    let player choose a space as plot
    raise plot's crop by 1, not above 9
    if plot is 777:
        end game, won by player
"""

TRAITOR = """\
game "Traitor" for 4 players

table has:
    lot: a number from 1 to 4, seen by none

each player has:
    traitor: a mark, seen by owner

setup:
    roll 1d4 as lot
    for each player whose number is lot:
        mark player as traitor

turn:
    let player choose a player as suspect
    if suspect is traitor:
        end game, won by every player that is not traitor
    end game, won by the player that is traitor
"""

HIDING = """\
game "Hiding" for 2 players

# Secret moves, and a rule that asks the other player while one is under way.

loop lane from 0 to 5, going on or back:
    gate at 0

piece fox: 1 for each player, starting on gate

each fox has:
    place: a space, seen by owner

each player has:
    stride: a number from 1 to 3, seen by owner

turn:
    let player choose a number from 1 to 3 as player's stride
    for each fox of player:
        move fox on by player's stride

rule hunt when fox lands on a space:
    let player's next choose a space as guess
    if fox is on guess:
        end game, won by player's next
"""
