"""Writes games of the size that designers make."""

import re

_EFFECTS = (
    "when player plays a c{n}:\n    do damage with player's next as victim, {size} as harm",
    "when player plays a c{n}:\n    do heal with player as who, {size} as amount",
    "when player plays a c{n}:\n    do take with player as who",
    "when damage starts, if victim's field holds a c{n}:\n    lower harm by 1, not below 0",
    "when damage ends, if victim's field holds a c{n} and harm is above 1:\n"
    "    do heal with victim as who, harm - 1 as amount",
    "when heal ends, if who's field holds a c{n} and amount is above 1:\n"
    "    do damage with who's next as victim, amount - 1 as harm",
    "when player plays a c{n}:\n    do damage with player's next as victim, 3 as harm",
)


def reacting_cards(cards, life=6):
    """A duel in which each card has a rule. Damage sets off healing, and healing damage, ever less."""
    deck = "".join(f"    c{n}: 1 copy\n" for n in range(cards))
    effects = (_EFFECTS[n % len(_EFFECTS)].format(n=n, size=1 + n % 4) for n in range(cards))
    effects = (re.sub(r"^(when (?:damage|heal) .*?):", r"\1, never within itself:", each) for each in effects)
    rules = "".join(f"rule e{n} {effect}\n" for n, effect in enumerate(effects))
    return f"""\
game "Duel" for 2 players
deck spells:
{deck}table has:
    stock: a pile of spells, starting full, seen by none
each player has:
    hand: a pile of spells, seen by owner
    field: a pile of spells, seen by all
    life: a number from 0 to {life}, starting at {life}
action damage with a player as victim, a number as harm:
    lower victim's life by harm, not below 0
action heal with a player as who, a number as amount:
    raise who's life by amount, not above {life}
action take with a player as who:
    if stock holds a card:
        deal 1 from stock to who's hand
turn:
    do take with player as who
    if player's hand holds no card:
        end game, drawn
    let player choose a card in player's hand as chosen
    play chosen into player's field
    if player's next's life is 0:
        end game, won by player
{rules}"""


DECK_BUILDER = """\
game "Deck builder" for 4 players
list guild: salt, silk, iron, wool
deck wares:
    ware: 4 copies for each price from 1 to 50 for each guild
table has:
    supply: a stack of wares, starting full, seen by none
    market: a pile of wares, seen by all
    day: a number from 0 to 24
each player has:
    library: a stack of wares, seen by none
    hand: a pile of wares, seen by owner
    played: a pile of wares, seen by all
    discards: a pile of wares, seen by all
    score: a number from 0 to 9999
define mate of card: a card in player's played whose guild is card's guild
define card is paired: the count of every mate of card is at least 2
define card is dearest: no card in market is dearer
define card is dearer: card's price is above the highest price of every card in player's played
define player's wealth: the total price of every card in player's played that is paired
define player's spread: the count of every guild in player's played
define player's bonus: the count of every card in player's played that is dearest
setup:
    deal 5 from supply to market
turn:
    raise day by 1
    deal 2 from supply to player's library
    deal 2 from player's library to player's hand
    let player choose a card in player's hand as chosen
    play chosen into player's played
    put every card in player's hand into player's discards
    for each player:
        set player's score to player's wealth + player's spread + player's bonus
    if day is 24:
        end game, won by the player with the highest score, shared if tied
"""
