"""The `ruledsl` command: finds a subcommand, and turns what goes wrong into a message and an exit code."""

from __future__ import annotations

import atexit
import contextlib
import gc
import importlib
import os
import sys
import threading
from collections.abc import Sequence
from typing import NoReturn

import click

from ruledsl.cli.terminal import output, streams
from ruledsl.diagnostics import RuledslError, suggest

COMMANDS = {
    "games": "List the bundled games, their variants and parameters.",
    "new": "Start a game, or a variant of one.",
    "check": "Report every mistake in the rules.",
    "format": "Tidy the indentation and spacing of rule files.",
    "rules": "Print the rules with their variants merged in.",
    "run": "Have bots play one game, narrated.",
    "play": "Play in the terminal, against people or bots.",
    "replay": "Play a record again.",
    "simulate": "Play many games, and give their statistics.",
    "train": "Have a bot learn a game by playing itself, and save it.",
    "test": "Search for play that breaks the rules, and run the scenarios.",
    "diff": "Find the shortest play in which a variant differs.",
    "compare": "Put variants side by side.",
    "sweep": "Compare the values of a parameter.",
    "tournament": "Rate bots, by playing all against all.",
    "solve": "Work out exact figures, for random play or best play.",
    "report": "Write the designer's report.",
    "print": "Make a paper prototype, with its rulebook.",
    "serve": "Open the sandbox in a browser.",
    "lsp": "Serve your own editor with errors, completion and more.",
    "host": "Host a playtest, with a link for each seat.",
}
"""Each is `command` in the module of its name. The summaries are here so that help imports none of them."""

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_GRACE_SECONDS = 0.3


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:
                return None
            hint = suggest(cmd_name, COMMANDS) or f"To see a game played, try: ruledsl run {cmd_name}"
            ctx.fail(f"there is no command '{cmd_name}'. {hint}")
        command: click.Command = importlib.import_module(f"ruledsl.cli.commands.{cmd_name}").command
        command.name = cmd_name
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ruledsl", message="ruledsl %(version)s")
def cli() -> None:
    """Write a tabletop game as its rulebook states it. Then play it, test it and measure it.

    Start with 'ruledsl games', or with 'ruledsl new my_game'.
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    if arguments is None:
        # Start-up makes many objects and no garbage, and what is left at the end need not be searched.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        # Work is shared among the cores already, and OpenBLAS's own threads would spin against it.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        atexit.register(gc.freeze)
    streams.prepare()
    try:
        code = _run(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except OSError as error:
        # Without this, Python complains once more as it flushes on its way out.
        with contextlib.suppress(OSError, ValueError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(output.BROKEN_PIPE)
        output.note(f"error: {error.strerror or error}" + (f": {error.filename}" if error.filename else ""))
        code = output.CANNOT_START
    except Exception as error:
        # Python's own exit code, 1, would tell a script that the rules had failed.
        sys.excepthook(type(error), error, error.__traceback__)
        output.note("This is a fault in ruledsl, not in your rules. Please report it, with the lines above.")
        code = output.OWN_FAULT
    if code == output.INTERRUPTED and arguments is None:
        _abandon_workers()
    sys.exit(code)


def _abandon_workers() -> None:
    """After Ctrl-C, exits at once if a worker thread is still busy. Python would otherwise wait for it."""
    busy = [thread for thread in threading.enumerate() if thread.name.startswith("ruledsl-")]
    for thread in busy:
        thread.join(_GRACE_SECONDS / len(busy))
    if any(thread.is_alive() for thread in busy):
        sys.stderr.flush()
        os._exit(output.INTERRUPTED)


def _run(arguments: list[str]) -> int:
    """Not `cli.main`, which would give Ctrl-C and a closed pipe the exit code of rules that failed."""
    try:
        with cli.make_context("ruledsl", arguments[:]) as context:
            cli.invoke(context)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        output.say(error.format_message())
    except click.ClickException as error:
        output.report(RuledslError(error.format_message()), as_json="--json" in arguments)
        if isinstance(error, click.UsageError) and error.ctx is not None:
            output.note(f"Try '{error.ctx.command_path} --help'.")
        return output.CANNOT_START
    except RuledslError as error:
        output.report(error, as_json="--json" in arguments)
        return output.CANNOT_START
    except MemoryError:
        output.report(RuledslError("there is not enough memory for this"), as_json="--json" in arguments)
        return output.CANNOT_START
    except (KeyboardInterrupt, click.Abort):
        output.note("\nInterrupted.")
        return output.INTERRUPTED
    return 0
