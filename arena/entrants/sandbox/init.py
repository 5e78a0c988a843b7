"""The first process in a sandbox. It starts the bot, reaps its orphans, and reports how the bot ended.

bubblewrap exits with 1 both if it fails and if the bot does, and with 139 both for that code and for a signal.
This script tells them apart, on a pipe that the bot cannot reach. It runs at each start, so it imports little.
Its arguments are the bot's folder and command. Its stderr is that pipe, and descriptor 4 is the bot's stderr.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would load `enum`, and double the time to start.
import ctypes
import errno
import os
import sys

_PR_SET_DUMPABLE = 4
_PR_SET_CHILD_SUBREAPER = 36
_BOT_STDERR = 4
_libc = ctypes.CDLL(None)


def main(folder: str, *command: str) -> None:
    # The bot must be able neither to trace this process nor to open its descriptors.
    _libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    # The bot must not inherit Python's signal settings. Without handlers, process 1 also ignores its signals.
    for number in (_signal.SIGINT, _signal.SIGPIPE, _signal.SIGXFSZ):
        _signal.signal(number, _signal.SIG_DFL)
    report = os.dup(2)
    if not (bot := os.fork()):
        _become_bot(folder, command, report)
    while (ended := os.wait())[0] != bot:
        pass
    if (code := os.waitstatus_to_exitcode(ended[1])) < 0:
        os.write(report, b"signalled\n")
    os._exit(code if code >= 0 else 128 - code)


def _become_bot(folder: str, command: tuple[str, ...], report: int) -> None:
    # An adapter must be able to end the orphans of the bot that it runs.
    _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.dup2(_BOT_STDERR, 2)
    os.close(_BOT_STDERR)
    os.write(report, b"started\n")
    try:
        os.chdir(folder)
        own = {key: os.environ.pop(key) for key in list(os.environ) if key.startswith("FOR_BOT_")}
        os.environ.update({key.removeprefix("FOR_BOT_"): value for key, value in own.items()}, PWD=folder)
        os.execvp(command[0], command)
    except OSError as error:
        if error.errno in (errno.EAGAIN, errno.ENOMEM, errno.ENFILE):
            os.write(report, f"refused: {error.strerror}\n".encode())
        print(
            f"Error: could not start {command[0]!r} in the sandbox: {error.strerror}. Check the command. "
            "A script needs a #! line for a program that is there, and no Windows line ends.",
            file=sys.stderr,
            flush=True,
        )
    os._exit(127)


if __name__ == "__main__":
    main(*sys.argv[1:])
