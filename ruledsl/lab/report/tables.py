"""The report's tables, as rows of words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ruledsl.diagnostics import counted
from ruledsl.lab import wording
from ruledsl.lab.balance.verdicts import WORDS
from ruledsl.lab.comparison import NO_DIFFERENCE, Difference
from ruledsl.lab.report.choices import FEWEST_GAMES
from ruledsl.lab.report.imbalance import NOUNS
from ruledsl.lab.report.study import Figure, Report, Study
from ruledsl.lab.wording import Scale, figure
from ruledsl.sim.estimates import Estimate

_MOST_ROWS = 400


class Cell(NamedTuple):
    text: str
    detail: str = ""
    strong: bool = False
    wraps: bool = False


class Table(NamedTuple):
    title: str
    note: str
    heads: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Cell]]]
    open: bool = False


def tables(report: Report) -> list[Table]:
    studies = report.studies
    first, rest = studies[0], [study.name for study in studies[1:]]
    at_random = _figures(
        studies, "Random play", first.random_sample, [each.random_figures for each in studies]
    )
    followed = counted(len(first.random_traces), "game")
    found = [
        *(table for study in studies for table in _verdicts(study, f" in {study.name}" * bool(rest))),
        *(table for study in studies for table in _league(study, f" in {study.name}" * bool(rest))),
        _figures(studies, "Good play", first.sample, [study.figures for study in studies])._replace(
            open=True
        ),
        _differences(f"Differences from {first.name}, in good play", first.sample, rest, report.differences),
        at_random._replace(note=f"{at_random.note} “Goes in circles” is from the first {followed} only."),
        _differences(
            f"Differences from {first.name}, in random play",
            first.random_sample,
            rest,
            report.random_differences,
        ),
        _firings(studies),
        *(table for study in studies for table in _details(study, f" in {study.name}" * bool(rest))),
    ]
    return [_shortened(table) for table in found if table.rows]


def _shortened(table: Table) -> Table:
    if len(table.rows) <= _MOST_ROWS:
        return table
    note = f"{table.note} These are the first {_MOST_ROWS} of {len(table.rows):,} rows, and --json gives all."
    return table._replace(rows=table.rows[:_MOST_ROWS], note=note)


def _cell(estimate: Estimate | None, scale: Scale, strong: bool = False) -> Cell:
    return Cell(wording.value(estimate, scale), wording.interval(estimate, scale), strong)


def _across(columns: Sequence[Mapping[str, Cell]]) -> list[tuple[str, Sequence[Cell]]]:
    names = dict.fromkeys(name for column in columns for name in column)
    return [(name, [column.get(name, Cell("-")) for column in columns]) for name in names]


def _figures(
    studies: Sequence[Study], title: str, sample: str, columns: Sequence[Mapping[str, Figure]]
) -> Table:
    cells = [{each.label: _cell(each.estimate, each.scale) for each in column.values()} for column in columns]
    return Table(
        title, f"From {sample}, with 95% intervals.", [each.name for each in studies], _across(cells)
    )


def _differences(title: str, sample: str, names: Sequence[str], found: Sequence[Difference]) -> Table:
    def cell(each: Difference) -> Cell:
        if each.estimate.clear:
            return _cell(each.estimate, each.measure.difference_scale, strong=True)
        return Cell(NO_DIFFERENCE, wording.interval(each.estimate, each.measure.difference_scale))

    columns = [{each.measure.label: cell(each) for each in found if each.b == name} for name in names]
    note = f"From {sample}. The intervals are widened so that all {len(found)} hold together 95% of the time."
    return Table(title, note, names, _across(columns))


def _verdicts(study: Study, where: str) -> Iterator[Table]:
    stakes, scale = study.stakes
    heads = [
        "Verdict",
        "Effect",
        "On offer in",
        "Taken in",
        f"First {study.program.unit}",
        "Wins with it",
    ]
    note = (
        f"From games of {study.trial_bot} bots, most overpowered first. The effect is what it adds to one "
        f"player's {stakes}. The verdict goes by that, and by its price. “Taken in” is of the games "
        "that offer it. “Wins with it” also counts the position that it was taken in."
    )
    for kind, noun in NOUNS.items():
        rows: list[tuple[str, Sequence[Cell]]] = []
        groups = {it.measured.item.group for it in study.balance if it.measured.item.kind == kind}
        for judged in study.balance:
            each = judged.measured
            if each.item.kind == kind and each.offered:
                verdict = "borderline" if judged.borderline else WORDS[judged.verdict]
                gain = f" Over dearer cards: {figure(each.premium, scale)}." if each.premium else ""
                cells = [
                    Cell(verdict, judged.reason + gain, judged.verdict in ("strong", "weak"), wraps=True),
                    _cell(each.effect, scale),
                    Cell(f"{each.offered:.0%}"),
                    Cell(f"{each.taken:.0%}"),
                    Cell(
                        "-"
                        if each.first_turn is None
                        else f"{each.first_turn:.0f}"
                        if each.first_turn
                        else "setup"
                    ),
                    _cell(each.win_rate, "share"),
                ]
                group = f" ({each.item.group})" * (kind != "card" or len(groups) > 1)
                rows.append((study.program.as_printed(each.item.name) + group, cells))
        yield Table(f"{noun.capitalize()}s{where}", note, heads, rows, open=not where)


def _league(study: Study, where: str) -> Iterator[Table]:
    if study.league is None:
        return
    result, names = study.league.result, list(study.league.result.ratings)

    def against(a: str, b: str) -> Cell:
        return Cell("") if a == b else _cell(*result.result(a, b), result.beats(a, b))

    what = "share of the wins" if result.basis == "elo" else "lead"
    yield Table(
        f"The bots against one another{where}",
        f"Each row gives that bot's {what} against each other, with the seats rotated. {result.sentence()}",
        ["Rating", *(f"Against {name}" for name in names)],
        [(a, [_cell(result.ratings[a], result.scale), *(against(a, b) for b in names)]) for a in names],
    )


def _firings(studies: Sequence[Study]) -> Table:
    columns = [
        {
            f"{each.kind} {each.name}": Cell(
                wording.figure(each.per_game, "number"),
                f"in {each.in_games.value:.0%} of games; {each.at_random:,.2f} at random",
            )
            for each in study.firings
        }
        for study in studies
    ]
    note = f"Times in one game, from {studies[0].sample}."
    return Table("How often each rule fires", note, [each.name for each in studies], _across(columns))


def _details(study: Study, where: str) -> Iterator[Table]:
    ranked = sorted(study.choices, key=lambda each: -each.shift.value if each.shift else 2)
    yield Table(
        f"Single decisions and draws{where}",
        f"From {study.sample}, best first. The shifts' intervals hold together. "
        f"What was looked into in fewer than {counted(FEWEST_GAMES, 'game')} has no shift.",
        ["Shift in the chance of winning", "Taken when offered", "Random play would take it"],
        [
            (
                f"{each.key.name} ({each.key.place})",
                [
                    _cell(each.shift, "points", bool(each.shift and each.shift.clear)),
                    _cell(each.taken, "share", each.habit is not None),
                    Cell(f"{each.by_luck:.0%}" if each.taken else "-"),
                ],
            )
            for each in ranked
        ],
    )
    name = study.program.name
    yield Table(
        f"Spaces{where}",
        f"Times in one game, from {study.sample}. A piece enters the spaces that it passes, too.",
        [way.verb.capitalize() for way in study.visits],
        _across([{name(at): _cell(n, "number") for at, n in way.per_game.items()} for way in study.visits]),
    )
