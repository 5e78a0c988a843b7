"""A worker does this part of `arena check`: it takes a bot through all the steps after the build."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from arena.diagnose import steps
from arena.diagnose.margin import EXACT_SHARE, judge_time
from arena.diagnose.probe import (
    WHOLE,
    Divergence,
    Probe,
    ProbeMatch,
    ProbeRun,
    Sample,
    ask_again,
    ask_fresh,
    record,
)
from arena.diagnose.steps import DETERMINISM, FIRST_TURN, REUSE, START, WHOLE_MATCH, Step
from arena.errors import ArenaError
from arena.match import pondering
from arena.match.pool import BotPool
from arena.match.spec import Fault, MatchSpec, SeatResult

# Only the first match is played whole, so that a slow bot too is checked in reasonable time.
_LATER_MATCH, _REPEAT = Sample(turns=200, seconds=2.0), Sample(seconds=2.0)
_BRIEF = Sample(turns=10, seconds=0.2)
# Short matches are repeated more often, since chance could hide in a few turns.
_ENOUGH_TURNS, _MOST_REPEATS = 30, 6
_IDLE_TURNS, _IDLE_SHARE, _LONGEST_IDLE_SECONDS = 4, 5 * pondering.SHARE, 2.0
_CLOCK_SHARE = 0.5
"""A bot that thinks for this share of its limit is taken to stop by the clock."""


class CheckSpec(Struct, frozen=True, tag=True):
    id: str
    match: MatchSpec
    """The bot under test has seat 0, and its opponent all other seats."""
    adapted: bool = False
    """This is true if the bot speaks another protocol, through an adapter."""
    brief: bool = False
    """A brief check plays only the first turns from each seat, and takes none of the later steps."""


class CheckRecord(Struct, frozen=True, tag=True):
    """The check is over. Its steps were reported as they were decided."""

    id: str


def examine(spec: CheckSpec, report: Callable[[Step], None]) -> CheckRecord:
    """Report each step as it is decided. The steps that depend on a failed one are left out."""
    # However many opponents there are, they must not push a process under test out of the pool.
    with closing(BotPool(max_idle=None, exact_share=EXACT_SHARE)) as pool:
        _Examination(spec, pool, report).run()
    return CheckRecord(spec.id)


def _plan_matches(first: MatchSpec) -> list[ProbeMatch]:
    """The bot plays the first, second and last seat, each with its own seed. A solo game is played twice."""
    matches, count = [], len(first.seats)
    for number, seat in enumerate(sorted({0, 1, count - 1}) if count > 1 else [0, 0]):
        seats = first.seats[1:]
        seats.insert(seat, first.seats[0])
        spec = replace(first, id=f"match {number}", seed=first.seed + number, seats=seats)
        matches.append(ProbeMatch(spec, seat))
    return matches


class _Examination:
    def __init__(self, spec: CheckSpec, pool: BotPool, report: Callable[[Step], None]) -> None:
        self._spec, self._pool, self._report = spec, pool, report
        self._step = START
        self._probes: list[Probe] = []
        self._exit_crash: Fault | None = None
        self._reuse_agreed = False
        self._nondeterminism: steps.Disagreement | None = None
        """The reuse step may already find that two fresh processes disagree."""

    def run(self) -> None:
        for match in _plan_matches(self._spec.match):
            if failure := self._play(match):
                self._report(Step(self._step, "FAILED", failure))
                return
        if self._spec.brief:
            return
        self._report(self._judge_matches())
        self._report(self._judge_reuse())
        self._report(self._judge_determinism())
        self._report(judge_time([probe.run for probe in self._probes], adapted=self._spec.adapted))

    def _play(self, match: ProbeMatch) -> steps.FaultInMatch | steps.CrashOnEnd | None:
        """Play a match in a fresh process, which is kept for the reuse step if the bot offers that."""
        brief = self._spec.brief
        sample = _BRIEF if brief else _LATER_MATCH if self._probes else WHOLE
        probe = Probe(match, self._pool, match.spec.id, sample)
        record(probe, self._pool, before_moves=None if brief else partial(self._between_steps, probe))
        self._report_progress(probe.run)
        if probe.fault:
            return steps.FaultInMatch(_place(match, probe.fault.turn), probe.fault)
        if brief:
            self._pool.kill_busy()
            return None
        if self._step != WHOLE_MATCH:
            raise ArenaError("the match was over before the bot's first turn. Try another map or seed.")
        if process := probe.player.process:
            process.send(probe.run.end_line)
            process.wait_until_idle()
            if crash := _crash(probe, probe.run.end_line):
                return steps.CrashOnEnd(crash)
            if not (probe.player.offers_reuse or self._probes):
                process.finish()
                self._exit_crash = _crash(probe, b"")
            probe.player.release()
        self._probes.append(probe)
        return None

    def _between_steps(self, probe: Probe) -> None:
        self._report_progress(probe.run)
        # The opponent is quick. A wait stands in for a slow one, and shows what the bot would do meanwhile.
        process, limit = probe.player.process, probe.run.match.bot.limits.turn_ms / 1000
        if process and 0 < len(probe.run.turns) <= _IDLE_TURNS:
            process.wait_while_busy(min(_IDLE_SHARE * limit, _LONGEST_IDLE_SECONDS))

    def _report_progress(self, run: ProbeRun) -> None:
        """This is called between steps, when the rules have already judged the bot's last action."""
        sound = [exchange for exchange in run.exchanges[:2] if not exchange.choice.fault]
        if self._step == START and sound:
            self._report(Step(START, "ok", steps.Ready(sound[0].used)))
            self._step = FIRST_TURN
        if self._step == FIRST_TURN and len(sound) == 2:
            self._report(Step(FIRST_TURN, "ok", steps.FirstAction(sound[1].choice.action)))
            self._step = WHOLE_MATCH

    def _judge_matches(self) -> Step:
        first, *others = (probe.run for probe in self._probes)
        assert first.result
        stray = next(filter(None, (probe.report().stray for probe in self._probes)), "")
        standing = zip(first.match.spec.seats, first.result.ranks, first.result.scores, strict=True)
        warnings = {
            kind: text for each in self._probes for kind, text in (each.report().warnings or {}).items()
        }
        played = steps.WholeMatch(
            first.match.spec.game,
            len(first.turns),
            [
                SeatResult(seat.bot, seat.version, rank, score, "ok", None, None)
                for seat, rank, score in standing
            ],
            first.result.reason,
            [run.match.seat for run in others],
            stray,
            self._exit_crash,
            list(warnings.values()),
        )
        return Step(WHOLE_MATCH, "warning" if stray or self._exit_crash or warnings else "ok", played)

    def _judge_reuse(self) -> Step:
        """Each of two processes is given the match that the other played when it was fresh."""
        one, other = self._probes[:2]
        if not (one.player.offers_reuse and other.player.offers_reuse):
            return Step(REUSE, "ok", steps.NotCompared("not offered"))
        agreed = 0
        for earlier, run in ((one.run, other.run), (other.run, one.run)):
            used = Probe(run.match, self._pool, earlier.match.spec.id, _REPEAT)
            used.begin(run.setup)
            # A tournament would go on with a new process, but here that would hide the bot's mistake.
            if fault := used.player.restart_fault or used.fault:
                return Step(REUSE, "FAILED", steps.FaultInMatch(_place(run.match, 0), fault))
            divergence = ask_again(run, used)
            self._pool.kill_busy()
            if divergence:
                return self._blame(run, divergence)
            agreed += len(used.run.turns)
        self._reuse_agreed = agreed > 0
        return Step(REUSE, "ok", steps.Agreement(agreed))

    def _blame(self, run: ProbeRun, divergence: Divergence) -> Step:
        """Find out whether a used process diverged because it was used, or because the bot's moves vary."""
        disagreement = self._disagreement(run, divergence)
        if divergence.again.choice.fault:
            return Step(REUSE, "FAILED", disagreement)
        if disagreement.excuse:  # An adapter restarts its bot anyway, and a clock may agree by luck.
            self._nondeterminism = disagreement
        for _ in range(_MOST_REPEATS):
            if not self._nondeterminism and (found := ask_fresh(run.until(divergence.turn), self._pool)[1]):
                self._nondeterminism = self._disagreement(run, found)
        if self._nondeterminism:
            return Step(REUSE, "ok", steps.NotCompared("moves vary"))
        return Step(REUSE, "FAILED", disagreement)

    def _judge_determinism(self) -> Step:
        agreed, found = 0, self._nondeterminism
        for repeat in range(_MOST_REPEATS):
            compared_both = repeat >= (1 if self._reuse_agreed else 2)
            if found or (compared_both and agreed >= _ENOUGH_TURNS):
                break
            run = self._probes[repeat % len(self._probes)].run
            turns, divergence = ask_fresh(run, self._pool, _REPEAT)
            found = self._disagreement(run, divergence) if divergence else None
            agreed += turns
            if compared_both and turns < len(run.turns):
                break  # The bot is too slow to be asked any more.
        if found:
            return Step(DETERMINISM, "warning" if found.excuse else "FAILED", found)
        return Step(DETERMINISM, "ok", steps.Agreement(agreed))

    def _disagreement(self, run: ProbeRun, divergence: Divergence) -> steps.Disagreement:
        found = steps.Disagreement(_place(run.match, divergence.turn), divergence)
        if divergence.again.choice.fault:
            return found
        if self._spec.adapted:
            return replace(found, excuse="adapter")
        quicker_ms = min(divergence.first.wall, divergence.again.wall) * 1000
        if quicker_ms > _CLOCK_SHARE * run.match.bot.limits.turn_ms:
            return replace(found, excuse="clock")
        return found


def _place(match: ProbeMatch, turn: int) -> steps.Place:
    return steps.Place(match.spec.seed, match.seat, turn)


def _crash(probe: Probe, sent: bytes) -> Fault | None:
    """Say how the probe's process has died, unless it still runs or has exited with code 0."""
    match, process = probe.run.match, probe.player.process
    if not (process and (cause := process.describe_crash())):
        return None
    return Fault(
        match.seat, "crash", 0, match.bot.as_authored(cause), sent.decode(), stderr=probe.report().log
    )
