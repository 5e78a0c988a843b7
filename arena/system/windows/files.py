"""Removes folders, reads named pipes, and answers questions about paths and disks."""

import _winapi
import ctypes
import msvcrt
import os
import re
import shutil
import stat
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from arena.system.windows.kernel32 import UNIT_SECONDS, UNIX_EPOCH, call

PROGRAM_SUFFIXES = (".exe", ".com", ".bat", ".cmd")
HAS_LINKS = False
_INVALID_NAME = re.compile(
    r'(?is)|.*[\0-\x1f<>:"/\\|?*].*|.*[. ]|(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\..*)?'
)
_WAITS = (0, 0.05, 0.5)
"""A virus scanner, or a process that is just ending, may hold a file for a moment."""
_SCAN_WAITS = (0.05, 0.2, 0.5, 1, 3)
"""A virus scanner may take seconds over a folder of new files."""
_DELETE, _SHARE_ALL, _ERROR_SHARING_VIOLATION = 0x10000, 7, 32
_LOCKFILE_FAIL_IMMEDIATELY, _ERROR_LOCK_VIOLATION = 1, 33
_DRIVE_REMOTE, _ALSO_FOLDERS = 4, 0x2000000
_FILE_READ_ATTRIBUTES = 0x80


def read_pipe(path: Path, max_bytes: int) -> bytes:
    """Read from a named pipe. Here one exists only while it has a writer."""
    with path.open("rb") as pipe:
        return pipe.read(max_bytes)


def remove_tree(folder: Path) -> None:
    """Remove a folder if it exists, even if it holds read-only files, long paths, or names such as CON."""
    full = os.path.abspath(folder)
    literal = rf"\\?\UNC{full[1:]}" if full.startswith("\\\\") else rf"\\?\{full}"
    for seconds in _WAITS:
        if not os.path.isdir(literal):
            return
        time.sleep(seconds)
        with suppress(RecursionError):
            shutil.rmtree(literal, onerror=lambda _, path, __: _allow_removal(path))


def _allow_removal(path: str) -> None:
    with suppress(OSError):
        os.chmod(path, stat.S_IWRITE)


def move(source: Path, target: Path) -> None:
    """Rename a file or folder. Windows refuses while the target, or any file in the folder, is open."""
    for seconds in _SCAN_WAITS:
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(seconds)
    return os.replace(source, target)


def is_held_open(path: Path) -> bool:
    """Say whether a program keeps the file from being replaced, for more than a moment."""
    for seconds in _WAITS:
        time.sleep(seconds)
        try:
            _winapi.CloseHandle(_open(path, _DELETE))
        except OSError as error:
            if error.winerror == _ERROR_SHARING_VIOLATION:
                continue
        return False
    return True


def _open(path: Path, access: int, flags: int = 0) -> int:
    """Return a handle. In early builds of Python 3.11 and 3.12, `_winapi` garbles a name that is not ASCII."""
    handle = call("CreateFileW", str(path), access, _SHARE_ALL, 0, _winapi.OPEN_EXISTING, flags, 0)
    if handle == -1:
        raise ctypes.WinError(ctypes.get_last_error())
    return handle


def temp_folder() -> Path:
    """Return where programs put their temporary files. Unlike `tempfile`, this also names a folder that is full."""
    return Path(os.environ.get("TEMP", "."))


def private_temp_folder(name: str) -> Path:
    """Make a temporary folder that lasts between runs. Here each user has their own place for that."""
    (folder := Path(tempfile.gettempdir(), name)).mkdir(mode=0o700, exist_ok=True)
    return folder


def status_time(path: Path) -> float:
    """Return when a file was last written, moved or otherwise changed. Here `st_ctime` is when it was made."""
    handle, times = _open(path, _FILE_READ_ATTRIBUTES, _ALSO_FOLDERS), (ctypes.c_int64 * 5)()
    try:
        call("GetFileInformationByHandleEx", handle, 0, times, ctypes.sizeof(times))
    finally:
        _winapi.CloseHandle(handle)
    return int(times[3]) * UNIT_SECONDS - UNIX_EPOCH


def is_valid_name(name: str) -> bool:
    """Say whether a file or folder can have this name, if it is not too long."""
    return not _INVALID_NAME.fullmatch(name)


def is_device_path(path: Path) -> bool:
    """Say whether the path names a device, such as CON or NUL."""
    return os.path.abspath(path).startswith("\\\\.\\")


is_machine_state = is_device_path


def is_executable(path: Path) -> bool:
    return path.suffix.lower() in PROGRAM_SUFFIXES


def is_in_system_folder(path: Path) -> bool:
    """Say whether an absolute path lies where the system keeps its own programs, settings and devices."""
    folders = map(os.environ.get, ("SYSTEMROOT", "PROGRAMFILES", "PROGRAMFILES(X86)"))
    return is_device_path(path) or any(map(path.is_relative_to, filter(None, folders)))


def has_record_locks(folder: Path) -> bool:
    """These are the only locks of Windows, so a disk on which `file_lock` works has them."""
    return True


def is_flocked(path: Path) -> bool:
    """Say whether the first byte of a file is locked, as `filelock` does it."""
    with path.open("rb") as file:
        handle, from_start = msvcrt.get_osfhandle(file.fileno()), ctypes.create_string_buffer(32)
        try:
            call("LockFileEx", handle, _LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, from_start)
        except OSError as error:
            return error.winerror == _ERROR_LOCK_VIOLATION
        call("UnlockFileEx", handle, 0, 1, 0, from_start)
    return False


def is_on_local_disk(folder: Path) -> bool:
    return call("GetDriveTypeW", folder.resolve().anchor) != _DRIVE_REMOTE
