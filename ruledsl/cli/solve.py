"""ruledsl solve"""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn

import click

from ruledsl.cli import figures, narration, options, output
from ruledsl.cli.options import GameSpec
from ruledsl.cli.progress import progress
from ruledsl.lab import solve
from ruledsl.lab.solve import errors
from ruledsl.play.game import Game

if TYPE_CHECKING:
    from ruledsl.lab.solve.loops import Loop
    from ruledsl.lab.solve.random_play import RandomPlay

_WIDTH = 100
_NOTIONAL_GAMES = 10**12
"""The histogram is the one that `simulate` draws, which counts games."""
_UNSEEN = 0.001
"""There is no histogram when this share of games is longer than the solver has followed."""


@click.command()
@options.game_options
@click.option(
    "--policy",
    type=click.Choice(["random", "best"]),
    default="random",
    show_default=True,
    help="How the players decide.",
)
@click.option(
    "--max-states",
    type=click.IntRange(1, errors.HIGHEST_LIMIT),
    default=errors.MOST_STATES,
    show_default=True,
    metavar="N",
    help="Refuse a game with more states.",
)
@click.option("--no-invariants", is_flag=True, help="Skip invariants. Ranges are always checked.")
@options.record_option
@options.json_option
def command(
    spec: GameSpec, policy: str, max_states: int, no_invariants: bool, record: str | None, as_json: bool
) -> None:
    """Work out exact figures for GAME from every state that it can reach.

    --record saves the first story that is told: of a failure, a deadlock or a stall.
    """
    game = spec.load()
    try:
        with progress("Solving") as advance:
            effort = solve.Effort(
                most_states=max_states,
                invariants=not no_invariants,
                progress=advance,
                notify=lambda message: output.note(f"note: {message}"),
            )
            solved = solve.solve_random(game, effort)
    except solve.RulesFailed as failed:
        _tell_failure(failed, record, as_json=as_json)
    if as_json:
        output.emit_json(solved.as_json())
    else:
        narration.heading(game)
        _show_random(game, solved)
    _save(solved.deadlocks, record)


def _save(stories: Sequence[Loop], path: str | None) -> None:
    if path is not None and stories:
        stories[0].record.write(path)
    elif path is not None:
        output.note(f"note: there is no story to tell, so {path} was not written.")


def _tell_failure(failed: solve.RulesFailed, record: str | None, *, as_json: bool) -> NoReturn:
    if record is not None:
        failed.record.write(record)
    if as_json:
        output.emit_json({"ok": False, "record": record, **narration.match_json(failed.match, None)})
    else:
        narration.heading(failed.match.game)
        output.say("The rules fail in this play, so there are no figures.")
        narration.tell(failed.match.events())
    output.stop(narration.conclude(failed.match, as_json=as_json))


def _show_random(game: Game, solved: RandomPlay) -> None:
    unit = game.program.unit
    output.say(f"Random play, exactly: {_size(game, solved.states, solved.positions)}")
    rows = [(f"Player {seat} wins", rate) for seat, rate in enumerate(solved.win_rate, 1)]
    _rows([*rows, ("No winner", solved.draw_rate), ("Never ends", solved.never_ends)])
    if solved.mean is not None and solved.stdev is not None:
        means = [(name, mean) for name, mean in solved.metrics.items() if mean is not None]
        output.say()
        output.say("Finished games", bold=True)
        lengths = [(f"Mean length in {unit}s", solved.mean), ("Standard deviation", solved.stdev)]
        _rows([*lengths, *((f"Mean {name}", mean) for name, mean in means)], gap=False)
        if others := [name for name, mean in solved.metrics.items() if mean is None]:
            _paragraph(f"Metrics that look back at earlier play need 'simulate': {', '.join(others)}.")
    shares = {n: games for n, share in solved.lengths.items() if (games := round(share * _NOTIONAL_GAMES))}
    if shares and solved.longer < _UNSEEN:
        output.say()
        output.say(f"Finished games, by length in {unit}s", bold=True)
        figures._histogram(shares)
    for loop in solved.deadlocks:
        _tell(game, "A deadlock: from here nothing can end the game", loop)


def _size(game: Game, states: int, positions: int) -> str:
    return f"{output.counted(states, 'state')}, {positions:,} of them between {game.program.unit}s"


def _rows(rows: Sequence[tuple[str, float]], *, gap: bool = True) -> None:
    """A figure too small for six places keeps its digits, so that it is not taken for 0."""
    cells = [(name, f"{figure:.1e}" if 1e-13 < figure < 5e-7 else f"{figure:z,.6f}") for name, figure in rows]
    left, right = (max(map(len, column)) for column in zip(*cells, strict=True))
    if gap:
        output.say()
    for name, figure in cells:
        output.say(f"{name:<{left}}   {figure:>{right}}")


def _paragraph(text: str, *, gap: bool = True) -> None:
    if gap:
        output.say()
    for line in textwrap.wrap(text, _WIDTH, break_long_words=False, break_on_hyphens=False):
        output.say(line)


def _tell(game: Game, title: str, loop: Loop) -> None:
    unit = game.program.unit
    output.say()
    output.say(title, bold=True)
    before = loop.match.turns - loop.turns
    when = f"after {output.counted(before, unit)}" if before else "at the opening"
    _paragraph(f"The position, which can arise {when}: {loop.position}.", gap=False)
    narration.tell(loop.events)
    output.say()
    output.say("That is the same position again.")
