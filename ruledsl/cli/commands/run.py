"""ruledsl run"""

from __future__ import annotations

import click

from ruledsl.cli import options
from ruledsl.cli.options import GameSpec
from ruledsl.cli.seating import Seating
from ruledsl.cli.terminal import narration, output
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.play.session import Session


@click.command()
@options.game_options
@options.bots_option
@options.seed_option
@options.max_turns_option
@options.record_option
@options.detail_option
@options.json_option
def command(
    spec: GameSpec, bots: str, seed: int, max_turns: int, record: str | None, detail: bool, as_json: bool
) -> None:
    """Have bots play one game of GAME, narrated with every secret shown."""
    game = spec.seating(bots).load()
    session = Session(Match(game, max_turns=max_turns), Seating(bots).bots(game), seed)
    try:
        if as_json:
            session.play()
        else:
            _narrate(session, detail=detail)
    finally:
        if record is not None:
            Record.of_session(session).write(record)
    if as_json:
        output.emit_json(narration.match_json(session.match, seed))
    output.stop(narration.conclude(session.match, as_json=as_json, bots=session.names))


def _narrate(session: Session, *, detail: bool) -> None:
    narration.heading(session.match.game, session.names, session.seed)
    match, told, turns = session.match, 0, 0
    try:
        while session.step():
            if match.turns > turns:
                # The heading of the new turn goes with the last, which shows that nothing more came of it.
                events, turns = match.events(since=told), match.turns
                whole = max((at for at, each in enumerate(events, 1) if each.kind == "turn"), default=0)
                narration.retell(match, events[:whole], detail=detail)
                told += whole
    finally:
        narration.retell(match, match.events(since=told), detail=detail or match.failure is not None)
