"""A field as rows of text, kept from turn to turn. This file is only for speed, and holds no rules."""

from arena.games.tetris.field import rewrite_rows, write_rows


class RowCache:
    """Most turns change only the few rows where a piece landed, so the rows below those are reused.

    It compares each field with the last one that it was given, so the clones of a game can share it.
    """

    def __init__(self) -> None:
        self._last: tuple[int, int, list[str]] = 0, 0, []

    def rows(self, blocks: int, mana: int) -> list[str]:
        """Return the same as `write_rows(blocks, mana)`."""
        old_blocks, old_mana, rows = self._last
        if mana == old_mana and blocks >= old_blocks:
            rows = rewrite_rows(rows, blocks, mana, blocks ^ old_blocks)
        else:
            rows = write_rows(blocks, mana)
        self._last = blocks, mana, rows
        return rows
