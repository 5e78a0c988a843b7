"""Runs a tournament: plays the matches that the store lacks, then exports the tables and the report."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

from arena.analysis.commands import flags
from arena.analysis.summary import Summary, summarise
from arena.api.results import Results
from arena.config.tournament import Tournament, read_tournament
from arena.entrants.building import Staged, hash_in_place, make_seat
from arena.entrants.recipe import Recipe
from arena.errors import ArenaError
from arena.formats.fixed import Schedule
from arena.runner.backend import Backend, Executor
from arena.runner.playing import Playing
from arena.runner.resume import changed_members, describe, reusable
from arena.store.files import STORE_FILE
from arena.store.reader import read_store
from arena.store.writer import StoreWriter, claim_folder, set_aside, write_store
from arena.views.files.export import export
from arena.views.html.report import PageContext, report_hint, report_page
from arena.views.progress import progress_bar, say, warn

Source: TypeAlias = str | PathLike[str] | Mapping[str, Any]


def run(
    tournament: Source,
    *,
    out: str | PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    retry_faults: bool = False,
    progress: bool = True,
) -> Results:
    """Play a tournament file, or a dict of the same keys, and write its store, tables and report to `out`.

    `out` defaults to `results/<name>`, and `workers` to the usable cores, or to all those of the Dask cluster
    at `scheduler`. Matches that are stored already are reused, unless `fresh`, or `retry_faults` and they had a fault.
    Raises `InputError` before the first match if anything is wrong.
    """
    job = TournamentRun(tournament, out, retry_faults=retry_faults)
    results = Results(job.play(Backend(workers, scheduler), fresh=fresh, progress=progress))
    if progress:
        say(job.closing_line)
    return results


@dataclass
class Counts:
    total: int = 0
    reused: int = 0
    played: int = 0
    failed: int = 0
    """Matches lost to an exception in an engine."""


class TournamentRun:
    def __init__(
        self, source: Source, out: str | PathLike[str] | None, *, retry_faults: bool = False
    ) -> None:
        self._tournament: Tournament = read_tournament(source, warn)
        self.folder = Path("results", self._tournament.name) if out is None else Path(out)
        self._retry_faults = retry_faults
        self._rerun = (
            "call arena.run again"
            if isinstance(source, Mapping)
            else shlex.join(["arena", "run", fspath(source), *flags(out=out)])
        )
        self.counts = Counts()
        self.closing_line = ""

    def count(self, *, fresh: bool) -> Counts:
        """What `play` would find to do. Nothing is built or written."""
        found = {
            entrant.recipe
            for event in self._tournament.events
            for entrant in event.entrants
            if entrant.found_at
        }
        schedules = self._schedules(hash_in_place(self._recipes(), found))
        counts = Counts(total=sum(schedule.total for schedule in schedules))
        if not fresh:
            with read_store(self.folder) as store:
                if store:
                    counts.reused = reusable(store, schedules, faultless=self._retry_faults)
        return counts

    def play(self, backend: Backend, *, fresh: bool, progress: bool) -> Summary:
        with claim_folder(self.folder) as work:
            try:
                with backend.open(self._recipes(), work / "bots") as (staged, pool):
                    schedules = self._schedules(staged)
                    if fresh and (kept := set_aside(self.folder)):
                        say(f"The old results are kept in {kept}.")
                    with write_store(self.folder) as store:
                        self._play_missing(schedules, store, pool, progress)
            except (KeyboardInterrupt, ArenaError):
                self._salvage()
                raise
            try:
                return self._conclude(checked=True)  # by `write_store`
            except KeyboardInterrupt:  # some files may be new, and others still old
                self._salvage()
                raise

    def _salvage(self) -> None:
        """Export what there is. A failure in that must not hide why the run stopped."""
        if self.counts.total and (self.folder / STORE_FILE).exists():
            try:
                self._conclude("Stopped. ")
            except ArenaError as error:
                warn(str(error))
            else:
                say(self.closing_line)

    def _recipes(self) -> list[Recipe]:
        entrants = (entrant for event in self._tournament.events for entrant in event.entrants)
        return list(dict.fromkeys(entrant.recipe for entrant in entrants if entrant.recipe))

    def _schedules(self, staged: dict[Recipe, Staged]) -> list[Schedule]:
        return [
            Schedule(
                event, [make_seat(entrant, staged, event.limits, event.reuse) for entrant in event.entrants]
            )
            for event in self._tournament.events
        ]

    def _play_missing(
        self, schedules: Sequence[Schedule], store: StoreWriter, pool: Executor, progress: bool
    ) -> None:
        store.set_plan(describe(self._tournament.name, schedules), changed_members(store, schedules))
        reused = store.current_count(faultless=self._retry_faults)
        counts = self.counts = Counts(sum(schedule.total for schedule in schedules), reused)
        if counts.reused == counts.total:
            return
        playing = Playing(schedules, store, retry_faults=self._retry_faults, rerun=self._rerun)
        with progress_bar(counts.total, counts.reused, show=progress) as bar:
            try:
                for _ in playing.play(pool):
                    bar.update()
            finally:
                counts.played, counts.failed = playing.played, playing.failed

    def _conclude(self, opening: str = "", *, checked: bool = False) -> Summary:
        summary = summarise(self.folder, checked=checked)
        export(summary, self.folder, report_page(summary, PageContext(folder=self.folder)))
        counts = self.counts
        if not self._retry_faults:  # Ctrl-C may have come between storing a match and counting it
            counts.played = sum(event.played for event in summary.events) - counts.reused
        line = f"{opening}Played {counts.played} matches and reused {counts.reused}."
        if counts.failed:
            line += f" The engine failed in {counts.failed}."
        if left := counts.total - counts.reused - counts.played - counts.failed:
            line += f" Run again to play the other {left}."
        self.closing_line = f"{report_hint(self.folder)}\n{line} Results are in {self.folder}"
        return summary
