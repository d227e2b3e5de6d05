"""What needs a real process: terminals, signals, pipes and imports."""

import contextlib
import os
import pty
import re
import select
import signal
import subprocess
import sys
import termios

import pytest

from ruledsl import Record
from tests.play.samples import RACE, write

RULEDSL = [sys.executable, "-m", "ruledsl"]
PATIENCE = 60
PRIVATE = re.compile(r"\x1b\[\?1049h.*?\x1b\[\?1049l", re.DOTALL)


class Terminal:
    """`seen` is all that reached the screen, with the terminal's own echo."""

    def __init__(self, line):
        self.keyboard, theirs = pty.openpty()
        ends = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        self.process = subprocess.Popen(
            [*RULEDSL, *line.split()],
            env={**os.environ, "TERM": "xterm"},
            # A suite that is run in the background would pass its deafness to Ctrl-C on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **ends,
        )
        os.close(theirs)
        self.received, self.read = b"", 0

    @property
    def seen(self):
        return self.received.decode(errors="replace")

    def expect(self, text):
        while (at := self.received.find(text.encode(), self.read)) < 0:
            assert select.select([self.keyboard], [], [], PATIENCE)[0], self.seen
            self.received += os.read(self.keyboard, 65536)
        self.read = at + len(text)

    def answer(self, prompt, typed):
        self.expect(prompt)
        os.write(self.keyboard, f"{typed}\n".encode())

    def stop(self, number, last_words):
        self.process.send_signal(number)
        # Python misses a signal that comes just before it blocks on a read, until another one wakes it.
        if last_words and not select.select([self.keyboard], [], [], PATIENCE / 4)[0]:
            self.process.send_signal(number)
        self.expect(last_words)
        return self.process.wait(PATIENCE)


@pytest.fixture
def terminal(folder):
    with contextlib.ExitStack() as stack:

        def start(line):
            made = Terminal(line)
            stack.callback(os.close, made.keyboard)
            stack.callback(made.process.wait)
            stack.callback(made.process.kill)
            return made

        yield start


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_a_secret_bid_is_not_echoed_and_an_interrupt_keeps_it(terminal, number):
    screen = terminal("play bids --bots human --seed 1")
    screen.answer("> ", "blunder")
    screen.answer("> ", "73")
    screen.expect("> ")
    assert screen.stop(number, "--resume bids-1.json") == 130
    assert termios.tcgetattr(screen.keyboard)[3] & termios.ECHO
    assert "blunder" not in screen.seen and "73" not in screen.seen.replace("[73]", "")
    assert [choice.option for choice in Record.read("bids-1.json").choices] == ["73"]


def test_hands_appear_only_on_the_screen_that_keeps_no_scrollback(terminal):
    screen = terminal("play hands --bots human --seed 1 --record game.json")
    screen.answer("press Enter", "")
    screen.answer("Player 1> ", "94")
    screen.answer("Player 1> ", "1\n")
    screen.answer("Player 2: press Enter", "2")
    screen.answer("Player 2: press Enter", "")
    screen.expect("Player 2> ")
    assert screen.stop(signal.SIGINT, "Saved") == 130
    *dealt, code, played = [choice.option for choice in Record.read("game.json").choices]
    first, second = PRIVATE.findall(screen.seen)
    public = PRIVATE.sub("", screen.seen)
    assert [word for word in (*dealt, code) if word in public] == [played]
    assert [card in first for card in dealt] == [True, True, False, False]
    assert {card for card in dealt if card in second} == {played, *dealt[2:]}


def test_watch_checks_again_when_any_file_of_the_game_changes(terminal, folder):
    write(folder, {"v.rules": 'variant "V" of later\n'})
    screen = terminal("check v.rules --watch")
    screen.expect("1 error")
    screen.expect("Watching")
    write(folder, {"later.rules": RACE})
    screen.expect("no mistakes")
    screen.expect("Watching")
    write(folder, {"later.rules": RACE + "nonsense\n"})
    screen.expect("later.rules:")
    screen.expect("Watching")
    assert screen.stop(signal.SIGINT, "") == 0


def test_a_closed_pipe_ends_a_command_quietly(folder):
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*RULEDSL, "run", "race"], stdout=writing, stderr=subprocess.PIPE, timeout=PATIENCE)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (141, b"")


def test_a_command_runs_with_no_output_at_all(folder):
    ran = subprocess.run([*RULEDSL, "run", "race"], preexec_fn=lambda: os.closerange(0, 3), timeout=PATIENCE)
    assert ran.returncode == 0


def test_a_terminal_without_unicode_still_plays(folder):
    write(folder, {"race.rules": RACE.replace("walk", "歩く")})
    ran = subprocess.run(
        [*RULEDSL, "play", "race", "--bots", "human", "--set", "length=4"],
        input=b"\xff\n1\n1\n1\n",
        capture_output=True,
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
        timeout=PATIENCE,
    )
    assert (ran.returncode, ran.stderr) == (0, b"")
    assert b"won by player 1" in ran.stdout


@pytest.mark.parametrize(
    ("line", "also"), [("check race", {"rich"}), ("run race", {"rich"}), ("play bids --bots human", set())]
)
def test_quick_commands_import_nothing_heavy(folder, line, also):
    command = [sys.executable, "-X", "importtime", "-m", "ruledsl", *line.split()]
    ran = subprocess.run(command, input="", capture_output=True, text=True, check=True, timeout=PATIENCE)
    imported = set(re.findall(r"\| +(\w+)$", ran.stderr, re.MULTILINE))
    assert "lark" in imported
    assert not imported & {"numba", "llvmlite", "numpy", "scipy", "matplotlib", "hypothesis", *also}
