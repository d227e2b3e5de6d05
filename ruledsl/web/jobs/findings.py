"""Words a job's result for the page, and keeps the stories and remedies that go with it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal

from attrs import evolve

from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import Span
from ruledsl.machine.interpreter import Failure
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.play.view import Event
from ruledsl.web.errors import Json
from ruledsl.web.jobs.tasks import Mend, Outcome, RuleSet, Story
from ruledsl.web.spans import span_json

Tone = Literal["problem", "notable", "sound"]

_EVENTS_LISTED = 60
"""How many of a story's last lines are listed. Opening it on the board shows them all."""


class Findings:
    """What is added may point to lines of `rule_sets`, which agree on each file that they share."""

    def __init__(self, *rule_sets: RuleSet) -> None:
        self._files = {name: file for each in rule_sets for name, file in each.files.items()}
        self._texts = {
            each.files[name]: text for each in rule_sets for name, text in each.sources.texts.items()
        }
        self._found: list[Json] = []
        self._stories: list[Story] = []
        self._mends: list[Mend] = []

    def add(
        self,
        title: str,
        text: Iterable[str],
        span: Span | None = None,
        events: Sequence[Event] = (),
        story: Story | None = None,
        *,
        tone: Tone | None = None,
        links: Iterable[tuple[str, Span]] = (),
        mend: Mend | None = None,
        heading: str = "",
        folded: bool = False,
    ) -> None:
        """`heading` goes above the first of the findings that share it. `folded` shows only the title."""
        told = [
            {**event.as_json(), "file": self._files.get(event.file)} for event in events[-_EVENTS_LISTED:]
        ]
        self._found.append(
            {
                "title": title,
                "text": list(text),
                "tone": tone,
                "heading": heading,
                "folded": folded,
                "place": span and span_json(span, self._files),
                "links": [{"label": label, **span_json(at, self._files)} for label, at in links],
                "events": told,
                "untold": len(events) - len(told),
                "story": len(self._stories) if story else None,
                "can_be_scenario": bool(story and story.failing),
                "remedy": mend and {"number": len(self._mends), "changes": mend.changes},
            }
        )
        self._stories += [story] if story else []
        self._mends += [mend] if mend else []

    def add_failed_play(
        self, title: str, rules: RuleSet, match: Match, suspects: Iterable[tuple[str, Span]] = ()
    ) -> None:
        failure = match.failure
        assert failure is not None
        text = explained(failure)
        story = evolve(story_of(rules, match, f"{title}. {text[0]}"), failing=Record.of(match))
        cause = [(f"After this line of {failure.cause.rule}", failure.cause.span)] if failure.cause else []
        self.add(
            title, text, failure.site.span, match.events(), story, tone="problem", links=[*cause, *suspects]
        )

    def outcome(
        self,
        good: bool | None,
        verdict: str,
        notes: Iterable[str] = (),
        *,
        answers: Iterable[str] = (),
        table: Json | None = None,
        doubtful: bool = False,
        page: str | None = None,
    ) -> Outcome:
        """`answers` go straight under the verdict, and `notes` last. A `doubtful` pass is not shown green."""
        result = {
            "good": good,
            "doubtful": doubtful,
            "verdict": verdict,
            "answers": list(answers),
            "table": table,
            "findings": list(self._found),
            "notes": list(notes),
            "has_page": page is not None,
        }
        return Outcome(result, tuple(self._stories), texts=self._texts, mends=tuple(self._mends), page=page)


def story_of(rules: RuleSet, match: Match, caption: str, *, turns: int = 1) -> Story:
    """The story opens at the start of its last `turns` turns."""
    before = sum(step.turns <= match.turns - turns for step in match.steps)
    settings = Settings(match.game.players, match.game.settings.parameters)
    return Story(rules, settings, match.history, before, caption)


def explained(failure: Failure) -> list[str]:
    values = "; ".join(f"{name} is {value}" for name, value in failure.values)
    return [sentence(failure.message), *filter(None, (values and f"Here {values}.", failure.advice))]


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."
