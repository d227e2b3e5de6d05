"""The variants in faulty/. Each says in a comment which property it fails."""

import re
from contextlib import suppress
from pathlib import Path

from ruledsl import limits
from ruledsl.cancellation import Cancelled, CancelToken
from ruledsl.testing.hooks import Hooks
from ruledsl.testing.properties import blamed
from ruledsl.testing.search.explorer import EXAMPLES, Search

FOLDER = Path(__file__).parent / "faulty"

FAULTS = {
    path.stem: re.search(r"# Fails (\w+):", path.read_text("utf-8"))[1]
    for path in sorted(FOLDER.glob("*.rules"))
}


def path_of(name):
    return FOLDER / f"{name}.rules"


def games_to_find(game, broken, seed, scenarios=()):
    """How many games the search of `ruledsl test` plays before that property fails, or None if it never does.

    It is the search at default settings, stopped at the find. A scenario that fails does not count.
    """
    search = None

    def found():
        counterexamples = search.counterexamples.values() if search else ()
        return any(
            blamed(search.ranges.rules, counterexample.node.found).name == broken
            for counterexample in counterexamples
        )

    search = Search(game, seed, limits.DEFAULT_MAX_TURNS, Hooks(token=CancelToken(found)), scenarios)
    with suppress(Cancelled):
        search.run(EXAMPLES)
    return search.games if found() or (not search.counterexamples and broken in search.unseen()) else None
