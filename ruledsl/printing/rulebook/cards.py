"""What each card shows and does."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import evolve, frozen

from ruledsl.drawing.cards import printed_card
from ruledsl.drawing.scene import Card, Fact
from ruledsl.machine.layout import Deck
from ruledsl.printing.rulebook import parts
from ruledsl.printing.rulebook.blocks import Step
from ruledsl.printing.rulebook.english import capital
from ruledsl.printing.rulebook.vocabulary import Vocabulary
from ruledsl.syntax import ast


@frozen
class Design:
    """All the copies of one card."""

    deck: Deck
    kind: int
    card: Card
    title: str
    copies: int
    """As many as the game starts with."""
    facts: tuple[str, ...]
    has_words: bool
    """Whether the designer says what it does. A bare list of abilities does not."""

    @property
    def name(self) -> str:
        """Of its line or row, which the cards of a series share."""
        return self.deck.fields[self.kind].get("name", self.deck.cards[self.kind])


def card_decks(words: Vocabulary) -> list[Deck]:
    """Not those that stand for goods."""
    return [deck for deck in words.program.decks if deck.name in words.decks]


def in_pile(words: Vocabulary, deck: Deck, pile: int) -> tuple[int, ...]:
    """The copies of each kind that a pile holds before the setup."""
    first = deck.counts + pile * len(deck.cards)
    return words.program.initial[first : first + len(deck.cards)]


def copies(words: Vocabulary, deck: Deck) -> list[int]:
    piles = [in_pile(words, deck, pile) for pile in range(len(deck.piles))]
    return [sum(pile[kind] for pile in piles) for kind in range(len(deck.cards))]


def designs(words: Vocabulary, deck: Deck) -> list[Design]:
    """Copies that the engine tells apart by a number are one design."""
    found: dict[object, Design] = {}
    declared = words.world.decks[deck.name].node
    blank = {
        words.say(each.name.text) for each in getattr(declared, "defaults", ()) if each.value.span.text == "0"
    }
    for kind, count in enumerate(copies(words, deck)):
        key = tuple(deck.fields[kind].items()) if deck.brought_by else kind
        if key in found:
            found[key] = evolve(found[key], copies=found[key].copies + count)
            continue
        card = printed_card(words.program, deck, kind)
        twin = deck.brought_by and deck.fields[kind + 1 : kind + 2] == (deck.fields[kind],)
        title = capital(card.name.rpartition(" ")[0] if twin else card.name)
        goods = [" + ".join(f"{good.value}\u00a0{good.name}" for good in card.goods)] if card.goods else []
        facts = (_fact(f) for f in card.facts if f.value != "0" or f.name not in blank)
        found[key] = Design(deck, kind, card, title, count, (*facts, *goods), _has_words(words, deck, kind))
    return list(found.values())


def _fact(fact: Fact) -> str:
    """`cost 3`, but `suit: hearts`."""
    return f"{fact.name}{':' * fact.value[:1].isalpha()} {fact.value}".strip()


def _has_words(words: Vocabulary, deck: Deck, kind: int) -> bool:
    fields, abilities = deck.fields[kind], words.world.decks[deck.name].abilities
    names = {
        deck.name,
        fields.get("name"),
        *(each.name.text for each in abilities if kind in abilities[each]),
    }
    return "text" in fields or not names.isdisjoint(words.program.words.captions)


def mentions(words: Vocabulary, design: Design) -> list[ast.Define]:
    """The words in use whose meaning names this card. The name of a whole series says little of one."""
    is_series = any(each.name.text == design.name and each.series for each in words.outline.all(ast.Cards))
    used = () if is_series else dict.fromkeys(words.terms)
    return [each for each in used if any(word.text == design.name for word in each.find(ast.Word))]


def effects(words: Vocabulary, design: Design) -> tuple[Step, ...]:
    """The rules that wait for it to be played, and then its abilities, in the order in which they act."""
    rules = (rule for rule in words.outline.rules.parts if isinstance(rule, ast.Rule))
    own = (rule for rule in rules if parts.card_named(words, rule) == design.name)
    return (
        *(step for rule in own for step in parts.reaction(words, rule, implied=True)),
        *_abilities(words, design),
    )


def _abilities(words: Vocabulary, design: Design) -> Iterator[Step]:
    abilities = words.world.decks[design.deck.name].abilities.items()
    borne = [(source, kinds[design.kind]) for source, kinds in abilities if design.kind in kinds]
    for source, how in sorted(borne, key=lambda each: each[1].order):
        if isinstance(source, ast.Cards):
            yield from parts.powers(words, source.body, {})
        elif source.body:
            given = [words.say(words.program.name(each.value, each.type.style)) for each in how.inputs]
            yield from parts.ability(words, source, given)
        else:
            yield Step(f"this card has “{words.say(source.name.text)}”")
