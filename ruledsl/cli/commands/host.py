"""ruledsl host"""

from __future__ import annotations

import contextlib
import json
import math
import shlex
import shutil
import sys
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import click
from click.core import ParameterSource

from ruledsl.cli import options
from ruledsl.cli.options import GameSpec
from ruledsl.cli.seating import Seating
from ruledsl.cli.terminal import output
from ruledsl.play.session import HUMAN
from ruledsl.project.game import Game
from ruledsl.web.playtest.invitations import Invitation
from ruledsl.web.playtest.keeping import FOLDER, KeptTable, blank_record, last_open_record
from ruledsl.web.playtest.reach import EVERYWHERE, Reach
from ruledsl.web.playtest.room import PACE
from ruledsl.web.playtest.server import USUAL_PORT, PlaytestServer
from ruledsl.web.playtest.table import PlaytestTable

_SET_UP = ("bots", "new", "folder", "seed", "max_turns")
"""The options that a table keeps, and --resume therefore cannot change."""


@click.command()
@options.optional_game_options
@click.option(
    "--bots",
    metavar="A,B,...",
    help=f"Who has each seat: '{HUMAN}' or a bot, such as 'learned'. Default: a person in every seat.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"Default: as last time, or {USUAL_PORT}, or any free port if that is taken. 0 is any free port.",
)
@click.option(
    "--listen",
    metavar="ADDRESS",
    help=f"{EVERYWHERE} lets other devices on your network join. Default: this machine alone.",
)
@click.option("--url", metavar="URL", help="Where the links should lead, behind a proxy.")
@click.option("--no-browser", is_flag=True, help="Print the links, and do not open the page of them.")
@click.option("--folder", default=FOLDER, show_default=True, metavar="DIR", help="Where records are kept.")
@click.option("--new", is_flag=True, help="Start another table, with new links, even if one is unfinished.")
@click.option("--resume", metavar="FILE", help="Go on with the table of this record, in place of GAME.")
@click.option(
    "--pace",
    type=click.FloatRange(0, 10),
    default=PACE,
    show_default=True,
    metavar="SECONDS",
    help="The pause before each move of dice or a bot.",
)
@options.optional_seed_option
@options.max_turns_option
@options.json_option
def command(
    spec: GameSpec | None,
    bots: str | None,
    port: int | None,
    listen: str | None,
    url: str | None,
    no_browser: bool,
    folder: str,
    new: bool,
    resume: str | None,
    pace: float,
    seed: int | None,
    max_turns: int,
    as_json: bool,
) -> None:
    """Host a playtest of GAME, with a link and a QR code for each seat.

    The same command goes on with an unfinished playtest, and the same links work again.
    """
    reach = Reach.given(listen, url)
    if math.isnan(pace):
        raise click.UsageError("--pace takes a number of seconds")
    with contextlib.ExitStack() as stack:
        if resume is not None:
            _refuse_set_up(spec)
            kept = stack.enter_context(contextlib.closing(KeptTable.of_record(Path(resume))))
            game, seating = Game(kept.blank.sources, kept.blank.settings), Seating(",".join(kept.blank.bots))
        elif spec is None:
            raise click.UsageError("name a GAME, or the record of a playtest to --resume")
        else:
            game, seating = spec.seating(bots).load(), Seating(bots or HUMAN)
        # Training is slow, so it waits until the links are out. Any other bot may still refuse the game.
        seats = None if seating.check(game, people=True) else seating.with_people(game)
        if resume is None:
            blank = blank_record(game, seating.names * (game.players // len(seating.names)), seed, max_turns)
            place = Path(folder).resolve()
            found = None if new else KeptTable.unfinished(place, blank, port)
            if found is None and not new and (earlier := last_open_record(place, game.name)):
                again = f"ruledsl host --resume {shlex.quote(str(Path(folder, earlier.name)))}"
                output.note(f"note: this is a new table. To go on with the last one instead: {again}")
            kept = stack.enter_context(contextlib.closing(found or KeptTable.new(place, game.name, blank)))
        server = stack.enter_context(contextlib.closing(PlaytestServer(kept, reach, port)))
        table = None if seats is None else PlaytestTable(game, kept.blank, seats, kept.saved)
        _announce(server, game, as_json=as_json)
        table = table or PlaytestTable(game, kept.blank, seating.with_people(game), kept.saved)
        if sys.stdout.isatty() and not no_browser and not as_json:
            threading.Thread(target=webbrowser.open, args=[server.host_link], daemon=True).start()
        server.run(table, pace, lambda trouble: output.note(f"warning: {trouble}"))


def _refuse_set_up(spec: GameSpec | None) -> None:
    source = click.get_current_context().get_parameter_source
    given = [f"--{name.replace('_', '-')}" for name in _SET_UP if source(name) is not ParameterSource.DEFAULT]
    if spec is not None or given:
        raise click.UsageError(
            f"a table keeps its set-up, so leave {[*given, 'GAME'][0]} out when you --resume"
        )


def _announce(server: PlaytestServer, game: Game, *, as_json: bool) -> None:
    kept, saved = server.kept, server.kept.saved
    links = {each.player: each.link for each in server.invitations}
    record = kept.record_path(saved["number"] if saved else 1)
    if as_json:
        seats = [links.get(player) for player in range(1, game.players + 1)]
        document = {"seats": seats, "onlookers": links[None], "host": server.host_link}
        # On one line, since a script cannot wait for the end of the output.
        output.say(json.dumps({**document, "record": str(record), "resumed": saved is not None}))
    else:
        if output.coloured(sys.stdout) and not server.reach.local:
            _draw_codes(server.invitations)
        output.say(f"A playtest of {game.title}. Give each person their own link, and nobody else's.")
        for player, bot in enumerate(kept.blank.bots, 1):
            output.say(f"  {f'Player {player}':<10} {links.get(player, f'the bot {bot}')}")
        output.say(f"  {'Onlookers':<10} {links[None]}")
        output.say(f"Your own page has the links and their QR codes: {server.host_link}")
    if saved is not None:
        output.note("This goes on from where it stopped. --new starts another table.")
    if server.moved_from is not None:
        output.note(
            f"warning: this table's links led to {server.moved_from} before. Hand out the new ones, or start "
            "again with the same --port, --listen and --url."
        )
    if server.reach.local:
        output.note(
            f"Only this machine can open the links. For phones on your network: --listen {EVERYWHERE}"
        )
    output.note(f"The game is recorded in {record}. Ctrl-C stops the server, and loses nothing.")


def _draw_codes(invitations: Sequence[Invitation]) -> None:
    """Black on white whatever the terminal's own colours, with two rows of a code to a line."""
    blocks = []
    for each in invitations:
        rows = each.code(border=3)
        pairs = zip(rows[::2], [*rows[1::2], [False] * len(rows)], strict=False)
        lines = ["".join(" ▄▀█"[2 * a + b] for a, b in zip(*pair, strict=True)) for pair in pairs]
        blocks.append([each.label.center(len(rows)), *lines])
    abreast = max(1, shutil.get_terminal_size().columns // len(blocks[0][0]))
    for first in range(0, len(blocks), abreast):
        for parts in zip(*blocks[first : first + abreast], strict=True):
            output.say("".join(parts), fg=16, bg=231)
