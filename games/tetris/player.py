"""One seat's field and counters."""

from dataclasses import dataclass, fields
from operator import attrgetter

from arena.games.tetris.field import STRIDE, add_garbage, remove_rows


@dataclass(slots=True)
class Player:
    """No value is changed in place, so a shallow copy is independent."""

    queue: str
    """The current piece and those after it, always beyond the preview."""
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
    """0 while the seat lives. A later exit has a greater number, and seats that left together share one."""

    # Only viewers read these three. Each starts with its turn, so that no step has to reset it.
    landed: tuple[int, str, int, str, int] | None = None
    """The last piece, its cells, its spin, and the cells of the rows that it filled."""
    cast: tuple[int, str, int] | None = None
    """The last spell that was paid for, and its target."""
    lifted: tuple[int, int] | None = None
    """The last garbage rows that came in."""

    def __copy__(self) -> "Player":
        """Several times as fast as the general way, and searches clone a lot."""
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
    """An action that forfeits. It is raised before anything has changed, and its message is the reason."""
