"""The shell script around bubblewrap, and how it tells the worker of a failure that is not the bot's."""

import os

from arena.errors import ArenaError
from arena.system import pipes

_VARIABLE = "ARENA_SANDBOX_FAILURES"

# `init.py` says `started`, `refused` and `signalled`. bubblewrap adds an `exit-code` on descriptor 5, or its
# complaint. The trap also covers a shell that cannot fork.
SCRIPT = f"""\
trap 'printf "%s\\n" "$said" >>"${{{_VARIABLE}:-/dev/stderr}}"' EXIT
{{ said=$("$@" 2>&1 5>&1 >&3 3>&-); }} 3>&1 4>&2
code=$?
case $said in *refused:*) exit 1;; *started*exit-code*) trap - EXIT;; *) exit 1;; esac
case $said in *signalled*) ulimit -c 0; kill -$((code - 128)) $$;; esac
exit $code
"""
"""Runs its arguments, and ends as the bot did: with its exit code, or by its signal."""


class FailureWatch:
    """Hears from the sandboxes that this process starts from now on."""

    def __init__(self) -> None:
        self._inbox = pipes.Inbox()
        os.environ[_VARIABLE] = self._inbox.path

    def check(self) -> None:
        """Raise if one has failed since the last call. What its bot seemed to do then means nothing."""
        if said := self._inbox.read():
            raise ArenaError(
                f"the sandbox failed: {complaint(said)}. Use fewer --workers, or raise this machine's limits."
            )


def complaint(said: bytes) -> str:
    lines = said.decode(errors="replace").splitlines()
    causes = [line for line in lines if line.strip() and not line.startswith(("{", "started", "signalled"))]
    return causes[-1].rstrip(".") if causes else "bubblewrap was killed, or could not be started"
