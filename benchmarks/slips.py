"""Makes slips of indent, spelling and punctuation in the bundled games, and sees which line is blamed.

    python -m benchmarks.slips [--seed N] [--slips N] [--misses]

A run that is stopped goes on where it was, as long as the compiler and the games are the same.
"""

from __future__ import annotations

import argparse
import gc
import hashlib
import json
import random
import re
import string
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from attrs import evolve, frozen
from platformdirs import user_cache_path

import ruledsl
from ruledsl.compiler import build
from ruledsl.compiler.sources import Sources
from ruledsl.diagnostics import Diagnostic
from ruledsl.project import bundled_games
from ruledsl.project.loading import find
from ruledsl.syntax.lines import clean

TARGET = 0.95
SEED, SLIPS = 2, 240
"""The messages were tuned on seed 1."""


def _outside_quotes(row: str) -> str:
    return re.sub(r'(?<=")[^"]*(?="(?:[^"]*"[^"]*")*[^"]*$)', lambda words: " " * len(words[0]), clean(row))


def indent(row: str, dice: random.Random) -> str:
    code = row.lstrip()
    margin = len(row) - len(code)
    widths = [margin + by for by in (-4, -2, -1, 1, 2, 4) if margin + by >= 0] + [0] * (margin > 4)
    return " " * dice.choice(widths) + code


def spelling(row: str, dice: random.Random) -> str:
    """In any word outside quotes: a keyword, or a name where it is used or where it is declared."""
    words = list(re.finditer(r"[A-Za-z_]{2,}", _outside_quotes(row)))
    if not words:
        return row
    word = dice.choice(words)
    at = dice.randrange(word.start(), word.end())
    pair = min(at, word.end() - 2)
    return dice.choice(
        [
            row[:at] + row[at + 1 :],
            row[:at] + row[at] + row[at:],
            row[:at] + dice.choice(string.ascii_lowercase) + row[at + 1 :],
            row[:pair] + row[pair + 1] + row[pair] + row[pair + 2 :],
        ]
    )


def punctuation(row: str, dice: random.Random) -> str:
    """A sign is left out or mistaken for another, or one is added after a word."""
    code = _outside_quotes(row)
    signs = [sign.start() for sign in re.finditer(r"""[,:'"()]""", code)]
    how = dice.choice(["drop", "drop", "change", "add"]) if signs else "add"
    if how == "add":
        at = dice.choice([len(code), dice.choice([word.end() for word in re.finditer(r"\S+", code)])])
        return row[:at] + dice.choice(",:.;") + row[at:]
    at = dice.choice(signs)
    others = {",": ".;:", ":": ";,.", "'": '"', '"': "'", "(": "[)", ")": "]("}[code[at]]
    return row[:at] + dice.choice(others) * (how == "change") + row[at + 1 :]


KINDS: dict[str, Callable[[str, random.Random], str]] = {
    each.__name__: each for each in (indent, spelling, punctuation)
}


@frozen
class Slip:
    kind: str
    path: Path
    line: int
    row: str

    def errors(self) -> list[Diagnostic]:
        """As `ruledsl check` gives them, but for the fewest players only, and without lowering."""
        sources = _sources(self.path)
        rows = sources.texts[sources.stack[0]].split("\n")
        rows[self.line - 1] = self.row
        slipped = evolve(sources, texts={**sources.texts, sources.stack[0]: "\n".join(rows)})
        return list(build.survey(slipped, scenarios=True)[0])

    def is_blamed(self, error: Diagnostic) -> bool:
        return (error.span.file, error.span.line) == (_sources(self.path).stack[0], self.line)


@cache
def _sources(path: Path) -> Sources:
    return find(path).sources


def slips(paths: Sequence[Path], seed: int, count: int) -> list[Slip]:
    """The kinds take turns, and every row of code in the files is as likely as another."""
    rows = [
        (path, number, row)
        for path in paths
        for number, row in enumerate(path.read_text("utf-8").split("\n"), 1)
        if clean(row)
    ]
    dice, made = random.Random(seed), list[Slip]()
    while len(made) < count:
        kind = list(KINDS)[len(made) % len(KINDS)]
        path, number, row = dice.choice(rows)
        if (slipped := KINDS[kind](row, dice)) != row:
            made.append(Slip(kind, path, number, slipped))
    return made


def _journal(paths: Sequence[Path], seed: int) -> Path:
    package = Path(ruledsl.__file__).parent
    code = (path for part in ("syntax", "compiler") for path in (package / part).rglob("*.[pl][ya]*"))
    digest = hashlib.sha256()
    for path in sorted({Path(__file__), *paths, *(each for each in code if each.suffix != ".pyc")}):
        digest.update(path.read_bytes())
    folder = user_cache_path("ruledsl") / "benchmarks"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"slips-{seed}-{digest.hexdigest()[:12]}.jsonl"


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--seed", type=int, default=SEED)
    options.add_argument("--slips", type=int, default=SLIPS)
    options.add_argument("--misses", action="store_true", help="show each slip that is not blamed alone")
    given = options.parse_args()
    gc.set_threshold(200_000)  # As the `ruledsl` command does.
    paths = sorted(bundled_games.folder().rglob("*.rules"))
    made, journal = slips(paths, given.seed, given.slips), _journal(paths, given.seed)
    kept = journal.read_text("utf-8").splitlines() if journal.exists() else []
    done = {each["slip"]: each for each in (json.loads(row) for row in kept if row.endswith("}"))}
    with journal.open("a", encoding="utf-8") as out:
        # File by file, since the parts that a slip leaves alone are then parsed only once.
        for index in sorted(set(range(len(made))) - set(done), key=lambda index: made[index].path):
            errors = made[index].errors()
            right = bool(errors) and made[index].is_blamed(errors[0])
            said = [f"{each.span}: {each.message}. {each.hint}" for each in errors]
            done[index] = {"slip": index, "right": right, "errors": said}
            print("\n" + json.dumps(done[index]), end="", file=out, flush=True)
    for index, slip in enumerate(made if given.misses else ()):
        if (errors := done[index]["errors"]) and (len(errors) > 1 or not done[index]["right"]):
            print(f"{slip.path.name}:{slip.line}: {slip.kind}: {slip.row!r}", *errors[:3], sep="\n    ")
    print(
        f"Seed {given.seed}. Target: the first error is on the slip's line in {TARGET:.0%} of faulty files."
    )
    print(f"{'':12}{'slips':>8}{'still valid':>13}{'faulty':>8}{'right line':>12}{'one error':>12}")
    share = 0.0
    for kind in (*KINDS, "all"):
        own = [done[index] for index, slip in enumerate(made) if kind in (slip.kind, "all")]
        faulty = [each for each in own if each["errors"]]
        share = sum(each["right"] for each in faulty) / max(len(faulty), 1)
        alone = sum(len(each["errors"]) == 1 for each in faulty) / max(len(faulty), 1)
        print(f"{kind:12}{len(own):8}{len(own) - len(faulty):13}{len(faulty):8}{share:12.1%}{alone:12.1%}")
    return int(share < TARGET)


if __name__ == "__main__":
    sys.exit(main())
