"""A Hypothesis strategy for the text of valid rule files, careless ones among them.

Every file has the same components. What is drawn is the number of players, the board's links, and the
statements of the setup, the turn, the rules and the strategies, with all their conditions and sums.
"""

from hypothesis import strategies as st

COMPONENTS = """\
die wobbly: -2, 0, 0, 1, 3, 7

track path from 0 to 15, going forward or back:
    start at 0
    trap at 2, 5, 9, 12
    ladder from {ladders}

deck suit:
    plain: 2 copies for each rank from 1 to 3
    joker: 1 copy, rank 0

piece pawn: 2 for each player, starting on start

each player has:
    place: a space in path, starting at start
    score: a number from -{reach} to {reach}, starting at 0
    bid: a number from 1 to 4, or none
    tired: a mark
    hand: a pile of suit, seen by owner

table has:
    pot: a number from -1000000000 to 1000000000, starting at 1
    stock: a stack of suit, starting full, seen by none
    discards: a pile of suit, seen by all

define player is ahead: player's place is above 6
define leader: the player with the highest score, none if tied
"""

SLIPS = {
    "range": ["raise player's score by 1000000"],
    "overflow": ["repeat 40 times:", "    set pot to pot * pot + 2"],
    "division by zero": ["set pot to 7 / (pot - pot) rounded down"],
    "endless loop": ["repeat:", "    set pot to 1"],
    "endless turn": ["repeat:", "    roll 1d2 as pot"],
    "endless chain": ["move player to 14"],
    "none": ["set player's bid to none", "set pot to player's bid + 1"],
    "no option": ["let player choose a player whose score is above player's score + 999999 as nobody"],
    "no card": ["repeat 8 times:", "    draw a card in stock as top", "    put top into discards"],
    "off the board": ["move player back by 16"],
    "invariant": ["set pot to -77"],
}
"""Lines that are sure to fail, if play gets to them. Carelessness finds the rest."""


def indented(lines):
    return [f"    {line}" for line in lines]


class Author:
    """A scope holds the names of the numbers, players, cards and pawns that a line can mention."""

    def __init__(self, draw):
        self.draw = draw
        self.names = 0
        self.careless = draw(st.booleans())

    def one(self, *choices):
        """Draws one, and calls it if it is a function."""
        choice = choices[self.draw(st.integers(0, len(choices) - 1))]
        return choice() if callable(choice) else choice

    def small(self, low=0, high=4):
        return self.draw(st.integers(low, high))

    def name(self):
        self.names += 1
        return f"thing{self.names}"

    def player(self, scope):
        risky = ["leader"] if self.careless and self.small(0, 5) == 5 else []
        return self.one("player", *scope.get("player", ()), *risky)

    def number(self, scope, depth=2):
        def inner():
            return self.number(scope, depth - 1)

        def divisor():
            return f"(pot - {inner()})" if self.careless else self.one(2, 3, -2, 5)

        leaves = [
            lambda: str(self.small(-1, 6)),
            lambda: f"{self.player(scope)}'s {self.one('score', 'place')}",
            "pot",
            *scope.get("number", ()),
            *(f"{card}'s rank" for card in scope.get("card", ())),
        ]
        if depth == 0:
            return self.one(*leaves)
        extreme = self.one("highest", "lowest", "total")
        return self.one(
            *leaves,
            lambda: f"({inner()} {self.one('+', '-', '*')} {inner()})",
            lambda: f"({inner()} {self.one('+', '-')} {inner()})",
            lambda: f"({inner()} / {divisor()} rounded {self.one('up', 'down')})",
            lambda: f"({inner()} modulo {divisor()})",
            lambda: f"(the count of every player whose score is {self.relation()} {inner()})",
            lambda: f"(the count of every card in {self.pile(scope)})",
            lambda: f"(the total rank of every card in {self.pile(scope)})",
            lambda: f"(the {extreme} place of every {self.one('player', 'pawn')})",
            lambda: f"(the count of every space that holds {self.one('a pawn', 'no pawn of player')})",
        )

    def relation(self):
        return self.one("above", "below", "at least", "at most", "not")

    def pile(self, scope):
        return self.one(f"{self.player(scope)}'s hand", "discards")

    def condition(self, scope, depth=1):
        who, pile, is_ = self.player(scope), self.pile(scope), self.one("is", "is not")

        def compound(word):
            return f"({self.condition(scope, depth - 1)}) {word} ({self.condition(scope, depth - 1)})"

        return self.one(
            lambda: f"{self.one('pot', *scope.get('number', ()))} is {self.relation()} {self.number(scope)}",
            lambda: f"{who}'s score is {self.relation()} {self.number(scope)}",
            lambda: f"{who} {is_} {self.one('tired', 'ahead', 'on a trap')}",
            lambda: f"{self.one('a', 'every', 'no', 'another')} player is {self.one('tired', 'ahead')}",
            lambda: f"{pile} holds {self.one('a card', 'no card', 'a joker')}",
            f"leader {is_} none",
            f"{who}'s bid {is_} none",
            *([lambda: compound("and"), lambda: compound("or")] if depth else []),
        )

    def block(self, scope, depth, longest=3):
        scope, lines = dict(scope), []
        for _ in range(self.small(1, longest)):
            lines += self.statement(scope, depth)
        return indented(lines)

    def named(self, scope, kind):
        name = self.name()
        scope[kind] = (*scope.get(kind, ()), name)
        return name

    def statement(self, scope, depth):
        simple = [self.change, self.chance, self.decision, self.cards, self.placing]
        nested = [self.branch, self.loop, self.menu] if depth else []
        return self.one(*(lambda kind=kind: kind(scope, depth) for kind in simple + nested))

    def change(self, scope, depth):
        who, amount = self.player(scope), self.number(scope)
        above, below = ("", "") if self.careless else (", not above 40", ", not below -40")
        amount = amount if self.careless else f"({amount} modulo 9)"
        return [
            self.one(
                f"raise {who}'s score by {amount}{above}",
                f"lower {who}'s score by {amount}{below}",
                f"set pot to {amount}",
                f"mark {who} as {self.one('tired', 'not tired', 'tired for 2 turns')}",
                lambda: f"note {amount} as {self.named(scope, 'number')}",
                f"make {who} miss a turn",
                "reverse the turn order",
                f"give {who} the next turn",
            )
        ]

    def chance(self, scope, depth):
        dice = self.one("1d6", "2d6", "wobbly", "5d6", "1d100", None)
        if dice is None:
            return [f"draw a player as {self.named(scope, 'player')}"]
        return [f"roll {dice} as {self.named(scope, 'number')}"]

    def decision(self, scope, depth):
        who, name, most = self.player(scope), self.name(), self.one(2, 6, 80)
        condition = self.condition({**scope, "number": (name,)}, 0)
        bid = "choose a number from 1 to 4 as"
        return self.one(
            lambda: [f"let {who} choose a number from 1 to {most} as {self.named(scope, 'number')}"],
            [f"let {who} choose a number from 0 to 9 as {name}, so that {condition}, if possible"],
            lambda: [f"let {who} choose a player as {self.named(scope, 'player')}"],
            lambda: [f"let {who} choose a pawn of {who} as {self.named(scope, 'pawn')}"],
            [f"let {who} choose a trap that holds no pawn as {name}, or none"],
            [f"let {who} choose several of every pawn as {name}"],
            [f"let {who} {bid} {who}'s bid, or none"],
            [f"secretly for each player as {name}:", f"    let {name} {bid} {name}'s bid"],
        )

    def cards(self, scope, depth):
        who, card = self.player(scope), self.name()
        pile, verb = self.pile(scope), self.one("draw", f"let {who} choose")
        place = self.one("into discards", "onto stock", "under stock", f"into {who}'s hand")
        return self.one(
            ["if stock holds a card:", f"    deal 1 from stock to {who}'s hand"],
            [f"if {pile} holds a card:", f"    {verb} a card in {pile} as {card}", f"    put {card} {place}"],
            [f"put every card in {pile} into stock", "shuffle stock"],
            [f"show the top {self.small(1, 3)} of stock to {who}"],
            [f"swap {who}'s hand with discards"],
        )

    def placing(self, scope, depth):
        thing = self.one(self.player(scope), *scope.get("pawn", ()))
        way, end = self.one(("forward", "15"), ("back", "start"))
        verb = "move" if scope.get("may move") else "put"
        return [f"{verb} {thing} {way} by ({self.number(scope, 1)} modulo 6), not past {end}"]

    def branch(self, scope, depth):
        lines = [f"if {self.condition(scope)}:", *self.block(scope, depth - 1)]
        return lines + self.one([], lambda: ["otherwise:", *self.block(scope, depth - 1)])

    def loop(self, scope, depth):
        inner, order = dict(scope), self.one("", ", highest score first, in seat order if tied")
        head = self.one(
            lambda: f"repeat ({self.number(scope, 1)} modulo 4) times:",
            lambda: f"for each {self.one('', 'other ')}player as {self.named(inner, 'player')}{order}:",
            lambda: f"for each pawn as {self.named(inner, 'pawn')}:",
        )
        return [head, *self.block(inner, depth - 1, 2)]

    def menu(self, scope, depth):
        lines = []
        for number, option in enumerate(self.name() for _ in range(self.small(1, 3))):
            guard = f", if {self.condition(scope)}" if number or self.careless else ""
            lines += [f"option {option}{guard}:", *self.block(scope, depth - 1, 2)]
        return [f"let {self.player(scope)} choose:", *indented(lines)]

    def rule_file(self, slip):
        players = self.small(1, 4)
        ladders = self.one("3 to 8", "3 to 9, 11 to 4", "1 to 6, 6 to 10")
        turn = [line for _ in range(1 if slip else 3) for line in self.block({"may move": True}, 2)]
        if slip:
            turn = [*turn, *indented(SLIPS[slip])]
        if slip == "endless chain":
            ladders += ", 14 to 13, 13 to 14"
        winner = self.one("player", "the player with the highest score, shared if tied", "leader")
        lines = [
            f'game "Generated" for {players} players',
            COMPONENTS.format(ladders=ladders, reach=self.one(50, 12) if self.careless else 50),
            "turn:",
            *turn,
            "rule climb when player lands on a ladder:",
            "    move player along ladder",
            f"rule snare when player {self.one('lands on', 'enters')} a trap, if {self.condition({})}:",
            *self.block({}, 1, 2),
            "rule finish when turn ends:",
            "    let player choose a number from 1 to 3 as guess",
            "    let player choose a number from 1 to 2 as player's bid, or none",
            "    roll 1d6 as fate",
            f"    if fate is guess or ({self.condition({}, 0)}):",
            "        end game, " + ("won by " + winner if self.careless or winner != "leader" else "drawn"),
            "invariant unlucky: pot is not -77",
            "invariant steady after each turn:",
            f"    expect pot is at least earlier pot - {self.one(1000, 6) if self.careless else 1000}",
            f"metric measure after each {self.one('turn', 'game')}: player's score + (pot modulo 5)",
            "standing of player: player's score",
            "strategy keen:",
            f"    prefer 2 as bid, if pot is {self.relation()} {self.small()}",
            "    prefer the guess with the lowest (guess / (pot - guess) rounded down)",
        ]
        return "\n".join(lines) + "\n"


@st.composite
def rule_files(draw, slip=None):
    """`slip` is one of `SLIPS`, to come at the end of the turn."""
    return Author(draw).rule_file(slip)
