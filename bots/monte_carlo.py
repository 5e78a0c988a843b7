"""A bot that tries a few actions in short random playouts, and knows nothing of the game.

It plays any game that has `from_observation`. A playout is worth its rank and score. In Pacman and Ants those
rarely change so soon, so two measures from general game playing break the ties: novelty, which is having
something in view that was seldom seen, and mobility, which is having many orders to give.

It samples `actions` actions and plays each for `depth` steps, in whole rounds, until it has simulated `budget` orders.
"""

from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import Any

from arena import game_class, sdk
from arena.games.interface import Game

PARAMS = {"budget": 300, "actions": 12, "depth": 6}
"""It samples `actions` and plays each for `depth` steps, in whole rounds, until `budget` orders are simulated."""

_SCORE_WEIGHT, _NOVELTY_WEIGHT, _MOBILITY_WEIGHT = 0.1, 0.01, 0.02


class MonteCarlo(sdk.Bot):
    def start(self) -> None:
        self.engine = game_class(self.game)
        self.seen: Counter[tuple[Any, ...]] = Counter()

    def act(self, observation: Any) -> Any:
        self.seen.update(_features(observation))
        game = self._guess(observation)
        actions = [game.sample_action(self.seat, self.rng)]
        for _ in range(self.params["actions"] - 1):
            if (action := game.sample_action(self.seat, self.rng)) not in actions:
                actions.append(action)

        values = [0.0] * len(actions)
        self.budget = self.params["budget"]
        while self.budget > 0 and len(actions) > 1:
            # All actions of a round meet the same luck, so that few rounds can tell them apart.
            guess, luck = self._guess(observation), self.rng.getrandbits(32)
            for index, action in enumerate(actions):
                values[index] += self._play_out(guess.clone(), action, Random(luck))
        best = actions[values.index(max(values))]

        # What it expects counts as seen too, or it would push for ever against a wall that the guess lacks.
        game.step(self._random_actions(game, self.rng) | {self.seat: best})
        self.seen.update(_features(game.observe(self.seat)))
        return best

    def _guess(self, observation: Any) -> Game[Any]:
        seed = self.rng.getrandbits(32)
        return self.engine.from_observation(
            self.setup, observation, seat=self.seat, seed=seed, turn=self.turn
        )

    def _play_out(self, game: Game[Any], first: Any, rng: Random) -> float:
        """The value of the `first` action in one playout."""
        game.step(self._random_actions(game, rng) | {self.seat: first})
        novelty = sum(1 / (1 + self.seen[feature]) for feature in _features(game.observe(self.seat)))
        mobility = 0
        for _ in range(self.params["depth"] - 1):
            if self.seat in game.playing():
                actions = self._random_actions(game, rng)
                mobility = max(mobility, _orders(actions.get(self.seat)))
                game.step(actions)
        result = game.result()
        rank, score = result.ranks[self.seat], result.scores[self.seat]
        lead = sum((rank < other) - (rank > other) for other in result.ranks)
        return lead + _SCORE_WEIGHT * score + _NOVELTY_WEIGHT * novelty + _MOBILITY_WEIGHT * mobility

    def _random_actions(self, game: Game[Any], rng: Random) -> dict[int, Any]:
        actions = {seat: game.sample_action(seat, rng) for seat in game.to_move()}
        self.budget -= max(1, sum(map(_orders, actions.values())))
        return actions


def _orders(action: Any) -> int:
    return len(action) if isinstance(action, list) else 1


def _features(value: Any, key: str = "") -> Iterator[tuple[Any, ...]]:
    """The innermost lists of an observation, such as positions, each with the key above it."""
    if isinstance(value, list) and not any(isinstance(part, dict | list) for part in value):
        yield key, *value
    elif isinstance(value, list):
        for part in value:
            yield from _features(part, key)
    elif isinstance(value, dict):
        for name, part in value.items():
            if isinstance(part, dict | list):
                yield from _features(part, name)


if __name__ == "__main__":
    sdk.run(MonteCarlo, params=PARAMS)
