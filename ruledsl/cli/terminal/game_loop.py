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
from ruledsl.diagnostics import RuledslError, counted, printable
from ruledsl.drawing.builder import build_scene
from ruledsl.drawing.cards import card_of
from ruledsl.drawing.terminal.cards import details, one_to_a_line, paragraph
from ruledsl.drawing.terminal.lines import wrapped
from ruledsl.drawing.terminal.position import draw
from ruledsl.play.device import Device, Privacy
from ruledsl.play.illegal_reasons import illegal_options
from ruledsl.play.match import Match
from ruledsl.play.naming import Option
from ruledsl.play.session import Session
from ruledsl.play.view import View

_COMMANDS = {
    "back": "go back one step, in a move of several",
    "undo": "take back the last choice that a person made",
    "hint": "estimate each option's chance of winning",
    "board": "draw the position again",
    "log": "tell the game again from the start",
    "quit": "stop, and keep the game for later",
    "help": "show this",
}
_ILLEGAL_LISTED = 3
_HINTS_LISTED = 12
_RECAP = 8
"""Lines of public narration that a private screen, or a resumed game, starts with."""


class GameLoop:
    """`save` is called after each choice that a person makes."""

    def __init__(self, session: Session, save: Callable[[], None]) -> None:
        self.session, self.save = session, save
        self.device = Device(session, hides_input=True)
        self.console = output.console()
        public = len(self.match.events(self.device.shared_viewer))
        self._narrated = max(0, public - _RECAP) if self.match.steps else 0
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
        self._narrate()
        if self.match.ended:
            self._draw(self.device.view())

    def _play_on(self) -> int | None:
        """Lets dice and bots play, up to the next person who must choose."""
        device, going = self.device, True
        while going:
            if device.holder is None:
                self._narrate()
            going = self.session.step()
        if device.holder is not None and device.holder != device.asked:
            if device.has_news(device.holder):
                self._narrate_privately(device.holder)
                screen.read_line("Press Enter to hide this. ")
            self._close_private()
        if device.holder is None:
            self._narrate()
        return device.asked

    def _take_turn(self, player: int, *, private_hint: bool = False) -> bool:
        """False if the player quits."""
        device, view = self.device, self.match.view(player)
        private = private_hint or device.must_pass or device.holder is not None
        hidden = not private and device.privacy is Privacy.ANSWER
        if private:
            if device.holder is None:
                if screen.can_hide() and (command := self._hand_over(player)):
                    if command == "undo":
                        self._undo()
                    return command != "quit"
                output.say(f"For player {player} only", bold=True, reverse=True)
            self._narrate_privately(player)
        shown = view if private else device.view()
        self._draw(shown)
        if private_hint:
            self._hint()
        menu = Menu(
            view.options, (each for each in _COMMANDS if each != "back" or self.session.can_step_back)
        )
        self._offer(view, menu)
        while True:
            prompt = f"Player {player}{' (in secret, typing is hidden)' if hidden else ''}> "
            answer = menu.read(screen.read_line(prompt, secret=hidden))
            if isinstance(answer, Option):
                self.session.apply(answer.value)
                return True
            if isinstance(answer, Unclear):
                output.say("That is not an option. Try again." if hidden else answer.why, fg="yellow")
            elif answer == "quit":
                return False
            elif answer == "back":
                device.step_back()
                self._narrated = min(self._narrated, len(self.match.events(device.shared_viewer)))
                return True
            elif answer == "undo":
                if self._undo():
                    return True
            elif answer == "hint" and view.values != shown.values:
                # The hint depends on what the player has already chosen in secret.
                return self._take_turn(player, private_hint=True)
            else:
                self._inform(answer, shown)
                self._offer(view, menu)

    # --- Commands -----------------------------------------------------------------------------------

    def _undo(self) -> bool:
        if self.session.last_choice() is None:
            output.say("There is nothing to undo.", fg="yellow")
            return False
        self._close_private()
        self.session.undo()
        self.device.went_back()
        self._narrated = len(self.match.events(self.device.shared_viewer))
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

    def _narrate(self) -> None:
        events = self.match.events(self.device.shared_viewer, self._narrated)
        self._narrated += len(events)
        narration.tell(events)

    def _draw(self, view: View) -> None:
        """Skips an unchanged position, so that a run of small choices does not scroll the narration away."""
        position = (view.viewer, view.values, view.piles)
        if position != self._drawn:
            self._drawn = position
            fancy = self.console.encoding.startswith("utf")
            self._print(draw(build_scene(self.match.program, view), self.console.width, fancy=fancy))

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
        if view.so_far:
            way_back = " Type 'back' to change that." * self.session.can_step_back
            output.say(f"So far: {', '.join(view.so_far).replace('_', ' ')}.{way_back}", dim=True)
        output.say(view.question or f"Player {view.deciding}, choose{what}:", bold=True)
        self._print(Text("  ") + line for line in self._option_lines(view, menu, self.console.width - 2))
        for why, illegal in illegal_options(self.match, view).items():
            if len(illegal) <= _ILLEGAL_LISTED:
                output.say(f"  {', '.join(name for name, _ in illegal)}: {why}", dim=True)

    def _option_lines(self, view: View, menu: Menu, width: int) -> list[Text]:
        """A card is offered with what is printed on it."""
        entries = menu.entries
        cards = [None if menu.members else card_of(self.match.program, view, o.value) for o in menu.options]
        if any(card and details(card) for card in cards):
            entries = [e + (details(card) if card else "") for e, card in zip(entries, cards, strict=True)]
            if one_to_a_line(entries):
                return [line for entry in entries for line in paragraph(entry, width)]
        return wrapped([Text(printable(entry)) for entry in entries], width)

    # --- The private screen -------------------------------------------------------------------------

    def _narrate_privately(self, player: int) -> None:
        unread = self.device.read(player)
        recap = len(unread) - (_RECAP if self.device.holder else 0)
        narration.tell(event for index, (event, private) in enumerate(unread) if private or index >= recap)

    def _hand_over(self, player: int) -> str | None:
        """Waits until the player is alone with the screen, or for `undo` or `quit`, which it returns."""
        self._draw(self.match.view("onlooker"))
        output.say()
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
