"""The win table: what each two bots did against each other, and how sure the lead of one is."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

from arena.stats.elo import elo_of
from arena.stats.evidence import Meetings
from arena.stats.pair_likelihood import MEANS, Hypothesis, estimate_lead, mean_and_error
from arena.stats.records import Pairing

_MEANS_OF_ONE_GAME = (0, 0.5, 1)
_NORMAL_95 = 1.959964
_normal_cdf = NormalDist().cdf


class HeadToHead(NamedTuple):
    """One bot's lead over another. The fields are the last ones of `arena.stats.records.Pairing`."""

    elo: float | None
    elo_low: float | None
    elo_high: float | None
    los: float | None
    classic_error95: float | None
    classic_los: float | None

    def mirrored(self) -> "HeadToHead":
        """Return the same result as the opponent sees it."""
        elo, elo_high, elo_low = (None if each is None else -each for each in self[:3])
        los, classic_los = (None if each is None else 1 - each for each in (self.los, self.classic_los))
        return HeadToHead(elo, elo_low, elo_high, los, self.classic_error95, classic_los)


def head_to_head(counts: Sequence[float], means: Sequence[float] = MEANS) -> HeadToHead:
    """`counts` holds the number of seeds on which the bot scored each of `means`."""
    score, error = mean_and_error(counts, means)
    deviations = math.sqrt(-2 * Hypothesis(0.5, means).log_likelihood(counts))
    low, high = score - _NORMAL_95 * error, score + _NORMAL_95 * error
    seeds_differ = sum(count > 0 for count in counts) > 1
    return HeadToHead(
        *estimate_lead(counts, means),
        los=_normal_cdf(math.copysign(deviations, score - 0.5)) if any(counts) else None,
        classic_error95=(elo_of(high) - elo_of(low)) / 2 if seeds_differ and 0 < low < high < 1 else None,
        classic_los=_normal_cdf((score - 0.5) / error) if seeds_differ else None,
    )


def list_pairings(names: Sequence[str], meetings: Meetings) -> list[Pairing]:
    @cache  # With many bots and few rounds, most pairs have the same results as some other pair.
    def both_sides(counts: tuple[float, ...], means: tuple[float, ...]) -> tuple[HeadToHead, HeadToHead]:
        figures = head_to_head(counts, means)
        return figures, figures.mirrored()

    # A pair's histogram has the usual cells even if they are empty, and any other mean that a seed gave it.
    histograms: list[dict[float, float]] = [
        dict.fromkeys(_MEANS_OF_ONE_GAME if single else MEANS, 0) for single in meetings.single.tolist()
    ]
    for pair, mean, seeds in zip(
        meetings.pair.tolist(), meetings.mean.tolist(), meetings.seeds.tolist(), strict=True
    ):
        histograms[pair][mean] = seeds

    pairings = []
    pairs = zip(meetings.first.tolist(), meetings.second.tolist(), meetings.outcomes.tolist(), strict=True)
    for (first, second, (losses, draws, wins)), histogram in zip(pairs, histograms, strict=True):
        own, mirrored = both_sides(tuple(histogram.values()), tuple(histogram))
        games = wins + draws + losses
        pairings += [
            Pairing(names[first], names[second], wins, draws, losses, (wins + draws / 2) / games, *own),
            Pairing(
                names[second], names[first], losses, draws, wins, (losses + draws / 2) / games, *mirrored
            ),
        ]
    return sorted(pairings, key=lambda pairing: (pairing.bot, pairing.opponent))
