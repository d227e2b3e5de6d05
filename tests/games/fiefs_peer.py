"""Plays Fiefs beside pyminion 0.4.0, which leads: its draws and its random choices are forced on our match.

Before every deed and every purchase, and at the end, the two positions must be equal. So must the options
of every decision. Where pyminion departs from the published rules, it is adapted: see each `Departure`.
"""

import random
from array import array
from collections import Counter, deque

from pyminion.core import Card, Deck
from pyminion.expansions import base
from pyminion.game import Game
from pyminion.player import Player

import ruledsl
from ruledsl.machine.instructions import Watching
from ruledsl.machine.piles import kinds_in
from ruledsl.native.runtime.machine import NativeInterpreter

PAIRS = """
    Copper penny, Silver groat, Gold noble, Estate croft, Duchy manor, Province shire, Curse blight,
    Artisan guildmaster, Bandit outlaw, Bureaucrat reeve, Cellar winnower, Chapel hermit, Council Room moot,
    Festival revel, Gardens meadow, Harbinger gleaner, Laboratory scribe, Library abbot, Market wool_fair,
    Merchant pedlar, Militia levy, Mine assayer, Moat palisade, Moneylender tinker, Poacher forester,
    Remodel mason, Sentry beadle, Smithy ploughman, Throne Room decree, Vassal runner, Village commons,
    Witch crone, Workshop cooper
"""
OURS = dict(pair.strip().rsplit(" ", 1) for pair in PAIRS.split(","))
MOST_TURNS = 400


class NoAnswer(Exception):
    """pyminion insists on a card to gain when the supply has none that will do. Such a game is given up."""


def names(cards):
    return [OURS[card.name] for card in cards]


class Library(base.Library):
    """Departure: when the cards run out, pyminion loses those that were set aside."""

    def play(self, player, game, generic_play=True):
        before = Counter(player.get_all_cards())
        super().play(player, game, generic_play)
        player.discard_pile.cards += (before - Counter(player.get_all_cards())).elements()


class Remodel(base.Remodel):
    """Departure: pyminion demands a card from an empty hand."""

    def play(self, player, game, generic_play=True):
        if generic_play:
            self.generic_play(player)
        if player.hand.cards:
            super().play(player, game, generic_play=False)


class Merchant(base.Merchant):
    """Departure: pyminion pays for each copy in play, and so only once for one that is doubled."""

    def multi_play(self, player, game, state, generic_play=True):
        self.play(player, game, generic_play)
        player.decider.unpaid += state == "played"
        return "played"


ADAPTED = {card.name: card for card in (Library(), Remodel(), Merchant())}
KINGDOM = [ADAPTED.get(card.name, card) for card in base.base_set]


class Stock(Deck):
    """Notes each draw that is a matter of chance. Our rules must find a card on top for themselves."""

    def __init__(self, table):
        super().__init__()
        self.table, self.placed = table, 0

    def add(self, card):
        self.placed += 1
        super().add(card)

    def shuffle(self):
        self.table.dice.shuffle(self.cards)

    def draw(self):
        card = super().draw()
        if self.placed:
            self.placed -= 1
        else:
            self.table.draws.append(OURS[card.name])
        return card


class Seat:
    """A decider that picks at random, and notes each pick with the options that pyminion allowed."""

    def __init__(self, table):
        self.table, self.dice, self.picks = table, table.dice, deque()
        self.unpaid, self.shields, self.looked_at = 0, [], []

    def pick(self, options):
        options = sorted(set(options))
        chosen = self.dice.choice(options)
        if len(options) > 1:
            self.picks.append((options, chosen))
        return chosen

    def some(self, cards, least, most):
        left, chosen = list(cards), []
        if len(left) < least:
            raise NoAnswer
        while left and len(chosen) != most:
            name = self.pick(names(left) + ["none"] * (len(chosen) >= least))
            if name == "none":
                break
            chosen.append(left.pop(names(left).index(name)))
        return chosen

    def action_phase_decision(self, valid_actions, player, game):
        card = self.dice.choice(valid_actions) if self.dice.random() < 0.95 else None
        self.table.played.update(names([card] if card else []))
        return self.table.move("played", player, valid_actions, card)

    def treasure_phase_decision(self, valid_treasures, player, game):
        """Fiefs counts all the money in a hand, since keeping some back gains nothing."""
        player.state.money += self.unpaid * (base.silver in valid_treasures)
        return valid_treasures

    def buy_phase_decision(self, valid_cards, player, game):
        self.unpaid = 0
        weights = [1 + card.get_cost(player, game) ** 3 for card in valid_cards]
        (card,) = self.dice.choices([*valid_cards, None], [*weights, 2])
        return self.table.move("bought", player, valid_cards, card)

    def binary_decision(self, prompt, card, player, game, relevant_cards=None):
        match OURS[card.name]:
            case "palisade":
                # Departure: pyminion asks about each copy, and only as the attack reaches that player.
                if not self.shields:
                    self.shields = [self.pick(["palisade", "none"])] * player.hand.cards.count(card)
                return self.shields.pop() != "none"
            case "tinker":
                return self.pick(["penny", "none"]) != "none"
            case "runner":
                return self.pick([*names(player.discard_pile.cards[-1:]), "none"]) != "none"
            case "abbot":
                return self.pick(["keep", "skip"]) == "skip"
            case "beadle":
                return self.pick(names(self.looked_at)) == names(self.looked_at)[0]
        raise AssertionError(prompt)

    def discard_decision(
        self, prompt, card, valid_cards, player, game, min_num_discard=0, max_num_discard=-1
    ):
        self.looked_at = valid_cards
        return self.some(valid_cards, min_num_discard, max_num_discard)

    def trash_decision(self, prompt, card, valid_cards, player, game, min_num_trash, max_num_trash):
        return self.some(valid_cards, min_num_trash, max_num_trash)

    def gain_decision(self, prompt, card, valid_cards, player, game, min_num_gain, max_num_gain):
        return self.some(valid_cards, min_num_gain, max_num_gain)

    def topdeck_decision(self, prompt, card, valid_cards, player, game, min_num_topdeck, max_num_topdeck):
        return self.some(valid_cards, min_num_topdeck, max_num_topdeck)

    def multi_play_decision(self, prompt, card, valid_cards, player, game, required):
        """Departure: pyminion makes the doubling compulsory. A card from nowhere is passed over."""
        return (self.some(valid_cards, 0, 1) or [Card("nothing", 0, ())])[0]


def position(match):
    """The table's values, and every pile in play that holds a card. A whole view would take far longer."""
    program, state = match.program, match.state
    (deck,) = program.decks
    piles = {
        pile.label: {deck.cards[kind]: copies for kind, copies in kinds_in(deck, state, index)}
        for index, pile in enumerate(deck.piles)
        if state[deck.sizes + index] and pile.label not in ("box", "kingdom")
    }
    return {each.labels[0]: state[each.slot] for each in program.variables}, piles


class Table:
    """One game on both sides. The match must be about to draw its kingdom."""

    def __init__(self, match, seed):
        self.dice, self.match = random.Random(seed), match
        kingdom = self.dice.sample(KINGDOM, 10)
        self.draws, self.played, self.positions = deque(names(kingdom)), Counter(), 0
        self.players = [Player(Seat(self)) for _ in range(match.game.players)]
        for player in self.players:
            player.deck = Stock(self)
        self.peer = Game(self.players, [KINGDOM], kingdom, random_order=False, log_stdout=False)

    def play(self):
        """Whether the game was compared to its end. Any difference is an `AssertionError`."""
        self.peer.start()
        for pile in self.peer.supply.piles:
            if pile.name == "Gardens":  # Departure: pyminion has ten, and not as many as of other lands.
                pile.cards = [base.gardens] * self.peer.supply.pile_length("Duchy")
        for turn in range(MOST_TURNS):
            seat = turn % len(self.players)
            # Departure: pyminion's attacks go round from the first seat, and not from the attacker's.
            self.peer.players = self.players[seat:] + self.players[:seat]
            try:
                self.players[seat].take_turn(self.peer)
            except NoAnswer:
                return False
            if self.peer.is_over():
                self.catch_up()
                assert self.match.status == "over"
                winners = sorted(self.players.index(each) + 1 for each in self.peer.get_winners())
                assert list(self.match.winners) == winners
                assert self.match.metrics["best_score"] == max(p.get_victory_points() for p in self.players)
                return True
        return False

    def move(self, decision, player, cards, card):
        match, values = self.match, self.catch_up()
        assert (match.name, match.player) == (decision, self.players.index(player) + 1)
        assert sorted(option.name for option in match.options) == sorted({*names(cards), "none"})
        state = player.state
        assert [values[key] for key in ("actions", "buys", "coins")] == [
            state.actions,
            state.buys,
            state.money,
        ]
        match.apply(OURS[card.name] if card else "none")
        return card

    def catch_up(self):
        """Brings our match to the next deed or purchase, and compares every pile."""
        match = self.match
        while not match.ended and match.name not in ("played", "bought"):
            options = sorted(option.name for option in match.options)
            if match.status == "chance":
                match.apply(self.draws.popleft())
            elif len(options) == 1:
                match.apply(options[0])
            elif match.name == "robbed":  # Departure: pyminion chooses for the victim.
                assert options == ["groat", "noble"]
                match.apply("groat")
            else:
                allowed, chosen = self.players[match.player - 1].decider.picks.popleft()
                assert options == allowed, match.name
                match.apply(chosen)
        assert match.failure is None, str(match.failure)
        assert not self.draws and not any(player.decider.picks for player in self.players)
        values, piles = position(match)
        assert piles == {label: Counter(names(cards)) for label, cards in self.piles() if cards}
        assert values["sold_out"] == self.peer.supply.num_empty_piles()
        self.positions += 1
        return values

    def piles(self):
        yield "supply", [card for pile in self.peer.supply.piles for card in pile.cards]
        yield "ashes", self.peer.trash.cards
        for number, player in enumerate(self.players, 1):
            piles = (player.deck, player.hand, player.discard_pile, player.playmat)
            for name, pile in zip(("stock", "hand", "discards", "court"), piles, strict=True):
                yield f"player {number}'s {name}", pile.cards


def tables(seeds, players):
    """A game for each seed, with a kingdom of its own. They run in native code, to save time."""
    game = ruledsl.load("fiefs", parameters={"drawn_kingdom": True}, players=players)
    watching = Watching.INVARIANTS | Watching.METRICS
    native = NativeInterpreter(game.interpreter(watching))
    for seed in seeds:
        match = ruledsl.Match(game, watching=watching)
        match.interpreter, match.state = native, array("i", match.state)
        yield Table(match, seed)
