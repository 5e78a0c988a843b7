"""The rules of Tron: all seats step at once, leave a wall behind, and the last to crash wins."""

import reprlib
from collections.abc import Collection, Mapping
from copy import copy
from random import Random
from types import MappingProxyType
from typing import ClassVar, Self

import msgspec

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
from arena.games.tron.drawing import COLOURS, draw_frame
from arena.games.tron.generator import generate_map
from arena.games.tron.keyboard import TronControls
from arena.games.tron.maps import FLOOR, WALL, Cell, read_map, without_blank_end
from arena.games.tron.options import TronOptions

_STEPS = {"N": (0, -1), "E": (1, 0), "S": (0, 1), "W": (-1, 0)}
MOVES: Mapping[str, Cell] = MappingProxyType(_STEPS)
"""Each action's step as (dx, dy). (0, 0) is top left."""

CRASH = "crash"
_CELL_NUMBERS = bytes.maketrans((FLOOR + WALL).encode(), bytes([0, 1]))
_FLOOR, _WALL = ord(FLOOR), ord(WALL)
_OPENING, _BETWEEN_ROWS, _HEAD = b'{"board":["', b'","', b"[%d,%d]"
_FIRST_CELL = len(_OPENING)


class Tron(Game[TronOptions]):
    summary = "Light cycles leave walls behind them; the last to crash wins (Google AI Challenge 2010)"
    rules_version = 1
    seat_counts = range(2, 5)
    time_limits = TimeLimits(turn_ms=1000, bank_ms=2000)
    options_type = TronOptions
    controls = TronControls
    spaces = "arena.games.tron.spaces:TronSpaces"
    colours = COLOURS
    presets: ClassVar[Mapping[str, Mapping[str, Json]]] = {"contest": {}}

    def __init__(self, *, seats: int, seed: int, options: TronOptions, map_text: str | None) -> None:
        super().__init__(seats=seats, seed=seed, options=options, map_text=map_text)
        self._map = generate_map(seats, options, seed) if map_text is None else read_map(map_text)
        self._width, self._height = len(self._map.rows[0]), len(self._map.rows)
        # The board is kept as it is sent, and a cell is its place in that text. No cell off the board is floor.
        self._text = bytearray(_OPENING + _BETWEEN_ROWS.join(map(str.encode, self._map.rows)))
        self._stride = stride = self._width + len(_BETWEEN_ROWS)
        self._offsets = {move: dy * stride + dx for move, (dx, dy) in _STEPS.items()}
        self._trails = [[_FIRST_CELL + y * stride + x] for x, y in self._map.starts]
        self._heads = [_HEAD % start for start in self._map.starts]
        self._living = list(range(seats))
        self._exits: list[list[int]] = []
        """The seats that are out, earliest first, in groups that left together."""
        self._view = b""
        """What all seats see, once it has been asked for."""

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
        return {"width": self._width, "height": self._height}

    def to_move(self) -> list[int]:
        if len(self._living) < 2 or self.turn == self.options.max_turns:
            return []
        return self._living.copy()

    def observe(self, seat: int) -> Json:
        return msgspec.json.decode(Tron.observe_json(self, seat))

    def observe_json(self, seat: int) -> bytes:
        if not self._view:
            self._view = b"".join((self._text, b'"],"heads":[', b",".join(self._heads), b"]}"))
        return self._view

    def _step(self, actions: Mapping[int, Json], dropped: Collection[int]) -> dict[int, str]:
        self._view = b""
        text, trails = self._text, self._trails
        forfeits: dict[int, str] = {}
        entering: dict[int, int] = {}
        crashed: list[int] = []
        # Every move is judged against the board as it stood before the turn.
        for seat in self._living:
            if seat in dropped:
                crashed.append(seat)
                continue
            try:
                target = trails[seat][-1] + self._offsets[actions[seat]]
            except (KeyError, TypeError):
                forfeits[seat] = f'{_brief(actions.get(seat))} is not a move. Answer "N", "E", "S" or "W".'
                crashed.append(seat)
                continue
            if target in entering:
                crashed += seat, entering[target]
            elif self._is_floor(target) or self._jar_spares(seat, target, actions, dropped):
                entering[target] = seat
            else:
                crashed.append(seat)

        for target, seat in entering.items():
            text[target] = _WALL
            if seat not in crashed:
                trails[seat].append(target)
                self._heads[seat] = _HEAD % self._xy(target)
        if crashed:
            self._drop(sorted(set(crashed)))
        return forfeits

    def _is_floor(self, cell: int) -> bool:
        return 0 <= cell < len(self._text) and self._text[cell] == _FLOOR

    def _xy(self, cell: int) -> Cell:
        cell -= _FIRST_CELL
        return cell % self._stride, cell // self._stride

    def _jar_spares(
        self, seat: int, target: int, actions: Mapping[int, Json], dropped: Collection[int]
    ) -> bool:
        """The contest's referee moved seat 0 first, and walled any cell but a start only once it was left."""
        if not self.options.jar_seat_bias or seat != 0 or self.turn == 1 or target != self._trails[1][-1]:
            return False
        return 1 not in dropped and isinstance(move := actions.get(1), str) and move in _STEPS

    def _drop(self, seats: list[int]) -> None:
        self._exits.append(seats)
        self._living = [seat for seat in self._living if seat not in seats]
        self._view = b""
        for seat in seats:
            self._heads[seat] = b"null"

    def result(self) -> Result:
        turns_survived = [len(trail) - 1 for trail in self._trails]
        return Result(ranks_by(self._exits_outlasted()), turns_survived, self._reason())

    def _reason(self) -> str:
        if self.to_move():
            return IN_PROGRESS
        return CRASH if len(self._living) < 2 else TURN_LIMIT

    def _exits_outlasted(self) -> list[int]:
        order = {seat: place for place, group in enumerate(self._exits) for seat in group}
        return [order.get(seat, len(self._exits)) for seat in range(self.seats)]

    def clone(self) -> Self:
        twin = copy(self)
        twin._text = self._text[:]
        twin._trails = [trail[:] for trail in self._trails]
        twin._living = self._living[:]
        twin._heads = self._heads[:]
        twin._exits = self._exits[:]
        return twin

    def sample_action(self, seat: int, rng: Random) -> Json:
        """A move onto floor if there is one, so that random games last."""
        head = self._trails[seat][-1]
        moves = [move for move, step in self._offsets.items() if self._is_floor(head + step)] or list(_STEPS)
        return moves[int(rng.random() * len(moves))]  # Only `random()` is the same on every Python.

    def frame(self) -> Json:
        trails = [[list(self._xy(cell)) for cell in trail] for trail in self._trails]
        alive = [seat in self._living for seat in range(self.seats)]
        walls = list(self._map.rows)
        for x, y in self._map.starts:
            walls[y] = walls[y][:x] + FLOOR + walls[y][x + 1 :]
        return {"walls": walls, "trails": trails, "alive": alive}

    def draw(self) -> str:
        return draw_frame(self.frame())

    def integer_state(self) -> Json:
        return [
            self.turn,
            [list(row) for row in self._text[_FIRST_CELL:].translate(_CELL_NUMBERS).split(_BETWEEN_ROWS)],
            [[*self._xy(trail[-1]), len(trail) - 1] for trail in self._trails],
            [group[:] for group in self._exits],
        ]

    def has_chance(self) -> bool:
        return False


def _brief(action: Json) -> str:
    text = reprlib.repr(action)
    return text if len(text) <= 40 else text[:37] + "..."
