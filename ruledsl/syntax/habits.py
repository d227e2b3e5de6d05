"""Ways in which people put things before they know the language, and what to write instead.

These only choose the hint for a line that has a mistake anyway, so they need not be exact.
"""

from __future__ import annotations

import re

_LONGEST = 300
"""Some of the patterns would be slow on a huge line."""
_COUNT = "the count of every card in PILE"
_HABITS = (
    # Whole statements.
    (r"^else\b|^elif\b", "Write 'otherwise', or 'otherwise if'."),
    (r"^while\b", "Write 'repeat while ...:'."),
    (
        r"^repeat until\b.*",
        "Put 'until ...' on a line of its own after the block, or write 'repeat while ...:'.",
    ),
    (r"^print\b", "Write 'say'."),
    (r"^(increase|increment|gain)\b|^add \S+ to\b", "Write 'raise ... by ...'."),
    (r"^(decrease|decrement|subtract|reduce)\b", "Write 'lower ... by ...'."),
    (
        r"^(spend\b|pay\b(?!.* from .* to )).*",
        "Write 'lower ... by ...', or for goods: pay 2 wood from player's purse to bank",
    ),
    (r"^choose\b|^\w+ chooses?\b", "Say who decides: 'let player choose ...'."),
    (r"^win\b|^\S+ wins?\b|^game over\b", "Write 'end game, won by ...'."),
    (r"^\S+ rolls\b", "Write: roll 1d6 as face"),
    (r"^\S+ moves\b", "Write: move player forward by 3"),
    (r"^\S+ (gains|gets|scores|loses|pays)\b", "Write 'raise ... by ...' or 'lower ... by ...'."),
    (
        r"^\S+ draws\b|^draw (a|\d+) cards? from\b.*",
        "Write 'deal 1 from stock to ...', or to pick one and leave it there, 'draw a card in ...'.",
    ),
    (
        r"^deal the (count|total|highest|lowest|lower|higher)\b.*",
        "Put brackets round the value that starts with 'the': deal (the count of every player) + 1 from ...",
    ),
    (r"^put \d+ \w+ (in|of)\b.*", "Write: put 7 copper from supply into discards"),
    (
        r"^let \S+ choose (\d+|up to \S+|any number) (?!from |of every ).*",
        "Write the number and then 'of every', as in: choose up to 2 of every card in player's hand as kept",
    ),
    (r"^\w+ of \w+, .*", "List the lines, as in: mill through a1 and b1 and c1, a2 and b2 and c2"),
    (
        r"^metric \S+ .*\bfor each\b.*",
        "A metric is one number, so write one for each, as in: "
        "metric moats after each game: the count of every moat in supply",
    ),
    (r"^put the top .* in order", "Say who does it: let player put the top 3 of library in order"),
    (r"^put the (top|bottom) \d+ .*", "Write: deal 2 from library to ..., or from the bottom of library"),
    (r"\bthe (top|bottom) card of\b", "Leave out 'card', as in: the top of library"),
    (r"^shuffle .* and .* into\b", "Write one line for each pile: shuffle discards into library"),
    (r"^discard\b", "Write 'put ... into' a pile."),
    (r"^reveal\b", "Write 'show ... to every player'."),
    (r"^skip\b", "Write 'make ... miss a turn'."),
    (r"^pass$", "Write 'do nothing'."),
    (r"^give .* another turn", "Write 'give ... an extra turn'."),
    (r"^eliminate (?!.* from ).*", "Add 'from game' or 'from round'."),
    (r"^(set|raise|lower|mark|show|move) (every|each)\b.*", "Write it for one, within 'for each ...:'."),
    (r"^(set|raise|lower|mark|move) the \w+'s", "Leave out 'the', as in: raise player's score by 1"),
    (r"^(set|raise|lower|mark|move) (an?|the) \w+", "Pick it first: note the ... as chosen"),
    (r"^(set|raise|lower) \w+ (?!to\b|by\b)[a-z_]+ (to|by)\b", "A property takes 's, as in: player's score"),
    (r"^roll .* as \w+,.*", "Roll each die on a line of its own, or within 'for each'."),
    (
        r"^let \S+ choose \w+(, \w+)* or \w+",
        "Write 'let ... choose:', with an 'option NAME:' below it for each.",
    ),
    (
        r"^option \w+ \w+|^(deck|die|list) \w+ \w+(?=:)|^rule \w+ \w+(?= when )"
        r"|^\w+( \w+)+(?=: (\d+ cop|an? (number|pile|stack|mark|space)\b))",
        "A name is one word. Join its parts with '_'.",
    ),
    (
        r"^(raise|lower) .* by [^\W\d][\w']* (?!less\b|modulo\b)[^\W\d]\w*(?=$|,)"
        r"|^pay [^\W\d][\w']* \w+(?= from )",
        "Only a number in digits can stand before a good. For any other, write: amount * wood",
    ),
    (r"\b\d+ of each\b", "'of each' is only for 'starting at'. Here, name the goods: 5 wood + 5 ore"),
    (r"^deal an? cards?\b|^give .* cards?\b", "Write: deal 1 from stock to player's hand"),
    # Parts.
    (
        r"\bwhen (another|any other|an? other) player (plays|draws|lands|enters).*",
        "Say who after a comma, as in: when player plays a card, if player is not its owner:",
    ),
    (
        r"^rule when\b.*|^when\b",
        "A rule has a name, and stands by itself at the margin: 'rule NAME when ...:'.",
    ),
    (
        r"\bwhen (an?|the|any) \w+ (enters (an? |\d)|lands|plays|draws).*",
        "Name just the kind, as in: when player plays a card",
    ),
    (r"\bwhen (the|any) \w+ enters\b.*", "Write 'when player enters ...', or 'when a card enters ...'."),
    (r"\bwhen \w+ leaves\b.*", "Only a card leaves, as in: when a card leaves player's hand"),
    (r"\bwhen (an?|the|any) \w+'s \w+ changes", "Name just the kind, as in: when player's life changes"),
    (r"^invariant \w+ after each \w+: \S.*", "End the line at the ':', and indent 'expect ...' below it."),
    (r"^remove \w+$", "Say what kind of part it is, as in 'remove rule ...' or 'remove option ...'."),
    (r"^otherwise [^:]+$", "The last line of a define is just its value, with no 'otherwise'."),
    # Conditions and values.
    (r"\bis (not )?((greater|more|higher|bigger) than|over (?=\d))", "Write 'is above'."),
    (r"\bis (not )?((less|fewer|lower|smaller) than|under (?=\d))", "Write 'is below'."),
    (r"\S+ or (more|higher|above)\b", "Write 'is at least ...'."),
    (r"\S+ or (less|fewer|lower|below)\b", "Write 'is at most ...'."),
    (r"\bis (not )?between\b.*", "Write: is a number from 1 to 6"),
    (r"\b(equals|is equal to)\b", "Write 'is'."),
    (r"\bholds (less than|under|below)\b.*", "Write: holds fewer than 3 cards"),
    (r"\bholds (over|above)\b.*", "Write: holds more than 3 cards"),
    (r"\bholds exactly\b.*", "Write: holds 3 cards"),
    (r"\bis (even|odd)\b", "Write 'modulo 2 is 0' for even, and 'modulo 2 is 1' for odd."),
    (r"\b(if|unless|until|and|or|expect) not \w+", "Put 'not' after 'is', or write 'holds no ...'."),
    (r"\b(does not|doesn't|isn't) \w+", "Write 'is not ...', or 'holds no ...'."),
    (r"\b(has|contains) (an?|no)\b", "Write 'holds', as in: player's hand holds a card"),
    (r"\bis -?\w+ or -?\d+\b", "Name the subject each time, as in: face is 4 or face is 5"),
    (r"\bthe (size|length|number) of \S+", f"Write '(the count of every player)', or '({_COUNT})'."),
    (
        r"\bthe (min|max|minimum|maximum|smaller|larger|lesser|greater) of .*",
        "Write 'the lower of' or 'the higher of'.",
    ),
    (
        r"\bholds (an? |card )?\d+( \w+)?|\bholds (?!an? |no |every |the |another )\w+ \w+$",
        f"Write 'holds a card whose rank is 8 and whose ...', or '{_COUNT} is 8'.",
    ),
    (
        r"[-+*/] the (count|total|highest|lowest|first|distance) \w+",
        "Put brackets round the value that starts with 'the'.",
    ),
    (
        r"\bthe (count|total) .* (that|whose) .*\w+ [-+*/] ",
        "Put brackets round the value that starts with 'the'.",
    ),
    (r"\b(by|to|is) (one|two|three|four|five|six|ten)\b", "Write numbers in digits."),
    (
        r"\b(round|turn) is (at \w+ |above |below )?\d",
        "Count them in a property of the table, and raise it each time.",
    ),
)


def hint(code: str, start: int, end: int) -> str:
    """Advice on a mistake from `start` to `end` of a line's code, or "" if it is no known habit."""
    margin = len(code) - len(code.lstrip())
    for pattern, advice in _HABITS if len(code) < _LONGEST else ():
        for match in re.finditer(pattern, code[margin:]):
            if start - margin <= match.end() and match.start() < max(end, start + 1) - margin:
                return advice
    return ""
