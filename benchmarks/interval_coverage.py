"""How often do the 95% intervals hold the truth? Simulates tournaments and rates them with `Tally`.

    python benchmarks/interval_coverage.py [--runs 2000] [--seed 0]

Exits 1 unless the Elo and overall intervals cover at least 93% everywhere and at most 97% at 500 games,
the Elo intervals are within 15% of the reference widths, and no interval has zero width.
"""

import argparse
import math
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations

import numpy as np
from scipy.optimize import root
from scipy.special import expit, logit

from arena.stats.arrays import Floats, Ints
from arena.stats.contrasts import Contrasts
from arena.stats.overall import overall
from arena.stats.records import Standings
from arena.stats.tally import Tally

ELO = math.log(10) / 400
DRAW_MARGIN = float(logit(0.55))
"""Two performances this close are a tie: 10% of the duels between equals."""
TRUTH_SEEDS = 200_000
MIN_COVERAGE, MAX_COVERAGE, WIDTH_TOLERANCE = 93, 97, 0.15
SEEDS = 3, 5, 25, 250


@dataclass(frozen=True)
class Scenario:
    """Bots evenly spread over `spread` Elo. Performance is strength plus biases plus Gumbel noise."""

    name: str
    bots: int
    spread: float
    widths: tuple[float | None, ...] = ()
    """The reference median ± Elo at each of `seeds`. It is known only where the interval is nearly symmetric."""
    depths: tuple[float | None, ...] = ()
    """The reference median Elo from the best bot's rating down to its lower end, at each of `seeds`."""
    seats: int = 2
    seat_bias: float = 0
    """Standard deviation of the first seat's advantage on a seed, in Elo."""
    map_bias: float = 0
    """Standard deviation of each bot's advantage on a seed, in Elo."""
    split: float | None = None
    """If set, the first seat wins on this share of the seeds, and one bot wins both games on the rest."""
    seeds: tuple[int, ...] = SEEDS

    @cached_property
    def line_ups(self) -> Ints:
        if self.seats == 2:
            return np.array(list(permutations(range(self.bots), 2)))
        return np.array([np.roll(np.arange(self.bots), shift) for shift in range(self.bots)])

    def play(self, rng: np.random.Generator, seeds: int) -> Ints:
        """Ranks by seed, line-up and seat."""
        form = np.linspace(0, self.spread, self.bots) + rng.normal(0, self.map_bias, (seeds, self.bots))
        if self.split is not None:
            on_merit = np.argsort(rng.random((seeds, self.bots)))[:, self.line_ups]
            return np.where(rng.random((seeds, 1, 1)) < self.split, np.arange(self.seats), on_merit)
        performance = ELO * form[:, self.line_ups] + rng.gumbel(size=(seeds, *self.line_ups.shape))
        performance[:, :, 0] += ELO * rng.normal(0, self.seat_bias, (seeds, 1))
        beaten = performance[:, :, None, :] > performance[:, :, :, None] + DRAW_MARGIN
        return np.asarray(beaten.sum(axis=3))

    @cached_property
    def true_scores(self) -> Floats:
        """Bots × bots: the population's expected scores, from a sample far larger than any run."""
        rng = np.random.default_rng(1)
        points = np.zeros((self.bots, self.bots))
        for _ in range(TRUTH_SEEDS // 1000):
            ranks = self.play(rng, 1000)
            results = (np.sign(ranks[:, :, None, :] - ranks[:, :, :, None]) + 1).sum(axis=0)
            np.add.at(points, (self.line_ups[:, :, None], self.line_ups[:, None, :]), results)
        return points / (points + points.T)

    @cached_property
    def true_strength(self) -> Floats:
        """The fit to those scores, by a solver that shares no code with Arena's."""

        def surplus(strength: Floats) -> Floats:
            errors = self.true_scores - expit(strength[:, None] - strength)
            return np.asarray(errors.sum(axis=1) - strength.mean())

        return root(surplus, np.zeros(self.bots)).x

    def tally(self, rng: np.random.Generator, count: int, *, newcomer_seeds: int = 0) -> Tally:
        """One tournament of `count` seeds. With `newcomer_seeds`, the middle bot plays that many seeds only."""
        tally = Tally([str(bot) for bot in range(self.bots)])
        numbers = np.array([tally.numbers[str(bot)] for bot in range(self.bots)])
        ranks = self.play(rng, count)
        played = np.ones(ranks.shape[:2], bool)
        if newcomer_seeds:
            played[newcomer_seeds:] = (self.line_ups != self.bots // 2).all(axis=1)
        seeds, line_ups = np.nonzero(played)
        starts = range(len(seeds))
        tally.add(seeds.tolist(), numbers[self.line_ups[line_ups]], -1.0 * ranks[played], starts, starts)
        return tally


PLAIN = Scenario("6 bots over 400 Elo", 6, 400, (None, 124, 42, 13), (186, None, 45, 14))
SEAT_BIAS = Scenario("same, seat bias s.d. 400", 6, 400, (None, 98, 33, 10), seat_bias=400)
MAP_BIAS = Scenario(
    "same, maps suit bots, s.d. 200", 6, 400, (None, None, 63, 19), (219, None, 62, 19), map_bias=200
)
LOPSIDED = Scenario("6 bots over 1,500 Elo", 6, 1500, (None, 306, 99, 28), (465, None, 127, 37))
FREE_FOR_ALL = Scenario("6-bot free-for-all over 1,000 Elo", 6, 1000, seats=6, map_bias=100)
SCENARIOS = [
    PLAIN,
    SEAT_BIAS,
    MAP_BIAS,
    LOPSIDED,
    # At 25 seeds the median depth jumps between those of two records, 134 and 113, so it is no check.
    Scenario("2 bots 600 Elo apart", 2, 600, (None, None, 139, 42), (319, None, None, 40)),
    Scenario("2 bots, 94% of pairs 1–1", 2, 0, (None, None, None, 5), split=0.94),
    # The reference gives no spread or biases for this one. They were chosen to agree with its widths,
    # so only its coverage is an independent check.
    Scenario(
        "10-bot free-for-all, ties",
        10,
        400,
        (None, 121, None, 28),
        seats=10,
        map_bias=100,
        seeds=(3, 5, 25, 50),
    ),
    FREE_FOR_ALL,
]
OVERALL_TABLES = {
    "the first three": [PLAIN, SEAT_BIAS, MAP_BIAS],
    "the lopsided two": [LOPSIDED, FREE_FOR_ALL],
}
EQUALS = Scenario("2 equal bots", 2, 0)
SPECIALISTS = [Scenario("one is better", 2, 400), Scenario("the other is better", 2, -400)]
"""Two bots that are equal over these two games."""


@dataclass
class Intervals:
    """The intervals of one kind, over all runs of one size."""

    hits: list[bool] = field(default_factory=list)
    half_widths: list[float] = field(default_factory=list)

    def add(self, truth: float, low: float | None, high: float | None) -> None:
        low, high = -math.inf if low is None else low, math.inf if high is None else high
        self.hits.append(low <= truth <= high)
        self.half_widths.append((high - low) / 2)

    @property
    def coverage(self) -> float:
        return 100 * float(np.mean(self.hits))

    @property
    def width(self) -> float:
        return float(np.median(self.half_widths))


Results = dict[tuple[str, str], dict[int, Intervals]]
"""By kind of interval and scenario, then by seeds."""


def true_elo(scenario: Scenario, standings: Standings) -> Floats:
    assert standings.fit is not None
    centre = float(scenario.true_strength[standings.fit.groups.core].mean())
    return 1500 + (scenario.true_strength - centre) / ELO


def record(results: Results, scenario: Scenario, seeds: int, standings: Standings) -> None:
    elo = true_elo(scenario, standings)
    share = (scenario.true_scores.sum(axis=1) - 0.5) / (scenario.bots - 1)
    for row in standings.rows:
        results["elo", scenario.name][seeds].add(elo[int(row.bot)], row.elo_low, row.elo_high)
        results["score", scenario.name][seeds].add(share[int(row.bot)], row.score_low, row.score_high)
    for pairing in standings.pairings:
        lead = logit(scenario.true_scores[int(pairing.bot), int(pairing.opponent)]) / ELO
        results["pairing", scenario.name][seeds].add(lead, pairing.elo_low, pairing.elo_high)
    if scenario.depths:
        assert standings.fit is not None
        # The reference centres on the mean of all bots, where a leaderboard takes that of the core.
        best_from_mean = np.eye(scenario.bots)[-1:] - 1 / scenario.bots
        (down,), _ = Contrasts([standings.fit], [best_from_mean]).margins()
        results["depth", scenario.name][seeds].half_widths.append(-down / ELO)


def record_anchored(intervals: Intervals, scenario: Scenario, tally: Tally) -> None:
    """Fix the weakest bot at 1500."""
    elo = 1500 + (scenario.true_strength - scenario.true_strength[0]) / ELO
    for row in tally.standings("0").rows:
        if row.bot != "0":
            intervals.add(elo[int(row.bot)], row.elo_low, row.elo_high)


def record_overall(intervals: Intervals, played: dict[Scenario, Standings]) -> None:
    expected = np.mean([expit(game.true_strength[:, None] - game.true_strength) for game in played], axis=0)
    truth = (expected.sum(axis=1) - 0.5) / (len(expected) - 1)
    for row in overall(list(played.values())):
        intervals.add(truth[int(row.bot)], row.score_low, row.score_high)


def simulate(rng: np.random.Generator, runs: int) -> Results:
    results: Results = defaultdict(lambda: defaultdict(Intervals))
    for _ in range(runs):
        for size, seeds in enumerate(SEEDS):
            tallies = {scenario: scenario.tally(rng, scenario.seeds[size]) for scenario in SCENARIOS}
            played = {scenario: tally.standings() for scenario, tally in tallies.items()}
            for scenario, standings in played.items():
                record(results, scenario, scenario.seeds[size], standings)
            record_anchored(results["anchored", LOPSIDED.name][seeds], LOPSIDED, tallies[LOPSIDED])
            for name, games in OVERALL_TABLES.items():
                record_overall(results["overall", name][seeds], {game: played[game] for game in games})
            for name, best in (
                ("one game", EQUALS.tally(rng, seeds).standings().rows[0]),
                ("overall", overall([game.tally(rng, seeds).standings() for game in SPECIALISTS])[0]),
            ):
                results["false lead", name][seeds].hits.append(best.bot == "0" and (best.los or 0) > 0.95)
        standings = PLAIN.tally(rng, 250, newcomer_seeds=5).standings()
        row = next(row for row in standings.rows if int(row.bot) == PLAIN.bots // 2)
        results["newcomer", ""][5].add(true_elo(PLAIN, standings)[int(row.bot)], row.elo_low, row.elo_high)
    return results


def report(results: Results) -> Iterator[str]:
    def cell(figures: Sequence[float], digits: int = 0) -> str:
        return "/".join(f"{figure:.{digits}f}" for figure in figures)

    def coverage(kind: str, name: str = "") -> str:
        return cell([intervals.coverage for intervals in results[kind, name].values()], 1)

    def widths(kind: str, name: str) -> str:
        return cell([intervals.width for intervals in results[kind, name].values()])

    yield "| Scenario | Elo, % | Median ± Elo | Score, % | Head to head, % |"
    yield "|---|---|---|---|---|"
    for name in (scenario.name for scenario in SCENARIOS):
        cells = coverage("elo", name), widths("elo", name), coverage("score", name), coverage("pairing", name)
        yield f"| {name} | {' | '.join(cells)} |"
    yield "\nFrom the best bot's rating down to its lower end:"
    for scenario in SCENARIOS:
        if scenario.depths:
            yield f"  {scenario.name}: {widths('depth', scenario.name)} Elo"
    yield f"{LOPSIDED.name}, anchored on the weakest: {coverage('anchored', LOPSIDED.name)}%"
    for name in OVERALL_TABLES:
        yield f"The overall table of {name}: {coverage('overall', name)}%"
    yield f"A newcomer with 5 seeds among bots with 250: {coverage('newcomer')}%"
    for name in ("one game", "overall"):
        yield f"A given one of two equal bots reaches LOS > 0.95, {name}: {coverage('false lead', name)}%"


def misses(results: Results) -> Iterator[str]:
    for (kind, name), sizes in results.items():
        for seeds, intervals in sizes.items():
            place = f"{kind} interval, {name or 'all'}, {seeds} seeds"
            if 0 in intervals.half_widths:
                yield f"{place}: zero width"
            if kind in ("elo", "anchored", "overall", "newcomer"):
                if math.inf in intervals.half_widths:
                    yield f"{place}: missing"
                most = MAX_COVERAGE if seeds == max(sizes) and kind != "newcomer" else 100
                if not MIN_COVERAGE <= intervals.coverage <= most:
                    yield f"{place}: coverage {intervals.coverage:.1f}%"
    for scenario in SCENARIOS:
        for kind, references in ("elo", scenario.widths), ("depth", scenario.depths):
            for seeds, reference in zip(scenario.seeds, references, strict=False):
                width = results[kind, scenario.name][seeds].width
                if reference and abs(width / reference - 1) > WIDTH_TOLERANCE:
                    yield f"{kind}, {scenario.name}, {seeds} seeds: {width:.1f} Elo, not {reference}"


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure the coverage of Arena's 95% intervals.")
    parser.add_argument("--runs", type=int, default=2000, help="tournaments per scenario and size")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    results = simulate(np.random.default_rng(arguments.seed), arguments.runs)
    print(f"{arguments.runs} runs at 3/5/25/250 seeds (10-bot free-for-all: 3/5/25/50)\n")
    print(*report(results), sep="\n")
    missed = list(misses(results))
    print("\nMissed:" if missed else "\nAccepted.", *missed, sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
