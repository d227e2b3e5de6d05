"""ruledsl serve"""

from __future__ import annotations

import contextlib
import sys
import threading
import webbrowser
from pathlib import Path

import click

from ruledsl.bots import learned_bot, registry
from ruledsl.cli import options
from ruledsl.cli.options import GameSpec
from ruledsl.cli.terminal import output
from ruledsl.diagnostics import RuledslError, RulesError
from ruledsl.play.session import HUMAN
from ruledsl.project import bundled_games
from ruledsl.project.game import build
from ruledsl.project.loading import Found
from ruledsl.web.editor.rulebook import base_and_variants
from ruledsl.web.jobs.learning import bot_files_in
from ruledsl.web.server.listener import USUAL_PORT, Server
from ruledsl.web.server.workspace import Workspace


@click.command()
@options.optional_game_options
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"Default: {USUAL_PORT}, or any free port if that is taken. 0 is any free port.",
)
@click.option("--no-browser", is_flag=True, help="Print the link, and do not open it.")
@click.option(
    "--bots",
    metavar="A,B,...",
    help=f"'{HUMAN}' or a bot, such as 'learned', for each seat, or one for all. Default: as last time.",
)
@options.optional_seed_option
def command(
    spec: GameSpec | None, port: int | None, no_browser: bool, bots: str | None, seed: int | None
) -> None:
    """Edit, play and measure games in a browser. It serves the current folder, to this machine only."""
    found = None if spec is None else _found(spec)
    with contextlib.closing(Workspace(_folder(found), seed)) as workspace:
        if spec is not None and found is not None:
            _open(workspace, spec, found)
        if bots is not None:
            names, table = [name.strip() for name in bots.split(",")], workspace.host.require()
            learned = [name for name in names if learned_bot.is_named(table.match.game, name)]
            with bot_files_in(workspace.editor.folder.root, learned):
                registry.check_names(table.match.game, learned)
            table.seat(names * table.match.game.players if len(names) == 1 else names)
            workspace.advance()
        server = Server(workspace, port)
        output.say(f"The sandbox for {workspace.editor.folder.root} is at {server.link}")
        sys.stdout.flush()
        output.note(
            workspace.store.trouble or "Ctrl-C stops it. Unsaved text and the game in progress are kept."
        )
        if sys.stdout.isatty() and not no_browser:
            threading.Thread(target=webbrowser.open, args=[server.link], daemon=True).start()
        server.run()


def _found(spec: GameSpec) -> Found:
    found = spec.find()
    # Mistakes in the rules are shown in the editor. A bad --set is still an error here.
    with contextlib.suppress(RulesError):
        build(found, spec.settings)
    return found


def _folder(found: Found | None) -> Path:
    """The current folder, unless the rules are outside it: then theirs."""
    try:
        here = Path.cwd().resolve()
    except OSError:
        raise RuledslError("the current folder no longer exists") from None
    own = [
        path
        for path in (found.paths.values() if found else ())
        if not path.is_relative_to(bundled_games.folder())
    ]
    for folder in (here, *(path.parent for path in own)):
        if all(path.is_relative_to(folder) for path in own):
            return folder
    raise RuledslError("these files are in several folders. Run this in a folder that holds them all.")


def _open(workspace: Workspace, spec: GameSpec, found: Found) -> None:
    """Given only a game's name, it restores that game's variants, parameters and play."""
    game, others = base_and_variants(found.sources)
    variants = [workspace.editor.folder.id(found.paths[name]) for name in others]
    workspace.open(workspace.editor.folder.id(found.paths[game]))
    if variants or spec.parameters or spec.players is not None:
        workspace.keep_settings()
        workspace.select(variants, spec.parameters, spec.players)
