"""One seat's field and counters."""

from dataclasses import dataclass, fields
from operator import attrgetter

from arena.games.tetris.field import STRIDE, add_garbage, remove_rows


@dataclass(slots=True)
class Player:
    """All fields hold immutable values, so a shallow copy is independent."""

    queue: str
    """The current piece and those after it. There are always more than the preview shows."""
    batches: int = 1
    """How many batches of the sequence have entered the queue."""
    blocks: int = 0
    mana_blocks: int = 0
    hold: str | None = None
    mana: int = 0
    lines: int = 0
    attack: int = 0
    pending: int = 0
    combo: int = 0
    back_to_back: bool = False
    exit: int = 0
    """The order in which the seat went out, from 1, or 0 while it lives. Seats that left together share a number."""

    # Only `frames.py` reads these three. Each begins with the turn in which it happened, so none needs resetting.
    landed: tuple[int, str, int, str, int] | None = None
    """The last piece, its cells, its spin, and the cells of the rows that it filled."""
    cast: tuple[int, str, int] | None = None
    """The last spell that was paid for, and its target."""
    lifted: tuple[int, int] | None = None
    """The number of garbage rows that last entered the field."""

    def __copy__(self) -> "Player":
        """This is several times faster than the default copy, which matters to bots that search by cloning."""
        return Player(*_values(self))

    def remove(self, rows_mask: int) -> None:
        self.blocks = remove_rows(self.blocks, rows_mask)
        if self.mana_blocks:
            self.mana_blocks = remove_rows(self.mana_blocks, rows_mask)

    def take_garbage(self, rows: int, hole: int) -> None:
        self.blocks = add_garbage(self.blocks, rows, hole)
        self.mana_blocks <<= STRIDE * rows


_values = attrgetter(*(field.name for field in fields(Player)))


class IllegalPlacementError(Exception):
    """Raised for an action that forfeits, before any state has changed. Its message is the reason."""
