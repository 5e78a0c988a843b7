"""How often is the regression test wrong, and how long does it take? Simulates it with `SequentialTest`.

    python benchmarks/sequential_errors.py [--runs 2000] [--seed 0] [--fine]

Exits 1 unless both error rates are at most 6.5%, and the mean games are within 10% of the reference.
"""

import argparse
import sys
from itertools import count

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from arena.stats.elo import expected_score
from arena.stats.sequential import Design, Pair, SequentialTest, design

DRAW_MARGIN = float(logit(0.55))
"""Equal bots draw 10% of their games."""
MAX_ERROR, GAMES_TOLERANCE = 0.065, 0.10
REFERENCE_GAMES = {
    ("non-regression", "default"): (651, 1079, 669),
    ("improvement", "default"): (674, 1057, 655),
    ("non-regression", "quick"): (245, 420, 242),
    ("non-regression", "fine"): (5966, 8711, 5773),
}
"""At the lower hypothesis, halfway, and at the upper."""


def game_odds(elo: float) -> list[float]:
    """The chances of a loss, a draw and a win whose expected score is that of `elo`."""

    def odds(lead: float) -> list[float]:
        loss, win = expit(-lead - DRAW_MARGIN), expit(lead - DRAW_MARGIN)
        return [loss, 1 - loss - win, win]

    return odds(brentq(lambda lead: np.dot(odds(lead), [0, 0.5, 1]) - expected_score(elo), -5, 5))


def simulate(plan: Design, elo: float, runs: int, dice: np.random.Generator) -> tuple[float, float, float]:
    """The shares of PASS and FAIL, and the mean number of games."""
    odds, starts, stops, pairs = game_odds(elo), count(), [], 0
    for _ in range(runs):
        test = SequentialTest(plan)
        while not test.stop:
            points = dice.choice(3, size=(150, 2), p=odds).sum(axis=1).tolist()
            test.extend([Pair(next(starts), None, each) for each in points])
        stops.append(test.stop)
        pairs += test.pairs
    return stops.count("upper bound") / runs, stops.count("lower bound") / runs, 2 * pairs / runs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--fine", action="store_true", help="also the fine width, which takes ten times as long"
    )
    arguments = parser.parse_args()
    dice, accepted = np.random.default_rng(arguments.seed), True
    print(
        "| Bounds | False PASS | False FAIL | PASS halfway | Mean games: low / halfway / high | Reference |"
    )
    print("|---|---|---|---|---|---|")
    for (mode, width), reference in REFERENCE_GAMES.items():
        if width == "fine" and not arguments.fine:
            continue
        plan = design(mode, width)
        truths = np.linspace(plan.elo0, plan.elo1, 3)
        passes, fails, games = zip(
            *(simulate(plan, elo, arguments.runs, dice) for elo in truths), strict=True
        )
        accepted &= max(passes[0], fails[2]) <= MAX_ERROR
        accepted &= bool(np.allclose(games, reference, rtol=GAMES_TOLERANCE))
        means = [" / ".join(f"{each:,.0f}" for each in row) for row in (games, reference)]
        cells = [
            f"{plan.elo0} to {plan.elo1}",
            f"{passes[0]:.1%}",
            f"{fails[2]:.1%}",
            f"{passes[1]:.0%}",
            *means,
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    print("Accepted." if accepted else "Not accepted.")
    return 0 if accepted else 1


if __name__ == "__main__":
    sys.exit(main())
