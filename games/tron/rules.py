"""The rules of Tron: all seats move at once and leave a wall behind them, and the last to crash wins.

A cell is (x, y), and (0, 0) is the top left cell. `Tron._step` plays one turn.
"""

from collections.abc import Collection, Mapping
from copy import copy
from itertools import combinations
from random import Random
from types import MappingProxyType
from typing import ClassVar, Self, TypeGuard

from arena.games.actions import pick, quote
from arena.games.facts import share, size_facts
from arena.games.interface import (
    IN_PROGRESS,
    TURN_LIMIT,
    Game,
    GameError,
    Json,
    Options,
    Result,
    TimeLimits,
    ranks_by,
)
from arena.games.tron import rebuilding
from arena.games.tron.drawing import COLOURS, draw_frame
from arena.games.tron.generator import generate_map
from arena.games.tron.json_cache import JsonCache
from arena.games.tron.keyboard import TronControls
from arena.games.tron.maps import FLOOR, WALL, Cell, Map, read_map, without_blank_end
from arena.games.tron.options import TronOptions

_STEPS = {"N": (0, -1), "E": (1, 0), "S": (0, 1), "W": (-1, 0)}
MOVES: Mapping[str, Cell] = MappingProxyType(_STEPS)
"""The step (dx, dy) that each action makes."""

CRASH = "crash"
_WALL_IS_ONE = bytes.maketrans(f"{FLOOR}{WALL}".encode(), b"\0\1")


class Tron(Game[TronOptions]):
    summary = "Light cycles leave walls behind them; the last to crash wins (Google AI Challenge 2010)"
    rules_version = 1
    seat_counts = range(2, 5)
    time_limits = TimeLimits(turn_ms=1000, bank_ms=2000)
    options_type = TronOptions
    controls = TronControls
    spaces = "arena.games.tron.spaces:TronSpaces"
    colours = COLOURS
    endings: ClassVar[Mapping[str, str]] = {CRASH: "{losers} hit a wall, a trail or another cycle."}
    presets: ClassVar[Mapping[str, Mapping[str, Json]]] = {"contest": {}}

    def __init__(
        self, *, seats: int, seed: int, options: TronOptions, map_text: str | None, start: Map | None = None
    ) -> None:
        super().__init__(seats=seats, seed=seed, options=options, map_text=map_text)
        self._map = start or (generate_map(seats, options, seed) if map_text is None else read_map(map_text))
        self._width, self._height = len(self._map.rows[0]), len(self._map.rows)
        self._board = list(self._map.rows)
        """`board[y][x]` is `FLOOR` or `WALL`. Trails and heads count as wall."""
        self._trails = [[start] for start in self._map.starts]
        """The cells that each seat has been on, in order. The last one is its head."""
        self._living = list(range(seats))
        self._crashes: list[list[int]] = []
        """The seats that have crashed, earliest first. Seats that crashed together are in one list."""
        self._json_cache = JsonCache()

    @classmethod
    def _rebuild(
        cls, setup: Json, observation: Json, *, seat: int, seed: int, memory: object, played: int | None
    ) -> Self:
        start, options = rebuilding.read_board(setup, observation), rebuilding.read_options(setup)
        game = cls(seats=len(start.starts), seed=seed, options=options, map_text=None, start=start)
        game.turn = turn = played or 0
        # Only a trail's end and length affect play. The seats that are out are taken to have crashed just now.
        for trail, head in zip(game._trails, observation["heads"], strict=True):
            trail *= turn + 1 if head else max(turn, 1)
        if crashed := [owner for owner, head in enumerate(observation["heads"]) if not head]:
            game._drop(crashed)
        return game

    @classmethod
    def tidy_map(cls, map_text: str) -> str:
        return without_blank_end(map_text)

    @classmethod
    def seats_on_map(cls, map_text: str) -> int:
        return len(read_map(map_text).starts)

    @classmethod
    def resolve_options(cls, given: Mapping[str, Json], seats: int) -> Options:
        options = super().resolve_options(given, seats)
        if given.get("jar_seat_bias") and seats != 2:
            raise GameError(
                f"jar_seat_bias is for 2 seats, not {seats}. Leave it out.", option="jar_seat_bias"
            )
        return options

    def setup(self, seat: int) -> Json:
        unusual = {
            name: value for name in rebuilding.UNUSUAL_OPTIONS if (value := getattr(self.options, name))
        }
        return {"width": self._width, "height": self._height, **unusual}

    def to_move(self) -> list[int]:
        if len(self._living) < 2 or self.turn == self.options.max_turns:
            return []
        return self._living.copy()

    def observe(self, seat: int) -> Json:
        heads = [
            list(trail[-1]) if owner in self._living else None for owner, trail in enumerate(self._trails)
        ]
        return {"board": self._board.copy(), "heads": heads}

    def observe_json(self, seat: int) -> bytes:
        if type(self).observe is not Tron.observe:  # The cache knows nothing of a subclass's observation.
            return super().observe_json(seat)
        return self._json_cache.encode(self.turn, self._board, self._trails, self._living)

    def _step(self, actions: Mapping[int, Json], dropped: Collection[int]) -> dict[int, str]:
        forfeits: dict[int, str] = {}
        crashed: list[int] = []
        entered_by: dict[Cell, int] = {}
        # First, every move is judged against the board as it stood before the turn.
        for seat in self._living:
            move = actions.get(seat)
            if seat in dropped:
                crashed.append(seat)
            elif not _is_move(move):
                forfeits[seat] = f'{quote(move)} is not a move. Answer "N", "E", "S" or "W".'
                crashed.append(seat)
            elif (cell := self._target(seat, move)) in entered_by:
                crashed += seat, entered_by[cell]
            elif self._is_floor(cell) or self._jar_bias_allows(seat, cell, actions, dropped):
                entered_by[cell] = seat
            else:
                crashed.append(seat)

        # Then each cell that was entered becomes wall, even if two seats crashed into each other on it.
        for (x, y), seat in entered_by.items():
            row = self._board[y]
            self._board[y] = row[:x] + WALL + row[x + 1 :]
            if seat not in crashed:
                self._trails[seat].append((x, y))
        if crashed:
            self._drop(sorted(set(crashed)))
        return forfeits

    def _target(self, seat: int, move: str) -> Cell:
        x, y = self._trails[seat][-1]
        dx, dy = _STEPS[move]
        return x + dx, y + dy

    def _is_floor(self, cell: Cell) -> bool:
        x, y = cell
        return 0 <= x < self._width and 0 <= y < self._height and self._board[y][x] == FLOOR

    def _jar_bias_allows(
        self, seat: int, cell: Cell, actions: Mapping[int, Json], dropped: Collection[int]
    ) -> bool:
        """Whether the option `jar_seat_bias` lets this seat enter the cell that the other one is leaving.

        The contest's referee moved seat 0 first, and turned a cell into wall only after its seat had left it.
        The starts were wall from the beginning, so the first turn is fair.
        """
        if not self.options.jar_seat_bias or seat != 0 or self.turn == 1:
            return False
        return cell == self._trails[1][-1] and 1 not in dropped and _is_move(actions.get(1))

    def _drop(self, seats: list[int]) -> None:
        self._crashes.append(seats)
        self._living = [seat for seat in self._living if seat not in seats]

    def result(self) -> Result:
        # A later crash ranks higher, and the living seats rank highest.
        crash_order = {seat: place for place, seats in enumerate(self._crashes) for seat in seats}
        ranks = ranks_by([crash_order.get(seat, len(self._crashes)) for seat in range(self.seats)])
        turns_survived = [len(trail) - 1 for trail in self._trails]
        return Result(ranks, turns_survived, self._reason())

    def _reason(self) -> str:
        if self.to_move():
            return IN_PROGRESS
        return CRASH if len(self._living) < 2 else TURN_LIMIT

    def clone(self) -> Self:
        twin = copy(self)
        twin._board = self._board.copy()
        twin._trails = [trail.copy() for trail in self._trails]
        twin._living = self._living.copy()
        twin._crashes = self._crashes.copy()
        twin._json_cache = JsonCache()
        return twin

    def sample_action(self, seat: int, rng: Random) -> Json:
        """Return a move onto floor if there is one, so that random games last."""
        safe = [move for move in MOVES if self._is_floor(self._target(seat, move))]
        return pick(rng, safe or list(MOVES))

    def frame(self) -> Json:
        trails = [[list(cell) for cell in trail] for trail in self._trails]
        alive = [seat in self._living for seat in range(self.seats)]
        # A cell on which two seats met head-on is in no trail, so it is shown as wall.
        cells = [list(row) for row in self._board]
        for trail in self._trails:
            for x, y in trail:
                cells[y][x] = FLOOR
        return {"walls": ["".join(row) for row in cells], "trails": trails, "alive": alive}

    def draw(self) -> str:
        return draw_frame(self.frame())

    def integer_state(self) -> Json:
        return [
            self.turn,
            [list(row.encode().translate(_WALL_IS_ONE)) for row in self._board],
            [[*trail[-1], len(trail) - 1] for trail in self._trails],
            [seats.copy() for seats in self._crashes],
        ]

    def facts(self) -> dict[str, bool | int | float | str]:
        width, height, starts = self._width, self._height, self._map.starts
        # The border is left out, or small maps would seem to have more walls. Starts are stored as wall.
        inner = "".join(row[1:-1] for row in self._map.rows[1:-1])
        walls = inner.count(WALL) - sum(0 < x < width - 1 and 0 < y < height - 1 for x, y in starts)
        return {
            **size_facts(width, height, self.seats),
            "wall_share": share(walls, len(inner)),
            "start_distance": min(abs(a - x) + abs(b - y) for (a, b), (x, y) in combinations(starts, 2)),
        }

    def has_chance(self) -> bool:
        return False


def _is_move(action: Json) -> TypeGuard[str]:
    return isinstance(action, str) and action in _STEPS
