"""Builds each seat's observation: what it sees through the fog, with the owners in its own numbering."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from arena.games.ants.board import Board
from arena.games.interface import Json


class View(NamedTuple):
    """One seat's latest observation, and what the engine must remember to build its next one."""

    owners: tuple[int, ...]
    """The true seat behind each owner number given out so far. The first is the viewer."""
    explored: int = 0
    """A bitboard of all the squares that the seat has had in sight. It has been told of their water."""
    observation: Json = None
    listed: int = 1
    """How many owners had a number once the ants were listed. The observation's `end` reports only on those."""

    def with_end(self, scores: Sequence[int], statuses: Sequence[str], turns: Sequence[int]) -> "View":
        """Add the key `end` to the observation, with the facts that the contest sent at the end of a game."""
        owners = self.owners[: self.listed]
        unknown = [None] * (len(scores) - len(owners))
        facts: dict[str, Sequence[Json]] = {"scores": scores, "status": statuses, "player_turns": turns}
        end = {name: [*(by_seat[seat] for seat in owners), *unknown] for name, by_seat in facts.items()}
        return self._replace(observation={**self.observation, "end": {"players": len(scores), **end}})

    def sight(self, board: Board, *, current: bool) -> Json:
        """Tell `view.js` which items of the frame's lists this seat sees, and which squares it has ever seen.

        Each answer is a string of 0 and 1. If the view is not `current`, the seat sees none of the items.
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
    """Builds the seats' views of one position. The work that they share is done once."""

    def __init__(self, board: Board, viewradius2: int) -> None:
        self._board = board
        self._viewradius2 = viewradius2
        # Each tuple begins with the square's byte and bit in `Torus.packed`, so testing whether it is seen is fast.
        cols, ants = board.map.torus.cols, board.ants
        self._ants = [(at >> 3, 1 << (at & 7), at // cols, at % cols, ants[at]) for at in sorted(ants)]
        self._food = [(at >> 3, 1 << (at & 7), at // cols, at % cols) for at in sorted(board.food)]
        self._hills, self._dead = (
            [(at >> 3, 1 << (at & 7), at // cols, at % cols, owner) for at, owner in things]
            for things in (board.hills.items(), board.dead)
        )

    def view_after(self, earlier: View) -> View:
        board, owners = self._board, earlier.owners
        torus, seat = board.map.torus, owners[0]
        sight = torus.spread(board.armies[seat], self._viewradius2)
        explored = earlier.explored | sight
        new_water = torus.squares((explored ^ earlier.explored) & board.map.water_bits)
        seen, cols = torus.packed(sight), torus.cols
        # An owner gets the next number when it is first looked up: for ants, then hills, then the dead.
        numbers = defaultdict(count(len(owners)).__next__, zip(owners, count()))
        ants = [[row, col, numbers[owner]] for byte, bit, row, col, owner in self._ants if seen[byte] & bit]
        listed = len(numbers)
        observation = {
            "new_water": [[at // cols, at % cols] for at in new_water],
            "hills": [
                [row, col, numbers[owner]] for byte, bit, row, col, owner in self._hills if seen[byte] & bit
            ],
            "ants": ants,
            "food": [[row, col] for byte, bit, row, col in self._food if seen[byte] & bit],
            "dead": [
                [row, col, numbers[owner]]
                for byte, bit, row, col, owner in self._dead
                if owner == seat or seen[byte] & bit
            ],
        }
        return View(tuple(numbers), explored, observation, listed)
