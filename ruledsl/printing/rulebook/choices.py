"""Decisions and chance as instructions."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from ruledsl.printing.rulebook import phrases
from ruledsl.printing.rulebook.blocks import NOTHING, Step
from ruledsl.printing.rulebook.english import Phrase, plural
from ruledsl.printing.rulebook.phrases import value
from ruledsl.printing.rulebook.steps import PARTICIPLE, Place, block, named, tell
from ruledsl.printing.rulebook.vocabulary import Vocabulary
from ruledsl.syntax import ast


@tell.case(ast.Menu)
def _menu(words: Vocabulary, place: Place, line: ast.Menu) -> Sequence[Step]:
    options = []
    for option in line.lines(ast.Option):
        if (allowed := words.allows(option.guard)) is not False:
            name, bar = words.say(option.name.text), ""
            if option.guard is not None and allowed is None:
                bar = "only if" if option.guard.keyword.text == "if" else "not allowed if"
                bar = f" ({bar} {phrases.condition(words, place.scope, option.guard.condition)})"
            steps = block(words, place.inner(f"on choosing “{name}”"), option.body)
            summary = words.caption(option.name.text, "option")
            options.append(evolve(named(name + bar, summary, steps or NOTHING), is_option=True))
    return [Step(value(words, place.scope, line.chooser).does("choose", "one of these"), tuple(options))]


def _stored(words: Vocabulary, place: Place, target: ast.Expr) -> Phrase | None:
    """The property that a result goes into, unless it only gets a name."""
    is_name = isinstance(target, ast.Word) and target.text not in words.of_the_table
    return None if is_name else value(words, place.scope, target)


def _how_many(words: Vocabulary, place: Place, how_many: ast.HowMany, things: str, thing: str) -> str:
    if how_many.count is None:
        return f"any number of {things}"
    count, up_to = value(words, place.scope, how_many.count).text, "up to " * isinstance(how_many, ast.UpTo)
    if len(count.split()) > 1:
        return f"{things}, {up_to}as many as {count}"
    return f"{up_to}{count} {thing if count == '1' else things}"


def _chosen(
    words: Vocabulary,
    place: Place,
    among: ast.Some | ast.Subset | ast.Selection | ast.Portion,
    target: ast.Expr,
    terms: Sequence[ast.Node],
) -> str:
    """What follows "choose"."""
    scope, name = place.scope, ast.last_word(target)
    if isinstance(among, ast.Portion):
        source = value(words, scope, among.source)
        told, noun = (
            _how_many(words, place, among.how_many, f"goods from {source}", f"good from {source}"),
            "goods",
        )
    elif isinstance(among, ast.Some):
        told, noun = value(words, scope, among).text, phrases.noun_of(words, among.group)
    else:
        things, thing = (phrases.group(words, scope, among.group, many=many) for many in (True, False))
        noun, told = plural(phrases.noun_of(words, among.group)), f"one or more {things}"
        if isinstance(among, ast.Selection):
            other = "other " * bool(among.other)
            told = _how_many(words, place, among.how_many, other + things, other + thing)
    if (stored := _stored(words, place, target)) is not None:
        told += f" to be {stored}"
    else:
        is_single, is_role = isinstance(among, ast.Some), noun == "player"
        usual = "" if is_role and not PARTICIPLE.fullmatch(name) else f"the chosen {words.say(noun)}"
        called = place.naming(words, name, noun, usual)
        told += f" ({called})" * (called.text != usual)
        sort = noun if is_single else "bundle" if noun == "goods" else "selection"
        what = words.say(noun) if called.text == usual else called.text.removeprefix("the ")
        scope[name] = Phrase(called.text, sort, not is_single, what)
    for term in terms:
        if isinstance(term, ast.SuchThat):
            told += f", so that {phrases.condition(words, scope, term.condition)}"
    kinds = set(map(type, terms))
    return told + ", or none" * (ast.OrNone in kinds) + ", if possible" * (ast.IfPossible in kinds)


@tell.case(ast.Choose, ast.ChooseSeveral)
def _choose(words: Vocabulary, place: Place, line: ast.Choose | ast.ChooseSeveral) -> str:
    chooser = value(words, place.scope, line.chooser)
    return chooser.does("choose", _chosen(words, place, line.among, line.target, line.terms))


@tell.case(ast.ChooseGoods)
def _choose_goods(words: Vocabulary, place: Place, line: ast.ChooseGoods) -> str:
    portion = ast.Portion(line.how_many, line.source, span=line.span)
    chooser = value(words, place.scope, line.chooser)
    return chooser.does("choose", _chosen(words, place, portion, line.target, ()))


@tell.case(ast.Together)
def _together(words: Vocabulary, place: Place, line: ast.Together) -> Sequence[Step]:
    chooser, kinds = value(words, place.scope, line.chooser), set(map(type, line.terms))
    parts = [Step(_chosen(words, place, e.among, e.target, e.terms)) for e in line.lines(ast.MoveStep)]
    terms = ", or none of them" * (ast.OrNone in kinds) + ", if possible" * (ast.IfPossible in kinds)
    return [Step(chooser.does("choose", f"all of these{terms}"), tuple(parts))]


def result_in(words: Vocabulary, place: Place, target: ast.Expr, noun: str, usual: str) -> str:
    if (stored := _stored(words, place, target)) is not None:
        return f"; that is now {stored}"
    called = place.naming(words, ast.last_word(target), noun, usual)
    return f" ({called})" * (called.text != usual)


@tell.case(ast.Roll)
def _roll(words: Vocabulary, place: Place, line: ast.Roll) -> str:
    dice = value(words, place.scope, line.dice)
    return f"roll {dice}{result_in(words, place, line.target, 'roll', 'the roll')}"


@tell.case(ast.Draw)
def _draw(words: Vocabulary, place: Place, line: ast.Draw) -> str:
    among = value(words, place.scope, line.among)
    result = result_in(words, place, line.target, among.noun, f"the picked {words.say(among.noun)}")
    return f"pick at random {among}{result}"


@tell.case(ast.DrawGoods)
def _draw_goods(words: Vocabulary, place: Place, line: ast.DrawGoods) -> str:
    goods, source = (
        phrases.quantity(words, place.scope, line.count, "good"),
        value(words, place.scope, line.source),
    )
    result = result_in(words, place, line.target, "goods", "the picked goods")
    return f"pick at random {goods} from {source}{result}"


@tell.case(ast.Note)
def _note(words: Vocabulary, place: Place, line: ast.Note) -> str:
    noted, said = value(words, place.scope, line.value), words.say(line.target.text)
    place.scope[line.target.text] = Phrase(f"the noted “{said}”", noted.noun)
    return f"note {noted.object} as “{said}”"
