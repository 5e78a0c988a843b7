"""The step from the matches of one game to its standings."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from arena.errors import InputError, suggest
from arena.stats.caveats import anchor_warnings, group_warnings, interval_warnings
from arena.stats.comparisons import compare
from arena.stats.fit import Fit
from arena.stats.head_to_head import list_pairings
from arena.stats.leaderboard import rank_by_rating, rank_by_score, unranked_rows
from arena.stats.matches import Matches, Results, join
from arena.stats.records import Row, Standings
from arena.stats.shares import bot_outcomes, bot_shares, seat_scores
from arena.stats.solo import SoloScores

MAX_BOTS = 3000
"""The number of bots is limited because the fit holds several matrices of bots × bots."""


class Tally:
    """The results of one game. Every entrant keeps a row, also before its first match."""

    def __init__(self, bots: Sequence[str], *, paired_by_results: bool = False) -> None:
        self._paired_by_results = paired_by_results
        # Numbering by name makes every figure independent of the order in which the bots were listed.
        self._names = sorted(set(bots))
        if len(self._names) > MAX_BOTS:
            raise InputError(
                f"{len(self._names):,} bots are more than the {MAX_BOTS:,} that one table can rate. "
                "Leave out those with the fewest games."
            )
        self.numbers = {name: number for number, name in enumerate(self._names)}
        self._logs = defaultdict[int, list[Results]](list)
        self._strengths = np.zeros(len(self._names))

    def add(
        self,
        seeds: Sequence[int],
        bots: ArrayLike,
        merit: ArrayLike,
        starts: Sequence[int],
        moves: Sequence[int],
    ) -> None:
        """Record matches of one seat count, in schedule order. The arrays have a row for each match.

        `bots` holds their `numbers`, and `merit` minus the ranks, or the score in a match of one seat.
        `starts` and `moves` are signed 64-bit hashes, by which a repeated match is recognised.
        """
        seats = np.shape(bots)[1]
        if any((seats == 1) != (other == 1) for other in self._logs):
            raise InputError(
                "solo matches cannot share a leaderboard with matches of several seats. Run them apart."
            )
        seed, start, move = (np.array(column, np.int64) for column in (seeds, starts, moves))
        compact_merit = np.asarray(merit, np.float64) if seats == 1 else np.asarray(merit, np.float32)
        self._logs[seats].append(Results(seed, np.asarray(bots, np.int16), compact_merit, start, move))

    def standings(self, anchor: str | None = None) -> Standings:
        """Return the tables so far. Ratings centre on 1500, unless a bot is named as `anchor` and fixed there."""
        if anchor is not None and anchor not in self.numbers:
            raise InputError(f"the anchor {anchor!r} is not one of the bots. {suggest(anchor, self._names)}")
        if not self._logs:
            rows = [Row(bot=name) for name in self._names]
            return Standings(rows=rows, warnings=list(anchor_warnings(rows, anchor)))
        tables, seeds = join(self._logs[seats] for seats in sorted(self._logs))
        duplicates = sum(int((matches.copies == 0).sum()) for matches in tables)
        if 1 in self._logs:
            return self._solo_standings(tables[0], seeds, duplicates)
        tables = [matches.distinct() for matches in tables]
        return self._rated_standings(tables, duplicates, anchor)

    def strengths(self) -> dict[str, float]:
        """Return each bot's strength in the plain fit, which orders them without the cost of the tables."""
        if self._logs:
            tables = [matches.distinct() for matches in join(self._logs.values())[0]]
            self._strengths = Fit(compare(tables, len(self._names))[0], guess=self._strengths).strength
        return dict(zip(self._names, self._strengths.tolist(), strict=True))

    def _rated_standings(self, tables: list[Matches], duplicates: int, anchor: str | None) -> Standings:
        bots = len(self._names)
        rows = unranked_rows(self._names, bot_outcomes(tables, bots), bot_shares(tables, bots))
        evidence, meetings = compare(tables, bots)
        fit = Fit(evidence, paired_by_results=self._paired_by_results)
        rows = rank_by_rating(rows, fit, None if anchor is None else self.numbers[anchor])
        return Standings(
            rows=rows,
            pairings=list_pairings(self._names, meetings),
            seats=[seat for matches in tables for seat in seat_scores(matches)],
            duplicates=duplicates,
            warnings=[
                *anchor_warnings(rows, anchor),
                *group_warnings(self._names, fit.groups),
                *interval_warnings(rows, solo=False, duplicates=duplicates),
            ],
            fit=fit,
        )

    def _solo_standings(self, matches: Matches, seeds: int, duplicates: int) -> Standings:
        scores = SoloScores(matches, len(self._names), seeds)
        means = scores.means()
        evidence, meetings = scores.compare()
        pairings = list_pairings(self._names, meetings)
        rows = rank_by_score(unranked_rows(self._names, scores.outcomes(), means), means.value, pairings)
        return Standings(
            rows=rows,
            pairings=pairings,
            solo=True,
            duplicates=duplicates,
            warnings=list(interval_warnings(rows, solo=True, duplicates=duplicates)),
            fit=Fit(evidence),
        )
