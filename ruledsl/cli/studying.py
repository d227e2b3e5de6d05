"""What `simulate`, `compare`, `sweep` and `report` share on the command line."""

from __future__ import annotations

import os
from collections.abc import Sequence

import click

from ruledsl.cli import output, seating
from ruledsl.cli.options import GameSpec
from ruledsl.diagnostics import RuledslError
from ruledsl.play.batches import Plan
from ruledsl.play.files import check_writable
from ruledsl.play.game import Game
from ruledsl.play.simulation import MOST_GAMES, make_plan

BASE = "base"

games_option = click.option(
    "--games",
    type=click.IntRange(1, MOST_GAMES),
    default=10_000,
    show_default=True,
    metavar="N",
    help="How many games to play of each.",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="How many cores to use. Default: all."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Play on a Dask cluster. The results are the same."
)


def rule_sets(spec: GameSpec, names: Sequence[str], most: int) -> list[tuple[str, Game]]:
    """`base` is no variant, and `a+b` is both. A name that comes twice gets a number."""
    if len(names) > most:
        raise RuledslError(f"there are {len(names)} rule sets here, and the limit is {most}")
    found = []
    for place, name in enumerate(names):
        parts = [name] if os.path.isfile(name) else [part.strip() for part in name.split("+")]
        if "" in parts:
            raise RuledslError(f"'{name}' lacks a variant's name. Write a, a+b or {BASE}.")
        times = names[: place + 1].count(name)
        label = name if times == 1 else f"{name} ({times})"
        found.append((label, spec.load([part for part in parts if part != BASE])))
    return found


class Planner:
    """Makes plans that differ only in their game."""

    def __init__(self, bots: str, seed: int, max_turns: int) -> None:
        self.bots, self.seed, self.max_turns = bots, seed, max_turns
        self._told: set[str] = set()

    def __call__(self, game: Game) -> Plan:
        seats = seating.resolve(game, self.bots)
        return make_plan(game, bots=seats, seed=self.seed, max_turns=self.max_turns, notify=self.notify)

    def notify(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            output.note(f"note: {message}")


def check_out(path: str, endings: Sequence[str]) -> None:
    """Before any long work. The ending also keeps a slip of the hand from overwriting rules."""
    if not path.lower().endswith(tuple(endings)):
        raise RuledslError(f"--out takes a name that ends in {' or '.join(endings)}, and '{path}' does not")
    check_writable(path)


def table(rows: Sequence[Sequence[str]], *, left: int = 1) -> None:
    """The first row is the heading, and the first `left` columns are words."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        cells = (
            cell.ljust(width) if column < left else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        output.say("   ".join(cells).rstrip(), bold=not number)
