"""Ratings for a table of results, without a store."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.analysis.bot_stats import BotStats
from arena.analysis.matches_csv import SeatRow, read_own_matches
from arena.analysis.result_columns import Columns
from arena.analysis.results_csv import Match, ResultsReader
from arena.analysis.tables import LEADERBOARD, Cells, Table, leaderboard_row
from arena.config.tournament import OVERALL
from arena.csv_table import CsvTable
from arena.stats.arrays import number
from arena.stats.overall import overall
from arena.stats.records import Row, Standings
from arena.stats.tally import Tally


class Ratings(NamedTuple):
    games: dict[str, Standings]
    """A table from elsewhere is one game, whose name is empty."""
    overall: list[Row]
    bot_stats: Mapping[tuple[str, str], BotStats]
    """The faults of each game and bot, if the table has them."""


def rate_file(path: Path, options: Columns, anchor: str | None, *, skip_invalid: bool = False) -> Ratings:
    columns = options.completed()
    table = CsvTable(path, columns.names if options.names else [*columns.names, *SeatRow._fields])
    if options.names or not set(SeatRow._fields) <= set(table.labels):
        reader = ResultsReader(table, columns, skip_invalid=skip_invalid)
        standings = _standings(reader.read(), anchor)
        return Ratings({"": replace(standings, warnings=reader.warnings() + standings.warnings)}, [], {})

    matches, bot_stats = read_own_matches(table)
    # As in a tournament, the anchor need not play every game. If it plays none, the first game refuses it.
    anchored = {game for game, bot in bot_stats if bot == anchor} or matches
    games = {game: _standings(each, anchor if game in anchored else None) for game, each in matches.items()}
    return Ratings(games, overall(list(games.values())) if len(games) > 1 else [], bot_stats)


def ratings_table(ratings: Ratings) -> Table:
    def cells(game: str, row: Row, games: Iterable[str]) -> Cells:
        stats = [ratings.bot_stats[each, row.bot] for each in games if (each, row.bot) in ratings.bot_stats]
        return leaderboard_row(game, row, stats=stats)

    rows = [cells(game, row, [game]) for game, standings in ratings.games.items() for row in standings.rows]
    return Table(LEADERBOARD, rows + [cells(OVERALL, row, ratings.games) for row in ratings.overall])


def _standings(matches: Sequence[Match], anchor: str | None) -> Standings:
    tally = Tally([name for match in matches for name in match.players])
    seeds = _numbered(match.seed for match in matches)
    starts, endings = (
        _numbered(match.start for match in matches),
        _numbered(match.ending for match in matches),
    )
    by_seats = defaultdict(list)
    for at, match in enumerate(matches):
        by_seats[len(match.players)].append(at)
    for seats, rows in by_seats.items():
        bots = np.array([tally.numbers[name] for at in rows for name in matches[at].players])
        merit = np.array([merit for at in rows for merit in matches[at].merits], np.float64)
        if seats > 1:  # Only the order counts, and a tally would round large totals.
            merit = number(merit).astype(np.float64)
        seed, start, ending = ([keys[at] for at in rows] for keys in (seeds, starts, endings))
        tally.add(seed, bots.reshape(-1, seats), merit.reshape(-1, seats), start, ending)
    return tally.standings(anchor)


def _numbered(keys: Iterable[Hashable]) -> list[int]:
    """Give equal keys the same number, and each None a number of its own."""
    first_places: dict[Hashable, int] = {}
    return [at if key is None else first_places.setdefault(key, at) for at, key in enumerate(keys)]
