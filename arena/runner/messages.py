"""Progress and messages, on stderr."""

import sys
from typing import NoReturn

from tqdm import tqdm

from arena.report.text import printable

LOG_INTERVAL = 30
"""Seconds between progress lines when stderr is a file."""


def say(message: str) -> None:
    tqdm.write(printable(message), file=sys.stderr)


def warn(message: str) -> None:
    say(f"Warning: {message}")


def is_watched() -> bool:
    return sys.stderr.isatty() or "ipykernel" in sys.modules


def progress_bar(total: int, done: int, *, show: bool) -> "tqdm[NoReturn]":
    return tqdm(
        total=total,
        initial=done,
        unit="match",
        disable=not show,
        mininterval=0.2 if is_watched() else LOG_INTERVAL,
        maxinterval=LOG_INTERVAL,
        miniters=1,
        smoothing=0,  # line-ups differ in length, so only the mean since the start predicts the end
        dynamic_ncols=True,
    )
