"""Findings about what is too strong, or never worth taking."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ruledsl.diagnostics import counted
from ruledsl.lab.balance.effects import Way
from ruledsl.lab.balance.items import Kind
from ruledsl.lab.balance.verdicts import Judged
from ruledsl.lab.report import examples
from ruledsl.lab.report.cases import Case, Tone, few, some, typical
from ruledsl.lab.report.examples import Example
from ruledsl.lab.report.study import Study
from ruledsl.lab.wording import figure

NOUNS: dict[Kind, str] = {"card": "card", "option": "option", "role": "role", "start": "starting position"}
_HOW: dict[Way, str] = {
    "denied": "Being free to take it, and not denied it,",
    "given": "Being made to take it once",
    "drawn": "Drawing it, and not another card,",
    "turned": "Turning it up",
    "dealt": "Starting with it",
}


def imbalance(study: Study) -> Iterator[Case]:
    if any(each.withheld for each in study.balance):
        yield from _unjudged(study)
    for kind, noun in NOUNS.items():
        these = [each for each in study.balance if each.measured.item.kind == kind]
        for each in these:
            if each.verdict == "strong":
                yield _case(study, each, "problem", f"The {noun} {_name(study, each)} is too strong.")
            elif each.borderline:
                headline = f"The {noun} {_name(study, each)} is borderline: it may be too strong."
                yield _case(study, each, "notable", headline)
        if weak := [each for each in reversed(these) if each.verdict == "weak"]:
            yield _never_worth_it(study, noun, weak, [each for each in these if each.verdict == "strong"])


def _unjudged(study: Study) -> Iterator[Case]:
    """Silence about the cards would read as a clean bill."""
    evidence = (
        "Verdicts need a learned bot or a strategy that clearly beats random play, and is not far behind the "
        "best bot. Leave out --bots, raise --training, or write a better strategy."
    )
    headline = f"No card or option was judged. {study.balance[0].reason}"
    yield Case("notable", headline, evidence, examples.game(study, typical(study)))
    for each in study.balance:
        if each.withheld == "strong" and each.measured.item.kind != "option":
            subject = f"{NOUNS[each.measured.item.kind]} {_name(study, each)}"
            headline = f"The {subject} looks too strong, but only {study.trial_bot} bots have tried it."
            yield _case(study, each, "notable", headline)


def _never_worth_it(study: Study, noun: str, weak: Sequence[Judged], strong: Sequence[Judged]) -> Case:
    names = few([_name(study, each) for each in weak], "and")
    stakes, scale = study.stakes
    told = [f"{_name(study, each)} {figure(each.measured.effect, scale)}" for each in weak]
    evidence = (
        f"With {study.trial_bot} bots, getting one changes a player's {stakes} by: "
        f"{some(told, '; ')}. A use that the bots never found would not show."
    )
    if strong:
        evidence += f" Mend {_name(study, strong[0])} first, which may be all that outshines them."
    subject = f"{noun}s {names} are" if len(weak) > 1 else f"{noun} {names} is"
    lines = tuple(each.span for each in weak if each.span)
    shown = examples.game(study, typical(study))
    beside = f" beside {_name(study, strong[0])}" if strong else ""
    return Case("notable", f"The {subject} never worth taking{beside}.", evidence, shown, lines)


def _case(study: Study, judged: Judged, tone: Tone, headline: str) -> Case:
    each, (stakes, scale) = judged.measured, study.stakes
    evidence = (
        f"{_HOW[each.way]} changes a player's {stakes} by {figure(each.effect, scale)}, in "
        f"{counted(each.games, 'game')} of {study.trial_bot} bots. {judged.reason}"
    )
    if each.premium is not None:
        evidence += f" Taking it where a dearer card is on offer too adds {figure(each.premium, scale)}."
    return Case(tone, headline, evidence, _example(study, judged), (judged.span,) if judged.span else ())


def _name(study: Study, judged: Judged) -> str:
    """With its question or deck, if the name alone would be ambiguous."""
    item = judged.measured.item
    alike = sum(each.measured.item.name == item.name for each in study.balance)
    plain = alike == 1 and item.name[:1].isalpha() and item.name not in ("true", "false")
    return f"“{study.program.as_printed(item.name)}”" + f" ({item.group})" * (not plain)


def _example(study: Study, judged: Judged) -> Example:
    """The turn in which it is first chosen, if a followed game has one."""
    for trace in study.traces:
        for key, use in trace.uses.items():
            if key.name == judged.measured.item.name and use.taken == use.offered:
                return examples.at(study, trace, use.turn)
    return examples.game(study, typical(study))
