"""The words that fit at a place. The grammar says which keywords do, and the words before it which names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

from attrs import frozen

from ruledsl.compiler.check.names import offered_by
from ruledsl.compiler.typed.references import Symbol
from ruledsl.compiler.typed.types import CORNERS
from ruledsl.compiler.variants.parts import PART_KINDS
from ruledsl.diagnostics import article
from ruledsl.ide import reach
from ruledsl.ide.study import Study, lines_of, part_named
from ruledsl.ide.symbols import declarations, kinds
from ruledsl.ide.text import Edit, edited
from ruledsl.project import bundled_games
from ruledsl.syntax import ast
from ruledsl.syntax.lines import PIECES, clean, split_rows
from ruledsl.syntax.parser import expected, start_below

Names = dict[str, str]
"""Each with what it is. The likeliest come first."""

_N = reach.NAME.pattern
_CHANGE = r"(?:(?:add|replace) )?"
_HOLDER = re.compile(
    rf"((?:\((?:[^()]|\([^()]*\))*\)|this card|its {_N}|{_N}(?: [0-9]+)?)(?:'s (?:earlier )?{_N})*)"
    r"'s (?:earlier )?$"
)
_PERIODS = dict.fromkeys(("turn", "round", "game"), "")
_TYPES = dict.fromkeys(("number", "mark", "pile", "stack", "bundle", "direction"), "type")
_NOUNS = ("list", "piece", "kind", "kind of space", "link", "card", "board")
_NO_VALUES = ("field", "deck", "die", "link")
_LONGEST = 400
"""Of a line, only so much before the cursor is searched for the place's sort."""


@frozen
class Completion:
    start: int
    """Where the word that is being typed begins."""
    words: Mapping[str, str]


def complete(study: Study, file: str, offset: int) -> Completion:
    text = study.text(file)
    row = text.position(offset)[0]
    begin, end = text.row(row)
    start = offset
    while start > begin and re.match(reach.LETTER, clean(text.text[start - 1])):
        start -= 1
    before = split_rows(text.text[begin:start])[0]
    pieces = list(PIECES.finditer(before))
    if any(piece["comment"] for piece in pieces) or text.text[start:offset][:1].isdigit():
        return Completion(start, {})
    code = clean(before + "Q")[:-1]
    if code.endswith("'"):
        return Completion(start, {})
    # The rest of the file stays the same while this row is typed, and so is checked only once.
    margin = before[: len(before) - len(before.lstrip())]
    others = study.with_texts({file: edited(text.text, [Edit(begin, end, margin + "?")])})
    place = _Place(others, file, row, code.lstrip())
    return Completion(
        start, {word: what for word, what in place.words().items() if reach.NAME.fullmatch(word)}
    )


class _Place:
    def __init__(self, study: Study, file: str, row: int, code: str) -> None:
        self.study, self.file, self.row = study, file, row
        path = reach.path_to(study.sources.texts[file], row)
        changes = isinstance(study.tree(file).header, ast.Variant)
        self.start = (
            "header" if len(path) < 2 and not (path and path[0][0]) else "change" if changes else "part"
        )
        self.in_ability = False
        for _, line in path[:-1]:
            self.start = start_below(line, self.start)
            self.in_ability |= self.start == "power"
        # The row may go on from the one above, whose code then ends with the stand-in for this one.
        self.code = (path[-1][1].code.removesuffix("?") if path else "") + code
        if self.code.count('"') % 2:
            braces = re.search(r'\{([^{}"]*)$', self.code)
            self.start, self.code = ("cond", braces[1]) if braces else ("", "")

    def words(self) -> Names:
        follows = expected(self.code, self.start) if self.start else set()
        fitting = follows if self.in_ability else follows - {"its", "this"}
        if self.code.removeprefix("remove ").strip() in PART_KINDS and self.start == "change":
            fitting -= {"at", "between"}  # These follow a kind of space, not a kind of part.
        own = dict.fromkeys(sorted(word for word in fitting if word.islower() and word.isalpha()), "")
        if "NAME" not in follows:
            return own
        tail = self.code[-_LONGEST:]
        for starts, pattern, names in _PLACES:
            if (not starts or self.start in starts.split()) and (match := re.search(pattern, tail)):
                found = names(self, match)
                return found | {word: "" for word in own if word not in found}
        if follows & {"NUMBER", "this"}:
            values = self.values()
            return values | {word: "" for word in own if word not in values}
        return own

    @cached_property
    def near(self) -> dict[str, Symbol]:
        above = reach.names_in_reach(self.study, self.file, self.row)
        return reach.names_given(self.study, self.code) | above

    def of_kind(self, *wanted: str) -> Names:
        found = {name: kind for name, kind in kinds(self.study).items() if kind in wanted}
        parts = (each for symbols in declarations(self.study).values() for each in symbols)
        return found | {each.name: each.kind for each in parts if each.kind in wanted}

    def defines(self, *forms: type) -> Names:
        keys = self.study.checker.world.defines if self.study.checker else {}
        return {key.name: "define" for key in keys if key.form in forms}

    def values(self) -> Names:
        found = {name: str(each.type or "") for name, each in reversed(self.near.items())}
        found |= self.decisions() if self.start == "preference" else {}
        found |= {"player": "a player"} | self.owned("table") | self.defines(ast.ValueTerm)
        return found | {
            name: kind
            for name, kind in (self.nouns() | dict(kinds(self.study))).items()
            if kind not in _NO_VALUES and name not in found
        }

    def nouns(self) -> Names:
        world = self.study.checker and self.study.checker.world
        every = {"player": "kind", "number": "kind"}
        every |= {"card": "kind"} if world and world.card_decks else {}
        every |= dict.fromkeys(("space", "neighbour", "direction"), "kind") if world and world.boards else {}
        every |= {"corner": "kind"} if world and CORNERS in world.boards else {}
        every |= {"region": "kind"} if world and (world.map or world.boards) else {}
        groups = {
            key.name: "define"
            for key, node in (world.defines.items() if world else ())
            if key.form is ast.RelationTerm or (node.meaning and isinstance(node.meaning.value, ast.Some))
        }
        return every | groups | self.of_kind(*_NOUNS)

    def counted(self) -> Names:
        """What can follow a number: goods, or the name of a card."""
        decks = self.study.checker.world.decks.values() if self.study.checker else ()
        goods = {deck.goods.name for deck in decks if deck.goods is not None}
        near = {
            name: str(each.type) for name, each in self.near.items() if each.type and each.type.of in goods
        }
        return near | self.of_kind(*goods, "card")

    def adjectives(self) -> Names:
        return self.marks() | self.defines(ast.AdjectiveTerm) | {"empty": "", "over": ""}

    def marks(self) -> Names:
        found = self.study.checker.world.properties.values() if self.study.checker else ()
        return {each.name: "mark" for each in found if each.type.sort == "truth" and not each.internal}

    def owned(self, holder: str) -> Names:
        """What can follow `'s`. If the holder's type is not known, that is whatever anything has."""
        if (cx := self.study.checker) is None:
            return {}
        types = reach.types_of(self.study, holder, self.near)
        if not types:
            if board := cx.world.board_named(holder):
                return dict.fromkeys(board.names, "space")
            types = [things.type for things in cx.world.things.values()]
            types += [deck.type for deck in cx.world.card_decks.values()]
            types += [board.type for board in cx.world.boards.values()]
        elif types[0].sort == "word":
            types = [deck.type for deck in cx.world.card_decks.values() if holder in deck.named]
        known = declarations(self.study)
        return {
            name: known[name][0].kind if name in known else ""
            for type_ in types
            for name in offered_by(cx, type_)
        }

    def inherited(self, kind: str) -> Names:
        """The parts of one kind that the bases of this variant have."""
        return {word: kind for key, word in self._inherited() if key == kind}

    def _inherited(self) -> Iterator[tuple[str, str]]:
        for file in (each for each in self.study.rule_files if each != self.file):
            for line, parent in lines_of(self.study.tree(file)):
                if not isinstance(line, ast.Remove) and (named := part_named(line, parent)):
                    yield named[0].kind, re.split("[ ']", named[0].name)[0]

    def inputs(self, taker: str) -> Names:
        if (cx := self.study.checker) is None:
            return {}
        part = cx.outline.actions.get(taker) or cx.world.define(ast.ValueTerm, "", taker)
        return {each.name.text: article(each.noun.text) for each in (part and part.inputs) or ()}

    def decisions(self) -> Names:
        cx = self.study.checker
        return {word.text: "decision" for word in cx.outline.namings()} if cx else {}

    def bases(self) -> Names:
        path = self.study.found.paths.get(self.file)
        places = [] if path is None else [path.parent.parent, path.parent]
        names = (
            name for place in (*places, bundled_games.folder()) for name in bundled_games.rule_files(place)
        )
        return {name: "game" for name in names if path is None or name != path.stem}


def _nothing(place: _Place, match: re.Match[str]) -> Names:
    """The name is a new one."""
    return {}


def _kinds(*wanted: str, **more: str) -> Callable[[_Place, re.Match[str]], Names]:
    return lambda place, _: place.of_kind(*wanted) | more


def _anchors(place: _Place, match: re.Match[str]) -> Names:
    return place.of_kind(match[1])


def _looks(place: _Place, match: re.Match[str]) -> Names:
    return {**kinds(place.study), **place.of_kind("property", "option")}


_PLACES: list[tuple[str, str, Callable[[_Place, re.Match[str]], Names]]] = [
    ("header", r"(?: of|,) $", lambda place, _: place.bases()),
    ("change", r"^remove $", lambda *_: dict.fromkeys(PART_KINDS, "")),
    ("change", r"^move $", lambda place, _: place.inherited("feature")),
    ("change", r"^set \w+'s $", _kinds("field", copies="")),
    ("change", r"^replace (?:track|loop|network|grid|hexgrid) $", lambda place, _: place.inherited("board")),
    ("change", r"^(?:replace|remove) (\w+) $", lambda place, match: place.inherited(match[1])),
    ("change", r"^add (deck|list|board) $", lambda place, match: place.inherited(match[1])),
    ("change beat", r"^set $", _kinds("parameter")),
    ("", r"\b(rule|modifier|phase|option) [^,]*, (?:before|after) $", _anchors),
    ("part change", rf"^{_CHANGE}define .*(?:'s|\bis) $", lambda place, _: _term(place)),
    ("part change", rf"^{_CHANGE}define $", lambda place, _: place.nouns()),
    ("cards", r", $", _kinds("field")),
    ("", _HOLDER.pattern, lambda place, match: place.owned(match[1])),
    ("", r"\bits $", lambda place, _: place.owned("card")),
    ("", r"\b(?:after each|reset each) $", lambda *_: dict(_PERIODS)),
    ("", r"\bseen by $", lambda *_: dict.fromkeys(("all", "none", "owner", "team"), "")),
    ("", r"\b(?:pile|stack) of $", _kinds("deck")),
    ("", r"\bbundle of $", _kinds("list")),
    ("", rf"(?:^do |\()({_N}) with .* as $", lambda place, match: place.inputs(match[1])),
    ("statement", r"^mark .* as (?:not )?$", lambda place, _: place.marks()),
    ("preference", r"(?: as|^prefer the) $", lambda place, _: place.decisions()),
    ("preference", r"^prefer $", lambda place, _: place.of_kind("option") | place.values()),
    ("preference", r"\b(?:highest|lowest) $", lambda place, _: place.values()),
    ("", r" as $", _nothing),
    ("statement", r"^do $", _kinds("action", nothing="")),
    ("statement", r"^(?:end|cancel) $", _kinds("phase", "action", **_PERIODS)),
    ("statement", r"^eliminate .* from $", lambda *_: {"game": "", "round": ""}),
    ("statement", r"^roll $", _kinds("die")),
    ("statement", r"^take (?:one )?$", _kinds("turn")),
    ("statement", r"^move \S+ along $", _kinds("link")),
    ("statement", r"^(?:move|turn) \S+ $", _kinds("direction")),
    ("", r"\binstead of $", _kinds("action")),
    (
        "beat",
        r"\b(?:chooses|rolls|gives) (?:.*[,+] )?$",
        lambda place, _: place.of_kind("option") | place.values(),
    ),
    ("beat", r"^when $", lambda place, _: place.of_kind("die") | place.values() | place.decisions()),
    ("part change power", r"\bwhen $", _kinds("action", "phase", "piece", player="", turn="", round="")),
    ("part change", rf"^{_CHANGE}(?:look|text) $", _looks),
    ("part change", rf"^{_CHANGE}scenario .* from $", _kinds("phase", setup="")),
    ("part change", rf"^{_CHANGE}(?:standing|payoff) of $", lambda *_: {"player": ""}),
    (
        "part change power",
        r"\bmodifier .*\bon $",
        lambda place, _: place.defines(ast.ValueTerm) | place.nouns(),
    ),
    ("inclusion", r"^$", _kinds("card")),
    ("property", r": an? $", lambda place, _: _TYPES | place.nouns()),
    ("", r"\b(?:whose|highest|lowest|total) $", lambda place, _: place.owned(_noun_before(place.code))),
    ("", r"\bis (?:not )?$", lambda place, _: place.adjectives() | place.values()),
    ("", r"\b[0-9]+ $", lambda place, _: place.counted()),
    ("", r"\bhas (?:no )?$", _kinds("ability")),
    ("", r"\b(?:an?|another|every|no|other|each|the|first) $", lambda place, _: place.nouns()),
]
"""The start symbols in which each holds, or "" for all; what stands before the cursor; the names that fit."""


def _term(place: _Place) -> Names:
    """After a define's colon, names are used. Before it, one is given."""
    if ":" not in place.code:
        return {}
    holder = _HOLDER.search(place.code[-_LONGEST:])
    return place.owned(holder[1]) if holder else place.adjectives() | place.values()


def _noun_before(code: str) -> str:
    """What is meant by `whose`, or is ranked `with the highest`. It is not known yet after `the total`."""
    nouns = re.findall(rf"\b(?:an?|another|every|other|each|the|first) (?!other |first )({_N}) ", code)
    nouns = [noun for noun in nouns if noun not in ("highest", "lowest", "total")]
    return nouns[-1] if nouns and re.search(r"(whose|(with|then) the \w+) $", code) else ""
