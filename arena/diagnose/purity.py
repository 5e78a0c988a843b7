"""Watches a game's code for calls that let more than the seed and the actions decide a match."""

import io
import os
import random
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from itertools import takewhile
from types import FrameType
from typing import Any, Literal, TypeAlias

from arena.engines.blame import Place

Source: TypeAlias = Literal[
    "the shared generator of `random`", "the system's random bytes", "the clock", "a file"
]

_CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")
_FUNCTIONS: dict[object, Source] = {
    **{getattr(time, name + unit): "the clock" for name in _CLOCKS for unit in ("", "_ns")},
    os.urandom: "the system's random bytes",
    io.open: "a file",
}
_SHARED_GENERATOR = getattr(random.random, "__self__")  # noqa: B009 (Type checkers do not know it.)


class CallWatch:
    """It keeps the stack of each such call, since which files are the game's is known only once it is loaded."""

    def __init__(self) -> None:
        self._stacks: dict[tuple[Source, tuple[Place, ...]], None] = {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        before = sys.getprofile()
        sys.setprofile(self._note)
        try:
            yield
        finally:
            sys.setprofile(before)

    def _note(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and (source := _source_of(function)):
            places = (Place(each.f_code.co_filename, line) for each, line in traceback.walk_stack(frame))
            # What a library does as it is imported is not the game's doing, and nor is the time in its log.
            stack = tuple(takewhile(lambda place: "importlib._bootstrap" not in place.file, places))
            self._stacks[source, stack[:1] if source == "the clock" else stack] = None

    def found_in(self, code: tuple[str, ...]) -> dict[Source, Place]:
        """For each source that this code has used, the first line that did."""
        found: dict[Source, Place] = {}
        for source, stack in self._stacks:
            if place := next((place for place in stack if place.file.startswith(code)), None):
                found.setdefault(source, place)
        return found


def _source_of(function: Any) -> Source | None:
    owner = getattr(function, "__self__", None)
    if owner is _SHARED_GENERATOR:
        return "the shared generator of `random`"
    if (
        isinstance(owner, type)
        and issubclass(owner, date)
        and function.__name__ in ("now", "utcnow", "today")
    ):
        return "the clock"
    return _FUNCTIONS.get(function)
