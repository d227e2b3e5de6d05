"""ruledsl format"""

from __future__ import annotations

from pathlib import Path

import click

from ruledsl import limits
from ruledsl.cli.terminal import output
from ruledsl.diagnostics import RuledslError, counted
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.files import decode, encode_like, read_bytes, write_atomically
from ruledsl.project.loading import rule_files_below
from ruledsl.syntax.tidy import tidy

_WOULD_CHANGE = 1


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if a file would change.")
@click.pass_context
def command(context: click.Context, files: tuple[str, ...], check: bool) -> None:
    """Tidy the indentation and spacing of each FILE, in place. A folder stands for its rule files."""
    paths = list(dict.fromkeys(path for file in files for path in _named(Path(file))))
    changed = refused = 0
    for path in paths:
        try:
            if _format(path, write=not check):
                changed += 1
                output.say(f"{path}: {'would be tidied' if check else 'tidied'}.")
        except RuledslError as error:
            refused += 1
            output.report(error, as_json=False)
            output.note(f"{path} is left as it is.")
    if already := len(paths) - changed - refused:
        output.say(f"{counted(already, 'file')} {'was' if already == 1 else 'were'} tidy already.")
    context.exit(output.CANNOT_START if refused else _WOULD_CHANGE if check and changed else 0)


def _named(path: Path) -> list[Path]:
    """Windows' shells leave `*.rules` for the program to expand."""
    if path.is_dir():
        if found := rule_files_below(path):
            return found
        raise RuledslError(f"there is no {SUFFIX} file in {path}")
    return sorted(path.parent.glob(path.name)) or [path] if "*" in path.name.replace("**", "") else [path]


def _format(path: Path, *, write: bool) -> bool:
    """Whether the file is, or was, untidy."""
    name = str(path)
    data = read_bytes(path, name, limits.FILE_BYTES)
    text = decode(data, name)
    tidied = tidy(name, text)
    if write and tidied != text:
        encoded = encode_like(data, text, tidied, name)
        if read_bytes(path, name, limits.FILE_BYTES) != data:
            raise RuledslError(f"{name} was saved by another program meanwhile")
        write_atomically(path, encoded)
    return tidied != text
