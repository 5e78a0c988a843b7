"""A host runs in a Dask worker. It holds one run's bots, and plays batches in worker slots."""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from pathlib import Path
from time import perf_counter

from distributed import get_worker
from msgspec import structs

from arena import system
from arena.entrants.staging import stage
from arena.errors import ArenaError, InputError
from arena.match.spec import MatchRecord, MatchSpec, Program
from arena.runner.cluster.batches import PATIENCE_SECONDS, BatchResult, decode_batch, encode_result
from arena.runner.cluster.environment import without_dask
from arena.runner.cluster.identity import difference, identity
from arena.runner.cluster.parcels import unpack, with_programs
from arena.runner.jobs import JobError
from arena.runner.workers import Workers


class Host:
    def __init__(
        self, parcels: Sequence[bytes], scratch: str, threads: int, environment: dict[str, str]
    ) -> None:
        """This raises `ArenaError` if a bot cannot be made ready here."""
        self._environment = environment
        with ExitStack() as undo:
            folder = Path(tempfile.mkdtemp(prefix="arena-", dir=scratch))
            undo.callback(system.files.remove_tree, folder)
            bots = [unpack(data, folder / "parcels" / str(n)) for n, data in enumerate(parcels)]
            recipes, rebuild = [bot.recipe for bot in bots], any(bot.rebuild for bot in bots)
            builders = Workers(threads, environment=environment)
            staged = undo.enter_context(
                stage(recipes, folder / "bots", builders, lambda _bot, _command: None, rebuild=rebuild)
            )
            builders.close()
            self._logs = [staged[recipe].log for recipe in recipes]
            self._programs: list[Program] = []
            for recipe, originals, _ in bots:
                if not (program := staged[recipe].program):
                    raise InputError(f"for {recipe.shown_home()}, {staged[recipe].absence}")
                copied = {copy: originals.get(source, source) for copy, source in program.copied.items()}
                self._programs.append(structs.replace(program, copied=copied))
            self._undo = undo.pop_all()
        self._changed = threading.Condition()
        self._idle: list[Workers] = []
        self._busy: set[Workers] = set()
        self._closed = False

    def play(self, specs: list[MatchSpec], result: BatchResult) -> None:
        began = perf_counter()
        jobs = takewhile(lambda _: perf_counter() < began + PATIENCE_SECONDS or not result.outcomes, specs)
        try:
            with self._slot() as slot:
                for outcome in slot.run(with_programs(spec, self._programs) for spec in jobs):
                    assert isinstance(outcome, MatchRecord | JobError)
                    result.outcomes.append(outcome)
        except ArenaError as error:
            result.failure = str(error)
        with self._changed:
            news = ((number, log.take_new()) for number, log in enumerate(self._logs) if log)
            result.observed = {number: entries for number, entries in news if entries}
        result.seconds = perf_counter() - began

    @contextmanager
    def _slot(self) -> Iterator[Workers]:
        """A slot keeps its idle bots from one batch to the next."""
        with self._changed:
            slot = self._idle.pop() if self._idle else Workers(1, environment=self._environment)
            self._busy.add(slot)
            if self._closed:
                slot.abandon()
        try:
            yield slot
        except BaseException:
            slot.close()
            raise
        finally:
            with self._changed:
                self._busy.remove(slot)
                self._idle.append(slot)
                self._changed.notify_all()

    def close(self) -> None:
        """End all slots and their bots, even in mid-match."""
        with self._changed, self._undo:
            self._closed = True
            for slot in self._busy:
                slot.abandon()
            self._changed.wait_for(lambda: not self._busy)
            while self._idle:
                self._idle.pop().close()


class Lease:
    """A lease is a task's result that keeps a host open. Dask drops it when the client leaves, for any reason."""

    def __init__(self, host: Host) -> None:
        self.host = host
        # Dask drops the lease in its event loop, which must not wait for the bots to end.
        weakref.finalize(self, lambda: threading.Thread(target=host.close).start()).atexit = False

    def __reduce__(self) -> tuple[Callable[[bool], bool], tuple[bool]]:
        """Dask copies results off a worker that retires. A host cannot move, so the copy is a plain `True`."""
        return bool, (True,)


_leases = weakref.WeakValueDictionary[tuple[str, str], Lease]()
"""The key is the run and the worker's address, since several workers may share a process."""


def prepare(run: str, wanted: dict[str, str], variables: dict[str, str], *parcels: bytes) -> Lease:
    # Slots start from what is installed now, which may be newer than this process.
    if unlike := difference(wanted, identity()):
        raise ArenaError(unlike)
    worker = get_worker()
    host = Host(parcels, worker.local_directory, worker.state.nthreads, without_dask(variables))
    lease = _leases[run, worker.address] = Lease(host)
    return lease


def play(run: str, batch: bytes) -> bytes:
    result = BatchResult(get_worker().address)
    # This must not hold the lease, or a long match would outlive its client.
    if host := getattr(_leases.get((run, result.worker)), "host", None):
        host.play(decode_batch(batch), result)
    else:
        result.prepared = False
    return encode_result(result)
