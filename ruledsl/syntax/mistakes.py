"""Words a line that does not parse. A designer never sees the name of a token."""

from __future__ import annotations

import re
from collections.abc import Collection

from ruledsl.diagnostics import listed, suggest
from ruledsl.syntax.lines import keywords

_CLASSES = {
    "NAME": "a name",
    "NUMBER": "a number",
    "DICE": "dice such as 1d6",
    "STRING": "words in double quotes",
    "$END": "the end of the line",
}
_OPERATORS = {"+", "-", "*", "/", "modulo", "'s"}

_SIGNS = {
    "=": "Compare with 'is', and change a value with 'set ... to ...'.",
    "<": "Write 'is below' or 'is at most'.",
    ">": "Write 'is above' or 'is at least'.",
    "!": "Write 'is not'.",
    "%": "Write 'modulo'.",
    "&": "Write 'and'.",
    "|": "Write 'or'.",
    ".": "Lines need no full stop, numbers are whole, and a property is written as in player's score.",
    ";": "Put each statement on a line of its own, and commas between the items of a list.",
    '"': 'Close the quotation with a second " on the same line.',
    "'": "Words go in double quotes. An apostrophe is only for 's, as in player's score.",
}

_STARTS = {
    "header": 'A file starts with a line such as: game "My game" for 2 to 4 players',
    "change": "Each change in a variant starts with 'add', 'replace', 'remove', 'move' or 'set'.",
    "part": "A part starts with a word such as 'parameter', 'die', 'track', 'define', 'turn' or 'rule'.",
    "statement": "A statement starts with a word such as 'if', 'let', 'roll', 'set', 'move', 'say' or 'end'.",
    "option": "Each line below 'let ... choose:' has the form 'option NAME:'.",
    "move_step": "Each line below 'choose together:' is one step, as in: a card in market as bought",
    "beat": "Each line of a scenario starts with 'set', 'given', 'when' or 'expect'.",
    "inclusion": "Each line of a deck list names a card and its copies, as in: wolf: 3 copies",
    "power": "An ability starts with 'when played:', or with a line such as: while in its owner's field:",
    "preference": "Each line of a strategy starts with 'prefer'.",
}

_FORMS = {
    "game": 'game "My game" for 2 to 4 players',
    "variant": 'variant "My variant" of my_game',
    "parameter": "parameter goal is 20, from 10 to 50",
    "die": "die speed: 1, 1, 2, 3",
    "track": "track road from 0 to 30, going forward or back:",
    "grid": "grid field of 3 by 3",
    "piece": "piece pawn: 2 for each player, starting on 0",
    "each": "each player has:",
    "define": "define player is rich: player's coins is at least 10",
    "rule": "rule toll when player lands on a bridge, if player is rich:",
    "action": "action pay with a player as payer, a number as price:",
    "decklist": "decklist wolves for player 1's library:",
    "ability": "ability heals with a number as amount:",
    "while": "while in its owner's field:",
    "invariant": "invariant no_debts: every player's coins is at least 0",
    "scenario": "scenario first_move for 2 players:",
    "if": "if player's coins is at least 3:",
    "for": "for each other player as rival:",
    "let": "let player choose a number from 1 to 3 as stake",
    "roll": "roll 1d6 as face",
    "draw": "draw a card in stock as prize",
    "note": "note player's coins + 1 as price",
    "set": "set player's coins to 3",
    "raise": "raise player's coins by 1, not above 10",
    "lower": "lower player's coins by 1, not below 0",
    "mark": "mark player as tired",
    "move": "move player forward by 3",
    "put": "put pawn on 0",
    "deal": "deal 2 from stock to player's hand",
    "pay": "pay 2 wood + ore from player's purse to bank",
    "offer": "offer 2 wood from player's purse for ore from rival's purse",
    "lay": "lay tile on spot facing north",
    "shuffle": "shuffle discards into stock",
    "modifier": "modifier blessing on player's pace, if player is blessed: player's pace + 1",
    "play": "play chosen into discards",
    "show": "show player's hand to every player",
    "take": "take turns, starting with dealer, until a player is out",
    "do": "do pay with player as payer, 3 as price",
    "say": 'say "{player} pays the toll."',
    "end": "end game, won by player",
    "prefer": "prefer hold, if total is at least 20",
    "loop": "loop ring from 0 to 39, going forward:",
    "network": "network roads:",
    "hexgrid": "hexgrid land of radius 2",
    "deck": 'deck fate:, or with a spreadsheet: deck fate from "fate.csv"',
    "list": "list good: wood, ore, wool",
    "map": "map land of tiles, showing terrain",
    "team": "team red: player 1, player 3",
    "table": "table has:",
    "setup": "setup:",
    "round": "round:",
    "turn": "turn:",
    "possibility": "possibility a_comeback after a game: player 2 is a winner",
    "metric": "metric tolls after each turn: toll happened",
    "standing": "standing of player: player's coins",
    "payoff": "payoff of player: player's coins",
    "strategy": "strategy careful:",
    "goal": 'goal: "Be the first to get home."',
    "score": "score: player's coins",
    "text": 'text bridge: "Pay 1 coin to cross."',
    "look": 'look bridge: colour "tan", symbol "="',
    "phase": "phase trading:",
    "option": "option pass, if player is tired:",
    "otherwise": "otherwise if player's coins is 0:",
    "secretly": "secretly for each player:",
    "repeat": "repeat 3 times:",
    "until": "until player's coins is 0",
    "stop": "stop player",
    "swap": "swap player's place with rival's place",
    "cancel": "cancel attack",
    "give": "give player an extra turn",
    "make": "make player miss a turn",
    "reverse": "reverse the turn order",
    "eliminate": "eliminate player from game",
    "expect": "expect player 1's coins is 3",
    "given": "given player 1's coins is 3 and player 2 is on 5",
    "add": "add pit at 4, or for a whole part: add die speed: 1, 2, 3",
    "replace": "replace pit at 4, 9, or for a whole part: replace die speed: 1, 2, 3",
    "remove": "remove pit at 5, or for a whole part: remove rule toll",
}
_FORMS_WITHIN = {
    ("power", "when"): "when player plays a card, if player is its owner:",
    ("power", "instead"): "instead of attack, if player is its owner:",
    ("power", "modifier"): "modifier on player's pace, if player is its owner: player's pace + 1",
    ("statement", "turn"): "turn cart back",
    ("beat", "when"): "when player 1 chooses walk, or for a die: when 1d6 rolls 4",
    ("beat", "set"): "set goal to 30",
    ("change", "set"): "set goal to 30, or for a card: set guard's cost to 3",
    ("change", "move"): "move pit from 5 to 4",
    ("feature", "spaces"): "spaces mill, ford, market",
    ("feature", "position"): "position mill at 0 by 0, ford at 2 by 1",
}
"""For words that open another kind of line in some blocks."""
_START_FORMS = {
    "property": "score: a number from 0 to 10, starting at 0",
    "feature": "bridge at 3, 7, or for a link: tunnel from 4 to 9",
    "cards": "guard: 2 copies, rank 1",
    "entry": "wood: price 2",
    "option": "option pass, if player is tired:",
    "move_step": "a card in market as bought",
    "inclusion": "wolf: 3 copies",
    "case": "player's coins + 1, if player is rich",
    "cond": "player's coins + 1",
}


def example(start: str, code: str) -> str:
    """A sentence that shows a right line of the kind that this one sets out to be."""
    first, second, *_ = [*re.findall(r"\w+", code), "", ""]
    verb = ""
    if start == "change" and first in ("add", "replace") and second in _FORMS:
        start, verb, first = "part", f"{first} ", second
    form = _FORMS_WITHIN.get((start, first)) or _START_FORMS.get(start) or _FORMS.get(first)
    return f"Such a line looks like this: {verb}{form}" if form else _STARTS[start]


def stray_character(character: str) -> tuple[str, str]:
    shown = f"'{character}'" if character.isprintable() else f"the hidden character U+{ord(character):04X}"
    if character == '"':
        return "this quotation is never closed", _SIGNS[character]
    hint = _SIGNS.get(character, "Names are made of letters, digits and '_'. Remove it.")
    return f"{shown} has no meaning here", hint


def unexpected(start: str, before: str, found: str, accepts: Collection[str]) -> tuple[str, str]:
    """A message and a hint. `before` is the line up to `found`, which is "" at the end of the line.

    `accepts` holds the text of each keyword or sign that could come, and the names of other tokens.
    """
    words = sorted(word for word in accepts if word not in _CLASSES)
    # A word of the language is no slip of the hand for another.
    spelt_right = len(found) <= 3 or found in keywords()
    near = "" if spelt_right else suggest(found, [word for word in words if word.isalpha()], cutoff=0.72)
    if not before.strip() and start in _STARTS:
        stray = "An option belongs directly below a line such as 'let player choose:'." * (found == "option")
        return f"a line here cannot start with '{found}'", stray or near or _STARTS[start]
    if not found and ":" in accepts:
        return "this line needs a ':' at its end", "Add it, and indent the lines that belong below."
    if found in ("and", "or") and ({"and", "or"} - {found}) & set(accepts):
        return "'and' and 'or' cannot be mixed without brackets", "Bracket the part that belongs together."
    if "rounded" in accepts:
        return "a division must say how it rounds", "Add 'rounded up' or 'rounded down'."
    if found == "-" and before[-1:].isalpha() and "NUMBER" not in accepts:
        return "a name cannot hold a hyphen", "Join its words with '_'."
    if {"NAME", "NUMBER", "("} <= set(accepts):
        wanted = "a value"
    else:
        shown = [word for word in words if word not in _OPERATORS or len(words) < 3]
        choices = ["a property with 's" if word == "'s" else f"'{word}'" for word in shown]
        classes = [text for token, text in _CLASSES.items() if token in accepts]
        if "'s" in accepts:
            classes = [text for text in classes if text != "a number"]
        wanted = listed([*choices[:8], *classes])
    hint = near or example(start, before)
    if not found:
        return f"this line stops too soon: {wanted} should come next", hint
    return f"'{found}' cannot come here: {wanted} should come next", hint
