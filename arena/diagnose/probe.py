"""A bot under close watch: it plays a match, and other processes of it are asked the same again."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.diagnose.choices import Choice, json_text
from arena.diagnose.shadow import Trial
from arena.games.interface import Game, Json, Result
from arena.match import protocol
from arena.match.live import STOPPED
from arena.match.player import Player, Position
from arena.match.pool import BotPool
from arena.match.process import BotError, BotProcess
from arena.match.referee import play_match
from arena.match.replay import Chunk
from arena.match.spec import Fault, MatchSpec, Seat

EXACT_SHARE = 0.5
"""Times above this share of a limit leave out the wait for a core."""

# What follows the first match is a sample, so that a slow bot is checked in reasonable time too.
_SAMPLE_SECONDS = 2.0
_FEWEST_TURNS, _MOST_TURNS = 5, 200


class CheckSpec(Struct, frozen=True, tag=True):
    id: str
    trials: list[Trial]
    """An opponent without a program makes random moves."""
    adapted: bool
    """Whether the bot speaks another protocol, through an adapter."""


class CheckRecord(Struct, frozen=True, tag=True):
    """The end of a check, whose steps came as news."""

    id: str


class Exchange(NamedTuple):
    """A past turn. It can stand in for the game, to ask that turn again."""

    turn: int
    """The steps before it."""
    observation: Json
    bank: float
    choice: Choice
    used: float
    wall: float

    def observe(self, seat: int) -> Json:
        return self.observation

    def observe_json(self, seat: int) -> bytes:
        return msgspec.json.encode(self.observation)


@dataclass
class ProbeRun:
    """What one process did in one match. Times are in seconds."""

    trial: Trial
    start_line: bytes = b""
    start_used: float = 0.0
    offers_reuse: bool = False
    exchanges: list[Exchange] = field(default_factory=list)
    began: float = 0.0
    """The time of day of its first action, by when it has seeded its dice."""
    fault: Fault | None = None
    result: Result | None = None
    stray: str = ""
    end_crash: Fault | None = None
    """If it died of the `end` message."""
    exit_crash: Fault | None = None
    """If it died of the end of its input."""

    @property
    def bot(self) -> Seat:
        return self.trial.match.seats[self.trial.seat]


class Divergence(NamedTuple):
    """Where a process did not do what another had done."""

    first: ProbeRun
    again: ProbeRun

    @property
    def turns(self) -> tuple[Exchange, Exchange]:
        return self.first.exchanges[len(self.again.exchanges) - 1], self.again.exchanges[-1]


def sit(trial: Trial, pool: BotPool, *, whole: bool, reached: Callable[[ProbeRun], None]) -> ProbeRun:
    """Play a match in a fresh process. `reached` hears of a sound start, and of a sound first turn."""
    subject = _Subject(trial, pool, whole=whole, reached=reached)
    players = [
        subject if index == trial.seat else (Player if seat.program else _Dice)(trial.match, index, pool)
        for index, seat in enumerate(trial.match.seats)
    ]
    with suppress(_EnoughSeen):
        play_match(trial.match, pool, players)
    return subject.finished()


def ask_again(
    first: ProbeRun, pool: BotPool, *, after: ProbeRun | None = None, turns: int | None = None
) -> tuple[int, Divergence | None]:
    """Give the same inputs to a fresh process, or to the one that played `after`.

    Returns the number of turns with the same choice, and what came then if it was something else.
    """
    if not after:
        # Dice that are seeded with the time of day repeat themselves within a second.
        time.sleep(min(1.0, max(0.0, int(first.began) + 1.02 - time.time())))
    subject = _Subject(first.trial, pool, whole=False, reached=lambda _: None)
    try:
        agreed = subject.repeat(first, after, turns)
        again = subject.finished()
        return agreed, Divergence(first, again) if again.fault or agreed < len(again.exchanges) else None
    finally:
        pool.kill_busy()


class _EnoughSeen(Exception):  # noqa: N818 (it is no error)
    """Breaks off the match."""


class _Dice(Player):
    """The opponent in a game that has no built-in bots."""

    def __init__(self, spec: MatchSpec, index: int, pool: BotPool) -> None:
        super().__init__(spec, index, pool)
        self.fault = None  # having no program does not make it absent

    def start(self, game: Game[Any]) -> None:
        self._game, self._dice = game, Random(f"{self._spec.seed} {self.index}")

    def move(self, game: Position, actions: dict[int, Any], chunk: Chunk) -> None:
        actions[self.index] = self._game.sample_action(self.index, self._dice)


class _Subject(Player):
    _game: Game[Any]

    def __init__(
        self, trial: Trial, pool: BotPool, *, whole: bool, reached: Callable[[ProbeRun], None]
    ) -> None:
        super().__init__(trial.match, trial.seat, pool)
        self._pool_key = _key_of(trial)
        self._sitting, self._whole, self._reached = ProbeRun(trial), whole, reached
        self._first_turn_told = False

    @property
    def _watched(self) -> BotProcess:
        assert self._process
        return self._process

    def start(self, game: Game[Any]) -> None:
        self._game = game
        self._open(self._start_line(game), None)

    def _open(self, line: bytes, idle: BotProcess | None) -> None:
        """Unlike in a tournament, a reused process that fails is not replaced."""
        assert self._seat.program
        self._sent = self._sitting.start_line = line
        try:
            self._greet(idle or self._pool.launch(self._seat.program))
        except BotError as error:
            self.fail(0, error.status, str(error))
        else:
            self._sitting.start_used, self._sitting.offers_reuse = self._watched.last_used, self._reusable
            self._reached(self._sitting)

    def move(self, game: Position, actions: dict[int, Any], chunk: Chunk) -> None:
        self._tell_first_turn()
        if not self._whole and (self._sampled() or len(self._times) >= _MOST_TURNS):
            self.leave(self._game, replace(self._game.result(), reason=STOPPED))
        self._ask(game, actions, chunk)

    def _ask(self, game: Position, actions: dict[int, Any], chunk: Chunk) -> None:
        sitting, observation = self._sitting, game.observe(self.index)
        asked = Exchange(game.turn, observation, self._bank, Choice(), 0, 0)
        began = time.monotonic()
        super().move(asked, actions, chunk)
        if not self.fault:
            wall, choice = time.monotonic() - began, Choice(json_text(actions[self.index]))
            sitting.exchanges.append(asked._replace(choice=choice, used=self._watched.last_used, wall=wall))
            sitting.began = sitting.began or time.time()

    def _sampled(self) -> bool:
        return len(self._times) >= _FEWEST_TURNS and sum(self._times) > _SAMPLE_SECONDS

    def _tell_first_turn(self) -> None:
        """Only once the rules have accepted its action."""
        if self._sitting.exchanges and not self._first_turn_told:
            self._first_turn_told = True
            self._reached(self._sitting)

    def leave(self, game: Game[Any], result: Result) -> None:
        if self._process:
            self._tell_first_turn()
            self._sitting.result = result
            self._see_off(protocol.end_line(result, game.observe_json(self.index)))
        raise _EnoughSeen

    def _see_off(self, line: bytes) -> None:
        process = self._watched
        self._process = None
        process.send(line)
        process.wait_until_idle()
        self._sitting.end_crash = self._crash_of(process, line)
        if self._reusable:
            self._pool.keep(process, self._pool_key)
        else:
            process.finish()
            self._sitting.exit_crash = self._crash_of(process, b"")
            self._pool.kill(process)

    def _crash_of(self, process: BotProcess, sent: bytes) -> Fault | None:
        if not (cause := self._as_authored(process.describe_crash())):
            return None
        return Fault(self.index, "crash", 0, cause, sent=sent.decode(), stderr=self.log())

    def repeat(self, first: ProbeRun, after: ProbeRun | None, turns: int | None) -> int:
        self._open(first.start_line, self._pool.take_idle(_key_of(after.trial)) if after else None)
        for agreed, asked in enumerate(first.exchanges[:turns]):
            if self.fault or (turns is None and self._sampled()):
                return agreed
            self._set_bank(asked.bank)
            self._ask(asked, {}, Chunk())
            if self.fault or not _alike(asked.choice, self._sitting.exchanges[-1].choice):
                return agreed
        return len(self._sitting.exchanges)

    def finished(self) -> ProbeRun:
        self._sitting.fault, self._sitting.stray = self.fault, self.output.first_stray
        return self._sitting


def _alike(one: Choice, other: Choice) -> bool:
    return one.equals(other) or one.resembles(other)


def _key_of(trial: Trial) -> tuple[str, str]:
    """Keeps the process of each trial apart in the pool."""
    return trial.match.game, f"checked in {trial.match.id}"
