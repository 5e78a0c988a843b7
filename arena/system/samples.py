"""The record of one measurement of a process tree."""

from typing import NamedTuple


class TreeSample(NamedTuple):
    pids: list[int]
    asleep: bool
    """This is true if every thread waits by its own choice: not for a core or the disk, and not suspended."""
    reaped_cpu: dict[int, float]
    """This maps each process to the CPU seconds used by the children that it has waited for."""
    idle: float = 0.0
    """Where sleep cannot be seen, this is a running total of the seconds for which the machine's cores were idle."""
