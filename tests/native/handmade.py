"""Programs built by hand, for what the compiler would never produce."""

from ruledsl.diagnostics import Span
from ruledsl.machine.program import Counter, Fault, Program, Site

SITE = Site(Span("handmade.rules", 1), "handmade")
FAULTS = 8


def program(code, slots=16, players=2, initial=None, counters=4, **parts):
    fields = dict(  # noqa: C408
        title="Handmade", players=players, parameters=(), unit="turn", code=tuple(code),
        sites=(SITE,) * len(code), initial=tuple(initial or [0] * slots), memory=range(0), tables=(), symbols=(),
        messages=(), faults=tuple(Fault("rule", f"fault {n}", SITE, (f"fault {n}",)) for n in range(FAULTS)),
        counters=(Counter("rule", "counter", SITE),) * counters, kinds=(), variables=(), decks=(), board=None,
        groups=(), teams=(), invariants={}, metrics={}, strategies=(), standing=(), looks={}, scenarios=(),
    )  # fmt: skip
    return Program(**fields | parts)
