"""Everything that differs between operating systems. Only this file chooses a system's side.

Callers write `from arena.system import clocks`, and get that module of the side for their system. Each side has:

    child        a bot or a build: its pipes, waiting for its output, and its end
    clocks       the CPU time of a process tree, and whether the tree sleeps
    commands     splitting and quoting a command, and finding its program
    files        removing folders, reading pipes, and facts about paths and disks
    job_control  suspending the workers and bots along with the runner
    keeper       a worker that never outlives the runner, and leaves no process behind
    launchers    scripts through which an outside referee starts the bots
    memory       the memory that a process holds
    pipes        the pipes that a worker has from the runner and from its sandboxes
    processes    finding, pausing and ending process trees, and counting the cores
    signals      notice of suspensions, and which thread gets a signal
    terminal     the keyboard and the screen

The modules beside this file are the same on every system.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from arena.errors import InputError

__all__ = [
    "child",
    "clocks",
    "commands",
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

FAMILY = "Windows" if sys.platform == "win32" else "POSIX"


def require_linux_for_sandbox() -> None:
    if sys.platform != "linux":
        raise InputError(
            "the sandbox cannot work here, so nothing was played: it needs Linux. "
            "Run Arena in a Linux virtual machine."
        )


if TYPE_CHECKING and sys.platform == "win32":
    from arena.system.windows import (
        child,
        clocks,
        commands,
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
elif TYPE_CHECKING:
    from arena.system.posix import (
        child,
        clocks,
        commands,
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
        return import_module(f"arena.system.{FAMILY.lower()}.{name}")
