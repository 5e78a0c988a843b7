"""Makes file modes bind a test, even when it runs as root."""

import ctypes
import os
from contextlib import contextmanager

import pytest
from harness import WINDOWS


@contextmanager
def with_mode(mode, *paths):
    """Modes do not bind root, so on Linux this thread also lays down its capabilities for a while."""
    if WINDOWS:
        pytest.skip("Windows has no file modes")
    for path in paths:
        path.chmod(mode)
    header, held = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    libc = ctypes.CDLL(None) if os.geteuid() == 0 else None
    if libc:
        assert libc.capget(header, held) == 0
        assert libc.capset(header, (ctypes.c_uint32 * 6)(0, *held[1:])) == 0
    try:
        yield
    finally:
        if libc:
            libc.capset(header, held)
        for path in paths:
            path.chmod(0o755)
