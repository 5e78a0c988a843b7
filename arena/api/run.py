"""Runs a tournament: plays the matches that the store lacks, then exports the tables and the report."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from os import PathLike, fspath
from pathlib import Path

from arena.analysis.commands import flags
from arena.analysis.history import add_to_history
from arena.analysis.match_table import left_out_columns
from arena.analysis.summary import Summary, summarise, summarise_store
from arena.api.results import Results
from arena.api.stored_run import StoredRun
from arena.config.tournament import Source
from arena.entrants.events import Event, read_tournament
from arena.entrants.staging import hash_in_place
from arena.formats.fixed import FixedFormat
from arena.runner.backend import Backend
from arena.runner.bots import Bots, recipes_of
from arena.runner.listener import Counts
from arena.runner.resume import count_reusable
from arena.runner.runner import Runner
from arena.runner.schedule import Schedule
from arena.store.reader import read_store
from arena.store.writer import StoreWriter
from arena.system import commands
from arena.views.files.export import export
from arena.views.files.ownership import RUN_FILES, STUDENTS_FILE, refuse_foreign_files
from arena.views.html.report import PageContext, report_hint, report_page
from arena.views.progress import TerminalListener, describe_counts
from arena.views.text.entrants import describe_unusable


def run(
    tournament: Source,
    *,
    out: str | PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    retry_faults: bool = False,
    verify: bool = False,
    progress: bool = True,
) -> Results:
    """Play a tournament file, or a dict of the same keys, and write its store, tables and report to `out`.

    `out` defaults to `results/<name>`, and `workers` to the usable cores, or to all those of the Dask cluster
    at `scheduler`. Matches that are stored already are reused, unless `fresh`, or `retry_faults` and they had a fault,
    or `verify` and a deterministic bot now answers some of them differently.
    Raises `InputError` before the first match if anything is wrong.
    """
    job = TournamentRun(tournament, out, retry_faults=retry_faults, verify=verify, progress=progress)
    results = Results(job.play(Backend(workers, scheduler), fresh=fresh), job.folder)
    if progress:
        job.report_counts()
    return results


class TournamentRun(StoredRun[Summary]):
    def __init__(
        self,
        source: Source,
        out: str | PathLike[str] | None,
        *,
        retry_faults: bool = False,
        verify: bool = False,
        progress: bool = True,
    ) -> None:
        rerun = "call arena.run again"
        if not isinstance(source, Mapping):
            rerun = commands.join(["arena", "run", fspath(source), *flags(out=out)])
        self.listener = TerminalListener(progress=progress, rerun=rerun)
        self.name, self.events = read_tournament(source, self.listener.warn)
        self.folder = Path("results", self.name) if out is None else Path(out)
        self._source, self.retry_faults, self.verify = source, retry_faults, verify
        self.outputs = [*RUN_FILES, *(name for event in self.events for name in _further_files(event))]

    def dry_run(self, *, fresh: bool) -> Counts:
        """Count what `play` would find to do, and say who would be absent. Nothing is built or written."""
        refuse_foreign_files(self.folder, self.outputs)
        found = {entrant.recipe for event in self.events for entrant in event.entrants if entrant.found_at}
        bots = Bots(self.events, hash_in_place(recipes_of(self.events), found), self.listener)
        with nullcontext() if fresh else read_store(self.folder) as store:
            if store:
                store.check_results()
                bots.recall(store)
            schedules = self._schedules(bots)
            counts = Counts()
            for number, schedule in enumerate(schedules):
                counts.reused += (
                    count_reusable(store, number, schedule, faultless=self.retry_faults) if store else 0
                )
                counts.total += schedule.format.total
        if counts.total > counts.reused and not all(
            isinstance(each.format, FixedFormat) for each in schedules
        ):
            self.listener.note("The counts are estimates, since later pairings depend on the results.")
        seats = [seat for schedule in schedules for seat in schedule.seats.values()]
        self.listener.note(describe_unusable(seats, self._source))
        return counts

    def schedules(self, runner: Runner) -> list[Schedule]:
        return self._schedules(runner.bots)

    def _schedules(self, bots: Bots) -> list[Schedule]:
        schedules = []
        for event in self.events:
            seats = bots.seats(event)
            absent = {seat.bot for seat in seats if seat.absence}
            schedules.append(Schedule(event, seats, event.new_format(absent), referee=bots.referee(event)))
        return schedules

    def settle(self, store: StoreWriter) -> None:
        plan = store.plan()
        assert plan
        self._summary = summarise_store(store, plan)
        add_to_history(store, self._summary)

    def conclude(self, *, stopped: bool) -> Summary:
        summary = summarise(self.folder) if stopped else self._summary
        warnings = export(summary, self.folder, report_page(summary, PageContext(folder=self.folder)))
        for sentence in (*warnings, *left_out_columns(summary.events)):
            self.listener.warn(sentence)
        for event in summary.events:  # The runner never sees most of the matches that it reuses.
            for bot, stats in event.bot_stats.items():
                self.listener.warn_about(bot, stats.warnings)
        if not self.retry_faults:  # Ctrl-C may have come between storing a match and counting it.
            self.counts.played = sum(event.played for event in summary.events) - self.counts.reused
        if stopped:
            self.report_counts("Stopped. ")
        return summary

    def report_counts(self, opening: str = "") -> None:
        self.listener.note(report_hint(self.folder, (event.settings.game for event in self.events)))
        counts = describe_counts(self.counts, refereed=any(event.referee for event in self.events))
        self.listener.note(f"{opening}{counts} Results are in {self.folder}")


def _further_files(event: Event) -> Iterator[str]:
    format = event.settings.format.lower()
    if format == "swiss":
        yield "standings.csv"
    if format == "knockout" or event.settings.final:
        yield "bracket.csv"
    if event.rosters:
        yield STUDENTS_FILE
