"""Finds and ends process trees, and counts the cores that they can use. A tree is the job of a `Child`."""

import ctypes
import os
from collections.abc import Collection
from contextlib import suppress
from typing import NoReturn

import psutil

from arena.system.windows import jobs

_CRASHES = {
    0xC0000005: "an access violation",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a DLL that it needs was not found",
    0xC0000374: "a damaged heap",
    0xC0000409: "it aborted, or overran a buffer",
}
_LOWEST_STATUS = 0x40000000
"""Exit codes from here on come from the system, and are known by their hexadecimal form."""


def children(pid: int) -> list[int]:
    """The root of a tree counts as the parent of all the rest, even after its own end."""
    return [each for each in jobs.trees[pid].pids() if each != pid] if pid in jobs.trees else []


def descendants() -> list[int]:
    """Return the processes of all our trees."""
    return [pid for job in jobs.trees.values() for pid in job.pids()]


def orphans(root: int, known: Collection[int]) -> list[int]:
    """No process can leave its job, so `children` misses none."""
    return []


def pause_tree(root: int) -> list[int]:
    """Stop a `Child` and its descendants. Return them all."""
    paused: list[int] = []
    while running := [pid for pid in (root, *children(root)) if pid not in paused]:
        pause(running)
        paused += running
    return paused


def pause(pids: Collection[int]) -> None:
    for pid in pids:
        with suppress(psutil.Error, OSError):
            psutil.Process(pid).suspend()


def resume(pids: Collection[int]) -> None:
    for pid in pids:
        with suppress(psutil.Error, OSError):
            psutil.Process(pid).resume()


def kill_tree(root: int) -> None:
    jobs.trees[root].kill()


def kill_children(*, spare: Collection[int] = ()) -> None:
    """End the trees of all but `spare`."""
    for root in jobs.trees.keys() - spare:
        kill_tree(root)


def exit_as(code: int) -> NoReturn:
    """End this process as a child ended that had this exit code. Python takes only a signed one."""
    os._exit(ctypes.c_int32(code).value)


def describe_exit(code: int) -> str:
    if code < _LOWEST_STATUS:
        return f"exited with code {code}"
    return f"exited with code 0x{code:08X}" + (f" ({_CRASHES[code]})" if code in _CRASHES else "")


def was_killed_outright(code: int) -> bool:
    """Windows kills no process to free memory, and a kill has no exit code of its own."""
    return False


def usable_cores() -> int:
    return os.cpu_count() or 1


def load_average() -> float:
    """Windows keeps none, and 0 stands for unknown."""
    return 0.0
