"""Exit codes, and the error messages with which commands end."""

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
"""This tells `git bisect run` that this commit cannot be tested."""
EXIT_INTERRUPTED = 130


def show_error(error: Exception) -> None:
    from arena.views.escaping import printable

    message = error.format_message() if isinstance(error, click.ClickException) else error
    try:
        click.echo(printable(f"Error: {message}"), err=True)
    except OSError:  # Stderr may go to the disk that is full, and the exit code must still be right.
        give_up_output()


def explain(error: OSError) -> ArenaError:
    """Word a failure of the machine that no code closer to it has explained."""
    place = f"{error.filename}: " if error.filename else ""
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    fix = "Free some disk space" if full else "Fix this"
    return ArenaError(f"{place}{error.strerror or error}. {fix}, and run again.")


def settle_stderr() -> None:
    """Drop the messages that stderr cannot take.

    A closed stderr is replaced by the null device, so that no other file gets its number and with it our messages.
    """
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
        os.dup2(sys.stderr.fileno(), 2)
        os.set_inheritable(2, True)
    try:
        sys.stderr.flush()
    except OSError:
        give_up_output((2,))


def give_up_output(descriptors: tuple[int, ...] = (1, 2)) -> None:
    """Discard unwritten output. Otherwise Python would try it again at exit, fail, and change the exit code."""
    with suppress(OSError), open(os.devnull, "w") as nowhere:
        for descriptor in descriptors:
            os.dup2(nowhere.fileno(), descriptor)
