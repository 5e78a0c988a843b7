"""Asks a bot for its params, and finds out whether a process that it offers for reuse takes new ones."""

from typing import Any, Literal, cast

import msgspec
from msgspec import Struct

from arena.match.pool import BotPool
from arena.match.process_player import ProcessPlayer
from arena.match.referee import play_match
from arena.match.replay import create_game
from arena.match.spec import Fault, MatchSpec

_REPEATS = 4
"""A bot that plays at random must not be blamed because a short match happens to repeat itself."""


class GreetingSpec(Struct, frozen=True, tag=True):
    """The bot in the first seat is sent this match's start message, and nothing more."""

    id: str
    match: MatchSpec


class Greeting(Struct, frozen=True, tag=True):
    id: str
    fault: Fault | None
    params_json: bytes
    """The declared params, or null. They may hold integers too large for MessagePack."""
    offers_reuse: bool
    rereads_params: bool

    @property
    def params(self) -> dict[str, Any] | None:
        return cast(dict[str, Any] | None, msgspec.json.decode(self.params_json))


class ReuseSpec(Struct, frozen=True, tag=True):
    """The two matches differ only in their params, and their seats may share processes."""

    id: str
    first: MatchSpec
    second: MatchSpec


class ReuseRecord(Struct, frozen=True, tag=True):
    id: str
    finding: Literal["takes", "holds", "nondeterministic", "unknown"]


def greet(spec: GreetingSpec, pool: BotPool) -> Greeting:
    player = ProcessPlayer(spec.match, 0, pool)
    try:
        player.start(create_game(spec.match))
        params = msgspec.json.encode(player.declared_params)
        return Greeting(spec.id, player.fault, params, player.offers_reuse, player.rereads_params)
    finally:
        pool.kill_busy()


def check_reuse(spec: ReuseSpec, pool: BotPool) -> ReuseRecord:
    def moves(match: MatchSpec, *, fresh: bool) -> int | None:
        if fresh:
            pool.retire_idle()
        record = play_match(match, pool)
        # A process that faults or restarts has not been reused.
        return None if record.faults or any(seat.restart for seat in record.seats) else record.moves_hash

    try:
        first, reused = moves(spec.first, fresh=True), moves(spec.second, fresh=False)
        expected = moves(spec.second, fresh=True)
        if first is None or expected is None:
            return ReuseRecord(spec.id, "unknown")
        if any(
            moves(spec.second, fresh=True) != expected for _ in range(1 if reused == expected else _REPEATS)
        ):
            return ReuseRecord(spec.id, "nondeterministic")
        return ReuseRecord(
            spec.id, "holds" if reused != expected else "takes" if first != expected else "unknown"
        )
    finally:
        pool.retire_idle()
