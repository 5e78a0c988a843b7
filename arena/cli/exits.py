"""How commands end."""

import errno
import os
import sys
from contextlib import suppress

import click

from arena.errors import ArenaError

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
EXIT_INCONCLUSIVE = 3
EXIT_SKIP = 125
"""Tells `git bisect run` that this commit cannot be tested."""
EXIT_INTERRUPTED = 130


def show_error(error: Exception) -> None:
    from arena.views.escaping import printable

    message = error.format_message() if isinstance(error, click.ClickException) else error
    try:
        click.echo(printable(f"Error: {message}"), err=True)
    except OSError:  # the log may lie on the disk that is full; the exit code must still tell
        give_up_output()


def explain(error: OSError) -> ArenaError:
    """For a failure of the machine that nothing nearer to it has put into words."""
    place = f"{error.filename}: " if error.filename else ""
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    mend = "Free some disk space" if full else "Mend this"
    return ArenaError(f"{place}{error.strerror or error}. {mend}, and run again.")


def settle_stderr() -> None:
    """Messages that cannot be written are dropped. If it is closed, no other file may take its number."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
        os.dup2(sys.stderr.fileno(), 2)
        os.set_inheritable(2, True)
    try:
        sys.stderr.flush()
    except OSError:
        give_up_output((2,))


def give_up_output(descriptors: tuple[int, ...] = (1, 2)) -> None:
    """Or Python would try to write it once more as it exits, complain, and change the exit code."""
    with suppress(OSError), open(os.devnull, "w") as nowhere:
        for descriptor in descriptors:
            os.dup2(nowhere.fileno(), descriptor)
