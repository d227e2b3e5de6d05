"""What differs between two rule sets, in one plain sentence."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ruledsl.diagnostics import listed
from ruledsl.lab import wording
from ruledsl.lab.comparison import Comparison, Difference
from ruledsl.lab.measures import measures
from ruledsl.machine.program import Program
from ruledsl.sim.estimates import Estimate

_EFFECTS = {
    "length": ("makes games longer", "makes games shorter"),
    "draw_rate": ("leaves more games without a winner", "leaves fewer games without a winner"),
    "unfinished_rate": ("leaves more games unfinished", "leaves fewer games unfinished"),
    "circling_rate": ("sends more games in circles", "sends fewer games in circles"),
    "lead_changes": ("makes the lead change more often", "makes the lead change less often"),
    "comebacks": ("brings more comebacks", "brings fewer comebacks"),
    "settled": ("settles games later", "settles games sooner"),
    "early_swings": ("moves the swings earlier", "moves the swings later"),
    "late_swings": ("moves the swings later", "moves the swings earlier"),
    "skill.random": ("rewards skill more", "rewards skill less"),
    "skill.easy": ("rewards skill more", "rewards skill less"),
}
"""For each measure, the words for a variant that raises it, and for one that lowers it."""
_NAMED = 4

Figures = Callable[[str, str], Estimate | None]
"""From the name of a rule set, and that of a measure."""


def effects(found: Sequence[Difference], players: int, *, together: bool) -> dict[str, Difference]:
    """Clear differences in words, each with the one that supports it."""
    wins = [each for each in found if each.measure.name.startswith("win_rate_")]
    gains = [each for each in wins if each.estimate.value > 0]
    told = {}
    if together:
        for each in wins[:1]:
            told[f"makes the game {'easier' if gains else 'harder'} to win"] = each
    # If all win more, it is because more games are won, which is said below.
    elif 0 < len(gains) < players:
        seats = [each.measure.name.removeprefix("win_rate_") for each in gains]
        told[f"helps player{'s' * (len(seats) > 1)} {listed(seats, 'and')}"] = gains[0]
    for each in found:
        name = each.measure.name
        if name in _EFFECTS and not (name == "draw_rate" and together and wins):
            told.setdefault(_EFFECTS[name][each.estimate.value < 0], each)
    return told


def sentence(
    a: str, b: str, found: Sequence[Difference], of: Figures, program: Program, *, together: bool
) -> str:
    """`found` are the differences of `b` from `a`, clear or not. It always tells of the length."""

    def shown(each: Difference) -> str:
        after, before = (wording.value(of(name, each.measure.name), each.measure.scale) for name in (b, a))
        unit = f" {program.unit}s" * (each.measure.name == "length")
        return f"({after}{unit} against {before})"

    clear = [each for each in found if each.estimate.clear]
    named = effects(clear, program.players, together=together) or {
        f"{'raises' if each.estimate.value > 0 else 'lowers'} “{each.measure.label}”": each for each in clear
    }
    told = (
        listed([f"{words} {shown(each)}" for words, each in named.items()][:_NAMED], "and") if named else ""
    )
    same = next((it for it in found if it.measure.name == "length" and not it.estimate.clear), None)
    length = f" Its games are not clearly shorter or longer {shown(same)}." if same else ""
    return f"Against {a}, {b} {told or 'makes no clear difference'}.{length}"


def answers(comparison: Comparison) -> dict[str, str]:
    """For each rule set but the first, how it differs from that."""
    rows, first = dict(comparison.rows), comparison.rows[0][0]

    def of(name: str, measure: str) -> Estimate | None:
        return measures(rows[name].plan.game.program)[measure].of(rows[name].tally)

    told = {}
    for name, row in comparison.rows[1:]:
        program = row.plan.game.program
        found = [each for each in comparison.differences if (each.a, each.b) == (first, name)]
        together = all(
            set(it.tally.outcomes) <= {0, it.plan.game.program.everyone} for it in (rows[first], row)
        )
        told[name] = sentence(first, name, found, of, program, together=together)
    return told
