"""Job Objects. What a job's processes start is in the job too, and all of it ends when the job's owner does."""

import _winapi
import ctypes
from contextlib import suppress
from ctypes.wintypes import DWORD

from arena.system.windows.kernel32 import call

_PROCESS_ID_LIST, _EXTENDED_LIMITS = 3, 9
_KILL_ON_JOB_CLOSE = 0x2000
_JOB_OBJECT_ASSIGN_PROCESS = _PROCESS_TERMINATE = 1
_ENDING_MS = 5000
"""We wait no longer than this for a process to end, because one that waits for a driver cannot."""

trees: dict[int, "Job"] = {}
"""This maps the process id of each open `Child` to the job that holds its tree."""


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", DWORD),
        ("other_basic_limits", ctypes.c_size_t * 4),
        ("scheduling", DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory_limits", ctypes.c_size_t * 4),
    )


class Job:
    def __init__(self, name: str | None = None) -> None:
        """A process can `join` a job that has a name."""
        self._handle = call("CreateJobObjectW", None, name)
        limits = _ExtendedLimits(flags=_KILL_ON_JOB_CLOSE)
        call(
            "SetInformationJobObject",
            self._handle,
            _EXTENDED_LIMITS,
            ctypes.byref(limits),
            ctypes.sizeof(limits),
        )

    def add(self, process: int) -> None:
        """`process` is a handle."""
        call("AssignProcessToJobObject", self._handle, process)

    def pids(self, room: int = 64) -> list[int]:
        """Return the living processes. In the answer, two counts come before their ids."""
        answer = ctypes.create_string_buffer(8 + room * ctypes.sizeof(ctypes.c_size_t))
        try:
            call("QueryInformationJobObject", self._handle, _PROCESS_ID_LIST, answer, len(answer), None)
        except OSError as error:
            if error.winerror != _winapi.ERROR_MORE_DATA:
                raise
            return self.pids(8 * room)
        count = DWORD.from_buffer(answer, 4).value
        return list((ctypes.c_size_t * count).from_buffer(answer, 8))

    def kill(self) -> None:
        """End all the processes and wait for that, since their files and folders cannot be removed until then."""
        handles = {}
        for pid in self.pids():
            with suppress(OSError):
                handles[pid] = _winapi.OpenProcess(_winapi.SYNCHRONIZE | _PROCESS_TERMINATE, False, pid)
        # Wine 8 can crash if it ends nested jobs that still run, so each process is ended by itself first.
        # The second listing proves that a handle is not to a stranger who has just got the same id.
        for pid in filter(handles.__contains__, self.pids()):
            with suppress(OSError):
                _winapi.TerminateProcess(handles[pid], 1)
        call("TerminateJobObject", self._handle, 1)
        for handle in handles.values():
            _winapi.WaitForSingleObject(handle, _ENDING_MS)
            _winapi.CloseHandle(handle)

    def close(self) -> None:
        self.kill()
        _winapi.CloseHandle(self._handle)


def join(name: str) -> None:
    """Put this process into another's job. Raise `OSError` if its owner has ended."""
    handle = call("OpenJobObjectW", _JOB_OBJECT_ASSIGN_PROCESS, False, name)
    try:
        call("AssignProcessToJobObject", handle, _winapi.GetCurrentProcess())
    finally:
        _winapi.CloseHandle(handle)  # A second handle would keep the job alive after its owner.
