"""Rule files of any size, each of which grows in one way."""

from __future__ import annotations

_DUEL = """
table has:
    stock: a pile of library, starting full, seen by none
each player has:
    hand: a pile of library, seen by owner
    field: a pile of library, seen by all
    life: a number from 0 to 30, starting at 20
action damage with a player as victim, a number as harm:
    lower victim's life by harm, not below 0
action heal with a player as who, a number as amount:
    raise who's life by amount, not above 30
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
"""


def _effect(card: int) -> str:
    """Of each ten cards, seven act as they are played, and three react to what other cards do."""
    played = f"player plays a c{card}:\n    do"
    match card % 10:
        case 0 | 1 | 2:
            return f"{played} damage with player's next as victim, {card % 4 + 1} as harm"
        case 3 | 4:
            return f"{played} heal with player as who, {card % 3 + 1} as amount"
        case 5 | 6:
            return f"{played} take with player as who"
        case 7:
            return f"damage starts, if victim's field holds a c{card}:\n    lower harm by 1, not below 0"
        case 8:
            heal = "do heal with victim as who, 1 as amount"
            return f"damage ends, if victim's field holds a c{card}:\n    {heal}"
        case _:
            return f"heal ends, if who's field holds a c{card}:\n    do take with who as who"


def cards(count: int) -> str:
    """A duel in which every card has a rule of its own."""
    deck = "".join(f"    c{card}: 1 copy\n" for card in range(count))
    effects = "".join(f"rule e{card} when {_effect(card)}\n" for card in range(count))
    return f'game "Duel" for 2 players\ndeck library:\n{deck}{_DUEL}{effects}'


def rules(count: int) -> str:
    """A race in which every landing asks all the rules whether they apply."""
    text = """game "Omens" for 2 players
track road from 0 to 60, going forward:
    home at 60
each player has:
    place: a space in road, starting at 0
    luck: a number from 0 to 100000, starting at 0
turn:
    roll 1d6 as pips
    move player by pips
    if player is on home:
        end game, won by player
rule arrive when player enters home:
    stop player
"""
    return text + "".join(
        f"rule omen{rule} when player lands on a space, if player's luck is {rule}:\n"
        f"    raise player's luck by {rule % 7 + 1}, not above {count + rule}\n"
        for rule in range(count)
    )


def spaces(count: int) -> str:
    """A race in which every tenth space is a bog, and every twentieth a shortcut."""
    stretches = range(0, count - 20, 20)
    bogs = ", ".join(f"{first + 3}, {first + 13}" for first in stretches)
    shortcuts = ", ".join(f"{first + 5} to {first + 9}" for first in stretches)
    return f"""game "Long road" for 2 players
track road from 0 to {count - 1}, going forward:
    home at {count - 1}
    bog at {bogs}
    shortcut from {shortcuts}
each player has:
    place: a space in road, starting at 0
turn:
    roll 1d6 as pips
    move player by pips
    if player is on home:
        end game, won by player
rule arrive when player enters home:
    stop player
rule hurry when player lands on a shortcut:
    move player along shortcut
rule sink when player lands on a bog:
    make player miss a turn
"""


def pieces(count: int) -> str:
    """A race in which each player chooses among all their runners, and a landing sends rivals back."""
    return f"""game "Crowd" for 2 players
track road from 0 to 12, going forward:
    start at 0
    home at 12
piece runner: {count // 2} for each player, starting on start
table has:
    throws: a number from 0 to 40, starting at 0
turn:
    roll 1d6 as pips
    let player choose a runner whose owner is player as chosen
    move chosen by pips
    raise throws by 1
    if chosen is on home or throws is 40:
        end game, won by player
rule arrive when runner enters home:
    stop runner
rule bump when runner lands on a space:
    for each runner as other:
        if other is on runner's place and other's owner is not runner's owner:
            put other on start
"""
