"""A reader for a run's own matches.csv, which `arena rate` takes without options."""

import re
import sys
from collections import Counter, defaultdict
from typing import NamedTuple

from arena.analysis.bot_stats import BotStats
from arena.analysis.result_cells import parse_numbers
from arena.analysis.results_csv import Match
from arena.csv_table import CsvTable, quote
from arena.games.interface import TURN_LIMIT
from arena.registry import RANDOM_MAP

_FORMULA_GUARD = re.compile(r"^'(?=\s*[-=+@])")


class SeatRow(NamedTuple):
    """The fields are the columns that are read."""

    match: str
    game: str
    map: str
    seed: str
    seat: str
    bot: str
    rank: str
    score: str
    status: str
    turns: str
    reason: str


def read_own_matches(table: CsvTable) -> tuple[dict[str, list[Match]], dict[tuple[str, str], BotStats]]:
    """Return each game's matches, and the faults of each game and bot."""
    games, stats = defaultdict[str, list[Match]](list), defaultdict[tuple[str, str], BotStats](BotStats)
    for line, seats in _seats_by_match(table):
        first, bots = seats[0], [seat.bot for seat in seats]
        solo = len(seats) == 1
        cells = tuple(seat.score if solo else seat.rank for seat in seats)
        numbers = parse_numbers(cells, len(cells), thousands=",")
        if (
            numbers is None
            or not all(bots)
            or [seat.seat for seat in seats] != list(map(str, range(len(seats))))
        ):
            raise table.error(
                f"the match {quote(first.match)} lacks a seat, a bot or a result. Keep all rows of a match, or none.",
                line,
            )
        # The file has no moves, so matches on one map file that end alike have to pass for repeats.
        start = first.map, first.seed if first.map == RANDOM_MAP else ""
        ending = first.turns, first.reason, *(seat.score for seat in seats)
        games[first.game].append(
            Match(bots, numbers if solo else [-rank for rank in numbers], first.seed, start, ending)
        )
        for seat in seats:
            if seat.status != "ok":
                stats[first.game, seat.bot].faults[seat.status] += 1
        for bot in set(bots):
            stats[first.game, bot].at_turn_limit += first.reason == TURN_LIMIT
    if not games:
        raise table.error("has no matches below its header. Play some first.")
    return games, stats


def _seats_by_match(table: CsvTable) -> list[tuple[int, list[SeatRow]]]:
    """Return each match's first line and seats. The rows may be in any order, and joined files may repeat a match."""
    table.select(SeatRow._fields, lambda row: row[table.labels.index("seat")].isdigit())
    matches, seen = dict[tuple[str, str, int], tuple[int, list[SeatRow]]](), Counter[tuple[str, str, str]]()
    for row in table.rows():
        seat = SeatRow(*(sys.intern(_FORMULA_GUARD.sub("", row[at])) for at in table.positions))
        seat = seat._replace(seat=seat.seat.removesuffix(".0"))
        seen[place := (seat.game, seat.match, seat.seat)] += 1
        matches.setdefault((seat.game, seat.match, seen[place]), (table.line, []))[1].append(seat)
    return [(line, sorted(seats, key=lambda seat: seat.seat.zfill(9))) for line, seats in matches.values()]
