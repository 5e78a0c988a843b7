"""A space-time reservation table, as in cooperative path-finding (Silver, 2005)."""

from collections.abc import Sequence

__all__ = ["Reservations"]


class Reservations:
    """Records which squares are taken in which turn. Paths in one table neither collide nor end on one square.

    `path[0]` is where an ant is now and `path[n]` where it is after n turns. It then stays on the last
    square, so `[square]` is the path of an ant that stands still. Ants may swap squares, as the rules allow.
    """

    def __init__(self) -> None:
        self._now = 0
        self._visits: dict[int, set[int]] = {}
        """Maps a square to the times at which a path is on it."""
        self._taken_from: dict[int, int] = {}
        """Maps a square to the time at which a path ends on it."""

    def is_free(self, square: int, step: int) -> bool:
        """Whether an ant may be on the square after this many turns."""
        if square not in self._visits:
            return True
        time = self._now + step
        return time not in self._visits[square] and time < self._taken_from.get(square, time + 1)

    def can_stay(self, square: int, step: int) -> bool:
        """Whether an ant may be on the square after this many turns, and ever after."""
        if square not in self._visits:
            return True
        return square not in self._taken_from and max(self._visits[square]) < self._now + step

    def allows(self, path: Sequence[int]) -> bool:
        if not path:
            raise ValueError("the path is empty. It must begin with the square that the ant is on.")
        return self.can_stay(path[-1], len(path) - 1) and all(map(self.is_free, path, range(len(path))))

    def reserve(self, path: Sequence[int]) -> bool:
        """Reserve the path if the table allows it, and return whether it did."""
        if not self.allows(path):
            return False
        for time, square in enumerate(path, self._now):
            self._visits.setdefault(square, set()).add(time)
        self._taken_from[path[-1]] = self._now + len(path) - 1
        return True

    def release(self, path: Sequence[int]) -> None:
        """Remove a reserved path. After `advance`, pass only the part that the ant has not yet walked."""
        visits = list(enumerate(path, self._now))
        if (
            not path
            or self._taken_from.get(path[-1]) != visits[-1][0]
            or any(time not in self._visits.get(square, ()) for time, square in visits)
        ):
            raise ValueError(
                "this path is not reserved. After advance(), leave out the squares behind the ant."
            )
        del self._taken_from[path[-1]]
        for time, square in visits:
            self._visits[square].remove(time)
            if not self._visits[square]:
                del self._visits[square]

    def advance(self) -> None:
        """Let a turn pass. Every path loses its first square, unless that is its only one."""
        past = self._now
        self._now += 1
        for square in [square for square, times in self._visits.items() if past in times]:
            times = self._visits[square]
            times.remove(past)
            if self._taken_from.get(square) == past:
                self._taken_from[square] = self._now
                times.add(self._now)
            elif not times:
                del self._visits[square]
