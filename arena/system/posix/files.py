"""Removes folders, reads named pipes, and answers questions about paths and disks."""

import fcntl
import os
import select
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

PROGRAM_SUFFIXES: tuple[str, ...] = ()
"""A file with one of these is a program."""
HAS_LINKS = True
"""Whether every user may make symbolic links."""
_WRITER_WAIT_MS = 2000
_LOCAL_FILESYSTEMS = ("ext", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay", "apfs", "hfs")


def read_pipe(path: Path, max_bytes: int) -> bytes:
    """Read from a named pipe. This waits for a slow writer, but returns nothing if no writer comes."""
    # A plain open would wait for ever on a pipe that has no writer.
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as pipe:
        arrival = select.poll()
        arrival.register(pipe, select.POLLIN)
        arrival.poll(_WRITER_WAIT_MS)
        os.set_blocking(pipe.fileno(), True)
        return pipe.read(max_bytes)


def remove_tree(folder: Path) -> None:
    """Remove a folder if it exists, even if a bot has made it read-only, or deeper than Python can follow."""
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if os.path.isdir(folder) and not os.path.islink(folder):
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            with suppress(OSError):
                subprocess.run([*command, os.path.abspath(folder)], capture_output=True)


def move(source: Path, target: Path) -> None:
    """Rename a file or folder that has just been written. A file replaces any that is there."""
    os.replace(source, target)


def is_held_open(path: Path) -> bool:
    """Say whether a program keeps the file from being replaced. Here none can."""
    return False


def temp_folder() -> Path:
    """Return where programs put their temporary files. Unlike `tempfile`, this also names a folder that is full."""
    return Path(os.environ.get("TMPDIR") or "/tmp")


def private_temp_folder(name: str) -> Path:
    """Make a temporary folder that lasts between runs. Raise `PermissionError` if another user has its name."""
    folder = Path(tempfile.gettempdir(), f"{name}-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise PermissionError(f"{folder} is someone else's")
    return folder


def status_time(path: Path) -> float:
    """Return when a file or link was last written, moved or otherwise changed. A program cannot set this time."""
    return path.lstat().st_ctime


def is_valid_name(name: str) -> bool:
    """Say whether a file or folder can have this name, if it is not too long."""
    return "/" not in name and name not in ("", ".", "..")


def is_device_path(path: Path) -> bool:
    """Say whether the path names a device, or a stream such as /dev/stdout, which may lead to a plain file."""
    return path.is_relative_to("/dev")


def is_machine_state(path: Path) -> bool:
    """Say whether the path shows a device or a running process, and so reads differently each time."""
    return any(map(path.is_relative_to, ("/dev", "/proc", "/sys"))) and not path.is_relative_to("/dev/shm")


def is_executable(path: Path) -> bool:
    return os.access(path, os.X_OK)


def is_in_system_folder(path: Path) -> bool:
    """Say whether an absolute path lies where the system keeps its own programs, settings and devices."""
    return path.parts[1] in ("bin", "sbin", "lib", "usr", "etc", "dev", "proc", "sys")


def has_record_locks(folder: Path) -> bool:
    """Say whether the disk has the locks that SQLite takes. Lustre and NFS can be mounted without them."""
    with tempfile.TemporaryFile(dir=folder) as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True


def is_flocked(path: Path) -> bool:
    """Say whether a file has an exclusive `flock`. On a disk without that call, none has."""
    with path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False


def is_on_local_disk(folder: Path) -> bool:
    import psutil

    real = folder.resolve()
    mounts = [mount for mount in psutil.disk_partitions(all=True) if real.is_relative_to(mount.mountpoint)]
    innermost = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return innermost is not None and innermost.fstype.startswith(_LOCAL_FILESYSTEMS)
