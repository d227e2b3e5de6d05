"""People playing at one terminal.

One person against bots is told the game as their own seat hears it. Several people share the screen, so it
shows only what all of them may know, and each gets a private screen for the rest.
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterable

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from ruledsl.bots import hints
from ruledsl.cli.terminal import narration, output, screen
from ruledsl.cli.terminal.menu import Menu, Unclear
from ruledsl.diagnostics import RuledslError, counted, printable
from ruledsl.drawing.terminal.position import draw, wrapped
from ruledsl.machine.instructions import PC, Decide
from ruledsl.play.illegal_reasons import reason
from ruledsl.play.naming import Option
from ruledsl.play.session import Table
from ruledsl.play.view import Event, View, Viewer

_COMMANDS = {
    "undo": "take back the last choice that a person made",
    "hint": "estimate each option's chance of winning",
    "board": "draw the position again",
    "log": "tell the game again from the start",
    "quit": "stop, and keep the game for later",
    "help": "show this",
}
_BARRED_LISTED = 3
_HINTS_LISTED = 12
_RECAP = 8
"""Lines of public narration that a private screen, or a resumed game, starts with."""


class Sitting:
    def __init__(self, table: Table, save: Callable[[], None]) -> None:
        self.table, self.match, self.save = table, table.match, save
        self.people = [seat + 1 for seat, bot in enumerate(table.bots) if bot is None]
        self.shared: Viewer = self.people[0] if len(self.people) == 1 else "onlooker"
        self.console = output.console()
        self.private: int | None = None
        """The player whose private screen is up."""
        self._told = max(0, len(self.match.events(self.shared)) - _RECAP) if self.match.steps else 0
        self._read: dict[int, int] = {}
        self._drawn: object = None

    def play(self) -> None:
        """Returns at the end of the game, or when someone quits."""
        try:
            # A secret that is typed early, while a bot thinks, must not show either.
            with screen.echo(on=len(self.people) < 2 or not self.match.program.groups):
                while (player := self._play_on()) is not None and self._take_turn(player):
                    self.save()
        finally:
            self._close_private()
        self._tell()
        if self.match.ended:
            self._draw(self.match.view(self.shared))

    def _play_on(self) -> int | None:
        """Lets dice and bots play, up to the next person who must choose."""
        going = True
        while going:
            if self.private is None:
                self._tell()
            going = self.table.step()
        if self.private is not None and self.private != self.match.player:
            if self._has_news(self.private):
                self._tell_privately(self.private)
                screen.read_line("Press Enter to hide this. ")
            self._close_private()
        if self.private is None:
            self._tell()
        return self.match.player

    def _take_turn(self, player: int, *, private_hint: bool = False) -> bool:
        """False if the player quits."""
        view = shown = self.match.view(player)
        hidden = False
        if private_hint or (self.shared != player and self._needs_privacy(player)):
            if self.private is None:
                if screen.can_hide() and (command := self._hand_over(player)):
                    if command == "undo":
                        self._undo()
                    return command != "quit"
                output.say(f"For player {player} only", bold=True, reverse=True)
            self._tell_privately(player)
        elif self.shared != player and self.private is None:
            shown, hidden = self.match.view("onlooker"), self._secret_group() is not None
        self._draw(shown)
        if private_hint:
            self._hint()
        menu = Menu(view.options, _COMMANDS)
        self._offer(view, menu)
        while True:
            prompt = f"Player {player}{' (in secret, typing is hidden)' if hidden else ''}> "
            answer = menu.read(screen.read_line(prompt, secret=hidden))
            if isinstance(answer, Option):
                self.match.apply_value(answer.value)
                return True
            if isinstance(answer, Unclear):
                output.say("That is not an option. Try again." if hidden else answer.why, fg="yellow")
            elif answer == "quit":
                return False
            elif answer == "undo":
                if self._undo():
                    return True
            elif answer == "hint" and view.values != shown.values:
                # The advice takes account of what the player has already chosen in secret.
                return self._take_turn(player, private_hint=True)
            else:
                self._inform(answer, shown)
                self._offer(view, menu)

    # --- Commands -----------------------------------------------------------------------------------

    def _undo(self) -> bool:
        if self.table.last_human_step() is None:
            output.say("There is nothing to undo.", fg="yellow")
            return False
        self._close_private()
        self.table.undo()
        self._told = len(self.match.events(self.shared))
        self._read = {
            player: min(read, len(self.match.events(player))) for player, read in self._read.items()
        }
        self._drawn = None
        when = f"{self.match.program.unit} {self.match.turns}" if self.match.turns else "setup"
        output.say()
        output.say(f"Undone: back to player {self.match.player}'s choice in {when}.", fg="yellow")
        return True

    def _inform(self, command: str, shown: View) -> None:
        if command == "board":
            self._drawn = None
            self._draw(shown)
        elif command == "hint":
            self._hint()
        elif command == "log":
            narration.tell(shown.events)
        else:
            output.say("Type what is in an option's [brackets], or the start of its name. Or:")
            for name, does in _COMMANDS.items():
                output.say(f"  {name:<6} {does}")
            output.say("If an option has a command's name, put / before the command.")

    def _hint(self) -> None:
        try:
            hint = hints.advise(self.match, self.table.seed)
        except RuledslError as error:
            output.say(f"There is no hint: {error}", fg="yellow")
            return
        shown = hint.advice[:_HINTS_LISTED]
        width = max(cell_len(each.option.label) for each in shown)
        draws = any(each.draw >= hints.SLIGHT for each in shown)
        for each in shown:
            cells = [set_cell_size(each.option.label, width), f"wins {each.win:4.0%}"]
            cells += [f"draws {each.draw:4.0%}"] * draws
            if hint.by_length and each.fails + each.stalls < hints.SLIGHT:
                cells.append(f"ends in {each.turns:4.1f} {self.match.program.unit}s")
            if each.share is not None:
                cells.append(f"choose it {each.share:4.0%} of the time")
            cells += [f"no end in sight {each.stalls:.0%}"] * (each.stalls >= hints.SLIGHT)
            cells += [f"the rules fail {each.fails:.0%}"] * (each.fails >= hints.SLIGHT)
            output.say("  " + "   ".join(cells))
        left = len(hint.advice) - len(shown)
        more = f", with {left} more left out" * (left > 0)
        output.say(f"  Estimated from what you can see, best first{more}.", dim=True)
        if hint.tied > 1:
            which = "these" if hint.tied == len(hint.advice) else f"the first {hint.tied}"
            output.say(f"  The search cannot tell {which} apart.", dim=True)
        if hint.noise >= 0.01:
            points = counted(round(100 * hint.noise), "point")
            output.say(f"  By luck alone, a chance of winning may be off by {points}.", dim=True)

    # --- Showing ------------------------------------------------------------------------------------

    def _tell(self) -> None:
        events = self.match.events(self.shared, self._told)
        self._told += len(events)
        narration.tell(events)

    def _draw(self, view: View) -> None:
        """Only when something has changed, so that a run of small choices does not scroll the story away."""
        position = (view.viewer, view.values, view.piles)
        if position != self._drawn:
            self._drawn = position
            fancy = self.console.encoding.startswith("utf")
            self._print(draw(self.match.program, view, self.console.width, fancy=fancy))

    def _print(self, lines: Iterable[Text]) -> None:
        # Captured, because rich would end the program by itself on a closed pipe, as if the rules had failed.
        with self.console.capture() as captured:
            for line in lines:
                self.console.print(line, soft_wrap=True)
        sys.stdout.write(captured.get())

    def _offer(self, view: View, menu: Menu) -> None:
        output.say()
        what = (
            ""
            if view.decision in (None, "turn", "round", "setup")
            else f" ({view.decision})".replace("_", " ")
        )
        output.say(view.question or f"Player {view.deciding}, choose{what}:", bold=True)
        entries = [Text(printable(entry)) for entry in menu.entries]
        self._print(Text("  ") + line for line in wrapped(entries, self.console.width - 2))
        # Only a rule's exceptions: that a taken square cannot be chosen goes without saying.
        for why in dict.fromkeys(why for _, why in view.barred if why.startswith(("if ", "unless "))):
            names = [name for name, condition in view.barred if condition == why]
            if len(names) <= _BARRED_LISTED:
                output.say(f"  {', '.join(names)}: {reason(why)}", dim=True)

    # --- Secrets among people -----------------------------------------------------------------------

    def _secret_group(self) -> int | None:
        paused = self.match.program.code[self.match.state[PC]]
        return paused.group if isinstance(paused, Decide) else None

    def _needs_privacy(self, player: int) -> bool:
        """A secret bid alone needs no more than hidden typing."""
        program = self.match.program
        if any(
            mask != program.everyone
            for each in program.variables
            if not each.internal
            for mask in each.viewers
        ):
            return True
        if any(pile.viewers not in (0, program.everyone) for deck in program.decks for pile in deck.piles):
            return True
        own, public = self.match.view(player), self.match.view("onlooker")
        return own.piles != public.piles or self._has_news(player) or self._options_tell(player)

    def _options_tell(self, player: int) -> bool:
        """Whether the options could give away what the player has already chosen in this secret group."""
        group = self._secret_group()
        if group is None:
            return False
        for step in reversed(self.match.steps):
            paused = self.match.program.code[step.pc]
            if not isinstance(paused, Decide) or paused.group != group or step.turns != self.match.turns:
                break
            if step.pause.seat == player - 1 and step.pause.values != self.match.pause.values:
                return True
        return False

    def _unread(self, player: int) -> list[tuple[Event, bool]]:
        """Each line, and whether it is for this player only."""
        events, public = self.match.events(player), Counter(self.match.events("onlooker"))
        marked = []
        for event in events:
            marked.append((event, public[event] <= 0))
            public[event] -= 1
        return marked[self._read.get(player, 0) :]

    def _has_news(self, player: int) -> bool:
        return any(secret and event.kind != "choice" for event, secret in self._unread(player))

    def _tell_privately(self, player: int) -> None:
        unread = self._unread(player)
        self._read[player] = self._read.get(player, 0) + len(unread)
        recap = len(unread) - (_RECAP if self.private else 0)
        narration.tell(event for index, (event, secret) in enumerate(unread) if secret or index >= recap)

    def _hand_over(self, player: int) -> str | None:
        """Waits until the player is alone with the screen, or for `undo` or `quit`, which it returns."""
        self._draw(self.match.view("onlooker"))
        output.say()
        # Nothing that the last player typed, early or late, may open the next one's screen.
        screen.forget_typing()
        prompt = f"Player {player}: press Enter when nobody else can see the screen. "
        while answer := screen.read_line(prompt, secret=True).lower():
            if answer in ("undo", "quit"):
                return answer
        self.private, self._drawn = player, None
        screen.open_private()
        return None

    def _close_private(self) -> None:
        if self.private is not None:
            self.private = None
            screen.close_private()
