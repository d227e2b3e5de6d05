"""Many random games in native code, for what only numbers find. The reference plays again any that fail."""

from __future__ import annotations

from collections.abc import Iterator

from ruledsl.machine.code import Watching
from ruledsl.machine.generator import Generator
from ruledsl.testing.walks import Wanted
from ruledsl.testing.worlds import GameWorld, Point, has_native

_TURNS_PER_GAME = 40
"""A sweep of long games plays fewer of them: this many turns for each game that was asked for."""
_LARGEST_BATCH = 2_048
_GAMES_PER_REPLAY = 500


class Sweep:
    """Plays a seed's games in order, and adds what they reach to the world's counts."""

    def __init__(self, world: GameWorld, seed: int) -> None:
        self.world, self.seed = world, seed
        self.played = 0
        self.unfinished = 0
        self.max_turns = world.max_turns

    def failures(self, games: int) -> Iterator[Point]:
        """Plays about this many more. Without native code it plays none."""
        if not has_native():
            return
        from ruledsl.native.engine import Engine
        from ruledsl.native.machine import Stop, play_games
        from ruledsl.native.playing import Ending

        world, stop = self.world, Stop()
        engine, seats = (
            Engine(world.program, Watching.INVARIANTS | Watching.COUNTERS),
            [None] * world.game.players,
        )
        end, turns, batch = self.played + games, games * _TURNS_PER_GAME, 1
        while self.played < end and turns > 0:
            world.runner.hooks.check()
            numbers = range(self.played, min(end, self.played + batch))
            result = play_games(engine, seats, self.seed, numbers, self.max_turns, stop)
            for counter, count in result.counts.items():
                world.counts[counter] = world.counts.get(counter, 0) + count
            spent = sum(length * count for length, count in result.lengths.items())
            spent += result.unfinished * self.max_turns
            self.played, self.unfinished = result.reached, self.unfinished + result.unfinished
            turns -= spent
            batch = max(1, min(4 * batch, _LARGEST_BATCH, turns * batch // max(1, spent)))
            if result.ending == Ending.FAILED:
                before = world.steps
                point = self._again(self.played)
                self.played += 1
                turns -= _GAMES_PER_REPLAY * (world.steps - before + _TURNS_PER_GAME)
                if point.found is not None:
                    yield point

    def sooner(self, best: Point, wanted: Wanted, games: int) -> Point:
        """Cuts the games off ever earlier, so that each failure is shorter than the last."""
        self.max_turns = best.turns - 1
        for point in self.failures(games):
            if wanted(point) and point.length < best.length:
                best, self.max_turns = point, point.turns - 1
            if self.max_turns < 0:
                break
        return best

    def _again(self, number: int) -> Point:
        world = self.world
        streams = [Generator.stream(self.seed, number, stream) for stream in range(world.game.players + 1)]
        point = world.start()
        while point.values:
            seat = point.question[0]
            stream = streams[seat + 1]
            point = world.after(
                point, stream.weighted(point.weights) if seat < 0 else stream.below(len(point.values))
            )
        return point
