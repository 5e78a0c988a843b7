"""Pacman's spaces for reinforcement learning. Blue's board and moves are rotated, so home is always on the left.

The actions are up, down, right, left and stop, for the agent that is to move. The mask is exactly the legal moves.
"The four" are the agents in the order in which they move: the mover, an opponent, the mate, the other opponent.

    Planes  Hold
    0, 1    Walls, the home half
    2-5     Food to eat, food to guard, capsules to eat, capsules to guard
    6-9     The places of the four. An opponent's is empty under fog
    10, 11  For each hidden opponent, the cells that fit this turn's sonar reading
    12-23   Constant, four planes each: is a Pacman, fear left (of 40), load (of one half's dots)
    24, 25  Constant: the lead (0.5 is level), and the share of `max_turns` left (0 without it)

The state begins with Red's planes 0 to 5. Then come four planes each, for agents 0 to 3: place, is a Pacman, fear,
load, dots returned, and is to move. The lead and the share of `max_turns` left are last.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.games.interface import Game, Json
from arena.games.pacman.rules import SCARED_MOVES
from arena.games.pacman.sonar import SONAR_NOISE
from arena.games.spaces import ON, Encoded, Planes, Size, Spaces, level, time_left

_ROLES = ("mover", "next_opponent", "mate", "last_opponent")
"""The agents in the order in which they move."""
_BOARD_PLANES = ("walls", "home", "food_to_eat", "food_to_guard", "capsules_to_eat", "capsules_to_guard")
PLANES = (
    *_BOARD_PLANES,
    *_ROLES,
    *("next_opponent_sonar", "last_opponent_sonar"),
    *(f"{role}_{fact}" for fact in ("pacman", "scared", "carrying") for role in _ROLES),
    *("lead", "time_left"),
)
_AGENTS = tuple(f"agent_{index}" for index in range(len(_ROLES)))
STATE_PLANES = (
    *_BOARD_PLANES,
    *_AGENTS,
    *(
        f"{agent}_{fact}"
        for fact in ("pacman", "scared", "carrying", "returned", "moves")
        for agent in _AGENTS
    ),
    *("lead", "time_left"),
)
_ACTIONS = (("North", "South", "East", "West", "Stop"), ("South", "North", "West", "East", "Stop"))
"""The actions in each seat's order, so that an index means the same direction on either seat's board."""


class PacmanSpaces(Spaces):
    choices = (len(_ACTIONS[0]),)

    def __init__(self, seat: int, seats: int, setup: Json, room: Size | None) -> None:
        super().__init__(seat, seats, setup, room)
        self._rows: int = setup["height"]
        self._cols: int = setup["width"]
        # With an odd width, the middle column is Blue's.
        self._home_cols = (self._cols + seat) // 2
        self._dots = (len(setup["food"]) + 1) // 2 or 1
        self._blank = self._maze(PLANES)
        self.shape = self._blank.shape

    def _maze(self, names: Sequence[str]) -> Planes:
        planes = Planes(names, (self._rows, self._cols))
        planes.write("home", [bytes([ON]) * self._home_cols] * self._rows)
        for cell in self.setup["walls"]:
            planes.mark("walls", *self._place(cell))
        return planes

    def _place(self, cell: Sequence[int]) -> tuple[int, int]:
        x, y = cell
        return (y, self._cols - 1 - x) if self.seat else (self._rows - 1 - y, x)

    def encode(self) -> bytearray:
        seen, planes = self.observation, self._blank.copy()
        order = {role: (seen["agent"] + later) % len(_ROLES) for later, role in enumerate(_ROLES)}
        self._draw(planes, seen, order)
        here = self._place(seen["agents"][seen["agent"]]["position"])
        for role, index in order.items():
            if not seen["agents"][index]["position"]:
                planes.write(f"{role}_sonar", self._ring(*here, seen["sonar"][index]))
        planes.fill("time_left", level(seen["moves_left"], self.setup["max_turns"]))
        return planes.data

    def global_state(self, game: Game[Any]) -> Encoded:
        frame, planes = game.frame(), self._maze(STATE_PLANES)
        self._draw(planes, frame, {name: index for index, name in enumerate(_AGENTS)})
        for name, agent in zip(_AGENTS, frame["agents"], strict=True):
            planes.fill(f"{name}_returned", level(agent["returned"], self._dots))
        planes.fill(f"{_AGENTS[frame['agent']]}_moves")
        planes.fill("time_left", time_left(game))
        return planes.shape, planes.data

    def _draw(self, planes: Planes, position: Json, agents: dict[str, int]) -> None:
        """Draw what an observation and a frame have in common. `agents` gives each agent's planes their name."""
        for kind in ("food", "capsules"):
            to_eat, to_guard = f"{kind}_to_eat", f"{kind}_to_guard"
            for row, col in map(self._place, position[kind]):
                planes.mark(to_guard if col < self._home_cols else to_eat, row, col)
        for name, index in agents.items():
            agent = position["agents"][index]
            if agent["position"]:
                planes.mark(name, *self._place(agent["position"]))
            planes.fill(f"{name}_pacman", ON * agent["pacman"])
            planes.fill(f"{name}_scared", level(agent["scared"], SCARED_MOVES))
            planes.fill(f"{name}_carrying", level(agent["carrying"], self._dots))
        lead = -position["score"] if self.seat else position["score"]
        planes.fill("lead", level(self._dots + lead, 2 * self._dots))

    def _ring(self, row: int, col: int, reading: int) -> Iterator[bytes]:
        """Yield the rows of a plane that marks the cells from which this sonar reading could have come."""
        fits = bytes([ON * (abs(far - reading) <= SONAR_NOISE) for far in range(self._rows + self._cols)])
        for other in range(self._rows):
            along = fits[abs(other - row) :]
            yield along[col:0:-1] + along[: self._cols - col]

    def mask(self) -> bytes:
        return bytes([move in self.observation["legal"] for move in _ACTIONS[self.seat]])

    def action(self, choice: Sequence[int]) -> Json:
        return _ACTIONS[self.seat][choice[0]]
