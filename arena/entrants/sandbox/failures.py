"""The shell script around bubblewrap, and how it tells the worker of a failure that is not the bot's."""

import os

from arena.errors import ArenaError
from arena.system import pipes

_VARIABLE = "ARENA_SANDBOX_FAILURES"

# `init.py` writes `started`, `refused` or `signalled` to the report. bubblewrap adds an `exit-code` on
# descriptor 5, or an error message. The trap passes the report on, even if the shell cannot fork.
SCRIPT = f"""\
trap 'printf "%s\\n" "$report" >>"${{{_VARIABLE}:-/dev/stderr}}"' EXIT
{{ report=$("$@" 2>&1 5>&1 >&3 3>&-); }} 3>&1 4>&2
code=$?
case $report in *refused:*) exit 1;; *started*exit-code*) trap - EXIT;; *) exit 1;; esac
case $report in *signalled*) ulimit -c 0; kill -$((code - 128)) $$;; esac
exit $code
"""
"""The script runs its arguments, and ends as the bot did: with its exit code, or by its signal."""


class FailureWatch:
    """Collects the failures of all sandboxes that this process starts from now on."""

    def __init__(self) -> None:
        self._inbox = pipes.Inbox()
        os.environ[_VARIABLE] = self._inbox.path

    def check(self) -> None:
        """Raise if a sandbox has failed since the last call, so that its bot is not blamed."""
        if report := self._inbox.read():
            raise ArenaError(
                f"the sandbox failed: {cause_in(report)}. Use fewer --workers, or raise this machine's limits."
            )


def cause_in(report: bytes) -> str:
    lines = report.decode(errors="replace").splitlines()
    causes = [line for line in lines if line.strip() and not line.startswith(("{", "started", "signalled"))]
    return causes[-1].rstrip(".") if causes else "bubblewrap was killed, or could not be started"
