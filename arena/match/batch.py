"""Waits for a program that needs no input, such as a build or an outside referee."""

from collections.abc import Callable

from arena.match.process import GRACE
from arena.system import child, processes
from arena.system.suspension import running_time

_GAP = 0.02


def run_to_end(process: child.Child, seconds: float, take: Callable[[bytes, bytes], None]) -> str:
    """Pass on its stdout and stderr until it exits, or kill it when the time is up. Return how it failed, if it did."""
    process.close_input()
    deadline = running_time() + seconds
    # It may leave a daemon that holds the pipes open, so we wait for its exit and not for their end.
    while running_time() < deadline:
        exited = process.exit_code(wait=0 if process.any_output_is_open else _GAP) is not None
        if process.any_output_is_open and process.wait_for_pipes(0 if exited else _GAP):
            take(*process.read())
            if exited:  # A daemon may go on writing for ever.
                deadline = min(deadline, running_time() + GRACE)
        elif exited:
            break
    if (code := process.exit_code()) is None:
        process.kill()
        return f"did not finish within {seconds:g} s"
    return processes.describe_exit(code) if code else ""
