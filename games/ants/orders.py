"""Turns a seat's action into moves. A bad order is counted and skipped."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.games.actions import quote
from arena.games.ants.board import Board
from arena.games.ants.torus import MOVES
from arena.games.interface import MAX_MAP_SIDE, Json

_COORDINATES = {str(number): number for number in range(MAX_MAP_SIDE)}
_STEPS = dict(MOVES)  # A dict is faster to look up than the read-only `MOVES`.
_PADDED = re.compile(r"\+?([0-9]+)|-(0+)")
_OFF_BOARD = -1
_SEQUENCES = (list, tuple)
_ARROWS = {"n": "↑", "e": "→", "s": "↓", "w": "←"}

_MALFORMED = 'is not an order. Write [row, col, "n"], with n, e, s or w'
_NOT_A_LIST = "is not a list of orders"
_REPEATED = "is for an ant that has an order already"
_NO_ANT = "names a square without an ant of this seat"


class Orders(NamedTuple):
    moves: dict[int, int]
    """Maps the square of each ant that moves to the square that it enters."""
    ignored: int = 0
    """The number of orders into water or food."""
    invalid: int = 0
    complaint: str = ""
    """Says what was wrong with the first invalid order."""


def read_orders(action: Json, seat: int, board: Board) -> Orders:
    if action is None:
        return Orders({})
    if not isinstance(action, _SEQUENCES):
        return Orders({}, 0, 1, _complaint(action, _NOT_A_LIST))

    torus, water, food, owner_at = board.map.torus, board.map.water, board.food, board.ants.get
    rows, cols = torus.rows, torus.cols
    moves: dict[int, int] = {}
    ignored = 0
    faults = []
    for order, row, col, step in _parse(action):
        if step is None:
            faults.append((order, _MALFORMED))
        # The row needs no check, because a row off the board gives a square that no ant is on.
        elif not 0 <= col < cols or owner_at(square := row * cols + col) != seat:
            faults.append((order, _NO_ANT))
        elif square in moves:
            faults.append((order, _REPEATED))
        elif (target := (row + step[0]) % rows * cols + (col + step[1]) % cols) in water or target in food:
            ignored += 1
        else:
            moves[square] = target
    return Orders(moves, ignored, len(faults), _complaint(*faults[0]) if faults else "")


def _parse(orders: Sequence[Json]) -> Iterator[tuple[Json, int, int, tuple[int, int] | None]]:
    """Yield each order with its row, column and step. A malformed order has no step, and comments are skipped."""
    for order in orders:
        try:  # Nearly every order has the usual spelling, which is quick to read.
            if type(order) is str:
                verb, row_word, col_word, direction = order.split(" ")
                row, col, usual = _COORDINATES[row_word], _COORDINATES[col_word], verb == "o"
            else:
                row, col, direction = order
                usual = type(row) is type(col) is int and isinstance(order, _SEQUENCES)
            step = _STEPS[direction]
        except (KeyError, TypeError, ValueError):
            usual = False
        if usual:
            yield order, row, col, step
        elif not (isinstance(order, str) and _is_comment(order.split())):
            row, col, direction = _parse_unusual(order)
            yield order, row, col, _STEPS.get(direction)


def describe_orders(action: Json) -> str:
    """Say how many orders point each way, without checking whether they are valid."""
    if action is not None and not isinstance(action, _SEQUENCES):
        return _complaint(action, _NOT_A_LIST)
    arrows: Counter[str] = Counter()
    for order in action or ():
        if isinstance(order, str) and _is_comment(order := order.split()):
            continue
        way = order[-1] if isinstance(order, _SEQUENCES) and order else None
        arrows[_ARROWS.get(way.lower(), "?") if isinstance(way, str) else "?"] += 1
    if not (total := arrows.total()):
        return "no orders"
    ways = " ".join(f"{arrow}{arrows[arrow]}" for arrow in (*_ARROWS.values(), "?") if arrows[arrow])
    return f"{total} order{'s' * (total > 1)}: {ways}"


def _is_comment(words: list[str]) -> bool:
    return not words or words[0][0] == "#"


def _parse_unusual(order: Json) -> tuple[int, int, str]:
    """Read (row, column, direction) in any case and spacing. The direction is empty if this is not an order."""
    if isinstance(order, str):
        words = order.lower().split()
        if len(words) == 4 and words[0] == "o":
            return _coordinate(words[1]), _coordinate(words[2]), words[3]
    elif isinstance(order, _SEQUENCES) and len(order) == 3:
        row, col, direction = order
        if type(row) is type(col) is int and isinstance(direction, str):
            return row, col, direction.lower()
    return _OFF_BOARD, _OFF_BOARD, ""


def _coordinate(word: str) -> int:
    """Read a number that may have a sign and leading zeros. `int` would accept more, and fail on huge numbers."""
    if not (number := _PADDED.fullmatch(word)):
        return _OFF_BOARD
    return _COORDINATES.get((number[1] or number[2]).lstrip("0") or "0", _OFF_BOARD)


def _complaint(order: Json, fault: str) -> str:
    return f"{quote(order)} {fault}."
