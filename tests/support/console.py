"""Acts as the user at another process's console, on Windows.

A process has only one console, so each action runs this file in a process that joins the other's.
"""

import ctypes
import struct
import subprocess
import sys

OWN_CONSOLE = {"creationflags": 0x08000000} if sys.platform == "win32" else {}
"""These keywords of `Popen` give a process a hidden console."""
_KEYS = {"←": 0x25, "↑": 0x26, "→": 0x27, "↓": 0x28, "⇱": 0x24}
_SCREEN_CELLS = 1 << 20


def interrupt(pid):
    _act("interrupt", pid, "")


def press(pid, keys):
    """The arrows and ⇱ stand for the keys that they show."""
    _act("press", pid, keys)


def screen(pid):
    """All that the console's buffer holds, with single spaces."""
    return " ".join(_act("screen", pid, "").split())


def _act(action, pid, argument):
    command = [sys.executable, "-I", "-S", __file__, action, str(pid), argument]
    return subprocess.run(command, input=b"", capture_output=True).stdout.decode(errors="replace")


def _main(action, pid, argument):
    kernel32, count = ctypes.WinDLL("kernel32"), ctypes.c_ulong()
    kernel32.FreeConsole()
    assert kernel32.AttachConsole(int(pid))
    device = kernel32.CreateFileW("CONIN$" if action == "press" else "CONOUT$", 3 << 30, 3, None, 3, 0, None)
    if action == "interrupt":
        kernel32.GenerateConsoleCtrlEvent(0, 0)
    elif action == "press":
        for key in argument:
            event = struct.pack("HiHHHHI", 1, 1, 1, _KEYS.get(key, 0), 0, 0 if key in _KEYS else ord(key), 0)
            kernel32.WriteConsoleInputW(device, event, 1, ctypes.byref(count))
    else:
        text = ctypes.create_unicode_buffer(_SCREEN_CELLS)
        kernel32.ReadConsoleOutputCharacterW(device, text, _SCREEN_CELLS, 0, ctypes.byref(count))
        sys.stdout.buffer.write(text[: count.value].encode(errors="replace"))


if __name__ == "__main__":
    _main(*sys.argv[1:])
