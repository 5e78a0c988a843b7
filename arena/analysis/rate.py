"""Ratings for results that were not played in Arena."""

from pathlib import Path

from arena.analysis.results_csv import read_results
from arena.games.interface import ranks_by
from arena.stats.records import Standings
from arena.stats.tally import Tally


def rate_file(path: Path, anchor: str | None) -> Standings:
    """Rate a table of games. Nothing says which games belong together, so each counts as a seed of its own."""
    games = read_results(path)
    tally = Tally([name for first, second, _ in games for name in (first, second)])
    for seed, (first, second, score) in enumerate(games):
        scores = [score, 1 - score]
        tally.add(seed, [first, second], ranks_by(scores), scores)
    return tally.standings(anchor)
