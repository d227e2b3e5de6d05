import pytest

from ruledsl import Option
from ruledsl.cli.terminal.menu import Menu, Unclear


@pytest.mark.parametrize(
    ("names", "typed", "meant"),
    [
        ("walk,run", "2", "run"),
        ("walk,run", " RUN ", "run"),
        ("walk,run", "w", "walk"),
        ("walk,run", "[1]", "walk"),
        ("walk,run", "u", "undo"),
        ("walk,run", "?", "help"),
        ("walk,run", "3", None),
        ("walk,run", "", None),
        ("roll,rest", "r", None),
        ("roll,hold", "h", "hold"),
        ("roll,hold", "hint", "hint"),
        ("stay,quit_job", "quit", "quit"),
        ("stay,quit_job", "quit job", "quit_job"),
        ("2,3,12", "2", "2"),
        ("2,3,12", "1", None),
        ("-1,0,1", "-1", "-1"),
        ("player 2,player 3,none", "2", "player 2"),
        ("player 2,player 3,none", "1", None),
        ("player 2,player 3,none", "n", "none"),
        ("1,2,1 + 2", "2, 1", "1 + 2"),
        ("ant,bee,ant + bee", "bee ant", "ant + bee"),
        ("12,1 + 2", "1 2", "1 + 2"),
        ("3,12", "1 2", None),
        ("die 1,die 2,die 1 + die 2", "2", "die 2"),
        ("die 1,die 2,die 1 + die 2", "2 1", "die 1 + die 2"),
        ("die 1,die 2,die 1 + die 2", "die 1 die 2", "die 1 + die 2"),
        ("die 1,die 2,die 1 + die 2", "3", None),
        ("red ant,bee,red ant + bee", "bee, red ant", "red ant + bee"),
    ],
)
def test_what_an_answer_means(names, typed, meant):
    options = [Option(name, name, 1, value) for value, name in enumerate(names.split(","))]
    answer = Menu(options, ["undo", "hint", "quit", "help"]).read(typed)
    assert (None if isinstance(answer, Unclear) else str(answer)) == meant


def test_an_option_wins_over_a_command_of_its_name_unless_a_slash_comes_first():
    option = Option("quit", "quit", 1, 0)
    menu = Menu([option], ["quit"])
    assert (menu.read("quit"), menu.read("/quit")) == (option, "quit")
