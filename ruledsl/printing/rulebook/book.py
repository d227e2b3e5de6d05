"""The rulebook and the player aid."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import frozen

from ruledsl.diagnostics import listed
from ruledsl.printing.rulebook import cards, material, parts, phrases
from ruledsl.printing.rulebook.blocks import NOTHING, Block, Heading, Paragraph, Step, entry, paragraphs
from ruledsl.printing.rulebook.english import YOU, a, capital, sentence, so_many
from ruledsl.printing.rulebook.vocabulary import Vocabulary, subject_of
from ruledsl.syntax import ast

_MOST_ON_AN_AID = 16
"""Of cards. A larger deck is left to speak for itself."""
_PERIODS = ("turn", "round")


@frozen
class Books:
    rulebook: tuple[Block, ...]
    aid: tuple[Block, ...]


def write(words: Vocabulary) -> Books:
    return _Writer(words).books()


def explained(words: Vocabulary, since: int, known: set[ast.Define] | None = None) -> list[Paragraph]:
    """The meanings of `words.terms[since:]` and of the words in those, unless known. They then are."""
    known, notes = set() if known is None else known, []
    while since < len(words.terms):
        define, since = words.terms[since], since + 1
        if define not in known:
            known.add(define)
            notes.append(Paragraph(parts.definition(words, define), aside=True))
    return notes


class _Writer:
    def __init__(self, words: Vocabulary) -> None:
        self.words, self.outline = words, words.outline
        self.rules = [part for part in words.outline.rules.parts if isinstance(part, ast.Rule)]
        self.cards = {deck.name: _by_name(cards.designs(words, deck)) for deck in cards.card_decks(words)}
        self.explained: set[ast.Define] = set()
        self.terms_read = 0
        words.terms, words.procedures, words.endings = [], [], []

    def books(self) -> Books:
        words, rules = self.words, self.outline.rules
        title = " + ".join((rules.title, *rules.variants))
        state = [*material.state(words), *material.geography(words)]
        setup = self._setup()
        in_setup = len(words.procedures)
        play = [*self._play(), *material.refills(words)]
        in_play = list(words.procedures[in_setup:])
        spaces = self._spaces(in_full=True)
        effects = list(self._cards())
        further = (each for rule in self.rules if self._is_further(rule) for each in self._rule(rule))
        others = _chapter("Further rules", list(further))
        procedures = self._procedures()
        goal, ending = self._goal(), self._ending()
        glossary = self._glossary()
        rulebook: tuple[Block, ...] = (
            Heading(title, 0),
            Paragraph(f"Rules for {rules.player_range}."),
            *goal, *ending,
            *_chapter("What to keep track of", state),
            *_chapter("How to read these rules", list(material.conventions(words))),
            *setup, *play, *spaces, *effects, *others, *_procedures(procedures, procedures),
        )  # fmt: skip
        rulebook += (*self._untold((*rulebook, *glossary)), *glossary)
        brief: tuple[Block, ...] = (
            *goal,
            *ending,
            *play,
            *self._spaces(in_full=False),
            *_procedures(procedures, in_play),
            *self._brief_cards(),
        )
        brief += (
            *self._untold(brief),
            Paragraph(
                "The rulebook has the setup, and any rule or word that is not explained here.", aside=True
            ),
        )
        return Books(rulebook, (Heading(f"{title}: player aid", 0), *brief))

    # --- The designer's own words -------------------------------------------------------------------

    def _goal(self) -> list[Block]:
        words = self.words
        if words.captions.goal:
            return _chapter("The goal", [Paragraph(words.captions.goal)])
        said = []
        for line in (each for each in self.outline.rules.parts if isinstance(each, ast.Score)):
            scores = (phrases.value(words, {"player": YOU}, each).text for each in line.values)
            said.append(Paragraph(f"What counts: {listed(scores, 'and')}."))
        return _chapter("The goal", said)

    def _untold(self, blocks: Sequence[Block]) -> list[Block]:
        """The texts that have found no place beside what they describe. Cards carry their own."""
        told, left = [each.whole for each in blocks if isinstance(each, Paragraph)], []
        for each in self.words.captions.glossary:
            name = self.words.say(each.name)
            if (
                each.text
                and each.kind not in ("card", "deck", "ability")
                and each.name not in ("setup", *_PERIODS)
                and not any(
                    each.text in it and name.lower() in it.replace(each.text, "").lower() for it in told
                )
            ):
                left.append(Paragraph(each.text, f"{capital(name)}:", 1, "•"))
        return _chapter("Good to know", left)

    def _caption(self, name: str) -> list[Block]:
        return [Paragraph(text, "In short:")] if (text := self.words.captions.text(name)) else []

    def _noted(self, blocks: Iterable[Block]) -> list[Block]:
        """The blocks, and below them the meaning of each word that they are the first to use."""
        noted = [*blocks, *explained(self.words, self.terms_read, self.explained)]
        self.terms_read = len(self.words.terms)
        return noted

    # --- The course of play -------------------------------------------------------------------------

    def _setup(self) -> list[Block]:
        steps = list(material.laying_out(self.words))
        if (flow := self.outline.flows.get("setup")) is not None:
            steps += parts.steps_of(self.words, flow, "during the setup")
        return _chapter("Setting up", [*self._caption("setup"), *self._noted(paragraphs(steps))])

    def _play(self) -> Iterator[Block]:
        words, flows = self.words, self.outline.flows
        if "round" in flows:
            yield Heading("A round")
            yield from self._caption("round")
            yield Paragraph("Play round after round, until the game ends.")
            yield from self._period(flows["round"], "round")
        turns = sorted(self.outline.all(ast.Flow), key=lambda flow: flow.kind is None)
        for flow in (each for each in turns if each.name.text == "turn"):
            yield Heading(capital(a("turn" if flow.kind is None else f"{words.say(flow.kind.text)} turn")))
            yield from self._caption("turn") if flow.kind is None else ()
            if flow.kind is None and self.outline.rules.most == 1:
                yield Paragraph("Take turn after turn.")
            elif flow.kind is None:
                order = (
                    "Turns go clockwise." if "round" in flows else "Player 1 begins, and turns go clockwise."
                )
                yield Paragraph(f"{order} On your turn:")
            yield from self._period(flow, "turn")

    def _period(self, flow: ast.Flow, period: str) -> list[Block]:
        """With the rules for when it starts and ends in their places."""
        words = self.words

        def reactions(event: type[ast.Trigger]) -> Iterator[Step]:
            for rule in self.outline.listeners(event, period):
                if not isinstance(rule, ast.CardRule):
                    yield from parts.reaction(words, rule)

        resets = [
            words.say(line.name.text)
            for line in self.outline.all(ast.Property)
            if any(each.period.text == period for each in line.find(ast.Reset))
        ]
        fresh = [Step(f"start afresh with {listed(self._fresh(resets), 'and')}")] if resets else []
        # A period that can be cut short may end without its last step.
        cut_short = any(each.name.text in (period, "round") for each in self.outline.all(ast.End))
        closing = "" if cut_short else f"at the end of {a(period)}"
        steps = (
            *fresh,
            *reactions(ast.Starts),
            *parts.steps_of(words, flow, f"during {a(period)}", closing),
            *reactions(ast.Ends),
        )
        return self._noted(paragraphs(steps))

    def _fresh(self, names: Sequence[str]) -> Iterator[str]:
        program = self.words.program
        for variable in program.variables:
            if (name := self.words.say(variable.name)) in names and not variable.internal:
                first = program.name(program.initial[variable.slot], variable.style)
                if first == "false" and variable.kind != "table":
                    yield f"no {self.words.say(variable.kind)} {name}"
                    continue
                first = {"false": "no", "true": "yes"}.get(first, self.words.say(first))
                whose = "" if variable.kind == "table" else f"each {self.words.say(variable.kind)}'s "
                yield f"{whose}“{name}” at {first}"

    def _ending(self) -> list[Block]:
        said = [Paragraph(sentence(each), depth=1, marker="•") for each in dict.fromkeys(self.words.endings)]
        return _chapter("How the game ends", said)

    # --- Rules and cards ----------------------------------------------------------------------------

    def _is_further(self, rule: ast.Rule) -> bool:
        event = rule.trigger
        in_play = isinstance(event, ast.Starts | ast.Ends) and event.subject.text in _PERIODS
        return not (in_play or _is_of_a_space(rule) or parts.card_named(self.words, rule))

    def _rule(self, rule: ast.Rule, space: str | None = None, summary: str = "") -> list[Block]:
        words, name = self.words, rule.name.text
        lead = words.say(name) if space in (None, name) else f"{words.say(space or '')} ({words.say(name)})"
        summary = f"{summary} {words.caption(name, 'rule')}".strip()
        steps = parts.reaction(words, rule)
        return self._noted(entry(f"{capital(lead)}.", steps, summary)) if steps else []

    def _spaces(self, *, in_full: bool) -> list[Block]:
        """Under the names that the board shows. In brief, a space's text stands for its rules."""
        words, blocks = self.words, list[Block]()
        texts = {e.name: e.text for e in words.captions.glossary if e.kind == "space" and e.text}
        for rule in filter(_is_of_a_space, self.rules):
            space = parts.space_named(words, rule)
            if not in_full:
                known = len(words.terms)
                blocks += () if space in texts else (*self._rule(rule, space), *explained(words, known))
            elif told := self._rule(rule, space, texts.get(space or "", "")):
                blocks += told
                texts.pop(space or "", None)
        blocks += (Paragraph(text, f"{capital(words.say(name))}.") for name, text in texts.items())
        return _chapter("The spaces", list(blocks))

    def _cards(self) -> Iterator[Block]:
        words = self.words
        for deck, named in self.cards.items():
            if not any(alike[0].card.text or cards.effects(words, alike[0]) for alike in named):
                continue
            yield Heading(f"The “{words.say(deck)}” cards" if len(words.decks) > 1 else "The cards")
            yield Paragraph("A card's steps are followed when it is played, unless they say otherwise.")
            for alike in named:
                yield from self._noted(self._card(alike, in_full=True))

    def _card(self, alike: Sequence[cards.Design], *, in_full: bool) -> Iterator[Paragraph]:
        """Of all the cards that have one name."""
        words, first = self.words, alike[0]
        title = first.title if len(alike) == 1 else capital(words.say(first.name))
        facts = (
            so_many(sum(each.copies for each in alike), "card"),
            *(first.facts if len(alike) == 1 else ()),
        )
        text = first.card.text if len({each.card.text for each in alike}) == 1 else ""
        yield Paragraph(f"({', '.join(facts)}) {text}".strip(), title)
        if in_full or not first.has_words:
            yield from paragraphs(steps := cards.effects(words, first))
            if not steps and (mentions := cards.mentions(words, first)):
                see = listed((f"“{words.say(each.term.name.text)}”" for each in mentions), "and")
                yield Paragraph(f"It has no steps of its own, but see the meaning of {see}.", depth=1)

    def _brief_cards(self) -> list[Block]:
        named = [alike for each in self.cards.values() for alike in each]
        telling = any(alike[0].card.text or cards.effects(self.words, alike[0]) for alike in named)
        if len(named) > _MOST_ON_AN_AID or not telling:
            return []
        known = len(self.words.terms)
        told = [each for alike in named for each in self._card(alike, in_full=False)]
        return _chapter("The cards", [*told, *explained(self.words, known)])

    def _procedures(self) -> dict[ast.Action, list[Block]]:
        """Each may refer to more of them."""
        words, told = self.words, dict[ast.Action, list[Block]]()
        while waiting := [each for each in dict.fromkeys(words.procedures) if each not in told]:
            for action in waiting:
                name = words.say(action.name.text)
                given = [
                    a(words.say(each.name.text)) for each in action.inputs or () if each.name.text != "player"
                ]
                lead = capital(name) + f" (with {listed(given, 'and')})" * bool(given)
                steps = parts.steps_of(words, action, f"in “{name}”") or NOTHING
                told[action] = self._noted(
                    entry(f"{lead}.", steps, words.caption(action.name.text, "action"))
                )
        return told

    def _glossary(self) -> list[Block]:
        words = self.words
        self._noted(())
        ordered = sorted(self.explained, key=lambda each: (each.term.name.text, subject_of(each)))
        said = [
            Paragraph(parts.definition(words, each), f"{capital(words.say(each.term.name.text))}.")
            for each in ordered
        ]
        return _chapter("Words with a special meaning", said)


def _procedures(told: Mapping[ast.Action, Sequence[Block]], wanted: Iterable[ast.Action]) -> list[Block]:
    blocks = [block for action in dict.fromkeys(wanted) for block in told[action]]
    advice = Paragraph("Follow one only when a step says so. Then go on from that step.")
    return _chapter("Procedures", blocks and [advice, *blocks])


def _by_name(designs: Iterable[cards.Design]) -> list[list[cards.Design]]:
    found: dict[str, list[cards.Design]] = {}
    for design in designs:
        if design.copies:
            found.setdefault(design.name, []).append(design)
    return list(found.values())


def _is_of_a_space(rule: ast.Rule) -> bool:
    return isinstance(rule.trigger, ast.Enters | ast.Lands)


def _chapter(title: str, blocks: Sequence[Block]) -> list[Block]:
    return [Heading(title), *blocks] if blocks else []
