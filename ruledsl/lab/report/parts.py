"""Findings about single options, cards and rules. Each headline names them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import evolve

from ruledsl.diagnostics import Span, listed
from ruledsl.lab.report import examples
from ruledsl.lab.report.cases import RARE, Case, few, some, typical
from ruledsl.lab.report.choices import FEWEST_GAMES, Choice
from ruledsl.lab.report.study import Study
from ruledsl.lab.report.tracing import Trace
from ruledsl.lab.wording import figure

BIG_SHIFT = 0.02


def habits(study: Study) -> Iterator[Case]:
    shown: Trace | None = None
    cards, games = _judged_cards(study), len(study.traces)
    for habit, verb in (("always", "taken"), ("never", "passed over")):
        found = [each for each in study.choices if each.habit == habit and each.key.name not in cards]
        found.sort(key=lambda each: -each.games)
        if not found:
            continue
        key, always = found[0].key, habit == "always"
        uses = [(each, each.uses[key]) for each in study.traces if key in each.uses]
        fitting = [(each, use) for each, use in uses if use.taken == use.offered * always]
        shown, use = next((pair for pair in fitting if pair[0] is not shown), (fitting or uses)[0])
        example = examples.at(study, shown, use.turn)
        if fitting:
            example = evolve(example, caption=f"“{key.name}” is {verb} in {example.caption}")
        # An option that seldom comes up may be meant as a windfall.
        dominant = always and 2 * found[0].games >= games and not _is_no_better_than_random(study)
        names = few([_short(study, each) for each in found], "and" if always else "or")
        told = [f"{_named(each)} {figure(each.taken, 'share')}" for each in found]
        borderline = dominant and not any(each.surely_always for each in found if 2 * each.games >= games)
        yield Case(
            "problem" if dominant and not borderline else "notable",
            f"Good play almost {habit} takes {names}{', which is borderline' * borderline}.",
            f"In {study.sample}, of the times that each was offered: {some(told, '; ')}."
            + " An option that is nearly always best leaves little to decide." * dominant,
            example,
            _lines(found),
        )


def _is_no_better_than_random(study: Study) -> bool:
    """The habits of such a bot do not show what is best."""
    league = study.league
    return league is not None and study.bots in league.bots and not league.plays_well(study.bots)


def worth(study: Study) -> Iterator[Case]:
    cards = _judged_cards(study)
    for noun, kinds in (("card", ("card", "turned")), ("option", ("option",))):
        shifts = [(each, each.shift) for each in study.choices if each.key.kind in kinds and each.shift]
        # A card's verdict rests on better evidence than a short search has.
        shifts = [pair for pair in shifts if pair[0].key.name not in cards]
        ranked = sorted(shifts, key=lambda pair: -pair[1].value)
        ends = [("the best is", *pair) for pair in ranked[:1] if pair[1].low > BIG_SHIFT]
        ends += [("the worst is", *pair) for pair in ranked[-1:] if pair[1].high < -BIG_SHIFT]
        if ends:
            told = [f"{end} {_named(each)}, at {figure(shift, 'points')}" for end, each, shift in ends]
            claims = [
                f"{_short(study, each)} clearly {'raises' if shift.value > 0 else 'lowers'}"
                for _, each, shift in ends
            ]
            also = "".join(f", and {claim} it" for claim in claims[1:])
            keys = [each.key for _, each, _ in ends]
            seen = ((t, p.turn) for key in keys for t in study.traces for p in t.probes if p.key == key)
            trace, turn = next((pair for pair in seen if pair[1] is not None), (study.traces[0], None))
            yield Case(
                "notable",
                f"The {noun} {claims[0]} the chance of winning{also}.",
                f"Against the others that were possible at the same moment in {study.sample}, "
                f"{listed(told, 'and')}.",
                examples.at(study, trace, turn or 0),
                _lines([each for _, each, _ in ends]),
            )


def rules(study: Study) -> Iterator[Case]:
    enough = len(study.traces) >= FEWEST_GAMES
    rare = [
        each
        for each in study.firings
        if each.in_games.high < RARE or (not each.per_game.value and (enough or each.at_random < RARE))
    ]
    if rare:
        told = [
            f"“{each.name}” came into {figure(each.in_games, 'share')}, and "
            + (
                f"fired {each.at_random:.2g} times in each random game"
                if each.at_random
                else "into no random game"
            )
            for each in rare
        ]
        noun, verb = ("rules", "come") if len(rare) > 1 else (rare[0].kind, "comes")
        names = few([f"“{each.name}”" for each in rare], "and")
        shown = next((each for each in rare if each.example), None)
        if shown is None or shown.example is None:
            example = examples.game(study, typical(study))
        else:
            example = examples.firing(study, shown.example, shown.name)
        yield Case(
            "notable",
            f"The {noun} {names} hardly {verb} into play.",
            f"Of {study.sample}, {some(told, '; ')}.",
            example,
            tuple(each.span for each in rare),
        )


def _judged_cards(study: Study) -> set[str]:
    """Those that were denied or given. Beside one that is too strong, all the rest would only look bad."""
    cards = [each for each in study.balance if each.measured.item.kind == "card"]
    outshone = any(each.verdict == "strong" for each in cards)
    return {it.measured.item.name for it in cards if outshone or it.measured.way in ("denied", "given")}


def _lines(choices: Sequence[Choice]) -> tuple[Span, ...]:
    return tuple(dict.fromkeys(each.span for each in choices if each.span))


def _named(choice: Choice) -> str:
    return f"“{choice.key.name}” ({choice.key.place})"


def _short(study: Study, choice: Choice) -> str:
    """The choice's name, with its place only if the name alone would be ambiguous."""
    key = choice.key
    alike = sum((each.key.kind, each.key.name) == (key.kind, key.name) for each in study.choices)
    plain = key.name[:1].isalpha() and key.name.lower() not in ("yes", "no", "none", "true", "false")
    return f"“{key.name}”" if plain and alike == 1 else _named(choice)
