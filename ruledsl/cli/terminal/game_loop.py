"""People playing at one terminal.

One person against bots is told the game as their own seat hears it. Several people share the screen, so it
shows only what all of them may know, and each gets a private screen for the rest.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from ruledsl.bots import hints, learned_bot
from ruledsl.cli.terminal import narration, output, screen
from ruledsl.cli.terminal.menu import Menu, Unclear
from ruledsl.cli.terminal.page import Page
from ruledsl.diagnostics import RuledslError, counted
from ruledsl.play.device import Device, Privacy
from ruledsl.play.match import Match
from ruledsl.play.naming import Option
from ruledsl.play.session import Session
from ruledsl.play.view import View, Viewer

_COMMANDS = {
    "back": "go back one step, in a move of several",
    "undo": "take back the last choice that a person made",
    "hint": "estimate each option's chance of winning",
    "board": "draw the position again, in full",
    "rules": "give the goal, and what each card, space and option does",
    "why": "say why options are barred",
    "detail": "tell every step since your last choice",
    "log": "tell the game again from the start",
    "quit": "stop, and keep the game for later",
    "help": "show this",
}
_HINTS_LISTED = 12


class GameLoop:
    """`save` is called after each choice that a person makes."""

    def __init__(self, session: Session, save: Callable[[], None]) -> None:
        self.session, self.save = session, save
        self.device = Device(session, hides_input=True)
        self.console = output.console()
        self._narrated: int | None = None if self.match.steps else 0
        """How many events the shared screen has told. None if it is to tell the last turns again."""
        self._chose: dict[tuple[int | None, Viewer], int] = {}
        """By player and viewer, how many events had been heard at that player's last choice."""
        self._noted: set[str] = set()
        self._drawn: object = None

    @property
    def match(self) -> Match:
        return self.session.match

    def play(self) -> None:
        """Returns at the end of the game, or when someone quits."""
        try:
            # Echo stays off between prompts too, in case a secret is typed early while a bot thinks.
            with screen.echo(on=len(self.device.people) < 2 or not self.match.program.groups):
                while (player := self._play_on()) is not None and self._take_turn(player):
                    self.save()
        finally:
            self._close_private()
        if self.match.ended:
            self._show(self.device.view())
        else:
            self._narrate(self.device.view())

    def _play_on(self) -> int | None:
        """Lets dice and bots play, up to the next person who must choose."""
        device, turns = self.device, self.match.turns
        while self.session.step():
            if not device.people and self.match.turns > turns:
                turns = self.match.turns
                self._narrate(device.view())
        if device.holder is not None and device.holder != device.asked:
            if device.has_news(device.holder):
                self._narrate(self.match.view(device.holder), device.holder)
                screen.read_line("Press Enter to hide this. ")
            self._close_private()
        return device.asked

    def _take_turn(self, player: int, *, private_hint: bool = False) -> bool:
        """False if the player quits."""
        device, view = self.device, self.match.view(player)
        private = private_hint or device.must_pass or device.holder is not None
        hidden = not private and device.privacy is Privacy.ANSWER
        if private and device.holder is None:
            if not screen.can_hide():
                self._narrate(self.match.view("onlooker"))
            elif command := self._hand_over(player):
                if command == "undo":
                    self._undo()
                return command != "quit"
            output.say(f"For player {player} only", bold=True, reverse=True)
        shown = view if private else device.view()
        menu = Menu(
            view.options, (each for each in _COMMANDS if each != "back" or self.session.can_step_back)
        )
        since = self._show(shown, player, (view, menu))
        if private_hint:
            self._hint()
        while True:
            prompt = f"Player {player}{' (in secret, typing is hidden)' if hidden else ''}> "
            answer = menu.read(screen.read_line(prompt, secret=hidden))
            if isinstance(answer, Option):
                for viewer in (player, device.shared_viewer):
                    self._chose[player, viewer] = len(self.match.events(viewer))
                self.session.apply(answer.value)
                return True
            if isinstance(answer, Unclear):
                output.say("That is not an option. Try again." if hidden else answer.why, fg="yellow")
            elif answer == "quit":
                return False
            elif answer == "back":
                device.step_back()
                self._went_back(recap=False)
                return True
            elif answer == "undo":
                if self._undo():
                    return True
            elif answer == "hint" and view.values != shown.values:
                # The hint depends on what the player has already chosen in secret.
                return self._take_turn(player, private_hint=True)
            else:
                self._inform(answer, shown, since, (view, menu))

    # --- Commands -----------------------------------------------------------------------------------

    def _undo(self) -> bool:
        if self.session.last_choice() is None:
            output.say("There is nothing to undo.", fg="yellow")
            return False
        self._close_private()
        self.session.undo()
        self.device.went_back()
        self._went_back(recap=True)
        self._drawn = None
        when = f"{self.match.program.unit} {self.match.turns}" if self.match.turns else "setup"
        output.say()
        output.say(f"Undone: back to player {self.match.player}'s choice in {when}.", fg="yellow")
        return True

    def _inform(self, command: str, shown: View, since: int, asked: tuple[View, Menu]) -> None:
        """Answers a command, and asks again."""
        match, page = self.match, self._page(fit=False)
        if command == "board":
            self._print(page.fitted(match, shown, page.news(match, shown, since), asked))
            return
        if command == "hint":
            self._hint()
        elif command == "log":
            self._print(page.news(match, shown, 0))
        elif command == "detail":
            narration.tell(shown.events[since:])
        elif command == "rules":
            self._print(page.rules(match, shown))
        elif command == "why":
            self._print(page.barred(match, asked[0]) or [Text("Nothing is barred just now.")])
        else:
            output.say("Type what is in an option's [brackets], or the start of its name. Or:")
            for name, does in _COMMANDS.items():
                output.say(f"  {name:<6} {does}")
            output.say("If an option has a command's name, put / before the command.")
        self._print([Text(), *page.offer(match, *asked, brief=screen.interactive())])

    def _hint(self) -> None:
        try:
            policy = learned_bot.at_hand(self.match.game, self.session.bots)
            hint = hints.advise(self.match, self.session.seed, policy=policy)
        except RuledslError as error:
            output.say(f"There is no hint: {error}", fg="yellow")
            return
        shown = hint.advice[:_HINTS_LISTED]
        width = max(cell_len(each.option.printed) for each in shown)
        # A bot that learned to seek a payoff estimates nothing else.
        chances = policy is None or self.match.program.payoff is None
        draws = chances and any(each.draw >= hints.SLIGHT for each in shown)
        for each in shown:
            cells = [set_cell_size(each.option.printed, width)] + [f"wins {each.win:4.0%}"] * chances
            if each.payoff is not None and each.fails + each.stalls < hints.SLIGHT:
                cells.insert(1, f"mean payoff {each.payoff:z6.2f}")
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
        if policy is not None:
            drawn = " It takes a distant draw for part of a win." * chances
            output.say(f"  A learned bot judged later play, by the rules that it learned.{drawn}", dim=True)
        if hint.tied > 1:
            which = "these" if hint.tied == len(hint.advice) else f"the first {hint.tied}"
            output.say(f"  The search cannot tell {which} apart.", dim=True)
        if chances and hint.noise >= 0.01:
            points = counted(round(100 * hint.noise), "point")
            output.say(f"  By luck alone, a chance of winning may be off by {points}.", dim=True)

    # --- Showing ------------------------------------------------------------------------------------

    def _page(self, *, fit: bool = True) -> Page:
        height = self.console.height if fit and screen.interactive() else None
        fancy = self.console.encoding.startswith("utf")
        return Page(self.console.width, height, fancy=fancy, noted=self._noted)

    def _since(self, view: View, player: int | None) -> int:
        """Where the news begins, among the view's events: at the player's last choice, if it is theirs."""
        recent = sum(each.turn < self.match.turns - self.match.program.players for each in view.events)
        own = self._chose.get((player, view.viewer), recent)
        if view.viewer != self.device.shared_viewer:
            return own
        told = recent if self._narrated is None else self._narrated
        return min(told, own) if player is not None and screen.interactive() else told

    def _show(self, view: View, player: int | None = None, asked: tuple[View, Menu] | None = None) -> int:
        """Gives where its news began. A position that has not changed is not drawn again."""
        page, since = self._page(), self._since(view, player)
        position, drawn = (view.viewer, view.values, view.piles), self._drawn
        self._drawn = position
        news = page.news(self.match, view, since)
        self._print([Text(), *page.fitted(self.match, None if position == drawn else view, news, asked)])
        self._mark_told(view)
        return since

    def _narrate(self, view: View, player: int | None = None) -> None:
        self._print(self._page().news(self.match, view, self._since(view, player)))
        self._mark_told(view)

    def _mark_told(self, view: View) -> None:
        if view.viewer == self.device.shared_viewer:
            self._narrated = len(view.events)
        elif isinstance(view.viewer, int):
            self.device.read(view.viewer)

    def _went_back(self, *, recap: bool) -> None:
        """With `recap`, the last turns are told again."""
        heard = len(self.match.events(self.device.shared_viewer))
        self._narrated = None if recap else min(self._narrated or 0, heard)
        self._chose = {
            key: min(count, len(self.match.events(key[1]))) for key, count in self._chose.items() if not recap
        }

    def _print(self, lines: Iterable[Text]) -> None:
        # Captured, because rich would end the program by itself on a closed pipe, as if the rules had failed.
        with self.console.capture() as captured:
            for line in lines:
                self.console.print(line, soft_wrap=True)
        sys.stdout.write(captured.get())

    # --- The private screen -------------------------------------------------------------------------

    def _hand_over(self, player: int) -> str | None:
        """Waits until the player is alone with the screen, or for `undo` or `quit`, which it returns."""
        self._show(self.match.view("onlooker"))
        # A stray Enter from the last player must not open the next player's screen.
        screen.flush_input()
        prompt = f"Player {player}: press Enter when nobody else can see the screen. "
        while answer := screen.read_line(prompt, secret=True).lower():
            if answer in ("undo", "quit"):
                return answer
        self.device.pass_to(player)
        self._drawn = None
        screen.open_private()
        return None

    def _close_private(self) -> None:
        if self.device.holder is not None:
            self.device.pass_to(None)
            screen.close_private()
