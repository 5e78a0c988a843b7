"""Reads the contest's `.map` files, which have the lines `rows`, `cols` and `players`, and an `m` line for each row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from arena.games.ants.torus import Torus, torus_of
from arena.games.interface import MAX_MAP_SIDE, GameError
from arena.games.map_text import split_lines

LAND, WATER, FOOD = ".", "%", "*"
ANTS, HILLS, ANTS_ON_HILLS = "abcdefghij", "0123456789", "ABCDEFGHIJ"
SEAT_COUNTS = range(2, 11)

_HEADERS = {"rows": range(1, MAX_MAP_SIDE + 1), "cols": range(1, MAX_MAP_SIDE + 1), "players": SEAT_COUNTS}
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
_NOT_LAND = re.compile(r"[^.]")


@dataclass(frozen=True, eq=False)  # A map is hashed by identity, so that it is a cheap key for caches.
class Map:
    torus: Torus
    seats: int
    water: frozenset[int]
    hills: Mapping[int, int]
    """Maps the square of each hill to its owner, in reading order."""
    ants: Mapping[int, int]
    """The map's ants and its `food` are used only with the option `scenario`."""
    food: frozenset[int]

    @cached_property
    def water_bits(self) -> int:
        return self.torus.bits(self.water)

    @cached_property
    def terrain(self) -> tuple[str, ...]:
        """Land and water as rows of text."""
        size, cols = self.torus.size, self.torus.cols
        text = f"{self.water_bits:0{size}b}"[::-1].replace("0", LAND).replace("1", WATER)
        return tuple(text[start : start + cols] for start in range(0, size, cols))


@lru_cache(maxsize=16)  # A tournament starts many matches from the same few files.
def read_map(text: str) -> Map:
    header: dict[str, int] = {}
    rows: list[str] = []
    seat_lists = []
    number = 1
    for number, line in enumerate(split_lines(text.rstrip()), start=1):
        key, _, value = line.strip().partition(" ")
        key = key.lower()  # Comments and blank lines are skipped as unknown keys.
        if key in _HEADERS:
            header[key] = _read_header(key, value, header if rows else {}, number)
        elif key == "m":
            _check_row(value, header, number)
            rows.append(value)
        elif key in ("score", "hive"):
            seat_lists.append((key, value.split(), number))

    for key in _HEADERS:
        if key not in header:
            raise GameError(f"the map has no `{key}` line. An Ants map gives rows, cols and players.", line=1)
    if len(rows) != header["rows"]:
        raise GameError(
            f"the map has {len(rows)} `m` lines, but says `rows {header['rows']}`. Make them agree.",
            line=number,
        )
    for key, words, number in seat_lists:
        if len(words) != header["players"] or not all(map(_INTEGER.fullmatch, words)):
            raise GameError(f"`{key}` needs one integer for each player. Fix it or remove it.", line=number)
    return _read_squares("".join(rows), torus_of(header["rows"], header["cols"]), header["players"])


def _read_header(key: str, value: str, in_use: Mapping[str, int], line: int) -> int:
    allowed = _HEADERS[key]
    if not _INTEGER.fullmatch(value.strip()) or int(value) not in allowed:
        raise GameError(
            f"`{key}` cannot be {value[:30]!r}. Give a number from {allowed[0]} to {allowed[-1]}.", line=line
        )
    if in_use.get(key, int(value)) != int(value):
        raise GameError(f"`{key}` changes after the first `m` line. Give it once.", line=line)
    return int(value)


def _check_row(row: str, header: Mapping[str, int], line: int) -> None:
    if "cols" not in header or "players" not in header:
        raise GameError("this row comes too early. Put `cols` and `players` before the first `m`.", line=line)
    if len(row) != header["cols"]:
        raise GameError(
            f"this row has {len(row)} squares, but the map says `cols {header['cols']}`. Make them agree.",
            line=line,
        )
    seats = header["players"]
    if stray := re.search(f"[^.%*{ANTS[:seats]}{HILLS[:seats]}{ANTS_ON_HILLS[:seats]}]", row):
        raise GameError(
            f"{stray[0]!r} in column {stray.start()} is not a square of a map for {seats} players. "
            f"Use . for land, % for water, * for food, 0 to {seats - 1} for hills, "
            f"a to {ANTS[seats - 1]} for ants and A to {ANTS_ON_HILLS[seats - 1]} for ants on hills.",
            line=line,
        )


def _read_squares(text: str, torus: Torus, seats: int) -> Map:
    water, food, hills, ants = set(), set(), {}, {}
    for found in _NOT_LAND.finditer(text):
        square, mark = found.start(), found[0]
        if mark == WATER:
            water.add(square)
        elif mark == FOOD:
            food.add(square)
        elif mark in HILLS:
            hills[square] = HILLS.index(mark)
        elif mark in ANTS:
            ants[square] = ANTS.index(mark)
        else:
            hills[square] = ants[square] = ANTS_ON_HILLS.index(mark)
    return Map(torus, seats, frozenset(water), hills, ants, frozenset(food))
