"""Runs every example in the docs. Each page goes from top to bottom in a folder of its own.

- `rules`: a whole game or variant, which must check without warnings and pass its scenarios.
  `file=NAME` saves it for later examples, and `faulty` marks one that is wrong on purpose.
- `parts into=NAME`: added to the end of that file, or with `below="LINE"` below that line, and checked.
- `csv file=NAME`: saved likewise. With `sheet=TITLE` it is saved as that sheet of a workbook.
- `console`: each `$ ruledsl` line is run, and the lines below it must be in its output, in order.
  `...` stands for anything, and `# exit N` gives the exit code.
- `python`: run.
- `sh`: not run, since it needs a person or a cluster, or takes minutes. test_completeness.py parses it.
"""

import io
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from ruledsl import limits
from ruledsl.cli import main
from ruledsl.compiler.build import check
from ruledsl.project.loading import find
from ruledsl.syntax import ast
from ruledsl.syntax.lines import GRAMMAR
from ruledsl.syntax.parser import parse
from ruledsl.testing.scenarios import run_scenarios
from tests.docs.pages import FENCE, PAGES, ROOT, page_id, save_workbook


def check_rules(path):
    sources = find(str(path), ()).sources
    assert not (mistakes := check(sources)), "\n".join(map(str, mistakes))
    failed = [result for result in run_scenarios(sources) if result.status == "failed"]
    assert not failed


def add_parts(flags, text):
    path, below = Path(re.search(r"into=(\S+)", flags)[1]), re.search(r'below="(.*)"', flags)
    old = path.read_text("utf-8")
    path.write_text(
        old.replace(f"{below[1]}\n", f"{below[1]}\n{text}") if below else f"{old}\n{text}", "utf-8"
    )
    return path


def run_console(text):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        program, *arguments = shlex.split(command, comments=True)
        assert program == "ruledsl", command
        screen = io.StringIO()
        with redirect_stdout(screen), redirect_stderr(screen), pytest.raises(SystemExit) as stopped:
            main(arguments)
        said = screen.getvalue()
        code = re.search(r"# exit (\d+)$", command)
        assert stopped.value.code == (int(code[1]) if code else 0), f"{command}\n{said}"
        rest = re.sub(r" +", " ", said)
        for piece in (" ".join(piece.split()) for line in shown.splitlines() for piece in line.split("...")):
            assert piece in rest, f"{command}\nlacks, at this point: {piece}\n{said}"
            rest = rest[rest.index(piece) + len(piece) :]


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    for number, (language, flags, text) in enumerate(FENCE.findall(page.read_text("utf-8"))):
        assert language in ("rules", "parts", "csv", "console", "python", "sh", "text", "json", "toml", "ini")
        named = re.search(r"file=(\S+)", flags)
        path = Path(named[1] if named else f"example_{number}.{language}")
        if title := re.search(r"sheet=(\S+)", flags):
            save_workbook(path, title[1], text)
        elif language in ("rules", "csv", "python"):
            path.parent.mkdir(exist_ok=True, parents=True)
            path.write_text(text, "utf-8")
        if language == "rules" and "faulty" not in flags.split():
            check_rules(path)
        elif language == "parts":
            check_rules(add_parts(flags, text))
        elif language == "console":
            run_console(text)
        elif language == "python":
            subprocess.run([sys.executable, "-"], input=text, text=True, check=True, timeout=300)


def construct(node):
    """The grammar's name for it. The parser makes a plain word of `this card`."""
    is_this_card = isinstance(node, ast.Word) and node.text == ast.THIS_CARD
    return "this_card" if is_this_card else ast.rule_name(type(node))


def test_the_reference_has_an_example_of_every_construct():
    shown = set()
    for page in (ROOT / "docs" / "language").glob("*.md"):
        for language, _, text in FENCE.findall(page.read_text("utf-8")):
            if language == "rules":
                file, _ = parse(page.name, text)
                shown |= {construct(node) for line in (file.header, *file.parts) for node in line.walk()}
    assert set(re.findall(r"-> (\w+)", GRAMMAR.read_text("utf-8"))) - shown == {"items"}


def test_the_stated_limits_are_the_real_ones():
    rows = re.findall(r"\| ([\d,]+) \| `(\w+)` \|", (ROOT / "docs/language/limits.md").read_text("utf-8"))
    assert len(rows) > 20
    assert {name: int(value.replace(",", "")) for value, name in rows} == {
        n: getattr(limits, n) for _, n in rows
    }
