"""What a Python file imports. It is kept between runs, since the built-in bots alone reach a hundred files."""

import os
import sys
from contextlib import suppress
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import TypeAlias

import msgspec

from arena.entrants import mentions
from arena.entrants.cache import cache_folder
from arena.errors import ArenaError

Imports: TypeAlias = frozenset[tuple[int, str]]
_NAME_DIGITS = 3
"""An entry is named by the start of its stamp, so there are at most 4,096, and none needs clearing away."""
_decode = msgspec.json.Decoder(tuple[str, Imports]).decode


def imports_of(file: Path) -> Imports:
    """As `mentions(file).modules`."""
    if file.suffix != ".py" or file.stat().st_size > mentions.MAX_SCANNED_BYTES:
        return mentions.mentions(file).modules
    return _imports(file.read_bytes())


@lru_cache(1024)
def _imports(source: bytes) -> Imports:
    stamp, entry = sha256(_scanner() + source).hexdigest(), None
    with suppress(OSError, ArenaError, ValueError, msgspec.DecodeError):  # it may be missing or damaged
        entry = _folder() / stamp[:_NAME_DIGITS]
        known, imports = _decode(entry.read_bytes())
        if known == stamp:
            return imports
    imports = mentions.scan(source, python=True, unquoted=True).modules
    if entry:
        with suppress(OSError, ValueError):
            draft = entry.with_suffix(f".{os.getpid()}")  # other runs may write the same entry
            draft.write_bytes(msgspec.json.encode([stamp, imports]))
            draft.replace(entry)
    return imports


@cache
def _folder() -> Path:
    return cache_folder("imports")


@cache
def _scanner() -> bytes:
    """Another Arena or another Python may find other imports."""
    return sha256(Path(mentions.__file__).read_bytes() + sys.version.encode()).digest()
