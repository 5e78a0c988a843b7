"""Notices suspensions, and directs signals to the main thread."""

import signal
import threading

from arena.system.suspension import running_time


def notice_suspensions() -> None:
    """Make `running_time` leave out this process's suspensions. Never call this in a user's own process."""
    signal.signal(signal.SIGCONT, running_time.note_resumption)


def leave_to_main_thread() -> None:
    """Keep signals away from the calling thread, so that they wake the main thread from its waits."""
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())


def interrupt_main_thread(number: int) -> None:
    signal.pthread_kill(threading.main_thread().ident or 0, number)
