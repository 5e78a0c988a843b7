"""Draws the cell of an opponent that is out of sight.

A set of cells is a bitboard, in which a cell's number is its bit. Testing cell after cell would cost many moves.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from arena.games.interface import Json
from arena.games.pacman.maps import Cell, Layout
from arena.games.pacman.rules import SIGHT
from arena.games.pacman.sonar import SONAR_NOISE

_MOST_MOVES = 300
"""After this many of its moves, an agent is taken to have had time to reach any cell. This bounds the tables."""


class Regions:
    """The sets of cells that depend only on the maze."""

    def __init__(self, layout: Layout) -> None:
        width, height = layout.width, layout.height
        self._size, self._height = width * height, height
        red, floor = (1 << layout.first_blue) - 1, self.bits(layout.exits)
        self._halves = floor & red, floor & ~red
        self._border = (1 << 2 * height) - 1 << layout.first_blue - height
        self._walks = []
        """For each agent, the cells that it can reach in no move, in one, and so on."""
        for start in layout.starts:
            walks = _spread(start, floor, height)
            self._walks.append([*islice(walks, _MOST_MOVES), *deque(walks, maxlen=1)])
        # Item `n` of these has the cells that are under `n` steps from a left corner, if there were no walls.
        # The padding gives all cells for an index that is too high, and none for a negative one.
        inside = self.bits(x * height + y for x in range(1, width - 1) for y in range(1, height - 1))
        padding = width + height + 2 * SONAR_NOISE
        self._from_bottom, self._from_top = (
            [0, *_spread(corner, inside, height), *[inside] * padding, *[0] * padding]
            for corner in (height + 1, 2 * height - 2)
        )

    def bits(self, cells: Iterable[int]) -> int:
        digits = bytearray(b"0" * self._size)
        for cell in cells:
            digits[~cell] = ord("1")
        return int(digits, 2)

    def without_pacmen(self, edible: Iterable[int]) -> int:
        """A Pacman has eaten what lay on its cell, except on the border, where the rules have defects."""
        return self.bits(edible) & ~self._border

    def possible(self, index: int, observation: Json, moves: int | None, without_pacmen: int) -> int:
        """The cells that fit this opponent's role and sonar, and that it can reach in `moves`, if those are known."""
        agents, observer, walks = observation["agents"], observation["agent"], self._walks[index]
        (x, y), (mate_x, mate_y) = agents[observer]["position"], agents[observer ^ 2]["position"]
        reading, pacman = observation["sonar"][index], agents[index]["pacman"]
        cells = walks[-1] if moves is None or moves >= len(walks) else walks[moves]
        cells &= self._halves[index % 2 ^ pacman] & self._within(x, y, reading + SONAR_NOISE)
        too_near = reading - SONAR_NOISE - 1 if reading - SONAR_NOISE > SIGHT else SIGHT
        ruled_out = self._within(x, y, too_near) | self._within(mate_x, mate_y, SIGHT)
        return cells ^ cells & (ruled_out | without_pacmen if pacman else ruled_out)

    def _within(self, x: int, y: int, distance: int) -> int:
        """The cells up to this Manhattan distance away. They are where two diagonal bands cross."""
        bottom, top, up, down = self._from_bottom, self._from_top, x + y - 2, x + self._height - 3 - y
        band = bottom[up + distance + 1] ^ bottom[up - distance]
        return band & (top[down + distance + 1] ^ top[down - distance])


def nth_cell(cells: int, skipped: int) -> int:
    """The highest of these cells, once this many have been skipped. It is the count of the digits after its 1."""
    return len(bin(cells).replace("1", "0", skipped).partition("1")[2])


def weighted_choice(belief: Mapping[Cell, float], fraction: float) -> Cell:
    for cell, chance in belief.items():
        if (fraction := fraction - chance) < 0:
            return cell
    return next(iter(belief))  # Rounding can leave the sum of the chances just under 1.


def _spread(start: int, floor: int, height: int) -> Iterator[int]:
    """Yield the floor cells that are up to 0 steps from `start`, then up to 1, and so on while there are more."""
    cells, more = 0, 1 << start
    while more != cells:
        yield (cells := more)
        more = (cells | cells << 1 | cells >> 1 | cells << height | cells >> height) & floor
