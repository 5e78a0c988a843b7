"""Works out what a slow turn costs a bot: its CPU time and its sleep, but not its wait for a core.

Both are found by sampling the bot's process tree during the turn. Most turns are answered before the first
sample is due, and they need no `Stopwatch`. Where sleep cannot be seen, the idle time of all cores
stands in for it, since no bot has to wait while a core is idle.
"""

from random import Random
from time import perf_counter

from arena.system import clocks
from arena.system.suspension import running_time

SAMPLES_PER_TURN = 20
MIN_SAMPLE_GAP = 0.001
SUSPENSION = 0.25
"""A sample that is this many seconds late means that the whole run was stopped, even if no signal says so."""

_jitter = Random()


def sample_gap(allowance: float) -> float:
    """Return the seconds until the next sample. The jitter keeps a bot from sleeping in step with the samples."""
    return max(MIN_SAMPLE_GAP, allowance / SAMPLES_PER_TURN * (0.5 + _jitter.random()))


class Stopwatch:
    """A stopwatch times one turn of one process tree. All times are in seconds."""

    def __init__(
        self, root: int, cpu_before: dict[int, float], began: float, first_gap: float, limit: float
    ) -> None:
        self._root = root
        self.began = self._sampled_at = began
        self._limit = limit
        self._planned_gap = first_gap
        self._suspended = self._unconfirmed_sleep = self._unbroken_sleep = 0.0
        self._cpu_before = cpu_before
        self._cpu_seen = dict(cpu_before)
        self._cpu_at_last_sample = dict(cpu_before)
        self._reaped_before: dict[int, float] | None = None
        self._gone_before = 0.0
        self._idle_before: float | None = None
        self._cpu = self._reaped_cpu = self._extra = 0.0
        self.ceiling = 10 * limit + 1
        """A turn ends after this much wall time, however little of it the bot is charged."""
        self.next_sample = began + first_gap
        self.pids = list(cpu_before)
        """These processes made up the tree at the last sample."""

    def plan_sample(self, allowance: float) -> None:
        self._planned_gap = sample_gap(allowance)
        self.next_sample = perf_counter() + self._planned_gap

    def sample(self) -> float:
        """Bring the CPU time up to date. Return how long the tree has slept since the last sample."""
        last, now = self._sampled_at, perf_counter()
        gap, self._sampled_at = now - last, now
        # Lateness counts from the last sample and not from `next_sample`, because a stop may come within a sample.
        late = max(0.0, gap - self._planned_gap)
        suspended = late > SUSPENSION or running_time.resumed_at > last
        if suspended:
            self._suspended += late
        if not clocks.CAN_SAMPLE:
            self._extra += 0 if suspended else gap
            return 0
        cpu_first = clocks.cpu_times(self.pids)
        self.pids, asleep, reaped, idle = clocks.sample_tree(self._root)
        cpu = clocks.cpu_times(self.pids)
        self._count_cpu(cpu, gap)
        if self._idle_before is not None and not suspended:
            self._extra += idle - self._idle_before
        self._idle_before = idle
        # If a process has just ended, its time may not be in its parent's total yet.
        if len(cpu) == len(self.pids):
            self._count_reaped_cpu(cpu, reaped)
        ran, self._cpu_at_last_sample = cpu != self._cpu_at_last_sample, cpu
        # Threads are read one by one, so one that ran meanwhile may have woken one that was read as asleep.
        if suspended or not asleep or cpu != cpu_first:
            self._unconfirmed_sleep = 0.0
            return 0
        return self._sleep_in(gap, ran=ran)

    def add(self, seconds: float) -> None:
        """Charge time that the bot slept, or that Arena spent on reading its stray output."""
        self._extra += seconds

    def charge(self) -> float:
        """Return the time used as of the last sample."""
        return min(self._sampled_at - self.began, self._cpu + self._reaped_cpu + self._extra)

    def expired(self) -> bool:
        return self.charge() > self._limit or self._sampled_at - self.began - self._suspended > self.ceiling

    def _sleep_in(self, gap: float, *, ran: bool) -> float:
        """Return how much of a gap between samples counts as sleep, for a bot that is asleep at its end.

        The load that makes a sample late also delays the bot, so a bot that ran in the gap may have only just
        fallen asleep. The late part of that gap therefore counts only if the sleep goes on for long.
        """
        if ran:
            self._unconfirmed_sleep, self._unbroken_sleep = max(0.0, gap - 2 * self._planned_gap), 0.0
            return gap - self._unconfirmed_sleep
        self._unbroken_sleep += gap
        if self._unbroken_sleep > self._limit / 2:
            gap, self._unconfirmed_sleep = gap + self._unconfirmed_sleep, 0.0
        return gap

    def _count_cpu(self, cpu: dict[int, float], gap: float) -> None:
        before, seen = self._cpu_before, self._cpu_seen
        for pid in cpu.keys() - before.keys():
            # Quick turns are not sampled, so a process that is new to us may have done its work in earlier turns.
            started_this_turn = clocks.may_have_started_after(pid, self.began)
            before[pid] = max(0.0, cpu[pid] - gap) if started_this_turn else cpu[pid]
        seen.update(cpu)
        self._cpu = sum(seen[pid] - before[pid] for pid in seen)

    def _count_reaped_cpu(self, cpu: dict[int, float], reaped: dict[int, float]) -> None:
        """Count the children that came and went between samples, which show only in their parents' totals."""
        gone = sum(used for pid, used in self._cpu_seen.items() if pid not in cpu)
        if (before := self._reaped_before) is None:
            # A child that ended before the first sample may belong to an earlier turn.
            self._reaped_before, self._gone_before = reaped, gone
            return
        rounding = clocks.REAPED_ERROR * sum(total != before.get(pid, 0) for pid, total in reaped.items())
        growth = sum(reaped.values()) - sum(before.values()) - rounding
        self._reaped_cpu = max(self._reaped_cpu, growth - (gone - self._gone_before))
