"""Live progress of a regression test: where each baseline's test stands between its bounds."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import NoReturn

from tqdm import tqdm

from arena.formats.base import Format
from arena.formats.sequential import Sequential
from arena.views.escaping import printable
from arena.views.progress import LOG, LOG_INTERVAL, TerminalListener, is_watched, say

_WIDTH = 21
_REDRAW_SECONDS = 0.2
_FIRST_ESTIMATE_SECONDS = 3
_FIRST_ESTIMATE_MATCHES = 4


class SprtProgress(TerminalListener):
    """Shows one line for each test, redrawn on a terminal and repeated now and then in a log."""

    def __init__(self, *, progress: bool, rerun: str) -> None:
        super().__init__(progress=progress, rerun=rerun)
        self._tests: Sequence[Sequential] = ()
        self.warnings: list[str] = []
        """They are kept for the test's result."""

    def warn(self, message: str) -> None:
        super().warn(message)
        self.warnings.append(printable(message))

    @contextmanager
    def working(self, total: int, done: int, unit: str, formats: Sequence[Format] = ()) -> Iterator[None]:
        if self._progress:
            self._tests = [each for each in formats if isinstance(each, Sequential) and each.total]
        self._watched, self._began, self._matches = is_watched(), perf_counter(), 0
        self._due = self._began + (0 if self._watched else _FIRST_ESTIMATE_SECONDS)
        self._lines: list[tqdm[NoReturn]] = [
            tqdm(bar_format="{desc}", position=row, leave=False, dynamic_ncols=True, file=LOG)
            for row in range(len(self._tests) + 1 if self._tests and self._watched else 0)
        ]
        try:
            self.advance(0)
            yield
        finally:
            for line in reversed(self._lines):
                line.close()

    def advance(self, units: int = 1) -> None:
        if not self._tests:
            return
        self._matches += units
        now, can_estimate = perf_counter(), self._matches >= _FIRST_ESTIMATE_MATCHES
        if now < self._due or not (can_estimate or self._watched):
            return
        self._due = now + (_REDRAW_SECONDS if self._watched else LOG_INTERVAL)
        pace = f"{self._matches:,} matches in {_duration(now - self._began)}"
        if can_estimate:
            left = sum(map(_matches_left, self._tests))
            pace += f"; roughly {_duration(left * (now - self._began) / self._matches)} to go"
        texts = [*map(_gauge, self._tests), pace]
        if not self._watched:
            say("\n".join(texts))
        for line, text in zip(self._lines, texts, strict=False):
            line.set_description_str(printable(text))


def _matches_left(format: Sequential) -> float:
    comparison = format.comparison
    return 0 if comparison.stop else format.roles.matches_in_pair * comparison.sprt.expected_pairs_left()


def _gauge(format: Sequential) -> str:
    test, old = format.comparison.sprt, format.roles.old
    share = (test.llr - test.design.lower) / (test.design.upper - test.design.lower)
    place = round(min(max(share, 0), 1) * (_WIDTH - 1))
    figures = f"LLR {test.llr:+z.2f}, {test.pairs:,} pairs"
    if (elo := test.lead().elo) is not None:
        figures += f", {elo:+z.0f} Elo"
    if (stop := format.comparison.stop) and stop != test.stop:
        figures = f"{stop}, {test.pairs:,} pairs"
    return f"FAIL [{'-' * place + 'o':-<{_WIDTH}}] PASS  {figures} against {old}"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
