"""ruledsl test"""

from __future__ import annotations

import click

from ruledsl.cli import narration, options, output
from ruledsl.cli.options import GameSpec
from ruledsl.testing.scenarios import run_scenarios


@click.command()
@options.game_options
def command(spec: GameSpec) -> None:
    """Run the scenarios of GAME."""
    results = run_scenarios(spec.load())
    for result in results:
        output.say(f"{result.status}: {result.name} {result.reason}")
        if result.failure is not None:
            narration.tell(result.events)
            output.say(str(result.failure))
    output.stop(output.RULES_FAILED if any(result.failure for result in results) else 0)
