"""Progress and messages, on stderr."""

import sys
from typing import NoReturn

from tqdm import tqdm

from arena.report.text import printable

_LOG_INTERVAL = 30
"""Seconds between progress lines when stderr is a file."""


def say(message: str) -> None:
    tqdm.write(printable(message), file=sys.stderr)


def warn(message: str) -> None:
    say(f"Warning: {message}")


def progress_bar(total: int, done: int, *, show: bool) -> "tqdm[NoReturn]":
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(
        total=total,
        initial=done,
        unit="match",
        disable=not show,
        mininterval=0.2 if watched else _LOG_INTERVAL,
        maxinterval=_LOG_INTERVAL,
        miniters=1,
        smoothing=0,  # line-ups differ in length, so only the mean since the start predicts the end
        dynamic_ncols=True,
    )
