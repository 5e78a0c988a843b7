"""Runs a regression test: plays pairs until each baseline's sequential test has stopped."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import count
from os import PathLike
from pathlib import Path
from time import monotonic
from typing import Any, TypeAlias

from msgspec import structs

from arena.analysis.regression_test import Trial
from arena.analysis.verdict import Regression, conclude
from arena.config.regression import read_comparisons
from arena.config.tournament import Event
from arena.entrants.building import Staged, make_seat
from arena.entrants.recipe import Recipe
from arena.errors import ArenaError, InputError
from arena.formats.fixed import SEED_LIMIT
from arena.formats.sequential import MATCHES_IN_PAIR, PairSchedule
from arena.hashing import hash_number
from arena.match.spec import MatchRecord, MatchSpec, Seat
from arena.runner.backend import Backend, Executor
from arena.runner.jobs import JobError
from arena.runner.resume import describe_event, members
from arena.stats.sequential import design
from arena.store.schema import Plan, PlannedEvent, PlannedTest
from arena.store.writer import StoreWriter, claim_folder, set_aside, write_store
from arena.views.files.export import write_report
from arena.views.html.report import PageContext, report_hint, verdict_page
from arena.views.progress import say, warn
from arena.views.sprt_progress import SprtProgress

Text: TypeAlias = str | PathLike[str]


def regress(
    game: str,
    new: Text,
    against: Text | Sequence[Text] | None = None,
    *,
    mode: str = "non-regression",
    width: str = "default",
    max_pairs: int | None = None,
    max_time: float | str | None = None,
    seats: int | None = None,
    filler: Text = "baseline",
    seed: int | None = None,
    map: Text | Sequence[Text] | None = None,
    options: Mapping[str, Any] | None = None,
    turn_ms: int | None = None,
    bank_ms: int | None = None,
    sandbox: bool = False,
    out: Text | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: bool = True,
) -> Regression:
    """Test a bot against its old versions, by default the same path at HEAD, as `arena regress` does.

    Bots are spelled as on the command line. The result is true if the verdict is PASS.
    """
    arguments: dict[str, Any] = {"game": game, "new": new, "against": against, "mode": mode, "width": width}
    arguments |= {"max_pairs": max_pairs, "max_time": max_time, "seats": seats, "filler": filler}
    arguments |= {"seed": seed, "map": map, "options": options, "sandbox": sandbox}
    arguments["limits"] = {"turn_ms": turn_ms, "bank_ms": bank_ms}
    return _RegressionRun(arguments, out, progress).play(Backend(workers, scheduler), fresh=fresh)


class _RegressionRun:
    def __init__(self, arguments: Mapping[str, Any], out: Text | None, progress: bool) -> None:
        began = monotonic()
        self._comparisons = comparisons = read_comparisons(arguments, warn)
        self._settings = settings = comparisons.settings
        self._max_pairs = design(settings.mode, settings.width, max_pairs=settings.max_pairs).max_pairs
        self._deadline = comparisons.seconds and began + comparisons.seconds
        first = comparisons.events[0]
        path = first.entrants[0].entry.path
        stem = Path(path).resolve().stem if path else str(first.entrants[0].entry.builtin)
        self._name = re.sub(r"[^\w.-]+", "-", f"regress-{first.game}-{stem}")[:60]
        self._folder, self._own_folder = (
            Path("results", self._name) if out is None else Path(out),
            out is None,
        )
        self._progress = progress
        self._played = 0
        self._broken_at: dict[int, int] = {}
        """For a trial's number, its first pair in which the engine failed."""

    def play(self, backend: Backend, *, fresh: bool) -> Regression:
        events = self._comparisons.events
        recipes = dict.fromkeys(each.recipe for event in events for each in event.entrants if each.recipe)
        with claim_folder(self._folder, ignored_by_git=self._own_folder) as work:
            with backend.open(recipes, work / "bots") as (staged, pool), self._store(fresh=fresh) as store:
                if (before := store.plan()) and not before.events[0].test:
                    raise InputError("holds a tournament's results. Choose another --out.", file=self._folder)
                schedules = self._schedules(staged)
                plan = Plan(self._name, [self._describe(each, len(schedules)) for each in schedules])
                store.set_plan(plan, members(store, schedules))
                trials = [Trial(number, event) for number, event in enumerate(plan.events)]
                try:
                    self._play_pairs(schedules, trials, store, pool)
                except ArenaError:
                    self._report(trials)
                    raise
                except KeyboardInterrupt:
                    self._report(trials)
                    say(
                        f"Stopped after {sum(each.test.pairs for each in trials):,} pairs. Run again to go on."
                    )
                    raise
                self._settle(trials, store)
            self._report(trials)
            if self._progress and (matches := sum(trial.plan.total for trial in trials)):
                reused = max(0, matches - self._played)
                say(
                    f"Played {matches - reused:,} matches and reused {reused:,}. Results are in {self._folder}"
                )
                if reused and any(record.faults for trial in trials for record in trial.records.values()):
                    say("If the faults had a cause outside the bots' files, mend it and add --fresh.")
            return conclude(trials)

    def _store(self, *, fresh: bool) -> AbstractContextManager[StoreWriter]:
        if fresh and (kept := set_aside(self._folder)):
            say(f"The old results are kept in {kept}.")
        return write_store(self._folder)

    def _report(self, trials: list[Trial]) -> None:
        try:
            write_report(self._folder, verdict_page(self._name, trials, PageContext(folder=self._folder)))
        except ArenaError as error:
            warn(str(error))  # the verdict matters more than its page
        else:
            if self._progress:
                say(report_hint(self._folder))

    def _schedules(self, staged: dict[Recipe, Staged]) -> list[PairSchedule]:
        """One for each old version, however many names it has."""
        schedules: dict[str, PairSchedule] = {}
        for event in self._comparisons.events:
            seats = [make_seat(each, staged, event.limits, True) for each in event.entrants]
            if twin := schedules.get(seats[1].version):
                first = twin.event.entrants[1].name
                say(f"{seats[1].bot} is the same version as {first}, so one test serves for both.")
            else:
                schedules[seats[1].version] = self._schedule(event, seats)
        return list(schedules.values())

    def _schedule(self, event: Event, seats: list[Seat]) -> PairSchedule:
        seed = self._settings.seed
        if seed is None:  # fresh for each edit, so that nobody tunes a bot to one set of maps
            seed = hash_number("regress", seats[0].version, seats[1].version) % SEED_LIMIT
        rounds = math.ceil(self._max_pairs / len(event.boards))
        return PairSchedule(structs.replace(event, seed=seed, rounds=rounds), seats)

    def _describe(self, schedule: PairSchedule, baselines: int) -> PlannedEvent:
        settings = self._settings
        plan = design(settings.mode, settings.width, baselines=baselines, max_pairs=settings.max_pairs)
        limits = structs.asdict(settings.limits) if settings.limits else {}
        test = PlannedTest(
            settings.mode,
            schedule.event.seed,
            (plan.elo0, plan.elo1),
            (plan.lower, plan.upper),
            plan.max_pairs,
            {name: self._comparisons.spellings[name] for name in schedule.seats},
            settings.options,
            {key: value for key, value in limits.items() if value is not None},
            sandbox=settings.sandbox,
        )
        # No tournament has this fingerprint, so one that follows in this folder finds its own matches.
        return structs.replace(describe_event(schedule), fingerprint="", test=test)

    def _play_pairs(
        self, schedules: list[PairSchedule], trials: list[Trial], store: StoreWriter, pool: Executor
    ) -> None:
        in_play: dict[str, tuple[int, int]] = {}

        def wanted(number: int, pair: int) -> bool:
            return not trials[number].over and pair < self._broken_at.get(number, self._max_pairs)

        def missing() -> Iterator[MatchSpec]:
            for pair in count(min(trial.test.pairs for trial in trials if not trial.over)):
                if not (numbers := [number for number in range(len(trials)) if wanted(number, pair)]):
                    return
                for number in numbers:
                    schedule, played = schedules[number], store.played(trials[number].slot(pair))
                    fixture = schedule.pair(pair)
                    for seating in schedule.seatings(fixture):
                        if (match_id := schedule.match_id(fixture, seating)) not in played:
                            in_play[match_id] = number, pair
                            yield schedule.spec(fixture, seating, match_id)

        for trial in trials:
            trial.advance(store)
        if all(trial.over for trial in trials):
            return
        with SprtProgress([trial for trial in trials if not trial.identical], show=self._progress) as gauges:
            for outcome in pool.run(missing(), deadline=self._deadline):
                number, pair = in_play.pop(outcome.id)
                trial, fixture = trials[number], schedules[number].pair(pair)
                if isinstance(outcome, MatchRecord):
                    store.add(
                        trial.slot(pair), trial.plan.game, fixture.board.map_hash, fixture.seed, outcome
                    )
                    self._played += 1
                    trial.advance(store)
                elif isinstance(outcome, JobError):
                    self._broken_at[number] = min(pair, self._broken_at.get(number, pair))
                    say(f"The engine failed on seed {fixture.seed}:\n{outcome.message}")
                gauges.count_match()
                if not any(wanted(number, trial.test.pairs) for number, trial in enumerate(trials)):
                    return

    def _settle(self, trials: list[Trial], store: StoreWriter) -> None:
        """Leave what was played past each stop out of the run's tables, and note why a test has no stop."""
        for number, trial in enumerate(trials):
            if not trial.over:
                halt = "engine" if self._broken_at.get(number) == trial.test.pairs else "max time"
                trial.terms = structs.replace(trial.terms, halt=halt)
            trial.plan = structs.replace(
                trial.plan, total=MATCHES_IN_PAIR * trial.test.pairs, test=trial.terms
            )
            store.cut_off(trial.slot(trial.test.pairs))
        store.set_plan(Plan(self._name, [trial.plan for trial in trials]), None)
