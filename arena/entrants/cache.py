"""The folders in which builds and old versions are kept between runs."""

import fcntl
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.errors import ArenaError

UNUSED_DAYS = 30


def cache_folder(kind: str) -> Path:
    """The cache for one kind of thing, without the entries that have long been unused."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "arena", kind)
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    if not os.access(cache, os.W_OK):
        cache = Path(tempfile.gettempdir(), f"arena-{kind}-{os.getuid()}")
        cache.mkdir(mode=0o700, exist_ok=True)
        if cache.lstat().st_uid != os.getuid():
            raise ArenaError(f"{cache} is someone else's. Set XDG_CACHE_HOME to a folder of your own.")
    for lock in cache.glob("*/lock"):  # each use rewrites it
        with suppress(FileNotFoundError):
            if time.time() - lock.stat().st_mtime > UNUSED_DAYS * 86_400:
                remove_tree(lock.parent)
    return cache.resolve()


@contextmanager
def locked(entry: Path) -> Iterator[None]:
    """Keep other runs out of an entry of a cache, and note that it is in use."""
    entry.mkdir(exist_ok=True)
    with (entry / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def remove_tree(folder: Path) -> None:
    """A bot may have made parts of its folder read-only, or deeper than Python can follow."""
    with suppress(RecursionError):
        _remove_shallow_tree(folder)
    if os.path.isdir(folder) and not os.path.islink(folder):
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            with suppress(OSError):
                subprocess.run([*command, os.path.abspath(folder)], capture_output=True)


def _remove_shallow_tree(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, _ in os.walk(folder):
        for path in (parent, *(os.path.join(parent, name) for name in folders)):
            if not os.path.islink(path):
                with suppress(OSError):
                    os.chmod(path, 0o700)
    shutil.rmtree(folder, ignore_errors=True)
