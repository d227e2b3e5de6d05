"""ruledsl check"""

from __future__ import annotations

import sys

import click

from ruledsl.cli import options
from ruledsl.cli.options import GameSpec
from ruledsl.cli.terminal import output
from ruledsl.cli.watch import run_or_watch
from ruledsl.diagnostics import counted
from ruledsl.project.game import diagnose


@click.command()
@options.game_options
@options.watch_option
@options.json_option
def command(spec: GameSpec, watch: bool, as_json: bool) -> None:
    """Report every error and warning in GAME, without playing it."""
    run_or_watch(spec, lambda: _check(spec, as_json), watch=watch, as_json=as_json)


def _check(spec: GameSpec, as_json: bool) -> int:
    found = spec.find()
    diagnostics = diagnose(found, spec.settings)
    errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
    if as_json:
        output.emit_json({"ok": not errors, "diagnostics": list(map(output.diagnostic_json, diagnostics))})
    else:
        for diagnostic in diagnostics:
            output.show_diagnostic(diagnostic, sys.stdout)
        counts = ((errors, "error"), (len(diagnostics) - errors, "warning"))
        summary = " and ".join(counted(*count) for count in counts if count[0]) or "no mistakes found"
        output.say(f"{' + '.join(found.sources.stack)}: {summary}.", fg="red" if errors else "green")
    return output.CANNOT_START if errors else 0
