"""The ways in which tables from elsewhere write a result. A parser gives None for what it cannot read.

A winner column holds names throughout, or sides. A side is a player's column, a word of its name or that word's
initial: `model_a`, `home`, `H`. Otherwise `a`, `1`, `first`, `left`, `white` and `home` mean the first of `--players`,
and their opposites the second. A draw is `tie`, `draw` or `tie (bothbad)`, and among sides also `D` or `X`.

A score is `1`, `0.5`, `0`, `½`, `1/2`, `1-0`, `1/2-1/2`, `½-½`, `0-1`, `1:0`, `0,5` (quoted, between commas), or `win`,
`draw`, `loss` or their initials. A column `score_b` must agree with `score_a`.
"""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from arena.analysis.player_names import simplified
from arena.csv_table import label

_NUMBER = re.compile(r"\+?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?")
_BETWEEN_POINTS = re.compile("(?<![eE])[-\u2010-\u2014\u2212:]")
_KEPT_AS_TEXT = re.compile('\'(.*)|="(.*)"')
"""People write '1-0 or ="1-0" to stop a spreadsheet from making a date of it."""
_DRAWS = dict.fromkeys(["draw", "drawn", "tie", "tied", "tiebothbad", "bothbad", "½", "1/2", "0.5"], 0.5)
_OUTCOMES = {"win": 1, "won": 1, "w": 1, "loss": 0, "lost": 0, "l": 0, "d": 0.5, **_DRAWS}
_USUAL_SIDES = [
    ("a", "b"),
    ("1", "2"),
    ("first", "second"),
    ("left", "right"),
    ("white", "black"),
    ("home", "away"),
]


@lru_cache(maxsize=64)
def parse_score(text: str) -> float | None:
    """Return the first player's points in one game, from a score such as 1, 1-0 or win."""
    points = [_decimal(part) for part in _split(text)]
    return (
        points[0]
        if points in ([1], [0.5], [0], [1, 0], [0.5, 0.5], [0, 1])
        else _OUTCOMES.get(text.casefold())
    )


@lru_cache(maxsize=4096)
def parse_numbers(cells: tuple[str, ...], count: int, *, thousands: str) -> tuple[float, ...] | None:
    """Read `count` point totals or places, of which one cell may hold two, as in 2-1.

    A number such as 1,234 is not read if its mark is among `thousands`, as it may be either side of 2.
    """
    parts = cells if len(cells) == count else _split(cells[0])
    numbers = []
    for part in parts:
        digits = part.lstrip("-\u2212")
        number = _decimal(re.sub("(?<=[0-9])(st|nd|rd|th)$", "", digits))
        if number is None or re.fullmatch(rf"\+?[1-9][0-9]{{0,2}}[{thousands}][0-9]{{3}}", digits):
            return None
        numbers.append(number if digits == part else -number)
    return tuple(numbers) if len(numbers) == count and all(map(math.isfinite, numbers)) else None


def _split(text: str) -> list[str]:
    if kept := _KEPT_AS_TEXT.fullmatch(text):
        text = kept[1] or kept[2] or ""
    return [part.strip() for part in _BETWEEN_POINTS.split(text, maxsplit=2)]


def _decimal(text: str) -> float | None:
    text = "0.5" if text == "1/2" else text.replace("½", ".5")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def score_by_name(first: str, second: str, winner: str) -> float | None:
    """Return the first player's points, from a cell that holds the winner's name."""
    name = simplified(winner)
    return 1 if name == simplified(first) else 0 if name == simplified(second) else _DRAWS.get(_word(winner))


class Sides:
    """The words for the first and the second player. Those of their headings come before the usual ones.

    So `A` is the first player under `model_a,model_b`, and the second under `HomeTeam,AwayTeam`.
    """

    def __init__(self, headings: Sequence[str]) -> None:
        first, second = map(_heading_words, headings)
        self._scores = _DRAWS | {"d": 0.5, "x": 0.5}
        self._scores |= dict.fromkeys(first - second, 1) | dict.fromkeys(second - first, 0)
        for one, other in _USUAL_SIDES:
            if one not in self._scores and other not in self._scores:
                self._scores |= {one: 1, other: 0}

    def score(self, winner: str) -> float | None:
        """Return the first player's points, from a cell that holds the winner's side."""
        return self._scores.get(_word(winner))

    def are_used_in(self, games: Iterable[Sequence[str]]) -> bool | None:
        """Say whether rows of two players and a winner give sides, not names. None means that they may be either."""
        lead, differ = 0, False
        for first, second, winner in games:
            by_side, by_name = self.score(winner), score_by_name(first, second, winner)
            lead += (by_side in (0, 1)) - (by_name in (0, 1))
            differ |= None not in (by_side, by_name) and by_side != by_name
        return None if differ and not lead else lead > 0


def _heading_words(heading: str) -> set[str]:
    words = re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).casefold())
    return {label(heading), *words, *(word[0] for word in words if word.isalpha())}


def _word(cell: str) -> str:
    """Letter case and punctuation do not matter, but the sign and the point of a number do."""
    return label(cell) if any(map(str.isalpha, cell)) else cell.replace(",", ".")
