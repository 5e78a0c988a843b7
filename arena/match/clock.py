"""What a slow turn costs a bot: its CPU time and its sleep, but not its wait for a core.

A turn that is answered before the first look needs none of this, so a `Stopwatch` is made only then.
"""

from random import Random
from time import monotonic

from arena.system import proctree
from arena.system.suspension import running_time

LOOKS_PER_TURN = 20
MIN_LOOK_GAP = 0.001
SUSPENSION = 0.25
"""A look that is this many seconds late means that the whole run was stopped, even if no signal says so."""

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
        self.began = self._last_look = began
        self._limit = limit
        self._planned_gap = first_gap
        self._suspended = self._doubtful_sleep = self._unbroken_sleep = 0.0
        self._cpu_before = cpu_before
        self._cpu_seen = dict(cpu_before)
        self._cpu_at_last_look = dict(cpu_before)
        self._reaped_before: dict[int, float] | None = None
        self._gone_before = 0.0
        self._cpu = self._unseen_cpu = self._extra = 0.0
        self.ceiling = 10 * limit + 1
        self.next_look = began + first_gap
        self.pids = list(cpu_before)
        """The tree at the last look."""

    def plan_look(self, allowance: float) -> None:
        self._planned_gap = look_gap(allowance)
        self.next_look = monotonic() + self._planned_gap

    def look(self) -> float:
        """Bring the CPU time up to date. Return how long the tree has slept since the last look."""
        last, now = self._last_look, monotonic()
        gap, self._last_look = now - last, now
        late = max(0.0, gap - self._planned_gap)  # not from `next_look`: a stop may come within a look
        suspended = late > SUSPENSION or running_time.resumed_at > last
        if suspended:
            self._suspended += late
        if not proctree.CAN_WATCH:
            self._extra += 0 if suspended else gap
            return 0
        cpu_first = proctree.cpu_times(self.pids)
        self.pids, asleep, reaped = proctree.survey(self._root)
        cpu = proctree.cpu_times(self.pids)
        self._count_cpu(cpu, gap)
        if len(cpu) == len(self.pids):  # else one has just ended, and its parent's total may lack it
            self._count_unseen_cpu(cpu, reaped)
        ran, self._cpu_at_last_look = cpu != self._cpu_at_last_look, cpu
        # Threads are read one by one. If any ran meanwhile, it may have woken one that was read before.
        if suspended or not asleep or cpu != cpu_first:
            self._doubtful_sleep = 0.0
            return 0
        return self._sleep_in(gap, ran=ran)

    def add(self, seconds: float) -> None:
        """Charge time that the bot slept, or that Arena spent on reading its stray output."""
        self._extra += seconds

    def charge(self) -> float:
        """The time used as of the last look."""
        return min(self._last_look - self.began, self._cpu + self._unseen_cpu + self._extra)

    def expired(self) -> bool:
        return self.charge() > self._limit or self._last_look - self.began - self._suspended > self.ceiling

    def _sleep_in(self, gap: float, *, ran: bool) -> float:
        """What delays a look delays the bot too, so one that ran in the gap may have only just fallen asleep.

        The delay is held back, and counts only if this proves to be a long sleep.
        """
        if ran:
            self._doubtful_sleep, self._unbroken_sleep = max(0.0, gap - 2 * self._planned_gap), 0.0
            return gap - self._doubtful_sleep
        self._unbroken_sleep += gap
        if self._unbroken_sleep > self._limit / 2:
            gap, self._doubtful_sleep = gap + self._doubtful_sleep, 0.0
        return gap

    def _count_cpu(self, cpu: dict[int, float], gap: float) -> None:
        before, seen = self._cpu_before, self._cpu_seen
        for pid in cpu.keys() - before.keys():
            # Quick turns get no look, so a process that is new to us may have done its work in those.
            newborn = proctree.may_be_younger(pid, than=self.began)
            before[pid] = max(0.0, cpu[pid] - gap) if newborn else cpu[pid]
        seen.update(cpu)
        self._cpu = sum(seen[pid] - before[pid] for pid in seen)

    def _count_unseen_cpu(self, cpu: dict[int, float], reaped: dict[int, float]) -> None:
        """Children that came and went between looks show only in their parents' totals."""
        gone = sum(used for pid, used in self._cpu_seen.items() if pid not in cpu)
        if (before := self._reaped_before) is None:
            # What ended before the first look may belong to an earlier turn.
            self._reaped_before, self._gone_before = reaped, gone
            return
        rounding = proctree.REAPED_ERROR * sum(total != before.get(pid, 0) for pid, total in reaped.items())
        growth = sum(reaped.values()) - sum(before.values()) - rounding
        self._unseen_cpu = max(self._unseen_cpu, growth - (gone - self._gone_before))
