"""Locks keep runs apart, die with their holder, and are not needed for a run to work."""

import errno
import fcntl
import os
import subprocess
import sys

import pytest

from arena.entrants.cache import locked
from arena.store.writer import claim_folder
from arena.system.locks import LockHeldError, file_lock

HOLDER = """
import pathlib, sys
from arena.system.locks import file_lock
with file_lock(pathlib.Path("lock")):
    print(flush=True)
    sys.stdin.read()
"""


def test_a_lock_is_held_until_its_holder_is_killed(here):
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        with pytest.raises(LockHeldError), file_lock(here / "lock", wait=False):
            pass
        holder.kill()
        with file_lock(here / "lock"):
            assert holder.wait() != 0


def test_the_lock_file_stays_and_shows_its_last_use(here):
    (lock := here / "lock").touch()
    os.utime(lock, (0, 0))
    with file_lock(lock):
        pass
    assert lock.stat().st_mtime > 0


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_the_store_and_the_cache_work_on_a_disk_without_locks(here, monkeypatch, code):
    refused = []

    def refuse(descriptor, operation):
        refused.append(operation)
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", refuse)
    with claim_folder(here / "out") as work, locked(here / "entry"):
        assert work.is_dir()
    assert len(refused) >= 2
