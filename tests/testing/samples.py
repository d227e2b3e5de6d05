"""Small games to test the tester with."""

from pathlib import Path

from ruledsl import load

WELL = """\
game "The well" for 2 to 3 players

parameter depth is 6, from 4 to 8

each player has:
    rung: a number from 0 to depth, starting at 0
    ropes: a number from 0 to 2, starting at 2

turn:
    let player choose:
        option climb:
            roll 1d4 as pips
            if pips is 1:
                lower player's rung by 1, not below 0
            otherwise:
                raise player's rung by pips, not above depth
        option rope, if player's ropes is above 0:
            lower player's ropes by 1
            raise player's rung by 1, not above depth

rule escape when turn ends, if player's rung is depth:
    end game, won by player

invariant ropes_never_return after each turn:
    expect player's ropes is at most player's earlier ropes

possibility out_of_rope: a player's ropes is 0

scenario a_slip for 2 players:
    given player 1's rung is 3
    when player 1 chooses climb
    when 1d4 rolls 1
    expect player 1's rung is 2
"""

# Breaks ropes_never_return in turn 3 at the soonest: a rope, the other player's turn, and then a 4.
ROPE_ON_A_LEDGE = """\
add rule ledge, before escape, when turn ends, if player's rung is 5:
    set player's ropes to 2
"""

MARCH = """\
game "March" for 1 player

track road from 0 to 300, going forward or back:
    inn at 298

each player has:
    place: a space, starting at 0
    rested: a mark

turn:
    roll 1d2 as pips
    move player forward by pips

rule rest when player lands on an inn:
    mark player as rested

rule arrive when player enters 300:
    end game, won by player
"""


def game(text, name="game", **settings):
    """Saves rules in the current folder, and loads them."""
    Path(f"{name}.rules").write_text(text, "utf-8")
    return load(f"{name}.rules", **settings)


def variant(changes, of="well", name="variant", **settings):
    return game(f'variant "{name}" of {of}\n\n{changes}', name, **settings)


def told(events):
    return [event.text for event in events]
