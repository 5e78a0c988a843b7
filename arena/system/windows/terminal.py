"""Takes over the console, and gives it back as it was."""

import ctypes
import msvcrt
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from ctypes.wintypes import BOOL, DWORD, WCHAR, WORD
from typing import Self

from arena.system.signal_deferral import deferring_signals
from arena.system.windows.keeper import KeptProcess, wait_for_output
from arena.system.windows.kernel32 import call

_LONGEST_WAIT = 0.1
"""A change of size is noticed within this many seconds."""
_ESCAPE_SEQUENCES = 0x1 | 0x4
"""These modes of the output are ENABLE_PROCESSED_OUTPUT and ENABLE_VIRTUAL_TERMINAL_PROCESSING."""
_KEY_EVENT, _SHIFT_PRESSED = 1, 0x10
_ARROWS = {0x26: "A", 0x28: "B", 0x27: "C", 0x25: "D"}
_OTHER_KEYS = {0x21: "\x1b[5~", 0x22: "\x1b[6~", 0x23: "\x1b[F", 0x24: "\x1b[H"}
"""These two map the codes of keys to what a POSIX terminal sends for them."""


class _InputRecord(ctypes.Structure):
    """The fields after the first are those of a key event."""

    _fields_ = (
        ("kind", WORD),
        ("down", BOOL),
        ("repeats", WORD),
        ("key", WORD),
        ("scan_code", WORD),
        ("character", WCHAR),
        ("modifiers", DWORD),
    )


def has_screen() -> bool:
    """Say whether stdout is a console. `os.isatty` would also say so of NUL."""
    return _mode(1) is not None


def has_keyboard() -> bool:
    return _mode(0) is not None


def _mode(descriptor: int) -> int | None:
    mode = DWORD()
    with suppress(OSError):
        call("GetConsoleMode", msvcrt.get_osfhandle(descriptor), ctypes.byref(mode))
        return mode.value
    return None


class Terminal:
    """The POSIX side describes this class."""

    def __init__(self, opening: str, closing: str) -> None:
        self.needs_redraw = True
        self._opening, self._closing = opening, closing
        self.has_keyboard = has_keyboard()
        self._size = self.size()

    def __enter__(self) -> Self:
        sys.stdout.flush()
        screen, mode = msvcrt.get_osfhandle(1), _mode(1) or 0
        with ExitStack() as undo:
            undo.callback(call, "SetConsoleMode", screen, mode)
            call("SetConsoleMode", screen, mode | _ESCAPE_SEQUENCES)
            if self.has_keyboard:  # The shell must not get the keys that were meant for us.
                undo.callback(call, "FlushConsoleInputBuffer", msvcrt.get_osfhandle(0))
            undo.callback(self.write, self._closing)
            self.write(self._opening)
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with deferring_signals():  # A second Ctrl-C must not cut this short.
            self._undo.close()

    def size(self) -> tuple[int, int]:
        with suppress(OSError):
            size = os.get_terminal_size(1)
            return size.columns, size.lines
        return 80, 24

    def write(self, text: str) -> None:
        """Python writes to a console in Unicode, whatever its code page."""
        with suppress(OSError):
            sys.stdout.write(text)
            sys.stdout.flush()

    def read(self, seconds: float, workers: Sequence[KeptProcess] = ()) -> bytes:
        keyboards = [msvcrt.get_osfhandle(0)] if self.has_keyboard else []
        wait_for_output(workers, min(max(0, seconds), _LONGEST_WAIT), *keyboards)
        if (size := self.size()) != self._size:
            self._size, self.needs_redraw = size, True
        try:
            return "".join(map(_typed, keyboards)).encode(errors="ignore")
        except OSError:
            raise KeyboardInterrupt from None  # The console is gone.


def _typed(keyboard: int) -> str:
    """Take the waiting events. Keys that are read as events are not echoed, and need no Enter."""
    count = DWORD()
    call("GetNumberOfConsoleInputEvents", keyboard, ctypes.byref(count))
    records = (_InputRecord * count.value)()
    if records:
        call("ReadConsoleInputW", keyboard, records, len(records), ctypes.byref(count))
    return "".join(_text_of(each) * each.repeats for each in records if each.kind == _KEY_EVENT and each.down)


def _text_of(event: _InputRecord) -> str:
    if event.key in _ARROWS:
        return ("\x1b[1;2" if event.modifiers & _SHIFT_PRESSED else "\x1b[") + _ARROWS[event.key]
    return _OTHER_KEYS.get(event.key, event.character.strip("\0"))
