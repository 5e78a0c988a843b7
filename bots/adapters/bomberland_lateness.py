"""Tells in which ticks a Bomberland agent is late.

Its packets carry no tick number, and a unit may stand still on purpose. So this goes by what the agent is doing
when a tick closes, and by when its packets come.

It misses some ticks of an agent that waits rather than computes, and most outside Linux. Lateness in a tenth of the
ticks brings a warning.
"""

from arena.bots.adapters.pacing import bot_is_busy
from arena.system import clocks, processes

_QUIET_POLLS = 2
"""An agent that is found asleep this often in a tick has not gone straight from the tick to its answer."""
_SUSPECT_TICKS = 3
"""An agent has caught up once it is idle at the end of this many ticks. A single look may miss its work."""


def _is_in_timed_sleep() -> bool:
    return clocks.SEES_THREADS and clocks.is_in_timed_sleep(processes.descendants())


class Lateness:
    def __init__(self) -> None:
        """Create this before the first tick, when the agent has nothing to answer."""
        self._sleeps_anyway = _is_in_timed_sleep()
        self._was_silent = False
        self._quiet_polls = self._suspect_ticks = 0

    def note_wait(self) -> None:
        """Call this at each poll of a tick until the first packet comes."""
        self._quiet_polls += self._was_silent and clocks.SEES_THREADS and not bot_is_busy()

    def close_tick(self, *, able: int, acted: int, overdue: bool) -> bool:
        """Return whether the agent was late. `overdue` says that a packet came for a tick that had closed."""
        may_owe = self._suspect_ticks > 0 or acted < able
        is_behind = may_owe and (bot_is_busy() or (not self._sleeps_anyway and _is_in_timed_sleep()))
        self._suspect_ticks = _SUSPECT_TICKS if is_behind else self._suspect_ticks - 1
        # An answer that follows a silent tick and a pause was prompted by that tick, and not by this one.
        woke_late = acted > 0 and self._quiet_polls >= _QUIET_POLLS
        self._was_silent, self._quiet_polls = able > 0 and not acted, 0
        return is_behind or overdue or woke_late
