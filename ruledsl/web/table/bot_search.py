"""A bot's search, run on a copy of the match so that the table stays responsive meanwhile."""

from __future__ import annotations

from ruledsl.bots import search_bot
from ruledsl.cancellation import CancelToken
from ruledsl.play.session import Session


class BotSearch:
    def __init__(self, session: Session) -> None:
        bot = session.bots[session.match.pause.seat]
        assert bot is not None
        self._match, self._bot, self._stream = session.match.copy(), bot, session.bot_stream()
        self._stop = CancelToken()

    def cancel(self) -> None:
        """Safe from any thread. `run` then soon returns, with a choice that must not be used."""
        self._stop.cancel()

    def run(self) -> int:
        with search_bot.stopped_by(self._stop):
            return self._bot.choose(self._match, self._stream)
