"""The first process in a sandbox. It fills the bot's folder, starts the bot, reaps its orphans, and reports its end.

bubblewrap exits with 1 both if it fails and if the bot does, and with 139 both for that code and for a signal.
This script tells them apart, on a pipe that the bot cannot reach. It runs at each start, so it imports little.
Its stderr is that pipe, and descriptor 4 is the bot's stderr.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would load `enum`, and double the time to start.
import ctypes
import errno
import os
import sys

assert sys.platform == "linux"

_PR_SET_DUMPABLE = 4
_PR_SET_CHILD_SUBREAPER = 36
_BOT_STDERR = 4
COPIED_BYTES, COPIED_FILES = 32 << 20, 2000
"""Only this much is copied into a bot's folder, since copying is part of each start."""
_FULL_BYTES = 1 << 20
_libc = ctypes.CDLL(None)


def main(originals: str, root: str, folder: str, *command: str) -> None:
    """Fill `root` from `originals`, if that is given, and run the command in `folder`."""
    # The bot must be able neither to trace this process nor to open its descriptors.
    _libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    # The bot must not inherit Python's signal settings. Without handlers, process 1 also ignores its signals.
    for number in (_signal.SIGINT, _signal.SIGPIPE, _signal.SIGXFSZ):
        _signal.signal(number, _signal.SIG_DFL)
    if originals:
        _fill(root, originals, folder)
    report = os.dup(2)
    if not (bot := os.fork()):
        _become_bot(folder, command, report)
    while (ended := os.wait())[0] != bot:
        pass
    if (code := os.waitstatus_to_exitcode(ended[1])) < 0:
        os.write(report, b"signalled\n")
    if code:
        _explain_full({"/tmp": "/tmp", "/dev/shm": "/dev/shm"} | ({root: "own folder"} if originals else {}))
    os._exit(code if code >= 0 else 128 - code)


def _fill(root: str, originals: str, home: str) -> None:
    """Copy the bot's files, beginning with the small ones near its `home`. The rest become links to the originals."""
    bytes_left, files_left, folders = COPIED_BYTES, COPIED_FILES, [""]
    while folders:
        folder = folders.pop(0)
        for entry in sorted(
            os.scandir(originals + folder), key=lambda each: each.stat(follow_symlinks=False).st_size
        ):
            name, status = f"{folder}/{entry.name}", entry.stat(follow_symlinks=False)
            copy, files_left = root + name, files_left - 1
            if entry.is_symlink():
                os.symlink(os.readlink(entry), copy)
            elif f"{home}/".startswith(f"{copy}/"):
                os.mkdir(copy)
                folders.insert(0, name)
            # Node follows links, and would load a package twice if only some of its files were copies.
            elif files_left < 0 or status.st_size > bytes_left or entry.name == "node_modules":
                os.symlink(entry.path, copy)
            elif entry.is_dir():
                os.mkdir(copy)
                folders.append(name)
            else:
                bytes_left -= status.st_size
                with open(entry, "rb") as source, open(copy, "wb") as target:
                    os.sendfile(target.fileno(), source.fileno(), 0, status.st_size)
                os.chmod(copy, status.st_mode & 0o777 | 0o200)
                os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))


def _explain_full(names: dict[str, str]) -> None:
    """Tell a bot that has failed which of its folders is full, since its own error would blame the disk."""
    for folder, name in names.items():
        room = os.statvfs(folder)
        if room.f_bavail * room.f_frsize < _FULL_BYTES:
            limit = room.f_blocks * room.f_frsize >> 20
            message = f"Error: the bot filled its {name}, which holds {limit} MB in the sandbox. Make it write less."
            os.write(_BOT_STDERR, f"\n{message}\n".encode())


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
