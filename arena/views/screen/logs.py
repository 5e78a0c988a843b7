"""This passes on the bots' stderr as it comes, with the bot's name before each line."""

import codecs
import re
import sys
from collections import Counter, deque
from collections.abc import Sequence

from arena.match.spec import Seat
from arena.views.escaping import printable

_HELD_LINES = 4
_HELD_WIDTH = 300


class LogRelay:
    def __init__(self, seats: Sequence[Seat], *, held: bool) -> None:
        self.held = held
        """While the terminal is in use as a screen, lines are held in `last_lines` and not printed."""
        self.last_lines = deque[str](maxlen=_HELD_LINES)
        self._seats = seats
        counts = Counter(seat.bot for seat in seats)
        self._labels = [
            printable(f"[{seat.bot}] " if counts[seat.bot] == 1 else f"[{seat.bot} {index}] ")
            for index, seat in enumerate(seats)
        ]
        self._decoders = [codecs.getincrementaldecoder("utf-8")("replace") for _ in seats]
        self._seat_in_mid_line: int | None = None

    def add(self, seat: int, data: bytes) -> None:
        text = self._seats[seat].as_authored(self._decoders[seat].decode(data))
        for piece in re.findall(r".*\n|.+", printable(text)):
            if self._seat_in_mid_line != seat:
                self.end_line()
                self._write(self._labels[seat], new_line=True)
            self._write(piece)
            self._seat_in_mid_line = None if piece.endswith("\n") else seat
        sys.stderr.flush()

    def end_line(self) -> None:
        if self._seat_in_mid_line is not None:
            self._write("\n")
            self._seat_in_mid_line = None

    def _write(self, text: str, *, new_line: bool = False) -> None:
        if self.held:
            self.last_lines.append((("" if new_line else self.last_lines.pop()) + text)[:_HELD_WIDTH])
        else:
            sys.stderr.write(text)
