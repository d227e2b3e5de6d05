"""ruledsl solve"""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn, cast

import click
from attrs import evolve

from ruledsl import solve
from ruledsl.cli import options
from ruledsl.cli.options import GameSpec
from ruledsl.cli.terminal import figures, narration, output
from ruledsl.cli.terminal.effort import shown_effort
from ruledsl.diagnostics import counted, listed
from ruledsl.play.view import Event
from ruledsl.project.game import Game
from ruledsl.solve import errors
from ruledsl.testing import wording

if TYPE_CHECKING:
    from ruledsl.solve.best_play import BestPlay
    from ruledsl.solve.loops import Loop
    from ruledsl.solve.random_play import RandomPlay
    from ruledsl.solve.stalls import Stalls

_WIDTH = 100
_DEADLOCK = "A deadlock: from here nothing can end the game"
_RUT = "From here the game never ends, if the players keep to their strategies"
_UNSHOWN = 5e-7
"""Less than this does not show in six places."""
_NOTIONAL_GAMES = 10**12
"""Shares are scaled to this many games, because the histogram is `simulate`'s and takes counts."""
_UNSEEN = 0.001
"""There is no histogram when this share of games is longer than the solver has followed."""
_FIRST_LINES, _LAST_LINES = 120, 60
"""What is told of a story that is more than twice as long."""
_RESTS = {"draw": "a draw", "endless": "play that never ends"}


@click.command()
@options.game_options
@click.option(
    "--policy",
    metavar="NAME",
    default="random",
    show_default=True,
    help="How the players decide: random, best or a strategy. Commas give each seat its own strategy.",
)
@click.option(
    "--max-states",
    type=click.IntRange(1, errors.HIGHEST_LIMIT),
    default=errors.MOST_STATES,
    show_default=True,
    metavar="N",
    help="Refuse a game with more states.",
)
@click.option(
    "--budget",
    type=click.IntRange(1, errors.HIGHEST_BUDGET),
    default=errors.BUDGET,
    show_default=True,
    metavar="N",
    help="Stop working out best play after this many million steps.",
)
@click.option("--no-invariants", is_flag=True, help="Skip invariants. Ranges are always checked.")
@click.option("--no-merge", is_flag=True, help="Keep interchangeable pieces apart.")
# Nothing here is random, but scripts give every command a seed.
@click.option("--seed", type=int, hidden=True, expose_value=False)
@options.record_option
@options.json_option
def command(
    spec: GameSpec,
    policy: str,
    max_states: int,
    budget: int,
    no_invariants: bool,
    no_merge: bool,
    record: str | None,
    as_json: bool,
) -> None:
    """Work out exact figures for GAME from every state that it can reach.

    Best play is for one player, two opponents or two partners, without hidden hands. It also finds stalls:
    positions from which one player can make sure that the game never ends.

    --record saves the first story that is told: of a failure, a deadlock or a stall.
    """
    game, names = spec.load(), [name.strip() for name in policy.split(",")]
    try:
        with shown_effort() as effort:
            effort = evolve(
                effort,
                most_states=max_states,
                budget=budget,
                invariants=not no_invariants,
                merge_pieces=not no_merge,
            )
            solved = (
                solve.solve_best(game, effort)
                if policy == "best"
                else solve.solve_random(game, effort, policy=names)
            )
    except solve.RulesFailed as failed:
        _tell_failure(failed, record, as_json=as_json)
    _save(solved.stories, record)
    if as_json:
        output.emit_json(solved.as_json())
        return
    narration.heading(game)
    if policy == "best":
        _show_best(game, cast("BestPlay", solved), budget)
    else:
        _show_random(game, cast("RandomPlay", solved))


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
        output.say()
        _story(failed.match.events(), resumed=False)
    output.stop(narration.conclude(failed.match, as_json=as_json))


def _show_random(game: Game, solved: RandomPlay) -> None:
    unit, off = game.program.unit, solved.errors
    how = "exactly" if off.largest < _UNSHOWN else "to the digits that rounding leaves"
    at_random = solved.policy == "random"
    play = "Random play" if at_random else f"Play by {solved.policy.replace(',', ' against ')}"
    output.say(f"{play}, {how}: {_size(game, solved.states, solved.positions)}")
    _show_merged(solved.merged)
    rates = [(f"Player {seat} wins", rate) for seat, rate in enumerate(solved.win_rate, 1)]
    rates += [("No winner", solved.draw_rate), ("Never ends", solved.never_ends)]
    _rows([(name, rate, off.rates) for name, rate in rates])
    if solved.mean is not None and solved.stdev is not None:
        output.say()
        output.say("Finished games", bold=True)
        rows = [(f"Mean length in {unit}s", solved.mean, off.mean)]
        rows += [("Standard deviation", solved.stdev, off.stdev)]
        rows += [
            (f"Mean {name}", mean, off.metrics[name])
            for name, mean in solved.metrics.items()
            if mean is not None
        ]
        _rows(rows, gap=False)
        if others := [name for name, mean in solved.metrics.items() if mean is None]:
            _paragraph(f"Metrics that look back at earlier play need 'simulate': {', '.join(others)}.")
    shares = {n: games for n, share in solved.lengths.items() if (games := round(share * _NOTIONAL_GAMES))}
    if shares and solved.longer < _UNSEEN:
        output.say()
        output.say(f"Finished games, by length in {unit}s", bold=True)
        figures.histogram(shares)
    for loop in solved.deadlocks:
        _tell(game, _DEADLOCK if at_random else _RUT, loop)


def _show_merged(kinds: Sequence[str]) -> None:
    if kinds:
        _paragraph(f"Interchangeable pieces count as one: {listed(kinds, 'and')}.", gap=False)


def _show_best(game: Game, solved: BestPlay, budget: int) -> None:
    output.say(f"Best play: {_size(game, solved.states, solved.stalls.positions)}")
    _show_merged(solved.stalls.merged)
    bound = solved.error_bound
    exact = bound is not None and bound < _UNSHOWN
    who = ["Together they"] if solved.together else [f"Player {seat}" for seat in range(1, game.players + 1)]
    aim, aims = ("a mean payoff", "payoffs") if solved.payoff else ("a chance of winning", "chances")
    words = f"can secure {aim} of" + ("" if exact else " at least")
    _rows([(f"{name} {words}", chance, 0.0) for name, chance in zip(who, solved.secures, strict=False)])
    if exact:
        _paragraph(
            "These are exact to the digits shown." if len(who) > 1 else "That is exact to the digits shown."
        )
    else:
        cut = f"Iteration stopped at its budget of {budget:,} million steps. " * solved.out_of_budget
        known = "by an amount that is not known" if bound is None else f"by at most {bound:.6f}"
        more = " A larger --budget may come closer." * solved.out_of_budget
        _paragraph(f"{cut}The true {aims} may be higher, {known}.{more}")
        _paragraph(
            f"{aims.capitalize()} settle slowly on a loop that play seldom leaves, "
            "if it is large or has secret choices.",
            gap=False,
        )
    if exact and solved.rest:
        rest = f"the other {1 - sum(solved.secures):.6f}" if any(solved.secures) else "anything"
        ways = ", or to ".join(_RESTS[each] for each in solved.rest)
        _paragraph(f"Neither can be sure of {rest}: it may go to {ways}.", gap=False)
    if solved.payoff and solved.stalls.count:
        _paragraph("Play that never ends counts as the lowest payoff that any ending gives.", gap=False)
    _show_stalls(game, solved.stalls)


def _show_stalls(game: Game, stalls: Stalls) -> None:
    output.say()
    if not stalls.count:
        output.say("No stalls: from no position can one player make sure that the game never ends.")
        return
    output.say(f"Stalls: {stalls.count:,} of {counted(stalls.positions, 'position')}", bold=True)
    for player, count in enumerate(stalls.by_seat, 1):
        opening = ", and from the opening" if player in stalls.opening else ""
        if count:
            output.say(
                f"Player {player} can make sure that the game never ends from {count:,} of them{opening}."
            )
    for loop in stalls.stories:
        stuck = any(loop.position == each.position for each in stalls.deadlocks)
        _tell(game, _DEADLOCK if stuck else f"A stall: player {loop.seat} can keep this up for ever", loop)


def _size(game: Game, states: int, positions: int) -> str:
    return f"{counted(states, 'state')}, {positions:,} of them between {game.program.unit}s"


def _rows(rows: Sequence[tuple[str, float, float]], *, gap: bool = True) -> None:
    """Each has a name, a figure and how far that may be off."""
    if gap:
        output.say()
    output.table([(name, _figure(figure, error)) for name, figure, error in rows], headings=())


def _figure(figure: float, error: float) -> str:
    """Only trusted digits. A figure too small for six places keeps two, so as not to pass for 0."""
    if error < _UNSHOWN:
        return f"{figure:.1e}" if max(1e-13, 10 * error) < figure < _UNSHOWN else f"{figure:z,.6f}"
    last = math.ceil(math.log10(2 * error))
    if last <= 0:
        return f"{figure:z,.{-last}f}"
    if abs(figure) < 10.0**last:
        return f"0, give or take {2 * 10.0**last:.0e}"
    return f"{figure:.{math.floor(math.log10(abs(figure))) - last}e}"


def _story(events: Sequence[Event], *, resumed: bool) -> None:
    lines = list(wording.story(events, resumed=resumed))
    if (left_out := len(lines) - _FIRST_LINES - _LAST_LINES) > _FIRST_LINES + _LAST_LINES:
        lines[_FIRST_LINES:-_LAST_LINES] = [f"  ({left_out:,} more lines)"]
    for line in lines:
        output.say(line)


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
    when = f"after {counted(before, unit)}" if before else "at the opening"
    if loop.midway:
        when = f"during {unit} {before:,}" if before else "during setup"
    _paragraph(f"The position, which can arise {when}: {loop.position}.", gap=False)
    _paragraph(loop.remark, gap=False)
    output.say()
    _story(loop.events, resumed=True)
    output.say()
    swapped = ", but for a swap of interchangeable pieces" * loop.swapped
    output.say(f"That is the same position again{swapped}.")
