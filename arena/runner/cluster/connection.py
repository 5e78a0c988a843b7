"""This is the client's connection to a Dask scheduler. Every call that waits has a time limit."""

import logging
import warnings
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeAlias, TypeVar

import distributed
from distributed.versions import VersionMismatchWarning

from arena.errors import ArenaError, InputError

_CONNECT_SECONDS = 4
_ANSWER_SECONDS = 60

T = TypeVar("T")
Held: TypeAlias = object
"""This handle keeps a task's result on the cluster. Another task that is given the handle gets the result."""


class Connection:
    def __init__(self, address: str, client: Any) -> None:
        self.address, self._client = address, client
        self._lifeline = client.submit(bool, pure=False)  # Dask cancels it if the connection breaks.

    def threads(self) -> dict[str, int]:
        """Return the thread count of each connected worker."""
        with self._alive():
            threads: dict[str, int] = self._client.nthreads(callback_timeout=_ANSWER_SECONDS)
            return threads

    def call(self, workers: Collection[str], function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Have Dask call the function on one of these workers, and fetch its result."""
        with self._alive():
            executor = self._client.get_executor(workers=list(workers), pure=False)
            future: Future[T] = executor.submit(function, *arguments)
            return future

    def hold(self, worker: str | None, function: Callable[..., object], *arguments: Any) -> Held:
        with self._alive(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # Each bot is sent only once.
            return self._client.submit(function, *arguments, workers=worker, pure=False)

    def check(self) -> None:
        """Raise if the link has broken. Dask has then forgotten this run, even if it connected again."""
        if self._lifeline.cancelled() or self._client.status != "running":
            raise self._lost()

    @contextmanager
    def _alive(self) -> Iterator[None]:
        self.check()
        try:
            yield
        except OSError:
            raise self._lost() from None
        except Exception:  # Dask reports a closed client by several kinds of exception.
            self.check()
            raise

    def _lost(self) -> ArenaError:
        return ArenaError(
            f"the scheduler at {self.address} has stopped answering. The finished matches are stored: "
            "start it again, and run the same command to go on."
        )


@contextmanager
def connect(address: str) -> Iterator[Connection]:
    if address.startswith("tls://"):
        _check_certificate(address)
    with ExitStack() as undo:
        # Dask would log tracebacks for errors that Arena explains, and for results in transit when we close.
        for log in map(logging.getLogger, ("distributed", "distributed.client", "tornado.application")):
            undo.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", VersionMismatchWarning)  # Arena compares what matters.
                client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (ValueError, TypeError, ImportError) as error:
            raise InputError(
                f"cannot use the scheduler's address {address!r}: {error}. Give one like tcp://lab1:8786."
            ) from None
        except (OSError, AssertionError, RuntimeError):
            raise InputError(
                f"no Dask scheduler answers at {address}, so nothing was played. "
                "Check the address, and that `dask scheduler` runs there."
            ) from None
        try:
            yield Connection(address, client)
        finally:
            with suppress(OSError):
                client.close(timeout=_CONNECT_SECONDS)  # type: ignore[no-untyped-call]


def _check_certificate(address: str) -> None:
    """Report a missing or bad certificate, for which Dask would blame the address or the scheduler."""
    try:
        if distributed.Security().get_connection_args("client")["ssl_context"]:  # type: ignore[no-untyped-call]
            return
        cause = "none is set"
    except (OSError, ValueError) as error:
        cause = f"it cannot be loaded ({error})"
    names = ", ".join(
        f"DASK_DISTRIBUTED__COMM__TLS__{key}" for key in ("CA_FILE", "CLIENT__CERT", "CLIENT__KEY")
    )
    raise InputError(f"{address} needs a certificate, and {cause}. Set the variables {names} to its files.")
