"""The base of the two text protocols' adapters. It starts the bot for each match, and logs hints on its mistakes."""

import os
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from arena.bots.adapters.wrapped_bot import WrappedBot, log
from arena.sdk import Bot, run

_EXIT_SECONDS = 0.2
"""How long a bot may take to handle the end of its match. It is less than Arena allows the adapter."""

_WARNING_SHARE = 0.9
_Output = TypeVar("_Output", bytes, str)


class TextBot(Bot):
    """A subclass writes to `wrapped`, reads through `wait_for_output`, and calls `finish_turn` after each answer."""

    protocol: ClassVar[str]
    how_to_answer: ClassVar[str]
    _stdout_fd: ClassVar[int]
    """The adapter's real stdout, which the SDK hides."""

    @classmethod
    def serve(cls) -> None:
        cls._stdout_fd = os.dup(1)
        run(cls)

    def start(self) -> None:
        self.wrapped = WrappedBot()
        self.wrapped.wrong_protocol_hint = (
            f"[arena] If this bot speaks Arena's own protocol, remove `protocol: {self.protocol}`.\n"
        )
        self._bank_ms: float = self.limits["bank_ms"]
        """The time left in the bank. It is counted by the wall clock, so it is never an overestimate."""
        self._warned_turn = -1
        self._first_stray = ""
        self._stray_reported = False

    def wait_for_output(self, read: Callable[[float | None], _Output | None]) -> _Output:
        """Wait for the bot's output. Only Arena declares a timeout, so a hint is logged shortly before it would."""
        while True:
            seconds = None if self._warned_turn == self.turn else self._ms_to_warning() / 1000
            if seconds is not None and seconds <= 0:
                self._warned_turn = self.turn
                log(f"[arena] turn {self.turn}: no answer yet. {self.how_to_answer}\n".encode())
            elif (output := read(seconds)) is not None:
                return output

    def _ms_to_warning(self) -> float:
        bank = self._bank_ms if self.turn else 0
        limit = self.limits["turn_ms" if self.turn else "start_ms"] + bank
        return self.time_left_ms() + bank - (1 - _WARNING_SHARE) * limit

    def log_stray(self, text: str) -> None:
        """Log output that is not part of an answer."""
        log(f"{text}\n".encode())
        self._first_stray = self._first_stray or text.partition("\n")[0][:200]

    def finish_turn(self) -> None:
        self._bank_ms = max(0.0, self._bank_ms + min(0.0, self.time_left_ms()))
        if self._first_stray and not self._stray_reported:
            # Arena shows the author a stray print. It is passed on only after an answer, because before one
            # Arena would blame a timeout on bad JSON.
            self._stray_reported = True
            quoted = f"> {self._first_stray}" if "{" in self._first_stray else self._first_stray
            os.write(self._stdout_fd, f"{quoted}\n".encode())

    def end(self, result: dict[str, Any], observation: Any) -> None:
        self.wrapped.end(_EXIT_SECONDS, last_message=self.last_message(observation))

    def last_message(self, observation: Any) -> str:
        return ""
