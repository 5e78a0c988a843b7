"""Tron's observation, kept as JSON text. This file is only for speed, and holds no rules.

Encoding a large board anew in every turn would be much of a turn's cost, though only a few cells change.
"""

from collections.abc import Sequence

import msgspec

from arena.games.tron.maps import WALL, Cell

_START = b'{"board":["'
_BETWEEN_ROWS = b'","'
_WALL_BYTE = ord(WALL)
_encode = msgspec.json.Encoder().encode


class JsonCache:
    """Gives the bytes that a JSON encoder would give for `Tron.observe`."""

    def __init__(self) -> None:
        self._turn, self._living_count = -1, 0
        self._board_json = bytearray()
        self._row_starts: list[int] = []
        self._heads: list[Cell | None] = []
        self._json = b""

    def encode(
        self, turn: int, board: Sequence[str], trails: Sequence[Sequence[Cell]], living: Sequence[int]
    ) -> bytes:
        # After a single turn without a crash, only the heads are new walls. Otherwise the board is read again.
        if len(living) != self._living_count or turn != self._turn + 1:
            if turn == self._turn and len(living) == self._living_count:
                return self._json
            self._board_json = bytearray(_START + _BETWEEN_ROWS.join(map(str.encode, board)))
            self._row_starts = list(
                range(len(_START), len(self._board_json), len(board[0]) + len(_BETWEEN_ROWS))
            )
            self._heads, self._living_count = [None] * len(trails), len(living)
        for seat in living:
            x, y = self._heads[seat] = trails[seat][-1]
            self._board_json[self._row_starts[y] + x] = _WALL_BYTE
        self._turn = turn
        self._json = b"".join((self._board_json, b'"],"heads":', _encode(self._heads), b"}"))
        return self._json
