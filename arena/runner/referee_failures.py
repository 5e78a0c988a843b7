"""Decides what follows when an outside referee gives no result: another try, an unscored match, or a stop."""

from collections import Counter
from collections.abc import Collection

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
        self._by_bot = Counter[str]()
        self._in_a_row = self._results = 0

    def note_result(self) -> None:
        self._in_a_row = 0
        self._results += 1

    def may_try_again(self, failure: JobError, bots: Collection[str]) -> bool:
        """This raises `ArenaError` if the referee keeps failing."""
        self._in_a_row += 1
        self._tries[failure.id] += 1
        self._by_bot.update(set(bots))
        if self._in_a_row >= MOST_IN_A_ROW:
            raise ArenaError(
                f"{self._name} failed {self._in_a_row} times in a row, so the run stops. No bot is blamed. "
                f"{self._suspicion()}Fix the cause, and run again to go on.\n{failure.message}"
            )
        retry = (
            f"failed, and such a match is tried up to {TRIES} times. The first failure:\n{failure.message}"
        )
        self._listener.warn_about(self._name, {"failed": retry})
        return self._tries[failure.id] < TRIES

    def report(self) -> None:
        """Another try makes a failure invisible in the results, so say how often that happened."""
        if self._results and (failures := self._tries.total()):
            self._listener.warn(
                f"{self._name} failed in {failures:,} of {failures + self._results:,} tries. {self._suspicion()}"
                "If a bot causes that, it escapes a loss, so have the referee report that bot's error instead."
            )

    def _suspicion(self) -> str:
        """Name the bot that was in every failed match, if there were many and that holds for no other."""
        failures = self._tries.total()
        common = [bot for bot, count in self._by_bot.items() if count == failures]
        if len(common) == 1 and failures >= MOST_IN_A_ROW:
            return f"Every failure was in a match of {common[0]}, which may or may not be the cause. "
        return ""
