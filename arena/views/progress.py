"""Progress and messages, on stderr."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, TextIO, cast

from tqdm import tqdm

from arena.analysis.commands import match_command
from arena.formats.base import Format
from arena.runner.listener import Counts, EngineFailure, Listener
from arena.system import commands
from arena.views.escaping import printable

LOG_INTERVAL = 30
"""Seconds between progress lines when stderr is a file."""
_SHOWN_ENGINE_FAILURES = 10


class _Log:
    """Writes to stderr and ignores failures. A run must not stop because `tee` has died or its disk is full."""

    def write(self, text: str) -> None:
        if text.startswith("\r") and not is_watched():  # A log cannot redraw a bar, so each gets a line.
            text = f"{line}\n" if (line := text.strip()) else ""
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


class TerminalListener(Listener):
    def __init__(self, *, progress: bool = True, rerun: str = "") -> None:
        """`rerun` says how to repeat the whole run, for a match that no `arena play` can repeat."""
        self._progress, self._rerun = progress, rerun
        self._bar: tqdm[NoReturn] | None = None
        self.bar_options: dict[str, Any] = {}
        self._engine_failures = 0
        self._warned: set[tuple[str, str]] = set()

    def note(self, message: str) -> None:
        say(message)

    def warn(self, message: str) -> None:
        warn(message)

    def warn_about(self, bot: str, warnings: Mapping[str, str]) -> None:
        for kind, text in warnings.items():
            if (bot, kind) not in self._warned:
                self._warned.add((bot, kind))
                self.warn(f"{bot} {text}")

    def building(self, bot: str, command: Sequence[str]) -> None:
        say(f"Building {bot}: {commands.join(command)}")

    @contextmanager
    def working(self, total: int, done: int, unit: str, formats: Sequence[Format] = ()) -> Iterator[None]:
        with tqdm(
            total=total,
            initial=done,
            file=LOG,
            unit=unit,
            # Only a run's bar is worth keeping, on a terminal or in a log.
            disable=not self._progress or not (formats or is_watched()),
            leave=bool(formats),
            mininterval=0.2 if is_watched() else LOG_INTERVAL,
            maxinterval=LOG_INTERVAL,
            miniters=1,
            smoothing=0,  # Line-ups differ in length, so only the mean since the start predicts the end.
            dynamic_ncols=True,
            **self.bar_options,
        ) as self._bar:
            yield

    def expect(self, total: int) -> None:
        if self._bar is not None:
            self._bar.total = total

    def advance(self, units: int = 1) -> None:
        if self._bar is not None:
            self._bar.update(units)

    def engine_failed(self, failure: EngineFailure) -> None:
        self._engine_failures += 1
        if self._engine_failures > _SHOWN_ENGINE_FAILURES:
            return
        traceback = failure.traceback.strip()
        game, lines = failure.event.settings.game, traceback.split("\n")
        who, summary = ("referee", lines[0]) if failure.event.referee else (f"{game} engine", lines[-1])
        say(
            f"The {who} failed in match {failure.match_id}, which is not scored:\n"
            + (traceback if self._engine_failures == 1 else summary)
            + f"\nTo repeat it: {match_command(failure.event, failure.pairing) or self._rerun}"
        )


def describe_counts(counts: Counts, *, refereed: bool = False) -> str:
    line = f"Played {counts.played} matches and reused {counts.reused}."
    if counts.failed:
        line += f" The {'referee' if refereed else 'engine'} failed in {counts.failed}."
    if left := counts.total - counts.reused - counts.played - counts.failed:
        line += f" Run again to play the other {left}."
    return line
