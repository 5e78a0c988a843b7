"""Finds the ways in which a map looks the same from every seat, which is what makes food fair."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

from arena.games.ants.maps import Map
from arena.games.ants.torus import Torus

_PROBE = (1, 2)
"""An offset from the anchor that every flip and rotation moves elsewhere, so its image identifies a transform."""


class Transform(NamedTuple):
    """Shifts the map so that `anchor`, a hill of seat 0, lands on `hill`. It may also flip or rotate the map."""

    torus: Torus
    anchor: int
    hill: int
    transposed: bool = False
    row_sign: int = 1
    col_sign: int = 1

    def image(self, square: int) -> int:
        rows, cols = self.torus.rows, self.torus.cols
        down, across = (square // cols - self.anchor // cols) % rows, (square - self.anchor) % cols
        if self.transposed:
            down, across = across, down
        row, col = self.hill // cols + self.row_sign * down, self.hill + self.col_sign * across
        return row % rows * cols + col % cols

    def images(self) -> list[int]:
        """The `image` of every square. Rows and columns map independently, so each is computed only once."""
        cols = self.torus.cols
        by_row = [self.image(start) for start in range(0, self.torus.size, cols)]
        by_col = [self.image(col) for col in range(cols)]
        row_starts, columns = (by_col, by_row) if self.transposed else (by_row, by_col)
        row_starts = [square - square % cols for square in row_starts]
        columns = [square % cols for square in columns]
        if self.transposed:
            return [start + col for col in columns for start in row_starts]
        return [start + col for start in row_starts for col in columns]


Symmetry: TypeAlias = tuple[Transform, ...]
"""One transform for each seat. Seat 0's is the identity."""


@lru_cache(maxsize=4)
def symmetries(game_map: Map) -> tuple[Symmetry, ...]:
    torus = game_map.torus
    anchor = next((square for square, owner in game_map.hills.items() if owner == 0), None)
    if anchor is None:
        return ()
    fitting = [list(_fitting_transforms(game_map, anchor, seat)) for seat in range(1, game_map.seats)]
    if not all(fitting):
        return ()
    probe = torus.square(anchor // torus.cols + _PROBE[0], anchor + _PROBE[1])
    return tuple(_extend_symmetry((Transform(torus, anchor, anchor),), fitting, probe))


def _fitting_transforms(game_map: Map, anchor: int, seat: int) -> Iterator[Transform]:
    own_hills = [square for square, owner in game_map.hills.items() if owner == seat]
    for hill, transposed, row_sign, col_sign in product(own_hills, (False, True), (1, -1), (1, -1)):
        transform = Transform(game_map.torus, anchor, hill, transposed, row_sign, col_sign)
        if _fits(transform, game_map, seat):
            yield transform


def _fits(transform: Transform, game_map: Map, seat: int) -> bool:
    hills, water = game_map.hills, game_map.water
    for square, owner in hills.items():
        image = transform.image(square)
        if image not in hills or (hills[image] == seat) != (owner == 0):
            return False
    torus = game_map.torus
    if not transform.transposed or torus.rows == torus.cols:
        # The transform is one-to-one here, so if water maps to water and hills to hills, land maps to land.
        return water.issuperset(map(transform.image, water))
    return all(
        (square in water) == (image in water) and (square in hills) == (image in hills)
        for square, image in enumerate(transform.images())
    )


def _extend_symmetry(chosen: Symmetry, rest: Sequence[Sequence[Transform]], probe: int) -> Iterator[Symmetry]:
    """Yield the symmetries that begin with `chosen`. It prunes, because an empty map has too many combinations."""
    images = {transform.image(probe) for transform in chosen}
    if not rest:
        if all({transform.image(square) for square in images} == images for transform in chosen):
            yield chosen
        return
    missing = {transform.image(square) for transform in chosen for square in images} - images
    available = {transform.image(probe) for transforms in rest for transform in transforms}
    if len(missing) <= len(rest) and missing <= available:
        for transform in rest[0]:
            yield from _extend_symmetry((*chosen, transform), rest[1:], probe)
