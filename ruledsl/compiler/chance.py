"""`roll` and `draw`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from attrs import define, evolve

from ruledsl import limits
from ruledsl.compiler import assign, fitting, groups, narration, nouns, piles, values
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.parts import last_word
from ruledsl.compiler.types import NUMBER, Secret, Type, Value
from ruledsl.machine.instructions import Chance, Const, Expr, Load, Offer
from ruledsl.syntax.tree import Node


@define
class Result:
    """What `as ...` is to receive. Whoever fills `slot` sets `type`."""

    slot: Load
    to: assign.Target | None
    viewers: Expr
    type: Type = NUMBER
    secrets: Sequence[Secret] = ()


@contextmanager
def receiving(cx: Context, scope: Scope, path: Node) -> Iterator[Result]:
    """After the block, the result has its name, or is stored in its property."""
    if assign.is_new_name(cx, scope, path):
        assign.check_name(cx, scope, path.args[0])
        result = Result(cx.e.local(), None, x.wrap(cx.world.everyone))
        with cx.e.scope():
            yield result
        assign.bind(cx, scope, path.word, result.slot, result.type, result.secrets)
        return
    with cx.e.scope():
        to = assign.target(cx, scope, path)
        result = Result(cx.e.local(), to, assign.viewers(cx, to))
        yield result
        assign.write(cx, scope, to, fitting.fit(cx, Value(result.slot, result.type), to.type, path).expr)


def roll(cx: Context, scope: Scope, node: Node) -> None:
    written, path = node.args
    thrown = [n for n in written.walk() if n.kind == "dice" or (n.kind == "name" and n.word in cx.world.dice)]
    if not thrown:
        if written.kind == "name":
            hint = f"Write dice such as 1d6, or declare it: die {written.word}: 1, 2, 3"
            raise cx.mistakes.unknown(
                written.args[0], f"there is no die called '{written.word}'", cx.world.dice, hint
            )
        values.value(cx, scope, written)
        raise Mistake(written, "there is no die to roll here", "Name a die, or write dice such as 1d6.")
    with receiving(cx, scope, path) as result:
        rolls = {}
        for die in thrown:
            odds = outcomes(cx, die)
            slot = result.slot if die is written else cx.e.local()
            offers = tuple(Offer(0, 1, Const(face), Const(weight)) for face, weight in odds.items())
            cx.e.emit(Chance(die.word, offers, slot.slot, cx.e.fault("no_option", "the die has no faces")))
            rolls[die] = Value(slot, nouns.face_type(cx, list(odds)))
            if not narration.spoken_for(scope, path.span.text):
                name = die.word if die.kind == "dice" else f"The {die.word.replace('_', ' ')} die"
                narration.confide(
                    cx,
                    "roll",
                    result.viewers,
                    [f"{name} shows ", slot, "."],
                    [f"{name} is rolled in secret."],
                )
        with cx.reading_secrets() as result.secrets:
            total = values.value(cx, evolve(scope, rolls=rolls), written)
        result.type = total.type
        if written not in rolls:
            cx.e.store(result.slot, total.expr)


def outcomes(cx: Context, die: Node) -> dict[int, int]:
    """Each face, or each total of several dice, and the number of ways to get it."""
    if die.kind == "name":
        return Counter(cx.world.dice[die.word])
    count, sides = (int(digits[:9]) for digits in die.word.split("d"))
    if not (1 <= count <= limits.DICE and 1 <= sides <= limits.THINGS and sides**count < 2**31):
        hint = f"One throw is 1 to {limits.DICE} dice, with under 2 billion ways to fall. Add up several."
        raise Mistake(die, f"{die.word} cannot be thrown at once", hint)
    ways = [1]
    for _ in range(count):
        ways = [sum(ways[max(0, total - sides + 1) : total + 1]) for total in range(len(ways) + sides - 1)]
    return dict(enumerate(ways, count))


def draw(cx: Context, scope: Scope, node: Node) -> None:
    """Picks at random, and moves nothing."""
    written, path = node.args
    with receiving(cx, scope, path) as result:
        with cx.reading_secrets() as result.secrets:
            found, var = groups.one_of(cx, scope, written), cx.e.var()
            offer = Offer(var.id, found.count, found.item(var).expr, found.copies(var))
        fault = cx.e.fault("no_option", f"there is nothing to draw: nothing is '{written.span.text}'")
        name, source = last_word(path), None
        if found.pile is not None:
            name, source = last_word(written.args[1].args[0].args[-1]), found.pile.expr
        cx.e.emit(Chance(name, (offer,), result.slot.slot, fault, source))
        result.type = found.type
        viewers = result.viewers
        if result.to is None and result.secrets:
            viewers = (
                piles.viewers_of_card(cx, Value(result.slot, found.type), path)
                if found.type.sort == "card"
                else x.FALSE
            )
        if not narration.spoken_for(scope, path.span.text):
            label = last_word(path).replace("_", " ")
            narration.confide(
                cx,
                "roll",
                viewers,
                ["Chance picks ", result.slot, f" ({label})."],
                [f"Chance picks in secret ({label})."],
            )
