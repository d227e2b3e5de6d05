"""Words for players. They are lowered apart from the rules, and so add nothing to what is run."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.layout.state import Layout
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import values
from ruledsl.compiler.lower.context import Env, Lowering, Value
from ruledsl.compiler.lower.pool import split_wording
from ruledsl.compiler.mistakes import Mistakes
from ruledsl.compiler.typed.game import Game
from ruledsl.compiler.typed.values import Typed
from ruledsl.machine.words import (
    PLAYER_VAR,
    SUBJECT_VAR,
    Blank,
    Caption,
    Ending,
    Measure,
    Template,
    Wordbook,
)


def lower(game: Game, layout: Layout) -> Wordbook[Blank]:
    cx, book = Lowering(game, layout, range(len(layout.initial)), Mistakes()), game.words.book
    player, subject = cx.e.var(), cx.e.var()
    assert (player.id, subject.id) == (PLAYER_VAR, SUBJECT_VAR)
    bound = {game.words.player: Value(player, game.words.player.type)}
    for each in game.words.subjects:
        deck = game.world.decks[each.type.of] if each.type.sort == "card" else None
        kind = None if deck is None else x.op("%", x.op("-", subject, deck.first), deck.kinds)
        bound[each] = Value(subject, each.type, kind=kind)
    env, made = Env({}, bound), dict[Typed, Blank]()

    def blank(value: Typed) -> Blank:
        if value not in made:
            made[value] = Blank(split_wording(values.wording(cx, env, [value]))[1], value.node.span.text)
        return made[value]

    def template(wording: Template[Typed]) -> Template[Blank]:
        return tuple(each if isinstance(each, str) else blank(each) for each in wording)

    def measures(found: tuple[Measure[Typed], ...]) -> tuple[Measure[Blank], ...]:
        return tuple(Measure(it.name, blank(it.value), it.personal, it.lowest_wins) for it in found)

    lowered = Wordbook(
        template(book.goal),
        measures(book.scores),
        book.declares_scores,
        {name: Caption(each.kind, template(each.template)) for name, each in book.captions.items()},
        book.spaces,
        {deck: tuple(map(template, texts)) for deck, texts in book.cards.items()},
        book.pictures,
        {at: Ending(it.condition, it.winner, measures(it.ranking)) for at, it in book.endings.items()},
        book.meanings,
        book.causes,
    )
    return evolve(lowered, tables=tuple(cx.e.tables), functions=tuple(cx.e.functions))
