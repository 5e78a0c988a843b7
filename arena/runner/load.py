"""Warns when only the wall clock can time the bots, and they may have to wait for a core."""

import math
import os
from time import monotonic

from arena.system import proctree
from arena.views.progress import warn

_CHECK_SECONDS = 5
_SPARE_LOAD = 0.5
"""The run's own workers may fill the cores, and the runner adds a little."""


class LoadWatch:
    def __init__(self, workers: int, cores: int) -> None:
        self._workers, self._cores = workers, cores
        self._due = math.inf if proctree.CAN_WATCH else -math.inf

    def check(self) -> None:
        """Call it for each match, since a machine may become busy later. It warns once."""
        if (now := monotonic()) < self._due:
            return
        self._due = now + _CHECK_SECONDS
        if crowding := self._crowding():
            self._due = math.inf
            warn(
                "this system has only the wall clock to time bots by, so waiting for a core can cause "
                f"timeouts, and {crowding}, or raise turn_ms."
            )

    def _crowding(self) -> str:
        if self._workers > self._cores:
            return f"{self._workers} workers share {_cores(self._cores)}. Use fewer --workers"
        try:
            load = os.getloadavg()[0]
        except OSError:
            return ""
        cores = os.cpu_count() or 1  # the load is that of the whole machine
        if load > cores + _SPARE_LOAD:
            return f"the machine has a load of {load:.1f} on {_cores(cores)}. Stop its other work"
        return ""


def _cores(count: int) -> str:
    return "1 core" if count == 1 else f"{count} cores"
