"""The steps that all commands with a results folder share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Generic, TypeVar

from arena.entrants.events import Event
from arena.errors import ArenaError
from arena.runner.backend import Backend
from arena.runner.listener import Counts, Listener
from arena.runner.loop import PlayLoop
from arena.runner.runner import Runner, open_runner
from arena.runner.schedule import Schedule
from arena.runner.verifying import verify_answers
from arena.store.files import STORE_FILE
from arena.store.reader import read_store
from arena.store.writer import StoreWriter, claim_folder, set_aside, write_store
from arena.views.files.ownership import REPORT_FILE, refuse_foreign_files
from arena.views.text.wording import referee_caveat

ResultT = TypeVar("ResultT")


class StoredRun(ABC, Generic[ResultT]):
    name: str
    events: Sequence[Event]
    folder: Path
    listener: Listener
    outputs: Sequence[str] = (REPORT_FILE,)
    """The files that `conclude` writes in the folder."""
    retry_faults = False
    verify = False
    deadline: float | None = None
    counts: Counts
    """It is set once the store has this run's plan."""

    def prepare_folder(self, *, fresh: bool) -> None:
        """Refuse the results folder or set it up, before anything in it changes."""

    @abstractmethod
    def schedules(self, runner: Runner) -> list[Schedule]:
        """What to play, now that the bots have versions."""

    def settle(self, store: StoreWriter) -> None:
        """Make any last change to the store, after play has ended without an error."""

    @abstractmethod
    def conclude(self, *, stopped: bool) -> ResultT:
        """Write the files that are derived from the store. `stopped` means that play was cut short."""

    def play(self, backend: Backend, *, fresh: bool) -> ResultT:
        refuse_foreign_files(self.folder, self.outputs)
        with claim_folder(self.folder) as scratch:
            self.prepare_folder(fresh=fresh)
            try:
                self._play(backend, scratch, fresh)
            except (KeyboardInterrupt, ArenaError):
                self._salvage()
                raise
            try:
                return self.conclude(stopped=False)
            except KeyboardInterrupt:  # Some files may be new while others are still old.
                self._salvage()
                raise

    def _play(self, backend: Backend, scratch: Path, fresh: bool) -> None:
        with open_runner(
            self.events, backend, self.listener, scratch, rebuild=fresh or self.verify
        ) as runner:
            if not fresh:
                self._recall(runner)
            schedules = self.schedules(runner)
            for game in dict.fromkeys(event.settings.game for event in self.events if event.referee):
                self.listener.note(referee_caveat(game))
            if fresh and (kept := set_aside(self.folder)):
                self.listener.note(f"The old results are kept in {kept}.")
            with write_store(self.folder) as store:
                loop = PlayLoop(
                    self.name, schedules, runner.bots, store, self.listener, retry_faults=self.retry_faults
                )
                self.counts = loop.counts
                try:
                    loop.play(runner.executor, self.deadline)
                    _dismiss_bots(runner, store)
                    self.settle(store)
                except KeyboardInterrupt:
                    store.rollback()
                    _dismiss_bots(runner, store)
                    raise

    def _recall(self, runner: Runner) -> None:
        with read_store(self.folder, before_writing=True) as store:
            if store:
                runner.bots.recall(store)
                if self.verify:
                    verify_answers(self.events, runner, store, self.listener)

    def _salvage(self) -> None:
        """Export what there is. A failure in that must not hide why the run stopped."""
        if hasattr(self, "counts") and (self.folder / STORE_FILE).exists():
            try:
                self.conclude(stopped=True)
            except ArenaError as error:
                self.listener.warn(str(error))


def _dismiss_bots(runner: Runner, store: StoreWriter) -> None:
    """Let the bots exit, and note the state in which they leave their files."""
    runner.workers.close()
    store.add_facts(runner.bots.facts_after_play())
    store.commit()
