"""How often is the regression test wrong, and how long does it take? Simulates it with `SequentialTest` and `PoolTest`.

    python benchmarks/sequential_errors.py [--runs 2000] [--seed 0] [--fine] [--only duels|faults|pools]

Exits 1 unless both error rates are at most 6.5%, and the mean games are within 10% of the reference.
"""

import argparse
import sys
from itertools import count

import numpy as np
from scipy.optimize import brentq
from scipy.special import erfinv, expit, logit

from arena.formats.base import Outcome
from arena.formats.comparison import Comparison, Played, Roles
from arena.match.spec import Status
from arena.stats.elo import ELO_PER_UNIT, expected_score
from arena.stats.pool import PoolTest, pool_pair
from arena.stats.sequential import Design, Pair, SequentialTest, default_bounds, design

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
POOLS = {
    "one equal": ([0], 0),
    "−200, 0 and +200": ([-200, 0, 200], 0),
    "one at −300": ([-300], 0),
    "20 from −400 to +400": (np.linspace(-400, 400, 20), 0),
    "one equal; seeds and seats matter": ([0], 200),
}
"""Each opponent's lead over the old version, and the s.d. of the Elo that a seed and a seat give both versions."""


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


def simulate_faults(
    plan: Design, elo: float, crashes: float, runs: int, dice: np.random.Generator
) -> list[str]:
    """Why each test stops, if that share of either version's losses are crashes."""
    odds, starts, stops = game_odds(elo), count(), []

    def game(points: int, crash: bool, order: int) -> Played:
        ranks = (1 + (points == 0), 1 + (points == 2))[::order]
        statuses: list[Status] = ["crash" if crash and rank == 2 else "ok" for rank in ranks]
        return ("new", "old")[::order], Outcome(ranks, (0, 0), statuses, next(starts))

    for _ in range(runs):
        test = Comparison(Roles("new", "old"), plan)
        while not test.stop:
            for points, crashed in zip(
                dice.choice(3, (50, 2), p=odds).tolist(),
                (dice.random((50, 2)) < crashes).tolist(),
                strict=True,
            ):
                if not test.stop:
                    test.add(list(map(game, points, crashed, (1, -1))))
        stops.append(str(test.stop))
    return stops


def simulate_pool(
    plan: Design, elo: float, name: str, runs: int, dice: np.random.Generator
) -> tuple[float, float, float]:
    """As `simulate`, against a pool. The lead is what the old version would need for the new one's mean scores."""
    opponents, deviation = POOLS[name]
    biases = deviation * np.sqrt(2) * erfinv(np.linspace(-0.99, 0.99, 100))

    def odds(lead: float) -> np.ndarray:
        """For each bias, the chances of at most a loss and at most a draw."""

        def cumulative(shift: float) -> np.ndarray:
            edges = shift + biases / ELO_PER_UNIT
            return np.stack([expit(-edges - DRAW_MARGIN), expit(DRAW_MARGIN - edges)], axis=-1)

        return cumulative(brentq(lambda shift: 1 - cumulative(shift).mean() - expected_score(lead), -9, 9))

    table = np.array([[odds(lead - opponent) for lead in (elo, 0)] for opponent in opponents])
    starts, stops, pairs = count(), [], 0
    for _ in range(runs):
        test = PoolTest(plan)
        while not test.stop:
            met = (test.pairs + np.arange(150)) % len(opponents)
            seats = dice.integers(len(biases), size=(150, 1, 2))
            limits = table[met[:, None, None], np.arange(2)[:, None], seats]
            points = (dice.random((150, 2, 2, 1)) > limits).sum(axis=(2, 3))
            test.extend(
                [pool_pair(next(starts), None, *each) for each in np.column_stack([met, points]).tolist()]
            )
        stops.append(test.stop)
        pairs += test.pairs
    return stops.count("upper bound") / runs, stops.count("lower bound") / runs, 4 * pairs / runs


def duels(runs: int, dice: np.random.Generator, *, fine: bool) -> bool:
    accepted = True
    print(
        "| Bounds | False PASS | False FAIL | PASS halfway | Mean games: low / halfway / high | Reference |"
    )
    print("|---|---|---|---|---|---|")
    for (mode, width), reference in REFERENCE_GAMES.items():
        if width == "fine" and not fine:
            continue
        plan = design(*default_bounds(mode, width))
        truths = np.linspace(plan.elo0, plan.elo1, 3)
        passes, fails, games = zip(*(simulate(plan, elo, runs, dice) for elo in truths), strict=True)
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
    return accepted


def faults(runs: int, dice: np.random.Generator) -> bool:
    print("| Bounds | Losses that are crashes | False PASS | False FAIL | INCONCLUSIVE |")
    print("|---|---|---|---|---|")
    accepted = True
    for bounds, crashes in [((-50, 0), 0.2), ((-50, 0), 0.6), ((0, 50), 0.6)]:
        low, high = (simulate_faults(design(*bounds), elo, crashes, runs, dice) for elo in bounds)
        errors = (
            low.count("upper bound") / runs,
            (high.count("lower bound") + high.count("new faulted")) / runs,
        )
        undecided = sum(stop not in ("upper bound", "lower bound", "new faulted") for stop in low + high)
        accepted &= max(errors) <= MAX_ERROR
        shares = " | ".join(f"{each:.1%}" for each in (*errors, undecided / (2 * runs)))
        print(f"| {bounds[0]} to {bounds[1]} | {crashes:.0%} | {shares} |", flush=True)
    return accepted


def pools(runs: int, dice: np.random.Generator) -> bool:
    print("| Bounds | Pool | False PASS | False FAIL | INCONCLUSIVE | Mean games: low / high |")
    print("|---|---|---|---|---|---|")
    accepted = True
    # The quick width has the fewest pairs from which to estimate how even the games are.
    for elo0, name in [(-30, "one equal"), *((-50, name) for name in POOLS)]:
        plan = design(elo0, 0, pool=True)
        passes, fails, games = zip(
            *(simulate_pool(plan, elo, name, runs, dice) for elo in plan[:2]), strict=True
        )
        accepted &= max(passes[0], fails[1]) <= MAX_ERROR
        shares = (f"{each:z.1%}" for each in (passes[0], fails[1], 1 - (sum(passes) + sum(fails)) / 2))
        print(
            f"| {elo0} to 0 | {name} | {' | '.join(shares)} | {games[0]:,.0f} / {games[1]:,.0f} |", flush=True
        )
    return accepted


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--fine", action="store_true", help="also the fine width, which takes ten times as long"
    )
    parser.add_argument("--only", choices=["duels", "faults", "pools"])
    arguments = parser.parse_args()
    dice, accepted = np.random.default_rng(arguments.seed), True
    if arguments.only in (None, "duels"):
        accepted &= duels(arguments.runs, dice, fine=arguments.fine)
    if arguments.only in (None, "faults"):
        accepted &= faults(arguments.runs, dice)
    if arguments.only in (None, "pools"):
        accepted &= pools(arguments.runs, dice)
    print("Accepted." if accepted else "Not accepted.")
    return 0 if accepted else 1


if __name__ == "__main__":
    sys.exit(main())
