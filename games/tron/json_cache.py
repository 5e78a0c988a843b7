"""Tron's observation, kept as JSON text. This file is only for speed, and holds no rules.

Encoding a large board anew in every turn would be much of a turn's cost, though only a few cells change.
"""

from collections.abc import Sequence

from arena.games.tron.maps import WALL, Cell

_START = b'{"board":["'
_BETWEEN_ROWS = b'","'
_WALL_BYTE = ord(WALL)


class JsonCache:
    """Gives the bytes that a JSON encoder would give for `Tron.observe`."""

    def __init__(self) -> None:
        self._turn, self._living_count = -1, 0
        self._board_json = bytearray()
        self._json = b""

    def encode(
        self, turn: int, board: Sequence[str], trails: Sequence[Sequence[Cell]], living: Sequence[int]
    ) -> bytes:
        nobody_crashed = len(living) == self._living_count
        if nobody_crashed and turn == self._turn:
            return self._json
        # After a single turn without a crash, only the heads are new walls. Otherwise the board is read again.
        if not nobody_crashed or turn != self._turn + 1:
            self._board_json = bytearray(_START + _BETWEEN_ROWS.join(map(str.encode, board)))
        row_length = len(board[0]) + len(_BETWEEN_ROWS)
        heads = [b"null"] * len(trails)
        for seat in living:
            x, y = head = trails[seat][-1]
            self._board_json[len(_START) + y * row_length + x] = _WALL_BYTE
            heads[seat] = b"[%d,%d]" % head
        self._turn, self._living_count = turn, len(living)
        self._json = b"".join((self._board_json, b'"],"heads":[', b",".join(heads), b"]}"))
        return self._json
