"""A procedure in secret. While it runs the state holds who follows it, and `narration` tells only them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import evolve

from ruledsl.compiler.lower import blocks, names, narration
from ruledsl.compiler.lower.context import Exit, Lowering, Scope, lower_statement
from ruledsl.compiler.lower.secrecy import Secret, fresh
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.machine.layout import CONFIDANTS
from ruledsl.syntax import ast


@lower_statement.case(s.InSecret)
def _in_secret(cx: Lowering, scope: Scope, node: s.InSecret) -> None:
    e, env, confidants = cx.e, scope.env, cx.kept("table", CONFIDANTS)
    assert confidants is not None
    if node.at_once:
        _warn_of_open_changes(cx, node)
    narration.tell(cx, "choice", cx.expr(env, node.actor), " acts in secret.")
    outer = e.keep(confidants)
    e.store(confidants, cx.expr(env, node.seats))
    exits, done = {name: Exit(e.label()) for name in scope.exits}, e.label()
    with names.steered(cx) as secrets:
        owner = cx.secrecy.facts(node.actor, env.names).term or fresh()
        secrets.append(Secret(f"what {node.actor.node.span.text} did in secret", None, owner))
        blocks.block(cx, evolve(scope, exits=exits), node.body)
    e.goto(done)
    for name, exit_ in exits.items():
        e.place(exit_.label)
        e.store(confidants, outer)
        blocks.leave(cx, scope, name)
    e.place(done)
    e.store(confidants, outer)


def _warn_of_open_changes(cx: Lowering, node: s.InSecret) -> None:
    """Players take their turns at it one by one, so a later one would see what an earlier one has changed."""
    for changed in _changes(node.body, set()):
        declared = changed.property if isinstance(changed, t.Read) else changed.piles
        if declared.seen_by == "all":
            text = changed.node.span.text
            message = f"everyone sees '{text}', so players who act later in this secret block see it change"
            hint = "Keep it in what is 'seen by owner', and show or move that after the block."
            cx.mistakes.warn(changed.node, message, hint)


def _changes(body: Sequence[ast.Line], seen: set[s.Routine]) -> Iterator[t.Read | t.PileOf]:
    """The properties and piles that some lines change by name, or through actions and rules."""
    for piece in t.walk(*body):
        targets: list[object] = []
        if isinstance(piece, s.Assign | s.Result):
            targets = [piece.target]
        elif isinstance(piece, s.Exchange):
            targets = [*piece.targets]
        elif isinstance(piece, s.Move):
            targets = [piece.place]
        elif isinstance(piece, s.Deal | s.PutCard | s.PutCards):
            targets = [each for each in t.children(piece) if isinstance(each, t.PileOf)]
        elif isinstance(piece, s.Pay):
            targets = [piece.source, piece.target]
        elif isinstance(piece, s.SetGoods) and isinstance(piece.target, t.Held):
            targets = [piece.target.pile]
        elif isinstance(piece, s.Invoke | s.Fire | s.Instead):
            for routine in (piece.routine,) if isinstance(piece, s.Invoke) else piece.rules:
                if routine not in seen:
                    seen.add(routine)
                    yield from _changes(routine.body, seen)
        yield from (each for each in targets if isinstance(each, t.Read | t.PileOf))
