"""What do the three searches cost, and how many ants do reservations save? Plays Ants foragers in process.

    python benchmarks/ants_paths.py [--matches 200] [--turns 300] [--seed 0]

Each match is a duel on a generated map between a forager with reservations and one without, which change
seats from match to match. Own ants that end a turn on one square are counted from the orders. A sample of the
searches that the forager without reservations makes is repeated by all three methods, on the map as it knew
it, with no limit. Intervals are 95%, by Student's t over matches.

Exits 1 if a forager with reservations loses an ant that way, or the lengths contradict the theory.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from scipy import stats

from arena.bots.ants.forager import PARAMS, Forager
from arena.games.ants import SEARCHES, Ants, Route, find_path

SAMPLE_EVERY = 5
NO_CLOCK = 10**9


class Watched(Forager):
    """A forager that counts its ants and their collisions, and compares the searches."""

    def start(self) -> None:
        super().start()
        self.searches = self.collided = self.colony = 0
        self.samples: list[dict[str, Route]] = []

    def act(self, observation: Any) -> list[list[int | str]]:
        orders: list[Any] = super().act(observation)
        world = self.world
        moves = {world.square(row, col): move for row, col, move in orders}
        ends = Counter(world.neighbours(ant)[moves[ant]] if ant in moves else ant for ant in world.ants)
        self.collided += sum(ants for ants in ends.values() if ants > 1)
        return orders

    def search(self, ant: int, goal: int, near: int, nodes: int) -> Route:
        route = super().search(ant, goal, near, nodes)
        if self.table is None and len(route.path) > 1:
            self.searches += 1
            if self.searches % SAMPLE_EVERY == 1:
                self.samples.append(
                    {
                        how: find_path(self.world, ant, goal, how, near=near, avoid=self.avoid)
                        for how in SEARCHES
                    }
                )
        return route


def play(seed: int, turns: int) -> dict[bool, Watched]:
    """The two foragers after their match, by whether they reserve."""
    game = Ants.create(seed=seed, max_turns=turns)
    bots = [Watched(), Watched()]
    for seat, bot in enumerate(bots):
        facts = {"game": "ants", "seat": seat, "seats": 2, "seed": 2 * seed + seat, "setup": game.setup(seat)}
        params = {"reserve": seat == seed % 2}
        bot._begin({**facts, "limits": {"start_ms": NO_CLOCK}, "params": params}, PARAMS)
    while seats := game.to_move():
        clock = {"turn": game.turn + 1, "turn_ms": NO_CLOCK}
        game.step({s: bots[s]._answer({**clock, "observation": game.observe(s)})["action"] for s in seats})
    for bot in bots:
        bot.colony = sum(owner == 0 for *_, owner in game.observe(bot.seat)["ants"])
    return {bot.params["reserve"]: bot for bot in bots}


def estimate(values: Sequence[float]) -> str:
    if len(set(values)) == 1:
        return f"{values[0]:g} in every match"
    return f"{fmean(values):.2f} ± {stats.t.ppf(0.975, len(values) - 1) * stats.sem(values):.2f}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--matches", type=int, default=200)
    parser.add_argument("--turns", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.matches < 2 or args.turns < 1:
        parser.error("give at least 2 matches and 1 turn.")

    figures: dict[tuple[str, str], list[float]] = {}
    sound, searches = True, 0
    for seed in range(args.seed, args.seed + args.matches):
        bots = play(seed, args.turns)
        for reserve, bot in bots.items():
            name = f"reserve: {str(reserve).lower()}"
            figures.setdefault((name, "ants lost to own collisions"), []).append(bot.collided)
            figures.setdefault((name, "ants at the end"), []).append(bot.colony)
            figures.setdefault((name, "turns played"), []).append(bot.turn)
        sound &= bots[True].collided == 0
        samples = bots[False].samples
        searches += len(samples)
        sound &= all(len(s["bfs"].path) == len(s["astar"].path) <= len(s["greedy"].path) for s in samples)
        for how in SEARCHES if samples else ():
            for what, values in {
                "nodes expanded": [s[how].expanded for s in samples],
                "path length": [len(s[how].path) - 1 for s in samples],
                "% of paths longer than bfs": [
                    100 * (len(s[how].path) > len(s["bfs"].path)) for s in samples
                ],
            }.items():
                figures.setdefault((how, what), []).append(fmean(values))

    print(f"{args.matches} matches of up to {args.turns} turns, {searches} searches compared")
    for (name, what), values in figures.items():
        print(f"{name:<16}{what:<30}{estimate(values)}")
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
