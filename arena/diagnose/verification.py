"""A worker does this part of `arena run --verify`: it gives a bot the inputs of matches that it has played."""

from contextlib import closing, suppress
from typing import Any, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from arena.diagnose.choices import Choice
from arena.diagnose.probe import Exchange, Probe, ProbeMatch, ProbeRun, Sample, ask_again, find_nondeterminism
from arena.errors import ArenaError
from arena.game_file import GameSource, load_engine
from arena.games.interface import Game, Result
from arena.match import protocol
from arena.match.inputs import RecordedPlayer, play_again
from arena.match.pool import BotPool
from arena.match.replay import Move, Replay
from arena.match.spec import Fault, Program

Finding: TypeAlias = Literal["same", "changed", "nondeterministic", "unknown"]

_SAMPLE = Sample(seconds=20)


class SampledMatch(Struct, frozen=True):
    replay: bytes
    faults: list[Fault]
    seat: int


class VerifySpec(Struct, frozen=True, tag=True):
    id: str
    program: Program
    reuse: bool
    matches: list[SampledMatch]
    source: GameSource | None = None
    """The rules, if the game is a Python file."""


class VerifyRecord(Struct, frozen=True, tag=True):
    id: str
    finding: Finding


def verify(spec: VerifySpec, pool: BotPool) -> VerifyRecord:
    if spec.source:
        load_engine(spec.source)
    finding: Finding = "unknown"
    for match in spec.matches:
        if stored := _stored_run(match, spec):
            with closing(pool):
                found = _compare(stored, pool)
            if found in ("changed", "nondeterministic"):
                return VerifyRecord(spec.id, found)
            finding = "same" if found == "same" else finding
    return VerifyRecord(spec.id, finding)


def _compare(stored: ProbeRun, pool: BotPool) -> Finding:
    probe = Probe(stored.match, pool, "verified", _SAMPLE)
    divergence = ask_again(stored, probe)
    if divergence and (divergence.first.choice.timed_out or divergence.again.choice.timed_out):
        return "same" if divergence.turn > 1 else "unknown"  # A timeout may be the machine's doing.
    if not divergence or divergence.again.choice.equals(divergence.first.choice):
        return "same"
    # A bot that carries something over from match to match does not answer as a fresh process does.
    if probe.player.process and probe.player.offers_reuse:
        probe.player.process.send(stored.end_line)
        probe.player.release()
        if ask_again(probe.run, Probe(stored.match, pool, "verified")):
            return "nondeterministic"
    pool.kill_busy()
    return "nondeterministic" if find_nondeterminism(probe.run, pool) else "changed"


def _stored_run(match: SampledMatch, spec: VerifySpec) -> ProbeRun | None:
    """None for a replay that cannot be played again, as under other rules."""
    with suppress(ArenaError):
        replay = Replay(match.replay)
        recorded = ProbeMatch(replay.spec(), match.seat)
        run = ProbeRun(recorded.with_bot(replace(recorded.bot, program=spec.program, reuse=spec.reuse)))
        play_again(replay, match.faults, match.seat, lambda fault: _NotingPlayer(replay, fault, run))
        return run if run.exchanges else None
    return None


class _NotingPlayer(RecordedPlayer):
    """It notes in `run` what a recorded bot was sent, and what it answered."""

    def __init__(self, replay: Replay, fault: Fault | None, run: ProbeRun) -> None:
        super().__init__(replay, run.match.seat, fault)
        self._run = run

    def start(self, game: Game[Any]) -> None:
        super().start(game)
        self._run.setup = game.setup(self._seat)
        self._run.exchanges.append(Exchange(0, Choice(fault=self.fault)))

    def move(self, game: Game[Any]) -> Move:
        move = super().move(game)
        choice = Choice.of(move, self.fault)
        self._run.exchanges.append(
            Exchange(game.turn + 1, choice, game.observe_json(self._seat), move.bank_ms)
        )
        return move

    def leave(self, game: Game[Any], result: Result) -> None:
        self._run.end_line = self._run.end_line or protocol.end_line(result, game.observe_json(self._seat))
