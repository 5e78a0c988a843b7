"""Takes over the terminal, and gives it back as it was, however the program ends or is suspended."""

import errno
import os
import select
import signal
import sys
import termios
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any, Self

from arena.system.posix.keeper import KeptProcess

_LOCAL_MODES, _CONTROL_CHARACTERS = 3, 6
_LONGEST_WAIT = 0.1
"""A signal does not end a wait, so it is acted on within this many seconds."""
_NOTED_SIGNALS = (signal.SIGTSTP, signal.SIGCONT, signal.SIGWINCH)


def has_screen() -> bool:
    """Say whether stdout is a terminal that understands escape sequences."""
    return os.isatty(1) and os.environ.get("TERM") != "dumb"


def has_keyboard() -> bool:
    return os.isatty(0)


class Terminal:
    """Inside `with`, keys arrive at once and are not echoed.

    It writes `opening` whenever it takes the terminal, and `closing` whenever it gives it back.
    """

    def __init__(self, opening: str, closing: str) -> None:
        self.needs_redraw = True
        """This is set after a change of size or a suspension. The caller resets it."""
        self._opening, self._closing = opening, closing
        self.has_keyboard = has_keyboard()
        self._signals: set[int] = set()
        self._saved_modes: list[Any] | None = None
        self._taken = False

    def __enter__(self) -> Self:
        sys.stdout.flush()
        with ExitStack() as undo:
            for number in _NOTED_SIGNALS:
                undo.callback(signal.signal, number, signal.signal(number, self._note_signal))
            undo.callback(
                signal.signal, signal.SIGQUIT, signal.signal(signal.SIGQUIT, signal.default_int_handler)
            )
            undo.callback(self._give_back)
            self._take()
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def size(self) -> tuple[int, int]:
        """Return the columns and the lines."""
        with suppress(OSError):
            if all(size := os.get_terminal_size(1)):
                return size.columns, size.lines
        return 80, 24

    def write(self, text: str) -> None:
        data = text.encode(sys.stdout.encoding, errors="replace")
        with suppress(OSError):  # A closed terminal also sends SIGHUP, which ends the command.
            while data:
                data = data[os.write(1, data) :]

    def read(self, seconds: float, workers: Sequence[KeptProcess] = ()) -> bytes:
        """Return what is typed within the time, as UTF-8 with escape sequences for the special keys.

        This may return early, and does so when a worker has output. If the terminal is gone, it raises
        `KeyboardInterrupt`.
        """
        watched: list[KeptProcess | int] = [*workers, 0] if self.has_keyboard else [*workers]
        ready = select.select(watched, [], [], min(max(0, seconds), _LONGEST_WAIT))[0]
        if self._signals:
            self._act_on_signals()
        elif 0 in ready:
            with suppress(OSError):
                if data := os.read(0, 4096):
                    return data
            raise KeyboardInterrupt
        return b""

    def _take(self) -> None:
        while self.has_keyboard:
            try:
                # This stops us while we are in the background, where the modes are the shell's.
                termios.tcdrain(0)
                self._saved_modes = self._saved_modes or termios.tcgetattr(0)
                modes = termios.tcgetattr(0)
                modes[_LOCAL_MODES] &= ~(termios.ECHO | termios.ICANON)
                modes[_CONTROL_CHARACTERS][termios.VMIN], modes[_CONTROL_CHARACTERS][termios.VTIME] = 1, 0
                termios.tcsetattr(0, termios.TCSANOW, modes)
                break
            except termios.error as error:
                if error.args[0] != errno.EINTR:
                    raise KeyboardInterrupt from None  # The terminal is gone.
        self._taken = True
        self.write(self._opening)

    def _give_back(self) -> None:
        # A second Ctrl-C must not cut this short.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            if self._taken:
                self.write(self._closing)
            if self._saved_modes:
                with suppress(termios.error):
                    # TCSAFLUSH drops the keys that were meant for us, so that the shell does not get them.
                    termios.tcsetattr(0, termios.TCSAFLUSH, self._saved_modes)
            self._taken, self._saved_modes = False, None
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _note_signal(self, number: int, *_: object) -> None:
        self._signals.add(number)

    def _act_on_signals(self) -> None:
        if signal.SIGTSTP in self._signals:
            self._give_back()
            signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            signal.raise_signal(signal.SIGTSTP)
            signal.signal(signal.SIGTSTP, self._note_signal)
        if self._signals != {signal.SIGWINCH}:
            self._take()
        self._signals.clear()
        self.needs_redraw = True
