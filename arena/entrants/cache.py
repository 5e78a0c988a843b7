"""The folders in which builds, unpacked zips and old versions are kept between runs."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from arena.errors import ArenaError
from arena.system import files
from arena.system.locks import file_lock

UNUSED_DAYS = 30


def cache_folder(kind: str) -> Path:
    """The cache for one kind of thing. Entries that have long been unused are removed first."""
    from platformdirs import user_cache_path  # Most runs need no cache.

    cache = None
    with suppress(OSError, RuntimeError):  # The home folder may be read-only, or unknown.
        chosen = os.environ.get("XDG_CACHE_HOME", "").strip()  # On Windows, platformdirs ignores it.
        top = Path(chosen, "arena") if chosen else user_cache_path("arena", appauthor=False)
        (cache := top / kind).mkdir(parents=True, exist_ok=True)
    if not (cache and os.access(cache, os.W_OK)):
        try:
            cache = files.private_temp_folder(f"arena-{kind}")
        except PermissionError as error:
            raise ArenaError(f"{error}. Set XDG_CACHE_HOME to a folder of your own.") from None
    remove_unused(cache, int(time.time()) // 3600)
    return cache.resolve()


@lru_cache
def remove_unused(cache: Path, _hour: int) -> None:
    """This is done once an hour, since a class asks for the cache once for each hand-in."""
    for lock in cache.glob("*/lock"):  # Each use of an entry touches its lock.
        with suppress(FileNotFoundError):
            if time.time() - lock.stat().st_mtime > UNUSED_DAYS * 86_400:
                files.remove_tree(lock.parent)


@contextmanager
def locked(entry: Path) -> Iterator[None]:
    """Keep other runs out of an entry of a cache, and note that it is in use."""
    entry.mkdir(exist_ok=True)
    with file_lock(entry / "lock"):
        yield
