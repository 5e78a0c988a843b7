"""What a store holds of a tuning: its unbroken run of finished pairs, and the result that follows from them."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from statistics import fmean
from typing import TypeAlias

from msgspec import Struct

from arena.analysis.bot_stats import fault_and_turn
from arena.analysis.regression_test import kind_of
from arena.config.params import assignments
from arena.formats.base import Outcome
from arena.formats.search import Search
from arena.match.spec import Fault
from arena.stats.pair_likelihood import Lead
from arena.stats.param_range import Params
from arena.store.reader import StoreReader
from arena.store.schema import Group, Plan, PlannedEvent, StoredMatch
from arena.system.signal_deferral import deferring_signals

_PATH_POINTS = 300
_EDGE = 0.96
"""A position beyond this is within 2% of the range from its end."""
_MOST_FAULT_KINDS = 10
"""The faults of further kinds are counted by their status alone."""
_REMARKABLE_FAULTS = 0.1
_TEST_CAVEATS = {
    "repeats": "The test kept repeating its games move for move. To vary them, leave out --map, or add maps.",
    "one-sided": "Each opponent won all its games or lost them all. Choose opponents nearer the bot's strength.",
    "both faulted": "The result and the start both had faults in nearly every pair.",
    "old faulted": "The start kept having faults.",
    "new faulted": "The result had a fault in nearly every game.",
    "opponents faulted": "The opponents had faults in nearly every pair.",
}

Spans: TypeAlias = dict[str, tuple[float, float]]
"""The lowest and the highest value of each param in some games."""


class ParamFault(Struct):
    """One kind of fault that the tuned bot had."""

    status: str
    count: int
    spans: Spans
    params: Params
    """This and the rest are from the first of them."""
    match: str
    turn: int
    message: str
    stderr: str

    @property
    def fault(self) -> Fault:
        return Fault(0, self.status, self.turn, self.message, stderr=self.stderr)  # type: ignore[arg-type]


class Tuning(Struct, frozen=True):
    """The result of `arena.tune`. It is true if a gain was shown."""

    game: str
    bot: str
    params: Params
    start: Params
    games: int
    """The matches that were played, with the `test_games` among them."""
    test_games: int
    elo: float | None
    """The lead of `params` over `start` on fresh seeds. A clean sweep has only one end of its 95% interval."""
    elo_low: float | None
    elo_high: float | None
    score: float | None
    start_score: float | None
    """In a solo game, the mean scores on those seeds."""
    gain_low: float | None
    gain_high: float | None
    """The 95% interval of their difference."""
    improved: bool
    message: str
    no_difference: list[str]
    at_edge: list[str]
    faults: list[ParamFault]
    faultless: Spans
    warnings: list[str]

    def __bool__(self) -> bool:
        return self.improved


class StoredTuning:
    """It repeats the search with the stored results, in flat memory."""

    def __init__(self, store: StoreReader, plan: PlannedEvent) -> None:
        assert plan.tuning
        self.plan, self.bot, self.terms = plan, plan.tuning.bot, plan.tuning.terms
        self._guessed = plan.tuning.guessed
        self.search = search = Search(self.terms, [bot.name for bot in plan.bots])
        self.path = [(0, list(search.spsa.positions))]
        """Some numbers of pairs, each with the params' positions after them."""
        self._faults: dict[tuple[str, str], ParamFault] = {}
        self._matches, self._other_faults = Counter[str](), Counter[str]()
        self._faultless: Spans = {}
        self._solo_scores: dict[str, list[float]] = {bot: [] for bot in search.test.roles[:2]}
        self._warnings: dict[tuple[str, str], str] = {}
        stride = math.ceil(search.budget.trials / _PATH_POINTS)
        while not search.is_over:
            matches = store.matches_in(Group(0, *search.place_of(search.pairs, len(plan.maps))))
            if len(matches) < search.roles.matches_in_pair:
                break
            params = search.params_in(search.pairs)
            for match in matches:
                self._note(match, params, store)
            search.add([(tuple(seat.bot for seat in match.seats), Outcome.of(match)) for match in matches])
            if search.pairs <= search.budget.trials and (search.pairs % stride == 0 or not search.waiting):
                self.path.append((search.pairs, list(search.spsa.positions)))

    @property
    def games(self) -> int:
        return self.search.pairs * self.search.roles.matches_in_pair

    @cached_property
    def result(self) -> Tuning:
        search, params = self.search, self.search.best()
        test, is_tuned = search.test, not search.waiting
        lead = Lead(0, 0, 0) if is_tuned and params == self.terms.start else Lead(None, None, None)
        if any(test.sprt.counts) and test.stop != "one-sided":
            lead = test.sprt.lead()
        gain = _mean_gain(*self._solo_scores.values())
        # A solo game is tuned on the mean score, so that decides, and not the seeds won.
        low, high = lead[1:] if None in gain or test.stop in _TEST_CAVEATS else gain
        improved = search.is_over and low is not None and low > 0
        effects = dict(zip(params, search.spsa.effects, strict=True))
        no_difference = [name for name in params if is_tuned and not effects[name].is_shown]
        score, start_score = (fmean(each) if each else None for each in self._solo_scores.values())
        return Tuning(
            game=self.plan.game,
            bot=self.bot,
            params=params,
            start=self.terms.start,
            games=self.games,
            test_games=test.sprt.pairs * test.roles.matches_in_pair,
            **lead._asdict(),
            score=score,
            start_score=start_score,
            gain_low=gain[0],
            gain_high=gain[1],
            improved=improved,
            message=self._message(improved=improved, worsened=high is not None and high < 0),
            no_difference=no_difference,
            at_edge=[
                name for name in params if is_tuned and name not in no_difference and self._is_at_edge(name)
            ],
            faults=sorted(self._faults.values(), key=lambda each: -each.count),
            faultless=self._faultless,
            warnings=list(self._all_warnings()),
        )

    def _message(self, *, improved: bool, worsened: bool) -> str:
        search = self.search
        if search.broke_down:
            return "Tuning stopped, since faults decided pair after pair on both sides."
        if not search.is_over:
            return "The tuning is unfinished, so no gain has been shown yet."
        if improved:
            verdict = "The tuned params are stronger than the start."
        elif search.best() == self.terms.start:
            verdict = "No gain was shown: the tuning ended at the start."
        elif worsened:
            verdict = "No gain was shown: the tuned params are weaker than the start. Keep the start."
        else:
            verdict = "No gain was shown. The start may be as good, or it may take a larger --games to tell."
        return f"{verdict} {_TEST_CAVEATS.get(search.test.stop or '', '')}".strip()

    def _is_at_edge(self, name: str) -> bool:
        within = self.terms.ranges[name]
        is_switch = within.is_integer and within.high - within.low == 1
        return not is_switch and abs(within.position_of(self.search.best()[name])) > _EDGE

    def _note(self, match: StoredMatch, params: dict[str, Params], store: StoreReader) -> None:
        for seat in match.seats:
            self._matches[seat.bot] += 1
            if len(match.seats) == 1 and seat.bot in self._solo_scores:
                self._solo_scores[seat.bot].append(seat.score)
            if seat.bot in params and all(each.status == "ok" for each in match.seats):
                _widen(self._faultless, params[seat.bot])
            for kind, text in (seat.warnings or {}).items():
                self._warnings.setdefault((self.bot if seat.bot in params else seat.bot, kind), text)
        for fault in store.faults(match.id) if any(seat.status != "ok" for seat in match.seats) else ():
            if (bot := match.seats[fault.seat].bot) in params:
                self._note_fault(fault, match.id, params[bot])
            else:
                self._other_faults[bot] += 1
                self._warnings.setdefault((bot, "faults"), f"{fault_and_turn(fault)}: {fault.message}")

    def _note_fault(self, fault: Fault, match_id: str, params: Params) -> None:
        if (kind := kind_of(fault)) not in self._faults and len(self._faults) >= _MOST_FAULT_KINDS:
            kind = fault.status, ""
        first = ParamFault(fault.status, 0, {}, params, match_id, fault.turn, fault.message, fault.stderr)
        found = self._faults.setdefault(kind, first)
        found.count += 1
        _widen(found.spans, params)

    def _all_warnings(self) -> Iterator[str]:
        if guessed := {name: self.terms.start[name] for name in self._guessed}:
            yield (
                f"{self.bot} names no present value for {', '.join(guessed)}, so the start has the middle of the "
                f"range, {assignments(guessed)}. If its code has a default, the gain over that was not measured."
            )
        for (bot, kind), text in self._warnings.items():
            if kind != "faults":
                yield f"{bot} {text}"
            elif (faults := self._other_faults[bot]) > _REMARKABLE_FAULTS * self._matches[bot]:
                yield f"{bot} had a fault in {faults:,} of its {self._matches[bot]:,} matches: {text}"


def _widen(spans: Spans, params: Params) -> None:
    for name, value in params.items():
        low, high = spans.get(name, (value, value))
        spans[name] = min(low, value), max(high, value)


def _mean_gain(scores: list[float], start_scores: list[float]) -> tuple[float | None, float | None]:
    """The 95% t interval of the difference on a seed. Differences that all agree give none."""
    gains = [score - start for score, start in zip(scores, start_scores, strict=True)]
    if len(set(gains)) < 2:
        return None, None
    with deferring_signals():  # The report is still written after Ctrl-C, so NumPy's import must finish.
        from arena.stats.intervals import mean_interval

    return mean_interval(gains)


def read_tuning(store: StoreReader, plan: Plan) -> StoredTuning | None:
    return StoredTuning(store, plan.events[0]) if plan.events[0].tuning else None
