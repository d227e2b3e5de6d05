"""Blocks of statements as instructions, and the statements that steer play."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from attrs import define, evolve

from ruledsl.compiler.dispatch import Dispatch
from ruledsl.printing.rulebook import phrases
from ruledsl.printing.rulebook.blocks import NOTHING, Step, governing
from ruledsl.printing.rulebook.english import YOU, Phrase, plural
from ruledsl.printing.rulebook.phrases import value
from ruledsl.printing.rulebook.vocabulary import Vocabulary
from ruledsl.syntax import ast

tell: Dispatch[str | Sequence[Step]] = Dispatch()
"""`tell(words, place, line)` gives a clause or steps, and adds any name that the line gives to `place`."""

_LONGEST_RETOLD = 4
"""An action of more lines is told once, under its name, if several lines do it."""
_NO_STEP = ast.Otherwise | ast.Say | ast.Expect
PARTICIPLE = re.compile(r"[a-z]{2,}(ed|en|ght|pt|nt|wn|ld)")


@define
class Place:
    """Where in the rules a line stands."""

    scope: dict[str, Phrase]
    when: tuple[str, ...]
    """What leads here: the part, and then the conditions."""
    rivals: frozenset[str] = frozenset()
    """The nouns of which several are chosen or rolled hereabouts, so that each needs its own name."""

    def inner(self, *when: str, **names: Phrase) -> Place:
        return Place({**self.scope, **names}, (*self.when, *when), self.rivals)

    def naming(self, words: Vocabulary, name: str, noun: str, usual: str) -> Phrase:
        """The `usual` words where they can mean only one thing, and else the name that the rules give."""
        said = words.say(name)
        taken = any(each.text == usual for each in self.scope.values())
        if usual and not taken and noun not in self.rivals:
            text = usual
        else:
            text = f"the {said} {words.say(noun)}" if PARTICIPLE.fullmatch(said) else f"the {said}"
        self.scope[name] = Phrase(text, noun)
        return self.scope[name]


def block(words: Vocabulary, place: Place, lines: Sequence[ast.Line], closing: str = "") -> tuple[Step, ...]:
    """The names that the lines give are added to `place`. `closing` says when the last step is reached."""
    last = next((each for each in reversed(lines) if not isinstance(each, _NO_STEP)), None)
    nouns = Counter(_bound_noun(words, each) for line in lines for each in _own_lines(line))
    place.rivals |= {noun for noun, count in nouns.items() if count > 1}
    steps: list[Step] = []
    chain = _Chain()
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if closing and line is last and isinstance(line, ast.If | ast.End):
            place.when = (closing,)
        if isinstance(line, ast.If | ast.Otherwise):
            chain = _Chain() if isinstance(line, ast.If) else chain
            steps += chain.branch(words, place, line)
        elif isinstance(line, ast.Repeat) and isinstance(following, ast.Until):
            steps.append(Step("do these steps", block(words, place, line.body) or NOTHING))
        else:
            told = tell(words, place, line)
            steps += [Step(told)] if isinstance(told, str) else told
    return tuple(steps)


def _own_lines(line: ast.Line) -> list[ast.Line]:
    """Options exclude one another, so the names within them are no rivals."""
    inner = () if isinstance(line, ast.Menu | ast.Phase) else line.body
    return [line, *(each for child in inner for each in _own_lines(child))]


def _bound_noun(words: Vocabulary, line: ast.Line) -> str:
    if isinstance(line, ast.Choose | ast.Draw | ast.MoveStep) and isinstance(line.among, ast.Some):
        return phrases.noun_of(words, line.among.group)
    return "roll" if isinstance(line, ast.Roll) else ""


@define
class _Chain:
    """An `if` and its `otherwise`s, without the branches that the parameters rule out."""

    told: bool = False
    settled: bool = False

    def branch(self, words: Vocabulary, place: Place, line: ast.If | ast.Otherwise) -> Sequence[Step]:
        holds = True if line.condition is None else words.truth(line.condition)
        if self.settled or holds is False:
            return ()
        self.settled, follows, self.told = holds is True, self.told, True
        if holds and not follows:
            return block(words, place.inner(), line.body)
        asked = []
        if holds is None and line.condition is not None:
            asked.append(f"if {phrases.condition(words, place.scope, line.condition)}")
        steps = block(
            words, place.inner(*asked, *["unless an earlier case of that step applies"] * follows), line.body
        )
        if not (asked or steps):
            return ()
        return [governing(", ".join(["otherwise"] * follows + asked), steps, continues=follows)]


# --- Blocks -------------------------------------------------------------------------------------------


@tell.case(ast.Phase)
def _phase(words: Vocabulary, place: Place, line: ast.Phase) -> Sequence[Step]:
    name = line.name.text
    return [named(words.say(name), words.caption(name, "phase"), block(words, place.inner(), line.body))]


def named(name: str, summary: str, steps: Sequence[Step]) -> Step:
    if len(steps) == 1 and not (steps[0].name or summary):
        return evolve(steps[0], name=name)
    return Step("", tuple(steps) or NOTHING, name, summary=summary)


@tell.case(ast.Repeat)
def _repeat(words: Vocabulary, place: Place, line: ast.Repeat) -> Sequence[Step]:
    if line.bound is None:
        opening = "repeat this until you are told to stop"
    elif isinstance(line.bound, ast.While):
        opening = f"as long as {phrases.condition(words, place.scope, line.bound.condition)}, repeat this"
    elif words.number(line.bound) == 0:
        return ()
    else:
        opening = f"do this {phrases.quantity(words, place.scope, line.bound, 'time')}"
        opening += " (if that is 0, skip it)" * (words.number(line.bound) is None)
    return [Step(opening, block(words, place.inner(), line.body) or NOTHING)]


@tell.case(ast.Until)
def _until(words: Vocabulary, place: Place, line: ast.Until) -> Sequence[Step]:
    ended = phrases.condition(words, place.scope, line.condition)
    return [Step(f"if {ended}, go on; if not, do those steps again", continues=True, is_conditional=True)]


@tell.case(ast.For)
def _for(words: Vocabulary, place: Place, line: ast.For, opening: str = "for each") -> Sequence[Step]:
    scope, noun = place.scope, phrases.noun_of(words, line.group)
    name = (line.alias or line.group.noun.name).text
    opening += f" {'other ' * bool(line.other)}{phrases.group(words, scope, line.group)}"
    member = Phrase(f"{'the' if line.alias else 'that'} {words.say(name)}", noun)
    opening += f" ({member})" * bool(line.alias)
    if isinstance(line.order, ast.Order):
        opening += f", {line.order.way.text} {phrases.key_name(words, line.order.key, noun)} first"
        opening += " (in seat order if tied)" * bool(line.order.seat_order)
    elif line.order is not None:
        if line.order.leader is not None:
            opening += f", starting with {value(words, scope, line.order.leader).object}"
        opening += ", in reverse order" * isinstance(line.order, ast.Reversed)
    steps = block(words, place.inner(opening, **{name: member}), line.body)
    return [governing(opening, steps)] if steps else ()


@tell.case(ast.Secretly)
def _secretly(words: Vocabulary, place: Place, line: ast.Secretly) -> Sequence[Step]:
    steps = _for(words, place, evolve(line.loop, body=line.body), "in secret and at the same time, for each")
    kept = (words.properties.get(ast.last_word(each.target)) for each in line.lines(ast.Choose))
    stay_secret = any(seen.by.text != "all" for each in kept if each for seen in each.find(ast.Seen))
    return (
        steps
        if line.is_a_procedure or stay_secret
        else [*steps, Step("then reveal the choices together", continues=True)]
    )


@tell.case(ast.SecretlyFor)
def _secretly_for(words: Vocabulary, place: Place, line: ast.SecretlyFor) -> Sequence[Step]:
    actor = value(words, place.scope, line.actor).object
    return [governing(f"with only {actor} looking", block(words, place.inner(), line.body))]


@tell.case(ast.Do)
def _do(words: Vocabulary, place: Place, line: ast.Do) -> str | Sequence[Step]:
    action, given = words.outline.actions.get(line.name.text), line.arguments or ()
    if action is None:
        return ()
    you = place.scope.get("player", YOU)
    if _can_retell(words, place, action, given):
        inputs = {each.label.text: value(words, place.scope, each.value) for each in given}
        taken = frozenset(each.noun for each in place.scope.values() if each.chosen or each.noun == "roll")
        return block(words, Place({"player": you, **inputs}, place.when, place.rivals | taken), action.body)
    words.procedures.append(action)
    told = f"follow the procedure “{words.say(line.name.text)}”"
    given = tuple(each for each in given if (each.label.text, each.value.span.text) != ("player", "player"))
    told += f", {phrases.arguments(words, place.scope, given)}" * bool(given)
    is_given = any(each.label.text == "player" for each in given)
    return told + f" (where “you” is {you.object})" * (you != YOU and not is_given)


def _can_retell(words: Vocabulary, place: Place, action: ast.Action, given: Sequence[ast.Argument]) -> bool:
    """Whether its lines can stand in place of its name, and mean the same."""
    outline, name = words.outline, action.name.text
    if any(outline.listeners(kind, name) for kind in (ast.Starts, ast.Ends, ast.Instead)):
        return False
    if any(each.name.text == name for each in outline.all(ast.End)):
        return False
    if any(each.label.text in outline.reassigned | outline.swapped for each in given):
        return False
    lines = [each for each in action.find(ast.Statement) if not isinstance(each, ast.Say)]
    later = action.body if action.body[0].body else action.body[1:]
    # An input is worked out once, so a value that may change can only be put into the first line.
    steady = all(
        words.number(each.value) is not None
        or (isinstance(each.value, ast.Word) and each.value.text in place.scope)
        or not any(word.text == each.label.text for line in later for word in line.find(ast.Word))
        or words.sort_of(each.value.span.text.removeprefix("player's ")) in ("pile", "stack")
        for each in given
    )
    once = sum(each.name.text == name for each in outline.all(ast.Do)) == 1
    short = len(lines) <= _LONGEST_RETOLD and not any(isinstance(each, ast.Do) for each in lines)
    return steady and (short or (once and len(lines) <= 2 * _LONGEST_RETOLD))


@tell.case(ast.Cancel)
def _cancel(words: Vocabulary, place: Place, line: ast.Cancel) -> str:
    if line.name.text == "play":
        return "the card that was played has no further effect"
    return f"“{words.say(line.name.text)}” is cancelled: skip all that is left of it"


@tell.case(ast.End)
def _end(words: Vocabulary, place: Place, line: ast.End) -> str:
    name = line.name.text
    if name == "game":
        told = f"the game ends at once, and {_result(words, place, line.result)}"
        words.endings.append(", ".join((*place.when, told)))
        return told
    if name in ("turn", "round"):
        return f"skip to the end of the {name}"
    return "stop repeating" if name == "repeat" else f"skip the rest of “{words.say(name)}”"


def _result(words: Vocabulary, place: Place, result: ast.Word | ast.Won | None) -> str:
    if not isinstance(result, ast.Won):
        return "everyone loses" if result is not None and result.text == "lost" else "it is a draw"
    winner = value(words, place.scope, result.winner)
    ties = {"shared": "; if several are level, they all win", "drawn": "; if several are level, it is a draw"}
    return f"{winner} {winner.verb('win')}" + (ties.get(result.ties.outcome.text, "") if result.ties else "")


@tell.case(ast.Expect)
def _expect(words: Vocabulary, place: Place, line: ast.Expect) -> Sequence[Step]:
    return ()


@tell.case(ast.Say)
def _say(words: Vocabulary, place: Place, line: ast.Say) -> str | Sequence[Step]:
    """Narration is no step of the game, unless it tells only some players something."""
    if line.audience is None:
        return ()
    told = words.say(line.words.text).replace("{", "[").replace("}", "]")
    return f"tell {value(words, place.scope, line.audience).object} alone: “{told}”"


# --- Turns --------------------------------------------------------------------------------------------


@tell.case(ast.TakeTurns, ast.TakeOneTurn)
def _take_turns(words: Vocabulary, place: Place, line: ast.TakeTurns) -> str:
    turn = "turn" if line.kind is None else f"{words.say(line.kind.text)} turn"
    told = f"each player takes one {turn}" if isinstance(line, ast.TakeOneTurn) else f"take {plural(turn)}"
    if line.leader is not None:
        told += f", starting with {value(words, place.scope, line.leader).object}"
    told += ", in reverse order" * bool(line.backwards)
    if line.until is not None:
        told += f", until {phrases.condition(words, place.scope, line.until)} (check before each turn)"
    return told


@tell.case(ast.ExtraTurn, ast.NextTurn, ast.MissTurn, ast.Eliminate)
def _turn_order(
    words: Vocabulary,
    place: Place,
    line: ast.ExtraTurn[ast.Expr] | ast.NextTurn[ast.Expr] | ast.MissTurn[ast.Expr] | ast.Eliminate[ast.Expr],
) -> str:
    who = value(words, place.scope, line.player)
    if isinstance(line, ast.Eliminate):
        return f"{who} {who.verb('be')} out of the {line.period.text}"
    if isinstance(line, ast.MissTurn):
        return f"{who} {who.verb('miss')} one turn"
    return f"{who} {who.verb('get')} {'an extra' if isinstance(line, ast.ExtraTurn) else 'the next'} turn"


@tell.case(ast.Reverse)
def _reverse(words: Vocabulary, place: Place, line: ast.Reverse) -> str:
    return "reverse the order of play"
