"""The geometry of the chart of ranks over a tournament's runs."""

import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

MOST_RUNS = 40
_DATES, _TICKS = 7, 12


class Line(NamedTuple):
    bot: str
    points: list[tuple[float, float]]
    """All places are in percent, from the left and from the top."""
    label_at: float
    ranks: list[int]


class RankChart:
    def __init__(self, runs: Mapping[int, Mapping[str, int]], bots: Sequence[str]) -> None:
        """`runs` has the ranks after each run, by its time. The `bots` are in the order of their latest ranks."""
        times = sorted(runs)[-MOST_RUNS:]
        across = {time: round(100 * at / max(len(times) - 1, 1), 2) for at, time in enumerate(times)}
        series = {bot: {time: runs[time][bot] for time in times if bot in runs[time]} for bot in bots}
        series = {bot: ranks for bot, ranks in series.items() if ranks}
        seen = [rank for ranks in series.values() for rank in ranks.values()] or [1]
        label_rows = [0]
        for ranks in series.values():  # Bots that share a rank get their labels one below the other.
            label_rows.append(max([*ranks.values()][-1], label_rows[-1] + 1))
        best, worst = min(seen), max(*seen, *label_rows)

        def down(rank: int) -> float:
            return round(100 * (rank - best + 0.5) / (worst - best + 1), 3)

        self.runs = len(times)
        self.lines = [
            Line(
                bot,
                [(across[time], down(rank)) for time, rank in ranks.items()],
                down(row),
                [*ranks.values()],
            )
            for (bot, ranks), row in zip(series.items(), label_rows[1:], strict=True)
        ]
        step = math.ceil((worst - best + 1) / max(_TICKS, len(series)))
        self.ticks = [(rank, down(rank)) for rank in range(best, worst + 1, step)]
        self.dates = [
            (datetime.fromtimestamp(time, UTC), across[time])
            for time in times[:: -math.ceil(len(times) / _DATES)]
        ]
