"""The best mean score of `yahtzee`, by dynamic programming over the model that its tests hold it to."""

from collections import Counter
from itertools import combinations, combinations_with_replacement, product

import numpy as np

from tests.games import five_dice as sheet

FACES = range(1, 7)
THROWS = list(combinations_with_replacement(FACES, 5))
KEEPS = [keep for size in range(6) for keep in combinations_with_replacement(FACES, size)]


def best_mean():
    odds = np.zeros((len(KEEPS), len(THROWS)))
    for row, keep in enumerate(KEEPS):
        for dice, ways in Counter(
            tuple(sorted(keep + new)) for new in product(FACES, repeat=5 - len(keep))
        ).items():
            odds[row, THROWS.index(dice)] = ways / 6 ** (5 - len(keep))
    keeps = np.array([[KEEPS.index(keep) for n in range(6) for keep in combinations(t, n)] for t in THROWS])
    points = [
        np.array([sheet.points(dice, sheet.is_joker(dice, on)) for dice in THROWS])
        for on in ((), (sheet.FIVE_ALIKE,))
    ]
    fives = [row for row, dice in enumerate(THROWS) if len(set(dice)) == 1]
    # What is still to come, by the filled boxes, whether fifty was scored, and the upper total so far.
    to_come, upper = (
        np.zeros((2 ** len(sheet.BOXES), 2, sheet.UPPER_GOAL + 1)),
        np.arange(sheet.UPPER_GOAL + 1),
    )
    for mask in reversed(range(len(to_come) - 1)):
        filled = [box for box in range(len(sheet.BOXES)) if mask >> box & 1]
        jokers = sheet.FIVE_ALIKE in filled
        for fifty in range(1 + jokers):
            best = np.full((len(THROWS), len(upper)), -np.inf)
            for box in set(range(len(sheet.BOXES))) - set(filled):
                gain = points[int(jokers)][:, [box]]
                total = np.minimum(upper + gain * (box in sheet.UPPER), sheet.UPPER_GOAL)
                later = to_come[mask | 1 << box, fifty | (gain > 0) & (box == sheet.FIVE_ALIKE), total]
                worth = gain + later + sheet.UPPER_BONUS * ((total == sheet.UPPER_GOAL) & (upper < total))
                worth[[row for row in fives if box not in sheet.allowed(THROWS[row], filled)]] = -np.inf
                best = np.maximum(best, worth)
            best[fives] += sheet.JOKER_BONUS * fifty
            for _ in range(2):
                best = (odds @ best)[keeps].max(axis=1)
            to_come[mask, fifty] = odds[0] @ best
    return to_come[0, 0, 0]


if __name__ == "__main__":
    print(f"{best_mean():.4f}")
