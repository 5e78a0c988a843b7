"""A replay holds enough to play a match again, with the time, debug notes and metrics of each action.

Format 1 is gzipped JSON Lines: a `Start`, any number of `Chunk`s, and an `Ending`.
An outside referee's match has no chunks.
"""

import gzip
import zlib
from collections.abc import Generator, Iterator
from hashlib import blake2b
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.engines.blame import SEED_FIX, is_own
from arena.errors import ArenaError, InputError
from arena.game_file import load_engine, loaded_engines, source_of
from arena.games.interface import Game, Json
from arena.hashing import hash_number
from arena.match.position import Position, state_hash, step_as_recorded
from arena.match.protocol import Debug
from arena.match.spec import Limits, MatchSpec, OnFault, Seat
from arena.registry import engine_for, recorded_engine

FORMAT = 1
_CHUNK_BYTES = 64 << 10
"""A chunk is closed once the bots' replies in it exceed this size."""
_GZIP_WBITS = 16 + zlib.MAX_WBITS
_GZIP_LEVEL = 2
"""The default level takes up to five times as long, for replays that are about a fifth smaller."""

_encode = msgspec.json.Encoder().encode


class Move(Struct, gc=False):
    """This is what one seat did in one step."""

    answered: bool
    action: Any
    microseconds: int = 0
    bank_ms: int = 0
    """The bot was told that its bank held this much."""
    debug: Debug | None = None
    reply_bytes: int = 0
    """The size of the reply decides where a replay's chunks end. A replay does not keep it."""
    metrics: dict[str, float] | None = None

    @property
    def ms(self) -> float:
        return self.microseconds / 1000


class RecordedSeat(Struct):
    bot: str
    version: str
    params: dict[str, Any]
    limits: Limits


class Opening(Struct):
    """A match from a position has the position's steps as its first, and the position's early drops too."""

    turns: int
    early_drops: list[list[int]]
    bot_seed: int


class Start(Struct, omit_defaults=True):
    format: int
    game: str
    rules_version: int
    options: dict[str, Any]
    map_text: str | None
    seed: int
    on_fault: OnFault
    seats: list[RecordedSeat]
    opening: Opening | None = None
    source: str = ""
    """The file's name and the class, if the game is a Python file. It is only ever shown."""


class Chunk(Struct):
    """A chunk holds some consecutive steps."""

    actions: list[dict[int, Any]] = []
    """Each step has its actions by seat. A seat that was to move and is missing was dropped in that step."""
    clocks: list[tuple[int, int, int, int]] = []
    """Each move has its turn, its seat, the microseconds used, and `bank_ms` as it was sent."""
    debug: list[tuple[int, int, Debug]] = []
    """Each move with debug notes has its turn, its seat and those notes."""
    metrics: list[tuple[int, int, dict[str, float]]] = []
    """Likewise for each move with metrics."""


class RefereeOutput(Struct):
    log: str
    replay_name: str = ""
    replay: bytes = b""
    """The file that the referee wrote to `{replay}`, gzipped."""


class Ending(Struct, omit_defaults=True):
    early_drops: list[list[int]]
    """These groups of seats were dropped before the first step: the absent, then those that did not start."""
    state_hash: str
    logs: list[str]
    """Each seat has the end of its stderr here."""
    referee: RefereeOutput | None = None


class Recorder:
    """The recorder writes a replay as the match is played."""

    def __init__(self, spec: MatchSpec, game: Game[Any]) -> None:
        self._chunk, self._chunk_bytes = Chunk(), 0
        self._moves_hash = blake2b(digest_size=8)
        self._compressor = zlib.compressobj(_GZIP_LEVEL, wbits=_GZIP_WBITS)
        self._compressed: list[bytes] = []
        self._write(_start_of(spec, game.rules_version, msgspec.structs.asdict(game.options), game.seed))

    def add_step(self, turn: int, actions: dict[int, Json], moves: dict[int, Move]) -> None:
        """`actions` holds the actions of those `moves` that were answered."""
        chunk = self._chunk
        chunk.actions.append(actions)
        for seat, move in moves.items():
            chunk.clocks.append((turn, seat, move.microseconds, move.bank_ms))
            if move.debug:
                chunk.debug.append((turn, seat, move.debug))
            if move.metrics:
                chunk.metrics.append((turn, seat, move.metrics))
            self._chunk_bytes += move.reply_bytes
        if self._chunk_bytes > _CHUNK_BYTES:
            self._close_chunk()

    def finish(self, game: Game[Any], early_drops: list[list[int]], logs: list[str]) -> tuple[bytes, int]:
        """Return the replay, and a hash of the actions alone."""
        self._close_chunk()
        self._write(Ending(early_drops, state_hash(game), logs))
        replay = b"".join([*self._compressed, self._compressor.flush()])
        return replay, hash_number(early_drops, self._moves_hash.hexdigest())

    def _close_chunk(self) -> None:
        if self._chunk.actions:
            # The brackets are left out, so that the hash does not depend on where the chunks end.
            self._moves_hash.update(_encode(self._chunk.actions)[1:-1] + b",")
            self._write(self._chunk)
        self._chunk, self._chunk_bytes = Chunk(), 0

    def _write(self, record: Struct) -> None:
        self._compressed.append(self._compressor.compress(_encode(record) + b"\n"))


def _start_of(spec: MatchSpec, rules_version: int, options: dict[str, Any], seed: int) -> Start:
    seats = [RecordedSeat(seat.bot, seat.version, seat.params, seat.limits) for seat in spec.seats]
    start = Start(FORMAT, spec.game, rules_version, options, spec.map_text, seed, spec.on_fault, seats)
    if spec.position:
        start.opening = Opening(spec.opening_turns, spec.position.early_drops, spec.seed)
    if spec.source:
        start.source = spec.source.short
    return start


def outside_replay(spec: MatchSpec, output: RefereeOutput) -> bytes:
    records = _start_of(spec, 0, {}, spec.seed), Ending([], "", [""] * len(spec.seats), output)
    return zlib.compress(b"".join(_encode(record) + b"\n" for record in records), wbits=_GZIP_WBITS)


def no_moves(game: str, consequence: str) -> str:
    """The reason why something cannot be done for an outside referee's game."""
    return f"{game}: this game has an outside referee, which shows Arena no moves or positions. {consequence}"


def engine_of(spec: MatchSpec) -> type[Game[Any]]:
    return load_engine(spec.source) if spec.source else engine_for(spec.game)


def create_game(match: MatchSpec | Start) -> Game[Any]:
    if isinstance(match, Start):
        engine, seed = recorded_engine(match.game, match.rules_version), match.seed
    else:
        engine, seed = engine_of(match), match.position.seed if match.position else match.seed
    return engine.create(seats=len(match.seats), seed=seed, map_text=match.map_text, **match.options)


def hash_start(game: Game[Any]) -> int:
    return hash_number(game.integer_state(), game.seed if game.has_chance() else None)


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

    @property
    def obstacle(self) -> str:
        """Why this process cannot play the match again, or empty text if the game is installed or opened."""
        game, source = self.start.game, self.start.source
        if self.ending.referee:
            return no_moves(game, "Only the referee's log and replay file are kept.")
        if source and self.start.rules_version not in loaded_engines:
            return (
                f"To show this match's positions, Arena must run {source}, and it runs no file that a store names "
                f"unless you ask. Add --game {source}, or game= in arena.load, with the file as it was then."
            )
        return ""

    def engine(self) -> type[Game[Any]]:
        if self.obstacle:
            raise InputError(self.obstacle)
        start = self.start
        engine = recorded_engine(start.game, start.rules_version)
        if engine.rules_version != start.rules_version:
            raise ArenaError(
                f"this replay needs version {start.rules_version} of the {start.game} rules, but version "
                f"{engine.rules_version} is installed. Open it with the package version that recorded it."
            )
        return engine

    def chunks(self) -> Iterator[Chunk]:
        if self.ending.referee:
            raise InputError(self.obstacle)
        return (msgspec.json.decode(line, type=Chunk) for line in self._chunks)

    def spec(self) -> MatchSpec:
        """Give the match as it was set up, but without its id or the bots' programs."""
        start = self.start
        seats = [Seat(seat.bot, seat.version, seat.params, seat.limits, None) for seat in start.seats]
        position = None
        if opening := start.opening:
            position = replace(self.position(opening.turns), early_drops=opening.early_drops)
        setup = start.game, start.options, start.map_text, self.bot_seed, seats, start.on_fault
        return MatchSpec("", *setup, position, source_of(self.engine()) if start.source else None)

    @property
    def bot_seed(self) -> int:
        return self.start.opening.bot_seed if self.start.opening else self.start.seed

    @property
    def opening_turns(self) -> int:
        return self.start.opening.turns if self.start.opening else 0

    def steps(self) -> Iterator[dict[int, Json]]:
        """Yield the actions of each step, by seat."""
        return (actions for chunk in self.chunks() for actions in chunk.actions)

    def position(self, steps: int) -> Position:
        """The position after so many steps. It is not checked, and has no `state_hash`."""
        start = self.start
        return Position(
            game=start.game,
            rules_version=start.rules_version,
            seats=len(start.seats),
            seed=start.seed,
            bot_seed=self.bot_seed,
            options=start.options,
            map_text=start.map_text,
            early_drops=self.ending.early_drops,
            steps=list(islice(self.steps(), steps)),
        )

    def moves(self) -> Iterator[dict[int, Move]]:
        """Yield the moves of each step, by seat."""
        first = 1
        for chunk in self.chunks():
            steps: dict[int, dict[int, Move]] = {first + index: {} for index in range(len(chunk.actions))}
            for turn, seat, used, bank_ms in chunk.clocks:
                actions = chunk.actions[turn - first]
                steps[turn][seat] = Move(seat in actions, actions.get(seat), used, bank_ms)
            for turn, seat, debug in chunk.debug:
                steps[turn][seat].debug = debug
            for turn, seat, metrics in chunk.metrics:
                steps[turn][seat].metrics = metrics
            yield from steps.values()
            first += len(steps)

    def positions(self) -> Iterator[Game[Any]]:
        """Play the match again, and yield the same game object before the first step and after each."""
        self.engine()  # This refuses other rules than the match's own.
        if (yield from self._play()) != self.ending.state_hash:
            raise ArenaError(f"this replay ends differently than its match did: {self._why_it_differs()}")

    def final_hash(self) -> str:
        """Play the match again, and give what `_play` returns."""
        positions = self._play()
        try:
            while True:
                next(positions)
        except StopIteration as end:
            return str(end.value)

    def _play(self) -> Generator[Game[Any], None, str]:
        """Return the last state's hash. If the game cannot take a recorded step, return where and why instead."""
        game = create_game(self.start)
        for seats in self.ending.early_drops:
            game.drop(seats)
        yield game
        for actions in self.steps():
            try:
                step_as_recorded(game, actions)
            except Exception as error:  # The match took this step, so play has gone another way.
                return f"{type(error).__name__} in turn {game.turn}"
            yield game
        return state_hash(game)

    def _why_it_differs(self) -> str:
        game, source = self.start.game, self.start.source
        fix = f"{SEED_FIX} `arena check-game {source or game}` looks for the cause."
        if source:
            return f"{source} is unchanged, so more than the seed and the actions decides its matches. {fix}"
        if is_own(self.engine()):
            return f"{game} has changed."
        if self.final_hash() != self.final_hash():
            return f"more than the seed and the actions decides the matches of {game}. {fix}"
        return (
            f"either {game} has changed without a new rules_version, or more than the seed and the actions "
            f"decides its matches. `arena check-game {game}` looks for the latter."
        )
