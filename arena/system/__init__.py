"""Everything that differs between operating systems. Only this file chooses a system's side.

Callers write `from arena.system import clocks`, and get that module of the side for their system. Each side has:

    child        a bot or a build: its pipes, waiting for its output, and its end
    clocks       the CPU time of a process tree, and whether the tree sleeps
    files        removing folders, reading pipes, and facts about paths and disks
    job_control  suspending the workers and bots along with the runner
    keeper       a worker that never outlives the runner, and leaves no process behind
    launchers    scripts through which an outside referee starts the bots
    memory       the memory that a process holds
    pipes        the pipes that a worker has to the runner and from its sandboxes
    processes    finding, pausing and ending process trees, and counting the cores
    signals      requests to stop, and notice of suspensions
    terminal     the keyboard and the screen

The modules `locks`, `samples`, `signal_deferral` and `suspension` are the same on every system.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = [
    "child",
    "clocks",
    "files",
    "job_control",
    "keeper",
    "launchers",
    "memory",
    "pipes",
    "processes",
    "signals",
    "terminal",
]

if TYPE_CHECKING:
    from arena.system.posix import (
        child,
        clocks,
        files,
        job_control,
        keeper,
        launchers,
        memory,
        pipes,
        processes,
        signals,
        terminal,
    )
else:

    def __getattr__(name: str) -> ModuleType:
        """Load a module at its first use, because each command and each worker needs only some of them."""
        if name not in __all__:
            raise AttributeError(f"module 'arena.system' has no attribute {name!r}")
        return import_module(f"arena.system.posix.{name}")
