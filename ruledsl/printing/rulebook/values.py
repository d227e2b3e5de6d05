"""Names, properties and arithmetic in words."""

from __future__ import annotations

from ruledsl.printing.rulebook.english import YOU, Phrase, Scope, a, is_plural, so_many
from ruledsl.printing.rulebook.phrases import (
    COMPASS,
    amount,
    arguments,
    enclosed,
    for_each_table,
    group,
    head_of,
    key_name,
    members,
    noun_of,
    range_of,
    value,
    ways_along,
)
from ruledsl.printing.rulebook.vocabulary import Vocabulary
from ruledsl.syntax import ast

_OPERATORS = {"+": "plus", "-": "minus", "*": "times"}
_GIVEN = {"old_value": "the value that it had before", "change": "the change", "game": "the game"}
_NOUNS = ("space", "card", "corner", "edge", "region", "direction", "pile", "number")

# --- Names --------------------------------------------------------------------------------------------


@value.case(ast.Word)
def _word(words: Vocabulary, scope: Scope, node: ast.Word) -> Phrase:
    name, said = node.text, words.say(node.text)
    if name in scope:
        return scope[name]
    if name in words.parameters:
        return Phrase(str(words.parameters[name]).lower(), "number")
    if (meaning := words.shorthand(name)) is not None:
        return value(words, scope, meaning)
    if words.use(ast.ValueTerm, name):
        return Phrase(f"the {said}", plural=is_plural(said))
    if name in words.of_the_table:
        return _of_the_table(words, words.of_the_table[name])
    if name == ast.THIS_CARD:
        return Phrase(name, "card")
    if name in words.dice:
        return Phrase(f"the {said}" if said.endswith((" die", " dice")) else f"the {said} die")
    kind = words.kinds.get(name)
    if name == "table" or name in words.boards or (kind and kind.role == "piece" and kind.count == 1):
        return Phrase(f"the {said}", name)
    if len(words.spaces.get(name, ())) == 1:
        return Phrase(f"the {said} space", "space")
    if kind is not None or name in _NOUNS:
        return Phrase(f"the {said} in question", name)
    return Phrase(_GIVEN.get(name, said), words.entries.get(name, ""))


def _of_the_table(words: Vocabulary, declared: ast.Property) -> Phrase:
    said, sort = words.say(declared.name.text), declared.noun.name.text
    if sort == "mark":
        return Phrase(f"“{said}”", sort)
    if sort in ("pile", "stack"):
        is_adjective = said.endswith(("ed", "en", "wn", "aside"))
        return Phrase(f"the {said}{' pile' * is_adjective}", sort, is_plural(said))
    if sort == "number" and said.endswith((" out", "ed")):
        said = f"“{said}” count"
    period = next((each.period.text for each in declared.find(ast.Reset)), None)
    return Phrase(f"this {period}'s {said}" if period else f"the {said}", sort, is_plural(said))


@value.case(ast.Get)
def _get(words: Vocabulary, scope: Scope, node: ast.Get) -> Phrase:
    return _step(words, scope, value(words, scope, node.holder), node.step)


def _step(words: Vocabulary, scope: Scope, holder: Phrase, step: ast.Step) -> Phrase:
    name, sort = step.name.text, words.sort_of(step.name.text)
    words.read.add(name)
    said = "earlier " * bool(step.earlier) + words.say(name)
    if words.use(ast.PropertyTerm, name, holder.noun) or sort or name in words.fields:
        if holder.text == "the table" and name in words.of_the_table:
            return _of_the_table(words, words.of_the_table[name])
        if name != "place":
            said += " pile" * (
                sort in ("pile", "stack") and said.endswith(("ed", "en", "wn", "aside", "ght"))
            )
            return Phrase(holder.owning(said), sort, is_plural(said))
    if name == "place":
        return Phrase(holder.owning("space"), "space")
    if name in ("next", "previous"):
        side = "after" if name == "next" else "before"
        return Phrase(
            f"the {name} player" if holder == YOU else f"the player {side} {holder.object}", "player"
        )
    if name == "number" and holder.noun == "player":
        return Phrase(holder.owning("seat number"), "number")
    if name == "size" and holder.noun in ("pile", "stack", "bundle"):
        return Phrase(
            f"the number of {'goods' if holder.noun == 'bundle' else 'cards'} in {holder}", "number"
        )
    if holder.noun in ("space", "site") and (
        name == "direction" or (name in scope and scope[name].noun == "direction")
    ):
        return Phrase(
            f"the next space from {holder.object} in {value(words, scope, step.name).object}", "space"
        )
    if name in COMPASS or (
        holder.noun == "space" and any(name in each.directions for each in words.program.boards)
    ):
        return Phrase(f"the space {name} of {holder.object}", "space")
    is_list = name in words.kinds and words.kinds[name].role == "list"
    if (name in scope and name != "team") or (is_list and holder.noun in ("bundle", "player")):
        good = value(words, scope, step.name)
        within = f"that {holder} {holder.verb('have')}" if holder.noun == "player" else f"in {holder.object}"
        return Phrase(f"the amount of {good.object} {within}", "number")
    return Phrase(holder.owning(said), "player" if name in ("owner", "holder") else name, is_plural(said))


def along(words: Vocabulary, scope: Scope, holder: Phrase, key: ast.Key) -> Phrase:
    for step in key.steps:
        holder = _step(words, scope, holder, step)
    return holder


# --- Other values -------------------------------------------------------------------------------------


@value.case(ast.Number, ast.Text, ast.Negative, ast.Constant)
def _literal(words: Vocabulary, scope: Scope, node: ast.Expr) -> Phrase:
    return Phrase(f"“{node.text}”" if isinstance(node, ast.Text) else node.span.text.replace(" ", "").lower())


@value.case(ast.Dice)
def _dice(words: Vocabulary, scope: Scope, node: ast.Dice) -> Phrase:
    count, _, sides = node.text.lower().partition("d")
    many = dict(zip("23456", ("two", "three", "four", "five", "six"), strict=True)).get(count, count)
    return Phrase(f"one {sides}-sided die" if count == "1" else f"{many} {sides}-sided dice (added up)")


@value.case(ast.Quantity)
def _quantity(words: Vocabulary, scope: Scope, node: ast.Quantity) -> Phrase:
    name = node.name.text
    if name in scope:
        return Phrase(f"{node.count.text} of {scope[name]}")
    said = words.say(name)
    return Phrase(f"{node.count.text} {said}" if name in words.entries else so_many(node.count.text, said))


@value.case(ast.Earlier)
def _earlier(words: Vocabulary, scope: Scope, node: ast.Earlier) -> Phrase:
    return Phrase(f"{value(words, scope, node.name)} as it was at the start")


@value.case(ast.Numbered)
def _numbered(words: Vocabulary, scope: Scope, node: ast.Numbered) -> Phrase:
    return Phrase(f"{words.say(node.kind.text)} {node.number.text}", node.kind.text)


@value.case(ast.Brackets)
def _brackets(words: Vocabulary, scope: Scope, node: ast.Brackets) -> Phrase:
    return value(words, scope, node.inner)


@value.case(ast.Call)
def _call(words: Vocabulary, scope: Scope, node: ast.Call) -> Phrase:
    words.use(ast.ValueTerm, node.name.text)
    return Phrase(f"the {words.say(node.name.text)} ({arguments(words, scope, node.arguments)})")


def _term(words: Vocabulary, scope: Scope, node: ast.Expr, *, chained: bool = False) -> str:
    """An operand, in brackets unless it is plain where it ends."""
    said, inner = amount(words, scope, node), node
    while isinstance(inner, ast.Brackets):
        inner = inner.inner
    if isinstance(inner, ast.Word) and inner.text in scope:
        return f"({said})" if any(f" {each} " in said for each in _OPERATORS.values()) else said
    compound = isinstance(inner, ast.Arith | ast.Divide | ast.Extreme | ast.Aggregate | ast.Count)
    return f"({said})" if compound and not chained and len(said.split()) > 1 else said


@value.case(ast.Arith)
def _arith(words: Vocabulary, scope: Scope, node: ast.Arith) -> Phrase:
    if (known := words.number(node)) is not None:
        return Phrase(str(known), "number")
    if worked_out := for_each_table(words, node):
        return Phrase(worked_out, "number")
    sign, adding = node.operator.text, ("+", "-")
    chained = isinstance(node.left, ast.Arith) and sign in adding and node.left.operator.text in adding
    left, right = _term(words, scope, node.left, chained=chained), _term(words, scope, node.right)
    good = value(words, scope, node.right)
    if sign == "*" and good.noun in words.kinds and words.kinds[good.noun].role == "list":
        return Phrase(f"{enclosed(left) if left[0] != '(' else left} of {good.object}")
    if sign == "modulo":
        return Phrase(f"the remainder of {left} divided by {right}")
    if sign == "less":
        return Phrase(f"{left} minus {right} (but not below 0)")
    return Phrase(f"{left} {_OPERATORS[sign]} {right}")


@value.case(ast.Divide)
def _divide(words: Vocabulary, scope: Scope, node: ast.Divide) -> Phrase:
    left, right = _term(words, scope, node.left), _term(words, scope, node.right)
    return Phrase(f"{left} divided by {right}, rounded {node.rounding.text}")


@value.case(ast.Extreme)
def _extreme(words: Vocabulary, scope: Scope, node: ast.Extreme) -> Phrase:
    if node.which.text == "higher" and words.number(node.right) == 0:
        return Phrase(f"{amount(words, scope, node.left)} (but not below 0)")
    left, right = _term(words, scope, node.left), _term(words, scope, node.right)
    return Phrase(f"the {node.which.text} of {left} and {right}")


@value.case(ast.The, ast.TheFirst)
def _the(words: Vocabulary, scope: Scope, node: ast.The | ast.TheFirst) -> Phrase:
    first = "first " * isinstance(node, ast.TheFirst)
    return Phrase(f"the {first}{group(words, scope, node.group)}", noun_of(words, node.group))


@value.case(ast.TheOne)
def _the_one(words: Vocabulary, scope: Scope, node: ast.TheOne) -> Phrase:
    return along(words, scope, Phrase(f"the {head_of(words, node.noun.text)}", node.noun.text), node.key)


@value.case(ast.EachOf)
def _each_of(words: Vocabulary, scope: Scope, node: ast.EachOf) -> Phrase:
    whose = _determined(node.determiner, head_of(words, node.noun.text), indefinite="any")
    return along(words, scope, Phrase(whose, node.noun.text), node.key)


@value.case(ast.Count)
def _count(words: Vocabulary, scope: Scope, node: ast.Count) -> Phrase:
    return Phrase(f"the number of {members(words, scope, node)}", "number")


@value.case(ast.Aggregate)
def _aggregate(words: Vocabulary, scope: Scope, node: ast.Aggregate) -> Phrase:
    key = key_name(words, node.key, noun_of(words, node.group))
    things = "other " * bool(node.other) + group(words, scope, node.group, many=True)
    return Phrase(f"the {node.how.text} {key} {'of' if node.how.text == 'total' else 'among'} all {things}")


@value.case(ast.Some)
def _some(words: Vocabulary, scope: Scope, node: ast.Some) -> Phrase:
    return Phrase(_determined(node.determiner, group(words, scope, node.group)), noun_of(words, node.group))


def _determined(determiner: ast.Determiner, noun: str, indefinite: str = "") -> str:
    said = " ".join(word.text for word in determiner.words)
    if said in ("a", "an"):
        return f"{indefinite} {noun}" if indefinite else a(noun)
    return f"{said} {noun}"


@value.case(ast.Tally)
def _tally(words: Vocabulary, scope: Scope, node: ast.Tally) -> Phrase:
    bound, count = " ".join(word.text for word in node.bound.words), value(words, scope, node.count).text
    return Phrase(f"{bound} {count} {group(words, scope, node.group, many=count != '1')}")


@value.case(ast.DistanceAlong)
def _distance(words: Vocabulary, scope: Scope, node: ast.DistanceAlong) -> Phrase:
    return Phrase(
        f"the fewest steps {range_of(words, scope, node.ends)} {ways_along(words, scope, node.ways)}"
    )


@value.case(ast.LongestTrail)
def _trail(words: Vocabulary, scope: Scope, node: ast.LongestTrail) -> Phrase:
    measure = "length" if node.measure is None else f"total {words.say(node.measure.text)}"
    ways = ways_along(words, scope, node.ways)
    return Phrase(f"the greatest {measure} of an unbroken path {ways}, using no link twice")


@value.case(ast.RegionOf)
def _region(words: Vocabulary, scope: Scope, node: ast.RegionOf) -> Phrase:
    things, space = group(words, scope, node.group, many=True), value(words, scope, node.space).object
    return Phrase(f"the region of touching {things} that includes {space}", "region")
