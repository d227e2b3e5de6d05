"""ruledsl diff"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath

import click
from attrs import evolve

from ruledsl.cli import options
from ruledsl.cli.commands.test import examples_option
from ruledsl.cli.options import GameSpec
from ruledsl.cli.terminal import output
from ruledsl.cli.terminal.progress import progress
from ruledsl.compiler.sources import Settings, references
from ruledsl.diagnostics import RuledslError, counted, listed
from ruledsl.project.game import Game
from ruledsl.testing import wording
from ruledsl.testing.changes import Change
from ruledsl.testing.difference.finder import Difference, diff
from ruledsl.testing.difference.lockstep import Contrast
from ruledsl.testing.ranges import worded

_CHECKS = ("scenario ", "invariant ", "possibility ", "metric ", "strategy ", "look ", "standing", "payoff")
_COLUMN = 40
_CONTEXT = 2
_CONTRASTS = 12
_SETTINGS = 8


@click.command()
@options.game_options
@examples_option("How hard to look. Twice as many takes twice as long.")
@options.seed_option
@options.max_turns_option
@options.record_option
@options.json_option
def command(
    spec: GameSpec, examples: int, seed: int, max_turns: int, record: str | None, as_json: bool
) -> None:
    """Show what --variant changes in GAME, and the shortest play in which that makes a difference.

    If GAME is itself a variant and there is no --variant, it is compared with what it builds on.
    """
    base, variant = _both(spec)
    with progress("Comparing") as meter:
        found = diff(base, variant, examples=examples, seed=seed, max_turns=max_turns, progress=meter)
    if record is not None and found.record is not None:
        found.record.write(record)
    if as_json:
        output.emit_json(found.as_json())
    else:
        output.say(f"{variant.title}, against {base.title}: seed {seed}", bold=True)
        _show_changes(found.changes)
        output.say()
        (_show_effort if found.settings is None else _show_play)(found)
    if record is not None and found.record is None:
        output.note(f"There is no play to save, so {record} was not written.")


def _both(spec: GameSpec) -> tuple[Game, Game]:
    variant = spec.load()
    sources, first = variant.sources, variant.sources.stack[0]
    stack: tuple[str, ...] = (first,)
    if not spec.variants:
        bases = (each for each in references(first, sources.texts[first]) if not each.spreadsheet)
        stack = tuple(sources.links[first][each.text] for each in bases)
    if not stack and spec.parameters:
        lines = "".join(
            f"\n    set {name} to {str(value).lower()}" for name, value in spec.parameters.items()
        )
        raise RuledslError(
            f"there is nothing to compare {spec.game} with, since --set applies to both sides.\n"
            "Save this variant beside the game, and name its file with --variant in place of --set:\n"
            f'    variant "Changed" of {PurePath(first).stem}{lines}'
        )
    if not stack:
        raise RuledslError(f"there is nothing to compare {spec.game} with. Name a variant: --variant NAME")
    base = Game(evolve(sources, stack=stack), Settings(spec.players))
    shared = {name: value for name, value in spec.parameters.items() if name in base.parameters}
    return base.changed(parameters=shared) if shared else base, variant


def _show_changes(changes: tuple[Change, ...]) -> None:
    rules = [change for change in changes if not change.part.startswith(_CHECKS)]
    if not changes:
        output.say("\nThe text of the rules is the same.")
    for change in rules:
        output.say(f"\n{change.span.file}:{change.span.line}: {change.verb} {change.part}", bold=True)
        changed = [at for at, line in enumerate(change.lines) if line[0] != " "]
        shown = [
            at for at in range(len(change.lines)) if not at or any(abs(at - c) <= _CONTEXT for c in changed)
        ]
        for at in shown:
            if at and at - 1 not in shown:
                output.say("    ...", dim=True)
            output.say(f"  {change.lines[at]}", fg={"+": "green", "-": "red"}.get(change.lines[at][0]))
    if len(rules) < len(changes):
        output.say()
    for change in changes:
        if change.part.startswith(_CHECKS):
            output.say(f"{change.span.file}:{change.span.line}: {change.verb} {change.part}", dim=True)


def _show_play(found: Difference) -> None:
    assert found.settings is not None
    when = f"in {found.unit} {found.turns:,}" if found.turns else "during setup"
    proof = " No shorter play does." if found.shortest and found.turns else ""
    common, base, variant = found.forked()
    dice_alone = found.unmatched_dice and found.aspect == "odds"
    if dice_alone:
        output.say(f"The dice differ {when} ({worded(found.settings)}), and could not be matched.", bold=True)
        base = variant = ()
    else:
        output.say(f"They differ {when} ({worded(found.settings)}).{proof}", bold=True)
    for line in wording.story(common):
        output.say(line)
    for label, events, colour in (("Without the variant:", base, "red"), ("With it:", variant, "green")):
        if events:
            output.say(label, fg=colour)
            for line in wording.story(events, resumed=True):
                output.say(line)
    output.say()
    if found.views:
        _show_views(found)
    _show_contrasts(found.contrasts[len(found.known) :])
    if dice_alone:
        output.say(
            "\nFrom here the two games have unrelated throws, so diff cannot tell whether they play alike."
        )
        output.say("To compare their results over many games, use ruledsl compare.")
    elif found.unmatched_dice:
        output.say("\nThese dice could not be matched, so the rest may come only from unrelated throws.")


def _show_contrasts(contrasts: Sequence[Contrast]) -> None:
    for each in contrasts[:_CONTRASTS]:
        output.say(f"{each.what[:1].upper()}{each.what[1:]}", bold=True)
        output.say(f"  without the variant: {each.base}")
        output.say(f"  with it:             {each.variant}")
    if len(contrasts) > _CONTRASTS:
        output.say(f"And {len(contrasts) - _CONTRASTS} more.")


def _show_views(found: Difference) -> None:
    output.say(f"What player {found.viewer} knows when choosing", bold=True)
    rows = [("", "without the variant", "with it")]
    rows += [(each.what, each.base, each.variant) for each in found.views[:_CONTRASTS]]
    left, middle = (min(_COLUMN, max(len(row[at]) for row in rows)) for at in (0, 1))
    for at, (what, base, variant) in enumerate(rows):
        differs = 0 < at <= len(found.known)
        output.say(f"{'*' if differs else ' '} {what:{left}}  {base:{middle}}  {variant}", bold=differs)
    if len(found.views) > _CONTRASTS:
        output.say(f"  and {len(found.views) - _CONTRASTS:,} more")


def _show_effort(found: Difference) -> None:
    if found.differs:
        output.say("They allow different settings. Those that only one allows were not played.", bold=True)
        _show_contrasts(found.contrasts)
        output.say("\nWith the settings that both allow, play was not seen to differ.")
    else:
        output.say("No difference in play was found.", bold=True)
    if found.proved:
        output.say("Every position that play can reach was tried, with:")
    else:
        efforts = []
        if found.exhausted:
            efforts.append(f"all play of up to {counted(found.exhausted, found.unit)} with the first setting")
        if found.games:
            efforts += [counted(found.games, "game"), "a search for rare positions"]
        output.say(f"Tried, in {counted(found.steps, 'step')}: {listed(efforts, 'and') or 'the setup'}.")
        output.say("The settings were:")
    for settings in found.tried[:_SETTINGS]:
        output.say(f"  {worded(settings)}")
    if len(found.tried) > _SETTINGS:
        output.say(f"  and {len(found.tried) - _SETTINGS:,} more")
    if found.possible_settings > 1:
        output.say(f"That is {wording.share_of_settings(len(found.tried), found.possible_settings)}.")
    if found.not_compared:
        output.say(f"Not compared: {'; '.join(found.not_compared)}.")
    if found.never_ran:
        output.say("\nBut these lines of the variant never ran:", fg="yellow", bold=True)
        for line in wording.by_line(found.never_ran):
            output.say(f"  {line}")
