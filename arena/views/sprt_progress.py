"""Live progress of a regression test: where each baseline's test stands between its bounds."""

import math
from collections.abc import Sequence
from time import monotonic
from typing import Self

from tqdm import tqdm

from arena.analysis.regression_test import Trial
from arena.analysis.verdict import lead
from arena.views.escaping import printable
from arena.views.progress import LOG, LOG_INTERVAL, is_watched, say

_WIDTH = 21
_REDRAW_SECONDS = 0.2
_FIRST_ESTIMATE_SECONDS = 3
_FIRST_ESTIMATE_MATCHES = 4


class SprtProgress:
    """One line for each trial, redrawn on a terminal and repeated now and then in a log."""

    def __init__(self, trials: Sequence[Trial], *, show: bool) -> None:
        self._trials, self._show, self._watched = trials, show, is_watched()
        self._began = monotonic()
        self._due = self._began + (0 if self._watched else _FIRST_ESTIMATE_SECONDS)
        self._matches = 0
        self._lines = [
            tqdm(bar_format="{desc}", position=row, leave=False, dynamic_ncols=True, file=LOG)
            for row in range(len(trials) + 1 if show and self._watched else 0)
        ]

    def __enter__(self) -> Self:
        self._draw()
        return self

    def __exit__(self, *_: object) -> None:
        for line in reversed(self._lines):
            line.close()

    def count_match(self) -> None:
        self._matches += 1
        self._draw()

    def _draw(self) -> None:
        now, known = monotonic(), self._matches >= _FIRST_ESTIMATE_MATCHES
        if not self._show or now < self._due or not (known or self._watched):
            return
        self._due = now + (_REDRAW_SECONDS if self._watched else LOG_INTERVAL)
        pace = f"{self._matches:,} matches in {_duration(now - self._began)}"
        if known:
            pairs = sum(trial.test.expected_pairs_left() for trial in self._trials if not trial.over)
            pace += f"; roughly {_duration(2 * pairs * (now - self._began) / self._matches)} to go"
        texts = [*map(_gauge, self._trials), pace]
        if not self._watched:
            say("\n".join(texts))
        for line, text in zip(self._lines, texts, strict=False):
            line.set_description_str(printable(text))


def _gauge(trial: Trial) -> str:
    test, elo = trial.test, lead(trial).elo
    share = (test.llr - test.design.lower) / (test.design.upper - test.design.lower)
    place = round(min(max(share, 0), 1) * (_WIDTH - 1))
    figures = [
        f"LLR {test.llr:+z.2f}",
        f"{test.pairs:,} pairs",
        *([] if elo is None else [f"{elo:+z.0f} Elo"]),
    ]
    return f"FAIL [{'-' * place + 'o':-<{_WIDTH}}] PASS  {', '.join(figures)} against {trial.old.name}"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
