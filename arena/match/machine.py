"""Tells a machine that has run out of something from a bot that is broken."""

import errno
import os
import re
import shutil
import threading
from contextlib import ExitStack, suppress

from arena.errors import ArenaError
from arena.system import files

ERRORS = {errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.ENOSPC, errno.EIO}
"""If starting a program fails with one of these, the machine is to blame."""

_HEADROOM = 32
"""A sound machine has room for this many more threads and open files. A Java program needs about as many."""
_FULL_DISK_BYTES = 16 << 20
_COMPLAINT = re.compile(
    r"temporarily unavailable|EAGAIN|(cannot|can't) fork|(start new|create native|failed to spawn) thread"
    r"|pthread_create|uv_thread_create|too many open files|E[MN]FILE",
    re.IGNORECASE,
)


class ShortageError(ArenaError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"this machine cannot run another process: {cause}. "
            "Use fewer --workers, or raise its limits (ulimit -u, ulimit -n)."
        )


def rule_out_shortage(log: str, folder: str) -> None:
    """Raise `ArenaError` if a failed program's log complains of a shortage that is real.

    Call this once the program's tree has ended, so that what the program itself used up is free again.
    """
    if "no space left" in log.lower():
        for place in (folder, files.temp_folder()):
            with suppress(OSError):
                if shutil.disk_usage(place).free < _FULL_DISK_BYTES:
                    raise ArenaError(f"the disk that holds {place} is full. Free some space, and run again.")
    if _COMPLAINT.search(log):
        _rule_out_process_limits()


def _rule_out_process_limits() -> None:
    done = threading.Event()
    with ExitStack() as held:
        try:
            for _ in range(_HEADROOM):
                held.callback(os.close, os.open(os.devnull, os.O_RDONLY))
                thread = threading.Thread(target=done.wait)  # Threads and processes share one limit.
                thread.start()
                held.callback(thread.join)
        except OSError as error:
            raise ShortageError(error.strerror) from None
        except RuntimeError:
            raise ShortageError("it has no process to spare") from None
        finally:
            done.set()
