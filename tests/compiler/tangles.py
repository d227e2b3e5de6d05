"""Writes seeded games in which rules, actions, cards and moves set one another off.

Each action records what its first user had around it: the exits, and whether a move may start. It is done
again only from where all that is at hand, so every game is free of mistakes however its parts are tangled.
"""

import random

from attrs import Factory, evolve, frozen

COMPONENTS = """\
game "Tangle" for 2 to 3 players
loop ring from 1 to 7, going clockwise or back:
    bog at 2, 5
deck pack:
    imp: 3 copies, rank 1
    elf: 2 copies for each rank from 2 to 3
    orc: 2 copies, rank 4
piece cart: 1, starting on 1
table has:
    stock: a stack of pack, starting full, seen by none
    heap: a pile of pack, seen by all
    clock: a number from 0 to 99
    pot: a number from 0 to 9
each player has:
    place: a space, starting at 1
    hand: a pile of pack, seen by owner
    gold: a number from 0 to 9
    omen: a number from 0 to 3, seen by owner
    bid: a number from 0 to 2
define player's worth: player's gold + player's place + player's steps_left
define toll with a number as base: (base + pot + cart's steps_taken) modulo 5
modifier tax on toll, if pot is above 4: toll + 1
invariant cards_are_kept: the count of every card is 9
metric riches after each turn: player 1's worth - player 1's earlier worth
strategy greedy:
    prefer bold, if player's omen is below 2
    prefer the stake with the highest stake + player's worth modulo 2
setup:
    for each player:
        deal 2 from stock to player's hand
    deal 2 from stock to heap
rule time when turn starts:
    raise clock by 1
    if clock is 6:
        end game, won by the player with the highest worth, shared if tied
"""

INPUTS = (
    {"who": "player", "amount": "number"},
    {"player": "player", "size": "number"},
    {"who": "player", "amount": "number", "one": "card", "two": "card"},
    {"one": "card", "source": "pile"},
)
CHANGEABLE = ("amount", "who", "stake")
"""A name that no line changes is compiled otherwise, so some are left alone."""


@frozen
class Reach:
    """What a line can use."""

    around: frozenset = frozenset()
    """Lines that leave something, and `may move`."""
    names: dict = Factory(dict)
    after: int = -1
    """Within an action, its number. It does only later ones, as only a rule may lead back to it."""
    own: tuple = ()
    """Exits that only this part's own lines use."""

    def opening(self, *exits):
        return evolve(self, around=self.around | set(exits))

    def naming(self, **names):
        return evolve(self, names=self.names | names)

    def of(self, sort):
        return [name for name, each in self.names.items() if each == sort]


@frozen
class Action:
    number: int
    inputs: dict
    needs: frozenset


def indented(lines):
    return [f"    {line}" for line in lines]


def tangle(seed):
    return _Writer(random.Random(seed)).game()


class _Writer:
    def __init__(self, chooser):
        self.chance, self.pick = chooser.random, chooser.choice
        self.parts, self.actions, self.serial = [], [], 0
        self.rules_left = 5
        self.themes = chooser.sample([self.card_lines, self.move_lines, self.decision_lines], 2)

    def game(self):
        in_round = frozenset(["end round"] * (self.chance() < 0.5))
        self.in_turn = Reach(in_round | {"end turn"})
        self.part("turn:", self.block(self.in_turn.opening("may move"), 2, [self.do, *self.themes]))
        if in_round:
            self.round(Reach(in_round))
        if self.card_lines in self.themes:
            self.card_rules()
        if self.move_lines in self.themes:
            self.move_rules()
        return COMPONENTS + "".join(f"{line}\n" for part in self.parts for line in part)

    def round(self, reach):
        """Its turns are taken within an action, or within a rule of one."""
        taking = ["take one turn each", 'say "Taken {size}."', *self.block(reach, 0)]
        self.part("round:", ["do rally with pot as size", *self.block(reach, 1)])
        if self.chance() < 0.5:
            self.part("rule herald instead of rally:", [*taking, "do rally with size + 1 as size"])
            taking = ['say "Rally {size}."']
        self.part("action rally with a number as size:", taking)

    def part(self, head, lines):
        self.parts.append([head, *indented(lines)])

    def fresh(self, stem):
        self.serial += 1
        return f"{stem}{self.serial}"

    # --- Values ---

    def player(self, reach):
        named = reach.of("player") + ["player"] * ("end turn" in reach.around)
        return self.pick(named or ["player 1"]) + self.pick(["", "", "'s next"])

    def number(self, reach):
        ranks = [f"{card}'s rank" for card in reach.of("card")]
        plain = self.pick([*reach.of("number") * 3, *ranks, "pot", "2", f"{self.player(reach)}'s gold"])
        return self.pick([plain, plain, f"(toll with {plain} as base)"])

    def pile(self, reach):
        return self.pick([*reach.of("pile") * 2, "heap", f"{self.player(reach)}'s hand"])

    def test(self, reach):
        tests = [f"{self.number(reach)} modulo 2 is {self.pick('01')}", f"{self.number(reach)} is below 4"]
        tests += [f"{self.player(reach)}'s omen is below 2", "heap holds an imp"]
        return self.pick(tests + [f"{card} is in heap" for card in reach.of("card")])

    # --- Lines ---

    def block(self, reach, depth, sure=()):
        kinds = [self.change, self.change, self.do, self.do, self.leave]
        kinds += [*self.themes, self.phase, self.loop] if depth else []
        kinds += [self.put, self.put] if reach.of("card") else []
        chosen = [*sure, *(self.pick(kinds) for _ in range(self.pick([1, 2])))]
        lines = [line for kind in chosen for line in kind(reach, depth - 1 if depth else 0)]
        told = [f"{{{name}}}" for name, sort in reach.names.items() if sort != "pile"]
        told += [f"{{{card} is in heap}}" for card in reach.of("card")]
        return [*lines, f'say "{self.fresh("Line ")} {" ".join(told)}"']

    def change(self, reach, depth):
        who, amount = self.player(reach), self.number(reach)
        lines = [f"set pot to (pot + {amount}) modulo 10", f"set {who}'s gold to ({amount} + 3) modulo 10"]
        lines.append(f"roll 1d3 as {who}'s omen")
        for name in (name for name in CHANGEABLE if name in reach.names):
            lines += [f"set {name} to {who}" if name == "who" else f"raise {name} by 1, not above 9"] * 2
        return [self.pick(lines)]

    def leave(self, reach, depth):
        exits = [*sorted(reach.around - {"may move"}) * 2, *reach.own, "end game, drawn"]
        exits = [self.pick(exits)]
        rare = " and pot is above 5" if exits[0].split()[1] in ("game,", "round", "turn") else ""
        return [f"if {self.test(reach)}{rare}:", *indented(exits)]

    def loop(self, reach, depth):
        if self.chance() < 0.5:
            return ["repeat 2 times:", *indented(self.block(evolve(reach, own=("end repeat",)), depth))]
        return ["for each player:", *indented(self.block(reach.naming(player="player"), depth))]

    def phase(self, reach, depth):
        name = self.fresh("stage")
        lines = self.block(reach.opening(f"end {name}"), depth, [self.do])
        # A phase's rules see its names, and hand the same ones on to be changed.
        self.rule(f"when {name} {self.pick(['starts', 'ends'])}", evolve(reach, own=()))
        return [f"phase {name}:", *indented(lines)]

    def put(self, reach, depth):
        card = self.pick(reach.of("card"))
        verb = "play" if "end turn" in reach.around and self.chance() < 0.4 else "put"
        return [f"{verb} {card} into {self.pile(reach)}"]

    def card_lines(self, reach, depth):
        name, who = self.fresh("card"), self.player(reach)
        pile = self.pick(["heap", f"{who}'s hand"])
        lines, inner = [f"let {who} choose a card in {pile} as {name}"], reach.naming(**{name: "card"})
        if self.chance() < 0.3:
            lines.append(f"note {name} as {name}_too")
            inner = inner.naming(**{f"{name}_too": "card"})
        lines += self.block(inner, depth, [self.do, self.put])
        return [f"if {pile} holds a card:", *indented(lines)]

    def decision_lines(self, reach, depth):
        who, kind = self.player(reach), self.pick(["menu", "number", "secret"])
        if kind == "secret" or "stake" in reach.names:
            choice = "let player choose a number from 0 to 2 as player's bid"
            return ["secretly for each player:", f"    {choice}, so that player's omen + bid is not 3"]
        if kind == "number":
            lines = [f"let {who} choose a number from 1 to 3 as stake"]
            return ["if true:", *indented(lines + self.block(reach.naming(stake="number"), depth))]
        options = ["option bold:", *indented(self.block(reach, depth)), "option meek, if pot is not 3:"]
        return [f"let {who} choose:", *indented([*options, "    do nothing"])]

    def move_lines(self, reach, depth):
        return [self.move(reach)] if "may move" in reach.around else self.change(reach, depth)

    def move(self, reach):
        mover, way = self.pick(["cart", self.player(reach)]), self.pick(["clockwise", "back"])
        hop = f"do hop with {self.player(reach)} as who"
        return self.pick([f"move {mover} {way} by {self.number(reach)} modulo 4", hop])

    # --- Actions and rules ---

    def do(self, reach, depth):
        shapes = [each for each in INPUTS if reach.of("card") or "one" not in each]
        usable = [
            each
            for each in self.actions
            if each.needs <= reach.around and each.number > reach.after and each.inputs in shapes
        ]
        if len(self.actions) < 4 and (not usable or self.chance() < 0.3):
            usable = [self.action(reach, self.pick(shapes[-2:]))]
        if not usable:
            return self.change(reach, depth)
        return [self.doing(self.pick(usable), reach)]

    def doing(self, action, reach):
        makers = {"player": self.player, "number": self.number, "pile": self.pile}
        given = (
            f"{makers[sort](reach) if sort in makers else self.pick(reach.of(sort))} as {name}"
            for name, sort in action.inputs.items()
        )
        return f"do act{action.number} with {', '.join(given)}"

    def action(self, user, inputs):
        around = user.around - {"may move"} if self.chance() < 0.7 else user.around
        if self.chance() < 0.5:
            around &= {"end turn", "end round"}
        action = Action(len(self.actions), inputs, around)
        self.actions.append(action)
        name, reach = f"act{action.number}", Reach(around, inputs)
        head = ", ".join(f"a {sort} as {each}" for each, sort in inputs.items())
        body = self.block(evolve(reach.opening(f"end {name}"), after=action.number), 1)
        self.part(f"action {name} with {head}:", body)

        def again(reach, depth):
            return [self.doing(action, reach)]

        for _ in range(self.pick([1, 2, 2])):
            event = self.pick([f"when {name} starts", f"when {name} ends", f"instead of {name}"])
            inner = reach.opening(f"cancel {name}") if event.endswith("starts") else reach
            self.rule(event, inner, [self.pick([again, self.change, self.leave])])
        return action

    def rule(self, event, reach, sure=()):
        """There are only a few, since inlining writes out every order in which they can fire."""
        if self.rules_left:
            self.rules_left -= 1
            self.always_a_rule(event, reach, sure)

    def always_a_rule(self, event, reach, sure=(), last=()):
        name = self.fresh("law")
        guard = self.pick(["", f", if {self.test(reach)}", f", unless {self.test(reach)}"])
        body = self.block(evolve(reach, own=(f"end {name}",)), int(self.rules_left > 1), sure)
        self.part(f"rule {name} {event}{guard}:", [*body, *last])

    def card_rules(self):
        self.rules_left = 0
        reach = self.in_turn.opening("cancel play").naming(player="player", card="card")
        for _ in range(2):
            self.always_a_rule(f"when player plays a {self.pick(['imp', 'elf', 'card'])}", reach)

    def move_rules(self):
        """A rule of `hop` that has started a move fires again within it."""
        self.rules_left = 0
        reach, onward = self.in_turn, "move who clockwise by 1 + pot modulo 3"
        self.part("action hop with a player as who:", ["move who back by 1"])
        self.part("rule skip instead of hop, if pot is not 1:", ["set pot to (pot + 1) modulo 10", onward])
        mover = self.pick(["player", "cart"])
        steer = self.pick([f"stop {mover}", f"turn {mover} round", f"put {mover} on 3", "do nothing"])
        self.always_a_rule(f"when {mover} enters a bog", reach, last=[steer])
        self.always_a_rule("when player lands on a bog", reach, last=[self.move(reach)])
