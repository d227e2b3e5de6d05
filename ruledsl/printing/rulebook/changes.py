"""The statements that change properties, pieces, cards and goods, as instructions."""

from __future__ import annotations

from collections.abc import Sequence

from ruledsl.printing.rulebook import phrases
from ruledsl.printing.rulebook.choices import result_in
from ruledsl.printing.rulebook.english import YOU, Phrase, a, so_many
from ruledsl.printing.rulebook.phrases import value
from ruledsl.printing.rulebook.steps import Place, tell
from ruledsl.printing.rulebook.vocabulary import Vocabulary
from ruledsl.syntax import ast


@tell.case(ast.Set)
def _set(words: Vocabulary, place: Place, line: ast.Set) -> str:
    target, new = value(words, place.scope, line.target), value(words, place.scope, line.value).object
    if target.noun == "bundle":
        new = phrases.amount(words, place.scope, line.value)
    if new == "none":
        return f"clear {target}"
    if target.noun in ("player", "card"):
        return f"you become {target}" if new == "you" else f"make {new} {target}"
    return f"set {target} to {new}"


@tell.case(ast.Raise, ast.Lower)
def _adjust(words: Vocabulary, place: Place, line: ast.Adjust) -> str:
    verb, side = ("increase", "above") if isinstance(line, ast.Raise) else ("reduce", "below")
    amount = phrases.amount(words, place.scope, line.amount)
    told = f"{verb} {value(words, place.scope, line.target)} by {amount}"
    return told if line.limit is None else f"{told}, but not {side} {value(words, place.scope, line.limit)}"


@tell.case(ast.Mark)
def _mark(words: Vocabulary, place: Place, line: ast.Mark) -> str:
    holder, mark = value(words, place.scope, line.holder), words.say(line.name.text)
    if holder.text == "the table":
        told = f"{'untick' if line.negated else 'tick'} “{mark}”"
    else:
        told = f"{holder} {holder.verb('be')} {'no longer' if line.negated else 'now'} {mark}"
    if line.lasting is not None:
        unit = line.lasting.unit.text.removesuffix("s")
        told += f", for {phrases.quantity(words, place.scope, line.lasting.count, unit)}"
        told += " (count this one, and everybody's)" if unit == "turn" else " (count this one)"
    return told


@tell.case(ast.Swap)
def _swap(words: Vocabulary, place: Place, line: ast.Swap[ast.Expr]) -> str:
    return f"swap {value(words, place.scope, line.first)} with {value(words, place.scope, line.second)}"


def _mover(words: Vocabulary, place: Place, node: ast.Expr) -> str:
    mover = value(words, place.scope, node)
    return mover.owning("pawn") if mover.noun == "player" else mover.object


@tell.case(ast.Move, ast.Shove)
def _move(words: Vocabulary, place: Place, line: ast.Move | ast.Shove) -> str:
    way = "on" if line.direction is None else words.say(line.direction.text)
    if line.direction is not None and line.direction.text in place.scope:
        way = f"in {place.scope[line.direction.text]}"
    far = value(words, place.scope, line.steps).object
    told = f"{_mover(words, place, line.mover)} {way} by {so_many(far, 'space') if far.isdecimal() else far}"
    if line.not_past is not None:
        told += f", but not past {phrases.space(words, place.scope, line.not_past.limit)}"
    return f"move {told}" if isinstance(line, ast.Move) else f"put {told} (no space acts on it)"


@tell.case(ast.Jump)
def _jump(words: Vocabulary, place: Place, line: ast.Jump) -> str:
    return (
        f"move {_mover(words, place, line.mover)} straight to {phrases.space(words, place.scope, line.goal)}"
    )


@tell.case(ast.Along)
def _along(words: Vocabulary, place: Place, line: ast.Along) -> str:
    return f"move {_mover(words, place, line.mover)} to the far end of the {words.say(line.link.text)}"


@tell.case(ast.Turn)
def _turn(words: Vocabulary, place: Place, line: ast.Turn) -> str:
    way = (
        "round" if line.direction.text == "round" else f"to head {value(words, place.scope, line.direction)}"
    )
    return f"turn {_mover(words, place, line.mover)} {way}"


@tell.case(ast.Stop)
def _stop(words: Vocabulary, place: Place, line: ast.Stop[ast.Expr]) -> str:
    return f"{_mover(words, place, line.mover)} stops, and lands here"


def _onto(words: Vocabulary, place: Place, preposition: str, pile: ast.Expr) -> str:
    where = value(words, place.scope, pile)
    if preposition == "into" and (where.noun == "stack" or words.is_dealt_blind(ast.last_word(pile))):
        return f"into {where}, and shuffle that"
    return f"{'on top of' if preposition == 'onto' else preposition} {where.object}"


@tell.case(ast.Put)
def _put(words: Vocabulary, place: Place, line: ast.Put) -> str:
    if line.preposition.text == "on":
        what, where = _mover(words, place, line.what), phrases.space(words, place.scope, line.where)
        return f"take {what} off the board" if where == "none" else f"put {what} on {where}"
    what = value(words, place.scope, line.what).object.removeprefix("every card among ")
    what = "every card, wherever it is," if what == "every card" else what
    return f"put {what} {_onto(words, place, line.preposition.text, line.where)}"


def _shortage(words: Vocabulary, place: Place, source: Phrase, terms: Sequence[ast.Node]) -> str:
    notes = [
        f"when {source} {source.verb('run')} out, shuffle {value(words, place.scope, term.pile)} to refill it"
        if isinstance(term, ast.Refill)
        else "if there is one"
        if isinstance(term, ast.IfPossible)
        else "if there are too few, take what there is"
        for term in terms
    ]
    return f" ({'; '.join(notes)})" if notes else ""


@tell.case(ast.Fetch)
def _fetch(words: Vocabulary, place: Place, line: ast.Fetch) -> str:
    noun, source = words.say(line.noun.text), value(words, place.scope, line.source)
    if isinstance(line.count, ast.Determiner):
        cards = f"every {noun}" if line.count.words[0].text == "every" else a(noun)
    else:
        cards = phrases.quantity(words, place.scope, line.count, noun)
    where = _onto(words, place, line.preposition.text, line.pile)
    return f"put {cards} from {source} {where}{_shortage(words, place, source, line.terms)}"


@tell.case(ast.Deal)
def _deal(words: Vocabulary, place: Place, line: ast.Deal) -> str:
    source, pile = value(words, place.scope, line.source), value(words, place.scope, line.pile)
    cards = phrases.quantity(words, place.scope, line.count, "card")
    end = "" if line.end is None else f"the {line.end.text} of "
    result = "" if line.target is None else result_in(words, place, line.target, "card", "the dealt card")
    verb, to = ("draw", "into") if pile.text == "your hand" else ("deal", "to")
    shortage = (
        "" if ast.last_word(line.source) in words.refills else _shortage(words, place, source, line.terms)
    )
    return f"{verb} {cards} from {end}{source} {to} {pile}{result}{shortage}"


@tell.case(ast.Arrange)
def _arrange(words: Vocabulary, place: Place, line: ast.Arrange) -> str:
    who, stack = value(words, place.scope, line.chooser), value(words, place.scope, line.stack)
    cards = phrases.quantity(words, place.scope, line.count, "card")
    return who.does("look", f"at {cards} from the top of {stack}, to be put back in any order")


@tell.case(ast.Play)
def _play(words: Vocabulary, place: Place, line: ast.Play) -> str:
    card, where = value(words, place.scope, line.card), _onto(words, place, line.preposition.text, line.pile)
    has_effects = words.outline.all(ast.Plays) or words.outline.played
    return f"play {card} {where}" + ", and carry out its effect" * bool(has_effects)


@tell.case(ast.PlayAgain)
def _play_again(words: Vocabulary, place: Place, line: ast.PlayAgain) -> str:
    return f"carry out the effect of {value(words, place.scope, line.card)} once more"


@tell.case(ast.Shuffle)
def _shuffle(words: Vocabulary, place: Place, line: ast.Shuffle[ast.Expr]) -> str:
    into = "" if line.into is None else f" into {value(words, place.scope, line.into)}"
    return f"shuffle {value(words, place.scope, line.pile)}{into}"


@tell.case(ast.Lay)
def _lay(words: Vocabulary, place: Place, line: ast.Lay) -> str:
    facing = "" if line.facing is None else f", with its top edge to {value(words, place.scope, line.facing)}"
    return f"lay {value(words, place.scope, line.tile)} on {value(words, place.scope, line.site)}{facing}"


@tell.case(ast.Show, ast.ShowSome)
def _show(words: Vocabulary, place: Place, line: ast.Show | ast.ShowSome) -> str:
    what, audience = value(words, place.scope, line.what).text, value(words, place.scope, line.audience)
    if isinstance(line, ast.Show) and line.top is not None:
        what = f"{phrases.quantity(words, place.scope, line.top, 'card')} from the top of {what}"
    if audience == YOU:
        return f"look at {what} in secret"
    return f"show {what} to {audience.object}" + " alone" * (not isinstance(line.audience, ast.Some))


@tell.case(ast.Pay)
def _pay(words: Vocabulary, place: Place, line: ast.Pay) -> str:
    price = phrases.amount(words, place.scope, line.price)
    source, target = value(words, place.scope, line.source), value(words, place.scope, line.target)
    price = "everything" if price == source.text else price
    return f"pay {price} from {source} to {target}" + ", or as much of it as there is" * bool(line.partly)


@tell.case(ast.Offer)
def _offer(words: Vocabulary, place: Place, line: ast.Offer) -> str:
    offered, asked = (phrases.amount(words, place.scope, each) for each in (line.offered, line.asked))
    mine, theirs = value(words, place.scope, line.mine), value(words, place.scope, line.theirs)
    return f"offer {offered} from {mine} for {asked} from {theirs}; if its owner accepts, exchange them"
