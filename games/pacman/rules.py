"""The rules of Capture Pacman: two teams of two move in turn, and raid the dots in each other's half.

Seat 0 is Red, with agents 0 and 2, and seat 1 is Blue, with 1 and 3: an agent's team is its index % 2.
"""

import reprlib
from bisect import bisect_left
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from itertools import islice, product
from random import Random
from types import MappingProxyType
from typing import ClassVar, Self

import msgspec

from arena.games.dice import Dice
from arena.games.interface import IN_PROGRESS, TURN_LIMIT, Game, Json, Result, TimeLimits, ranks_by
from arena.games.map_text import without_trailing_space
from arena.games.pacman.drawing import draw_frame
from arena.games.pacman.generator import generate_layout
from arena.games.pacman.keyboard import COLOURS, PacmanControls
from arena.games.pacman.maps import STEPS, STOP, Cell, read_layout
from arena.games.pacman.options import CARRY, CLASSIC, PacmanOptions

MOVES: Mapping[str, Cell] = MappingProxyType(STEPS)
"""Each action's step as (dx, dy). (0, 0) is bottom left."""

SIGHT = 5
SONAR_NOISE = 6
SCARED_MOVES = 40
DOTS_SPARED = 2
FOOD = "food"
FORFEIT = "forfeit"

_COIN, _SONAR = 1, 2
_OPPONENTS = ((1, 3), (0, 2))
_SIGNS = (1, -1)
_NOISE_PAIRS = tuple(product(range(-SONAR_NOISE, SONAR_NOISE + 1), repeat=2))
_PAIR_COUNT = len(_NOISE_PAIRS)
_NOISE_COUNT = _PAIR_COUNT**2


class _Agent(msgspec.Struct):
    cell: int
    direction: str = STOP
    pacman: bool = False
    scared: int = 0
    carrying: int = 0
    returned: int = 0


class Pacman(Game[PacmanOptions]):
    summary = "Two teams of two raid each other's dots, under fog (UC Berkeley's CS188 contest)"
    rules_version = 1
    seat_counts = range(2, 3)
    time_limits = TimeLimits(turn_ms=1000, bank_ms=2000, start_ms=15_000)
    options_type = PacmanOptions
    controls = PacmanControls
    spaces = "arena.games.pacman.spaces:PacmanSpaces"
    colours = COLOURS
    pace = 30
    presets: ClassVar[Mapping[str, Mapping[str, Json]]] = {
        CARRY: {"max_turns": 1200},
        CLASSIC: {"max_turns": 3000, "legacy_bugs": True},
    }

    def __init__(self, *, seats: int, seed: int, options: PacmanOptions, map_text: str | None) -> None:
        super().__init__(seats=seats, seed=seed, options=options, map_text=map_text)
        self._layout = layout = generate_layout(options, seed) if map_text is None else read_layout(map_text)
        self._classic = options.preset == CLASSIC
        self._start_agent = Dice(seed, _COIN).below(2) if options.start_agent is None else options.start_agent
        self._sonar_dice = Dice(seed, _SONAR)
        self._noise = self._sonar_dice.bits()
        """One draw for each step, whoever looks. Each seat's four readings take half of its bits."""
        self._mover = self._start_agent
        self._agents = [_Agent(start) for start in layout.starts]
        self._score = 0
        self._reason = IN_PROGRESS
        # What bots see is kept ready, and replaced when it changes, so observations and clones can share it.
        self._food, self._food_view = layout.food, layout.pairs(layout.food)
        self._set_capsules(layout.capsules)
        self._places: list[Cell] = [(0, 0)] * 4
        self._views: list[Json] = [None] * 4
        self._unseen = self._views[:]
        """What shows of each agent through the fog."""
        for index in range(4):
            self._show(index)

    @classmethod
    def tidy_map(cls, map_text: str) -> str:
        return without_trailing_space(map_text)

    @classmethod
    def seats_on_map(cls, map_text: str) -> int:
        read_layout(map_text)
        return 2

    def setup(self, seat: int) -> Json:
        layout, options = self._layout, self.options
        return {
            "width": layout.width,
            "height": layout.height,
            "layout": list(layout.rows),
            "walls": layout.pairs(layout.walls),
            "food": layout.pairs(layout.food),
            "capsules": layout.pairs(layout.capsules),
            "starts": [list(divmod(start, layout.height)) for start in layout.starts],
            "team": [seat, seat + 2],
            "start_agent": self._start_agent,
            "preset": options.preset,
            "legacy_bugs": options.legacy_bugs,
            "fog": options.fog,
            "max_turns": options.max_turns,
        }

    def to_move(self) -> list[int]:
        return [self._mover % 2] if self._reason == IN_PROGRESS else []

    def playing(self) -> list[int]:
        return [0, 1] if self._reason == IN_PROGRESS else []

    def observe(self, seat: int) -> Json:
        observer = self._mover if self._mover % 2 == seat else (self._mover + 1) % 4
        options, views, places = self.options, self._views[:], self._places
        (x0, y0), (x1, y1), (x2, y2), (x3, y3) = places
        x, y = places[observer]
        sonar = [
            abs(x0 - x) + abs(y0 - y),
            abs(x1 - x) + abs(y1 - y),
            abs(x2 - x) + abs(y2 - y),
            abs(x3 - x) + abs(y3 - y),
        ]
        if options.fog:
            mate_x, mate_y = places[observer ^ 2]
            for opponent in _OPPONENTS[seat]:
                if sonar[opponent] > SIGHT:
                    x, y = places[opponent]
                    if abs(x - mate_x) + abs(y - mate_y) > SIGHT:
                        views[opponent] = self._unseen[opponent]
            draw = (self._noise >> 32 if seat else self._noise & 0xFFFFFFFF) % _NOISE_COUNT
            (a, b), (c, d) = _NOISE_PAIRS[draw // _PAIR_COUNT], _NOISE_PAIRS[draw % _PAIR_COUNT]
            sonar = [sonar[0] + a, sonar[1] + b, sonar[2] + c, sonar[3] + d]
        return {
            "agent": observer,
            "legal": [*self._layout.exits[self._agents[observer].cell]],
            "agents": views,
            "sonar": sonar,
            "food": self._food_view,
            "capsules": self._capsule_view,
            "score": self._score,
            "moves_left": None if options.max_turns is None else options.max_turns - self.turn,
        }

    def _step(self, actions: Mapping[int, Json], dropped: Collection[int]) -> dict[int, str]:
        index, agents, layout = self._mover, self._agents, self._layout
        team, mover = index % 2, agents[index]
        if team in dropped:
            self._drop([seat for seat in (0, 1) if seat in dropped])
            return {}
        action, exits = actions.get(team), layout.exits[mover.cell]
        if not isinstance(action, str) or action not in exits:
            self._drop([team])
            return {team: self._refusal(action)}

        was_pacman = mover.pacman
        mover.cell = cell = exits[action]
        mover.pacman = pacman = (cell >= layout.first_blue) != team
        if action != STOP:
            mover.direction = action

        eats = was_pacman if self._classic else pacman
        if mover.carrying and not pacman:
            self._bank(index)
            # Berkeley's engine asks for the last agent's role here, where it means the mover's.
            eats = self.options.legacy_bugs and agents[3].pacman
        if eats:
            if cell in self._food:
                self._eat_dot(cell, team)
            elif cell in self._capsules:
                self._eat_capsule(cell, team)

        if cell == agents[index ^ 1].cell or cell == agents[index ^ 3].cell:
            self._collide(index)
        if mover.scared:
            mover.scared -= 1
            self._show(index)
        elif pacman != was_pacman:
            self._show(index)
        else:  # Most moves change nothing that shows through the fog.
            self._views[index] = view = self._views[index].copy()
            self._places[index] = x, y = divmod(mover.cell, layout.height)
            view["position"], view["direction"] = [x, y], mover.direction
        self._mover = (index + 1) % 4
        self._noise = self._sonar_dice.bits()
        if self.turn == self.options.max_turns and self._reason == IN_PROGRESS:
            self._reason = TURN_LIMIT
        return {}

    def _refusal(self, action: Json) -> str:
        cell = self._agents[self._mover].cell
        problem = "leads into a wall" if isinstance(action, str) and action in STEPS else "is not a move"
        legal = ", ".join(f'"{move}"' for move in self._layout.exits[cell])
        where = divmod(cell, self._layout.height)
        return f"{reprlib.repr(action):.40} {problem}. Agent {self._mover} at {where} may answer {legal}."

    def _bank(self, index: int) -> None:
        team, mover = index % 2, self._agents[index]
        self._score += _SIGNS[team] * mover.carrying
        mover.returned += mover.carrying
        mover.carrying = 0
        self._show(index)
        goal = (len(self._layout.food) + 1) // 2 - DOTS_SPARED
        if sum(agent.returned for agent in self._agents[team::2]) >= goal:
            self._reason = FOOD

    def _eat_dot(self, cell: int, team: int) -> None:
        self._food, self._food_view = self._food - {cell}, self._food_view[:]
        del self._food_view[bisect_left(self._food_view, [*divmod(cell, self._layout.height)])]
        if self._classic:
            self._score += _SIGNS[team]
            if sum((dot >= self._layout.first_blue) != team for dot in self._food) == DOTS_SPARED:
                self._reason = FOOD
        else:
            carrier = team if self._agents[team].cell == cell else team + 2
            self._agents[carrier].carrying += 1
            self._show(carrier)

    def _eat_capsule(self, cell: int, team: int) -> None:
        # Berkeley's engine gives the capsules in Blue's first column to Red.
        first_blue = self._layout.first_blue + (self._layout.height if self.options.legacy_bugs else 0)
        if (cell >= first_blue) != team:
            self._set_capsules(self._capsules - {cell})
            for opponent in _OPPONENTS[team]:
                self._agents[opponent].scared = SCARED_MOVES
                self._show(opponent)

    def _collide(self, index: int) -> None:
        agents = self._agents
        as_pacman = agents[index].pacman  # Noted once, though the first collision may send the mover home.
        for opponent in _OPPONENTS[index % 2]:
            if agents[opponent].pacman != as_pacman and agents[opponent].cell == agents[index].cell:
                pacman, ghost = (index, opponent) if as_pacman else (opponent, index)
                if agents[ghost].scared:
                    self._respawn(ghost)
                else:
                    self._spill(agents[pacman])
                    self._respawn(pacman)

    def _respawn(self, index: int) -> None:
        agent = self._agents[index]
        agent.cell, agent.direction, agent.pacman, agent.scared = self._layout.starts[index], STOP, False, 0
        self._show(index)

    def _spill(self, pacman: _Agent) -> None:
        """Lay a load on the nearest free cells of that half. What finds no room is lost."""
        if not pacman.carrying:
            return
        layout = self._layout
        in_blue = pacman.cell >= layout.first_blue
        taken = self._food | self._capsules | {agent.cell for agent in self._agents}
        free = (
            cell
            for cell in _cells_around(pacman.cell, layout.width, layout.height)
            if cell in layout.exits and cell not in taken and (cell >= layout.first_blue) == in_blue
        )
        self._set_food(self._food.union(islice(free, pacman.carrying)))
        pacman.carrying = 0

    def _drop(self, seats: list[int]) -> None:
        """If both go, Red loses: the contest starts its agents first."""
        self._score = -_SIGNS[seats[0]]
        self._reason = FORFEIT

    def _set_food(self, cells: frozenset[int]) -> None:
        self._food, self._food_view = cells, self._layout.pairs(cells)

    def _set_capsules(self, cells: frozenset[int]) -> None:
        self._capsules, self._capsule_view = cells, self._layout.pairs(cells)

    def _show(self, index: int) -> None:
        agent = self._agents[index]
        self._places[index] = x, y = divmod(agent.cell, self._layout.height)
        self._unseen[index] = unseen = {
            "position": None,
            "direction": None,
            "pacman": agent.pacman,
            "scared": agent.scared,
            "carrying": agent.carrying,
            "returned": agent.returned,
        }
        self._views[index] = {**unseen, "position": [x, y], "direction": agent.direction}

    def result(self) -> Result:
        scores = [self._score, -self._score]
        return Result(ranks_by(scores), scores, self._reason)

    def clone(self) -> Self:
        twin = copy(self)
        twin._agents = [copy(agent) for agent in self._agents]
        twin._places, twin._views, twin._unseen = self._places[:], self._views[:], self._unseen[:]
        twin._sonar_dice = self._sonar_dice.copy()
        return twin

    def sample_action(self, seat: int, rng: Random) -> Json:
        legal = self.observe(seat)["legal"]
        return legal[int(rng.random() * len(legal))]  # Only `random()` is the same on every Python.

    def frame(self) -> Json:
        return {
            "turn": self.turn,
            "layout": list(self._layout.rows),
            "agent": self._mover,
            "agents": self._views[:],
            "food": self._food_view,
            "capsules": self._capsule_view,
            "score": self._score,
        }

    def sight(self, seat: int) -> Json:
        if not self.options.fog:
            return None
        seen = self.observe(seat)
        return {
            "range": SIGHT,
            "hidden": [agent["position"] is None for agent in seen["agents"]],
            # A bot is sent no readings while the other seat moves.
            "sonar": seen["sonar"] if seat in self.to_move() else None,
        }

    def describe(self, action: Json) -> str:
        return f"agent {self._mover}: {super().describe(action)}"

    def draw(self) -> str:
        return draw_frame(self.frame())

    def integer_state(self) -> Json:
        layout, directions = self._layout, list(STEPS)
        return [
            [self.turn, self._mover, self._score, layout.width, layout.height],
            [
                [agent.cell, directions.index(agent.direction), agent.scared, agent.carrying, agent.returned]
                for agent in self._agents
            ],
            *(sorted(cells) for cells in (layout.walls, self._food, self._capsules)),
        ]

    def has_chance(self) -> bool:
        """The coin is part of the starting position, so the sonar is the only chance."""
        return self.options.fog


def _cells_around(centre: int, width: int, height: int) -> Iterator[int]:
    """Every cell of the board, in the contest's order: breadth first over eight neighbours."""
    start = divmod(centre, height)
    queue, queued, remaining = deque([start]), {start}, width * height
    while remaining:
        x, y = queue.popleft()
        if 0 <= x < width and 0 <= y < height:
            remaining -= 1
            yield x * height + y
        for neighbour in product((x - 1, x, x + 1), (y - 1, y, y + 1)):
            if neighbour not in queued:
                queued.add(neighbour)
                queue.append(neighbour)
