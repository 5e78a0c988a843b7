"""Asks a bot for its params, and finds out whether a process that it offers for reuse takes new ones.

A tuning compares reused processes with new ones on 3 to 30 seeds, in unstored matches that add a fiftieth to its
budget. Candidates share processes if a reused one follows its new params exactly, and not if it plays differently
or has faults. If it shows neither, as when it plays at random, they share only if its `ready` has `rereads_params`,
as the SDK's and the kits' does.
"""

from typing import Any, Literal, TypeAlias, cast

import msgspec
from msgspec import Struct

from arena.match.pool import BotPool
from arena.match.process_player import ProcessPlayer
from arena.match.referee import play_match
from arena.match.replay import create_game
from arena.match.spec import Fault, MatchSpec

_REPEATS = 4
"""A bot that plays at random must not be blamed because a short match happens to repeat itself."""

Finding: TypeAlias = Literal["holds", "nondeterministic", "takes", "faulted", "unknown"]
"""What a reused process did with new params. Among several findings, an earlier one in this list prevails."""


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
    """The two series differ only in their params, and their seats may share processes."""

    id: str
    first: list[MatchSpec]
    second: list[MatchSpec]


class ReuseRecord(Struct, frozen=True, tag=True):
    id: str
    finding: Finding


def greet(spec: GreetingSpec, pool: BotPool) -> Greeting:
    player = ProcessPlayer(spec.match, 0, pool)
    try:
        player.start(create_game(spec.match))
        params = msgspec.json.encode(player.declared_params)
        return Greeting(spec.id, player.fault, params, player.offers_reuse, player.rereads_params)
    finally:
        pool.kill_busy()


def check_reuse(spec: ReuseSpec, pool: BotPool) -> ReuseRecord:
    try:
        return ReuseRecord(spec.id, _finding(spec, pool))
    finally:
        pool.retire_idle()


def _finding(spec: ReuseSpec, pool: BotPool) -> Finding:
    def moves(matches: list[MatchSpec], *, fresh: bool) -> list[int | None]:
        if fresh:
            pool.retire_idle()
        records = (play_match(match, pool) for match in matches)
        # A process that faults or restarts has not been reused.
        return [
            None if record.faults or any(seat.restart for seat in record.seats) else record.moves_hash
            for record in records
        ]

    first, reused = moves(spec.first, fresh=True), moves(spec.second, fresh=False)
    expected = moves(spec.second, fresh=True)
    if first[-1] is None or expected[0] is None:
        return "faulted"
    if any(moves(spec.second, fresh=True) != expected for _ in range(1 if reused == expected else _REPEATS)):
        return "nondeterministic"
    return "holds" if reused != expected else "takes" if first != expected else "unknown"
