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
@options.json_option
def command(spec: GameSpec, bots: str, seed: int, max_turns: int, record: str | None, as_json: bool) -> None:
    """Have bots play one game of GAME, narrated with every secret shown."""
    game = spec.seating(bots).load()
    session = Session(Match(game, max_turns=max_turns), Seating(bots).bots(game), seed)
    try:
        if as_json:
            session.play()
        else:
            _narrate(session)
    finally:
        if record is not None:
            Record.of_session(session).write(record)
    if as_json:
        output.emit_json(narration.match_json(session.match, seed))
    output.stop(narration.conclude(session.match, as_json=as_json, bots=session.names))


def _narrate(session: Session) -> None:
    narration.heading(session.match.game, session.names, session.seed)
    told, going = 0, True
    while going:
        going = session.step()
        events = session.match.events(since=told)
        narration.tell(events)
        told += len(events)
