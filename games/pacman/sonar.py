"""The noise in the sonar's readings."""

from itertools import product

from arena.games.dice import Dice

SONAR_NOISE = 6
"""A reading is wrong by at most this much, and all errors are equally likely."""

_ERROR_PAIRS = [list(pair) for pair in product(range(-SONAR_NOISE, SONAR_NOISE + 1), repeat=2)]
_PAIR_COUNT = len(_ERROR_PAIRS)
_DRAW_COUNT = _PAIR_COUNT**2


class SonarNoise:
    """The errors depend only on the dice, the move and the seat, so the clones of a game can share this."""

    def __init__(self, dice: Dice, first: tuple[int, list[int]] | None = None) -> None:
        """`first` gives one seat, and the errors that it is to have before the first move."""
        self._dice, self._first = dice, first
        self._draws: list[int] = []
        """64 random bits for each move. Each seat uses one half of them."""

    def errors(self, move: int, seat: int) -> list[int]:
        """Return a new list with the error in the seat's reading of each agent, after this many moves."""
        if not move and self._first and self._first[0] == seat:
            return self._first[1].copy()
        while move >= len(self._draws):
            self._draws += self._dice.batch()
        bits = self._draws[move]
        draw = (bits >> 32 if seat else bits & 0xFFFFFFFF) % _DRAW_COUNT
        return _ERROR_PAIRS[draw // _PAIR_COUNT] + _ERROR_PAIRS[draw % _PAIR_COUNT]
