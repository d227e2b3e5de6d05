"""What a study shows, in sentences. A claim is made only if the whole of its interval bears it out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from attrs import frozen

from ruledsl.diagnostics import listed
from ruledsl.lab import estimates
from ruledsl.lab.comparison import NO_DIFFERENCE, Difference
from ruledsl.lab.goals import FAIR
from ruledsl.lab.measures import side_name
from ruledsl.lab.report import examples
from ruledsl.lab.report.choices import Choice
from ruledsl.lab.report.examples import Example
from ruledsl.lab.report.sizing import percentile
from ruledsl.lab.report.study import CIRCLING, Report, Study, circling
from ruledsl.lab.report.tracing import Trace
from ruledsl.lab.wording import counted, figure
from ruledsl.play.tally import Tally

Tone = Literal["problem", "notable", "sound"]
HEADINGS: dict[Tone, str] = {"problem": "Problems", "notable": "Worth knowing", "sound": "Looks sound"}

MANY_DRAWS = 0.1
LATE_SWINGS = 0.3
"""The swings come late if the last fifth holds more than this share, or the whole first half less."""
DEAD_ENDING = 0.15
RUNAWAY = 0.15
RARE = 0.05
"""Of games: a rule that fires in fewer, or a solo game that is won or lost in fewer."""
BIG_SHIFT = 0.02
_NAMED = 4


class Case(NamedTuple):
    """A finding, as it holds for one rule set."""

    tone: Tone
    headline: str
    evidence: str
    example: Example


@frozen(eq=False)
class Finding:
    topic: str
    tone: Tone
    headline: str
    cases: dict[str, Case]
    """By the name of the rule set."""

    def as_json(self) -> dict[str, Any]:
        evidence = {name: case.evidence for name, case in self.cases.items()}
        return {"topic": self.topic, "tone": self.tone, "headline": self.headline, "evidence": evidence}


def findings(report: Report) -> list[Finding]:
    """Problems first. What holds for several rule sets is said once."""
    topics: dict[str, Callable[[Study], Iterator[Case]]] = {
        "failure": _failure,
        "stalls": _stalls,
        "loops": _loops,
        "variants": lambda study: _changes(report, study),
        "seats": _seats,
        "results": _results,
        "swings": _swings,
        "lead": _lead,
        "length": _length,
        "skill": _skill,
        "habits": _habits,
        "worth": _worth,
        "rules": _rules,
    }
    found: dict[tuple[Tone, str], Finding] = {}
    for topic, look in topics.items():
        for study in report.studies:
            for case in look(study):
                fresh = Finding(topic, case.tone, case.headline, {})
                found.setdefault((case.tone, case.headline), fresh).cases[study.name] = case
    return sorted(found.values(), key=lambda each: list(HEADINGS).index(each.tone))


def _failure(study: Study) -> Iterator[Case]:
    if failed := study.proof.failure:
        evidence = f"No bot met it, but a search of every position did: {str(failed).splitlines()[0]}"
        yield Case("problem", "The rules can fail.", evidence, examples.failure(study, failed.match))


def _stalls(study: Study) -> Iterator[Case]:
    proof, stalls = study.proof, study.proof.stalls
    if proof.positions is None:
        return
    searched = f"This is exact, from all {counted(proof.positions, 'position')}."
    if proof.deadlocks:
        stuck = figure(study.random_figures["unfinished_rate"].estimate, "share")
        yield Case(
            "problem",
            "The game can get stuck, so that nothing can end it.",
            f"{searched} Of {study.random_sample}, {stuck} never finished.",
            examples.loop(study, proof.deadlocks[0]),
        )
    # Every deadlock is a stall as well, and is told once.
    dead = {each.rules for each in proof.deadlocks}
    if stalls and (stories := [each for each in stalls.stories if each.rules not in dead]):
        some = "all" if stalls.count == stalls.positions else f"{stalls.count:,} of the"
        where = f"{some} {counted(stalls.positions, 'position')}{', the opening too' * bool(stalls.opening)}"
        yield Case(
            "problem",
            "One player can keep the game from ever ending, whatever else happens.",
            f"It can be done from {where}. This is exact, and rests on no bot. {stories[0].remark}".strip(),
            examples.loop(study, stories[0]),
        )
    elif not proof.deadlocks and not (stalls and stalls.count):
        headline = (
            "No player can force the game to go on for ever." if stalls else "The game cannot get stuck."
        )
        together = " Players may still keep it going between them." * bool(study.tally.unfinished)
        yield Case("sound", headline, searched + together, examples.game(study, _longest(study)))


def _loops(study: Study) -> Iterator[Case]:
    unit, cut = study.program.unit, study.plan.max_turns
    unfinished = [each for each in study.traces if each.winners is None]
    worst = max(unfinished or study.traces, key=lambda each: each.repeats)
    more = estimates.rate_difference(circling(study.random_traces), circling(study.traces))
    circles = (
        f"{_of(study, 'circling_rate')} came to one position {CIRCLING} times or more, against "
        f"{figure(study.random_figures['circling_rate'].estimate, 'share')} of "
        f"{counted(len(study.random_traces), 'random game')}."
    )
    ended = f"{_of(study, 'unfinished_rate')} were still going after {counted(cut, unit)}"
    if study.proof.deadlocks and more.low <= 0:
        return
    if worst.repeats >= CIRCLING and (more.low > 0 or (unfinished and _stuck(study, worst))):
        also = f" {ended[0].upper()}{ended[1:]}." if unfinished else " All of them did finish."
        yield Case(
            "problem" if unfinished or more.low > 0.25 else "notable",
            "Games go round in circles, or stand still.",
            f"Of {study.sample}, {circles}{also} "
            f"In the game below, one position came {worst.repeats:,} times.",
            examples.circle(study, worst),
        )
    elif unfinished:
        yield Case(
            "problem" if estimates.rate(len(unfinished), len(study.traces)).low > RARE else "notable",
            "Some games were cut off unfinished." if study.tally.finished else "No game finished.",
            f"Of {study.sample}, {ended}. They were not stuck at one position, so they may only be long: "
            "--max-turns lets them go on.",
            examples.game(study, worst),
        )
    elif study.proof.positions is None:
        yield Case(
            "sound",
            "The bots found no loop.",
            f"All {study.sample} finished, and {circles} The game is too large to search in full.",
            examples.game(study, _longest(study)),
        )


def _stuck(study: Study, trace: Trace) -> bool:
    """Any long game on a small board repeats itself. This is more than random play's finished games do."""
    usual = max((each.repeats for each in study.random_traces if each.winners is not None), default=0)
    return trace.repeats > 2 * usual


def _changes(report: Report, study: Study) -> Iterator[Case]:
    first = report.studies[0]
    if study is first:
        return
    good, blind = (
        [each for each in found if each.b == study.name and each.estimate.clear]
        for found in (report.differences, report.random_differences)
    )
    length = next((each for each in blind if each.measure.name == "length"), None)
    at_random = f" With random bots, the length differs by {length.text}." if length else ""
    example = examples.game(study, _typical(study))
    if not good:
        others = f" With random bots: {_differences(blind)}." if blind else " Nor does any with random bots."
        evidence = f"In {study.sample}, no figure differs by more than luck would explain.{others}"
        yield Case("notable", f"There is {NO_DIFFERENCE} from {first.name}.", evidence, example)
        return
    effects = [effect for each in good if (effect := _effect(each))]
    changed = f"changes {listed([each.measure.label for each in good[:_NAMED]], 'and')}"
    evidence = f"Against {first.name}, in {study.sample}: {_differences(good)}.{at_random}"
    yield Case("notable", f"The variant {listed(effects, 'and') or changed}.", evidence, example)


def _effect(difference: Difference) -> str:
    name, up = difference.measure.name, difference.estimate.value > 0
    if name.startswith("win_rate_"):
        return f"helps player {name.removeprefix('win_rate_')}" if up else ""
    return {
        "length": f"makes games {'longer' if up else 'shorter'}",
        "draw_rate": f"leaves {'more' if up else 'fewer'} games without a winner",
        "unfinished_rate": f"leaves {'more' if up else 'fewer'} games unfinished",
    }.get(name, "")


def _differences(found: Sequence[Difference]) -> str:
    told = [f"{each.measure.label[:1].lower()}{each.measure.label[1:]} {each.text}" for each in found]
    return _some(told, "; ")


def _seats(study: Study) -> Iterator[Case]:
    if len(study.sides) == 1 or not any(study.tally.outcomes):
        return
    (side, edge), (random_side, random_edge) = (
        _favoured(study, each) for each in (study.tally, study.random.tally)
    )

    def rates(tally: Tally, side: int) -> str:
        wins = estimates.rate(sum(n for winners, n in tally.outcomes.items() if winners & side), tally.games)
        even = sum(n * sum(bool(w & each) for each in study.sides) for w, n in tally.outcomes.items())
        share = even / len(study.sides) / tally.games
        return f"{side_name(side)} won {figure(wins, 'share')}, where an even share is {share:.0%}"

    if edge.low > 0:
        tone: Tone = "problem" if edge.low > FAIR else "notable"
        headline = f"{side_name(side).capitalize()} has an advantage."
        if len({bot.name for bot in study.plan.bots}) > 1:
            tone, headline = "notable", f"{side_name(side).capitalize()} wins most, by seat or by bot."
    elif random_edge.low > 0:
        tone, side = "notable", random_side
        slight = "a slight" if random_edge.high < 1.5 * FAIR else "an"
        headline = f"{side_name(side).capitalize()} has {slight} advantage in random play."
    else:
        tone, headline = "sound", "No seat has a clear advantage."
    evidence = f"In {study.sample}, {rates(study.tally, side)}. In {study.random_sample}, "
    won = next((each for each in study.traces if (each.winners or 0) & side), study.traces[0])
    yield Case(tone, headline, f"{evidence}{rates(study.random.tally, side)}.", examples.game(study, won))


def _favoured(study: Study, tally: Tally) -> tuple[int, estimates.Estimate]:
    edges = estimates.advantages(tally.outcomes, tally.games, study.sides)
    return max(zip(study.sides, edges, strict=True), key=lambda pair: pair[1].value)


def _results(study: Study) -> Iterator[Case]:
    tally, random = study.tally, study.random_figures
    if len(study.sides) == 1:
        wins = estimates.rate(tally.wins(0), tally.games)
        headline = "The game can be won, and can be lost."
        if wins.low > 1 - 2 * RARE or not tally.draws:
            headline = "The game is hardly ever lost."
        if wins.high < 2 * RARE or not tally.wins(0):
            headline = "The game is hardly ever won."
        evidence = (
            f"Of {study.sample}, {figure(wins, 'share')} were won. "
            f"Of {study.random_sample}, {figure(random['win_rate_1'].estimate, 'share')} were."
        )
        won = next((each for each in study.traces if each.winners), study.traces[0])
        yield Case(
            "notable" if "hardly" in headline else "sound", headline, evidence, examples.game(study, won)
        )
    elif (draws := estimates.rate(tally.draws, tally.games)).low > MANY_DRAWS:
        most = draws.low > 0.5
        yield Case(
            "problem" if most else "notable",
            f"{'Most' if most else 'Many'} games end with no winner.",
            f"Of {study.sample}, {figure(draws, 'share')} did. "
            f"Of {study.random_sample}, {figure(random['draw_rate'].estimate, 'share')} did.",
            examples.game(study, next(each for each in study.traces if each.winners == 0)),
        )


def _swings(study: Study) -> Iterator[Case]:
    if (swings := study.swings) is None:
        return
    tone: Tone = "notable"
    if swings.late.low > 0.5:
        tone, headline = "problem", "The swings come late: the last fifth of a game outweighs all the rest."
    elif swings.late.low > LATE_SWINGS or swings.early.high < LATE_SWINGS:
        headline = "The swings come late."
    elif swings.late.high < DEAD_ENDING:
        tone, headline = "problem", "The ending is a formality: the swings are over before it."
    else:
        tone, headline = "sound", "There is no clear sign that the swings come too early or too late."
    evidence = (
        f"In {study.sample}, the last fifth held {figure(swings.late, 'share')} of the swings in the chance "
        f"of winning, and the whole first half {figure(swings.early, 'share')}. "
        f"The game below had its biggest in {study.program.unit} {swings.turn:,}."
    )
    yield Case(tone, headline, evidence, examples.at(study, swings.example, swings.turn))


def _lead(study: Study) -> Iterator[Case]:
    course = study.course
    if course is None or (comebacks := course.comebacks) is None or course.settled is None:
        return
    by_luck = 1 - 1 / max(2, len(study.sides))
    leader = "the halfway leader lost" if len(study.sides) > 1 else "the outlook at halfway was overturned in"
    tone: Tone = "notable"
    if comebacks.high < RUNAWAY:
        tone, headline = "problem", "The result is settled early: comebacks are rare."
    elif comebacks.low > by_luck and len(study.sides) > 1:
        headline = "The leader at halfway usually loses."
    elif comebacks.low > 0.7 * by_luck:
        headline = "A lead at halfway counts for little."
    elif comebacks.low > RUNAWAY:
        tone, headline = "sound", "Comebacks happen."
    else:
        tone, headline = "sound", "There is no clear sign that the result is settled too early."
    evidence = (
        f"In {study.sample}, {leader} {figure(comebacks, 'share')}. The lead changed "
        f"{figure(course.lead_changes, 'number', 'times')} a game, and was settled for good after "
        f"{figure(course.settled, 'share')} of it."
    )
    story = next((each for each in course.stories if each.comeback is (tone != "problem")), course.stories[0])
    turn = max(1, round((story.settled or 0) * story.trace.turns))
    yield Case(tone, headline, evidence, examples.at(study, story.trace, turn))


def _length(study: Study) -> Iterator[Case]:
    good, blind = study.figures["length"].estimate, study.random_figures["length"].estimate
    if good is None:
        return
    units = f"{study.program.unit}s"
    short, long = (percentile(study.tally, share) for share in (0.1, 0.9))
    spread = f", and four in five took {short:,} to {long:,}" if short < long else ""
    evidence = (
        f"Of {study.sample}, those that finished took {figure(good, 'number', units)} on average{spread}."
    )
    tone: Tone = "notable"
    if blind and good.high < 0.8 * blind.low:
        headline = "Good play is much quicker than random play."
    elif blind and good.low > 1.2 * blind.high:
        headline = "Good play takes much longer than random play."
    else:
        tone, headline = "sound", f"A game lasts about {counted(round(good.value), study.program.unit)}."
    evidence += f" Random bots took {figure(blind, 'number')}." if blind else " No random game finished."
    yield Case(tone, headline, evidence, examples.game(study, _typical(study)))


def _skill(study: Study) -> Iterator[Case]:
    if not any(each.decisions for each in study.traces):
        evidence = f"In {study.sample}, no player ever had two options."
        yield Case(
            "notable",
            "There is nothing to decide: it is all luck.",
            evidence,
            examples.game(study, study.traces[0]),
        )
    if not study.contests:
        return
    first, last = study.contests[0], study.contests[-1]
    tone: Tone = "sound"
    if first.edge.low <= 0:
        tone, headline = "notable", "Skill makes no clear difference."
    elif last is not first and last.edge.low > 0:
        headline = "Skill matters, and deeper thought keeps paying."
    else:
        headline = "Skill matters."
    told = [
        f"In {counted(each.games, 'game')} against {each.weak}, {each.strong} won "
        f"{figure(each.wins, 'share')} and "
        f"{'each rival' if len(study.sides) > 2 else each.weak} {100 * each.weak_wins:.3g}%."
        if len(study.sides) > 1
        else f"In {counted(each.games, 'game')}, {each.weak} bots won {100 * each.weak_wins:.3g}%, and "
        f"{each.strong} bots differ from that by {figure(each.edge, 'points')}."
        for each in study.contests
    ]
    yield Case(tone, headline, " ".join(told), examples.game(study, first.example, plan=first.plan))


def _habits(study: Study) -> Iterator[Case]:
    for habit in ("always", "never"):
        found = sorted((each for each in study.choices if each.habit == habit), key=lambda each: -each.games)
        if found:
            told = [f"{_named(each)} {figure(each.taken, 'share')}" for each in found]
            key = found[0].key
            uses = [(each, each.uses[key]) for each in study.traces if key in each.uses]
            trace, use = next(
                (pair for pair in uses if pair[1].taken == pair[1].offered * (habit == "always")), uses[0]
            )
            yield Case(
                "notable",
                f"Good play almost {habit} takes some options.",
                f"In {study.sample}, of the times that each was offered: {_some(told, '; ')}.",
                examples.at(study, trace, use.turn),
            )


def _worth(study: Study) -> Iterator[Case]:
    for noun, kinds in (("cards", ("card", "turned")), ("options", ("option",))):
        shifts = [(each, each.shift) for each in study.choices if each.key.kind in kinds and each.shift]
        ranked = sorted(shifts, key=lambda pair: -pair[1].value)
        ends = [("the best is", *pair) for pair in ranked[:1] if pair[1].low > BIG_SHIFT]
        ends += [("the worst is", *pair) for pair in ranked[-1:] if pair[1].high < -BIG_SHIFT]
        if ends:
            told = [f"{end} {_named(each)}, at {figure(shift, 'points')}" for end, each, shift in ends]
            keys = [each.key for _, each, _ in ends]
            seen = ((t, p.turn) for key in keys for t in study.traces for p in t.probes if p.key == key)
            trace, turn = next((pair for pair in seen if pair[1] is not None), (study.traces[0], None))
            yield Case(
                "notable",
                f"Some {noun} clearly shift the chance of winning.",
                f"Against the others that were possible at the same moment in {study.sample}, "
                f"{listed(told, 'and')}.",
                examples.at(study, trace, turn or 0),
            )


def _rules(study: Study) -> Iterator[Case]:
    rare = [each for each in study.firings if each.in_games.high < RARE or not each.per_game.value]
    if rare:
        told = [
            f"{each.name} came into {figure(each.in_games, 'share')}, and "
            + (
                f"fired {each.at_random:.2g} times in each random game"
                if each.at_random
                else "into no random game"
            )
            for each in rare
        ]
        shown = next((each for each in rare if each.example), None)
        if shown is None or shown.example is None:
            example = examples.game(study, _typical(study))
        else:
            example = examples.firing(study, shown.example, shown.name)
        yield Case(
            "notable",
            "Some rules hardly come into play.",
            f"Of {study.sample}, {_some(told, '; ')}.",
            example,
        )


def _named(choice: Choice) -> str:
    return f"“{choice.key.name}” ({choice.key.place})"


def _of(study: Study, name: str) -> str:
    return figure(*study.figures[name][1:])


def _some(told: Sequence[str], between: str) -> str:
    rest = len(told) - _NAMED
    return between.join([*told[:_NAMED], f"and {rest} more in the tables"] if rest > 1 else told)


def _longest(study: Study) -> Trace:
    return max(study.traces, key=lambda each: (each.winners is not None, each.turns))


def _typical(study: Study) -> Trace:
    """Of the median length."""
    ordered = sorted(study.traces, key=lambda each: (each.winners is None, each.turns))
    return ordered[study.tally.finished // 2]
