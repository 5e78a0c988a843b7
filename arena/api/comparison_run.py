"""What `regress` and `tune` share: a results folder that is named after the bot, with one page in it."""

import re
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from arena.api.stored_run import ResultT, StoredRun
from arena.errors import ArenaError, InputError
from arena.store.reader import read_store
from arena.store.schema import Plan
from arena.views.files.export import write_report
from arena.views.html.report import report_hint

Text: TypeAlias = str | PathLike[str]


class ComparisonRun(StoredRun[ResultT]):
    progress: bool

    def name_after_bot(self, command: str, out: Text | None) -> None:
        """Set the run's name and folder, by its first entrant."""
        event = self.events[0]
        entry = event.entrants[0].entry
        stem = Path(entry.path).resolve().stem if entry.path else entry.builtin
        self.name = re.sub(r"[^\w.-]+", "-", f"{command}-{event.settings.game}-{stem}")[:60]
        self.folder = Path("results", self.name) if out is None else Path(out)
        self._own_folder = out is None

    def earlier_plan(self, kind: str) -> Plan | None:
        """Set up the folder, unless it holds another kind of results, and return its plan."""
        try:
            with read_store(self.folder) as store:
                plan = store.plan() if store else None
        except ArenaError:
            plan = None  # Opening the store to write says what is wrong, unless it is to be set aside.
        if plan and (found := plan.events[0].kind) != kind:
            raise InputError(f"holds a {found}'s results. Choose another --out.", file=self.folder)
        if self._own_folder:
            with suppress(FileExistsError), (self.folder / ".gitignore").open("x") as file:
                file.write("*\n")
        return plan

    def write_report(self, page: str) -> None:
        try:
            write_report(self.folder, page)
        except ArenaError as error:
            self.listener.warn(str(error))  # The result matters more than its page.
        else:
            self.note_progress(report_hint(self.folder, [self.events[0].settings.game]))

    def report_counts(self, matches: int) -> int:
        """Say how many of the matches that count were played now. Return the number that were reused."""
        reused = max(0, matches - self.counts.played)
        self.note_progress(
            f"Played {matches - reused:,} matches and reused {reused:,}. Results are in {self.folder}"
        )
        return reused

    def note_progress(self, message: str) -> None:
        if self.progress:
            self.listener.note(message)
