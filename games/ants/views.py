"""Fog: what one seat sees of the board, with the owners in its own numbering."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from arena.games.ants.board import Board
from arena.games.interface import Json


class View(NamedTuple):
    owners: tuple[int, ...]
    """The true seat behind each owner number given out so far. The first is the viewer."""
    explored: int = 0
    """A bitboard of all the squares that the seat has had in sight. It has been told of their water."""
    observation: Json = None
    listed: int = 1
    """How many numbers were out once the ants had been listed. An end block names only those."""

    def with_end(self, scores: Sequence[int], statuses: Sequence[str], turns: Sequence[int]) -> "View":
        """The last view, with the facts of the contest's end block."""
        owners = self.owners[: self.listed]
        unknown = [None] * (len(scores) - len(owners))
        facts: dict[str, Sequence[Json]] = {"scores": scores, "status": statuses, "player_turns": turns}
        end = {name: [*(by_seat[seat] for seat in owners), *unknown] for name, by_seat in facts.items()}
        return self._replace(observation={**self.observation, "end": {"players": len(scores), **end}})

    def sight(self, board: Board, *, current: bool) -> Json:
        """For viewers, as texts of 0 and 1: which items of a frame's lists the observation has, and which
        squares of each row were ever seen. A view that is not `current` has none of the items.
        """
        size, cols = board.map.torus.size, board.map.torus.cols

        def told_of(kind: str) -> Json:
            return self.observation[kind] if current else ()

        def marks(kind: str, things: Iterable[tuple[int, int]]) -> str:
            seen = {(row * cols + col, self.owners[number]) for row, col, number in told_of(kind)}
            return "".join(["01"[thing in seen] for thing in things])

        food = {row * cols + col for row, col in told_of("food")}
        explored = f"{self.explored:0{size}b}"[::-1]
        return {
            "ants": marks("ants", sorted(board.ants.items())),
            "hills": marks("hills", board.hills.items()),
            "dead": marks("dead", board.dead),
            "food": "".join(["01"[square in food] for square in sorted(board.food)]),
            "explored": [explored[start : start + cols] for start in range(0, size, cols)],
        }


class Scene:
    """One position, with the work done that all seats' views of it share."""

    def __init__(self, board: Board, viewradius2: int) -> None:
        self._board = board
        self._viewradius2 = viewradius2
        torus = board.map.torus
        self._ant_bits = board.ant_bits()
        self._colonies = board.colonies()
        self._food_bits = torus.bits(board.food)
        self._hill_bits = torus.bits(board.hills)

    def view_after(self, earlier: View) -> View:
        board = self._board
        torus, seat = board.map.torus, earlier.owners[0]
        squares, cols = torus.squares, torus.cols
        sight = torus.spread(board.armies[seat], self._viewradius2)
        new_water = sight & board.map.water_bits & ~earlier.explored
        numbers = {owner: number for number, owner in enumerate(earlier.owners)}

        def renumbered(places: Sequence[int], owners: Sequence[int]) -> list[list[int]]:
            for owner in dict.fromkeys(owners):
                numbers.setdefault(owner, len(numbers))
            return [[at // cols, at % cols, numbers[owner]] for at, owner in zip(places, owners, strict=True)]

        # Numbers are given out in this order: ants, hills, the dead.
        places = sorted(self._colonies[seat] + squares(sight & self._ant_bits ^ board.armies[seat]))
        ants = renumbered(places, list(map(board.ants.__getitem__, places)))
        listed = len(numbers)
        places = squares(sight & self._hill_bits)
        hills = renumbered(places, [board.hills[at] for at in places])
        fallen = [(at, owner) for at, owner in board.dead if owner == seat or sight >> at & 1]
        dead = renumbered([at for at, _ in fallen], [owner for _, owner in fallen])
        observation = {
            "new_water": [[at // cols, at % cols] for at in squares(new_water)],
            "hills": hills,
            "ants": ants,
            "food": [[at // cols, at % cols] for at in squares(sight & self._food_bits)],
            "dead": dead,
        }
        return View(tuple(numbers), earlier.explored | sight, observation, listed)
