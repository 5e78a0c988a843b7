"""What the adapters of the two text protocols share: a guest for each match, and help with its mistakes."""

import os
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from arena.bots.adapters.guest import Guest, log
from arena.sdk import Bot, run

PARTING_SECONDS = 0.2
"""For a guest to take in the end of its match. It is less than Arena allows the adapter."""

_WARNING_SHARE = 0.9
_Output = TypeVar("_Output", bytes, str)


class TextBot(Bot):
    """A subclass talks to `guest`, reads through `listen`, and ends each turn with `answered`."""

    protocol: ClassVar[str]
    how_to_answer: ClassVar[str]
    _arena: ClassVar[int]
    """The adapter's real stdout, which the SDK hides."""

    @classmethod
    def serve(cls) -> None:
        cls._arena = os.dup(1)
        run(cls)

    def start(self) -> None:
        self.guest = Guest()
        self.guest.mistaken_protocol = (
            f"[arena] If this bot speaks Arena's own protocol, remove `protocol: {self.protocol}`.\n"
        )
        self._bank_ms: float = self.limits["bank_ms"]
        """By the wall clock, so never more than is really left."""
        self._warned_turn = -1
        self._first_stray = ""
        self._stray_reported = False

    def listen(self, read: Callable[[float | None], _Output | None]) -> _Output:
        """Wait for output. Only Arena calls a timeout, so the mend is logged shortly before it can."""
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

    def stray(self, text: str) -> None:
        """Log output that is no part of an answer."""
        log(f"{text}\n".encode())
        self._first_stray = self._first_stray or text.partition("\n")[0][:200]

    def answered(self) -> None:
        self._bank_ms = max(0.0, self._bank_ms + min(0.0, self.time_left_ms()))
        if self._first_stray and not self._stray_reported:
            # Arena reports a stray print to the author. Sent any sooner, it would blame a timeout on bad JSON.
            self._stray_reported = True
            quoted = f"> {self._first_stray}" if "{" in self._first_stray else self._first_stray
            os.write(self._arena, f"{quoted}\n".encode())

    def end(self, result: dict[str, Any], observation: Any) -> None:
        self.guest.end(PARTING_SECONDS, farewell=self.farewell(observation))

    def farewell(self, observation: Any) -> str:
        return ""
