"""An adapter for bots of the Google AI Challenge 2010, which read a board as text and write a digit.

A map with floor or a start on its edge gets an extra ring of `#`, which some bots need. With more seats, `2` is the
living rival that is the shortest walk away, or the closest if none can be reached.
"""

import re

from arena.bots.adapters.text_bot import TextBot
from arena.games.interface import Json
from arena.games.tron import Position
from arena.games.tron.maps import WALL

_MOVES = {b"1": "N", b"2": "E", b"3": "S", b"4": "W"}
_DIGIT = re.compile(b"[1-4]")


def is_walled_in(observation: Json) -> bool:
    """Return whether the outer ring is all wall. A head does not count, although the board draws it as wall."""
    board = observation["board"]
    ring = board[0] + board[-1] + "".join(row[0] + row[-1] for row in board)
    heads = filter(None, observation["heads"])
    return set(ring) == {WALL} and all(0 < x < len(board[0]) - 1 and 0 < y < len(board) - 1 for x, y in heads)


def board_text(observation: Json, seat: int, *, extra_ring: bool = False) -> str:
    """Return one turn's message, in which the seat's head is 1 and its nearest rival's is 2."""
    rows = list(observation["board"])
    for digit, (x, y) in (("1", observation["heads"][seat]), ("2", _nearest_rival(observation, seat))):
        rows[y] = rows[y][:x] + digit + rows[y][x + 1 :]
    if extra_ring:
        edge = WALL * (len(rows[0]) + 2)
        rows = [edge, *(WALL + row + WALL for row in rows), edge]
    return "\n".join([f"{len(rows[0])} {len(rows)}", *rows, ""])


def _nearest_rival(observation: Json, seat: int) -> tuple[int, int]:
    """Return the rival that is the shortest walk away, or if none can be reached, the nearest ignoring walls."""
    x, y = observation["heads"][seat]
    rivals = [(head[0], head[1]) for other, head in enumerate(observation["heads"]) if head and other != seat]
    if len(rivals) > 1:
        position = Position(observation, seat)
        if head := position.nearest_rival():
            return position.grid.xy(head)
    return min(rivals, key=lambda rival: abs(rival[0] - x) + abs(rival[1] - y))


class Tron2010(TextBot):
    protocol = "tron-2010"
    how_to_answer = (
        "A tron-2010 bot answers each board with 1, 2, 3 or 4 and a newline, and flushes stdout. "
        "Its start-up counts towards turn 1, so a slow starter needs a larger bank_ms."
    )

    def start(self) -> None:
        super().start()
        self._extra_ring: bool | None = None
        self._unread = b""

    def act(self, observation: Json) -> str:
        # This is decided once, because trails may fill the ring later and bots keep the first board's size.
        if self._extra_ring is None:
            self._extra_ring = not is_walled_in(observation)
        self.wrapped.send(board_text(observation, self.seat, extra_ring=self._extra_ring))
        move = self._read_move()
        self.finish_turn()
        return move

    def _read_move(self) -> str:
        """Read a move as the contest's referee did: it is the next byte from 1 to 4, anywhere in a line."""
        data = self._unread
        while not (digit := _DIGIT.search(data)):
            self._log_unless_blank(data)
            data = self.wait_for_output(lambda seconds: self.wrapped.read(seconds) or None)
        self._unread = data[digit.end() :]
        if (used := data[: digit.end()] + self._unread.partition(b"\n")[0]).strip() != digit[0]:
            self._log_unless_blank(used)
        return _MOVES[digit[0]]

    def _log_unless_blank(self, data: bytes) -> None:
        if text := data.strip():
            self.log_stray(text.decode(errors="replace"))


if __name__ == "__main__":
    Tron2010.serve()
