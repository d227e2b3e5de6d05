"""What the declarations say: what there is to keep track of, and how the table is laid."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from ruledsl.diagnostics import listed
from ruledsl.printing.rulebook import cards, phrases
from ruledsl.printing.rulebook.blocks import Paragraph, Step
from ruledsl.printing.rulebook.english import Phrase, a, capital, plural, sentence, so_many
from ruledsl.printing.rulebook.phrases import value
from ruledsl.printing.rulebook.vocabulary import Vocabulary
from ruledsl.syntax import ast

_SEEN = {
    "all": "face up for all to see",
    "owner": "seen only by its owner",
    "team": "seen only by its owner's team",
    "none": "face down and seen by nobody",
}
_UNLIMITED = 99
"""A range that goes this high is only there because the language asks for one."""
_SECRET = {"owner": "only its owner knows it", "team": "only the team knows it", "none": "nobody may know it"}


def state(words: Vocabulary) -> Iterator[Paragraph]:
    for has in words.outline.all(ast.Has):
        holder = words.say(has.holder.text) + ("" if has.of is None else f" of the {words.say(has.of.text)}")
        lines = [each for each in has.lines(ast.Property) if each.name.text != "place"]
        if lines:
            yield Paragraph("Shared by all:" if holder == "table" else f"Each {holder} has:")
        for line in lines:
            name = "each " * bool(line.each) + words.say(line.name.text)
            told, use = _property(words, line), words.caption(line.name.text, "property", "pile")
            yield Paragraph(f"{told}. {use}".strip(), f"{capital(name)}:", 1, "•")
    for kind in words.kinds.values():
        if kind.role == "list":
            entries = (_entry(words, each, kind.fields[each - kind.first]) for each in kind.values)
            yield Paragraph(f"The {plural(words.say(kind.name))} are, in order: {listed(entries, 'and')}.")


def geography(words: Vocabulary) -> Iterator[Paragraph]:
    """What a board's drawing does not show."""
    for node in words.outline.rules.parts:
        if isinstance(node, ast.Board):
            name = words.say(node.name.text)
            yield Paragraph(" ".join(map(sentence, _ways(words, node))), f"The {name}.")
            for line in node.body:
                if told := _lines(words, line):
                    yield Paragraph(sentence(told), depth=1, marker="•")


def _ways(words: Vocabulary, node: ast.Board) -> Iterator[str]:
    if isinstance(node, ast.Track):
        forward, back = words.say(node.going.forward.text), node.going.back
        yield f"“{forward}” leads to the higher numbers" + (
            f", and “{words.say(back.text)}” to the lower" if back else ""
        )
        yield from ["the last space leads on to the first"] * (node.shape.text == "loop")
    elif isinstance(node, ast.Network):
        yield "each link is one step, and joins two neighbours"
        if node.going is not None:
            against = node.going.back and f", and “{words.say(node.going.back.text)}” goes against them"
            yield f"“{words.say(node.going.forward.text)}” follows the arrows{against or ''}"
            yield "at a fork, the owner of the piece chooses the way"
    else:
        square = isinstance(node, ast.Grid) and node.shape.text == "grid"
        corners = isinstance(node, ast.Grid) and node.diagonals is not None
        near = "eight round" if corners else "four beside" if square else "six round"
        yield f"a space's neighbours are the {near} it"
        yield "north is the top"
        yield "rows are counted from the top, and columns from the left"


def _lines(words: Vocabulary, line: ast.Line) -> str:
    if not isinstance(line, ast.Lines | ast.ListedLines | ast.Shaped):
        return ""
    name = words.say(line.name.text)
    if isinstance(line, ast.Lines):
        ways = listed(each.text for each in line.ways)
        return f"{a(name)} is any {value(words, {}, line.length)} spaces in a straight run, going {ways}"
    if isinstance(line, ast.Shaped):
        freely = listed((each.text for each in line.freedoms or ()), "and")
        shapes = f"a shape of the {plural(words.say(line.source.text))}"
        return f"{a(name)} is any place where {shapes} can lie" + f", which may be {freely}" * bool(freely)
    runs = (", ".join(value(words, {}, each).text for each in run) for run in line.spaces)
    return "; ".join(f"{name} {number} is the spaces {run}" for number, run in enumerate(runs, 1))


def _entry(words: Vocabulary, entry: int, fields: Mapping[str, str]) -> str:
    shown = (f"{words.say(name)} {words.say(each)}" for name, each in fields.items() if name != "name")
    facts = ", ".join(shown)
    return words.say(words.program.name(entry)) + f" ({facts})" * bool(facts)


def _property(words: Vocabulary, line: ast.Property) -> str:
    noun, sort = line.noun, line.noun.name.text
    seen = next((each.by.text for each in line.find(ast.Seen)), "all")
    of = words.say(noun.owner.span.text) if isinstance(noun, ast.NounOf) else ""
    if sort in ("pile", "stack"):
        kept = "a pile of" if sort == "pile" else "an ordered pile of"
        what = f"{kept} {f'“{of}” ' * (len(words.decks) > 1)}cards"
        if sort == "stack" and seen in ("owner", "team"):
            return f"{what}, face down. Its owner may know which cards are in it, but not their order"
        return f"{what}, {_SEEN[seen]}"
    if sort == "bundle":
        told = [f"a heap of {of} tokens"]
    elif sort == "mark":
        told = ["yes or no, and at first no" if not any(line.find(ast.Starting)) else "yes or no"]
    elif isinstance(noun, ast.NounRange) and (words.number(noun.bounds.high) or 0) >= _UNLIMITED:
        told = ["a number"]
    else:
        told = [a(phrases.group(words, {}, ast.Group(noun, span=noun.span)))]
    start = next(line.find(ast.Starting), None)
    if any(line.find(ast.OrNone)):
        told.append("or none" if start else "or none, as it is at first")
    elif start is None and isinstance(noun, ast.NounRange):
        low, high = words.number(noun.bounds.low), words.number(noun.bounds.high)
        outside = low is not None and high is not None and not low <= 0 <= high
        told.append(f"at first {low if outside else 0}")
    if start is not None:
        told.append(f"at first {value(words, {}, start.value)}{' of each' * bool(start.each)}")
    said = ", ".join(told)
    said += "".join(f"; it starts afresh each {each.period.text}" for each in line.find(ast.Reset))
    said += "; it starts afresh when the card leaves its pile" * any(line.find(ast.Fleeting))
    return said + (f"; {_SECRET[seen]}" if seen in _SECRET else "")


def laying_out(words: Vocabulary) -> Iterator[Step]:
    """What holds before the first line of `setup`."""
    outline, rules = words.outline, words.outline.rules
    if rules.most > 1:
        yield Step("sit round the table, and agree who is player 1; the others are numbered on clockwise")
    for team in outline.all(ast.Team):
        members = listed((value(words, {}, each).text for each in team.members), "and")
        yield Step(f"the team “{words.say(team.name.text)}” is {members}")
    for board in words.program.boards:
        if not board.corners:
            name = words.say(board.name)
            yield Step(f"lay out the {name}" if board.copies is None else f"give each player {a(name)}")
    for has in outline.all(ast.Has):
        for line in has.lines(ast.Property):
            yield from _starting(words, has, line)
    for piece in outline.all(ast.Piece):
        yield Step(_piece(words, piece))
    yield from _piles(words)


def _starting(words: Vocabulary, has: ast.Has, line: ast.Property) -> Iterator[Step]:
    if (start := next(line.find(ast.Starting), None)) is None or any(line.find(ast.Reset)):
        return
    holder, name, first = (
        words.say(has.holder.text),
        words.say(line.name.text),
        value(words, {}, start.value).text,
    )
    if name == "place":
        what = "each player's pawn" if holder == "player" else f"each {holder}"
        yield Step(f"put {what} on {_space(first)}")
    elif first != "0":
        what = Phrase(f"each {holder}").owning(name) if holder != "table" else f"the {name}"
        if line.noun.name.text == "bundle":
            yield Step(f"put {first}{' of each kind' * bool(start.each)} into {what}")
        elif line.each is None:
            yield Step(f"set {what} to {first}")


def _space(said: str) -> str:
    return f"space {said}" if said.isdecimal() else said


def _piece(words: Vocabulary, piece: ast.Piece) -> str:
    name, count = words.say(piece.name.text), value(words, {}, piece.count).text
    pieces = so_many(count, name)
    if piece.starts is None:
        return f"give each player {pieces}" if piece.per else f"keep {pieces} ready"
    places = listed((_space(value(words, {}, each).text) for each in piece.starts), "and")
    return (
        f"put {pieces}{' of each player' * bool(piece.per)} on {places}"
        + f", in that order{' from player 1' * bool(piece.per)}" * (len(piece.starts) > 1)
    )


def _piles(words: Vocabulary) -> Iterator[Step]:
    for deck in cards.card_decks(words):
        declared, told = words.world.decks[deck.name], set[str]()
        for index, pile in enumerate(deck.piles):
            counts = cards.in_pile(words, deck, index)
            if not any(counts) or pile.name in told:
                continue
            alike = [each for each in deck.piles if each.name == pile.name]
            same = all(cards.in_pile(words, deck, deck.piles.index(each)) == counts for each in alike)
            where = words.say(pile.label) if "'s " in pile.label else f"the {words.say(pile.label)}"
            if same and len(alike) > 1:
                told.add(pile.name)
                where = f"each {words.say(pile.label.split()[0])}'s {words.say(pile.name)}"
            is_full = any(words.properties[pile.name].find(ast.Full))
            share = "a full set of" if len(alike) > 1 or sum(counts) < declared.total else "all"
            what = f"{share} {sum(counts)} “{words.say(deck.name)}” cards"
            if not is_full:
                names: Counter[str] = Counter()
                for kind, count in enumerate(counts):
                    names[deck.fields[kind].get("name", declared.cards[kind])] += count
                what = "these cards"
                where += (
                    f": {', '.join(f'{count} {words.say(name)}' for name, count in names.items() if count)}"
                )
            hidden = pile.viewers == 0 or pile.order is not None
            yield Step(f"{'shuffle' if hidden else 'put'} {what} into {where}")


def _refill(words: Vocabulary, pile: str, source: str) -> str:
    name = words.say(pile)
    which, whose = (f"the {name}", "the") if pile in words.of_the_table else (a(name), "its owner's")
    return (
        f"When a card is needed from {which} and it is empty, first shuffle {whose} {words.say(source)} "
        "to form a new one. If there are still too few cards, take what there is"
    )


def refills(words: Vocabulary) -> Iterator[Paragraph]:
    return (Paragraph(sentence(_refill(words, *each))) for each in words.refills.items())


def conventions(words: Vocabulary) -> Iterator[Paragraph]:
    """What the language takes for granted, as far as this game needs it."""
    outline, program = words.outline, words.program

    def uses(*kinds: type[ast.Node]) -> bool:
        return any(outline.all(kind) for kind in kinds)

    said = [
        "“You” is the player who is acting: as a rule, the one whose turn it is. Follow the steps in order"
    ]
    if program.words.captions:
        said.append("Where steps stand below a summary, they say the same in full. Do it only once")
    if uses(ast.Define):
        said.append(
            "A word with a special meaning is explained in small type where it first matters, and again at "
            "the end. There, “you” and anything “in question” are the player and the thing that the step is "
            "about"
        )
    if uses(ast.Arrives, ast.Leaves, ast.Draws, ast.Changes):
        said.append("A rule that begins with “whenever” does not apply while you are setting up")
    if uses(ast.Deal):
        said.append(
            "Cards are dealt and drawn unseen, at random. So shuffle a pile before dealing from it if cards "
            "have been put into it, unless it is an ordered pile. Anyone may count any pile"
        )
    if uses(ast.Move, ast.Jump, ast.Along):
        said.append(
            "A piece that is moved goes space by space, and lands on the last. A move of 0 spaces is no "
            "landing. If a space moves it on, it lands again, and the new space acts too. A piece that is "
            "put somewhere does not land. Pieces may share a space, unless a rule forbids it"
        )
    if uses(ast.Eliminate):
        said.append(
            "A player who is out takes no turns, cannot be chosen, and is not counted among the players. "
            "One who is out of a round is back in for the next"
        )
    if program.map is not None:
        said.append(
            "A site is a place for a tile, beside one that is laid; site 1 is where the first goes. A tile "
            "fits if each side matches the side that it touches. A patch is one stretch of terrain on one "
            "tile, and patches that meet are a region. A region's size is its number of tiles. Its openings "
            "are where it meets an empty site, and with none it is closed"
        )
    if any(getattr(each, "defaults", ()) for each in outline.all(ast.Deck)):
        said.append("A number that a card does not show is 0")
    if uses(ast.Rule):
        said.append("If several rules apply at once, follow them in the order in which they are printed")
    yield from (Paragraph(sentence(each), depth=1, marker="•") for each in said)
