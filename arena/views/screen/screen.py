"""The whole terminal as a screen with keys. It is given back as it was, however the program leaves it."""

import errno
import os
import select
import signal
import sys
import termios
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import zip_longest
from types import FrameType
from typing import Any, Self

from rich.console import Console
from rich.text import Text

from arena.views.screen.keys import KeyReader

# The other screen, without a cursor or wrapping; and back.
_TAKE = "\x1b[?1049h\x1b[?25l\x1b[?7l"
_GIVE_BACK = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"
_LOCAL_MODES, _SPECIAL = 3, 6
_LONGEST_WAIT = 0.1
"""Seconds, after which a signal's effects are seen to."""
_NOTED_SIGNALS = (signal.SIGTSTP, signal.SIGCONT, signal.SIGWINCH)


def has_screen() -> bool:
    return os.isatty(1) and os.environ.get("TERM") != "dumb"


def has_keyboard() -> bool:
    return os.isatty(0)


class Screen:
    def __init__(self) -> None:
        self.has_keyboard = has_keyboard()
        self.stale = True
        """Whether it must be drawn anew, as after a change of size."""
        self._console = Console(force_terminal=True, highlight=False, soft_wrap=True)
        self._keys = KeyReader()
        self._shown: list[Text] = []
        self._signals: set[int] = set()
        self._modes: list[Any] | None = None
        self._taken = False

    def __enter__(self) -> Self:
        sys.stdout.flush()
        with ExitStack() as undo:
            for number in _NOTED_SIGNALS:
                undo.callback(signal.signal, number, signal.signal(number, self._note))
            undo.callback(
                signal.signal, signal.SIGQUIT, signal.signal(signal.SIGQUIT, signal.default_int_handler)
            )
            undo.callback(self._give_back)
            self._take()
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def _note(self, number: int, _frame: FrameType | None) -> None:
        self._signals.add(number)

    def _take(self) -> None:
        while self.has_keyboard:
            # In the background the first call stops us, so that we never save the shell's own modes.
            try:
                termios.tcdrain(0)
                self._modes = self._modes or termios.tcgetattr(0)
                modes = termios.tcgetattr(0)
                modes[_LOCAL_MODES] &= ~(termios.ECHO | termios.ICANON)
                modes[_SPECIAL][termios.VMIN], modes[_SPECIAL][termios.VTIME] = 1, 0
                termios.tcsetattr(0, termios.TCSANOW, modes)
                break
            except termios.error as error:
                if error.args[0] != errno.EINTR:
                    raise KeyboardInterrupt from None  # the terminal is gone
        self._taken = True
        self._write(_TAKE)

    def _give_back(self) -> None:
        # A second Ctrl-C must not cut this short.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            if self._taken:
                self._write(_GIVE_BACK)
            if self._modes:
                with suppress(termios.error):
                    termios.tcsetattr(0, termios.TCSAFLUSH, self._modes)  # keys for us are not for the shell
            self._taken, self._modes = False, None
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def size(self) -> tuple[int, int]:
        """Columns and lines."""
        with suppress(OSError):
            if all(size := os.get_terminal_size(1)):
                return size.columns, size.lines
        return 80, 24

    def show(self, lines: Sequence[Text]) -> None:
        """Write only the lines that have changed."""
        parts = ["\x1b[2J"] if self.stale else []
        shown = [] if self.stale else self._shown
        for number, (line, old) in enumerate(zip_longest(lines, shown, fillvalue=Text()), 1):
            if line != old:
                with self._console.capture() as drawn:
                    self._console.print(line, end="")
                parts.append(f"\x1b[{number};1H\x1b[2K{drawn.get()}")
        self._shown, self.stale = list(lines), False
        self._write("".join(parts))

    def wait(self, seconds: float = _LONGEST_WAIT, others: Sequence[int] = ()) -> list[str]:
        """The keys that are pressed within the time. It also ends when one of `others` can be read."""
        watched = [*others, 0] if self.has_keyboard else others
        ready = select.select(watched, [], [], min(max(0, seconds), _LONGEST_WAIT))[0]
        if self._signals:
            self._obey_signals()
        elif 0 in ready:
            with suppress(OSError):
                if data := os.read(0, 4096):
                    return self._keys.read(data)
            raise KeyboardInterrupt  # the terminal is gone
        return []

    def _obey_signals(self) -> None:
        if signal.SIGTSTP in self._signals:
            self._give_back()
            signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            signal.raise_signal(signal.SIGTSTP)
            signal.signal(signal.SIGTSTP, self._note)
        if self._signals != {signal.SIGWINCH}:
            self._take()
        self._signals.clear()
        self.stale = True

    def _write(self, text: str) -> None:
        data = text.encode(sys.stdout.encoding, errors="replace")
        with suppress(OSError):  # a closed terminal sends SIGHUP as well
            while data:
                data = data[os.write(1, data) :]
