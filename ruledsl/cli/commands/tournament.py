"""ruledsl tournament"""

from __future__ import annotations

import click

from ruledsl.cli import options, studying
from ruledsl.cli.commands.simulate import tell_failure
from ruledsl.cli.options import GameSpec
from ruledsl.cli.seating import Seating
from ruledsl.cli.terminal import output
from ruledsl.cli.terminal.progress import progress
from ruledsl.diagnostics import RuledslError, counted
from ruledsl.lab import wording
from ruledsl.lab.balance import plans
from ruledsl.lab.tournament import Basis, Tournament, check_entrants, tournament
from ruledsl.scheduling import executors
from ruledsl.sim.batches import Plan
from ruledsl.sim.cluster import open_executor
from ruledsl.sim.simulation import MOST_GAMES, GameFailed

_HEADINGS: dict[Basis, str] = {"elo": "Rating", "wins": "Wins", "payoff": "Payoff"}


@click.command()
@options.game_options
@click.argument("names", nargs=-1, required=True, metavar="BOT BOT ...")
@click.option(
    "--games",
    type=click.IntRange(1, MOST_GAMES),
    default=1000,
    show_default=True,
    metavar="N",
    help="How many games each pair plays.",
)
@options.seed_option
@options.max_turns_option
@options.jobs_option
@studying.scheduler_option
@options.failure_record_option
@options.json_option
def command(
    spec: GameSpec,
    names: tuple[str, ...],
    games: int,
    seed: int,
    max_turns: int,
    jobs: int | None,
    scheduler: str | None,
    record: str | None,
    as_json: bool,
) -> None:
    """Have every BOT play every other in GAME, with the seats rotated, and rate them."""
    game = spec.load()
    if any("," in name for name in names):
        raise RuledslError("name the bots of a tournament with spaces between them, and no commas")
    check_entrants(names)
    seatings = [Seating(name, jobs) for name in names]
    for each in seatings:
        each.check(game)
    bots = [each.bots(game)[0] for each in seatings]
    plan = studying.Planner(Seating("random"), seed, max_turns)(game)
    try:
        with open_executor(jobs, scheduler) as executor, progress("Playing") as advance:
            result = tournament(executor, plan, bots, games, advance)
    except GameFailed as failed:
        tell_failure(failed, record, as_json=as_json)
    with executors.threads(jobs) as executor:
        told = plans.described(executor, plan, bots) if plan.engine == "native" else {}
    if as_json:
        output.emit_json(
            {"seed": seed, **result.as_json(), "plans": {name: each.text for name, each in told.items()}}
        )
    else:
        _show(plan, result, told)


def _show(plan: Plan, result: Tournament, told: dict[str, plans.Outline]) -> None:
    players, games = counted(plan.game.players, "player"), counted(result.pairings[0].games, "game")
    output.say(f"{plan.game.title} for {players}: {games} for each pair, seed {plan.seed}\n")
    output.say(result.sentence() + "\n", bold=True)
    rows = [
        [name, wording.value(rating, result.scale), wording.interval(rating, result.scale)]
        for name, rating in result.ratings.items()
    ]
    output.table([["", _HEADINGS[result.basis], "95% interval"], *rows])
    output.say("\nShare of the wins" if result.basis == "elo" else "\nLead", bold=True)
    order = list(result.ratings)
    for place, a in enumerate(order):
        for b in order[place + 1 :]:
            note = "" if result.lead(a, b).clear else ", no clear difference"
            output.say(f"  {a} against {b}: {wording.figure(*result.result(a, b))}{note}")
    if told:
        output.say("\nIn a typical game against itself", bold=True)
    for name in filter(told.__contains__, order):
        output.say(f"  {name} {told[name].text}.")
    if result.unfinished:
        output.say(f"\n{counted(result.unfinished, 'game')} did not finish. --max-turns lets them go on.")
