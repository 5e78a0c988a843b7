"""Decides what follows when an outside referee gives no result: another try, an unscored match, or a stop."""

from collections import Counter

from arena.errors import ArenaError
from arena.runner.jobs import JobError
from arena.runner.listener import Listener

TRIES = 3
"""A regression test may skip no match, so a referee that fails now and then gets this many tries for each."""
MOST_IN_A_ROW = 2 * TRIES + 1
"""This leaves room for both seatings of one seed that the referee cannot play."""


class RefereeFailures:
    def __init__(self, name: str, listener: Listener) -> None:
        self._name, self._listener = name, listener
        self._tries = Counter[str]()
        self._in_a_row = 0

    def note_result(self) -> None:
        self._in_a_row = 0

    def may_try_again(self, failure: JobError) -> bool:
        """This raises `ArenaError` if the referee keeps failing."""
        self._in_a_row += 1
        self._tries[failure.id] += 1
        if self._in_a_row >= MOST_IN_A_ROW:
            raise ArenaError(
                f"{self._name} failed {self._in_a_row} times in a row, so the run stops. "
                f"No bot is blamed. Fix the cause, and run again to go on.\n{failure.message}"
            )
        retry = (
            f"failed, and such a match is tried up to {TRIES} times. The first failure:\n{failure.message}"
        )
        self._listener.warn_about(self._name, {"failed": retry})
        return self._tries[failure.id] < TRIES
