"""ruledsl print"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click
from attrs import asdict, evolve

from ruledsl.cli import options
from ruledsl.cli.options import GameSpec
from ruledsl.cli.terminal import output
from ruledsl.compiler.build import parameters
from ruledsl.compiler.sources import Settings
from ruledsl.compiler.variants.merge import Rules, merge
from ruledsl.diagnostics import RuledslError, counted
from ruledsl.printing.contents import Changes, Contents, changes, named
from ruledsl.printing.fonts import Fonts
from ruledsl.printing.lettering import Lettering
from ruledsl.printing.paper import PAPERS, Press
from ruledsl.printing.prototype import Printed, Prototype, page_range
from ruledsl.project.files import check_writable, reason, write_atomically
from ruledsl.project.game import Game, build
from ruledsl.project.loading import Found


@click.command()
@options.game_options
@click.option("--out", metavar="FILE.pdf", help="Where to write the prototype. Default: GAME.pdf, here.")
@click.option(
    "--paper",
    type=click.Choice(list(PAPERS), case_sensitive=False),
    default="a4",
    show_default=True,
    help="The size of the pages.",
)
@click.option("--no-backs", is_flag=True, help="Leave out the backs of the cards, as for sleeves.")
@click.option("--changed", is_flag=True, help="Only the cards that the variants add or alter.")
@click.option("--sheets", metavar="FOLDER", help="Also save the decks as images, for a virtual tabletop.")
@click.option("--font", "fonts", multiple=True, metavar="FILE", help="A font for other scripts. Repeatable.")
@options.json_option
def command(
    spec: GameSpec,
    out: str | None,
    paper: str,
    no_backs: bool,
    changed: bool,
    sheets: str | None,
    fonts: Sequence[str],
    as_json: bool,
) -> None:
    """Make a paper prototype of GAME: its rulebook, a player aid, boards, tokens, dice faces and cards.

    Unlike other commands, it takes the most players that the rules allow, unless --players says otherwise.
    """
    if out is not None and not out.lower().endswith(".pdf"):
        raise RuledslError(f"--out needs a name that ends in .pdf, and '{out}' does not")
    found = spec.find()
    rules = merge(found.sources)
    game = build(found, Settings(rules.most if spec.players is None else spec.players, spec.parameters))
    out = out or f"{game.name}.pdf"
    check_writable(out)
    press, contents = Press(PAPERS[paper.lower()], Lettering(Fonts(fonts))), Contents(game, found.paths)
    difference = changes(_without_variants(found, rules, game), contents) if changed else None
    prototype = Prototype(press, contents, difference)
    if sheets is not None and not any(contents.decks.values()):
        raise RuledslError(f"{game.title} has no cards, so there is nothing for --sheets")
    printed = prototype.printed(backs=not no_backs)
    saved = [] if sheets is None else _save_sheets(Path(sheets), prototype.sheets())
    write_atomically(out, printed.pdf)
    warnings = _warnings(press, difference)
    for warning in warnings:
        output.note(f"warning: {warning}", fg="yellow")
    if as_json:
        output.emit_json(_json(out, printed, difference, saved, warnings))
        return
    output.say(
        f"Wrote {out}: {counted(printed.sections[-1][1][-1], 'page')}, for {counted(game.players, 'player')}."
    )
    output.table(
        [(f"  {title}", page_range(pages)) for title, pages in printed.sections], left=2, headings=()
    )
    if difference is not None:
        for verb, decks in (("Put in", difference.added), ("Take out", difference.removed)):
            output.say(f"{verb}: {named([face for each in decks.values() for face in each]) or 'no card'}.")
    if saved:
        output.say(f"Wrote {counted(len(saved) - 1, 'image')}. {saved[-1]} has the columns and rows of each.")


def _without_variants(found: Found, rules: Rules, game: Game) -> Contents:
    if not rules.variants:
        raise RuledslError("--changed prints the cards that a variant changed. Name one: --variant NAME")
    sources = evolve(found.sources, stack=(rules.game,))
    base, known = merge(sources), {each.name for each in parameters(sources)}
    given = {name: value for name, value in game.settings.parameters.items() if name in known}
    return Contents(
        Game(sources, Settings(min(max(game.players, base.fewest), base.most), given)), found.paths
    )


def _save_sheets(folder: Path, files: dict[str, bytes]) -> list[str]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise RuledslError(f"the folder {folder} cannot be made: {reason(error)}") from None
    for name in files:
        check_writable(folder / name)
    for name, content in files.items():
        write_atomically(folder / name, content)
    return [str(folder / name) for name in files]


def _warnings(press: Press, difference: Changes | None) -> list[str]:
    warnings = [f"{each}." for each in press.warnings]
    for title in difference.stale if difference else ():
        warnings.append(
            f"the card '{title}' acts otherwise now, but its text is the same. Give it a new text."
        )
    if symbols := press.lettering.left_out:
        advice = (
            "To print them, install an emoji font such as Noto Color Emoji, or give one with --font FILE."
        )
        warnings.append(
            f"no font here has these symbols, so they are left out: {' '.join(symbols)}. {advice}"
        )
    return warnings


def _json(
    out: str, printed: Printed, difference: Changes | None, saved: list[str], warnings: list[str]
) -> object:
    removed = difference.removed if difference else {}
    return {
        "out": out,
        "pages": printed.sections[-1][1][-1],
        "sections": [
            {"title": title, "first": each[0], "last": each[-1]} for title, each in printed.sections
        ],
        "components": [asdict(each) for each in printed.components],
        "removed": [
            {"deck": deck, "name": f.title, "count": f.copies} for deck in removed for f in removed[deck]
        ],
        "sheets": saved,
        "warnings": warnings,
    }
