"""The result of a regression test. `--json` writes these records, so their fields are a promise to users."""

from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct, structs

from arena.analysis.commands import flags, option_flags
from arena.analysis.judgement import Verdict, judge, warnings_about
from arena.analysis.regression_test import RegressionTest, SideStats
from arena.match.spec import Status
from arena.registry import RANDOM_MAP
from arena.stats.pair_likelihood import Lead
from arena.store.schema import PlannedBot, StoredMatch
from arena.system import commands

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


class Opponent(Side, frozen=True):
    """A bot of the pool, and each version's share of the points against it."""

    pairs: int
    new_score: float | None
    old_score: float | None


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
    """The number of pairs in which the new version took 0, ½, 1, 1½ and 2 points. Exact repeats count once.

    Against a pool they go by the new version's points less the old one's, from -2 to 2.
    """
    left_out: int
    """The pairs that faults decided on both sides."""
    wins: int
    draws: int
    losses: int
    new: Side
    old: Side
    new_faults: list[NewFault]
    lost: list[Loss]
    """The seeds lost from both seats, shortest match first."""
    opponents: list[Opponent]
    warnings: list[str]
    """Those that follow from this test's matches and files."""


class Regression(_Figures, frozen=True, kw_only=True):
    """It is true if the test passed. With several baselines, the figures are from the one that went worst."""

    game: str
    bot: str
    mode: str
    baselines: list[Baseline]
    warnings: list[str] = []
    """All of the run's and of its baselines'."""

    def __bool__(self) -> bool:
        return self.verdict == "PASS"

    def __repr__(self) -> str:
        return f"<arena.Regression {self.verdict}: {self.bot} against {self.against}, {self.pairs:,} pairs>"


def conclude(tests: Sequence[RegressionTest]) -> Regression:
    baselines = [_baseline(test) for test in tests]
    scores = {test.old.name: test.sprt.score for test in tests}
    worst = min(baselines, key=lambda each: (_WORST_FIRST.index(each.verdict), scores[each.against]))
    warnings = [*tests[0].terms.warnings, *(text for each in baselines for text in each.warnings)]
    return Regression(
        **{name: getattr(worst, name) for name in _Figures.__struct_fields__},
        game=tests[0].plan.game,
        bot=tests[0].new.name,
        mode=tests[0].terms.mode,
        baselines=baselines,
        warnings=list(dict.fromkeys(warnings)),
    )


def _baseline(test: RegressionTest) -> Baseline:
    sprt, judgement = test.sprt, judge(test)
    lead = Lead(0.0, 0.0, 0.0) if test.identical else sprt.lead()
    lead = lead if judgement.measures_a_lead else Lead(None, None, None)
    elo, elo_low, elo_high = (None if value is None else round(value, 1) + 0.0 for value in lead)
    return Baseline(
        verdict=judgement.verdict,
        against=test.old.name,
        pairs=sprt.pairs,
        elo=elo,
        elo_low=elo_low,
        elo_high=elo_high,
        llr=round(sprt.llr, 4) + 0.0,
        reason=judgement.reason,
        message=judgement.message,
        seed=test.terms.seed,
        elo0=sprt.design.elo0,
        elo1=sprt.design.elo1,
        llr_lower=round(sprt.design.lower, 4),
        llr_upper=round(sprt.design.upper, 4),
        counts=sprt.counts,
        left_out=test.left_out,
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
        opponents=[_opponent(test, bot) for bot in test.plan.bots if bot.name in test.roles.opponents],
        warnings=list(warnings_about(test, judgement)),
    )


def _side(bot: PlannedBot, record: SideStats) -> Side:
    mean_ms = round(record.total_ms / record.turns, 3) if record.turns else None
    max_ms = record.max_ms if record.turns else None
    return Side(bot.name, bot.version, record.by_status(), mean_ms, max_ms, record.started)


def _opponent(test: RegressionTest, bot: PlannedBot) -> Opponent:
    pairs = test.by_rival[bot.name]
    new, old = (round(fmean(points) / 4, 4) for points in zip(*pairs, strict=True)) if pairs else (None, None)
    side = structs.asdict(_side(bot, test.sides[bot.name]))
    return Opponent(**side, pairs=len(pairs), new_score=new, old_score=old)


def _new_faults(test: RegressionTest) -> list[NewFault]:
    new, old = test.sides[test.new.name], test.sides[test.old.name]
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
    words = [
        "arena",
        "play",
        test.plan.path or test.plan.game,
        *(terms.spellings[seat.bot] for seat in match.seats),
    ]
    start_flag = "from" if board in terms.positions else "map"
    words += flags(seed=match.seed, **{start_flag: None if board == RANDOM_MAP else board})
    words += option_flags(terms.options) + flags(**terms.limits, sandbox=terms.sandbox)
    return commands.join([*words, *flags(protocol=terms.protocol, framework=terms.framework)])
