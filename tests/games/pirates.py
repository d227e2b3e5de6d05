"""X marks the spot for two random players, by brute force. It uses nothing of ruledsl."""

from collections import Counter
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

BIDS = DIE = range(1, 7)
PORT = 0
BUILDS_ON = {"half_speed": "variant_3", "open_battle": "variant_3", "variant_3": "variant_2"}


class Position(NamedTuple):
    places: tuple[int, int] = (PORT, PORT)
    bearer: int | None = None
    crippled: tuple[bool, bool] = (False, False)


WON = "won"


def changed(pair, ship, value):
    return (value, pair[1]) if ship == 0 else (pair[0], value)


def odds_of_attack(unspent):
    margins = [attack + unspent - defence for attack, defence in product(DIE, DIE)]
    return sum(margin > 0 for margin in margins) / sum(margin != 0 for margin in margins)


ODDS = [odds_of_attack(unspent) for unspent in range(max(BIDS))]


class Pirates:
    def __init__(self, variants=(), island=20, safe_landing=False):
        self.island, self.safe_landing, self.rules = island, safe_landing, set(variants)
        for variant, base in BUILDS_ON.items():
            if variant in self.rules:
                self.rules.add(base)

    def moves(self, position, ship, bid):
        """Where one ship's move can lead, and with what chance."""
        if position == WON:
            return {WON: 1}
        place = position.places[ship]
        steps = (bid + 1) // 2 if position.crippled[ship] else bid
        position = position._replace(crippled=changed(position.crippled, ship, False))
        headings = [1] if place == PORT else [-1] if place == self.island else [1, -1]
        turns = [None, *range(1, steps)] if "variant_1" in self.rules else [None]
        chances = Counter()
        for heading, turn in product(headings, turns):
            for after, chance in self.sail(position, ship, steps, heading, turn):
                chances[after] += chance / len(headings) / len(turns)
        return chances

    def sail(self, position, ship, steps, heading, turn):
        rival, bearer, crippled = 1 - ship, position.bearer, position.crippled
        place, theirs = position.places[ship], position.places[rival]
        odds = None  # that the moving ship wins a meeting
        for step in range(1, steps + 1):
            place += heading
            if step == turn:
                heading = -heading
            if place == self.island:
                heading, bearer = -1, ship if bearer is None else bearer
            if place == PORT:
                if bearer == ship:
                    return [(WON, 1)]
                break
            if place != theirs or bearer is None:
                continue
            if "variant_2" in self.rules:
                if bearer == rival or "open_battle" in self.rules:
                    odds = ODDS[steps - step] if "variant_3" in self.rules else 1
                    break
            elif step == steps and (bearer == rival or not self.safe_landing):
                odds = int(bearer == rival)
        places = changed(position.places, ship, place)
        if odds is None:
            return [(Position(places, bearer, crippled), 1)]
        won = Position(changed(places, rival, PORT), ship, crippled)
        if "half_speed" in self.rules:
            lost = Position(places, rival, changed(crippled, ship, True))
        else:
            lost = Position(changed(places, ship, PORT), rival, crippled)
        return [(won, odds), (lost, 1 - odds)]

    def rounds(self):
        """The chances from each position to each other in one round. The opening one is the first."""
        positions = [WON, Position()]
        numbers = {position: number for number, position in enumerate(positions)}
        entries = {move: [] for move in product((0, 1), BIDS)}
        for number, position in enumerate(positions):  # which grows
            for move, found in entries.items():
                for after, chance in self.moves(position, *move).items():
                    if after not in numbers:
                        numbers[after] = len(positions)
                        positions.append(after)
                    found.append((chance, number, numbers[after]))
        size, matrices = len(positions), {}
        for move, found in entries.items():
            chances, rows, columns = zip(*found, strict=True)
            matrices[move] = sparse.csc_array((chances, (rows, columns)), shape=(size, size))
        total = len(BIDS) * sparse.eye_array(size, format="csc")  # the clashes
        for first, (low, high) in product((0, 1), combinations(BIDS, 2)):
            total += matrices[first, high] @ matrices[1 - first, low]
        return total[1:, 1:] / len(BIDS) ** 2

    def length(self):
        """The mean and standard deviation, in rounds."""
        chances = self.rounds()
        solve = splu(sparse.eye_array(chances.shape[0], format="csc") - chances).solve
        means = solve(np.ones(chances.shape[0]))
        return means[0], np.sqrt(2 * solve(means)[0] - means[0] - means[0] ** 2)
