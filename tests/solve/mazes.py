"""Random games of a few spots, as rules and as plain tables that brute force can solve."""

import random
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

SPOTS = 9
ENDINGS = {
    SPOTS: ("end game, won by player 1", (1, 0)),
    SPOTS + 1: ("end game, won by player 2", (0, 1)),
    SPOTS + 2: ("end game, drawn", (0, 0)),
    SPOTS + 3: ("end game, won by every player", (1, 1)),
}


class Spot(NamedTuple):
    kind: str
    table: np.ndarray
    """Where play goes, by player 1's choice or the roll, and then by player 2's choice."""


def maze(seed, kinds=("first", "second", "roll", "secret")):
    chance = random.Random(seed)
    ends = list(ENDINGS)[: chance.randint(2, 4)]
    spots = []
    for spot in range(SPOTS):
        kind = chance.choice(kinds) if spot else "roll"
        rows = 1 if kind == "second" else chance.randint(2, 3) if spot else 4
        columns = chance.randint(2, 3) if kind in ("second", "secret") else 1
        ending = {"roll": 0.3, "secret": 0.35}.get(kind, 0.1) if spot else 0
        cells = [
            chance.choice(ends if chance.random() < ending else range(SPOTS)) for _ in range(rows * columns)
        ]
        spots.append(Spot(kind, np.reshape(cells, (rows, columns))))
    # So that the two are never taken for partners.
    spots[0].table[0, 0] = SPOTS
    return spots


def rules(spots):
    lines = [
        'game "Maze" for 2 players',
        "table has:",
        f"    spot: a number from 0 to {SPOTS}, starting at 0",
        "each player has:",
        "    pick: a number from 1 to 3, or none, reset each round",
        "round:",
        "    note spot as here",
    ]
    for number, (kind, table) in enumerate(spots):
        rows, columns = table.shape
        asking = {
            "first": [f"let player 1 choose a number from 1 to {rows} as cell"],
            "second": [f"let player 2 choose a number from 1 to {columns} as cell"],
            "roll": [f"roll 1d{rows} as cell"],
            "secret": [
                "secretly for each player:",
                f"    let player choose a number from 1 to {rows} * (2 - player's number)"
                f" + {columns} * (player's number - 1) as player's pick",
                f"note (player 1's pick - 1) * {columns} + player 2's pick as cell",
            ],
        }[kind]
        for cell, target in enumerate(table.ravel().tolist(), 1):
            asking += [f"if cell is {cell}:", "    " + ENDINGS.get(target, [f"set spot to {target}"])[0]]
        lines += [f"    if here is {number}:", *(f"        {line}" for line in asking)]
    return "\n".join(lines) + "\n"


def reachable(spots):
    found = {0}
    for _ in spots:
        found |= {target for spot in found for target in spots[spot].table.ravel().tolist() if target < SPOTS}
    return found


def stalls(spots, seat):
    safe = np.arange(SPOTS + len(ENDINGS)) < SPOTS
    for _ in spots:
        for number, (kind, table) in enumerate(spots):
            safe[number] = safe[table].all() if kind == "roll" else safe[table].all(axis=1 - seat).any()
    return {spot for spot in reachable(spots) if safe[spot]}


def payoffs(seat):
    return np.array([0.0] * SPOTS + [paid[seat] for _, paid in ENDINGS.values()])


def at_random(spots, rounds=4_000):
    """The chance of each ending after each round."""
    steps = np.zeros((SPOTS + len(ENDINGS),) * 2)
    for number, (_, table) in enumerate(spots):
        np.add.at(steps[number], table.ravel(), 1 / table.size)
    chances, ended = np.eye(len(steps))[0], []
    for _ in range(rounds):
        chances = chances @ steps
        ended.append(chances[SPOTS:])
    return np.array(ended)


def table_value(table):
    """By linear programming, for the player who picks the row."""
    rows, columns = table.shape
    if table.min(axis=1).max() == table.max(axis=0).min():
        return table.min(axis=1).max()
    limits = np.hstack([-table.T, np.ones((columns, 1))])
    return -linprog([0] * rows + [-1], limits, np.zeros(columns), [[1] * rows + [0]], [1]).fun


def step(spots, seat, values):
    """What a seat can make of one round, given what each spot is worth after it."""
    after = values.copy()
    for number, (kind, table) in enumerate(spots):
        after[number] = (
            values[table].mean() if kind == "roll" else table_value(values[table.T if seat else table])
        )
    return after


def guaranteed(spots, seat, mixes):
    """What a seat's fixed mixes win against the worst reply, by trying every fixed reply."""
    values, worst = payoffs(seat), np.ones(SPOTS)
    ways = []
    for number, (kind, table) in enumerate(spots):
        table = table.T if seat and kind != "roll" else table
        mix = np.array(mixes.get(number, np.ones(len(table))), float)
        ways.append([np.bincount(reply, mix / mix.sum(), len(values)) for reply in table.T])
    for replies in np.ndindex(*map(len, ways)):
        steps = np.eye(len(values))
        steps[:SPOTS] = [ways[spot][reply] for spot, reply in enumerate(replies)]
        # A best mix can leave a loop once in 10**13 rounds, so this plays 2**80 of them.
        for _ in range(80):
            steps = steps @ steps
            steps /= steps.sum(axis=1, keepdims=True)
        worst = np.minimum(worst, (steps @ values)[:SPOTS])
    return worst
