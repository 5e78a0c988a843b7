"""Reads a position back from an observation, for `Tron.from_observation`.

Nothing is drawn from the seed. Without `turn`, turns count from 0. Seats that are out count as having crashed
together in the last turn, on the first wall cell.
"""

from arena.games.interface import Json
from arena.games.tron.maps import WALL, Cell, Map
from arena.games.tron.options import TronOptions

UNUSUAL_OPTIONS = ("max_turns", "jar_seat_bias")
"""The options that affect play. The setup has each of them only if it is set."""


def read_options(setup: Json) -> TronOptions:
    return TronOptions(preset="contest", **{name: setup[name] for name in UNUSUAL_OPTIONS if name in setup})


def read_board(setup: Json, observation: Json) -> Map:
    """The board as a map whose starts are the heads. A crashed seat's head is not told, so any wall stands for it."""
    rows = tuple(observation["board"])
    if (len(rows[0]), len(rows)) != (setup["width"], setup["height"]):
        raise ValueError("the board does not have the setup's size")
    heads = [(head[0], head[1]) if head else _first_wall(rows) for head in observation["heads"]]
    return Map(rows, tuple(heads))


def _first_wall(rows: tuple[str, ...]) -> Cell:
    y, x = divmod("".join(rows).index(WALL), len(rows[0]))
    return x, y
