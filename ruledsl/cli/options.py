"""The arguments that commands share. docs/command-line.md says what they mean."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import click
from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.diagnostics import RuledslError
from ruledsl.play.seeds import SEEDS, new_seed
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.files import check_writable
from ruledsl.project.game import Game, build
from ruledsl.project.loading import SPREADSHEETS, Found, Selection, find
from ruledsl.project.workbooks import WORKBOOKS
from ruledsl.syntax.lines import fold_name

Command = Callable[..., Any]

_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@frozen
class GameSpec(Selection):
    """GAME, --variant, --set and --players, as they were typed."""

    def find(self, more_variants: Sequence[str] = ()) -> Found:
        if self.game.lower().endswith(".json"):
            raise RuledslError(
                f"for a record, use 'ruledsl replay {self.game}' or 'play --resume {self.game}'"
            )
        return find(self.game, (*self.variants, *more_variants))

    def seating(self, bots: str | None) -> GameSpec:
        """Without --players, several names after --bots say how many play."""
        seats = 1 if bots is None else bots.count(",") + 1
        return evolve(self, players=seats) if self.players is None and seats > 1 else self

    def load(self, more_variants: Sequence[str] = ()) -> Game:
        return build(self.find(more_variants), self.settings)


def parameter_value(text: str) -> int | bool:
    """A whole number, or true or false."""
    text = text.strip().replace("−", "-")
    if text.lower() in _TRUTHS:
        return _TRUTHS[text.lower()]
    if not re.fullmatch(r"[+-]?\d{1,30}", text):
        raise RuledslError(f"a parameter is a whole number, or true or false, and '{text}' is neither")
    return int(text)


def _parameters(assignments: Sequence[str]) -> dict[str, int | bool]:
    parameters = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals or not name.strip():
            raise RuledslError(f"--set takes NAME=VALUE, such as --set goal=50, and not '{assignment}'")
        try:
            parameters[fold_name(name.strip())] = parameter_value(value)
        except RuledslError as error:
            raise RuledslError(f"--set {assignment}: {error}") from None
    return parameters


def _game_options(command: Command, *, required: bool) -> Command:
    @click.argument("game", required=required)
    @click.option(
        "--variant", "variants", multiple=True, metavar="NAME|FILE", help="Apply a variant. Repeatable."
    )
    @click.option("--set", "sets", multiple=True, metavar="NAME=VALUE", help="Set a parameter. Repeatable.")
    @click.option(
        "--players", type=int, metavar="N", help="How many play. Default: the fewest, except in print."
    )
    @functools.wraps(command)
    def wrapper(
        *args: Any,
        game: str | None,
        variants: Sequence[str],
        sets: Sequence[str],
        players: int | None,
        **kw: Any,
    ) -> Any:
        if game is None and (variants or sets or players is not None):
            raise click.UsageError("--variant, --set and --players need a GAME")
        spec = None if game is None else GameSpec(game, tuple(variants), _parameters(sets), players)
        return command(*args, spec=spec, **kw)

    return wrapper


def game_options(command: Command) -> Command:
    """Gives the command `spec: GameSpec`."""
    return _game_options(command, required=True)


def optional_game_options(command: Command) -> Command:
    """Gives the command `spec: GameSpec | None`."""
    return _game_options(command, required=False)


def _writable(context: click.Context, parameter: click.Parameter, path: str | None) -> str | None:
    if path == "":
        raise RuledslError("--record needs the name of a file")
    if path is not None:
        if path.lower().endswith((SUFFIX, *SPREADSHEETS[:2], *WORKBOOKS)):
            raise RuledslError(
                f"--record {path} would write a record over rules. Use a name ending in .json."
            )
        check_writable(path)
    return path


bots_option = click.option(
    "--bots",
    default="random",
    show_default=True,
    metavar="A,B,...",
    help="A bot for each seat, or one for all: random, easy, medium, hard, mcts:N, learned, learned:FILE, "
    "perfect or a strategy.",
)
"""Gives `bots: str`, for `Seating`."""

detail_option = click.option("--detail", is_flag=True, help="Tell every step, and not a turn in a few lines.")

optional_seed_option = click.option(
    "--seed", type=click.IntRange(0, SEEDS[-1]), metavar="N", help="The same seed gives the same result."
)
"""Gives `seed: int | None`."""

seed_option = click.option(
    "--seed",
    type=click.IntRange(0, SEEDS[-1]),
    metavar="N",
    callback=lambda context, parameter, seed: new_seed() if seed is None else seed,
    help="The same seed gives the same result. Without it, one is drawn and shown.",
)
"""Gives `seed: int`, which the command must show."""

max_turns_option = click.option(
    "--max-turns",
    type=click.IntRange(1, limits.BIGGEST_NUMBER),
    default=limits.DEFAULT_MAX_TURNS,
    show_default=True,
    metavar="N",
    help="Cut a game off as unfinished after this many turns.",
)

jobs_option = click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="How many cores to use. Default: all."
)

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON document, and nothing else."
)

record_option = click.option(
    "--record", metavar="FILE", callback=_writable, help="Save the game, for 'ruledsl replay'."
)
"""Gives `record: str | None`, a path that can be written."""

failure_record_option = click.option(
    "--record",
    metavar="FILE",
    callback=_writable,
    help="If the rules fail in a game, save that game here, for 'ruledsl replay'.",
)

watch_option = click.option("--watch", is_flag=True, help="Run again whenever a file of the game is saved.")
