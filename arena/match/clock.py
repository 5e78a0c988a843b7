"""What a slow turn costs a bot: its CPU time and its sleep, but not its wait for a core.

A turn that is answered before the first look needs none of this, so a `Stopwatch` is made only then.
"""

from random import Random
from time import monotonic

from arena.match import proctree

LOOKS_PER_TURN = 20
MIN_LOOK_GAP = 0.001
SUSPENSION = 0.25
"""A look that is this many seconds late means that the whole run was stopped."""

_jitter = Random()


def look_gap(allowance: float) -> float:
    """Seconds until the next look. The jitter keeps a bot from sleeping in step with the looks."""
    return max(MIN_LOOK_GAP, allowance / LOOKS_PER_TURN * (0.5 + _jitter.random()))


class Stopwatch:
    """One turn of one process tree. All times are in seconds."""

    def __init__(
        self, root: int, cpu_before: dict[int, float], began: float, first_gap: float, limit: float
    ) -> None:
        self._root = root
        self._began = self._last_look = began
        self._limit = limit
        self._ceiling = began + 10 * limit + 1
        self._cpu_before = cpu_before
        self._cpu_seen = dict(cpu_before)
        self._reaped_before: float | None = None
        self._cpu = 0.0
        self._extra = 0.0
        self.next_look = began + first_gap
        self.pids = list(cpu_before)
        """The tree at the last look."""

    def look(self) -> float:
        """Bring the CPU time up to date. Return the gap since the last look if the tree sleeps, else 0."""
        now = monotonic()
        gap, self._last_look = now - self._last_look, now
        suspended = now - self.next_look > SUSPENSION
        if suspended:
            self._ceiling += now - self.next_look
        if not proctree.CAN_WATCH:
            self._extra += 0 if suspended else gap
            return 0
        cpu_first = proctree.cpu_times(self.pids)
        self.pids, asleep, reaped = proctree.survey(self._root)
        cpu = proctree.cpu_times(self.pids)
        self._count_cpu(cpu, reaped, gap)
        # Threads are read one by one. If any ran meanwhile, it may have woken one that was read before.
        return gap if asleep and cpu == cpu_first and not suspended else 0

    def add(self, seconds: float) -> None:
        """Charge time that the bot slept, or that Arena spent on reading its stray output."""
        self._extra += seconds

    def charge(self) -> float:
        """The time used as of the last look."""
        return min(self._last_look - self._began, self._cpu + self._extra)

    def expired(self) -> bool:
        return self.charge() > self._limit or self._last_look > self._ceiling

    def _count_cpu(self, cpu: dict[int, float], reaped: float, gap: float) -> None:
        before, seen = self._cpu_before, self._cpu_seen
        for pid, used in cpu.items():
            # A process that is new to us may date from an earlier turn, so only this gap can count.
            before.setdefault(pid, max(0.0, used - gap))
        seen.update(cpu)
        if self._reaped_before is None:
            # What ended before the first look is in `reaped` already, and may belong to an earlier turn.
            self._reaped_before = reaped - sum(seen[pid] for pid in seen if pid not in cpu)
        # Children that came and went between looks show only in their parents' totals.
        unseen = reaped - self._reaped_before - sum(seen[pid] for pid in seen if pid not in cpu)
        self._cpu = sum(seen[pid] - before[pid] for pid in seen) + max(0.0, unseen)
