"""Groups and conditions in words. `values` adds the other cases of `value`."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.dispatch import Dispatch
from ruledsl.diagnostics import listed
from ruledsl.printing.rulebook.english import YOU, Phrase, Scope, a, is_plural, plural, so_many
from ruledsl.printing.rulebook.vocabulary import Vocabulary
from ruledsl.syntax import ast

value: Dispatch[Phrase] = Dispatch()
"""`value(words, scope, node)`."""

COMPASS = ("north", "south", "east", "west", "northeast", "northwest", "southeast", "southwest")
_BOUNDS = {
    "": "exactly",
    "above": "more than",
    "below": "fewer than",
    "at least": "at least",
    "at most": "at most",
}
_Test = ast.Is | ast.Holds | ast.Connected


def amount(words: Vocabulary, scope: Scope, node: ast.Expr) -> str:
    """As `value`, but a good by itself is one of it."""
    is_good = isinstance(node, ast.Word) and node.text in words.goods and node.text not in scope
    return "1 " * is_good + value(words, scope, node).object


def quantity(words: Vocabulary, scope: Scope, count: ast.Expr, noun: str) -> str:
    """`3 cards`, or `as many cards as the roll`."""
    if told := for_each_table(words, count, noun):
        return told
    said = value(words, scope, count).text
    return so_many(said, noun) if len(said.split()) == 1 else f"as many {plural(noun)} as {enclosed(said)}"


def for_each_table(words: Vocabulary, node: ast.Expr, noun: str = "") -> str:
    """`6, 4 or 2 cards (for 2, 3 or 4 players)`, for a sum that only the number of players decides."""
    if not (found := words.by_players(node)):
        return ""
    same = len(set(found.values())) == 1
    numbers = str(min(found.values())) if same else listed(map(str, found.values()))
    told = so_many(numbers, noun) if noun else numbers
    return told if same else f"{told} (for {listed(map(str, found))} players)"


def enclosed(said: str) -> str:
    """In brackets, unless it is short enough for its end to be plain."""
    return f"({said})" if len(said.split()) > 4 else said


def space(words: Vocabulary, scope: Scope, node: ast.Expr) -> str:
    said = value(words, scope, node).object
    return f"space {said}" if said.isdecimal() else said


def key_name(words: Vocabulary, key: ast.Key, noun: str) -> str:
    """`card rank`, for the key `card's rank` of some noun."""
    for index, step in enumerate(key.steps):
        words.read.add(step.name.text)
        words.use(ast.PropertyTerm, step.name.text, "" if index else noun)
    return " ".join(words.say(step.name.text) for step in key.steps)


def arguments(words: Vocabulary, scope: Scope, given: tuple[ast.Argument, ...]) -> str:
    said = []
    for each in given:
        label = "“you”" if each.label.text == "player" else f"the {words.say(each.label.text)}"
        what = value(words, scope, each.value).object
        said.append(label if what == label else f"{what} as {label}")
    return f"with {listed(said, 'and')}"


def ways_along(words: Vocabulary, scope: Scope, node: ast.Ways) -> str:
    barrier = "" if node.barrier is None else f", never passing through {value(words, scope, node.barrier)}"
    return f"along {group(words, scope, node.group, many=True)}{barrier}"


# --- Groups -------------------------------------------------------------------------------------------


def noun_of(words: Vocabulary, node: ast.Group) -> str:
    """The kind of its members, as a define's subject would name it."""
    name = node.noun.name.text
    for form in (ast.ValueTerm, ast.RelationTerm):
        for define in words.defines.get((form, name), ()):
            meaning = define.meaning and define.meaning.value
            if isinstance(meaning, ast.Some) and meaning.group.noun.name.text != name:
                return noun_of(words, meaning.group)
    return "card" if name in words.cards else "space" if name in words.spaces else name


def head_of(words: Vocabulary, name: str) -> str:
    words.use(ast.ValueTerm, name)
    words.use(ast.RelationTerm, name)
    is_kind_of_space = name in words.spaces and name not in words.kinds
    return "card name" if name == "name" else words.say(name) + " space" * is_kind_of_space


def range_of(words: Vocabulary, scope: Scope, node: ast.Range) -> str:
    return f"from {value(words, scope, node.low).object} to {value(words, scope, node.high).object}"


def _place(words: Vocabulary, scope: Scope, noun: ast.Noun) -> str:
    match noun:
        case ast.NounIn(place=ast.Word(text=deck)) if deck in words.decks:
            return " in the game"
        case ast.NounIn():
            place = value(words, scope, noun.place)
            return f" {'among' if place.noun == 'selection' else 'in'} {place.object}"
        case ast.NounInAny():
            return f" in {listed(value(words, scope, each).object for each in noun.places)}"
        case ast.NounOf():
            owner = value(words, scope, noun.owner)
            return f" of {'yours' if owner == YOU else owner.object}"
        case ast.NounRange():
            return f" {range_of(words, scope, noun.bounds)}"
        case ast.NounBeyond():
            start, way = value(words, scope, noun.start).object, value(words, scope, noun.direction)
            going = "in" if way.noun == "direction" else "going"
            return f" in a straight line beyond {start} ({going} {way.object})"
        case ast.NounRegions():
            return f" of touching {group(words, scope, noun.group, many=True)}"
    return ""


def group(words: Vocabulary, scope: Scope, node: ast.Group, *, many: bool = False) -> str:
    """Without a determiner: `card in your hand that is playable`."""
    noun, head = noun_of(words, node), head_of(words, node.noun.name.text)
    said = (plural(head) if many else head) + _place(words, scope, node.noun)
    # Within a clause about each member, a pronoun would be taken for that member.
    inner = {name: Phrase(each.in_full, each.noun) if each.in_full else each for name, each in scope.items()}
    clauses = node.filter.clauses if isinstance(node.filter, ast.Filters) else filter(None, [node.filter])
    member = Phrase("who" if noun == "player" else "that", noun, many)
    told = [_clause(words, inner, member, clause) for clause in clauses]
    said = f"{said} {' and '.join(told)}".strip()
    if node.ranking is not None:
        best, *ties = (_best(each.way.text, key_name(words, each.key, noun)) for each in node.ranking.keys)
        said += f" with {best}" + (f" (ties go to {', then to '.join(ties)})" if ties else "")
    return said


def _best(way: str, key: str) -> str:
    return f"the {('most' if way == 'highest' else 'fewest') if is_plural(key) else way} {key}"


def _clause(words: Vocabulary, scope: Scope, member: Phrase, clause: ast.That | ast.Whose) -> str:
    if isinstance(clause, ast.That):
        return _tested(words, scope, member, clause.test)
    key = key_name(words, clause.key, member.noun)
    if (lacks := _is_none(clause.test)) is not None:
        return f"{member} {member.verb('have')} {f'no {key}' if lacks else a(key)}"
    return _tested(words, scope, Phrase(f"whose {key}", plural=is_plural(key)), clause.test)


# --- Conditions ---------------------------------------------------------------------------------------


def condition(words: Vocabulary, scope: Scope, node: ast.Expr) -> str:
    said = value(words, scope, node)
    if said.noun == "condition":
        return said.text
    return f"{said} is {'ticked' if said.text.startswith('“') else 'true'}"


def guard(words: Vocabulary, scope: Scope, node: ast.Guard) -> str:
    return f"{node.keyword.text} {condition(words, scope, node.condition)}"


@value.case(ast.Both, ast.Either)
def _joined(words: Vocabulary, scope: Scope, node: ast.Both | ast.Either) -> Phrase:
    open_parts = [part for part in node.parts if words.truth(part) is None] or node.parts
    if words.truth(node) is not None:
        open_parts = node.parts
    said = [
        f"({text})" if len(open_parts) > 1 and _is_compound(words, part) else text
        for part in open_parts
        for text in [condition(words, scope, part)]
    ]
    joint = " and " if isinstance(node, ast.Both) else " or "
    return Phrase((f",{joint}" if any(joint in each for each in said) else joint).join(said), "condition")


def _is_compound(words: Vocabulary, node: ast.Expr) -> bool:
    inner = node.inner if isinstance(node, ast.Brackets) else node
    return isinstance(inner, ast.Both | ast.Either) and sum(words.truth(p) is None for p in inner.parts) > 1


@value.case(ast.Happened)
def _happened(words: Vocabulary, scope: Scope, node: ast.Happened) -> Phrase:
    who = ""
    if node.who is not None and node.label is not None:
        who = f" with {value(words, scope, node.who).object} as the {words.say(node.label.text)}"
    return Phrase(f"“{words.say(node.name.text)}” has {'not ' * bool(node.never)}happened{who}", "condition")


@value.case(ast.Claim)
def _claim(words: Vocabulary, scope: Scope, node: ast.Claim) -> Phrase:
    return Phrase(_claimed(words, scope, node.subject, node.test), "condition")


def _is_none(test: _Test) -> bool | None:
    """True for `is none`, and false for `is not none`."""
    if isinstance(test, ast.Is) and test.operand.span.text.lower() == "none":
        return test.negated is None
    return None


def members(words: Vocabulary, scope: Scope, node: ast.Count, *, many: bool = True) -> str:
    """What is counted."""
    said = "other " * bool(node.other) + group(words, scope, node.group, many=many)
    return said + " still in" * (said in ("player", "players") and bool(words.outline.all(ast.Eliminate)))


def _there_are(words: Vocabulary, scope: Scope, about: ast.Expr, test: _Test) -> str:
    """`there are at least 2 players`, where a count is compared with a plain number."""
    while isinstance(about, ast.Brackets):
        about = about.inner
    if isinstance(about, ast.Word) and about.text not in scope:
        about = words.shorthand(about.text) or about
    if not (isinstance(about, ast.Count) and isinstance(test, ast.Is)) or test.negated:
        return ""
    bound, number = _BOUNDS.get(test.relation.span.text if test.relation else ""), words.number(test.operand)
    if bound is None or number is None:
        return ""
    if (bound, number) == ("more than", 0):
        bound, number = "at least", 1
    how_many = "no" if (bound, number) == ("exactly", 0) else f"{bound} {number}"
    return (
        f"there {'is' if number == 1 else 'are'} {how_many} {members(words, scope, about, many=number != 1)}"
    )


def _claimed(words: Vocabulary, scope: Scope, about: ast.Expr, test: _Test) -> str:
    if counted := _there_are(words, scope, about, test):
        return counted
    subject, lacks = value(words, scope, about), _is_none(test)
    owned = isinstance(about, ast.Get) and about.step.name.text not in (*scope, *COMPASS)
    holder = value(words, scope, about.holder) if owned and isinstance(about, ast.Get) else None
    name = words.say(about.step.name.text) if isinstance(about, ast.Get) else ""
    if lacks is not None:
        if subject.chosen:
            return f"{f'no {subject.chosen}' if lacks else a(subject.chosen)} was chosen"
        if holder is not None:
            return f"{holder} {holder.verb('have')} {f'no {name}' if lacks else a(name)}"
        bare = subject.text.partition(" ")[2]
        if subject.text.startswith(("the ", "a ", "an ")):
            return f"there is {f'no {bare}' if lacks else a(bare)}"
    if isinstance(test, ast.Is) and isinstance(test.operand, ast.Constant) and lacks is None:
        holds = (test.operand.word.text == "true") == (test.negated is None)
        if holder is not None:
            return f"{holder} {holder.verb('be')} {'not ' * (not holds)}{name}"
        if subject.noun == "mark":
            return f"{subject} is {'not ' * (not holds)}ticked"
        return "it is not so that " * (not holds) + condition(words, scope, about)
    if isinstance(test, ast.Is) and subject.text == "the table":
        return f"“{words.say(test.operand.span.text)}” is {'not ' * bool(test.negated)}ticked"
    if holder is not None and name == "place" and isinstance(test, ast.Is) and test.relation is not None:
        side = {"at least": "higher", "at most": "lower"}.get(test.relation.span.text)
        if side and not test.negated and (number := words.number(test.operand)) is not None:
            return f"{holder} {holder.verb('be')} on space {number} or {side}"
        subject = evolve(subject, text=f"the number of {subject}")
    return _tested(words, scope, subject, test)


def _tested(words: Vocabulary, scope: Scope, subject: Phrase, test: _Test) -> str:
    if isinstance(test, ast.Connected):
        goal, ways = value(words, scope, test.operand).object, ways_along(words, scope, test.ways)
        return f"{subject} {subject.verb('be')} {'not ' * bool(test.negated)}connected to {goal} {ways}"
    if isinstance(test, ast.Is):
        relation = "".join(f"{word.text} " for word in (test.relation.words if test.relation else ()))
        what = _complement(words, scope, subject, test)
        if relation == "in " and subject.noun == "card" and _copies_are_alike(words):
            return f"{subject} {subject.verb('have')} {'no' if test.negated else 'a'} copy in {what}"
        return f"{subject} {subject.verb('be')} {'not ' * bool(test.negated)}{relation}{what}"
    if isinstance(test, ast.Bears):
        ability = words.say(test.operand.span.text)
        return f"{subject} {subject.verb('lack' if isinstance(test, ast.Lacks) else 'have')} “{ability}”"
    what = amount(words, scope, test.operand)
    if isinstance(test.operand, ast.Word) and value(words, scope, test.operand).noun == "card":
        what = "a copy of " * (_copies_are_alike(words) and not isinstance(test, ast.Fits)) + what
    if isinstance(test, ast.Fits):
        facing = "" if test.facing is None else f" when facing {value(words, scope, test.facing)}"
        return f"{subject} {subject.verb('fit')} {what}{facing}"
    return f"{subject} {subject.verb('hold')} {'at least ' * isinstance(test, ast.Covers)}{what}"


def _copies_are_alike(words: Vocabulary) -> bool:
    """Then to ask where a card is, is to ask where any copy of it is."""
    decks = words.program.decks
    return not any(deck.brought_by for deck in decks) and any(
        max(deck.copies, default=0) > 1 for deck in decks
    )


def _complement(words: Vocabulary, scope: Scope, subject: Phrase, test: ast.Is) -> str:
    operand = test.operand
    if isinstance(operand, ast.Word) and test.relation is None:
        name = operand.text
        is_mark = words.sort_of(name) == "mark" and name not in words.of_the_table
        if is_mark or (name not in scope and words.use(ast.AdjectiveTerm, name, subject.noun)):
            return words.say(name)
    if test.relation is not None and test.relation.words[0].text == "on":
        return space(words, scope, operand)
    said = value(words, scope, operand)
    same = test.relation is None and isinstance(operand, ast.Get) and said.noun in ("", "number")
    return "the same as " * same + said.object
