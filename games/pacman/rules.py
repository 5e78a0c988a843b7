"""The rules of Capture Pacman: two teams of two move in turn, and raid the dots in each other's half.

Seat 0 is Red, with agents 0 and 2, and seat 1 is Blue, with 1 and 3: an agent's team is its index % 2.
A cell is a number, as `Layout` explains. `Pacman._step` plays one move.
"""

from collections import deque
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from itertools import islice, product
from random import Random
from types import MappingProxyType
from typing import Any, ClassVar, Self

from arena.games.actions import pick, quote
from arena.games.dice import Dice
from arena.games.facts import share, size_facts
from arena.games.interface import IN_PROGRESS, TURN_LIMIT, Game, Json, Result, TimeLimits, ranks_by
from arena.games.map_text import without_trailing_space
from arena.games.pacman.agent import Agent
from arena.games.pacman.drawing import draw_frame
from arena.games.pacman.generator import generate_layout
from arena.games.pacman.keyboard import COLOURS, PacmanControls
from arena.games.pacman.maps import STEPS, STOP, WALL, Cell, Layout, read_layout
from arena.games.pacman.options import CARRY, CLASSIC, PacmanOptions
from arena.games.pacman.sonar import SonarNoise
from arena.games.pacman.view_cache import ViewCache

MOVES: Mapping[str, Cell] = MappingProxyType(STEPS)
"""The step (dx, dy) that each action makes. (0, 0) is the bottom left cell."""

SIGHT = 5
"""An opponent is seen within this Manhattan distance of either agent of a team."""
SCARED_MOVES = 40
DOTS_SPARED = 2
"""A team wins at once when it has taken all but this many of the other team's dots."""
FOOD = "food"
FORFEIT = "forfeit"

_COIN_DICE, _SONAR_DICE = 1, 2
_SCORE_SIGNS = (1, -1)
"""Red's points raise the one score, and Blue's lower it."""
_OPPONENTS = ((1, 3), (0, 2))
"""The agents that each seat plays against."""


class Pacman(Game[PacmanOptions]):
    summary = "Two teams of two raid each other's dots, under fog (UC Berkeley's CS188 contest)"
    rules_version = 1
    seat_counts = range(2, 3)
    time_limits = TimeLimits(turn_ms=1000, bank_ms=2000, start_ms=15_000)
    options_type = PacmanOptions
    controls = PacmanControls
    spaces = "arena.games.pacman.spaces:PacmanSpaces"
    colours = COLOURS
    endings: ClassVar[Mapping[str, str]] = {
        FOOD: "One team captured nearly all of the other's dots.",
        FORFEIT: "",
    }
    pace = 30
    presets: ClassVar[Mapping[str, Mapping[str, Json]]] = {
        CARRY: {"max_turns": 1200},
        CLASSIC: {"max_turns": 3000, "legacy_bugs": True},
    }

    def __init__(self, *, seats: int, seed: int, options: PacmanOptions, map_text: str | None) -> None:
        super().__init__(seats=seats, seed=seed, options=options, map_text=map_text)
        self._layout = layout = generate_layout(options, seed) if map_text is None else read_layout(map_text)
        self._classic = options.preset == CLASSIC
        self._start_agent = (
            Dice(seed, _COIN_DICE).below(2) if options.start_agent is None else options.start_agent
        )
        self._mover = self._start_agent
        """The agent that moves next."""
        self._moves_played = 0
        """This picks the sonar's noise. A forfeit counts as a turn, but not as a move."""
        self._agents = [Agent(start) for start in layout.starts]
        self._food, self._capsules = layout.food, layout.capsules
        self._score = 0
        """Red's points minus Blue's."""
        self._reason = IN_PROGRESS
        self._noise = SonarNoise(Dice(seed, _SONAR_DICE))
        self._views = ViewCache(layout)

    @classmethod
    def _rebuild(
        cls, setup: Json, observation: Json, *, seat: int, seed: int, memory: Any, played: int | None
    ) -> Self:
        from arena.games.pacman import rebuilding  # That module imports this one.

        return rebuilding.rebuild(cls, setup, observation, seat, seed, memory, played)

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
        """An opponent is hidden unless it is near one of the seat's agents. The sonar hears it anywhere."""
        views, options, mover = self._views, self.options, self._mover
        views.refresh(self._agents, mover, self._food, self._capsules)
        observer = mover if mover % 2 == seat else (mover + 1) % 4
        mate = (observer + 2) % 4
        agents, positions = views.visible.copy(), views.positions
        (own_x, own_y), (mate_x, mate_y) = positions[observer], positions[mate]
        sonar = self._noise.errors(self._moves_played, seat) if options.fog else [0, 0, 0, 0]
        sonar[mate] += abs(mate_x - own_x) + abs(mate_y - own_y)
        for opponent in _OPPONENTS[seat]:
            x, y = positions[opponent]
            distance = abs(x - own_x) + abs(y - own_y)
            sonar[opponent] += distance
            if options.fog and distance > SIGHT and abs(x - mate_x) + abs(y - mate_y) > SIGHT:
                agents[opponent] = views.hidden[opponent]
        return {
            "agent": observer,
            "legal": [*self._layout.legal[self._agents[observer].cell]],
            "agents": agents,
            "sonar": sonar,
            "food": views.food,
            "capsules": views.capsules,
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
            return {team: self._explain_illegal(action)}

        # 1. The agent steps. It is a Pacman if it ends in the other team's half.
        was_pacman = mover.pacman
        mover.cell = cell = exits[action]
        mover.pacman = (cell >= layout.first_blue) != team
        if action != STOP:
            mover.direction = action

        # 2. At home, it scores the dots that it carries.
        eats = was_pacman if self._classic else mover.pacman
        if mover.carrying and not mover.pacman:
            self._score_load(mover, team)
            # Berkeley's engine has a bug here: it checks the last agent's role instead of the mover's.
            eats = self.options.legacy_bugs and agents[3].pacman

        # 3. It eats what lies on its cell.
        if eats:
            if cell in self._food:
                self._eat_dot(cell, team)
            elif cell in self._capsules:
                self._eat_capsule(cell, team)

        # 4. It collides with the opponents on its cell.
        first, second = _OPPONENTS[team]
        if cell == agents[first].cell or cell == agents[second].cell:
            self._collide(index)

        # 5. Its scared timer runs down.
        if mover.scared:
            mover.scared -= 1

        self._mover = (index + 1) % 4
        self._moves_played += 1
        if self.turn == self.options.max_turns and self._reason == IN_PROGRESS:
            self._reason = TURN_LIMIT
        return {}

    def _explain_illegal(self, action: Json) -> str:
        index = self._mover
        cell = self._agents[index].cell
        problem = "leads into a wall" if isinstance(action, str) and action in STEPS else "is not a move"
        legal = ", ".join(f'"{move}"' for move in self._layout.legal[cell])
        where = divmod(cell, self._layout.height)
        return f"{quote(action)} {problem}. Agent {index} at {where} may answer {legal}."

    def _score_load(self, mover: Agent, team: int) -> None:
        self._score += _SCORE_SIGNS[team] * mover.carrying
        mover.returned += mover.carrying
        mover.carrying = 0
        if sum(agent.returned for agent in self._agents[team::2]) >= dots_to_win(self._layout):
            self._reason = FOOD

    def _eat_dot(self, cell: int, team: int) -> None:
        self._food -= {cell}
        if self._classic:
            self._score += _SCORE_SIGNS[team]
            if sum((dot >= self._layout.first_blue) != team for dot in self._food) == DOTS_SPARED:
                self._reason = FOOD
        else:
            # The dot goes to the team's first agent on the cell, even if the other one made the move.
            carrier = team if self._agents[team].cell == cell else team + 2
            self._agents[carrier].carrying += 1

    def _eat_capsule(self, cell: int, team: int) -> None:
        # Berkeley's engine has a bug that gives the capsules in Blue's first column to Red.
        first_blue = self._layout.first_blue + (self._layout.height if self.options.legacy_bugs else 0)
        if (cell >= first_blue) != team:
            self._capsules -= {cell}
            for opponent in _OPPONENTS[team]:
                self._agents[opponent].scared = SCARED_MOVES

    def _collide(self, index: int) -> None:
        agents = self._agents
        # The mover keeps this role for both collisions, even if the first one sends it home.
        as_pacman = agents[index].pacman
        for opponent in _OPPONENTS[index % 2]:
            if agents[opponent].pacman != as_pacman and agents[opponent].cell == agents[index].cell:
                pacman, ghost = (index, opponent) if as_pacman else (opponent, index)
                if agents[ghost].scared:
                    self._respawn(ghost)
                else:
                    self._spill_load(agents[pacman])
                    self._respawn(pacman)

    def _respawn(self, index: int) -> None:
        agent = self._agents[index]
        agent.cell, agent.direction, agent.pacman, agent.scared = self._layout.starts[index], STOP, False, 0

    def _spill_load(self, pacman: Agent) -> None:
        """Put a dying Pacman's dots on the nearest free cells of that half. Dots that find no room are lost."""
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
        self._food = self._food.union(islice(free, pacman.carrying))
        pacman.carrying = 0

    def _drop(self, seats: list[int]) -> None:
        """If both seats are dropped, Red loses, because the contest starts Red's agents first."""
        self._score = -_SCORE_SIGNS[seats[0]]
        self._reason = FORFEIT

    def result(self) -> Result:
        scores = [self._score, -self._score]
        return Result(ranks_by(scores), scores, self._reason)

    def clone(self) -> Self:
        twin = copy(self)
        twin._agents = [copy(agent) for agent in self._agents]
        twin._views = self._views.clone()
        return twin

    def sample_action(self, seat: int, rng: Random) -> Json:
        return pick(rng, self.observe(seat)["legal"])

    def frame(self) -> Json:
        views = self._views
        views.refresh(self._agents, self._mover, self._food, self._capsules)
        return {
            "turn": self.turn,
            "layout": list(self._layout.rows),
            "agent": self._mover,
            "agents": views.visible.copy(),
            "food": views.food,
            "capsules": views.capsules,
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

    def facts(self) -> dict[str, bool | int | float | str]:
        layout = self._layout
        inner = "".join(row[1:-1] for row in layout.rows[1:-1])
        return {
            **size_facts(layout.width, layout.height, self.seats),
            "wall_share": share(inner.count(WALL), len(inner)),
            "dots": len(layout.food),
            "capsules": len(layout.capsules),
            "first_seat": self._start_agent,
        }

    def has_chance(self) -> bool:
        """Who moves first is part of the starting position, so only the sonar's noise is left to chance."""
        return self.options.fog


def dots_to_win(layout: Layout) -> int:
    """The number of dots that a team must bring home to win at once, in `carry`."""
    return (len(layout.food) + 1) // 2 - DOTS_SPARED


def _cells_around(centre: int, width: int, height: int) -> Iterator[int]:
    """Yield all cells outwards from `centre` in the contest's order, which is breadth first over eight neighbours."""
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
