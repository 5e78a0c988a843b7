"""A probe records what one process of a bot is sent and answers. `ask_again` sends the same to another."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import inf
from random import Random
from typing import Any, NamedTuple, Self, TypeAlias

import msgspec
from msgspec import Struct

from arena.diagnose.choices import Choice
from arena.games.interface import Game, Json, Result
from arena.match import protocol
from arena.match.player import FunctionPlayer, Player, SeatReport
from arena.match.pool import BotPool
from arena.match.process_player import ProcessPlayer
from arena.match.referee import AfterMoves, Referee, StopMatch
from arena.match.replay import Move
from arena.match.spec import Fault, MatchSpec, Seat

_FEWEST_SAMPLED_TURNS = 5
# A bot that flips one coin passes for deterministic in 1 of 2**repeats checks. Short games get more repeats.
_FEWEST_REPEATS, _MOST_REPEATS = 7, 12
_REPEATED_POSITIONS = 1000


class ProbeMatch(Struct, frozen=True):
    """The bot under test has `seat` in this match. An opponent without a program makes random moves."""

    spec: MatchSpec
    seat: int

    @property
    def bot(self) -> Seat:
        return self.spec.seats[self.seat]

    @property
    def opponents(self) -> list[str]:
        return [each.bot for index, each in enumerate(self.spec.seats) if index != self.seat]

    def with_bot(self, bot: Seat) -> "ProbeMatch":
        seats = [bot if index == self.seat else each for index, each in enumerate(self.spec.seats)]
        return ProbeMatch(msgspec.structs.replace(self.spec, seats=seats), self.seat)


class Exchange(Struct):
    """A bot was sent one message, and answered it. Turn 0 stands for the start message."""

    turn: int
    choice: Choice
    observation_json: bytes = b""
    bank_ms: int = 0
    used: float = 0.0
    """The bot was charged this many seconds."""
    wall: float = 0.0
    """The answer took this many seconds by the wall clock."""


@dataclass
class ProbeRun:
    """This is what one process was sent and answered in one match."""

    match: ProbeMatch
    setup: Json = None
    exchanges: list[Exchange] = field(default_factory=list)
    """The start message comes first. Only the last exchange can have a fault."""
    result: Result | None = None
    end_line: bytes = b""
    first_action_at: float = 0.0
    """By this time of day, in seconds, the bot had seeded its dice."""

    @property
    def turns(self) -> list[Exchange]:
        return self.exchanges[1:]

    def until(self, turn: int) -> Self:
        return replace(self, exchanges=[each for each in self.exchanges if each.turn <= turn])


class Divergence(Struct, frozen=True):
    """Two processes got the same inputs. Here they chose differently, or at least one of them faulted."""

    first: Exchange
    again: Exchange

    @property
    def turn(self) -> int:
        return self.first.turn


class Sample(NamedTuple):
    """A probe is asked no more once it has played this many turns, or thought for this many seconds."""

    turns: float = inf
    seconds: float = inf


WHOLE = Sample()


class Probe:
    """This player wraps a bot's process, and records its `run`.

    Its process is a fresh one, unless an earlier probe with the same `role` has released one. When the match
    is over the process still runs, and the caller decides how it ends.
    """

    def __init__(
        self, match: ProbeMatch, pool: BotPool, role: str, sample: Sample = WHOLE, *, full_bank: bool = False
    ) -> None:
        self.player = ProcessPlayer(match.spec, match.seat, pool, role=role, full_bank=full_bank)
        self.full_bank = full_bank
        """If this is true, the probe and its opponents have their whole bank in every turn."""
        self.run = ProbeRun(match)
        self._sample, self._seconds = sample, 0.0

    @property
    def fault(self) -> Fault | None:
        return self.player.fault

    def has_enough(self) -> bool:
        turns, sample = len(self.run.exchanges) - 1, self._sample
        return turns >= sample.turns or (turns >= _FEWEST_SAMPLED_TURNS and self._seconds > sample.seconds)

    def start(self, game: Game[Any]) -> None:
        self.begin(game.setup(self.run.match.seat))

    def begin(self, setup: Json) -> None:
        self.run.setup = setup
        self.player.begin(setup)
        used = self.player.process.last_used if self.player.process else 0.0
        self.run.exchanges.append(Exchange(0, Choice(fault=self.fault), used=used))

    def move(self, game: Game[Any]) -> Move:
        if self.has_enough():
            raise StopMatch
        return self.ask(game.turn + 1, game.observe_json(self.run.match.seat))

    def ask(self, turn: int, observation_json: bytes) -> Move:
        began = time.perf_counter()
        move = self.player.ask(turn, observation_json)
        wall, used = time.perf_counter() - began, move.ms / 1000
        choice = Choice.of(move, self.fault)
        self.run.exchanges.append(Exchange(turn, choice, observation_json, move.bank_ms, used, wall))
        self.run.first_action_at = self.run.first_action_at or time.time()
        self._seconds += used
        return move

    def forfeit(self, turn: int, reason: str) -> None:
        self.player.forfeit(turn, reason)
        last = self.run.exchanges[-1]
        last.choice = msgspec.structs.replace(last.choice, fault=self.fault)

    def leave(self, game: Game[Any], result: Result) -> None:
        if not self.run.result:
            self.run.result = result
            self.run.end_line = protocol.end_line(result, game.observe_json(self.run.match.seat))

    def report(self) -> SeatReport:
        return self.player.report()


def record(
    probe: Probe,
    pool: BotPool,
    *,
    before_moves: Callable[[], None] | None = None,
    after_moves: AfterMoves | None = None,
) -> None:
    """Play the probe's match until the probe is out or has had enough. The hooks are as in `Referee.play`."""
    spec = probe.run.match.spec

    def player(seat: int) -> Player:
        if seat == probe.run.match.seat:
            return probe
        if spec.seats[seat].program:
            return ProcessPlayer(spec, seat, pool, full_bank=probe.full_bank)
        dice = Random(f"{spec.seed} {seat}")
        return FunctionPlayer(seat, lambda game, seat: game.sample_action(seat, dice))

    def go_on(_game: Game[Any]) -> None:
        if probe.run.result:
            raise StopMatch
        if before_moves:
            before_moves()

    Referee(spec, [player(seat) for seat in range(len(spec.seats))]).play(go_on, after_moves)


Alike: TypeAlias = Callable[[Exchange, Choice], bool]
"""It says whether a choice counts as the one that was made in an exchange."""


def _resembles(first: Exchange, again: Choice) -> bool:
    return again.resembles(first.choice)


def ask_again(first: ProbeRun, probe: Probe, alike: Alike = _resembles) -> Divergence | None:
    """Give a probe those inputs of `first` that it has not had yet, up to the first divergence.

    `first` may still be growing. `alike` is asked only about actions that are not equal.
    """
    for exchange in first.exchanges[len(probe.run.exchanges) :]:
        if probe.has_enough():
            break
        if exchange.turn:
            probe.player.set_bank(exchange.bank_ms / 1000)
            probe.ask(exchange.turn, exchange.observation_json)
        else:
            probe.begin(first.setup)
        again = probe.run.exchanges[-1]
        faulted = exchange.choice.fault or again.choice.fault
        if not faulted and exchange.turn <= first.match.spec.opening_turns:
            continue  # The answers in a position's opening were discarded, so there is nothing to compare.
        if faulted or not (again.choice.equals(exchange.choice) or alike(exchange, again.choice)):
            return Divergence(exchange, again)
    return None


def ask_fresh(
    first: ProbeRun, pool: BotPool, sample: Sample = WHOLE, alike: Alike = _resembles
) -> tuple[int, Divergence | None]:
    """Give a run's inputs to a fresh process of the same bot. Also return how many turns it was asked."""
    # Dice that are seeded with the time of day repeat themselves within the same second.
    time.sleep(min(1.0, max(0.0, int(first.first_action_at) + 1.02 - time.time())))
    probe = Probe(first.match, pool, "fresh", sample)
    try:
        divergence = ask_again(first, probe, alike)
        return len(probe.run.turns), divergence
    finally:
        pool.kill_busy()


def find_nondeterminism(run: ProbeRun, pool: BotPool) -> Divergence | None:
    """Ask several fresh processes the same, and return where one of them chose differently."""

    def alike(first: Exchange, again: Choice) -> bool:
        # In the last position, even the order of a list may be what set the versions apart.
        return first is not run.exchanges[-1] and again.resembles(first.choice)

    for _ in range(max(_FEWEST_REPEATS, min(_MOST_REPEATS, _REPEATED_POSITIONS // len(run.exchanges)))):
        _, found = ask_fresh(run, pool, alike=alike)
        if found and not (found.again.choice.timed_out or found.again.choice.equals(found.first.choice)):
            return found
    return None
