"""Notices suspensions, and directs signals to the main thread."""

import signal


def notice_suspensions() -> None:
    """Windows tells no process of its suspension."""


def leave_to_main_thread() -> None:
    """Windows delivers each signal in a new thread, which wakes the main one."""


def interrupt_main_thread(number: int) -> None:
    signal.raise_signal(number)
