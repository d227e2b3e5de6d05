"""From a changed rule to its errors and to a playable table, in CPU time, without a browser or an editor."""

from __future__ import annotations

import gc
import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from ruledsl.ide.project import Project
from ruledsl.project import bundled_games
from ruledsl.web.body import Body
from ruledsl.web.server.actions import Actions
from ruledsl.web.server.workspace import Workspace

ERRORS_MS, TABLE_MS = 150, 500
LARGEST = ["spell_duel", "islanders"]
"""The one with the most cards and the slowest to compile, and the one with the most lines."""
SLIPS, EDITS, MOVES = 15, 5, 10
RULE = '\nrule timed when turn starts:\n    say "Lap {{100 + {edit}}}"\n'


def slips(path: Path) -> list[str]:
    """The game with one name misspelt, each time another: any use of a name, in scenarios too."""
    study, file = Project({}).study(path)
    uses = [span for span, symbol in study.bound.items() if span.file == file and symbol.declared != span]
    text = study.text(file)
    chosen = random.Random(1).sample(sorted(uses, key=lambda span: (span.line, span.column)), SLIPS)
    return [text.text[:end] + "zq" + text.text[end:] for _, end in map(text.range, chosen)]


def in_the_server(path: Path, text: str) -> tuple[float, float]:
    """Until the first error can be shown, and until the check that found it is over."""
    start, heard = time.process_time(), []
    study, _ = Project({path: text}).study(path)
    assert study.check(lambda _: heard.append(time.process_time())) or study.diagnostics
    end = time.process_time()
    return min([*heard, end]) - start, end - start


def full_check(path: Path, text: str) -> float:
    """The yardstick: all that `ruledsl check` does with rules that have no mistake."""
    start = time.process_time()
    assert not Project({path: text}).study(path)[0].diagnostics
    return time.process_time() - start


class Sandbox:
    def __init__(self, folder: str, game: str) -> None:
        self.actions, self.file = Actions(Workspace(Path(folder), seed=1)), f"bundled:{game}.rules"
        self.post("open", game=self.file)
        self.post("play", do="seat", seats=["random"] * self.state["rules"]["players"])
        self.post("step", steps=MOVES)

    def post(self, route: str, **body: object) -> None:
        self.actions.writing[route](Body(json.dumps(body).encode()))
        self.state = self.actions.state(None, None)
        self.answer = json.dumps(self.state)

    def edit(self, text: str) -> float:
        rules = self.state["rules"]
        over = next(file["revision"] for file in rules["files"] if file["id"] == self.file)
        start = time.process_time()
        self.post("edit", folder=rules["folder"], file=self.file, text=text, over=over)
        return time.process_time() - start

    def to_errors(self, text: str) -> float:
        taken, start = self.edit(text), time.process_time()
        assert self.state["rules"]["diagnostics"] or self.actions.workspace.editor.book.check()
        return taken + time.process_time() - start

    def to_table(self, text: str, edit: int) -> float:
        taken = self.edit(text + RULE.format(edit=edit))
        assert f"Lap {100 + edit}" in self.answer
        return taken


def main(games: list[str]) -> int:
    gc.set_threshold(200_000)  # As the `ruledsl` command does.
    print(f"Medians of CPU time. Targets: errors under {ERRORS_MS} ms, a table under {TABLE_MS} ms.")
    headings = ("lsp: first error", "lsp: all errors", "sandbox: errors", "sandbox: table", "a full check")
    print(" " * 12, *(f"{each:>17}" for each in headings))
    missed = False
    for game in games or LARGEST:
        path = bundled_games.folder() / f"{game}.rules"
        text, texts = path.read_text("utf-8"), slips(path)
        first, whole = zip(*(in_the_server(path, each) for each in texts), strict=True)
        with tempfile.TemporaryDirectory() as folder:
            box = Sandbox(folder, game)
            tables = [box.to_table(text, edit) for edit in range(EDITS)]
            errors = [box.to_errors(each) for each in texts]
            box.actions.close()
        full = statistics.median(full_check(path, text + RULE.format(edit=edit)) for edit in range(3))
        medians = [1000 * statistics.median(each) for each in (first, whole, errors, tables)]
        over = [ms >= target for ms, target in zip(medians, [*[ERRORS_MS] * 3, TABLE_MS], strict=True)]
        cells = (f"{'MISSED ' * late}{ms:.0f} ms" for ms, late in zip(medians, over, strict=True))
        print(f"{game:12}", *(f"{each:>17}" for each in (*cells, f"{1000 * full:.0f} ms")), flush=True)
        missed |= any(over)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
