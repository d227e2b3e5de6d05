"""Tile Makers against a plain model of its moves and its scoring."""

from itertools import takewhile

import pytest

import ruledsl

GLAZES = ["cobalt", "saffron", "madder", "jet", "ivory"]
FINES = [1, 1, 2, 2, 2, 3, 3]


class Maker:
    def __init__(self):
        self.shelves, self.wall, self.broken, self.score = [[] for _ in range(5)], set(), 0, 0

    def rows_for(self, glaze):
        return [
            row
            for row, shelf in enumerate(self.shelves)
            if len(shelf) <= row and set(shelf) <= {glaze} and spot(row, glaze) not in self.wall
        ]

    def take(self, glaze, count, row):
        racked = 0 if row is None else min(count, row + 1 - len(self.shelves[row]))
        if racked:
            self.shelves[row] += [glaze] * racked
        self.broken += count - racked

    def run(self, row, column, down, across):
        sides = ([(row + n * way * down, column + n * way * across) for n in range(1, 5)] for way in (1, -1))
        return 1 + sum(len(list(takewhile(self.wall.__contains__, side))) for side in sides)

    def set_tiles(self):
        for row, shelf in enumerate(self.shelves):
            if len(shelf) > row:
                self.wall.add(at := spot(row, shelf[0]))
                self.score += sum(n for n in (self.run(*at, 0, 1), self.run(*at, 1, 0)) if n > 1) or 1
                shelf.clear()
        self.score, self.broken = max(0, self.score - sum(FINES[: self.broken])), 0

    def full(self, line_of):
        return sum(sum(line_of(*at) == line for at in self.wall) == 5 for line in range(5))

    def result(self):
        rows, columns = self.full(lambda row, _: row), self.full(lambda _, column: column)
        return self.score + 2 * rows + 7 * columns + 10 * self.full(lambda r, c: (c - r) % 5), rows


def spot(row, glaze):
    return row, (row + GLAZES.index(glaze)) % 5


@pytest.mark.parametrize(("players", "bot"), [(2, "careful"), (4, "random")])
def test_moves_scores_and_winners_are_those_of_the_model(players, bot):
    game = ruledsl.load("tile_makers", players=players)
    history = ruledsl.run(game, bot, seed=players).history
    match, makers, opened = ruledsl.Match(game), [Maker() for _ in range(players)], False
    for move in history:
        names = [option.name for option in match.options]
        if move.name == "bench":
            piles = match.view("all").piles
            benches = {name[:-8]: pile.cards for name, pile in piles.items() if name.endswith("'s tiles")}
            assert names == [name for name, tiles in benches.items() if tiles]
            bench, maker = move.option, makers[move.player - 1]
        elif move.name == "glaze":
            assert set(names) == set(benches[bench])
            glaze = move.option
        elif move.name == "shelf":
            assert [int(name[-1]) - 1 for name in names[:-1]] == maker.rows_for(glaze)
            row = None if move.option == "none" else int(move.option[-1]) - 1
            maker.take(glaze, benches[bench].count(glaze), row)
            maker.broken += bench == "yard" and not opened
            opened |= bench == "yard"
            if sum(map(len, benches.values())) == benches[bench].count(glaze):
                opened = False
                for each in makers:
                    each.set_tiles()
        match.apply(move.option)
    results, values = [each.result() for each in makers], match.view("all").values
    assert [values[f"player {n + 1}'s score"] for n in range(players)] == [score for score, _ in results]
    assert match.winners == tuple(n + 1 for n, each in enumerate(results) if each == max(results))
    assert any(rows for _, rows in results)
