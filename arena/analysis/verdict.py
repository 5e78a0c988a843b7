"""The result of a regression test. `--json` writes these records, so their fields are a promise to users."""

import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from arena.analysis.commands import flags, option_flags
from arena.analysis.regression_test import Record, Trial
from arena.config.maps import RANDOM_MAP
from arena.match.spec import Status
from arena.stats.pair_likelihood import Lead, estimate_lead
from arena.stats.sequential import MAX_REPEATS
from arena.store.schema import PlannedBot, StoredMatch

Verdict: TypeAlias = Literal["PASS", "FAIL", "INCONCLUSIVE"]
_WORST_FIRST = ("FAIL", "INCONCLUSIVE", "PASS")


class Side(Struct, frozen=True):
    bot: str
    version: str
    faults: dict[str, int]
    """By status."""
    mean_ms: float | None
    max_ms: float | None
    started: bool
    """False if it failed at start-up in every match."""


class Loss(Struct, frozen=True):
    seed: int
    match: str
    turns: int
    command: str


class NewFault(Struct, frozen=True):
    """A kind of fault that the old version never had, with its first case."""

    status: Status
    count: int
    seed: int
    match: str
    turn: int
    message: str
    stderr: str
    command: str


class _Figures(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    against: str
    pairs: int
    elo: float | None
    """The new version's lead. It and one end of the interval are None after a clean sweep."""
    elo_low: float | None
    elo_high: float | None
    llr: float


class Baseline(_Figures, frozen=True, kw_only=True):
    """The test against one old version."""

    reason: str
    """Why it ended, as a word or two for programs."""
    message: str
    seed: int
    elo0: float
    elo1: float
    llr_lower: float
    llr_upper: float
    counts: list[int]
    """Pairs by the new version's points, from 0 to 2. Repeats that add nothing are left out."""
    wins: int
    draws: int
    losses: int
    new: Side
    old: Side
    new_faults: list[NewFault]
    lost: list[Loss]
    """The seeds lost from both seats, shortest match first."""


class Regression(_Figures, frozen=True, kw_only=True):
    """True if it passed. With several baselines, its figures are those of the one that went worst."""

    game: str
    bot: str
    mode: str
    baselines: list[Baseline]

    def __bool__(self) -> bool:
        return self.verdict == "PASS"

    def __repr__(self) -> str:
        return f"<arena.Regression {self.verdict}: {self.bot} against {self.against}, {self.pairs:,} pairs>"


def conclude(trials: Sequence[Trial]) -> Regression:
    baselines = [_baseline(trial) for trial in trials]
    worst = min(baselines, key=lambda each: (_WORST_FIRST.index(each.verdict), _score(each.counts)))
    return Regression(
        **{name: getattr(worst, name) for name in _Figures.__struct_fields__},
        game=trials[0].plan.game,
        bot=trials[0].new.name,
        mode=trials[0].terms.mode,
        baselines=baselines,
    )


def lead(trial: Trial) -> Lead:
    return Lead(0.0, 0.0, 0.0) if trial.identical else estimate_lead(trial.test.counts)


def _baseline(trial: Trial) -> Baseline:
    test = trial.test
    verdict, reason, message = _judge(trial)
    elo, elo_low, elo_high = (None if value is None else round(value, 1) + 0.0 for value in lead(trial))
    return Baseline(
        verdict=verdict,
        against=trial.old.name,
        pairs=test.pairs,
        elo=elo,
        elo_low=elo_low,
        elo_high=elo_high,
        llr=round(test.llr, 4) + 0.0,
        reason=reason,
        message=" ".join([message, *_remarks(trial)]),
        seed=trial.terms.seed,
        elo0=test.design.elo0,
        elo1=test.design.elo1,
        llr_lower=round(test.design.lower, 4),
        llr_upper=round(test.design.upper, 4),
        counts=test.counts,
        wins=trial.outcomes[2],
        draws=trial.outcomes[1],
        losses=trial.outcomes[0],
        new=_side(trial.new, trial.records[trial.new.name]),
        old=_side(trial.old, trial.records[trial.old.name]),
        new_faults=_new_faults(trial),
        lost=[
            Loss(match.seed, match.id, match.turns, _command(trial, match))
            for match in sorted(trial.lost.values(), key=lambda match: match.turns)
        ],
    )


def _judge(trial: Trial) -> tuple[Verdict, str, str]:
    test, improvement = trial.test, trial.terms.mode == "improvement"
    if trial.identical:
        message = "The two versions are identical, so nothing was played."
        return "FAIL" if improvement else "PASS", "identical", message
    # An old version that is just as broken must not let it pass.
    if test.stop and not _started(trial.records[trial.new.name]):
        return "FAIL", "never started", "The new version failed at start-up in every match."
    span, reason = f"{test.design.elo1 - test.design.elo0:.0f} Elo", test.stop or trial.terms.halt
    match reason:
        case "upper bound":
            message = "The new version is stronger." if improvement else f"A loss of {span} is ruled out."
            return "PASS", reason, message
        case "lower bound":
            message = f"No gain of {span} was shown, which does not mean that it is weaker."
            return "FAIL", reason, message if improvement else "The new version is weaker."
        case "repeats":
            message = (
                f"The last {MAX_REPEATS} pairs repeated earlier ones move for move. "
                f"The {2 * sum(test.counts):,} distinct games have a score of {_score(test.counts):.1%}. "
                "For a verdict, vary the start: leave out --map, or add maps."
            )
        case "max pairs":
            message = "No bound was reached. Run again with a higher --max-pairs to go on."
        case "max time":
            message = "The time ran out. Run again to go on."
        case "engine":
            message = f"The engine failed in pair {test.pairs + 1:,}, and no pair may be skipped. Try another --seed."
        case _:
            message = "The test is unfinished. Run again to go on."
    return "INCONCLUSIVE", reason or "unfinished", message


def _remarks(trial: Trial) -> list[str]:
    outcomes, remarks = trial.outcomes, []
    if not (games := outcomes.total()):
        return []
    if trial.same_play and all(map(_started, trial.records.values())):
        remarks.append("The versions showed identical play: the same moves in every game.")
    elif outcomes[1] == games:
        remarks.append("Every game was drawn: this game does not separate the bots.")
    elif trial.test.counts[2] == sum(trial.test.counts):
        remarks.append("Every pair was shared evenly: this game does not separate the bots.")
    elif outcomes[2] == games:
        remarks.append("It won every game, so its lead has a lower bound only.")
    elif outcomes[0] == games:
        crashes = _by_status(trial.records[trial.new.name]).get("crash", 0)
        remarks.append(f"It lost every game, with {crashes:,} crashes, so its lead has an upper bound only.")
    if not _started(trial.records[trial.old.name]):
        remarks.append(f"Beware: {trial.old.name} never started, so it is no yardstick.")
    return remarks


def _score(counts: list[int]) -> float:
    return (
        sum(points * count for points, count in enumerate(counts)) / 4 / sum(counts) if any(counts) else 0.5
    )


def _started(record: Record) -> bool:
    return not record.matches or record.false_starts < record.matches


def _by_status(record: Record) -> dict[str, int]:
    return dict(Counter(status for status, _ in record.faults.elements()).most_common())


def _side(bot: PlannedBot, record: Record) -> Side:
    mean_ms = round(record.total_ms / record.turns, 3) if record.turns else None
    max_ms = record.max_ms if record.turns else None
    return Side(bot.name, bot.version, _by_status(record), mean_ms, max_ms, _started(record))


def _new_faults(trial: Trial) -> list[NewFault]:
    new, old = trial.records.values()
    found = []
    for kind, count in new.faults.most_common():
        if kind not in old.faults:
            match, fault = new.first_seen[kind]
            where = match.seed, match.id, fault.turn
            found.append(
                NewFault(fault.status, count, *where, fault.message, fault.stderr, _command(trial, match))
            )
    return found


def _command(trial: Trial, match: StoredMatch) -> str:
    terms, board = trial.terms, trial.plan.maps[match.board]
    words = ["arena", "play", trial.plan.game, *(terms.spellings[seat.bot] for seat in match.seats)]
    words += flags(seed=match.seed, map=None if board == RANDOM_MAP else board)
    return shlex.join([*words, *option_flags(terms.options), *flags(**terms.limits, sandbox=terms.sandbox)])
