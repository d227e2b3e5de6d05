"""Small games for the tests of play and of the command line."""

from ruledsl.compiler.sources import Settings, Sources
from ruledsl.project.game import Game

STEPS = """\
game "Steps" for 2 players

list fruit: fig, pear

each player has:
    eaten: a number from 0 to 99, seen by owner

turn:
    let player choose together:
        a fruit as snack
        a number from 1 to 2 as bites
    raise player's eaten by bites, not above 99
"""

RACE = """\
game "Race" for 2 to 3 players

parameter length is 10, from 4 to 30
parameter fragile is false

track road from 0 to length, going forward or back:
    start at 0
    goal at length
    mud at 3

each player has:
    place: a space in road, starting at start

turn:
    let player choose:
        option walk:
            move player forward by 2
        option run:
            roll 1d6 as steps
            move player forward by steps
        option rest, if player is on a mud:
            say "{player} rests in the mud."

rule victory when player enters goal:
    end game, won by player

invariant stays_clean: not_checked or no player is on a mud

define not_checked: fragile is false

strategy hurry:
    prefer run
"""

BIDS = """\
game "Bids" for 2 players

each player has:
    bid: a number from 71 to 79, or none, reset each round
    points: a number from 0 to 2, starting at 0

round:
    secretly for each player:
        let player choose a number from 71 to 79 as player's bid
    for each player:
        if another player's bid is below player's bid:
            raise player's points by 1

rule victory when round ends, if a player's points is 2:
    end game, won by the player with the highest points, shared if tied
"""

HANDS = """\
game "Hands" for 2 to 3 players

deck pack:
    acorn: 1 copy
    bell: 1 copy
    crown: 1 copy
    drum: 1 copy
    ember: 1 copy
    flute: 1 copy
    gem: 1 copy

table has:
    stock: a pile of pack, starting full, seen by none
    played: a pile of pack, seen by all

each player has:
    hand: a pile of pack, seen by owner
    code: a number from 91 to 96, starting at 91, seen by owner

setup:
    for each player:
        deal 2 from stock to player's hand

turn:
    let player choose a number from 91 to 96 as player's code
    let player choose a card in player's hand as chosen
    put chosen into played

rule finish when turn ends, if player's hand holds no card:
    end game, won by player
"""


def game_of(text, players=None, **parameters):
    return Game(Sources({"game.rules": text}, ("game.rules",)), Settings(players, parameters))


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
