"""Turns the bytes that a terminal sends into the names of keys."""

import re

_KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|.", re.DOTALL)
_UNFINISHED = re.compile(r"\x1b(\[[0-?]*|O)?\Z")
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_NAMES = {
    " ": "space",
    "\n": "enter",
    "\r": "enter",
    "\t": "tab",
    "\x04": "q",
    "\x1b[5~": "page up",
    "\x1b[6~": "page down",
    **dict.fromkeys(("\x1b[H", "\x1bOH", "\x1b[1~", "\x1b[7~"), "home"),
    **dict.fromkeys(("\x1b[F", "\x1bOF", "\x1b[4~", "\x1b[8~"), "end"),
    **{f"\x1b{mode}{code}": arrow for code, arrow in _ARROWS.items() for mode in "[O"},
    **{f"\x1b[1;2{code}": f"shift {arrow}" for code, arrow in _ARROWS.items()},
}


class KeyReader:
    def __init__(self) -> None:
        self._unfinished = ""

    def read(self, data: bytes) -> list[str]:
        """Return the keys that are complete. Over a slow link, the bytes of an arrow key can come in pieces."""
        text = self._unfinished + data.decode(errors="ignore")
        cut = unfinished.start() if (unfinished := _UNFINISHED.search(text)) else len(text)
        self._unfinished = text[cut:]
        keys = _KEY.findall(text[:cut])
        return [_NAMES.get(key, key.lower()) for key in keys if key in _NAMES or key.isprintable()]
