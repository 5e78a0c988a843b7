"""The roster follows a cluster's workers as they come and go. It prepares each to play, or leaves it out."""

import pkgutil
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from arena.errors import ArenaError
from arena.runner.cluster import host, identity
from arena.runner.cluster.connection import Connection, Held
from arena.runner.cluster.environment import client_variables
from arena.runner.listener import Listener

_LOOK_SECONDS = 1


@dataclass
class _Member:
    step: Future[Any] | None = None
    """A joining worker runs this task, which first fetches its identity and then prepares its bots."""
    lease: Held | None = None
    unfit: str = ""


class Roster:
    def __init__(
        self, link: Connection, parcels: Sequence[bytes], wake: Callable[[], None], listener: Listener
    ) -> None:
        """`wake` is called, in any thread, when `update` has something to do."""
        self._link, self._wake, self._listener = link, wake, listener
        self._parcels = parcels
        self._sent: list[Held] | None = None
        self._members: dict[str, _Member] = {}
        self._threads: dict[str, int] = {}
        self._next_look = 0.0
        self._lost_a_fit_one = self._said_waiting = False
        self.run = uuid.uuid4().hex
        self.ready: frozenset[str] = frozenset()
        self.ready_threads = 0

    def update(self) -> None:
        """Take in the changes. Raise `ArenaError` if the cluster has workers, and none of them can play."""
        self._link.check()
        if perf_counter() >= self._next_look:
            self._look()
        for address, member in list(self._members.items()):
            if member.step and member.step.done():
                self._advance(address, member, member.step)
        fit = {address: member for address, member in self._members.items() if not member.unfit}
        self.ready = frozenset(address for address, member in fit.items() if not member.step)
        self.ready_threads = sum(self._threads[address] for address in self.ready)
        if self._members and not fit and not self._lost_a_fit_one:
            address, member = next(reversed(self._members.items()))  # The user was warned of the others.
            raise ArenaError(f"no worker can play, and no bot is charged. At {address}: {member.unfit}")
        if not fit and not self._said_waiting:
            self._listener.note(f"Waiting for workers. Start one with `dask worker {self._link.address}`.")
        self._said_waiting = not fit

    def leave_out(self, address: str, reason: str) -> None:
        if (member := self._members.get(address)) and not member.unfit:
            del self._members[address]  # `update` reports the last member, so this one moves to the end.
            self._members[address] = _Member(unfit=reason)
            self._lost_a_fit_one = False  # Do not wait for a replacement, which would be as unfit.
            if not all(each.unfit for each in self._members.values()):
                self._listener.warn(f"the worker {address} is left out: {reason}")

    def is_left_out(self, address: str) -> bool:
        return address in self._members and bool(self._members[address].unfit)

    def rejoin(self, address: str) -> None:
        """Have a worker that has lost its bots prepared again."""
        if address in self.ready and address in self._members:
            del self._members[address]
            self._next_look = 0.0

    def _look(self) -> None:
        self._threads = self._link.threads()
        self._next_look = perf_counter() + _LOOK_SECONDS
        for address in self._members.keys() - self._threads.keys():
            member = self._members.pop(address)
            if member.step:
                member.step.cancel()
            if not member.unfit:
                self._lost_a_fit_one = True
                self._listener.note(
                    f"The worker {address} has gone. Its unfinished matches will be played again."
                )
        for address in self._threads.keys() - self._members.keys():
            name = f"{identity.__name__}:AT_IMPORT"
            self._members[address] = _Member(self._begin(address, pkgutil.resolve_name, name))

    def _begin(self, address: str, function: Callable[[Any], Any], argument: Any) -> Future[Any]:
        step = self._link.call([address], function, argument)
        step.add_done_callback(lambda _: self._wake())
        return step

    def _advance(self, address: str, member: _Member, step: Future[Any]) -> None:
        member.step = None
        if step.cancelled():
            self._link.check()
            self.leave_out(address, "its preparation was cancelled. Restart the worker.")
        elif error := step.exception():
            self.leave_out(address, _explain(error, preparing=member.lease is not None))
        elif member.lease is None:
            if unlike := identity.difference(identity.AT_IMPORT, step.result()):
                self.leave_out(address, unlike)
                return
            if self._sent is None:  # The bots are uploaded once, and the workers pass them on.
                self._sent = [self._link.hold(None, bytes, parcel) for parcel in self._parcels]
            member.lease = self._link.hold(
                address, host.prepare, self.run, identity.AT_IMPORT, client_variables(), *self._sent
            )
            member.step = self._begin(address, bool, member.lease)


def _explain(error: BaseException, *, preparing: bool) -> str:
    if isinstance(error, ArenaError):
        return str(error)
    cause = f"{type(error).__name__}: {str(error).strip()}"
    if not preparing:
        return (
            f"it has no Arena, or another version ({cause}). Install the same there, and restart the worker."
        )
    return f"{cause}\nCheck that the scheduler and this worker have the same Arena and Dask as this machine."
