"""The score sheet of `yahtzee`, written apart from its rules. `benchmarks.five_dice` solves it."""

from collections import Counter

BOXES = (
    *("ones", "twos", "threes", "fours", "fives", "sixes"),
    *("three_alike", "four_alike", "full_house", "short_run", "long_run", "five_alike", "anything"),
)
UPPER, FIVE_ALIKE = range(6), BOXES.index("five_alike")
UPPER_GOAL, UPPER_BONUS, JOKER_BONUS = 63, 35, 100


def is_joker(dice, filled):
    return len(set(dice)) == 1 and FIVE_ALIKE in filled


def allowed(dice, filled):
    boxes = [box for box in range(len(BOXES)) if box not in filled]
    if not is_joker(dice, filled):
        return boxes
    return [dice[0] - 1] if dice[0] - 1 in boxes else [box for box in boxes if box not in UPPER] or boxes


def points(dice, joker):
    """For each box."""
    sets, faces = sorted(Counter(dice).values()), "".join(map(str, sorted(set(dice))))
    return [
        *(face * dice.count(face) for face in range(1, 7)),
        sum(dice) * (sets[-1] >= 3),
        sum(dice) * (sets[-1] >= 4),
        25 * (joker or sets == [2, 3]),
        30 * (joker or any(run in faces for run in ("1234", "2345", "3456"))),
        40 * (joker or faces in ("12345", "23456")),
        50 * (sets == [5]),
        sum(dice),
    ]
