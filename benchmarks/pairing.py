"""How well do adaptive and Swiss pairing rate a field, and how long do they take? Simulates tournaments.

    python benchmarks/pairing.py accuracy [--runs 24]
    python benchmarks/pairing.py coverage [--runs 24]
    python benchmarks/pairing.py speed

Each exits 1 if it misses its bound: adaptive pairing is as accurate as even pairing with 70% of the matches at
s.d. 400 and with as many at s.d. 200; intervals cover 93%; a round of 1,000 bots is paired in under a second.
"""

import argparse
import sys
import time
from pathlib import Path
from random import Random

import numpy as np

from arena.formats.adaptive import Adaptive
from arena.formats.base import Outcome, Pairing
from arena.formats.in_rounds import InRounds, Rounds
from arena.formats.ratings import Ratings
from arena.formats.swiss import Swiss
from arena.stats.records import Row

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from simulated_play import by_rating, play, setup_of

SPREADS = 200, 400


class Even(InRounds):
    """The first rounds of a round robin, by the circle method. The bots' ratings are in no order."""

    def rounds(self) -> Rounds:
        first, *circle = self.bots
        for round in range(self.setup.rounds):
            order = [first, *circle[round:], *circle[:round]]
            yield [self.meeting(round, (order[at], order[-1 - at])) for at in range(len(order) // 2)]

    def matches_to_come(self) -> int:
        return 0


def field(bots: int, spread: int, run: int) -> dict[str, float]:
    dice = Random(run)
    return {f"bot {number}": dice.gauss(0, spread) for number in range(bots)}


def leaderboard(elo: dict[str, float], played: list[tuple[Pairing, Outcome]], rounds: int) -> list[Row]:
    ratings = Ratings(list(elo))
    ratings.add(each for each in played if each[0].round < rounds)
    return ratings.leaderboard()


def simulate(kind: type[InRounds], spread: int, run: int, lengths: list[int]) -> list[tuple[float, float]]:
    """Return the mean error in rank and the share of intervals that hold the truth, after each length."""
    elo = field(100, spread, run)
    played = play(kind(setup_of(elo, max(lengths), seed=run)), by_rating(elo))
    true_order = sorted(elo, key=elo.__getitem__, reverse=True)
    figures = []
    for rounds in lengths:
        rows = leaderboard(elo, played, rounds)
        error = np.mean([abs(at - true_order.index(row.bot)) for at, row in enumerate(rows)])
        core = [row for row in rows if not row.bound]
        shift = np.mean([row.elo for row in core]) - np.mean([elo[row.bot] for row in core])
        holds = [
            (row.bound == "upper" or row.elo_low <= elo[row.bot] + shift)
            and (row.bound == "lower" or elo[row.bot] + shift <= row.elo_high)
            for row in rows
            if row.elo_low is not None
        ]
        figures.append((float(error), 100 * float(np.mean(holds))))
    return figures


def means(kind: type[InRounds], spread: int, runs: int, lengths: list[int]) -> np.ndarray:
    return np.mean([simulate(kind, spread, run, lengths) for run in range(runs)], axis=0)


def accuracy(runs: int) -> bool:
    full, short, passed = [10, 20, 50], [7, 14, 35], True
    print(f"Mean error in rank after {full} line-ups, and for adaptive also after {short}")
    for spread in SPREADS:
        even = means(Even, spread, runs, full)[:, 0]
        same, fewer = np.split(means(Adaptive, spread, runs, full + short)[:, 0], 2)
        print(f"s.d. {spread}: even {even.round(2)}, adaptive {same.round(2)} and {fewer.round(2)}")
        passed &= bool(((fewer if spread == 400 else same) <= even).all())
    return passed


def coverage(runs: int) -> bool:
    lengths, passed = [5, 10, 20, 35], True
    print(f"Coverage in percent after {lengths} line-ups")
    for kind in (Even, Adaptive, Swiss):
        for spread in SPREADS:
            shares = means(kind, spread, runs, lengths)[:, 1]
            print(f"{kind.__name__}, s.d. {spread}: {shares.round(1)}", flush=True)
            passed &= bool(kind is Even or shares.min() >= 93)
    return passed


def speed(_runs: int) -> bool:
    elo, passed = field(1000, 400, 0), True
    for kind in (Adaptive, Swiss):
        format, result, seconds = kind(setup_of(elo, 20)), by_rating(elo), []
        for _ in range(20):
            began = time.perf_counter()
            pairings = [format.next()]
            seconds.append(time.perf_counter() - began)
            while isinstance(pairing := format.next(), Pairing):
                pairings.append(pairing)
            for each in pairings:
                format.record(each, result(each))
        print(f"{kind.__name__}: median {np.median(seconds):.2f} s, at most {max(seconds):.2f} s")
        passed &= max(seconds) < 1
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = {part.__name__: part for part in (accuracy, coverage, speed)}
    parser.add_argument("part", choices=parts)
    parser.add_argument("--runs", type=int, default=24)
    arguments = parser.parse_args()
    sys.exit(not parts[arguments.part](arguments.runs))
