"""Small games for the tests of simulation."""

from ruledsl.compiler.sources import Settings, Sources
from ruledsl.project.game import Game

RACE = """\
game "Race" for 2 players

each player has:
    score: a number from 0 to 30, starting at 0
table has:
    rested: a number from 0 to 1, starting at 0, reset each turn

turn:
    let player choose:
        option run:
            roll 1d6 as face
            raise player's score by face
        option rest:
            set rested to 1

rule finish when turn ends, if player's score is at least 12:
    if player's score is 13:
        end game, drawn
    end game, won by player

metric rests after each turn: rested

strategy bold:
    prefer run
"""

RARE = """\
game "Rare" for 2 players

parameter dice is 3, from 1 to 9

table has:
    total: a number from 0 to 54, starting at 0

turn:
    repeat dice times:
        roll 1d6 as face
        raise total by face
    end game, won by player

invariant never_all_sixes: total is below 6 * dice
"""


def game_of(text, players=None):
    return Game(Sources({"sample.rules": text}, ("sample.rules",), {}), Settings(players))
