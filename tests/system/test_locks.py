"""Locks keep runs apart, and die with their holder."""

import errno
import os
import subprocess
import sys

import filelock
import pytest

from arena.entrants.cache import locked
from arena.errors import InputError
from arena.store.writer import claim_folder, is_running
from arena.system.locks import LockHeldError, file_lock, is_locked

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
        assert is_locked(here / "lock")
        holder.kill()
        with file_lock(here / "lock"):
            assert holder.wait() != 0
        assert not is_locked(here / "lock")


def test_the_lock_file_stays_and_shows_its_last_use(here):
    (lock := here / "lock").touch()
    os.utime(lock, (0, 0))
    with file_lock(lock):
        pass
    assert lock.stat().st_mtime > 0


def refuse(code):
    def call(*arguments):
        raise OSError(code, os.strerror(code))

    return call


@pytest.mark.posix
@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_disk_without_flock_still_keeps_runs_apart(here, monkeypatch, code):
    monkeypatch.setattr("fcntl.flock", refuse(code))
    monkeypatch.setattr("arena.system.locks._LEASE_SECONDS", 60)
    with claim_folder(here / "out") as work, locked(here / "entry"):
        for lock in (work / "lock", here / "entry/lock"):
            with pytest.raises(filelock.Timeout):
                filelock.SoftFileLease(f"{lock}.lease", lease_duration=60).acquire(blocking=False)
        assert is_running(here / "out")
    assert not is_running(here / "out")
    with claim_folder(here / "out"), locked(here / "entry"):
        pass


@pytest.mark.posix
def test_without_flock_the_lock_of_a_killed_run_is_taken_over(here, monkeypatch):
    monkeypatch.setattr("fcntl.flock", refuse(errno.ENOSYS))
    script = f"import fcntl, os\nfcntl.flock = lambda *_: os.close(-1)\n{HOLDER}"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        holder.kill()
    assert (here / "lock.lease").exists()
    with file_lock(here / "lock", wait=False):
        pass


@pytest.mark.posix
def test_a_store_is_refused_on_a_disk_without_any_locks(here, monkeypatch):
    monkeypatch.setattr("fcntl.lockf", refuse(errno.ENOLCK))
    with pytest.raises(InputError, match=r"without file locks.*another disk"), claim_folder(here / "out"):
        pass
