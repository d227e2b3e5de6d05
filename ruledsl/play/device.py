"""A screen at which people play a session: whose view it may show, and when it must be passed on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from enum import Enum, auto

from ruledsl.diagnostics import RuledslError
from ruledsl.machine.instructions import PC
from ruledsl.play.secrets import is_die, secret_group, secrets_of
from ruledsl.play.session import Session
from ruledsl.play.view import Event, View, Viewer, is_unseen_card


class Privacy(Enum):
    """What must be kept from the other people at a device while one of them chooses."""

    NONE = auto()
    ANSWER = auto()
    """Only the answer, as with a secret bid."""
    SCREEN = auto()
    """The player's view and options too."""


class Device:
    """A terminal, a browser page or a connection.

    By default all the session's people share it, as in hot-seat play. To give each seat its own connection,
    make one device for each, with `players` naming that seat. `hides_input` says whether an answer can be
    given without showing on the screen, as in a terminal with echo off.
    """

    def __init__(
        self, session: Session, players: Collection[int] | None = None, *, hides_input: bool = False
    ) -> None:
        self.session = session
        self.reveal = False
        """Whether it shows every secret, for the designer."""
        self.holder: int | None = None
        """Of several people, the one who is alone with the screen."""
        self._players = players
        self._hides_input = hides_input
        self._read: dict[int, int] = {}
        """How many lines of their own narration each player has been shown in private."""

    # --- Whose view is shown ------------------------------------------------------------------------

    @property
    def people(self) -> list[int]:
        return [each for each in self.session.people if self._players is None or each in self._players]

    @property
    def shared_viewer(self) -> Viewer:
        """Whose view is safe to show while all the people here can see the screen."""
        people = self.people
        return "all" if self.reveal else people[0] if len(people) == 1 else "onlooker"

    @property
    def viewer(self) -> Viewer:
        """Whose view the screen may show now."""
        shared = self.shared_viewer
        return self.holder if self.holder is not None and shared == "onlooker" else shared

    def view(self) -> View:
        return self.session.match.view(self.viewer)

    # --- Who may choose -----------------------------------------------------------------------------

    @property
    def asked(self) -> int | None:
        """The person at this device who must choose now."""
        player = self.session.asked
        return player if player in self.people else None

    @property
    def privacy(self) -> Privacy:
        """What the present choice needs, beyond what `viewer` already gives."""
        player, match = self.asked, self.session.match
        if player is None or self.viewer in (player, "all"):
            return Privacy.NONE
        if secrets_of(match.program).private or self._knows_more(player):
            return Privacy.SCREEN
        if secret_group(match.program, match.state[PC]) is None:
            return Privacy.NONE
        return Privacy.SCREEN if self._options_reveal_choice(player) else Privacy.ANSWER

    @property
    def must_pass(self) -> bool:
        """Whether the person who is asked must be alone with the screen before their options are shown."""
        privacy = self.privacy
        return privacy is Privacy.SCREEN or (privacy is Privacy.ANSWER and not self._hides_input)

    @property
    def may_choose(self) -> bool:
        return self.asked is not None and not self.must_pass

    @property
    def may_see_outcomes(self) -> bool:
        """Whether the present draw's outcomes may be listed. Those of a hidden pile reveal its cards."""
        match = self.session.match
        if not self.session.caught_up or match.status != "chance":
            return False
        return self.reveal or not secrets_of(match.program).lasting or is_die(match.program, match.state[PC])

    def pass_to(self, player: int | None) -> None:
        """`player` is now alone with the screen. With None, everyone can see it again."""
        if player is not None and player != self.asked:
            raise RuledslError(f"player {player} has nothing to choose now")
        self.holder = player

    def went_back(self) -> None:
        """To be called after an undo or a change of line, when the holder may no longer be the one asked."""
        self.holder, match = None, self.session.match
        self._read = {player: min(read, len(match.events(player))) for player, read in self._read.items()}

    def step_back(self) -> None:
        """Goes back one step of a move. Nothing has been revealed, so whoever has the screen keeps it."""
        holder = self.holder
        self.session.step_back()
        self.went_back()
        self.holder = holder

    def _knows_more(self, player: int) -> bool:
        """Whether the player knows more than an onlooker, or would learn it from the options."""
        match = self.session.match
        if not secrets_of(match.program).ever:
            return False
        public = match.view("onlooker")
        return (
            match.view(player).piles != public.piles
            or self.has_news(player)
            or any(is_unseen_card(match.program, public, value) for value in match.pause.values)
        )

    def _options_reveal_choice(self, player: int) -> bool:
        """Whether the options could give away what the player has already chosen in this secret group."""
        match = self.session.match
        group = secret_group(match.program, match.state[PC])
        for step in reversed(match.steps):
            if secret_group(match.program, step.pc) != group or step.turns != match.turns:
                break
            if step.pause.seat == player - 1 and step.pause.values != match.pause.values:
                return True
        return False

    # --- Private narration --------------------------------------------------------------------------

    def has_news(self, player: int) -> bool:
        """Whether the player has unread private narration, other than of their own choices."""
        return any(private and event.kind != "choice" for event, private in self._unread(player))

    def read(self, player: int) -> list[tuple[Event, bool]]:
        """The player's unread narration, now marked as read. Each line comes with whether it is private."""
        unread = self._unread(player)
        self._read[player] = self._read.get(player, 0) + len(unread)
        return unread

    def _unread(self, player: int) -> list[tuple[Event, bool]]:
        match = self.session.match
        public, marked = Counter(match.events("onlooker")), []
        for event in match.events(player):
            marked.append((event, public[event] <= 0))
            public[event] -= 1
        return marked[self._read.get(player, 0) :]
