"""The state of one of the four agents."""

import msgspec

from arena.games.pacman.maps import STOP


class Agent(msgspec.Struct):
    cell: int
    direction: str = STOP
    pacman: bool = False
    """An agent is a Pacman in the other team's half, and a ghost in its own."""
    scared: int = 0
    """The number of its own moves for which the agent stays scared."""
    carrying: int = 0
    returned: int = 0
    """The number of dots that the agent has brought home."""
