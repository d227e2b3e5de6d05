"""Lowers a block of statements, and those statements that only steer: `if`, `repeat`, `phase`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler import (
    assign,
    cards,
    chance,
    decisions,
    endings,
    events,
    flow,
    loops,
    moves,
    names,
    narration,
    showing,
    values,
    watchers,
)
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Exit, Name, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import Secret, number
from ruledsl.machine.instructions import Expr
from ruledsl.syntax.tree import Node

_IN_INVARIANTS = ("if", "for", "note", "expect")


def block(cx: Context, scope: Scope, lines: Sequence[Node]) -> None:
    with cx.e.scope():
        statements(cx, scope.inner(), lines)


def statements(cx: Context, scope: Scope, lines: Sequence[Node]) -> None:
    """Names that the lines give are left in `scope`."""
    at = 0
    while at < len(lines):
        node = lines[at]
        end = at + 1 + _continuations(node, lines[at + 1 :])
        following = tuple(lines[end:])
        here = evolve(scope, following=following, last=scope.last and not following)
        done = False
        with cx.mistakes.catching(), cx.visiting(node):
            _statement(cx, here, lines[at:end])
            done = True
        if not done and node.kind in names.NAMING:
            _give_up_on(cx, scope, node.args[names.NAMING[node.kind]])
        if node.kind in ("end", "cancel") and following and following[0].kind != "unread":
            cx.mistakes.warn(
                following[0], f"this line is never reached, after '{node.span.text}'", "Move it up."
            )
        at = end


def _give_up_on(cx: Context, scope: Scope, name: Node) -> None:
    """A line with a mistake still gives its name, so that later uses are not called unknown."""
    if name.kind in ("name", "word") and ("table", name.word) not in cx.world.properties:
        scope.names[name.word] = Name(None)
        scope.own.add(name.word)


def _continuations(node: Node, rest: Sequence[Node]) -> int:
    """How many of the next lines belong to this one: its `otherwise` lines, or its `until`."""
    if node.kind == "repeat":
        return int(bool(rest) and rest[0].kind == "until")
    count = 0
    while node.kind in ("if", "unread") and count < len(rest) and rest[count].kind in ("otherwise", "until"):
        if node.kind == "if" and (rest[count].kind == "until" or (count and rest[count - 1].args[0] is None)):
            break
        count += 1
    return count


def _statement(cx: Context, scope: Scope, nodes: Sequence[Node]) -> None:
    node = nodes[0]
    if node.kind == "unread":
        return
    if scope.watcher is not None and node.kind not in (*_IN_INVARIANTS, "otherwise"):
        raise Mistake(
            node, "an invariant only looks, and changes nothing", "Use 'expect', 'if', 'for each' and 'note'."
        )
    if node.kind == "if":
        with assign.steered(cx) as secrets:
            _if(cx, scope, nodes, secrets)
    elif node.kind == "repeat":
        with assign.steered(cx) as secrets:
            _repeat(cx, scope, node, nodes[1] if len(nodes) > 1 else None, secrets)
    elif node.kind in names.NAMING:
        _lowerings()[node.kind](cx, scope, node)
    else:
        with cx.e.scope():
            _lowerings()[node.kind](cx, scope, node)


@contextmanager
def _steering(cx: Context, secrets: list[Secret]) -> Iterator[None]:
    """Around the condition or the count of a block: adds the secrets that it reads."""
    with cx.mistakes.catching(), cx.reading_secrets() as read:
        yield
        secrets += read


def _if(cx: Context, scope: Scope, branches: Sequence[Node], secrets: list[Secret]) -> None:
    after = cx.e.label()
    for branch in branches:
        with cx.visiting(branch):
            test: Expr = x.TRUE
            with _steering(cx, secrets):
                test = x.TRUE if branch.args[0] is None else values.truth(cx, scope, branch.args[0])
            if secrets and any(each.kind == "end" and each.word == "repeat" for each in branch.walk()):
                cx.secret_exits += secrets
            with cx.e.when(test, None if branch is branches[-1] else after):
                if scope.watcher is None:
                    cx.e.count("branch", branch.span.text.rstrip(":"))
                block(cx, scope, branch.body)
    cx.e.place(after)


def _stray(cx: Context, scope: Scope, node: Node) -> None:
    opener = "an 'if'" if node.kind == "otherwise" else "a 'repeat'"
    hint = f"Put it straight after the block of {opener}, lined up with that word."
    raise Mistake(node, f"this '{node.kind}' does not follow {opener}", hint)


def _repeat(cx: Context, scope: Scope, node: Node, until: Node | None, secrets: list[Secret]) -> None:
    """With an `until`, which is sure to follow a whole pass, the body's names last beyond it."""
    e, bound = cx.e, node.args[0]
    going, times = (bound.args[0], None) if bound is not None and bound.kind == "while" else (None, bound)
    leaves_early = any(each.kind == "end" and each.word == "repeat" for each in node.walk())
    outlasts = until is not None and bound is None and not leaves_early
    depth, done = e.top, e.label()
    left, outer_passes = None, cx.passes
    with _steering(cx, secrets):
        if times is not None:
            left = e.keep((count := values.amount(cx, scope, times)).expr)
            cx.passes = [*outer_passes, (left, x.add(count.expr, -1))]
    if left is not None:
        assign.mark_hidden(cx, left, number(0, max(0, count.type.high - 1)), secrets)
    again = e.label()
    inner = evolve(scope.inner(), exits={**scope.exits, "repeat": Exit(done)}, last=False)
    e.place(again)
    how = "for ever" if times is None else "too many times"
    with e.charged(limits.LOOP_WORK, f"this 'repeat' goes round {how}, with no decision or draw"):
        if left is not None:
            e.goto_if(x.op("<=", left, 0), done)
            e.increase(left, -1)
        with _steering(cx, secrets):
            e.goto_if(x.FALSE if going is None else x.not_(values.truth(cx, scope, going)), done)
        statements(cx, inner, node.body)
        finished: Expr = x.FALSE
        with _steering(cx, secrets):
            finished = x.FALSE if until is None else values.truth(cx, inner, until.args[0])
        e.goto_if(x.not_(finished), again)
    cx.passes = outer_passes
    if outlasts:
        scope.names.update(inner.names)
        scope.own.update(inner.own)
        return
    e.release(depth)
    e.place(done)


def _phase(cx: Context, scope: Scope, node: Node) -> None:
    with cx.visiting(node, node.word):
        cx.open_here(node.word, scope)
        cx.e.count("phase", node.word)
        cx.phases.append(node.word)
        ends = events.rules_for(cx, "ends", node.word)
        events.announce(cx, scope, "starts", node.word, scope.names)
        done = cx.e.label()
        exits = {**scope.exits, node.word: Exit(done)}
        block(cx, evolve(scope, exits=exits, part=node.word, last=scope.last and not ends), node.body)
        cx.e.place(done)
        events.announce(cx, scope, "ends", node.word, scope.names)
        cx.phases.pop()
        endings.scenario_exits(cx, node.word)


def _put(cx: Context, scope: Scope, node: Node) -> None:
    place = values.value(cx, scope, node.args[2])
    (cards.put if place.type.sort == "pile" else moves.put)(cx, scope, node, place)


def _swap(cx: Context, scope: Scope, node: Node) -> None:
    is_pile = values.value(cx, scope, node.args[0]).type.sort == "pile"
    (cards.swap if is_pile else assign.swap_values)(cx, scope, node)


@cache
def _lowerings() -> dict[str, Callable[[Context, Scope, Node], None]]:
    """Built on first use, since the modules that it names import this one."""
    return {
        "phase": _phase,
        "for": loops.for_each,
        "otherwise": _stray,
        "until": _stray,
        "put": _put,
        "swap": _swap,
        "expect": watchers.expect,
        "say": narration.say,
        "note": assign.note,
        "set": assign.set_,
        "raise": assign.adjust,
        "lower": assign.adjust,
        "mark": assign.mark,
        "menu": decisions.menu,
        "choose": decisions.choose,
        "secretly": decisions.secretly,
        "roll": chance.roll,
        "draw": chance.draw,
        "move": moves.move,
        "jump": moves.move,
        "along": moves.move,
        "turn": moves.turn,
        "stop": moves.stop,
        "shove": moves.shove,
        "deal": cards.deal,
        "play": cards.play,
        "shuffle": cards.shuffle,
        "show": showing.show,
        "do": events.do,
        "cancel": events.cancel,
        "take_turns": flow.take_turns,
        "take_one_turn": flow.take_turns,
        "extra_turn": flow.change_turns,
        "next_turn": flow.change_turns,
        "miss_turn": flow.change_turns,
        "reverse": flow.reverse,
        "eliminate": flow.eliminate,
        "end": endings.end,
    }
