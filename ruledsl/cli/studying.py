"""What `simulate`, `compare`, `sweep` and `report` share on the command line."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

import click

from ruledsl.cli.options import GameSpec
from ruledsl.cli.seating import Seating
from ruledsl.cli.terminal import output
from ruledsl.diagnostics import RuledslError, counted, listed
from ruledsl.project.files import check_writable
from ruledsl.project.game import Game
from ruledsl.sim.batches import Plan
from ruledsl.sim.simulation import MOST_GAMES, make_plan

BASE = "base"

games_option = click.option(
    "--games",
    type=click.IntRange(1, MOST_GAMES),
    default=10_000,
    show_default=True,
    metavar="N",
    help="How many games to play of each.",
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
    found = _for_equal_players(found)
    _warn_of_overrides(spec, found)
    return found


def _for_equal_players(named: list[tuple[str, Game]]) -> list[tuple[str, Game]]:
    """Gives the rule sets one number of players. By default each would have the fewest that it allows."""
    from ruledsl.compiler.variants.merge import merge

    if len({game.players for _, game in named}) == 1:
        return named
    players = max(game.players for _, game in named)
    if any(merge(game.sources).most < players for _, game in named):
        output.note(
            "note: no number of players suits every rule set, so a difference may come from that alone."
        )
        return named
    output.note(f"note: every rule set is played by {players} players, the fewest that suit them all.")
    return [
        (name, game if game.players == players else game.changed(players=players)) for name, game in named
    ]


def _warn_of_overrides(spec: GameSpec, named: Sequence[tuple[str, Game]]) -> None:
    if not spec.parameters:
        return
    base = dict(named).get(BASE)
    # The game itself may lack a parameter that all these variants have, or not be for so many players.
    with suppress(RuledslError):
        base = base or spec.load().changed(players=named[0][1].players)
    usual = {each.name: each.default for each in (base or named[0][1]).program.parameters}
    for name, game in named:
        for each in game.program.parameters:
            if each.name in spec.parameters and each.default not in (usual.get(each.name), each.value):
                given, own = (str(value).lower() for value in (each.value, each.default))
                output.note(f"warning: --set {each.name}={given} overrides {name}, which sets it to {own}.")


def settings(named: Sequence[tuple[str, Game]]) -> str:
    """For a heading: the players, and what --set has changed."""
    first = named[0][1]
    players = counted(first.players, "player")
    if any(game.players != first.players for _, game in named):
        players = listed([f"{counted(game.players, 'player')} in {name}" for name, game in named], "and")
    given = (f"{name}={str(value).lower()}" for name, value in first.settings.parameters.items())
    return ", ".join([players, *given])


class Planner:
    """Makes plans that differ only in their game."""

    def __init__(self, seating: Seating, seed: int, max_turns: int) -> None:
        self.seating, self.seed, self.max_turns = seating, seed, max_turns
        self._told: set[str] = set()

    def __call__(self, game: Game) -> Plan:
        seats = self.seating.bots(game)
        return make_plan(game, bots=seats, seed=self.seed, max_turns=self.max_turns, notify=self.notify)

    def notify(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            output.note(f"note: {message}")


def check_out(path: str, endings: Sequence[str]) -> None:
    """Checks --out before any long work. Requiring the ending also protects rule files from a typo."""
    if not path.lower().endswith(tuple(endings)):
        raise RuledslError(f"--out takes a name that ends in {' or '.join(endings)}, and '{path}' does not")
    check_writable(path)
