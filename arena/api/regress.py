"""Runs a regression test: plays pairs until each baseline's sequential test has stopped."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any, get_args

from msgspec import structs

from arena.analysis.regression_test import read_tests
from arena.analysis.verdict import Regression, conclude
from arena.api.comparison_run import ComparisonRun, Text
from arena.config.regression import RegressionSettings, read_regression
from arena.entrants.doubts import Doubts, doubts
from arena.entrants.events import Event
from arena.entrants.regression import RegressionBots
from arena.formats.base import SEED_LIMIT
from arena.formats.comparison import FEWEST_PAIRS
from arena.formats.sequential import Sequential
from arena.hashing import hash_number
from arena.match.spec import Seat
from arena.runner.backend import Backend
from arena.runner.runner import Runner
from arena.runner.schedule import Schedule
from arena.stats.sequential import ALPHA, BETA, Design, Stop
from arena.store.reader import open_results
from arena.store.schema import Group, Plan, PlannedEvent, PlannedTest
from arena.store.writer import StoreWriter
from arena.views.escaping import printable
from arena.views.html.report import PageContext, verdict_page
from arena.views.sprt_progress import SprtProgress


def regress(
    game: str,
    new: Text,
    against: Text | Sequence[Text] | None = None,
    *,
    mode: str = "non-regression",
    width: str = "default",
    elo0: float | None = None,
    elo1: float | None = None,
    alpha: float = ALPHA,
    beta: float = BETA,
    fail_on_new_fault: bool = False,
    opponent: Text | Sequence[Text] | None = None,
    max_pairs: int | None = None,
    max_time: float | str | None = None,
    seats: int | None = None,
    filler: Text | None = None,
    seed: int | None = None,
    map: Text | Sequence[Text] | None = None,
    start: Text | Sequence[Text] | None = None,
    options: Mapping[str, Any] | None = None,
    turn_ms: int | None = None,
    bank_ms: int | None = None,
    sandbox: bool = False,
    protocol: str | None = None,
    framework: Text | None = None,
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
    arguments |= {"elo0": elo0, "elo1": elo1, "alpha": alpha, "beta": beta}
    arguments |= {"fail_on_new_fault": fail_on_new_fault, "opponent": opponent}
    arguments |= {"max_pairs": max_pairs, "max_time": max_time, "seats": seats, "filler": filler}
    arguments |= {"seed": seed, "map": map, "start": start, "options": options, "sandbox": sandbox}
    arguments |= {"protocol": protocol, "framework": framework}
    arguments["limits"] = {"turn_ms": turn_ms, "bank_ms": bank_ms}
    run = _RegressionRun(read_regression(arguments), out, progress)
    return run.play(Backend(workers, scheduler), fresh=fresh)


class _RegressionRun(ComparisonRun[Regression]):
    def __init__(self, settings: RegressionSettings, out: Text | None, progress: bool) -> None:
        self._settings, self.progress = settings, progress
        self.listener = listener = SprtProgress(progress=progress, rerun="run the same test again")
        self._warnings = listener.warnings
        self.deadline = (seconds := settings.seconds()) and perf_counter() + seconds
        bots = RegressionBots(settings, self.listener.warn)
        self.events, self._spellings = bots.events, bots.spellings
        self._opponents = len(bots.opponents)
        self.name_after_bot("regress", out)
        self._formats: list[Sequential] = []
        self._earlier: list[PlannedEvent] = []

    def prepare_folder(self, *, fresh: bool) -> None:
        plan = self.earlier_plan("regression test")
        self._earlier = plan.events if plan and not fresh else []

    def schedules(self, runner: Runner) -> list[Schedule]:
        """One for each old version, however many names it has."""
        self._bots = runner.bots
        by_version: dict[str, tuple[Event, list[Seat]]] = {}
        places = {event.settings.name: place for place, event in enumerate(self.events)}
        found = {event.settings.name: self._doubts(event) for event in self.events}
        # Two revisions may be one version while only one of them has lost what it borrows. That one must count.
        for event in sorted(self.events, key=lambda event: [not each for each in found[event.settings.name]]):
            seats = runner.seats(event)
            first, _ = by_version.setdefault(seats[1].version, (event, seats))
            if first is not event:
                self.listener.note(
                    f"{seats[1].bot} is the same version as {first.entrants[1].name}, so one test serves for both."
                )
        terms = self._settings.design(baselines=len(by_version))
        tests = sorted(by_version.values(), key=lambda test: places[test[0].settings.name])
        return [self._schedule(event, seats, terms, found[event.settings.name]) for event, seats in tests]

    def _schedule(self, event: Event, seats: list[Seat], terms: Design, found: Doubts) -> Schedule:
        settings, new, old = self._settings, seats[0].version, seats[1].version
        seed = settings.seed
        if seed is None:  # Each edit meets fresh maps, so that nobody tunes a bot to one set of them.
            seed = hash_number("regress", new, old) % SEED_LIMIT
        event = replace(event, settings=replace(event.settings, seed=seed))
        limits = structs.asdict(settings.limits) if settings.limits else {}
        test = PlannedTest(
            settings.mode,
            seed,
            (terms.elo0, terms.elo1),
            (terms.lower, terms.upper),
            terms.max_pairs,
            {seat.bot: self._spellings[seat.bot] for seat in seats},
            settings.options,
            {key: value for key, value in limits.items() if value is not None},
            sandbox=settings.sandbox,
            protocol=settings.protocol,
            framework=settings.framework,
            names_in_ids=self._resumes_with_names(seats),
            opponents=self._opponents,
            fail_on_new_fault=settings.fail_on_new_fault,
            **found._asdict(),
            warnings=self._warnings,
            positions=[map.name for map in event.settings.maps if map.position],
        )
        if new == old:  # They need no match, unless that can show that they do not use a doubtful file.
            recipe = event.entrants[1].recipe
            observe = (test.flaw or test.shared) and recipe and recipe.is_observable
            terms = terms._replace(max_pairs=FEWEST_PAIRS if observe else 0)
        self._formats.append(Sequential(event.format_setup(), terms, self._opponents))
        return Schedule(event, seats, self._formats[-1], test, referee=self._bots.referee(event))

    def _doubts(self, event: Event, *, played: bool = False) -> Doubts:
        return Doubts(*map(printable, doubts(event, self._bots.versions, played=played)))

    def _resumes_with_names(self, seats: list[Seat]) -> bool:
        """Whether the store has this very test from the first release, whose match ids hold the bots' names."""
        bots = [(seat.bot, seat.version) for seat in seats]
        return not self._opponents and any(
            event.test and event.test.names_in_ids and [(bot.name, bot.version) for bot in event.bots] == bots
            for event in self._earlier
        )

    def settle(self, store: StoreWriter) -> None:
        """Leave what was played past each stop out of the tables, and note why a test has no stop."""
        plan, events = store.plan(), []
        assert plan
        by_name = {event.settings.name: event for event in self.events}
        for number, (event, format) in enumerate(zip(plan.events, self._formats, strict=True)):
            assert event.test
            new, old = event.bots[:2]
            pairs = 0 if new.version == old.version else format.comparison.sprt.pairs
            stop = format.comparison.stop
            halt = "max time" if format.total and not stop else ""
            halt = "engine" if format.engine_failed else halt
            # The matches have shown what the bots read, unless faults cut them short.
            found = self._doubts(by_name[event.name], played=stop in get_args(Stop))
            test = structs.replace(event.test, halt=halt, warnings=self._warnings, **found._asdict())
            events.append(structs.replace(event, total=format.roles.matches_in_pair * pairs, test=test))
            store.cut_off(Group(number, *divmod(pairs, len(event.maps))))
        store.set_plan(Plan(plan.name, events))

    def conclude(self, *, stopped: bool) -> Regression:
        with open_results(self.folder) as (store, plan):
            tests = read_tests(store, plan)
        self.write_report(verdict_page(self.name, tests, PageContext(folder=self.folder)))
        pairs = sum(test.sprt.pairs for test in tests)
        if stopped:
            self.listener.note(f"Stopped after {pairs:,} pairs. Run again to go on.")
        elif matches := tests[0].roles.matches_in_pair * pairs:
            reused = self.report_counts(matches)
            if reused and any(side.faults for test in tests for side in test.sides.values()):
                self.note_progress(
                    "If the faults had a cause outside the bots' files, fix it and add --fresh."
                )
        result = conclude(tests)
        return structs.replace(result, warnings=list(dict.fromkeys([*self._warnings, *result.warnings])))
