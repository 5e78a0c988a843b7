"""How long the champion's units can stay where they are, and still dig their way inward ahead of the fire."""

from bisect import bisect_left

from arena.bots.bomberman.champion_field import Field

DIG_TICKS = 12  # It takes about this long to break one hit point of a block.
LOOKAHEAD_TICKS = 240  # A cell that lasts this long is as good as the last to burn.


class Retreat:
    """Works back in time from the cells that burn last. The time for walking is left to the caller's margin."""

    def __init__(self, field: Field) -> None:
        board, now = field.board, field.tick
        ground = field.flood(sum(unit.cell for unit in field.friends), field.open | field.breakable)
        ticks = range(now, now + LOOKAHEAD_TICKS)
        last = now + bisect_left(ticks, True, key=lambda tick: not ground & ~board.burnt_by(tick)) - 1
        self._stages: list[tuple[int, int]] = []
        """Ticks, latest first, each with the cells and blocks from which a unit that starts then is in time."""
        cells = ground & ~board.burnt_by(last)
        for tick in range(last, now - len(field.blocks) * DIG_TICKS, -DIG_TICKS):
            unburnt = ~board.burnt_by(tick)
            # A block joins as many stages after its neighbour as it has hit points.
            for blocks, (_, later) in zip(field.blocks, reversed(self._stages), strict=False):
                cells |= blocks & board.around(later) & unburnt
            cells = field.flood(cells, field.open & unburnt)
            self._stages.append((tick, cells))

    def lasting(self, tick: int) -> int:
        """Return the cells on which a unit can stay until this tick, or else those that last longest."""
        return next((cells for start, cells in reversed(self._stages) if start >= tick), self._stages[0][1])

    def stage(self, cells: int) -> tuple[int, int]:
        """Return the latest stage that has one of the cells, or else the earliest."""
        return next((stage for stage in self._stages if stage[1] & cells), self._stages[-1])
