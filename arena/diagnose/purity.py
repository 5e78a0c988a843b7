"""Watches a game's code for calls that let more than the seed and the actions decide a match."""

import io
import os
import random
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from itertools import takewhile
from types import FrameType
from typing import Any

from arena.engines.blame import first_place

CLOCK, FILE = "the clock", "a file"
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")
_SOURCES: dict[object, str] = {
    **{getattr(time, name + unit): CLOCK for name in _CLOCKS for unit in ("", "_ns")},
    **dict.fromkeys([datetime.now, datetime.utcnow, datetime.today, date.today], CLOCK),
    **dict.fromkeys([random.random, random.getrandbits], "the shared generator of `random`"),
    os.urandom: "the system's random bytes",
    io.open: FILE,
}


class CallWatch:
    """It keeps the stack of each such call, since which files are the game's is known only once it is loaded."""

    def __init__(self) -> None:
        self._stacks: dict[tuple[str, tuple[tuple[str, int], ...]], None] = {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        before = sys.getprofile()
        sys.setprofile(self._note)
        try:
            yield
        finally:
            sys.setprofile(before)

    def _note(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and (source := _SOURCES.get(function)):
            lines = ((each.f_code.co_filename, line) for each, line in traceback.walk_stack(frame))
            # What a library does as it is imported is not the game's doing, and nor is the time in its log.
            stack = tuple(takewhile(lambda line: "importlib._bootstrap" not in line[0], lines))
            self._stacks[source, stack[:1] if source == CLOCK else stack] = None

    def found_in(self, code: tuple[str, ...]) -> dict[str, str]:
        """For each source that this code has used, a line that did."""
        return {source: place for source, stack in self._stacks if (place := first_place(code, stack))}
