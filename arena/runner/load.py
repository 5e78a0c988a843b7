"""Warns when only the wall clock can time the bots, and they may have to wait for a core."""

import math
import os
from collections.abc import Callable
from time import perf_counter

from arena.system import clocks, processes

_CHECK_SECONDS = 5
_SPARE_LOAD = 0.5
"""The load may exceed the cores by this much, because the workers may fill them and the runner adds a little."""


class LoadWatch:
    def __init__(self, workers: int, cores: int, warn: Callable[[str], None] = lambda _: None) -> None:
        self._workers, self._cores, self._warn = workers, cores, warn
        self._next_check = math.inf if clocks.CAN_SAMPLE else -math.inf

    def check(self) -> None:
        """Call this for each match, since a machine may become busy later. It warns only once."""
        if (now := perf_counter()) < self._next_check:
            return
        self._next_check = now + _CHECK_SECONDS
        if overload := self._describe_overload():
            self._next_check = math.inf
            self._warn(
                "this system has only the wall clock to time bots by, so waiting for a core can cause "
                f"timeouts, and {overload}, or raise turn_ms."
            )

    def _describe_overload(self) -> str:
        if self._workers > self._cores:
            return f"{self._workers} workers share {_cores(self._cores)}. Use fewer --workers"
        cores = os.cpu_count() or 1  # The load is that of the whole machine, so all its cores count.
        if (load := processes.load_average()) > cores + _SPARE_LOAD:
            return f"the machine has a load of {load:.1f} on {_cores(cores)}. Stop its other work"
        return ""


def _cores(count: int) -> str:
    return "1 core" if count == 1 else f"{count} cores"
