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
from typing import NamedTuple

import numpy as np

from arena.formats.adaptive import Adaptive
from arena.formats.base import Pairing
from arena.formats.in_rounds import InRounds, Rounds
from arena.formats.swiss import Swiss

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from simulated_play import by_rating, intervals_hold, leaderboard_of, play, rank_error, setup_of, stretch


class Even(InRounds):
    """The first rounds of a round robin, by the circle method. The bots' ratings are in no order."""

    def rounds(self) -> Rounds:
        first, *circle = self.bots
        for round in range(self.setup.rounds):
            order = [first, *circle[round:], *circle[:round]]
            yield [self.meeting(round, (order[at], order[-1 - at])) for at in range(len(order) // 2)]

    def matches_to_come(self) -> int:
        return 0


class Field(NamedTuple):
    spread: float
    """The standard deviation of the true ratings, in Elo."""
    bots: int = 100
    seatings_alike: bool = False
    """Both matches of a pair end alike, as they may between deterministic bots."""

    def ratings(self, seed: int) -> dict[str, float]:
        dice = Random(seed)
        return {f"bot {number}": dice.gauss(0, self.spread) for number in range(self.bots)}


def simulate(kind: type[InRounds], field: Field, runs: int, lengths: list[int]) -> np.ndarray:
    """Return three rows, with a column for each length: the error in rank, the coverage and the stretch."""
    figures = []
    for seed in range(1000, 1000 + runs):
        elo = field.ratings(seed)
        format = kind(setup_of(elo, max(lengths), seed=seed))
        played = play(format, by_rating(elo, seatings_alike=field.seatings_alike))
        for rounds in lengths:
            so_far = [match for match in played if match[0].round < rounds]
            rows = leaderboard_of(elo, so_far, paired_by_results=kind is not Even)
            figures.append(
                (rank_error(elo, rows), 100 * np.mean(intervals_hold(elo, rows)), stretch(elo, rows))
            )
    return np.reshape(figures, (runs, len(lengths), 3)).mean(axis=0).T


def accuracy(runs: int) -> bool:
    full, short, passed = [20, 35, 50], [14, 24, 35], True
    print(f"Mean error in rank after {full} line-ups, and for adaptive also after {short}")
    for spread in (200, 400):
        even = simulate(Even, Field(spread), runs, full)[0]
        same, fewer = np.split(simulate(Adaptive, Field(spread), runs, full + short)[0], 2)
        print(f"s.d. {spread}: even {even.round(2)}, adaptive {same.round(2)} and {fewer.round(2)}")
        passed &= bool(((fewer if spread == 400 else same) <= even).all())
    return passed


def coverage(runs: int) -> bool:
    lengths, passed = [7, 12, 20, 35], True
    print(f"Coverage in percent after {lengths} line-ups, and the slope of the ratings against the truth")
    for kind in (Adaptive, Swiss):
        for field in (Field(200), Field(400), Field(60), Field(300, 24), Field(300, seatings_alike=True)):
            _, shares, slopes = simulate(kind, field, runs, lengths)
            print(f"{kind.__name__}, {field}: {shares.round(1)}, {slopes.round(2)}", flush=True)
            passed &= bool(shares.min() >= 93)
    return passed


def speed(_runs: int) -> bool:
    elo, passed = Field(400, 1000).ratings(0), True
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
