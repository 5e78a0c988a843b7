"""Replays: enough to play a match again, with the time and thoughts behind each action.

Format 1 is gzipped JSON Lines: a `Start`, any number of `Chunk`s, and an `Ending`.
"""

import gzip
import zlib
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any

import msgspec
from msgspec import Struct

from arena.errors import ArenaError
from arena.games.interface import Game, Json
from arena.hashing import hash_number, hash_text
from arena.match.protocol import Debug
from arena.match.spec import Limits, MatchSpec, OnFault
from arena.registry import game_class

FORMAT = 1
_CHUNK_BYTES = 64 << 10  # of the bots' replies
_GZIP_HEADER = 16
_LEAST_WINDOW_BITS = 11

_encode = msgspec.json.Encoder().encode


class Entrant(Struct):
    bot: str
    version: str
    params: dict[str, Any]
    limits: Limits


class Start(Struct):
    format: int
    game: str
    rules_version: int
    options: dict[str, Any]
    map_text: str | None
    seed: int
    on_fault: OnFault
    seats: list[Entrant]


class Chunk(Struct):
    """Some consecutive steps."""

    actions: list[dict[int, Any]] = []
    """For each step, by seat. A seat that was to move and is missing was dropped in that step."""
    clocks: list[tuple[int, int, int, int]] = []
    """Turn, seat, microseconds used, and `bank_ms` as sent."""
    debug: list[tuple[int, int, Debug]] = []
    """Turn, seat and thoughts."""


class Ending(Struct):
    early_drops: list[list[int]]
    """The calls of `drop` before the first step: for absent seats, then for those that did not start."""
    state_hash: str
    logs: list[str]
    """The end of each seat's stderr."""


class Recorder:
    """The referee fills `chunk`, and calls `add_step` after each step."""

    def __init__(self, spec: MatchSpec, game: Game[Any]) -> None:
        self.chunk = Chunk()
        self.early_drops: list[list[int]] = []
        self._pending_bytes = 0
        self._moves = blake2b(digest_size=8)
        self._gzip = _Gzip()
        options = msgspec.structs.asdict(game.options)
        seats = [Entrant(seat.bot, seat.version, seat.params, seat.limits) for seat in spec.seats]
        self._write(
            Start(
                FORMAT, spec.game, game.rules_version, options, spec.map_text, spec.seed, spec.on_fault, seats
            )
        )

    def add_step(self, actions: dict[int, Json], reply_bytes: int) -> None:
        self.chunk.actions.append(actions)
        self._pending_bytes += reply_bytes
        if self._pending_bytes > _CHUNK_BYTES:
            self._flush()

    def finish(self, game: Game[Any], logs: list[str]) -> tuple[bytes, int]:
        """The replay, and a hash of the moves alone."""
        self._flush()
        self._write(Ending(self.early_drops, state_hash(game), logs))
        return self._gzip.finish(), hash_number(self.early_drops, self._moves.hexdigest())

    def _flush(self) -> None:
        if self.chunk.actions:
            # Without the brackets, the hash is the same wherever the chunks were cut.
            self._moves.update(_encode(self.chunk.actions)[1:-1] + b",")
            self._write(self.chunk)
        self.chunk, self._pending_bytes = Chunk(), 0

    def _write(self, record: Struct) -> None:
        self._gzip.write(_encode(record) + b"\n")


class _Gzip:
    """A short text gets a compressor of its own size, since clearing a whole one costs more than using it."""

    def __init__(self) -> None:
        self._held = b""
        self._compressor: zlib._Compress | None = None
        self._parts: list[bytes] = []

    def write(self, data: bytes) -> None:
        self._held += data
        if len(self._held) >= 1 << zlib.MAX_WBITS:
            self._compress()

    def finish(self) -> bytes:
        last = self._compress().flush()
        return b"".join(self._parts) + last

    def _compress(self) -> "zlib._Compress":
        if not self._compressor:
            window = min(max(_LEAST_WINDOW_BITS, len(self._held).bit_length()), zlib.MAX_WBITS)
            self._compressor = zlib.compressobj(wbits=_GZIP_HEADER + window, memLevel=window - 7)
        self._parts.append(self._compressor.compress(self._held))
        self._held = b""
        return self._compressor


def state_hash(game: Game[Any]) -> str:
    return hash_text(game.integer_state())


class Replay:
    def __init__(self, data: bytes) -> None:
        try:
            first, *self._chunks, last = gzip.decompress(data).splitlines()
            if (found := msgspec.json.decode(first)["format"]) > FORMAT:
                raise ArenaError(f"this replay has format {found}, from a newer Arena. Upgrade Arena.")
            self.start = msgspec.json.decode(first, type=Start)
            self.ending = msgspec.json.decode(last, type=Ending)
        except (OSError, EOFError, zlib.error, ValueError, msgspec.DecodeError) as error:
            raise ArenaError(
                f"this replay is damaged ({error}), though its result stands. Restore the store from a backup."
            ) from None

    def chunks(self) -> Iterator[Chunk]:
        return (msgspec.json.decode(line, type=Chunk) for line in self._chunks)

    def positions(self) -> Iterator[Game[Any]]:
        """Play the match again. Yields one game object, before the first step and after each."""
        start, engine = self.start, game_class(self.start.game)
        if engine.rules_version != start.rules_version:
            raise ArenaError(
                f"this replay needs version {start.rules_version} of the {start.game} rules, but version "
                f"{engine.rules_version} is installed. Open it with the package version that recorded it."
            )
        game = engine.create(
            seats=len(start.seats), seed=start.seed, map_text=start.map_text, **start.options
        )
        for seats in self.ending.early_drops:
            game.drop(seats)
        yield game
        for chunk in self.chunks():
            for actions in chunk.actions:
                game.step(actions, [seat for seat in game.to_move() if seat not in actions])
                yield game
        if state_hash(game) != self.ending.state_hash:
            raise ArenaError(f"this replay ends differently than its match did: {start.game} has changed.")
