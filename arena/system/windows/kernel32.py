"""Calls the functions of Windows that Python does not wrap."""

import ctypes

UNIT_SECONDS, UNIX_EPOCH = 1e-7, 11_644_473_600
"""Windows counts time in these units, and from 1601, which is this many seconds before 1970."""
_library = ctypes.WinDLL("kernel32", use_last_error=True)


def call(name: str, *arguments: object) -> int:
    """Call a function, and raise `OSError` if it returns 0."""
    # Each number passes at the width of a handle. One that is returned has only 32 bits that matter.
    widened = (ctypes.c_void_p(each) if isinstance(each, int) else each for each in arguments)
    if not (result := getattr(_library, name)(*widened)):
        raise ctypes.WinError(ctypes.get_last_error())
    return int(result)
