"""Measures the CPU time that a bot uses between its turns, which its clock does not see.

Only a long wait gives a bot much time. So the waits are measured only after one of them has been long,
and a match between quick bots pays nothing.
"""

from arena.system import clocks

SHARE = 0.1
"""This share of `turn_ms` makes a wait long, and the CPU time in it worth a warning."""
_FEWEST_WAITS = 3
"""One or two busy waits may be a bot that loads a file or frees its memory."""
_WAITS_AFTER_A_LONG_ONE = 4


class PonderGauge:
    """A gauge measures one bot's tree. All times are in seconds."""

    def __init__(self, root: int) -> None:
        self._root = root
        self.to_measure = _WAITS_AFTER_A_LONG_ONE if clocks.SEES_THREADS else 0
        """While this is not 0, the caller must begin and end each wait."""
        self._cpu_before: float | None = None
        self._long_waits: list[float] = []
        """The CPU time in each of this match's long waits that was measured."""

    def begin_match(self) -> None:
        self._cpu_before, self._long_waits = None, []

    def begin_wait(self) -> None:
        self._cpu_before = clocks.own_work(self._root)

    def end_wait(self, *, long: bool) -> None:
        """The caller also reports a long wait that it did not begin."""
        before, self._cpu_before = self._cpu_before, None
        if not long:
            self.to_measure -= 1
        elif clocks.SEES_THREADS:
            self.to_measure = _WAITS_AFTER_A_LONG_ONE
            if before is not None:
                self._long_waits.append(clocks.own_work(self._root) - before)

    def warning(self, allowance: float) -> str:
        """Say what the bot did in this match, or return empty text if that was little."""
        waits, much = self._long_waits, SHARE * allowance
        if sum(cpu >= much for cpu in waits) < _FEWEST_WAITS or (mean := sum(waits) / len(waits)) < much:
            return ""
        return (
            f"uses the CPU between its turns: {mean * 1000:,.0f} ms at a time, beside its limit of "
            f"{allowance * 1000:,.0f} ms a turn. That time is not charged, and may slow its rivals. "
            "To pause it there, set `limits: {ponder: false}` in the tournament file."
        )
