"""Why a game ended as it did."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from ruledsl.diagnostics import listed
from ruledsl.machine.interpreter import Told
from ruledsl.machine.program import Program
from ruledsl.machine.words import Blank, Ending, Measure
from ruledsl.play.view import Outcome, Score, View
from ruledsl.play.words import Words, for_players


def outcome(
    program: Program, view: View, whole: Callable[[], View], told: Sequence[Told], winners: tuple[int, ...]
) -> Outcome:
    """`whole` sees everything. It is asked only for a score, or a number that the ending compares, which the
    viewer cannot work out.
    """
    last = [(program.messages[each.message], each) for each in told[-program.players - 2 :]]
    endings = (program.words.endings.get(it.site.span) for it, _ in last if it.kind == "end")
    if (ending := next(endings, None)) is None:
        return Outcome("", ())

    def measured(measure: Measure[Blank]) -> Score:
        own = Words(program, view).measured(measure)
        return Words(program, whole()).measured(measure) if None in own.values else own

    ranking = tuple(map(measured, ending.ranking))
    stated = [
        for_players(program.sentence(each.message, each.values))
        for message, each in last
        if message.kind == "reason"
    ]
    why = [*stated, *_compared(ending, ranking, winners)] or _condition(ending, winners)
    scores = tuple(map(measured, program.words.scores)) if program.words.declares_scores else ranking[:1]
    return Outcome(" ".join(why), scores)


def _compared(ending: Ending[Blank], ranking: Sequence[Score], winners: tuple[int, ...]) -> list[str]:
    """Each comparison that was needed. Nothing, if the best did not win, as when some could not."""
    rivals, lines = list(range(len(ranking[0].values))) if ranking else [], list[str]()
    for measure, score in zip(ending.ranking, ranking, strict=True):
        known = {seat: value for seat in rivals if (value := score.values[seat]) is not None}
        if not known:
            return []
        order = sorted(known, key=known.__getitem__, reverse=not measure.lowest_wins)
        title = f"{'lowest' if measure.lowest_wins else 'highest'} {score.name}"
        figures = listed([f"player {seat + 1} has {known[seat]}" for seat in order], "and")
        lines.append(f"The {'tie' if lines else 'game'} goes to the {title}: {figures}.")
        rivals = [seat for seat in order if known[seat] == known[order[0]]]
        if {seat + 1 for seat in rivals} == set(winners):
            return lines
    return lines if not winners and len(rivals) > 1 else []


def _condition(ending: Ending[Blank], winners: tuple[int, ...]) -> list[str]:
    text = ending.condition.replace("_", " ")
    if ending.winner == "player" and len(winners) == 1:
        text = re.sub(
            r"(?<!\ba )(?<!other )(?<!every )(?<!no )(?<!the )\bplayer\b(?! \d)", f"player {winners[0]}", text
        )
    return [f"{text[:1].upper()}{text[1:]}."] if text else []
