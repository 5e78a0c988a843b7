"""Each bot's score, split by a column of matches.csv such as a fact, a metric or the seat.

Over five different numbers become at most four ranges with about as many matches each. A metric gets ranges for each
bot, and matches without a value go under `(unknown)`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arena.analysis.aggregator import bots_and_merit
from arena.analysis.grouping import UNKNOWN, ColumnValues, Grouping, Label
from arena.analysis.match_list import batched
from arena.analysis.match_table import find_columns, is_per_seat, row_maker, why_missing, with_extras
from arena.analysis.summary import EventSummary, Summary
from arena.analysis.tables import SPLIT, Table, rounded
from arena.errors import InputError, first_few
from arena.stats.arrays import optional
from arena.stats.matches import Results
from arena.stats.splits import PlayedSeats


class Part(NamedTuple):
    """What one bot scored where the column has some value, or one in a range."""

    label: Label
    matches: int
    score: float | None
    """It is None if the bot met only itself."""
    low: float | None
    high: float | None


class Split(NamedTuple):
    event: EventSummary
    column: str
    parts: dict[str, list[Part]]
    """The bots are in the leaderboard's order. Those that never have a value are left out."""

    def unknown_note(self, bots: Iterable[str]) -> str:
        """Explain the part of these bots' matches that has no value, if there is one."""
        if not any(self.parts[bot][-1].label is UNKNOWN for bot in bots):
            return ""
        return (
            f"{UNKNOWN.text} is the matches without {self.column}: {why_missing([self.event], self.column)}."
        )

    def interval_note(self, bots: Iterable[str]) -> str:
        """Explain why some of these bots' scores have no interval, lest they seem the most certain."""
        parts = (part for bot in bots for part in self.parts[bot])
        if not any(part.score is not None and part.low is None for part in parts):
            return ""
        alike = ", or the same score on all" if self.event.standings.solo else ""
        return f"A score without an interval has too few distinct seeds{alike}. Play more rounds."

    def left_out_notes(self) -> Iterator[str]:
        event, column = self.event, self.column
        lacking = [row.bot for row in event.standings.rows if row.matches and row.bot not in self.parts]
        if not self.parts:
            reason = why_missing([event], column)
            yield f"{event.plan.name}: all {event.played:,} matches are left out for lack of {column}: {reason}."
        elif lacking:
            yield f"{event.plan.name}: these bots never have {column}, and are left out: {first_few(lacking)}."


def split_run(summary: Summary, game: str | None, by: str) -> list[Split]:
    if not (events := summary.select(game)[0]):
        raise InputError("the overall table cannot be split. Name a game, or none for all of them.")
    if not isinstance(by, str):
        raise InputError(f"a split takes the name of one column, such as 'width', not {by!r:.60}.")
    column = find_columns(events, [by])[by]
    splits = [split for event in events if event.played for split in split_event(event, [column])]
    if not any(split.parts for split in splits):
        raise InputError(f"none of these matches has a value for {column}. Split by another column.")
    return splits


def split_table(splits: Sequence[Split]) -> Table:
    rows = (
        (split.event.plan.name, bot, split.column, *label, matches, *(rounded(each, 4) for each in figures))
        for split in splits
        for bot, parts in split.parts.items()
        for label, matches, *figures in parts
    )
    return Table(SPLIT, rows)


def split_event(event: EventSummary, names: Sequence[str]) -> list[Split]:
    """Split by each of these columns, in one pass over the matches. The event must have some."""
    bots = {row.bot: number for number, row in enumerate(event.standings.rows)}
    columns = with_extras([event], names)
    rows_of = row_maker(event, columns)
    wanted = {list(columns).index(name): ColumnValues(name, columns[name]) for name in names}
    logs = defaultdict[int, list[Results]](list)
    for batch in batched(event.rated_matches()):
        for seats in {len(match.seats) for match in batch}:
            matches = [match for match in batch if len(match.seats) == seats]
            keys = np.array([(match.seed, match.start_hash, match.moves_hash) for match in matches], np.int64)
            seated, merit = bots_and_merit(matches, bots)
            logs[seats].append(Results(keys[:, 0], seated.astype(np.int16), merit, keys[:, 1], keys[:, 2]))
            rows = [row for match in matches for row in rows_of(match)]
            for at, values in wanted.items():
                values.add([row[at] for row in rows], seats)
    played = PlayedSeats([logs[seats] for seats in sorted(logs)])
    return [Split(event, values.name, _parts(played, values, list(bots))) for values in wanted.values()]


def _parts(played: PlayedSeats, column: ColumnValues, bots: list[str]) -> dict[str, list[Part]]:
    numbers = column.numbers()
    # Bots' own figures, such as their search depths, may each have a scale of their own.
    shared = None if column.is_number and is_per_seat(column.name) else Grouping(column, numbers)
    group = np.zeros(len(numbers), np.int64)
    owners: list[tuple[str, Label]] = []
    for bot, seats in zip(bots, played.seats_by_bot, strict=False):
        grouping = shared or Grouping(column, numbers[seats])
        used, index = np.unique(grouping.places(numbers[seats]), return_inverse=True)
        group[seats] = len(owners) + index
        owners += [(bot, grouping.labels[place]) for place in used]
    counts, scores = played.matches(group, len(owners)).tolist(), played.scores(group, len(owners))
    figures = map(optional, (scores.value, scores.low, scores.high))
    parts = defaultdict(list)
    for (bot, label), count, score, low, high in zip(owners, counts, *figures, strict=True):
        parts[bot].append(Part(label, count, score, low, high))
    return {bot: own for bot, own in parts.items() if own[0].label is not UNKNOWN}
