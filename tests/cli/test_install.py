"""An installed copy carries its games and its grammar. Dependencies are borrowed, so no network is needed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
PIP = [
    sys.executable,
    "-m",
    "pip",
    "install",
    "--no-deps",
    "--no-index",
    "--no-build-isolation",
    "--no-compile",
]


def run(*command, **where):
    ran = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **where)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def wheel(source):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=source)
    [built] = (source / "dist").iterdir()
    return built


def git_url(source):
    if shutil.which("git") is None:
        pytest.skip("git is not installed")
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Everything"]):
        run(*git, *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_plays_from_an_empty_folder(tmp_path, monkeypatch, package):
    # Under a git hook, these would point the commands below at the project's own repository.
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    source, site, empty = tmp_path / "source", tmp_path / "site", tmp_path / "empty"
    for name in ("ruledsl", "games", "docs"):
        shutil.copytree(PROJECT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(PROJECT / name, source)
    run(*PIP, "--no-cache-dir", "--target", site, package(source))
    shutil.rmtree(source)
    empty.mkdir()
    # A mark in the installed game shows that it is the one that gets played, and not the checkout's.
    game = site / "ruledsl/bundled/quicksand.rules"
    game.write_text(game.read_text("utf-8").replace('game "', 'game "Installed ', 1), "utf-8")
    command = [site / "bin/ruledsl", "run", "quicksand", "--variant", "shorter", "--record", "game.json"]
    told = run(*command, cwd=empty, env={**os.environ, "PYTHONPATH": str(site)})
    assert told.startswith("Installed Quicksand") and "won by player" in told
    assert "bundled" not in (empty / "game.json").read_text("utf-8")
