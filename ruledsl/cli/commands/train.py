"""ruledsl train"""

from __future__ import annotations

import click

from ruledsl.bots import trained_bot
from ruledsl.bots.learned.course import MOST_GAMES
from ruledsl.bots.learned_bot import NAME, file_of
from ruledsl.cli import options
from ruledsl.cli.options import GameSpec
from ruledsl.cli.terminal import output
from ruledsl.cli.terminal.training import shown_training
from ruledsl.diagnostics import RuledslError, counted
from ruledsl.play.seeds import SEEDS


@click.command()
@options.game_options
@click.option(
    "--games",
    type=click.IntRange(1, MOST_GAMES),
    metavar="N",
    help=f"How many games to learn from. Default: as many as the bot '{NAME}' does.",
)
@click.option("--out", required=True, metavar="FILE", help=f"Where to save it, for --bots {NAME}:FILE.")
@click.option("--from", "start", metavar="FILE", help="Start from what this bot knew.")
@click.option(
    "--seed",
    type=click.IntRange(0, SEEDS[-1]),
    default=0,
    show_default=True,
    metavar="N",
    help="The same seed gives the same bot.",
)
@options.jobs_option
@options.json_option
def command(
    spec: GameSpec,
    games: int | None,
    out: str,
    start: str | None,
    seed: int,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Have a bot learn GAME by playing itself, and save it.

    If it is stopped, the same command goes on from where it was.
    """
    if "," in out or out != out.strip() or file_of(f"{NAME}:{out}") != out:
        raise RuledslError(
            f"--bots could not name the file '{out}'. Use a name such as my.bot, with no comma."
        )
    trained_bot.check_replaceable(out)
    game = spec.load()
    with shown_training(f"Training a bot for {game.title}.") as advance:
        bot = trained_bot.train(game, games, start=start, seed=seed, jobs=jobs, progress=advance)
    bot.save(out)
    account = bot.policy.account
    for trouble in trained_bot.troubles(bot.policy):
        output.note(f"warning: {trouble}")
    if as_json:
        output.emit_json(
            {
                "file": out,
                "games": bot.games,
                "seed": seed,
                "from": start,
                "improving": bot.improving,
                "measure": "payoff" if game.program.payoff else "win_rate",
                "gain": account.gain,
                "gain_ci": [account.gain - account.noise, account.gain + account.noise],
            }
        )
        return
    players, played = counted(game.players, "player"), counted(bot.games, "game")
    output.say(f"{game.title}: {players}, learned from {played}, seed {seed}")
    output.say(trained_bot.verdict(bot.policy, game.program))
    output.say(f"Wrote {out}. Seat it with: --bots {output.quoted(f'{NAME}:{out}')}")
