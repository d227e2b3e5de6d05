"""Words a job's result for the page, and keeps the stories that go with it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import Span
from ruledsl.machine.interpreter import Failure
from ruledsl.play.match import Match
from ruledsl.play.view import Event
from ruledsl.web.errors import Json
from ruledsl.web.jobs.tasks import Files, Outcome, Story
from ruledsl.web.spans import span_json

_EVENTS_LISTED = 60
"""How many of a story's last lines are listed. Opening it on the board shows them all."""


class Findings:
    def __init__(self, files: Files) -> None:
        self.files = files
        self._found: list[Json] = []
        self._stories: list[Story] = []

    def add(
        self,
        title: str,
        text: Iterable[str],
        span: Span | None = None,
        events: Sequence[Event] = (),
        story: Story | None = None,
    ) -> None:
        told = [{**event.as_json(), "file": self.files.get(event.file)} for event in events[-_EVENTS_LISTED:]]
        self._found.append(
            {
                "title": title,
                "text": list(text),
                "place": span and span_json(span, self.files),
                "events": told,
                "untold": len(events) - len(told),
                "story": len(self._stories) if story else None,
            }
        )
        self._stories += [story] if story else []

    def add_failed_play(self, title: str, match: Match) -> None:
        failure = match.failure
        assert failure is not None
        text = explained(failure)
        self.add(title, text, failure.site.span, match.events(), story_of(match, f"{title}. {text[0]}"))

    def outcome(
        self, good: bool | None, verdict: str, notes: Iterable[str] = (), table: Json | None = None
    ) -> Outcome:
        result = {"good": good, "verdict": verdict, "table": table, "findings": self._found}
        return Outcome({**result, "notes": list(notes)}, tuple(self._stories))


def story_of(match: Match, caption: str, *, turns: int = 1) -> Story:
    """The story opens at the start of its last `turns` turns."""
    before = sum(step.turns <= match.turns - turns for step in match.steps)
    settings = Settings(match.game.players, match.game.settings.parameters)
    return Story(match.game.sources, settings, match.history, before, caption)


def explained(failure: Failure) -> list[str]:
    values = "; ".join(f"{name} is {value}" for name, value in failure.values)
    return [sentence(failure.message), *filter(None, (values and f"Here {values}.", failure.advice))]


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."
