"""Matches in which a bot's old version plays a seat, while its new version is asked the same questions."""

from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.diagnose.choices import Choice, json_text, same_effect
from arena.games.interface import Game, Json, Result
from arena.match.player import Player, Position
from arena.match.pool import BotPool
from arena.match.referee import play_match
from arena.match.replay import Chunk
from arena.match.spec import MatchSpec, Seat, Status

# A bot that flips one coin passes for deterministic in 1 of 2**repeats checks. Short games get more.
_FEWEST_REPEATS, _MOST_REPEATS = 7, 12
_REPEATED_POSITIONS = 1000


class Trial(Struct, frozen=True):
    match: MatchSpec
    seat: int
    """The old version's."""


class ShadowSpec(Struct, frozen=True, tag=True):
    """Games that begin with fresh processes and then reuse them, so that it is no matter who plays them."""

    id: str
    new: Seat
    trials: list[Trial]
    max_positions: int | None
    """For each game."""


class Nondeterminism(Struct, frozen=True):
    """One version's two answers to the same inputs."""

    turn: int
    first: Choice
    again: Choice


class Finding(Struct, frozen=True):
    """A position in which the versions did not make the same, sound choice."""

    turn: int
    """0 for the start message."""
    drawing: str
    private_views: bool
    """Whether the seats observe different things there."""
    new: Choice
    old: Choice
    new_wavers: Nondeterminism | None = None
    old_wavers: Nondeterminism | None = None

    @property
    def is_shared_fault(self) -> bool:
        """Both broke down alike in mid-game, which is the same behaviour. A timeout proves nothing."""
        return bool(self.turn and self.old.fault and self.new.equals(self.old) and not self.old.timed_out)


class TrialRecord(Struct, frozen=True):
    positions: int
    """Those in which both chose the same."""
    cut_short: bool
    finding: Finding | None


class ShadowRecord(Struct, frozen=True, tag=True):
    id: str
    trials: list[TrialRecord]
    """Up to the first with a finding that is no shared fault."""


def play_shadowed(spec: ShadowSpec, pool: BotPool) -> ShadowRecord:
    records = []
    try:
        for trial in spec.trials:
            records.append(record := _try(trial, spec, pool))
            if record.finding and not record.finding.is_shared_fault:
                break
    finally:
        pool.close()
    return ShadowRecord(spec.id, records)


def _try(trial: Trial, spec: ShadowSpec, pool: BotPool) -> TrialRecord:
    match = trial.match
    pair = _Pair(trial, spec, pool)
    players = [pair if i == trial.seat else _FullBank(match, i, pool) for i in range(len(match.seats))]
    with suppress(_EnoughSeen):
        play_match(match, pool, players)
    finding = pair.finding
    if finding and not (finding.new.equals(finding.old) or finding.new.timed_out or finding.old.timed_out):
        finding = pair.check_determinism(finding)
    return TrialRecord(pair.agreed, pair.cut_short, finding)


class _EnoughSeen(Exception):  # noqa: N818 (it is no error)
    """Breaks off the match."""


class _Asked(NamedTuple):
    """A past position, as its seat saw it."""

    turn: int
    observation: Json

    def observe(self, seat: int) -> Json:
        return self.observation

    def observe_json(self, seat: int) -> bytes:
        return msgspec.json.encode(self.observation)


class _FullBank(Player):
    """Has its whole bank in every turn, so that what it is told never depends on timing."""

    def move(self, game: Position, actions: dict[int, Any], chunk: Chunk) -> None:
        self._set_bank(self._seat.limits.bank_ms / 1000)
        super().move(game, actions, chunk)


class _Version(_FullBank):
    """One version in the seat under test, with all its answers."""

    def __init__(self, trial: Trial, seat: Seat, role: str, pool: BotPool) -> None:
        seats = list(trial.match.seats)
        # The role keeps its process apart in the pool from others of the same version.
        seats[trial.seat] = replace(seat, version=f"{role} {seat.version}")
        super().__init__(replace(trial.match, seats=seats), trial.seat, pool)
        self.seat = seat
        self.choices: list[Choice] = []

    def greet(self, game: Game[Any]) -> Choice:
        self.start(game)
        self.choices.append(Choice(fault=self.fault))
        return self.choices[-1]

    def choose(self, position: Position) -> Choice:
        actions: dict[int, Json] = {}
        self.move(position, actions, chunk := Chunk())
        note = "".join(debug.note or "" for _, _, debug in chunk.debug)
        self.choices.append(Choice("" if self.fault else json_text(actions[self.index]), note, self.fault))
        return self.choices[-1]


class _Pair(Player):
    """Both versions, as the one player that the referee sees."""

    _game: Game[Any]

    def __init__(self, trial: Trial, spec: ShadowSpec, pool: BotPool) -> None:
        super().__init__(trial.match, trial.seat, pool)
        self._trial, self._max_positions = trial, spec.max_positions
        self._new = _Version(trial, spec.new, "new", pool)
        self._old = _Version(trial, self._seat, "old", pool)
        self._asked: list[_Asked] = []
        self._undecided: tuple[Game[Any], dict[int, Json]] | None = None
        self.agreed = 0
        self.cut_short = False
        self.finding: Finding | None = None

    def start(self, game: Game[Any]) -> None:
        self._game = game
        new, old = self._new.greet(game), self._old.greet(game)
        if new.fault or old.fault:
            self._stop_at(game, 0)

    def move(self, game: Position, actions: dict[int, Any], chunk: Chunk) -> None:
        self._decide()
        if self.agreed == self._max_positions:
            self.cut_short = True
            self.leave(self._game, self._game.result())
        self._asked.append(asked := _Asked(game.turn, game.observe(self.index)))
        new, old = self._new.choose(asked), self._old.choose(asked)
        if new.action and new.equals(old):
            self.agreed += 1
        elif new.resembles(old):
            self._undecided = (self._game.clone(), actions)  # the later seats have yet to add theirs
        else:
            self._stop_at(self._game, game.turn + 1)
        actions[self.index] = msgspec.json.decode(old.action)

    def fail(self, turn: int, status: Status, message: str) -> None:
        """The rules forfeit the action that both chose."""
        self._decide()
        for version in (self._new, self._old):
            version.fail(turn, status, message)
            version.choices[-1] = replace(version.choices[-1], fault=version.fault)
        self._stop_at(self._game, turn)

    def leave(self, game: Game[Any], result: Result) -> None:
        self._decide()
        self._new.leave(game, result)
        self._old.leave(game, result)
        if game.to_move():
            raise _EnoughSeen

    def _decide(self) -> None:
        """Judge the last two actions, if only their effect can tell whether they are one choice."""
        if self._undecided:
            (before, actions), self._undecided = self._undecided, None
            if not same_effect(before, actions, self.index, self._new.choices[-1]):
                self._stop_at(before, before.turn + 1)
            self.agreed += 1

    def _stop_at(self, game: Game[Any], turn: int) -> None:
        private_views = any(game.observe(seat) != game.observe(self.index) for seat in range(game.seats))
        self.finding = Finding(turn, game.draw(), private_views, self._new.choices[-1], self._old.choices[-1])
        raise _EnoughSeen

    def check_determinism(self, finding: Finding) -> Finding:
        """Add where each version disagrees with itself, if it does."""
        if self._new.seat.version == self._old.seat.version:
            wavering = Nondeterminism(finding.turn, finding.old, finding.new)
            return replace(finding, new_wavers=wavering, old_wavers=wavering)
        return replace(finding, new_wavers=self._repeat(self._new), old_wavers=self._repeat(self._old))

    def _repeat(self, version: _Version) -> Nondeterminism | None:
        """Give fresh processes the same inputs."""
        repeats = max(_FEWEST_REPEATS, min(_MOST_REPEATS, _REPEATED_POSITIONS // len(version.choices)))
        for _ in range(repeats):
            fresh = _Version(self._trial, version.seat, "fresh", self._pool)
            try:
                for asked, first in zip([None, *self._asked], version.choices, strict=True):
                    again = fresh.choose(asked) if asked else fresh.greet(self._game)
                    if again.timed_out:
                        break
                    # In the last position even the order of a list may be what set the versions apart.
                    alike = asked is not self._asked[-1] and again.resembles(first) if asked else False
                    if not (again.equals(first) or alike):
                        return Nondeterminism(asked.turn + 1 if asked else 0, first, again)
            finally:
                self._pool.kill_busy()
        return None
