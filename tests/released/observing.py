"""What the public API shows of a game, as plain data. The freezing script and the tests both look through it.

A change here changes what the stored figures mean, so it calls for freezing every release again.
"""

import hashlib
import json
import math
from pathlib import Path

import ruledsl
from ruledsl.testing import run_scenarios

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/figures"))
DIGITS = 3
"""Of each view's digest. A wrong view passes one pause in 4,096, and seldom lasts only one."""


def read(path):
    return json.loads(path.read_text("utf-8"))


def viewers(players):
    return [*range(1, players + 1), "onlooker", "all"]


def seen(view):
    """All of a view but its narration."""
    return {
        "turns": view.turns,
        "current": view.current,
        "deciding": view.deciding,
        "values": dict(view.values),
        "piles": {
            label: [
                pile.size,
                pile.cards,
                pile.order,
            ]
            for label, pile in view.piles.items()
        },
        "decision": view.decision,
        "question": view.question,
        "options": [[option.name, option.label] for option in view.options],
        "barred": view.barred,
    }


def digest(view):
    return hashlib.sha256(json.dumps(seen(view), sort_keys=True).encode()).hexdigest()[:DIGITS]


def digests(match, players):
    return "".join(digest(match.view(viewer)) for viewer in viewers(players))


def pause(match):
    """Who is asked what, and the options in order. A draw has its odds, in lowest terms."""
    options = match.options
    if match.status == "decision":
        return f"player {match.player} decides {match.name}: {' | '.join(each.name for each in options)}"
    unit = math.gcd(*(each.weight for each in options))
    return f"draw {match.name}: {' | '.join(f'{each.name} x{each.weight // unit}' for each in options)}"


def outcome(match, players):
    return {
        "status": match.status,
        "winners": list(match.winners),
        "turns": match.turns,
        "metrics": dict(match.metrics),
        "failure": match.failure and [match.failure.kind, match.failure.name],
        "views": digests(match, players),
    }


def retraced(game, played, max_turns):
    """Goes through a played game again, and gives the match at each pause with the option that was taken."""
    match = ruledsl.Match(game, max_turns=max_turns)
    for choice in played.history:
        yield match, choice.option
        match.apply(choice.option)


def simulated(game, settings):
    try:
        result = ruledsl.simulate(game, jobs=1, **settings)
    except ruledsl.GameFailed as failed:
        return {"failed in game": failed.number, "failure": failed.match.failure.name}
    return {
        "engine": result.engine,
        "wins": [round(rate * result.games) for rate in result.win_rate],
        "draws": round(result.draw_rate * result.games),
        "unfinished": result.unfinished,
        "lengths": " ".join(f"{length}:{games}" for length, games in sorted(result.lengths.items())),
        "metrics": {
            name: [None if figure is None else f"{figure:.9g}" for figure in (each.mean, each.stdev)]
            for name, each in result.metrics.items()
        },
    }


def scenarios(game):
    return {result.name: result.status for result in run_scenarios(game)}


def document(match):
    return json.loads(ruledsl.Record.of(match).to_json())
