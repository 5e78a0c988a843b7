"""Ratings for results that were not played in Arena."""

from pathlib import Path

import numpy as np

from arena.analysis.results_csv import read_results
from arena.stats.records import Standings
from arena.stats.tally import Tally


def rate_file(path: Path, anchor: str | None) -> Standings:
    """Rate a table of games. Nothing says which games belong together, so each counts as a seed of its own."""
    games = read_results(path)
    tally = Tally([name for first, second, _ in games for name in (first, second)])
    bots = np.array([(tally.numbers[first], tally.numbers[second]) for first, second, _ in games])
    scores, seeds = np.array([score for _, _, score in games]), range(len(games))
    # Each game also has a start of its own, so that none counts as a repeat.
    tally.add(seeds, bots, np.column_stack([scores, 1 - scores]), starts=seeds, moves=seeds)
    return tally.standings(anchor)
