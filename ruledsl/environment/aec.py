"""A session under PettingZoo's AEC API: agents make the decisions, and the seed makes the draws."""

from __future__ import annotations

import operator
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from ruledsl import limits
from ruledsl.diagnostics import RuledslError, printable, whole
from ruledsl.environment.actions import PASS, Actions
from ruledsl.environment.observations import BOUND, Observations
from ruledsl.machine.instructions import NONE, PC
from ruledsl.play.match import Match
from ruledsl.play.seeds import new_seed
from ruledsl.play.session import Session
from ruledsl.project.game import Game, refuse_non_game


class Environment(AECEnv):  # type: ignore[misc]
    metadata: ClassVar[dict[str, Any]] = {
        "name": "ruledsl_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, game: Game, max_turns: int, render_mode: str | None) -> None:
        super().__init__()
        refuse_non_game(game)
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise RuledslError(f"render_mode is 'ansi', 'human' or None, and {render_mode!r} is not")
        self.game, self.render_mode = game, render_mode
        self._max_turns = whole("max_turns", max_turns, 0, limits.BIGGEST_NUMBER)
        self._actions, self._observations = Actions(game.program), Observations(game.program)
        self.action_names, self.observation_names = self._actions.names, self._observations.names
        self.possible_agents = [f"player_{seat + 1}" for seat in range(game.players)]
        self.action_spaces = {each: spaces.Discrete(len(self.action_names)) for each in self.possible_agents}
        self.observation_spaces = {
            each: spaces.Dict(
                observation=spaces.Box(-BOUND, BOUND, (len(self.observation_names),), np.float32),
                action_mask=spaces.Box(0, 1, (len(self.action_names),), np.int8),
            )
            for each in self.possible_agents
        }
        self.agents: list[str] = []
        self._session: Session | None = None
        self._legal: dict[int, int] = {}
        self._rendered = 0

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @property
    def match(self) -> Match:
        """The game in progress, with every secret."""
        return self._begun().match

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """With a seed it begins that seed's first game, and without one the next."""
        last = self._session
        if seed is not None:
            seed, index = operator.index(seed), 0
        else:
            seed, index = (new_seed(), 0) if last is None else (last.seed, last.index + 1)
        match = Match(self.game, max_turns=self._max_turns)
        self._session, self._rendered = Session(match, [None] * self.game.players, seed, index), 0
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._play_on()
        if match.ended:
            # The API allows no episode without a step.
            self.agent_selection, self._legal = self.agents[0], {PASS: NONE}

    def step(self, action: int | None) -> None:
        session = self._begun()
        if not self.agents:
            raise RuledslError("the game has ended. Call reset() for another.")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        value = self._value_of(action)
        if not session.match.ended:
            session.apply(value)
            self._play_on()
        if session.match.ended:
            self._conclude(session.match)

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        match, seat = self.match, self.possible_agents.index(agent)
        mask = np.zeros(len(self.action_names), np.int8)
        if agent == self.agent_selection:
            mask[list(self._legal)] = 1
        vector = self._observations.of(match.state, seat, deciding=match.player == seat + 1)
        return {"observation": vector, "action_mask": mask}

    def render(self) -> str | None:
        """The narration, with every secret. `ansi` returns all of it, and `human` prints what is new."""
        if self.render_mode == "human":
            for event in self.match.events(since=self._rendered):
                print(printable(event.text))
                self._rendered += 1
        return "\n".join(event.text for event in self.match.events()) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """It holds nothing to release, but PettingZoo wants this beside `render`."""

    def _begun(self) -> Session:
        if self._session is None:
            raise RuledslError("call reset() first")
        return self._session

    def _value_of(self, action: object) -> int:
        number = np.asarray(action)
        if number.shape == () and number.dtype.kind in "iu" and int(number) in self._legal:
            return self._legal[int(number)]
        raise RuledslError(f"{action!r} is not an action that the mask of {self.agent_selection} allows")

    def _play_on(self) -> None:
        match, self._legal = self._begun().play(), {}
        if self.render_mode == "human":
            self.render()
        if match.failure is not None:
            raise RuledslError(str(match.failure))
        if match.player is not None:
            self.agent_selection = self.possible_agents[match.player - 1]
            self._legal = self._actions.legal(match.state[PC], match.pause.values)

    def _conclude(self, match: Match) -> None:
        over, winners, self._legal = match.status == "over", match.winners, {}
        for seat, agent in enumerate(self.agents):
            result = (1 if seat + 1 in winners else -1) if winners else 0
            self.rewards[agent] = float(result if match.payoffs is None else match.payoffs[seat])
            self.terminations[agent], self.truncations[agent] = over, not over
        self._accumulate_rewards()
