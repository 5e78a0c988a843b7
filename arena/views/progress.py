"""Progress and messages, on stderr."""

import sys
from contextlib import suppress
from typing import NoReturn, TextIO, cast

from tqdm import tqdm

from arena.views.escaping import printable

LOG_INTERVAL = 30
"""Seconds between progress lines when stderr is a file."""


class _Log:
    """Stderr, but a run must not stop, nor lose its tables, because `tee` has died or its disk is full."""

    def write(self, text: str) -> None:
        with suppress(OSError, AttributeError):
            sys.stderr.write(text)

    def flush(self) -> None:
        with suppress(OSError, AttributeError):
            sys.stderr.flush()

    def __getattr__(self, name: str) -> object:
        return getattr(sys.stderr, name)


LOG = cast(TextIO, _Log())


def say(message: str) -> None:
    tqdm.write(printable(message), file=LOG)


def warn(message: str) -> None:
    say(f"Warning: {message}")


def is_watched() -> bool:
    return bool(sys.stderr and sys.stderr.isatty()) or "ipykernel" in sys.modules


def progress_bar(total: int, done: int, *, show: bool) -> "tqdm[NoReturn]":
    return tqdm(
        total=total,
        initial=done,
        file=LOG,
        unit="match",
        disable=not show,
        mininterval=0.2 if is_watched() else LOG_INTERVAL,
        maxinterval=LOG_INTERVAL,
        miniters=1,
        smoothing=0,  # line-ups differ in length, so only the mean since the start predicts the end
        dynamic_ncols=True,
    )
