"""The result of a regression test. `--json` writes these records, so their fields are a promise to users."""

import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from arena.analysis.commands import flags, option_flags
from arena.analysis.regression_test import RegressionTest, SideStats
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
    """The number of faults with each status."""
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
    """Why the test ended, in a word or two that programs can check."""
    message: str
    seed: int
    elo0: float
    elo1: float
    llr_lower: float
    llr_upper: float
    counts: list[int]
    """The number of pairs in which the new version took 0, ½, 1, 1½ and 2 points. Exact repeats count once."""
    wins: int
    draws: int
    losses: int
    new: Side
    old: Side
    new_faults: list[NewFault]
    lost: list[Loss]
    """The seeds lost from both seats, shortest match first."""


class Regression(_Figures, frozen=True, kw_only=True):
    """It is true if the test passed. With several baselines, the figures are from the one that went worst."""

    game: str
    bot: str
    mode: str
    baselines: list[Baseline]

    def __bool__(self) -> bool:
        return self.verdict == "PASS"

    def __repr__(self) -> str:
        return f"<arena.Regression {self.verdict}: {self.bot} against {self.against}, {self.pairs:,} pairs>"


def conclude(tests: Sequence[RegressionTest]) -> Regression:
    baselines = [_baseline(test) for test in tests]
    worst = min(baselines, key=lambda each: (_WORST_FIRST.index(each.verdict), _score(each.counts)))
    return Regression(
        **{name: getattr(worst, name) for name in _Figures.__struct_fields__},
        game=tests[0].plan.game,
        bot=tests[0].new.name,
        mode=tests[0].terms.mode,
        baselines=baselines,
    )


def lead(test: RegressionTest) -> Lead:
    return Lead(0.0, 0.0, 0.0) if test.identical else estimate_lead(test.sprt.counts)


def _baseline(test: RegressionTest) -> Baseline:
    sprt = test.sprt
    verdict, reason, message = _judge(test)
    elo, elo_low, elo_high = (None if value is None else round(value, 1) + 0.0 for value in lead(test))
    return Baseline(
        verdict=verdict,
        against=test.old.name,
        pairs=sprt.pairs,
        elo=elo,
        elo_low=elo_low,
        elo_high=elo_high,
        llr=round(sprt.llr, 4) + 0.0,
        reason=reason,
        message=" ".join([message, *_remarks(test)]),
        seed=test.terms.seed,
        elo0=sprt.design.elo0,
        elo1=sprt.design.elo1,
        llr_lower=round(sprt.design.lower, 4),
        llr_upper=round(sprt.design.upper, 4),
        counts=sprt.counts,
        wins=test.outcomes[2],
        draws=test.outcomes[1],
        losses=test.outcomes[0],
        new=_side(test.new, test.sides[test.new.name]),
        old=_side(test.old, test.sides[test.old.name]),
        new_faults=_new_faults(test),
        lost=[
            Loss(match.seed, match.id, match.turns, _command(test, match))
            for match in sorted(test.lost.values(), key=lambda match: match.turns)
        ],
    )


def _judge(test: RegressionTest) -> tuple[Verdict, str, str]:
    sprt, improvement = test.sprt, test.terms.mode == "improvement"
    if test.identical:
        message = "The two versions are identical, so nothing was played."
        return "FAIL" if improvement else "PASS", "identical", message
    # An old version that is just as broken must not let it pass.
    if sprt.stop and not _started(test.sides[test.new.name]):
        return "FAIL", "never started", "The new version failed at start-up in every match."
    span, reason = f"{sprt.design.elo1 - sprt.design.elo0:.0f} Elo", sprt.stop or test.terms.halt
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
                f"The {2 * sum(sprt.counts):,} distinct games have a score of {_score(sprt.counts):.1%}. "
                "For a verdict, vary the start: leave out --map, or add maps."
            )
        case "max pairs":
            message = "No bound was reached. Run again with a higher --max-pairs to go on."
        case "max time":
            message = "The time ran out. Run again to go on."
        case "engine":
            message = f"The engine failed in pair {sprt.pairs + 1:,}, and no pair may be skipped. Try another --seed."
        case _:
            message = "The test is unfinished. Run again to go on."
    return "INCONCLUSIVE", reason or "unfinished", message


def _remarks(test: RegressionTest) -> list[str]:
    outcomes, remarks = test.outcomes, []
    if not (games := outcomes.total()):
        return []
    if test.same_play and all(map(_started, test.sides.values())):
        remarks.append("The versions showed identical play: the same moves in every game.")
    elif outcomes[1] == games:
        remarks.append("Every game was drawn: this game does not separate the bots.")
    elif test.sprt.counts[2] == sum(test.sprt.counts):
        remarks.append("Every pair was shared evenly: this game does not separate the bots.")
    elif outcomes[2] == games:
        remarks.append("It won every game, so its lead has a lower bound only.")
    elif outcomes[0] == games:
        crashes = _by_status(test.sides[test.new.name]).get("crash", 0)
        remarks.append(f"It lost every game, with {crashes:,} crashes, so its lead has an upper bound only.")
    if not _started(test.sides[test.old.name]):
        remarks.append(f"Beware: {test.old.name} never started, so nothing can be measured against it.")
    return remarks


def _score(counts: list[int]) -> float:
    return (
        sum(points * count for points, count in enumerate(counts)) / 4 / sum(counts) if any(counts) else 0.5
    )


def _started(record: SideStats) -> bool:
    return not record.matches or record.false_starts < record.matches


def _by_status(record: SideStats) -> dict[str, int]:
    return dict(Counter(status for status, _ in record.faults.elements()).most_common())


def _side(bot: PlannedBot, record: SideStats) -> Side:
    mean_ms = round(record.total_ms / record.turns, 3) if record.turns else None
    max_ms = record.max_ms if record.turns else None
    return Side(bot.name, bot.version, _by_status(record), mean_ms, max_ms, _started(record))


def _new_faults(test: RegressionTest) -> list[NewFault]:
    new, old = test.sides.values()
    found = []
    for kind, count in new.faults.most_common():
        if kind not in old.faults:
            match, fault = new.examples[kind]
            where = match.seed, match.id, fault.turn
            found.append(
                NewFault(fault.status, count, *where, fault.message, fault.stderr, _command(test, match))
            )
    return found


def _command(test: RegressionTest, match: StoredMatch) -> str:
    terms, board = test.terms, test.plan.maps[match.board]
    words = ["arena", "play", test.plan.game, *(terms.spellings[seat.bot] for seat in match.seats)]
    words += flags(seed=match.seed, map=None if board == RANDOM_MAP else board)
    return shlex.join([*words, *option_flags(terms.options), *flags(**terms.limits, sandbox=terms.sandbox)])
