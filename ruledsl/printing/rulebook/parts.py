"""Rules, abilities, actions and defines in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ruledsl.diagnostics import listed

# Three of these only add their cases to `tell` and `value`, when they are imported.
from ruledsl.printing.rulebook import changes, choices, phrases, values  # noqa: F401
from ruledsl.printing.rulebook.blocks import NOTHING, Step, governing
from ruledsl.printing.rulebook.english import YOU, Phrase, Scope, a, sentence
from ruledsl.printing.rulebook.phrases import value
from ruledsl.printing.rulebook.steps import Place, block
from ruledsl.printing.rulebook.vocabulary import Vocabulary, subject_of
from ruledsl.syntax import ast

_Event = ast.Trigger | ast.Occurrence
_DEEDS = {ast.Enters: ("reach", ""), ast.Lands: ("land", " on"), ast.Plays: ("play", "")}


def steps_of(
    words: Vocabulary, part: ast.Flow | ast.Action, when: str, closing: str = ""
) -> tuple[Step, ...]:
    inputs = _inputs(words, part.inputs if isinstance(part, ast.Action) else None)
    return block(words, Place({**inputs, "player": YOU}, (when,)), part.body, closing)


def _inputs(words: Vocabulary, inputs: Sequence[ast.Input] | None) -> dict[str, Phrase]:
    return {
        each.name.text: Phrase(f"the {words.say(each.name.text)}", each.noun.text) for each in inputs or ()
    }


# --- Rules --------------------------------------------------------------------------------------------


def _event(words: Vocabulary, scope: dict[str, Phrase], event: _Event) -> str:
    """Adds the names that the event gives to `scope`."""
    if isinstance(event, ast.Played):
        return "when you play it"
    if isinstance(event, ast.Deed):
        name, (verb, preposition) = event.subject.text, _DEEDS[type(event)]
        actor = value(words, scope, event.subject)
        if name != "player" and actor.text.endswith("in question"):
            actor, scope[name] = Phrase(a(words.say(name))), Phrase(f"that {words.say(name)}", name)
        told = f"when {actor} {actor.verb(verb)}{preposition} {phrases.space(words, scope, event.target)}"
        noun = "card" if isinstance(event, ast.Plays) else "space"
        scope[noun] = Phrase(f"that {noun}", noun)
        return told + " (even in passing)" * isinstance(event, ast.Enters)
    if isinstance(event, ast.Trigger):
        name = event.subject.text
        if (action := words.outline.actions.get(name)) is not None:
            scope.update({**_inputs(words, action.inputs), "player": scope["player"]})
            words.procedures.append(action)
        what = {"turn": scope["player"].owning("turn"), "round": "each round"}.get(
            name, f"“{words.say(name)}”"
        )
        if isinstance(event, ast.Instead):
            return f"instead of {what}"
        return f"at the {'start' if isinstance(event, ast.Starts) else 'end'} of {what}"
    if isinstance(event, ast.Changes):
        changed = value(words, scope, event.value)
        return f"whenever {changed} {changed.verb('change')}"
    assert isinstance(event, ast.Crossing | ast.Draws)
    card = value(words, scope, event.card)
    scope["card"] = Phrase("that card", "card")
    if isinstance(event, ast.Draws):
        player = value(words, scope, event.player)
        return f"whenever {player} {player.verb('draw')} {card}"
    verb, preposition = ("enters", "from") if isinstance(event, ast.Arrives) else ("leaves", "for")
    other = "" if event.other is None else f" {preposition} {value(words, scope, event.other)}"
    return f"whenever {card} {verb} {value(words, scope, event.pile)}{other}"


def reaction(
    words: Vocabulary, rule: ast.Rule | ast.Reaction, names: Scope | None = None, *, implied: bool = False
) -> Sequence[Step]:
    """With `implied`, the event goes without saying, as that of a card which is played does."""
    if (allowed := words.allows(rule.guard)) is False:
        return ()
    scope = {"player": YOU, **(names or {})}
    when = [_event(words, scope, rule.trigger)]
    if implied and isinstance(rule.trigger, ast.Plays):
        scope["card"] = Phrase(ast.THIS_CARD, "card")
    if rule.guard is not None and allowed is None:
        when.append(phrases.guard(words, scope, rule.guard))
    steps = block(words, Place(scope, tuple(when)), rule.body)
    opening = ", ".join(when[implied:])
    return [governing(opening, steps)] if opening and steps else steps


def card_named(words: Vocabulary, rule: ast.Rule) -> str | None:
    """The card whose effect a rule is, if it waits for any card of one name to be played."""
    event = rule.trigger
    if not isinstance(event, ast.Plays) or event.subject.text != "player":
        return None
    return name if (name := _kind_named(event.target)) in words.cards else None


def space_named(words: Vocabulary, rule: ast.Rule) -> str | None:
    """The space or kind of space that a rule waits for a piece to reach."""
    name = _kind_named(rule.trigger.target) if isinstance(rule.trigger, ast.Enters | ast.Lands) else None
    return name if name in words.spaces or words.caption(name or "", "space") else None


def _kind_named(target: ast.Expr) -> str | None:
    if isinstance(target, ast.Some) and not (target.group.filter or target.group.ranking):
        target = target.group.noun.name if type(target.group.noun) is ast.Noun else target
    return target.text if isinstance(target, ast.Word) else None


def powers(words: Vocabulary, lines: Sequence[ast.Line], names: Scope) -> Iterator[Step]:
    """The lines below a card or an ability."""
    for line in lines:
        if isinstance(line, ast.Reaction):
            yield from reaction(words, line, names, implied=isinstance(line.trigger, ast.Played))
        elif isinstance(line, ast.WhileIn):
            pile = value(words, {"player": YOU, **names}, line.pile)
            within = powers(words, line.body, {**names, "player": Phrase("the acting player", "player")})
            yield Step(f"while this card is in {pile}", tuple(within) or NOTHING)
        elif isinstance(line, ast.Influence):
            yield Step(_modified(words, line, names), is_conditional=True)


def ability(words: Vocabulary, part: ast.Ability, given: Sequence[str]) -> Iterator[Step]:
    inputs = zip(part.inputs or (), given, strict=False)
    return powers(words, part.body, {each.name.text: Phrase(said, each.noun.text) for each, said in inputs})


# --- Defines ------------------------------------------------------------------------------------------


def _modified(words: Vocabulary, line: ast.Modifier | ast.Influence, names: Scope) -> str:
    term, scope = line.term, {"player": YOU, **names}
    subject = "" if isinstance(term, ast.ValueTerm) else term.subject.text
    words.use(type(term), term.name.text, subject)
    what = f"the {words.say(term.name.text)}"
    if subject:
        scope[subject] = Phrase(f"that {words.say(subject)}", subject)
        what = f"{a(words.say(subject))}'s {words.say(term.name.text)}"
    if isinstance(term, ast.AdjectiveTerm):
        what = f"whether {a(words.say(subject))} is {words.say(term.name.text)}"
    when = "" if line.guard is None else f", {phrases.guard(words, scope, line.guard)}"
    return f"{what} counts as {value(words, scope, line.value)}{when}"


def definition(words: Vocabulary, define: ast.Define) -> str:
    """Whole sentences, with those for its modifiers."""
    term, subject = define.term, subject_of(define)
    name, whose = words.say(term.name.text), a(words.say(subject))
    scope = {"player": YOU, **_inputs(words, define.inputs)}
    if subject:
        is_player = subject == "player"
        scope[subject] = Phrase(
            "they" if is_player else "it", subject, is_player, in_full=f"that {words.say(subject)}"
        )
    cases = [(define.meaning.value, None)] if define.meaning else []
    cases_below = [(case.value, case.guard) for case in define.lines(ast.Case)]
    live = _live(words, [*cases, *cases_below])
    if isinstance(term, ast.AdjectiveTerm):
        told = _adjective(words, scope, f"{whose} is {name}", live)
    else:
        is_group = isinstance(live[0][0], ast.Some)
        what = (
            f"{whose}'s {name}"
            if isinstance(term, ast.PropertyTerm)
            else a(name)
            if is_group
            else f"the {name}"
        )
        what += f" of {whose}" * isinstance(term, ast.RelationTerm)
        if define.inputs:
            what += f" (given {listed((a(words.say(each.name.text)) for each in define.inputs), 'and')})"
        said = [
            value(words, scope, each).object + (f" {phrases.guard(words, scope, bar)}" if bar else "")
            for each, bar in live
        ]
        told = f"{what} means {'; otherwise '.join(said)}"
        told += "; if several are level, it means each of them" * (
            is_group and any(live[0][0].find(ast.Ranked))
        )
        told += "; if several are level, there is none" * bool(define.meaning and define.meaning.ties)
    modifiers = (
        each
        for each in words.outline.all(ast.Modifier)
        if (each.term.name.text, subject_of(each)) == (term.name.text, subject)
        and not isinstance(each, ast.CardModifier)
        and words.allows(each.guard) is not False
    )
    sentences = map(sentence, (told, *(f"then {_modified(words, each, {})}" for each in modifiers)))
    return " ".join((*sentences, words.caption(term.name.text, "define"))).strip()


_Case = tuple[ast.Expr, ast.Guard | None]


def _live(words: Vocabulary, cases: Sequence[_Case]) -> list[_Case]:
    """Without those that the parameters rule out."""
    live: list[_Case] = []
    for each, bar in cases:
        if (allowed := words.allows(bar)) is True:
            return [*live, (each, None)]
        if allowed is None:
            live.append((each, bar))
    return live


def _adjective(words: Vocabulary, scope: Scope, claim: str, cases: Sequence[_Case]) -> str:
    def answer(node: ast.Expr) -> str:
        holds = words.truth(node)
        return (
            f"only if {phrases.condition(words, scope, node)}" if holds is None else "yes" if holds else "no"
        )

    if len(cases) == 1 and words.truth(cases[0][0]) is None:
        return f"{claim} if {phrases.condition(words, scope, cases[0][0])}"
    said = (
        f"{phrases.guard(words, scope, bar)}, {answer(each)}" if bar else answer(each) for each, bar in cases
    )
    return f"whether {claim}: {'; otherwise, '.join(said)}"
