"""Turns a form of the Measure pane into a job's task, on the rules as they stand."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.sources import Settings
from ruledsl.compiler.variants.merge import merge
from ruledsl.diagnostics import RuledslError, counted, listed
from ruledsl.play.seeds import SEEDS, new_seed
from ruledsl.project.game import Game
from ruledsl.project.loading import Selection
from ruledsl.web.body import Body
from ruledsl.web.editor.editor import Editor
from ruledsl.web.editor.folder import stem
from ruledsl.web.editor.rulebook import Rulebook
from ruledsl.web.jobs.basis import Basis, Dependence
from ruledsl.web.jobs.reporting import DesignReport, Sizes
from ruledsl.web.jobs.studies import Compare, Stalls, Test
from ruledsl.web.jobs.tasks import RuleSet, Task

MOST_EXAMPLES = 100_000
MOST_GAMES = 1_000_000_000
MOST_FOLLOWED_GAMES = 100_000
MOST_VARIANTS = 12
MOST_IN_A_REPORT = 7
BASE = "base"
_ON_THE_TABLE = "on the table"


def prepare(editor: Editor, own: Settings, body: Body) -> tuple[Task, Basis]:
    """`own` are the designer's settings, which the table's are not while it has a story's."""
    kind = body.get("kind", str)
    fixed = kind == "test" and body.get("fixed", bool)
    chosen, book = editor.selection, editor.book
    if not (fixed or editor.recorded or own == chosen.settings):
        chosen = evolve(chosen, parameters=own.parameters, players=own.players)
        book = Rulebook.read(editor.folder, editor.drafts.overlay(), chosen)
    if (game := book.game) is None:
        raise RuledslError("mend the mistakes in the rules first")
    rules = _rule_set("+".join(map(stem, chosen.variants)) or BASE, book, game, chosen.variants)
    seed = _number(body, "seed", 0, SEEDS[-1])
    seed = new_seed() if seed is None else seed
    words, dependence, texts = _named(editor, rules, game), Dependence(), book.texts
    saved: list[Rulebook] = []
    task: Task
    match kind:
        case "test":
            held = Settings(game.players, game.parameters) if fixed else evolve(game.settings, players=None)
            rules, dependence = evolve(rules, settings=held), Dependence(players=fixed, borrowed=fixed)
            words = _named(editor, rules, game, players=None if fixed else book.players)
            task = Test(rules, body.number("examples", 1, MOST_EXAMPLES), seed)
        case "compare":
            stacks = [(), *((each,) for each in _ticked(body, MOST_VARIANTS))]
            rows, saved = _others(editor, game, [Selection(chosen.game, each) for each in stacks], saved=True)
            games = [each.game for each in saved if each.game]
            words = f"{games[0].title}, for {counted(game.players, 'player')}, as it is saved."
            if all((each.sources, each.parameters) != (game.sources, game.parameters) for each in games):
                rows.append(evolve(rules, name=_ON_THE_TABLE))
                words += f" On the table: {_named(editor, rules, game)}"
            else:
                dependence = Dependence(variants_and_parameters=False)
            if len(rows) < 2:
                raise RuledslError(
                    "there is nothing to compare yet: tick a variant, or change a rule or a parameter"
                )
            count, bot = body.number("games", 1, MOST_GAMES), body.get("bot", str)
            task = Compare(tuple(rows), count, bot, editor.folder.root, seed)
        case "report":
            more = [each for each in _ticked(body, MOST_IN_A_REPORT) if each not in book.files.values()]
            if more and editor.recorded:
                raise RuledslError("no variant can be set beside a record's rules. Untick them.")
            beside = [evolve(chosen, variants=(*chosen.variants, each)) for each in more]
            rows, books = _others(editor, game, beside, saved=False)
            texts |= {file: text for each in books for file, text in each.texts.items()}
            words += f" Beside it: {listed([row.name for row in rows], 'and')}." if rows else ""
            task = DesignReport((rules, *rows), sizes(body), seed)
        case "stalls":
            task = Stalls(rules)
        case other:
            raise RuledslError(f"'{other}' is not a kind of job")
    return task, Basis(words, texts, saved, dependence, dependence.of(editor, own))


def sizes(body: Body) -> Sizes:
    low, high = (_number(body, key, 0, limits.BIGGEST_NUMBER) for key in ("shortest", "longest"))
    length = None if low is None or high is None or low >= high else (low, high)
    if length is None and (low, high) != (None, None):
        raise RuledslError("give both ends of the wanted length, with the lower one first")
    return Sizes(
        _number(body, "games", 1, MOST_FOLLOWED_GAMES),
        _number(body, "training", 0, MOST_GAMES),
        _number(body, "trials", 0, MOST_GAMES),
        bool(body.optional("remedies", bool)),
        length,
    )


def _number(body: Body, key: str, low: int, high: int) -> int | None:
    return None if body.optional(key, int) is None else body.number(key, low, high)


def _ticked(body: Body, most: int) -> list[str]:
    variants = list(dict.fromkeys(body.texts("variants")))
    if len(variants) > most:
        raise RuledslError(f"tick at most {most} variants")
    return variants


def _rule_set(name: str, book: Rulebook, game: Game, variants: tuple[str, ...]) -> RuleSet:
    return RuleSet(name, game.sources, game.settings, book.files, variants)


def _others(
    editor: Editor, played: Game, selections: Sequence[Selection], *, saved: bool
) -> tuple[list[RuleSet], list[Rulebook]]:
    """Each is named after its last variant, and is for as many players as `played`."""
    rows, books, unsaved = [], [], {} if saved else editor.drafts.overlay()
    for selection in selections:
        name = stem(selection.variants[-1]) if selection.variants else BASE
        book = Rulebook.read(editor.folder, unsaved, evolve(selection, players=played.players))
        if book.game is None:
            why = book.problem or str(book.mistakes[0])
            raise RuledslError(f"{name}{', as it is saved,' * saved} cannot be played: {why}")
        if book.game.players != played.players:
            raise RuledslError(f"{name} is not for {played.players} players. Change their number in Set-up.")
        rows.append(_rule_set(name, book, book.game, selection.variants))
        books.append(book)
    return rows, books


def _named(editor: Editor, rules: RuleSet, game: Game, players: tuple[int, int] | None = None) -> str:
    """`players` is the range that is tried, if it is not the game's one number."""
    variants = [stem(each) for each in rules.variants]
    which = f"the variant{'s' * (len(variants) > 1)} {listed(variants, 'and')}" if variants else "no variant"
    if editor.recorded:
        which = "a record's own rules and not your files"
    elif set(editor.drafts.files) & set(rules.files.values()):
        which += " and your unsaved changes"
    fewest, most = players or (game.players, game.players)
    count = f"{fewest} to " * (fewest < most) + counted(most, "player")
    held = [f"{name} at {str(value).lower()}" for name, value in rules.settings.parameters.items()]
    title = merge(game.sources).title
    return f"{title} with {which}, for {count}" + (f", holding {listed(held, 'and')}." if held else ".")
