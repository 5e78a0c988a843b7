"""The worker's part of `arena check`: the steps from the start on, and what fails each."""

from collections.abc import Callable

from arena.diagnose.margin import judge_time
from arena.diagnose.probe import EXACT_SHARE, CheckRecord, CheckSpec, Divergence, ProbeRun, ask_again, sit
from arena.errors import ArenaError
from arena.match.pool import BotPool
from arena.match.spec import Fault
from arena.views.text.checklist import (
    DETERMINISM,
    FIRST_TURN,
    REUSE,
    START,
    WHOLE_MATCH,
    Step,
    clip,
    count,
    evidence,
    milliseconds,
)

# Short matches are asked again more often, since chance could hide in a few turns.
_ENOUGH_TURNS, _MOST_REPEATS = 30, 6
_CLOCK_SHARE = 0.5
"""A bot that thinks for this share of its limit is taken to stop by the clock."""

_MENDS = {
    "crash": "Mend: remove the cause of this error.",
    "illegal": "Mend: send only actions that the rules allow. The game's page in the manual lists them.",
}
_OTHER_SEAT = "It played in seat 0. Does it take its own side from `seat` in the start message?"
_END_MEND = "Mend: look at each message's `type`. `end` has no `turn`, and needs no reply."
_EXIT_MEND = "That costs no match. Mend: leave the loop when there is no more input."
_STRAY_MEND = "That is no fault, but it can garble a reply. Mend: print to stderr."
_NO_OFFER = 'or do not offer reuse ("reuse": false; with the SDK, `run(..., reuse=False)`).'
_SEED_MEND = (
    "Mend: seed all dice with the `seed` of each start message (with the SDK, use `self.rng`),\n"
    "and end a search by nodes or depth, not by the clock."
)
_UNREPEATABLE = "It can play in tournaments, but its matches cannot be repeated."


def examine(spec: CheckSpec, tell: Callable[[Step], None]) -> CheckRecord:
    """Tell each step as it is decided. Those that depend on a failed one are left out."""
    pool = BotPool(max_idle=None, exact_share=EXACT_SHARE)
    try:
        _Examination(spec, pool, tell).run()
    finally:
        pool.kill_busy()
        pool.close()
    return CheckRecord(spec.id)


class _Examination:
    def __init__(self, spec: CheckSpec, pool: BotPool, tell: Callable[[Step], None]) -> None:
        self._spec, self._pool, self._tell = spec, pool, tell
        self._under_way = START
        self._sittings: list[ProbeRun] = []
        self._wavering: Divergence | None = None
        """Between fresh processes."""
        self._reuse_agreed = 0

    def run(self) -> None:
        if failure := self._play():
            self._tell(failure)
            return
        self._tell(self._whole_match())
        self._tell(self._reuse())
        self._tell(self._determinism())
        self._tell(judge_time(self._sittings, adapted=self._spec.adapted))

    def _play(self) -> Step | None:
        for trial in self._spec.trials:
            sitting = sit(trial, self._pool, whole=not self._sittings, reached=self._reached)
            if fault := sitting.fault:
                hint = [_OTHER_SEAT] if trial.seat and fault.status not in ("timeout", "memory") else []
                summary = _place(sitting, fault.turn)
                return Step(self._under_way, "FAILED", summary, [*_explain(fault), *hint])
            if crash := sitting.end_crash:
                summary = "it crashes on the `end` message"
                return Step(self._under_way, "FAILED", summary, [*evidence(crash), _END_MEND])
            if self._under_way != WHOLE_MATCH:
                raise ArenaError("the match was over before the bot's first turn. Try another map or seed.")
            self._sittings.append(sitting)
        return None

    def _reached(self, sitting: ProbeRun) -> None:
        if self._under_way == START:
            self._tell(Step(START, "ok", f"ready after {milliseconds(sitting.start_used)}"))
            self._under_way = FIRST_TURN
        elif self._under_way == FIRST_TURN:
            action = sitting.exchanges[0].choice.action
            self._tell(Step(FIRST_TURN, "ok", f"answered {action:.60}{'...' * (len(action) > 60)}"))
            self._under_way = WHOLE_MATCH

    def _whole_match(self) -> Step:
        first, *others = self._sittings
        assert first.result
        seats, result = first.trial.match.seats, first.result
        summary = count(len(first.exchanges), "turn")
        if len(seats) > 1:
            summary += f" against {seats[1].bot}, rank {result.ranks[0]} of {len(seats)} ({result.reason})"
            summary += f"; also tried seat {' and '.join(str(other.trial.seat) for other in others)}"
        else:
            summary += f", score {result.scores[0]:,} ({result.reason})"
        details = []
        if stray := next((each.stray for each in self._sittings if each.stray), ""):
            details += [f"It prints what is no reply on stdout: {stray}", _STRAY_MEND]
        if crash := first.exit_crash:
            details += ["It crashes when its input is closed.", *evidence(crash), _EXIT_MEND]
        return Step(WHOLE_MATCH, "warning" if details else "ok", summary, details)

    def _reuse(self) -> Step:
        """Each of two processes gets the match that the other played when it was fresh."""
        one, other = self._sittings[:2]
        if not (one.offers_reuse and other.offers_reuse):
            return Step(REUSE, "ok", "not offered, so each match starts a new process")
        for played, asked in ((one, other), (other, one)):
            agreed, divergence = ask_again(asked, self._pool, after=played)
            self._reuse_agreed += agreed
            if divergence:
                return self._blame(divergence)
        return Step(
            REUSE, "ok", f"a used process chose as a fresh one in {count(self._reuse_agreed, 'turn')}"
        )

    def _blame(self, divergence: Divergence) -> Step:
        fault = divergence.again.fault
        if fault and not fault.turn:
            mend = f"Mend: after `end`, go on reading and answer the next `start`,\n{_NO_OFFER}"
            return Step(REUSE, "FAILED", "offered, but it starts no second match", [*evidence(fault), mend])
        mend = f"Mend: reset all that it remembers at each start message,\n{_NO_OFFER}"
        if fault:
            summary = f"only a used process fails at {_place(divergence.first, fault.turn)}"
            return Step(REUSE, "FAILED", summary, [*evidence(fault), mend])
        if self._spec.adapted or self._thinks_by_the_clock(divergence):
            self._wavering = divergence  # an adapter starts its bot afresh, and a clock may agree by luck
        for _ in range(_MOST_REPEATS):
            if not self._wavering:
                _, self._wavering = ask_again(
                    divergence.first, self._pool, turns=len(divergence.again.exchanges)
                )
        if self._wavering:
            return Step(REUSE, "ok", "it starts a second match; its moves vary, so they were not compared")
        details = [*_contrast(divergence, "fresh", "used"), mend]
        return Step(REUSE, "FAILED", "offered, but one match changes how it plays the next", details)

    def _determinism(self) -> Step:
        agreed, divergence = 0, self._wavering
        for repeat in range(_MOST_REPEATS):
            compared_both = repeat >= (1 if self._reuse_agreed else 2)
            if divergence or (compared_both and agreed >= _ENOUGH_TURNS):
                break
            sitting = self._sittings[repeat % len(self._sittings)]
            more, divergence = ask_again(sitting, self._pool)
            agreed += more
            if compared_both and more < len(sitting.exchanges):
                break  # it is too slow to be asked any more
        if not divergence:
            return Step(DETERMINISM, "ok", f"the same inputs gave the same moves in {count(agreed, 'turn')}")
        if fault := divergence.again.fault:
            summary = f"given the same inputs, it fails at {_place(divergence.first, fault.turn)}"
            return Step(DETERMINISM, "FAILED", summary, _explain(fault))
        summary, contrast = "the same inputs gave different moves", _contrast(divergence, "first", "again")
        if self._spec.adapted:
            cause = "A bot of another protocol may have no seed to use, or think by the clock."
        elif self._thinks_by_the_clock(divergence):
            cause = "It seems to think by the clock."
        else:
            return Step(DETERMINISM, "FAILED", summary, [*contrast, _SEED_MEND])
        return Step(DETERMINISM, "warning", summary, [*contrast, cause, _UNREPEATABLE])

    def _thinks_by_the_clock(self, divergence: Divergence) -> bool:
        limit = divergence.first.bot.limits.turn_ms / 1000
        return all(turn.wall > _CLOCK_SHARE * limit for turn in divergence.turns)


def _explain(fault: Fault) -> list[str]:
    """The message of a timeout or a protocol fault holds its own mend."""
    return [*evidence(fault), *filter(None, [_MENDS.get(fault.status)])]


def _place(sitting: ProbeRun, turn: int) -> str:
    when = f"turn {turn}" if turn else "start-up"
    return f"seed {sitting.trial.match.seed}, seat {sitting.trial.seat}, {when}"


def _contrast(divergence: Divergence, *labels: str) -> list[str]:
    turns = divergence.turns
    answers = [
        f"  {label + ':':<6} {clip(turn.choice.action)}" for label, turn in zip(labels, turns, strict=True)
    ]
    return [f"At {_place(divergence.first, turns[0].turn + 1)}:", *answers]
