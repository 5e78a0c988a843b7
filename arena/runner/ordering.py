"""Results finish in any order, but must be heard in the order in which they were asked for."""

from typing import Generic, TypeVar

T = TypeVar("T")


class InOrder(Generic[T]):
    def __init__(self) -> None:
        self._finished: dict[int, T] = {}
        self._issued = self._released = 0

    def ticket(self) -> int:
        """Take the next place in the order."""
        self._issued += 1
        return self._issued - 1

    def finish(self, ticket: int, result: T) -> list[T]:
        """Hand in a result. Returns the results that no longer wait for an earlier one."""
        self._finished[ticket] = result
        released = []
        while self._released in self._finished:
            released.append(self._finished.pop(self._released))
            self._released += 1
        return released
