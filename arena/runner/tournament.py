"""Runs a tournament: plays the matches that the store lacks, then exports the tables and the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from arena.config.recipe import Recipe
from arena.config.tournament import Tournament, read_tournament
from arena.errors import ArenaError
from arena.match.spec import MatchRecord, MatchSpec
from arena.pages.report import Setting, report_page, whereabouts
from arena.report.export import export
from arena.report.results import Results
from arena.report.summary import Summary, summarise
from arena.runner.jobs import Trouble
from arena.runner.messages import progress_bar, say, warn
from arena.runner.resume import changed_members, describe
from arena.runner.staging import Staged, hash_in_place, make_seat, stage
from arena.runner.workers import Workers
from arena.schedule.plan import Fixture, Schedule, fixtures
from arena.store.reader import read_store
from arena.store.schema import Slot
from arena.store.writer import StoreWriter, claim_folder, set_aside, write_store

Source: TypeAlias = str | PathLike[str] | Mapping[str, Any]


def run(
    tournament: Source,
    *,
    out: str | PathLike[str] | None = None,
    workers: int | None = None,
    fresh: bool = False,
    progress: bool = True,
) -> Results:
    """Play a tournament file, or a dict of the same keys, and write its store, tables and report to `out`.

    `out` defaults to `results/<name>`, and `workers` to the usable cores. Matches that are stored
    already are reused, unless `fresh`. Raises `InputError` before the first match if anything is wrong.
    """
    job = TournamentRun(tournament, out)
    results = Results(job.play(workers=workers, fresh=fresh, progress=progress))
    if progress:
        say(job.closing_line)
    return results


@dataclass
class Counts:
    total: int = 0
    reused: int = 0
    failed: int = 0
    """Matches lost to an exception in an engine."""


class TournamentRun:
    def __init__(self, source: Source, out: str | PathLike[str] | None) -> None:
        self._tournament: Tournament = read_tournament(source, warn)
        self.folder = Path("results", self._tournament.name) if out is None else Path(out)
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
                    members = changed_members(store, schedules)
                    counts.reused = store.current_count() if members is None else sum(1 for _ in members)
        return counts

    def play(self, *, workers: int | None, fresh: bool, progress: bool) -> Summary:
        pool = Workers(workers)
        with claim_folder(self.folder) as work:
            try:
                with pool, stage(self._recipes(), work / "bots", pool, say) as staged:
                    schedules = self._schedules(staged)
                    if fresh and (kept := set_aside(self.folder)):
                        say(f"The old results are kept in {kept}.")
                    with write_store(self.folder) as store:
                        self._play_missing(schedules, store, pool, progress)
            except (KeyboardInterrupt, ArenaError):
                if self.counts.total:
                    self._conclude("Stopped. ")
                    say(self.closing_line)
                raise
            return self._conclude()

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
        self, schedules: Sequence[Schedule], store: StoreWriter, pool: Workers, progress: bool
    ) -> None:
        store.set_plan(describe(self._tournament.name, schedules), changed_members(store, schedules))
        counts = self.counts = Counts(sum(schedule.total for schedule in schedules), store.current_count())
        if counts.reused == counts.total:
            return
        in_play: dict[str, list[tuple[Slot, Fixture]]] = {}

        def missing() -> Iterator[MatchSpec]:
            for event, fixture in fixtures(schedules):
                slot, schedule = Slot(event, fixture.round, fixture.board_number), fixture.schedule
                played = store.played(slot)
                for seating in schedule.seatings(fixture):
                    if (match_id := schedule.match_id(fixture, seating)) not in played:
                        in_play.setdefault(match_id, []).append((slot, fixture))  # events may share a match
                        yield schedule.spec(fixture, seating, match_id)

        with progress_bar(counts.total, counts.reused, show=progress) as bar:
            for outcome in pool.perform(missing()):
                slot, fixture = in_play[outcome.id].pop()
                if not in_play[outcome.id]:
                    del in_play[outcome.id]
                if isinstance(outcome, MatchRecord):
                    store.add(
                        slot, fixture.schedule.event.game, fixture.board.map_hash, fixture.seed, outcome
                    )
                elif isinstance(outcome, Trouble):
                    counts.failed += 1
                    where = f"{fixture.schedule.event.name}, map {fixture.board.name}, seed {fixture.seed}"
                    cause = (
                        outcome.message if counts.failed == 1 else outcome.message.strip().rpartition("\n")[2]
                    )
                    say(f"The engine failed in match {outcome.id} ({where}), which is not scored:\n{cause}")
                bar.update()

    def _conclude(self, opening: str = "") -> Summary:
        summary = summarise(self.folder)
        export(summary, self.folder, report_page(summary, Setting(folder=self.folder)))
        counts, stored = self.counts, sum(event.played for event in summary.events)
        line = f"{opening}Played {stored - counts.reused} matches and reused {counts.reused}."
        if counts.failed:
            line += f" The engine failed in {counts.failed}."
        if left := counts.total - stored - counts.failed:
            line += f" Run again to play the other {left}."
        self.closing_line = f"{whereabouts(self.folder)}\n{line} Results are in {self.folder}"
        return summary
