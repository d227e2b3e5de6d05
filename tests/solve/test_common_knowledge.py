"""What all seats know of the cards, for many states at once, against brute force."""

import random
from collections import Counter
from functools import reduce
from operator import and_

import numpy as np

from ruledsl.solve.hidden import _common


def stored(cards):
    return [len(cards), *sorted(cards), *[0] * (8 - len(cards))]


def test_the_common_list_has_the_copies_that_every_seat_knows():
    luck = random.Random(0)
    states = [[luck.choices(range(3), k=luck.randint(0, 8)) for _ in range(3)] for _ in range(200)]
    lists = np.array([[stored(cards) for cards in seats] for seats in states], np.int32)
    wanted = [stored(list(reduce(and_, map(Counter, seats)).elements())) for seats in states]
    assert _common(lists, 3).tolist() == wanted
